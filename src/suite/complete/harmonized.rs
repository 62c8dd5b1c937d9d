//! Harmonised state identifiers: a few words for each state, such that any two states that can be separated have
//! words with a common prefix that separates them. No device state can answer the words of both as they do.
//!
//! An adaptive test splits all states by their answers, and gives each one word. States that it merges get a further
//! test of their own, and so on. Each choice in a test is made by a quick estimate or, while a budget lasts, by
//! finishing the work greedily after each of the best few candidates. In a partial machine, pairs that an undefined
//! input parted get a word at the end.

use rustc_hash::FxHashSet;

use super::Word;
use super::distances::Distances;
use super::table::Table;
use crate::model::{InputId, OutputId, StateId};

/// The most steps of single states to spend on looking ahead, and in all.
const LOOKAHEAD_WORK: usize = 3_000_000;
const MAX_WORK: usize = 1_000_000_000;
const CANDIDATES_TRIED: usize = 6;
/// How many ways to move a group without splitting it are explored.
const TRANSFERS_TRIED: usize = 12;
const STEPS_PER_BIT: f32 = 0.7;

pub struct Identifiers {
    words: Vec<Vec<Word>>,
}

impl Identifiers {
    /// Each word of a state costs its length plus `overhead`, as many times as the state's weight.
    /// `None` if the words are too long to find.
    pub fn find(table: &Table, distances: &Distances, weights: &[f32], overhead: f32) -> Option<Self> {
        let mut found = Self { words: vec![Vec::new(); table.states] };
        let mut splitter = Splitter { table, distances, weights, overhead, work: 0 };
        let mut groups = vec![Group::of(table.state_ids())];
        while let Some(group) = groups.pop() {
            let choice = splitter.considered_choice(&group);
            splitter.advance(group, choice, &mut groups, |state, word| found.add(state, word));
            if splitter.work > MAX_WORK {
                return None;
            }
        }
        if !table.complete {
            found.separate_the_rest(table, distances);
        }
        Some(found)
    }

    /// None of them is a prefix of another.
    pub fn of(&self, state: StateId) -> &[Word] {
        &self.words[state.index()]
    }

    pub fn have_prefix(&self, state: StateId, prefix: &[InputId]) -> bool {
        self.of(state).iter().any(|word| word.starts_with(prefix))
    }

    /// A prefix of words of both states that separates them.
    pub fn common(&self, table: &Table, state: StateId, other: StateId) -> Option<&[InputId]> {
        self.separating(table, state, other).find(|prefix| self.have_prefix(other, prefix))
    }

    fn separating(&self, table: &Table, state: StateId, other: StateId) -> impl Iterator<Item = &[InputId]> {
        self.of(state).iter().filter_map(move |word| Some(&word[..table.separating_prefix(state, other, word)?]))
    }

    fn add(&mut self, state: StateId, word: &[InputId]) {
        if !self.have_prefix(state, word) {
            let words = &mut self.words[state.index()];
            words.retain(|shorter| !word.starts_with(shorter));
            words.push(word.to_vec());
        }
    }

    fn separate_the_rest(&mut self, table: &Table, distances: &Distances) {
        for a in table.state_ids() {
            for b in table.state_ids().take(a.index()) {
                if distances.between(a, b).is_some() && self.common(table, a, b).is_none() {
                    let used = self.separating(table, a, b).chain(self.separating(table, b, a));
                    let word = used.min_by_key(|word| word.len()).map(<[_]>::to_vec);
                    let word = word.or_else(|| table.machine.separating_word(a, b)).expect("they can be separated");
                    self.add(a, &word);
                    self.add(b, &word);
                }
            }
        }
    }
}

/// States that answered `word` alike.
#[derive(Clone, Default)]
struct Group {
    word: Word,
    members: Vec<Member>,
}

/// In this order, sorting gathers members by answer, and then by where they are.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Member {
    /// The last output, or `None` after an undefined input.
    answer: Option<OutputId>,
    current: StateId,
    origin: StateId,
}

impl Group {
    fn of(states: impl Iterator<Item = StateId>) -> Self {
        let mut members: Vec<_> = states.map(|origin| Member { answer: None, current: origin, origin }).collect();
        members.sort_unstable();
        Self { word: Word::new(), members }
    }
}

struct Splitter<'a> {
    table: &'a Table,
    distances: &'a Distances,
    weights: &'a [f32],
    overhead: f32,
    work: usize,
}

