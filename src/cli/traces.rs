//! Saved traces: what `run` writes for each failure, and `replay` reads.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};

use clap::{ArgMatches, Command, FromArgMatches};
use gedanken::run::{Report, Step};
use serde::{Deserialize, Serialize};

use super::device::DeviceArgs;
use super::{Abort, note};

pub const TRACE_VERSION: u32 = 1;
const DEFAULT_FOLDER: &str = "gedanken-traces";
/// The device options that say which device it is, of which a command takes one.
const TARGETS: [&str; 5] = ["--process", "--tcp", "--tls", "--serial", "--ca-file"];

#[derive(Clone, Serialize, Deserialize)]
pub struct SavedTrace {
    pub version: u32,
    /// The scenario or specification, relative to the folder that `run` was started in.
    pub target: PathBuf,
    /// The device options of that run, with secrets masked.
    pub device: Vec<String>,
    /// The reason of the known deviation that the trace ends with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deviation: Option<String>,
    pub trace: Vec<Step>,
}

/// The device options, and the words that they were given in.
pub struct TypedDevice {
    pub options: DeviceArgs,
    pub words: Vec<String>,
}

fn device_command() -> Command {
    <DeviceArgs as clap::Args>::augment_args(Command::new("saved device options"))
        .no_binary_name(true)
        .args_override_self(true)
}

impl TypedDevice {
    /// These options, with `saved` for those that are not given.
    pub fn over(&self, saved: &[String]) -> Result<Self, Abort> {
        let is_target = |word: &String| TARGETS.contains(&word.split('=').next().unwrap_or_default());
        let retargeted = self.words.iter().any(is_target);
        let words = saved.iter().filter(|word| !(retargeted && is_target(word))).chain(&self.words);
        let parsed = device_command().try_get_matches_from(words).and_then(|matches| Self::from_arg_matches(&matches));
        parsed.map_err(|error| {
            Abort::bad_input(
                error.to_string().lines().next().unwrap_or_default().replace("error:", "in the saved trace:"),
            )
        })
    }
}

impl FromArgMatches for TypedDevice {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let command = device_command();
        let word = |option: &clap::Arg| {
            let value = matches.get_raw(option.get_id().as_str())?.next().map(|value| format!("={}", value.display()));
            Some(format!("--{}{}", option.get_long()?, value.unwrap_or_default()))
        };
        Ok(Self {
            options: DeviceArgs::from_arg_matches(matches)?,
            words: command.get_arguments().filter_map(word).collect(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|updated| *self = updated)
    }
}

impl clap::Args for TypedDevice {
    fn augment_args(command: Command) -> Command {
        DeviceArgs::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        DeviceArgs::augment_args_for_update(command)
    }
}

/// Where the traces of one run go.
pub struct TraceFolder {
    asked: Option<PathBuf>,
    /// Whether traces are saved without being asked for.
    by_default: bool,
    blank: SavedTrace,
}

impl TraceFolder {
    pub fn new(asked: Option<PathBuf>, by_default: bool, target: &Path, device: Vec<String>) -> io::Result<Self> {
        if let Some(folder) = &asked {
            let probe = std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
            probe.map_err(|error| io::Error::other(format!("cannot write in {}: {error}", folder.display())))?;
        }
        let target = target.to_owned();
        let blank = SavedTrace { version: TRACE_VERSION, target, device, deviation: None, trace: Vec::new() };
        Ok(Self { asked, by_default, blank })
    }

    /// Has failures saved as traces of this known deviation.
    pub fn showing(mut self, deviation: Option<String>) -> Self {
        self.blank.deviation = deviation;
        self
    }

    /// Saves each failure, and each known deviation if a folder was asked for, and notes how to replay it.
    pub fn save_all(&self, report: &mut Report) -> io::Result<()> {
        let Some(folder) = self.asked.as_deref().or(self.by_default.then_some(Path::new(DEFAULT_FOLDER))) else {
            return Ok(());
        };
        for failure in &mut report.failures {
            match self.save(folder, &failure.trace, self.blank.deviation.clone()) {
                Ok(command) => failure.replay = Some(command),
                // A folder that nobody asked for must not turn a fail into an error: the report holds the trace too.
                Err(error) if self.asked.is_none() => note(&error.to_string()),
                Err(error) => return Err(error),
            }
        }
        for deviation in
            report.measured.deviations.iter_mut().filter(|seen| self.asked.is_some() && !seen.trace.is_empty())
        {
            deviation.replay = Some(self.save(folder, &deviation.trace, Some(deviation.reason.clone()))?);
        }
        Ok(())
    }

    /// The name comes from the steps, so that the same trace is saved once and no other is overwritten.
    fn save(&self, folder: &Path, trace: &[Step], deviation: Option<String>) -> io::Result<String> {
        let mut digest = DefaultHasher::new();
        (&self.blank.target, &deviation).hash(&mut digest);
        trace.iter().for_each(|step| (&step.input, &step.output).hash(&mut digest));
        let last_input = trace.last().map_or("", |step| &step.input);
        let words: Vec<&str> =
            last_input.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let path = folder.join(format!("{:.40}-{:08x}.json", words.join("-"), digest.finish() as u32));
        let text =
            serde_json::to_string_pretty(&SavedTrace { deviation, trace: trace.to_vec(), ..self.blank.clone() })?;
        let written = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&path, text + "\n"));
        written.map_err(|error| io::Error::other(format!("cannot write {}: {error}", path.display())))?;
        Ok(shell_words::join(["gedanken", "replay", &path.to_string_lossy()]))
    }
}
