//! Turns a specification as it is written into a machine, or says on which line it is wrong.

mod declaration;
mod expression;
mod function;
mod states;
mod syntax;
mod transition;

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::document::Transition;
use super::{Document, Spanned, Text};
use crate::model::extended::{Domain, Extended, ROOT, Variable};
use crate::model::{Behaviour, Config, OriginId, Spec};
use crate::source::{InputError, Source};
use function::Definition;
use states::StateNames;

/// How many operators definitions, loops and lists may expand to, beyond one for each byte of the file.
const MAX_EXPANSION: usize = 2_000_000;

type Compiled<T> = Result<T, InputError>;

#[derive(Clone)]
enum Global<'a> {
    Variable(Arc<Variable>),
    Definition(Rc<Definition<'a>>),
}

struct Compiler<'a> {
    source: &'a Source,
    machine: Extended,
    /// The slots so far, each with its first value.
    start: Vec<i64>,
    states: StateNames,
    types: IndexMap<&'a str, Domain>,
    globals: IndexMap<&'a str, Global<'a>>,
    /// Every name that some type lists.
    values: IndexSet<&'a str>,
    origins: FxHashMap<*const Spanned<Transition>, OriginId>,
    expanding: Vec<Rc<Definition<'a>>>,
    depth: usize,
    budget: usize,
}

/// Compiles a machine that is written in `source`, and is called `name` unless it says otherwise.
/// One without variables, parameters, nested states or timeouts becomes a table, with its unreachable states.
pub fn compile(source: &Source, document: &Document, name: &str) -> Result<Spec, InputError> {
    let name = document.name.as_ref().map_or(name, |name| name).to_owned();
    let compiler = Compiler {
        source,
        machine: Extended { name, file: source.origin(0).file, ..Extended::default() },
        start: Vec::new(),
        states: StateNames::default(),
        types: IndexMap::from([("bool", Domain::Bool), ("int", Domain::INTEGERS)]),
        globals: IndexMap::new(),
        values: IndexSet::new(),
        origins: FxHashMap::default(),
        expanding: Vec::new(),
        depth: 0,
        budget: MAX_EXPANSION + source.text.len(),
    };
    let machine = compiler.machine(document)?;
    let mut notes = Vec::new();
    if machine.timing().is_some_and(|timing| timing.is_cut_short) {
        notes.push("a chain of timeouts is too long to follow, so what lies beyond it is left out".into());
    }
    if machine.find_input("*").is_some() {
        notes.push("`*` is read as the name of one input; for several inputs, list them".into());
    }
    let mut spec = match machine.is_plain() {
        true => Spec::new(machine.into_table().map_err(|error| InputError::of_model(&source.path, &error))?),
        false => Spec::new(machine),
    };
    spec.notes = notes;
    Ok(spec)
}

impl<'a> Compiler<'a> {
    fn machine(mut self, document: &'a Document) -> Compiled<Extended> {
        if let Some(version) = document.version.as_ref().filter(|version| version.value != 1) {
            return Err(self.error(version, format!("this program reads version 1 of the format, not {version}")));
        }
        self.declare_states(document)?;
        let initial: Vec<usize> = document.initial.iter().map(|name| self.state(name)).collect::<Compiled<_>>()?;
        if initial.is_empty() {
            return Err(self.error(&document.initial, "`initial` names no state"));
        }
        self.declare(document)?;
        for written in &document.transitions {
            self.refuse_otherwise(written)?;
            self.transition(written, document)?;
        }

        let Self { source, mut machine, mut start, .. } = self;
        machine.chart.finish(&mut start);
        let configs = initial.into_iter().map(|state| {
            let mut config = Config::from_slice(&start);
            machine.chart.enter(machine.chart.crossing(ROOT, state, &start), state, 0, &mut config);
            config
        });
        machine.initial = configs.collect::<IndexSet<_>>().into_iter().collect();
        machine.choose_waits();
        let mut waits = machine.timing().into_iter().flat_map(|timing| &timing.waits);
        if let Some((wait, _)) = waits.find(|(wait, _)| machine.alphabet.find(wait, &machine.symbols).is_some()) {
            return Err(InputError::in_file(
                &source.path,
                format!("the input `{wait}` is needed to test a timeout; rename it"),
            ));
        }
        Ok(machine)
    }

    fn error<T>(&self, at: &Spanned<T>, cause: impl Into<String>) -> InputError {
        self.source.error(at.span.clone(), cause)
    }

    /// An error about some bytes of a scalar's value. Quotes, escapes and folded lines shift those in the file.
    fn error_within(&self, text: &Text, part: &Range<usize>, cause: impl Into<String>) -> InputError {
        let written = self.source.text.get(text.span.clone()).unwrap_or_default();
        let marked = &text.value[part.clone()];
        let found = written.find(&text.value).map(|at| at + part.start).or_else(|| {
            let earlier = text.value[..part.start].matches(marked).count();
            written.match_indices(marked).nth(earlier).map(|(at, _)| at)
        });
        let start = found.map(|at| text.span.start + at);
        self.source.error(start.map_or(text.span.clone(), |start| start..start + marked.len()), cause)
    }

    fn spend(&mut self, operators: usize, span: &Range<usize>) -> Compiled<()> {
        self.budget = self.budget.checked_sub(operators).ok_or_else(|| {
            let cause = format!("definitions, loops and lists expand past the limit of {MAX_EXPANSION} operators");
            self.source.error(span.clone(), cause)
        })?;
        Ok(())
    }
}
