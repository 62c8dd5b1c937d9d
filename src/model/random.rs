//! Seeded random machines and faulty copies of them, for scoring, benchmarks and tests.

use fastrand::Rng;

use super::{Builder, InputId, Machine, OriginId, OutputId, StateId, Transition};

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub states: usize,
    pub inputs: usize,
    pub outputs: usize,
    /// The share of cells with a second move.
    pub choice: f64,
    /// The share of cells left undefined.
    pub holes: f64,
    pub observable: bool,
}

impl Shape {
    /// Complete and deterministic.
    pub fn new(states: usize, inputs: usize, outputs: usize) -> Self {
        Self { states, inputs, outputs, choice: 0.0, holes: 0.0, observable: true }
    }
}

/// A strongly connected machine, not always minimal, with states `s0`.., inputs `i0`.. and outputs `o0`...
pub fn machine(rng: &mut Rng, shape: Shape) -> Machine {
    let mut builder = Builder::new("random");
    for input in 0..shape.inputs {
        builder.signature().inputs.intern(&format!("i{input}"));
    }
    for output in 0..shape.outputs {
        builder.signature().outputs.intern(&format!("o{output}"));
    }
    for state in 0..shape.states {
        let source = builder.add_state(&format!("s{state}"));
        let onward = rng.usize(..shape.inputs);
        for input in 0..shape.inputs {
            let mut add = |output: usize, target: usize| {
                let (input, output, target) = (InputId::new(input), OutputId::new(output), StateId::new(target));
                builder.transitions.push(Transition { source, input, output, target, origin: OriginId::NONE });
            };
            let output = rng.usize(..shape.outputs);
            if input == onward {
                add(output, (state + 1) % shape.states);
            } else if rng.f64() >= shape.holes {
                add(output, rng.usize(..shape.states));
            } else {
                continue;
            }
            let least_shift = usize::from(shape.observable);
            if rng.f64() < shape.choice && least_shift < shape.outputs {
                add((output + rng.usize(least_shift..shape.outputs)) % shape.outputs, rng.usize(..shape.states));
            }
        }
    }
    builder.build()
}

/// A complete deterministic machine that makes one of `spec`'s choices in each cell, and any where it has none.
pub fn implementation(rng: &mut Rng, spec: &Machine) -> Machine {
    let mut builder = Builder::copy_of(spec);
    builder.initial = vec![spec.initial()[rng.usize(..spec.initial().len())]];
    builder.transitions.clear();
    for source in spec.states().ids() {
        for input in spec.inputs().ids() {
            let allowed: Vec<Transition> = spec.transitions_on(source, input).collect();
            builder.transitions.push(rng.choice(allowed).unwrap_or_else(|| Transition {
                source,
                input,
                output: OutputId::new(rng.usize(..spec.outputs().len())),
                target: StateId::new(rng.usize(..spec.states().len())),
                origin: OriginId::NONE,
            }));
        }
    }
    builder.build()
}

/// A copy of complete deterministic `original` with one transition changed, behind a chain of `extra`
/// states that imitate others. The change may make no difference.
pub fn mutant(rng: &mut Rng, original: &Machine, extra: usize) -> Machine {
    let mut builder = Builder::copy_of(original);
    let width = original.inputs().len();
    let mut cell = rng.usize(..builder.transitions.len());
    for _ in 0..extra {
        let source = builder.add_state("extra");
        let imitated = std::mem::replace(&mut builder.transitions[cell].target, source).index();
        for copied in imitated * width..(imitated + 1) * width {
            builder.transitions.push(Transition { source, ..builder.transitions[copied] });
        }
        cell = source.index() * width + rng.usize(..width);
    }
    if rng.u8(..6) == 0 {
        builder.transitions[cell].output = OutputId::new(rng.usize(..original.outputs().len()));
    } else {
        builder.transitions[cell].target = StateId::new(rng.usize(..builder.states.len()));
    }
    builder.build()
}
