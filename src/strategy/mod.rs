//! The one interface of everything that chooses inputs, and the one oracle that judges outputs. No I/O.

mod guarantee;
mod listing;
mod oracle;
mod rehearse;

pub use guarantee::Guarantee;
pub use listing::list_tests;
pub use oracle::Oracle;
pub use rehearse::{Rehearsal, rehearse};

use crate::model::{InputId, OutputId};

/// What a strategy wants done next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Send this input now. [`Strategy::observe`] follows. The input must be defined in every possible state.
    Send(InputId),
    /// Go back to the start. It costs nothing if nothing has been sent since the last reset.
    Reset,
    /// Run this word from the start, sometime before the next `Collect` ends: maybe on another job or shard.
    /// It is cut short at an input that the answers have left undefined. A `Send` after it needs a `Reset` first.
    Test(Vec<InputId>),
    /// Finish every `Test` so far. Only when it is asked again may a strategy count them in its guarantee.
    Collect,
    /// Nothing is left. Every `Test` must have been collected.
    Done,
}

/// A plain state machine that chooses inputs. It never judges outputs, and is told only of allowed ones.
pub trait Strategy: Send {
    fn next(&mut self, oracle: &Oracle) -> Action;

    /// The answer to the last `Send`.
    fn observe(&mut self, _output: OutputId) {}

    /// The answers to a `Test`, in any order. Tests that fail, or that another shard runs, are not reported.
    fn tested(&mut self, _trace: &[(InputId, OutputId)]) {}

    /// The last `Send` got a wrong answer. True if the strategy can go on; its next action is then `Reset` or `Done`.
    fn recover(&mut self) -> bool {
        false
    }

    /// What the answers so far prove, provided that none was wrong. A budget may ask at any moment.
    fn guarantee(&self) -> Guarantee;

    /// Roughly how many inputs and resets the whole plan takes, if that is cheap to tell.
    fn estimate(&self) -> Option<f64> {
        None
    }
}

/// Runs a stream of tests that is fixed beforehand, and then claims `earned`.
pub struct Preset<T> {
    tests: T,
    earned: Guarantee,
    progress: Progress,
}

#[derive(PartialEq)]
enum Progress {
    Sending,
    Collecting,
    Finished,
}

impl<T: Iterator<Item = Vec<InputId>> + Send> Preset<T> {
    pub fn new(tests: impl IntoIterator<IntoIter = T>, earned: Guarantee) -> Self {
        Self { tests: tests.into_iter(), earned, progress: Progress::Sending }
    }
}

impl<T: Iterator<Item = Vec<InputId>> + Send> Strategy for Preset<T> {
    fn next(&mut self, _: &Oracle) -> Action {
        if self.progress != Progress::Sending {
            self.progress = Progress::Finished;
            return Action::Done;
        }
        self.tests.next().map(Action::Test).unwrap_or_else(|| {
            self.progress = Progress::Collecting;
            Action::Collect
        })
    }

    fn guarantee(&self) -> Guarantee {
        if self.progress == Progress::Finished { self.earned.clone() } else { Guarantee::default() }
    }
}
