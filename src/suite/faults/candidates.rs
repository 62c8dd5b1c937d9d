//! Rules out a list of faulty machines, each of which may be nondeterministic.
//!
//! For each candidate that still fits the answers, run the adaptive test that r-distinguishes it from the
//! specification (Gromov, Yevtushenko and Kolomeets). It ends in an answer that one of the two cannot give, so no
//! fairness is assumed. A candidate without such a test can hide its fault for ever, and is named.

use std::sync::Arc;

use crate::model::compare::{self, Compatibility, DEFAULT_LIMIT, TooLarge};
use crate::model::{InputId, Machine, OutputId};
use crate::strategy::{Action, Guarantee, Oracle, Strategy};
use crate::suite::PlanError;
use crate::suite::adaptive::beliefs::{Belief, Beliefs};
use crate::suite::adaptive::script::{Link, Script, Sequel};
use crate::text::list;

/// How often to try the word that may expose a candidate which no test is sure to.
const LUCKY_TRIES: usize = 10;

pub(super) fn strategy(
    spec: Arc<Machine>,
    machines: &[Arc<Machine>],
    reset_cost: Option<u32>,
) -> Result<Box<dyn Strategy>, PlanError> {
    let mut named = Vec::new();
    for machine in machines {
        let signature = machine.signature();
        let name = signature.origins.first().map_or(&*signature.name, |origin| &origin.file).to_owned();
        super::require_same_inputs(&spec, machine, &format!("the candidate `{name}`"))?;
        named.push((name, Arc::new(machine.in_terms_of(&spec))));
    }
    let fixed = (spec.is_deterministic() && reset_cost.is_some()).then(|| Oracle::new(spec.clone()));
    let script = Box::new(Script::new(move |link| async move {
        Trial::new(link, spec, named, reset_cost.is_some()).run().await;
        Sequel::None
    }));
    match fixed {
        Some(oracle) => Ok(super::Listed::of(script, oracle)?.into_strategy()),
        None => Ok(script),
    }
}

struct Candidate {
    name: String,
    beliefs: Beliefs,
    standing: Standing,
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    In(Belief),
    /// It was sent an input that it leaves undefined, so until a reset it may do anything.
    Adrift,
    RuledOut,
    Harmless,
}

struct Trial {
    link: Link,
    beliefs: Beliefs,
    belief: Belief,
    candidates: Vec<Candidate>,
    resets: bool,
}

fn placed(beliefs: &Beliefs, belief: Belief) -> Machine {
    Machine::clone(beliefs.spec()).starting_in(beliefs.members(belief))
}

impl Trial {
    fn new(link: Link, spec: Arc<Machine>, machines: Vec<(String, Arc<Machine>)>, resets: bool) -> Self {
        let start = link.start();
        let anywhere = !resets && start.len() == spec.states().len();
        let candidate = |(name, machine): (String, Arc<Machine>)| {
            let states: Vec<_> = if anywhere { machine.states().ids().collect() } else { machine.initial().to_vec() };
            let mut beliefs = Beliefs::new(machine);
            Candidate { name, standing: Standing::In(beliefs.of(&states)), beliefs }
        };
        let mut beliefs = Beliefs::new(spec);
        Self {
            link,
            belief: beliefs.of(&start),
            beliefs,
            candidates: machines.into_iter().map(candidate).collect(),
            resets,
        }
    }

    async fn send(&mut self, input: &str) -> OutputId {
        let input: InputId = self.beliefs.spec().inputs().find(input).expect("the inputs are the specification's");
        let output = self.link.send(input).await;
        self.belief = self.beliefs.follow(self.belief, input, output);
        for Candidate { beliefs, standing, .. } in &mut self.candidates {
            *standing = match *standing {
                Standing::In(belief) if !beliefs.defines(belief, input) => Standing::Adrift,
                Standing::In(belief) => beliefs.after(belief, input, output).map_or(Standing::RuledOut, Standing::In),
                settled => settled,
            };
        }
        output
    }

    async fn reset(&mut self) {
        self.link.act(Action::Reset).await;
        self.belief = self.beliefs.initial();
        for Candidate { beliefs, standing, .. } in &mut self.candidates {
            if matches!(standing, Standing::In(_) | Standing::Adrift) {
                *standing = Standing::In(beliefs.initial());
            }
        }
    }

    async fn run(mut self) {
        let mut notes = Vec::new();
        for at in 0..self.candidates.len() {
            if let Err(error) = self.pursue(at).await {
                notes.push(format!("The search for a test of `{}` {error}.", self.candidates[at].name));
            }
        }
        let names = |wanted: fn(Standing) -> bool| {
            let found: Vec<_> = self.candidates.iter().filter(|c| wanted(c.standing)).map(|c| &c.name).collect();
            (!found.is_empty()).then(|| list(found))
        };
        let when = if self.resets { "" } else { " from here on" };
        let ruled_out = names(|standing| standing == Standing::RuledOut).map(|names| format!("Ruled out: {names}."));
        let harmless = names(|standing| standing == Standing::Harmless);
        notes.extend(harmless.map(|names| format!("There is no fault to expose{when} in {names}.")));
        let open = self.candidates.iter().filter(|c| matches!(c.standing, Standing::In(_) | Standing::Adrift));
        let hidden: Vec<_> =
            open.map(|c| format!("No test is sure to expose `{}`, and the device may be it.", c.name)).collect();
        let mut earned = Guarantee::default();
        if hidden.is_empty() {
            earned = Guarantee::claiming(format!("Any of the candidates that answered like this conforms{when}."))
                .assuming("the device is either right or one of the candidates");
            earned.assumptions.extend(self.resets.then(|| Guarantee::RESET_WORKS.into()));
        }
        earned.notes = hidden.into_iter().chain(ruled_out).chain(notes).collect();
        self.link.claim(earned);
    }

    async fn pursue(&mut self, at: usize) -> Result<(), TooLarge> {
        for tries in 0..LUCKY_TRIES {
            if self.resets && self.candidates[at].standing != Standing::RuledOut {
                self.reset().await;
            }
            let Standing::In(belief) = self.candidates[at].standing else { break };
            let (candidate, spec) = (placed(&self.candidates[at].beliefs, belief), placed(&self.beliefs, self.belief));
            let Some(fault) = compare::reduction(&candidate, &spec, DEFAULT_LIMIT)? else {
                self.candidates[at].standing = Standing::Harmless;
                break;
            };
            // Between deterministic machines the shortest difference is the test, and far quicker to find.
            let choosy = !(candidate.is_deterministic() && spec.is_deterministic() && fault.output.is_some());
            if choosy
                && (tries == 0 || !self.resets)
                && let Compatibility::Distinguishable { nodes, .. } =
                    compare::compatibility(&candidate, &spec, DEFAULT_LIMIT)?
            {
                let mut node = Some(0);
                while let Some(case) = node.map(|node| &nodes[node]) {
                    let output = self.send(&case.input).await;
                    node = case.next.iter().find(|next| next.0 == spec.outputs().name(output)).map(|next| next.1);
                }
                break;
            }
            let steps = fault.trace.iter().map(|(input, output)| (input, Some(output))).chain([(&fault.input, None)]);
            for (input, expected) in steps {
                if expected.map(String::as_str) != Some(spec.outputs().name(self.send(input).await)) {
                    break;
                }
            }
        }
        Ok(())
    }
}
