//! Adaptive testing against specifications that leave choices.
//!
//! A deterministic device conforms exactly if it behaves as some deterministic machine that conforms. So the strategy
//! learns such a machine from the device's own choices, and runs a complete suite for that machine alone. If the suite
//! passes, every device within the bound is that machine wherever the specification defines an input. The guarantee
//! rests on the last suite only: how the machine was guessed affects nothing but the cost.

pub(crate) mod beliefs;
pub(crate) mod choices;
mod kearns_vazirani;
mod reach;
mod record;
mod repetition;
mod resetless;
pub(crate) mod script;
mod steady;
pub(crate) mod submachines;
pub(crate) mod survey;
mod teacher;
#[cfg(test)]
pub(crate) mod tests;

use std::sync::Arc;

use reach::Reach;
use repetition::Questions;
use script::{Script, Sequel};
use teacher::Stop;

use super::{Bound, PlanError, walk};
use crate::model::Machine;
use crate::strategy::{Action, Guarantee, Strategy};

/// The repetitions that [`Relation::Equivalence`] takes if none are given.
pub const DEFAULT_REPEAT: u32 = 10;
/// A device that earns no bound is walked for this many steps for each transition.
const WALK_STEPS_PER_TRANSITION: u64 = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Relation {
    /// Every answer is allowed.
    #[default]
    Reduction,
    /// And every allowed answer is seen.
    Equivalence,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub bound: Bound,
    /// What a reset costs, in steps. With `None` there is no reset, and the device starts in any state.
    pub reset_cost: Option<u32>,
    /// How often a test must be repeated for a nondeterministic system to show every answer.
    pub repeat: Option<u32>,
    pub relation: Relation,
}

/// The oracle must be over `spec`.
pub fn strategy(spec: Arc<Machine>, options: Options) -> Result<Box<dyn Strategy>, PlanError> {
    let Options { bound, reset_cost, repeat, relation } = options;
    let repeat = repeat.or((relation == Relation::Equivalence).then_some(DEFAULT_REPEAT));
    let invalid = |cause: &str| Err(PlanError::Invalid(cause.into()));
    let questions = match repeat {
        _ if bound == Bound::MaxStates(0) => return invalid("a device has at least one state"),
        Some(0) => return invalid("a test must be run at least once"),
        Some(_) if reset_cost.is_none() => return invalid("repeating a test, as equivalence does too, needs a reset"),
        Some(repeat) => Some((Questions::of(&spec)?, repeat)),
        None => None,
    };
    let (rescued, estimated) = (spec.clone(), spec.clone());
    let estimate =
        move || steady::estimate(&estimated, Reach::new(&estimated, bound), reset_cost.filter(|_| repeat.is_none())?);
    let script = Script::new(move |link| async move {
        let tested = match (questions, reset_cost) {
            (Some((questions, repeat)), _) => repetition::test(&link, questions, bound, repeat, relation).await,
            (None, Some(cost)) => steady::test(&link, &spec, Reach::new(&spec, bound), cost).await,
            (None, None) => {
                let reach = Reach::new(&Machine::clone(&spec).starting_in(&link.start()), bound);
                resetless::test(&link, &spec, reach).await
            }
        };
        let (note, sequel): (_, fn(_) -> _) = match tested {
            Ok(()) => return Sequel::None,
            Err(Stop::Unpredictable(note)) => (note, Sequel::Claiming),
            Err(Stop::GaveUp(note)) => (note, Sequel::Searching),
        };
        link.claim(Guarantee::default().noting(note));
        if reset_cost.is_some() {
            link.act(Action::Collect).await;
            link.act(Action::Reset).await;
        }
        wander(spec, reset_cost).map_or(Sequel::None, sequel)
    });
    Ok(Box::new(script.estimated_by(estimate).rescued_by(move || wander(rescued, Some(reset_cost?)).ok())))
}

/// A walk, for a device of which nothing can be proven any more.
pub(crate) fn wander(spec: Arc<Machine>, reset_cost: Option<u32>) -> Result<Box<dyn Strategy>, PlanError> {
    let steps = Some(WALK_STEPS_PER_TRANSITION * (spec.transition_count() as u64).max(100));
    walk::strategy(spec, walk::Options { seed: 1, steps, reset_cost })
}
