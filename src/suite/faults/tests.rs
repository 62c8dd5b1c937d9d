//! Each fault model against a list of all its devices.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use fastrand::Rng;

use super::*;
use crate::model::random::{self, Shape};
use crate::model::{Builder, Origin, OutputId, StateId, Suspect, Trace, Transition};
use crate::strategy::{Rehearsal, rehearse};
use crate::suite::adaptive::beliefs::Beliefs;
use crate::suite::adaptive::tests::{cases, conforms, small_spec};

fn run(spec: &Arc<Machine>, model: FaultModel, reset_cost: Option<u32>, device: &Machine) -> Rehearsal {
    let oracle = if reset_cost.is_some() { Oracle::new(spec.clone()) } else { Oracle::anywhere(spec.clone()) };
    rehearse(&mut *strategy(spec.clone(), model, reset_cost).unwrap(), oracle, device)
}

fn refusal(spec: &Arc<Machine>, model: FaultModel) -> String {
    strategy(spec.clone(), model, Some(1)).err().expect("the model is refused").to_string()
}

/// Every machine that picks one transition in each defined cell.
fn submachines(machine: &Machine) -> Vec<Machine> {
    let transitions: Vec<_> = machine.transitions().collect();
    let mut picks = vec![Vec::new()];
    for cell in transitions.chunk_by(|a, b| (a.source, a.input) == (b.source, b.input)) {
        picks = picks.iter().flat_map(|pick| cell.iter().map(move |&t| [&pick[..], &[t]].concat())).collect();
    }
    let build = |transitions| {
        let mut builder = Builder::copy_of(machine);
        builder.transitions = transitions;
        builder.build()
    };
    picks.into_iter().map(build).collect()
}

fn end_of(device: &Machine, start: StateId, trace: &Trace) -> Option<StateId> {
    trace.iter().try_fold(start, |state, &(x, o)| Some(device.step(state, x).filter(|n| n.output == o)?.target))
}

/// No device of `devices`, which share the specification's ids, both fits a passed run and is faulty.
#[track_caller]
fn assert_complete(spec: &Arc<Machine>, devices: &[Machine], seen: &Rehearsal, resets: bool, case: u64) {
    assert!(!seen.failed && seen.guarantee.claim.is_some(), "case {case}: {:?}", seen.guarantee);
    let (trace, mut beliefs) = (seen.traces.concat(), Beliefs::new(spec.clone()));
    for device in devices {
        if resets {
            let fits = seen.traces.iter().all(|trace| end_of(device, device.initial()[0], trace).is_some());
            assert!(!fits || conforms(device, spec), "case {case}");
            continue;
        }
        let anywhere = beliefs.of(&spec.states().ids().collect::<Vec<_>>());
        let belief = trace.iter().fold(anywhere, |belief, &(input, output)| beliefs.follow(belief, input, output));
        let spec = Machine::clone(spec).starting_in(beliefs.members(belief));
        for end in device.states().ids().filter_map(|start| end_of(device, start, &trace)) {
            assert!(conforms(&device.clone().starting_in(&[end]), &spec), "case {case}");
        }
    }
}

fn deterministic(rng: &mut Rng, states: usize, holes: f64) -> Arc<Machine> {
    Arc::new(random::machine(rng, Shape { holes, ..Shape::new(states, 2, 2) }))
}

/// The cost of the best tour, by a search over sets of covered transitions.
fn least_tour(spec: &Machine, reset_cost: Option<u32>) -> Option<u32> {
    let (transitions, start): (Vec<_>, _) = (spec.transitions().collect(), spec.initial()[0]);
    let (mut heap, mut met) = (BinaryHeap::from([Reverse((reset_cost.unwrap_or(0), start, 0u32))]), BTreeSet::new());
    while let Some(Reverse((cost, state, covered))) = heap.pop() {
        if covered.count_ones() as usize == transitions.len() {
            return Some(cost);
        } else if met.insert((state, covered)) {
            let leaving = transitions.iter().enumerate().filter(|(_, t)| t.source == state);
            heap.extend(leaving.map(|(bit, t)| Reverse((cost + 1, t.target, covered | 1 << bit))));
            heap.extend(reset_cost.map(|reset| Reverse((cost + reset, start, covered))));
        }
    }
    None
}

