//! Sends the inputs of a saved trace again.

use std::sync::Arc;

use super::PlanError;
use crate::experiment::{Follow, Kind, Search};
use crate::model::{Behaviour, InputId, Machine, OutputId};
use crate::strategy::{Action, Guarantee, Oracle, Strategy};
use crate::text;

#[derive(Clone, Debug, Default)]
pub struct Recording {
    pub inputs: Vec<String>,
    /// With no reset: the state to bring the device into first.
    pub from: Option<String>,
}

/// For a device in its initial state.
pub fn strategy(spec: &dyn Behaviour, recording: &Recording) -> Result<Box<dyn Strategy>, PlanError> {
    Ok(Box::new(Replay { approach: None, word: word(spec, recording)?, sent: 0, answered: 0 }))
}

/// For a device in any state. Where the recording's first state cannot be forced, it is only homed.
pub fn strategy_from_anywhere(spec: &Arc<Machine>, recording: &Recording) -> Result<Box<dyn Strategy>, PlanError> {
    let first = recording.from.as_ref().map_or(Some(spec.initial()[0]), |name| spec.states().find(name));
    let approach = first.and_then(|state| Search::new(spec).transfer(state).ok());
    let approach = approach.or_else(|| Search::new(spec).adaptive(Kind::Homing).ok()).map(Follow::new);
    Ok(Box::new(Replay { approach, word: word(&**spec, recording)?, sent: 0, answered: 0 }))
}

fn word(spec: &dyn Behaviour, recording: &Recording) -> Result<Vec<InputId>, PlanError> {
    let unknown = |name: &String| PlanError::Invalid(format!("the trace sends `{name}`, which is no input of it"));
    recording.inputs.iter().map(|name| spec.find_input(name).ok_or_else(|| unknown(name))).collect()
}

struct Replay {
    approach: Option<Follow>,
    word: Vec<InputId>,
    sent: usize,
    answered: usize,
}

impl Strategy for Replay {
    fn next(&mut self, oracle: &Oracle) -> Action {
        if let Some(input) = self.approach.as_ref().and_then(Follow::input) {
            return Action::Send(input);
        }
        self.approach = None;
        let next = self.word.get(self.sent).filter(|input| oracle.defines(**input) != Ok(false));
        self.sent += usize::from(next.is_some());
        next.map_or(Action::Done, |input| Action::Send(*input))
    }

    fn observe(&mut self, output: OutputId) {
        match &mut self.approach {
            Some(approach) => approach.observe(output),
            None => self.answered += 1,
        }
    }

    fn guarantee(&self) -> Guarantee {
        let steps = text::count(self.word.len(), "step");
        if self.answered == self.word.len() {
            return Guarantee::claiming(format!("Every answer to the trace's {steps} was allowed this time."));
        }
        let note = format!(
            "Only {} of the trace's {steps} could be taken: the next input is not defined there.",
            self.answered
        );
        Guarantee::default().noting(note)
    }
}
