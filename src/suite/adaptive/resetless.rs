//! Tests a deterministic device that has no reset.
//!
//! Home it, survey its choices, and run a checking sequence for the submachine that they leave. If that brings
//! surprises, the device is no submachine. A small one can still be proven right: search for a faulty machine within
//! the bound that fits the whole run, send the word that exposes it, and repeat until there is none.

use std::sync::Arc;

use super::beliefs::{Belief, Beliefs};
use super::choices;
use super::reach::Reach;
use super::script::Link;
use super::survey::Survey;
use super::teacher::Stop;
use crate::experiment::{Kind, Search, TestCase};
use crate::model::{Builder, Components, InputId, Machine, OriginId, OutputId, StateId, Trace};
use crate::strategy::{Action, Guarantee, Oracle};
use crate::suite::score::{Evidence, Survival, Survivor, survivor};
use crate::suite::sequence;
use crate::text::count;

/// How many surveys may go wrong in one component. A device may have left start-up states, or a guess was wrong.
const SURVEYS: usize = 3;
/// The work for one exact search, and how many faulty machines may be ruled out one by one.
const SEARCH_LIMIT: u64 = 30_000_000;
const SEARCHES: usize = 500;

pub(super) async fn test(link: &Link, spec: &Arc<Machine>, reach: Reach) -> Result<(), Stop> {
    let mut beliefs = Beliefs::new(spec.clone());
    let belief = beliefs.of(&link.start());
    let mut run = Run { link, beliefs, belief, trace: Trace::new() };
    let components = Components::of(spec);
    let mut surveys = vec![0; components.count()];
    loop {
        let tried = &mut surveys[components.containing(run.states()[0])];
        *tried += 1;
        if *tried > SURVEYS {
            return run.exhaust(reach.asked()).await;
        }
        run.home().await;
        if run.check_submachine(reach, *tried > 1).await? {
            return Ok(());
        }
    }
}

struct Run<'a> {
    link: &'a Link,
    beliefs: Beliefs,
    belief: Belief,
    trace: Trace,
}

impl Run<'_> {
    fn states(&self) -> Vec<StateId> {
        self.beliefs.members(self.belief).to_vec()
    }

    fn took(&mut self, input: InputId, output: OutputId) {
        self.belief = self.beliefs.follow(self.belief, input, output);
        self.trace.push((input, output));
    }

    async fn send(&mut self, input: InputId) -> OutputId {
        let output = self.link.send(input).await;
        self.took(input, output);
        output
    }

    /// Where no homing test exists, the survey narrows the states as far as it can.
    async fn home(&mut self) {
        let Ok(test) = Search::among(self.beliefs.spec(), self.states()).adaptive(Kind::Homing) else { return };
        let mut node = Some(TestCase::ROOT);
        while let Some((at, input)) = node.and_then(|node| Some((node, test.input(node)?))) {
            node = test.after(at, self.send(input).await);
        }
    }

    /// False if the device gave an allowed answer that the surveyed submachine does not.
    async fn check_submachine(&mut self, reach: Reach, bold: bool) -> Result<bool, Stop> {
        let (spec, states) = (self.beliefs.spec().clone(), self.states());
        let mut survey = Survey::new(self.link.clone(), (&spec, &states), (&spec, &states), None);
        survey.bold = bold;
        let decided = survey.decide().await;
        survey.traces[0].iter().for_each(|&(input, output)| self.took(input, output));
        if decided.is_err() {
            return Ok(false);
        }
        let start = survey.machines.position()[0];
        let hypothesis = Arc::new(survey.hypothesis((start, survey.belief)).minimized());
        let (mut check, shortfall) = reach.plan(&hypothesis, |bound| sequence::strategy(hypothesis.clone(), bound))?;
        let mut oracle = Oracle::new(hypothesis);
        while let Action::Send(input) = check.next(&oracle) {
            let output = self.send(input).await;
            if oracle.predict(input) != Ok(Some(output)) {
                return Ok(false);
            }
            check.observe(output);
        }
        self.link.claim(shortfall.limiting(check.guarantee()));
        self.link.amend(|held| {
            held.notes.extend(shortfall.note);
            held.choices = choices::of_submachine(&spec, &survey.machines, start);
        });
        Ok(true)
    }

    async fn exhaust(&mut self, bound: usize) -> Result<(), Stop> {
        let (spec, from, states) = (self.beliefs.spec().clone(), self.link.start(), count(bound, "state"));
        for _ in 0..SEARCHES {
            let evidence = Evidence::Run { trace: &self.trace, from: &from };
            match survivor(&spec, evidence, bound, SEARCH_LIMIT) {
                Survival::Found(faulty) => self.expose(faulty).await,
                Survival::GaveUp => break,
                Survival::Impossible if self.fits_nothing(bound) => {
                    return Err(Stop::Unpredictable(format!(
                        "No deterministic device of at most {states} answers like this one, so no bound is proven."
                    )));
                }
                Survival::Impossible => {
                    let claim = format!(
                        "Any deterministic device of at most {states} that answered like this conforms from here on."
                    );
                    self.link.claim(Guarantee { max_states: Some(bound), ..Guarantee::claiming(claim) });
                    return Ok(());
                }
            }
        }
        Err(Stop::Unpredictable(
            "The device does not always make the same choice in the same state of the specification. With no reset, \
             no bound on states could be proven."
                .into(),
        ))
    }

    /// Whichever way the device answers, it fails or it is not `faulty`.
    async fn expose(&mut self, faulty: Survivor) {
        let step = |state, input| faulty.machine.step(state, input).expect("a survivor is complete");
        let mut state = self.trace.iter().fold(faulty.machine.initial()[0], |state, taken| step(state, taken.0).target);
        for input in faulty.exposed_by {
            let expected = step(state, input);
            if self.send(input).await != expected.output {
                break;
            }
            state = expected.target;
        }
    }

    /// Every machine is faulty beside a specification whose only output is new, so any that fits the run survives it.
    fn fits_nothing(&self, bound: usize) -> bool {
        let spec = self.beliefs.spec();
        let mut builder = Builder::like(spec);
        let unheard = "?".repeat(spec.outputs().iter().map(str::len).max().unwrap_or(0) + 1);
        spec.inputs().iter().for_each(|input| builder.add("only", input, &unheard, "only", OriginId::NONE));
        survivor(&builder.build(), Evidence::Tests(std::slice::from_ref(&self.trace)), bound, SEARCH_LIMIT)
            .is_impossible()
    }
}
