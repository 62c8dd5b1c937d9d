//! Keeps the report up to date as a campaign goes, and emits its events.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::Campaign;
use crate::model::{Behaviour, InputId, Machine, OutputId, Trace};
use crate::run::execute::{Dealer, Halt, Pool, Tally, Witness};
use crate::run::stage::Stages;
use crate::run::{Event, Failure, Report, Shard, SliceReport, Stop};
use crate::strategy::Guarantee;
use crate::suite::{Faults, Planned};

/// A slice that fails this much has nothing more to tell.
const MAX_FAILED_TESTS: u64 = 1000;
const MAX_CAUSES: usize = 12;
/// Each of these costs a whole timeout.
const MAX_TIMEOUTS: u64 = 3;
/// How many steps of passed tests are kept for a diagnosis.
const MAX_KEPT_STEPS: usize = 2_000_000;

pub fn unstarted(stages: &Stages, planned: &[Planned]) -> Vec<SliceReport> {
    let report = |(stage, planned): (&crate::run::stage::Stage, &Planned)| {
        let untabulated = planned.oracle.behaviour().downcast::<Machine>().is_none();
        let walk = matches!(stage.request.faults, Faults::Walk(_))
            || untabulated && matches!(stage.request.faults, Faults::BlackBox);
        SliceReport { name: stage.name.clone(), walk, ..SliceReport::default() }
    };
    stages.list.iter().zip(planned).map(report).collect()
}

pub struct Ledger<'a> {
    pub campaign: &'a Campaign,
    pub pool: &'a Pool,
    pub report: RefCell<Report>,
    events: RefCell<&'a mut dyn FnMut(Event<'_>)>,
    /// The steps and resets of each stage that the report already holds.
    booked: Vec<Cell<(u64, u64)>>,
    booked_until: Cell<Instant>,
    next_snapshot: Cell<Instant>,
}

impl<'a> Ledger<'a> {
    pub fn new(campaign: &'a Campaign, pool: &'a Pool, report: Report, events: &'a mut dyn FnMut(Event<'_>)) -> Self {
        let (now, report, events) = (Instant::now(), report.into(), events.into());
        let booked = vec![Cell::default(); pool.counters.len()];
        Self { campaign, pool, report, events, booked, booked_until: Cell::new(now), next_snapshot: Cell::new(now) }
    }

    pub fn emit(&self, event: Event<'_>) {
        (self.events.borrow_mut())(event);
    }

    /// Adds the steps, resets and time since the last call to the report and its slices.
    pub fn book(&self, running: &[Rc<Page<'_>>]) {
        let (now, report) = (Instant::now(), &mut *self.report.borrow_mut());
        let seconds = (now - self.booked_until.replace(now)).as_secs_f64();
        report.seconds += seconds;
        running.iter().for_each(|page| report.slices[page.index].seconds += seconds);
        for ((slice, counters), booked) in report.slices.iter_mut().zip(&self.pool.counters).zip(&self.booked) {
            let (steps, resets) = (counters.steps(), counters.resets());
            let before = booked.replace((steps, resets));
            slice.steps += steps - before.0;
            slice.resets += resets - before.1;
            report.steps += steps - before.0;
            report.resets += resets - before.1;
        }
    }

    /// Reports progress, and a snapshot if one is due.
    pub fn tick(&self, running: &[Rc<Page<'_>>]) {
        self.book(running);
        let report = self.report.borrow();
        self.emit(Event::Progress { steps: report.steps, resets: report.resets });
        let began = Instant::now();
        if self.campaign.snapshots && began >= self.next_snapshot.get() {
            let mut snapshot = Report { stopped: Some(Stop::Running), ..report.clone() };
            running.iter().for_each(|page| page.enter_into(&mut snapshot));
            snapshot.conclude();
            self.emit(Event::Snapshot(&snapshot));
            // However large the report, saving it takes no more than a twentieth of the time.
            self.next_snapshot.set(began + (began.elapsed() * 20).max(Duration::from_secs(1)));
        }
    }
}

/// The ledger's page for one stage.
pub struct Page<'a> {
    pub ledger: &'a Ledger<'a>,
    pub index: usize,
    pub tally: RefCell<Tally>,
    pub dealer: RefCell<Dealer>,
    /// Tests that passed, for a diagnosis.
    pub passed: RefCell<Vec<Trace>>,
    /// This stage's failures, one for each cause. They join the report's once they are shrunk.
    pub failures: RefCell<Vec<Failure>>,
    behaviour: Arc<dyn Behaviour>,
    kept_steps: Cell<usize>,
    timeouts: Cell<u64>,
}

