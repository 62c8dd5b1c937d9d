//! Checking sequences: one long word and no reset, for deterministic specifications.
//!
//! `docs/checking-sequences.md` gives the argument for each method. A run is built from these pieces:
//!
//! | module | job |
//! | --- | --- |
//! | `homing`, `route`, `journey` | find the state, pick the components to visit, and state what was earned |
//! | `part` | pick the methods for one strongly connected component |
//! | `identifiers`, `witness` | show that the device has the specified states |
//! | `overlap`, `lookahead`, `proof` | prove every transition, where the device has no extra state |
//! | `relay` | run a suite through a reset word, where it may have |
//! | `de_bruijn` | the same, where it may have twice the states or more |
//! | `exact` | search exhaustively, for tiny machines |

mod de_bruijn;
mod exact;
mod homing;
mod identifiers;
mod journey;
mod lookahead;
mod overlap;
mod part;
mod proof;
mod relay;
mod route;
#[cfg(test)]
mod tests;
mod walk;
mod witness;

use std::sync::Arc;

use homing::Homing;
use journey::Journey;
use part::Goal;
use route::Routes;

use super::{Bound, PlanError};
use crate::experiment::NotFound;
use crate::model::minimize::Minimal;
use crate::model::{Machine, OutputId, Paths, StateId};
use crate::strategy::{Action, Guarantee, Oracle, Strategy};

/// The strategy homes the device first if the oracle allows more than one state at the start.
///
/// Its guarantee has `max_states` only where conformance is proven, from the end of the run onward, for a bound that
/// the specification itself fits.
pub fn strategy(spec: Arc<Machine>, bound: Bound) -> Result<Box<dyn Strategy>, PlanError> {
    if !spec.is_deterministic() {
        return Err(PlanError::Invalid("a checking sequence needs a deterministic specification".into()));
    }
    // The device may be found in a state that the initial one does not reach.
    let everywhere: Vec<StateId> = spec.states().ids().collect();
    let Minimal { machine, images } = Minimal::of(&Machine::clone(&spec).starting_in(&everywhere));
    let images: Vec<StateId> = images.into_iter().flatten().collect();
    let initial = images[spec.initial()[0].index()];
    let minimal = Arc::new(machine.starting_in(&[initial]));

    let states = Paths::from(&minimal, &[initial]).reached().len();
    let goal = match bound {
        Bound::MaxStates(bound) if bound < states && !minimal.is_complete() => Goal { states: bound, extra: 0 },
        bound => Goal { states, extra: bound.states(states)? - states },
    };
    Ok(Box::new(Checker { routes: Routes::of(&minimal), spec: minimal, images, goal, stage: Stage::Unstarted }))
}

struct Checker {
    spec: Arc<Machine>,
    /// The state of the minimal `spec` for each of the oracle's.
    images: Vec<StateId>,
    routes: Routes,
    goal: Goal,
    stage: Stage,
}

enum Stage {
    Unstarted,
    Homing(Homing),
    Lost(NotFound),
    Checking(Box<Journey>),
}

impl Checker {
    fn journey_from(&self, start: StateId) -> Journey {
        Journey::new(self.spec.clone(), start, self.routes.from(start).cloned().collect(), self.goal)
    }
}

impl Strategy for Checker {
    fn next(&mut self, oracle: &Oracle) -> Action {
        loop {
            self.stage = match &mut self.stage {
                Stage::Unstarted => {
                    let possible = oracle.state_ids().map(|state| self.images[state.index()]);
                    Stage::Homing(Homing::new(self.spec.clone(), possible))
                }
                Stage::Homing(homing) => match homing.state() {
                    Some(start) => Stage::Checking(Box::new(self.journey_from(start))),
                    None => match homing.next(&self.routes) {
                        Ok(input) => return Action::Send(input),
                        Err(why) => Stage::Lost(why),
                    },
                },
                Stage::Lost(_) => return Action::Done,
                Stage::Checking(journey) => return journey.next().map_or(Action::Done, Action::Send),
            }
        }
    }

    fn observe(&mut self, output: OutputId) {
        match &mut self.stage {
            Stage::Homing(homing) => homing.observe(output),
            Stage::Checking(journey) => journey.answered(),
            Stage::Unstarted | Stage::Lost(_) => {}
        }
    }

    fn guarantee(&self) -> Guarantee {
        match &self.stage {
            Stage::Checking(journey) => journey.guarantee(),
            Stage::Lost(why) => {
                Guarantee::default().noting(format!("Nothing was checked, because the device cannot be homed: {why}."))
            }
            Stage::Unstarted | Stage::Homing(_) => Guarantee::default(),
        }
    }

    fn estimate(&self) -> Option<f64> {
        self.journey_from(self.spec.initial()[0]).estimate()
    }
}
