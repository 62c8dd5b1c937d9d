//! Suites for fault models narrower than the black box.
#![allow(unused_variables)]

use std::sync::Arc;

use super::*;
use crate::model::*;
use crate::strategy::Strategy;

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

/// With no `reset_cost` there is no reset, and the device starts in any state.
pub fn strategy(
    spec: Arc<Machine>,
    model: FaultModel,
    reset_cost: Option<u32>,
) -> Result<Box<dyn Strategy>, PlanError> {
    Err(PlanError::Invalid("this kind of suite is not built yet".into()))
}
