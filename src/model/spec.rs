//! A loaded specification, whatever its format.

use std::sync::{Arc, OnceLock};

use super::{Behaviour, Machine, UnfoldError};

/// Past this many states a specification is walked, not unfolded.
pub const MAX_UNFOLDED_STATES: usize = 2_000_000;

/// A behaviour, and its table once someone asks for it.
#[derive(Clone)]
pub struct Spec {
    behaviour: Arc<dyn Behaviour>,
    table: Arc<OnceLock<Result<Arc<Machine>, UnfoldError>>>,
    /// What the file holds that is no part of the machine, for the user to read.
    pub notes: Vec<String>,
}

impl Spec {
    pub fn new(behaviour: impl Behaviour) -> Self {
        Self::shared(Arc::new(behaviour))
    }

    pub fn shared(behaviour: Arc<dyn Behaviour>) -> Self {
        Self { behaviour, table: Arc::default(), notes: Vec::new() }
    }

    pub fn behaviour(&self) -> &Arc<dyn Behaviour> {
        &self.behaviour
    }

    /// The specification as a table, unfolded on first use. Its ids may differ from the behaviour's.
    pub fn machine(&self) -> Result<&Arc<Machine>, UnfoldError> {
        let tabulate = || {
            let any: Arc<dyn std::any::Any + Send + Sync> = self.behaviour.clone();
            any.downcast().or_else(|_| self.behaviour.tabulate(MAX_UNFOLDED_STATES).map(Arc::new))
        };
        self.table.get_or_init(tabulate).as_ref().map_err(Clone::clone)
    }
}

impl From<Machine> for Spec {
    fn from(machine: Machine) -> Self {
        Self::new(machine)
    }
}
