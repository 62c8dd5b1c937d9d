//! Collects named signals in any order, checks them, and sorts the gates into a [`Netlist`].

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::MAX_INPUT_BITS;
use super::netlist::{FlipFlop, Gate, Logic, Netlist};
use crate::text::{list, unknown};

/// A mistake in a netlist.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WiringError<'a> {
    /// The very slice that named the signal at fault, so that a reader can point to it.
    pub signal: Option<&'a str>,
    pub cause: String,
}

fn mistake<T>(signal: Option<&str>, cause: String) -> Result<T, WiringError<'_>> {
    Err(WiringError { signal, cause })
}

#[derive(Debug)]
enum Driver<'a> {
    Input,
    FlipFlop { next: &'a str, initial: bool },
    Gate { logic: Logic, operands: Vec<&'a str> },
}

#[derive(Debug, Default)]
pub struct Wiring<'a> {
    drivers: Vec<(&'a str, Driver<'a>)>,
    outputs: Vec<&'a str>,
}

type Signals<'a> = IndexMap<&'a str, Driver<'a>, FxBuildHasher>;

impl<'a> Wiring<'a> {
    pub fn input(&mut self, name: &'a str) {
        self.drivers.push((name, Driver::Input));
    }

    pub fn output(&mut self, name: &'a str) {
        self.outputs.push(name);
    }

    pub fn flip_flop(&mut self, name: &'a str, next: &'a str, initial: bool) {
        self.drivers.push((name, Driver::FlipFlop { next, initial }));
    }

    pub fn gate(&mut self, name: &'a str, logic: Logic, operands: Vec<&'a str>) {
        self.drivers.push((name, Driver::Gate { logic, operands }));
    }

    /// Takes the input `clock` out of the input vector. False if it is no input, or if logic reads it too.
    pub fn remove_clock(&mut self, clock: &str) -> bool {
        let reads_it = |(name, driver): &(&str, Driver)| match driver {
            Driver::Input => false,
            Driver::FlipFlop { next, .. } => *name == clock || *next == clock,
            Driver::Gate { operands, .. } => *name == clock || operands.contains(&clock),
        };
        if self.drivers.iter().any(reads_it) || self.outputs.contains(&clock) {
            return false;
        }
        self.drivers.retain(|(name, _)| *name != clock);
        true
    }

    pub fn build(self, name: &str) -> Result<Netlist, WiringError<'a>> {
        let mut signals = Signals::default();
        for (name, driver) in self.drivers {
            if signals.insert(name, driver).is_some() {
                return mistake(Some(name), format!("the signal `{name}` is defined twice"));
            }
        }
        let of_kind =
            |kind: fn(&Driver) -> bool| (0..signals.len()).filter(|&at| kind(&signals[at])).collect::<Vec<_>>();
        let mut order = of_kind(|driver| matches!(driver, Driver::Input));
        let input_bits = order.len();
        if let Some(&extra) = order.get(MAX_INPUT_BITS) {
            let cause = format!("the circuit has {input_bits} inputs, over the limit of {MAX_INPUT_BITS}");
            return mistake(Some(name_at(&signals, extra)), cause);
        }
        if input_bits == 0 || self.outputs.is_empty() {
            return mistake(None, "a circuit needs an input besides its clock, and an output".into());
        }
        order.extend(of_kind(|driver| matches!(driver, Driver::FlipFlop { .. })));
        let order = with_gates_sorted(&signals, order)?;

        let mut lines = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&signal, line)| lines[signal] = line);
        let line = |name: &&'a str| find(&signals, name).map(|signal| lines[signal]);
        let (mut flip_flops, mut gates) = (Vec::new(), Vec::new());
        for &signal in &order {
            match &signals[signal] {
                Driver::Input => {}
                Driver::FlipFlop { next, initial } => {
                    flip_flops.push(FlipFlop { next: line(next)?, initial: *initial })
                }
                Driver::Gate { logic, operands } => {
                    gates.push(Gate {
                        logic: logic.clone(),
                        operands: operands.iter().map(line).collect::<Result<_, _>>()?,
                    });
                }
            }
        }
        let outputs = self.outputs.iter().map(line).collect::<Result<_, _>>()?;
        let line_names = order.iter().map(|&signal| name_at(&signals, signal).to_owned()).collect();
        Ok(Netlist { name: name.to_owned(), line_names, input_bits, flip_flops, gates, outputs })
    }
}

fn name_at<'a>(signals: &Signals<'a>, signal: usize) -> &'a str {
    signals.keys()[signal]
}

fn find<'a>(signals: &Signals<'a>, name: &'a str) -> Result<usize, WiringError<'a>> {
    signals.get_index_of(name).map_or_else(|| mistake(Some(name), unknown("signal", name, signals.keys())), Ok)
}

/// `order`, followed by every gate after its operands: depth first, with a stack of its own for deep circuits.
fn with_gates_sorted<'a>(signals: &Signals<'a>, mut order: Vec<usize>) -> Result<Vec<usize>, WiringError<'a>> {
    let (mut placed, mut entered) = (vec![false; signals.len()], vec![false; signals.len()]);
    order.iter().for_each(|&signal| placed[signal] = true);
    let mut path: Vec<(usize, std::slice::Iter<&str>)> = Vec::new();
    for root in 0..signals.len() {
        let mut wanted = Some(root);
        loop {
            if let Some(signal) = wanted.take().filter(|&signal| !placed[signal])
                && let Driver::Gate { operands, .. } = &signals[signal]
            {
                if std::mem::replace(&mut entered[signal], true) {
                    let ring = path.iter().map(|(signal, _)| *signal).skip_while(|&other| other != signal);
                    let ring = list(ring.map(|signal| name_at(signals, signal)));
                    return mistake(
                        Some(name_at(signals, signal)),
                        format!("a loop with no flip-flop runs through {ring}"),
                    );
                }
                path.push((signal, operands.iter()));
            }
            let Some((signal, operands)) = path.last_mut() else { break };
            if let Some(operand) = operands.next() {
                wanted = Some(find(signals, operand)?);
            } else {
                placed[*signal] = true;
                order.push(*signal);
                path.pop();
            }
        }
    }
    Ok(order)
}