#[test]
fn a_tour_takes_every_transition_at_the_least_cost() {
    for (case, mut rng) in cases(300) {
        let mut builder = Builder::copy_of(&random::machine(&mut rng, Shape::new(2 + case as usize % 5, 2, 2)));
        builder.transitions.iter_mut().filter(|_| rng.u8(..4) == 0).for_each(|t| t.target = t.source);
        let (spec, reset_cost) = (builder.build().reachable(), rng.choice([None, Some(0), Some(1), Some(4)]).unwrap());
        let tests = postman::tour(&spec, StateId(0), reset_cost);
        let cost =
            tests.as_ref().map(|tests| tests.iter().map(|test| test.len() as u32 + reset_cost.unwrap_or(0)).sum());
        assert_eq!(cost, least_tour(&spec, reset_cost), "case {case}");
        let mut taken = BTreeSet::new();
        for test in tests.iter().flatten() {
            test.iter().fold(StateId(0), |state, &input| {
                taken.insert((state, input));
                spec.step(state, input).unwrap().target
            });
        }
        assert!(tests.is_none() || taken.len() == spec.transition_count(), "case {case}");
    }
}

#[test]
fn no_set_of_output_faults_survives_with_or_without_a_reset() {
    for (case, mut rng) in cases(100) {
        let spec = deterministic(&mut rng, 2 + case as usize % 3, 0.0);
        let mut any_output = Builder::copy_of(&spec);
        any_output.transitions.extend(spec.transitions().map(|t| Transition { output: OutputId(1 - t.output.0), ..t }));
        let seen = run(&spec, FaultModel::Outputs, (case % 2 == 0).then_some(1), &spec);
        assert_complete(&spec, &submachines(&any_output.build()), &seen, case % 2 == 0, case);
    }
}

#[test]
fn a_tour_follows_the_choices_of_the_device() {
    for (case, mut rng) in cases(100) {
        let spec = Arc::new(random::machine(&mut rng, Shape { choice: 0.4, holes: 0.2, ..Shape::new(8, 3, 3) }));
        let device = random::implementation(&mut rng, &spec);
        let alien = |cell| {
            let mut builder = Builder::copy_of(&device);
            builder.transitions[cell as usize].output = builder.signature().outputs.intern("alien");
            builder.build()
        };
        let seen = run(&spec, FaultModel::Outputs, Some(3), &device);
        assert_complete(&spec, &(0..24).map(alien).collect::<Vec<_>>(), &seen, true, case);
        assert!(!run(&spec, FaultModel::Outputs, Some(3), &spec).failed);
    }
}

#[test]
fn no_faulty_submachine_of_a_mutation_machine_survives() {
    for (case, mut rng) in cases(300) {
        let choosy = case % 3 == 0;
        let spec =
            if choosy { small_spec(case / 3, &mut rng) } else { deterministic(&mut rng, 2 + case as usize % 4, 0.0) };
        let device = random::implementation(&mut rng, &spec);
        let mut builder = Builder::copy_of(&device);
        if case % 5 == 0 {
            builder = Builder::copy_of(&random::mutant(&mut rng, &device, 1));
            builder.transitions.extend(device.transitions());
        }
        for _ in 0..rng.usize(1..8) {
            let (written, target) =
                (builder.transitions[rng.usize(..builder.transitions.len())], rng.usize(..builder.states.len()));
            let output = if rng.bool() { written.output } else { OutputId(rng.u32(..2)) };
            builder.transitions.push(Transition { output, target: StateId::new(target), ..written });
        }
        let (machine, reset_cost) = (Arc::new(builder.build()), rng.choice([None, Some(1), Some(5)]).unwrap());
        let seen = run(&spec, FaultModel::Mutation(machine.clone()), reset_cost, &device);
        assert_complete(&spec, &submachines(&machine), &seen, reset_cost.is_some(), case);
    }
}

/// A complete machine in which each of `cells`, and each cell that `spec` leaves undefined, may do anything.
fn opened(spec: &Machine, mut is_open: impl FnMut(Transition) -> bool) -> Machine {
    let (mut builder, origin) = (Builder::copy_of(spec), Default::default());
    for (source, input) in spec.states().ids().flat_map(|state| spec.inputs().ids().map(move |input| (state, input))) {
        for (output, target) in spec.outputs().ids().flat_map(|o| spec.states().ids().map(move |state| (o, state))) {
            let possible = Transition { source, input, output, target, origin };
            builder.transitions.extend((spec.moves(source, input).is_empty() || is_open(possible)).then_some(possible));
        }
    }
    builder.build()
}

