//! What the formats made of lines of words share.

use crate::model::Spec;
use crate::model::circuit::Wiring;
use crate::source::{InputError, Source};

/// The lines that hold something, trimmed and without their `#` comments.
pub fn statements(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r'])
        .map(|line| line.split('#').next().unwrap_or_default().trim())
        .filter(|line| !line.is_empty())
}

/// An error about `part`, which is a slice of the text.
pub fn error_at(source: &Source, part: &str, cause: impl Into<String>) -> InputError {
    source.error(source.span_of(part), cause)
}

/// The line, counted from 1, on which the slice `part` begins.
pub fn line_of(source: &Source, part: &str) -> u32 {
    source.line_at(source.span_of(part).start)
}

/// The netlist that a reader collected.
pub fn netlist(source: &Source, wiring: Wiring, notes: Vec<String>) -> Result<Spec, InputError> {
    let netlist = wiring.build(&source.stem()).map_err(|error| match error.signal {
        Some(signal) => error_at(source, signal, error.cause),
        None => InputError::in_file(&source.path, error.cause),
    })?;
    let mut spec = Spec::new(netlist);
    spec.notes = notes;
    Ok(spec)
}
