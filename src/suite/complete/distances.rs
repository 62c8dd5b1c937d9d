//! For each pair of states, the length of a shortest word that separates them.
//!
//! One search backwards from the pairs that differ in an output, in O(p n²) time and n² bytes.

use super::table::Table;
use crate::model::{InputId, StateId};

/// A partial specification needs the table to know which pairs can be separated at all.
pub const MAX_PARTIAL_STATES: usize = 20_000;

/// For a complete one it only guides searches, and is not worth more time than this many cells take.
const GUIDE_LIMIT: usize = 30_000_000;

pub struct Distances {
    states: usize,
    /// Zero where no word separates. Empty if the machine is complete and large.
    lengths: Vec<u8>,
}

impl Distances {
    pub fn of(table: &Table) -> Self {
        let states = table.states;
        if table.complete && states.saturating_mul(states).saturating_mul(table.width) > GUIDE_LIMIT {
            return Self { states, lengths: Vec::new() };
        }
        let mut found = Self { states, lengths: vec![0; states * states] };
        let pairs = || table.state_ids().flat_map(|a| table.state_ids().take(a.index()).map(move |b| (a, b)));
        let mut missing = 0;
        for (a, b) in pairs() {
            if table.input_ids().any(|input| table.separating_prefix(a, b, &[input]).is_some()) {
                found.set(a, b, 1);
            } else {
                missing += 1;
            }
        }
        if missing == 0 {
            return found;
        }

        // Few pairs are left as a rule, so the second round looks forwards from those.
        let leads_to_difference = |&(a, b): &(StateId, StateId)| {
            let next = |(input, target)| Some(found.between(target, table.step(b, input)?.target) == Some(1));
            found.between(a, b).is_none() && table.exits(a).any(|exit| next(exit) == Some(true))
        };
        let mut round: Vec<_> = pairs().filter(leads_to_difference).collect();
        round.iter().for_each(|&(a, b)| found.set(a, b, 2));
        let (entries, mut length) = (table.entries(), 2u8);
        while !round.is_empty() && round.len() < missing {
            missing -= round.len();
            length = length.saturating_add(1);
            for (a, b) in std::mem::take(&mut round) {
                for_common_inputs(&entries[a.index()], &entries[b.index()], |a, b| {
                    if found.between(a, b).is_none() {
                        found.set(a, b, length);
                        round.push((a, b));
                    }
                });
            }
        }
        found
    }

    fn set(&mut self, a: StateId, b: StateId, length: u8) {
        self.lengths[a.index() * self.states + b.index()] = length;
        self.lengths[b.index() * self.states + a.index()] = length;
    }

    /// A lower bound on the length, and `None` exactly if no word separates the states.
    #[inline]
    pub fn between(&self, a: StateId, b: StateId) -> Option<u8> {
        let length = self.lengths.get(a.index() * self.states + b.index()).copied().unwrap_or((a != b).into());
        (length > 0).then_some(length)
    }
}

/// Calls `visit` with each pair of sources that have one input. Both lists are sorted by input.
fn for_common_inputs(
    left: &[(InputId, StateId)],
    mut right: &[(InputId, StateId)],
    mut visit: impl FnMut(StateId, StateId),
) {
    for &(input, a) in left {
        right = &right[right.iter().take_while(|entry| entry.0 < input).count()..];
        right.iter().take_while(|entry| entry.0 == input).for_each(|&(_, b)| visit(a, b));
    }
}