impl<'a> Page<'a> {
    pub fn new(ledger: &'a Ledger<'a>, index: usize, stages: &Stages, behaviour: Arc<dyn Behaviour>) -> Self {
        let Campaign { deviations, diagrams, .. } = ledger.campaign;
        let tally = Tally::new(&*behaviour, stages.layers, deviations.len(), *diagrams).into();
        let (dealer, passed, failures, kept_steps, timeouts) = Default::default();
        Self { ledger, index, tally, dealer, passed, failures, behaviour, kept_steps, timeouts }
    }

    /// Enters the stage into the report for good, with what its strategy has earned.
    pub fn close(&self, mut guarantee: Guarantee, finished: bool) {
        let report = &mut *self.ledger.report.borrow_mut();
        self.enter_into(report);
        if guarantee.claim.is_some() && !self.ledger.campaign.deviations.is_empty() {
            guarantee = guarantee.assuming("the known deviations count as allowed");
        }
        let slice = &mut report.slices[self.index];
        slice.finished = finished;
        if let Some(Shard { index, count }) = report.shard.filter(|shard| shard.count > 1) {
            let own = if finished && guarantee.claim.is_some() {
                let claim =
                    format!("Shard {index} of {count} met no wrong answer. Only `merge` of them all proves more.");
                Guarantee::claiming(claim)
            } else {
                Guarantee { notes: guarantee.notes.clone(), ..Guarantee::default() }
            };
            slice.joint_guarantee = Some(std::mem::replace(&mut guarantee, own)).filter(|_| finished);
        } else if report.shard.is_some() {
            slice.joint_guarantee = Some(guarantee.clone());
        }
        slice.guarantee = guarantee;
        report.conclude();
        self.ledger.emit(Event::SliceEnded(&report.slices[self.index]));
    }

    /// Adds all that this page holds to `report`.
    fn enter_into(&self, report: &mut Report) {
        let tally = self.tally.borrow();
        report.measured.absorb(tally.measurements(&*self.behaviour, &self.ledger.campaign.deviations));
        let slice = &mut report.slices[self.index];
        slice.done = self.dealer.borrow().settled();
        if let Some(mut diagram) = tally.diagram(&*self.behaviour) {
            slice.diagram.take().into_iter().for_each(|earlier| diagram.absorb(earlier));
            slice.diagram = Some(diagram);
        }
        for failure in self.failures.borrow().iter() {
            failure.clone().join(&mut report.failures);
        }
    }
}

impl Witness for Page<'_> {
    fn passed(&self, trace: &[(InputId, OutputId)]) {
        if self.kept_steps.get() < MAX_KEPT_STEPS {
            self.kept_steps.set(self.kept_steps.get() + trace.len() + 8);
            self.passed.borrow_mut().push(trace.to_vec());
        }
    }

    fn failed(&self, mut failure: Failure) -> Result<(), Halt> {
        let failed_tests = {
            let slice = &mut self.ledger.report.borrow_mut().slices[self.index];
            failure.slices = vec![slice.name.clone()];
            slice.failed_tests += 1;
            slice.failed_tests
        };
        self.timeouts.set(self.timeouts.get() + u64::from(failure.wrong_step().is_some_and(|step| step.timed_out)));
        let failures = &mut *self.failures.borrow_mut();
        if let Some(new) = failure.join(failures) {
            self.ledger.emit(Event::Failed(new));
            self.ledger.next_snapshot.set(Instant::now());
        }
        let enough =
            failed_tests >= MAX_FAILED_TESTS || failures.len() >= MAX_CAUSES || self.timeouts.get() >= MAX_TIMEOUTS;
        if enough || self.ledger.campaign.fail_fast { Err(Halt::Enough) } else { Ok(()) }
    }
}
