//! Specifications in YAML, and the way that every YAML file is read.

mod compile;
mod decode;
mod document;
#[cfg(test)]
mod tests;
mod tree;
mod values;
mod write;

pub use compile::compile;
pub use decode::decode;
pub use document::Document;
pub use values::{OneOrMany, Spanned, Text, TextOr};
pub use write::write;

use crate::model::Spec;
use crate::source::{InputError, Source};

/// Reads a machine, or a network of them.
pub fn read(source: &Source) -> Result<Spec, InputError> {
    let root = tree::parse(source)?;
    if root.entries().iter().any(|[key, _]| key.text() == Some("network")) {
        return super::network::read(source);
    }
    if let Some([key, _]) = root.entries().iter().find(|[key, _]| key.text() == Some("specification")) {
        let hint = "give this command the file that this key names";
        return Err(source.error(key.span.clone(), "this is a scenario, not a specification").hint(hint));
    }
    let document = decode::from_tree(source, &root)?;
    drop(root);
    compile(source, &document, &source.stem())
}
