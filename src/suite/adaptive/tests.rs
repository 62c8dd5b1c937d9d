//! Verdicts against the definition of conformance, and guarantees against an exact search for a surviving fault.

use fastrand::Rng;

use super::*;
use crate::model::compare::reduction;
use crate::model::random::{self, Shape};
use crate::model::{Builder, InputId, OriginId, OutputId, Transition};
use crate::strategy::{Oracle, Rehearsal, rehearse};
use crate::suite::score::{Evidence, survivor};

/// `GEDANKEN_CASES` multiplies the number of cases.
pub(crate) fn cases(quick: u64) -> impl Iterator<Item = (u64, Rng)> {
    let factor = std::env::var("GEDANKEN_CASES").map_or(1, |factor| factor.parse().unwrap());
    (0..quick * factor).map(|case| (case, Rng::with_seed(case)))
}

pub(crate) fn small_spec(case: u64, rng: &mut Rng) -> Arc<Machine> {
    let (holes, observable) = (if case % 4 < 2 { 0.0 } else { 0.3 }, case.is_multiple_of(2));
    let spec =
        random::machine(rng, Shape { choice: 0.4, holes, observable, ..Shape::new(2 + case as usize % 3, 2, 3) });
    let starts: Vec<_> = spec.states().ids().take(if case.is_multiple_of(7) { 2 } else { 1 }).collect();
    Arc::new(spec.starting_in(&starts))
}

pub(crate) fn conforms(device: &Machine, spec: &Machine) -> bool {
    reduction(device, spec, 100_000).unwrap().is_none()
}

fn options(bound: Bound) -> Options {
    Options { bound, reset_cost: Some(1), repeat: None, relation: Relation::Reduction }
}

fn run(spec: &Arc<Machine>, device: &Machine, options: Options) -> Rehearsal {
    let oracle = if options.reset_cost.is_some() { Oracle::new(spec.clone()) } else { Oracle::anywhere(spec.clone()) };
    rehearse(&mut *strategy(spec.clone(), options).unwrap(), oracle, device)
}

/// A conforming device with `extra` states that copy others, but make their own choices.
fn twin(rng: &mut Rng, spec: &Machine, extra: usize) -> Machine {
    let mut builder = Builder::copy_of(spec);
    for _ in 0..extra {
        let (original, copy) = (rng.choice(spec.states().ids()).unwrap(), builder.add_state("copy"));
        builder.transitions.extend(spec.transitions_from(original).map(|t| Transition { source: copy, ..t }));
        builder.transitions.iter_mut().filter(|t| t.target == original && rng.bool()).for_each(|t| t.target = copy);
    }
    random::implementation(rng, &builder.build())
}

/// A device of at most `extra` states more than `spec`, faulty about half of the time.
fn device(rng: &mut Rng, spec: &Machine, extra: usize) -> Machine {
    let copies = rng.usize(..=extra);
    let device = twin(rng, spec, copies);
    if rng.bool() { device } else { random::mutant(rng, &device, extra - copies) }
}

#[test]
fn verdicts_are_right_and_no_faulty_machine_within_the_bound_survives() {
    let mut proven = 0;
    for (case, mut rng) in cases(400) {
        let (spec, extra) = (small_spec(case, &mut rng), rng.usize(..3));
        let (device, bound) = (device(&mut rng, &spec, extra), spec.states().len() + extra);
        let seen = run(&spec, &device, Options { reset_cost: Some(rng.u32(1..9)), ..options(Bound::MaxStates(bound)) });
        assert_eq!(seen.failed, !conforms(&device, &spec), "case {case}");
        if !seen.failed {
            assert_eq!(seen.guarantee.max_states, Some(bound), "case {case}: {:?}", seen.guarantee);
            let search = survivor(&spec, Evidence::Tests(&seen.traces), bound, 2_000_000);
            assert!(!search.is_found(), "case {case}");
            proven += usize::from(search.is_impossible());
        }
    }
    assert!(proven > 150, "{proven}");
}

#[test]
fn larger_devices_that_vary_their_choices_are_learned() {
    for (case, mut rng) in cases(24) {
        let (holes, observable) = (if case % 3 == 0 { 0.1 } else { 0.0 }, case % 3 < 2);
        let spec =
            Arc::new(random::machine(&mut rng, Shape { choice: 0.3, holes, observable, ..Shape::new(15, 4, 4) }));
        let device = device(&mut rng, &spec, 1);
        let seen = run(&spec, &device, options(Bound::MaxStates(16)));
        assert_eq!(seen.failed, !conforms(&device, &spec), "case {case}");
        assert!(seen.failed || seen.guarantee.max_states == Some(16), "case {case}: {:?}", seen.guarantee);
    }
}

