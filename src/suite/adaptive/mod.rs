//! Adaptive testing against specifications that leave choices.
#![allow(unused_variables)]

use std::sync::Arc;

use super::*;
use crate::model::*;
use crate::strategy::Strategy;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Relation {
    /// Every answer is allowed.
    #[default]
    Reduction,
    /// And every allowed answer is seen.
    Equivalence,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub bound: Bound,
    /// What a reset costs, in steps. With `None` there is no reset, and the device starts in any state.
    pub reset_cost: Option<u32>,
    /// How often a test must be repeated for a nondeterministic system to show every answer.
    pub repeat: Option<u32>,
    pub relation: Relation,
}

pub fn strategy(spec: Arc<Machine>, options: Options) -> Result<Box<dyn Strategy>, PlanError> {
    Err(PlanError::Invalid("this kind of suite is not built yet".into()))
}
