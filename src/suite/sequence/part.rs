//! Checks one strongly connected machine, by whichever methods reach the bound, cheapest first.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use super::identifiers::Identifiers;
use super::relay::Relay;
use super::walk::{MAX_LENGTH, Walk, Word, after, take};
use super::{de_bruijn, exact, overlap};

use crate::model::{Machine, StateId};

/// The most transitions for which a proof is tried, and the most transitions times inputs.
const MAX_TRANSITIONS: usize = 1_000_000;
const MAX_AREA: usize = 2_000_000_000;
/// States that cannot be told apart multiply a suite as extra states do. This is the most steps spent on them unasked.
const MAX_UNASKED_STEPS: usize = 100_000;

/// Roughly the most steps spent on identifying targets where nothing can be proven.
const PROBE_STEPS: usize = 2_000_000;

/// The bound on states that was asked for.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    /// What a right device needs.
    pub states: usize,
    pub extra: usize,
}

/// Inputs to send, and the bound on states that is proven once they are answered.
pub(super) struct Leg {
    pub inputs: Word,
    pub proves: Option<usize>,
}

enum Method {
    Overlap,
    Relay(usize),
    Relaying(Box<Relay>),
    /// Each of these bounds in turn, where no reset word is sure.
    Beyond(RangeInclusive<usize>),
    Probe,
}

pub(super) struct Part {
    spec: Machine,
    identifiers: Option<Identifiers>,
    here: StateId,
    /// A lower bound would be no use.
    least: usize,
    has_extra: bool,
    proven: Option<usize>,
    methods: VecDeque<Method>,
}

impl Part {
    /// For minimal `spec` from its initial state. Where `goal` counts states outside it, they are left out of the bound
    /// unless that is affordable.
    pub fn new(spec: Machine, goal: Goal) -> Self {
        let (states, inputs) = (spec.states().len(), spec.inputs().len());
        let identifiers = Identifiers::best(&spec);
        let is_small = spec.transition_count() <= MAX_TRANSITIONS.min(MAX_AREA / inputs.max(1));
        let told = identifiers.as_ref().filter(|_| is_small).map_or(0, |found| found.told.len());
        let least = states.min(goal.states);
        let affordable = |&bound: &usize| bound <= told || steps(&spec, bound - told) <= MAX_UNASKED_STEPS as f64;
        let base = [goal.states, least].into_iter().find(affordable);

        let mut methods = VecDeque::from([if told == states { Method::Overlap } else { Method::Probe }]);
        if let Some(bound) = base.map(|base| base.saturating_add(goal.extra).max(told)) {
            // A reset word needs more witnesses than unknown states.
            let by_relay = bound.min((2 * told).saturating_sub(1));
            methods.extend(
                (by_relay >= least.max(1) && (by_relay > told || told < states)).then_some(Method::Relay(by_relay)),
            );
            methods.extend((told > 0).then(|| Method::Beyond((by_relay + 1).max(least)..=bound)));
        }
        Self { here: spec.initial()[0], spec, identifiers, least, has_extra: goal.extra > 0, proven: None, methods }
    }

    /// Roughly the length of all the legs.
    pub fn estimate(&self) -> f64 {
        let told = self.identifiers.as_ref().map_or(0, |found| found.told.len());
        let unknown =
            self.methods.iter().map(|method| if let Method::Relay(bound) = method { bound - told } else { 0 });
        steps(&self.spec, unknown.max().unwrap_or(0))
    }

    fn overlap(&self) -> Option<Leg> {
        let states = self.spec.states().len();
        let mut inputs =
            overlap::checking_sequence(&self.spec, self.here, self.identifiers.as_ref()?, overlap::EFFORT)?;
        if states * self.spec.inputs().len() <= exact::MAX_CELLS {
            inputs = exact::shortened(&self.spec, self.here, inputs, states);
        }
        Some(Leg { inputs, proves: Some(states) })
    }

