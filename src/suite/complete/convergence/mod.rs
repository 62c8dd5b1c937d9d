//! A suite for devices with no extra state, where all the specification's states can be told apart.
//!
//! Harmonised identifiers after the access words show n distinct device states, which are then all that there are.
//! A transition is verified once its target has answered some word otherwise than each of the n - 1 rivals did.
//! Words that differ by a verified transition *converge*: they reach one device state, and share all that is seen
//! after either. So a check can go on the end of any test whose transitions are verified, and each separating word is
//! chosen late, from all that is known of the rivals by then.
//!
//! Choosing words costs O(n) and more for each transition. Past a budget, a state's earlier words are reused.

mod pool;
mod tree;

use std::collections::VecDeque;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use self::pool::Pool;
use self::tree::Tree;
use super::separator::{Aim, Knowledge, Separator};
use super::table::Table;
use super::{Prepared, Word, keep_maximal};
use crate::model::{InputId, OutputId, StateId};

type Transition = (StateId, InputId);

/// The steps of single rivals to spend on choosing words.
const SEARCH_WORK: usize = 40_000_000;
/// A step on a transition that is not verified counts for less, since it begins that transition's check.
const OPEN_TOLL: f32 = 0.5;
const HELD_TESTS: usize = 5_000;
/// Comparing words takes time cubic in how many a state needs.
const MAX_COMPARED_WORDS: usize = 12;
/// The most transitions to look at on the way between a test's end and a transition: in one search, and in all.
const ROUTE_WORK: usize = 20_000;
const TOTAL_ROUTE_WORK: usize = 1_000_000_000;

pub struct Convergence {
    prepared: Arc<Prepared>,
    tree: Tree,
    pool: Pool,
    separator: Separator,
    entries: Vec<Vec<(InputId, StateId)>>,
    /// For each state, words that are known to eliminate all its rivals.
    identifying: Vec<Vec<Word>>,
    /// How many transitions of each state are not verified.
    open: Vec<usize>,
    verified: usize,
    /// Transitions that block tests, and could not be verified by extending them.
    blocking: VecDeque<Transition>,
    nearest_open: usize,
}

/// A way to take a transition: a word from the end of an idle test in `start`, or from a reset.
struct Route {
    start: Option<StateId>,
    word: Word,
    cost: f32,
}

struct Known<'a> {
    table: &'a Table,
    tree: &'a Tree,
    stranded: &'a [f32],
}

impl Knowledge for Known<'_> {
    #[inline]
    fn answer(&self, rival: u32, input: InputId) -> Option<(OutputId, u32)> {
        self.tree.answer(self.table, rival, input)
    }

    #[inline]
    fn state(&self, rival: u32) -> StateId {
        self.tree.state(rival)
    }

    fn toll(&self, state: StateId, input: InputId) -> f32 {
        if self.tree.is_verified(self.table, state, input) { 1.0 } else { OPEN_TOLL }
    }

    fn ending(&self, state: StateId) -> f32 {
        self.stranded[state.index()]
    }
}

impl Convergence {
    pub fn new(prepared: Arc<Prepared>) -> Self {
        let Prepared { table, identifiers, .. } = &*prepared;
        let (mut tree, mut pool) = (Tree::new(table), Pool::new(table.states));
        let mut basis = Vec::new();
        for state in table.state_ids() {
            let access = table.access(state);
            basis.extend(identifiers.of(state).iter().map(|word| [&access[..], word].concat()));
        }
        keep_maximal(&mut basis);
        basis.iter().for_each(|test| pool.send(table, &mut tree, None, test));
        let open = |state| table.exits(state).filter(|&(input, _)| !table.in_tree(state, input)).count();
        Self {
            tree,
            pool,
            separator: Separator::default(),
            entries: table.entries(),
            identifying: table.state_ids().map(|state| identifiers.of(state).to_vec()).collect(),
            open: table.state_ids().map(open).collect(),
            verified: 0,
            blocking: VecDeque::new(),
            nearest_open: 0,
            prepared,
        }
    }

    fn is_open(&self, (state, input): Transition) -> bool {
        !self.tree.is_verified(&self.prepared.table, state, input)
    }

    fn can_search(&self, transition: Transition) -> bool {
        let transitions = self.prepared.table.machine.transition_count();
        self.identifying[self.target(transition).index()].len() <= MAX_COMPARED_WORDS
            && self.separator.work < SEARCH_WORK / transitions * (self.verified + transitions / 20 + 1)
    }

    fn route_work(&self) -> usize {
        ROUTE_WORK.min(TOTAL_ROUTE_WORK / self.prepared.table.machine.transition_count())
    }

    /// Does some of the work. False if none is left.
    fn advance(&mut self) -> bool {
        if let Some(transition) = self.pool.newly_blocking.pop_front() {
            if self.is_open(transition) && !(self.can_search(transition) && self.verify_by_extension(transition)) {
                self.blocking.push_back(transition);
            }
            return true;
        }
        let Some(transition) = self.next_transition() else { return false };
        if self.can_search(transition) {
            self.verify_by_search(transition);
        } else {
            self.verify_by_old_words(transition);
        }
        true
    }

