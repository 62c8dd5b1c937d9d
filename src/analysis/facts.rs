//! The counts and properties of a finite machine.

use serde::Serialize;

use crate::model::circuit::CubeTable;
use crate::model::minimize::Classes;
use crate::model::{Behaviour, Components, Machine, Paths};

#[derive(Clone, Debug, Serialize)]
pub struct Facts {
    pub states: usize,
    pub transitions: u64,
    pub deterministic: bool,
    pub observable: bool,
    pub complete: bool,
    pub strongly_connected: bool,
    /// Of the reachable part, for a complete deterministic machine.
    pub minimal_states: Option<usize>,
}

/// What several parts of the analysis need, computed once.
pub(super) struct Survey<'a> {
    pub machine: &'a Machine,
    pub paths: Paths,
    pub components: Components,
    pub classes: Classes,
}

impl<'a> Survey<'a> {
    pub fn of(machine: &'a Machine) -> Self {
        let paths = Paths::from(machine, machine.initial());
        Self { machine, paths, components: Components::of(machine), classes: Classes::of(machine) }
    }
}

impl Facts {
    pub(super) fn of(behaviour: &dyn Behaviour, Survey { machine, paths, components, classes }: &Survey) -> Self {
        let (deterministic, complete) = (machine.is_deterministic(), machine.is_complete());
        let mut is_reached = vec![false; classes.count()];
        paths.reached().iter().for_each(|&state| is_reached[classes.containing(state)] = true);
        Self {
            states: machine.states().len(),
            transitions: behaviour.downcast().map_or(machine.transition_count() as u64, CubeTable::transition_count),
            deterministic,
            observable: machine.is_observable(),
            complete,
            strongly_connected: components.count() == 1,
            minimal_states: (deterministic && complete).then(|| is_reached.iter().filter(|&&reached| reached).count()),
        }
    }
}