fn either() -> Arc<Machine> {
    Arc::new(Machine::from_rows("either", [("s", "a", "x", "s"), ("s", "a", "y", "s"), ("s", "b", "z", "s")]))
}

fn always_y() -> Machine {
    Machine::from_rows("device", [("s", "a", "y", "s"), ("s", "b", "z", "s")])
}

/// A specification that allows any number below `period`, and a device that counts through them.
fn counter(period: usize) -> (Arc<Machine>, Machine) {
    let (mut spec, mut device) = (Builder::new("any"), Builder::new("counter"));
    for count in 0..period {
        let (here, next) = (count.to_string(), ((count + 1) % period).to_string());
        spec.add("s", "a", &here, "s", OriginId::NONE);
        device.add(&here, "a", &here, &next, OriginId::NONE);
    }
    (Arc::new(spec.build()), device.build())
}

#[test]
fn the_choices_are_listed() {
    assert_eq!(run(&either(), &always_y(), options(Bound::Extra(1))).guarantee.choices, ["`a` in `s`: `y`, not `x`"]);
}

#[test]
fn a_device_past_the_bound_raises_it_or_loses_it() {
    let (spec, device) = counter(3);
    let raised = run(&spec, &device, options(Bound::Extra(1))).guarantee;
    assert_eq!(raised.max_states, Some(4));
    assert!(raised.notes[0].contains("more than the 2 states assumed"), "{raised:?}");
    let (spec, device) = counter(500);
    let lost = run(&spec, &device, options(Bound::Extra(1)));
    assert!(!lost.failed && lost.guarantee.max_states.is_none() && lost.size() < 100_000);
    assert!(lost.guarantee.notes[0].contains("far more than were assumed"), "{:?}", lost.guarantee);
}

#[test]
fn a_wide_gap_is_left_open_and_the_guarantee_says_so() {
    let mut rng = Rng::with_seed(1);
    let mut builder = Builder::copy_of(&random::machine(&mut rng, Shape::new(40, 4, 3)));
    let device = Machine::from_rows("refuses", ["i0", "i1", "i2", "i3"].map(|input| ("s0", input, "refused", "s0")));
    device.inputs().iter().for_each(|input| builder.add("s0", input, "refused", "s0", OriginId::NONE));
    let spec = Arc::new(builder.build());
    for (bound, conclusive) in [(Bound::Extra(1), true), (Bound::MaxStates(41), false)] {
        let seen = run(&spec, &device, options(bound));
        assert!(seen.size() < 50_000 && seen.guarantee.max_states.is_some_and(|states| (2..10).contains(&states)));
        assert!(seen.guarantee.notes[0].contains("leave 1 of the specification's 40 states"));
        assert_eq!(seen.guarantee.claim.is_some(), conclusive);
    }
}

#[test]
fn a_device_that_picks_at_random_is_not_failed_and_earns_no_bound() {
    for (case, mut rng) in cases(100) {
        let spec = small_spec(case, &mut rng);
        let seen = run(&spec, &spec, options(Bound::Extra(1)));
        assert!(!seen.failed, "case {case}");
        let mut answers = std::collections::BTreeMap::new();
        let mut steps = seen.traces.iter().flat_map(|trace| (0..trace.len()).map(move |at| (&trace[..at], trace[at])));
        if steps.any(|(history, (input, output))| *answers.entry((history, input)).or_insert(output) != output) {
            assert_eq!(seen.guarantee.max_states, None, "case {case}");
        }
    }
    let notes = run(&either(), &either(), options(Bound::Extra(2))).guarantee.notes;
    assert!(notes[0].starts_with("The device is not deterministic: it answered `a`"), "{notes:?}");
}

#[test]
fn repetition_exposes_a_fault_that_shows_only_sometimes() {
    for (case, mut rng) in cases(120) {
        let spec = small_spec(case * 2, &mut rng);
        let spec = Arc::new(Machine::clone(&spec).starting_in(&spec.initial()[..1]));
        let (first, mut builder) = (random::implementation(&mut rng, &spec), Builder::copy_of(&spec));
        builder.transitions.retain(|_| rng.bool());
        builder.transitions.extend(first.transitions().chain(random::mutant(&mut rng, &first, 0).transitions()));
        builder.transitions.sort_by_key(|t| (t.source, t.input, t.output));
        builder.transitions.dedup_by_key(|t| (t.source, t.input, t.output));
        let device = builder.build();
        let seen = run(&spec, &device, Options { repeat: Some(25), ..options(Bound::MaxStates(spec.states().len())) });
        assert_eq!(seen.failed, !conforms(&device, &spec), "case {case}");
        assert!(seen.failed || seen.guarantee.assumptions[0].contains("25 times"), "case {case}: {:?}", seen.guarantee);
    }
}

