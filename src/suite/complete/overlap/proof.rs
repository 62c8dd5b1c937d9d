//! Works out what a test proves as it is built. Completeness rests on this file, and on none of the planning.
//!
//! To refute that a row leads to the last extra state and that this state is wrong on an input, suppose both, and
//! follow the device along the test. Until it first goes astray it keeps to states that imitate the right ones. Each
//! [`Visit`] is a step where it may go astray, and tells what happens then. If every earlier visit is exposed, back on
//! track in time, or ruled out by the supposition, the device takes the row from layer 0, and goes astray here. Each
//! rival that dies then is refuted. Only facts that are already in the ledger are used, so no argument is circular.

use std::sync::Arc;

use super::ledger::{ALL_RIVALS, Ledger};
use super::visit::{Survivor, Visit};
use super::walk::Walk;
use crate::model::{InputId, StateId};
use crate::suite::complete::{Prepared, Word};

/// Past this many, the rivals that survive a cell's first visit are not worth their memory.
const REMEMBERED_RIVALS: usize = 512;

pub struct Proof {
    prepared: Arc<Prepared>,
    pub ledger: Ledger,
    pub walk: Walk,
    /// The visits to each state that may still matter, in order.
    visits: Vec<Vec<Visit>>,
    visited: Vec<StateId>,
    /// The states that have visits with live rivals.
    active: Vec<StateId>,
    /// When a rival last died or rejoined, and how much of the test the ledger relies on.
    resolved: usize,
    pub needed: usize,
}

/// What an earlier visit does to the credit for a later one.
#[derive(PartialEq)]
enum Harm {
    None,
    /// It has the same input, so it matters only if the fault is one of its survivors.
    Survivors,
    Total,
}

impl Proof {
    pub fn new(prepared: Arc<Prepared>, depth: usize) -> Self {
        Self {
            ledger: Ledger::new(&prepared.table, depth),
            walk: Walk::new(depth),
            visits: prepared.table.state_ids().map(|_| Vec::new()).collect(),
            visited: Vec::new(),
            active: Vec::new(),
            resolved: 0,
            needed: 0,
            prepared,
        }
    }

    pub fn send(&mut self, input: InputId, intended: bool) {
        let Self { prepared, ledger, walk, visits, active, .. } = self;
        let (state, time) = (walk.state(), walk.now());
        let visit = walk.last_path(ledger, ledger.depth).map(|row| {
            let row = walk.is_grounded(ledger, input).then_some(row);
            let unlisted = match row {
                Some(row) => (!ledger.is_done(row, input)).then(|| ledger.cell(row, input).rivals),
                None => walk.can_reach(ledger, time, ledger.depth, walk.chain(time), &[input]).then_some(ALL_RIVALS),
            };
            let claims = row.is_some() && unlisted.is_some();
            Visit { time, input, row, claims, intended, unlisted, live: Vec::new(), survivors: Vec::new(), clear: 0 }
        });
        walk.push(&prepared.table, input);

        let mut changed = Vec::new();
        active.retain(|&state| {
            let mut live = false;
            for visit in visits[state.index()].iter_mut().filter(|visit| visit.is_live()) {
                if visit.follow(prepared, ledger, walk) {
                    self.resolved = walk.now();
                }
                live |= visit.is_live();
                if !visit.is_live() && changed.last() != Some(&state) {
                    changed.push(state);
                }
            }
            live
        });
        if let Some(visit) = visit.filter(|visit| visit.is_live() || !has_one_chain(walk, time)) {
            if visit.is_live() && !active.contains(&state) {
                active.push(state);
            }
            if let Some(row) = visit.row.filter(|_| visit.claims) {
                let cell = ledger.extended(row, input);
                ledger.cells[cell].claimed = true;
            }
            if visits[state.index()].is_empty() {
                self.visited.push(state);
            }
            visits[state.index()].push(visit);
        }
        changed.into_iter().for_each(|state| self.settle(state));
    }

    /// Ends the test, and returns as much of it as the ledger relies on.
    pub fn finish(&mut self) -> Word {
        for state in std::mem::take(&mut self.visited) {
            for visit in &mut self.visits[state.index()] {
                visit.abandon(&self.prepared, &self.ledger, &self.walk);
            }
            self.settle(state);
            self.visits[state.index()].clear();
        }
        let test = self.walk.inputs[..self.needed].to_vec();
        self.walk.rewind(0);
        self.active.clear();
        (self.resolved, self.needed) = (0, 0);
        test
    }

