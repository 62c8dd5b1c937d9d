//! Readers and writers, through the registry.

mod damage;
mod dialects;
mod mistakes;
mod round_trip;

use super::*;

fn parse(extension: &str, text: &str) -> Result<Spec, InputError> {
    read(&Source::new(format!("sample.{extension}"), text))
}

/// The initial states, and then each transition as `source input output target` between bars, in sorted order.
fn listing(machine: &Machine) -> Vec<String> {
    let (states, inputs, outputs) = (machine.states(), machine.inputs(), machine.outputs());
    let line = |t: crate::model::Transition| {
        [states.name(t.source), inputs.name(t.input), outputs.name(t.output), states.name(t.target)].join("|")
    };
    let mut starts: Vec<_> = machine.initial().iter().map(|&state| format!("->{}", states.name(state))).collect();
    let mut lines: Vec<_> = machine.transitions().map(line).collect();
    starts.sort();
    lines.sort();
    [starts, lines].concat()
}
