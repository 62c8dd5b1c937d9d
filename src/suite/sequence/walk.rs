//! A word in the making, with the states of the specification that it passes.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::model::{InputId, Machine, Move, StateId, Trace};

pub(super) type Word = Vec<InputId>;

/// The longest word that is built in memory.
pub(super) const MAX_LENGTH: usize = 20_000_000;

/// The move of a deterministic machine on an input that the caller knows to be defined.
#[inline]
pub(super) fn take(spec: &Machine, state: StateId, input: InputId) -> Move {
    spec.step(state, input).expect("only defined inputs are planned")
}

pub(super) fn after(spec: &Machine, state: StateId, word: &[InputId]) -> StateId {
    word.iter().fold(state, |state, &input| take(spec, state, input).target)
}

pub(super) fn trace(spec: &Machine, mut state: StateId, word: &[InputId]) -> Trace {
    let answered = |&input| {
        let next = take(spec, state, input);
        state = next.target;
        (input, next.output)
    };
    word.iter().map(answered).collect()
}

/// A shortest word from `from` to a state that is `wanted`. The search costs only what it explores.
pub(super) fn path(spec: &Machine, from: StateId, mut wanted: impl FnMut(StateId) -> bool) -> Option<Word> {
    if wanted(from) {
        return Some(Word::new());
    }
    let mut reached = IndexMap::<_, Option<(usize, InputId)>, FxBuildHasher>::default();
    reached.insert(from, None);
    let mut at = 0;
    while let Some((&state, _)) = reached.get_index(at) {
        for input in spec.inputs().ids() {
            let Some(next) = spec.step(state, input).filter(|next| !reached.contains_key(&next.target)) else {
                continue;
            };
            if wanted(next.target) {
                let backwards = std::iter::successors(Some((at, input)), |&(before, _)| reached[before]);
                let mut word: Word = backwards.map(|(_, input)| input).collect();
                word.reverse();
                return Some(word);
            }
            reached.insert(next.target, Some((at, input)));
        }
        at += 1;
    }
    None
}

#[derive(Clone)]
pub(super) struct Walk<'a> {
    pub spec: &'a Machine,
    pub inputs: Word,
    /// The state before each input, and the one after the last.
    pub states: Vec<StateId>,
}

impl<'a> Walk<'a> {
    pub fn from(spec: &'a Machine, start: StateId) -> Self {
        Self { spec, inputs: Word::new(), states: vec![start] }
    }

    pub fn len(&self) -> usize {
        self.inputs.len()
    }

    pub fn here(&self) -> StateId {
        self.states[self.len()]
    }

    pub fn extend(&mut self, word: &[InputId]) {
        for &input in word {
            self.states.push(take(self.spec, self.here(), input).target);
            self.inputs.push(input);
        }
    }

    /// False if no `wanted` state can be reached.
    pub fn seek(&mut self, wanted: impl FnMut(StateId) -> bool) -> bool {
        path(self.spec, self.here(), wanted).map(|word| self.extend(&word)).is_some()
    }

    pub fn go_to(&mut self, goal: StateId) {
        assert!(self.seek(|state| state == goal), "the machine is strongly connected");
    }

    /// Applies each state's word in that state, nearest first and overlapped where the words agree.
    /// It stops after `count` of them.
    pub fn apply_each(&mut self, wanted: &[(StateId, Word)], count: usize) {
        let mut words = vec![None; self.spec.states().len()];
        for (state, word) in wanted {
            words[state.index()] = Some(&word[..]);
        }
        let (mut at, mut applied) = (self.len(), 0);
        while applied < count {
            if at > self.len() && !self.seek(|state| words[state.index()].is_some()) {
                return;
            }
            let begun = &self.inputs[at..];
            let agrees = |word: &mut &[InputId]| word.iter().zip(begun).all(|(a, b)| a == b);
            if let Some(word) = words[self.states[at].index()].take_if(agrees) {
                self.extend(&word[begun.len().min(word.len())..]);
                applied += 1;
            }
            at += 1;
        }
    }
}
