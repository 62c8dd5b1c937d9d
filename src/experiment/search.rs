//! What a caller asks for, and the three answers that it can get.

use std::fmt;

use super::limits::Meter;
use super::{Limit, Limits, Witness};
use crate::model::{Machine, Names, StateId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The outputs tell the final state.
    Homing,
    /// The outputs tell the starting state.
    Distinguishing,
    /// The final state is the same whatever the outputs.
    Synchronizing,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Homing => "homing",
            Self::Distinguishing => "distinguishing",
            Self::Synchronizing => "synchronizing",
        })
    }
}

/// How short an experiment must be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Effort {
    /// The first one found, for a caller that only asks whether there is one.
    Any,
    /// Shortened for about as long again as it took to find. On small machines that gives the shortest.
    #[default]
    Short,
    /// The shortest, or the search gives up.
    Shortest,
}

/// Why a search has no experiment to show.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotFound {
    /// It is proven that none exists.
    #[error("{0}")]
    Absent(Witness),
    /// One may or may not exist.
    #[error(transparent)]
    GaveUp(#[from] Limit),
}

/// Found, proven absent, or gave up at a limit.
pub type Answer<T> = Result<T, NotFound>;

/// The part of a state that an experiment must fix, such as the state of one component of a network.
#[derive(Clone, Debug)]
pub struct Labelling {
    /// The label of each state of the machine, as an id into `names`.
    pub of_state: Vec<StateId>,
    pub names: Names<StateId>,
}

/// A question about a machine of any kind. An experiment never sends an input that a possible state leaves undefined.
#[derive(Clone, Debug)]
pub struct Search<'a> {
    pub(super) machine: &'a Machine,
    /// Sorted, without repeats, and not empty.
    pub(super) from: Vec<StateId>,
    pub(super) labelling: Option<&'a Labelling>,
    pub(super) limits: Limits,
    pub(super) effort: Effort,
}

impl Machine {
    /// Some cell has several moves. Unlike [`is_deterministic`](Self::is_deterministic), it ignores the initial states.
    pub(super) fn has_choices(&self) -> bool {
        self.states().ids().any(|state| self.inputs().ids().any(|input| self.moves(state, input).len() > 1))
    }
}

/// The work that shortening gets, however easy the first experiment was to find.
const LEAST_SHORTENING_WORK: u64 = 1_000_000;

impl<'a> Search<'a> {
    /// From all states, with the default limits and effort.
    pub fn new(machine: &'a Machine) -> Self {
        Self::among(machine, machine.states().ids())
    }

    /// From these states only.
    ///
    /// # Panics
    /// If there are none.
    pub fn among(machine: &'a Machine, states: impl IntoIterator<Item = StateId>) -> Self {
        let mut from: Vec<StateId> = states.into_iter().collect();
        assert!(!from.is_empty(), "an experiment needs a state to start from");
        from.sort_unstable();
        from.dedup();
        Self { machine, from, labelling: None, limits: Limits::default(), effort: Effort::default() }
    }

    /// Only the label of the state is to be fixed, and leaves hold labels in place of states.
    pub fn labelled(self, labelling: &'a Labelling) -> Self {
        assert_eq!(labelling.of_state.len(), self.machine.states().len(), "every state needs a label");
        Self { labelling: Some(labelling), ..self }
    }

    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    pub fn effort(self, effort: Effort) -> Self {
        Self { effort, ..self }
    }

    /// The states that the machine may start in, sorted.
    pub fn starts(&self) -> &[StateId] {
        &self.from
    }

    /// The names of what leaves hold: the labels, or else the states.
    pub fn names(&self) -> &'a Names<StateId> {
        self.labelling.map_or(self.machine.states(), |labelling| &labelling.names)
    }

    #[inline]
    pub fn label(&self, state: StateId) -> StateId {
        self.labelling.map_or(state, |labelling| labelling.of_state[state.index()])
    }

    /// Runs a step that can only shorten what has been found, for as long as the effort asks.
    pub(super) fn shorten(&self, meter: &Meter, step: impl FnOnce() -> Result<(), Limit>) -> Result<(), Limit> {
        match self.effort {
            Effort::Any => {}
            Effort::Short => drop(meter.attempt(LEAST_SHORTENING_WORK + meter.spent(), step)),
            Effort::Shortest => step()?,
        }
        Ok(())
    }
}
