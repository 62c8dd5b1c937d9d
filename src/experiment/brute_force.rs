//! The definitions of the experiments, computed slowly and plainly, for tests to hold the searches against.

use std::collections::{BTreeMap, BTreeSet};

use super::{Labelling, Search, TestCase};
use crate::model::random::{self, Shape};
use crate::model::{InputId, Machine, Names, OutputId, StateId};

/// Pairs of (starting label, current state).
pub type Known = BTreeSet<(StateId, StateId)>;

#[derive(Clone, Copy, Debug)]
pub enum Aim {
    Home,
    Reach(StateId),
    /// At most this many starting labels.
    Origins(usize),
}

/// A small machine of any kind, with some or all states to start from, and sometimes a labelling.
#[derive(Debug)]
pub struct Case {
    pub machine: Machine,
    from: Vec<StateId>,
    labelling: Option<Labelling>,
}

impl Case {
    pub fn random(seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let kinds = [(0.0, 0.0, true), (0.0, 0.15, true), (0.3, 0.0, true), (0.2, 0.2, true), (0.25, 0.05, false)];
        let (choice, holes, observable) = kinds[rng.usize(..kinds.len())];
        let states = rng.usize(2..=if observable { 6 } else { 4 });
        let shape = Shape { choice, holes, observable, ..Shape::new(states, rng.usize(2..=3), rng.usize(1..=3)) };
        let machine = random::machine(&mut rng, shape);
        let all = rng.bool();
        let from = machine.states().ids().filter(|state| all || state.0 == 1 || rng.bool()).collect();
        let labelling = (rng.u8(..4) == 0).then(|| {
            let mut names = Names::default();
            Labelling { of_state: (0..states).map(|_| names.intern(&rng.u8(..3).to_string())).collect(), names }
        });
        Self { machine, from, labelling }
    }

    pub fn search(&self) -> Search<'_> {
        let search = Search::among(&self.machine, self.from.iter().copied());
        self.labelling.iter().fold(search, Search::labelled)
    }
}

pub struct Judge<'a> {
    pub search: &'a Search<'a>,
    pub aim: Aim,
}

impl Judge<'_> {
    fn start(&self) -> Known {
        let origin = |state| if let Aim::Origins(_) = self.aim { self.search.label(state) } else { StateId(0) };
        self.search.from.iter().map(|&state| (origin(state), state)).collect()
    }

    fn answers(&self, known: &Known) -> Vec<StateId> {
        let answer = |&(origin, state)| if let Aim::Origins(_) = self.aim { origin } else { self.search.label(state) };
        known.iter().map(answer).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn is_settled(&self, known: &Known) -> bool {
        match self.aim {
            Aim::Home => self.answers(known).len() == 1,
            Aim::Reach(target) => self.answers(known) == [target],
            Aim::Origins(most) => self.answers(known).len() <= most,
        }
    }

    fn step(&self, known: &Known, input: InputId) -> Option<BTreeMap<OutputId, Known>> {
        let mut parts = BTreeMap::<_, Known>::new();
        for &(origin, state) in known {
            self.search.machine.step(state, input)?;
            for next in self.search.machine.moves(state, input) {
                parts.entry(next.output).or_default().insert((origin, next.target));
            }
        }
        Some(parts)
    }

    pub fn least_height(&self) -> Option<usize> {
        let (mut graph, mut unseen) = (BTreeMap::new(), vec![self.start()]);
        while let Some(known) = unseen.pop() {
            graph.entry(known).or_insert_with_key(|known| {
                let options: Vec<_> = self.search.machine.inputs().ids().filter_map(|i| self.step(known, i)).collect();
                unseen.extend(options.iter().flat_map(|parts| parts.values().cloned()));
                options
            });
        }
        let mut won: BTreeSet<&Known> = graph.keys().filter(|known| self.is_settled(known)).collect();
        for height in 0.. {
            if won.contains(&self.start()) {
                return Some(height);
            }
            let wins = |parts: &BTreeMap<_, Known>| parts.values().all(|part| won.contains(part));
            let new: Vec<_> = graph.keys().filter(|k| !won.contains(k) && graph[*k].iter().any(wins)).collect();
            if new.is_empty() {
                break;
            }
            won.extend(new);
        }
        None
    }

    /// The height of `test`, after asserting that it has a branch for each output and the truth in each leaf.
    pub fn height_of(&self, test: &TestCase) -> usize {
        let (mut level, mut height) = (BTreeSet::from([(TestCase::ROOT, self.start())]), 0);
        loop {
            for (node, known) in std::mem::take(&mut level) {
                let Some(input) = test.input(node) else {
                    assert!(self.is_settled(&known));
                    assert_eq!(test.conclusion(node), Some(&*self.answers(&known)));
                    continue;
                };
                let parts = self.step(&known, input).expect("the input is defined");
                level.extend(parts.into_iter().map(|(output, part)| (test.after(node, output).unwrap(), part)));
            }
            if level.is_empty() {
                return height;
            }
            height += 1;
        }
    }

    fn step_all(&self, blocks: &BTreeSet<Known>, input: InputId) -> Option<BTreeSet<Known>> {
        let steps: Option<Vec<_>> = blocks.iter().map(|known| self.step(known, input)).collect();
        Some(steps?.into_iter().flat_map(BTreeMap::into_values).collect())
    }

    pub fn accepts(&self, word: &[InputId]) -> bool {
        let blocks = word.iter().try_fold(BTreeSet::from([self.start()]), |blocks, &i| self.step_all(&blocks, i));
        blocks.is_some_and(|blocks| blocks.iter().all(|known| self.is_settled(known)))
    }

    /// The outer `None` means that there were too many uncertainties to tell.
    pub fn least_length(&self) -> Option<Option<usize>> {
        let mut level = vec![BTreeSet::from([self.start()])];
        let (mut seen, mut length) = (BTreeSet::from_iter(level.clone()), 0);
        while !level.is_empty() && seen.len() < 500 {
            if level.iter().any(|blocks| blocks.iter().all(|known| self.is_settled(known))) {
                return Some(Some(length));
            }
            let inputs = || self.search.machine.inputs().ids();
            let next = level.iter().flat_map(|blocks| inputs().filter_map(|input| self.step_all(blocks, input)));
            level = next.filter(|blocks| seen.insert(blocks.clone())).collect();
            length += 1;
        }
        level.is_empty().then_some(None)
    }
}
