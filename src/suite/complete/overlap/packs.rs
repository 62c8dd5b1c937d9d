//! The sets of rivals that the planner means to kill, as an automaton that is built as far as it is used.

use std::cmp::Reverse;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::cover::cover;
use super::ledger::{Ledger, RivalSet};
use crate::model::{InputId, OutputId, StateId};
use crate::suite::complete::separator::{Aim, Knowledge, Separator};
use crate::suite::complete::{Prepared, Word};

/// The planner watches only this many of a cell's rivals. The others die by the way, or get a second visit.
const WATCHED_RIVALS: usize = 64;
/// They are picked from a sample of this size.
const RANKED_RIVALS: usize = 512;
/// In numbers stored.
const MAX_SIZE: usize = 20_000_000;

/// A state, and where its rivals are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Pack(u32);

impl Pack {
    /// Every rival has died.
    pub const DEAD: Self = Self(u32::MAX);
    /// Some rival can no longer be killed.
    pub const ESCAPED: Self = Self(u32::MAX - 1);
    const UNKNOWN: Self = Self(u32::MAX - 2);
}

/// The first input and the length of a word that kills a whole pack.
#[derive(Clone, Copy)]
pub struct Kill {
    pub first: InputId,
    pub length: u32,
}

pub struct Packs {
    prepared: Arc<Prepared>,
    separator: Separator,
    packs: IndexSet<(StateId, Box<[u32]>), FxBuildHasher>,
    /// One bit for each member, modulo 64.
    masks: Vec<u64>,
    successors: Vec<Pack>,
    /// `None` until it is searched for.
    kills: Vec<Option<Option<Kill>>>,
    of_cells: FxHashMap<(StateId, RivalSet), Option<Pack>>,
    size: usize,
}

impl Knowledge for Prepared {
    #[inline]
    fn answer(&self, rival: u32, input: InputId) -> Option<(OutputId, u32)> {
        self.table.step(StateId(rival), input).map(|step| (step.output, step.target.0))
    }

    #[inline]
    fn state(&self, rival: u32) -> StateId {
        StateId(rival)
    }

    fn ending(&self, state: StateId) -> f32 {
        self.stranded[state.index()]
    }
}

impl Packs {
    pub fn new(prepared: Arc<Prepared>) -> Self {
        Self {
            prepared,
            separator: Separator::default(),
            packs: IndexSet::default(),
            masks: Vec::new(),
            successors: Vec::new(),
            kills: Vec::new(),
            of_cells: FxHashMap::default(),
            size: 0,
        }
    }

    /// Frees memory if much is in use. No pack may be used after this.
    pub fn tidy(&mut self) {
        if self.size > MAX_SIZE {
            let cells = std::mem::take(&mut self.of_cells);
            let old = std::mem::take(&mut self.packs);
            (self.masks, self.successors, self.kills, self.size) = Default::default();
            for (cell, pack) in cells {
                let kept = pack.map(|pack| self.intern(cell.0, old[pack.0 as usize].1.to_vec()));
                self.of_cells.insert(cell, kept);
            }
        }
    }

    fn intern(&mut self, state: StateId, mut rivals: Vec<u32>) -> Pack {
        rivals.sort_unstable();
        rivals.dedup();
        let (number, new) = self.packs.insert_full((state, rivals.into()));
        if new {
            let (rivals, width) = (&self.packs[number].1, self.prepared.table.width);
            self.masks.push(rivals.iter().fold(0, |mask, rival| mask | 1 << (rival % 64)));
            self.successors.resize((number + 1) * width, Pack::UNKNOWN);
            self.kills.push(None);
            self.size += rivals.len() + width + 20;
        }
        Pack(number as u32)
    }

    #[inline]
    pub fn contains(&self, pack: Pack, rival: StateId) -> bool {
        let pack = pack.0 as usize;
        self.masks[pack] >> (rival.0 % 64) & 1 == 1
            && (self.prepared.table.states <= 64 || self.packs[pack].1.binary_search(&rival.0).is_ok())
    }

    #[inline]
    pub fn after(&mut self, pack: Pack, input: InputId) -> Pack {
        let at = pack.0 as usize * self.prepared.table.width + input.index();
        if self.successors[at] == Pack::UNKNOWN {
            self.successors[at] = self.work_out(pack, input);
        }
        self.successors[at]
    }

