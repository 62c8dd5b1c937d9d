//! Limits how many tests are in flight. A job that falls free goes to the waiting test of the least rank.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::task::{Poll, Waker};

pub struct Jobs {
    pub count: usize,
    free: Cell<usize>,
    /// By rank, and then by arrival.
    waiting: RefCell<BTreeMap<(usize, u64), Waker>>,
    arrivals: Cell<u64>,
}

/// One of the jobs, until it is dropped.
pub struct Job<'a>(&'a Jobs);

/// A place in the queue, which is given up if the wait is.
struct Place<'a>(&'a Jobs, (usize, u64));

impl Jobs {
    pub fn new(count: usize) -> Self {
        Self { count, free: Cell::new(count), waiting: RefCell::default(), arrivals: Cell::default() }
    }

    pub async fn take(&self, rank: usize) -> Job<'_> {
        let place = Place(self, (rank, self.arrivals.replace(self.arrivals.get() + 1)));
        std::future::poll_fn(|context| {
            let mut waiting = self.waiting.borrow_mut();
            if self.free.get() == 0 || waiting.keys().next().is_some_and(|&(first, _)| first < rank) {
                waiting.insert(place.1, context.waker().clone());
                return Poll::Pending;
            }
            self.free.set(self.free.get() - 1);
            Poll::Ready(Job(self))
        })
        .await
    }

    /// Waits until there is a job that no test wants.
    pub async fn one_is_idle(&self) {
        self.take(usize::MAX).await;
    }

    fn call_next(&self) {
        if let Some(next) = self.waiting.borrow().values().next().filter(|_| self.free.get() > 0) {
            next.wake_by_ref();
        }
    }
}

impl Drop for Job<'_> {
    fn drop(&mut self) {
        self.0.free.set(self.0.free.get() + 1);
        self.0.call_next();
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.0.waiting.borrow_mut().remove(&self.1);
        self.0.call_next();
    }
}

#[cfg(test)]
mod tests {
    use tokio_test::task::spawn;
    use tokio_test::{assert_pending, assert_ready};

    use super::*;

    #[test]
    fn a_free_job_goes_to_the_least_rank_that_still_waits() {
        let jobs = Jobs::new(1);
        let held = assert_ready!(spawn(jobs.take(5)).poll());
        let [mut last, mut second, mut first] = [3, 2, 1].map(|rank| spawn(jobs.take(rank)));
        assert!([last.poll(), second.poll(), first.poll()].iter().all(Poll::is_pending));

        drop(held);
        assert!(first.is_woken() && !second.is_woken());
        assert_pending!(last.poll().map(drop));
        drop(first);
        assert!(second.is_woken());
        drop(assert_ready!(second.poll()));
        assert!(last.is_woken() && last.poll().is_ready());
    }
}
