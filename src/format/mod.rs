//! Text to model and back, one module for each format.

mod dot;
pub mod network;
pub mod yaml;

use std::path::Path;

use crate::model::{Builder, MAX_CELLS, Machine, Spec};
use crate::source::{InputError, Source};
use crate::text::did_you_mean;

/// The most transitions that a file may spell out.
const MAX_TRANSITIONS: usize = 20_000_000;

/// Why a format cannot hold a machine.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Unwritable(pub String);

type Reader = fn(&Source) -> Result<Spec, InputError>;
type Writer = fn(&Machine) -> Result<String, Unwritable>;

const READERS: &[(&str, Reader)] = &[("yaml", yaml::read), ("yml", yaml::read), ("dot", dot::read), ("gv", dot::read)];

const WRITERS: &[(&str, Writer)] = &[("dot", dot::write), ("gv", dot::write)];

/// Reads a specification in the format that its extension names.
pub fn load(path: &Path) -> Result<Spec, InputError> {
    read(&Source::read(path)?)
}

/// [`load`] for text that is already in memory.
pub fn read(source: &Source) -> Result<Spec, InputError> {
    let reader = by_extension(READERS, &source.path, "read")?;
    if source.text.trim().is_empty() {
        return Err(InputError::in_file(&source.path, "the file is empty"));
    }
    reader(source)
}

/// The text of `machine` in the format that the extension of `path` names.
pub fn write(machine: &Machine, path: &Path) -> Result<String, InputError> {
    by_extension(WRITERS, path, "written")?(machine).map_err(|why| InputError::in_file(path, why.0))
}

/// Writes `machine` to `path`, in the format that its extension names. A refusal leaves the file as it was.
pub fn save(machine: &Machine, path: &Path) -> Result<(), InputError> {
    let text = write(machine, path)?;
    std::fs::write(path, text).map_err(|error| InputError::in_file(path, format!("cannot write it: {error}")))
}

fn by_extension<T: Copy>(formats: &[(&str, T)], path: &Path, done: &str) -> Result<T, InputError> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let known = || formats.iter().map(|(known, _)| format!(".{known}"));
    formats.iter().find(|(known, _)| *known == extension).map(|&(_, format)| format).ok_or_else(|| {
        InputError::in_file(path, format!("the extension names no format that can be {done}"))
            .maybe_hint(did_you_mean(&format!(".{extension}"), known()))
            .hint(format!("use one of {}", known().collect::<Vec<_>>().join(" ")))
    })
}

/// The machine that a reader collected, unless it is empty or too large.
fn finish(source: &Source, builder: Builder, notes: Vec<String>) -> Result<Spec, InputError> {
    if builder.transitions.is_empty() {
        return Err(InputError::in_file(&source.path, "the file holds no transitions"));
    }
    if builder.cells() > MAX_CELLS {
        let cause = format!("states times inputs is {}, over the limit of {MAX_CELLS}", builder.cells());
        return Err(InputError::in_file(&source.path, cause));
    }
    let mut spec = Spec::from(builder.build());
    spec.notes = notes;
    Ok(spec)
}
