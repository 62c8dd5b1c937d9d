//! Seeded random networks, for benchmarks and tests.

use fastrand::Rng;

use super::{Component, End, Layout, Mode, Wire};
use crate::model::{Builder, Machine, OriginId};

/// How the components `c0`, `c1`.. are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topology {
    /// Synchronous: each reads the output of the one before.
    Series,
    /// Asynchronous: each answers a request itself or asks the next, and turns that one's reply into its own.
    Layers,
    /// Asynchronous: `c0` answers an input itself or asks any one of the others.
    Star,
}

impl Topology {
    pub const ALL: [Self; 3] = [Self::Series, Self::Layers, Self::Star];
}

/// A network with a complete deterministic component of each size, in which every alphabet has `symbols` letters.
pub fn layout(rng: &mut Rng, topology: Topology, sizes: &[usize], symbols: usize) -> Layout {
    let alphabet = |prefix: &str, index: usize| (0..symbols).map(|at| format!("{prefix}{index}_{at}")).collect();
    let requests = |index: usize| -> Vec<String> { alphabet("x", index) };
    let replies = |index: usize| -> Vec<String> { alphabet("y", index) };
    let mut components = Vec::new();
    for (index, &states) in sizes.iter().enumerate() {
        let servers = match topology {
            Topology::Layers => index + 1..sizes.len().min(index + 2),
            Topology::Star if index == 0 => 1..sizes.len(),
            _ => 0..0,
        };
        let own = if topology == Topology::Series { requests(index + 1) } else { replies(index) };
        let mut reactions = own.clone();
        reactions.extend(servers.clone().flat_map(|server| [requests(server), requests(server)].concat()));
        let rules = [(requests(index), reactions), (servers.flat_map(replies).collect(), own)];
        components.push(Component::new(&format!("c{index}"), machine(rng, states, &rules)));
    }
    if topology != Topology::Series {
        return Layout::new("random", Mode::Asynchronous { queue: None }, components);
    }
    let end = |component| End { component, name: None };
    let wires = (1..sizes.len()).map(|to| Wire { from: end(to - 1), to: end(to) }).collect();
    Layout { wires, ..Layout::new("random", Mode::Synchronous, components) }
}

/// A strongly connected machine. Each rule is a list of inputs, and of the outputs that they may have.
pub fn machine(rng: &mut Rng, states: usize, rules: &[(Vec<String>, Vec<String>)]) -> Machine {
    let mut builder = Builder::new("random");
    for output in rules.iter().flat_map(|(_, outputs)| outputs) {
        builder.signature().outputs.intern(output);
    }
    let names: Vec<String> = (0..states).map(|state| format!("s{state}")).collect();
    names.iter().for_each(|name| _ = builder.add_state(name));
    let cells = || rules.iter().flat_map(|(inputs, outputs)| inputs.iter().map(move |input| (input, outputs)));
    for (state, name) in names.iter().enumerate() {
        let onward = rng.usize(..cells().count());
        for (at, (input, outputs)) in cells().enumerate() {
            let target = if at == onward { (state + 1) % states } else { rng.usize(..states) };
            builder.add(name, input, &outputs[rng.usize(..outputs.len())], &names[target], OriginId::NONE);
        }
    }
    builder.build()
}

/// Small networks with feedback, for tests. Their component `c1` has two inputs and two outputs.
#[cfg(test)]
pub(crate) mod tangled {
    use super::*;

    fn rule(inputs: &[&str], outputs: &[&str]) -> (Vec<String>, Vec<String>) {
        [inputs, outputs].map(|names| names.iter().map(|&name| name.to_owned()).collect()).into()
    }

    /// The outer one may ask again and again, so livelocks are common.
    pub fn dialogue(rng: &mut Rng, outer: usize, inner: usize) -> Layout {
        let rules = [rule(&["a", "b"], &["u", "v", "x"]), rule(&["p", "q"], &["u", "v", "x", "x", "y", "y", "quiet"])];
        let inner = machine(rng, inner, &[rule(&["u", "v"], &["p", "q"])]);
        let components = vec![Component::new("c0", machine(rng, outer, &rules)), Component::new("c1", inner)];
        Layout::new("dialogue", Mode::Asynchronous { queue: None }, components)
    }

    /// The outer one may send two messages at once.
    pub fn queued(rng: &mut Rng, outer: usize, inner: usize) -> Layout {
        let rules =
            [rule(&["a", "b"], &["u", "v", "u & v", "x & v"]), rule(&["p", "q"], &["x", "y", "x", "y", "u & v"])];
        let inner = machine(rng, inner, &[rule(&["u", "v"], &["p", "q"])]);
        let components = vec![Component::new("c0", machine(rng, outer, &rules)), Component::new("c1", inner)];
        Layout::new("queued", Mode::Asynchronous { queue: Some(2) }, components)
    }

    /// Synchronous: `c0` reads `x` and `back` and drives `y` and `forth`; `c1` drives `back` from its state alone.
    pub fn feedback(rng: &mut Rng, outer: usize, inner: usize) -> Layout {
        let pairs = ["00", "01", "10", "11"];
        let mut register = Builder::copy_of(&machine(rng, inner, &[rule(&["0", "1"], &["0", "1"])]));
        for row in register.transitions.chunks_mut(2) {
            row[1].output = row[0].output;
        }
        let with_ports = |name, machine: Machine, ports: (Vec<String>, Vec<String>)| Component {
            inputs: ports.0,
            outputs: ports.1,
            ..Component::new(name, machine)
        };
        let outer =
            with_ports("c0", machine(rng, outer, &[rule(&pairs, &pairs)]), rule(&["x", "back"], &["y", "forth"]));
        let inner = with_ports("c1", register.build(), rule(&["forth"], &["back"]));
        Layout::new("feedback", Mode::Synchronous, vec![outer, inner])
    }

    /// One of every kind, the layered ones included, in turn.
    pub fn any(rng: &mut Rng, round: usize, outer: usize, inner: usize) -> Layout {
        match round % 6 {
            0 => dialogue(rng, outer, inner),
            1 => queued(rng, outer, inner),
            2 => feedback(rng, outer, inner),
            3 => layout(rng, Topology::Series, &[outer, inner, outer], 2),
            4 => layout(rng, Topology::Layers, &[outer, inner], 2),
            _ => layout(rng, Topology::Star, &[outer, inner, 2], 2),
        }
    }
}
