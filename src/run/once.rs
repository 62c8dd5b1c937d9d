//! Runs a single experiment against a system, outside any campaign.

use std::sync::Arc;

use super::execute::{Bench, Budget, Halt, Meter, Pool};
use super::{DeviceError, Failure, Incident, Rig, Step};
use crate::strategy::{Action, Oracle, Strategy};

/// How an experiment ended.
pub enum Observed {
    /// Every answer was allowed. The oracle holds the states that the system can be in now.
    Allowed {
        steps: Vec<Step>,
        oracle: Oracle,
    },
    Wrong(Box<Failure>),
    /// The system could not be judged.
    Incident(Box<Incident>),
}

/// Opens one session on `rig`, runs `strategy` in it up to the first wrong answer, and stops the rig.
pub async fn run_once(rig: Arc<dyn Rig>, strategy: &mut dyn Strategy, oracle: Oracle) -> Observed {
    let (pool, meter) = (Pool::new(rig, 1, 0, 1), Meter::new(Budget::default(), &|| {}));
    let bench = Bench::new(&pool, &meter, oracle, 0);
    let mut probe = bench.probe();
    let ended = async {
        probe.begin().await?;
        loop {
            match strategy.next(&probe.oracle) {
                Action::Send(input) => strategy.observe(probe.send(input).await?),
                Action::Reset => probe.reset(),
                Action::Test(word) => {
                    probe.test(&word).await?;
                    strategy.tested(&probe.trace);
                }
                Action::Collect => {}
                Action::Done => return Ok(()),
            }
        }
    };
    let observed = match ended.await {
        Ok(()) => Observed::Allowed { steps: probe.steps(), oracle: probe.oracle.clone() },
        Err(Halt::Wrong(failure)) => Observed::Wrong(failure),
        Err(Halt::Incident(incident)) => Observed::Incident(Box::new(pool.with_outage(*incident).await)),
        Err(Halt::Model(error)) => Observed::Incident(Box::new(Incident { cause: error.cause, ..Incident::default() })),
        Err(Halt::Unsure(cause)) => Observed::Incident(Box::new(Incident { cause, ..Incident::default() })),
        Err(Halt::Budget | Halt::Diverged | Halt::Enough) => unreachable!("there is no budget and no dealer"),
    };
    drop(probe);
    pool.close().await;
    observed
}

/// Runs `work` on the calling thread, for callers that have no tokio runtime.
pub fn block_on<T>(work: impl Future<Output = T>) -> Result<T, DeviceError> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    Ok(runtime.map_err(|error| DeviceError(format!("cannot start the runtime: {error}")))?.block_on(work))
}
