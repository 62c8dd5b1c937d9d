//! Online walks that steer toward what has not been covered. They claim coverage, and prove nothing beyond it.
//!
//! A walk alternates between errands and roaming. An errand searches the specification for a way to a transition, to
//! one side of a guard's boundary, or to the nearest input that is untried in its state, and follows that way while
//! the device does. Roaming takes the best of a few random inputs: untried here, and of a transition seldom enabled.

mod agenda;
mod coverage;
mod deadlines;
mod search;
mod terrain;
#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::sync::Arc;

use fastrand::Rng;

use super::PlanError;
use crate::model::{Behaviour, Config, InputId, Machine, OutputId};
use crate::strategy::{Action, Guarantee, Oracle, Strategy};
use crate::text::{count, list};
use agenda::{Agenda, Errand, Item};
use coverage::Coverage;
pub use deadlines::deadlines;
use search::{Aim, Route, Search};
use terrain::{Terrain, fingerprint};

/// How many random inputs compete for each step.
const CANDIDATES: usize = 5;
/// The steps of roaming after a goal is first met, and after it is met again.
const TAILS: [u32; 2] = [8, 32];
/// After this many steps with nothing new, the nearest new pair is searched for.
const BOREDOM: u32 = 4;
/// A walk with no set length roams a machine that is no table for this many steps.
const ROAMING_STEPS: u64 = 20_000;
/// Roaming waits for a timeout no more often than this, as each wait costs real time.
const ROAMING_WAITS: u32 = 16;
/// A walk of a set length may search this many moves for each step, after the first million.
const WORK_PER_STEP: u64 = 8;
/// Once the device has left this many routes, no more are planned.
const MAX_DETOURS: u32 = 20_000;
/// The most inputs that are checked before a state counts as a dead end.
const MAX_SCANNED: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub seed: u64,
    /// How many steps to take. Left out, the walk ends when it finds nothing more to cover.
    pub steps: Option<u64>,
    /// What a reset costs, in steps. With `None` there is no reset.
    pub reset_cost: Option<u32>,
}

pub fn strategy(spec: Arc<dyn Behaviour>, options: Options) -> Result<Box<dyn Strategy>, PlanError> {
    if spec.input_count() == 0 {
        return Err(PlanError::Invalid("it has no inputs to send".into()));
    }
    let (coverage, terrain) = (Coverage::new(&*spec), Terrain::new(spec, options.reset_cost.is_some()));
    let agenda = Agenda::new(terrain.goals(), options.steps.is_some());
    let rng = Rng::with_seed(options.seed);
    let (test, totals) = Default::default();
    Ok(Box::new(Walk { terrain, coverage, agenda, options, rng, test, totals, pairs: Pairs::Left }))
}

struct Walk {
    terrain: Terrain,
    coverage: Coverage,
    agenda: Agenda,
    options: Options,
    rng: Rng,
    test: Test,
    totals: Totals,
    pairs: Pairs,
}

/// Whether a search for an untried pair of state and input is worth making.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pairs {
    Left,
    OnlyAfterReset,
    NoneInReach,
}

/// The part of a walk since its last reset.
#[derive(Default)]
struct Test {
    steps: usize,
    /// One route may be as long as it needs to be.
    longest_route: usize,
    /// Its last step, with one of the states that it was taken in.
    last: Option<(Config, InputId)>,
    route: Route,
    /// What the route is for, and its whole length.
    errand: Option<(Errand, usize)>,
    tail: u32,
    boredom: u32,
    failed: bool,
}

#[derive(Default)]
struct Totals {
    steps: u64,
    /// The last input may never have been sent.
    is_awaiting: bool,
    roamed: u64,
    /// Distinct pairs of a state and an input, counted only where the state was certain.
    pairs: u64,
    work: u64,
    waits: u32,
    detours: u32,
    is_stuck: bool,
}

impl Strategy for Walk {
    fn next(&mut self, oracle: &Oracle) -> Action {
        if self.options.steps.is_some_and(|steps| self.totals.steps >= steps) {
            return Action::Done;
        }
        if self.test.failed {
            return self.reset();
        }
        loop {
            if let Some(action) = self.follow_route(oracle) {
                return action;
            }
            if self.test.tail > 0 {
                self.test.tail -= 1;
                return self.roam(oracle);
            }
            // Short tests make short failures, but resets must stay a small part of the cost.
            let length = self.options.reset_cost.map(|cost| (cost as usize * 20).clamp(200, 5000));
            if length.is_some_and(|length| self.test.steps >= length + self.test.longest_route) {
                return self.reset();
            }
            if let Some(action) = self.plan(oracle) {
                return action;
            }
        }
    }

