//! A specification in another format, or as a picture.

use std::path::Path;
use std::sync::Arc;

use super::encode::encode;
use super::{Output, WRITERS, by_extension, kiss2, write};
use crate::draw::Drawing;
use crate::model::circuit::CubeTable;
use crate::model::{Machine, Spec, Suspect, UnfoldError};
use crate::source::InputError;
use crate::text::list;

#[derive(Clone, Copy, Debug, Default)]
pub struct Conversion {
    /// Drop unreachable states, and merge equivalent ones.
    pub minimize: bool,
    /// Replace all names by numbers, or by bits for KISS2.
    pub encode: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Converted {
    pub text: String,
    /// What each code stands for, where names were encoded.
    pub legend: String,
    /// What the format has no place for.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum ConvertError {
    #[error(transparent)]
    Refused(#[from] InputError),
    #[error(transparent)]
    Unfold(#[from] UnfoldError),
}

/// The text of `spec` in the format that the extension of `path` names.
pub fn convert(spec: &Spec, path: &Path, conversion: Conversion) -> Result<Converted, ConvertError> {
    let output = by_extension(WRITERS, path, "written")?;
    if let Some(table) = spec.behaviour().downcast::<CubeTable>()
        && matches!(output, Output::Kiss2 | Output::Picture(_))
        && !conversion.encode
    {
        let minimal = conversion.minimize.then(|| table.minimized()).transpose()?;
        let table = minimal.as_ref().unwrap_or(table);
        let text = match output {
            Output::Picture(render) => render(&Drawing::of_machine(&table.outline())),
            _ => kiss2::write_cubes(table),
        };
        return Ok(Converted { text, ..Converted::default() });
    }

    let (mut machine, mut legend) = (spec.exact_machine()?, String::new());
    if conversion.minimize {
        machine = Arc::new(machine.minimized());
    }
    if conversion.encode {
        let encoded;
        (encoded, legend) = encode(&machine, output.codes());
        machine = Arc::new(encoded);
    }
    let notes = if matches!(output, Output::Yaml | Output::Picture(_)) { Vec::new() } else { losses(&machine) };
    Ok(Converted { text: write(&machine, path)?, legend, notes })
}

/// What only YAML keeps.
fn losses(machine: &Machine) -> Vec<String> {
    let origins = &machine.signature().origins;
    let mut notes = Vec::new();
    if origins.iter().any(|origin| origin.requirement.is_some() || origin.suspect != Suspect::default()) {
        notes.push("requirements and marks of suspect transitions are left out".to_owned());
    }
    let is_unused = |&input: &_| machine.states().ids().all(|state| machine.moves(state, input).is_empty());
    let unused = list(machine.inputs().ids().filter(is_unused).map(|input| machine.inputs().name(input)));
    if !unused.is_empty() {
        notes.push(format!("inputs that no state defines are left out: {unused}"));
    }
    notes
}
