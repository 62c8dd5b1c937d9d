//! The JSON report: printed by `--json`, saved as a run goes, and read back by `merge` and `--resume`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

use super::Reporter;
use super::files::{make_folder_for, unwritable};
use crate::run::{Event, Report};
use crate::source::{InputError, Source};

pub fn json(report: &Report) -> io::Result<String> {
    Ok(serde_json::to_string(report)? + "\n")
}

/// Reads JSON that gedanken wrote, which must have a `version` of at most `newest`. `what` names it in errors.
pub fn read_saved<T: DeserializeOwned>(path: &Path, what: &str, newest: u32) -> Result<T, InputError> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }

    let source = Source::read(path)?;
    let refuse = |error: serde_json::Error| {
        let at = source.line_span(error.line() as u32).start + error.column().saturating_sub(1);
        source.error(at..at, format!("this is not {what}: {error}"))
    };
    let Versioned { version } = serde_json::from_str(&source.text).map_err(refuse)?;
    if version > newest {
        let cause = format!("it has format version {version}, and this gedanken reads up to {newest}");
        return Err(InputError::in_file(path, cause).hint("upgrade gedanken"));
    }
    serde_json::from_str(&source.text).map_err(refuse)
}

/// Replaces a file with each snapshot, in one move, so that a kill at any moment leaves a whole report.
pub struct SavedRun {
    path: PathBuf,
}

impl SavedRun {
    pub fn create(path: &Path) -> io::Result<Self> {
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if path.exists() && !path.is_file() {
            return Err(unwritable(&path, io::Error::other("it is not a plain file")));
        }
        Self::draft(&path).map_err(|error| unwritable(&path, error))?;
        Ok(Self { path })
    }

    fn draft(path: &Path) -> io::Result<NamedTempFile> {
        // Made like any other file, so that the user's umask decides who can read it.
        tempfile::Builder::new().make_in(make_folder_for(path)?, |draft| std::fs::File::create_new(draft))
    }

    fn save(&self, report: &Report) -> io::Result<()> {
        let mut draft = Self::draft(&self.path)?;
        draft.write_all(json(report)?.as_bytes())?;
        draft.as_file().sync_data()?;
        draft.persist(&self.path)?;
        Ok(())
    }
}

impl Reporter for SavedRun {
    fn on(&mut self, event: Event<'_>) -> io::Result<()> {
        let (Event::Snapshot(report) | Event::Finished(report)) = event else { return Ok(()) };
        self.save(report).map_err(|error| unwritable(&self.path, error))
    }
}
