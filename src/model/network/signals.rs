//! Synchronous networks: in each step every signal takes one value, and every component moves once.
//!
//! Values are found constructively. A component moves when all of its inputs are known. If none can, an output is
//! foreseen whose possible values are the same whatever the missing inputs turn out to be, as a register's are. If
//! there is none either, the components form a combinational loop in this state.
//!
//! A flight's wires hold the value of each signal, and then a mark for each component that has moved.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::coupling::{Answers, Codes, Coupling, Flight, Refusal, Turn, UNKNOWN};
use super::ports::{Netlist, Ports, Side};
use super::{Component, Layout, Place, WiringError, combinations};
use crate::model::{InputId, Machine, Names, OutputId, StateId};

const MOVED: u32 = 0;

const MAX_INPUTS: usize = 1 << 20;

/// A faulty component may give any combination of its ports' values, if there are no more than this.
const MAX_COMBINED_ANSWERS: usize = 64;

pub struct Signals {
    netlist: Netlist,
    inputs: Names<InputId>,
    /// The values of the external signals, for each external input.
    entries: Vec<Codes>,
    /// For each component, the input that given values are.
    lookups: Vec<FxHashMap<Codes, InputId>>,
    output_separator: &'static str,
}

/// Single characters are run together, as bits are.
fn separator<'a>(netlist: &Netlist, mut values: impl Iterator<Item = &'a u32>) -> &'static str {
    if values.all(|&value| netlist.values.name(OutputId(value)).chars().count() == 1) { "" } else { " " }
}

fn spell(netlist: &Netlist, values: &[u32], separator: &str) -> String {
    let name = |&value| if value == UNKNOWN { "?" } else { netlist.values.name(OutputId(value)) };
    values.iter().map(name).collect::<SmallVec<[&str; 8]>>().join(separator)
}

fn on_ports(side: &Side, flight: &Flight) -> Codes {
    side.signals.iter().map(|&signal| flight.wires[signal]).collect()
}

fn agree(known: &[u32], values: &[u32]) -> bool {
    known.iter().zip(values).all(|(&known, &value)| known == value || known == UNKNOWN || value == UNKNOWN)
}

impl Signals {
    pub fn new(layout: &Layout) -> Result<Self, WiringError> {
        let netlist = Netlist::new(layout)?;
        let domains = || netlist.inputs.iter().map(|(_, values)| values.as_slice());
        if domains().fold(1, |count: usize, values| count.saturating_mul(values.len())) > MAX_INPUTS {
            return Err(Place::Network.error(format!("the external inputs have over {MAX_INPUTS} combinations")));
        }
        let (entries, mut inputs) = (combinations(domains()), Names::<InputId>::default());
        let between = separator(&netlist, domains().flatten());
        for (index, entry) in entries.iter().enumerate() {
            let name = spell(&netlist, entry, between);
            if inputs.intern(&name).index() != index {
                return Err(Place::Network.error(format!("two external inputs are both sent as `{name}`")));
            }
        }
        let lookup = |ports: &Ports| ports.reads.symbols.iter().cloned().zip((0..).map(InputId)).collect();
        let shown = netlist.ports.iter().flat_map(|Ports { drives, .. }| {
            let ports = (0..drives.signals.len()).filter(|&port| netlist.outputs.contains(&drives.signals[port]));
            ports.flat_map(|port| drives.symbols.iter().map(move |symbol| &symbol[port]))
        });
        let output_separator = separator(&netlist, shown);
        Ok(Self { lookups: netlist.ports.iter().map(lookup).collect(), netlist, inputs, entries, output_separator })
    }

    fn mark(&self, component: usize) -> usize {
        self.netlist.internal_signals() + self.netlist.inputs.len() + component
    }

    /// The inputs that a component defines in its state, and that agree with `known`.
    fn possible_inputs(&self, machine: &Machine, state: StateId, component: usize, known: &[u32]) -> Vec<InputId> {
        let symbols = &self.netlist.ports[component].reads.symbols;
        let fits = |&input: &InputId| agree(known, &symbols[input.index()]) && machine.step(state, input).is_some();
        machine.inputs().ids().filter(fits).collect()
    }

    fn foresee(&self, machine: &Machine, flight: &Flight, component: usize) -> Option<Turn> {
        let (Ports { reads, drives }, state) = (&self.netlist.ports[component], flight.states[component]);
        let inputs = self.possible_inputs(machine, state, component, &on_ports(reads, flight));
        let Some((&first, others)) = inputs.split_first() else { return Some(Turn::Undefined(component)) };
        let known = on_ports(drives, flight);
        let values = |input: InputId, port: usize| {
            let symbols = machine.moves(state, input).iter().map(|next| &drives.symbols[next.output.index()]);
            let mut values: Codes = symbols.filter(|symbol| agree(&known, symbol)).map(|symbol| symbol[port]).collect();
            values.sort_unstable();
            values.dedup();
            values
        };
        (0..known.len()).filter(|&port| known[port] == UNKNOWN).find_map(|port| {
            let possible = values(first, port);
            let with = |&value: &u32| {
                let mut next = flight.clone();
                next.wires[drives.signals[port]] = value;
                next
            };
            let independent = others.iter().all(|&input| values(input, port) == possible);
            independent.then(|| Turn::Foresee(possible.iter().map(with).collect()))
        })
    }

