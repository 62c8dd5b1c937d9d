//! Shrinks a failing trace by trying shorter ones on the device, and confirms the result.
//!
//! The specification guides it: most of a long test only travels, so shortcuts and the removal of loops
//! come before the removal of single steps.

use std::ops::Range;

use rustc_hash::FxHashSet;
use tokio::time::Instant;

use super::{Bench, Halt, Probe};
use crate::model::{Config, InputId, Machine, Paths};
use crate::run::{Failure, Place};
use crate::strategy::Oracle;

/// How often a trace must fail to recur before it is called flaky.
const CONFIRMATIONS: usize = 2;
const MAX_CANDIDATES: usize = 20_000;
/// Longer traces are not first shrunk against the specification alone.
const GUESSED_LENGTH: usize = 5000;
/// Past this many possible states, a candidate is simply tried.
const MAX_FOLLOWED_STATES: usize = 64;
/// Up to this length, every pair of steps is tried for removal.
const PAIRED_LENGTH: usize = 24;

/// Replaces the trace of `failure` by the shortest found before `deadline` that fails for the same cause.
/// The set-up of `bench` stays in it.
pub async fn shrink(bench: &Bench<'_>, failure: &mut Failure, deadline: Instant) -> Result<(), Halt> {
    let mut probe = bench.probe();
    if !failure.confirmed {
        confirm(bench, &mut probe, failure).await?;
    }
    let machine = bench.start.behaviour().downcast::<Machine>();
    let paths = machine.map(|machine| Paths::from(machine, machine.initial()));
    let (mut tried, length) = (FxHashSet::default(), failure.trace.len());
    let places: Vec<Place> = failure.rules.iter().filter_map(|rule| rule.place.clone()).collect();
    'shorter: while failure.confirmed {
        let (word, states) = follow(bench, failure);
        let shortcut = |position: usize| paths.as_ref()?.word(Machine::state_of(states[position].first()?));
        let promising = |candidate: &Vec<InputId>| can_meet(&bench.start, candidate, &places);
        let guess =
            (tried.is_empty() && word.len() <= GUESSED_LENGTH).then(|| shortest_on_paper(word.clone(), promising));
        for candidate in guess.into_iter().chain(candidates(&word, &states, shortcut)) {
            if tried.len() >= MAX_CANDIDATES || Instant::now() >= deadline {
                break 'shorter;
            }
            if tried.insert(candidate.clone())
                && promising(&candidate)
                && recurs(&mut probe, &candidate, failure).await?
            {
                continue 'shorter;
            }
        }
        break;
    }
    if failure.trace.len() < length {
        confirm(bench, &mut probe, failure).await?;
    }
    Ok(())
}

async fn confirm(bench: &Bench<'_>, probe: &mut Probe<'_>, failure: &mut Failure) -> Result<(), Halt> {
    let (word, _) = follow(bench, failure);
    failure.confirmed = false;
    for _ in 0..CONFIRMATIONS {
        failure.confirmed = failure.confirmed || recurs(probe, &word, failure).await?;
    }
    failure.flaky = !failure.confirmed;
    Ok(())
}

/// Runs `word`, and takes its trace if it fails for the same cause.
async fn recurs(probe: &mut Probe<'_>, word: &[InputId], failure: &mut Failure) -> Result<bool, Halt> {
    match probe.test(word).await {
        Err(Halt::Wrong(again)) if again.has_cause_of(failure) && again.trace.len() <= failure.trace.len() => {
            (failure.trace, failure.allowed, failure.rules) = (again.trace, again.allowed, again.rules);
            Ok(true)
        }
        Ok(()) | Err(Halt::Wrong(_)) => Ok(false),
        Err(halt) => Err(halt),
    }
}

/// The inputs after the set-up, and the possible states before each.
fn follow(bench: &Bench<'_>, failure: &Failure) -> (Vec<InputId>, Vec<Vec<Config>>) {
    let mut oracle = bench.start.clone();
    let steps = failure.trace.iter().skip(bench.setup_length());
    steps
        .map_while(|step| {
            let (input, states) = (oracle.behaviour().find_input(&step.input)?, oracle.states().to_vec());
            oracle.step(input, &step.output).ok()?;
            Some((input, states))
        })
        .unzip()
}

/// Whether the specification lets `word` end on one of the transitions written at `places`.
/// No other word can fail for the same cause, so no other is sent.
fn can_meet(start: &Oracle, word: &[InputId], places: &[Place]) -> bool {
    let (behaviour, mut states, mut last_fired) = (start.behaviour(), start.states().to_vec(), Vec::new());
    for &input in word {
        last_fired.clear();
        for state in std::mem::take(&mut states) {
            let followed = behaviour.successors(&state, input, &mut |next| {
                states.push(Config::from_slice(next.target));
                last_fired.push(next.origin);
            });
            if followed.is_err() {
                return false;
            }
        }
        states.sort_unstable();
        states.dedup();
        if states.len() > MAX_FOLLOWED_STATES {
            return true;
        }
    }
    let written = last_fired.iter().filter_map(|origin| behaviour.origins().get(origin.index()));
    !states.is_empty() && (places.is_empty() || written.map(Place::from).any(|place| places.contains(&place)))
}

/// Drops steps for as long as the word stays `promising`. For a fault in the last transition alone, that is the answer.
fn shortest_on_paper(mut word: Vec<InputId>, promising: impl Fn(&Vec<InputId>) -> bool) -> Vec<InputId> {
    let mut size = word.len() / 2;
    while size > 0 {
        let length = word.len();
        for start in (0..length - 1).step_by(size).rev() {
            let end = (start + size).min(word.len() - 1);
            let shorter = [&word[..start.min(end)], &word[end..]].concat();
            if promising(&shorter) {
                word = shorter;
            }
        }
        size = if size == 1 && word.len() < length { 1 } else { size / 2 };
    }
    word
}

/// Shorter words that end with the same input, the boldest first.
fn candidates<'a, S: PartialEq>(
    word: &'a [InputId],
    states: &'a [S],
    shortcut: impl Fn(usize) -> Option<Vec<InputId>> + 'a,
) -> impl Iterator<Item = Vec<InputId>> + 'a {
    let last = word.len().saturating_sub(1);
    let without = move |gap: Range<usize>| [&word[..gap.start], &word[gap.end..]].concat();

    let tails = std::iter::successors(Some(1), |tail| Some(tail + 1 + tail / 4)).take_while(move |tail| *tail <= last);
    let shortcuts =
        tails.filter_map(move |tail| Some([&shortcut(word.len() - tail)?, &word[word.len() - tail..]].concat()));
    let sizes = std::iter::successors(Some(last), |size| (*size > 1).then_some(size * 2 / 3));
    let loops = sizes.flat_map(move |size| {
        (0..last).step_by((size / 4).max(1)).filter_map(move |start| {
            let end =
                (start + 1 + size / 2..=last.min(start + size)).rev().find(|end| states[*end] == states[start])?;
            Some(without(start..end))
        })
    });
    let runs =
        (1..=3.min(last)).rev().flat_map(move |size| (0..=last - size).map(move |start| without(start..start + size)));
    let pairs = (0..if last < PAIRED_LENGTH { last } else { 0 }).flat_map(move |second| {
        (0..second).map(move |first| [&word[..first], &word[first + 1..second], &word[second + 1..]].concat())
    });
    shortcuts.chain(loops).chain(runs).chain(pairs).filter(|candidate| candidate.len() < word.len())
}
