//! Parallel fault simulation with fault dropping: the sound circuit in one lane, and a fault in each of the others.

use crate::model::circuit::{LANES, Netlist, Simulator};
use crate::model::{Config, InputId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fault {
    pub line: usize,
    pub value: bool,
}

impl Fault {
    pub fn all(circuit: &Netlist) -> Vec<Self> {
        (0..circuit.line_names().len()).flat_map(|line| [false, true].map(|value| Self { line, value })).collect()
    }

    pub fn name(self, circuit: &Netlist) -> String {
        format!("{} stuck at {}", circuit.line_names()[self.line], u8::from(self.value))
    }
}

/// The sound circuit and the faulty ones that have answered like it so far, each in its own state.
#[derive(Clone)]
pub struct Simulation<'a> {
    circuit: &'a Netlist,
    simulator: Simulator<'a>,
    sound: Config,
    faulty: Vec<(Fault, Config)>,
}

impl<'a> Simulation<'a> {
    pub fn new(circuit: &'a Netlist, faults: &[Fault]) -> Self {
        let sound = circuit.initial_state();
        let faulty = faults.iter().map(|&fault| (fault, sound.clone())).collect();
        Self { circuit, simulator: Simulator::new(circuit), sound, faulty }
    }

    pub fn survivors(&self) -> Vec<Fault> {
        self.faulty.iter().map(|(fault, _)| *fault).collect()
    }

    /// The states of the sound circuit and of the one with `fault`, unless that has been exposed.
    pub fn states(&self, fault: Fault) -> Option<[&[i64]; 2]> {
        self.faulty.iter().find(|(other, _)| *other == fault).map(|(_, state)| [&self.sound[..], state])
    }

    pub fn reset(&mut self) {
        self.sound = self.circuit.initial_state();
        self.faulty.iter_mut().for_each(|(_, state)| state.copy_from_slice(&self.sound));
    }

    /// Runs `word` from the initial state. Returns the faults that it exposes, each with the steps that this took.
    pub fn run(&mut self, word: &[InputId]) -> Vec<(Fault, usize)> {
        self.reset();
        let steps = word.iter().zip(1..);
        steps.flat_map(|(&input, steps)| self.step(input).into_iter().map(move |fault| (fault, steps))).collect()
    }

    /// Returns the faults that `input` exposes, and drops them.
    pub fn step(&mut self, input: InputId) -> Vec<Fault> {
        let Self { simulator, sound, faulty, .. } = self;
        let mut exposed = Vec::new();
        for group in faulty.chunks_mut(LANES - 1) {
            group.iter().zip(1..).for_each(|((fault, _), lane)| simulator.stick(fault.line, fault.value, 1 << lane));
            let states = std::iter::once(&*sound).chain(group.iter().map(|(_, state)| state));
            simulator.step(states.map(|state| (&state[..], input)));
            let wrong = simulator.outputs().fold(0, |wrong, lanes| wrong | lanes ^ (lanes & 1).wrapping_neg());
            for ((fault, state), lane) in group.iter_mut().zip(1..) {
                simulator.stick(fault.line, fault.value, 0);
                state.copy_from_slice(simulator.next_state(lane));
                exposed.extend((wrong >> lane & 1 == 1).then_some(*fault));
            }
        }
        sound.copy_from_slice(simulator.next_state(0));
        if !exposed.is_empty() {
            let mut dropped = exposed.iter().peekable();
            faulty.retain(|(fault, _)| dropped.next_if_eq(&fault).is_none());
        }
        exposed
    }
}