    fn observe(&mut self, _: OutputId) {
        self.totals.is_awaiting = false;
        if self.test.route.is_empty()
            && let Some((errand, length)) = self.test.errand.take()
        {
            self.test.tail = match errand.item {
                Item::NewPair => 0,
                _ => TAILS[usize::from(self.agenda.is_revisit(errand))],
            };
            self.agenda.succeeded(errand, length);
        }
    }

    fn recover(&mut self) -> bool {
        if let Some((state, input)) = &self.test.last {
            self.terrain.avoid(state, *input);
        }
        self.test.failed = true;
        self.options.reset_cost.is_some()
    }

    fn guarantee(&self) -> Guarantee {
        let Totals { steps, is_awaiting, pairs, is_stuck, .. } = self.totals;
        let steps = steps - u64::from(is_awaiting);
        if steps == 0 {
            return Guarantee::default().noting("The walk sent no input.");
        }
        let (mut tried, mut notes) = (format!("{} of a state and an input", count(pairs, "pair")), Vec::new());
        for (boundaries, noun) in [(false, "transition"), (true, "boundary value")] {
            let Some((share, lines)) = self.agenda.tally(boundaries, noun) else { continue };
            tried += &format!(", {share}");
            if !lines.is_empty() {
                let lines = list(lines).replace('`', "");
                notes.push(format!("The walk found no way to some {noun}s, which may be impossible: line {lines}."));
            }
        }
        notes.extend(is_stuck.then(|| "The walk ended where no input could be sent.".to_owned()));
        let claim = format!("Coverage only, no proof: a walk of {} tried {tried}.", count(steps, "step"));
        Guarantee { notes, ..Guarantee::claiming(claim) }
    }

    fn estimate(&self) -> Option<f64> {
        self.options.steps.map(|steps| steps as f64)
    }
}

impl Walk {
    fn can_reset(&self) -> bool {
        self.options.reset_cost.is_some() && self.test.steps > 0
    }

    fn reset(&mut self) -> Action {
        if let Some((errand, _)) = std::mem::take(&mut self.test).errand {
            self.agenda.failed(errand, 0);
        }
        Action::Reset
    }

    fn send(&mut self, oracle: &Oracle, input: InputId) -> Action {
        let mut is_new = false;
        for state in oracle.states() {
            is_new |= self.coverage.mark(state, input);
            let _ = self.terrain.behaviour.successors(state, input, &mut |next| self.coverage.offer(next.origin));
        }
        self.totals.pairs += u64::from(is_new && oracle.states().len() == 1);
        self.totals.steps += 1;
        self.totals.is_awaiting = true;
        self.test.steps += 1;
        self.test.boredom = if is_new { 0 } else { self.test.boredom.saturating_add(1) };
        self.test.last = Some((oracle.states()[0].clone(), input));
        Action::Send(input)
    }

    /// An input that shows a mistake in the specification counts, so that the run reports the mistake.
    fn may_send(oracle: &Oracle, input: InputId) -> bool {
        oracle.states().len() == 1 || oracle.defines(input) != Ok(false)
    }

    fn follow_route(&mut self, oracle: &Oracle) -> Option<Action> {
        let (expected, input) = self.test.route.pop()?;
        if oracle.states().iter().any(|state| fingerprint(&state[..]) == expected) && Self::may_send(oracle, input) {
            return Some(self.send(oracle, input));
        }
        if let Some((state, input)) = &self.test.last {
            self.terrain.note_refusal(fingerprint(&state[..]), *input, expected);
        }
        if let Some((errand, _)) = self.test.errand.take() {
            self.agenda.failed(errand, 0);
        }
        self.totals.detours += 1;
        self.test.route.clear();
        self.test.tail = 1;
        None
    }

