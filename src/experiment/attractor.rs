//! The states from which a tester who always knew the state could force the machine into a target.
//!
//! A backward breadth-first search takes a state in once all the moves of one of its inputs lead to states already in.
//! A tester who knows less does no better, so the distances are lower bounds, and a state outside is lost.
//! Time is linear in the moves that enter the attractor.

use rustc_hash::FxHashMap;

use super::Limit;
use super::knowledge::Point;
use super::limits::Meter;
use crate::model::{InputId, Machine, StateId};

const OUTSIDE: u32 = u32::MAX;

pub(super) struct Attractor {
    distances: Vec<u32>,
    members: Vec<StateId>,
}

impl Attractor {
    pub fn contains(&self, state: StateId) -> bool {
        self.distances[state.index()] != OUTSIDE
    }

    pub fn members(&self) -> &[StateId] {
        &self.members
    }

    pub fn farthest(&self, set: &[Point]) -> u32 {
        set.iter().map(|point| self.distances[point.state.index()]).max().unwrap_or(0)
    }
}

/// The moves of a machine, sorted by target.
pub(super) struct Backwards<'a> {
    machine: &'a Machine,
    entries: Vec<(StateId, StateId, InputId)>,
}

impl<'a> Backwards<'a> {
    pub fn of(machine: &'a Machine) -> Self {
        let mut entries: Vec<_> = machine.transitions().map(|t| (t.target, t.source, t.input)).collect();
        entries.sort_unstable();
        Self { machine, entries }
    }

    pub fn attractor(&self, target: Vec<StateId>, meter: &Meter) -> Result<Attractor, Limit> {
        let mut distances = vec![OUTSIDE; self.machine.states().len()];
        meter.spend(distances.len() / 64)?;
        target.iter().for_each(|state| distances[state.index()] = 0);
        let (mut members, mut visited) = (target, 0);
        let mut moves_left = FxHashMap::default();
        while let Some(&state) = members.get(visited) {
            visited += 1;
            let first = self.entries.partition_point(|entry| entry.0 < state);
            for &(_, source, input) in self.entries[first..].iter().take_while(|entry| entry.0 == state) {
                meter.spend(1)?;
                if distances[source.index()] != OUTSIDE {
                    continue;
                }
                let left = moves_left.entry((source, input)).or_insert(self.machine.moves(source, input).len());
                *left -= 1;
                if *left == 0 {
                    distances[source.index()] = distances[state.index()] + 1;
                    members.push(source);
                }
            }
        }
        Ok(Attractor { distances, members })
    }
}
