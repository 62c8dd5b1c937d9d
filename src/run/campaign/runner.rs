//! Takes a prepared campaign through its stages. They start in order, and a later one gets the jobs that the earlier
//! ones leave idle.

use std::cell::RefCell;
use std::pin::pin;
use std::rc::Rc;

use futures_util::stream::{FuturesUnordered, StreamExt};
use tokio::sync::SetOnce;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::ledger::{Ledger, Page};
use super::{CampaignError, Prepared, aftermath, plan_all, plan_stage, reset_cost};
use crate::model::Machine;
use crate::run::execute::{Bench, Budget, Dealer, Halt, Meter, Pool, Witness, drive};
use crate::run::stage::Stages;
use crate::run::{Event, Incident, Position, Report, Stop};
use crate::strategy::Guarantee;
use crate::suite::{PlanError, Planned};

/// Why the stages that are left will not be run.
enum Ending {
    Stopped(Stop),
    Incident(Box<Incident>),
    Mistake(PlanError),
}

impl From<PlanError> for Ending {
    fn from(error: PlanError) -> Self {
        Self::Mistake(error)
    }
}

struct Runner<'a> {
    ledger: &'a Ledger<'a>,
    stages: &'a Stages,
    /// Each stage takes its own when it starts.
    planned: RefCell<Vec<Option<Planned>>>,
    running: RefCell<Vec<Rc<Page<'a>>>>,
    budget: Budget,
    measures_reset: bool,
    /// Set once the first stage has measured the reset, on which the others' plans depend.
    announced: SetOnce<()>,
    /// Stops the stages that are running.
    stop: CancellationToken,
}

