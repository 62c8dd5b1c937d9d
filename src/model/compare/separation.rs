//! Separability: one fixed word to which two machines have no answer in common.
//!
//! A breadth-first search over the sets of pairs that a word's shared answers lead to; the empty set is the goal. It
//! is exponential at worst. Separable machines are r-distinguishable, so pairs that are not are cut at once.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::duel::shared_moves;
use super::{Aligned, Duels, Pair, TooLarge};
use crate::model::{InputId, Machine};

/// The input names of a shortest such word, or `None` if there is none.
pub fn separating_word(left: &Machine, right: &Machine, limit: usize) -> Result<Option<Vec<String>>, TooLarge> {
    let machines = Aligned::new(left, right, limit)?;
    let Aligned { left, right } = &machines;
    let duels = Duels::solve(left, right, [machines.start()], limit)?;
    let after = |pairs: &[Pair], input| {
        let mut following = Vec::new();
        for &(one, other) in pairs {
            let (one, other) = (left.moves(one, input), right.moves(other, input));
            if one.is_empty() || other.is_empty() {
                return None;
            }
            following.extend(shared_moves(one, other).map(|(_, next)| next));
        }
        following.sort_unstable();
        following.dedup();
        following.iter().all(|pair| duels.win(pair.0, pair.1).is_some()).then_some(following)
    };

    let mut entries: IndexMap<Vec<Pair>, Option<(usize, InputId)>, FxBuildHasher> = IndexMap::default();
    entries.insert(vec![machines.start()], None);
    let (mut at, mut stored) = (0, 0);
    while let Some(pairs) = entries.get_index(at).map(|(pairs, _)| pairs.clone()) {
        for input in left.inputs().ids() {
            let Some(following) = after(&pairs, input) else { continue };
            if following.is_empty() {
                let backwards = std::iter::successors(Some((at, input)), |&(parent, _)| entries[parent]);
                let mut word: Vec<_> = backwards.map(|(_, input)| left.inputs().name(input).to_owned()).collect();
                word.reverse();
                return Ok(Some(word));
            }
            entries.entry(following).or_insert_with_key(|following| {
                stored += following.len();
                Some((at, input))
            });
        }
        if entries.len() > limit || stored / 16 > limit {
            return Err(TooLarge(limit.min(entries.len())));
        }
        at += 1;
    }
    Ok(None)
}
