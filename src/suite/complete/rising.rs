//! The strategy: tests in order of the bound that needs them, with the guarantee raised after each bound.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use super::classic::Classic;
use super::convergence::Convergence;
use super::counting::Level;
use super::estimate::Identification;
use super::overlap::Overlap;
use super::table::Table;
use super::{Method, Options, Prepared, Word, anchored, estimate};
use crate::strategy::{Action, Guarantee, Oracle, Strategy};
use crate::suite::{Bound, PlanError};

/// Up to this size, an estimate works out the identifiers.
const QUICK_STATES: usize = 2_000;

pub struct Rising {
    table: Arc<Table>,
    options: Options,
    bound: usize,
    /// Checking sequences may stand in for resets.
    pub may_anchor: bool,
    /// `None` inside if the words that separate states are too long to find.
    prepared: OnceLock<Option<Arc<Prepared>>>,
    stage: Stage,
    /// The bound that the tests so far reach, and the one that they are known to have passed.
    sent: Option<usize>,
    earned: Option<usize>,
}

enum Stage {
    Unprepared,
    /// The tests for a bound below the last are made longer, if the last bound is to have overlapping tests.
    Counting {
        prepared: Arc<Prepared>,
        level: Level,
        bound: usize,
        overlap: Option<Box<Overlap>>,
    },
    /// The tests for each bound that is left, up to the last.
    Listed(VecDeque<Vec<Word>>),
    Last(Box<dyn Iterator<Item = Word> + Send>),
    Finished,
    GaveUp,
}

fn prepare(table: &Arc<Table>, options: Options) -> Option<Arc<Prepared>> {
    Prepared::new(table.clone(), options.reset_cost).map(Arc::new)
}

impl Rising {
    pub fn new(table: Arc<Table>, options: Options) -> Result<Self, PlanError> {
        let prepared = OnceLock::new();
        let least = match options.bound {
            // One device state can serve for several states of a partial specification.
            Bound::MaxStates(bound) if bound < table.states && !table.complete => {
                let prepared = prepared.get_or_init(|| prepare(&table, options)).as_ref();
                prepared.map_or(bound, |prepared| prepared.cliques.least_bound())
            }
            _ => table.states,
        };
        let bound = options.bound.states(least)?;
        Ok(Self {
            table,
            options,
            bound,
            may_anchor: false,
            prepared,
            stage: Stage::Unprepared,
            sent: None,
            earned: None,
        })
    }

    fn prepared(&self) -> Option<&Arc<Prepared>> {
        self.prepared.get_or_init(|| prepare(&self.table, self.options)).as_ref()
    }

    fn first_stage(&self) -> Option<Stage> {
        let Self { ref table, options, bound, .. } = *self;
        if matches!(options.method, Method::W | Method::Wp) {
            let classic = Classic::new(table.clone(), options.method == Method::Wp);
            return Some(Stage::Last(Box::new(classic.tests(bound - table.states))));
        }
        let prepared = self.prepared()?.clone();
        let least = prepared.cliques.least_bound();
        if options.method == Method::Shortest && least == table.states {
            if let Some(levels) = self.may_anchor.then(|| anchored::levels(&prepared, bound - least)).flatten() {
                return Some(Stage::Listed(levels));
            } else if bound == least {
                return Some(Stage::Last(Box::new(Convergence::new(prepared))));
            }
        }
        Some(self.counting(prepared, least))
    }

    fn counting(&self, prepared: Arc<Prepared>, bound: usize) -> Stage {
        let extra = self.bound.saturating_sub(self.table.states);
        let all_apart = prepared.cliques.least_bound() == self.table.states;
        let overlaps = self.options.method == Method::Shortest
            && all_apart
            && bound + 1 == self.bound
            && Overlap::suits(&self.table, Identification::of(&prepared), extra);
        let overlap = overlaps.then(|| Box::new(Overlap::new(prepared.clone(), extra)));
        Stage::Counting { level: Level::new(prepared.clone(), bound), prepared, bound, overlap }
    }

    /// Goes on from a stage that has no tests left, and returns the bound that it reached.
    fn next_stage(&mut self) -> usize {
        if let Stage::Listed(levels) = &mut self.stage
            && levels.len() > 1
        {
            levels.pop_front();
            return self.bound - levels.len();
        }
        let finished = std::mem::replace(&mut self.stage, Stage::Finished);
        let Stage::Counting { prepared, level, bound, overlap } = finished else { return self.bound };
        if level.exhaustive || bound == self.bound {
            return self.bound;
        }
        self.stage = match overlap {
            Some(overlap) => Stage::Last(overlap),
            None => self.counting(prepared, bound + 1),
        };
        bound
    }
}

impl Strategy for Rising {
    fn next(&mut self, _: &Oracle) -> Action {
        self.earned = self.sent;
        if matches!(self.stage, Stage::Unprepared) {
            self.stage = self.first_stage().unwrap_or(Stage::GaveUp);
        }
        let test = match &mut self.stage {
            Stage::Counting { level, overlap: Some(overlap), .. } => level.next().map(|test| overlap.extend(test)),
            Stage::Counting { level, .. } => level.next(),
            Stage::Listed(levels) => levels[0].pop(),
            Stage::Last(tests) => tests.next(),
            Stage::Unprepared | Stage::Finished | Stage::GaveUp => return Action::Done,
        };
        test.map(Action::Test).unwrap_or_else(|| {
            self.sent = Some(self.next_stage());
            Action::Collect
        })
    }

    fn guarantee(&self) -> Guarantee {
        if matches!(self.stage, Stage::GaveUp) {
            return Guarantee::default()
                .noting("The words that tell the states apart are too long for a complete suite.");
        }
        self.earned.map(Guarantee::complete).unwrap_or_default()
    }

    fn estimate(&self) -> Option<f64> {
        let table = &self.table;
        let prepared = (table.states <= QUICK_STATES).then(|| self.prepared()).flatten();
        let least = prepared.map_or(table.states, |prepared| prepared.cliques.least_bound());
        let identification =
            prepared.map_or_else(|| Identification::guess(table), |prepared| Identification::of(prepared));
        let extra = self.bound.saturating_sub(least);
        let steps = match self.options.method {
            Method::W | Method::Wp => {
                estimate::plain(table, identification, extra) * Identification::guess(table).length.max(1.0)
            }
            Method::Shortest if least == table.states && Overlap::suits(table, identification, extra) => {
                estimate::overlapping(table, identification, extra)
            }
            Method::Shortest | Method::Hsi => estimate::plain(table, identification, extra),
        };
        Some(steps.min(f64::MAX))
    }
}
