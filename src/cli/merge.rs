//! `gedanken merge`

use std::path::{Path, PathBuf};

use gedanken::report::read_saved;
use gedanken::run::{self, Event, REPORT_VERSION, Report};
use gedanken::source::InputError;

use super::Ending;
use super::reports::ReportArgs;

/// Join the reports of `run --shard`; only all the shards together earn the guarantee
#[derive(clap::Args)]
#[command(after_help = "Example:
  parallel gedanken run scenarios/ngircd.yaml --shard {}/4 --save shard-{}.json ::: 1 2 3 4
  gedanken merge shard-*.json --junit verdict.xml")]
pub struct Args {
    /// What `run --json` printed, or `run --save` wrote
    #[arg(required = true, value_name = "REPORT")]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    reports: ReportArgs,
}

pub fn run(args: Args) -> Ending {
    let paths: Vec<&Path> = args.shards.iter().map(PathBuf::as_path).collect();
    let mut reports = args.reports.open(&paths)?;
    let shards: Result<Vec<Report>, _> =
        paths.iter().map(|path| read_saved(path, "a report of a run", REPORT_VERSION)).collect();
    let whole = run::merge(shards?).map_err(|(index, cause)| InputError::in_file(paths[index], cause))?;
    reports.on(Event::Finished(&whole));
    reports.ending(&whole)
}
