//! Keeps the report up to date as a campaign goes, and emits its events.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::Campaign;
use crate::model::{Behaviour, InputId, Machine, OutputId, Trace};
use crate::run::execute::{Dealer, Halt, Pool, Tally, Witness};
use crate::run::stage::Stages;
use crate::run::{Event, Failure, Report, SliceReport, Stop};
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
    /// The steps, resets and time that the report already holds.
    booked: Cell<(u64, u64, Instant)>,
    next_snapshot: Cell<Instant>,
}

impl<'a> Ledger<'a> {
    pub fn new(campaign: &'a Campaign, pool: &'a Pool, report: Report, events: &'a mut dyn FnMut(Event<'_>)) -> Self {
        let (now, report, events) = (Instant::now(), report.into(), events.into());
        Self { campaign, pool, report, events, booked: Cell::new((0, 0, now)), next_snapshot: Cell::new(now) }
    }

    pub fn emit(&self, event: Event<'_>) {
        (self.events.borrow_mut())(event);
    }

    /// Adds the steps, resets and time since the last call to the report, and to a slice if one is given.
    pub fn book(&self, slice: Option<usize>) {
        let now = (self.pool.counters.steps(), self.pool.counters.resets(), Instant::now());
        let before = self.booked.replace(now);
        let (steps, resets, seconds) = (now.0 - before.0, now.1 - before.1, (now.2 - before.2).as_secs_f64());
        let report = &mut *self.report.borrow_mut();
        report.steps += steps;
        report.resets += resets;
        report.seconds += seconds;
        if let Some(slice) = slice.map(|index| &mut report.slices[index]) {
            slice.steps += steps;
            slice.resets += resets;
            slice.seconds += seconds;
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

    pub fn tick(&self) {
        let ledger = self.ledger;
        ledger.book(Some(self.index));
        let report = ledger.report.borrow();
        ledger.emit(Event::Progress { steps: report.steps, resets: report.resets });
        let began = Instant::now();
        if ledger.campaign.snapshots && began >= ledger.next_snapshot.get() {
            let mut snapshot = Report { stopped: Some(Stop::Running), ..report.clone() };
            self.enter_into(&mut snapshot);
            snapshot.conclude();
            ledger.emit(Event::Snapshot(&snapshot));
            // However large the report, saving it takes no more than a twentieth of the time.
            ledger.next_snapshot.set(began + (began.elapsed() * 20).max(Duration::from_secs(1)));
        }
    }

    /// Adds all that this page holds to `report`.
    pub fn enter_into(&self, report: &mut Report) {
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
