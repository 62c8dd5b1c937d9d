//! Decides which tests of a stream this run takes: those of its shard that a saved run has not passed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::Halt;
use crate::model::InputId;
use crate::run::{Position, Shard};

/// How many tests have been dealt, and their digest.
pub type Point = (u64, u64);

#[derive(Default)]
pub struct Dealer {
    shard: Option<Shard>,
    /// Each shard with its steps so far, the least loaded on top.
    loads: BinaryHeap<Reverse<(u64, u32)>>,
    reset_cost: u64,
    digest: Option<DefaultHasher>,
    dealt: u64,
    passed_before: Position,
    /// The end of the tests that have all passed.
    settled: Point,
    spoiled: bool,
}

impl Dealer {
    /// The default dealer takes every test and keeps no digest.
    pub fn new(shard: Option<Shard>, reset_cost: u32, passed_before: Position) -> Self {
        let loads = shard.iter().flat_map(|shard| 1..=shard.count).map(|index| Reverse((0, index))).collect();
        Self {
            shard,
            loads,
            reset_cost: reset_cost.into(),
            digest: Some(DefaultHasher::new()),
            passed_before,
            ..Self::default()
        }
    }

    pub fn takes(&mut self, word: &[InputId]) -> Result<bool, Halt> {
        self.dealt += 1;
        self.digest.iter_mut().for_each(|digest| word.hash(digest));
        let mine = self.loads.peek_mut().is_none_or(|mut least| {
            let Reverse((load, index)) = &mut *least;
            *load += word.len() as u64 + self.reset_cost;
            self.shard.is_some_and(|shard| shard.index == *index)
        });
        if self.dealt == self.passed_before.tests && position(self.point()) != self.passed_before {
            return Err(Halt::Diverged);
        }
        Ok(mine && self.dealt > self.passed_before.tests)
    }

    /// Whether all the tests that were skipped as passed have been checked against the saved digest.
    pub fn has_caught_up(&self) -> bool {
        self.dealt >= self.passed_before.tests
    }

    /// Every test dealt before `point` has been run.
    pub fn settle(&mut self, point: Point) {
        if !self.spoiled {
            self.settled = point;
        }
    }

    /// A test has failed, so a later run must not skip it.
    pub fn spoil(&mut self) {
        self.spoiled = true;
    }

    pub fn settled(&self) -> Position {
        if self.settled.0 < self.passed_before.tests { self.passed_before.clone() } else { position(self.settled) }
    }

    pub fn point(&self) -> Point {
        (self.dealt, self.digest.as_ref().map_or(0, Hasher::finish))
    }
}

fn position((tests, digest): Point) -> Position {
    Position { tests, digest: format!("{digest:016x}") }
}
