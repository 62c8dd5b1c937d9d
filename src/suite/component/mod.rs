//! Suites for one component of a network, whose other components are taken to be right.
#![allow(unused_variables)]

use super::*;
use crate::model::*;
use crate::strategy::Strategy;

/// Inputs are those of `network.machine()`.
pub fn strategy(
    network: &Spec,
    component: &str,
    bound: Bound,
    reset_cost: u32,
) -> Result<Box<dyn Strategy>, PlanError> {
    Err(PlanError::Invalid("this kind of suite is not built yet".into()))
}
