//! A short checking sequence for a device with no more states than its specification.
//!
//! The word first gives each state a witness, and then grows until the [proof](super::proof) is complete. The
//! [lookahead](super::lookahead) picks steps that serve several checks at once. Where it finds none, a plain step
//! removes at least one rival from a finite stock, so the word ends. Small machines get several tries, and keep the
//! shortest. Large ones get only plain steps, whose time grows with the length of the word.

use fastrand::Rng;

use super::identifiers::{Identifiers, apart};
use super::lookahead::{DEPTH, Lookahead, Weights};
use super::proof::Proof;
use super::walk::{MAX_LENGTH, Walk, Word, path};
use super::witness::{Locator, Witnesses};
use crate::model::{Machine, StateId};

/// The usual work spent on shortening, in rivals moved: a few tenths of a second.
pub(super) const EFFORT: u64 = 40_000_000;
/// A single try with the lookahead is worth this many times the usual work.
const STRETCH: u64 = 8;
const MAX_TRIES: usize = 60;
/// How many positions back the lookahead may try to identify.
const MEMORY: usize = 12;
/// How many pieces of advice in a row may leave every transition as it was.
const PATIENCE: u32 = 6;

/// `spec` is strongly connected, and `identifiers` tell all its states apart. `None` if the word is too long.
pub(super) fn checking_sequence(
    spec: &Machine,
    start: StateId,
    identifiers: &Identifiers,
    effort: u64,
) -> Option<Word> {
    let (states, inputs) = (spec.states().len(), spec.inputs().len());
    let letters = identifiers.letters();
    let work_of_a_review = (letters + 4 * spec.transition_count()).saturating_mul(letters);
    let work_of_a_line = (spec.transition_count() * DEPTH * inputs).saturating_mul(states / 2 + 30).max(1) as u64;
    let is_affordable = work_of_a_line.max(work_of_a_review as u64) <= STRETCH * effort;
    let width = if is_affordable { (effort / work_of_a_line).clamp(1, 12) as usize } else { 0 };
    let mut search = Search { spec, start, width, effort, rng: Rng::with_seed(0), work: 0 };
    let mut best = search.attempt(identifiers, Weights::USUAL, MAX_LENGTH)?;
    let first_work = search.work;
    for _ in 1..MAX_TRIES {
        if width == 0 || search.work + first_work > effort {
            break;
        }
        let varied = Identifiers::of(spec, &mut search.rng, 0.7).filter(|varied| varied.told.len() == states);
        let varied = varied.filter(|varied| varied.surplus() <= identifiers.surplus() + 2);
        let weights = Weights::random(&mut search.rng);
        best = search.attempt(varied.as_ref().unwrap_or(identifiers), weights, best.len()).unwrap_or(best);
    }
    Some(best)
}

struct Search<'a> {
    spec: &'a Machine,
    start: StateId,
    /// Of the lookahead's beam. At zero every step is plain.
    width: usize,
    effort: u64,
    rng: Rng,
    work: u64,
}

