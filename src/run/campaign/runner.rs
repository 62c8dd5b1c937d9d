//! Takes a prepared campaign through its stages.

use std::pin::{Pin, pin};

use tokio::time::Instant;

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
    planned: Vec<Planned>,
    budget: Budget,
    jobs: usize,
    measures_reset: bool,
    announced: bool,
}

pub async fn run(
    prepared: Prepared,
    events: &mut dyn FnMut(Event<'_>),
    interrupt: impl Future<Output = ()>,
) -> Result<Report, CampaignError> {
    let Prepared { campaign, rig, stages, planned, report, jobs, spares, measures_reset } = prepared;
    let pool = Pool::new(rig, spares);
    let ledger = Ledger::new(&campaign, &pool, report, events);
    let deadline = campaign.budget.and_then(|budget| Instant::now().checked_add(budget));
    let budget = Budget { deadline, max_steps: campaign.max_steps };
    let mut runner =
        Runner { ledger: &ledger, stages: &stages, planned, budget, jobs, measures_reset, announced: false };

    let mut interrupt = pin!(interrupt);
    let mut ended = Ok(());
    for index in 0..stages.list.len() {
        if ended.is_ok() && !ledger.report.borrow().slices[index].finished {
            ended = runner.run_stage(index, interrupt.as_mut()).await;
        }
    }
    if ended.is_ok()
        && let Err(incident) = pool.finish().await
    {
        // Answers were out of step with their inputs, and nobody knows since when.
        for slice in &mut ledger.report.borrow_mut().slices {
            (slice.finished, slice.guarantee, slice.joint_guarantee, slice.done) = Default::default();
        }
        ended = Err(Ending::Incident(incident));
    }
    let (stopped, incident, mistake) = match ended {
        Ok(()) => (None, None, None),
        Err(Ending::Stopped(stop)) => (Some(stop), None, None),
        Err(Ending::Incident(incident)) => (None, Some(pool.with_outage(*incident).await), None),
        Err(Ending::Mistake(error)) => {
            let cause = format!("the specification cannot be followed: {error}");
            (None, Some(Incident { cause, ..Incident::default() }), Some(error))
        }
    };
    pool.close().await;
    ledger.book(None);
    let mut report = Report { stopped, incident, ..ledger.report.take() };
    report.conclude();
    ledger.emit(Event::Finished(&report));
    mistake.map_or(Ok(report), |error| Err(error.into()))
}

impl Runner<'_> {
    async fn run_stage(&mut self, index: usize, interrupt: Pin<&mut impl Future<Output = ()>>) -> Result<(), Ending> {
        let ledger = self.ledger;
        let page = Page::new(ledger, index, self.stages, self.planned[index].oracle.behaviour().clone());
        let mut finished = false;
        let ended = tokio::select! {
            biased;
            () = interrupt => Err(Ending::Stopped(Stop::Interrupted)),
            ended = self.test(&page, &mut finished) => ended,
        };

        ledger.book(Some(index));
        let report = &mut *ledger.report.borrow_mut();
        page.enter_into(report);
        let mut guarantee = self.planned[index].guarantee();
        if !page.dealer.borrow().has_caught_up() || matches!(ended, Err(Ending::Incident(_) | Ending::Mistake(_))) {
            guarantee = Guarantee::default();
        }
        if guarantee.claim.is_some() && !ledger.campaign.deviations.is_empty() {
            guarantee = guarantee.assuming("the known deviations count as allowed");
        }
        let slice = &mut report.slices[index];
        slice.finished = finished;
        if let Some(shard) = report.shard.filter(|shard| shard.count > 1) {
            let own = format!(
                "Shard {} of {} met no wrong answer. Only `merge` of them all proves more.",
                shard.index, shard.count
            );
            let earned = finished && guarantee.claim.is_some();
            let own = if earned {
                Guarantee::claiming(own)
            } else {
                Guarantee { notes: guarantee.notes.clone(), ..Guarantee::default() }
            };
            slice.joint_guarantee = Some(std::mem::replace(&mut guarantee, own)).filter(|_| finished);
        } else if report.shard.is_some() {
            slice.joint_guarantee = Some(guarantee.clone());
        }
        slice.guarantee = guarantee;
        report.conclude();
        ledger.emit(Event::SliceEnded(&report.slices[index]));
        ended
    }

    async fn test(&mut self, page: &Page<'_>, finished: &mut bool) -> Result<(), Ending> {
        let (ledger, index, stages) = (self.ledger, page.index, self.stages);
        let on_tick = || page.tick();
        let meter = Meter::new(self.budget, &on_tick);
        let start = self.planned[index].oracle.clone();
        let mut bench = Bench::new(ledger.pool, &meter, start).after(&stages.whole, &stages.list[index].setup);
        bench.tally = Some(&page.tally);

        let mut tested = self.warm_up(page, &bench).await?;
        ledger.emit(Event::SliceStarted { name: &stages.list[index].name });
        let mut passed_before = self.resumable(index);
        while tested.is_ok() && !*finished {
            let reset_cost = ledger.report.borrow().reset_cost;
            if !ledger.report.borrow().campaign.is_empty() {
                page.dealer.replace(Dealer::new(ledger.campaign.shard, reset_cost, std::mem::take(&mut passed_before)));
            }
            if ledger.report.borrow().slices[index].failed_tests > 0 {
                page.dealer.borrow_mut().spoil();
            }
            match drive(&bench, &mut *self.planned[index].strategy, &page.dealer, self.jobs, page).await {
                Err(Halt::Diverged) => self.planned[index] = plan_stage(stages, index, reset_cost)?,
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
    async fn warm_up(&mut self, page: &Page<'_>, bench: &Bench<'_>) -> Result<Result<(), Halt>, PlanError> {
        if std::mem::replace(&mut self.announced, true) {
            return Ok(Ok(()));
        }
        let (measured, tested) = match if self.measures_reset { reset_cost::measure(bench).await } else { Ok(None) } {
            Ok(measured) => (measured, Ok(())),
            Err(Halt::Wrong(failure)) => (None, page.failed(*failure)),
            Err(halt) => (None, Err(halt)),
        };
        if let Some(measured) = measured.as_ref().filter(|measured| measured.reset_cost > 1) {
            self.ledger.report.borrow_mut().reset_cost = measured.reset_cost;
            self.planned = plan_all(self.stages, measured.reset_cost)?;
        }
        let shards = self.ledger.campaign.shard.map_or(1, |shard| shard.count);
        let estimates = self.planned.iter().filter_map(|planned| planned.strategy.estimate());
        self.ledger.emit(Event::Started {
            name: self.stages.whole.name(),
            estimate: estimates.reduce(|sum, steps| sum + steps).map(|steps| steps / f64::from(shards)),
            step_seconds: measured.map(|measured| measured.step.as_secs_f64()),
        });
        Ok(tested)
    }

    /// The tests that a saved run passed. Where the specification leaves choices their answers would be needed too,
    /// so such a slice starts again.
    fn resumable(&self, index: usize) -> Position {
        let machine = self.planned[index].oracle.behaviour().downcast::<Machine>();
        let saved = &self.ledger.report.borrow().slices[index].done;
        if machine.is_some_and(Machine::is_deterministic) { saved.clone() } else { Position::default() }
    }
}
