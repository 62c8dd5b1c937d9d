//! The W method (Vasilevskii, Chow) and the Wp method (Fujiwara and others), kept plain for comparison.
//!
//! A test is an access word, then any word of up to `extra + 1` inputs, then a word that separates states. W ends
//! every test with each word of one characterising set. Wp does so after up to `extra` inputs, and after the last
//! input uses only the words that the expected state needs.

use std::sync::Arc;

use super::table::Table;
use super::{Word, keep_maximal};
use crate::model::{InputId, OutputId, StateId};

pub struct Classic {
    table: Arc<Table>,
    characterising: Vec<Word>,
    /// For each state, the characterising words that end a longest test there.
    identifying: Vec<Vec<usize>>,
}

impl Classic {
    /// Wp if `partial_identifiers`, and W if not. The specification is complete.
    pub fn new(table: Arc<Table>, partial_identifiers: bool) -> Self {
        let mut characterising = Vec::new();
        let mut identifying = vec![Vec::new(); table.states];
        let mut blocks = vec![table.state_ids().collect::<Vec<_>>()];
        while let Some(&[first, second, ..]) = blocks.iter().find(|block| block.len() > 1).map(Vec::as_slice) {
            let word = table.machine.separating_word(first, second).expect("the machine is minimal");
            let answer = |state| answer(&table, state, &word);
            let mut finer = Vec::new();
            for mut block in blocks.into_iter().filter(|block| block.len() > 1) {
                block.sort_by_cached_key(|&state| answer(state));
                if answer(block[0]) != answer(block[block.len() - 1]) {
                    block.iter().for_each(|state| identifying[state.index()].push(characterising.len()));
                }
                finer.extend(block.chunk_by(|&a, &b| answer(a) == answer(b)).map(<[_]>::to_vec));
            }
            blocks = finer;
            characterising.push(word);
        }
        if !partial_identifiers {
            identifying.fill((0..characterising.len()).collect());
        }
        Self { table, characterising, identifying }
    }

    pub fn tests(self, extra: usize) -> impl Iterator<Item = Word> + Send {
        let mut pending = vec![(Word::new(), Table::START, 0)];
        let batches = std::iter::from_fn(move || {
            let (word, state, depth) = pending.pop()?;
            let mut endings: Vec<&[InputId]>;
            if depth > extra {
                endings = self.identifying[state.index()].iter().map(|&at| &self.characterising[at][..]).collect();
                endings.push(&[]);
            } else {
                for (input, target) in self.table.exits(state).rev() {
                    let in_tree = depth == 0 && self.table.in_tree(state, input);
                    pending.push(([&word[..], &[input]].concat(), target, depth + usize::from(!in_tree)));
                }
                // Longer tests begin with the shorter words anyway.
                endings = self.characterising.iter().map(Vec::as_slice).collect();
                endings.retain(|ending| ending.len() - 1 > extra - depth);
            }
            keep_maximal(&mut endings);
            Some(endings.into_iter().map(|ending| [&word, ending].concat()).collect::<Vec<_>>())
        });
        batches.flatten()
    }
}

fn answer(table: &Table, mut state: StateId, word: &[InputId]) -> Vec<OutputId> {
    let output = |&input| {
        let step = table.take(state, input);
        state = step.target;
        step.output
    };
    word.iter().map(output).collect()
}
