//! Bit-parallel simulation: each line holds a word, and each bit of it belongs to a separate copy of the circuit.

use super::netlist::{Function, Netlist};
use crate::model::InputId;

/// The copies of a circuit that one step simulates.
pub const LANES: usize = 64;

#[derive(Clone)]
pub struct Simulator<'a> {
    netlist: &'a Netlist,
    values: Vec<u64>,
    /// For each line, the lanes in which it is stuck at 0, and those in which it is stuck at 1.
    stuck: Vec<[u64; 2]>,
    state_words: usize,
    /// The state of each lane in turn.
    states: Vec<i64>,
}

impl<'a> Simulator<'a> {
    pub fn new(netlist: &'a Netlist) -> Self {
        let (lines, state_words) = (netlist.line_names.len(), netlist.flip_flops.len().div_ceil(64).max(1));
        let (values, stuck, states) = (vec![0; lines], vec![[0; 2]; lines], vec![0; LANES * state_words]);
        Self { netlist, values, stuck, state_words, states }
    }

    /// Holds `line` at `value` in exactly the lanes whose bits are set in `lanes`.
    pub fn stick(&mut self, line: usize, value: bool, lanes: u64) {
        self.stuck[line][usize::from(value)] = lanes;
    }

    /// Applies an input to a state in each of the first lanes. What the others hold afterwards means nothing.
    pub fn step<'s>(&mut self, lanes: impl IntoIterator<Item = (&'s [i64], InputId)>) {
        let Netlist { input_bits, flip_flops, .. } = self.netlist;
        let (words, mut block) = (self.state_words, [0; LANES]);
        for (lane, (state, input)) in lanes.into_iter().enumerate() {
            block[lane] = u64::from(input.0);
            self.states[lane * words..][..words].copy_from_slice(state);
        }
        transpose(&mut block);
        block[..*input_bits].reverse();
        self.values[..*input_bits].copy_from_slice(&block[..*input_bits]);
        for (word, lines) in self.values[*input_bits..][..flip_flops.len()].chunks_mut(64).enumerate() {
            block = std::array::from_fn(|lane| self.states[lane * words + word] as u64);
            transpose(&mut block);
            lines.copy_from_slice(&block[..lines.len()]);
        }
        self.settle();
        by_lane(flip_flops.iter().map(|flip_flop| self.values[flip_flop.next as usize]), &mut self.states);
    }

    fn settle(&mut self) {
        let Self { netlist, values, stuck, .. } = self;
        let first_gate = netlist.first_gate();
        let held = |value: u64, [low, high]: [u64; 2]| value & !low | high;
        for line in 0..first_gate {
            values[line] = held(values[line], stuck[line]);
        }
        for (gate, line) in netlist.gates.iter().zip(first_gate..) {
            let operands = gate.operands.iter().map(|&operand| values[operand as usize]);
            let literal = |&(at, wanted): &(usize, bool)| values[gate.operands[at] as usize] ^ all_lanes(!wanted);
            let value = match &gate.logic.function {
                Function::And => operands.fold(!0, |all, value| all & value),
                Function::Or => operands.fold(0, |any, value| any | value),
                Function::Xor => operands.fold(0, |odd, value| odd ^ value),
                Function::Cover(products) => products
                    .iter()
                    .fold(0, |any, product| any | product.iter().map(literal).fold(!0, |all, value| all & value)),
            };
            values[line] = held(value ^ all_lanes(gate.logic.inverted), stuck[line]);
        }
    }

    /// Each output of the last step, with a bit for each lane.
    pub fn outputs(&self) -> impl Iterator<Item = u64> {
        self.netlist.outputs.iter().map(|&line| self.values[line as usize])
    }

    pub fn next_state(&self, lane: usize) -> &[i64] {
        &self.states[lane * self.state_words..][..self.state_words]
    }
}

fn all_lanes(value: bool) -> u64 {
    u64::from(value).wrapping_neg()
}

/// Fills `packed` with each lane's bits of `lines` in turn, in an equal number of words for each lane.
pub(super) fn by_lane(mut lines: impl Iterator<Item = u64>, packed: &mut [i64]) {
    let words = packed.len() / LANES;
    for word in 0..words {
        let mut block = [0; LANES];
        block.iter_mut().zip(&mut lines).for_each(|(row, line)| *row = line);
        transpose(&mut block);
        block.iter().enumerate().for_each(|(lane, &bits)| packed[lane * words + word] = bits as i64);
    }
}

/// Mirrors a square of bits by swapping its off-diagonal quarters, at each size from 32 down to 1.
fn transpose(block: &mut [u64; LANES]) {
    fn swap_quarters<const SIZE: usize>(block: &mut [u64; LANES]) {
        let low_halves = u64::MAX / ((1 << SIZE) + 1);
        for square in block.chunks_exact_mut(2 * SIZE) {
            let (upper, lower) = square.split_at_mut(SIZE);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let change = (*upper >> SIZE ^ *lower) & low_halves;
                *upper ^= change << SIZE;
                *lower ^= change;
            }
        }
    }
    swap_quarters::<32>(block);
    swap_quarters::<16>(block);
    swap_quarters::<8>(block);
    swap_quarters::<4>(block);
    swap_quarters::<2>(block);
    swap_quarters::<1>(block);
}