#[test]
fn no_fault_in_suspect_transitions_survives() {
    for (case, mut rng) in cases(100) {
        let mut builder = Builder::copy_of(&deterministic(&mut rng, 3, if case % 2 == 0 { 0.0 } else { 0.15 }));
        for (output, target) in [(true, false), (false, true), (true, true)] {
            let (origin, cell) =
                (Origin { suspect: Suspect { output, target }, ..Origin::default() }, builder.transitions.len());
            builder.transitions[rng.usize(..cell)].origin = builder.add_origin(origin);
        }
        let spec = Arc::new(builder.build());
        let possible = opened(&spec, |t| {
            let written = spec.transitions_on(t.source, t.input).next().unwrap();
            let suspect = spec.origin(written.origin).map(|origin| origin.suspect).unwrap_or_default();
            (suspect.output || t.output == written.output) && (suspect.target || t.target == written.target)
        });
        let seen = run(&spec, FaultModel::Suspects, Some(1), &random::implementation(&mut rng, &spec));
        assert_complete(&spec, &submachines(&possible), &seen, true, case);
    }
}

#[test]
fn no_fault_in_a_changed_transition_survives() {
    for (case, mut rng) in cases(100) {
        let old = deterministic(&mut rng, 4, 0.0);
        let revised = random::mutant(&mut rng, &old, 0);
        let spec = Arc::new(random::mutant(&mut rng, &revised, 0));
        let possible = opened(&spec, |t| spec.moves(t.source, t.input) != old.moves(t.source, t.input));
        let seen = run(&spec, FaultModel::ChangedFrom(old), Some(1), &spec);
        assert_complete(&spec, &submachines(&possible), &seen, true, case);
    }
}

#[test]
fn a_candidate_fails_or_is_named_however_it_chooses() {
    let mut failed = 0;
    for (case, mut rng) in cases(200) {
        let spec = small_spec(case, &mut rng);
        let candidates: Vec<_> = (0..3).map(|shift| small_spec(case + shift, &mut rng)).collect();
        let hides = compatible(&candidates[2], &spec);
        let device = random::implementation(&mut rng, &candidates[2]);
        let seen = run(&spec, FaultModel::Candidates(candidates.clone()), Some(1), &device);
        assert!(seen.failed || hides, "case {case}");
        let named = seen.guarantee.notes.first().is_some_and(|note| note.starts_with("No test is sure"));
        assert!(seen.failed || seen.guarantee.claim.is_some() != named, "case {case}");
        assert!(seen.guarantee.claim.is_none() || conforms(&candidates[2], &spec), "case {case}");
        failed += usize::from(seen.failed);
    }
    assert!(failed > 50);
}

fn compatible(one: &Machine, other: &Machine) -> bool {
    use crate::model::compare::{Compatibility, compatibility};
    matches!(compatibility(one, other, 100_000), Ok(Compatibility::Compatible(_)))
}

#[test]
fn a_model_that_makes_no_sense_is_refused() {
    let machine = |rows: &[(&str, &str, &str, &str)]| Arc::new(Machine::from_rows("m", rows.iter().copied()));
    let spec = machine(&[("s", "a", "x", "t"), ("t", "a", "y", "s")]);
    let mutation = |rows| FaultModel::Mutation(machine(rows));
    assert!(refusal(&spec, mutation(&[("s", "b", "x", "s")])).ends_with("it lacks `a`, and only it has `b`"));
    // It has each answer that is needed, but no one submachine has both.
    assert!(
        refusal(&spec, mutation(&[("s", "a", "x", "s"), ("s", "a", "y", "s")])).contains("no machine that conforms")
    );
    assert!(refusal(&spec, mutation(&[("s", "a", "x", "t")])).contains("no machine that conforms"));
    assert!(strategy(spec.clone(), mutation(&[("p", "a", "x", "q"), ("q", "a", "y", "p")]), Some(1)).is_ok());
    assert!(refusal(&spec, FaultModel::Suspects).contains("no transition is marked"));
    assert!(refusal(&spec, FaultModel::ChangedFrom(machine(&[("u", "a", "x", "u")]))).contains("no state name"));
}
