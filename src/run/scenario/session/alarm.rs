//! A timeout for every read, with no timer to register for each.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::time::{Instant, Sleep, sleep_until};

/// One timer that is moved only when it would be late, or has rung early. Deadlines mostly grow, so that is once in
/// a timeout and not once in a step.
pub struct Alarm(Pin<Box<Sleep>>);

impl Alarm {
    pub fn new() -> Self {
        Self(Box::pin(sleep_until(Instant::now())))
    }

    /// What `work` gives, unless the deadline passes first.
    pub async fn limit<T>(
        &mut self,
        deadline: Instant,
        mut work: impl FnMut(&mut Context<'_>) -> Poll<T>,
    ) -> Option<T> {
        let first = std::future::poll_fn(|context| match work(context) {
            Poll::Ready(result) => Poll::Ready(Some(result)),
            Poll::Pending => self.poll_passed(context, deadline).map(|()| None),
        });
        if let Some(result) = first.await {
            return Some(result);
        }
        // If it was this process that was held up, the answer is there and the runtime has not looked yet.
        tokio::task::yield_now().await;
        at_once(work).await
    }

    fn poll_passed(&mut self, context: &mut Context<'_>, deadline: Instant) -> Poll<()> {
        if self.0.deadline() > deadline {
            self.0.as_mut().reset(deadline);
        }
        loop {
            ready!(self.0.as_mut().poll(context));
            if self.0.deadline() == deadline {
                return Poll::Ready(());
            }
            self.0.as_mut().reset(deadline);
        }
    }
}

/// What `work` gives without waiting.
pub async fn at_once<T>(mut work: impl FnMut(&mut Context<'_>) -> Poll<T>) -> Option<T> {
    std::future::poll_fn(|context| {
        Poll::Ready(if let Poll::Ready(result) = work(context) { Some(result) } else { None })
    })
    .await
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[tokio::test]
    async fn an_earlier_deadline_does_not_cut_a_later_one_short_nor_the_reverse() {
        let mut alarm = Alarm::new();
        for (armed, wanted) in [(5, 40), (60_000, 10)] {
            let began = Instant::now();
            at_once(|context| alarm.poll_passed(context, began + Duration::from_millis(armed))).await;
            let deadline = began + Duration::from_millis(wanted);
            assert_eq!(alarm.limit(deadline, |_| Poll::<()>::Pending).await, None);
            assert!(Instant::now() >= deadline);
            assert_eq!(alarm.0.deadline(), deadline);
        }
    }
}
