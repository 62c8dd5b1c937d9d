//! Grows a suite until every component within the bound either fails it or conforms.
//!
//! The search starts from the hypothesis that allows every component. It drops each guess that tests refute, and adds
//! such tests where they are missing. A cell whose target can be no named state gets a new one, so the named states
//! are distinct and use up the bound. When nothing more can be dropped, either no [`weakness`] is left, or the search
//! splits on one: first the cell makes that move, then it does not.
//!
//! Each component within the bound stays in some branch until a test of the suite is shown to expose it, or the branch
//! is shown to conform. That holds whichever refutations are found, so they bear on time and length only. Where the
//! context shows all n states, k extra ones take about (n p)^k branches, for p inputs.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::game::{Game, Proof, best_of, is_hopeless};
use super::hypothesis::{Cell, Guess, Hypothesis, UNNAMED};
use super::tree::Tree;
use super::walker::{Spread, View, Walker};
use super::weakness::weakness;
use crate::model::network::Context;

/// Limits on work, in steps of a walker: for a game on existing tests, and a game for new ones.
const CHECK_EFFORT: u64 = 30_000;
const GAME_EFFORT: u64 = 300_000;

const MAX_STEPS: usize = 5_000_000;
const MAX_GAME_DEPTH: u32 = 12;
const MAX_NESTING: usize = 500;

/// For each role, from how many pauses a new test is sought.
const ALLOWANCE: usize = 500;

/// Why work on a hypothesis stops.
enum Stop {
    /// Tests expose all of its components.
    Refuted,
    GaveUp,
}

/// Waiting walkers by cell, nearest cell first.
type Pools = IndexMap<Cell, Vec<Walker>, FxBuildHasher>;

/// Tests that expose every faulty component that reaches at most `states` states, unless they take over `max_work`.
pub fn cover(context: &Context, states: usize, reset_cost: u32, max_work: u64) -> Option<Tree> {
    let (tree, pools) = (Tree::new(reset_cost), Pools::default());
    let mut search = Search { context, tree, max_work, work: 0, wasted: 0, pools, pools_are_stale: true };
    match search.branch(Hypothesis::anything(context, states), 0) {
        Ok(()) | Err(Stop::Refuted) => Some(search.tree),
        Err(Stop::GaveUp) => None,
    }
}

struct Search<'a> {
    context: &'a Context,
    tree: Tree,
    max_work: u64,
    work: u64,
    /// The part of the work that went into refutations that failed.
    wasted: u64,
    /// The walkers on existing tests, under the present hypothesis or a wider one.
    pools: Pools,
    pools_are_stale: bool,
}

fn pools_of(view: View<'_>, waiting: Vec<Walker>) -> Pools {
    let mut pools = Pools::default();
    waiting.into_iter().for_each(|walker| pools.entry(view.cell_of(&walker)).or_default().push(walker));
    pools
}

fn answers_of(guesses: &[Guess]) -> Vec<u32> {
    let mut answers: Vec<u32> = guesses.iter().map(|guess| guess.answer).collect();
    answers.sort_unstable();
    answers.dedup();
    answers
}

impl<'a> Search<'a> {
    fn branch(&mut self, mut hypothesis: Hypothesis, nesting: usize) -> Result<(), Stop> {
        loop {
            let open = self.narrow(&mut hypothesis)?;
            let (weak, work) = weakness(self.view(&hypothesis, None));
            self.spend(work + hypothesis.cells.len() as u64)?;
            let missing = weak.and_then(|_| self.missing_state(&hypothesis, &open));
            let Some((cell, guess)) = missing.or(weak) else { return Ok(()) };
            if hypothesis.cells[cell].len() == 1 {
                hypothesis.name_target(self.context, cell);
                continue;
            }
            let mut case = hypothesis.clone();
            case.cells[cell].retain(|other| other.same_move(guess));
            case.name_target(self.context, cell);
            if nesting == MAX_NESTING || matches!(self.branch(case, nesting + 1), Err(Stop::GaveUp)) {
                return Err(Stop::GaveUp);
            }
            hypothesis.cells[cell].retain(|other| !other.same_move(guess));
        }
    }

