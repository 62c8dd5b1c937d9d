//! State counting, for partial specifications with states that cannot be told apart.

use std::collections::BTreeSet;

use super::Word;
use crate::model::{Machine, Paths, StateId};

pub fn tests(spec: &Machine, bound: usize) -> Vec<Word> {
    let states: Vec<StateId> = spec.states().ids().collect();
    let words: Vec<Vec<_>> =
        states.iter().map(|&a| states.iter().map(|&b| spec.separating_word(a.min(b), a.max(b))).collect()).collect();
    let clique = |&seed: &StateId| {
        let mut members = BTreeSet::from([seed]);
        for &state in &states {
            if members.iter().all(|member| words[member.index()][state.index()].is_some()) {
                members.insert(state);
            }
        }
        members
    };
    let cliques: BTreeSet<_> = states.iter().map(clique).collect();
    let paths = Paths::from(spec, spec.initial());
    let mut tests = BTreeSet::new();
    for &start in &states {
        let mut pending = vec![(paths.word(start).unwrap_or_default(), vec![start])];
        while let Some((word, visits)) = pending.pop() {
            let state = visits[visits.len() - 1];
            tests.extend(words[state.index()].iter().flatten().map(|ending| [&word[..], ending].concat()));
            let full = |clique: &BTreeSet<StateId>| {
                clique.len() + visits[1..].iter().filter(|s| clique.contains(s)).count() > bound
            };
            if visits.len() == 1 || !cliques.iter().any(full) {
                for t in spec.transitions_from(state).filter(|&t| visits.len() > 1 || paths.entry(t.target) != Some(t))
                {
                    pending.push(([&word[..], &[t.input]].concat(), [&visits[..], &[t.target]].concat()));
                }
            }
            tests.insert(word);
        }
    }
    let mut tests: Vec<Word> = tests.into_iter().rev().collect();
    tests.dedup_by(|short, long| long.starts_with(short));
    tests.retain(|test| !test.is_empty());
    tests
}
