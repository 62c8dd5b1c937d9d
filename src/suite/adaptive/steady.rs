//! Tests a deterministic device that has a reset.
//!
//! Most devices make one choice in each cell, so a survey gives the first hypothesis, and its suite is the only one.
//! A surprise brings in the learner.

use std::sync::Arc;

use fastrand::Rng;

use super::beliefs::Word;
use super::choices;
use super::reach::Reach;
use super::record::{ROOT, Record};
use super::script::Link;
use super::survey::Survey;
use super::teacher::{Stop, Teacher, inputs_of, learn, prove, surprises};
use crate::model::{Builder, InputId, Machine, OutputId, StateId, Trace};
use crate::strategy::{Action, Guarantee, Strategy};
use crate::suite::complete::{self, Method};
use crate::suite::{Bound, PlanError};

/// How many tests may be out before those that nobody reported are sent again.
const BATCH: usize = 4096;
/// How many old traces that a hypothesis contradicts are worked in before it is built again.
const CONTRADICTIONS: usize = 64;

pub(super) async fn test(link: &Link, spec: &Arc<Machine>, reach: Reach, reset_cost: u32) -> Result<(), Stop> {
    let (record, rng) = (Record::new(spec.clone()), Rng::with_seed(1));
    let mut device = Steady { link: link.clone(), record, reset_cost, outstanding: None, rng };
    let mut survey = Survey::new(link.clone(), (spec, spec.initial()), (spec, spec.initial()), Some(reset_cost));
    let decided = survey.decide().await;
    device.keep(&survey.traces)?;
    device.list_choices();
    if decided.is_ok() {
        let start = (survey.machines.starts()[0], survey.beliefs.initial());
        let hypothesis = survey.hypothesis(start);
        if device.record.contradictions(&hypothesis, 1).is_empty() {
            match prove(link, &mut device, &hypothesis, reach).await? {
                Some(surprise) => device.run(&inputs_of(&surprise)).await.map(drop)?,
                None => {
                    let made = choices::of_submachine(spec, &survey.machines, start.0);
                    link.amend(|held| held.choices = made);
                    return Ok(());
                }
            }
        }
    }
    device.outstanding = Some(Vec::new());
    let learned = learn(link, &mut device, spec, reach).await;
    device.list_choices();
    learned.map(drop)
}

/// Roughly the steps for a device that takes the first move of each cell.
pub(super) fn estimate(spec: &Machine, reach: Reach, reset_cost: u32) -> Option<f64> {
    let mut builder = Builder::copy_of(spec);
    builder.initial.truncate(1);
    builder.transitions.dedup_by_key(|t| (t.source, t.input));
    let options = complete::Options { bound: Bound::Extra(reach.extra()), reset_cost, method: Method::Shortest };
    complete::strategy(Arc::new(builder.build()), options).ok()?.estimate()
}

struct Steady {
    link: Link,
    record: Record,
    reset_cost: u32,
    /// The tests that are out. Shards share the first suite, but after a surprise the others may be testing another
    /// hypothesis. So from then on this run keeps count, and sends every test itself that it hears nothing of.
    outstanding: Option<Vec<Word>>,
    rng: Rng,
}

impl Steady {
    fn keep(&mut self, traces: &[Trace]) -> Result<(), Stop> {
        traces.iter().for_each(|trace| self.record.add(trace));
        let Some(wavering) = self.record.wavering() else { return Ok(()) };
        self.list_choices();
        let advice = "No bound on states is proven; `--repeat` gives one for such a device.";
        Err(Stop::Unpredictable(format!("{wavering} {advice}")))
    }

    fn list_choices(&self) {
        self.link.amend(|held| held.choices = self.record.choices());
    }