    /// A guess that leads to a specified state that no named one plays yet. Naming those first uses up the bound early.
    fn missing_state(&self, hypothesis: &Hypothesis, open: &[Cell]) -> Option<(Cell, Guess)> {
        open.iter().find_map(|&cell| {
            let (answer, target) = hypothesis.expected(self.context, cell)?;
            let guess = Guess::new(answer, UNNAMED);
            let is_possible = hypothesis.cells[cell].iter().any(|other| other.same_move(guess));
            (is_possible && !hypothesis.roles.contains(&Some(target))).then_some((cell, guess))
        })
    }

    fn view<'h>(&self, hypothesis: &'h Hypothesis, trial: Option<(Cell, Guess)>) -> View<'h>
    where
        'a: 'h,
    {
        View { context: self.context, hypothesis, trial }
    }

    fn spend(&mut self, work: u64) -> Result<(), Stop> {
        self.work += work;
        if self.work > self.max_work || self.tree.size() > MAX_STEPS { Err(Stop::GaveUp) } else { Ok(()) }
    }

    /// Where the context leaves the adversary much freedom, games are lost, and splitting is the better use of time.
    fn effort(&self, usual: u64) -> u64 {
        if self.wasted > self.work / 2 + 2 * GAME_EFFORT { usual / 100 } else { usual }
    }

    /// Drops guesses until none can be refuted. Returns the open cells that settled ones lead to.
    fn narrow(&mut self, hypothesis: &mut Hypothesis) -> Result<Vec<Cell>, Stop> {
        loop {
            if hypothesis.cells.iter().any(|guesses| guesses.is_empty()) {
                return Err(Stop::Refuted);
            }
            self.refresh(hypothesis)?;
            let tested: Vec<Cell> = self.pools.keys().copied().collect();
            if self.sweep(hypothesis, &tested, false)? {
                continue;
            }
            let view = self.view(hypothesis, None);
            let mut spread = Spread::from_start(view, &mut self.tree, 0, usize::MAX);
            self.tree.settle(spread.exposed.map(|trail| trail.place).as_slice());
            self.spend(spread.work)?;
            if spread.exposed.is_some() {
                return Err(Stop::Refuted);
            }
            spread.waiting.sort_by_key(|walker| walker.state);
            let open: Vec<Cell> = pools_of(view, spread.waiting).into_keys().collect();
            if !self.sweep(hypothesis, &open, true)? {
                return Ok(open);
            }
        }
    }

    fn refresh(&mut self, hypothesis: &Hypothesis) -> Result<(), Stop> {
        let view = self.view(hypothesis, None);
        let spread = Spread::from_start(view, &mut self.tree, 0, 0);
        self.spend(spread.work)?;
        (self.pools, self.pools_are_stale) = (pools_of(view, spread.waiting), false);
        if spread.exposed.is_some() { Err(Stop::Refuted) } else { Ok(()) }
    }

    /// Tries to refute the guesses of `cells`, with new tests if `may_add`. True if the hypothesis changed.
    fn sweep(&mut self, hypothesis: &mut Hypothesis, cells: &[Cell], may_add: bool) -> Result<bool, Stop> {
        let mut changed = false;
        for &cell in cells {
            let before = (hypothesis.cells[cell].len(), hypothesis.spare);
            let expected = hypothesis.expected(self.context, cell).map(|(answer, _)| answer);
            for answer in answers_of(&hypothesis.cells[cell]).into_iter().filter(|&answer| Some(answer) != expected) {
                let is_stubborn = hypothesis.cells[cell].iter().any(|guess| guess.answer == answer && guess.stubborn);
                if self.refute(hypothesis, cell, Guess::new(answer, UNNAMED), may_add && !is_stubborn)? {
                    hypothesis.cells[cell].retain(|guess| guess.answer != answer);
                }
            }
            for guess in hypothesis.cells[cell].clone() {
                let is_worth_it = guess.target != UNNAMED && !hypothesis.is_plausible(self.context, cell, guess);
                if is_worth_it && self.refute(hypothesis, cell, guess, may_add && !guess.stubborn)? {
                    hypothesis.cells[cell].retain(|other| !other.same_move(guess));
                }
            }
            if hypothesis.cells[cell].is_empty() {
                return Err(Stop::Refuted);
            }
            hypothesis.cells[cell].iter_mut().for_each(|guess| guess.stubborn |= may_add);
            hypothesis.name_target(self.context, cell);
            if before != (hypothesis.cells[cell].len(), hypothesis.spare) {
                (changed, self.pools_are_stale) = (true, true);
            }
        }
        Ok(changed)
    }

    /// Whether tests expose every component that makes this move. An unnamed target stands for any target here.
    fn refute(&mut self, hypothesis: &Hypothesis, cell: Cell, guess: Guess, may_add: bool) -> Result<bool, Stop> {
        if may_add && self.pools_are_stale {
            self.refresh(hypothesis)?;
        }
        if self.is_refuted(hypothesis, cell, guess)? {
            return Ok(true);
        } else if !may_add {
            return Ok(false);
        }
        let proof = self.draft_refutation(hypothesis, cell, guess)?;
        self.tree.settle(proof.as_ref().map_or(&[], |proof| &proof.places));
        self.pools_are_stale |= proof.is_some();
        Ok(proof.is_some())
    }

    fn is_refuted(&mut self, hypothesis: &Hypothesis, cell: Cell, guess: Guess) -> Result<bool, Stop> {
        let view = self.view(hypothesis, Some((cell, guess)));
        let effort = self.effort(CHECK_EFFORT);
        let Some(pool) = self.pools.get(&cell) else { return Ok(false) };
        let mut game = Game { view, tree: &mut self.tree, effort, work: 0 };
        let refuted = if guess.target == UNNAMED {
            game.play(pool, &[guess.answer], None).is_some()
        } else {
            let spread = Spread::of(view, game.tree, pool.iter().copied(), 0);
            game.work += spread.work;
            game.effort += spread.work;
            spread.exposed.is_some()
                || pools_of(view, spread.waiting).into_iter().any(|(next, mut walkers)| {
                    walkers.extend(self.pools.get(&next).into_iter().flatten());
                    !is_hopeless(&walkers) && game.play(&walkers, &answers_of(&hypothesis.cells[next]), None).is_some()
                })
        };
        let work = game.work;
        self.wasted += if refuted { 0 } else { work };
        self.spend(work).map(|()| refuted)
    }

    /// One new test that runs into a wrong output if settled cells allow that, and otherwise the tests of a game.
    fn draft_refutation(&mut self, hypothesis: &Hypothesis, cell: Cell, guess: Guess) -> Result<Option<Proof>, Stop> {
        let view = self.view(hypothesis, (guess.target != UNNAMED).then_some((cell, guess)));
        let spread = Spread::from_start(view, &mut self.tree, 0, ALLOWANCE);
        self.spend(spread.work)?;
        if let Some(trail) = spread.exposed {
            return Ok(Some(Proof::of(trail)));
        }
        let (mut tables, effort) = (Vec::new(), self.effort(GAME_EFFORT));
        for (next, mut walkers) in pools_of(view, spread.waiting) {
            if next == cell {
                walkers.iter_mut().for_each(|walker| walker.trail.suspect = true);
                tables.push((best_of(walkers), vec![guess.answer]));
            } else if walkers.iter().any(|walker| walker.trail.suspect) && !is_hopeless(&walkers) {
                tables.push((best_of(walkers), answers_of(&hypothesis.cells[next])));
            }
        }
        let (mut game, mut best) = (Game { view, tree: &mut self.tree, effort, work: 0 }, None);
        for depth in 0..=MAX_GAME_DEPTH {
            // One level more than the first win needs often finds tests that extend existing ones.
            let is_last = best.is_some();
            for (walkers, answers) in &tables {
                best = Proof::cheaper(best, game.play(walkers, answers, Some(depth)));
            }
            if is_last {
                break;
            }
        }
        let work = game.work;
        self.wasted += if best.is_some() { 0 } else { work };
        self.spend(work).map(|()| best)
    }
}
