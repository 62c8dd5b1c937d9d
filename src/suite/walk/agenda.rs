//! What a walk still aims at, and how much searching it can afford.

use std::collections::{BTreeSet, VecDeque};

use crate::model::extended::Goal;
use crate::text::count;

/// Each goal is met this often, since only the steps after it can show a wrong update.
const VISITS: u32 = 2;
/// An aim is dropped after this many searches in a row have failed.
const MAX_FAILURES: u32 = 3;
/// The moves that a first search may follow without getting nearer. Each retry gets four times as many.
const PATIENCE: u64 = 10_000;
/// Once failed searches have cost this much, none is retried.
const MAX_WASTE: u64 = 10_000_000;
/// A walk of a set length keeps returning to the goals that are at most this far away.
const NEAR: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Item {
    Goal(usize),
    NewTransition,
    NewPair,
}

#[derive(Clone, Copy)]
pub(super) struct Errand {
    pub item: Item,
    pub failures: u32,
}

pub(super) struct Agenda {
    pub goals: Vec<Goal>,
    visits: Vec<u32>,
    queue: VecDeque<Errand>,
    endless: bool,
    waste: u64,
}

impl Errand {
    pub fn new(item: Item) -> Self {
        Self { item, failures: 0 }
    }

    pub fn patience(self) -> u64 {
        PATIENCE << (2 * self.failures)
    }
}

impl Agenda {
    pub fn new(goals: Vec<Goal>, endless: bool) -> Self {
        let queue = (0..goals.len()).map(Item::Goal).chain([Item::NewTransition]).map(Errand::new).collect();
        Self { visits: vec![0; goals.len()], goals, queue, endless, waste: 0 }
    }

    pub fn peek(&self) -> Option<Errand> {
        self.queue.front().copied()
    }

    pub fn take(&mut self) -> Option<Errand> {
        self.queue.pop_front()
    }

    /// Whether the errand's goal has been met before.
    pub fn is_revisit(&self, errand: Errand) -> bool {
        matches!(errand.item, Item::Goal(goal) if self.visits[goal] > 0)
    }

    /// The errand was run, by a route of `length` inputs.
    pub fn succeeded(&mut self, errand: Errand, length: usize) {
        let again = match errand.item {
            Item::Goal(goal) => {
                self.visits[goal] += 1;
                self.visits[goal] < VISITS || self.endless && length <= NEAR
            }
            Item::NewTransition => true,
            Item::NewPair => false,
        };
        self.queue.extend(again.then(|| Errand::new(errand.item)));
    }

    pub fn failed(&mut self, errand: Errand, work: u64) {
        self.waste += work;
        let retry = Errand { failures: errand.failures + 1, ..errand };
        if errand.item != Item::NewPair && retry.failures < MAX_FAILURES && self.waste < MAX_WASTE {
            self.queue.push_back(retry);
        }
    }

    /// How many goals of one kind were met, as "3 of 4 things", and the lines of the others.
    pub fn tally(&self, boundaries: bool, noun: &str) -> Option<(String, BTreeSet<u32>)> {
        let goals = || self.goals.iter().zip(&self.visits).filter(move |(goal, _)| goal.is_boundary == boundaries);
        let missed = || goals().filter(|(_, visits)| **visits == 0).map(|(goal, _)| goal.line);
        let total = Some(goals().count()).filter(|&total| total > 0)?;
        Some((format!("{} of {}", total - missed().count(), count(total, noun)), missed().collect()))
    }
}