impl Splitter<'_> {
    /// Splits `group` by `choice`. Without one it is finished, and its members get its word.
    fn advance(
        &mut self,
        group: Group,
        choice: Option<Word>,
        groups: &mut Vec<Group>,
        mut give: impl FnMut(StateId, &[InputId]),
    ) {
        let Some(choice) = choice else {
            if !group.word.is_empty() {
                group.members.iter().for_each(|member| give(member.origin, &group.word));
                groups.push(Group::of(group.members.iter().map(|member| member.origin)));
            }
            return;
        };
        for part in self.moved(&group.members, &choice).chunk_by(|a, b| a.answer == b.answer) {
            let added = if part[0].answer.is_some() { &choice[..] } else { &[] };
            groups.push(Group { word: [&group.word, added].concat(), members: part.to_vec() });
        }
    }

    /// Sorted. Members that do not define `word` stay where they are.
    fn moved(&mut self, members: &[Member], word: &[InputId]) -> Vec<Member> {
        self.work += members.len() * word.len();
        let step = |member: Member, &input| {
            let step = self.table.step(member.current, input)?;
            Some(Member { answer: Some(step.output), current: step.target, ..member })
        };
        let moved = |&member: &Member| word.iter().try_fold(member, step).unwrap_or(Member { answer: None, ..member });
        let mut members: Vec<Member> = members.iter().map(moved).collect();
        members.sort_unstable();
        members
    }

    fn considered_choice(&mut self, group: &Group) -> Option<Word> {
        let mut candidates = self.candidates(&group.members);
        let greedy_work = group.members.len() * self.table.width * self.table.states.ilog2() as usize;
        if candidates.len() > 1 && self.work + greedy_work * CANDIDATES_TRIED < LOOKAHEAD_WORK {
            candidates.truncate(CANDIDATES_TRIED);
            candidates.iter_mut().for_each(|(cost, word)| *cost = self.greedy_cost(group, word));
        }
        candidates.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, word)| word)
    }

    fn greedy_cost(&mut self, group: &Group, first: &Word) -> f32 {
        let (weights, overhead) = (self.weights, self.overhead);
        let (mut groups, mut cost) = (Vec::new(), 0.0);
        self.advance(group.clone(), Some(first.clone()), &mut groups, |_, _| {});
        while let Some(group) = groups.pop() {
            if self.work > LOOKAHEAD_WORK {
                return f32::INFINITY;
            }
            let choice = self.candidates(&group.members).into_iter().next().map(|(_, word)| word);
            let charge = |state: StateId, word: &[_]| cost += weights[state.index()] * (overhead + word.len() as f32);
            self.advance(group, choice, &mut groups, charge);
        }
        cost
    }

    /// Words whose last input, and no earlier one, splits `members`, each with its estimated cost. Cheapest first.
    fn candidates(&mut self, members: &[Member]) -> Vec<(f32, Word)> {
        let places =
            |members: &[Member]| members.chunk_by(|a, b| (a.answer, a.current) == (b.answer, b.current)).count();
        let splits = |moved: &[Member]| moved.iter().find_map(|member| member.answer) != moved[moved.len() - 1].answer;
        let distinct = places(members);
        if distinct == 1 {
            return Vec::new();
        }
        let currents = |members: &[Member]| members.iter().map(|member| member.current).collect::<Vec<_>>();
        let mut seen = FxHashSet::from_iter([currents(members)]);
        let (mut transfers, mut found) = (vec![(Word::new(), members.to_vec())], Vec::new());
        let (mut explored, mut lossless) = (0, false);
        while explored < transfers.len().min(TRANSFERS_TRIED) && !lossless {
            let (transfer, members) = std::mem::take(&mut transfers[explored]);
            explored += 1;
            for input in self.table.input_ids() {
                let (moved, word) = (self.moved(&members, &[input]), || [&transfer[..], &[input]].concat());
                let intact = moved[0].answer.is_some() && places(&moved) == distinct;
                if splits(&moved) {
                    lossless |= intact;
                    found.push((self.estimate(&moved, transfer.len() + 1), word()));
                } else if intact && transfers.len() < TRANSFERS_TRIED && seen.insert(currents(&moved)) {
                    transfers.push((word(), moved));
                }
            }
        }
        if found.is_empty()
            && let Some(mut word) = self.pair_word(members)
        {
            let prefix = |member: &Member| {
                let separates = |other: &Member| self.table.separating_prefix(member.current, other.current, &word);
                members.iter().filter_map(separates).min()
            };
            // A member that defines the whole word meets every other answer to it.
            let defined = |member: &&Member| {
                word.iter()
                    .try_fold(member.current, |state, &input| Some(self.table.step(state, input)?.target))
                    .is_some()
            };
            let length = members.iter().find(defined).and_then(prefix).expect("the word separates two members");
            self.work += members.len() * word.len();
            word.truncate(length);
            found.push((0.0, word));
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found
    }

    /// A shortest word for two of `members`.
    fn pair_word(&self, members: &[Member]) -> Option<Word> {
        members.iter().find_map(|a| {
            let partners =
                members.iter().filter_map(|b| Some((self.distances.between(a.current, b.current)?, b.current)));
            self.table.machine.separating_word(a.current, partners.min()?.1)
        })
    }

    /// What is left to pay once a word of `length` has sorted the members into `moved`.
    fn estimate(&self, moved: &[Member], length: usize) -> f32 {
        let weight = |members: &[Member]| members.iter().map(|member| self.weights[member.origin.index()]).sum::<f32>();
        let bits = |members: &[Member]| (members.len() as f32).log2();
        let mut cost = weight(moved) * length as f32;
        for part in moved.chunk_by(|a, b| a.answer == b.answer) {
            cost += weight(part) * bits(part) * STEPS_PER_BIT;
            if part[0].answer.is_none() {
                cost += weight(part) * (self.overhead + 1.0) * bits(moved);
            }
            for merged in part.chunk_by(|a, b| a.current == b.current).filter(|merged| merged.len() > 1) {
                cost += weight(merged) * (self.overhead + 1.0) * bits(merged).sqrt();
            }
        }
        cost
    }
}
