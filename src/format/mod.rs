//! Text to model and back, one module for each format.

pub mod network;
pub mod yaml;

use std::path::Path;

use crate::model::Spec;
use crate::source::{InputError, Source};

/// Reads a specification in the format that its extension names.
pub fn load(path: &Path) -> Result<Spec, InputError> {
    yaml::read(&Source::read(path)?)
}
