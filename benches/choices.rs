//! Steps of adaptive runs beside classical adaptive state counting and the device's own suite; sizes and times of
//! suites for fault models beside the black-box ones.

mod common;

use std::sync::Arc;

use common::{geometric_mean, timed};
use fastrand::Rng;
use gedanken::model::compare::Duels;
use gedanken::model::random::{self, Shape};
use gedanken::model::{Builder, InputId, Machine, Origin, OutputId, Paths, StateId, Suspect};
use gedanken::strategy::{Oracle, Rehearsal, rehearse};
use gedanken::suite::diagnosis::{Diagnosis, Failed, Seen};
use gedanken::suite::faults::FaultModel;
use gedanken::suite::{self, Bound, Faults, Request, Start};
use rustc_hash::FxHashMap;

const SEEDS: u64 = 10;
/// State counting is stopped here, so its figure is a lower bound.
const COUNTING_LIMIT: usize = 2_000_000;

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let tables: [(&str, fn()); 4] =
        [("adaptive", adaptive), ("large", large), ("faults", faults), ("diagnosis", diagnosis)];
    tables
        .iter()
        .filter(|table| wanted.is_empty() || wanted.iter().any(|name| name == table.0))
        .for_each(|table| table.1());
}

fn run(spec: &Machine, device: &Machine, request: &Request) -> Rehearsal {
    let mut planned = suite::plan(&spec.clone().into(), request).unwrap();
    rehearse(&mut *planned.strategy, planned.oracle, device)
}

fn steps(seen: &Rehearsal) -> f64 {
    assert!(!seen.failed && seen.guarantee.claim.is_some(), "{:?}", seen.guarantee);
    seen.size() as f64
}

fn bounded(bound: Bound) -> Request {
    Request { bound: Some(bound), ..Request::default() }
}

/// The device's transitions, where the specification defines the input.
fn own_machine(spec: &Machine, device: &Machine) -> Machine {
    let mut builder = Builder::copy_of(device);
    builder.transitions.retain(|t| !spec.moves(t.source, t.input).is_empty());
    builder.build()
}

fn adaptive() {
    println!(
        "Steps and resets for a conforming device: geometric means over {SEEDS} specifications, 30 % of cells with a choice."
    );
    println!("{:<34}{:>6}{:>8}{:>11}{:>8}{:>11}", "specification", "extra", "steps", "/ own", "worst", "/ counting");
    let kinds =
        [("observable", 0.0, true), ("partial", 0.15, true), ("non-observable", 0.0, false), ("both", 0.15, false)];
    for (kind, holes, observable) in kinds {
        for (states, extra) in [(20, 0), (20, 1), (50, 0), (50, 1)] {
            // So many states cannot be told apart there that the run is impractical.
            if states > 20 && holes > 0.0 && !observable {
                continue;
            }
            let (mut ours, mut over_own, mut over_counting) = (Vec::new(), Vec::new(), Vec::new());
            for seed in 0..SEEDS {
                let mut rng = Rng::with_seed(seed);
                let spec =
                    random::machine(&mut rng, Shape { choice: 0.3, holes, observable, ..Shape::new(states, 4, 4) });
                let (device, bound) = (random::implementation(&mut rng, &spec), states + extra);
                let request = bounded(Bound::MaxStates(bound));
                let size = steps(&run(&spec, &device, &request));
                ours.push(size);
                over_own.push(size / steps(&run(&own_machine(&spec, &device), &device, &request)));
                over_counting.extend(observable.then(|| size / state_counting(&spec, &device, bound) as f64));
            }
            let counting = if observable { format!("{:.4}", geometric_mean(&over_counting)) } else { "-".into() };
            let (name, worst) = (format!("{kind}, {states} states"), over_own.iter().copied().fold(0.0, f64::max));
            let (ours, over_own) = (geometric_mean(&ours), geometric_mean(&over_own));
            println!("{name:<34}{extra:>6}{ours:>8.0}{over_own:>11.2}{worst:>8.2}{counting:>11}");
        }
    }
}

