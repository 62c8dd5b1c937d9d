//! What follows a stage's failures: they are confirmed, shrunk and diagnosed.

use std::time::Duration;

use tokio::time::Instant;

use super::ledger::Page;
use crate::run::execute::{Bench, Halt, Meter, shrink};
use crate::run::stage::Stages;
use crate::strategy::Oracle;

/// How long a stage's failures may be shrunk for, in all. Each is confirmed even after that.
const SHRINKING_TIME: Duration = Duration::from_secs(20);

pub async fn explain_failures(
    page: &Page<'_>,
    bench: &Bench<'_>,
    meter: &Meter<'_>,
    stages: &Stages,
) -> Result<(), Halt> {
    if !bench.pool.rig.can_reset() {
        return Ok(());
    }
    let count = page.failures.borrow().len();
    let deadline = Instant::now() + SHRINKING_TIME;
    let without_setup = Bench::new(bench.pool, meter, Oracle::new(stages.whole.clone()));
    for bench in [bench, &without_setup].into_iter().take(1 + bench.setup_length().min(1)) {
        for index in 0..count {
            let mut failure = page.failures.borrow()[index].clone();
            let known = |other: &crate::run::Failure| other.confirmed && other.has_cause_of(&failure);
            if failure.flaky || page.ledger.report.borrow().failures.iter().any(known) {
                continue;
            }
            let now = Instant::now();
            let share = deadline.saturating_duration_since(now) / (count - index) as u32;
            let shrunk = shrink(bench, &mut failure, now + share).await;
            page.failures.borrow_mut()[index] = failure;
            shrunk?;
        }
    }
    Ok(())
}
