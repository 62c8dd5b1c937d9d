//! Finds the single-transition faults that explain a failure.
//!
//! It starts from every fault that explains what was seen. Then it sends a shortest word on which two of them answer
//! differently, drops those that the answers refute, and repeats until the rest are alike or its steps are spent.

mod fault;
mod listener;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::sync::Arc;

use fault::{Evidence, Fault, States, Suspect};
use indexmap::IndexMap;
use listener::Listener;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::adaptive::beliefs::{Answers, Trail, Word};
use crate::model::{InputId, Machine, Move, Origin, OutputId, StateId, Trace};
use crate::strategy::{Action, Guarantee, Oracle, Strategy};
use crate::text::list;

/// How many cells the searches for further tests may look at, in all.
const MAX_WORK: usize = 5_000_000;
/// How many words may fail to part two faults, because the device chose another way.
const TRIES: usize = 4;

/// A trace that ends in a wrong answer.
#[derive(Clone, Debug)]
pub struct Failed {
    /// The allowed steps.
    pub before: Trace,
    pub input: InputId,
    /// As the device gave it.
    pub output: String,
}

/// What was seen of the device, in the specification's ids.
#[derive(Clone, Copy, Debug)]
pub enum Seen<'a> {
    /// Each trace began with a reset, and further tests do too.
    Tests { passed: &'a [Trace], failed: &'a [Failed] },
    /// One trace that began in one of `from`. There is no reset, and further inputs go on from its end.
    Run { from: &'a [StateId], failed: &'a Failed },
}

/// One transition that may be at fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// Such as "in `open`, `close` leads to `locked`, not `shut`".
    pub fault: String,
    pub origin: Option<Origin>,
}

/// Run it against [`oracle`](Self::oracle) to narrow the [`findings`](Self::findings), which can be read at any time.
pub struct Diagnosis {
    spec: Arc<Machine>,
    listener: Arc<Listener>,
    resets: bool,
    /// The first is the one that others are compared with.
    suspects: Vec<Suspect>,
    /// So many after the first could not be told from it.
    alike: usize,
    tries: usize,
    /// Where the specification has the device. It is empty after a wrong answer.
    nominal: States,
    /// The last answer in each cell that leaves a choice.
    habits: FxHashMap<(StateId, InputId), OutputId>,
    planned: VecDeque<InputId>,
    steps_left: usize,
    work: usize,
    exhaustive: bool,
    refuted: bool,
}

impl Diagnosis {
    /// Further tests take at most `steps` inputs.
    pub fn new(spec: Arc<Machine>, seen: Seen<'_>, steps: usize) -> Self {
        let (mut start, passed, failed) = match seen {
            Seen::Tests { passed, failed } => (spec.initial().to_vec(), passed, failed),
            Seen::Run { from, failed } => (from.to_vec(), &[][..], std::slice::from_ref(failed)),
        };
        start.sort_unstable();
        let listener = Arc::new(Listener::new(spec.clone(), failed.iter().map(|failed| &*failed.output)));
        let whole = |failed: &Failed| [&failed.before[..], &[(failed.input, listener.output(&failed.output))]].concat();
        let failed: Vec<Trace> = failed.iter().map(whole).collect();
        let (mut suspects, exhaustive) = Evidence::new(spec.clone(), &start, failed.iter().chain(passed)).suspects();
        let resets = matches!(seen, Seen::Tests { .. });
        suspects.iter_mut().filter(|_| resets).for_each(|suspect| suspect.now = None);
        suspects.sort_by_key(|Suspect { fault, vague, .. }| {
            let moves = spec.moves(fault.state, fault.input);
            (*vague, moves.iter().all(|next| next.output != fault.taken.output && next.target != fault.taken.target))
        });
        let (alike, tries, nominal, habits, planned, work, refuted) = Default::default();
        let steps_left = steps;
        Self {
            spec,
            listener,
            resets,
            suspects,
            alike,
            tries,
            nominal,
            habits,
            planned,
            steps_left,
            work,
            exhaustive,
            refuted,
        }
    }

    /// It accepts every answer, and numbers inputs as the specification does.
    pub fn oracle(&self) -> Oracle {
        Oracle::new(self.listener.clone())
    }

    /// The likeliest first. None means that no single fault explains what was seen.
    pub fn findings(&self) -> Vec<Finding> {
        let mut targets: IndexMap<_, Vec<StateId>, FxBuildHasher> = IndexMap::default();
        for Suspect { fault, .. } in self.suspects.iter().filter(|suspect| suspect.vague == self.suspects[0].vague) {
            targets.entry((fault.state, fault.input, fault.taken.output)).or_default().push(fault.taken.target);
        }
        targets
            .into_iter()
            .map(|((state, input, output), targets)| self.describe(state, input, output, &targets))
            .collect()
    }

