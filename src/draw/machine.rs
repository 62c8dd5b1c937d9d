//! A machine as a drawing.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Drawing, Edge, Node};
use crate::model::{Behaviour, Machine, OutputId, StateId, Transition};
use crate::text::printable;

/// Inputs with one output share a line of a label until it is this long.
const SHARED_LINE: usize = 36;

type Ordered<K, V> = IndexMap<K, V, FxBuildHasher>;

impl Drawing {
    pub fn of_machine(machine: &Machine) -> Self {
        Self::of_machine_with(machine, |_| "", |_| "")
    }

    /// Nodes are in the order of the states. Transitions with the same ends and classes share an edge.
    pub fn of_machine_with<'a>(
        machine: &Machine,
        state_classes: impl Fn(StateId) -> &'a str,
        transition_classes: impl Fn(&Transition) -> &'a str,
    ) -> Self {
        let mut drawing = Self::new(machine.name());
        for (state, name) in machine.states().ids().zip(machine.states().iter()) {
            let start = machine.initial().binary_search(&state).is_ok();
            let source =
                drawing.add(Node { start, classes: state_classes(state).into(), ..Node::new(printable(name)) });
            let mut bundles = Ordered::<_, Ordered<OutputId, Vec<&str>>>::default();
            for transition in machine.transitions_from(state) {
                let bundle = bundles.entry((transition.target, transition_classes(&transition))).or_default();
                bundle.entry(transition.output).or_default().push(machine.inputs().name(transition.input));
            }
            for ((target, classes), bundle) in bundles {
                let lines =
                    bundle.into_iter().flat_map(|(output, inputs)| lines(&inputs, machine.outputs().name(output)));
                let label = lines.collect::<Vec<_>>().join("\n");
                drawing.edges.push(Edge { classes: classes.into(), ..Edge::new(source, target.index(), label) });
            }
        }
        drawing
    }
}

/// `a, b / output`, on as many lines as it takes.
fn lines(inputs: &[&str], output: &str) -> Vec<String> {
    let mut lists: Vec<String> = Vec::new();
    for input in inputs {
        match lists.last_mut().filter(|list| list.len() + input.len() + output.len() <= SHARED_LINE) {
            Some(list) => list.extend([", ", input]),
            None => lists.push((*input).to_owned()),
        }
    }
    lists.iter().map(|list| printable(&format!("{list} / {output}")).into_owned()).collect()
}
