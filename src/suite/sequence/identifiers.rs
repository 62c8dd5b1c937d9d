//! For each state, a few words whose answers tell it from the others.
//!
//! A greedy adaptive test splits the states by response, and avoids merging two where it can. States that end up with
//! one response get a second test of their own, and so on, so a state has one word for each test that it takes. In a
//! partial machine a group may have no test in common. Its states are then separated pair by pair, and one that
//! cannot be told from another is left out.

use std::cmp::Reverse;

use fastrand::Rng;
use rustc_hash::FxHashSet;

use super::walk::{Word, after, take};
use crate::experiment::{Kind, Limits, Search, TestCase};
use crate::model::{InputId, Machine, Move, StateId};

/// The most steps of the specification spent on one set of identifiers.
const MAX_WORK: usize = 400_000_000;
/// What keeping one input of one word counts as, since memory runs out first.
const WORK_OF_A_LETTER: usize = 40;
/// The most states of one group that are separated pair by pair.
const MAX_PAIRED: usize = 200;
/// Roughly what a second word costs a state, in steps.
const MERGE_COST: usize = 30;

pub(super) struct Identifiers {
    /// Every state has at least one word, which may be empty.
    words: Vec<Vec<Word>>,
    /// The states whose words tell each from all the others of this list.
    pub told: Vec<StateId>,
    groups: Vec<Group>,
    /// For each state, its group before any test and after each.
    ancestry: Vec<Vec<usize>>,
}

/// The told states that some tests left with one response.
pub(super) struct Group {
    pub members: Vec<StateId>,
    /// No further test splits it, so its members are told apart pair by pair.
    pub is_paired: bool,
}

/// Whether `a` answering `a_words` and `b` answering `b_words`, each as specified, must be two states of the device.
pub(super) fn apart(spec: &Machine, (a, a_words): (StateId, &[Word]), (b, b_words): (StateId, &[Word])) -> bool {
    a_words.iter().any(|one| {
        b_words.iter().any(|other| {
            let shared = one.iter().zip(other).take_while(|(x, y)| x == y).map(|(&input, _)| input);
            let answers = shared.scan((a, b), |(a, b), input| {
                let (left, right) = (take(spec, *a, input), take(spec, *b, input));
                (*a, *b) = (left.target, right.target);
                Some(left.output != right.output)
            });
            { answers }.any(|differ| differ)
        })
    })
}

impl Identifiers {
    /// The cheapest of a few greedy tries and of an exact distinguishing test, which they may have missed.
    pub fn best(spec: &Machine) -> Option<Self> {
        let mut rng = Rng::with_seed(0);
        let mut found = vec![Self::of(spec, &mut rng, 0.0)?];
        if found[0].surplus() > 0 || found[0].told.len() < spec.states().len() {
            let tries = (5000 / spec.transition_count().max(1)).min(20);
            found.extend((0..tries).filter_map(|_| Self::of(spec, &mut rng, 1.0)));
            let exact = Search::new(spec).limits(Limits::work(20_000_000)).adaptive(Kind::Distinguishing);
            found.extend(exact.ok().and_then(|test| Self::from_test(spec, &test)));
        }
        found.into_iter().min_by_key(|one| (Reverse(one.told.len()), one.letters() + MERGE_COST * one.surplus()))
    }

    fn from_test(spec: &Machine, test: &TestCase) -> Option<Self> {
        let word_of = |mut state| {
            let (mut node, mut word) = (TestCase::ROOT, Word::new());
            while let Some(input) = test.input(node) {
                let next = take(spec, state, input);
                (node, state) = (test.after(node, next.output)?, next.target);
                word.push(input);
            }
            Some(vec![word])
        };
        let told: Vec<StateId> = spec.states().ids().collect();
        let words = spec.states().ids().map(word_of).collect::<Option<_>>()?;
        let (groups, ancestry) = (vec![Group { members: told.clone(), is_paired: true }], vec![vec![0]; told.len()]);
        Some(Self { words, told, groups, ancestry })
    }
    /// `noise` from 0 to 1 varies the choices. `None` if the words are too long to build.
    pub fn of(spec: &Machine, rng: &mut Rng, noise: f64) -> Option<Self> {
        let states = spec.states().len();
        let (words, ancestry) = (vec![Vec::new(); states], vec![Vec::new(); states]);
        let mut found = Self { words, told: Vec::new(), groups: Vec::new(), ancestry };
        let mut splitter = Splitter { spec, rng, noise, work: 0 };
        let mut waiting = vec![spec.states().ids().collect::<Vec<_>>()];
        while let Some(members) = waiting.pop() {
            let classes = found.add_test(&mut splitter, &members)?;
            let is_paired = classes.len() == 1;
            if is_paired {
                found.separate_pairs(spec, &members);
            } else {
                waiting.extend(classes);
            }
            members.iter().for_each(|state| found.ancestry[state.index()].push(found.groups.len()));
            found.groups.push(Group { members, is_paired });
        }
        for words in &mut found.words {
            words.retain(|word| !word.is_empty());
            words.resize(words.len().max(1), Word::new());
        }
        found.told.sort_unstable();
        for group in &mut found.groups {
            group.members.retain(|state| found.told.binary_search(state).is_ok());
        }
        Some(found)
    }

    pub fn words(&self, state: StateId) -> &[Word] {
        &self.words[state.index()]
    }

    /// The told states that the first `count` words of `state` may fail to rule out, and `state` itself.
    pub fn group(&self, state: StateId, count: usize) -> &Group {
        let ancestry = &self.ancestry[state.index()];
        &self.groups[ancestry[count.min(ancestry.len() - 1)]]
    }

