//! Finds the state of the device before the checks begin, and loses as few transitions on the way as it can.

use std::sync::Arc;

use super::route::Routes;
use super::walk::take;
use crate::experiment::{Follow, Kind, NotFound, Search};
use crate::model::{InputId, Machine, Move, OutputId, StateId};
use crate::strategy::Strategy;

pub(super) struct Homing {
    spec: Arc<Machine>,
    possible: Vec<StateId>,
    /// Where the device is if it was found in the initial state, for as long as that is possible.
    likeliest: Option<StateId>,
    test: Option<Follow>,
    sent: InputId,
}

impl Homing {
    pub fn new(spec: Arc<Machine>, possible: impl Iterator<Item = StateId>) -> Self {
        let possible = distinct(possible);
        let likeliest = Some(spec.initial()[0]).filter(|initial| possible.contains(initial));
        Self { spec, possible, likeliest, test: None, sent: InputId(0) }
    }

    pub fn state(&self) -> Option<StateId> {
        if let [only] = self.possible[..] { Some(only) } else { None }
    }

    /// For as long as the state is unknown.
    pub fn next(&mut self, routes: &Routes) -> Result<InputId, NotFound> {
        if let Some(input) = self.gentle_input(routes) {
            self.sent = input;
            return Ok(input);
        }
        let test = match self.test.take() {
            Some(test) => test,
            None => Follow::new(Search::among(&self.spec, self.possible.iter().copied()).adaptive(Kind::Homing)?),
        };
        self.sent = self.test.insert(test).input().expect("a homing test ends only when the state is known");
        Ok(self.sent)
    }

    pub fn observe(&mut self, output: OutputId) {
        let moves = self.moves(self.sent).filter(|next| next.output == output);
        self.possible = distinct(moves.map(|next| next.target));
        let likeliest = self.likeliest.map(|state| take(&self.spec, state, self.sent));
        self.likeliest = likeliest.filter(|next| next.output == output).map(|next| next.target);
        self.test.iter_mut().for_each(|test| test.observe(output));
    }

    fn moves(&self, input: InputId) -> impl Iterator<Item = Move> {
        self.possible.iter().map(move |&state| take(&self.spec, state, input))
    }

    /// The shortest homing test often ends in a state with no way back. This input narrows the states and leaves the
    /// most to check. A partial machine gets none, because it might be left with no homing test.
    fn gentle_input(&self, routes: &Routes) -> Option<InputId> {
        if self.test.is_some() || routes.is_one_stop() || !self.spec.is_complete() {
            return None;
        }
        let outputs = |input| self.moves(input).map(|next| next.output);
        let splits = |&input: &InputId| outputs(input).min() != outputs(input).max();
        let prospect = |&input: &InputId| {
            let likeliest = self.likeliest.map(|state| routes.prospect(take(&self.spec, state, input).target));
            (likeliest, self.moves(input).map(|next| routes.prospect(next.target)).sum::<usize>())
        };
        self.spec.inputs().ids().filter(splits).max_by_key(prospect)
    }
}

fn distinct(states: impl Iterator<Item = StateId>) -> Vec<StateId> {
    let mut states: Vec<StateId> = states.collect();
    states.sort_unstable();
    states.dedup();
    states
}
