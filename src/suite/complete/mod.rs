//! Complete suites with a reset, for deterministic specifications.

mod classic;
mod counting;

use std::sync::Arc;

use super::{Bound, PlanError};
use crate::model::{InputId, Machine};
use crate::strategy::{Guarantee, Preset, Strategy};

type Word = Vec<InputId>;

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
    let spec = Arc::new(spec.minimized());
    let states = spec.states().len();
    let bound = match options.bound {
        Bound::MaxStates(bound) if !spec.is_complete() => bound,
        bound => bound.states(states)?,
    };
    let earned = Guarantee::complete(bound);
    if spec.is_complete() {
        let tests = classic::Classic::new(spec, options.method != Method::W).tests(bound - states);
        Ok(Box::new(Preset::new(tests, earned)))
    } else {
        Ok(Box::new(Preset::new(counting::tests(&spec, bound), earned)))
    }
}
