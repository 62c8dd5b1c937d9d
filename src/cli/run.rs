//! `gedanken run`

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use gedanken::report::{SavedRun, read_saved};
use gedanken::run::scenario::{Period, Scenario};
use gedanken::run::{REPORT_VERSION, Report, Shard, Stop};
use gedanken::source::{InputError, Source};
use gedanken::suite::adaptive::Relation;
use gedanken::suite::{Request, Start};

use super::campaign::Target;
use super::faults::FaultArgs;
use super::reports::{ReportArgs, refuse_to_overwrite};
use super::traces::{TraceFolder, TypedDevice};
use super::{Abort, Ending, note};

/// Test a live system, and say what a pass proves
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gedanken run scenarios/ngircd.yaml --html report.html
  gedanken run specs/lock.yaml --process 'gedanken simulate specs/lock.yaml'
  gedanken run specs/lock.yaml --serial /dev/ttyUSB0 --reset none
  gedanken run specs/lock.yaml --tcp localhost:7000 --extra-states 3 --budget 5m

Exit status: 0 pass, 1 fail, 2 bad input, 3 inconclusive, 4 the harness or the connection failed.")]
pub struct Args {
    /// A scenario, or a specification together with a device option
    #[arg(value_name = "SCENARIO_OR_SPEC")]
    target: PathBuf,
    /// Stop at the first failure
    #[arg(long)]
    fail_fast: bool,
    /// Stop after this long, with the guarantee reached so far
    #[arg(long, value_name = "TIME")]
    budget: Option<Period>,
    /// Stop after this many inputs, with the guarantee reached so far
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,
    /// Run this many tests at once, each in a session of its own
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Run only this slice of the scenario's plan; may be given more than once
    #[arg(long, value_name = "NAME")]
    slice: Vec<String>,
    /// Run one of N even parts, for `merge` to join
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// With no reset: the device is known to be in its initial state, so it need not be homed
    #[arg(long)]
    from_initial: bool,
    /// The system is nondeterministic, and shows every answer that it has within this many repeats of a test
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), conflicts_with_all = NARROWER)]
    repeat: Option<u32>,
    /// What conforming means
    #[arg(long, value_enum, ignore_case = true, default_value_t = RelationArg::Reduction, conflicts_with_all = NARROWER)]
    relation: RelationArg,
    /// Keep the JSON report in this file, up to date as the run goes
    #[arg(long, value_name = "FILE", conflicts_with = "resume")]
    save: Option<PathBuf>,
    /// As --save, and go on from what the file holds, if it exists
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
    /// Save a trace of each failure and known deviation here [default: of failures only, in gedanken-traces]
    #[arg(long, value_name = "FOLDER")]
    traces: Option<PathBuf>,
    #[command(flatten)]
    device: TypedDevice,
    #[command(flatten)]
    faults: FaultArgs,
    #[command(flatten)]
    reports: ReportArgs,
}

/// The options that test for less than any fault within a bound.
const NARROWER: [&str; 3] = ["narrow", "component", "method"];

#[derive(Clone, Copy, clap::ValueEnum)]
enum RelationArg {
    /// Every answer is one that the specification allows
    Reduction,
    /// And every allowed answer is seen
    Equivalence,
}

pub fn run(args: Args) -> Ending {
    let (target, mut campaign) = Target::load(&args.target)?;
    let rig = args.device.options.rig(target.scenario.as_ref())?;
    let relation = match args.relation {
        RelationArg::Reduction => Relation::Reduction,
        RelationArg::Equivalence => Relation::Equivalence,
    };
    let start = if args.from_initial { Start::Initial } else { Start::Anywhere };
    campaign.request = Request { start, relation, repeat: args.repeat, ..args.faults.request()? };
    campaign.plan.jobs = args.jobs.map(NonZeroUsize::get).or(campaign.plan.jobs);
    campaign.plan.reset_cost = args.faults.reset_cost.or(campaign.plan.reset_cost);
    campaign.only.clone_from(&args.slice);
    campaign.budget = args.budget.map(|period| period.0);
    campaign.max_steps = args.max_steps;
    campaign.fail_fast = args.fail_fast;
    campaign.shard = args.shard;
    campaign.diagrams = args.reports.html.is_some();
    if args.jobs.is_some_and(|jobs| jobs.get() > rig.seats()) {
        note(&format!(
            "this device takes {} at once, which limits --jobs",
            gedanken::text::count(rig.seats(), "session")
        ));
    }

    let mut kept = vec![args.target.as_path(), &target.spec_path];
    let saved_to = args.save.as_deref().or(args.resume.as_deref());
    if let Some(path) = saved_to {
        refuse_to_overwrite(path, &kept)?;
        campaign.resume = earlier_run(path, args.resume.is_some())?;
        campaign.snapshots = true;
        kept.push(path);
    }
    if campaign.snapshots || campaign.shard.is_some() {
        // A specification that is only walked has no table to tell it from another.
        campaign.identity.extend(Source::read(&target.spec_path)?.text.lines());
    }
    let prepared = target.prepare(campaign, rig)?;

    let mut reports = args.reports.open(&kept)?;
    if let Some(path) = saved_to {
        reports.add(SavedRun::create(path)?);
    }
    let device = target.respell(&args.device.words, Scenario::mask);
    target.run(prepared, reports, &TraceFolder::new(args.traces, true, &args.target, device)?)
}

/// The run to go on from. Without `--resume`, one that was cut short is not overwritten.
fn earlier_run(path: &Path, resume: bool) -> Result<Option<Report>, Abort> {
    if !path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
        return Ok(None);
    }
    let saved: Report = read_saved(path, "a saved run", REPORT_VERSION)?;
    if !resume && matches!(saved.stopped, Some(Stop::Running | Stop::Interrupted)) {
        let refusal = InputError::in_file(path, "it holds a run that was cut short");
        return Err(refusal.hint("go on with it by --resume, or remove the file").into());
    }
    if let Some(incident) = saved.incident.as_ref().filter(|_| resume) {
        note(&format!("the saved run ended with an error: {}", incident.cause));
    }
    if resume && saved.slices.iter().all(|slice| slice.finished) {
        note(&format!("{} holds a finished run, so nothing is tested now", path.display()));
    }
    Ok(resume.then_some(saved))
}
