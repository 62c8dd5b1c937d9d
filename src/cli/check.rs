//! `gedanken check`

use std::path::PathBuf;

use super::{Ending, Exit, load_machine, print_json};

/// Validates a specification, and says what kind of machine it is
#[derive(clap::Args)]
pub struct Args {
    spec: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Ending {
    let machine = load_machine(&args.spec)?;
    print_json(&serde_json::json!({
        "states": machine.states().len(),
        "inputs": machine.inputs().len(),
        "transitions": machine.transition_count(),
        "deterministic": machine.is_deterministic(),
        "observable": machine.is_observable(),
        "complete": machine.is_complete(),
        "strongly_connected": machine.is_strongly_connected(),
        "initial": machine.initial().iter().map(|&state| machine.states().name(state)).collect::<Vec<_>>(),
    }))?;
    Ok(Exit::Pass)
}
