//! Every guarantee is held against the exact search for a survivor.

use std::sync::Arc;

use fastrand::Rng;

use super::identifiers::Identifiers;
use super::walk::{Walk, after, trace};
use super::witness::Witnesses;
use super::{de_bruijn, overlap, strategy};
use crate::model::random::{self, Shape};
use crate::model::{Builder, Machine, StateId, Trace, Transition, compare};
use crate::strategy::{Action, Oracle, Rehearsal, rehearse};
use crate::suite::Bound;
use crate::suite::score::{Evidence, Survival, survivor};

/// `GEDANKEN_THOROUGH=100` makes each test a hundred times as long.
fn rounds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("GEDANKEN_THOROUGH").map_or(1, |factor| factor.parse().unwrap())
}

fn run(spec: &Machine, bound: Bound, anywhere: bool, device: &Machine) -> Rehearsal {
    let spec = Arc::new(spec.clone());
    let oracle = if anywhere { Oracle::anywhere(spec.clone()) } else { Oracle::new(spec.clone()) };
    let rehearsal = rehearse(&mut *strategy(spec, bound).unwrap(), oracle, device);
    assert!(rehearsal.traces.len() <= 1, "there is no reset");
    rehearsal
}

/// Counts the guarantees that the search confirmed. It panics at one that the search refutes.
#[derive(Default)]
struct Judge {
    confirmed: u64,
}

impl Judge {
    fn hold(&mut self, spec: &Machine, trace: &Trace, from: &[StateId], bound: usize, seed: u64) {
        match survivor(spec, Evidence::Run { trace, from }, bound, 3_000_000) {
            Survival::Found(faulty) => panic!("seed {seed}: {faulty:?} survives at {bound} states"),
            answer => self.confirmed += u64::from(answer.is_impossible()),
        }
    }

    fn confirmed_at_least(&self, least: u64) {
        eprintln!("{} confirmed", self.confirmed);
        assert!(self.confirmed >= least, "only {} confirmed", self.confirmed);
    }
}

/// Most answers are alike and most inputs merge states, so a distinguishing test is rare.
fn murky(rng: &mut Rng, shape: Shape) -> Machine {
    let mut builder = Builder::copy_of(&random::machine(rng, shape));
    for transition in &mut builder.transitions {
        if transition.target.index() != (transition.source.index() + 1) % shape.states && rng.bool() {
            transition.target = StateId(0);
        }
        if rng.bool() {
            transition.output = Default::default();
        }
    }
    builder.build()
}

/// Two bits that are set unseen, and of which a read shows one and clears both. No state has a word of its own.
fn fragile_register() -> Machine {
    let names = ["00", "01", "10", "11"];
    let rows = (0..4).flat_map(|value: usize| {
        let read = |input, bit: usize| (names[value], input, ["off", "on"][usize::from(value & bit > 0)], names[0]);
        let set = |input, bit: usize| (names[value], input, "ok", names[value | bit]);
        [read("read0", 1), read("read1", 2), set("set0", 1), set("set1", 2)]
    });
    Machine::from_rows("register", rows)
}

#[test]
fn overlapped_words_are_complete_with_and_without_a_distinguishing_test() {
    let (mut with, mut without) = (Judge::default(), Judge::default());
    for seed in rounds(150) {
        let rng = &mut Rng::with_seed(seed);
        let shape = Shape::new(rng.usize(2..8), rng.usize(2..4), 2);
        let spec = murky(rng, shape).minimized();
        let identifiers = Identifiers::of(&spec, rng, 1.0).unwrap();
        let effort = rng.choice([0, 20_000, 200_000]).unwrap();
        let word = overlap::checking_sequence(&spec, StateId(0), &identifiers, effort).unwrap();
        let judge = if identifiers.surplus() == 0 { &mut with } else { &mut without };
        judge.hold(&spec, &trace(&spec, StateId(0), &word), spec.initial(), spec.states().len(), seed);
    }
    with.confirmed_at_least(40);
    without.confirmed_at_least(40);
}

/// The steps after the witnesses would hide a loop that is too short, so this judges the witnesses alone.
#[test]
fn no_smaller_machine_shows_the_witnesses() {
    let mut judge = Judge::default();
    for seed in rounds(300) {
        let rng = &mut Rng::with_seed(seed);
        let shape = Shape::new(rng.usize(3..8), rng.usize(2..4), 2);
        let spec = murky(rng, shape).minimized();
        let (identifiers, states) = (Identifiers::of(&spec, rng, 1.0).unwrap(), spec.states().len());
        if identifiers.surplus() > 0 {
            let mut walk = Walk::from(&spec, StateId(0));
            Witnesses::gather(&mut walk, &identifiers, states).unwrap();
            judge.hold(&spec, &trace(&spec, StateId(0), &walk.inputs), spec.initial(), states - 1, seed);
        }
    }
    judge.confirmed_at_least(80);
}

