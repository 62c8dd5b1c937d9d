//! Tests a nondeterministic device, on the assumption that N tries after one history show every answer.
//!
//! Such a device is a deterministic one over *questions*: "can this input get this output here?" If it can, the device
//! moves on as it does with that output; if not, it stays. That machine has the states of the device's observable
//! form, and it conforms to the specification's questions exactly if the device conforms. So the learner and the
//! suites for deterministic devices serve unchanged. A word of questions is answered by steering into each history
//! until it has been tried often enough, which takes more resets the more choices lie on the way.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Relation;
use super::beliefs::Word;
use super::reach::Reach;
use super::record::{NodeId, ROOT, Record};
use super::script::Link;
use super::teacher::{Stop, Teacher, learn, surprises};
use crate::model::compare::{self, DEFAULT_LIMIT};
use crate::model::{Builder, InputId, Machine, OriginId, OutputId, Trace, Transition};
use crate::strategy::{Action, Guarantee, Strategy};
use crate::suite::complete::{self, Method};
use crate::suite::{Bound, PlanError};
use crate::text::count;

const NO: OutputId = OutputId(0);
const YES: OutputId = OutputId(1);
/// The most states times questions.
const MAX_QUESTION_CELLS: usize = 10_000_000;
/// How many resets in a row may fail to bring back a history.
const PATIENCE: usize = 20_000;

/// An observable specification, and the same over questions.
pub(super) struct Questions {
    spec: Arc<Machine>,
    list: Vec<(InputId, OutputId)>,
    machine: Arc<Machine>,
}

impl Questions {
    pub fn of(spec: &Machine) -> Result<Self, PlanError> {
        let too_large = |why| PlanError::GaveUp(format!("the specification is too large for repeated tests: {why}"));
        let spec = spec.observable(DEFAULT_LIMIT).map_err(|error| too_large(error.to_string()))?;
        let list = Vec::from_iter(spec.transitions().map(|t| (t.input, t.output)).collect::<BTreeSet<_>>());
        if list.len().saturating_mul(spec.states().len()) > MAX_QUESTION_CELLS {
            return Err(too_large(format!("it has {} pairs of input and output", list.len())));
        }
        let mut builder = Builder::new(&spec.signature().name);
        builder.states = spec.states().clone();
        for name in ["no", "yes"] {
            builder.signature().outputs.intern(name);
        }
        for (number, &(sent, wanted)) in list.iter().enumerate() {
            let input = builder.signature().inputs.intern(&number.to_string());
            for source in spec.states().ids() {
                let moves = spec.moves(source, sent);
                let possible =
                    moves.iter().map(|next| if next.output == wanted { (YES, next.target) } else { (NO, source) });
                let origin = OriginId::NONE;
                builder.transitions.extend(possible.map(|(output, target)| Transition {
                    source,
                    input,
                    output,
                    target,
                    origin,
                }));
            }
        }
        Ok(Self { spec: Arc::new(spec), list, machine: Arc::new(builder.build()) })
    }

    /// The device that answers questions as `hypothesis` does.
    fn device(&self, hypothesis: &Machine) -> Machine {
        let mut builder = Builder::like(&self.spec);
        builder.states = hypothesis.states().clone();
        for t in hypothesis.transitions().filter(|t| t.output == YES) {
            let (input, output) = self.list[t.input.index()];
            builder.transitions.push(Transition { input, output, ..t });
        }
        builder.build()
    }
}

pub(super) async fn test(
    link: &Link,
    questions: Questions,
    bound: Bound,
    repeat: u32,
    relation: Relation,
) -> Result<(), Stop> {
    let (spec, machine) = (questions.spec.clone(), questions.machine.clone());
    let mut device = Repeating { link: link.clone(), record: Record::new(spec.clone()), questions, repeat, relation };
    let learned = learn(link, &mut device, &machine, Reach::new(&spec, bound)).await;
    link.amend(|held| held.choices = device.record.choices());
    link.amend(|held| held.notes.extend(device.record.wavering()));
    if let Some(unseen) = device.unseen(&learned?) {
        link.note(format!("No answer was wrong, but not every allowed one was seen: {unseen}."));
    }
    Ok(())
}

struct Repeating {
    link: Link,
    record: Record,
    questions: Questions,
    repeat: u32,
    relation: Relation,
}

impl Repeating {
    /// What keeps `hypothesis` from being equivalent to the specification, if that was asked for.
    fn unseen(&self, hypothesis: &Machine) -> Option<String> {
        if self.relation == Relation::Reduction {
            return None;
        }
        match compare::equivalence(&self.questions.device(hypothesis), &self.questions.spec, DEFAULT_LIMIT) {
            Ok(difference) => difference.map(|difference| difference.describe("the device", "the specification")),
            Err(error) => Some(error.to_string()),
        }
    }

    /// One missed answer would mislead the learner, so it tries harder than the guarantee needs.
    fn thorough(&self) -> u32 {
        self.repeat.saturating_mul(3).saturating_add(30)
    }

