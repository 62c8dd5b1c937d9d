//! Extended machines: variables, guards, parameters, nested and parallel states, and timeouts.
//!
//! A config is a row of slots: the active child of each compound state, three numbers for each clock, and one value
//! for each variable or element of one.

mod alphabet;
mod chart;
mod domain;
mod expr;
mod goal;
mod rule;
mod template;
mod timer;

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::Arc;

use smallvec::SmallVec;

pub(crate) use alphabet::{Action, Alphabet};
pub(crate) use chart::{Chart, History, ROOT};
pub(crate) use domain::{Domain, Kind, Symbols, Variable};
pub(crate) use expr::{Arithmetic, Comparison, Env, Expr, Place};
pub(crate) use goal::Goal;
pub(crate) use rule::{Body, Effect, Rule, Update};
pub(crate) use template::Template;
pub(crate) use timer::Deadline;

use super::{
    Behaviour, Builder, Config, InputId, MAX_CELLS, Machine, ModelError, Origin, OutputId, Successor, Timing,
    Transition, UnfoldError, unfold,
};

/// The output of a step in which nothing is said.
const SILENCE: &str = "quiet";
/// Stands between the outputs of several transitions that fire in one step.
const SEPARATOR: &str = "; ";
/// The most moves that are spelled out in a table.
const MAX_MOVES: usize = 10_000_000;
/// A machine with an unbounded integer is most likely infinite, so unfolding it is given up sooner.
const MAX_STATES_IF_UNBOUNDED: usize = 20_000;

/// With more variables than this, a state's name leaves out those that have their initial value.
const MAX_NAMED_VARIABLES: usize = 4;

/// A config under construction, which seldom needs the heap.
type Slots = SmallVec<[i64; 32]>;

fn or_silence(said: &str) -> &str {
    if said.is_empty() { SILENCE } else { said }
}

/// A state machine with variables, served lazily as a [`Behaviour`].
#[derive(Debug, Default)]
pub struct Extended {
    pub(crate) name: String,
    pub(crate) file: Arc<str>,
    pub(crate) chart: Chart,
    pub(crate) symbols: Symbols,
    pub(crate) variables: Vec<Arc<Variable>>,
    pub(crate) alphabet: Alphabet,
    pub(crate) initial: Vec<Config>,
    pub(crate) origins: Vec<Origin>,
    pub(crate) timing: Option<Timing>,
}

impl Extended {
    fn mistake(&self, line: u32, cause: impl Into<String>) -> ModelError {
        let origin = Origin { file: self.file.clone(), line, ..Origin::default() };
        ModelError { cause: cause.into(), origin: Some(origin), inputs: Vec::new() }
    }

    /// Whether a config is nothing but one of the written states, and an input nothing but its name.
    pub(crate) fn is_plain(&self) -> bool {
        self.initial[0].len() == 1 && self.chart.is_flat() && self.alphabet.len() == self.alphabet.actions().len()
    }

    /// The table of a plain machine with all of its states, reachable or not.
    pub(crate) fn into_table(self) -> Result<Machine, ModelError> {
        let too_large = |cause| ModelError { cause, origin: None, inputs: Vec::new() };
        let mut builder = Builder::new(&self.name);
        let states = self.chart.children(ROOT);
        if states.len().saturating_mul(self.input_count()) > MAX_CELLS {
            return Err(too_large(format!("its states times its inputs come to more than the limit of {MAX_CELLS}")));
        }
        let mut signature = std::mem::take(builder.signature());
        for input in (0..self.input_count()).map(InputId::new) {
            signature.inputs.intern(&self.input_name(input));
        }
        let mut inputs = Vec::new();
        for (index, &state) in states.iter().enumerate() {
            let source = builder.add_state(self.chart.name(state));
            inputs.clear();
            inputs.extend([state, ROOT].iter().flat_map(|&state| self.chart.rules(state)).map(|(action, _)| *action));
            inputs.sort_unstable();
            inputs.dedup();
            for input in inputs.iter().copied().map(InputId::new) {
                self.successors(&[index as i64], input, &mut |next| {
                    let (output, target) = (signature.outputs.intern(next.output), Machine::state_of(next.target));
                    builder.transitions.push(Transition { source, input, output, target, origin: next.origin });
                })?;
            }
            if builder.transitions.len() > MAX_MOVES {
                return Err(too_large(format!("it spells out more than the limit of {MAX_MOVES} transitions")));
            }
        }
        builder.initial = self.initial.iter().map(|config| Machine::state_of(config)).collect();
        signature.origins = self.origins;
        *builder.signature() = signature;
        Ok(builder.build())
    }

    /// The waiting input that `input` is, counted from 0. Waits come after all other inputs.
    fn wait(&self, input: InputId) -> Option<&(String, std::time::Duration)> {
        self.timing.as_ref()?.waits.get(input.index().checked_sub(self.alphabet.len())?)
    }
}

impl Behaviour for Extended {
    fn name(&self) -> &str {
        &self.name
    }

    fn initial_configs(&self) -> Vec<Config> {
        self.initial.clone()
    }

    fn config_name(&self, state: &[i64]) -> String {
        let mut name = String::with_capacity(32);
        self.chart.describe(state, &mut name);
        let is_terse = self.variables.len() > MAX_NAMED_VARIABLES;
        for variable in &self.variables {
            if !is_terse || state[variable.slots()] != self.initial[0][variable.slots()] {
                let _ = write!(name, " {}=", variable.name);
                variable.show(state, &self.symbols, &mut name);
            }
        }
        name
    }

    fn input_count(&self) -> usize {
        self.alphabet.len() + self.timing.as_ref().map_or(0, |timing| timing.waits.len())
    }

    fn input_name(&self, input: InputId) -> Cow<'_, str> {
        match self.wait(input) {
            Some((name, _)) => name.into(),
            None => self.alphabet.name(input, &self.symbols),
        }
    }

    fn find_input(&self, name: &str) -> Option<InputId> {
        self.alphabet.find(name, &self.symbols).or_else(|| {
            let wait = self.timing.as_ref()?.waits.iter().position(|(wait, _)| wait == name)?;
            Some(InputId::new(self.alphabet.len() + wait))
        })
    }

    fn successors(
        &self,
        state: &[i64],
        input: InputId,
        visit: &mut dyn FnMut(Successor<'_>),
    ) -> Result<(), ModelError> {
        let mut visit = |output: &str, target: &[i64], origin| {
            visit(Successor { output, output_id: OutputId::UNLISTED, target, origin });
        };
        match self.wait(input) {
            Some((_, period)) => self.after_waiting(state, *period, &mut visit),
            None => self.after_input(state, input, &mut visit),
        }
    }

    fn origins(&self) -> &[Origin] {
        &self.origins
    }

    fn timing(&self) -> Option<&Timing> {
        self.timing.as_ref()
    }

    fn tabulate(&self, max_states: usize) -> Result<Machine, UnfoldError> {
        let max_states = max_states.min(MAX_MOVES / self.input_count().max(1));
        let Some(unbounded) = self.variables.iter().find(|variable| variable.domain == Domain::INTEGERS) else {
            return unfold(self, max_states);
        };
        unfold(self, max_states.min(MAX_STATES_IF_UNBOUNDED)).map_err(|error| match error {
            UnfoldError::TooLarge(why) => {
                UnfoldError::TooLarge(format!("`{}` has no range, and {why}", unbounded.name))
            }
            mistake => mistake,
        })
    }
}
