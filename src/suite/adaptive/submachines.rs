//! The deterministic submachines of a machine that still fit what a device has answered, as a set of moves per cell.
//!
//! Along a trace, the states that the device may be in are carried forwards, and each answer prunes the earlier sets
//! backwards. Wherever a set is down to one state, that state's cell keeps only the moves that fit. No submachine
//! that fits is ever lost; some that do not fit may stay.

use smallvec::{SmallVec, smallvec};

use crate::model::{InputId, Machine, Move, OutputId, StateId};

/// In a move, stands for whichever output the device has there.
pub(crate) const ANY_OUTPUT: OutputId = OutputId::UNLISTED;

pub(crate) fn may_give(next: &Move, output: OutputId) -> bool {
    next.output == output || next.output == ANY_OUTPUT
}

/// Whether one of `moves` may give `output` and lead to one of `targets`. Both are sorted, and either may be long.
fn reaches(moves: &[Move], output: OutputId, targets: &[StateId]) -> bool {
    if moves.len() <= targets.len() {
        return moves.iter().any(|next| may_give(next, output) && targets.binary_search(&next.target).is_ok());
    }
    let has = |output, target| moves.binary_search(&Move { output, target }).is_ok();
    targets.iter().any(|&target| has(output, target) || has(ANY_OUTPUT, target))
}

/// No submachine gives the answers that were seen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Misfit;

#[derive(Clone)]
pub(crate) struct Submachines {
    width: usize,
    /// An empty cell may do anything.
    cells: Vec<SmallVec<[Move; 2]>>,
    anything: Vec<Move>,
    starts: Vec<StateId>,
    /// The steps since the state was last certain, each with the states that it may have begun in.
    window: Vec<(Vec<StateId>, InputId, OutputId)>,
    window_opens_trace: bool,
    position: Vec<StateId>,
    narrowings: usize,
}

impl Submachines {
    /// The device is in one of `starts`, which is sorted. It may do anything where `machine` is undefined.
    pub fn new(machine: &Machine, starts: &[StateId]) -> Self {
        let row = |state| machine.inputs().ids().map(move |input| machine.moves(state, input).into());
        Self {
            width: machine.inputs().len(),
            cells: machine.states().ids().flat_map(row).collect(),
            anything: machine.states().ids().map(|target| Move { output: ANY_OUTPUT, target }).collect(),
            starts: starts.to_vec(),
            window: Vec::new(),
            window_opens_trace: true,
            position: starts.to_vec(),
            narrowings: 0,
        }
    }

    pub fn cell(&self, state: StateId, input: InputId) -> usize {
        state.index() * self.width + input.index()
    }

    /// Never empty.
    pub fn moves(&self, state: StateId, input: InputId) -> &[Move] {
        let moves = &self.cells[self.cell(state, input)];
        if moves.is_empty() { &self.anything } else { moves }
    }

    /// The cell's move, if only one is left.
    pub fn settled(&self, state: StateId, input: InputId) -> Option<Move> {
        match *self.moves(state, input) {
            [only] if only.output != ANY_OUTPUT => Some(only),
            _ => None,
        }
    }

    /// Where the device may be after a reset.
    pub fn starts(&self) -> &[StateId] {
        &self.starts
    }

    /// Where the device may be now, sorted.
    pub fn position(&self) -> &[StateId] {
        &self.position
    }

    /// Rises whenever something is ruled out.
    pub fn narrowings(&self) -> usize {
        self.narrowings
    }

    pub fn reset(&mut self) {
        self.window.clear();
        self.window_opens_trace = true;
        self.position.clone_from(&self.starts);
    }

    /// Sorted states that include all those that may follow an answer given in one of `states`.
    pub fn after(&self, states: &[StateId], input: InputId, output: OutputId) -> Vec<StateId> {
        let mut following = Vec::new();
        for &state in states {
            let before = following.len();
            following.extend(self.moves(state, input).iter().filter(|next| may_give(next, output)).map(|n| n.target));
            if following.len() - before >= self.anything.len() {
                return self.anything.iter().map(|next| next.target).collect();
            }
        }
        following.sort_unstable();
        following.dedup();
        following
    }

    pub fn observe(&mut self, input: InputId, output: OutputId) -> Result<(), Misfit> {
        let following = self.after(&self.position, input, output);
        self.window.push((std::mem::replace(&mut self.position, following), input, output));
        self.look_back()
    }

    /// Takes it for granted that the device is now in `state`.
    pub fn assume_position(&mut self, state: StateId) -> Result<(), Misfit> {
        self.position = vec![state];
        self.look_back()
    }

    /// Takes it for granted that the device makes this move.
    pub fn assume_move(&mut self, state: StateId, input: InputId, next: Move) {
        let cell = self.cell(state, input);
        self.cells[cell] = smallvec![next];
    }

    fn look_back(&mut self) -> Result<(), Misfit> {
        let mut later = self.position.clone();
        let mut reached_start = self.window_opens_trace;
        for at in (0..self.window.len()).rev() {
            let (before, input, output) = &self.window[at];
            let (input, output) = (*input, *output);
            let fits = |next: &Move| may_give(next, output) && later.binary_search(&next.target).is_ok();
            let leads_on = |&state: &StateId| reaches(self.moves(state, input), output, &later);
            let kept: Vec<_> = before.iter().copied().filter(leads_on).collect();
            let unchanged = kept.len() == before.len();
            match kept[..] {
                [] => return Err(Misfit),
                [state] if self.settled(state, input).is_none() => {
                    let fitting = self.moves(state, input).iter().filter(|next| fits(next));
                    let mut left: SmallVec<[Move; 2]> = fitting.map(|next| Move { output, ..*next }).collect();
                    left.sort_unstable();
                    left.dedup();
                    self.narrowings += usize::from(*left != *self.moves(state, input));
                    let cell = self.cell(state, input);
                    self.cells[cell] = left;
                }
                _ => {}
            }
            if unchanged {
                reached_start = false;
                break;
            }
            self.window[at].0.clone_from(&kept);
            later = kept;
        }
        if reached_start && later.len() < self.starts.len() {
            self.starts = later;
            self.narrowings += 1;
        }
        if self.position.len() == 1 {
            self.window.clear();
            self.window_opens_trace = false;
        }
        Ok(())
    }
}
