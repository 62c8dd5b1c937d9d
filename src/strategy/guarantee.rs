//! What a run without a wrong answer proves.

use serde::{Deserialize, Serialize};

/// The default proves nothing, and a run that ends with it is inconclusive.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Guarantee {
    /// Set only where it is proven that *every* deterministic system of at most this many states
    /// that gave the same answers conforms. Fault models and walks leave it out.
    pub max_states: Option<usize>,
    /// What was earned, as a sentence. Without one the run is inconclusive.
    pub claim: Option<String>,
    /// What the claim takes for granted, each a clause such as "the reset works".
    pub assumptions: Vec<String>,
    /// Sentences on what was left unchecked, or on why there is no claim.
    pub notes: Vec<String>,
    /// Where the specification left a choice, what the system did.
    pub choices: Vec<String>,
}

impl Guarantee {
    /// For a complete suite with a reset.
    pub fn complete(max_states: usize) -> Self {
        let states = crate::text::count(max_states, "state");
        let claim = format!("Any deterministic device of at most {states} that answered like this conforms.");
        Self { max_states: Some(max_states), ..Self::claiming(claim) }.assuming(Self::RESET_WORKS)
    }

    pub const RESET_WORKS: &str = "each reset returns the device to its initial state";

    pub fn claiming(claim: impl Into<String>) -> Self {
        Self { claim: Some(claim.into()), ..Self::default() }
    }

    pub fn assuming(mut self, assumption: impl Into<String>) -> Self {
        self.assumptions.push(assumption.into());
        self
    }

    pub fn noting(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }
}
