//! What the default method works out once about a specification.

use std::sync::Arc;

use super::counting::Cliques;
use super::distances::Distances;
use super::harmonized::Identifiers;
use super::table::Table;
use crate::model::{InputId, StateId};

/// A test stops seeking work once a new start would add no more than one part in this many.
const RESTARTS_PER_TEST: f32 = 50.0;

pub struct Prepared {
    pub table: Arc<Table>,
    pub distances: Distances,
    pub cliques: Cliques,
    pub identifiers: Identifiers,
    pub reset_cost: usize,
    /// Long tests are slow to shrink and hard to share among jobs.
    pub longest_test: usize,
    /// What it costs a test to be in each state: a share of a new start, if it can never leave.
    pub stranded: Vec<f32>,
    /// For each input, the states in order of their outputs, after those that do not define it.
    by_output: Vec<Vec<StateId>>,
}

impl Prepared {
    /// `None` if the words that separate states are too long to find.
    pub fn new(table: Arc<Table>, reset_cost: u32) -> Option<Self> {
        let distances = Distances::of(&table);
        let cliques = Cliques::of(&table, &distances);
        let restart = reset_cost as f32 + table.mean_depth();
        let mut weights = vec![1.0; table.states];
        for t in table.machine.transitions().filter(|t| !table.in_tree(t.source, t.input)) {
            weights[t.target.index()] += 1.0;
        }
        let is_sink = |state| table.exits(state).all(|(_, target)| target == state);
        let by_output = |input| {
            let mut states: Vec<StateId> = table.state_ids().collect();
            states.sort_by_key(|&state| table.step(state, input).map(|step| step.output));
            states
        };
        Some(Self {
            identifiers: Identifiers::find(&table, &distances, &weights, restart + 1.0)?,
            reset_cost: reset_cost as usize,
            longest_test: (RESTARTS_PER_TEST * (restart + 1.0)) as usize,
            stranded: table.state_ids().map(|state| if is_sink(state) { restart / 2.0 } else { 0.0 }).collect(),
            by_output: table.input_ids().map(by_output).collect(),
            table,
            distances,
            cliques,
        })
    }

    /// The states that answer `input` as `state` does, or do not define it.
    pub fn answering_alike(&self, state: StateId, input: InputId) -> impl Iterator<Item = StateId> {
        let output = |state| self.table.step(state, input).map(|step| step.output);
        let sorted = &self.by_output[input.index()];
        let having = |wanted| {
            &sorted[sorted.partition_point(|&other| output(other) < wanted)
                ..sorted.partition_point(|&other| output(other) <= wanted)]
        };
        having(None).iter().chain(having(output(state))).copied()
    }
}
