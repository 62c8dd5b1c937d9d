//! Netlists in the `.bench` format of the ISCAS and ITC benchmarks.

use super::lines::{error_at, netlist, statements};
use crate::model::Spec;
use crate::model::circuit::{Function, Logic, Wiring};
use crate::source::{InputError, Source};
use crate::text::unknown;

/// Each gate's name and function, whether it inverts, and whether it takes exactly one operand.
const GATES: [(&str, Function, bool, bool); 10] = [
    ("AND", Function::And, false, false),
    ("NAND", Function::And, true, false),
    ("OR", Function::Or, false, false),
    ("NOR", Function::Or, true, false),
    ("XOR", Function::Xor, false, false),
    ("XNOR", Function::Xor, true, false),
    ("NOT", Function::And, true, true),
    ("INV", Function::And, true, true),
    ("BUF", Function::And, false, true),
    ("BUFF", Function::And, false, true),
];

pub fn read(source: &Source) -> Result<Spec, InputError> {
    let mut wiring = Wiring::default();
    for line in statements(&source.text) {
        let malformed = || error_at(source, line, "expected `INPUT(a)`, `OUTPUT(a)` or a gate such as `a = AND(b, c)`");
        let (target, kind, operands) = split(line).ok_or_else(malformed)?;
        let upper = kind.to_ascii_uppercase();
        match (target, upper.as_str(), &operands[..]) {
            (None, "INPUT", [_, ..]) => operands.iter().for_each(|name| wiring.input(name)),
            (None, "OUTPUT", [_, ..]) => operands.iter().for_each(|name| wiring.output(name)),
            (None, ..) => return Err(malformed()),
            (Some(target), "DFF", [next]) => wiring.flip_flop(target, next, false),
            (Some(_), "DFF", _) => return Err(error_at(source, line, "`DFF` takes one operand")),
            (Some(target), "VDD" | "GND", []) => {
                wiring.gate(target, Logic { inverted: upper == "GND", ..Logic::BUFFER }, operands);
            }
            (Some(target), ..) => {
                let known = || GATES.iter().map(|gate| gate.0).chain(["DFF"]);
                let gate = GATES.into_iter().find(|gate| gate.0 == upper);
                let (_, function, inverted, unary) =
                    gate.ok_or_else(|| error_at(source, kind, unknown("gate", kind, known())))?;
                if operands.is_empty() || unary && operands.len() > 1 {
                    let least = if unary { "" } else { "at least " };
                    return Err(error_at(source, line, format!("`{kind}` takes {least}one operand")));
                }
                wiring.gate(target, Logic { function, inverted }, operands);
            }
        }
    }
    netlist(source, wiring, Vec::new())
}

/// The parts of `target = KIND(operand, ..)`, in which the target and the brackets may be missing.
fn split(line: &str) -> Option<(Option<&str>, &str, Vec<&str>)> {
    let (target, call) = line.split_once('=').map_or((None, line), |(target, call)| (Some(target.trim()), call));
    let (kind, operands) = match call.split_once('(') {
        Some((kind, rest)) => (kind.trim(), rest.strip_suffix(')')?.split(',').map(str::trim).collect()),
        None => (call.trim(), Vec::new()),
    };
    let is_name = |name: &&str| !name.is_empty() && !name.contains(char::is_whitespace);
    let well_formed = target.iter().chain(&operands).chain([&kind]).all(is_name);
    well_formed.then_some((target, kind, operands))
}
