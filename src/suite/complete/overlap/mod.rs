//! The last extra state, checked by long tests whose checks overlap.
//!
//! Let a faulty device of n + k states pass the harmonised tests for n + k - 1. Then it needs all k extra states, as a
//! chain: paths of l inputs from the access words reach exactly one state that shorter paths do not. Every state
//! answers the identifier of one state of the specification, which it *imitates*, and every transition is right,
//! except those of the last extra state. So nearly all of the device is known, and a path to that state can be
//! checked wherever it occurs in a test, by whatever inputs follow.
//!
//! [`ledger`] holds what is left to show, [`proof`] works out what each test shows, and the rest only chooses inputs.

mod cover;
mod ledger;
mod packs;
mod planner;
mod proof;
mod visit;
mod walk;

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use self::planner::{MAX_FAILURES, Planner};
use super::estimate::Identification;
use super::table::Table;
use super::{Prepared, Word};
use crate::model::{InputId, StateId};

/// Limits on the ledger's memory, and on the time that each step takes.
const MAX_CELLS: usize = 1 << 23;
const MAX_DEPTH: usize = 12;
const MAX_STATES: usize = 20_000;
/// Rivals that live long are slow to follow. This limits the inputs of all identifiers, beyond a short one each.
const MAX_IDENTIFIER_INPUTS: f64 = 150_000.0;
const SHORT_IDENTIFIER: f64 = 30.0;
/// The most cells to try on the way to more work.
const ROUTE_TRIALS: usize = 2_000;
/// After this many searches in a row that gain nothing, one is left out; after twice as many, two.
const MISSES_FOR_A_REST: usize = 32;

/// Spaces out a search that keeps gaining nothing, as among the loops of one state with two extra ones.
#[derive(Default)]
struct Backoff {
    misses: usize,
    rest: usize,
}

impl Backoff {
    fn is_due(&mut self) -> bool {
        let due = self.rest == 0;
        self.rest = self.rest.saturating_sub(1);
        due
    }

    fn record(&mut self, gained: bool) {
        self.misses = if gained { 0 } else { self.misses + 1 };
        self.rest = self.misses / MISSES_FOR_A_REST;
    }
}

pub struct Overlap {
    prepared: Arc<Prepared>,
    planner: Planner,
    /// No state before this one has open cells.
    nearest_open: usize,
    /// A test ends after this many steps that prove nothing.
    patience: usize,
    /// Some checks need a reset afterwards, however well they are planned.
    has_dead_ends: bool,
    /// For planning a test that serves several cells.
    planning: Backoff,
}

impl Overlap {
    pub fn suits(table: &Table, identification: Identification, extra: usize) -> bool {
        let identifier_inputs = identification.words * identification.length;
        let cells = || table.width.checked_pow(extra as u32 + 1)?.checked_mul(table.states);
        (1..=MAX_DEPTH).contains(&extra)
            && table.states <= MAX_STATES
            && (identifier_inputs - SHORT_IDENTIFIER) * table.states as f64 <= MAX_IDENTIFIER_INPUTS
            && cells().is_some_and(|cells| cells <= MAX_CELLS)
    }

    pub fn new(prepared: Arc<Prepared>, extra: usize) -> Self {
        let longest = |state| prepared.identifiers.of(state).iter().map(Vec::len).max().unwrap_or(0);
        let trip = prepared.table.state_ids().map(|state| prepared.table.depth(state) + longest(state)).max();
        let patience = 100 + 4 * trip.unwrap_or(0);
        let has_dead_ends = !prepared.table.machine.is_strongly_connected();
        let planner = Planner::new(prepared.clone(), extra);
        Self { prepared, planner, nearest_open: 0, patience, has_dead_ends, planning: Backoff::default() }
    }

    /// Takes credit for a test of the bound below, and makes it longer where that pays.
    pub fn extend(&mut self, test: Word) -> Word {
        test.iter().for_each(|&input| self.planner.proof.send(input, false));
        // Seeking more work saves resets later, but delays the bound below.
        let (length, reset_cost) = (test.len(), self.prepared.reset_cost);
        let saves_resets = self.has_dead_ends || reset_cost > 2 * length;
        self.go_on(length + if saves_resets { length + reset_cost } else { 0 });
        let longer = self.planner.end_test();
        if longer.len() > test.len() { longer } else { test }
    }

    /// Seeks new cells until the test has `length` inputs, and then finishes those that it has begun.
    fn go_on(&mut self, length: usize) {
        self.planner.forget_goals();
        self.planner.packs.tidy();
        let start = self.planner.proof.walk.now();
        while self.planner.proof.walk.now() < start.max(self.planner.proof.needed).min(length) + self.patience {
            let eager = self.planner.proof.walk.now() < length;
            self.planner.drop_hopeless_goals();
            if !self.planner.has_goals() {
                self.planner.adopt_goals();
            }
            if let Some(input) = self.planner.choose(eager) {
                self.planner.send(input);
            } else if let Some(route) = eager.then(|| self.route()).flatten().filter(|route| !route.is_empty()) {
                route.into_iter().for_each(|input| self.planner.send(input));
            } else {
                break;
            }
        }
    }

