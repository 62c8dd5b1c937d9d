//! What follows a stage's failures: they are confirmed, shrunk and diagnosed.

use std::any::Any;
use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::ledger::Page;
use crate::model::{InputId, Machine, OutputId};
use crate::run::execute::{Bench, Halt, Meter, Witness, drive, shrink};
use crate::run::stage::Stages;
use crate::run::{CLOSED, Failure, Step, Suspicion};
use crate::strategy::Oracle;
use crate::suite::diagnosis::{Diagnosis, Failed, Finding, Seen};

/// How long a stage's failures may be shrunk for, in all. Each is confirmed even after that.
const SHRINKING_TIME: Duration = Duration::from_secs(20);
const DIAGNOSIS_TIME: Duration = Duration::from_secs(5);
const DIAGNOSIS_STEPS: usize = 300;
/// A longer list of suspects would help nobody.
const MAX_SUSPECTS: usize = 6;

pub async fn explain_failures(
    page: &Page<'_>,
    bench: &Bench<'_>,
    meter: &Meter<'_>,
    stages: &Stages,
) -> Result<(), Halt> {
    let (deadline, can_reset) = (Instant::now() + SHRINKING_TIME, bench.pool.rig.can_reset());
    if can_reset {
        shrink_all(page, bench, deadline).await?;
    }
    diagnose_all(page, bench, &meter.until(Instant::now() + DIAGNOSIS_TIME), stages).await;
    if bench.setup_length() > 0 {
        shrink_all(page, &Bench::new(bench.pool, meter, Oracle::new(stages.whole.clone()), page.index), deadline)
            .await?;
    }
    Ok(())
}

async fn shrink_all(page: &Page<'_>, bench: &Bench<'_>, deadline: Instant) -> Result<(), Halt> {
    let count = page.failures.borrow().len();
    for index in 0..count {
        let mut failure = page.failures.borrow()[index].clone();
        let known = |other: &Failure| other.confirmed && other.has_cause_of(&failure);
        if failure.flaky || page.ledger.report.borrow().failures.iter().any(known) {
            continue;
        }
        let now = Instant::now();
        let share = deadline.saturating_duration_since(now) / (count - index) as u32;
        let shrunk = shrink(bench, &mut failure, now + share).await;
        page.failures.borrow_mut()[index] = failure;
        shrunk?;
    }
    Ok(())
}

/// If one faulty transition explains every failure, they are one failure. Otherwise each is diagnosed alone.
async fn diagnose_all(page: &Page<'_>, bench: &Bench<'_>, meter: &Meter<'_>, stages: &Stages) {
    let any: Arc<dyn Any + Send + Sync> = bench.start.behaviour().clone();
    let Ok(machine) = any.downcast::<Machine>() else { return };
    let failures = page.failures.borrow().clone();
    let traces: Vec<Option<Failed>> =
        failures.iter().map(|failure| as_failed(page, bench, &machine, failure)).collect();
    let diagnose = async |failed: &[Failed]| {
        let mut diagnosis = {
            let (passed, everywhere) = (page.passed.borrow(), machine.states().ids().collect::<Vec<_>>());
            let seen = match bench.pool.rig.can_reset() {
                true => Seen::Tests { passed: &passed, failed },
                false => Seen::Run { from: &everywhere, failed: &failed[0] },
            };
            // A device that has fallen silent would take a timeout for each further step.
            let answers =
                failures.iter().filter_map(Failure::wrong_step).all(|step| !step.timed_out && step.output != CLOSED);
            Diagnosis::new(machine.clone(), seen, if answers { DIAGNOSIS_STEPS } else { 0 })
        };
        let asking = Bench::new(bench.pool, meter, diagnosis.oracle(), page.index)
            .after(&stages.whole, &stages.list[page.index].setup);
        // Whatever ends these tests early only leaves more suspects.
        let _ = drive(&asking, &mut diagnosis, &RefCell::default(), &Unheard).await;
        let findings = Some(diagnosis.findings()).filter(|_| diagnosis.caveat().is_none()).unwrap_or_default();
        let place = |finding: &Finding| finding.origin.as_ref().filter(|origin| origin.line > 0).map(Into::into);
        let few = findings.len() <= MAX_SUSPECTS;
        findings
            .into_iter()
            .filter(|_| few)
            .map(|finding| Suspicion { place: place(&finding), fault: finding.fault })
            .collect::<Vec<_>>()
    };

    if let Some(all) = traces.iter().cloned().collect::<Option<Vec<Failed>>>().filter(|all| all.len() > 1) {
        let diagnosis = diagnose(&all).await;
        let joined = failures.iter().cloned().reduce(|mut one, other| {
            one.absorb(other);
            one
        });
        if let Some(joined) = joined.filter(|_| !diagnosis.is_empty()) {
            page.failures.replace(vec![Failure { diagnosis, ..joined }]);
            return;
        }
    }
    for (index, failed) in traces.iter().enumerate().filter(|(_, failed)| failed.is_some()) {
        let diagnosis = diagnose(failed.as_slice()).await;
        page.failures.borrow_mut()[index].diagnosis = diagnosis;
    }
}

/// The failure as it was met in the stage's own machine, unless it is flaky or lies in the set-up.
fn as_failed(page: &Page<'_>, bench: &Bench<'_>, machine: &Machine, failure: &Failure) -> Option<Failed> {
    let (wrong, before) = failure.trace.split_last().filter(|_| !failure.flaky)?;
    let ids = |step: &Step| Some((machine.inputs().find(&step.input)?, machine.find_output(&step.output)?));
    let before = match bench.pool.rig.can_reset() {
        true => before.get(bench.setup_length()..)?.iter().map(ids).collect::<Option<_>>()?,
        false => page.passed.borrow().last()?.clone(),
    };
    Some(Failed { before, input: machine.inputs().find(&wrong.input)?, output: wrong.output.clone() })
}

/// Diagnosis accepts every answer, so only its set-up can fail.
struct Unheard;

impl Witness for Unheard {
    fn passed(&self, _: &[(InputId, OutputId)]) {}

    fn failed(&self, _: Failure) -> Result<(), Halt> {
        Err(Halt::Enough)
    }
}
