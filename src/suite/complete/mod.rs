//! Complete suites with a reset, for deterministic specifications.
#![allow(unused_variables)]

use std::sync::Arc;

use super::*;
use crate::model::*;
use crate::strategy::Strategy;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    #[default]
    Shortest,
    W,
    Wp,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub bound: Bound,
    /// What a reset costs, in steps.
    pub reset_cost: u32,
    pub method: Method,
}

pub fn strategy(spec: Arc<Machine>, options: Options) -> Result<Box<dyn Strategy>, PlanError> {
    Err(PlanError::Invalid("this kind of suite is not built yet".into()))
}
