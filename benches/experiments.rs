//! How often each experiment exists in random machines, how long it is, and how the searches scale.

mod common;

use common::timed;
use fastrand::Rng;
use gedanken::experiment::{Answer, Effort, Kind, Limits, NotFound, Search};
use gedanken::model::random::{self, Shape};
use gedanken::model::{Builder, Machine, StateId};

const KINDS: [Kind; 3] = [Kind::Homing, Kind::Distinguishing, Kind::Synchronizing];
const MACHINES: u64 = 40;
const LIMITS: Limits = Limits::work(5_000_000);

fn main() {
    existence();
    nearness();
    scaling();
}

fn machines(shape: Shape) -> Vec<Machine> {
    (0..MACHINES).map(|seed| random::machine(&mut Rng::with_seed(seed), shape)).collect()
}

fn length(machine: &Machine, kind: Kind, preset: bool, effort: Effort) -> Answer<usize> {
    let search = Search::new(machine).limits(LIMITS).effort(effort);
    if preset { search.preset(kind).map(|word| word.len()) } else { search.adaptive(kind).map(|test| test.height()) }
}

fn existence() {
    println!("Of {MACHINES} machines: the share with an experiment, its mean length, and (searches that gave up)\n");
    let forms = KINDS.map(|kind| format!("{kind}, adaptive | preset"));
    println!("| states | inputs | outputs | choices | {} |\n{}|", forms.join(" | "), "| --- ".repeat(10));
    for choice in [0.0, 0.3] {
        for (states, inputs, outputs) in [(5, 2, 2), (5, 4, 4), (10, 2, 2), (10, 4, 4), (30, 4, 4), (30, 10, 10)] {
            let machines = machines(Shape { choice, ..Shape::new(states, inputs, outputs) });
            let cell = |kind, preset| {
                let answers: Vec<_> =
                    machines.iter().map(|machine| length(machine, kind, preset, Effort::Short)).collect();
                let found: Vec<usize> = answers.iter().flatten().copied().collect();
                let mut cell = format!("{}%", 100 * found.len() / machines.len());
                if !found.is_empty() {
                    cell += &format!(", {:.1}", found.iter().sum::<usize>() as f64 / found.len() as f64);
                }
                match answers.iter().filter(|answer| matches!(answer, Err(NotFound::GaveUp(_)))).count() {
                    0 => cell,
                    gave_up => format!("{cell} ({gave_up})"),
                }
            };
            let cells = KINDS.map(|kind| format!("{} | {}", cell(kind, false), cell(kind, true)));
            println!("| {states} | {inputs} | {outputs} | {:.0}% | {} |", 100.0 * choice, cells.join(" | "));
        }
    }
}

fn nearness() {
    println!("\nDefault length over the least, and (machines for which the least was found)\n");
    println!("| states | inputs | outputs | choices | experiment | adaptive | preset |\n{}|", "| --- ".repeat(7));
    for (states, inputs, outputs, choice, kind) in [
        (100, 3, 3, 0.0, Kind::Homing),
        (50, 4, 4, 0.3, Kind::Homing),
        (20, 10, 10, 0.0, Kind::Distinguishing),
        (40, 2, 2, 0.0, Kind::Synchronizing),
    ] {
        let machines = machines(Shape { choice, ..Shape::new(states, inputs, outputs) });
        let [adaptive, preset] = [false, true].map(|preset| {
            let both = |machine| {
                let least = length(machine, kind, preset, Effort::Shortest).ok()?;
                Some((length(machine, kind, preset, Effort::Short).ok()?, least))
            };
            let (default, least): (Vec<usize>, Vec<usize>) = machines.iter().filter_map(both).unzip();
            format!(
                "{:.3} ({})",
                default.iter().sum::<usize>() as f64 / least.iter().sum::<usize>() as f64,
                least.len()
            )
        });
        println!("| {states} | {inputs} | {outputs} | {:.0}% | {kind} | {adaptive} | {preset} |", 100.0 * choice);
    }
}

/// No input merges two states, so there is a distinguishing test.
fn reversible(rng: &mut Rng, shape: Shape) -> Machine {
    let mut builder = Builder::copy_of(&random::machine(rng, shape));
    let mut targets: Vec<StateId> = builder.states.ids().collect();
    for input in 0..shape.inputs {
        rng.shuffle(&mut targets);
        let column = builder.transitions.iter_mut().skip(input).step_by(shape.inputs);
        column.zip(&targets).for_each(|(transition, &target)| transition.target = target);
    }
    builder.build()
}

fn scaling() {
    println!("\nAdaptive searches, and their time over that for a tenth of the states\n");
    println!("| experiment | states | choices | height | nodes | time ratio |\n{}|", "| --- ".repeat(6));
    for (kind, shape) in [
        (Kind::Homing, Shape { choice: 0.3, ..Shape::new(10_000, 10, 10) }),
        (Kind::Homing, Shape::new(50_000, 5, 5)),
        (Kind::Distinguishing, Shape::new(20_000, 10, 4)),
    ] {
        let make = if kind == Kind::Distinguishing { reversible } else { random::machine };
        let [(_, small), (test, large)] = [shape.states / 10, shape.states].map(|states| {
            let machine = make(&mut Rng::with_seed(1), Shape { states, ..shape });
            timed(|| Search::new(&machine).adaptive(kind).expect("such machines have one"))
        });
        let (states, choices, nodes) = (shape.states, 100.0 * shape.choice, test.nodes().len());
        println!("| {kind} | {states} | {choices:.0}% | {} | {nodes} | {:.1} |", test.height(), large / small);
    }
}
