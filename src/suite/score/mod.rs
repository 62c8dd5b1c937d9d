//! Judges anyone's tests: is there a faulty machine that passes them?

mod departure;
mod folding;
mod mutants;
mod posing;
mod survivor;

pub use mutants::Tally;
pub use survivor::{Evidence, Survival, Survivor, survivor};

use mutants::Bench;

use super::{Bound, PlanError};
use crate::model::{InputId, Machine};

/// The work of the exact search, for each bound: about two seconds.
const SEARCH_LIMIT: u64 = 200_000_000;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub bound: Bound,
    /// Without one there is a single test, and conformance is judged where it ends.
    pub has_reset: bool,
    /// Left out: a thousand, or fewer where each takes long.
    pub mutants: Option<usize>,
    pub seed: u64,
}

#[derive(Clone, Debug)]
pub struct Score {
    pub max_states: usize,
    pub tally: Tally,
    /// The highest bound, up to `max_states`, for which the exact search proved the suite complete.
    pub complete_for: Option<usize>,
    /// One with the fewest states that was found. Its states are named after the specified ones.
    pub survivor: Option<Survivor>,
}

impl Score {
    /// `None` if no survivor was found and the exact search gave up.
    pub fn is_complete(&self) -> Option<bool> {
        match self.survivor {
            Some(_) => Some(false),
            None => (self.complete_for == Some(self.max_states)).then_some(true),
        }
    }
}

/// Tries `tests` on seeded mutants of `spec`, and then searches exactly, bound by bound. A test is cut short where the
/// answers leave its next input undefined.
pub fn score(spec: &Machine, tests: &[Vec<InputId>], options: Options) -> Result<Score, PlanError> {
    if !options.has_reset && tests.len() != 1 {
        return Err(PlanError::Invalid(format!("with no reset there is one test, and the suite has {}", tests.len())));
    }
    let spec = &spec.minimized();
    let states = spec.states().len();
    let max_states = match options.bound {
        Bound::MaxStates(bound) if bound > 0 && !(spec.is_deterministic() && spec.is_complete()) => bound,
        bound => bound.states(states)?,
    };
    let mut bench = Bench::new(spec, tests, options);
    let (tally, mut found) = bench.try_mutants(max_states);
    let mut complete_for = None;

    // Where the specification leaves choices, these are the traces of one device only: enough to refute, not to prove.
    let traces = bench.sample_traces();
    let from = spec.initial();
    let evidence = if options.has_reset { Evidence::Tests(&traces) } else { Evidence::Run { trace: &traces[0], from } };
    let below_mutant = found.as_ref().map_or(max_states, |faulty| faulty.machine.states().len() - 1);
    for bound in states.min(max_states)..=below_mutant {
        match survivor(spec, evidence, bound, SEARCH_LIMIT) {
            Survival::Impossible => {
                complete_for = spec.is_deterministic().then_some(bound);
                continue;
            }
            Survival::Found(faulty) => found = Some(faulty.posing_as(spec)),
            Survival::GaveUp => {}
        }
        break;
    }
    Ok(Score { max_states, tally, complete_for, survivor: found })
}
