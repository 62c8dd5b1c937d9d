//! Looks for a way in which some component of a hypothesis might go wrong.
//!
//! Each visit to a cell may take any of its guesses, and an unnamed state may answer anything. That allows more than
//! any one component does, so if nothing goes wrong, they all conform. The search is breadth first in the number of
//! open cells passed, and costs the size of the product of context, hypothesis and right network.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::hypothesis::{Cell, Guess, UNNAMED};
use super::walker::{Fate, Pause, Trail, View, Walker};

/// More open cells than this within one step may be a livelock.
const MAX_OPEN_CELLS: u8 = 4;

/// The first guess on a path, unless it has passed settled cells only.
type Blame = Option<(Cell, Guess)>;

struct Search<'a> {
    view: View<'a>,
    pauses: FxHashSet<Pause>,
    /// Each with the number of open cells that its step has passed.
    waiting: VecDeque<(Walker, u8, Blame)>,
    work: u64,
}

/// The first guess on a path that may go wrong, and the work that it took to find out.
/// No word that passes only settled cells may expose the hypothesis.
pub fn weakness(view: View<'_>) -> (Option<(Cell, Guess)>, u64) {
    let mut search = Search { view, pauses: FxHashSet::default(), waiting: VecDeque::new(), work: 0 };
    let found = search.run().err().map(|blame| blame.expect("only an open cell can be at fault"));
    (found, search.work)
}

impl Search<'_> {
    fn run(&mut self) -> Result<(), Blame> {
        let View { context, hypothesis, .. } = self.view;
        let (mut seen, mut start) = (FxHashSet::default(), Vec::new());
        self.pause(Pause::start(context, 0), &mut start);
        self.follow(start, None)?;
        while let Some((walker, open, blame)) = self.waiting.pop_front() {
            if !seen.insert((walker.step, walker.state, walker.right, open)) {
                continue;
            } else if open > MAX_OPEN_CELLS {
                return Err(blame);
            }
            if walker.state == UNNAMED {
                let answers = 0..context.answer_count(context.asked(walker.question()));
                self.follow(answers.map(|it| (walker.answered(context, it, UNNAMED), open + 1)).collect(), blame)?;
                continue;
            }
            let cell = self.view.cell_of(&walker);
            for &guess in &hypothesis.cells[cell] {
                let blame = blame.or(Some((cell, guess)));
                self.follow(vec![(walker.answered(context, guess.answer, guess.target), open + 1)], blame)?;
            }
        }
        Ok(())
    }

    fn pause(&mut self, pause: Pause, walkers: &mut Vec<(Walker, u8)>) {
        if self.pauses.insert(pause) {
            let inputs = self.view.context.whole().inputs().ids();
            walkers.extend(inputs.filter_map(|input| Some((pause.send(self.view.context, input, Trail::EMPTY)?, 0))));
        }
    }

    /// Goes as far as settled cells lead.
    fn follow(&mut self, mut walkers: Vec<(Walker, u8)>, blame: Blame) -> Result<(), Blame> {
        while let Some((mut walker, open)) = walkers.pop() {
            self.work += 2;
            match self.view.advance(&mut walker) {
                Fate::Exposed => return Err(blame),
                Fate::Pauses(pause) => self.pause(pause, &mut walkers),
                Fate::Waits => self.waiting.push_back((walker, open, blame)),
            }
        }
        Ok(())
    }
}
