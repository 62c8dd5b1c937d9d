//! The states that a specification may be in, as one number, for any trace that a strategy has in mind.
//!
//! This is the observable form, built only where it is asked for: one device leads to few of its sets.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::model::{Builder, InputId, Machine, Move, OriginId, OutputId, StateId, Transition};

pub(crate) type Word = Vec<InputId>;
pub(crate) type Answers = SmallVec<[OutputId; 4]>;

/// A set of states. A set of one has its state's number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Belief(u32);

impl From<StateId> for Belief {
    fn from(state: StateId) -> Self {
        Self(state.0)
    }
}

#[derive(Clone)]
pub(crate) struct Beliefs {
    spec: Arc<Machine>,
    singles: Vec<StateId>,
    sets: IndexSet<Box<[StateId]>, FxBuildHasher>,
}

impl Beliefs {
    pub fn new(spec: Arc<Machine>) -> Self {
        Self { singles: spec.states().ids().collect(), spec, sets: IndexSet::default() }
    }

    pub fn spec(&self) -> &Arc<Machine> {
        &self.spec
    }

    /// `states` is sorted, without repeats, and not empty.
    pub fn of(&mut self, states: &[StateId]) -> Belief {
        if let [only] = *states {
            return only.into();
        }
        let set = self.sets.get_index_of(states).unwrap_or_else(|| self.sets.insert_full(states.into()).0);
        Belief((self.singles.len() + set) as u32)
    }

    pub fn initial(&mut self) -> Belief {
        self.of(self.spec.clone().initial())
    }

    pub fn members(&self, belief: Belief) -> &[StateId] {
        let at = belief.0 as usize;
        self.singles.get(at..=at).unwrap_or_else(|| &self.sets[at - self.singles.len()])
    }

    pub fn name(&self, belief: Belief) -> String {
        self.members(belief).iter().map(|&state| self.spec.states().name(state)).collect::<Vec<_>>().join("|")
    }

    pub fn defines(&self, belief: Belief, input: InputId) -> bool {
        self.members(belief).iter().all(|&state| !self.spec.moves(state, input).is_empty())
    }

    pub fn defined(&self, belief: Belief) -> impl Iterator<Item = InputId> {
        self.spec.inputs().ids().filter(move |&input| self.defines(belief, input))
    }

    fn moves(&self, belief: Belief, input: InputId) -> impl Iterator<Item = &Move> {
        self.members(belief).iter().flat_map(move |&state| self.spec.moves(state, input))
    }

    /// The allowed outputs, sorted.
    pub fn answers(&self, belief: Belief, input: InputId) -> Answers {
        let mut answers: Answers = self.moves(belief, input).map(|next| next.output).collect();
        answers.sort_unstable();
        answers.dedup();
        answers
    }

    /// `None` if the output is wrong.
    pub fn after(&mut self, belief: Belief, input: InputId, output: OutputId) -> Option<Belief> {
        let matching = self.moves(belief, input).filter(|next| next.output == output);
        let mut states: SmallVec<[StateId; 8]> = matching.map(|next| next.target).collect();
        states.sort_unstable();
        states.dedup();
        (!states.is_empty()).then(|| self.of(&states))
    }

    /// As [`after`](Self::after), for an answer that the oracle accepted.
    pub fn follow(&mut self, belief: Belief, input: InputId, output: OutputId) -> Belief {
        self.after(belief, input, output).expect("strategies hear only of allowed answers")
    }

    /// A deterministic device, cut down to the words that the specification defines. If the device does not conform,
    /// the error is a shortest word that shows it.
    pub fn confine(
        &mut self,
        start: (StateId, Belief),
        device: impl Fn(StateId, InputId) -> Option<Move>,
    ) -> Result<Machine, Word> {
        let mut builder = Builder::like(&self.spec);
        let mut pairs = Trail::new(start);
        while let Some(&(state, belief)) = pairs.get(builder.states.len()) {
            let source = builder.add_state(&self.name(belief));
            for input in self.spec.inputs().ids() {
                if !self.defines(belief, input) {
                    continue;
                }
                let taken = device(state, input).and_then(|next| Some((next, self.after(belief, input, next.output)?)));
                let (Move { output, target }, belief) = taken.ok_or_else(|| pairs.word(source.index(), input))?;
                let target = StateId::new(pairs.reach((target, belief), source.index(), input));
                builder.transitions.push(Transition { source, input, output, target, origin: OriginId::NONE });
            }
        }
        Ok(builder.build())
    }
}

/// The nodes of a breadth-first search in the order of their discovery, each with the way to it.
pub(crate) struct Trail<N>(IndexMap<N, Entry, FxBuildHasher>);

#[derive(Clone, Copy, Default)]
struct Entry {
    parent: u32,
    input: InputId,
    depth: u32,
}

impl<N: std::hash::Hash + Eq> Trail<N> {
    pub fn new(root: N) -> Self {
        Self([(root, Entry::default())].into_iter().collect())
    }

    pub fn get(&self, at: usize) -> Option<&N> {
        self.0.get_index(at).map(|(node, _)| node)
    }

    pub fn depth(&self, at: usize) -> usize {
        self.0[at].depth as usize
    }

    /// The node's number. It is added if it is new.
    pub fn reach(&mut self, node: N, parent: usize, input: InputId) -> usize {
        let way = Entry { parent: parent as u32, input, depth: self.0[parent].depth + 1 };
        let entry = self.0.entry(node);
        let at = entry.index();
        entry.or_insert(way);
        at
    }

    /// The nodes on the way to one, after the root and with itself.
    pub fn nodes_to(&self, at: usize) -> Vec<&N> {
        let upwards = std::iter::successors(Some(at), |&at| Some(self.0[at].parent as usize));
        let mut nodes: Vec<&N> = upwards.take_while(|&at| at > 0).filter_map(|at| self.get(at)).collect();
        nodes.reverse();
        nodes
    }

    /// The inputs that lead to a node, and then `last`.
    pub fn word(&self, mut at: usize, last: InputId) -> Word {
        let mut word = vec![last];
        while at > 0 {
            word.push(self.0[at].input);
            at = self.0[at].parent as usize;
        }
        word.reverse();
        word
    }
}
