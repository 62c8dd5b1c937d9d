//! One run from a known state: checks each stop of the route, and keeps account of what that has earned.

use std::collections::VecDeque;
use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::part::{Goal, Leg, Part};
use super::route::Stop;
use super::walk::{Walk, Word, take};
use crate::model::{InputId, Machine, Paths, StateId};
use crate::strategy::Guarantee;
use crate::text::{count, list};

/// A stop that is being checked, or has been.
struct Visit {
    stop: Stop,
    /// The stop's states and inner transitions.
    inside: Machine,
    proven: Option<usize>,
}

pub(super) struct Journey {
    spec: Arc<Machine>,
    goal: Goal,
    start: StateId,
    here: StateId,
    taken: FixedBitSet,
    ahead: VecDeque<Stop>,
    visits: Vec<Visit>,
    part: Option<Part>,
    /// The rest of the present leg, and what its end proves.
    queue: VecDeque<InputId>,
    proves: Option<usize>,
    finished: bool,
}

impl Journey {
    /// `spec` is minimal and has at most one move in each cell.
    pub fn new(spec: Arc<Machine>, start: StateId, route: VecDeque<Stop>, goal: Goal) -> Self {
        let mut journey = Self {
            goal,
            start,
            here: start,
            taken: FixedBitSet::with_capacity(spec.states().len() * spec.inputs().len()),
            ahead: route,
            visits: Vec::new(),
            part: None,
            queue: VecDeque::new(),
            proves: None,
            finished: false,
            spec,
        };
        journey.arrive();
        journey
    }

    pub fn estimate(&self) -> Option<f64> {
        self.part.as_ref().filter(|_| self.ahead.is_empty()).map(Part::estimate)
    }

    pub fn next(&mut self) -> Option<InputId> {
        while self.queue.is_empty() && !self.finished {
            match self.part.as_mut().map(Part::next) {
                Some(Some(Leg { inputs, proves })) => (self.queue, self.proves) = (inputs.into(), proves),
                Some(None) => (self.queue, self.part) = (self.departure().into(), None),
                None => self.arrive(),
            }
            self.collect();
        }
        self.queue.front().copied()
    }

    /// The input that [`next`](Self::next) gave was answered as specified.
    pub fn answered(&mut self) {
        let Some(input) = self.queue.pop_front() else { return };
        self.taken.insert(self.cell(self.here, input));
        self.here = take(&self.spec, self.here, input).target;
        self.collect();
    }

    fn collect(&mut self) {
        if let Some(visit) = self.visits.last_mut().filter(|_| self.queue.is_empty()) {
            visit.proven = visit.proven.max(self.proves.take());
        }
    }

    fn cell(&self, state: StateId, input: InputId) -> usize {
        state.index() * self.spec.inputs().len() + input.index()
    }

    fn arrive(&mut self) {
        let Some(stop) = self.ahead.pop_front() else {
            self.finished = true;
            return;
        };
        let inside = self.spec.restricted_to(&stop.states);
        let minimal = inside.clone().starting_in(&[place(&stop, self.here)]).minimized();
        // Only the last stop can earn a claim about the whole device.
        let states = if stop.exit.is_none() { self.goal.states } else { minimal.states().len() };
        self.part = Some(Part::new(minimal, Goal { states, ..self.goal }));
        self.visits.push(Visit { stop, inside, proven: None });
    }

    /// Takes the stop's transitions that are still untried, and then its exit. There are some where two of its states
    /// differ only by their exits.
    fn departure(&self) -> Word {
        let Some(Visit { stop, inside, .. }) = self.visits.last() else { return Word::new() };
        let untried = |state: StateId| {
            let inputs = inside.transitions_from(state).map(|transition| transition.input);
            inputs.filter(|&input| !self.taken[self.cell(stop.states[state.index()], input)]).collect()
        };
        let mut left: Vec<Word> = inside.states().ids().map(untried).collect();
        let mut walk = Walk::from(inside, place(stop, self.here));
        while walk.seek(|state| !left[state.index()].is_empty()) {
            walk.extend(left[walk.here().index()].pop().as_slice());
        }
        if let Some(exit) = stop.exit {
            walk.go_to(place(stop, exit.source));
            walk.inputs.push(exit.input);
        }
        walk.inputs
    }

    pub fn guarantee(&self) -> Guarantee {
        // A bound below the specification's own size would leave out even the right device.
        let last = self.visits.last().filter(|visit| visit.stop.exit.is_none());
        let max_states = last.and_then(|visit| visit.proven).filter(|&bound| bound >= self.goal.states);
        let mut guarantee = match max_states {
            Some(bound) => {
                let states = count(bound, "state");
                let claim = format!(
                    "Any deterministic device of at most {states} that answered like this conforms from here on."
                );
                Guarantee { max_states, ..Guarantee::claiming(claim) }
            }
            None if self.finished && !self.taken.is_clear() => self.coverage(),
            None => return Guarantee::default(),
        };
        let asked = self.goal.states.saturating_add(self.goal.extra);
        if self.finished && max_states.is_none_or(|bound| bound < asked) {
            let states = count(asked, "state");
            guarantee.notes.push(format!("With no reset, no proof for every device of at most {states} was in reach."));
        }
        guarantee.notes.extend(self.unchecked());
        guarantee
    }

    fn coverage(&self) -> Guarantee {
        let taken = self.taken.count_ones(..);
        let total = count(taken + self.untaken().count(), "transition");
        let mut guarantee = Guarantee::claiming(format!("The run checked {taken} of {total}, and found no fault."));
        for Visit { inside, proven, .. } in &self.visits {
            let states = inside.states();
            guarantee.notes.extend(proven.filter(|&bound| states.len() > 1 && bound >= states.len()).map(|bound| {
                let names = list(states.iter());
                format!("Among {names}, a deterministic device that used at most {bound} states there conforms.")
            }));
        }
        guarantee
    }

    /// Of the transitions that follow the initial state or the start.
    fn untaken(&self) -> impl Iterator<Item = (StateId, InputId)> {
        let roots = [self.spec.initial()[0], self.start];
        let states = Paths::from(&self.spec, &roots[..1 + usize::from(roots[0] != roots[1])]).reached().to_vec();
        let transitions = states.into_iter().flat_map(|state| self.spec.transitions_from(state));
        transitions.map(|t| (t.source, t.input)).filter(|&(state, input)| !self.taken[self.cell(state, input)])
    }

    /// Names the states that the run never entered, and the other transitions that it left out.
    fn unchecked(&self) -> Vec<String> {
        let mut entered = FixedBitSet::with_capacity(self.spec.states().len());
        entered.extend(self.visits.iter().flat_map(|visit| &visit.stop.states).map(|state| state.index()));
        let (skipped, mut missed): (Vec<_>, Vec<_>) = self.untaken().partition(|(state, _)| entered[state.index()]);
        missed.dedup_by_key(|(state, _)| *state);
        let (states, inputs) = (self.spec.states(), self.spec.inputs());
        let mut notes = Vec::new();
        if !missed.is_empty() {
            let names = list(missed.iter().map(|&(state, _)| states.name(state)));
            notes.push(format!("Not checked, because they lie off the route of this run: {names}."));
        }
        if !skipped.is_empty() {
            let names =
                list(skipped.iter().map(|&(state, input)| format!("{} in {}", inputs.name(input), states.name(state))));
            notes.push(format!("Not checked, because there is no way back from them: {names}."));
        }
        notes
    }
}

/// The number of `state` among the stop's own states.
fn place(stop: &Stop, state: StateId) -> StateId {
    StateId::new(stop.states.binary_search(&state).expect("the state belongs to the stop"))
}