#[test]
fn every_bound_that_a_run_claims_on_the_way_is_earned() {
    let (mut judge, mut with_extra) = (Judge::default(), 0);
    for seed in rounds(60) {
        let rng = &mut Rng::with_seed(seed);
        let holes = rng.choice([0.0, 0.0, 0.3]).unwrap();
        let shape = Shape { holes, ..Shape::new(rng.usize(1..5), rng.usize(2..4), rng.usize(2..4)) };
        let mut builder = Builder::copy_of(&random::machine(rng, shape));
        if rng.u8(..4) == 0 {
            builder.transitions.iter_mut().for_each(|t| t.target = t.target.max(StateId::new(shape.states / 3)));
        }
        let spec = Arc::new(builder.build());
        let mut oracle = if rng.bool() { Oracle::anywhere(spec.clone()) } else { Oracle::new(spec.clone()) };
        let from: Vec<StateId> = oracle.state_ids().collect();
        let mut checker = strategy(spec.clone(), Bound::Extra(rng.usize(..3))).unwrap();
        let (mut state, mut seen, mut claimed) = (*rng.choice(&from).unwrap(), Trace::new(), None);
        while let Action::Send(input) = checker.next(&oracle)
            && seen.len() < 10_000
        {
            assert_eq!(oracle.defines(input), Ok(true));
            let next = spec.step(state, input).unwrap();
            oracle.step(input, spec.outputs().name(next.output)).unwrap();
            checker.observe(next.output);
            seen.push((input, next.output));
            state = next.target;
            let now = checker.guarantee().max_states;
            assert!(now >= claimed, "seed {seed}");
            if let Some(bound) = now.filter(|_| now > claimed) {
                judge.hold(&spec, &seen, &from, bound, seed);
                with_extra += usize::from(bound > shape.states);
            }
            claimed = now;
        }
    }
    judge.confirmed_at_least(40);
    assert!(with_extra >= 10, "only {with_extra} bounds had extra states");
}

#[test]
fn rows_of_tests_are_complete_for_twice_the_states() {
    let mut judge = Judge::default();
    for seed in rounds(12) {
        let rng = &mut Rng::with_seed(seed);
        let shape = Shape { holes: 0.2, ..Shape::new(rng.usize(1..3), 2, 2) };
        let spec = random::machine(rng, shape).minimized();
        let identifiers = Identifiers::best(&spec).unwrap();
        let bound = 2 * identifiers.told.len() + rng.usize(..2);
        if let Some(word) = de_bruijn::checking_sequence(&spec, StateId(0), &identifiers, bound, 20_000) {
            judge.hold(&spec, &trace(&spec, StateId(0), &word), spec.initial(), bound, seed);
        }
    }
    judge.confirmed_at_least(3);
}

#[test]
fn states_with_no_word_of_their_own_are_proven() {
    let spec = fragile_register();
    let done = run(&spec, Bound::Extra(0), false, &spec);
    assert_eq!(done.guarantee.max_states, Some(4));
    let evidence = Evidence::Run { trace: &done.traces[0], from: spec.initial() };
    assert!(survivor(&spec, evidence, 4, u64::MAX).is_impossible());
    assert_eq!(run(&spec, Bound::Extra(1), true, &spec).guarantee.max_states, Some(5));
}

#[test]
fn no_mutant_of_a_larger_machine_passes() {
    let rng = &mut Rng::with_seed(5);
    for (spec, extra) in [(murky(rng, Shape::new(25, 3, 3)).minimized(), 0), (fragile_register(), 1)] {
        let done = run(&spec, Bound::Extra(extra), false, &spec);
        assert_eq!(done.guarantee.max_states, Some(spec.states().len() + extra));
        for _ in 0..2000 {
            let mutant = random::mutant(rng, &spec, extra);
            let follow = |state, &(input, output): &_| {
                mutant.step(state, input).filter(|next| next.output == output).map(|next| next.target)
            };
            if let Some(end) = done.traces[0].iter().try_fold(StateId(0), follow) {
                let word: Vec<_> = done.traces[0].iter().map(|&(input, _)| input).collect();
                let ahead = spec.clone().starting_in(&[after(&spec, StateId(0), &word)]);
                assert!(compare::reduction(&mutant.starting_in(&[end]), &ahead, 1 << 20).unwrap().is_none());
            }
        }
    }
}

#[test]
fn a_run_takes_the_richest_route_and_names_the_rest() {
    let spec = Machine::from_rows(
        "fork",
        [
            ("start", "a", "0", "dead"),
            ("start", "b", "1", "left"),
            ("left", "a", "2", "right"),
            ("left", "b", "3", "left"),
            ("right", "a", "4", "left"),
            ("right", "b", "5", "end"),
            ("dead", "a", "6", "dead"),
            ("dead", "b", "6", "dead"),
            ("end", "a", "7", "end"),
            ("end", "b", "7", "end"),
        ],
    );
    let guarantee = run(&spec, Bound::Extra(0), false, &spec).guarantee;
    assert_eq!(guarantee.max_states, None);
    assert_eq!(guarantee.claim.unwrap(), "The run checked 7 of 10 transitions, and found no fault.");
    let notes = guarantee.notes.join("\n");
    assert!(notes.contains("this run: `dead`.") && notes.contains("`a in start`"), "{notes}");
    assert!(notes.contains("Among `left` and `right`, a"), "{notes}");
}

#[test]
fn a_start_up_state_counts_in_the_bound() {
    let core = random::machine(&mut Rng::with_seed(3), Shape::new(5, 2, 3)).minimized();
    let mut builder = Builder::copy_of(&core);
    let source = builder.add_state("booting");
    builder.transitions.extend(core.transitions_from(StateId(1)).map(|t| Transition {
        source,
        target: StateId(0),
        ..t
    }));
    builder.initial = vec![source];
    let spec = builder.build();
    assert_eq!(run(&spec, Bound::Extra(0), false, &spec).guarantee.max_states, Some(core.states().len() + 1));
}

#[test]
fn a_device_that_cannot_be_homed_earns_nothing() {
    let spec = Machine::from_rows("strict", [("off", "start", "ok", "on"), ("on", "stop", "ok", "off")]);
    let guarantee = run(&spec, Bound::Extra(0), true, &spec).guarantee;
    assert!(guarantee.claim.is_none() && guarantee.notes[0].contains("cannot be homed"), "{guarantee:?}");
}
