//! Runs external inputs on the context with a hypothesis inside, beside the right network.
//!
//! A walker passes a cell only if all of the cell's guesses lead on alike. So whatever happens to a walker happens to
//! every component of the hypothesis.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::hypothesis::{Cell, Guess, Hypothesis, UNNAMED};
use super::tree::{Place, ROOT, Tree};
use crate::model::network::{Context, Step};
use crate::model::{InputId, Move, StateId};

/// A faulty network in the middle of a step.
#[derive(Clone, Copy, Debug)]
pub struct Walker {
    pub step: Step,
    /// The component's state. In an unnamed one, the walker stops at the next question.
    pub state: u32,
    /// How the right network ends this step.
    pub right: Move,
    /// If the context is where it should be: the specified state whose answers would keep it so.
    pub role: Option<StateId>,
    pub trail: Trail,
}

/// How a walker got where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Trail {
    /// The steps that it would add to the suite.
    pub cost: u32,
    pub place: Place,
    /// It has passed the cell that is on trial.
    pub suspect: bool,
}

/// A faulty network between steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pause {
    pub rest: u32,
    pub state: u32,
    pub right: StateId,
}

pub enum Fate {
    /// A wrong output, or a network that is broken or never settles.
    Exposed,
    Pauses(Pause),
    /// At a question whose answer the hypothesis leaves open.
    Waits,
}

/// A hypothesis, with perhaps one cell taken to make one move.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub context: &'a Context,
    pub hypothesis: &'a Hypothesis,
    pub trial: Option<(Cell, Guess)>,
}

impl Walker {
    pub fn question(&self) -> u32 {
        let Step::Ask(question) = self.step else { unreachable!("only a waiting walker is asked") };
        question
    }

    /// The waiting walker after this answer.
    pub fn answered(mut self, context: &Context, answer: u32, target: u32) -> Self {
        let question = self.question();
        (self.step, self.state) = (context.answered(question, answer), target);
        let specified = self.role.and_then(|role| context.specified(role, context.asked(question)));
        self.role = specified.filter(|&(own, _)| context.answered(question, own) == self.step).map(|(_, next)| next);
        self
    }
}

impl Pause {
    /// The start, with the component in `state`.
    pub fn start(context: &Context, state: u32) -> Self {
        let right = context.whole().initial()[0];
        Self { rest: context.parts(right).0, state, right }
    }

    fn role(self, context: &Context) -> Option<StateId> {
        let (rest, role) = context.parts(self.right);
        (rest == self.rest).then_some(role)
    }

    /// The walker that `input` sets off, unless the right network leaves that undefined.
    pub fn send(self, context: &Context, input: InputId, trail: Trail) -> Option<Walker> {
        let right = context.whole().step(self.right, input)?;
        Some(Walker {
            step: context.enter(self.rest, input),
            state: self.state,
            right,
            role: self.role(context),
            trail,
        })
    }
}

impl Trail {
    pub const EMPTY: Self = Self { cost: 0, place: ROOT, suspect: false };
}

impl View<'_> {
    pub fn cell_of(&self, walker: &Walker) -> Cell {
        walker.state as usize * self.context.width() + self.context.asked(walker.question()).index()
    }

    /// Moves the walker on to the end of its step, or to an open question. Brent's method finds a livelock.
    pub fn advance(&self, walker: &mut Walker) -> Fate {
        let (mut landmark, mut moves) = ((walker.step, walker.state), 0u64);
        loop {
            let question = match walker.step {
                Step::Done { output, rest } if output == walker.right.output => {
                    return Fate::Pauses(Pause { rest, state: walker.state, right: walker.right.target });
                }
                Step::Done { .. } | Step::Broken => return Fate::Exposed,
                Step::Ask(_) if walker.state == UNNAMED => return Fate::Waits,
                Step::Ask(question) => question,
            };
            let cell = self.cell_of(walker);
            let guess = match (self.trial, self.hypothesis.cells[cell].as_slice()) {
                (Some((on_trial, guess)), _) if on_trial == cell => {
                    walker.trail.suspect = true;
                    guess
                }
                (_, [first, others @ ..]) if first.target != UNNAMED => {
                    let sequel = |guess: &Guess| (guess.target, self.context.answered(question, guess.answer));
                    if others.iter().any(|other| sequel(other) != sequel(first)) {
                        return Fate::Waits;
                    }
                    *first
                }
                _ => return Fate::Waits,
            };
            *walker = walker.answered(self.context, guess.answer, guess.target);
            moves += 1;
            if (walker.step, walker.state) == landmark {
                return Fate::Exposed;
            } else if moves.is_power_of_two() {
                landmark = (walker.step, walker.state);
            }
        }
    }
}

