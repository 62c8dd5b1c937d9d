//! The W method (Vasilevskii, Chow) and the Wp method (Fujiwara and others), kept plain for comparison.
//!
//! A test is an access word, then any word of up to `extra + 1` inputs, then a word that separates states. W ends
//! every test with each word of one characterising set. Wp does so after up to `extra` inputs, and after the last
//! input uses only the words that the expected state needs.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Word;
use crate::model::{InputId, Machine, OutputId, Paths, StateId};

pub struct Classic {
    spec: Arc<Machine>,
    paths: Paths,
    characterising: Vec<Word>,
    /// For each state, the characterising words that end a longest test there.
    identifying: Vec<Vec<usize>>,
}

impl Classic {
    /// `spec` is minimal and complete.
    pub fn new(spec: Arc<Machine>, partial_identifiers: bool) -> Self {
        let mut characterising = Vec::new();
        let mut identifying = vec![Vec::new(); spec.states().len()];
        let mut blocks = vec![spec.states().ids().collect::<Vec<_>>()];
        while let Some(&[first, second, ..]) = blocks.iter().find(|block| block.len() > 1).map(Vec::as_slice) {
            let word = spec.separating_word(first, second).expect("the machine is minimal");
            let mut finer = Vec::new();
            for mut block in blocks.into_iter().filter(|block| block.len() > 1) {
                let answer = |state| run(&spec, state, &word).0;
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
        Self { paths: Paths::from(&spec, spec.initial()), spec, characterising, identifying }
    }

    pub fn tests(self, extra: usize) -> impl Iterator<Item = Word> + Send {
        let mut pending = vec![(Word::new(), 0)];
        std::iter::from_fn(move || {
            let (word, depth) = pending.pop()?;
            let state = run(&self.spec, self.spec.initial()[0], &word).1;
            let mut endings: BTreeSet<&[InputId]> = self.characterising.iter().map(Vec::as_slice).collect();
            if depth > extra {
                endings = self.identifying[state.index()].iter().map(|&at| &self.characterising[at][..]).collect();
                endings.insert(&[]);
            } else {
                for t in self.spec.transitions_from(state) {
                    let in_tree = depth == 0 && self.paths.entry(t.target) == Some(t);
                    pending.push(([&word[..], &[t.input]].concat(), depth + usize::from(!in_tree)));
                }
                // The tests of longer middle words begin with these.
                endings.retain(|ending| ending.len() > extra + 1 - depth);
            }
            let maximal = |ending: &[InputId]| !endings.iter().any(|&long| long != ending && long.starts_with(ending));
            Some(
                endings
                    .iter()
                    .filter(|ending| maximal(ending))
                    .map(|&ending| [&word, ending].concat())
                    .collect::<Vec<_>>(),
            )
        })
        .flatten()
    }
}

fn run(spec: &Machine, mut state: StateId, word: &[InputId]) -> (Vec<OutputId>, StateId) {
    let answer = |&input| {
        let step = spec.step(state, input).expect("the machine is complete");
        state = step.target;
        step.output
    };
    (word.iter().map(answer).collect(), state)
}
