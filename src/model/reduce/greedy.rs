//! Greedy state merging, in the red-blue order of grammatical inference.
//!
//! Kept states are found breadth first. Each new target is merged into the first kept state that takes it: the two
//! rows keep the outputs that both allow, and their targets are merged in turn. A merge that empties a cell is undone.
//! A class's row only ever narrows that of each member, so the result conforms. The cost is at most one attempt for
//! each pair of a state and a kept state.

use smallvec::SmallVec;

use super::Table;
use crate::model::{Machine, Move, StateId};

/// After this many cells have been compared, the remaining states are kept as they are.
const MAX_WORK: usize = 200_000_000;

type Cell = SmallVec<[Move; 2]>;

struct Classes {
    width: usize,
    cells: Vec<Cell>,
    /// The state that each was merged into, or itself.
    leaders: Vec<usize>,
    /// The number of each kept state.
    numbers: Vec<Option<StateId>>,
    changed_cells: Vec<(usize, Cell)>,
    merged: Vec<usize>,
    work: usize,
}

/// For an observable machine with one initial state.
pub fn merge(spec: &Machine) -> Table {
    let (count, width) = (spec.states().len(), spec.inputs().len());
    let cells =
        spec.states().ids().flat_map(|state| spec.inputs().ids().map(move |input| spec.moves(state, input).into()));
    let mut classes = Classes {
        width,
        cells: cells.collect(),
        leaders: (0..count).collect(),
        numbers: vec![None; count],
        changed_cells: Vec::new(),
        merged: Vec::new(),
        work: 0,
    };
    let mut kept = vec![spec.initial()[0].index()];
    classes.numbers[kept[0]] = Some(StateId(0));
    // A merge can fill a cell of a state that was visited before, so visit them until nothing changes.
    while classes.sweep(&mut kept) {}
    let row = |&state: &usize| {
        let renumbered = |next: &Move| Some(Move { target: classes.numbers[classes.leader(next.target)]?, ..*next });
        classes.cells[state * width..][..width].iter().map(|cell| cell.iter().find_map(renumbered)).collect()
    };
    kept.iter().map(row).collect()
}

impl Classes {
    fn leader(&self, state: StateId) -> usize {
        let mut state = state.index();
        while self.leaders[state] != state {
            state = self.leaders[state];
        }
        state
    }

    fn sweep(&mut self, kept: &mut Vec<usize>) -> bool {
        let (mut changed, mut visited) = (false, 0);
        while let Some(&state) = kept.get(visited) {
            visited += 1;
            for cell in state * self.width..(state + 1) * self.width {
                let targets: SmallVec<[usize; 2]> = self.cells[cell].iter().map(|it| self.leader(it.target)).collect();
                if targets.is_empty() || targets.iter().any(|&target| self.numbers[target].is_some()) {
                    continue;
                }
                changed = true;
                let candidates = if self.work < MAX_WORK { &kept[..] } else { &[] };
                if !targets.iter().any(|&target| candidates.iter().any(|&other| self.try_merge(other, target))) {
                    self.numbers[targets[0]] = Some(StateId::new(kept.len()));
                    kept.push(targets[0]);
                }
            }
        }
        changed
    }

    fn try_merge(&mut self, kept: usize, other: usize) -> bool {
        let has_merged = self.fold(kept, other).is_some();
        if !has_merged {
            self.merged.iter().for_each(|&state| self.leaders[state] = state);
            self.changed_cells.drain(..).rev().for_each(|(at, cell)| self.cells[at] = cell);
        }
        self.merged.clear();
        self.changed_cells.clear();
        has_merged
    }

    fn fold(&mut self, kept: usize, other: usize) -> Option<()> {
        let mut todo = vec![(StateId::new(kept), StateId::new(other))];
        while let Some((one, other)) = todo.pop() {
            let (one, other) = (self.leader(one), self.leader(other));
            let (into, from) = match (self.numbers[one], self.numbers[other]) {
                _ if one == other => continue,
                (Some(_), Some(_)) => return None,
                (_, Some(_)) => (other, one),
                (_, None) => (one, other),
            };
            self.leaders[from] = into;
            self.merged.push(from);
            for input in 0..self.width {
                self.work += 1;
                let at = into * self.width + input;
                let (ours, theirs) = (&self.cells[at], &self.cells[from * self.width + input]);
                let both = match (ours.is_empty(), theirs.is_empty()) {
                    (_, true) => continue,
                    (true, _) => theirs.clone(),
                    _ => self.shared(ours, theirs, &mut todo)?,
                };
                self.changed_cells.push((at, std::mem::replace(&mut self.cells[at], both)));
            }
        }
        Some(())
    }

    /// Moves with outputs that both cells allow: those that lead to one class already or, failing that, those that
    /// lead to the first pair of classes, which must then be merged.
    fn shared(&self, ours: &Cell, theirs: &Cell, todo: &mut Vec<(StateId, StateId)>) -> Option<Cell> {
        let pairs = ours.iter().filter_map(|one| {
            Some((*one, theirs[theirs.binary_search_by_key(&one.output, |other| other.output).ok()?].target))
        });
        let leaders = |&(one, other): &(Move, StateId)| (self.leader(one.target), self.leader(other));
        let settled = pairs.clone().filter(|pair| leaders(pair).0 == leaders(pair).1);
        if settled.clone().next().is_some() {
            return Some(settled.map(|(one, _)| one).collect());
        }
        let first = pairs.clone().next()?;
        todo.push((first.0.target, first.1));
        Some(pairs.filter(|pair| leaders(pair) == leaders(&first)).map(|(one, _)| one).collect())
    }
}
