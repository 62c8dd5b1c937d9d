//! Networks in YAML.

mod document;

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use document::Document;

use super::yaml::{self, Text, TextOr};
use crate::model::network::{Component, End, Layout, Mode, Network, Place, Wire, WiringError};
use crate::model::{Machine, Spec, UnfoldError};
use crate::source::{InputError, Source};
use crate::text::unknown;
use document::Kind;

const MAX_COMPONENTS: usize = 1000;
const MAX_NESTING: usize = 32;
const MAX_QUEUE: usize = 1000;

/// Reads a file whose top level has the key `network`.
pub fn read(source: &Source) -> Result<Spec, InputError> {
    Reader::default().network(source)
}

#[derive(Default)]
struct Reader {
    /// The networks that are being read, outermost first.
    open: Vec<PathBuf>,
    /// A file that is used twice is read once.
    loaded: FxHashMap<PathBuf, Arc<Machine>>,
    notes: Vec<String>,
}

impl Reader {
    fn network(&mut self, source: &Source) -> Result<Spec, InputError> {
        let document: Document = yaml::decode(source)?;
        if let Some(version) = document.version.as_ref().filter(|version| version.value != 1) {
            return Err(source.error(version.span.clone(), "the only version of this format is 1"));
        }
        if let Some((name, _)) = document.components.get_index(MAX_COMPONENTS) {
            return Err(source.error(name.span.clone(), format!("a network has at most {MAX_COMPONENTS} components")));
        }
        let mode = mode(source, &document)?;
        let wires = document.wires.iter().flatten().map(|wire| wire_of(source, &document, wire));
        let wires = wires.collect::<Result<_, _>>()?;

        self.open.push(source.path.canonicalize().unwrap_or_else(|_| source.path.clone()));
        let mut components = Vec::new();
        for (name, written) in &document.components {
            if name.is_empty() || name.contains(['.', '>']) || name.trim() != name.value {
                return Err(source.error(name.span.clone(), "a component needs a name with no `.` or `>` in it"));
            }
            let machine = match written {
                TextOr::Text(path) => self.file(source, name, path)?,
                TextOr::Map(inline) => self.table(source, name, yaml::compile(source, inline, name)?)?,
            };
            components.push(Component::new(name, machine));
        }
        self.open.pop();

        let texts = |list: &[Text]| list.iter().map(|text| text.value.clone()).collect();
        for (name, ports) in document.ports.iter().flatten() {
            let component = &mut components[index_of(source, &document, name)?];
            (component.inputs, component.outputs) = (texts(&ports.inputs), texts(&ports.outputs));
        }
        let name = document.name.as_ref().map_or_else(|| source.stem(), |name| name.value.clone());
        let (inputs, outputs) = (document.inputs.as_deref().map(texts), document.outputs.as_deref().map(texts));
        let network = Network::new(Layout { name, mode, components, wires, inputs, outputs });
        let mut spec = Spec::new(network.map_err(|error| located(source, &document, error))?);
        spec.notes = std::mem::take(&mut self.notes);
        Ok(spec)
    }

    fn file(&mut self, source: &Source, name: &Text, written: &Text) -> Result<Arc<Machine>, InputError> {
        let refuse = |cause: String| source.error(written.span.clone(), cause);
        let path = source.resolve(&written.value);
        let identity = path.canonicalize().map_err(|error| refuse(format!("cannot read `{written}`: {error}")))?;
        if let Some(machine) = self.loaded.get(&identity) {
            return Ok(machine.clone());
        } else if !identity.is_file() {
            return Err(refuse(format!("`{written}` is not a file")));
        } else if self.open.contains(&identity) {
            return Err(refuse(format!("the files include each other: `{written}` leads back to this one")));
        } else if self.open.len() >= MAX_NESTING {
            return Err(refuse(format!("networks are nested deeper than the limit of {MAX_NESTING}")));
        }
        let inner = Source::read(&path)?;
        let spec = if is_network(&inner) { self.network(&inner)? } else { super::read(&inner)? };
        let machine = self.table(source, name, spec)?;
        self.loaded.insert(identity, machine.clone());
        Ok(machine)
    }

    fn table(&mut self, source: &Source, name: &Text, spec: Spec) -> Result<Arc<Machine>, InputError> {
        self.notes.extend(spec.notes.iter().map(|note| format!("in `{name}`: {note}")));
        let machine = spec.exact_machine().map_err(|error| match error {
            UnfoldError::Model(error) => InputError::of_model(&source.path, &error),
            UnfoldError::TooLarge(why) => source.error(name.span.clone(), format!("`{name}` is too large: {why}")),
        })?;
        if let Some(finding) = spec.behaviour().downcast::<Network>().and_then(|it| it.findings().ok()?.first()) {
            self.notes.push(format!("in `{name}`: {}; `check` on its own file shows it", finding.flaw));
        }
        Ok(machine)
    }
}

/// Anything that is wrong with the file shows when it is read.
fn is_network(source: &Source) -> bool {
    #[derive(serde::Deserialize)]
    struct Heading {
        network: Option<Text>,
    }
    let extension = source.path.extension().unwrap_or_default().to_ascii_lowercase();
    (extension == "yaml" || extension == "yml") && yaml::decode::<Heading>(source).is_ok_and(|it| it.network.is_some())
}

fn mode(source: &Source, document: &Document) -> Result<Mode, InputError> {
    match (document.network.value, &document.queue) {
        (Kind::Synchronous, None) => Ok(Mode::Synchronous),
        (Kind::Synchronous, Some(queue)) => {
            Err(source.error(queue.span.clone(), "a synchronous network has no queues"))
        }
        (Kind::Asynchronous, Some(queue)) if !(1..=MAX_QUEUE).contains(&queue.value) => {
            Err(source.error(queue.span.clone(), format!("a queue holds from 1 to {MAX_QUEUE} messages")))
        }
        (Kind::Asynchronous, queue) => Ok(Mode::Asynchronous { queue: queue.as_ref().map(|queue| queue.value) }),
    }
}

fn index_of(source: &Source, document: &Document, name: &Text) -> Result<usize, InputError> {
    let unknown = || source.error(name.span.clone(), unknown("component", name, document.components.keys()));
    document.components.get_index_of(name.as_str()).ok_or_else(unknown)
}

fn wire_of(source: &Source, document: &Document, wire: &Text) -> Result<Wire, InputError> {
    let Some((from, to)) = wire.split_once("->") else {
        return Err(source.error(wire.span.clone(), "a wire is written `a.output -> b.input`, or `a -> b`"));
    };
    let end = |text: &str| {
        let (component, name) = text.split_once('.').map_or((text, None), |(component, name)| (component, Some(name)));
        let component = Text { value: component.trim().to_owned(), span: wire.span.clone() };
        Ok(End { component: index_of(source, document, &component)?, name: name.map(|name| name.trim().to_owned()) })
    };
    Ok(Wire { from: end(from)?, to: end(to)? })
}

fn located(source: &Source, document: &Document, WiringError { place, cause }: WiringError) -> InputError {
    let item = |list: Option<&[Text]>, index: usize| Some(list?.get(index)?.span.clone());
    let span = match place {
        Place::Network => None,
        Place::Component(index) => document.components.get_index(index).map(|(name, _)| name.span.clone()),
        Place::Wire(index) => item(document.wires.as_deref(), index),
        Place::Input(index) => item(document.inputs.as_deref(), index),
        Place::Output(index) => item(document.outputs.as_deref(), index),
    };
    source.error(span.unwrap_or_else(|| document.network.span.clone()), cause)
}
