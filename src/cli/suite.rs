//! `gedanken suite`

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use gedanken::model::{Behaviour, InputId};
use gedanken::strategy::{Guarantee, list_tests};
use gedanken::suite::{self, Request, Start};

use super::faults::FaultArgs;
use super::{Abort, Ending, Exit, load, note};

/// Print a complete test suite, as a JSON array of inputs on each line
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gedanken suite specs/lock.yaml --extra-states 2
  gedanken suite specs/lock.yaml --no-reset")]
pub struct Args {
    spec: PathBuf,
    /// One long test, to start in the initial state
    #[arg(long, conflicts_with = "reset_cost")]
    no_reset: bool,
    #[command(flatten)]
    faults: FaultArgs,
}

/// Past this many steps a suite takes days even at ten thousand steps a second.
const DAYS_OF_STEPS: f64 = 2e9;

pub fn run(args: Args) -> Ending {
    let start = if args.no_reset { Start::Initial } else { Start::Reset { cost: args.faults.reset_cost.unwrap_or(1) } };
    let request = Request { start, ..args.faults.request()? };
    let spec = load(&args.spec)?;
    let planned =
        suite::open_outputs::plan(&spec, &request).transpose().unwrap_or_else(|| suite::plan(&spec, &request));
    let mut planned = planned.map_err(|error| Abort::planning(&args.spec, error))?;
    if let Some(steps) = planned.strategy.estimate().filter(|steps| *steps > DAYS_OF_STEPS) {
        note(&format!("this suite has about {steps:.1e} steps, and would take days to run"));
    }

    let behaviour = planned.oracle.behaviour().clone();
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let mut tests = 0;
    for test in list_tests(&mut *planned.strategy, planned.oracle.clone()) {
        tests += 1;
        let word = test.map_err(|error| Abort::planning(&args.spec, error.into()))?;
        write_test(&mut out, &*behaviour, &word)?;
    }
    out.flush()?;
    let guarantee = planned.guarantee();
    if tests == 0 && guarantee.notes.is_empty() {
        note("the suite is empty, since no input is defined in every initial state");
    }
    for assumption in guarantee.assumptions.iter().filter(|assumption| *assumption != Guarantee::RESET_WORKS) {
        note(&format!("the suite assumes that {assumption}"));
    }
    guarantee.notes.iter().for_each(|text| note(text));
    Ok(if guarantee.claim.is_some() { Exit::Pass } else { Exit::Inconclusive })
}

fn write_test(out: &mut impl Write, behaviour: &dyn Behaviour, word: &[InputId]) -> io::Result<()> {
    let names = word.iter().map(|&input| behaviour.input_name(input));
    serde::Serializer::collect_seq(&mut serde_json::Serializer::new(&mut *out), names)?;
    out.write_all(b"\n")
}
