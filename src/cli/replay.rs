//! `gedanken replay`

use std::path::PathBuf;

use gedanken::report::read_saved;
use gedanken::run::Plan;
use gedanken::run::scenario::Scenario;
use gedanken::suite::Faults;
use gedanken::suite::replay::Recording;

use super::campaign::Target;
use super::reports::ReportArgs;
use super::traces::{SavedTrace, TRACE_VERSION, TraceFolder, TypedDevice};
use super::{Ending, note};

/// Send the inputs of a saved trace again, and judge the answers
#[derive(clap::Args)]
#[command(after_help = "The device is reached as in the run that saved the trace, unless options say otherwise.
A known deviation that the trace was saved for counts as a failure here.

Examples:
  gedanken replay gedanken-traces/open-5d41402a.json
  gedanken replay gedanken-traces/open-5d41402a.json --process ./mended-lock")]
pub struct Args {
    /// A file that `run` saved
    trace: PathBuf,
    /// Use this in place of the scenario or specification that the trace names
    #[arg(long, value_name = "SCENARIO_OR_SPEC")]
    with: Option<PathBuf>,
    /// Save the trace again here, shrunk, if it fails
    #[arg(long, value_name = "FOLDER")]
    traces: Option<PathBuf>,
    #[command(flatten)]
    device: TypedDevice,
    #[command(flatten)]
    reports: ReportArgs,
}

pub fn run(args: Args) -> Ending {
    let saved: SavedTrace = read_saved(&args.trace, "a saved trace", TRACE_VERSION)?;
    let path = args.with.as_ref().unwrap_or(&saved.target);
    let (target, mut campaign) = Target::load(path)?;
    let device = args.device.over(&target.respell(&saved.device, Scenario::unmask))?;
    let shown = target.respell(&device.words, Scenario::mask);
    if device.words != args.device.words {
        note(&format!("replaying with {}", shell_words::join(&shown)));
    }
    let from = saved.trace.first().and_then(|step| step.states.first()).cloned();
    let inputs = saved.trace.into_iter().map(|step| step.input).collect();
    campaign.request.faults = Faults::Replay(Recording { inputs, from });
    campaign.plan = Plan { reset_cost: Some(1), ..Plan::default() };
    campaign.deviations.retain(|deviation| Some(&*deviation.reason) != saved.deviation.as_ref());
    campaign.diagrams = args.reports.html.is_some();

    let prepared = target.prepare(campaign, device.options.rig(target.scenario.as_ref())?)?;
    let reports = args.reports.open(&[&args.trace, path, &target.spec_path])?;
    target.run(prepared, reports, &TraceFolder::new(args.traces, false, path, shown)?.showing(saved.deviation))
}
