//! What the specification says of each step that is taken by hand.

use std::time::Duration;

use gedanken::model::{InputId, ModelError, Spec};
use gedanken::run::QUIET;
use gedanken::strategy::Oracle;
use gedanken::text::{list, unknown};

/// Past this many inputs, a mistyped one gets no suggestion.
const MAX_SUGGESTED_INPUTS: usize = 10_000;

pub struct Judge {
    oracle: Option<Oracle>,
    /// A step left the specification, so the state is unknown until a reset.
    astray: bool,
    wrong: bool,
    has_deviations: bool,
}

impl Judge {
    /// A device with no reset may be in any state, if the states can be listed.
    pub fn new(spec: Option<Spec>, can_reset: bool, has_deviations: bool) -> Self {
        let oracle = spec.map(|spec| match (!can_reset).then(|| spec.machine()) {
            Some(Ok(machine)) => Oracle::anywhere(machine.clone()),
            _ => Oracle::new(spec.behaviour().clone()),
        });
        Self { oracle, astray: false, wrong: false, has_deviations }
    }

    pub fn is_timed(&self) -> bool {
        self.oracle.as_ref().is_some_and(|oracle| oracle.behaviour().timing().is_some())
    }

    /// How long `input` lasts, if it is one of the specification's waits.
    pub fn wait(&self, input: &str) -> Option<Duration> {
        self.oracle.as_ref()?.behaviour().timing()?.wait(input)
    }

    pub fn has_seen_wrong_output(&self) -> bool {
        self.wrong
    }

    pub fn reset(&mut self) {
        self.oracle.iter_mut().for_each(Oracle::reset);
        self.astray = false;
    }

    pub fn opinion(&mut self, input: &str, output: &str, is_wait: bool) -> Option<String> {
        let behaviour = self.oracle.as_ref()?.behaviour().clone();
        if is_wait && output == QUIET && !self.is_timed() {
            return None;
        }
        if std::mem::replace(&mut self.astray, true) {
            return Some("not judged: the state is unknown until `:reset`".into());
        }
        Some(match behaviour.find_input(input) {
            Some(input) => self.follow(input, output).unwrap_or_else(|mistake| format!("not judged: {mistake}")),
            None if is_wait => "not judged: the specification has no such wait".into(),
            None => {
                let inputs = (0..behaviour.input_count().min(MAX_SUGGESTED_INPUTS)).map(InputId::new);
                format!("not judged: {}", unknown("input", input, inputs.map(|it| behaviour.input_name(it))))
            }
        })
    }

    fn follow(&mut self, input: InputId, output: &str) -> Result<String, ModelError> {
        let Some(oracle) = &mut self.oracle else { unreachable!("only a specification has inputs") };
        if !oracle.defines(input)? {
            return Ok(format!("not judged: the input is not defined in {}", states(oracle)));
        }
        if oracle.step(input, output)?.is_some() {
            self.astray = false;
            return Ok(format!("allowed; now in {}", states(oracle)));
        }
        self.wrong = true;
        let mut allowed: Vec<String> = oracle.allowed(input)?.into_iter().map(|(output, _)| output).collect();
        allowed.dedup();
        let deviations = if self.has_deviations { " (known deviations are not applied here)" } else { "" };
        Ok(format!("WRONG: in {} the specification allows {}{deviations}", states(oracle), list(allowed)))
    }
}

fn states(oracle: &Oracle) -> String {
    match oracle.states() {
        [only] => format!("`{}`", oracle.behaviour().config_name(only)),
        several => format!("one of {}", list(several.iter().map(|state| oracle.behaviour().config_name(state)))),
    }
}
