//! Proves that no single state can serve a set of waiting walkers, without knowing where that state's moves lead.
//!
//! The tester picks an input that walkers wait to send, and an adversary picks the answer. All of those walkers get
//! the same answer, since the component is deterministic, and go on to the next state together. The tester wins a
//! branch when one of them is exposed; the words of those walkers are the tests. With walkers that are right in two
//! different states this is the classical separating word, and it also covers answers that the context blurs.

use smallvec::SmallVec;

use super::hypothesis::UNNAMED;
use super::tree::{Place, Tree};
use super::walker::{Spread, Trail, View, Walker};

/// For each role: from how many pauses new words are tried on the way to the next question, and how many are kept.
const ALLOWANCE: usize = 24;
const BEAM: usize = 10;

/// The most answers that a game may look ahead along existing tests.
const MAX_PLIES: usize = 40;

/// A step on a suspect's trail serves one cell. Any other describes a named state, and serves many.
const SUSPECT_WEIGHT: u32 = 4;

/// Tests that win a game.
#[derive(Default)]
pub struct Proof {
    pub cost: u32,
    pub places: SmallVec<[Place; 4]>,
}

impl Proof {
    pub fn of(trail: Trail) -> Self {
        let weight = if trail.suspect { SUSPECT_WEIGHT } else { 1 };
        Self { cost: trail.cost * weight, places: [trail.place].into_iter().collect() }
    }

    pub fn cheaper(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        first.into_iter().chain(second).min_by_key(|proof| proof.cost)
    }
}

pub struct Game<'a> {
    pub view: View<'a>,
    pub tree: &'a mut Tree,
    /// The game is given up when `work` passes `effort`.
    pub effort: u64,
    pub work: u64,
}

/// One specified state serves them all.
pub fn is_hopeless(walkers: &[Walker]) -> bool {
    walkers.iter().all(|walker| walker.role.is_some() && walker.role == walkers[0].role)
}

impl Game<'_> {
    /// The walkers all wait with one input. `depth` bounds the new answers that a suspect may be asked for after this
    /// one; without it, only existing tests count.
    pub fn play(&mut self, walkers: &[Walker], answers: &[u32], depth: Option<u32>) -> Option<Proof> {
        self.every_answer(walkers, answers, depth, 0)
    }

    fn every_answer(&mut self, walkers: &[Walker], answers: &[u32], depth: Option<u32>, ply: usize) -> Option<Proof> {
        let (context, mut total) = (self.view.context, Proof::default());
        for (at, &answer) in answers.iter().enumerate() {
            let alike = |&earlier: &u32| {
                let sequel = |walker: &Walker, answer| context.answered(walker.question(), answer);
                walkers.iter().all(|walker| sequel(walker, earlier) == sequel(walker, answer))
            };
            if !answers[..at].iter().any(alike) {
                let proof = self.one_answer(walkers, answer, depth, ply)?;
                total.cost = total.cost.saturating_add(proof.cost);
                total.places.extend(proof.places);
            }
        }
        Some(total)
    }

    fn one_answer(&mut self, walkers: &[Walker], answer: u32, depth: Option<u32>, ply: usize) -> Option<Proof> {
        if self.work > self.effort || ply > MAX_PLIES {
            return None;
        }
        let context = self.view.context;
        let answered = walkers.iter().map(|walker| walker.answered(context, answer, UNNAMED));
        let spread = Spread::of(self.view, self.tree, answered, depth.map_or(0, |_| ALLOWANCE));
        self.work += spread.work;
        let (mut best, mut waiting) = (spread.exposed.map(Proof::of), spread.waiting);
        if best.as_ref().is_some_and(|proof| proof.cost == 0) {
            return best;
        }
        let depth = depth.filter(|_| best.is_none());
        let input = |walker: &Walker| context.asked(walker.question());
        waiting.sort_unstable_by_key(|walker| (input(walker), walker.role, walker.trail));
        for group in waiting.chunk_by(|a, b| input(a) == input(b)) {
            let follows_a_test = group.iter().any(|walker| walker.trail.suspect && walker.trail.cost == 0);
            let depth = depth.and_then(|depth| depth.checked_sub(u32::from(!follows_a_test)));
            let group = beam(group, if depth.is_some() { BEAM } else { 0 });
            if !is_hopeless(&group) {
                let answers: SmallVec<[u32; 8]> = (0..context.answer_count(input(&group[0]))).collect();
                best = Proof::cheaper(best, self.every_answer(&group, &answers, depth, ply + 1));
            }
            if best.as_ref().is_some_and(|proof| proof.cost == 0) {
                break;
            }
        }
        best
    }
}

/// Of walkers sorted by role and trail, those on existing tests and the cheapest `width` others of each role.
fn beam(walkers: &[Walker], width: usize) -> Vec<Walker> {
    let roles = walkers.chunk_by(|a, b| a.role == b.role);
    let kept = roles.flat_map(|alike| alike.iter().take(alike.partition_point(|it| it.trail.cost == 0) + width));
    kept.copied().collect()
}

/// The walkers that are worth a game with new tests.
pub fn best_of(mut walkers: Vec<Walker>) -> Vec<Walker> {
    walkers.sort_unstable_by_key(|walker| (walker.role, walker.trail));
    beam(&walkers, 2 * BEAM)
}