    fn nearest_open(&mut self) -> Option<StateId> {
        let ledger = &self.planner.proof.ledger;
        self.nearest_open =
            (self.nearest_open..self.prepared.table.states).find(|&state| ledger.leads_to_work(state, 0))?;
        Some(StateId::new(self.nearest_open))
    }

    /// A way to within two inputs of a useful visit, if one is nearer than by a reset.
    fn route(&mut self) -> Option<Word> {
        let prepared = self.prepared.clone();
        let Prepared { table, reset_cost, .. } = &*prepared;
        self.nearest_open()?;
        let (now, mut trials) = (self.planner.proof.walk.now(), ROUTE_TRIALS);
        // A loop can be checked only after an entry that is itself beyond doubt, so both kinds of entry are tried.
        let start = ((self.planner.proof.walk.state(), None), (0, InputId(0), 0));
        let mut reached = IndexMap::<_, _, FxBuildHasher>::from_iter([start]);
        let mut visited = 0;
        while let Some((&(state, _), &(_, _, distance))) = reached.get_index(visited).filter(|_| trials > 0) {
            if self.planner.proof.ledger.leads_to_work(state.index(), 0) && distance <= reset_cost + table.depth(state)
            {
                let path = std::iter::successors(Some(visited), |&at| Some(reached[at].0)).take(distance);
                let mut route: Word = path.map(|at| reached[at].1).collect();
                route.reverse();
                route.iter().for_each(|&input| self.planner.proof.walk.push(table, input));
                let approach = self.approach(state, &mut trials);
                self.planner.proof.walk.rewind(now);
                if let Some(approach) = approach {
                    return Some([route, approach].concat());
                }
            }
            for (input, target) in table.exits(state).filter(|&(_, target)| target != state) {
                let doubtful = self.planner.proof.ledger.leads_to_work(table.cell(state, input), 1);
                reached.entry((target, Some(doubtful))).or_insert((visited, input, distance + 1));
            }
            visited += 1;
        }
        None
    }

    /// All but the last two inputs of a useful visit from `state`, where the walk is.
    fn approach(&mut self, state: StateId, trials: &mut usize) -> Option<Word> {
        let (table, now) = (&self.prepared.table, self.planner.proof.walk.now());
        let cells = self.planner.proof.ledger.open_cells(state, *trials);
        *trials -= cells.len();
        // If the last input is a loop, sending it first shows that the device is not in the last extra state already.
        for with_last_first in [false, true] {
            for &cell in &cells {
                let (_, mut word) = self.planner.proof.ledger.spell(cell);
                let last = word.pop()?;
                if with_last_first {
                    if table.step(state, last).is_none_or(|step| step.target != state) {
                        continue;
                    }
                    word.insert(0, last);
                }
                word.iter().for_each(|&input| self.planner.proof.walk.push(table, input));
                let useful = self.planner.opening(last).is_some();
                self.planner.proof.walk.rewind(now);
                if useful {
                    word.pop();
                    return Some(word);
                }
            }
        }
        None
    }

    /// Refutes rivals of `cell` by a word that the tests of the bound below sent to whichever state imitates them.
    fn harmonised_test(&mut self, cell: usize) -> Word {
        let (Prepared { table, identifiers, .. }, ledger) = (&*self.prepared, &mut self.planner.proof.ledger);
        let (source, path) = ledger.spell(cell);
        let target = table.after(source, &path);
        let mut rivals = ledger.rivals(ledger.cells[cell].rivals, table, target);
        let common = |rival| identifiers.common(table, target, rival).expect("all states can be told apart");
        let longest = rivals.iter().map(|&rival| common(rival)).max_by_key(|word| word.len()).unwrap_or_default();
        rivals.retain(|&rival| !longest.starts_with(common(rival)));
        ledger.narrow(cell, rivals);
        [&table.access(source), &path, longest].concat()
    }
}

impl Iterator for Overlap {
    type Item = Word;

    fn next(&mut self) -> Option<Word> {
        loop {
            let source = self.nearest_open()?;
            let ledger = &self.planner.proof.ledger;
            let cell = ledger
                .open_cells(source, self.prepared.table.width)
                .into_iter()
                .min_by_key(|&cell| ledger.cells[cell].waiting)?;
            if ledger.cells[cell].failures >= MAX_FAILURES {
                let test = self.harmonised_test(cell);
                return Some(self.extend(test));
            }
            self.prepared.table.access(source).into_iter().for_each(|input| self.planner.send(input));
            let (plans, progress) = (self.planning.is_due(), self.planner.proof.ledger.progress);
            if plans {
                self.go_on(self.prepared.longest_test + self.planner.proof.walk.now());
            } else {
                self.planner.proof.ledger.spell(cell).1.into_iter().for_each(|input| self.planner.send(input));
                self.go_on(0);
            }
            let test = self.planner.end_test();
            if plans {
                self.planning.record(self.planner.proof.ledger.progress > progress + 1);
            }
            if !test.is_empty() {
                return Some(test);
            }
            self.planner.proof.ledger.cells[cell].failures = MAX_FAILURES;
        }
    }
}
