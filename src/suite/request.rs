//! What a user asks of a suite.

use crate::model::{ModelError, UnfoldError};

/// How many states the system under test is assumed to have at most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// This many more than the minimal specification.
    Extra(usize),
    MaxStates(usize),
}

impl Bound {
    /// The bound as a number of states, for a specification whose minimal form has `minimal`.
    pub fn states(self, minimal: usize) -> Result<usize, PlanError> {
        match self {
            Self::Extra(extra) => Ok(minimal.saturating_add(extra)),
            Self::MaxStates(states) if states >= minimal => Ok(states),
            Self::MaxStates(states) => Err(PlanError::Invalid(format!(
                "no device of {states} states can conform: the specification needs {minimal}"
            ))),
        }
    }
}

/// Why there is no strategy for a request.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PlanError {
    /// The request makes no sense for this specification.
    #[error("{0}")]
    Invalid(String),
    /// A search hit a limit of time or memory.
    #[error("{0}")]
    GaveUp(String),
    #[error(transparent)]
    Unfold(#[from] UnfoldError),
}

impl From<ModelError> for PlanError {
    fn from(error: ModelError) -> Self {
        Self::Unfold(error.into())
    }
}