    fn next_transition(&mut self) -> Option<Transition> {
        while self.open.get(self.nearest_open) == Some(&0) {
            self.nearest_open += 1;
        }
        self.open.get(self.nearest_open)?;
        while let Some(end) = self.pool.newly_idle.pop() {
            if let Some(source) = self.open_state_near(end) {
                return self.open_transition(source);
            }
        }
        while let Some(transition) = self.blocking.pop_front() {
            if self.is_open(transition) {
                return Some(transition);
            }
        }
        self.open_transition(StateId::new(self.nearest_open))
    }

    fn open_transition(&self, source: StateId) -> Option<Transition> {
        let open = self.prepared.table.exits(source).filter(|&(input, _)| self.is_open((source, input)));
        let urgency = |&(input, target): &(InputId, StateId)| {
            let stranding = self.prepared.stranded[target.index()] > 0.0;
            (stranding, self.pool.blocked_by((source, input)).next().is_none())
        };
        open.min_by_key(urgency).map(|(input, _)| (source, input))
    }

    /// A state with open transitions that an idle test in `end` reaches sooner than a new test does.
    fn open_state_near(&self, end: StateId) -> Option<StateId> {
        let Prepared { table, reset_cost, .. } = &*self.prepared;
        self.pool.idle_length(end)?;
        let mut reached = IndexMap::<_, _, FxBuildHasher>::from_iter([(end, 0)]);
        for visited in 0..=self.route_work() / table.width {
            let (&state, &distance) = reached.get_index(visited)?;
            if self.open[state.index()] > 0 && distance <= reset_cost + table.depth(state) {
                return Some(state);
            }
            for (_, target) in table.exits(state).filter(|&(input, _)| !self.is_open((state, input))) {
                reached.entry(target).or_insert(distance + 1);
            }
        }
        None
    }

    fn route(&self, (source, input): Transition) -> Route {
        let Prepared { table, reset_cost, longest_test, .. } = &*self.prepared;
        let afresh = reset_cost + table.depth(source);
        let mut reached = IndexMap::<_, _, FxBuildHasher>::from_iter([(source, (0, input, None))]);
        let (mut visited, mut work_left) = (0, self.route_work());
        while let Some((&state, &(distance, ..))) = reached.get_index(visited) {
            if self.pool.idle_length(state).is_some_and(|length| length < *longest_test) {
                let word = std::iter::successors(Some(visited), |&at| reached[at].2).map(|at| reached[at].1).collect();
                return Route { start: Some(state), word, cost: (distance + 1) as f32 };
            }
            if distance + 1 < afresh {
                for &(input, earlier) in self.entries[state.index()].iter().take(work_left) {
                    work_left -= 1;
                    if !self.is_open((earlier, input)) {
                        reached.entry(earlier).or_insert((distance + 1, input, Some(visited)));
                    }
                }
            }
            visited += 1;
        }
        Route { start: None, word: [table.access(source), vec![input]].concat(), cost: (afresh + 1) as f32 }
    }

    fn visit(&mut self, route: Route, word: &[InputId]) {
        self.pool.send(&self.prepared.table, &mut self.tree, route.start, &[&route.word, word].concat());
    }

    fn conclude(&mut self, transition: Transition) {
        let table = &self.prepared.table;
        self.tree.verify(table, transition);
        self.pool.unblock(table, &self.tree, transition);
        self.open[transition.0.index()] -= 1;
        self.verified += 1;
    }

    fn target(&self, (source, input): Transition) -> StateId {
        self.prepared.table.take(source, input).target
    }

    fn rivals(&mut self, transition: Transition) -> Vec<u32> {
        let (table, target) = (&self.prepared.table, self.target(transition));
        let mut rivals: Vec<u32> = (0..table.states as u32).filter(|&state| state != target.0).collect();
        self.separator.work += rivals.len() + self.tree.eliminate(table, transition, &mut rivals);
        rivals
    }

    fn was_sent(&self, (source, input): Transition, word: &[InputId]) -> bool {
        let child = |node, &input| self.tree.child(&self.prepared.table, node, input);
        std::iter::once(&input).chain(word).try_fold(source.0, child).is_some()
    }

    fn verify_by_old_words(&mut self, transition: Transition) {
        for word in self.identifying[self.target(transition).index()].clone() {
            if !self.was_sent(transition, &word) {
                self.visit(self.route(transition), &word);
            }
        }
        if !self.was_sent(transition, &[]) {
            self.visit(self.route(transition), &[]);
        }
        self.conclude(transition);
    }

    /// True if the tests that `transition` blocks are enough for it, with a few more inputs.
    fn verify_by_extension(&mut self, transition: Transition) -> bool {
        let mut rivals = self.rivals(transition);
        if !rivals.is_empty() {
            let Some((test, word)) = self.extension(transition, &rivals, Aim::All) else { return false };
            if word.len() as f32 > self.price(transition, &rivals, self.route(transition).cost) {
                return false;
            }
            self.pool.extend(&self.prepared.table, &mut self.tree, test, &word);
            self.tree.eliminate(&self.prepared.table, transition, &mut rivals);
        }
        if rivals.is_empty() {
            self.conclude(transition);
        }
        rivals.is_empty()
    }