    /// Whether an input has been tried N times after a history, or `wanted` times while an allowed answer is missing.
    fn is_settled(&self, node: NodeId, input: InputId, wanted: u32) -> bool {
        let (tries, kinds) =
            self.record.answers(node, input).fold((0u32, 0), |sum, a| (sum.0.saturating_add(a.2), sum.1 + 1));
        let all_seen = || kinds == self.record.beliefs.answers(self.record.belief(node), input).len();
        tries >= wanted || (tries >= self.repeat && all_seen())
    }

    /// The answers so far, and the last history at which more tries are due.
    fn recall(&self, word: &[InputId], tries: u32) -> (Trace, Option<(NodeId, InputId)>) {
        let (mut node, mut trace) = (ROOT, Trace::new());
        for &question in word {
            let (input, wanted) = self.questions.list[question.index()];
            if !self.record.beliefs.defines(self.record.belief(node), input) {
                break;
            } else if !self.is_settled(node, input, tries) {
                return (trace, Some((node, input)));
            }
            let child = self.record.answers(node, input).find(|answer| answer.0 == wanted).map(|answer| answer.1);
            trace.push((question, if child.is_some() { YES } else { NO }));
            node = child.unwrap_or(node);
        }
        (trace, None)
    }

    /// Follows `word` for as long as the device plays along. True if that tried something that was still due.
    async fn attempt(&mut self, word: &[InputId], tries: u32) -> bool {
        self.link.act(Action::Reset).await;
        let (mut node, mut useful) = (ROOT, false);
        for &question in word {
            let (input, wanted) = self.questions.list[question.index()];
            if !self.record.beliefs.defines(self.record.belief(node), input) {
                break;
            }
            let due = !self.is_settled(node, input, tries);
            if due || self.record.answers(node, input).any(|answer| answer.0 == wanted) {
                let output = self.link.send(input).await;
                node = self.record.extend(node, input, output);
                useful |= due;
                if output != wanted {
                    break;
                }
            }
        }
        useful
    }

    async fn answer(&mut self, word: &[InputId], tries: u32) -> Result<Trace, Stop> {
        let mut wasted = 0;
        loop {
            let (trace, due) = self.recall(word, tries);
            let Some((node, input)) = due else { return Ok(trace) };
            wasted = if self.attempt(word, tries).await { 0 } else { wasted + 1 };
            if wasted > PATIENCE {
                let place = self.record.describe(node, input);
                return Err(Stop::GaveUp(format!("In {PATIENCE} tries the device never got back to {place}.")));
            } else if self.record.is_full() {
                return Err(Stop::GaveUp("The repeated tests have more histories than can be kept.".into()));
            }
        }
    }
}

impl Teacher for Repeating {
    async fn ask(&mut self, word: &[InputId]) -> Result<Trace, Stop> {
        self.answer(word, self.thorough()).await
    }

    async fn submit(&mut self, word: Word, hypothesis: &Machine) -> Result<Option<Trace>, Stop> {
        if !surprises(hypothesis, &self.answer(&word, self.repeat).await?) {
            return Ok(None);
        }
        Ok(Some(self.ask(&word).await?).filter(|trace| surprises(hypothesis, trace)))
    }

    /// An answer may have turned up on the way to some other history.
    async fn collect(&mut self, hypothesis: &Machine) -> Result<Option<Trace>, Stop> {
        let contradiction = self.record.contradictions(&self.questions.device(hypothesis), 1).pop();
        let question = |step| self.questions.list.binary_search(&step).ok().map(|at| (InputId::new(at), YES));
        Ok(contradiction.map(|trace| trace.into_iter().filter_map(question).collect()))
    }

    fn erratic(&self) -> Stop {
        let tries = self.thorough();
        Stop::GaveUp(format!("The device gave an answer that {tries} tries had not shown; raise `--repeat`."))
    }

    /// Short tests matter more than few, since each choice on the way multiplies the resets.
    fn suite(&self, hypothesis: Arc<Machine>, bound: Bound) -> Result<Box<dyn Strategy>, PlanError> {
        complete::strategy(hypothesis, complete::Options { bound, reset_cost: 1, method: Method::Hsi })
    }

    fn guarantee(&self, hypothesis: &Machine, max_states: usize) -> Guarantee {
        if self.unseen(hypothesis).is_some() {
            return Guarantee::default();
        }
        let states = count(max_states, "state");
        let verdict = match self.relation {
            Relation::Reduction => "conforms",
            Relation::Equivalence => "can give exactly the answers that the specification allows",
        };
        let claim = format!("Any device of at most {states}, deterministic or not, that answered like this {verdict}.");
        let fairness = format!(
            "an input sent {} after the same history shows every answer that the device can give there",
            count(self.repeat, "time")
        );
        Guarantee { max_states: self.record.wavering().is_none().then_some(max_states), ..Guarantee::claiming(claim) }
            .assuming(fairness)
            .assuming("the device's state follows from its inputs and answers")
            .assuming(Guarantee::RESET_WORKS)
    }
}
