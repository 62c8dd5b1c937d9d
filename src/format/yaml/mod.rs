//! Specifications in YAML.

use crate::model::Spec;
use crate::source::{InputError, Source};

pub fn read(source: &Source) -> Result<Spec, InputError> {
    Err(InputError::in_file(&source.path, "YAML is not read yet"))
}