    /// Follows each transition by identifying words of its target. It finds most faults, and proves nothing.
    fn probe(&self) -> Option<Leg> {
        let (spec, identifiers) = (&self.spec, self.identifiers.as_ref()?);
        let share = PROBE_STEPS / spec.transition_count().max(1);
        let checks_of = |state| {
            let inputs = spec.inputs().ids().filter(move |&input| spec.step(state, input).is_some());
            inputs.flat_map(move |input| {
                let words = identifiers.words(take(spec, state, input).target);
                let within_share = words.iter().scan(0, move |spent, word| {
                    let is_affordable = *spent <= share;
                    *spent += 1 + word.len();
                    is_affordable.then_some(word)
                });
                within_share.map(move |word| (input, word))
            })
        };
        let mut left: Vec<Vec<_>> = spec.states().ids().map(|state| checks_of(state).collect()).collect();
        let mut walk = Walk::from(spec, self.here);
        while walk.len() < MAX_LENGTH && walk.seek(|state| !left[state.index()].is_empty()) {
            let (input, word) = left[walk.here().index()].pop()?;
            walk.extend(&[input]);
            walk.extend(word);
        }
        Some(Leg { inputs: walk.inputs, proves: None })
    }

    fn relay(&self, bound: usize) -> Option<Relay> {
        let relay = || Relay::new(&self.spec, self.here, self.identifiers.as_ref()?, bound);
        // Nested loops can make the reset word far longer than the estimate, so an unasked suite is measured first.
        let add = |length: usize, leg: Leg| Some(length + leg.inputs.len()).filter(|&sum| sum <= MAX_UNASKED_STEPS);
        if !self.has_extra {
            relay()?.try_fold(0, add)?;
        }
        relay()
    }

    fn beyond(&self, bound: usize) -> Option<Word> {
        let is_tiny = bound * self.spec.inputs().len().max(2) <= exact::MAX_CELLS;
        let limit = if self.has_extra { MAX_LENGTH } else { MAX_UNASKED_STEPS };
        let searched = is_tiny.then(|| exact::checking_sequence(&self.spec, self.here, bound)).flatten();
        searched
            .or_else(|| de_bruijn::checking_sequence(&self.spec, self.here, self.identifiers.as_ref()?, bound, limit))
    }

    fn apply(&mut self, method: Method) -> Option<Leg> {
        match method {
            Method::Overlap => self.overlap().or_else(|| self.probe()),
            Method::Probe => self.probe(),
            Method::Relay(bound) => self.apply(Method::Relaying(Box::new(self.relay(bound)?))),
            Method::Relaying(mut relay) => {
                let leg = relay.next()?;
                self.methods.push_front(Method::Relaying(relay));
                Some(leg)
            }
            Method::Beyond(mut bounds) => {
                let bound = bounds.next()?;
                let inputs = self.beyond(bound)?;
                self.methods.push_front(Method::Beyond(bounds));
                Some(Leg { inputs, proves: Some(bound) })
            }
        }
    }
}

impl Iterator for Part {
    type Item = Leg;

    /// The bounds that the legs prove never fall.
    fn next(&mut self) -> Option<Leg> {
        loop {
            let method = self.methods.pop_front()?;
            if let Some(Leg { inputs, proves }) = self.apply(method) {
                self.here = after(&self.spec, self.here, &inputs);
                self.proven = self.proven.max(proves.filter(|&bound| bound >= self.least));
                return Some(Leg { inputs, proves: self.proven });
            }
        }
    }
}

/// Roughly the steps of a suite where `unknown` states of the device have no witness. Each lengthens the reset word too.
fn steps(spec: &Machine, unknown: usize) -> f64 {
    let branching = spec.transition_count() as f64 / spec.states().len() as f64;
    4.0 * spec.transition_count() as f64 * branching.powf(unknown as f64) * (unknown as f64 + 1.0)
}
