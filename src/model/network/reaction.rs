//! One step of a network: every way in which an external input can run its course.
//!
//! A depth-first search over flights, which branches on each choice of a component and each order of delivery. A path
//! that repeats itself is a livelock; since the search takes the same turn in the same flight, comparing each flight
//! with the one at half its depth finds that without a table (Floyd). Flights are remembered only after a fork.

use rustc_hash::FxHashSet;

use super::coupling::{Codes, Flight, Refusal, Turn};
use super::{Flaw, Network, States};
use crate::model::{InputId, ModelError, OriginId, StateId, Transition};

/// The most flights that one step may pass through.
const MAX_FLIGHTS: usize = 1_000_000;

/// A move of one component.
#[derive(Clone, Copy, Debug)]
pub struct Hop {
    pub component: usize,
    pub transition: Transition,
}

/// One way for a step to end.
pub struct Outcome {
    pub states: States,
    pub said: Codes,
    pub origin: OriginId,
}

/// How a step breaks the network.
pub struct Breakdown {
    pub flaw: Flaw,
    /// Where it shows, in ascending order.
    pub components: Vec<usize>,
    pub states: States,
    /// The input that was not expected.
    pub message: String,
    pub hops: Vec<Hop>,
}

/// The working memory of a step, to be used again.
#[derive(Default)]
pub struct Reaction {
    /// Empty if the input is undefined.
    pub outcomes: Vec<Outcome>,
    path: Vec<(Flight, Option<Hop>)>,
    todo: Vec<(Flight, Option<Hop>, usize)>,
    finished: FxHashSet<Flight>,
}

/// Why a step has no outcomes.
enum Halt {
    Undefined,
    Broken(Box<Breakdown>),
}

impl Reaction {
    /// Fills `outcomes`, unless some course of the step breaks the network.
    pub fn run(
        &mut self,
        network: &Network,
        states: &[StateId],
        input: InputId,
    ) -> Result<Option<Box<Breakdown>>, ModelError> {
        self.outcomes.clear();
        self.path.clear();
        self.todo.clear();
        self.finished.clear();
        self.todo.push((network.coupling.launch(states, input), None, 0));
        for _ in 0..MAX_FLIGHTS {
            let Some((flight, hop, depth)) = self.todo.pop() else { return Ok(None) };
            self.finished.extend(self.path.drain(depth..).map(|(flight, _)| flight));
            if !self.finished.is_empty() && self.finished.contains(&flight) {
                continue;
            }
            self.path.push((flight, hop));
            if let Err(halt) = self.expand(network) {
                self.outcomes.clear();
                return Ok(if let Halt::Broken(breakdown) = halt { Some(breakdown) } else { None });
            }
        }
        let (input, state) = (network.coupling.inputs().name(input), network.state_name(states));
        let cause = format!("`{input}` in `{state}` leads through more than the limit of {MAX_FLIGHTS} situations");
        Err(ModelError { cause, origin: None, inputs: Vec::new() })
    }

    /// Looks at the flight at the end of the path.
    fn expand(&mut self, network: &Network) -> Result<(), Halt> {
        let (coupling, depth) = (&network.coupling, self.path.len());
        let (flight, last_hop) = &self.path[depth - 1];
        if depth > 1 && flight.repeats(&self.path[(depth - 1) / 2].0) {
            return Err(self.livelock());
        }
        match coupling.turn(network.components(), flight, None) {
            Turn::Rest => {
                let written = last_hop.filter(|hop| hop.transition.origin != OriginId::NONE);
                let origin =
                    written.map(|hop| OriginId(network.first_origins[hop.component] + hop.transition.origin.0));
                let Flight { states, said, .. } = flight.clone();
                self.outcomes.push(Outcome { states, said, origin: origin.unwrap_or(OriginId::NONE) });
            }
            Turn::Take(takers) => {
                for (component, input) in takers {
                    let (machine, state) = (network.machine(component), flight.states[component]);
                    if machine.step(state, input).is_none() {
                        return Err(self.undefined(network, component));
                    }
                    for transition in machine.transitions_on(state, input) {
                        let (mut next, hop) = (flight.clone(), Some(Hop { component, transition }));
                        next.states[component] = transition.target;
                        match coupling.emit(&mut next, component, coupling.emission(component, transition.output)) {
                            Ok(()) => {
                                coupling.forget_order(&mut next);
                                self.todo.push((next, hop, depth));
                            }
                            Err(Refusal::Contradiction) => {}
                            Err(Refusal::Overflow(full)) => {
                                self.path.push((next, hop));
                                return Err(self.broken(Flaw::Overflow, vec![full], String::new()));
                            }
                        }
                    }
                }
            }
            Turn::Foresee(flights) => self.todo.extend(flights.into_iter().map(|next| (next, None, depth))),
            Turn::Undefined(component) => return Err(self.undefined(network, component)),
            Turn::Loop(components) => return Err(self.broken(Flaw::CombinationalLoop, components, String::new())),
        }
        Ok(())
    }

    fn undefined(&self, network: &Network, component: usize) -> Halt {
        let (flight, first) = (&self.path[self.path.len() - 1].0, self.path.len() == 1);
        let message = network.coupling.unexpected(network.components(), flight, component, first);
        message.map_or(Halt::Undefined, |message| self.broken(Flaw::UnexpectedMessage, vec![component], message))
    }

    /// Cuts the path after its first round.
    fn livelock(&mut self) -> Halt {
        let mut seen = rustc_hash::FxHashMap::default();
        let mut flights = self.path.iter().map(|(flight, _)| (&flight.states, &flight.wires)).enumerate();
        let (start, end) = flights.find_map(|(at, key)| Some((seen.insert(key, at)?, at))).expect("the path repeats");
        self.path.truncate(end + 1);
        let components = self.path[start + 1..].iter().filter_map(|(_, hop)| Some((*hop)?.component)).collect();
        self.broken(Flaw::Livelock, components, String::new())
    }

    fn broken(&self, flaw: Flaw, mut components: Vec<usize>, message: String) -> Halt {
        components.sort_unstable();
        components.dedup();
        let states = self.path[self.path.len() - 1].0.states.clone();
        let hops = self.path.iter().filter_map(|(_, hop)| *hop).collect();
        Halt::Broken(Box::new(Breakdown { flaw, components, states, message, hops }))
    }
}
