//! A whole run: its stages in order, from the first input to the report.

mod aftermath;
mod digest;
mod ledger;
mod reset_cost;
mod runner;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::stage::{Mistake, Stages};
use super::{Deviation, DeviceError, Event, Plan, REPORT_VERSION, Report, Rig, Shard, block_on};
use crate::model::Spec;
use crate::source::InputError;
use crate::suite::{self, Faults, PlanError, Planned, Request, Start};
use crate::text;

/// The most sessions that a campaign opens at once.
const MAX_SEATS: usize = 4096;

/// Why a campaign has no verdict.
#[derive(Debug, thiserror::Error)]
pub enum CampaignError {
    #[error(transparent)]
    Plan(#[from] PlanError),
    #[error(transparent)]
    Mistake(#[from] Mistake),
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Device(#[from] DeviceError),
    /// The options do not go together.
    #[error("{0}")]
    Options(String),
}

/// What to test, and within which limits.
#[derive(Clone)]
pub struct Campaign {
    pub spec: Spec,
    /// Its `start` matters only with no reset, where [`Start::Initial`] says that the device's state is known.
    pub request: Request,
    pub plan: Plan,
    pub deviations: Vec<Deviation>,
    /// The folder that paths in the plan are relative to.
    pub folder: PathBuf,
    /// Only the slices with these names, if any are given.
    pub only: Vec<String>,
    pub budget: Option<Duration>,
    pub max_steps: Option<u64>,
    pub fail_fast: bool,
    pub shard: Option<Shard>,
    /// An unfinished report of this same campaign, to go on from.
    pub resume: Option<Report>,
    /// Whether to emit [`Event::Snapshot`].
    pub snapshots: bool,
    /// Whether the report holds a [`Diagram`](super::Diagram) of each slice.
    pub diagrams: bool,
    /// Anything else that tells this campaign from another, such as the text of its scenario.
    pub identity: String,
}

/// A campaign that has been checked and planned, and has sent nothing yet.
pub struct Prepared {
    campaign: Campaign,
    rig: Arc<dyn Rig>,
    stages: Stages,
    planned: Vec<Planned>,
    report: Report,
    jobs: usize,
    spares: usize,
    measures_reset: bool,
}

impl Campaign {
    pub fn new(spec: impl Into<Spec>) -> Self {
        Self {
            spec: spec.into(),
            request: Request::default(),
            plan: Plan::default(),
            deviations: Vec::new(),
            folder: PathBuf::new(),
            only: Vec::new(),
            budget: None,
            max_steps: None,
            fail_fast: false,
            shard: None,
            resume: None,
            snapshots: false,
            diagrams: false,
            identity: String::new(),
        }
    }

    /// Runs the campaign to its end on the calling thread, which must not be in a tokio runtime.
    pub fn run(self, rig: Arc<dyn Rig>) -> Result<Report, CampaignError> {
        block_on(self.prepare(rig)?.run(&mut |_| {}, std::future::pending()))?
    }

    /// Finds every mistake that can be found without touching the system.
    pub fn prepare(mut self, rig: Arc<dyn Rig>) -> Result<Prepared, CampaignError> {
        let jobs = self.plan.jobs.unwrap_or(1).clamp(1, rig.seats().clamp(1, MAX_SEATS));
        let spares = self.plan.spares.min(rig.seats().min(MAX_SEATS).saturating_sub(jobs));
        let given_cost = self.resume.as_ref().map(|saved| saved.reset_cost).or(self.plan.reset_cost);
        self.request.shared = jobs > 1 || self.shard.is_some_and(|shard| shard.count > 1);
        self.request.start = match self.request.start {
            _ if rig.can_reset() => Start::Reset { cost: 1 },
            _ if self.shard.is_some() => {
                return Err(CampaignError::Options("a run with no reset cannot be sharded".into()));
            }
            Start::Initial => Start::Initial,
            _ => Start::Anywhere,
        };

        let mut stages = Stages::resolve(&self.spec, &self.plan, &self.deviations, &self.request, &self.folder)?;
        let names = || stages.list.iter().map(|stage| &stage.name);
        if let Some(wrong) = self.only.iter().find(|wanted| !names().any(|name| name == *wanted)) {
            return Err(CampaignError::Options(text::unknown("slice", wrong, names())));
        }
        stages.list.retain(|stage| self.only.is_empty() || self.only.contains(&stage.name));
        if !rig.can_reset() && stages.list.len() > 1 && self.request.start == Start::Initial {
            return Err(CampaignError::Options(
                "with no reset, only the first slice can start in the initial state".into(),
            ));
        }
        for stage in &mut stages.list {
            if let (Faults::Walk(Some(steps)), Some(shard)) = (&mut stage.request.faults, self.shard) {
                *steps = steps.div_ceil(shard.count.into());
            }
            stage.request.seed =
                stage.request.seed.wrapping_add(self.shard.map_or(0, |shard| u64::from(shard.index - 1) << 32));
        }
        let reset_cost = given_cost.unwrap_or(1);
        let planned = plan_all(&stages, reset_cost, false)?;

        let needs_digest = self.shard.is_some() || self.snapshots || self.resume.is_some();
        let digest = if needs_digest { digest::of(&self, &stages, &planned) } else { String::new() };
        let report = match self.resume.take() {
            Some(saved)
                if saved.campaign != digest || saved.shard != self.shard || saved.slices.len() != planned.len() =>
            {
                let cause = "the saved run is of another campaign: the specification, the scenario, the options and \
                             the version of gedanken must all be the same";
                return Err(CampaignError::Options(cause.into()));
            }
            Some(saved) => Report { stopped: None, incident: None, ..saved },
            None => Report {
                version: REPORT_VERSION,
                name: stages.whole.name().to_owned(),
                slices: ledger::unstarted(&stages, &planned),
                reset_cost,
                campaign: digest,
                shard: self.shard,
                ..Report::default()
            },
        };
        // Shards must all make the same suite, spares hide the cost, and waits outweigh it.
        let measures_reset = rig.can_reset()
            && given_cost.is_none()
            && self.shard.is_none()
            && spares == 0
            && stages.whole.timing().is_none();
        Ok(Prepared { campaign: self, rig, stages, planned, report, jobs, spares, measures_reset })
    }
}

impl Prepared {
    /// Runs the campaign, or as much as comes before `interrupt`, and stops the rig.
    /// [`Event::Finished`] is emitted even where a mistake in the specification comes to light.
    pub async fn run(
        self,
        events: &mut dyn FnMut(Event<'_>),
        interrupt: impl Future<Output = ()>,
    ) -> Result<Report, CampaignError> {
        runner::run(self, events, interrupt).await
    }
}

fn plan_all(stages: &Stages, reset_cost: u32, steps_are_free: bool) -> Result<Vec<Planned>, PlanError> {
    (0..stages.list.len()).map(|index| plan_stage(stages, index, reset_cost, steps_are_free)).collect()
}

fn plan_stage(stages: &Stages, index: usize, reset_cost: u32, steps_are_free: bool) -> Result<Planned, PlanError> {
    let stage = &stages.list[index];
    let start = match stage.request.start {
        Start::Reset { cost } => {
            Start::Reset { cost: reset_cost.max(cost).max(1).saturating_add(stage.setup.len() as u32) }
        }
        no_reset => no_reset,
    };
    let in_slice = |why: String| if stages.list.len() > 1 { format!("slice `{}`: {why}", stage.name) } else { why };
    suite::plan(&stage.spec, &Request { start, steps_are_free, ..stage.request.clone() }).map_err(|error| match error {
        PlanError::Invalid(why) => PlanError::Invalid(in_slice(why)),
        PlanError::GaveUp(why) => PlanError::GaveUp(in_slice(why)),
        other => other,
    })
}
