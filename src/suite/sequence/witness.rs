//! Shows that the device has a state for each state of the specification, with no reset and no distinguishing test.
//!
//! A *witness* for a state is one device state that answers all of its identifying words. One word needs only to be
//! applied. Several words must be put to the same device state, which takes loops.
//!
//! **Loops.** If at most b device states answer a word, then b + 1 rounds of "the word, and back" begin twice in one
//! state. So the state after them began a round too, and answers the word. Each further word nests the loop once more.
//!
//! **The count.** With k states to spare, b is g + k for a group of g states that share their words so far. Each group
//! is answered by at least g device states: either by more than b, or its loops are long enough and its subgroups
//! supply them. The device has too few states for any group to exceed b then, so every loop was long enough.
//!
//! **A reset word.** Of k + 1 witnesses, one has no double. A word that identifies each of them in turn passes through
//! that device state, and so always ends in the same one.

use super::identifiers::{Identifiers, apart};
use super::walk::{MAX_LENGTH, Walk, Word};
use crate::model::{Machine, StateId};

pub(super) struct Witnesses<'a> {
    spec: &'a Machine,
    identifiers: &'a Identifiers,
    /// The device's states that are not witnesses.
    spare: usize,
    witnessed: Vec<bool>,
}

/// A word for one state. The device state at offset `pivot` answers all of that state's identifying words.
pub(super) struct Locator {
    pub word: Word,
    pub pivot: usize,
}

impl<'a> Witnesses<'a> {
    /// Extends `walk` until every state that the identifiers tell apart has a witness. `None` if that is too long.
    pub fn gather(walk: &mut Walk<'a>, identifiers: &'a Identifiers, max_states: usize) -> Option<Self> {
        let (spec, spare) = (walk.spec, max_states - identifiers.told.len());
        let mut known = Self { spec, identifiers, spare, witnessed: vec![false; spec.states().len()] };
        let mut states = identifiers.told.clone();
        // A witness may shorten the loops of those after it, so the deepest nests go last.
        states.sort_by_key(|&state| identifiers.words(state).len());
        let (mut locators, mut length) = (Vec::new(), 0);
        for state in states {
            let Locator { word, .. } = known.locator(state)?;
            length += word.len();
            if length > MAX_LENGTH {
                return None;
            }
            locators.push((state, word));
            known.witnessed[state.index()] = true;
        }
        walk.apply_each(&locators, locators.len());
        Some(known)
    }

    /// The most device states that can answer the first `count` words of `state`.
    fn candidates(&self, state: StateId, count: usize) -> usize {
        let (group, words) = (self.identifiers.group(state, count), &self.identifiers.words(state)[..count]);
        // The witnesses of a group with no subgroups rest on that group's count alone.
        let is_ruled_out = |&&other: &&StateId| {
            group.is_paired
                && self.witnessed[other.index()]
                && apart(self.spec, (state, words), (other, self.identifiers.words(other)))
        };
        group.members.len() + self.spare - group.members.iter().filter(is_ruled_out).count()
    }

    pub fn locator(&self, state: StateId) -> Option<Locator> {
        let (last, earlier) = self.identifiers.words(state).split_last()?;
        let mut loops = Word::new();
        for (done, word) in earlier.iter().enumerate() {
            let mut round = Walk::from(self.spec, state);
            round.extend(word);
            round.go_to(state);
            let round = [&round.inputs[..], &loops].concat();
            let rounds = self.candidates(state, done + 1) + 1;
            if rounds.saturating_mul(round.len()) > MAX_LENGTH {
                return None;
            }
            loops.extend(round.repeat(rounds));
        }
        let pivot = loops.len();
        loops.extend(last);
        Some(Locator { word: loops, pivot })
    }

    /// A short walk that ends in the same device state each time that it is answered as specified.
    pub fn reset_word(&self) -> Option<Walk<'a>> {
        self.identifying(self.spare + 1)
    }

    /// A short walk that holds the locators of `count` states.
    pub fn identifying(&self, count: usize) -> Option<Walk<'a>> {
        let located = self.identifiers.told.iter().filter_map(|&state| Some((state, self.locator(state)?.word)));
        let mut locators: Vec<_> = located.collect();
        locators.sort_by_key(|(_, word)| word.len());
        // Slightly longer words may be nearer, or overlap.
        let longest = locators.get(count - 1)?.1.len() + 1;
        locators.retain(|(_, word)| word.len() <= longest);
        let walks = locators.iter().take(32).map(|&(start, _)| {
            let mut walk = Walk::from(self.spec, start);
            walk.apply_each(&locators, count);
            walk
        });
        walks.min_by_key(Walk::len)
    }
}
