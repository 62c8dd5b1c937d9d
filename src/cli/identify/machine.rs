//! Which of several machines the device is.
//!
//! Each round runs the test that narrows the remaining machines most. A device that is none of them can still answer
//! like one along so short a path, so the last one left is then walked against it.

use std::path::PathBuf;
use std::sync::Arc;

use gedanken::experiment::{Follow, Lineup, Search, Spelling};
use gedanken::model::{Machine, Spec, StateId};
use gedanken::strategy::Strategy;
use gedanken::suite::walk;
use gedanken::text::{count, list};
use serde_json::json;

use super::Args;
use super::session::{Bench, Sequel, Session, Setback, Verdict};
use crate::cli::synth::question::remedy;
use crate::cli::{Abort, Exit};

/// What a reset costs the confirming walk, in steps.
const RESET_COST: u32 = 5;

pub fn identify(args: &Args, specs: &[(PathBuf, Spec)], bench: &mut Bench<'_>) -> Result<Verdict, Setback> {
    if let Some(option) = args.kind.map(|_| "--kind").or(args.search.about_one_machine()) {
        return Err(Abort::bad_input(format!("{option} is for one specification, and several are given")).into());
    }
    let lineup = line_up(args, specs)?;
    let machine = &lineup.machine;
    let resets = bench.rig()?.can_reset();
    let mut from = if resets { machine.initial().to_vec() } else { machine.states().ids().collect() };
    let (mut left, mut confirmed) = (lineup.candidates_in(from.clone()), 0);
    let is_proven = loop {
        let search = Search::among(machine, from.clone()).labelled(&lineup.labelling).limits(args.search.limits());
        let narrowing = search.narrowing().map_err(|limit| Abort::new(Exit::Inconclusive, remedy(limit)))?;
        if narrowing.test.height() == 0 {
            break narrowing.is_narrowest;
        }
        let confirm_at_once: Sequel<'_> = Box::new(|possible| {
            let alone = !resets && lineup.candidates_in(possible).len() == 1;
            alone.then(|| confirming_walk(machine.clone(), args.confirm, false)).flatten()
        });
        let mut session = Session::new(Follow::new(narrowing.test), Some(confirm_at_once));
        let before = std::mem::take(&mut left).len();
        left = lineup.candidates_in(bench.run(bench.rig()?, machine, &from, &mut session)?);
        from.retain(|&state| left.contains(&lineup.candidate_of(state)));
        confirmed = hide_sequel(bench, &session);
        if left.len() == 1 || left.len() == before || !resets {
            break false;
        }
    };
    if left.len() == 1 && resets && args.confirm > 0 {
        let alone = Arc::new(Machine::clone(machine).starting_in(&from).reachable());
        let sequel: Sequel<'_> = Box::new(|_| confirming_walk(alone.clone(), args.confirm, true));
        let mut session = Session::new(Follow::word(Vec::new()), Some(sequel));
        bench.run(bench.rig()?, &alone, alone.initial(), &mut session)?;
        bench.traces.pop();
        confirmed = session.steps_of_sequel();
    }
    Ok(verdict(args, &lineup, &left, confirmed, is_proven))
}

fn line_up(args: &Args, specs: &[(PathBuf, Spec)]) -> Result<Lineup, Abort> {
    let stems: Vec<_> = specs.iter().map(|(path, _)| path.file_stem().unwrap_or_default()).collect();
    let mut candidates = Vec::new();
    for ((path, spec), stem) in specs.iter().zip(&stems) {
        let is_unique = stems.iter().filter(|other| *other == stem).count() == 1;
        let name = if is_unique { stem.display().to_string() } else { path.display().to_string() };
        candidates.push((name, spec.machine().map_err(|error| Abort::unfolding(path, error))?.clone()));
    }
    Lineup::of(&candidates, if args.exact_outputs { Spelling::Exact } else { Spelling::Loose })
        .map_err(Abort::bad_input)
}

fn confirming_walk(machine: Arc<Machine>, steps: u64, resets: bool) -> Option<Box<dyn Strategy>> {
    let options = walk::Options { seed: 0, steps: Some(steps), reset_cost: resets.then_some(RESET_COST) };
    walk::strategy(machine, options).ok()
}

/// Takes the confirming steps out of the last trace, and counts them.
fn hide_sequel(bench: &mut Bench<'_>, session: &Session<'_>) -> usize {
    if let Some(steps) = bench.traces.last_mut() {
        steps.truncate(steps.len().saturating_sub(session.steps_of_sequel()));
    }
    session.steps_of_sequel()
}

fn verdict(args: &Args, lineup: &Lineup, left: &[StateId], confirmed: usize, is_proven: bool) -> Verdict {
    let names: Vec<&str> = left.iter().map(|&candidate| lineup.labelling.names.name(candidate)).collect();
    let facts = json!({ "machines": names, "confirming_steps": confirmed });
    if let [name] = names[..] {
        let sentences = vec![
            format!("Of these {}, the device can only be `{name}`.", count(lineup.labelling.names.len(), "machine")),
            format!("It answered {} as that does; `gedanken run` tests it in full.", count(confirmed, "more input")),
        ];
        return Verdict { exit: Exit::Pass, sentences, facts };
    }
    let none = if is_proven { "No test is sure to rule out one of them" } else { "No test ruled out more" };
    let mut sentences = vec![
        format!("The device may be any of {}.", list(&names)),
        format!("{none}, with the inputs that they all define."),
    ];
    if !args.exact_outputs {
        sentences.push("If they differ only in how outputs are spelled, use --exact-outputs.".to_owned());
    }
    Verdict { exit: Exit::Inconclusive, sentences, facts }
}
