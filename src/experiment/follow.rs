//! Runs an experiment against a device, and says what its trace shows.

use std::sync::Arc;

use super::{NodeId, TestCase};
use crate::model::{InputId, Machine, OutputId, StateId, Trace};
use crate::strategy::{Action, Guarantee, Oracle, Strategy};

/// Sends the inputs of an experiment from wherever the device is, with no reset. It proves nothing about conformance.
#[derive(Clone, Debug)]
pub struct Follow {
    script: Script,
    trace: Trace,
}

#[derive(Clone, Debug)]
enum Script {
    /// The node is `None` after an output that no starting state of the test case gives.
    Adaptive(Arc<TestCase>, Option<NodeId>),
    Preset(Vec<InputId>),
}

impl Follow {
    pub fn new(test: impl Into<Arc<TestCase>>) -> Self {
        Self { script: Script::Adaptive(test.into(), Some(TestCase::ROOT)), trace: Trace::new() }
    }

    pub fn word(word: Vec<InputId>) -> Self {
        Self { script: Script::Preset(word), trace: Trace::new() }
    }

    /// The input to send next, unless the experiment is over.
    pub fn input(&self) -> Option<InputId> {
        match &self.script {
            Script::Adaptive(test, node) => test.input((*node)?),
            Script::Preset(word) => word.get(self.trace.len()).copied(),
        }
    }

    /// The leaf of the test case, once it has been reached.
    pub fn conclusion(&self) -> Option<&[StateId]> {
        match &self.script {
            Script::Adaptive(test, node) => test.conclusion((*node)?),
            Script::Preset(_) => None,
        }
    }

    pub fn trace(&self) -> &[(InputId, OutputId)] {
        &self.trace
    }
}

impl Strategy for Follow {
    fn next(&mut self, _: &Oracle) -> Action {
        self.input().map_or(Action::Done, Action::Send)
    }

    fn observe(&mut self, output: OutputId) {
        self.trace.extend(self.input().map(|input| (input, output)));
        if let Script::Adaptive(test, node) = &mut self.script {
            *node = node.and_then(|node| test.after(node, output));
        }
    }

    fn guarantee(&self) -> Guarantee {
        Guarantee::default()
    }
}

/// Each (starting state, final state) that explains `trace`, sorted.
pub fn explain(machine: &Machine, from: &[StateId], trace: &[(InputId, OutputId)]) -> Vec<(StateId, StateId)> {
    let mut runs: Vec<_> = from.iter().map(|&state| (state, state)).collect();
    for &(input, output) in trace {
        let onward = |&(origin, state): &(StateId, StateId)| {
            let taken = machine.moves(state, input).iter().filter(move |next| next.output == output);
            taken.map(move |next| (origin, next.target))
        };
        runs = runs.iter().flat_map(onward).collect();
        runs.sort_unstable();
        runs.dedup();
    }
    runs
}
