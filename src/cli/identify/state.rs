//! Which state of one machine the device was in, and is in now.

use std::path::Path;

use gedanken::experiment::{Answer, Effort, Follow, Kind, NotFound, explain};
use gedanken::model::{Spec, StateId};
use gedanken::strategy::Strategy;
use gedanken::text::list;
use serde_json::json;

use super::Args;
use super::session::{Bench, Sequel, Session, Setback, Verdict};
use crate::cli::synth::question::{Experiment, Found, Question};
use crate::cli::{Abort, Exit};

pub fn identify(args: &Args, path: &Path, spec: &Spec, bench: &mut Bench<'_>) -> Result<Verdict, Setback> {
    let experiment = args.kind.or(args.search.implied());
    let question = Question::new(path, spec, experiment, &args.search)?;
    if experiment == Some(Experiment::Uio) && question.subject.is_none() {
        return Err(Abort::bad_input("--kind uio needs --state, the state to recognise").into());
    }
    let repeats = experiment == Some(Experiment::Characterizing);
    let rig = |bench: &Bench<'_>| if repeats { bench.rig() } else { bench.rig_as_found() };
    if !rig(bench)?.can_reset() && repeats {
        return Err(Abort::bad_input("a characterizing set needs a --reset that returns to the same state").into());
    }
    let found = match experiment.map_or_else(|| most_telling(&question), |experiment| question.answer(experiment)) {
        Ok(found) => found,
        Err(missing) => {
            let title = question.title(experiment.unwrap_or(Experiment::Homing), question.subject);
            let sentences = vec![question.lament(&title, &missing), "Nothing was sent to the device.".to_owned()];
            let absent = matches!(missing, NotFound::Absent(_));
            let exit = if absent { Exit::Fail } else { Exit::Inconclusive };
            return Ok(Verdict { exit, sentences, facts: json!({ "exists": absent.then_some(false) }) });
        }
    };
    let scripts = match found {
        Found::Test(test) => vec![Follow::new(test)],
        Found::Word(word) => vec![Follow::word(word)],
        Found::Words(words) => words.into_iter().map(Follow::word).collect(),
    };
    let mut was = question.search().starts().to_vec();
    let mut now = was.clone();
    for script in scripts {
        let homes = experiment.is_none() && !question.preset;
        let mut session = Session::new(script, homes.then(|| homing(&question)));
        now = bench.run(rig(bench)?, &question.machine, &was, &mut session)?;
        was = explain(&question.machine, &was, &session.trace).into_iter().map(|(start, _)| start).collect();
        was.dedup();
    }
    Ok(verdict(&question, experiment, &was, &now))
}

/// A distinguishing experiment, or else the next best that the options allow.
fn most_telling(question: &Question) -> Answer<Found> {
    question.answer(Experiment::Distinguishing).or_else(|_| {
        let narrowing = (!question.preset).then(|| question.search().effort(Effort::Short).narrowing().ok()).flatten();
        narrowing.map_or_else(|| question.answer(Experiment::Homing), |narrowing| Ok(Found::Test(narrowing.test)))
    })
}

fn homing(question: &Question) -> Sequel<'_> {
    Box::new(|possible| {
        let test = question.search_among(possible).adaptive(Kind::Homing).ok()?;
        Some(Box::new(Follow::new(test)) as Box<dyn Strategy>)
    })
}

fn verdict(question: &Question, experiment: Option<Experiment>, was: &[StateId], now: &[StateId]) -> Verdict {
    let search = question.search();
    let [was, now] = [was, now].map(|states| {
        let mut labels: Vec<StateId> = states.iter().map(|&state| search.label(state)).collect();
        labels.sort_unstable();
        labels.dedup();
        labels.into_iter().map(|label| question.name(label)).collect::<Vec<_>>()
    });
    let one_of = |names: &[&str]| format!("{}{}", if names.len() > 1 { "one of " } else { "" }, list(names));
    let mut sentences = vec![format!("It was in {}.", one_of(&was)), format!("It is now in {}.", one_of(&now))];
    let sought =
        if matches!(experiment, Some(Experiment::Distinguishing | Experiment::Characterizing)) { &was } else { &now };
    let exit = match (experiment, question.subject.map(|state| question.name(state))) {
        (Some(Experiment::Uio), Some(state)) if was == [state] => Exit::Pass,
        (Some(Experiment::Uio), Some(state)) => {
            sentences.insert(0, format!("It was not in `{state}`."));
            Exit::Fail
        }
        _ if sought.len() == 1 => Exit::Pass,
        _ => Exit::Inconclusive,
    };
    sentences.push("This holds if the device conforms to the specification.".to_owned());
    Verdict { exit, sentences, facts: json!({ "was": was, "now": now }) }
}