    /// The cycle that following missing inputs back from `component` runs into.
    fn cycle_behind(&self, flight: &Flight, component: usize) -> Vec<usize> {
        let mut chain = vec![component];
        loop {
            let signals = &self.netlist.ports[chain[chain.len() - 1]].reads.signals;
            let missing = signals.iter().find(|&&signal| flight.wires[signal] == UNKNOWN).expect("it is waiting");
            let driver = self.netlist.driver(*missing);
            match chain.iter().position(|&waiting| waiting == driver) {
                Some(start) => return chain.split_off(start),
                None => chain.push(driver),
            }
        }
    }
}

impl Coupling for Signals {
    fn inputs(&self) -> &Names<InputId> {
        &self.inputs
    }

    fn output_text(&self, said: &[u32]) -> String {
        spell(&self.netlist, said, self.output_separator)
    }

    fn launch(&self, states: &[StateId], input: InputId) -> Flight {
        let mut wires: Codes = smallvec![UNKNOWN; self.mark(states.len())];
        wires[self.netlist.internal_signals()..self.mark(0)].copy_from_slice(&self.entries[input.index()]);
        Flight { states: states.into(), wires, said: Codes::new() }
    }

    fn turn(&self, components: &[Component], flight: &Flight, opaque: Option<usize>) -> Turn {
        let waiting = (0..components.len()).filter(|&component| flight.wires[self.mark(component)] != MOVED);
        let Some(first) = waiting.clone().next() else { return Turn::Rest };
        for component in waiting.clone() {
            let values = on_ports(&self.netlist.ports[component].reads, flight);
            if !values.contains(&UNKNOWN) {
                let input = self.lookups[component].get(&values);
                return input.map_or(Turn::Undefined(component), |&input| Turn::Take(smallvec![(component, input)]));
            }
        }
        let mut transparent = waiting.filter(|&component| Some(component) != opaque);
        let foreseen =
            transparent.find_map(|component| self.foresee(&components[component].machine, flight, component));
        foreseen.unwrap_or_else(|| Turn::Loop(self.cycle_behind(flight, first)))
    }

    fn emission(&self, component: usize, output: OutputId) -> &[u32] {
        &self.netlist.ports[component].drives.symbols[output.index()]
    }

    fn emit(&self, flight: &mut Flight, component: usize, emission: &[u32]) -> Result<(), Refusal> {
        if !agree(&on_ports(&self.netlist.ports[component].drives, flight), emission) {
            return Err(Refusal::Contradiction);
        }
        self.show(flight, component, emission);
        flight.wires[self.mark(component)] = MOVED;
        if flight.wires[self.mark(0)..].iter().all(|&mark| mark == MOVED) {
            flight.said = self.netlist.outputs.iter().map(|&signal| flight.wires[signal]).collect();
        }
        Ok(())
    }

    fn show(&self, flight: &mut Flight, component: usize, emission: &[u32]) {
        let signals = self.netlist.ports[component].drives.signals.iter();
        signals
            .zip(emission)
            .filter(|(_, value)| **value != UNKNOWN)
            .for_each(|(&at, &value)| flight.wires[at] = value);
    }

    fn unexpected(&self, components: &[Component], flight: &Flight, component: usize, _: bool) -> Option<String> {
        let reads = &self.netlist.ports[component].reads;
        let is_external = |signal: usize| signal >= self.netlist.internal_signals();
        let external: Codes =
            reads.signals.iter().map(|&at| if is_external(at) { flight.wires[at] } else { UNKNOWN }).collect();
        let possible =
            self.possible_inputs(&components[component].machine, flight.states[component], component, &external);
        let between = separator(&self.netlist, reads.symbols.iter().flatten());
        let is_internal = !possible.is_empty() || !reads.signals.iter().copied().any(is_external);
        is_internal.then(|| spell(&self.netlist, &on_ports(reads, flight), between))
    }

    /// Every combination of the values that its ports have or that their readers take.
    fn answers(&self, component: usize) -> Answers {
        let drives = &self.netlist.ports[component].drives;
        let domain = |port: usize| {
            let mut values = drives.values(port);
            for Ports { reads, .. } in &self.netlist.ports {
                let readers = (0..reads.signals.len()).filter(|&at| reads.signals[at] == drives.signals[port]);
                values.extend(readers.flat_map(|at| reads.values(at)));
            }
            values.sort_unstable();
            values.dedup();
            values
        };
        let domains: Vec<Vec<u32>> = (0..drives.signals.len()).map(domain).collect();
        let count = domains.iter().fold(1, |count: usize, values| count.saturating_mul(values.len()));
        let combined = (count <= MAX_COMBINED_ANSWERS).then(|| combinations(domains.iter().map(Vec::as_slice)));
        Answers::among(&drives.symbols, combined.unwrap_or_default())
    }
}
