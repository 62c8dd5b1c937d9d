//! The observable form of a machine, by the subset construction.
//!
//! Each new state is the set of old states that some trace may have reached, so both machines allow the same traces.
//! A set defines an input only if all its members do. There can be exponentially many sets; most machines have few.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::TooLarge;
use crate::model::{Builder, MAX_CELLS, Machine, StateId, Transition};

type Members = SmallVec<[StateId; 4]>;

/// A state's name spells out no more members than this.
const NAMED_MEMBERS: usize = 4;

/// An observable machine with one initial state, and the states of the original that each of its states stands for.
#[derive(Clone, Debug)]
pub struct Observable {
    /// It keeps the original's ids of inputs, outputs and origins, and its states are numbered nearest first.
    pub machine: Machine,
    sets: IndexSet<Members, FxBuildHasher>,
}

impl Observable {
    /// For a system in one of `start`, which is sorted. Gives up past `limit` sets.
    pub fn of(original: &Machine, start: &[StateId], limit: usize) -> Result<Self, TooLarge> {
        let limit = limit.min(MAX_CELLS / original.inputs().len().max(1));
        let mut builder = Builder::like(original);
        let mut sets: IndexSet<Members, FxBuildHasher> = [Members::from_slice(start)].into_iter().collect();
        let (mut moves, mut stored) = (Vec::new(), 0);
        while let Some(members) = sets.get_index(builder.states.len()).cloned() {
            let source = builder.add_state(&name(original, &members));
            for input in original.inputs().ids() {
                if members.iter().any(|&member| original.moves(member, input).is_empty()) {
                    continue;
                }
                moves.clear();
                moves.extend(members.iter().flat_map(|&member| original.transitions_on(member, input)));
                moves.sort_unstable_by_key(|t| (t.output, t.target, t.origin));
                moves.dedup_by_key(|t| (t.output, t.target));
                for alike in moves.chunk_by(|a, b| a.output == b.output) {
                    let (target, new) = sets.insert_full(alike.iter().map(|t| t.target).collect());
                    stored += if new { alike.len() } else { 0 };
                    builder.transitions.push(Transition { source, target: StateId::new(target), ..alike[0] });
                }
            }
            if sets.len() > limit || stored > MAX_CELLS {
                return Err(TooLarge(limit.min(sets.len())));
            }
        }
        Ok(Self { machine: builder.build(), sets })
    }

    /// Sorted.
    pub fn members(&self, state: StateId) -> &[StateId] {
        &self.sets[state.index()]
    }
}

fn name(original: &Machine, members: &[StateId]) -> String {
    let named = members.iter().take(NAMED_MEMBERS).map(|&member| original.states().name(member));
    named.chain((members.len() > NAMED_MEMBERS).then_some("...")).collect::<Vec<_>>().join("|")
}

impl Machine {
    /// The reachable part as an observable machine with one initial state, unless that has over `limit` states.
    pub fn observable(&self, limit: usize) -> Result<Machine, TooLarge> {
        Ok(Observable::of(self, self.initial(), limit)?.machine)
    }
}
