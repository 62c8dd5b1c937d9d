//! How much a search may spend, and the meter that counts it.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// A search gives up at the first of these that it reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Roughly the number of moves followed. Unlike time, it gives the same answer on every run.
    pub work: u64,
    /// Bytes, by the search's own count of what it stores.
    pub memory: usize,
    pub time: Option<Duration>,
}

impl Default for Limits {
    /// A few seconds of work, and no clock.
    fn default() -> Self {
        Self::work(100_000_000)
    }
}

impl Limits {
    pub const fn work(work: u64) -> Self {
        Self { work, memory: 800 << 20, time: None }
    }
}

/// The limit at which a search gave up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    #[error("the search reached its limit of work")]
    Work,
    #[error("the search reached its limit of memory")]
    Memory,
    #[error("the search reached its limit of time")]
    Time,
}

const WORK_BETWEEN_CLOCK_READINGS: u64 = 1 << 16;

pub(super) struct Meter {
    limits: Limits,
    began: Instant,
    spent: Cell<u64>,
    /// Below the caller's limit while an optional step runs.
    ceiling: Cell<u64>,
    next_reading: Cell<u64>,
    stored: Cell<usize>,
}

impl Meter {
    pub fn new(limits: Limits) -> Self {
        let (spent, next_reading, stored) = Default::default();
        Self { limits, began: Instant::now(), spent, ceiling: limits.work.into(), next_reading, stored }
    }

    pub fn spent(&self) -> u64 {
        self.spent.get()
    }

    #[inline]
    pub fn spend(&self, work: usize) -> Result<(), Limit> {
        let spent = self.spent.get() + work as u64;
        self.spent.set(spent);
        if spent > self.ceiling.get() {
            return Err(Limit::Work);
        }
        self.check_memory()?;
        if spent >= self.next_reading.get() {
            if self.limits.time.is_some_and(|time| self.began.elapsed() > time) {
                return Err(Limit::Time);
            }
            self.next_reading.set(spent + WORK_BETWEEN_CLOCK_READINGS);
        }
        Ok(())
    }

    #[inline]
    pub fn check_memory(&self) -> Result<(), Limit> {
        if self.stored.get() > self.limits.memory { Err(Limit::Memory) } else { Ok(()) }
    }

    /// Runs a step that the search can do without, on at most `work`. `None` means that it did not finish.
    pub fn attempt<T>(&self, work: u64, step: impl FnOnce() -> Result<T, Limit>) -> Option<T> {
        let outer = self.ceiling.get();
        self.ceiling.set(outer.min(self.spent().saturating_add(work)));
        let result = step();
        self.ceiling.set(outer);
        result.ok()
    }

    /// An account for the memory of one structure.
    pub fn account(&self) -> Account<'_> {
        Account { meter: self, bytes: 0 }
    }
}

/// Bytes that count against the limit until this is dropped.
pub(super) struct Account<'a> {
    meter: &'a Meter,
    bytes: usize,
}

impl Account<'_> {
    pub fn store(&mut self, bytes: usize) {
        self.bytes += bytes;
        self.meter.stored.update(|stored| stored + bytes);
    }
}

impl Drop for Account<'_> {
    fn drop(&mut self) {
        self.meter.stored.update(|stored| stored - self.bytes);
    }
}
