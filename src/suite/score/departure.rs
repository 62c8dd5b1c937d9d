//! Finds where a deterministic machine with gaps may leave its specification.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::model::{InputId, Machine, Move, OutputId, StateId};

/// A step that is wrong, or that nothing has fixed and so could be.
pub(super) struct Departure {
    /// A shortest word that ends with the step.
    pub inputs: Vec<InputId>,
    /// The machine's state before the step.
    pub state: StateId,
    pub allowed: Vec<OutputId>,
}

/// The sets of states that a specification can be in, built as they are met.
pub(super) struct Beliefs<'a> {
    spec: &'a Machine,
    sets: IndexSet<Vec<StateId>, FxBuildHasher>,
    /// The [`answers`](Self::answers) for each set and input, once they are asked for.
    cells: Vec<Option<Answers>>,
}

type Answers = SmallVec<[(OutputId, usize); 1]>;

impl<'a> Beliefs<'a> {
    pub const START: usize = 0;

    pub fn from(spec: &'a Machine, start: Vec<StateId>) -> Self {
        Self { spec, sets: [start].into_iter().collect(), cells: Vec::new() }
    }

    /// The allowed outputs, each with the set after it. Empty where the input is undefined.
    pub fn answers(&mut self, set: usize, input: InputId) -> &[(OutputId, usize)] {
        let Self { spec, sets, cells } = self;
        cells.resize(sets.len() * spec.inputs().len(), None);
        cells[set * spec.inputs().len() + input.index()].get_or_insert_with(|| {
            let mut moves: Vec<Move> = sets[set].iter().flat_map(|&state| spec.moves(state, input)).copied().collect();
            if sets[set].iter().any(|&state| spec.moves(state, input).is_empty()) {
                moves.clear();
            }
            moves.sort_unstable();
            moves.dedup();
            let alike = moves.chunk_by(|a, b| a.output == b.output);
            alike
                .map(|moves| (moves[0].output, sets.insert_full(moves.iter().map(|next| next.target).collect()).0))
                .collect()
        })
    }

    /// Searches breadth first from a state of the machine and a set, and adds the steps taken to `work`.
    pub fn departure(
        &mut self,
        start: (StateId, usize),
        step: impl Fn(StateId, InputId) -> Option<Move>,
        work: &mut u64,
    ) -> Option<Departure> {
        let mut reached: IndexMap<_, Option<(usize, InputId)>, FxBuildHasher> = IndexMap::default();
        reached.insert(start, None);
        let mut at = 0;
        while let Some((&(state, set), _)) = reached.get_index(at) {
            for input in self.spec.inputs().ids() {
                *work += 1;
                let answers = self.answers(set, input);
                if answers.is_empty() {
                    continue;
                }
                let next = step(state, input).and_then(|taken| {
                    answers.iter().find(|(output, _)| *output == taken.output).map(|&(_, set)| (taken.target, set))
                });
                let Some(next) = next else {
                    let backwards = std::iter::successors(Some((at, input)), |&(before, _)| reached[before]);
                    let mut inputs: Vec<InputId> = backwards.map(|(_, input)| input).collect();
                    inputs.reverse();
                    let allowed = answers.iter().map(|&(output, _)| output).collect();
                    return Some(Departure { inputs, state, allowed });
                };
                reached.entry(next).or_insert(Some((at, input)));
            }
            at += 1;
        }
        None
    }
}
