//! State counting with harmonised identifiers, one bound after another, in memory that does not grow with the suite.
//!
//! From each state's access word, follow every path that leaves the tree, and identify the state after each step.
//! Take a set R of states that can all be told apart. A path ends when |R| plus its visits to R exceeds the bound.
//! In a device within the bound, two of those visits, or a visit and an access word, then share a state, and by the
//! identifiers they stand for one state of the specification. So a shortest failing path from an access word never
//! gets that far, and is in the suite. If all n states can be told apart, this is the HSI method: paths of
//! `bound - n + 1` inputs.

use std::cmp::Reverse;
use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::distances::Distances;
use super::table::Table;
use super::{Prepared, Word, keep_maximal};
use crate::model::{InputId, StateId};

/// Finds large sets of states that can all be told apart.
pub struct Cliques {
    /// For each state that cannot be told from some other, its row. Those with fewer such twins come first.
    rows: Vec<Option<usize>>,
    /// The rows that each row can be told from.
    apart: Vec<FixedBitSet>,
    /// The rows of the first clique.
    first: FixedBitSet,
}

impl Cliques {
    pub fn of(table: &Table, distances: &Distances) -> Self {
        let twins = |state| table.state_ids().filter(|&other| distances.between(state, other).is_none()).count() - 1;
        let mut ambiguous: Vec<_> = table.state_ids().filter(|&state| !table.complete && twins(state) > 0).collect();
        ambiguous.sort_by_cached_key(|&state| twins(state));
        let mut cliques = Self { rows: vec![None; table.states], apart: Vec::new(), first: FixedBitSet::new() };
        for (row, &state) in ambiguous.iter().enumerate() {
            cliques.rows[state.index()] = Some(row);
            let mut apart = FixedBitSet::with_capacity(ambiguous.len());
            apart.extend((0..ambiguous.len()).filter(|&other| distances.between(state, ambiguous[other]).is_some()));
            cliques.apart.push(apart);
        }
        cliques.first = cliques.greedy(&[]);
        cliques
    }

    /// No device with fewer states conforms.
    pub fn least_bound(&self) -> usize {
        self.rows.len() - self.apart.len() + self.first.count_ones(..)
    }

    fn greedy(&self, preferred: &[usize]) -> FixedBitSet {
        let mut clique = FixedBitSet::with_capacity(self.apart.len());
        let mut allowed = clique.clone();
        allowed.insert_range(..);
        for row in preferred.iter().copied().chain(0..self.apart.len()) {
            if allowed.contains(row) {
                clique.insert(row);
                allowed.intersect_with(&self.apart[row]);
            }
        }
        clique
    }

    /// The size of some clique plus the number of `visits` to it.
    fn count(&self, visits: impl ExactSizeIterator<Item = StateId>) -> usize {
        let all = self.rows.len() + visits.len();
        if self.apart.is_empty() {
            return all;
        }
        let mut rows: Vec<usize> = visits.filter_map(|state| self.rows[state.index()]).collect();
        rows.sort_unstable();
        let mut by_frequency: Vec<&[usize]> = rows.chunk_by(|a, b| a == b).collect();
        by_frequency.sort_by_key(|run| Reverse(run.len()));
        let fitted = self.greedy(&by_frequency.concat());
        let gain = |clique: &FixedBitSet| clique.count_ones(..) + rows.iter().filter(|&&row| clique[row]).count();
        all - self.apart.len() - rows.len() + gain(&self.first).max(gain(&fitted))
    }
}

/// The tests that one bound needs beyond those of the bounds below it.
pub struct Level {
    prepared: Arc<Prepared>,
    bound: usize,
    word: Word,
    path: Vec<Node>,
    ready: Vec<Word>,
    /// No path was ended by counting, so the tests so far cover every defined word.
    pub exhaustive: bool,
}

struct Node {
    state: StateId,
    next_input: usize,
    /// The steps since the path left the tree.
    depth: usize,
    count: usize,
    /// The rest of each identifier that began here or earlier, and has matched the path so far.
    endings: Vec<Ending>,
}

#[derive(Clone, Copy)]
struct Ending {
    state: StateId,
    word: usize,
    matched: usize,
    /// No lower bound needed it.
    new: bool,
}

impl Ending {
    fn rest(self, prepared: &Prepared) -> &[InputId] {
        &prepared.identifiers.of(self.state)[self.word][self.matched..]
    }
}

impl Level {
    pub fn new(prepared: Arc<Prepared>, bound: usize) -> Self {
        let count = prepared.cliques.least_bound();
        let mut level =
            Self { prepared, bound, word: Word::new(), path: Vec::new(), ready: Vec::new(), exhaustive: true };
        level.enter(Node { state: Table::START, next_input: 0, depth: 0, count, endings: Vec::new() }, count == bound);
        level
    }

    fn enter(&mut self, mut node: Node, new: bool) {
        let (prepared, state) = (&*self.prepared, node.state);
        let words = 0..prepared.identifiers.of(state).len();
        node.endings.extend(words.map(|word| Ending { state, word, matched: 0, new }));
        let goes_on = prepared.table.exits(state).next().is_some();
        if node.count > self.bound || !goes_on {
            self.exhaustive &= !goes_on;
            node.next_input = prepared.table.width;
            let rests =
                |new| node.endings.iter().filter(move |ending| ending.new == new).map(|ending| ending.rest(prepared));
            let mut fresh: Vec<&[InputId]> = rests(true).chain(new.then_some(&[][..])).collect();
            keep_maximal(&mut fresh);
            fresh.retain(|rest| !rests(false).any(|old| old.starts_with(rest)));
            let tests = fresh.into_iter().rev().map(|rest| [&self.word, rest].concat());
            self.ready.extend(tests.filter(|test| !test.is_empty()));
        }
        self.path.push(node);
    }
}

impl Iterator for Level {
    type Item = Word;

    fn next(&mut self) -> Option<Word> {
        while self.ready.is_empty() {
            let Prepared { table, cliques, .. } = &*self.prepared;
            let node = self.path.last_mut()?;
            if node.next_input == table.width {
                self.path.pop();
                self.word.pop();
                continue;
            }
            let input = InputId::new(node.next_input);
            node.next_input += 1;
            let Some(step) = table.step(node.state, input) else { continue };
            let matching = node.endings.iter().filter(|ending| ending.rest(&self.prepared).first() == Some(&input));
            let endings = matching.map(|&ending| Ending { matched: ending.matched + 1, ..ending }).collect();
            let depth = if node.depth == 0 && table.in_tree(node.state, input) { 0 } else { node.depth + 1 };
            let mut child = Node { state: step.target, next_input: 0, depth, count: node.count, endings };
            let new = child.count == self.bound;
            if depth > 0 {
                let earlier = &self.path[self.path.len() + 1 - depth..];
                let visits = (0..depth).map(|at| earlier.get(at).unwrap_or(&child).state);
                child.count = child.count.max(cliques.count(visits));
            }
            self.word.push(input);
            self.enter(child, new);
        }
        self.ready.pop()
    }
}
