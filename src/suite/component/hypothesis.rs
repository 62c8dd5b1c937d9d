//! A set of candidate components: some distinct states, and for each of their cells the moves that it may still make.

use smallvec::SmallVec;

use crate::model::network::Context;
use crate::model::{InputId, StateId};

/// As a target: some state that is none of the named ones.
pub const UNNAMED: u32 = u32::MAX;

/// A move that a cell may make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guess {
    pub answer: u32,
    pub target: u32,
    /// No tests were found that refute it, so none are sought again.
    pub stubborn: bool,
}

impl Guess {
    pub fn new(answer: u32, target: u32) -> Self {
        Self { answer, target, stubborn: false }
    }

    pub fn same_move(self, other: Self) -> bool {
        (self.answer, self.target) == (other.answer, other.target)
    }
}

/// A named state times the context's width, plus an input.
pub type Cell = usize;

#[derive(Clone)]
pub struct Hypothesis {
    pub cells: Vec<SmallVec<[Guess; 2]>>,
    /// For each named state, the specified state that the same inputs lead to. It guides the search, and proves nothing.
    pub roles: Vec<Option<StateId>>,
    /// How many more states the bound allows.
    pub spare: usize,
}

impl Hypothesis {
    /// Every component of at most `states` states. The initial state is the first to be named.
    pub fn anything(context: &Context, states: usize) -> Self {
        let mut hypothesis = Self { cells: Vec::new(), roles: Vec::new(), spare: states };
        hypothesis.add_state(context, Some(context.parts(context.whole().initial()[0]).1));
        hypothesis
    }

    /// The component as specified, with its own numbering. Cells that it leaves undefined have no move.
    pub fn specified(context: &Context) -> Self {
        let states = context.component().states().ids();
        let cells =
            states.clone().flat_map(|state| (0..context.width()).map(move |input| (state, InputId::new(input))));
        let moves = cells.map(|(state, input)| context.specified(state, input));
        let cells = moves.map(|next| next.map(|(answer, target)| Guess::new(answer, target.0)).into_iter().collect());
        Self { cells: cells.collect(), roles: states.map(Some).collect(), spare: 0 }
    }

    /// What the specification does in the role of this cell.
    pub fn expected(&self, context: &Context, cell: Cell) -> Option<(u32, StateId)> {
        context.specified(self.roles[cell / context.width()]?, InputId::new(cell % context.width()))
    }

    /// Whether a right component could make this move, given the roles.
    pub fn is_plausible(&self, context: &Context, cell: Cell, guess: Guess) -> bool {
        self.expected(context, cell).is_some_and(|(answer, target)| {
            answer == guess.answer && (guess.target == UNNAMED || self.roles[guess.target as usize] == Some(target))
        })
    }

    /// Names the target of `cell`, if that is certain to be a new state.
    pub fn name_target(&mut self, context: &Context, cell: Cell) {
        if self.cells[cell].is_empty() || self.cells[cell].iter().any(|guess| guess.target != UNNAMED) {
            return;
        }
        let (state, role) = (self.roles.len() as u32, self.expected(context, cell).map(|(_, target)| target));
        self.cells[cell].iter_mut().for_each(|guess| guess.target = state);
        for guesses in &mut self.cells {
            let open = guesses.iter().filter(|guess| guess.target == UNNAMED);
            let added: SmallVec<[Guess; 4]> = open.map(|guess| Guess::new(guess.answer, state)).collect();
            guesses.extend(added);
        }
        self.add_state(context, role);
    }

    fn add_state(&mut self, context: &Context, role: Option<StateId>) {
        let state = self.roles.len() as u32;
        self.roles.push(role);
        self.spare -= 1;
        for input in (0..context.width()).map(InputId::new) {
            let targets: Vec<u32> =
                if context.is_peek(input) { vec![state] } else { (0..=state).chain([UNNAMED]).collect() };
            let answers = 0..context.answer_count(input);
            self.cells.push(answers.flat_map(|answer| targets.iter().map(move |&to| Guess::new(answer, to))).collect());
        }
        if self.spare == 0 {
            self.cells.iter_mut().for_each(|guesses| guesses.retain(|guess| guess.target != UNNAMED));
        }
    }
}
