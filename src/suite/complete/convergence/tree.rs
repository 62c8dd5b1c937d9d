//! All that the tests have shown, for a device with no more states than the specification.
//!
//! The first n nodes are the device's states, named by the access words. A transition is *verified* when it leads to
//! one of them. Otherwise it leads to a tree of the words that have been sent after it.

use crate::model::{InputId, OutputId, StateId};
use crate::suite::complete::table::Table;

const NONE: u32 = u32::MAX;

pub struct Tree {
    /// The node after each transition of the specification.
    targets: Vec<u32>,
    nodes: Vec<Node>,
}

#[derive(Clone, Copy)]
struct Node {
    state: StateId,
    input: InputId,
    first_child: u32,
    next_sibling: u32,
}

impl Tree {
    pub fn new(table: &Table) -> Self {
        let node = |state| Node { state, input: InputId(0), first_child: NONE, next_sibling: NONE };
        let mut targets = vec![NONE; table.states * table.width];
        for source in table.state_ids() {
            for (input, target) in table.exits(source).filter(|&(input, _)| table.in_tree(source, input)) {
                targets[table.cell(source, input)] = target.0;
            }
        }
        Self { targets, nodes: table.state_ids().map(node).collect() }
    }

    #[inline]
    pub fn state(&self, node: u32) -> StateId {
        self.nodes[node as usize].state
    }

    #[inline]
    pub fn is_verified(&self, table: &Table, state: StateId, input: InputId) -> bool {
        (self.targets[table.cell(state, input)] as usize) < table.states
    }

    fn children(&self, node: u32) -> impl Iterator<Item = u32> {
        let link = |node: u32| (node != NONE).then_some(node);
        std::iter::successors(link(self.nodes[node as usize].first_child), move |&child| {
            link(self.nodes[child as usize].next_sibling)
        })
    }

    #[inline]
    pub fn child(&self, table: &Table, node: u32, input: InputId) -> Option<u32> {
        if (node as usize) < table.states {
            return Some(self.targets[table.cell(StateId(node), input)]).filter(|&child| child != NONE);
        }
        self.children(node).find(|&child| self.nodes[child as usize].input == input)
    }

    #[inline]
    pub fn answer(&self, table: &Table, node: u32, input: InputId) -> Option<(OutputId, u32)> {
        let child = self.child(table, node, input)?;
        Some((table.take(self.state(node), input).output, child))
    }

    fn attach(&mut self, table: &Table, parent: u32, child: u32) {
        if (parent as usize) < table.states {
            self.targets[table.cell(StateId(parent), self.nodes[child as usize].input)] = child;
        } else {
            let sibling = std::mem::replace(&mut self.nodes[parent as usize].first_child, child);
            self.nodes[child as usize].next_sibling = sibling;
        }
    }

    /// Notes that a test sends `word` in the device's state `start`.
    pub fn record(&mut self, table: &Table, start: StateId, word: &[InputId]) {
        word.iter().fold(start.0, |node, &input| {
            self.child(table, node, input).unwrap_or_else(|| {
                let (state, child) = (table.take(self.state(node), input).target, self.nodes.len() as u32);
                self.nodes.push(Node { state, input, first_child: NONE, next_sibling: NONE });
                self.attach(table, node, child);
                child
            })
        });
    }

    /// Drops the `rivals` that answered some word otherwise than the target of the transition did.
    /// Returns the number of steps that this took.
    pub fn eliminate(&self, table: &Table, (source, input): (StateId, InputId), rivals: &mut Vec<u32>) -> usize {
        let Some(root) = self.child(table, source.0, input) else { return 0 };
        let (mut pairs, mut work) = (Vec::new(), 0);
        rivals.retain(|&rival| {
            pairs.clear();
            pairs.push((root, rival));
            while let Some((node, other)) = pairs.pop() {
                for child in self.children(node) {
                    work += 1;
                    let input = self.nodes[child as usize].input;
                    match self.answer(table, other, input) {
                        Some((output, _)) if output != table.take(self.state(node), input).output => return false,
                        Some((_, next)) if self.state(next) != self.state(child) => pairs.push((child, next)),
                        _ => {}
                    }
                }
            }
            true
        });
        work
    }

    /// The transition has no rivals left: all that was seen after it now counts for its target.
    pub fn verify(&mut self, table: &Table, (source, input): (StateId, InputId)) {
        let target = table.take(source, input).target.0;
        let mut merges = vec![(std::mem::replace(&mut self.targets[table.cell(source, input)], target), target)];
        while let Some((node, twin)) = merges.pop() {
            for child in self.children(node).collect::<Vec<_>>() {
                match self.child(table, twin, self.nodes[child as usize].input) {
                    Some(known) => merges.push((child, known)),
                    None => self.attach(table, twin, child),
                }
            }
        }
    }
}
