//! Runs experiments on the device, one session each, and reports what they saw.

use std::io::{self, Write};
use std::sync::Arc;

use gedanken::experiment::Follow;
use gedanken::model::{InputId, Machine, OutputId, StateId, Trace};
use gedanken::report::{failure_text, incident_text, steps_text};
use gedanken::run::scenario::Scenario;
use gedanken::run::{Failure, Incident, Observed, Rig, Step, block_on, run_once};
use gedanken::strategy::{Action, Guarantee, Oracle, Strategy};
use gedanken::text::printable;
use serde_json::{Value, json};

use super::Args;
use crate::cli::campaign::interruption;
use crate::cli::{Abort, Ending, Exit, print_json};

/// What was found out.
pub struct Verdict {
    pub exit: Exit,
    pub sentences: Vec<String>,
    /// An object with the same for scripts.
    pub facts: Value,
}

/// Why nothing was found out.
pub enum Setback {
    Abort(Abort),
    Wrong(Box<Failure>),
    Incident(Box<Incident>),
}

impl<E: Into<Abort>> From<E> for Setback {
    fn from(error: E) -> Self {
        Self::Abort(error.into())
    }
}

/// Plans what follows an experiment, from the states that are possible after it.
pub type Sequel<'a> = Box<dyn FnOnce(Vec<StateId>) -> Option<Box<dyn Strategy>> + Send + 'a>;

/// An experiment, and perhaps a second in the same session.
pub struct Session<'a> {
    first: Follow,
    sequel: Option<Sequel<'a>>,
    second: Option<Box<dyn Strategy>>,
    sent: Option<InputId>,
    pub trace: Trace,
}

impl<'a> Session<'a> {
    pub fn new(first: Follow, sequel: Option<Sequel<'a>>) -> Self {
        Self { first, sequel, second: None, sent: None, trace: Trace::new() }
    }

    pub fn steps_of_sequel(&self) -> usize {
        self.trace.len() - self.first.trace().len()
    }
}

impl Strategy for Session<'_> {
    fn next(&mut self, oracle: &Oracle) -> Action {
        // A word of a characterizing set counts only as far as it is defined.
        let input = self.first.input().filter(|&input| self.second.is_none() && oracle.defines(input) == Ok(true));
        if let Some(sequel) = self.sequel.take_if(|_| input.is_none()) {
            self.second = sequel(oracle.state_ids().collect());
        }
        let action = match &mut self.second {
            Some(second) => second.next(oracle),
            None => input.map_or(Action::Done, Action::Send),
        };
        self.sent = if let Action::Send(input) = action { Some(input) } else { None };
        action
    }

    fn observe(&mut self, output: OutputId) {
        self.trace.extend(self.sent.map(|input| (input, output)));
        self.second.as_deref_mut().unwrap_or(&mut self.first).observe(output);
    }

    fn guarantee(&self) -> Guarantee {
        Guarantee::default()
    }
}

pub struct Bench<'a> {
    args: &'a Args,
    scenario: Option<&'a Scenario>,
    /// The steps to show, for each session.
    pub traces: Vec<Vec<Step>>,
    steps: usize,
}

impl<'a> Bench<'a> {
    pub fn new(args: &'a Args, scenario: Option<&'a Scenario>) -> Self {
        Self { args, scenario, traces: Vec::new(), steps: 0 }
    }

    /// A rig whose session begins with a reset, if it has one.
    pub fn rig(&self) -> Result<Arc<dyn Rig>, Abort> {
        self.args.device.rig(self.scenario)
    }

    pub fn rig_as_found(&self) -> Result<Arc<dyn Rig>, Abort> {
        self.args.device.rig_as_found(self.scenario)
    }

    /// Runs `session` on a device that is in one of the states `from`, and gives the states that it may end in.
    pub fn run(
        &mut self,
        rig: Arc<dyn Rig>,
        machine: &Arc<Machine>,
        from: &[StateId],
        session: &mut Session<'_>,
    ) -> Result<Vec<StateId>, Setback> {
        let oracle = Oracle::starting_in(machine.clone(), from.iter().copied().map(Machine::config_of).collect());
        let observed = block_on(async {
            let interrupted = interruption()?;
            tokio::select! {
                observed = run_once(rig.clone(), session, oracle) => return Ok(observed),
                () = interrupted => {}
            }
            rig.stop().await;
            Err(Abort::new(Exit::Inconclusive, "interrupted"))
        })??;
        self.steps += session.trace.len() + usize::from(matches!(observed, Observed::Wrong(_)));
        match observed {
            Observed::Allowed { steps, oracle } => {
                self.traces.push(steps);
                Ok(oracle.state_ids().collect())
            }
            Observed::Wrong(failure) => Err(Setback::Wrong(failure)),
            Observed::Incident(incident) => Err(Setback::Incident(incident)),
        }
    }

    pub fn report(mut self, ending: Result<Verdict, Setback>) -> Ending {
        let (Verdict { exit, sentences, mut facts }, evidence) = match ending {
            Ok(verdict) => (verdict, String::new()),
            Err(Setback::Abort(abort)) => return Err(abort),
            Err(Setback::Wrong(failure)) => {
                let candidates = if self.args.files.len() > 1 { "none of these machines" } else { "no state" };
                let sentences = vec![format!("FAIL  The device gave answers that {candidates} can give.")];
                let facts = json!({ "failures": [&failure] });
                (Verdict { exit: Exit::Fail, sentences, facts }, failure_text(&failure, false))
            }
            Err(Setback::Incident(incident)) => {
                let sentences = vec![format!("ERROR  {}", incident.cause)];
                (Verdict { exit: Exit::Error, sentences, facts: json!({}) }, incident_text(&incident))
            }
        };
        self.traces.retain(|steps| !steps.is_empty());
        let printed = if self.args.json {
            facts["verdict"] = match exit {
                Exit::Pass => "pass",
                Exit::Fail => "fail",
                Exit::Inconclusive => "inconclusive",
                Exit::BadInput | Exit::Error => "error",
            }
            .into();
            facts["summary"] = sentences.join(" ").into();
            facts["steps"] = self.steps.into();
            facts["traces"] = json!(self.traces);
            print_json(&facts)
        } else {
            let traces = self.traces.iter().map(|steps| steps_text(steps, false));
            let summary = sentences.iter().map(|sentence| format!("{}\n", printable(sentence))).collect();
            let parts: Vec<String> = traces.chain([evidence, summary]).filter(|part| !part.is_empty()).collect();
            anstream::stdout().write_all(parts.join("\n").as_bytes())
        };
        match printed {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(exit),
        }
    }
}
