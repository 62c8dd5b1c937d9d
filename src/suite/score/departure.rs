//! Finds where a deterministic machine with gaps may leave its specification.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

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
    /// For each set so far and each input: the allowed outputs, each with the set after it. Empty where undefined.
    cells: Vec<Vec<(OutputId, usize)>>,
}

impl<'a> Beliefs<'a> {
    pub fn from(spec: &'a Machine, start: Vec<StateId>) -> Self {
        Self { spec, sets: [start].into_iter().collect(), cells: Vec::new() }
    }

    fn cell(&mut self, set: usize, input: InputId) -> &[(OutputId, usize)] {
        let width = self.spec.inputs().len();
        while self.cells.len() <= set * width + input.index() {
            let (states, input) = (&self.sets[self.cells.len() / width], InputId::new(self.cells.len() % width));
            let mut moves: Vec<Move> = states.iter().flat_map(|&s| self.spec.moves(s, input)).copied().collect();
            if states.iter().any(|&state| self.spec.moves(state, input).is_empty()) {
                moves.clear();
            }
            moves.sort_unstable();
            moves.dedup();
            let answers = moves.chunk_by(|a, b| a.output == b.output).map(|alike| {
                (alike[0].output, self.sets.insert_full(alike.iter().map(|next| next.target).collect()).0)
            });
            self.cells.push(answers.collect());
        }
        &self.cells[set * width + input.index()]
    }

    /// Searches breadth first from `start`, and adds the steps taken to `work`.
    pub fn departure(
        &mut self,
        start: StateId,
        step: impl Fn(StateId, InputId) -> Option<Move>,
        work: &mut u64,
    ) -> Option<Departure> {
        let mut reached: IndexMap<_, Option<(usize, InputId)>, FxBuildHasher> = IndexMap::default();
        reached.insert((start, 0), None);
        let mut at = 0;
        while let Some((&(state, set), _)) = reached.get_index(at) {
            for input in self.spec.inputs().ids() {
                *work += 1;
                let answers = self.cell(set, input);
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
