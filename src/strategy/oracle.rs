//! Tracks the states that the specification could be in, and rejects the first output that leaves none.

use std::sync::Arc;

use crate::model::{Behaviour, Config, InputId, Machine, ModelError, OriginId, OutputId, StateId, Successor, Timing};

#[derive(Clone)]
pub struct Oracle {
    behaviour: Arc<dyn Behaviour>,
    start: Vec<Config>,
    states: Vec<Config>,
    following: Vec<Config>,
    fired: Vec<OriginId>,
}

impl Oracle {
    /// For a system in an initial state.
    pub fn new(behaviour: Arc<dyn Behaviour>) -> Self {
        let start = behaviour.initial_configs();
        Self::starting_in(behaviour, start)
    }

    /// For a system that may be in any state.
    pub fn anywhere(machine: Arc<Machine>) -> Self {
        let start = machine.states().ids().map(Machine::config_of).collect();
        Self::starting_in(machine, start)
    }

    pub fn starting_in(behaviour: Arc<dyn Behaviour>, start: Vec<Config>) -> Self {
        Self { behaviour, states: start.clone(), start, following: Vec::new(), fired: Vec::new() }
    }

    pub fn behaviour(&self) -> &Arc<dyn Behaviour> {
        &self.behaviour
    }

    pub fn reset(&mut self) {
        self.states.clone_from(&self.start);
    }

    /// The possible states, without repeats. Never empty.
    pub fn states(&self) -> &[Config] {
        &self.states
    }

    /// The possible states, where the behaviour is a [`Machine`].
    pub fn state_ids(&self) -> impl ExactSizeIterator<Item = StateId> + Clone {
        self.states.iter().map(|config| Machine::state_of(config))
    }

    /// The written transitions that explain the last accepted output.
    pub fn fired(&self) -> &[OriginId] {
        &self.fired
    }

    /// Whether every possible state defines `input`. Nothing else may be sent.
    pub fn defines(&self, input: InputId) -> Result<bool, ModelError> {
        for state in &self.states {
            let mut defined = false;
            self.behaviour.successors(state, input, &mut |_| defined = true)?;
            if !defined {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The outputs that may answer `input`, each with a transition that allows it.
    pub fn allowed(&self, input: InputId) -> Result<Vec<(String, OriginId)>, ModelError> {
        let mut allowed = Vec::new();
        for state in &self.states {
            self.behaviour.successors(state, input, &mut |next| allowed.push((next.output.to_owned(), next.origin)))?;
        }
        allowed.sort_unstable();
        allowed.dedup();
        Ok(allowed)
    }

    /// Follows an observed step. `None` means that the output is wrong, and the possible states stay as they were.
    pub fn step(&mut self, input: InputId, seen: &str) -> Result<Option<OutputId>, ModelError> {
        self.follow(input, |behaviour, next| {
            let is_wait = |timing: &Timing| timing.is_wait(&behaviour.input_name(input));
            behaviour.matches(next.output, seen)
                || behaviour.timing().is_some_and(is_wait) && Timing::is_heard_as(next.output, seen)
        })
    }

    /// Follows `input` as if a conforming system had answered, where only one answer is possible.
    pub fn predict(&mut self, input: InputId) -> Result<Option<OutputId>, ModelError> {
        let (mut first, mut several) = (None, false);
        let output = self.follow(input, |_, next| {
            let text = (next.output_id == OutputId::UNLISTED).then(|| next.output.to_owned());
            let answer = (next.output_id, text);
            several |= *first.get_or_insert_with(|| answer.clone()) != answer;
            true
        })?;
        if several {
            std::mem::swap(&mut self.states, &mut self.following);
        }
        Ok(output.filter(|_| !several))
    }

    #[inline]
    fn follow(
        &mut self,
        input: InputId,
        mut taken: impl FnMut(&dyn Behaviour, &Successor<'_>) -> bool,
    ) -> Result<Option<OutputId>, ModelError> {
        let Self { behaviour, states, following, fired, .. } = self;
        following.clear();
        fired.clear();
        let mut accepted = None;
        for state in states.iter() {
            behaviour.successors(state, input, &mut |next| {
                if taken(&**behaviour, &next) {
                    accepted = Some(next.output_id);
                    following.push(Config::from_slice(next.target));
                    fired.push(next.origin);
                }
            })?;
        }
        if following.len() > 1 {
            following.sort_unstable();
            following.dedup();
            fired.sort_unstable();
            fired.dedup();
        }
        if accepted.is_some() {
            std::mem::swap(states, following);
        }
        Ok(accepted)
    }
}
