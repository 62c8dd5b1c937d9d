//! Runs a suite that needs a reset, with a [reset word](super::witness) in place of each one.
//!
//! Every test then starts in the same device state, so the suite proves that this state conforms. The device is
//! later in a state that followed it, which conforms too.

use std::sync::Arc;

use super::identifiers::Identifiers;
use super::part::Leg;
use super::walk::{Walk, Word, after, path, take, trace};
use super::witness::Witnesses;
use crate::model::{Machine, StateId};
use crate::strategy::{Action, Oracle, Strategy};
use crate::suite::Bound;
use crate::suite::complete::{self, Method, Options};

/// The most inputs taken from the suite at once.
const BATCH: usize = 1024;

/// A complete suite for the state where `reset` ends, and its oracle.
pub(super) fn suite_after(reset: &Walk<'_>, max_states: usize) -> Option<(Box<dyn Strategy>, Oracle)> {
    let spec = Arc::new(reset.spec.clone().starting_in(&[reset.here()]));
    // The way to the reset word is about as long as a path in a tree of the states.
    let way = (spec.states().len() as f64).log(spec.inputs().len().max(2) as f64) as usize;
    let reset_cost = (reset.len() + way) as u32;
    let options = Options { bound: Bound::MaxStates(max_states), reset_cost, method: Method::Shortest };
    Some((complete::strategy(spec.clone(), options).ok()?, Oracle::new(spec)))
}

pub(super) struct Relay {
    spec: Machine,
    suite: Box<dyn Strategy>,
    /// Where the suite believes that it is.
    oracle: Oracle,
    reset_from: StateId,
    reset: Word,
    must_reset: bool,
    here: StateId,
    opening: Word,
    finished: bool,
}

impl Relay {
    /// `None` if there is no reset word for `max_states`, or no suite.
    pub fn new(spec: &Machine, start: StateId, identifiers: &Identifiers, max_states: usize) -> Option<Self> {
        let mut opening = Walk::from(spec, start);
        let reset = Witnesses::gather(&mut opening, identifiers, max_states)?.reset_word()?;
        let (suite, oracle) = suite_after(&reset, max_states)?;
        Some(Self {
            spec: spec.clone().starting_in(&[reset.here()]),
            suite,
            oracle,
            reset_from: reset.states[0],
            reset: reset.inputs,
            must_reset: true,
            here: opening.here(),
            opening: opening.inputs,
            finished: false,
        })
    }

    fn reset_if_due(&mut self, inputs: &mut Word) {
        if std::mem::take(&mut self.must_reset) {
            let way = path(&self.spec, self.here, |state| state == self.reset_from);
            inputs.extend(way.expect("the machine is strongly connected"));
            inputs.extend(&self.reset);
            self.here = self.spec.initial()[0];
            self.oracle.reset();
        }
    }
}

impl Iterator for Relay {
    type Item = Leg;

    /// The suite is told the specified answers at once, and its guarantee counts when the leg has been answered.
    fn next(&mut self) -> Option<Leg> {
        if self.finished {
            return None;
        }
        let mut inputs = std::mem::take(&mut self.opening);
        while inputs.len() < BATCH && !self.finished {
            match self.suite.next(&self.oracle) {
                Action::Send(input) => {
                    self.reset_if_due(&mut inputs);
                    let next = take(&self.spec, self.here, input);
                    self.oracle.predict(input).expect("a table has no mistakes");
                    self.suite.observe(next.output);
                    inputs.push(input);
                    self.here = next.target;
                }
                Action::Reset => {
                    self.must_reset = true;
                    self.oracle.reset();
                }
                Action::Test(word) => {
                    self.must_reset = true;
                    self.reset_if_due(&mut inputs);
                    self.suite.tested(&trace(&self.spec, self.here, &word));
                    self.here = after(&self.spec, self.here, &word);
                    inputs.extend(word);
                }
                Action::Collect => {}
                Action::Done => self.finished = true,
            }
        }
        Some(Leg { inputs, proves: self.suite.guarantee().max_states })
    }
}
