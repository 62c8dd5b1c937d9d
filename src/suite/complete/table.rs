//! A minimal deterministic specification, laid out for the inner loops of suite generation.

use super::Word;
use crate::model::{InputId, Machine, Move, Paths, StateId};

/// States are numbered nearest first. The *tree* is one shortest path to each.
pub struct Table {
    pub machine: Machine,
    pub states: usize,
    pub width: usize,
    pub complete: bool,
    moves: Vec<Move>,
    in_tree: Vec<bool>,
    paths: Paths,
}

const UNDEFINED: StateId = StateId(u32::MAX);

impl Table {
    pub const START: StateId = StateId(0);

    pub fn of(spec: &Machine) -> Self {
        let machine = spec.minimized();
        let (states, width) = (machine.states().len(), machine.inputs().len());
        let paths = Paths::from(&machine, &[Self::START]);
        let mut moves = vec![Move { target: UNDEFINED, ..Move::default() }; states * width];
        let mut in_tree = vec![false; states * width];
        for t in machine.transitions() {
            let cell = t.source.index() * width + t.input.index();
            moves[cell] = Move { output: t.output, target: t.target };
            in_tree[cell] = paths.entry(t.target) == Some(t);
        }
        Self { complete: machine.is_complete(), machine, states, width, moves, in_tree, paths }
    }

    pub fn state_ids(&self) -> impl DoubleEndedIterator<Item = StateId> + Clone + use<> {
        self.machine.states().ids()
    }

    pub fn input_ids(&self) -> impl DoubleEndedIterator<Item = InputId> + Clone + use<> {
        self.machine.inputs().ids()
    }

    /// The number of a transition.
    #[inline]
    pub fn cell(&self, state: StateId, input: InputId) -> usize {
        state.index() * self.width + input.index()
    }

    #[inline]
    pub fn step(&self, state: StateId, input: InputId) -> Option<Move> {
        Some(self.moves[self.cell(state, input)]).filter(|step| step.target != UNDEFINED)
    }

    /// The move on an input that is known to be defined.
    #[inline]
    pub fn take(&self, state: StateId, input: InputId) -> Move {
        self.step(state, input).expect("tests hold only defined inputs")
    }

    pub fn exits(&self, state: StateId) -> impl DoubleEndedIterator<Item = (InputId, StateId)> {
        self.input_ids().filter_map(move |input| Some((input, self.step(state, input)?.target)))
    }

    pub fn after(&self, state: StateId, word: &[InputId]) -> StateId {
        word.iter().fold(state, |state, &input| self.take(state, input).target)
    }

    /// The length of the shortest prefix of `word` that both states define, and answer differently.
    pub fn separating_prefix(&self, mut first: StateId, mut second: StateId, word: &[InputId]) -> Option<usize> {
        for (before, &input) in word.iter().enumerate() {
            let (one, other) = (self.step(first, input)?, self.step(second, input)?);
            if one.output != other.output {
                return Some(before + 1);
            }
            (first, second) = (one.target, other.target);
        }
        None
    }

    #[inline]
    pub fn in_tree(&self, state: StateId, input: InputId) -> bool {
        self.in_tree[self.cell(state, input)]
    }

    pub fn access(&self, state: StateId) -> Word {
        self.paths.word(state).expect("every state is reachable")
    }

    pub fn depth(&self, state: StateId) -> usize {
        self.paths.distance(state).expect("every state is reachable")
    }

    pub fn mean_depth(&self) -> f32 {
        self.state_ids().map(|state| self.depth(state)).sum::<usize>() as f32 / self.states as f32
    }

    /// The transitions into each state.
    pub fn entries(&self) -> Vec<Vec<(InputId, StateId)>> {
        let mut entries = vec![Vec::new(); self.states];
        for input in self.input_ids() {
            for source in self.state_ids() {
                if let Some(step) = self.step(source, input) {
                    entries[step.target.index()].push((input, source));
                }
            }
        }
        entries
    }
}