/// Shaped like a protocol: many inputs, some undefined, few choices, and a dear reset.
fn large() {
    println!("\nLarge specifications, beside the device's own machine.");
    println!("{:<34}{:>6}{:>10}{:>9}{:>9}{:>9}", "specification", "extra", "steps", "/ own", "seconds", "/ own");
    let dear = Start::Reset { cost: 10 };
    for (states, inputs, extra, start) in
        [(50, 20, 1, dear), (200, 20, 0, dear), (1000, 5, 0, dear), (50, 5, 0, Start::Anywhere)]
    {
        let mut rng = Rng::with_seed(1);
        let holes = if states <= 500 && start == dear { 0.2 } else { 0.0 };
        let spec = random::machine(&mut rng, Shape { choice: 0.1, holes, ..Shape::new(states, inputs, 8) });
        let (device, request) =
            (random::implementation(&mut rng, &spec), Request { start, ..bounded(Bound::Extra(extra)) });
        let (ours, seconds) = timed(|| steps(&run(&spec, &device, &request)));
        let (own, own_seconds) = timed(|| steps(&run(&own_machine(&spec, &device), &device, &request)));
        let name = format!("{states} states, {inputs} inputs{}", if start == dear { "" } else { ", no reset" });
        println!("{name:<34}{extra:>6}{ours:>10}{:>9.2}{seconds:>9.2}{:>9.2}", ours / own, seconds / own_seconds);
    }
}

fn faults() {
    println!(
        "\nFault models, beside the black-box suite with no extra state. A suspect may have any output and target."
    );
    println!("{:<34}{:>10}{:>13}{:>9}", "model", "steps", "/ black box", "seconds");
    for (states, inputs, suspects) in
        [(20, 4, 5), (100, 2, 50), (100, 5, 50), (1000, 5, 500), (1000, 5, 0), (3000, 5, 0)]
    {
        let mut rng = Rng::with_seed(1);
        let mut builder = Builder::copy_of(&random::machine(&mut rng, Shape::new(states, inputs, inputs)));
        let origin =
            builder.add_origin(Origin { suspect: Suspect { output: true, target: true }, ..Origin::default() });
        rng.shuffle(&mut builder.transitions);
        builder.transitions[..suspects].iter_mut().for_each(|transition| transition.origin = origin);
        let spec = builder.build();
        let (model, name) = match suspects {
            0 => (FaultModel::Outputs, "outputs".into()),
            _ => (FaultModel::Suspects, format!("{suspects} suspects")),
        };
        let request = Request { faults: Faults::Model(model), ..Request::default() };
        let (ours, seconds) = timed(|| steps(&run(&spec, &spec, &request)));
        let share = ours / steps(&run(&spec, &spec, &bounded(Bound::Extra(0))));
        println!("{:<34}{ours:>10}{share:>13.2}{seconds:>9.2}", format!("{states} x {inputs}, {name}"));
    }
}

fn diagnosis() {
    println!(
        "\nDiagnosis of one planted fault after a tour has found it: means over the faults found in {SEEDS} tries."
    );
    println!("{:<10}{:>17}{:>16}{:>8}{:>9}", "states", "findings before", "findings after", "steps", "seconds");
    for states in [20, 200, 2000] {
        let mut rows = Vec::new();
        for seed in 0..SEEDS {
            let mut rng = Rng::with_seed(seed);
            let spec = Arc::new(random::machine(&mut rng, Shape::new(states, 4, 4)));
            let device = random::mutant(&mut rng, &spec, 0);
            let mut seen =
                run(&spec, &device, &Request { faults: Faults::Model(FaultModel::Outputs), ..Request::default() });
            let Some(mut before) = seen.traces.pop().filter(|_| seen.failed) else { continue };
            let (input, _) = before.pop().unwrap();
            let state =
                before.iter().fold(device.initial()[0], |state, step| device.step(state, step.0).unwrap().target);
            let output = device.outputs().name(device.step(state, input).unwrap().output).into();
            let evidence = Seen::Tests { passed: &seen.traces, failed: &[Failed { before, input, output }] };
            let ((before, after, steps), seconds) = timed(|| {
                let mut diagnosis = Diagnosis::new(spec.clone(), evidence, 300);
                let (before, oracle): (_, Oracle) = (diagnosis.findings().len(), diagnosis.oracle());
                let steps = rehearse(&mut diagnosis, oracle, &device).size();
                (before, diagnosis.findings().len(), steps)
            });
            rows.push([before as f64, after as f64, steps as f64, seconds]);
        }
        let [before, after, steps, seconds] =
            [0, 1, 2, 3].map(|at| rows.iter().map(|row| row[at]).sum::<f64>() / rows.len() as f64);
        println!("{states:<10}{before:>17.1}{after:>16.1}{steps:>8.0}{seconds:>9.2}");
    }
}

