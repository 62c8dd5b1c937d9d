//! Picks the strategy that suits a specification and a request, so that the user picks no method.

use std::sync::Arc;

use super::adaptive::Relation;
use super::complete::Method;
use super::faults::FaultModel;
use super::{Bound, PlanError, adaptive, complete, component, faults, replay, sequence, stuck_at, walk};
use crate::model::{Behaviour, Spec, UnfoldError};
use crate::strategy::{Guarantee, Oracle, Strategy};

/// The faults that a suite must expose.
#[derive(Clone, Debug, Default)]
pub enum Faults {
    /// Any at all, within the bound on states.
    #[default]
    BlackBox,
    Model(FaultModel),
    StuckAt,
    /// Any in this component of a network, within the bound on its states.
    Component(String),
    /// None for certain: walk this many steps, or until nothing is left to cover.
    Walk(Option<u64>),
    /// Only the one that this trace showed.
    Replay(replay::Recording),
}

/// Where the system is when testing starts, and whether it can go back there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// In an initial state, with a reset that costs this many steps.
    Reset { cost: u32 },
    /// In an initial state, with no reset.
    Initial,
    /// In any state, with no reset.
    Anywhere,
}

impl Default for Start {
    fn default() -> Self {
        Self::Reset { cost: 1 }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Left out: one extra state with a reset, and none without.
    pub bound: Option<Bound>,
    pub faults: Faults,
    pub start: Start,
    pub method: Method,
    pub repeat: Option<u32>,
    pub relation: Relation,
    pub seed: u64,
    /// The tests are to be shared among jobs or shards, so a few very long ones will not do.
    pub shared: bool,
    /// A step takes less time than planning one away does, so a plain suite ends sooner than a short one.
    pub steps_are_free: bool,
}

/// A strategy, and the oracle whose ids it uses.
pub struct Planned {
    pub strategy: Box<dyn Strategy>,
    pub oracle: Oracle,
}

impl Planned {
    /// The strategy's guarantee, cut down to what the table stands for.
    pub fn guarantee(&self) -> Guarantee {
        let mut guarantee = self.strategy.guarantee();
        let table = self.oracle.behaviour().table_signature();
        if let Some(table) = table.filter(|table| !table.caveats.is_empty() && guarantee.claim.is_some()) {
            guarantee.max_states = None;
            guarantee.assumptions.extend(table.caveats.iter().cloned());
        }
        guarantee
    }
}

pub fn plan(spec: &Spec, request: &Request) -> Result<Planned, PlanError> {
    let reset_cost = match request.start {
        Start::Reset { cost } => Some(cost),
        Start::Initial | Start::Anywhere => None,
    };
    let needed_reset = |what: &str| reset_cost.ok_or_else(|| PlanError::Invalid(format!("{what} needs a reset")));
    let walk = |behaviour: Arc<dyn Behaviour>, steps| {
        walk::strategy(behaviour, walk::Options { seed: request.seed, steps, reset_cost })
    };
    let untabulated = |strategy| Ok(Planned { strategy, oracle: Oracle::new(spec.behaviour().clone()) });
    let located = request.start != Start::Anywhere;

    let machine = match &request.faults {
        Faults::StuckAt => {
            needed_reset("a suite for stuck-at faults")?;
            return untabulated(stuck_at::strategy(spec.behaviour().clone())?);
        }
        Faults::Walk(steps) if located => return untabulated(walk(spec.behaviour().clone(), *steps)?),
        Faults::Replay(recording) if located => return untabulated(replay::strategy(&**spec.behaviour(), recording)?),
        faults => match spec.machine() {
            Ok(machine) => machine.clone(),
            Err(UnfoldError::TooLarge(_))
                if located && request.bound.is_none() && matches!(faults, Faults::BlackBox) =>
            {
                return untabulated(walk(spec.behaviour().clone(), None)?);
            }
            Err(UnfoldError::TooLarge(why)) if !located => {
                return Err(PlanError::GaveUp(format!(
                    "the specification is too large to unfold ({why}), so the device's state cannot be found; \
                     start the device afresh and pass --from-initial, or give it a reset"
                )));
            }
            Err(error) => return Err(error.into()),
        },
    };

    let bound = request.bound.unwrap_or(Bound::Extra(reset_cost.is_some().into()));
    let leaves_choices = !machine.is_deterministic() || request.repeat.is_some();
    let strategy = match &request.faults {
        Faults::Replay(recording) => replay::strategy_from_anywhere(&machine, recording)?,
        Faults::Walk(steps) => walk(machine.clone(), *steps)?,
        Faults::Model(FaultModel::Mutation(_) | FaultModel::Candidates(_) | FaultModel::ChangedFrom(_))
            if !machine.signature().caveats.is_empty() =>
        {
            let cause = "its table holds only some input vectors, so it cannot be compared with another machine";
            return Err(PlanError::Invalid(cause.into()));
        }
        Faults::Model(model) => faults::strategy(machine.clone(), model.clone(), reset_cost)?,
        Faults::Component(name) => component::strategy(spec, name, bound, needed_reset("testing one component")?)?,
        _ if request.method != Method::Shortest && (leaves_choices || reset_cost.is_none()) => {
            return Err(PlanError::Invalid("W and Wp need a deterministic specification and a reset".into()));
        }
        // A complete suite has thousands of waits, each of real seconds, so it is made only when a bound is asked for.
        _ if machine.timing().is_some()
            && request.bound.is_none()
            && request.method == Method::Shortest
            && request.repeat.is_none() =>
        {
            match reset_cost.and_then(|_| walk::deadlines(&machine)) {
                Some(tour) => tour,
                None => walk(machine.clone(), None)?,
            }
        }
        _ if leaves_choices => {
            let Request { repeat, relation, .. } = *request;
            adaptive::strategy(machine.clone(), adaptive::Options { bound, reset_cost, repeat, relation })?
        }
        _ => match reset_cost {
            Some(reset_cost) => {
                let is_hasty = request.steps_are_free && request.method == Method::Shortest;
                let method = if is_hasty { Method::Hsi } else { request.method };
                let options = complete::Options { bound, reset_cost, method };
                let strategy = if request.shared { complete::strategy } else { complete::strategy_sparing_resets };
                strategy(machine.clone(), options)?
            }
            None => sequence::strategy(machine.clone(), bound)?,
        },
    };
    Ok(Planned { strategy, oracle: if located { Oracle::new(machine) } else { Oracle::anywhere(machine) } })
}
