//! Facts about a connection that decide how its replies are read, such as that it has given a nick.

use indexmap::IndexSet;

use crate::format::yaml::{Text, TextOr};
use crate::run::scenario::layers::Layers;
use crate::source::{InputError, Source};
use crate::text::unknown;

/// One bit for each mark.
pub type Marks = u64;

/// The marks that some input gives.
pub struct Table<'a>(IndexSet<&'a str>);

impl<'a> Table<'a> {
    pub fn read(layers: &'a Layers) -> Result<Self, InputError> {
        let mut names = IndexSet::new();
        for (source, _, rule) in layers.entries(|document| &document.inputs) {
            let TextOr::Map(rule) = rule else { continue };
            for name in rule.marks.keys() {
                if names.insert_full(name.as_str()).0 >= Marks::BITS as usize {
                    return Err(source.error(name.span.clone(), format!("there are more than {} marks", Marks::BITS)));
                }
            }
        }
        Ok(Self(names))
    }

    pub fn set(&self, source: &Source, names: &[Text]) -> Result<Marks, InputError> {
        names.iter().try_fold(0, |marks, name| match self.0.get_index_of(name.as_str()) {
            Some(index) => Ok(marks | 1 << index),
            None => Err(source.error(name.span.clone(), unknown("mark", name, &self.0)).hint("no input gives it")),
        })
    }
}
