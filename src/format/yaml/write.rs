//! A machine as YAML, one transition to a line.

use std::borrow::Cow;
use std::fmt::Write;

use crate::model::{Behaviour, Machine, Paths, Suspect};

/// Every name survives, and so do unused states and inputs, requirements and suspicions.
pub fn write(machine: &Machine) -> String {
    let state = |id| quoted(machine.states().name(id));
    let mut text = format!("name: {}\n", quoted(machine.name()));
    let _ = match machine.initial() {
        [only] => writeln!(text, "initial: {}", state(*only)),
        all => writeln!(text, "initial: [{}]", all.iter().map(|&id| state(id)).collect::<Vec<_>>().join(", ")),
    };
    // Once declared, a state may have no transition at all, and may be called `*`.
    let all_reached = Paths::from(machine, machine.initial()).reached().len() == machine.states().len();
    let ends = machine.states().ids().any(|id| machine.moves_from(id).is_empty());
    if !all_reached || ends || machine.states().find("*").is_some() {
        let _ = writeln!(text, "states: [{}]", machine.states().ids().map(state).collect::<Vec<_>>().join(", "));
    }
    if !machine.is_complete() {
        let inputs: Vec<_> = machine.inputs().iter().map(|name| format!("{}: {{}}", quoted(name))).collect();
        let _ = writeln!(text, "inputs: {{{}}}", inputs.join(", "));
    }
    text += if machine.transition_count() == 0 { "transitions: []\n" } else { "transitions:\n" };
    for transition in machine.transitions() {
        let (from, to) = (state(transition.source), state(transition.target));
        let input = quoted(machine.inputs().name(transition.input));
        let output = machine.outputs().name(transition.output).replace('{', "{{").replace('}', "}}");
        let _ = write!(text, "  - {{from: {from}, input: {input}, output: {}, to: {to}", quoted(&output));
        let origin = machine.origin(transition.origin);
        if let Some(requirement) = origin.and_then(|origin| origin.requirement.as_ref()) {
            let _ = write!(text, ", requirement: {}", quoted(requirement));
        }
        text += match origin.map(|origin| origin.suspect).unwrap_or_default() {
            Suspect { output: true, target: true } => ", suspect: both}\n",
            Suspect { output: true, target: false } => ", suspect: output}\n",
            Suspect { output: false, target: true } => ", suspect: target}\n",
            Suspect { output: false, target: false } => "}\n",
        };
    }
    text
}

/// `name` as a scalar that any YAML reader takes for the same text.
fn quoted(name: &str) -> Cow<'_, str> {
    const GUESSED: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c));
    if is_word && !GUESSED.iter().any(|word| word.eq_ignore_ascii_case(name)) {
        return name.into();
    }
    let escaped = name.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        '\0'..' ' | '\x7f'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(c))
        }
        _ => c.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>()).into()
}
