//! Each relation against its definition, worked out on sets of states up to a fixed depth.

use std::collections::{BTreeMap, BTreeSet};

use super::*;
use crate::model::random::{self, Shape};

const DEPTH: usize = 5;
const INPUTS: [&str; 2] = ["i0", "i1"];

/// A machine and the states that it may be in.
#[derive(Clone)]
struct Belief<'a>(&'a Machine, BTreeSet<StateId>);

impl<'a> Belief<'a> {
    fn start(machine: &'a Machine) -> Self {
        Self(machine, machine.initial().iter().copied().collect())
    }

    /// Empty where the input is undefined.
    fn after(&self, input: &str) -> BTreeMap<&'a str, Self> {
        let (Self(machine, states), mut found) = (self, BTreeMap::new());
        let input = machine.inputs().find(input).unwrap();
        if states.iter().all(|&state| !machine.moves(state, input).is_empty()) {
            for next in states.iter().flat_map(|&state| machine.moves(state, input)) {
                let belief = found.entry(machine.outputs().name(next.output)).or_insert(Self(machine, BTreeSet::new()));
                belief.1.insert(next.target);
            }
        }
        found
    }

    fn shared(&self, other: &Self, input: &str) -> Option<Vec<(Self, Self)>> {
        let (one, other) = (self.after(input), other.after(input));
        let both = one.iter().filter_map(|(output, next)| Some((next.clone(), other.get(output)?.clone())));
        (!one.is_empty() && !other.is_empty()).then(|| both.collect())
    }
}

fn differs_within(one: &Belief, other: &Belief, depth: usize, exactly: bool) -> bool {
    depth > 0
        && INPUTS.iter().any(|input| {
            let (given, allowed) = (one.after(input), other.after(input));
            let outside = given.is_empty() || given.keys().any(|output| !allowed.contains_key(output));
            let here = if exactly { !given.keys().eq(allowed.keys()) } else { !allowed.is_empty() && outside };
            here || one.shared(other, input).iter().flatten().any(|(a, b)| differs_within(a, b, depth - 1, exactly))
        })
}

fn forced_within(one: &Belief, other: &Belief, depth: usize) -> bool {
    let wins = |next: Vec<(Belief, Belief)>| next.iter().all(|(a, b)| forced_within(a, b, depth - 1));
    depth > 0 && INPUTS.iter().any(|input| one.shared(other, input).is_some_and(wins))
}

fn separates(one: &Belief, other: &Belief, word: &[&str]) -> bool {
    let Some((input, rest)) = word.split_first() else { return false };
    one.shared(other, input).is_some_and(|next| next.iter().all(|(a, b)| separates(a, b, rest)))
}

fn pairs() -> impl Iterator<Item = (Machine, Machine)> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..400).map(move |case| {
        let holes = if case % 3 == 0 { 0.2 } else { 0.0 };
        let shape = Shape { choice: 0.5, holes, observable: case % 2 == 0, ..Shape::new(rng.usize(1..4), 2, 3) };
        let spec = random::machine(&mut rng, shape);
        let system = random::implementation(&mut rng, &spec);
        let other = match case % 5 {
            0 => system,
            1 => random::mutant(&mut rng, &system, 1),
            2 => spec.observable(100).unwrap(),
            _ => random::machine(&mut rng, shape),
        };
        (other, spec)
    })
}

#[test]
fn a_counterexample_is_found_exactly_if_one_exists_and_is_shortest() {
    for (left, right) in pairs() {
        for (exactly, found) in [(true, equivalence(&left, &right, 9999)), (false, reduction(&left, &right, 9999))] {
            let least =
                (1..=DEPTH).find(|&d| differs_within(&Belief::start(&left), &Belief::start(&right), d, exactly));
            assert_eq!(found.unwrap().map(|found| found.trace.len() + 1).filter(|&length| length <= DEPTH), least);
        }
    }
}

#[test]
fn machines_have_a_lowest_test_or_a_common_reduction() {
    for (left, right) in pairs() {
        let least = (1..=DEPTH).find(|&depth| forced_within(&Belief::start(&left), &Belief::start(&right), depth));
        match compatibility(&left, &right, 9999).unwrap() {
            Compatibility::Distinguishable { height, .. } => assert_eq!(least, Some(height).filter(|&h| h <= DEPTH)),
            Compatibility::Compatible(common) => {
                assert_eq!(least, None);
                assert_eq!((reduction(&common, &left, 9999), reduction(&common, &right, 9999)), (Ok(None), Ok(None)));
            }
        }
    }
}

#[test]
fn a_separating_word_is_found_exactly_if_one_exists_and_is_shortest() {
    for (left, right) in pairs() {
        let (one, other) = (Belief::start(&left), Belief::start(&right));
        let word = |length, bits: usize| (0..length).map(|at| INPUTS[bits >> at & 1]).collect::<Vec<_>>();
        let least = (1..=DEPTH).find(|&n| (0..1 << n).any(|bits| separates(&one, &other, &word(n, bits))));
        let found = separating_word(&left, &right, 99_999).unwrap();
        assert_eq!(found.as_ref().map(Vec::len).filter(|&length| length <= DEPTH), least);
        assert!(found.is_none_or(|word| separates(&one, &other, &word.iter().map(String::as_str).collect::<Vec<_>>())));
    }
}

#[test]
fn names_are_matched_whatever_their_ids() {
    let one = Machine::from_rows("one", [("s", "a", "x", "s"), ("s", "b", "y", "s")]);
    let other = Machine::from_rows("other", [("t", "b", "y", "u"), ("t", "a", "x", "t"), ("u", "b", "z", "t")]);
    let difference = reduction(&one, &other, 10).unwrap().unwrap();
    assert_eq!(difference.describe("one", "other"), "after `b/y`, only one may answer `b` with `y`");
    assert_eq!(equivalence(&one, &other, 1), Err(TooLarge(1)));
}
