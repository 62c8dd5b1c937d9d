//! New names for a machine, where a format holds only numbers or bits.

use std::fmt::Write;

use crate::model::{Builder, Id, Machine, Names};
use crate::text::printable;

/// The names that a format takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codes {
    Numbers,
    /// Inputs and outputs in binary, and states as `s0`, `s1` and so on.
    Bits,
}

/// The machine with each name replaced by its number, and a legend: lines of kind, code and name, between tabs.
pub fn encode(machine: &Machine, codes: Codes) -> (Machine, String) {
    let (mut builder, mut legend) = (Builder::copy_of(machine), String::new());
    let symbol = |count: usize| {
        let bits = count.next_power_of_two().ilog2() as usize;
        move |number: usize| if codes == Codes::Bits { format!("{number:0bits$b}") } else { number.to_string() }
    };
    let prefix = if codes == Codes::Bits { "s" } else { "" };
    builder.states = rename("state", machine.states(), |number| format!("{prefix}{number}"), &mut legend);
    builder.signature().inputs = rename("input", machine.inputs(), symbol(machine.inputs().len()), &mut legend);
    builder.signature().outputs = rename("output", machine.outputs(), symbol(machine.outputs().len()), &mut legend);
    (builder.build(), legend)
}

fn rename<I: Id + Default>(
    kind: &str,
    names: &Names<I>,
    code: impl Fn(usize) -> String,
    legend: &mut String,
) -> Names<I> {
    let mut renamed = Names::default();
    for (number, name) in names.iter().enumerate() {
        let code = code(number);
        renamed.intern(&code);
        let _ = writeln!(legend, "{kind}\t{code}\t{}", printable(name));
    }
    renamed
}
