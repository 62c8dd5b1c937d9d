//! The one machine type: a finite Mealy machine in flat tables.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use smallvec::smallvec;

use super::{
    Behaviour, Config, InputId, ModelError, Names, Origin, OriginId, OutputId, StateId, Successor, Timing, UnfoldError,
};

/// An output, and the state that follows it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Move {
    pub output: OutputId,
    pub target: StateId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transition {
    pub source: StateId,
    pub input: InputId,
    pub output: OutputId,
    pub target: StateId,
    pub origin: OriginId,
}

/// Says which output a device's text is, in a machine whose outputs each stand for several texts.
pub trait OutputClasses: fmt::Debug + Send + Sync {
    fn class_of(&self, seen: &str) -> Option<OutputId>;
}

/// All that describes a machine besides its states and moves. Machines derived from one another share it.
#[derive(Clone, Debug, Default)]
pub struct Signature {
    pub name: String,
    pub inputs: Names<InputId>,
    pub outputs: Names<OutputId>,
    pub origins: Vec<Origin>,
    pub timing: Option<Timing>,
    pub output_classes: Option<Arc<dyn OutputClasses>>,
    /// How the table falls short of the text that it came from. Every guarantee repeats these.
    pub caveats: Vec<String>,
}

/// A Mealy machine that may be partial, nondeterministic and non-observable, with a set of initial states.
#[derive(Clone, Debug)]
pub struct Machine {
    pub(super) signature: Arc<Signature>,
    pub(super) states: Names<StateId>,
    pub(super) initial: Vec<StateId>,
    pub(super) width: usize,
    /// Where each cell's moves begin, and one more for the end. A cell is `state * width + input`.
    pub(super) starts: Vec<u32>,
    pub(super) moves: Vec<Move>,
    pub(super) move_origins: Vec<OriginId>,
}

impl Machine {
    pub fn signature(&self) -> &Arc<Signature> {
        &self.signature
    }

    pub fn states(&self) -> &Names<StateId> {
        &self.states
    }

    pub fn inputs(&self) -> &Names<InputId> {
        &self.signature.inputs
    }

    pub fn outputs(&self) -> &Names<OutputId> {
        &self.signature.outputs
    }

    /// Sorted, and never empty.
    pub fn initial(&self) -> &[StateId] {
        &self.initial
    }

    pub fn transition_count(&self) -> usize {
        self.moves.len()
    }

    #[inline]
    fn cell(&self, state: StateId, input: InputId) -> Range<usize> {
        let cell = state.index() * self.width + input.index();
        self.starts[cell] as usize..self.starts[cell + 1] as usize
    }

    /// The distinct moves of a cell, sorted by output and then target. Empty where the input is undefined.
    #[inline]
    pub fn moves(&self, state: StateId, input: InputId) -> &[Move] {
        &self.moves[self.cell(state, input)]
    }

    /// The moves of all of a state's cells.
    #[inline]
    pub fn moves_from(&self, state: StateId) -> &[Move] {
        let row = state.index() * self.width;
        &self.moves[self.starts[row] as usize..self.starts[row + self.width] as usize]
    }

    /// The first move of a cell, which in a deterministic machine is the only one.
    #[inline]
    pub fn step(&self, state: StateId, input: InputId) -> Option<Move> {
        self.moves(state, input).first().copied()
    }

    /// The moves of a cell, each with its origin.
    pub fn transitions_on(&self, source: StateId, input: InputId) -> impl Iterator<Item = Transition> {
        self.cell(source, input).map(move |at| {
            let Move { output, target } = self.moves[at];
            Transition { source, input, output, target, origin: self.move_origins[at] }
        })
    }

    pub fn transitions_from(&self, source: StateId) -> impl Iterator<Item = Transition> {
        self.inputs().ids().flat_map(move |input| self.transitions_on(source, input))
    }

    pub fn transitions(&self) -> impl Iterator<Item = Transition> {
        self.states.ids().flat_map(|source| self.transitions_from(source))
    }

    pub fn origin(&self, id: OriginId) -> Option<&Origin> {
        self.signature.origins.get(id.index())
    }

    /// The output that a device's text stands for.
    pub fn find_output(&self, seen: &str) -> Option<OutputId> {
        match &self.signature.output_classes {
            Some(classes) => classes.class_of(seen),
            None => self.outputs().find(seen),
        }
    }

    fn cells(&self) -> impl Iterator<Item = &[Move]> {
        self.starts.windows(2).map(|ends| &self.moves[ends[0] as usize..ends[1] as usize])
    }

    /// One initial state, and at most one move in each cell.
    pub fn is_deterministic(&self) -> bool {
        self.initial.len() == 1 && self.cells().all(|moves| moves.len() <= 1)
    }

    /// State, input and output fix the next state.
    pub fn is_observable(&self) -> bool {
        self.cells().all(|moves| moves.windows(2).all(|pair| pair[0].output != pair[1].output))
    }

    /// Every state defines every input.
    pub fn is_complete(&self) -> bool {
        self.cells().all(|moves| !moves.is_empty())
    }

    /// The same machine, started elsewhere.
    pub fn starting_in(mut self, initial: &[StateId]) -> Machine {
        assert!(!initial.is_empty(), "a machine needs an initial state");
        self.initial = initial.to_vec();
        self.initial.sort_unstable();
        self.initial.dedup();
        self
    }

    /// The state that a config of this machine stands for.
    #[inline]
    pub fn state_of(config: &[i64]) -> StateId {
        StateId(config[0] as u32)
    }

    pub fn config_of(state: StateId) -> Config {
        smallvec![i64::from(state.0)]
    }
}

impl Behaviour for Machine {
    fn name(&self) -> &str {
        &self.signature.name
    }

    fn initial_configs(&self) -> Vec<Config> {
        self.initial.iter().copied().map(Self::config_of).collect()
    }

    fn config_name(&self, state: &[i64]) -> String {
        self.states.name(Self::state_of(state)).to_owned()
    }

    fn input_count(&self) -> usize {
        self.width
    }

    fn input_name(&self, input: InputId) -> Cow<'_, str> {
        self.inputs().name(input).into()
    }

    fn find_input(&self, name: &str) -> Option<InputId> {
        self.inputs().find(name)
    }

    fn successors(
        &self,
        state: &[i64],
        input: InputId,
        visit: &mut dyn FnMut(Successor<'_>),
    ) -> Result<(), ModelError> {
        for Transition { output, target, origin, .. } in self.transitions_on(Self::state_of(state), input) {
            let target = &[i64::from(target.0)];
            visit(Successor { output: self.outputs().name(output), output_id: output, target, origin });
        }
        Ok(())
    }

    fn origins(&self) -> &[Origin] {
        &self.signature.origins
    }

    fn matches(&self, allowed: &str, seen: &str) -> bool {
        match &self.signature.output_classes {
            Some(classes) => classes.class_of(seen).is_some_and(|class| self.outputs().name(class) == allowed),
            None => allowed == seen,
        }
    }

    fn timing(&self) -> Option<&Timing> {
        self.signature.timing.as_ref()
    }

    fn table_signature(&self) -> Option<&Signature> {
        Some(&self.signature)
    }

    fn tabulate(&self, _max_states: usize) -> Result<Machine, UnfoldError> {
        Ok(self.clone())
    }
}
