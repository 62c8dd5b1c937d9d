//! Networks in YAML.

use crate::model::Spec;
use crate::source::{InputError, Source};

/// Reads a file whose top level has the key `network`.
pub fn read(source: &Source) -> Result<Spec, InputError> {
    Err(InputError::in_file(&source.path, "networks are not read yet"))
}
