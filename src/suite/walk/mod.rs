//! Online walks that steer toward what has not been covered.
#![allow(unused_variables)]

use std::sync::Arc;

use super::*;
use crate::model::*;
use crate::strategy::Strategy;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub seed: u64,
    /// How many steps to take. Left out, the walk ends when it finds nothing more to cover.
    pub steps: Option<u64>,
    /// What a reset costs, in steps. With `None` there is no reset.
    pub reset_cost: Option<u32>,
}

pub fn strategy(spec: Arc<dyn Behaviour>, options: Options) -> Result<Box<dyn Strategy>, PlanError> {
    Err(PlanError::Invalid("this kind of suite is not built yet".into()))
}
