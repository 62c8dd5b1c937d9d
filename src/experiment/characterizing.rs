//! A characterizing set: words such that every two states answer one of them differently, whatever choices they make.
//!
//! While some pair is not yet separated, a short word for that pair is added. In a complete deterministic machine the
//! states fall into classes by their answers, so there are fewer words than states, each tried on each state once.
//! In other machines every pair is checked. A word that begins another is dropped.

use super::knowledge::{Goal, Rules};
use super::limits::Meter;
use super::preset::word;
use super::{Answer, Effort, NotFound, Search, Witness};
use crate::model::{InputId, Machine, OutputId, StateId};

impl Search<'_> {
    /// In a partial machine, a word counts for two states only as far as both define it.
    pub fn characterizing(&self) -> Answer<Vec<Vec<InputId>>> {
        let meter = Meter::new(self.limits);
        let mut words = if self.machine.is_complete() && !self.machine.has_choices() {
            self.words_by_class(&meter)?
        } else {
            self.words_by_pair(&meter)?
        };
        words.sort_unstable_by(|a, b| b.cmp(a));
        words.dedup_by(|word, earlier| earlier.starts_with(word));
        words.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        Ok(words)
    }

    fn words_by_class(&self, meter: &Meter) -> Answer<Vec<Vec<InputId>>> {
        let (mut classes, mut words) = (vec![self.from.clone()], Vec::new());
        loop {
            classes.retain(|class| class.iter().any(|&state| self.label(state) != self.label(class[0])));
            let Some(class) = classes.iter().max_by_key(|class| class.len()) else { return Ok(words) };
            let rival = class.iter().find(|&&state| self.label(state) != self.label(class[0]));
            let word = self.separating(class[0], *rival.expect("the class is mixed"), meter)?;
            for class in std::mem::take(&mut classes) {
                meter.spend(class.len() * word.len())?;
                let mut answered: Vec<_> =
                    class.iter().map(|&state| (answer(self.machine, state, &word), state)).collect();
                answered.sort_unstable();
                let parts = answered.chunk_by(|a, b| a.0 == b.0);
                classes.extend(parts.map(|part| part.iter().map(|(_, state)| *state).collect::<Vec<_>>()));
            }
            words.push(word);
        }
    }

    fn words_by_pair(&self, meter: &Meter) -> Answer<Vec<Vec<InputId>>> {
        let mut words: Vec<Vec<InputId>> = Vec::new();
        for (at, &second) in self.from.iter().enumerate() {
            for &first in self.from[..at].iter().filter(|&&first| self.label(first) != self.label(second)) {
                let serving = words.iter().position(|word| separates(self.machine, word, first, second));
                meter.spend(1 + serving.unwrap_or(words.len()))?;
                if serving.is_none() {
                    words.push(self.separating(first, second, meter)?);
                }
            }
        }
        Ok(words)
    }

    fn separating(&self, first: StateId, second: StateId, meter: &Meter) -> Answer<Vec<InputId>> {
        let from = vec![first.min(second), first.max(second)];
        // For two states without choices, the first word found is already the shortest.
        let pair = Search { from, effort: Effort::Any, ..*self };
        word(Rules::new(&pair, Goal::Origins(1)), meter).map_err(|missing| match missing {
            NotFound::Absent(_) => NotFound::Absent(Witness::inseparable(&pair)),
            gave_up => gave_up,
        })
    }
}

fn answer(machine: &Machine, mut state: StateId, word: &[InputId]) -> Vec<OutputId> {
    let outputs = word.iter().map(|&input| {
        let next = machine.moves(state, input)[0];
        state = next.target;
        next.output
    });
    outputs.collect()
}

/// Whether the two states have no answer to `word` in common.
fn separates(machine: &Machine, word: &[InputId], first: StateId, second: StateId) -> bool {
    let mut together = vec![(first, second)];
    for &input in word {
        for (first, second) in std::mem::take(&mut together) {
            let (left, right) = (machine.moves(first, input), machine.moves(second, input));
            if left.is_empty() || right.is_empty() {
                return false;
            }
            for a in left {
                together.extend(right.iter().filter(|b| b.output == a.output).map(|b| (a.target, b.target)));
            }
        }
        together.sort_unstable();
        together.dedup();
    }
    together.is_empty()
}
