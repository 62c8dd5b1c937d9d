//! An adaptive test case: a decision tree whose equal sub-trees are one node.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::model::{InputId, OutputId, StateId};

/// An index into [`TestCase::nodes`].
pub type NodeId = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// Send `input`, and go on by the output. Branches are sorted by output.
    Send { input: InputId, next: Box<[(OutputId, NodeId)]> },
    /// What the experiment found: starting states if it distinguishes, or else final states; labels where the search
    /// had a labelling. Sorted. There is one, except in a [`Narrowing`](super::Narrowing).
    Leaf(Box<[StateId]>),
}

/// The root comes first, and every branch leads to a later node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestCase {
    nodes: Vec<Node>,
    height: usize,
}

impl TestCase {
    pub const ROOT: NodeId = 0;

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The most inputs that it sends.
    pub fn height(&self) -> usize {
        self.height
    }

    /// The input to send at `node`, unless that is a leaf.
    pub fn input(&self, node: NodeId) -> Option<InputId> {
        match self.nodes[node] {
            Node::Send { input, .. } => Some(input),
            Node::Leaf(_) => None,
        }
    }

    /// The branches of `node`, of which a leaf has none.
    pub fn branches(&self, node: NodeId) -> &[(OutputId, NodeId)] {
        match &self.nodes[node] {
            Node::Send { next, .. } => next,
            Node::Leaf(_) => &[],
        }
    }

    /// Where `output` leads from `node`, if any possible state gives it.
    pub fn after(&self, node: NodeId, output: OutputId) -> Option<NodeId> {
        let branches = self.branches(node);
        branches.binary_search_by_key(&output, |branch| branch.0).ok().map(|at| branches[at].1)
    }

    /// What the leaf `node` has found.
    pub fn conclusion(&self, node: NodeId) -> Option<&[StateId]> {
        match &self.nodes[node] {
            Node::Send { .. } => None,
            Node::Leaf(states) => Some(states),
        }
    }

    pub fn leaves(&self) -> impl Iterator<Item = &[StateId]> {
        (0..self.nodes.len()).filter_map(|node| self.conclusion(node))
    }
}

/// Takes nodes from the leaves upward, and keeps one of each.
#[derive(Default)]
pub(super) struct Assembly {
    nodes: IndexSet<Node, FxBuildHasher>,
}

impl Assembly {
    pub fn add(&mut self, node: Node) -> NodeId {
        self.nodes.insert_full(node).0
    }

    /// The node added last is the root.
    pub fn finish(self) -> TestCase {
        let last = self.nodes.len() - 1;
        let mut nodes: Vec<Node> = self.nodes.into_iter().collect();
        let mut heights = vec![0; nodes.len()];
        for (at, node) in nodes.iter_mut().enumerate() {
            if let Node::Send { next, .. } = node {
                for (_, child) in next {
                    heights[at] = heights[at].max(heights[*child] + 1);
                    *child = last - *child;
                }
            }
        }
        nodes.reverse();
        TestCase { nodes, height: heights[last] }
    }
}
