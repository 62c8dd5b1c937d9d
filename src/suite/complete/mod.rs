//! Complete suites with a reset, for deterministic specifications. `docs/suites.md` gives the arguments.

mod anchored;
mod classic;
mod convergence;
mod counting;
mod distances;
mod estimate;
mod harmonized;
mod overlap;
mod prepared;
mod rising;
mod separator;
mod table;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use self::distances::MAX_PARTIAL_STATES;
use self::prepared::Prepared;
use self::rising::Rising;
use self::table::Table;
use super::{Bound, PlanError};
use crate::model::{InputId, Machine};
use crate::strategy::Strategy;

type Word = Vec<InputId>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    #[default]
    Shortest,
    /// Harmonised identifiers after every path, for where short tests matter more than few.
    Hsi,
    /// For comparison, on complete specifications.
    W,
    /// For comparison, on complete specifications.
    Wp,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub bound: Bound,
    /// What a reset costs, in steps.
    pub reset_cost: u32,
    pub method: Method,
}

/// Tests that every device within the bound fails unless it conforms to deterministic `spec`.
/// They are generated as they are asked for, and are the same on every run.
pub fn strategy(spec: Arc<Machine>, options: Options) -> Result<Box<dyn Strategy>, PlanError> {
    Ok(Box::new(rising(&spec, options)?))
}

/// As [`strategy`], but where resets are dear enough it uses checking sequences, which may build on [`strategy`].
pub fn strategy_sparing_resets(spec: Arc<Machine>, options: Options) -> Result<Box<dyn Strategy>, PlanError> {
    let mut strategy = rising(&spec, options)?;
    strategy.may_anchor = true;
    Ok(Box::new(strategy))
}

fn rising(spec: &Machine, options: Options) -> Result<Rising, PlanError> {
    if !spec.is_deterministic() {
        return Err(PlanError::Invalid("a fixed suite needs a deterministic specification".into()));
    }
    let table = Arc::new(Table::of(spec));
    if !table.complete && matches!(options.method, Method::W | Method::Wp) {
        return Err(PlanError::Invalid("W and Wp need a specification that defines every input in every state".into()));
    }
    if !table.complete && table.states > MAX_PARTIAL_STATES {
        return Err(PlanError::GaveUp(format!(
            "the specification has {} states and leaves inputs undefined; \
             complete suites for such specifications are limited to {MAX_PARTIAL_STATES} states",
            table.states
        )));
    }
    Rising::new(table, options)
}

/// Sorts `words`, and drops each that is a prefix of another.
fn keep_maximal<W: AsRef<[InputId]> + Ord>(words: &mut Vec<W>) {
    words.sort_unstable_by(|a, b| b.cmp(a));
    words.dedup_by(|short, long| long.as_ref().starts_with(short.as_ref()));
    words.reverse();
}
