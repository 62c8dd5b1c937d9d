//! Suites for fault models narrower than the black box.

mod candidates;
mod models;
mod mutation;
mod outputs;
mod postman;
mod sat;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use models::Mutation;

use super::PlanError;
use super::adaptive::beliefs::Word;
use crate::model::Machine;
use crate::strategy::{Guarantee, Oracle, Preset, Strategy, list_tests};
use crate::text::list;

#[derive(Clone, Debug)]
pub enum FaultModel {
    /// Any output may be wrong, and no target is.
    Outputs,
    /// What the specification marks as suspect.
    Suspects,
    /// Any complete deterministic submachine of this one.
    Mutation(Arc<Machine>),
    /// One of these machines, which may be nondeterministic.
    Candidates(Vec<Arc<Machine>>),
    /// Only what differs from this earlier specification.
    ChangedFrom(Arc<Machine>),
}

/// With no `reset_cost` there is no reset, and the device starts in any state that the oracle allows.
pub fn strategy(
    spec: Arc<Machine>,
    model: FaultModel,
    reset_cost: Option<u32>,
) -> Result<Box<dyn Strategy>, PlanError> {
    let mutation = match model {
        FaultModel::Outputs => return Ok(outputs::strategy(spec, reset_cost)),
        FaultModel::Candidates(machines) => return candidates::strategy(spec, &machines, reset_cost),
        FaultModel::Suspects => Mutation::of_suspects(spec)?,
        FaultModel::Mutation(machine) => Mutation::given(spec, &machine)?,
        FaultModel::ChangedFrom(old) => Mutation::of_changes(spec, &old)?,
    };
    mutation::strategy(mutation, reset_cost)
}

fn require_same_inputs(spec: &Machine, other: &Machine, what: &str) -> Result<(), PlanError> {
    let lacking = |one: &Machine, other: &Machine| {
        let names: Vec<_> = one.inputs().iter().filter(|name| other.inputs().find(name).is_none()).collect();
        (!names.is_empty()).then(|| list(names))
    };
    let missing = lacking(spec, other).map(|names| format!("it lacks {names}"));
    let foreign = lacking(other, spec).map(|names| format!("only it has {names}"));
    let causes: Vec<String> = missing.into_iter().chain(foreign).collect();
    if causes.is_empty() {
        return Ok(());
    }
    Err(PlanError::Invalid(format!("{what} has other inputs than the specification: {}", causes.join(", and "))))
}

/// What a strategy sends to a deterministic specification. As fixed tests, jobs and shards can share them.
struct Listed {
    tests: Vec<Word>,
    earned: Guarantee,
}

impl Listed {
    fn of(mut strategy: Box<dyn Strategy>, oracle: Oracle) -> Result<Self, PlanError> {
        let tests = list_tests(&mut *strategy, oracle).collect::<Result<_, _>>()?;
        Ok(Self { tests, earned: strategy.guarantee() })
    }

    fn cost(&self, reset_cost: u32) -> usize {
        self.tests.iter().map(|test| test.len() + reset_cost as usize).sum()
    }

    fn into_strategy(self) -> Box<dyn Strategy> {
        Box::new(Preset::new(self.tests, self.earned))
    }
}