    /// Credits the visits to `state` up to the first with live rivals.
    fn settle(&mut self, state: StateId) {
        let mut visits = std::mem::take(&mut self.visits[state.index()]);
        let settled = visits.iter().take_while(|visit| !visit.is_live()).count();
        for at in 0..settled {
            if std::mem::take(&mut visits[at].claims) {
                let visit = &visits[at];
                let row = visit.row.expect("only a visit with a row claims a cell");
                let (cell, news) = (self.ledger.extended(row, visit.input), self.credit(visit, row, &visits[..at]));
                let cell = &mut self.ledger.cells[cell];
                cell.claimed = false;
                cell.failures = cell.failures.saturating_add((visit.intended && !news).into());
            }
        }
        let next_start = visits.get(settled).map_or(self.walk.now(), |visit| visit.time) - self.ledger.depth;
        visits.retain(|visit| {
            let over = visit.clear <= next_start || visit.row.is_some_and(|row| self.ledger.is_done(row, visit.input));
            visit.is_live() || visit.claims || !over || !has_one_chain(&self.walk, visit.time)
        });
        self.visits[state.index()] = visits;
    }

    /// True if the ledger learns something.
    fn credit(&mut self, visit: &Visit, row: usize, earlier: &[Visit]) -> bool {
        let cell = self.ledger.extended(row, visit.input);
        let mut survivors = Vec::new();
        for other in earlier {
            match self.harm(other, visit.time, row, visit.input) {
                Harm::None => {}
                Harm::Survivors => survivors.extend(self.astray(other, visit.time)),
                Harm::Total => return false,
            }
        }
        if survivors.len().max(visit.survivors.len()) > REMEMBERED_RIVALS
            && self.ledger.cells[cell].rivals == ALL_RIVALS
        {
            return false;
        }
        survivors.sort_unstable();
        survivors.dedup();
        let (unreliable, mut conditions) = (survivors.len(), Vec::new());
        for &Survivor { origin, awaits, .. } in &visit.survivors {
            match awaits.filter(|_| survivors[..unreliable].binary_search(&origin).is_err()) {
                Some(input) if self.ledger.is_done(row, input) => continue,
                Some(input) => conditions.push((origin, self.ledger.extended(row, input))),
                None => {}
            }
            survivors.push(origin);
        }
        survivors.sort_unstable();
        survivors.dedup();
        let narrowed = self.ledger.narrow(cell, survivors);
        let news = narrowed | (!conditions.is_empty() && self.ledger.defer(cell, &conditions));
        if news {
            self.needed = self.needed.max(self.resolved).max(visit.time + 1);
        }
        news
    }

    /// What `earlier` does to a visit at `time`, supposing that `row` leads to a state that is wrong on `input`.
    #[inline]
    fn harm(&self, earlier: &Visit, time: usize, row: usize, input: InputId) -> Harm {
        let Self { ledger, walk, .. } = self;
        let (start, chain) = (time - ledger.depth, walk.chain(time));
        let same_chain = walk.chain(earlier.time) == chain;
        let refuted = |row| ledger.is_done(row, input) || ledger.is_done(row, earlier.input);
        let harmless = earlier.time > start
            || same_chain && (earlier.clear <= start || earlier.row.is_some_and(refuted))
            || ledger.is_done(row, earlier.input)
            || !walk.can_reach(ledger, earlier.time, ledger.depth, chain, &[input, earlier.input]);
        match harmless {
            true => Harm::None,
            false if same_chain && earlier.input == input => Harm::Survivors,
            false => Harm::Total,
        }
    }

    /// The rivals of `earlier` that are not back on track when the row of a visit at `time` begins.
    fn astray(&self, earlier: &Visit, time: usize) -> impl Iterator<Item = StateId> {
        let start = time - self.ledger.depth;
        earlier.survivors.iter().filter(move |survivor| survivor.clear > start).map(|survivor| survivor.origin)
    }

    /// Whether a visit now can refute all the `wanted` rivals, if the live rivals of earlier visits die.
    pub fn is_promising(&self, row: usize, input: InputId, wanted: impl Fn(StateId) -> bool) -> bool {
        let now = self.walk.now();
        self.visits[self.walk.state().index()].iter().all(|earlier| match self.harm(earlier, now, row, input) {
            Harm::None => true,
            Harm::Survivors => !self.astray(earlier, now).any(&wanted),
            Harm::Total => false,
        })
    }

    /// The visits whose live rivals hold up some credit.
    pub fn unresolved(&self) -> impl Iterator<Item = &Visit> {
        self.active.iter().flat_map(|state| {
            let visits = &self.visits[state.index()];
            let last_claim = visits.iter().rposition(|visit| visit.claims && visit.survivors.is_empty());
            visits[..last_claim.map_or(0, |at| at + 1)].iter().filter(|visit| visit.is_live())
        })
    }
}

/// Whether a device can be in the last extra state at `time` only if the extra states imitate the walk's last states.
/// A walk that repeats no state cannot linger among them.
fn has_one_chain(walk: &Walk, time: usize) -> bool {
    let chain = walk.chain(time);
    chain.iter().enumerate().all(|(at, state)| !chain[..at].contains(state))
}
