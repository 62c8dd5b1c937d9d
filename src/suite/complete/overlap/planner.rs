//! Chooses each next input of a test, to visit open cells while the rivals of earlier visits die.
//!
//! A candidate is one input, or two where the second visits a cell. It is judged by finishing the test on paper: kill
//! the rivals of the oldest goal, then those of the next that are still in reach, and add up what that earns and costs.

use std::sync::Arc;

use smallvec::SmallVec;

use super::packs::{Pack, Packs};
use super::proof::Proof;
use crate::model::{InputId, StateId};
use crate::suite::complete::{Prepared, Word};

/// After this many visits in vain, a cell is left to the harmonised identifiers.
pub const MAX_FAILURES: u8 = 3;
const MAX_GOALS: usize = 24;

/// The steps that a visit saves: for getting there, and for each input that its rivals need.
const VISIT_WORTH: f32 = 3.0;
const KILLING_WORTH: f32 = 1.3;
/// A visit at once leaves the second input free for another.
const BIRD_IN_HAND: f32 = 1.0;
/// What is left of a goal's worth if its proof comes to hang on other inputs or cells, and if it loses a rival.
const DOUBTFUL_SHARE: f32 = 0.65;
const LOST_SHARE: f32 = 0.3;

/// A visit whose rivals are to be killed.
#[derive(Clone, Copy)]
pub struct Goal {
    pack: Pack,
    /// The state that the last extra state imitates. A rival there is sure only of what `row` has proven.
    imitated: StateId,
    row: Option<u32>,
    input: InputId,
    /// The steps that another visit would take.
    worth: f32,
}

/// Goals on paper, and the worth of those that have been met less the steps taken.
#[derive(Clone, Default)]
struct Prospect {
    goals: SmallVec<[Goal; 16]>,
    earned: f32,
}

pub struct Planner {
    prepared: Arc<Prepared>,
    pub proof: Proof,
    pub packs: Packs,
    current: Prospect,
    /// How many first and second inputs of each kind are tried.
    breadth: (usize, usize),
    /// How many of each are looked at, to find those.
    trials: usize,
}

impl Planner {
    pub fn new(prepared: Arc<Prepared>, depth: usize) -> Self {
        let (proof, packs) = (Proof::new(prepared.clone(), depth), Packs::new(prepared.clone()));
        let breadth = match proof.ledger.cells.len() {
            ..=20_000 => (32, 8),
            20_001..=100_000 => (2, 2),
            _ => (1, 1),
        };
        let trials = if prepared.table.width <= 32 { 32 } else { 8 };
        Self { prepared, proof, packs, current: Prospect::default(), breadth, trials }
    }

    pub fn forget_goals(&mut self) {
        self.current = Prospect::default();
    }

    /// As much of the test as the proof relies on. Its goals mean nothing in the next.
    pub fn end_test(&mut self) -> Word {
        self.forget_goals();
        self.proof.finish()
    }

    /// The goal of the visit that `input` would make now, if that is of use.
    pub fn opening(&mut self, input: InputId) -> Option<Goal> {
        let Proof { ledger, walk, .. } = &self.proof;
        let row = walk.last_path(ledger, ledger.depth)?;
        let cell = ledger.cell(row, input);
        if ledger.is_done(row, input)
            || cell.claimed
            || cell.waiting
            || cell.failures >= MAX_FAILURES
            || !walk.is_grounded(ledger, input)
        {
            return None;
        }
        let (imitated, target) = (walk.state(), self.prepared.table.take(walk.state(), input).target);
        let Some(pack) = self.packs.of_cell(ledger, cell.rivals, target) else {
            return Some(Goal { pack: Pack::DEAD, imitated, row: None, input, worth: VISIT_WORTH });
        };
        let worth =
            VISIT_WORTH + KILLING_WORTH * self.packs.kill(pack)?.length as f32 + self.prepared.stranded[target.index()];
        let promising = self.proof.is_promising(row, input, |rival| self.packs.contains(pack, rival));
        promising.then_some(Goal { pack, imitated, row: Some(row as u32), input, worth })
    }

    pub fn send(&mut self, input: InputId) {
        let (opened, mut prospect) = (self.opening(input), std::mem::take(&mut self.current));
        self.step(&mut prospect, self.proof.walk.state(), input, opened);
        self.current = Prospect { earned: 0.0, ..prospect };
        self.proof.send(input, opened.is_some());
    }

    /// Makes goals of the rivals that the proof still waits for.
    pub fn adopt_goals(&mut self) {
        let Proof { ledger, walk, .. } = &self.proof;
        for visit in self.proof.unresolved().take(MAX_GOALS) {
            let pack = match visit.unlisted {
                Some(set) => self.packs.of_cell(ledger, set, walk.state()),
                None => self.packs.killable(walk.state(), visit.live.iter().map(|rival| rival.state)),
            };
            if let Some(pack) = pack {
                let (imitated, row) = (walk.states[visit.time], visit.row.map(|row| row as u32));
                self.current.goals.push(Goal {
                    pack,
                    imitated,
                    row,
                    input: visit.input,
                    worth: VISIT_WORTH + 2.0 * KILLING_WORTH,
                });
            }
        }
    }

