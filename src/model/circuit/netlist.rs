//! A synchronous circuit of gates and flip-flops on one clock. A step applies an input vector, reads the outputs,
//! and then clocks.

use std::borrow::Cow;

use smallvec::{SmallVec, smallvec};

use super::{Simulator, find_vector, vector_name};
use crate::model::{
    Behaviour, Config, InputId, Machine, ModelError, Origin, OriginId, OutputId, Successor, UnfoldError,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Function {
    And,
    Or,
    Xor,
    /// A sum of products. Each product lists the operands that it tests, by position, with the value that each must have.
    Cover(Vec<Vec<(usize, bool)>>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Logic {
    pub function: Function,
    pub inverted: bool,
}

impl Logic {
    pub const BUFFER: Self = Self { function: Function::And, inverted: false };
}

#[derive(Clone, Debug)]
pub(super) struct Gate {
    pub logic: Logic,
    pub operands: SmallVec<[u32; 4]>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct FlipFlop {
    pub next: u32,
    pub initial: bool,
}

/// Its lines are numbered: first the inputs, then the flip-flops, then the gates, each after its operands.
/// A state packs the flip-flops' values, the first as the lowest bit.
#[derive(Clone, Debug)]
pub struct Netlist {
    pub(super) name: String,
    pub(super) line_names: Vec<String>,
    pub(super) input_bits: usize,
    pub(super) flip_flops: Vec<FlipFlop>,
    pub(super) gates: Vec<Gate>,
    pub(super) outputs: Vec<u32>,
}

impl Netlist {
    pub fn input_bits(&self) -> usize {
        self.input_bits
    }

    pub fn line_names(&self) -> &[String] {
        &self.line_names
    }

    pub(super) fn first_gate(&self) -> usize {
        self.input_bits + self.flip_flops.len()
    }

    pub fn initial_state(&self) -> Config {
        let pack =
            |word: &[FlipFlop]| word.iter().rev().fold(0, |bits, flip_flop| bits << 1 | i64::from(flip_flop.initial));
        let state: Config = self.flip_flops.chunks(64).map(pack).collect();
        if state.is_empty() { smallvec![0] } else { state }
    }

    /// The same circuit, where each branch of a line with several readers is a line of its own, and can be stuck alone.
    pub fn with_branches(&self) -> Self {
        let mut readers = vec![0u32; self.line_names.len()];
        let operands = self.gates.iter().flat_map(|gate| &gate.operands);
        for &line in operands.chain(&self.outputs).chain(self.flip_flops.iter().map(|flip_flop| &flip_flop.next)) {
            readers[line as usize] += 1;
        }
        let first_gate = self.first_gate();
        let mut branched =
            Self { gates: Vec::new(), line_names: self.line_names[..first_gate].to_vec(), ..self.clone() };
        let mut moved: Vec<u32> = (0..first_gate as u32).collect();
        let branch = |branched: &mut Self, moved: &[u32], line: u32, reader: &str| {
            let line = line as usize;
            if readers[line] == 1 {
                return moved[line];
            }
            let name = format!("{} into {reader}", self.line_names[line]);
            branched.push(name, Gate { logic: Logic::BUFFER, operands: smallvec![moved[line]] })
        };
        for (gate, name) in self.gates.iter().zip(&self.line_names[first_gate..]) {
            let operands = gate.operands.iter().map(|&line| branch(&mut branched, &moved, line, name)).collect();
            moved.push(branched.push(name.clone(), Gate { logic: gate.logic.clone(), operands }));
        }
        for (at, (flip_flop, name)) in self.flip_flops.iter().zip(&self.line_names[self.input_bits..]).enumerate() {
            branched.flip_flops[at].next = branch(&mut branched, &moved, flip_flop.next, name);
        }
        branched.outputs = self.outputs.iter().map(|&line| branch(&mut branched, &moved, line, "the output")).collect();
        branched
    }

    fn push(&mut self, name: String, gate: Gate) -> u32 {
        self.gates.push(gate);
        self.line_names.push(name);
        self.line_names.len() as u32 - 1
    }
}

/// The first `count` bits of `words`, lowest first.
pub(super) fn bits_text(words: &[i64], count: usize) -> String {
    (0..count).map(|bit| if words[bit / 64] >> (bit % 64) & 1 == 1 { '1' } else { '0' }).collect()
}

impl Behaviour for Netlist {
    fn name(&self) -> &str {
        &self.name
    }

    fn initial_configs(&self) -> Vec<Config> {
        vec![self.initial_state()]
    }

    fn config_name(&self, state: &[i64]) -> String {
        if self.flip_flops.is_empty() { "stateless".into() } else { bits_text(state, self.flip_flops.len()) }
    }

    fn input_count(&self) -> usize {
        1 << self.input_bits
    }

    fn input_name(&self, input: InputId) -> Cow<'_, str> {
        vector_name(input, self.input_bits).into()
    }

    fn find_input(&self, name: &str) -> Option<InputId> {
        find_vector(name, self.input_bits)
    }

    fn successors(
        &self,
        state: &[i64],
        input: InputId,
        visit: &mut dyn FnMut(Successor<'_>),
    ) -> Result<(), ModelError> {
        let mut simulator = Simulator::new(self);
        simulator.step([(state, input)]);
        let output: String = simulator.outputs().map(|lanes| if lanes & 1 == 1 { '1' } else { '0' }).collect();
        let target = simulator.next_state(0);
        visit(Successor { output: &output, output_id: OutputId::UNLISTED, target, origin: OriginId::NONE });
        Ok(())
    }

    fn origins(&self) -> &[Origin] {
        &[]
    }

    fn tabulate(&self, max_states: usize) -> Result<Machine, UnfoldError> {
        super::tabulate::reachable_part(self, max_states)
    }
}