pub async fn run(
    prepared: Prepared,
    events: &mut dyn FnMut(Event<'_>),
    interrupt: impl Future<Output = ()>,
) -> Result<Report, CampaignError> {
    let Prepared { campaign, rig, stages, planned, report, jobs, spares, measures_reset } = prepared;
    let pool = Pool::new(rig, jobs, spares, stages.list.len());
    let ledger = Ledger::new(&campaign, &pool, report, events);
    let deadline = campaign.budget.and_then(|budget| Instant::now().checked_add(budget));
    let runner = Runner {
        ledger: &ledger,
        stages: &stages,
        planned: RefCell::new(planned.into_iter().map(Some).collect()),
        running: RefCell::default(),
        budget: Budget { deadline, max_steps: campaign.max_steps },
        measures_reset,
        announced: SetOnce::new(),
        stop: CancellationToken::new(),
    };

    let mut ending = runner.run_stages(interrupt).await;
    if matches!(ending, None | Some(Ending::Stopped(Stop::Budget)))
        && let Err(incident) = pool.finish().await
    {
        // Answers were out of step with their inputs, and nobody knows since when.
        for slice in &mut ledger.report.borrow_mut().slices {
            (slice.finished, slice.guarantee, slice.joint_guarantee, slice.done) = Default::default();
        }
        ending = Some(Ending::Incident(incident));
    }
    let (stopped, incident, mistake) = match ending {
        None => (None, None, None),
        Some(Ending::Stopped(stop)) => (Some(stop), None, None),
        Some(Ending::Incident(incident)) => (None, Some(pool.with_outage(*incident).await), None),
        Some(Ending::Mistake(error)) => {
            let cause = format!("the specification cannot be followed: {error}");
            (None, Some(Incident { cause, ..Incident::default() }), Some(error))
        }
    };
    pool.close().await;
    ledger.book(&[]);
    let mut report = Report { stopped, incident, ..ledger.report.take() };
    report.conclude();
    ledger.emit(Event::Finished(&report));
    mistake.map_or(Ok(report), |error| Err(error.into()))
}

impl<'a> Runner<'a> {
    async fn run_stages(&self, interrupt: impl Future<Output = ()>) -> Option<Ending> {
        let jobs = &self.ledger.pool.jobs;
        let is_due = |index: &usize| !self.ledger.report.borrow().slices[*index].finished;
        let mut due = (0..self.stages.list.len()).filter(is_due).peekable();
        // One stage's planning would count as lost time in another's waits.
        let may_overlap = jobs.count > 1 && self.stages.whole.timing().is_none();
        let room_for_another = async || {
            self.announced.wait().await;
            jobs.one_is_idle().await;
        };
        let (mut interrupt, mut running, mut ending) = (pin!(interrupt), FuturesUnordered::new(), None);
        loop {
            let has_next = ending.is_none() && due.peek().is_some();
            if running.is_empty() && !has_next {
                return ending;
            } else if running.is_empty() {
                running.extend(due.next().map(|index| self.run_stage(index)));
            }
            let ended = tokio::select! {
                biased;
                () = &mut interrupt, if !self.stop.is_cancelled() => Err(Ending::Stopped(Stop::Interrupted)),
                Some(ended) = running.next() => ended,
                () = room_for_another(), if has_next && may_overlap => {
                    running.extend(due.next().map(|index| self.run_stage(index)));
                    Ok(())
                }
            };
            if let (Err(cause), false) = (ended, self.stop.is_cancelled()) {
                // Each stage meets the budget by itself, between two steps.
                if !matches!(cause, Ending::Stopped(Stop::Budget)) {
                    self.stop.cancel();
                }
                ending = Some(cause);
            }
        }
    }

    async fn run_stage(&self, index: usize) -> Result<(), Ending> {
        let ledger = self.ledger;
        let mut planned = self.take_plan(index);
        let page = Rc::new(Page::new(ledger, index, self.stages, planned.oracle.behaviour().clone()));
        ledger.book(&self.running.borrow());
        self.running.borrow_mut().push(page.clone());
        let mut finished = false;
        let ended = self.stop.run_until_cancelled(self.test(&page, &mut planned, &mut finished)).await;
        let ended = ended.unwrap_or(Err(Ending::Stopped(Stop::Interrupted)));
        ledger.pool.give_up_spares(index);
        ledger.book(&self.running.borrow());
        self.running.borrow_mut().retain(|other| other.index != index);

        let mut guarantee = planned.guarantee();
        if !page.dealer.borrow().has_caught_up() || matches!(ended, Err(Ending::Incident(_) | Ending::Mistake(_))) {
            guarantee = Guarantee::default();
        }
        page.close(guarantee, finished);
        ended
    }

    fn take_plan(&self, index: usize) -> Planned {
        self.planned.borrow_mut()[index].take().expect("each stage starts once")
    }

    async fn test(&self, page: &Page<'a>, planned: &mut Planned, finished: &mut bool) -> Result<(), Ending> {
        let (ledger, index, stages) = (self.ledger, page.index, self.stages);
        let on_tick = || ledger.tick(&self.running.borrow());
        let meter = Meter::new(self.budget, &on_tick);
        let mut bench = Bench::new(ledger.pool, &meter, planned.oracle.clone(), index);
        bench = bench.after(&stages.whole, &stages.list[index].setup);
        bench.tally = Some(&page.tally);
        bench.is_saved = ledger.campaign.snapshots;

        let mut tested =
            if self.announced.initialized() { Ok(()) } else { self.warm_up(page, &bench, planned).await? };
        ledger.emit(Event::SliceStarted { name: &stages.list[index].name });
        let mut passed_before = self.resumable(index, planned);
        while tested.is_ok() && !*finished {
            let reset_cost = ledger.report.borrow().reset_cost;
            if !ledger.report.borrow().campaign.is_empty() {
                page.dealer.replace(Dealer::new(ledger.campaign.shard, reset_cost, std::mem::take(&mut passed_before)));
            }
            if ledger.report.borrow().slices[index].failed_tests > 0 {
                page.dealer.borrow_mut().spoil();
            }
            match drive(&bench, &mut *planned.strategy, &page.dealer, page).await {
                Err(Halt::Diverged) => *planned = plan_stage(stages, index, reset_cost, false)?,
                Err(halt) => tested = Err(halt),
                Ok(()) => *finished = true,
            }
        }

        if matches!(tested, Ok(()) | Err(Halt::Enough)) && !page.failures.borrow().is_empty() {
            bench.tally = None;
            tested = aftermath::explain_failures(page, &bench, &meter, stages).await;
            if tested.is_ok() && ledger.campaign.fail_fast {
                return Err(Ending::Stopped(Stop::FirstFailure));
            }
        }
        match tested {
            Ok(()) | Err(Halt::Enough | Halt::Wrong(_) | Halt::Diverged) => Ok(()),
            Err(Halt::Budget) => Err(Ending::Stopped(Stop::Budget)),
            Err(Halt::Unsure(why)) => Err(Ending::Stopped(Stop::Unsure(why))),
            Err(Halt::Incident(incident)) => Err(Ending::Incident(incident)),
            Err(Halt::Model(error)) => Err(Ending::Mistake((*error).into())),
        }
    }

    /// Before the first stage: measures the reset, plans for its cost, and announces the campaign.
    async fn warm_up(
        &self,
        page: &Page<'_>,
        bench: &Bench<'_>,
        planned: &mut Planned,
    ) -> Result<Result<(), Halt>, PlanError> {
        let (measured, tested) = match if self.measures_reset { reset_cost::measure(bench).await } else { Ok(None) } {
            Ok(measured) => (measured, Ok(())),
            Err(Halt::Wrong(failure)) => (None, page.failed(*failure)),
            Err(halt) => (None, Err(halt)),
        };
        if let Some(measured) = measured.as_ref().filter(|measured| measured.reset_cost > 1 || measured.steps_are_free)
        {
            self.ledger.report.borrow_mut().reset_cost = measured.reset_cost;
            let plans = plan_all(self.stages, measured.reset_cost, measured.steps_are_free)?;
            self.planned.replace(plans.into_iter().map(Some).collect());
            *planned = self.take_plan(page.index);
        }
        let shards = self.ledger.campaign.shard.map_or(1, |shard| shard.count);
        let others = self.planned.borrow();
        let estimates = others.iter().flatten().chain([&*planned]).filter_map(|planned| planned.strategy.estimate());
        self.ledger.emit(Event::Started {
            name: self.stages.whole.name(),
            estimate: estimates.reduce(|sum, steps| sum + steps).map(|steps| steps / f64::from(shards)),
            step_seconds: measured.map(|measured| measured.step.as_secs_f64()),
        });
        self.announced.set(()).expect("only the first stage warms up");
        Ok(tested)
    }

    /// The tests that a saved run passed. Where the specification leaves choices their answers would be needed too,
    /// so such a slice starts again.
    fn resumable(&self, index: usize, planned: &Planned) -> Position {
        let machine = planned.oracle.behaviour().downcast::<Machine>();
        let saved = &self.ledger.report.borrow().slices[index].done;
        if machine.is_some_and(Machine::is_deterministic) { saved.clone() } else { Position::default() }
    }
}
