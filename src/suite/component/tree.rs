//! The tests so far as a tree of external inputs, and drafts of further tests that hang from it.

use smallvec::SmallVec;

use crate::model::InputId;

/// The end of a word of external inputs: a node of the tree, or a draft.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Node(u32),
    Draft(u32),
}

pub const ROOT: Place = Place::Node(0);

#[derive(Default)]
struct Node {
    children: SmallVec<[(InputId, u32); 2]>,
    depth: u32,
}

pub struct Tree {
    nodes: Vec<Node>,
    drafts: Vec<(Place, InputId)>,
    reset_cost: u32,
}

impl Tree {
    pub fn new(reset_cost: u32) -> Self {
        Self { nodes: vec![Node::default()], drafts: Vec::new(), reset_cost }
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn children(&self, node: u32) -> &[(InputId, u32)] {
        &self.nodes[node as usize].children
    }

    /// What it costs to get here for a new input: nothing at the end of a test, and otherwise a whole new test.
    pub fn fork_cost(&self, node: u32) -> u32 {
        let Node { children, depth } = &self.nodes[node as usize];
        if children.is_empty() { 0 } else { depth.saturating_add(self.reset_cost).min(1 << 20) }
    }

    pub fn draft(&mut self, after: Place, input: InputId) -> Place {
        self.drafts.push((after, input));
        Place::Draft(self.drafts.len() as u32 - 1)
    }

    /// Makes tests of the words that end in `places`, and drops all drafts.
    pub fn settle(&mut self, places: &[Place]) {
        for mut place in places.iter().copied() {
            let mut backwards = Vec::new();
            let node = loop {
                match place {
                    Place::Node(node) => break node,
                    Place::Draft(draft) => {
                        let (before, input) = self.drafts[draft as usize];
                        backwards.push(input);
                        place = before;
                    }
                }
            };
            backwards.into_iter().rev().fold(node, |node, input| self.child(node, input));
        }
        self.drafts.clear();
    }

    fn child(&mut self, node: u32, input: InputId) -> u32 {
        if let Some(&(_, child)) = self.children(node).iter().find(|(known, _)| *known == input) {
            return child;
        }
        let child = self.nodes.len() as u32;
        self.nodes.push(Node { children: SmallVec::new(), depth: self.nodes[node as usize].depth + 1 });
        self.nodes[node as usize].children.push((input, child));
        child
    }

    /// The words that end in a leaf, shortest first.
    pub fn tests(&self) -> Vec<Vec<InputId>> {
        let (mut tests, mut word) = (Vec::new(), Vec::new());
        let mut todo: Vec<_> = self.children(0).iter().rev().collect();
        while let Some(&(input, node)) = todo.pop() {
            word.truncate(self.nodes[node as usize].depth as usize - 1);
            word.push(input);
            todo.extend(self.children(node).iter().rev());
            if self.children(node).is_empty() {
                tests.push(word.clone());
            }
        }
        tests.sort_by_key(Vec::len);
        tests
    }
}