#[test]
fn equivalence_is_inconclusive_while_an_allowed_answer_is_unseen() {
    let options = Options { relation: Relation::Equivalence, ..options(Bound::Extra(1)) };
    assert!(run(&either(), &either(), options).guarantee.claim.is_some());
    let seen = run(&either(), &always_y(), options);
    assert!(!seen.failed && seen.guarantee.claim.is_none());
    assert!(seen.guarantee.notes[0].contains("only the specification may answer `a` with `x`"), "{:?}", seen.guarantee);
}

#[test]
fn with_no_reset_a_bound_is_claimed_only_where_no_faulty_machine_survives() {
    let (mut conforming, mut claimed) = (0, 0);
    for (case, mut rng) in cases(60) {
        let (spec, extra) = (small_spec(case, &mut rng), usize::from(case % 5 == 0));
        let (device, bound) = (device(&mut rng, &spec, extra), spec.states().len() + extra);
        let start = rng.choice(device.states().ids()).unwrap();
        let device = device.starting_in(&[start]);
        let seen = run(&spec, &device, Options { reset_cost: None, ..options(Bound::MaxStates(bound)) });
        let from: Vec<_> = spec.states().ids().collect();
        let right = conforms(&device, &Machine::clone(&spec).starting_in(&from));
        assert!(seen.traces.len() <= 1 && !(right && seen.failed), "case {case}");
        conforming += usize::from(right && spec.is_complete());
        if let Some(states) = seen.guarantee.max_states.filter(|_| !seen.failed) {
            let evidence = Evidence::Run { trace: &seen.traces.concat(), from: &from };
            assert!(!survivor(&spec, evidence, states, 2_000_000).is_found(), "case {case}");
            claimed += usize::from(right && spec.is_complete() && states >= bound);
        }
    }
    assert!(claimed * 10 >= conforming * 9 && claimed > 10, "{claimed} bounds for {conforming} conforming devices");
}

#[test]
fn with_no_reset_a_device_that_may_quit_and_does_not_is_proven() {
    let ring = random::machine(&mut Rng::with_seed(1), Shape::new(12, 3, 3));
    let (mut spec, mut device) = (Builder::copy_of(&ring), Builder::copy_of(&ring));
    for state in ring.states().iter() {
        spec.add(state, "junk", "closed", "gone", OriginId::NONE);
        for builder in [&mut spec, &mut device] {
            builder.add(state, "junk", "error", state, OriginId::NONE);
        }
    }
    ring.inputs().iter().chain(["junk"]).for_each(|input| spec.add("gone", input, "closed", "gone", OriginId::NONE));
    let seen = run(&Arc::new(spec.build()), &device.build(), Options { reset_cost: None, ..options(Bound::Extra(0)) });
    assert!(!seen.failed && seen.guarantee.max_states >= Some(12), "{:?}", seen.guarantee);
}

/// One of two shards: it runs every other test, and hears nothing of the rest.
struct Shard(Box<dyn Strategy>, bool);

impl Strategy for Shard {
    fn next(&mut self, oracle: &Oracle) -> Action {
        loop {
            let action = self.0.next(oracle);
            self.1 ^= matches!(action, Action::Test(_));
            if self.1 || !matches!(action, Action::Test(_)) {
                return action;
            }
        }
    }

    fn observe(&mut self, output: OutputId) {
        self.0.observe(output);
    }

    fn tested(&mut self, trace: &[(InputId, OutputId)]) {
        self.0.tested(trace);
    }

    fn guarantee(&self) -> Guarantee {
        self.0.guarantee()
    }
}

#[test]
fn shards_earn_the_guarantee_together_even_if_only_one_is_surprised() {
    for (case, mut rng) in cases(200) {
        let spec = small_spec(case, &mut rng);
        let (device, bound) = (twin(&mut rng, &spec, 1), spec.states().len() + 1);
        let traces = [false, true].map(|first| {
            let mut shard = Shard(strategy(spec.clone(), options(Bound::MaxStates(bound))).unwrap(), first);
            let seen = rehearse(&mut shard, Oracle::new(spec.clone()), &device);
            assert_eq!(seen.guarantee.max_states, Some(bound), "case {case}");
            seen.traces
        });
        assert!(!survivor(&spec, Evidence::Tests(&traces.concat()), bound, 2_000_000).is_found(), "case {case}");
    }
}
