//! The AND/OR graph of an adaptive search: at each position the tester picks an input, and the machine an output.
//! It is built only as far as a search touches it, and holds what has been proven about each position.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Limit;
use super::knowledge::{Barred, Measure, Point, Rules, Split};
use super::limits::{Account, Meter};
use super::splitting_tree::SplittingTree;
use super::witness::Obstacles;
use crate::model::{InputId, OutputId};

pub(super) type PositionId = u32;

/// The height of what has no experiment, or none yet.
pub(super) const NEVER: u32 = u32::MAX;

/// An input, and where its branches lie in [`Game::branches`].
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub input: InputId,
    start: u32,
    end: u32,
}

pub(super) struct Position {
    pub measure: Measure,
    /// No experiment from here is lower. [`NEVER`] if there is none.
    pub lower: u32,
    /// Following `best` takes no more inputs than this.
    pub upper: u32,
    pub best: Option<Edge>,
    /// What bars inputs here and, once the position is lost, wherever it leads.
    pub obstacles: Obstacles,
    edges: Option<Range<u32>>,
}

impl Position {
    pub fn is_won(&self) -> bool {
        self.upper != NEVER
    }

    pub fn is_lost(&self) -> bool {
        self.lower == NEVER
    }
}

/// What a position takes beside its points, with the slack of growing tables.
const POSITION_BYTES: usize = 140;

pub(super) struct Game<'a> {
    pub rules: Rules<'a>,
    pub meter: &'a Meter,
    pub split: Split,
    /// Built when first needed.
    pub splitting_tree: Option<SplittingTree>,
    sets: IndexSet<Box<[Point]>, FxBuildHasher>,
    positions: Vec<Position>,
    edges: Vec<Edge>,
    branches: Vec<(OutputId, PositionId)>,
    account: Account<'a>,
}

impl std::ops::Index<PositionId> for Game<'_> {
    type Output = Position;

    fn index(&self, id: PositionId) -> &Position {
        &self.positions[id as usize]
    }
}

impl std::ops::IndexMut<PositionId> for Game<'_> {
    fn index_mut(&mut self, id: PositionId) -> &mut Position {
        &mut self.positions[id as usize]
    }
}

impl<'a> Game<'a> {
    pub fn new(rules: Rules<'a>, meter: &'a Meter) -> Self {
        let (split, sets, positions, edges, branches) = Default::default();
        Self { rules, meter, split, splitting_tree: None, sets, positions, edges, branches, account: meter.account() }
    }

    /// The work to spend on finding progress directly, before asking a pair for guidance.
    pub fn patience(&self) -> u64 {
        20_000 + 4 * self.rules.search.machine.transition_count() as u64
    }

    pub fn root(&mut self) -> PositionId {
        self.position(&self.rules.start(&self.rules.search.from))
    }

    /// The position of a sorted set, whatever the numbers of its tags.
    pub fn position(&mut self, set: &[Point]) -> PositionId {
        let mut split = std::mem::take(&mut self.split);
        split.hold(set);
        split.renumber();
        let id = split.parts().map(|(_, set)| self.intern(set)).next().expect("it holds one part");
        self.split = split;
        id
    }

    fn intern(&mut self, set: &[Point]) -> PositionId {
        if let Some(id) = self.sets.get_index_of(set) {
            return id as PositionId;
        }
        let measure = self.rules.measure(set);
        let (lower, upper) = if measure == 0 { (0, 0) } else { (self.rules.least_height(set), NEVER) };
        self.positions.push(Position { measure, lower, upper, best: None, obstacles: Obstacles::NONE, edges: None });
        self.account.store(POSITION_BYTES + size_of_val(set));
        self.sets.insert_full(set.into()).0 as PositionId
    }

    pub fn set(&self, id: PositionId) -> &[Point] {
        &self.sets[id as usize]
    }

    pub fn branches(&self, edge: Edge) -> &[(OutputId, PositionId)] {
        &self.branches[edge.start as usize..edge.end as usize]
    }

    pub fn children(&self, edge: Edge) -> impl Iterator<Item = PositionId> + Clone {
        self.branches(edge).iter().map(|branch| branch.1)
    }

    /// Leaves in `self.split` what follows `input`, and stores nothing.
    pub fn preview(&mut self, id: PositionId, input: InputId) -> Result<Result<(), Barred>, Limit> {
        let stepped = self.rules.advance(&self.sets[id as usize], input, &mut self.split);
        self.meter.spend(self.split.work())?;
        Ok(stepped)
    }

    /// The edge for `input`, unless that is barred.
    pub fn edge(&mut self, id: PositionId, input: InputId) -> Result<Option<Edge>, Limit> {
        if let Err(barred) = self.preview(id, input)? {
            self[id].obstacles.note(barred);
            return Ok(None);
        }
        let split = std::mem::take(&mut self.split);
        let start = self.branches.len() as u32;
        for (output, set) in split.parts() {
            let child = self.intern(set);
            self.branches.push((output, child));
        }
        self.account.store(2 * (size_of::<Edge>() + split.parts().len() * size_of::<(OutputId, PositionId)>()));
        self.split = split;
        Ok(Some(Edge { input, start, end: self.branches.len() as u32 }))
    }

    /// The edges worth taking, the most promising first, as indices for [`edge_at`](Self::edge_at).
    pub fn expand(&mut self, id: PositionId) -> Result<Range<u32>, Limit> {
        if let Some(edges) = self[id].edges.clone() {
            return Ok(edges);
        }
        let mut edges = Vec::new();
        for input in self.rules.search.machine.inputs().ids() {
            edges.extend(self.edge(id, input)?);
        }
        let promise = |edge: &Edge| promise(self.children(*edge).map(|child| (self[child].measure, self.set(child))));
        edges.sort_by_cached_key(promise);
        let start = self.edges.len() as u32;
        self.edges.extend(edges);
        let edges = start..self.edges.len() as u32;
        self[id].edges = Some(edges.clone());
        Ok(edges)
    }

    pub fn edge_at(&self, index: u32) -> Edge {
        self.edges[index as usize]
    }

    /// Takes `edge` as the way on from `id`, if that is lower than what is known. Its children must be decided.
    pub fn record(&mut self, id: PositionId, edge: Edge) {
        // Only narrowing goes on to a lost position, and stops there.
        let heights = self.children(edge).filter(|&child| self[child].is_won()).map(|child| self[child].upper);
        let height = heights.max().unwrap_or(0) + 1;
        if height < self[id].upper {
            (self[id].upper, self[id].best) = (height, Some(edge));
        }
    }
}

/// Ranks an input by the sets that it leaves, lowest first: the hardest of them, then the pairs still together.
pub(super) fn promise<'s>(children: impl Iterator<Item = (Measure, &'s [Point])>) -> (Measure, usize) {
    let open = children.filter(|(measure, _)| *measure > 0);
    open.fold((0, 0), |(hardest, pairs), (measure, set)| (hardest.max(measure), pairs + set.len() * set.len()))
}
