//! A checking sequence where the device may have twice the witnessed states or more, so that no reset word is sure.
//!
//! A word that identifies all r witnesses still ends in one of at most b = m / r device states, since some witness has
//! no more lookalikes than that. Take a complete suite, and follow each test by this word. Each faulty one of the b
//! states fails some test, and a conforming one stays so. Some b tests in a row therefore leave no faulty state
//! unexposed, and a de Bruijn sequence over the N tests has every such row in N^b tests.

use super::identifiers::Identifiers;
use super::relay::suite_after;
use super::walk::{Walk, Word};
use super::witness::Witnesses;
use crate::model::{Machine, StateId};
use crate::strategy::list_tests;

/// `None` if it has more than about `limit` inputs.
pub(super) fn checking_sequence(
    spec: &Machine,
    start: StateId,
    identifiers: &Identifiers,
    max_states: usize,
    limit: usize,
) -> Option<Word> {
    let row = max_states / identifiers.told.len();
    let mut opening = Walk::from(spec, start);
    let reset = Witnesses::gather(&mut opening, identifiers, max_states)?.identifying(identifiers.told.len())?;
    let (mut suite, oracle) = suite_after(&reset, max_states)?;

    let (mut tests, mut length) = (Vec::new(), 0);
    for test in list_tests(&mut *suite, oracle) {
        let mut walk = Walk::from(spec, reset.here());
        walk.extend(&test.ok()?);
        walk.go_to(reset.states[0]);
        walk.extend(&reset.inputs);
        length += walk.len();
        tests.push(walk.inputs);
        if (tests.len() as f64).powi(row as i32 - 1) * length as f64 > limit as f64 {
            return None;
        }
    }
    suite.guarantee().max_states.filter(|&proven| proven >= max_states)?;
    opening.go_to(reset.states[0]);
    let mut word = [opening.inputs, reset.inputs].concat();
    word.extend(de_bruijn(tests.len(), row).into_iter().flat_map(|test| &tests[test]));
    Some(word)
}

/// A sequence of numbers below `letters` that holds every row of `order` of them: the Lyndon words whose length
/// divides `order`, in lexical order, and then its own beginning again.
fn de_bruijn(letters: usize, order: usize) -> Vec<usize> {
    let (mut sequence, mut lyndon) = (Vec::new(), vec![0; letters.min(1)]);
    while !lyndon.is_empty() {
        if order.is_multiple_of(lyndon.len()) {
            sequence.extend(&lyndon);
        }
        lyndon = lyndon.iter().copied().cycle().take(order).collect();
        while lyndon.pop_if(|last| *last + 1 == letters).is_some() {}
        lyndon.last_mut().into_iter().for_each(|last| *last += 1);
    }
    sequence.iter().copied().cycle().take(sequence.len() + order - 1).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    #[test]
    fn every_row_occurs_once() {
        for (letters, order) in [(1_usize, 3), (2, 1), (2, 4), (3, 3), (7, 2)] {
            let (sequence, rows) = (super::de_bruijn(letters, order), letters.pow(order as u32));
            assert_eq!(sequence.windows(order).collect::<BTreeSet<_>>().len(), rows);
            assert_eq!(sequence.len(), rows + order - 1);
        }
    }
}
