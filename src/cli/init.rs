//! `gedanken init`

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gedanken::text::printable;

use super::{Abort, Ending, Exit};

const SPEC: &str = "spec.yaml";
const SCENARIO: &str = "scenario.yaml";

/// Write a specification and a scenario to start from
///
/// They pass as they are, with the simulator in place of your device. No file is ever overwritten.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gedanken init tcp
  gedanken init serial tests/board")]
pub struct Args {
    /// How the device is reached
    #[arg(ignore_case = true)]
    kind: Kind,
    /// Where to write spec.yaml and scenario.yaml; made if need be [default: the current folder]
    folder: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// A server on a TCP port
    Tcp,
    /// A program, over its standard input and output
    Process,
    /// A serial port. The stand-in needs socat
    Serial,
}

pub fn run(args: Args) -> Ending {
    let device = match args.kind {
        Kind::Tcp => include_str!("init/tcp.yaml"),
        Kind::Process => include_str!("init/process.yaml"),
        Kind::Serial => include_str!("init/serial.yaml"),
    };
    let folder = args.folder.unwrap_or_default();
    let (spec, scenario) = (folder.join(SPEC), folder.join(SCENARIO));
    if let Some(taken) = [&spec, &scenario].into_iter().find(|path| path.symlink_metadata().is_ok()) {
        let cause = format!("{} exists already, so nothing was written; name another folder", taken.display());
        return Err(Abort::bad_input(cause));
    }
    fs::create_dir_all(&folder).map_err(|error| cannot_write(&folder, &error))?;
    create(&spec, include_str!("init/spec.yaml"))?;
    create(&scenario, &[device, include_str!("init/wire.yaml")].concat())?;

    let (spec, scenario) = (spec.to_string_lossy(), scenario.to_string_lossy());
    let (spec, scenario) = (printable(&spec), printable(&scenario));
    let quoted = shell_words::quote(&scenario);
    let needs = if let Kind::Serial = args.kind { ", which needs socat" } else { "" };
    writeln!(
        io::stdout(),
        "Wrote {spec} and {scenario}. Try them on the stand-in{needs}:

  gedanken run {quoted}
  gedanken send {quoted} coin push

Then describe your device in {spec}, and say how to reach it in {scenario}."
    )?;
    Ok(Exit::Pass)
}

fn create(path: &Path, text: &str) -> Result<(), Abort> {
    let written = File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes()));
    written.map_err(|error| cannot_write(path, &error))
}

fn cannot_write(path: &Path, error: &io::Error) -> Abort {
    Abort::bad_input(format!("cannot write {}: {error}", path.display()))
}
