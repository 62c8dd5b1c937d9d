//! Unique input/output experiments: the outputs tell whether the machine started in one given state.
//!
//! That is distinguishing with two labels, the state and all its rivals. Each such search reads the whole machine, so
//! for many states of a deterministic machine one narrowing test is made, and a state that it singles out takes its path.

use std::time::Instant;

use super::test_case::Assembly;
use super::{Answer, Effort, Kind, Labelling, Limit, Limits, Node, Search, TestCase};
use crate::model::{InputId, Names, OutputId, StateId};

/// Past this many states, searching for each by itself takes seconds.
const FEW_STATES: usize = 500;

/// Finds unique input/output experiments among the starting states of a search. Its time limit is for all of them.
pub struct Uio<'a> {
    search: &'a Search<'a>,
    shared: Option<TestCase>,
    began: Instant,
}

impl<'a> Uio<'a> {
    /// What a leaf holds if the machine started in the state.
    pub const YES: StateId = StateId(0);
    /// What a leaf holds if it started in another.
    pub const NO: StateId = StateId(1);

    /// For asking about a few states.
    pub fn new(search: &'a Search<'a>) -> Self {
        Self { search, shared: None, began: Instant::now() }
    }

    /// For asking about every state.
    pub fn for_all(search: &'a Search<'a>) -> Self {
        let (uio, machine) = (Self::new(search), search.machine);
        let large = search.from.len() > FEW_STATES && search.effort != Effort::Shortest;
        let shares = large && machine.is_complete() && !machine.has_choices();
        let shared = shares.then(|| search.clone().effort(Effort::Any).narrowing().ok()).flatten();
        Self { shared: shared.map(|narrowing| narrowing.test), ..uio }
    }

    /// `state` is a label where the search has a labelling.
    pub fn adaptive(&self, state: StateId) -> Answer<TestCase> {
        let Some(path) = self.shared_path(state) else {
            return self.singling_out(state, |search| search.adaptive(Kind::Distinguishing));
        };
        let mut assembly = Assembly::default();
        let [no, mut node] = [Self::NO, Self::YES].map(|answer| assembly.add(Node::Leaf([answer].into())));
        for Stop { input, output, possible } in path.into_iter().rev() {
            let next = possible.into_iter().map(|seen| (seen, if seen == output { node } else { no })).collect();
            node = assembly.add(Node::Send { input, next });
        }
        Ok(assembly.finish())
    }

    pub fn preset(&self, state: StateId) -> Answer<Vec<InputId>> {
        match self.shared_path(state) {
            Some(path) => Ok(path.iter().map(|stop| stop.input).collect()),
            None => self.singling_out(state, |search| search.preset(Kind::Distinguishing)),
        }
    }

    fn singling_out<T>(&self, state: StateId, find: impl Fn(Search<'_>) -> Answer<T>) -> Answer<T> {
        let Search { machine, limits, .. } = *self.search;
        let time = limits.time.map(|time| time.checked_sub(self.began.elapsed()).ok_or(Limit::Time)).transpose()?;
        let answer = |other| if self.search.label(other) == state { Self::YES } else { Self::NO };
        let mut labelling =
            Labelling { of_state: machine.states().ids().map(answer).collect(), names: Names::default() };
        labelling.names.intern("yes");
        labelling.names.intern("no");
        find(self.search.clone().labelled(&labelling).limits(Limits { time, ..limits }))
    }

    fn shared_path(&self, start: StateId) -> Option<Vec<Stop>> {
        let test = self.shared.as_ref().filter(|_| self.search.labelling.is_none())?;
        let (mut node, mut state, mut path) = (TestCase::ROOT, start, Vec::new());
        while let Some(input) = test.input(node) {
            let next = self.search.machine.step(state, input)?;
            let possible = test.branches(node).iter().map(|branch| branch.0).collect();
            path.push(Stop { input, output: next.output, possible });
            (node, state) = (test.after(node, next.output)?, next.target);
        }
        (test.conclusion(node)? == [start]).then_some(path)
    }
}

/// One step of a state's path through the shared test.
struct Stop {
    input: InputId,
    output: OutputId,
    possible: Vec<OutputId>,
}
