//! The states of a specification, and the names by which transitions refer to them.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Compiled, Compiler};
use crate::format::yaml::document::{self, State, States, Transition};
use crate::format::yaml::{Document, Spanned, Text, TextOr};
use crate::model::extended::{History, ROOT};
use crate::text::{did_you_mean, unknown};

/// Stands for every state, unless a state is declared with this name.
pub(super) const EVERY: &str = "*";

/// Each way to name a state: its own name, with any number of the states around it before it, as in `on.busy`.
#[derive(Default)]
pub(super) struct StateNames(IndexMap<Box<str>, Meanings, FxBuildHasher>);

#[derive(Default)]
struct Meanings {
    states: SmallVec<[usize; 1]>,
    /// The state of which this is the whole path.
    exact: Option<usize>,
}

impl StateNames {
    pub fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn find(&self, name: &str) -> Result<usize, String> {
        match self.0.get(name) {
            None => Err(unknown("state", name, self.0.keys())),
            Some(Meanings { exact: Some(state), .. }) => Ok(*state),
            Some(Meanings { states, .. }) if states.len() == 1 => Ok(states[0]),
            Some(_) => {
                Err(format!("several states are called `{name}`; write the one around it first: `outer.{name}`"))
            }
        }
    }
}

impl<'a> Compiler<'a> {
    pub fn declare_states(&mut self, document: &'a Document) -> Compiled<()> {
        match &document.states {
            Some(states) => self.add_children(ROOT, states)?,
            None => {
                self.add_mentioned(&document.transitions)?;
                // A transition from every state may be all that an initial state has, unless its name looks mistyped.
                let everywhere = |from: &[Text]| from.iter().any(|name| name.value == EVERY);
                let has_star =
                    document.transitions.iter().any(|written| written.from.as_deref().is_none_or(everywhere));
                let is_new =
                    |name: &&Text| has_star && (name.len() < 3 || did_you_mean(name, self.states.0.keys()).is_none());
                for name in document.initial.iter().filter(is_new).collect::<Vec<_>>() {
                    self.mention(name)?;
                }
            }
        }
        self.machine.chart.place_states(&mut self.start);
        Ok(())
    }

    pub fn state(&self, name: &Text) -> Compiled<usize> {
        self.states.find(name).map_err(|cause| self.error(name, cause))
    }

    fn add_mentioned(&mut self, transitions: &[Spanned<Transition>]) -> Compiled<()> {
        for written in transitions {
            for name in written.from.iter().chain(&written.to).flat_map(|names| &names.0) {
                self.mention(name)?;
            }
            written.cases.iter().chain(&written.either).try_for_each(|inner| self.add_mentioned(inner))?;
        }
        Ok(())
    }

    fn mention(&mut self, name: &Text) -> Compiled<()> {
        if name.value != EVERY && !self.states.contains(name) {
            self.add_state(ROOT, name, None)?;
        }
        Ok(())
    }

    fn add_children(&mut self, parent: usize, states: &States) -> Compiled<()> {
        match states {
            TextOr::Text(names) => names.iter().try_for_each(|name| self.add_state(parent, name, None)),
            TextOr::Map(states) => {
                states.iter().try_for_each(|(name, inside)| self.add_state(parent, name, inside.as_ref()))
            }
        }
    }

    fn add_state(&mut self, parent: usize, name: &Text, inside: Option<&State>) -> Compiled<()> {
        let State { states, initial, parallel, history } =
            inside.unwrap_or(&State { states: None, initial: None, parallel: None, history: None });
        let kept = match history {
            None => History::None,
            Some(document::History::Shallow) => History::Shallow,
            Some(document::History::Deep) => History::Deep,
        };
        let chart = &mut self.machine.chart;
        let state = chart.add_state(parent, name, self.source.line_at(name.span.start), parallel.is_some(), kept);
        let mut path = String::new();
        for outer in chart.lineage(state) {
            path = if outer == state { name.value.clone() } else { format!("{}.{path}", chart.name(outer)) };
            let meanings = self.states.0.entry(path.as_str().into()).or_default();
            meanings.states.push(state);
            if chart.depth(outer) == 1 && meanings.exact.replace(state).is_some() {
                return Err(self.source.error(name.span.clone(), format!("the state `{path}` is listed twice")));
            }
        }
        states.iter().chain(parallel).try_for_each(|inner| self.add_children(state, inner))?;

        let chart = &self.machine.chart;
        let mistake = match (states, parallel) {
            (Some(_), Some(_)) => Some("has both `states` and `parallel`; put one inside the other"),
            (_, Some(_)) if initial.is_some() => Some("starts in all of its regions, so it takes no `initial`"),
            (_, Some(_)) if kept == History::Shallow => Some("has regions; give it deep history, or each its own"),
            _ if chart.children(state).is_empty() && (parallel.is_some() || history.is_some()) => {
                Some("has no states inside")
            }
            _ => None,
        };
        if let Some(mistake) = mistake {
            return Err(self.error(name, format!("`{name}` {mistake}")));
        }
        if let Some(initial) = initial {
            let children = || chart.children(state).iter().copied();
            let missing = || self.error(initial, unknown("state", initial, children().map(|child| chart.name(child))));
            let child = children().find(|&child| chart.name(child) == initial.value).ok_or_else(missing)?;
            self.machine.chart.start_in(child);
        }
        Ok(())
    }
}
