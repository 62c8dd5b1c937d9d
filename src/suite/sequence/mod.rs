//! Checking sequences: one long word and no reset, for deterministic specifications.
#![allow(unused_variables)]

use std::sync::Arc;

use super::*;
use crate::model::*;
use crate::strategy::Strategy;

/// The strategy homes the device first if the oracle allows more than one state at the start.
pub fn strategy(spec: Arc<Machine>, bound: Bound) -> Result<Box<dyn Strategy>, PlanError> {
    Err(PlanError::Invalid("this kind of suite is not built yet".into()))
}
