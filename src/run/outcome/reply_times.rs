//! How long replies took, in constant memory.

use std::time::Duration;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ReplyTimes {
    /// Entry `k` counts the replies that took under 2^k microseconds, and no less than half of that.
    pub histogram: Vec<u64>,
    /// By input, for specifications with at most a thousand inputs.
    pub inputs: IndexMap<String, InputTime>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct InputTime {
    pub replies: u64,
    pub total_nanoseconds: u64,
    pub longest_nanoseconds: u64,
}

impl InputTime {
    pub(in crate::run) fn of(nanoseconds: u64) -> Self {
        Self { replies: 1, total_nanoseconds: nanoseconds, longest_nanoseconds: nanoseconds }
    }

    pub(in crate::run) fn absorb(&mut self, other: Self) {
        self.replies += other.replies;
        self.total_nanoseconds += other.total_nanoseconds;
        self.longest_nanoseconds = self.longest_nanoseconds.max(other.longest_nanoseconds);
    }

    pub fn mean(&self) -> Duration {
        Duration::from_nanos(self.total_nanoseconds / self.replies.max(1))
    }
}

impl ReplyTimes {
    /// The entry of the histogram that counts a reply.
    pub(in crate::run) fn bucket(nanoseconds: u64) -> usize {
        (u64::BITS - (nanoseconds / 1000).leading_zeros()) as usize
    }

    pub(in crate::run) fn absorb(&mut self, other: Self) {
        self.histogram.resize(self.histogram.len().max(other.histogram.len()), 0);
        self.histogram.iter_mut().zip(other.histogram).for_each(|(mine, theirs)| *mine += theirs);
        for (input, time) in other.inputs {
            self.inputs.entry(input).or_default().absorb(time);
        }
    }
}