    /// Why the findings may not be the whole story, as a sentence.
    pub fn caveat(&self) -> Option<&'static str> {
        let refuted = "Further tests showed more than one wrong transition.";
        let partial = "There were too many possible faults to try them all.";
        self.refuted.then_some(refuted).or((!self.exhaustive).then_some(partial))
    }

    fn describe(&self, state: StateId, input: InputId, output: OutputId, targets: &[StateId]) -> Finding {
        let spec = &self.spec;
        let written: Vec<_> = spec.transitions_on(state, input).collect();
        let alike = written.iter().find(|t| t.output == output);
        let meant = alike.or(written.iter().find(|t| targets.contains(&t.target))).unwrap_or(&written[0]);
        let mut parts = Vec::new();
        if alike.is_none() {
            parts.push(format!(
                "answers `{}`, not `{}`",
                self.listener.output_name(output),
                spec.outputs().name(meant.output)
            ));
        }
        if !targets.contains(&meant.target) {
            let (wrong, right) =
                (list(targets.iter().map(|&target| spec.states().name(target))), spec.states().name(meant.target));
            parts.push(format!("leads to {}{wrong}, not `{right}`", if targets.len() > 1 { "one of " } else { "" }));
        }
        let fault =
            format!("in `{}`, `{}` {}", spec.states().name(state), spec.inputs().name(input), parts.join(", and "));
        Finding { fault, origin: spec.origin(meant.origin).cloned() }
    }

    /// Queues the next test, and says whether it needs a reset. `None` when there is nothing more to ask.
    fn plan(&mut self) -> Option<bool> {
        while let (Some(first), Some(other)) = (self.suspects.first(), self.suspects.get(self.alike + 1)) {
            let (faults, start) = ([first.fault, other.fault], States::from_slice(self.spec.initial()));
            let here = first.now.clone().zip(other.now.clone()).map(|(one, other)| [one, other, self.nominal.clone()]);
            let places =
                [here.map(|here| (false, here)), self.resets.then(|| (true, [start.clone(), start.clone(), start]))];
            self.tries += 1;
            for (resets, place) in places.into_iter().flatten() {
                if self.tries <= TRIES
                    && let Some(word) = self.parting_word(faults, place)
                {
                    self.planned = word.into();
                    return Some(resets);
                }
            }
            (self.alike, self.tries) = (self.alike + 1, 0);
        }
        None
    }

    /// From the states of two faulty machines and of the specification, a word that the two cannot answer alike.
    fn parting_word(&mut self, faults: [Fault; 2], place: [States; 3]) -> Option<Word> {
        let (spec, mut trail, mut at) = (&*self.spec, Trail::new(place), 0);
        while let Some(place) =
            trail.get(at).filter(|_| trail.depth(at) < self.steps_left && self.work < MAX_WORK).cloned()
        {
            self.work += spec.inputs().len();
            for input in spec.inputs().ids().filter(|&input| defines(spec, place.iter().flatten(), input)) {
                let moves = |side: usize| {
                    let fault = &faults[side];
                    place[side].iter().flat_map(move |&state| fault.moves(spec, state, input))
                };
                let shared = |one: &&Move| moves(1).any(|other| other.output == one.output);
                let mut answers: Answers = moves(0).filter(shared).map(|next| next.output).collect();
                if answers.is_empty() {
                    return Some(trail.word(at, input));
                } else if let Some(habit) =
                    self.habits.get(&(place[0][0], input)).filter(|habit| answers.contains(habit))
                {
                    answers.retain(|output| output == habit);
                }
                for output in answers {
                    let after = |side: usize| faults[side].after(spec, &place[side], input, output).unwrap_or_default();
                    trail.reach([after(0), after(1), follow(spec, &place[2], input, output)], at, input);
                }
            }
            at += 1;
        }
        None
    }

    /// Only what the specification defines is sent, or after a wrong answer what the likeliest fault leaves defined.
    fn may_send(&self, input: InputId) -> bool {
        self.suspects[0].now.as_ref().is_some_and(|now| defines(&self.spec, now.iter().chain(&self.nominal), input))
    }
}

fn defines<'a>(spec: &Machine, mut states: impl Iterator<Item = &'a StateId>, input: InputId) -> bool {
    states.all(|&state| !spec.moves(state, input).is_empty())
}

fn follow(spec: &Machine, states: &[StateId], input: InputId, output: OutputId) -> States {
    let faultless = Fault { state: StateId(u32::MAX), input, taken: Move::default() };
    faultless.after(spec, states, input, output).unwrap_or_default()
}

impl Strategy for Diagnosis {
    fn next(&mut self, _: &Oracle) -> Action {
        while !self.refuted && self.steps_left > 0 {
            if let Some(&input) = self.planned.front().filter(|&&input| self.may_send(input)) {
                return Action::Send(input);
            }
            match self.plan() {
                Some(true) => {
                    self.nominal = States::from_slice(self.spec.initial());
                    self.suspects.iter_mut().for_each(|suspect| suspect.now = Some(self.nominal.clone()));
                    return Action::Reset;
                }
                Some(false) => {}
                None => break,
            }
        }
        Action::Done
    }

    fn observe(&mut self, output: OutputId) {
        let Some(input) = self.planned.pop_front() else { return };
        self.steps_left -= 1;
        self.nominal = follow(&self.spec, &self.nominal, input, output);
        self.habits.extend(self.suspects[0].now.as_ref().map(|now| ((now[0], input), output)));
        for Suspect { fault, now, .. } in &mut self.suspects {
            *now = now.as_ref().and_then(|states| fault.after(&self.spec, states, input, output));
        }
        let fits = |suspect: &Suspect| suspect.now.as_ref().is_none_or(|now| !now.is_empty());
        self.refuted = !self.suspects.iter().any(fits);
        if !self.refuted && !self.suspects.iter().all(fits) {
            let still_alike = self.suspects[1..=self.alike].iter().filter(|suspect| fits(suspect)).count();
            (self.alike, self.tries) = (if fits(&self.suspects[0]) { still_alike } else { 0 }, 0);
            self.suspects.retain(fits);
        }
    }

    /// A diagnosis follows a failure, and proves nothing.
    fn guarantee(&self) -> Guarantee {
        Guarantee::default()
    }
}
