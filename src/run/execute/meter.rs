//! The clock of a campaign: it enforces the budget, and says when a report of progress is due.

use std::cell::Cell;
use std::time::Duration;

use tokio::time::Instant;

use super::{Halt, Pool};

const TICK: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug, Default)]
pub struct Budget {
    pub deadline: Option<Instant>,
    pub max_steps: Option<u64>,
}

pub struct Meter<'a> {
    budget: Budget,
    next_tick: Cell<Instant>,
    on_tick: &'a dyn Fn(),
}

impl<'a> Meter<'a> {
    pub fn new(budget: Budget, on_tick: &'a dyn Fn()) -> Self {
        Self { budget, next_tick: Cell::new(Instant::now()), on_tick }
    }

    /// The same meter, which also stops at `deadline`.
    pub fn until(&self, deadline: Instant) -> Self {
        let deadline = Some(self.budget.deadline.map_or(deadline, |own| own.min(deadline)));
        Self::new(Budget { deadline, ..self.budget }, self.on_tick)
    }

    /// Whether `steps` more fit the budget, at about the time `now`.
    #[inline]
    pub fn allow(&self, pool: &Pool, steps: usize, now: Instant) -> Result<(), Halt> {
        let late = self.budget.deadline.is_some_and(|deadline| now >= deadline);
        let spent = self.budget.max_steps.is_some_and(|most| pool.steps() + steps as u64 > most);
        if late || spent { Err(Halt::Budget) } else { Ok(()) }
    }

    #[inline]
    pub fn is_due(&self, now: Instant) -> bool {
        now >= self.next_tick.get()
    }

    /// Also lets signals and spares through, past a device that never has to wait.
    pub async fn tick(&self) {
        (self.on_tick)();
        self.next_tick.set(Instant::now() + TICK);
        tokio::task::yield_now().await;
    }
}
