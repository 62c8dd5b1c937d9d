//! Shows that the device has a state for each state of the specification, with no reset and no distinguishing test.
//!
//! A *witness* for a state is one device state that answers all of its identifying words. One word needs only to be
//! applied. Several words must be put to the same device state, and there are two ways to be sure of that. Both count
//! against the bound: the witnesses so far are different states, and few others can be left.
//!
//! - **Loops** (Hennie's locating sequences, with a sharper count). If at most b states can answer a word, then b + 1
//!   rounds of "the word, and back" begin twice in one state. So the state after them began a round too, and answers
//!   the word. Each further word nests the loop once more.
//! - **A reset word.** If at most d states are not witnesses, then of d + 1 witnesses one has no double. A word that
//!   identifies each of them in turn passes through that one state, and so always ends in the same state.

use super::identifiers::{Identifiers, apart};
use super::walk::{Walk, Word};
use crate::model::{Machine, StateId};

/// The longest word that is built in memory.
pub(super) const MAX_LENGTH: usize = 20_000_000;

pub(super) struct Witnesses<'a> {
    spec: &'a Machine,
    identifiers: &'a Identifiers,
    max_states: usize,
    /// Device states that are proven to differ, each with the number of a state's words that it answers.
    found: Vec<(StateId, usize)>,
}

/// A word for one state. The device state at offset `pivot` answers all of that state's identifying words.
pub(super) struct Locator {
    pub word: Word,
    pub pivot: usize,
}

impl<'a> Witnesses<'a> {
    /// Extends `walk` until every state that the identifiers tell apart has a witness. `None` if that is too long.
    pub fn gather(walk: &mut Walk<'a>, identifiers: &'a Identifiers, max_states: usize) -> Option<Self> {
        let mut known = Self { spec: walk.spec, identifiers, max_states, found: Vec::new() };
        let mut states = identifiers.told.clone();
        states.sort_by_key(|&state| identifiers.words(state).len());
        let mut first_words = vec![None; walk.spec.states().len()];
        for &state in &states {
            if identifiers.words(state).len() == 1 || known.rivals_of(state, 1) == 0 {
                known.found.push((state, 1));
                first_words[state.index()] = Some(&identifiers.words(state)[0][..]);
            }
        }
        walk.apply_each(first_words, usize::MAX);

        // Each witness shortens the loops of those after it, so the deepest nests go last.
        let alike = states.chunk_by(|&a, &b| identifiers.words(a).len() == identifiers.words(b).len());
        for batch in alike.filter(|batch| identifiers.words(batch[0]).len() > 1) {
            let mut waiting = vec![false; walk.spec.states().len()];
            batch.iter().for_each(|state| waiting[state.index()] = true);
            while walk.seek(|state| waiting[state.index()]) {
                waiting[walk.here().index()] = false;
                known.witness_here(walk)?;
            }
        }
        Some(known)
    }

    fn witness_here(&mut self, walk: &mut Walk<'a>) -> Option<()> {
        let state = walk.here();
        let words = self.identifiers.words(state);
        let ways = [self.locator(state).map(|locator| locator.word), self.by_resets(state)];
        walk.extend(&ways.into_iter().flatten().min_by_key(Vec::len)?);
        let Self { spec, identifiers, found, .. } = self;
        found.retain(|&(other, count)| apart(spec, (state, words), (other, &identifiers.words(other)[..count])));
        found.push((state, words.len()));
        (walk.len() <= MAX_LENGTH).then_some(())
    }

    /// How many of the states found might answer the first `count` words of `state`.
    fn rivals_of(&self, state: StateId, count: usize) -> usize {
        let answering = |state, count| (state, &self.identifiers.words(state)[..count]);
        let rivals = self.found.iter();
        rivals.filter(|&&(other, known)| !apart(self.spec, answering(state, count), answering(other, known))).count()
    }

    fn unknown_states(&self) -> usize {
        self.max_states - self.found.len()
    }

    pub fn locator(&self, state: StateId) -> Option<Locator> {
        let (last, earlier) = self.identifiers.words(state).split_last()?;
        let mut loops = Word::new();
        for (done, word) in earlier.iter().enumerate() {
            let mut round = Walk::from(self.spec, state);
            round.extend(word);
            round.go_to(state);
            let round = [&round.inputs[..], &loops].concat();
            let rounds = self.unknown_states() + self.rivals_of(state, done + 1) + 1;
            if rounds.saturating_mul(round.len()) > MAX_LENGTH {
                return None;
            }
            loops.extend(round.repeat(rounds));
        }
        let pivot = loops.len();
        loops.extend(last);
        Some(Locator { word: loops, pivot })
    }

    /// Puts each word of `state` to the state that follows one reset word.
    fn by_resets(&self, state: StateId) -> Option<Word> {
        let mut reset = self.reset_through(state, false)?;
        reset.go_to(state);
        let mut walk = Walk::from(self.spec, state);
        for word in self.identifiers.words(state) {
            walk.go_to(state);
            walk.extend(&reset.inputs);
            walk.extend(word);
        }
        Some(walk.inputs)
    }

    /// A walk from `start` that ends in the same device state each time that it is answered as specified.
    pub fn reset_word(&self, start: StateId) -> Option<Walk<'a>> {
        self.reset_through(start, false).or_else(|| self.reset_through(start, true))
    }

    fn reset_through(&self, start: StateId, with_loops: bool) -> Option<Walk<'a>> {
        let needed = self.unknown_states() + 1;
        let usable = self
            .found
            .iter()
            .filter(|&&(state, known)| known == self.identifiers.words(state).len() && (with_loops || known == 1));
        let mut locators: Vec<_> = usable.filter_map(|&(state, _)| Some((state, self.locator(state)?.word))).collect();
        locators.sort_by_key(|(_, word)| word.len());
        // Slightly longer words may be nearer, or overlap.
        let longest = locators.get(needed - 1)?.1.len() + 1;
        let mut words = vec![None; self.spec.states().len()];
        for (state, word) in locators.iter().take_while(|(_, word)| word.len() <= longest) {
            words[state.index()] = Some(&word[..]);
        }
        let mut walk = Walk::from(self.spec, start);
        walk.apply_each(words, needed);
        Some(walk)
    }
}