    /// The inputs of all the words.
    pub fn letters(&self) -> usize {
        self.words.iter().flatten().map(Vec::len).sum()
    }

    /// The words beyond each state's first. With none, they form a distinguishing test.
    pub fn surplus(&self) -> usize {
        self.words.iter().map(|words| words.len() - 1).sum()
    }

    /// Gives each state of `group` one more word, and returns the classes of equal response.
    fn add_test(&mut self, splitter: &mut Splitter<'_>, group: &[StateId]) -> Option<Vec<Vec<StateId>>> {
        let spec = splitter.spec;
        group.iter().for_each(|state| self.words[state.index()].push(Word::new()));
        // Each block holds pairs of a starting state and where the test has taken it.
        let mut blocks = vec![group.iter().map(|&state| (state, state)).collect::<Vec<_>>()];
        let mut classes = Vec::new();
        while let Some(block) = blocks.pop() {
            let Some(word) = splitter.word_for(block.iter().map(|&(_, current)| current).collect()) else {
                classes.push(block.iter().map(|&(origin, _)| origin).collect());
                continue;
            };
            splitter.work += block.len() * word.len() * WORK_OF_A_LETTER;
            if splitter.work > MAX_WORK {
                return None;
            }
            let (&last, lead) = word.split_last()?;
            let mut moved: Vec<(Move, StateId)> = Vec::new();
            for (origin, current) in block {
                self.words[origin.index()].last_mut()?.extend(&word);
                moved.push((take(spec, after(spec, current, lead), last), origin));
            }
            moved.sort_unstable();
            let alike = moved.chunk_by(|a, b| a.0.output == b.0.output);
            blocks.extend(alike.map(|block| block.iter().map(|&(next, origin)| (origin, next.target)).collect()));
        }
        Some(classes)
    }

    fn separate_pairs(&mut self, spec: &Machine, group: &[StateId]) {
        let mut members: Vec<StateId> = Vec::new();
        for &state in group.iter().take(MAX_PAIRED) {
            let words: Option<Vec<Word>> = members.iter().map(|&other| spec.separating_word(state, other)).collect();
            let Some(words) = words else { continue };
            for (&other, word) in members.iter().zip(words) {
                if !apart(spec, (state, self.words(state)), (other, self.words(other))) {
                    self.add_word(state, &word);
                    self.add_word(other, &word);
                }
            }
            members.push(state);
        }
        self.told.extend(members);
    }

    fn add_word(&mut self, state: StateId, word: &Word) {
        let words = &mut self.words[state.index()];
        match words.iter_mut().find(|held| held.starts_with(word) || word.starts_with(held)) {
            Some(held) if held.len() >= word.len() => {}
            Some(held) => held.clone_from(word),
            None => words.push(word.clone()),
        }
    }
}

struct Splitter<'a> {
    spec: &'a Machine,
    rng: &'a mut Rng,
    noise: f64,
    work: usize,
}

impl Splitter<'_> {
    /// A word that all of `states` define, and answer alike up to its last input and differently there.
    fn word_for(&mut self, states: Vec<StateId>) -> Option<Word> {
        let other = *states.iter().find(|&&state| state != states[0])?;
        let reach = (4000 / states.len()).clamp(2, 100);
        let mut best: Option<(f64, Word)> = None;
        let mut met = FxHashSet::default();
        let mut leads = vec![(Word::new(), states.clone())];
        for at in 0..reach {
            let Some((lead, reached)) = leads.get(at).cloned() else { break };
            let steps = ((lead.len() + 1) * states.len()) as f64;
            if best.as_ref().is_some_and(|(cost, _)| *cost <= steps) {
                break;
            }
            for input in self.spec.inputs().ids() {
                let Some(mut moves) = self.moves(&reached, input) else { continue };
                let word = || [&lead[..], &[input]].concat();
                moves.sort_unstable();
                if moves[0].output != moves[moves.len() - 1].output {
                    let cost = (steps + cost_to_finish(&moves)) * (1.0 + self.noise * self.rng.f64());
                    if best.as_ref().is_none_or(|(least, _)| cost < *least) {
                        best = Some((cost, word()));
                    }
                } else if leads.len() < reach {
                    let targets: Vec<StateId> = moves.iter().map(|next| next.target).collect();
                    if targets[0] != targets[targets.len() - 1] && met.insert(targets.clone()) {
                        leads.push((word(), targets));
                    }
                }
            }
        }
        best.map(|(_, word)| word)
            .or_else(|| self.up_to_split(states.clone(), self.spec.separating_word(states[0], other)?))
    }

    fn moves(&mut self, states: &[StateId], input: InputId) -> Option<Vec<Move>> {
        self.work += states.len();
        states.iter().map(|&state| self.spec.step(state, input)).collect()
    }

    fn up_to_split(&mut self, mut states: Vec<StateId>, mut word: Word) -> Option<Word> {
        for at in 0..word.len() {
            let moves = self.moves(&states, word[at])?;
            if moves.iter().any(|next| next.output != moves[0].output) {
                word.truncate(at + 1);
                break;
            }
            states = moves.iter().map(|next| next.target).collect();
        }
        Some(word)
    }
}

/// A guess at the steps, summed over states, that are still needed after the sorted `moves`.
fn cost_to_finish(moves: &[Move]) -> f64 {
    let cost = |block: &[Move]| {
        let (size, distinct) = (block.len() as f64, block.chunk_by(|a, b| a == b).count() as f64);
        let depth = if distinct > 1.0 { 0.6 + 0.6 * distinct.log2() } else { 0.0 };
        size * depth + (size - distinct) * MERGE_COST as f64
    };
    moves.chunk_by(|a, b| a.output == b.output).map(cost).sum()
}
