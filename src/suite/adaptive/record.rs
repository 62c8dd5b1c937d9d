//! The observation tree: every history that a device has shown, and how often.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::beliefs::{Answers, Belief, Beliefs};
use super::choices;
use crate::model::{InputId, Machine, OutputId, StateId, Trace};

/// Past this many nodes, new histories are judged but not kept. That is about 110 MB.
const MAX_NODES: usize = 4_000_000;

/// A history.
pub(super) type NodeId = usize;
pub(super) const ROOT: NodeId = 0;

/// The root is nobody's child or sibling, so a link to it means that there is none.
#[derive(Clone, Copy, Default)]
struct Node {
    parent: u32,
    first_child: u32,
    sibling: u32,
    input: InputId,
    output: OutputId,
    belief: Belief,
    visits: u32,
}

pub(super) struct Record {
    pub beliefs: Beliefs,
    nodes: Vec<Node>,
    /// The answers seen wherever several were allowed.
    habits: BTreeMap<(Belief, InputId), Answers>,
    /// The first history that ended in a second answer to the same input.
    wavered: Option<NodeId>,
}

impl Record {
    pub fn new(spec: Arc<Machine>) -> Self {
        let mut beliefs = Beliefs::new(spec);
        let root = Node { belief: beliefs.initial(), ..Node::default() };
        Self { beliefs, nodes: vec![root], habits: BTreeMap::new(), wavered: None }
    }

    pub fn is_full(&self) -> bool {
        self.nodes.len() >= MAX_NODES
    }

    pub fn belief(&self, node: NodeId) -> Belief {
        self.nodes[node].belief
    }

    /// The answers that an input has had after a history, each with its node and how often it came.
    pub fn answers(&self, node: NodeId, input: InputId) -> impl Iterator<Item = (OutputId, NodeId, u32)> {
        let linked = |link: u32| (link != 0).then_some(link as usize);
        std::iter::successors(linked(self.nodes[node].first_child), move |&child| linked(self.nodes[child].sibling))
            .filter(move |&child| self.nodes[child].input == input)
            .map(|child| (self.nodes[child].output, child, self.nodes[child].visits))
    }

    /// Counts one step, and returns the longer history.
    pub fn extend(&mut self, node: NodeId, input: InputId, output: OutputId) -> NodeId {
        let known = self.answers(node, input).find(|answer| answer.0 == output).map(|answer| answer.1);
        let child = known.unwrap_or_else(|| {
            let (child, before) = (self.nodes.len(), self.belief(node));
            if self.answers(node, input).next().is_some() {
                self.wavered.get_or_insert(child);
            }
            if self.beliefs.answers(before, input).len() > 1 {
                let seen = self.habits.entry((before, input)).or_default();
                seen.extend((!seen.contains(&output)).then_some(output));
            }
            let belief = self.beliefs.follow(before, input, output);
            let sibling = std::mem::replace(&mut self.nodes[node].first_child, child as u32);
            self.nodes.push(Node { parent: node as u32, first_child: 0, sibling, input, output, belief, visits: 0 });
            child
        });
        self.nodes[child].visits = self.nodes[child].visits.saturating_add(1);
        child
    }

    pub fn add(&mut self, trace: &[(InputId, OutputId)]) {
        let mut node = ROOT;
        for &(input, output) in trace {
            if self.is_full() && self.answers(node, input).next().is_none() {
                break;
            }
            node = self.extend(node, input, output);
        }
    }

    /// What a deterministic device answered to `word`, up to its first undefined input, if it was asked.
    pub fn recall(&self, word: &[InputId]) -> Option<Trace> {
        let (mut node, mut trace) = (ROOT, Trace::new());
        for &input in word {
            if !self.beliefs.defines(self.belief(node), input) {
                break;
            }
            let (output, child, _) = self.answers(node, input).next()?;
            trace.push((input, output));
            node = child;
        }
        Some(trace)
    }

    /// An answer that was seen in a state that leaves a choice.
    pub fn habit(&self, state: StateId, input: InputId) -> Option<OutputId> {
        self.habits.get(&(Belief::from(state), input)).map(|seen| seen[0])
    }

    fn trace(&self, node: NodeId) -> Trace {
        let upwards = std::iter::successors(Some(node), |&node| Some(self.nodes[node].parent as usize));
        let steps =
            upwards.take_while(|&node| node != ROOT).map(|node| (self.nodes[node].input, self.nodes[node].output));
        let mut trace: Trace = steps.collect();
        trace.reverse();
        trace
    }

    /// Up to `limit` of the shortest histories whose last answer is the first that observable `hypothesis` cannot give.
    pub fn contradictions(&self, hypothesis: &Machine, limit: usize) -> Vec<Trace> {
        let mut reached = vec![Some((hypothesis.initial()[0], 0u32))];
        let mut found = Vec::new();
        for (at, node) in self.nodes.iter().enumerate().skip(1) {
            reached.push(reached[node.parent as usize].and_then(|(state, depth)| {
                let next = hypothesis.moves(state, node.input).iter().find(|next| next.output == node.output);
                found.extend(next.is_none().then_some((depth, at)));
                Some((next?.target, depth + 1))
            }));
        }
        found.sort_unstable();
        found.iter().take(limit).map(|&(_, node)| self.trace(node)).collect()
    }

    /// A history and an input, in words.
    pub fn describe(&self, node: NodeId, input: InputId) -> String {
        const SHOWN: usize = 12;
        let (trace, inputs) = (self.trace(node), self.beliefs.spec().inputs());
        let last: Vec<_> = trace[trace.len().saturating_sub(SHOWN)..].iter().map(|step| inputs.name(step.0)).collect();
        let (input, last) = (inputs.name(input), last.join(", "));
        match trace.len() {
            0 => format!("`{input}` straight after a reset"),
            1..=SHOWN => format!("`{input}` after `{last}`"),
            length => format!("`{input}` after {length} inputs that end in `{last}`"),
        }
    }

    /// How the device showed that it is not deterministic, if it did.
    pub fn wavering(&self) -> Option<String> {
        let Node { parent, input, .. } = self.nodes[self.wavered?];
        let outputs = self.beliefs.spec().outputs();
        let answers = crate::text::list(self.answers(parent as usize, input).map(|answer| outputs.name(answer.0)));
        Some(format!(
            "The device is not deterministic: it answered {} with {answers}.",
            self.describe(parent as usize, input)
        ))
    }

    pub fn choices(&self) -> Vec<String> {
        choices::of_answers(&self.beliefs, &self.habits)
    }
}
