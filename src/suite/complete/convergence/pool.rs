//! Tests that are held back, so that later checks can go on their ends.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::Transition;
use super::tree::Tree;
use crate::model::{InputId, StateId};
use crate::suite::complete::Word;
use crate::suite::complete::table::Table;

/// A test is *idle* if all its transitions are verified, so that the device's state at its end is known.
/// Otherwise it is *blocked* by the first that is not.
pub struct Pool {
    tests: VecDeque<Test>,
    /// Tests are numbered from the first that was ever added. This many have left.
    released: usize,
    idle: Vec<Vec<usize>>,
    blocked: FxHashMap<Transition, Vec<usize>>,
    /// Where tests have lately become idle or blocked.
    pub newly_idle: Vec<StateId>,
    pub newly_blocking: VecDeque<Transition>,
}

struct Test {
    word: Word,
    /// The length of the verified prefix, and the state after it.
    known: usize,
    state: StateId,
}

impl Pool {
    pub fn new(states: usize) -> Self {
        Self {
            tests: VecDeque::new(),
            released: 0,
            idle: vec![Vec::new(); states],
            blocked: FxHashMap::default(),
            newly_idle: Vec::new(),
            newly_blocking: VecDeque::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.tests.len()
    }

    pub fn idle_length(&self, state: StateId) -> Option<usize> {
        self.idle[state.index()].last().map(|&test| self.tests[test - self.released].word.len())
    }

    /// Sends `word` on the end of an idle test in `start`, or in a new test.
    pub fn send(&mut self, table: &Table, tree: &mut Tree, start: Option<StateId>, word: &[InputId]) {
        let test = start.and_then(|state| self.idle[state.index()].pop()).unwrap_or_else(|| {
            self.tests.push_back(Test { word: Word::new(), known: 0, state: Table::START });
            self.released + self.tests.len() - 1
        });
        self.extend(table, tree, test, word);
        self.file(table, tree, test);
    }

    pub fn extend(&mut self, table: &Table, tree: &mut Tree, test: usize, more: &[InputId]) {
        let Test { word, known, state } = &mut self.tests[test - self.released];
        word.extend(more);
        tree.record(table, *state, &word[*known..]);
    }

    /// The tests that `transition` blocks, each with the inputs that follow it.
    pub fn blocked_by(&self, transition: Transition) -> impl Iterator<Item = (usize, &[InputId])> {
        self.blocked.get(&transition).into_iter().flatten().map(|&number| {
            let test = &self.tests[number - self.released];
            (number, &test.word[test.known + 1..])
        })
    }

    pub fn unblock(&mut self, table: &Table, tree: &Tree, verified: Transition) {
        for test in self.blocked.remove(&verified).unwrap_or_default() {
            self.file(table, tree, test);
        }
    }

    fn file(&mut self, table: &Table, tree: &Tree, test: usize) {
        let Test { word, known, state } = &mut self.tests[test - self.released];
        while let Some(&input) = word.get(*known) {
            if !tree.is_verified(table, *state, input) {
                self.blocked.entry((*state, input)).or_default().push(test);
                return self.newly_blocking.push_back((*state, input));
            }
            (*known, *state) = (*known + 1, table.take(*state, input).target);
        }
        self.idle[state.index()].push(test);
        self.newly_idle.push(*state);
    }

    /// The oldest test.
    pub fn release(&mut self) -> Option<Word> {
        let Test { word, known, state } = self.tests.pop_front()?;
        let list = match word.get(known) {
            Some(&input) => self.blocked.entry((state, input)).or_default(),
            None => &mut self.idle[state.index()],
        };
        list.retain(|&test| test != self.released);
        self.released += 1;
        Some(word)
    }
}
