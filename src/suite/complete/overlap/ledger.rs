//! What is still to be shown about the last extra state.
//!
//! A *row* is a path of `depth` transitions that begins outside the tree, and a *cell* is a row and one more input.
//! A cell is *done* when it is proven that, if the row leads to the last extra state, that state is right on the input.
//! Paths are numbered in base p, beginning with their first state.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::model::{InputId, StateId};
use crate::suite::complete::Word;
use crate::suite::complete::table::Table;

/// The number of a set of rivals: the states that the last extra state may still wrongly enter.
pub type RivalSet = u32;
const NO_RIVALS: RivalSet = 0;
pub const ALL_RIVALS: RivalSet = 1;

#[derive(Clone, Copy, Default)]
pub struct Cell {
    pub rivals: RivalSet,
    /// The output is proven right.
    pub seen: bool,
    /// The current test has visited it, and the outcome is not in yet.
    pub claimed: bool,
    /// Its rivals will be refuted once other cells are done.
    pub waiting: bool,
    /// Visits that achieved nothing.
    pub failures: u8,
}

pub struct Ledger {
    pub depth: usize,
    width: usize,
    pub cells: Vec<Cell>,
    /// How often a cell has been narrowed.
    pub progress: usize,
    /// For each length up to `depth`, how many open cells begin with each path.
    open: Vec<Vec<u32>>,
    /// How many open cells there are for each first transition and last input.
    open_by_ends: Vec<u32>,
    sets: IndexSet<Box<[StateId]>, FxBuildHasher>,
    /// For each cell, the rivals of other cells that are refuted once it is done.
    dependents: FxHashMap<usize, Vec<(usize, StateId)>>,
}

impl Ledger {
    pub fn new(table: &Table, depth: usize) -> Self {
        let paths = |length: usize| table.states * table.width.pow(length as u32);
        let mut ledger = Self {
            depth,
            width: table.width,
            cells: vec![Cell::default(); paths(depth + 1)],
            progress: 0,
            open: (0..=depth).map(|length| vec![0; paths(length)]).collect(),
            open_by_ends: vec![0; paths(2)],
            sets: IndexSet::from_iter([Box::default(), [StateId(u32::MAX)].into()]),
            dependents: FxHashMap::default(),
        };
        let mut pending: Vec<_> = table.state_ids().map(|state| (state.index(), 0, state)).collect();
        while let Some((path, length, state)) = pending.pop() {
            if length > depth {
                ledger.cells[path].rivals = ALL_RIVALS;
                ledger.count(path, 1);
                continue;
            }
            let exits = table.exits(state).filter(|&(input, _)| length > 0 || !table.in_tree(state, input));
            pending.extend(exits.map(|(input, target)| (ledger.extended(path, input), length + 1, target)));
        }
        ledger
    }

    fn count(&mut self, cell: usize, change: i32) {
        let mut path = cell;
        for length in (0..=self.depth).rev() {
            path /= self.width;
            self.open[length][path] = self.open[length][path].wrapping_add_signed(change);
            if length == 1 {
                let open = &mut self.open_by_ends[path * self.width + cell % self.width];
                *open = open.wrapping_add_signed(change);
            }
        }
    }

    #[inline]
    pub fn extended(&self, path: usize, input: InputId) -> usize {
        path * self.width + input.index()
    }

    #[inline]
    pub fn path(&self, start: StateId, word: &[InputId]) -> usize {
        word.iter().fold(start.index(), |path, &input| self.extended(path, input))
    }

    /// The first state and the inputs of a cell.
    pub fn spell(&self, mut cell: usize) -> (StateId, Word) {
        let mut word = vec![InputId(0); self.depth + 1];
        for input in word.iter_mut().rev() {
            (cell, *input) = (cell / self.width, InputId::new(cell % self.width));
        }
        (StateId::new(cell), word)
    }

    #[inline]
    pub fn cell(&self, row: usize, input: InputId) -> Cell {
        self.cells[self.extended(row, input)]
    }

    #[inline]
    pub fn is_done(&self, row: usize, input: InputId) -> bool {
        self.cell(row, input).rivals == NO_RIVALS
    }

    /// If the last extra state is wrong on `faulty`, this transition does not lead to an extra state.
    #[inline]
    pub fn clears(&self, (state, input): (StateId, InputId), faulty: InputId) -> bool {
        self.open_by_ends[self.path(state, &[input, faulty])] == 0
    }

    /// Whether an open cell begins with this path of `length` inputs.
    #[inline]
    pub fn leads_to_work(&self, path: usize, length: usize) -> bool {
        self.open.get(length).map_or_else(|| self.cells[path].rivals != NO_RIVALS, |open| open[path] > 0)
    }

    /// The open cells that begin in `state`, at most `limit` of them.
    pub fn open_cells(&self, state: StateId, limit: usize) -> Vec<usize> {
        (1..=self.depth + 1).fold(vec![state.index()], |paths, length| {
            let longer = paths.into_iter().flat_map(|path| path * self.width..(path + 1) * self.width);
            longer.filter(|&path| self.leads_to_work(path, length)).take(limit).collect()
        })
    }

    /// The members of `set`, for a cell that ends in `target`.
    pub fn rivals(&self, set: RivalSet, table: &Table, target: StateId) -> Vec<StateId> {
        match set {
            ALL_RIVALS => table.state_ids().filter(|&state| state != target).collect(),
            _ => self.sets[set as usize].to_vec(),
        }
    }

    /// Notes that the cell's output is right, and that no rival outside sorted `survivors` is possible.
    /// True if any of that is news.
    pub fn narrow(&mut self, cell: usize, mut survivors: Vec<StateId>) -> bool {
        let Cell { rivals: before, seen, .. } = self.cells[cell];
        if before != ALL_RIVALS {
            survivors.retain(|rival| self.sets[before as usize].binary_search(rival).is_ok());
        }
        let mut refuted = self.replace(cell, survivors);
        while let Some((dependent, rival)) = refuted.pop() {
            let mut left = self.sets[self.cells[dependent].rivals as usize].to_vec();
            left.retain(|&other| other != rival);
            self.cells[dependent].waiting = false;
            refuted.extend(self.replace(dependent, left));
        }
        let news = self.cells[cell].rivals != before || !seen;
        self.progress += usize::from(news);
        news
    }

    /// Returns the rivals of other cells that this refutes.
    fn replace(&mut self, cell: usize, rivals: Vec<StateId>) -> Vec<(usize, StateId)> {
        let (before, after) = (self.cells[cell].rivals, self.sets.insert_full(rivals.into()).0 as RivalSet);
        self.cells[cell] = Cell { rivals: after, seen: true, ..self.cells[cell] };
        if after != NO_RIVALS || before == NO_RIVALS {
            return Vec::new();
        }
        self.count(cell, -1);
        self.dependents.remove(&cell).unwrap_or_default()
    }

    /// Lets a cell that has been narrowed wait, if each of its rivals is among the `conditions`, with another cell
    /// whose completion refutes it. True if it does.
    pub fn defer(&mut self, cell: usize, conditions: &[(StateId, usize)]) -> bool {
        // Cells that wait for each other would wait for ever.
        let deferred =
            |rival| conditions.iter().any(|&(other, awaited)| other == rival && !self.cells[awaited].waiting);
        if self.cells[cell].waiting || !self.sets[self.cells[cell].rivals as usize].iter().copied().all(deferred) {
            return false;
        }
        for &(rival, awaited) in conditions {
            self.dependents.entry(awaited).or_default().push((cell, rival));
        }
        self.cells[cell].waiting = true;
        true
    }
}