    fn work_out(&mut self, pack: Pack, input: InputId) -> Pack {
        let Prepared { table, distances, .. } = &*self.prepared;
        let (state, rivals) = &self.packs[pack.0 as usize];
        let (step, mut live) = (table.take(*state, input), Vec::new());
        for &rival in rivals {
            match table.step(StateId(rival), input) {
                Some(other) if other.output != step.output => {}
                Some(other) if distances.between(step.target, other.target).is_some() => live.push(other.target.0),
                _ => return Pack::ESCAPED,
            }
        }
        if live.is_empty() { Pack::DEAD } else { self.intern(step.target, live) }
    }

    #[inline]
    pub fn kill(&mut self, pack: Pack) -> Option<Kill> {
        if self.kills[pack.0 as usize].is_none() {
            self.kills[pack.0 as usize] = Some(None);
            let (state, rivals) = &self.packs[pack.0 as usize];
            if let Some(word) = self.separator.search(&self.prepared, &*self.prepared, (*state, rivals), Aim::All) {
                self.learn(pack, &word);
            }
        }
        self.kills[pack.0 as usize].flatten()
    }

    /// `word` kills all of `pack` with its last input.
    fn learn(&mut self, mut pack: Pack, word: &[InputId]) {
        for (sent, &first) in word.iter().enumerate() {
            let (known, length) = (&mut self.kills[pack.0 as usize], (word.len() - sent) as u32);
            if known.flatten().is_none_or(|kill| kill.length > length) {
                *known = Some(Some(Kill { first, length }));
            }
            pack = self.after(pack, first);
        }
    }

    /// The pack of `rivals`, or of those that are most like `state`.
    fn watched(&mut self, state: StateId, mut rivals: Vec<StateId>) -> Option<Pack> {
        let Prepared { table, distances, .. } = &*self.prepared;
        if rivals.len() > WATCHED_RIVALS {
            let likeness = |rival| {
                let agrees = |&input: &InputId| table.separating_prefix(state, rival, &[input]).is_none();
                (distances.between(state, rival), table.input_ids().filter(agrees).count())
            };
            let sample = rivals.iter().step_by(rivals.len().div_ceil(RANKED_RIVALS));
            let mut ranked: Vec<_> = sample.map(|&rival| (Reverse(likeness(rival)), rival)).collect();
            rivals = ranked.select_nth_unstable(WATCHED_RIVALS).0.iter().map(|&(_, rival)| rival).collect();
        }
        (!rivals.is_empty()).then(|| self.intern(state, rivals.iter().map(|rival| rival.0).collect()))
    }

    /// The pack of the first few `rivals` that are not in `state`, if one word kills them all.
    pub fn killable(&mut self, state: StateId, rivals: impl Iterator<Item = StateId>) -> Option<Pack> {
        let rivals = rivals.filter(|&rival| rival != state).take(WATCHED_RIVALS).collect();
        self.watched(state, rivals).filter(|&pack| self.kill(pack).is_some())
    }

    /// What to aim at in a visit to a cell that ends in `target`: its rivals, or the share of one visit among several.
    pub fn of_cell(&mut self, ledger: &Ledger, set: RivalSet, target: StateId) -> Option<Pack> {
        if let Some(&known) = self.of_cells.get(&(target, set)) {
            return known;
        }
        let all = self.watched(target, ledger.rivals(set, &self.prepared.table, target));
        let pack = all.map(|all| if self.kill(all).is_some() { all } else { self.first_share(all) });
        self.of_cells.insert((target, set), pack);
        pack
    }

    /// Of a pack that needs several words, the part for the first.
    fn first_share(&mut self, pack: Pack) -> Pack {
        let prepared = self.prepared.clone();
        let (state, rivals) = self.packs[pack.0 as usize].clone();
        let words = cover(&prepared, &mut self.separator, state, &rivals);
        let kills = |word: &Word, rival: u32| prepared.table.separating_prefix(state, StateId(rival), word);
        let share: Vec<u32> = rivals.iter().copied().filter(|&rival| kills(&words[0], rival).is_some()).collect();
        let length = share.iter().filter_map(|&rival| kills(&words[0], rival)).max().unwrap_or(0);
        let share = self.intern(state, share);
        self.kill(share);
        self.learn(share, &words[0][..length]);
        share
    }
}
