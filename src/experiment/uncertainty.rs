//! What is known after a fixed word: one set of states, a *block*, for each sequence of outputs that it may get.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Limit;
use super::game::{Edge, Game, PositionId};
use super::knowledge::{Measure, Rules};
use super::limits::{Account, Meter};
use crate::model::InputId;

/// Sorted blocks, without those that can no longer matter.
pub(super) type Uncertainty = Vec<PositionId>;

/// Ranks uncertainties, lowest first: the pairs still together, then the blocks' own measures. Zero is the goal.
pub(super) type Cost = (usize, Measure);

/// Up to this many blocks are compared, to drop those that lie inside another.
const COMPARED_BLOCKS: usize = 32;

/// Steps uncertainties. Each block is stored, and stepped, once.
pub(super) struct Blocks<'a> {
    pub game: Game<'a>,
    edges: FxHashMap<(PositionId, InputId), Option<Edge>>,
    complete: bool,
    observable: bool,
    account: Account<'a>,
}

impl<'a> Blocks<'a> {
    pub fn new(rules: Rules<'a>, meter: &'a Meter) -> Self {
        let (complete, observable) = (rules.search.machine.is_complete(), rules.search.machine.is_observable());
        Self {
            game: Game::new(rules, meter),
            edges: FxHashMap::default(),
            complete,
            observable,
            account: meter.account(),
        }
    }

    /// `None` if `input` is barred in some block.
    pub fn after(&mut self, blocks: &[PositionId], input: InputId) -> Result<Option<Uncertainty>, Limit> {
        let mut next = Uncertainty::new();
        for &block in blocks {
            let edge = match self.edges.get(&(block, input)) {
                Some(&edge) => edge,
                None => {
                    let edge = self.game.edge(block, input)?;
                    self.account.store(48);
                    *self.edges.entry((block, input)).or_insert(edge)
                }
            };
            let Some(edge) = edge else { return Ok(None) };
            next.extend(self.game.children(edge).filter(|&child| !self.stays_settled(child)));
        }
        self.game.meter.spend(2 + blocks.len() + next.len())?;
        next.sort_unstable();
        next.dedup();
        if (2..=COMPARED_BLOCKS).contains(&next.len()) {
            let sets: Vec<_> = next.iter().map(|&block| self.game.set(block)).collect();
            next.retain(|&block| {
                let set = self.game.set(block);
                !sets.iter().any(|other| other.len() > set.len() && set.iter().all(|p| other.binary_search(p).is_ok()))
            });
        }
        Ok(Some(next))
    }

    /// A settled block still bars inputs in a partial machine, and may spread again in a non-observable one.
    fn stays_settled(&self, block: PositionId) -> bool {
        let Game { rules, .. } = &self.game;
        let alone = || self.observable && !rules.blind && self.game.set(block).len() == 1;
        self.game[block].measure == 0 && self.complete && (rules.tracks_origins() || alone())
    }

    pub fn cost(&self, blocks: &[PositionId]) -> Cost {
        let open = blocks.iter().filter(|&&block| self.game[block].measure > 0);
        open.fold((0, 0), |(pairs, sum), &block| {
            (pairs + self.game.set(block).len().pow(2), self.game[block].measure.saturating_add(sum))
        })
    }
}

/// The uncertainties that a search has met, each with the word that first led to it.
pub(super) struct WordTree<'a> {
    met: IndexSet<Box<[PositionId]>, FxBuildHasher>,
    entries: Vec<Option<(u32, InputId)>>,
    account: Account<'a>,
}

impl<'a> WordTree<'a> {
    pub fn new(meter: &'a Meter) -> Self {
        Self { met: IndexSet::default(), entries: Vec::new(), account: meter.account() }
    }

    /// The node of `blocks`, and whether it is new.
    pub fn add(&mut self, blocks: Uncertainty, entry: Option<(usize, InputId)>) -> (usize, bool) {
        let bytes = 140 + size_of_val(&*blocks);
        let (node, is_new) = self.met.insert_full(blocks.into());
        if is_new {
            self.entries.push(entry.map(|(parent, input)| (parent as u32, input)));
            self.account.store(bytes);
        }
        (node, is_new)
    }

    pub fn blocks(&self, node: usize) -> &[PositionId] {
        &self.met[node]
    }

    pub fn word(&self, node: usize) -> Vec<InputId> {
        let backwards = std::iter::successors(self.entries[node], |&(parent, _)| self.entries[parent as usize]);
        let mut word: Vec<InputId> = backwards.map(|(_, input)| input).collect();
        word.reverse();
        word
    }
}
