//! Adaptive homing, distinguishing and synchronizing: find an experiment, lower it, and read it off.

use std::collections::BTreeSet;

use super::attractor::{Attractor, Backwards};
use super::extraction::test_case;
use super::game::{Game, NEVER};
use super::knowledge::{Goal, Rules};
use super::limits::Meter;
use super::test_case::Assembly;
use super::{Answer, Effort, Kind, Limit, Node, NotFound, Search, TestCase, Witness, preset};
use crate::model::{Components, StateId};

const WORD_WORK: u64 = 50_000_000;

impl Search<'_> {
    /// A test case that picks each input from the outputs so far.
    pub fn adaptive(&self, kind: Kind) -> Answer<TestCase> {
        self.adaptive_on(kind, &Meter::new(self.limits))
    }

    pub(super) fn adaptive_on(&self, kind: Kind, meter: &Meter) -> Answer<TestCase> {
        match kind {
            Kind::Homing => self.play(Goal::Home, meter),
            Kind::Distinguishing => self.play(Goal::Origins(1), meter),
            Kind::Synchronizing => self.synchronizing(meter),
        }
    }

    /// A test case that always ends in `target`, which is a label where the search has a labelling.
    pub fn transfer(&self, target: StateId) -> Answer<TestCase> {
        let meter = Meter::new(self.limits);
        self.play(Goal::Reach(&self.attractor_of(target, &meter)?), &meter)
    }

    /// The attractor of `target`, which must hold every start.
    pub(super) fn attractor_of(&self, target: StateId, meter: &Meter) -> Answer<Attractor> {
        let states = self.machine.states().ids().filter(|&state| self.label(state) == target).collect();
        let attractor = Backwards::of(self.machine).attractor(states, meter)?;
        match self.from.iter().find(|&&state| !attractor.contains(state)) {
            Some(&outside) => Err(NotFound::Absent(Witness::out_of_reach(self, outside, target))),
            None => Ok(attractor),
        }
    }

    /// The game for `goal`, with its root won.
    fn won<'a>(&'a self, goal: Goal<'a>, meter: &'a Meter) -> Answer<Game<'a>> {
        let mut game = Game::new(Rules::new(self, goal), meter);
        let root = game.root();
        match game.solve(root)? {
            Some(lost) => Err(NotFound::Absent(Witness::of(&mut game, lost))),
            None => Ok(game),
        }
    }

    fn play(&self, goal: Goal<'_>, meter: &Meter) -> Answer<TestCase> {
        let mut game = self.won(goal, meter)?;
        let root = game.root();
        let first = test_case(&mut [&mut game])?;
        self.shorten(meter, || game.tighten(root, NEVER))?;
        self.reread(&mut game, first).map_err(NotFound::from)
    }

    /// The game's test case, or `earlier` if that is as low or there is no room to read another.
    fn reread(&self, game: &mut Game<'_>, earlier: TestCase) -> Result<TestCase, Limit> {
        let root = game.root();
        if game[root].upper as usize >= earlier.height() {
            return Ok(earlier);
        }
        test_case(&mut [game]).or_else(|limit| if self.effort == Effort::Shortest { Err(limit) } else { Ok(earlier) })
    }

    /// Tries as the target each label that every start could be forced to, if it were known.
    fn synchronizing(&self, meter: &Meter) -> Answer<TestCase> {
        self.won(Goal::Home, meter)?;
        let mut targets = Targets::new(self);
        let mut best = loop {
            let Some(attractor) = targets.next(meter)? else {
                return Err(NotFound::Absent(Witness::no_common_target(self)));
            };
            let mut game = Game::new(Rules::new(self, Goal::Reach(&attractor)), meter);
            let root = game.root();
            if game.solve(root)?.is_none() {
                let first = test_case(&mut [&mut game])?;
                self.shorten(meter, || game.tighten(root, NEVER))?;
                break self.reread(&mut game, first)?;
            }
        };
        self.shorten(meter, || {
            while let Some(attractor) = targets.next(meter)? {
                let mut game = Game::new(Rules::new(self, Goal::Reach(&attractor)), meter);
                let root = game.root();
                let tightened = game.tighten(root, best.height() as u32);
                if (game[root].upper as usize) < best.height() {
                    best = test_case(&mut [&mut game])?;
                }
                tightened?;
            }
            Ok(())
        })?;
        Ok(self.as_low_as_a_word(best, meter))
    }

    /// Where outputs tell little and the test is high, the search for one word fares better than the game.
    fn as_low_as_a_word(&self, test: TestCase, meter: &Meter) -> TestCase {
        let states = self.machine.states().len();
        if self.effort != Effort::Short || self.labelling.is_some() || test.height() <= states {
            return test;
        }
        let rules = Rules { blind: true, ..Rules::new(self, Goal::Home) };
        let word = meter.attempt(WORD_WORK, || Ok(preset::word(rules, meter).ok())).flatten();
        let Some(word) = word.filter(|word| word.len() < test.height()) else { return test };

        let (mut possible, mut outputs) = (BTreeSet::from_iter(self.from.iter().copied()), Vec::new());
        for &input in &word {
            let moves: Vec<_> = possible.iter().flat_map(|&state| self.machine.transitions_on(state, input)).collect();
            outputs.push(moves.iter().map(|t| t.output).collect::<BTreeSet<_>>());
            possible = moves.iter().map(|t| t.target).collect();
        }
        let mut assembly = Assembly::default();
        let mut node = assembly.add(Node::Leaf(possible.into_iter().collect()));
        for (input, outputs) in word.into_iter().zip(outputs).rev() {
            node = assembly.add(Node::Send { input, next: outputs.into_iter().map(|output| (output, node)).collect() });
        }
        assembly.finish()
    }
}

/// The labels that may be the end of a synchronizing test.
struct Targets<'a> {
    search: &'a Search<'a>,
    backwards: Backwards<'a>,
    /// The states of each label, the most promising last.
    untried: Vec<Vec<StateId>>,
    /// States in the attractor of a target that failed. Their own attractors are no larger.
    hopeless: Vec<bool>,
}

impl<'a> Targets<'a> {
    fn new(search: &'a Search<'a>) -> Self {
        let machine = search.machine;
        let mut untried = vec![Vec::new(); search.names().len()];
        machine.states().ids().for_each(|state| untried[search.label(state).index()].push(state));
        untried.retain(|states| !states.is_empty());
        let (components, mut entries) = (Components::of(machine), vec![0usize; machine.states().len()]);
        machine.transitions().for_each(|transition| entries[transition.target.index()] += 1);
        untried.sort_by_key(|states| (std::cmp::Reverse(components.containing(states[0])), entries[states[0].index()]));
        Self { search, backwards: Backwards::of(machine), untried, hopeless: vec![false; entries.len()] }
    }

    fn next(&mut self, meter: &Meter) -> Result<Option<Attractor>, Limit> {
        while let Some(states) = self.untried.pop() {
            if matches!(states[..], [only] if self.hopeless[only.index()]) {
                continue;
            }
            let attractor = self.backwards.attractor(states, meter)?;
            if self.search.from.iter().all(|&state| attractor.contains(state)) {
                return Ok(Some(attractor));
            }
            attractor.members().iter().for_each(|state| self.hopeless[state.index()] = true);
        }
        Ok(None)
    }
}
