//! `gedanken identify`

mod machine;
mod session;
mod state;

use std::path::PathBuf;

use gedanken::run::scenario::{Scenario, is_scenario};

use super::device::DeviceArgs;
use super::synth::question::{Experiment, SearchArgs};
use super::{Abort, Ending, load};
use session::Bench;

/// Say which state a live device is in, drive it into one, or say which of several machines it is
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gedanken identify specs/lock.yaml --serial /dev/ttyUSB0
  gedanken identify specs/lock.yaml --serial /dev/ttyUSB0 --to locked
  gedanken identify specs/irc-dialects/*.yaml --scenario scenarios/ngircd.yaml")]
pub struct Args {
    /// A specification or a scenario; or several, to ask which of them the device is
    #[arg(required = true, value_name = "SPEC")]
    files: Vec<PathBuf>,
    /// Reach the device as this scenario says [default: the first scenario among the files]
    #[arg(long, value_name = "FILE")]
    scenario: Option<PathBuf>,
    /// The experiment to run [default: narrow the starting state as far as can be, then home]
    #[arg(long, value_name = "EXPERIMENT", ignore_case = true)]
    kind: Option<Experiment>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Once one machine is left, check the device against it for this many more inputs
    #[arg(long, value_name = "STEPS", default_value_t = 500, help_heading = "Several machines")]
    confirm: u64,
    /// Let outputs that differ only in letter case or separators tell machines apart
    #[arg(long, help_heading = "Several machines")]
    exact_outputs: bool,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    device: DeviceArgs,
}

pub fn run(args: Args) -> Ending {
    let mut scenario = args.scenario.as_deref().map(Scenario::load).transpose()?;
    let mut specs = Vec::new();
    for file in &args.files {
        let mut path = file.clone();
        if is_scenario(file) {
            let loaded = Scenario::load(file)?;
            path.clone_from(&loaded.specification);
            scenario.get_or_insert(loaded);
        }
        if specs.iter().any(|(earlier, _)| *earlier == path) {
            return Err(Abort::bad_input(format!("{} is given twice", path.display())));
        }
        let spec = load(&path)?;
        specs.push((path, spec));
    }
    if let Some(scenario) = &scenario {
        specs.iter().try_for_each(|(_, spec)| scenario.check(&**spec.behaviour()))?;
    }
    let mut bench = Bench::new(&args, scenario.as_ref());
    let verdict = match &specs[..] {
        [(path, spec)] => state::identify(&args, path, spec, &mut bench),
        _ => machine::identify(&args, &specs, &mut bench),
    };
    bench.report(verdict)
}
