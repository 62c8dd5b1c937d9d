//! `gedanken convert`

use std::io::{self, Write};
use std::path::PathBuf;

use gedanken::format::{self, Conversion, ConvertError};

use super::{Abort, Ending, Exit, load, note};

/// Write a specification in another format, or draw it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gedanken convert learned.dot learned.yaml --minimize
  gedanken convert specs/lock.yaml lock.svg
  gedanken convert specs/lock.yaml lock.kiss2 --encode > legend.tsv")]
pub struct Args {
    /// A file in .yaml, .dot, .kiss2, .fsm, .csv, .json (GraphWalker), .bench or .blif
    #[arg(value_name = "IN")]
    from: PathBuf,
    /// A file in .yaml, .dot, .kiss2, .fsm, .mmd (Mermaid) or .svg
    #[arg(value_name = "OUT")]
    to: PathBuf,
    /// Drop unreachable states, and merge equivalent ones
    #[arg(long)]
    minimize: bool,
    /// Replace names by numbers, or by bits for KISS2, and print what each stands for
    #[arg(long)]
    encode: bool,
}

pub fn run(args: Args) -> Ending {
    let spec = load(&args.from)?;
    if args.to.canonicalize().is_ok_and(|to| args.from.canonicalize().is_ok_and(|from| from == to)) {
        let why = "IN and OUT are one file, whose comments and variables would be lost; choose another name";
        return Err(Abort::bad_input(format!("{}: {why}", args.to.display())));
    }
    let conversion = Conversion { minimize: args.minimize, encode: args.encode };
    let converted = format::convert(&spec, &args.to, conversion).map_err(|error| match error {
        ConvertError::Refused(error) => Abort::from(error),
        ConvertError::Unfold(error) => Abort::unfolding(&args.from, error),
    })?;
    converted.notes.iter().for_each(|text| note(text));
    format::store(&converted.text, &args.to)?;
    io::stdout().write_all(converted.legend.as_bytes())?;
    Ok(Exit::Pass)
}
