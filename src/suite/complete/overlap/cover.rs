//! A few words that between them tell a state from at most 64 rivals, where no single word does.
//!
//! Each word costs a visit, so their number matters most. Candidates come from the state's identifiers and from a
//! search after each first input; each in turn begins a cover that is finished greedily.

use std::cmp::Reverse;

use crate::model::StateId;
use crate::suite::complete::separator::{Aim, Separator};
use crate::suite::complete::{Prepared, Word};

/// The most first inputs to search after.
const FIRST_INPUTS: usize = 24;

/// A word, and one bit for each rival that it kills.
type Candidate = (Word, u64);

/// Every word kills some rival that the others do not.
pub fn cover(prepared: &Prepared, separator: &mut Separator, state: StateId, rivals: &[u32]) -> Vec<Word> {
    let table = &prepared.table;
    let everyone = u64::MAX >> (64 - rivals.len());
    let candidate = |mut word: Word| -> Candidate {
        let lengths = rivals.iter().map(|&rival| table.separating_prefix(state, StateId(rival), &word));
        let (mut killed, mut needed) = (0, 0);
        for (bit, length) in lengths.enumerate().filter_map(|(bit, length)| Some((bit, length?))) {
            (killed, needed) = (killed | 1 << bit, needed.max(length));
        }
        word.truncate(needed);
        (word, killed)
    };

    let mut pool: Vec<Candidate> = prepared.identifiers.of(state).iter().cloned().map(candidate).collect();
    for (input, target) in table.exits(state).take(FIRST_INPUTS) {
        let output = table.take(state, input).output;
        let alike =
            rivals.iter().filter_map(|&rival| table.step(StateId(rival), input)).filter(|step| step.output == output);
        let live: Vec<u32> = alike.map(|step| step.target.0).filter(|&rival| rival != target.0).collect();
        let rest =
            if live.is_empty() { None } else { separator.search(prepared, prepared, (target, &live), Aim::Most) };
        pool.push(candidate([vec![input], rest.unwrap_or_default()].concat()));
    }
    pool.retain(|&(_, killed)| killed != 0);
    pool.sort_by_key(|(word, killed)| (Reverse(killed.count_ones()), *killed, word.len()));
    pool.dedup_by_key(|&mut (_, killed)| killed);
    for at in 0..pool.len() {
        let left: Vec<u32> =
            (0..rivals.len()).filter(|bit| pool[at].1 >> bit & 1 == 0).map(|bit| rivals[bit]).collect();
        if !left.is_empty() {
            pool.extend(separator.search(prepared, prepared, (state, &left), Aim::Most).map(candidate));
        }
    }

    let union = |words: &[&Candidate]| words.iter().fold(0, |killed, word| killed | word.1);
    let covers = pool.iter().map(|first| {
        let mut chosen = vec![first];
        while union(&chosen) != everyone {
            let killed = union(&chosen);
            chosen.extend(pool.iter().min_by_key(|(word, kills)| ((killed | kills).count_zeros(), word.len())));
        }
        for at in (0..chosen.len()).rev() {
            if union(&chosen[..at]) | union(&chosen[at + 1..]) == everyone {
                chosen.remove(at);
            }
        }
        chosen
    });
    let visit = prepared.reset_cost.min(4) + table.depth(state) + 2;
    let price =
        |(word, _): &&Candidate| (visit + word.len()) as f32 + prepared.stranded[table.after(state, word).index()];
    let best = covers.min_by(|a, b| a.iter().map(price).sum::<f32>().total_cmp(&b.iter().map(price).sum()));
    best.expect("the identifiers kill every rival").into_iter().map(|(word, _)| word.clone()).collect()
}
