//! Suites that expose every detectable single stuck-at fault of a netlist.
#![allow(unused_variables)]

use std::sync::Arc;

use super::*;
use crate::model::*;
use crate::strategy::Strategy;

/// Inputs are those of the returned strategy's oracle: `spec` itself, not its table.
pub fn strategy(spec: Arc<dyn Behaviour>) -> Result<Box<dyn Strategy>, PlanError> {
    Err(PlanError::Invalid("this kind of suite is not built yet".into()))
}
