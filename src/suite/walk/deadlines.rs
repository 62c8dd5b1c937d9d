//! A tour of a timed machine that spends few waits, since each costs real time.
//!
//! A suite that is complete for a bound on states needs thousands of waits even for a few states, because moments of
//! one state can hardly be told apart. This one claims coverage. It takes every transition, tells its target from the
//! nearest other states by inputs that cost no time, and then follows the target's deadlines to their end, sending at
//! each edge the inputs that should change nothing. So a timeout shows if it is early, late, silent but missing,
//! or wrongly restarted or cancelled. It makes about one timed test for each transition that changes the state.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::model::{Behaviour, Builder, InputId, Machine, Paths, StateId, Transition};
use crate::strategy::{Guarantee, Preset, Strategy};
use crate::text::count;

/// A target is told from this many of the states nearest the start, and from its own neighbours in time.
const RIVALS: usize = 32;
/// A larger machine is left to the walk.
const MAX_TRANSITIONS: usize = 5_000;

type Word = Vec<InputId>;

/// For a device with a reset. `None` unless the machine is timed, deterministic and small.
pub fn deadlines(machine: &Machine) -> Option<Box<dyn Strategy>> {
    let tests = tests(machine)?;
    let claim = format!(
        "Coverage only, no proof: {} took every transition and looked on both sides of each deadline that they reached.",
        count(tests.len(), "test")
    );
    let note = "Waits cost real time, so a suite that proves a bound on states is run only on request.";
    Some(Box::new(Preset::new(tests, Guarantee::claiming(claim).assuming(Guarantee::RESET_WORKS).noting(note))))
}

pub(super) fn tests(machine: &Machine) -> Option<Vec<Word>> {
    let timing =
        machine.timing().filter(|_| machine.is_deterministic() && machine.transition_count() <= MAX_TRANSITIONS)?;
    let mut waits: Vec<_> =
        timing.waits.iter().filter_map(|(name, time)| Some((*time, machine.find_input(name)?))).collect();
    waits.sort_unstable();
    let mut instant = Builder::copy_of(machine);
    instant.transitions.retain(|transition| waits.iter().all(|&(_, wait)| wait != transition.input));
    let paths = Paths::from(machine, machine.initial());
    let tour = Tour { machine, instant: instant.build(), waits, horizon: timing.horizon, paths };

    let mut tests = BTreeSet::new();
    let free = Paths::from(&tour.instant, machine.initial());
    for &state in tour.paths.reached() {
        let access = free.word(state).or_else(|| tour.paths.word(state))?;
        for transition in machine.transitions_from(state) {
            let endings = tour.endings(transition, free.distance(state).is_some());
            tests.extend(endings.into_iter().map(|ending| [&access[..], &[transition.input], &ending].concat()));
        }
    }
    tests.insert(tour.timeline(machine.initial()[0], false));
    let mut tests: Vec<Word> = tests.into_iter().filter(|test| !test.is_empty()).rev().collect();
    tests.dedup_by(|shorter, longer| longer.starts_with(shorter));
    tests.sort_by_cached_key(|test| test.iter().filter(|&&input| tour.is_wait(input)).count());
    Some(tests).filter(|tests| !tests.is_empty())
}

struct Tour<'a> {
    machine: &'a Machine,
    /// The machine without its waits.
    instant: Machine,
    /// Shortest first.
    waits: Vec<(Duration, InputId)>,
    horizon: Duration,
    paths: Paths,
}

impl Tour<'_> {
    fn is_wait(&self, input: InputId) -> bool {
        self.waits.iter().any(|&(_, wait)| wait == input)
    }

    /// The shortest wait that changes the state, which there is while a deadline lies ahead.
    fn next_edge(&self, state: StateId) -> Option<(InputId, StateId)> {
        let moves = self.waits.iter().filter_map(|&(_, wait)| Some((wait, self.machine.step(state, wait)?.target)));
        moves.into_iter().find(|&(_, target)| target != state)
    }

    /// The words that check a transition. If reaching it takes no time, each input is also tried after it.
    fn endings(&self, Transition { source, input, target, .. }: Transition, is_free: bool) -> BTreeSet<Word> {
        let mut endings = self.identifiers(target, source);
        if is_free && !self.is_wait(input) {
            for next in self.instant.transitions_from(target) {
                endings.extend(
                    self.identifiers(next.target, target).iter().map(|word| [&[next.input], &word[..]].concat()),
                );
            }
        }
        if target != source {
            let cancels = !self.is_wait(input) && self.next_edge(source).is_some() && self.next_edge(target).is_none();
            endings.insert(self.timeline(target, cancels));
        }
        endings
    }

    /// Words without waits that tell `state` from `before`, from what comes next in time, and from nearby states.
    fn identifiers(&self, state: StateId, before: StateId) -> BTreeSet<Word> {
        let later = self.next_edge(state).map(|(_, later)| later);
        let rivals = self.paths.reached().iter().copied().take(RIVALS).chain(later).chain([before]);
        rivals.filter_map(|rival| self.instant.separating_word(state, rival)).chain([Word::new()]).collect()
    }

    /// Waits from edge to edge. To `outlast` a timer that should have stopped, it then waits for the longest deadline.
    fn timeline(&self, mut state: StateId, outlast: bool) -> Word {
        let loops = |state| self.instant.transitions_from(state).filter(move |t| t.target == state).map(|t| t.input);
        let (mut word, mut seen, mut before): (Word, _, _) = (loops(state).collect(), BTreeSet::new(), state);
        while let Some((wait, later)) = self.next_edge(state).filter(|_| seen.insert(state)) {
            word.extend([wait].into_iter().chain(loops(later)));
            (before, state) = (state, later);
        }
        let is_idle = |wait| self.machine.step(state, wait).is_some_and(|next| next.target == state);
        if let Some(&(time, wait)) = self.waits.iter().rfind(|&&(_, wait)| outlast && is_idle(wait)) {
            word.extend(
                std::iter::repeat_n(wait, self.horizon.div_duration_f64(time).ceil() as usize).chain(loops(state)),
            );
        }
        word.extend(self.instant.separating_word(state, before).unwrap_or_default());
        word
    }
}
