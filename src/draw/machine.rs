//! A machine as a drawing.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Drawing, Edge, Node};
use crate::model::{Behaviour, Machine, OutputId, StateId, Transition};
use crate::text::printable;

const LINE_LENGTH: usize = 40;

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

/// `a, b / output`, broken into lines between inputs and before the slash.
fn lines(inputs: &[&str], output: &str) -> Vec<String> {
    let commas =
        inputs.iter().enumerate().map(|(at, input)| format!("{input}{}", if at + 1 < inputs.len() { "," } else { "" }));
    let mut lines: Vec<String> = Vec::new();
    for piece in commas.chain([format!("/ {output}")]) {
        let piece = printable(&piece);
        match lines.last_mut().filter(|line| line.len() + piece.len() < LINE_LENGTH) {
            Some(line) => line.extend([" ", &piece]),
            None => lines.push(piece.into_owned()),
        }
    }
    lines
}