impl Search<'_> {
    /// `None` once the word is longer than `limit`.
    fn attempt(&mut self, identifiers: &Identifiers, weights: Weights, limit: usize) -> Option<Word> {
        let mut opening = Walk::from(self.spec, self.start);
        let witnesses = Witnesses::gather(&mut opening, identifiers, self.spec.states().len())?;
        // Long loops repeat themselves, so the proof reads only the end of them.
        let unread = opening.len().saturating_sub(if self.width > 0 { 4 * self.spec.transition_count() } else { 0 });
        let mut proof = Proof::new(self.spec, identifiers, opening.states[unread]);
        proof.extend(&opening.inputs[unread..]);
        proof.review_from(0);

        let plain = Plain { identifiers, anchor: anchor(identifiers, &witnesses) };
        let finished = self.complete(&mut proof, &plain, weights, limit.saturating_sub(unread));
        self.work += proof.work;
        finished.map(|()| [&opening.inputs[..unread], &proof.walk.inputs].concat())
    }

    fn complete(&mut self, proof: &mut Proof<'_>, plain: &Plain<'_>, weights: Weights, limit: usize) -> Option<()> {
        let (mut origin, mut stalls, mut next_review) = (0, 0, 0);
        while proof.walk.len() <= limit {
            let looks_ahead = self.width > 0 && self.work + proof.work <= 2 * STRETCH * self.effort;
            if looks_ahead && self.work + proof.work >= next_review {
                let before = proof.work;
                proof.review_all(self.effort / 8);
                next_review = self.work + proof.work + 2 * (proof.work - before);
            }
            if proof.is_pin(proof.here()) {
                // The nearest unproven transition is reached along proven ones.
                let Some(way) = path(self.spec, proof.walk.here(), |state| proof.unproven(state).next().is_some())
                else {
                    return Some(());
                };
                proof.extend(&way[..way.len().saturating_sub(2)]);
            }
            origin = origin.max(proof.walk.len().saturating_sub(MEMORY));
            let progress = proof.progress;
            let mut ahead = Lookahead { proof, weights, work: 0 };
            let advice = (looks_ahead && stalls < PATIENCE).then(|| {
                origin = ahead.origin(origin);
                ahead.advice(origin, self.width, &mut self.rng)
            });
            self.work += ahead.work;
            match advice.flatten() {
                Some(word) => {
                    proof.extend(&word);
                    proof.review_from(origin);
                }
                None => plain.step(proof)?,
            }
            stalls = if proof.progress > progress { 0 } else { stalls + 1 };
        }
        None
    }
}

/// Where no state has a single identifying word: the state with the shortest locator.
fn anchor(identifiers: &Identifiers, witnesses: &Witnesses<'_>) -> Option<(StateId, Locator)> {
    if identifiers.told.iter().any(|&state| identifiers.words(state).len() == 1) {
        return None;
    }
    let locators = identifiers.told.iter().filter_map(|&state| Some((state, witnesses.locator(state)?)));
    locators.min_by_key(|(_, locator)| locator.word.len())
}

struct Plain<'a> {
    identifiers: &'a Identifiers,
    anchor: Option<(StateId, Locator)>,
}

impl Plain<'_> {
    /// Works on a transition from an identified position. From any other, it first finds its place again.
    fn step(&self, proof: &mut Proof<'_>) -> Option<()> {
        let spec = proof.walk.spec;
        if proof.is_pin(proof.here()) {
            proof.extend(&path(spec, proof.walk.here(), |state| proof.unproven(state).next().is_some())?);
            let input = proof.unproven(proof.walk.here()).next()?;
            proof.extend(&[input]);
        } else {
            let has_one_word = |state| self.identifiers.words(state).len() == 1;
            let wanted = |state| self.anchor.as_ref().map_or(has_one_word(state), |(anchor, _)| state == *anchor);
            proof.extend(&path(spec, proof.walk.here(), wanted)?);
            let (word, pivot) = match &self.anchor {
                Some((_, Locator { word, pivot })) => (word, *pivot),
                None => (&self.identifiers.words(proof.walk.here())[0], 0),
            };
            let pivot = proof.walk.len() + pivot;
            proof.extend(word);
            proof.identify(proof.at(pivot));
        }
        self.narrow_here(proof);
        Some(())
    }

    /// Applies the identifying word that removes the most rivals of the last position.
    fn narrow_here(&self, proof: &mut Proof<'_>) {
        let (node, state, spec) = (proof.here(), proof.walk.here(), proof.walk.spec);
        let words = self.identifiers.words(state);
        match words {
            _ if proof.is_pin(node) => {}
            [only] => {
                proof.extend(only);
                proof.identify(node);
            }
            // The first test's result is known beforehand, which saves a comparison with every state.
            [first, ..] if proof.is_fresh(node) => {
                proof.extend(first);
                proof.confine(node, &self.identifiers.group(state, 1).members);
            }
            _ => {
                let rivals = proof.rivals(Some(node), state);
                let removed = |word: &&Word| {
                    let (word, others) = (std::slice::from_ref(*word), rivals.iter().map(|&pin| StateId(pin)));
                    others.filter(|&other| apart(spec, (state, word), (other, self.identifiers.words(other)))).count()
                };
                proof.extend(words.iter().max_by_key(removed).expect("every state has a word"));
                proof.review(node);
            }
        }
    }
}