    /// Starts an errand, or says what to do instead.
    fn plan(&mut self, oracle: &Oracle) -> Option<Action> {
        let (is_endless, is_table) =
            (self.options.steps.is_some(), self.terrain.behaviour.downcast::<Machine>().is_some());
        let affordable = !is_endless || self.totals.work <= 1_000_000 + WORK_PER_STEP * self.totals.steps;
        if self.totals.detours >= MAX_DETOURS || !affordable {
            return Some(if is_endless { self.roam(oracle) } else { Action::Done });
        }
        if let Some(errand) = self.agenda.peek().filter(|_| !is_table) {
            if errand.failures == 1 && self.can_reset() {
                return Some(self.reset());
            }
            self.agenda.take();
            self.start(oracle, errand, errand.patience());
            return None;
        }
        let has_roamed_enough = self.pairs == Pairs::NoneInReach || !is_table && self.totals.roamed >= ROAMING_STEPS;
        if has_roamed_enough && !is_endless {
            return Some(Action::Done);
        }
        if self.pairs == Pairs::OnlyAfterReset && self.can_reset() {
            return Some(self.reset());
        }
        if self.pairs == Pairs::NoneInReach || self.test.boredom < BOREDOM && self.pairs == Pairs::Left {
            return Some(self.roam(oracle));
        }
        self.seek_pair(oracle, if is_table { u64::MAX } else { 200_000 });
        None
    }

    fn seek_pair(&mut self, oracle: &Oracle, patience: u64) {
        let errand = Errand::new(Item::NewPair);
        let mut found = self.start(oracle, errand, patience);
        if !found && self.terrain.cautious && self.terrain.has_one_way_moves() {
            self.terrain.cautious = false;
            found = self.start(oracle, errand, patience);
            self.terrain.cautious = true;
        }
        self.totals.roamed += self.test.route.len() as u64;
        self.pairs = match (found, self.can_reset()) {
            (true, _) => Pairs::Left,
            (false, true) => Pairs::OnlyAfterReset,
            (false, false) => Pairs::NoneInReach,
        };
    }

    fn start(&mut self, oracle: &Oracle, errand: Errand, patience: u64) -> bool {
        let aim = match errand.item {
            Item::Goal(goal) => Aim::Goal(&self.agenda.goals[goal]),
            Item::NewTransition => Aim::NewTransition,
            Item::NewPair => Aim::NewPair,
        };
        let alphabet = self.terrain.alphabet(&mut self.rng);
        let search = Search { terrain: &self.terrain, coverage: &self.coverage, aim, alphabet, work: Cell::new(1) };
        let route = search.route(&oracle.states()[self.rng.usize(..oracle.states().len())], patience);
        let work = search.work.get();
        self.totals.work += work;
        let Some(route) = route else {
            self.agenda.failed(errand, work);
            return false;
        };
        self.test.longest_route = self.test.longest_route.max(route.len());
        (self.test.errand, self.test.route) = (Some((errand, route.len())), route);
        true
    }

    fn roam(&mut self, oracle: &Oracle) -> Action {
        let state = &oracle.states()[self.rng.usize(..oracle.states().len())];
        let rank = |input| {
            let moves = match self.terrain.moves(state, input) {
                Ok(moves) => moves,
                Err(_) => return Some((false, false, 0)),
            };
            let offers = moves.iter().map(|&(_, origin)| self.coverage.offers(origin).unwrap_or(0)).min()?;
            let waits_too_often = self.totals.waits >= ROAMING_WAITS && self.terrain.is_wait(input);
            Self::may_send(oracle, input).then(|| (waits_too_often, !self.coverage.is_new(state, input), offers))
        };
        // Now and then chance alone decides, so that no transition is starved for having been needed often.
        // It always does in a table with nothing left to try.
        let is_exhausted = self.pairs == Pairs::NoneInReach && self.terrain.behaviour.downcast::<Machine>().is_some();
        let by_chance = (is_exhausted || self.rng.u8(..8) == 0) && self.totals.waits < ROAMING_WAITS;
        let candidates = if by_chance { 1 } else { CANDIDATES };
        let sampled = (0..candidates).map(|_| self.terrain.sample(&mut self.rng));
        let best = sampled.filter_map(|input| Some((rank(input)?, input))).min_by_key(|(rank, _)| *rank);
        let input = best.map(|(_, input)| input).or_else(|| {
            let inputs = self.terrain.behaviour.input_count();
            let first = self.rng.usize(..inputs);
            let all = (0..inputs.min(MAX_SCANNED)).map(|offset| InputId::new((first + offset) % inputs));
            all.into_iter().find(|&input| rank(input).is_some())
        });
        match input {
            Some(input) => {
                self.totals.roamed += 1;
                self.totals.waits += u32::from(self.terrain.is_wait(input));
                self.send(oracle, input)
            }
            None if self.can_reset() => self.reset(),
            None if self.terrain.cautious => {
                self.terrain.cautious = false;
                let action = self.roam(oracle);
                self.terrain.cautious = true;
                action
            }
            None => {
                self.totals.is_stuck = true;
                Action::Done
            }
        }
    }
}
