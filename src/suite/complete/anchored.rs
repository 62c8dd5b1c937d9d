//! A suite with hardly any resets: a checking sequence, and a few short tests that tie the initial state to it.
//!
//! After a checking sequence for n + k states, the device is in a state that conforms. If the specification is
//! strongly connected, n distinct device states then conform, one to each of its states, and at most k are left over.
//! Identify the state after each word of up to k inputs from the reset. A shortest failing word meets no device state
//! twice, and none of those n, so it has at most k inputs and has been sent.

use std::collections::VecDeque;
use std::sync::Arc;

use super::table::Table;
use super::{Prepared, Word, estimate, keep_maximal};
use crate::strategy::{Action, Oracle};
use crate::suite::{Bound, sequence};

/// The sequences are planned in full before the first test, so they are kept to what takes a moment.
const MAX_TRANSITIONS: usize = 5_000;
const MAX_INPUTS: f64 = 1e6;
/// Below this, a reset is cheaper than the inputs that a checking sequence sends in its place.
const LEAST_RESET_COST: usize = 30;

/// The tests for each bound from n up, if they cost less than half of what the usual suite would.
/// All the specification's states can be told apart.
pub fn levels(prepared: &Prepared, extra: usize) -> Option<VecDeque<Vec<Word>>> {
    let Prepared { table, identifiers, reset_cost, .. } = prepared;
    let is_small = table.machine.transition_count() <= MAX_TRANSITIONS;
    if *reset_cost < LEAST_RESET_COST || !is_small || !table.machine.is_strongly_connected() {
        return None;
    }
    let usual_resets = if extra == 0 { table.states as f64 } else { estimate::paths(table, extra) };
    let usual_steps = estimate::overlapping(table, estimate::Identification::of(prepared), extra);
    let mut allowance = (usual_resets * *reset_cost as f64 + usual_steps) / 2.0;
    let (mut levels, mut paths, mut room) = (VecDeque::new(), vec![(Word::new(), Table::START)], MAX_INPUTS);
    loop {
        let bound = table.states + levels.len();
        let mut tests = vec![checking_sequence(table, bound, allowance.min(room))?];
        for (path, state) in &paths {
            tests.extend(identifiers.of(*state).iter().map(|word| [&path[..], word].concat()));
            tests.push(path.clone());
        }
        keep_maximal(&mut tests);
        tests.retain(|test| !test.is_empty());
        let inputs = tests.iter().map(|test| test.len() + 1).sum::<usize>() as f64;
        (allowance, room) = (allowance - inputs - (tests.len() * reset_cost) as f64, room - inputs);
        if allowance.min(room) < 0.0 {
            return None;
        }
        levels.push_back(tests);
        if levels.len() > extra {
            return Some(levels);
        } else if (paths.len() * table.width) as f64 > room {
            return None;
        }
        let longer = paths.iter().flat_map(|(path, state)| {
            table.exits(*state).map(move |(input, target)| ([&path[..], &[input]].concat(), target))
        });
        paths = longer.collect();
    }
}

/// `None` if it has more than `limit` inputs, or does not reach `bound`.
fn checking_sequence(table: &Table, bound: usize, limit: f64) -> Option<Word> {
    let spec = Arc::new(table.machine.clone());
    let mut strategy = sequence::strategy(spec.clone(), Bound::MaxStates(bound)).ok()?;
    let (mut oracle, mut word) = (Oracle::new(spec), Word::new());
    while let Action::Send(input) = strategy.next(&oracle) {
        strategy.observe(oracle.predict(input).ok()??);
        word.push(input);
        if word.len() as f64 > limit {
            return None;
        }
    }
    (strategy.guarantee().max_states >= Some(bound)).then_some(word)
}
