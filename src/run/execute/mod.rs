//! The executor: sends what a strategy asks for, and has the oracle judge each answer.

mod dealer;
mod drive;
mod evidence;
mod jobs;
mod meter;
mod pool;
mod probe;
mod session;
mod shrink;
mod tally;
mod timekeeping;

pub use dealer::Dealer;
pub use drive::{Witness, drive};
pub use meter::{Budget, Meter};
pub use pool::Pool;
pub use probe::Bench;
use probe::Probe;
pub use shrink::shrink;
pub use tally::Tally;

use super::{Failure, Incident};
use crate::model::ModelError;

/// Why a test could not go on.
#[derive(Debug)]
pub enum Halt {
    Wrong(Box<Failure>),
    Budget,
    Incident(Box<Incident>),
    Model(Box<ModelError>),
    /// The run cannot judge, for this reason.
    Unsure(String),
    /// The tests that a resumed run skipped are not those that the saved run passed.
    Diverged,
    /// The caller has seen enough failures.
    Enough,
}

impl From<ModelError> for Halt {
    fn from(error: ModelError) -> Self {
        Self::Model(Box::new(error))
    }
}
