//! A specification from the end of a set-up onward, over some of its inputs.

use std::borrow::Cow;
use std::sync::Arc;

use crate::model::{Behaviour, Config, InputId, ModelError, Origin, Signature, Successor, Timing};

pub struct Sliced {
    pub name: String,
    pub whole: Arc<dyn Behaviour>,
    pub start: Vec<Config>,
    /// Sorted ids in the whole.
    pub inputs: Vec<InputId>,
}

/// Every state that `input` can lead to, or `None` if one of `states` leaves it undefined.
pub fn after(whole: &dyn Behaviour, states: &[Config], input: InputId) -> Result<Option<Vec<Config>>, ModelError> {
    let mut targets = Vec::new();
    for state in states {
        let before = targets.len();
        whole.successors(state, input, &mut |next| targets.push(Config::from_slice(next.target)))?;
        if targets.len() == before {
            return Ok(None);
        }
    }
    targets.sort_unstable();
    targets.dedup();
    Ok(Some(targets))
}

impl Behaviour for Sliced {
    fn name(&self) -> &str {
        &self.name
    }

    fn initial_configs(&self) -> Vec<Config> {
        self.start.clone()
    }

    fn config_name(&self, state: &[i64]) -> String {
        self.whole.config_name(state)
    }

    fn input_count(&self) -> usize {
        self.inputs.len()
    }

    fn input_name(&self, input: InputId) -> Cow<'_, str> {
        self.whole.input_name(self.inputs[input.index()])
    }

    fn find_input(&self, name: &str) -> Option<InputId> {
        self.inputs.binary_search(&self.whole.find_input(name)?).ok().map(InputId::new)
    }

    fn successors(
        &self,
        state: &[i64],
        input: InputId,
        visit: &mut dyn FnMut(Successor<'_>),
    ) -> Result<(), ModelError> {
        self.whole.successors(state, self.inputs[input.index()], visit)
    }

    fn origins(&self) -> &[Origin] {
        self.whole.origins()
    }

    fn matches(&self, allowed: &str, seen: &str) -> bool {
        self.whole.matches(allowed, seen)
    }

    fn timing(&self) -> Option<&Timing> {
        self.whole.timing()
    }

    fn viewed(&self) -> Option<&Arc<dyn Behaviour>> {
        Some(&self.whole)
    }

    fn table_signature(&self) -> Option<&Signature> {
        self.whole.table_signature()
    }
}