    fn verify_by_search(&mut self, transition: Transition) {
        let (target, mut rivals) = (self.target(transition), self.rivals(transition));
        let mut from_scratch = !self.was_sent(transition, &[]);
        if from_scratch && rivals.is_empty() {
            self.visit(self.route(transition), &[]);
        }
        let mut words = Vec::new();
        while !rivals.is_empty() {
            let route = self.route(transition);
            let mut choices: Vec<Word> = self.identifying[target.index()].clone();
            choices.extend(self.search(target, &rivals, Aim::All).or_else(|| self.search(target, &rivals, Aim::Most)));
            let priced = choices.into_iter().filter_map(|mut word| {
                let (left, length) = self.survivors(target, &rivals, &word);
                word.truncate(length);
                let ending = self.prepared.stranded[self.prepared.table.after(target, &word).index()];
                let price = route.cost + length as f32 + ending + self.price(transition, &left, route.cost);
                (length > 0).then_some((price, word))
            });
            let (price, word) = priced.min_by(|a, b| a.0.total_cmp(&b.0)).expect("old words eliminate every rival");

            let extension = self.extension(transition, &rivals, Aim::Most).filter(|(test, word)| {
                let (_, sent) = self.pool.blocked_by(transition).find(|(blocked, _)| blocked == test).expect("it is");
                let (left, _) = self.survivors(target, &rivals, &[sent, word].concat());
                word.len() as f32 + self.price(transition, &left, route.cost) < price
            });
            if let Some((test, word)) = extension {
                from_scratch = false;
                self.pool.extend(&self.prepared.table, &mut self.tree, test, &word);
            } else {
                self.visit(route, &word);
                words.push(word);
            }
            self.separator.work += self.tree.eliminate(&self.prepared.table, transition, &mut rivals);
        }
        let size = |words: &[Word]| (words.len(), words.iter().map(Vec::len).sum::<usize>());
        if from_scratch && size(&words) < size(&self.identifying[target.index()]) {
            self.identifying[target.index()] = words;
        }
        self.conclude(transition);
    }

    fn search(&mut self, state: StateId, rivals: &[u32], aim: Aim) -> Option<Word> {
        let known = Known { table: &self.prepared.table, tree: &self.tree, stranded: &self.prepared.stranded };
        self.separator.search(&self.prepared, &known, (state, rivals), aim)
    }

    /// The shortest word that meets `aim` on the end of a test that `transition` blocks.
    fn extension(&mut self, transition: Transition, rivals: &[u32], aim: Aim) -> Option<(usize, Word)> {
        let (table, target) = (&self.prepared.table, self.target(transition));
        let mut ends = Vec::new();
        for (test, sent) in self.pool.blocked_by(transition).take(4) {
            let end = table.after(target, sent);
            let follow = |&rival: &u32| sent.iter().try_fold(rival, |node, &input| self.tree.child(table, node, input));
            let live: Vec<u32> =
                rivals.iter().filter_map(follow).filter(|&node| self.tree.state(node) != end).collect();
            if live.len() == rivals.len() || aim == Aim::Most && !live.is_empty() {
                ends.push((test, end, live));
            }
        }
        let words = ends.into_iter().filter_map(|(test, end, live)| Some((test, self.search(end, &live, aim)?)));
        words.min_by_key(|(_, word)| word.len())
    }

    /// The rivals of `state` that `word` does not eliminate, and how much of it the others need.
    fn survivors(&self, state: StateId, rivals: &[u32], word: &[InputId]) -> (Vec<u32>, usize) {
        let (table, mut needed) = (&self.prepared.table, 0);
        let survives = |&rival: &u32| {
            let length = table.separating_prefix(state, StateId(rival), word).filter(|&length| {
                word[..length].iter().try_fold(rival, |node, &input| self.tree.child(table, node, input)).is_some()
            });
            needed = needed.max(length.unwrap_or(0));
            length.is_none()
        };
        (rivals.iter().copied().filter(survives).collect(), needed)
    }

    /// What it costs to eliminate `rivals` with old words, if each visit costs `visit`.
    fn price(&self, transition: Transition, rivals: &[u32], visit: f32) -> f32 {
        let (target, mut rivals, mut price) = (self.target(transition), rivals.to_vec(), 0.0);
        while !rivals.is_empty() {
            let outcomes = self.identifying[target.index()].iter().map(|word| self.survivors(target, &rivals, word));
            let (left, length) = outcomes.min_by_key(|(left, length)| (left.len(), *length)).expect("there are words");
            (rivals, price) = (left, price + visit + length as f32);
        }
        price
    }
}

impl Iterator for Convergence {
    type Item = Word;

    fn next(&mut self) -> Option<Word> {
        while self.pool.len() <= HELD_TESTS + self.prepared.table.states && self.advance() {}
        self.pool.release()
    }
}
