//! Which experiments a specification allows, and what testing against it will cost. Each search here is a short one.

use serde::Serialize;

use super::Facts;
use super::facts::Survey;
use crate::experiment::{Effort, Kind, Limits, NotFound, Search};
use crate::model::{Behaviour, Machine, ModelError, Spec};
use crate::strategy::{Action, Oracle, list_tests};
use crate::suite::{self, Faults, Planned, Request, walk};

const LIMITS: Limits = Limits::work(2_000_000);
/// Past this many transitions, no experiment is searched for and no suite is planned.
const MAX_TRANSITIONS: usize = 50_000;
/// A walk is rehearsed for at most this many steps.
const MAX_STEPS: u64 = 5_000_000;

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "answer", rename_all = "snake_case")]
pub enum Existence {
    /// The height of one such test, which may not be the lowest.
    Exists {
        height: usize,
    },
    Absent {
        reason: String,
    },
    /// A short search did not settle it.
    Unknown,
}

/// Adaptive experiments from all reachable states.
#[derive(Clone, Debug, Serialize)]
pub struct Experiments {
    pub homing: Existence,
    pub distinguishing: Existence,
    pub synchronizing: Existence,
}

/// What `run` does by default with a device that has a reset.
#[derive(Clone, Debug, Serialize)]
pub struct Campaign {
    /// Inputs and resets.
    pub steps: f64,
    /// The steps are only a lower bound.
    pub at_least: bool,
    /// It is a walk, and not a suite that is complete for one extra state.
    pub walk: bool,
}

impl Experiments {
    pub(super) fn of(Survey { machine, paths, .. }: &Survey) -> Self {
        let existence = |kind| {
            if machine.transition_count() > MAX_TRANSITIONS {
                return Existence::Unknown;
            }
            let search = Search::among(machine, paths.reached().iter().copied()).limits(LIMITS).effort(Effort::Any);
            match search.adaptive(kind) {
                Ok(test) => Existence::Exists { height: test.height() },
                Err(NotFound::Absent(witness)) => Existence::Absent { reason: witness.to_string() },
                Err(NotFound::GaveUp(_)) => Existence::Unknown,
            }
        };
        let [homing, distinguishing, synchronizing] =
            [Kind::Homing, Kind::Distinguishing, Kind::Synchronizing].map(existence);
        Self { homing, distinguishing, synchronizing }
    }
}

impl Campaign {
    pub(super) fn of_table(spec: &Spec, machine: &Machine, facts: &Facts) -> Option<Self> {
        if let Some(mut tour) = walk::deadlines(machine) {
            let tests = list_tests(&mut *tour, Oracle::new(spec.machine().ok()?.clone()));
            let steps: usize = tests.flatten().map(|test| test.len() + 1).sum();
            return Some(Self { steps: steps as f64, at_least: false, walk: true });
        }
        if machine.timing().is_some() {
            return Self::of_walk(spec, &mut Vec::new()).ok()?;
        }
        let planned = (machine.transition_count() <= MAX_TRANSITIONS).then(|| suite::plan(spec, &Request::default()));
        if let Some(steps) = planned.and_then(|planned| planned.ok()?.strategy.estimate()) {
            return Some(Self { steps: steps.round(), at_least: false, walk: false });
        }
        // Each transition outside a spanning tree may lead to the extra state, so each input must follow it.
        let (states, inputs) = (facts.minimal_states? as f64, machine.inputs().len() as f64);
        Some(Self { steps: (states * (inputs - 1.0) + 1.0) * inputs, at_least: true, walk: false })
    }

    /// Walks the specification against itself, and notes what the walk cannot reach.
    pub(super) fn of_walk(spec: &Spec, notes: &mut Vec<String>) -> Result<Option<Self>, ModelError> {
        let request = Request { faults: Faults::Walk(None), ..Request::default() };
        let Ok(Planned { mut strategy, mut oracle }) = suite::plan(spec, &request) else { return Ok(None) };
        let (mut rng, mut sent, mut steps) = (fastrand::Rng::with_seed(0), Vec::new(), 0);
        while steps < MAX_STEPS {
            match strategy.next(&oracle) {
                Action::Send(input) => {
                    sent.push(input);
                    let answer = oracle.allowed(input).map_err(|mistake| {
                        let inputs = sent.iter().map(|&input| spec.behaviour().input_name(input).into_owned());
                        ModelError { inputs: inputs.collect(), ..mistake }
                    })?;
                    let (answer, _) = rng.choice(answer).unwrap_or_default();
                    let Some(output) = oracle.step(input, &answer)? else { return Ok(None) };
                    strategy.observe(output);
                }
                Action::Reset => {
                    oracle.reset();
                    sent.clear();
                }
                _ => break,
            }
            steps += 1;
        }
        notes.extend(strategy.guarantee().notes);
        Ok(Some(Self { steps: steps as f64, at_least: steps == MAX_STEPS, walk: true }))
    }
}
