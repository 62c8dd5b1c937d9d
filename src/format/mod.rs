//! Text to model and back, one module for each format.

mod bench;
mod blif;
mod convert;
mod csv;
mod dot;
mod encode;
mod fsm;
mod graphwalker;
mod kiss2;
mod lines;
pub mod network;
pub mod suite;
#[cfg(test)]
mod tests;
pub mod yaml;

use std::path::Path;

pub use convert::{Conversion, ConvertError, Converted, convert};

use crate::draw::Drawing;
use crate::model::{Builder, MAX_CELLS, Machine, Spec, StateId};
use crate::source::{InputError, Source};
use crate::text::did_you_mean;
use encode::Codes;

/// The most transitions that a file may spell out.
const MAX_TRANSITIONS: usize = 20_000_000;

/// Why a format cannot hold a machine.
#[derive(Debug)]
struct Unwritable {
    cause: String,
    /// Other names would make it fit.
    blames_a_name: bool,
}

impl Unwritable {
    fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), blames_a_name: false }
    }

    fn name(format: &str, kind: &str, name: &str, rule: &str) -> Self {
        Self { cause: format!("{format} cannot hold the {kind} `{name}`: {rule}"), blames_a_name: true }
    }
}

type Reader = fn(&Source) -> Result<Spec, InputError>;

#[derive(Clone, Copy)]
enum Output {
    Yaml,
    Dot,
    Kiss2,
    Fsm,
    Picture(fn(&Drawing) -> String),
}

impl Output {
    fn codes(self) -> Codes {
        if matches!(self, Self::Kiss2) { Codes::Bits } else { Codes::Numbers }
    }
}

const READERS: &[(&str, Reader)] = &[
    ("yaml", yaml::read),
    ("yml", yaml::read),
    ("dot", dot::read),
    ("gv", dot::read),
    ("kiss2", kiss2::read),
    ("kiss", kiss2::read),
    ("fsm", fsm::read),
    ("csv", csv::read),
    ("tsv", csv::read),
    ("json", graphwalker::read),
    ("bench", bench::read),
    ("blif", blif::read),
];

const WRITERS: &[(&str, Output)] = &[
    ("yaml", Output::Yaml),
    ("yml", Output::Yaml),
    ("dot", Output::Dot),
    ("gv", Output::Dot),
    ("kiss2", Output::Kiss2),
    ("kiss", Output::Kiss2),
    ("fsm", Output::Fsm),
    ("mmd", Output::Picture(Drawing::mermaid)),
    ("mermaid", Output::Picture(Drawing::mermaid)),
    ("svg", Output::Picture(Drawing::svg)),
];

/// Reads a specification in the format that its extension names.
pub fn load(path: &Path) -> Result<Spec, InputError> {
    read(&Source::read(path)?)
}

/// [`load`] for text that is already in memory.
pub fn read(source: &Source) -> Result<Spec, InputError> {
    let reader = by_extension(READERS, &source.path, "read")?;
    if source.text.trim().is_empty() {
        return Err(InputError::in_file(&source.path, "the file is empty"));
    }
    reader(source)
}

/// The text of `machine` in the format that the extension of `path` names.
pub fn write(machine: &Machine, path: &Path) -> Result<String, InputError> {
    let text = match by_extension(WRITERS, path, "written")? {
        Output::Picture(render) => Ok(render(&Drawing::of_machine(machine))),
        _ if machine.signature().timing.is_some() => {
            Err(Unwritable::new("a table cannot hold this machine's deadlines"))
        }
        _ if machine.signature().output_classes.is_some() || !machine.signature().caveats.is_empty() => Err(
            Unwritable::new("this table only stands in for its specification, and would mean something else as text"),
        ),
        Output::Yaml => match machine.outputs().iter().find(|name| name.is_empty() || name.trim() != *name) {
            Some(name) => {
                Err(Unwritable::name("YAML", "output", name, "it trims outputs, and an empty one is `quiet`"))
            }
            None => Ok(yaml::write(machine)),
        },
        _ if machine.transition_count() == 0 => {
            Err(Unwritable::new("only YAML can hold a machine with no transitions"))
        }
        Output::Dot => dot::write(machine),
        Output::Kiss2 => kiss2::write(machine),
        Output::Fsm => fsm::write(machine),
    };
    text.map_err(|Unwritable { cause, blames_a_name }| {
        let hint = blames_a_name.then(|| "`convert --encode` replaces the names by codes, and lists them".to_owned());
        InputError::in_file(path, cause).maybe_hint(hint)
    })
}

/// Writes `machine` to `path`, in the format that its extension names. A refusal leaves the file as it was.
pub fn save(machine: &Machine, path: &Path) -> Result<(), InputError> {
    store(&write(machine, path)?, path)
}

/// Writes `text` to `path`.
pub fn store(text: &str, path: &Path) -> Result<(), InputError> {
    std::fs::write(path, text).map_err(|error| InputError::in_file(path, format!("cannot write it: {error}")))
}

/// Whether the extension of `path` is that of a format that is read.
pub fn is_readable(path: &Path) -> bool {
    by_extension(READERS, path, "read").is_ok()
}

fn by_extension<T: Copy>(formats: &[(&str, T)], path: &Path, done: &str) -> Result<T, InputError> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let known = || formats.iter().map(|(known, _)| format!(".{known}"));
    formats.iter().find(|(known, _)| *known == extension).map(|&(_, format)| format).ok_or_else(|| {
        InputError::in_file(path, format!("the extension names no format that can be {done}"))
            .maybe_hint(did_you_mean(&format!(".{extension}"), known()))
            .hint(format!("use one of {}", known().collect::<Vec<_>>().join(" ")))
    })
}

/// The machine that a reader collected, unless it is empty or too large.
fn finish(source: &Source, builder: Builder, notes: Vec<String>) -> Result<Spec, InputError> {
    if builder.transitions.is_empty() {
        return Err(InputError::in_file(&source.path, "the file holds no transitions"));
    }
    if builder.cells() > MAX_CELLS {
        let cause = format!("states times inputs is {}, over the limit of {MAX_CELLS}", builder.cells());
        return Err(InputError::in_file(&source.path, cause));
    }
    let mut spec = Spec::from(builder.build());
    spec.notes = notes;
    Ok(spec)
}

/// The initial state, for a format that has one, and that knows a state only by the transitions that mention it.
fn only_initial(format: &str, machine: &Machine) -> Result<StateId, Unwritable> {
    let mut mentioned = vec![false; machine.states().len()];
    for transition in machine.transitions() {
        mentioned[transition.source.index()] = true;
        mentioned[transition.target.index()] = true;
    }
    if let Some(state) = mentioned.iter().position(|mentioned| !mentioned) {
        let name = machine.states().name(StateId::new(state));
        return Err(Unwritable::new(format!("{format} cannot hold the state `{name}`, which has no transitions")));
    }
    match machine.initial() {
        &[initial] => Ok(initial),
        several => {
            Err(Unwritable::new(format!("{format} has one initial state, and this machine has {}", several.len())))
        }
    }
}
