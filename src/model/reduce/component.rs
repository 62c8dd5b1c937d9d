//! A smaller machine that can take a component's place in its network.
//!
//! Three behaviours are reduced in turn, each freer than the last: the component's used transitions, its own answers
//! to the words that the context sends, and all that is permissible. A result counts only if the network is composed
//! anew around it and does what it did before, which also rules out a livelock.

use super::reduce_below;
use crate::model::compare::{DEFAULT_LIMIT, reduction};
use crate::model::network::{Context, Freedom, Mode, Network};
use crate::model::{Behaviour, Builder, MAX_UNFOLDED_STATES, Machine, OriginId, StateId, Transition};

pub struct Replacement {
    /// Deterministic. It leaves undefined what the context never sends.
    pub machine: Machine,
    /// It is proven that no machine with fewer states can take the component's place.
    pub is_smallest: bool,
    /// The largest permissible behaviour, unless that is too large, or the component's input depends on its output.
    pub permissible: Option<Machine>,
    /// Messages that the component sends and the replacement has no transition for.
    pub lost_outputs: Vec<String>,
}

/// `context` is that of one of the components of `network`.
pub fn replace(network: &Network, context: &Context) -> Replacement {
    let component = context.component();
    let permissible = context.permissible(Freedom::Everything);
    let (mut best, mut is_smallest) = (component.minimized(), false);
    let behaviours = [Some(context.used_part()), context.permissible(Freedom::UnsentWords), permissible.clone()];
    for (round, behaviour) in behaviours.into_iter().enumerate() {
        let Some(behaviour) = behaviour else { continue };
        let reduced = reduce_below(&behaviour, best.states().len());
        let candidate = without_peek(component, &reduced.machine);
        if candidate.states().len() < best.states().len() && fits(network, context, &candidate) {
            best = candidate;
        }
        is_smallest = round == 2 && reduced.is_smallest && reduced.machine.states().len() >= best.states().len();
    }
    let mut builder = Builder::copy_of(&best);
    keep_inputs(&best, &mut builder);
    let is_synchronous = network.layout().mode == Mode::Synchronous;
    let lost_outputs = if is_synchronous { Vec::new() } else { keep_outputs(component, &mut builder) };
    Replacement {
        is_smallest: is_smallest || best.states().len() == 1,
        machine: builder.build(),
        permissible,
        lost_outputs,
    }
}

fn without_peek(component: &Machine, reduced: &Machine) -> Machine {
    let mut builder = Builder::like(component);
    (builder.states, builder.initial) = (reduced.states().clone(), reduced.initial().to_vec());
    builder.transitions = reduced.transitions().filter(|t| t.input.index() < component.inputs().len()).collect();
    builder.build()
}

fn fits(network: &Network, context: &Context, candidate: &Machine) -> bool {
    let replaced = Network::new(network.layout().replacing(context.focus(), candidate.clone()));
    let table = replaced.ok().and_then(|replaced| replaced.tabulate(MAX_UNFOLDED_STATES).ok());
    table.is_some_and(|table| reduction(&table, context.whole(), DEFAULT_LIMIT) == Ok(None))
}

/// A file holds only the names that its transitions use, and wires go by names. So each input that is defined nowhere
/// gets a transition, with an output that its state gives anyway.
fn keep_inputs(machine: &Machine, builder: &mut Builder) {
    let Some(model) = machine.transitions().next() else { return };
    let is_unused = |&input: &_| machine.states().ids().all(|state| machine.step(state, input).is_none());
    let added =
        machine.inputs().ids().filter(is_unused).map(|input| Transition { input, origin: OriginId::NONE, ..model });
    builder.transitions.extend(added);
}

/// Puts each output that has dropped out into an undefined cell. Returns those for which none is left.
fn keep_outputs(component: &Machine, builder: &mut Builder) -> Vec<String> {
    let machine = builder.clone().build();
    let cells = machine.states().ids().flat_map(|state| machine.inputs().ids().map(move |input| (state, input)));
    let mut holes = cells.filter(|&(state, input): &(StateId, _)| machine.step(state, input).is_none());
    let mut is_given = vec![false; component.outputs().len()];
    machine.transitions().for_each(|t| is_given[t.output.index()] = true);
    let mut lost = Vec::new();
    for output in component.outputs().ids().filter(|output| !is_given[output.index()]) {
        match holes.next() {
            Some((source, input)) => {
                builder.transitions.push(Transition { source, input, output, target: source, origin: OriginId::NONE });
            }
            None => lost.push(component.outputs().name(output).to_owned()),
        }
    }
    lost
}
