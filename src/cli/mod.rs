//! The command line: one file for each command, which parses, calls the library and prints.

mod campaign;
mod check;
mod completions;
mod convert;
mod device;
mod exit;
mod faults;
mod identify;
mod init;
mod merge;
mod replay;
mod reports;
mod run;
mod schema;
mod score;
mod send;
mod simplify;
mod simulate;
mod suite;
mod synth;
mod traces;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;
use gedanken::model::{Machine, Spec};
use gedanken::text::printable;
use tracing_subscriber::EnvFilter;

use exit::{Abort, Ending, Exit};

/// Tests a live system against a state-machine specification, and says what a pass proves
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Log to standard error: -v each test, -vv each line on the wire. RUST_LOG overrides it
    #[arg(short, long, global = true, action = clap::ArgAction::Count, help_heading = "Logging")]
    verbose: u8,
}

#[derive(clap::Subcommand)]
enum Command {
    Run(Box<run::Args>),
    Init(init::Args),
    Send(Box<send::Args>),
    Check(check::Args),
    Simulate(simulate::Args),
    Suite(suite::Args),
    Synth(synth::Args),
    Identify(Box<identify::Args>),
    Score(score::Args),
    Convert(convert::Args),
    Simplify(simplify::Args),
    Replay(Box<replay::Args>),
    Merge(merge::Args),
    Schema(schema::Args),
    Completions(completions::Args),
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let level = ["warn", "gedanken=debug", "gedanken=trace"][usize::from(cli.verbose.min(2))];
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new(level));
    tracing_subscriber::fmt().with_env_filter(filter).with_writer(io::stderr).log_internal_errors(false).init();

    let ending = match cli.command {
        Command::Run(args) => run::run(*args),
        Command::Init(args) => init::run(args),
        Command::Send(args) => send::run(*args),
        Command::Check(args) => check::run(args),
        Command::Simulate(args) => simulate::run(args),
        Command::Suite(args) => suite::run(args),
        Command::Synth(args) => synth::run(args),
        Command::Identify(args) => identify::run(*args),
        Command::Score(args) => score::run(args),
        Command::Convert(args) => convert::run(args),
        Command::Simplify(args) => simplify::run(args),
        Command::Merge(args) => merge::run(args),
        Command::Replay(args) => replay::run(*args),
        Command::Completions(args) => completions::run(args),
        Command::Schema(args) => schema::run(args),
    };
    let exit = ending.unwrap_or_else(|abort| {
        if let Some(message) = abort.message {
            tell(format_args!("error: {message}"));
        }
        abort.exit
    });
    ExitCode::from(exit as u8)
}

/// Writes a line to standard error, which may be closed.
fn tell(line: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Tells the user something beside a command's result.
fn note(text: &str) {
    tell(format_args!("note: {}", printable(text)));
}

/// Loads a specification, and tells the user what of the file is no part of it.
fn load(path: &Path) -> Result<Spec, Abort> {
    let spec = gedanken::format::load(path)?;
    spec.notes.iter().for_each(|text| note(text));
    Ok(spec)
}

/// Loads a specification as a table.
fn load_machine(path: &Path) -> Result<Arc<Machine>, Abort> {
    load(path)?.machine().cloned().map_err(|error| Abort::unfolding(path, error))
}

/// Prints the one object of `--json`.
fn print_json(value: &impl serde::Serialize) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    serde_json::to_writer(&mut out, value)?;
    writeln!(out)?;
    out.flush()
}
