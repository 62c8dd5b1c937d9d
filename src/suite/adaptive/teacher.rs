//! A device with a reset, as the learner sees it, and the loop that learns it and proves what was learned.

use std::sync::Arc;

use super::beliefs::{Beliefs, Word};
use super::kearns_vazirani::Learner;
use super::reach::Reach;
use super::script::Link;
use crate::model::{InputId, Machine, OutputId, StateId, Trace};
use crate::strategy::{Action, Guarantee, Oracle, Strategy};
use crate::suite::{Bound, PlanError};

/// Why the guarantee that was asked for cannot be earned, as a sentence.
#[derive(Clone, Debug)]
pub(super) enum Stop {
    /// The device breaks an assumption.
    Unpredictable(String),
    /// The planning hit a limit.
    GaveUp(String),
}

pub(super) fn inputs_of(trace: &[(InputId, OutputId)]) -> Word {
    trace.iter().map(|step| step.0).collect()
}

/// Whether `hypothesis` gives other answers than `trace`.
pub(super) fn surprises(hypothesis: &Machine, trace: &[(InputId, OutputId)]) -> bool {
    let follow =
        |state, &(input, output): &_| Some(hypothesis.step(state, input).filter(|n| n.output == output)?.target);
    trace.iter().try_fold(hypothesis.initial()[0], follow).is_none()
}

/// A *surprise* is a trace that the specification allows and the hypothesis does not give.
pub(super) trait Teacher: Send {
    /// The answers to `word` after a reset, up to its first undefined input.
    fn ask(&mut self, word: &[InputId]) -> impl Future<Output = Result<Trace, Stop>> + Send;

    /// Has one test of a suite run, now or later, and returns a surprise if one has come in.
    fn submit(&mut self, word: Word, hypothesis: &Machine) -> impl Future<Output = Result<Option<Trace>, Stop>> + Send;

    /// Waits for the tests that are still out.
    fn collect(&mut self, hypothesis: &Machine) -> impl Future<Output = Result<Option<Trace>, Stop>> + Send;

    /// Surprises that cost far less to find than a suite does.
    fn sample(&mut self, _hypothesis: &Machine) -> impl Future<Output = Result<Vec<Trace>, Stop>> + Send {
        async { Ok(Vec::new()) }
    }

    /// What the device is likely to answer where the specification leaves a choice.
    fn habit(&self, _state: StateId, _input: InputId) -> Option<OutputId> {
        None
    }

    /// The reason to give if the answers turn out to contradict one another.
    fn erratic(&self) -> Stop;

    fn suite(&self, hypothesis: Arc<Machine>, bound: Bound) -> Result<Box<dyn Strategy>, PlanError>;

    /// What a suite for `hypothesis` proves that is complete for this many states.
    fn guarantee(&self, hypothesis: &Machine, max_states: usize) -> Guarantee;
}

/// Runs a complete suite for `hypothesis`, up to the first surprise. With none, the guarantee is claimed.
pub(super) async fn prove(
    link: &Link,
    teacher: &mut impl Teacher,
    hypothesis: &Machine,
    reach: Reach,
) -> Result<Option<Trace>, Stop> {
    let hypothesis = Arc::new(hypothesis.minimized());
    let (mut suite, shortfall) = reach.plan(&hypothesis, |bound| teacher.suite(hypothesis.clone(), bound))?;
    let oracle = Oracle::new(hypothesis.clone());
    let mut collected = false;
    loop {
        let action = suite.next(&oracle);
        if (std::mem::take(&mut collected) || action == Action::Done)
            && let Some(states) = suite.guarantee().max_states
        {
            link.claim(shortfall.limiting(teacher.guarantee(&hypothesis, states)));
        }
        let surprise = match action {
            Action::Test(word) => teacher.submit(word, &hypothesis).await,
            Action::Collect => {
                collected = true;
                teacher.collect(&hypothesis).await
            }
            Action::Done => break,
            Action::Send(_) | Action::Reset => unreachable!("a suite with a reset is a list of tests"),
        };
        if !matches!(surprise, Ok(None)) {
            link.claim(Guarantee::default());
            return surprise;
        }
    }
    let earned = suite.guarantee();
    link.amend(|held| held.notes.extend(shortfall.note.into_iter().chain(earned.notes)));
    Ok(None)
}

/// Refines a hypothesis until it conforms to `spec` and its suite brings no surprise, and returns it.
pub(super) async fn learn(
    link: &Link,
    teacher: &mut impl Teacher,
    spec: &Arc<Machine>,
    reach: Reach,
) -> Result<Machine, Stop> {
    let (mut learner, mut beliefs) = (Learner::new(spec.clone(), reach.asked()), Beliefs::new(spec.clone()));
    loop {
        let hypothesis = learner.hypothesis(teacher).await?;
        let start = (hypothesis.initial()[0], beliefs.initial());
        let mut found = match beliefs.confine(start, |state, input| hypothesis.step(state, input)) {
            Ok(_) => teacher.sample(&hypothesis).await?,
            Err(departure) => vec![teacher.ask(&departure).await?],
        };
        if found.is_empty() {
            let Some(surprise) = prove(link, teacher, &hypothesis, reach).await? else { return Ok(hypothesis) };
            found.push(surprise);
        }
        for surprise in &found {
            learner.refine(teacher, surprise).await?;
        }
    }
}