    pub fn has_goals(&self) -> bool {
        !self.current.goals.is_empty()
    }

    /// The best next input, unless none earns more than stopping does. New cells are sought only if `eager`.
    pub fn choose(&mut self, eager: bool) -> Option<InputId> {
        let prepared = self.prepared.clone();
        let (table, now, state) = (&prepared.table, self.proof.walk.now(), self.proof.walk.state());
        let eager = eager && self.current.goals.len() < MAX_GOALS;
        let lead = self.current.goals.iter().find_map(|goal| self.packs.kill(goal.pack)).map(|kill| kill.first);
        let breadth = self.breadth.1;
        let (mut openings, mut approaches, mut tried, mut best) = (0, 0, 0, None);
        for (input, target) in table.exits(state) {
            let opened = if eager && openings < self.breadth.0 { self.opening(input) } else { None };
            let mut seconds = SmallVec::<[(InputId, Goal); 4]>::new();
            if eager && (opened.is_some() || lead == Some(input) || approaches < self.breadth.0 && tried < self.trials)
            {
                self.proof.walk.push(table, input);
                let Proof { ledger, walk, .. } = &self.proof;
                if let Some(row) =
                    walk.last_path(ledger, ledger.depth).filter(|&row| ledger.leads_to_work(row, ledger.depth))
                {
                    tried += 1;
                    let open = table.input_ids().filter(|&second| !ledger.is_done(row, second));
                    let open: SmallVec<[InputId; 32]> = open.take(self.trials).collect();
                    let goals = open.into_iter().filter_map(|second| Some((second, self.opening(second)?)));
                    seconds.extend(goals.take(breadth));
                }
                self.proof.walk.rewind(now);
            }
            openings += usize::from(opened.is_some());
            approaches += usize::from(opened.is_none() && !seconds.is_empty());
            let killing = self.has_goals() && (lead == Some(input) || table.width <= self.breadth.0);
            if opened.is_none() && seconds.is_empty() && !killing {
                continue;
            }

            let mut first = self.current.clone();
            self.step(&mut first, state, input, opened);
            let mut value = f32::MIN;
            for (second, goal) in seconds {
                let mut both = first.clone();
                self.step(&mut both, target, second, Some(goal));
                value = value.max(self.finish(both, table.take(target, second).target));
            }
            if opened.is_some() || killing {
                value = value.max(self.finish(first, target) + if opened.is_some() { BIRD_IN_HAND } else { 0.0 });
            }
            if best.is_none_or(|(most, _)| value > most) {
                best = Some((value, input));
            }
        }
        best.map(|(_, input)| input)
    }

    fn step(&mut self, prospect: &mut Prospect, state: StateId, input: InputId, opened: Option<Goal>) {
        let Prospect { goals, earned } = prospect;
        *earned -= 1.0;
        goals.retain(|goal| {
            if self.packs.contains(goal.pack, goal.imitated) {
                goal.worth *= self.safety(goal, state, input);
            }
            goal.pack = self.packs.after(goal.pack, input);
            if goal.pack == Pack::DEAD {
                *earned += goal.worth;
            }
            goal.pack != Pack::DEAD && goal.pack != Pack::ESCAPED
        });
        match opened {
            Some(goal) if goal.pack == Pack::DEAD => *earned += goal.worth,
            _ => goals.extend(opened),
        }
    }

    /// The share of its worth that a goal keeps, when a rival may be in the last extra state as `input` is sent.
    fn safety(&self, goal: &Goal, state: StateId, input: InputId) -> f32 {
        let (Prepared { table, identifiers, .. }, ledger) = (&*self.prepared, &self.proof.ledger);
        let differs = table.separating_prefix(state, goal.imitated, &[input]).is_some();
        let known = |row: u32| ledger.is_done(row as usize, input) || differs && ledger.cell(row as usize, input).seen;
        let can_wait = |row: u32| input != goal.input && !ledger.cell(row as usize, input).waiting;
        let scripted = identifiers.have_prefix(goal.imitated, &[input]);
        if goal.row.is_some_and(known) || differs && (scripted || input == goal.input) {
            1.0
        } else if scripted || goal.row.is_some_and(can_wait) {
            DOUBTFUL_SHARE
        } else {
            LOST_SHARE
        }
    }

    fn finish(&mut self, mut prospect: Prospect, mut state: StateId) -> f32 {
        while let Some(lead) = prospect.goals.first() {
            let Some(kill) = self.packs.kill(lead.pack) else {
                prospect.goals.remove(0);
                continue;
            };
            self.step(&mut prospect, state, kill.first, None);
            state = self.prepared.table.take(state, kill.first).target;
        }
        prospect.earned - self.prepared.stranded[state.index()]
    }

    /// Drops the goals that no word is known to meet.
    pub fn drop_hopeless_goals(&mut self) {
        while self.current.goals.first().is_some_and(|goal| self.packs.kill(goal.pack).is_none()) {
            self.current.goals.remove(0);
        }
    }
}