    /// Sends a word even if its answers are known.
    async fn run(&mut self, word: &[InputId]) -> Result<Trace, Stop> {
        self.link.act(Action::Reset).await;
        let (mut belief, mut trace) = (self.record.belief(ROOT), Trace::new());
        for &input in word {
            if !self.record.beliefs.defines(belief, input) {
                break;
            }
            let output = self.link.send(input).await;
            belief = self.record.beliefs.follow(belief, input, output);
            trace.push((input, output));
        }
        self.keep(std::slice::from_ref(&trace)).map(|()| trace)
    }

    /// Takes in the answers that have come. After a surprise no test is left out, since inputs are sent next.
    async fn receive(&mut self, hypothesis: &Machine) -> Result<Option<Trace>, Stop> {
        let mut traces = self.link.tested();
        let surprised = traces.iter().any(|trace| surprises(hypothesis, trace));
        if surprised {
            self.link.act(Action::Collect).await;
            traces.extend(self.link.tested());
            self.outstanding.iter_mut().for_each(Vec::clear);
        }
        self.keep(&traces)?;
        Ok(traces.into_iter().filter(|trace| surprised && surprises(hypothesis, trace)).min_by_key(Vec::len))
    }
}

impl Teacher for Steady {
    async fn ask(&mut self, word: &[InputId]) -> Result<Trace, Stop> {
        match self.record.recall(word) {
            Some(trace) => Ok(trace),
            None => self.run(word).await,
        }
    }

    async fn submit(&mut self, word: Word, hypothesis: &Machine) -> Result<Option<Trace>, Stop> {
        if let Some(outstanding) = &mut self.outstanding {
            if self.record.recall(&word).is_some_and(|trace| !surprises(hypothesis, &trace)) {
                return Ok(None);
            }
            outstanding.push(word.clone());
        }
        self.link.act(Action::Test(word)).await;
        if self.outstanding.as_ref().is_some_and(|words| words.len() >= BATCH) {
            return self.collect(hypothesis).await;
        }
        self.receive(hypothesis).await
    }

    async fn collect(&mut self, hypothesis: &Machine) -> Result<Option<Trace>, Stop> {
        self.link.act(Action::Collect).await;
        if let Some(surprise) = self.receive(hypothesis).await? {
            return Ok(Some(surprise));
        }
        for word in self.outstanding.as_mut().map(std::mem::take).unwrap_or_default() {
            let trace = self.ask(&word).await?;
            if surprises(hypothesis, &trace) {
                return Ok(Some(trace));
            }
        }
        Ok(None)
    }

    /// Old traces first, and then random walks of about one step for each transition.
    async fn sample(&mut self, hypothesis: &Machine) -> Result<Vec<Trace>, Stop> {
        let known = self.record.contradictions(hypothesis, CONTRADICTIONS);
        if !known.is_empty() {
            return Ok(known);
        }
        let length = (20 + 3 * self.reset_cost as usize).min(hypothesis.transition_count());
        for _ in 0..hypothesis.transition_count() / length.max(1) {
            let mut state = hypothesis.initial()[0];
            let walk = std::iter::from_fn(|| {
                let taken = self.rng.choice(hypothesis.transitions_from(state).collect::<Vec<_>>())?;
                state = taken.target;
                Some(taken.input)
            });
            let word: Word = walk.take(length).collect();
            let trace = self.ask(&word).await?;
            if surprises(hypothesis, &trace) {
                return Ok(vec![trace]);
            }
        }
        Ok(Vec::new())
    }

    fn habit(&self, state: StateId, input: InputId) -> Option<OutputId> {
        self.record.habit(state, input)
    }

    fn erratic(&self) -> Stop {
        Stop::Unpredictable(
            "The device's answers fit no deterministic machine, so no bound on states is proven.".into(),
        )
    }

    fn suite(&self, hypothesis: Arc<Machine>, bound: Bound) -> Result<Box<dyn Strategy>, PlanError> {
        complete::strategy(
            hypothesis,
            complete::Options { bound, reset_cost: self.reset_cost, method: Method::Shortest },
        )
    }

    fn guarantee(&self, _: &Machine, max_states: usize) -> Guarantee {
        Guarantee::complete(max_states)
    }
}