/// Classical adaptive state counting, for an observable specification. From each state that the device's answers
/// reach, every word goes on until the visits to a set of pairwise r-distinguishable states, with the reached members
/// of that set, pass the bound. At each node the state is told from the others by their r-distinguishing tests.
/// Returns the steps and resets, with no test counted that begins another.
fn state_counting(spec: &Machine, device: &Machine, bound: usize) -> usize {
    let states = || spec.states().ids();
    let duels = Duels::solve(spec, spec, states().flat_map(|a| states().map(move |b| (a, b))), usize::MAX).unwrap();
    let clique = |seed| {
        let mut members = vec![seed];
        for state in states() {
            members.extend(members.iter().all(|&member| duels.win(member, state).is_some()).then_some(state));
        }
        members.sort_unstable();
        members
    };
    let mut cliques: Vec<_> = states().map(clique).collect();
    cliques.sort();
    cliques.dedup();

    let own = own_machine(spec, device);
    let paths = Paths::from(&own, own.initial());
    let mut tree = Tree { leaves: vec![true], depths: vec![0], ..Tree::default() };
    let rival_after =
        |rival, input, output: OutputId| spec.moves(rival, input).iter().find(|n| n.output == output).map(|n| n.target);
    for &start in paths.reached() {
        let access = paths.word(start).unwrap().into_iter().fold(0, |node, input| tree.child(node, input));
        let mut pending: Vec<(usize, Vec<StateId>)> = vec![(access, vec![start])];
        while let Some((node, visits)) = pending.pop().filter(|_| tree.size < COUNTING_LIMIT) {
            let state = visits[visits.len() - 1];
            for rival in states() {
                let (mut node, mut pair) = (node, Some((state, rival)));
                while let Some(((state, rival), (input, _))) = pair.zip(pair.and_then(|(a, b)| duels.win(a, b))) {
                    let next = own.step(state, input).unwrap();
                    node = tree.child(node, input);
                    pair = rival_after(rival, input, next.output).map(|rival| (next.target, rival));
                }
            }
            let full = |clique: &Vec<StateId>| {
                let reached = clique.iter().filter(|&&member| paths.distance(member).is_some()).count();
                reached + visits[1..].iter().filter(|visit| clique.contains(visit)).count() > bound
            };
            if !cliques.iter().any(full) {
                for t in own.transitions_from(state).filter(|&t| visits.len() > 1 || paths.entry(t.target) != Some(t)) {
                    pending.push((tree.child(node, t.input), [&visits[..], &[t.target]].concat()));
                }
            }
        }
    }
    tree.size
}

/// A prefix tree of tests, and the steps and resets that its leaves take.
#[derive(Default)]
struct Tree {
    children: FxHashMap<(usize, InputId), usize>,
    depths: Vec<usize>,
    leaves: Vec<bool>,
    size: usize,
}

impl Tree {
    fn child(&mut self, node: usize, input: InputId) -> usize {
        *self.children.entry((node, input)).or_insert_with(|| {
            let extends_a_test = std::mem::replace(&mut self.leaves[node], false) && node > 0;
            self.size += if extends_a_test { 1 } else { self.depths[node] + 2 };
            self.depths.push(self.depths[node] + 1);
            self.leaves.push(true);
            self.depths.len() - 1
        })
    }
}