/// Follows walkers along the tests that exist and, cheapest first, along drafts of new ones.
pub struct Spread<'a> {
    view: View<'a>,
    /// From how many pauses drafts may start, for each role of the component. With none, only the tree is followed.
    allowance: usize,
    free: Vec<Walker>,
    paid: BinaryHeap<Reverse<(Trail, Pause)>>,
    /// The cheapest word that exposes the hypothesis.
    pub exposed: Option<Trail>,
    /// Complete only if nothing was exposed at no cost.
    pub waiting: Vec<Walker>,
    pub work: u64,
}

impl<'a> Spread<'a> {
    fn new(view: View<'a>, allowance: usize) -> Self {
        Self { view, allowance, free: Vec::new(), paid: BinaryHeap::new(), exposed: None, waiting: Vec::new(), work: 1 }
    }

    pub fn from_start(view: View<'a>, tree: &mut Tree, state: u32, allowance: usize) -> Self {
        let mut spread = Self::new(view, allowance);
        spread.pause(tree, Pause::start(view.context, state), Trail::EMPTY);
        spread.run(tree)
    }

    pub fn of(view: View<'a>, tree: &mut Tree, walkers: impl Iterator<Item = Walker>, allowance: usize) -> Self {
        let mut spread = Self::new(view, allowance);
        spread.free.extend(walkers.filter(|walker| allowance > 0 || walker.trail.cost == 0));
        spread.work += spread.free.len() as u64;
        spread.run(tree)
    }

    fn pause(&mut self, tree: &Tree, pause: Pause, mut trail: Trail) {
        if let Place::Node(node) = trail.place {
            for &(input, child) in tree.children(node) {
                self.free.extend(pause.send(self.view.context, input, Trail { place: Place::Node(child), ..trail }));
            }
            trail.cost = tree.fork_cost(node);
        }
        if self.allowance > 0 {
            self.paid.push(Reverse((trail, pause)));
        }
    }

    fn run(mut self, tree: &mut Tree) -> Self {
        let (mut visited, mut spent) = (FxHashSet::default(), FxHashMap::<Option<StateId>, usize>::default());
        loop {
            while let Some(mut walker) = self.free.pop() {
                self.work += 1;
                match self.view.advance(&mut walker) {
                    Fate::Exposed => self.exposed = Some(self.exposed.map_or(walker.trail, |it| it.min(walker.trail))),
                    Fate::Pauses(pause) => self.pause(tree, pause, walker.trail),
                    Fate::Waits => self.waiting.push(walker),
                }
                if self.exposed.is_some_and(|trail| trail.cost == 0) {
                    return self;
                }
            }
            let Some(Reverse((trail, pause))) = self.paid.pop() else { return self };
            if self.exposed.is_some_and(|exposed| exposed.cost <= trail.cost + 1) {
                return self;
            }
            self.work += 2;
            let spent = spent.entry(pause.role(self.view.context)).or_default();
            if *spent < self.allowance && visited.insert(pause) {
                *spent += 1;
                for input in self.view.context.whole().inputs().ids() {
                    let trail = Trail { cost: trail.cost + 1, place: tree.draft(trail.place, input), ..trail };
                    self.free.extend(pause.send(self.view.context, input, trail));
                }
            }
        }
    }
}
