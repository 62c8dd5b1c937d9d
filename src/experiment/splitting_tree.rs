//! Lee and Yannakakis's splitting tree, which decides whether a complete deterministic machine has an adaptive
//! distinguishing test from all its states.
//!
//! An input is *valid* for a block of states if it merges no two under one output. A block is split by a valid input
//! that gives it several outputs, or that takes it into several blocks: the word that parted those then follows.
//! When nothing splits, each valid input takes a largest block onto another, with one output, so it can never be told
//! apart. There are fewer than n splits, so words have fewer than n inputs, and there are at most n rounds.

use super::Limit;
use super::limits::Meter;
use crate::model::{InputId, Machine, Move, StateId};

#[derive(Default)]
pub(super) struct SplittingTree {
    /// A parent comes before its children. Empty for a machine that is partial or nondeterministic.
    blocks: Vec<Block>,
    leaf_of: Vec<usize>,
}

struct Block {
    parent: usize,
    /// Emptied when the block is split.
    states: Vec<StateId>,
    /// The first input of the word that splits it, and the block whose word follows.
    word: Option<(InputId, Option<usize>)>,
}

impl SplittingTree {
    pub fn of(machine: &Machine, meter: &Meter) -> Result<Self, Limit> {
        if !machine.is_complete() || machine.has_choices() {
            return Ok(Self::default());
        }
        let root = Block { parent: 0, states: machine.states().ids().collect(), word: None };
        let mut tree = Self { blocks: vec![root], leaf_of: vec![0; machine.states().len()] };
        loop {
            let known = tree.blocks.len();
            for block in 0..known {
                for input in machine.inputs().ids() {
                    if tree.blocks[block].states.len() > 1 {
                        meter.spend(tree.blocks[block].states.len())?;
                        tree.try_split(machine, block, input);
                    }
                }
            }
            if tree.blocks.len() == known {
                return Ok(tree);
            }
        }
    }

    fn try_split(&mut self, machine: &Machine, block: usize, input: InputId) {
        let states = self.blocks[block].states.iter();
        let mut moves: Vec<(Move, StateId)> = states.map(|&state| (machine.moves(state, input)[0], state)).collect();
        moves.sort_unstable();
        if moves.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return;
        }
        let by_output = moves[0].0.output != moves[moves.len() - 1].0.output;
        let then = (!by_output).then(|| self.lowest_holding(moves.iter().map(|(next, _)| next.target)));
        if then.is_some_and(|then| self.blocks[then].word.is_none()) {
            return;
        }
        let side = |next: &Move| then.map_or(next.output.index(), |then| self.child_towards(then, next.target));
        let mut sides: Vec<(usize, StateId)> = moves.iter().map(|(next, state)| (side(next), *state)).collect();
        sides.sort_unstable();
        (self.blocks[block].states, self.blocks[block].word) = (Vec::new(), Some((input, then)));
        for part in sides.chunk_by(|a, b| a.0 == b.0) {
            let states: Vec<StateId> = part.iter().map(|(_, state)| *state).collect();
            states.iter().for_each(|state| self.leaf_of[state.index()] = self.blocks.len());
            self.blocks.push(Block { parent: block, states, word: None });
        }
    }

    fn lowest_holding(&self, states: impl Iterator<Item = StateId>) -> usize {
        let join = |mut a: usize, mut b: usize| {
            while a != b {
                (a, b) = (a.min(b), self.blocks[a.max(b)].parent);
            }
            a
        };
        states.map(|state| self.leaf_of[state.index()]).reduce(join).unwrap_or(0)
    }

    fn child_towards(&self, block: usize, state: StateId) -> usize {
        let mut child = self.leaf_of[state.index()];
        while self.blocks[child].parent != block {
            child = self.blocks[child].parent;
        }
        child
    }

    /// A word that splits `states` and merges none of them.
    pub fn word_for(&self, states: impl Iterator<Item = StateId>) -> Option<Vec<InputId>> {
        self.blocks.first()?;
        let first = self.blocks[self.lowest_holding(states)].word?;
        let links = std::iter::successors(Some(first), |(_, then)| self.blocks[(*then)?].word);
        Some(links.map(|(input, _)| input).collect())
    }

    /// States that no test tells apart, sorted, if there are such.
    pub fn stuck(&self) -> Option<&[StateId]> {
        self.blocks.iter().map(|block| &*block.states).max_by_key(|states| states.len()).filter(|all| all.len() > 1)
    }
}
