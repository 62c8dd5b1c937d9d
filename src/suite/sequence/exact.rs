//! Checking sequences for tiny machines, straight from the definition: the exact search for a survivor is the proof.

use super::walk::{Walk, Word, path, trace};
use crate::model::{InputId, Machine, StateId};
use crate::suite::score::{Evidence, Survival, survivor};

/// The most transitions that a device may have for the search to be tried.
pub(super) const MAX_CELLS: usize = 18;

fn judge(spec: &Machine, start: StateId, word: &[InputId], max_states: usize, limit: u64) -> Survival {
    survivor(spec, Evidence::Run { trace: &trace(spec, start, word), from: &[start] }, max_states, limit)
}

/// Exposes one surviving machine after another until none is left. `None` at a limit.
pub(super) fn checking_sequence(spec: &Machine, start: StateId, max_states: usize) -> Option<Word> {
    let mut word = Word::new();
    while word.len() < 3000 {
        match judge(spec, start, &word, max_states, 5_000_000) {
            Survival::Found(faulty) => word.extend(faulty.exposed_by),
            Survival::Impossible => return Some(word),
            Survival::GaveUp => break,
        }
    }
    None
}

/// Replaces stretches of a checking sequence by shortest paths, wherever it stays one.
pub(super) fn shortened(spec: &Machine, start: StateId, mut word: Word, max_states: usize) -> Word {
    let mut trials = 0..1500;
    let mut stretch = word.len() / 2;
    while stretch > 0 {
        let mut from = 0;
        while from + stretch <= word.len() {
            let mut walk = Walk::from(spec, start);
            walk.extend(&word);
            let (head, tail) = (&word[..from], &word[from + stretch..]);
            let bridge = path(spec, walk.states[from], |state| tail.is_empty() || state == walk.states[from + stretch]);
            let shorter = bridge.filter(|bridge| bridge.len() < stretch).map(|bridge| [head, &bridge, tail].concat());
            match shorter {
                Some(_) if trials.next().is_none() => return word,
                Some(shorter) if judge(spec, start, &shorter, max_states, 100_000).is_impossible() => word = shorter,
                _ => from += 1 + stretch / 8,
            }
        }
        stretch -= 1 + stretch / 8;
    }
    word
}
