//! Specifications in YAML, and the way that every YAML file is read.

mod decode;
mod tree;
mod values;
mod write;

pub use decode::decode;
pub use values::{OneOrMany, Spanned, Text, TextOr};
pub use write::write;

use crate::model::Spec;
use crate::source::{InputError, Source};

pub fn read(source: &Source) -> Result<Spec, InputError> {
    Err(InputError::in_file(&source.path, "YAML is not read yet"))
}
