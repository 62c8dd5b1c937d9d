//! A scenario file and the files that it includes, read as one.

use std::path::Path;

use indexmap::IndexMap;

use super::Document;
use crate::format::yaml::{self, Text};
use crate::source::{InputError, Source};

/// The scenario's own file comes first, and wins.
pub(super) struct Layers(Vec<(Source, Document)>);

impl Layers {
    pub fn read(source: Source) -> Result<Self, InputError> {
        let document = decode(&source)?;
        let mut layers = Vec::new();
        for name in document.include.iter() {
            let included = read_beside(&source, name)?;
            let shared = decode(&included)?;
            if let Some(nested) = shared.include.first() {
                return Err(included.error(nested.span.clone(), "an included file cannot include another"));
            }
            layers.push((included, shared));
        }
        layers.insert(0, (source, document));
        Ok(Self(layers))
    }

    /// A scenario that says nothing, so that every default holds.
    pub fn empty() -> Self {
        Self(vec![(Source::new("", ""), Document::default())])
    }

    /// The first file of which `holds` is true, or else the scenario's own.
    pub fn source_where(&self, holds: impl Fn(&Document) -> bool) -> &Source {
        &self.0.iter().find(|(_, document)| holds(document)).unwrap_or(&self.0[0]).0
    }

    pub fn path(&self) -> &Path {
        &self.0[0].0.path
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Source, &Document)> {
        self.0.iter().map(|(source, document)| (source, document))
    }

    /// The value of a key, with the first file that has it.
    pub fn find<'a, T>(&'a self, key: impl Fn(&'a Document) -> &'a Option<T>) -> Option<(&'a Source, &'a T)> {
        self.iter().find_map(|(source, document)| Some((source, key(document).as_ref()?)))
    }

    pub fn value<T: Copy>(&self, key: impl Fn(&Document) -> &Option<T>) -> Option<T> {
        self.iter().find_map(|(_, document)| *key(document))
    }

    /// The entries of a map in all the files.
    pub fn entries<'a, T: 'a>(
        &'a self,
        key: impl Fn(&'a Document) -> &'a IndexMap<Text, T>,
    ) -> impl Iterator<Item = (&'a Source, &'a Text, &'a T)> {
        self.iter().flat_map(move |(source, document)| key(document).iter().map(move |(k, v)| (source, k, v)))
    }
}

fn decode(source: &Source) -> Result<Document, InputError> {
    let document: Document = yaml::decode(source)?;
    match &document.version {
        Some(version) if version.value != 1 => {
            Err(source.error(version.span.clone(), format!("this gedanken reads version 1, not {version}")))
        }
        _ => Ok(document),
    }
}

/// Reads a file that `source` names. If it is missing, the error points at the name.
pub(super) fn read_beside(source: &Source, name: &Text) -> Result<Source, InputError> {
    Source::read(&existing(source, name)?)
}

pub(super) fn existing(source: &Source, name: &Text) -> Result<std::path::PathBuf, InputError> {
    let path = source.resolve(&name.value);
    if !path.is_file() {
        return Err(source.error(name.span.clone(), format!("there is no file {}", path.display())));
    }
    Ok(path)
}

/// The folder that holds a file, as an absolute path.
pub(super) fn folder_of(source: &Source) -> std::path::PathBuf {
    let folder = source.resolve("").join(".");
    folder.canonicalize().unwrap_or(folder)
}

pub(super) fn regex(source: &Source, text: &Text) -> Result<regex::Regex, InputError> {
    regex::Regex::new(text).map_err(|error| {
        let shown = error.to_string();
        let cause = shown.lines().last().unwrap_or_default().trim_start_matches("error: ");
        source.error(text.span.clone(), format!("this is not a regex: {cause}"))
    })
}
