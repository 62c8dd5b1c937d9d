//! A report that is written once, at the end, to a file that is opened before the run starts.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::Reporter;
use crate::run::{Event, Report};

pub struct ReportFile {
    path: PathBuf,
    file: File,
    render: fn(&Report) -> io::Result<String>,
}

impl ReportFile {
    /// Empties the file at once, so that a run that is killed leaves no earlier verdict in its place.
    pub fn create(path: &Path, render: fn(&Report) -> io::Result<String>) -> io::Result<Self> {
        let file = make_folder_for(path).and_then(|_| File::create(path)).map_err(|error| unwritable(path, error))?;
        Ok(Self { path: path.to_owned(), file, render })
    }
}

impl Reporter for ReportFile {
    fn on(&mut self, event: Event<'_>) -> io::Result<()> {
        let Event::Finished(report) = event else { return Ok(()) };
        let written = (self.render)(report).and_then(|text| self.file.write_all(text.as_bytes()));
        written.map_err(|error| unwritable(&self.path, error))
    }
}

pub(super) fn make_folder_for(path: &Path) -> io::Result<&Path> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder).map(|()| folder)
}

pub(super) fn unwritable(path: &Path, error: io::Error) -> io::Error {
    io::Error::other(format!("cannot write {}: {error}", path.display()))
}
