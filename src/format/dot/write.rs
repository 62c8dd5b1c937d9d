//! A machine as DOT, one edge a line, in the form that model learners write.

use std::fmt::Write;

use super::label::split_list;
use crate::format::Unwritable;
use crate::model::{Behaviour, Machine};

pub(in crate::format) fn write(machine: &Machine) -> Result<String, Unwritable> {
    let states = spell("state", machine.states().iter(), identifier)?;
    let inputs = spell("input", machine.inputs().iter(), |name| {
        symbol(name, if split_list(name, &[',', ';', '|']).len() > 1 || name.contains('\\') { "/,;|" } else { "/" })
    })?;
    let outputs = spell("output", machine.outputs().iter(), |name| symbol(name, "/"))?;
    if inputs.iter().any(String::is_empty) {
        return Err(Unwritable::name("DOT", "input", "", "its name is empty"));
    }

    let mut text = format!("digraph {} {{\n  node [shape=circle];\n", identifier(machine.name()));
    for state in &states {
        let _ = writeln!(text, "  {state};");
    }
    let markers = (0..).map(|number| format!("__start{number}")).filter(|name| machine.states().find(name).is_none());
    for (state, marker) in machine.initial().iter().zip(markers) {
        let _ = writeln!(text, "  {marker} [label=\"\" shape=none];\n  {marker} -> {};", states[state.index()]);
    }
    for t in machine.transitions() {
        let (source, target) = (&states[t.source.index()], &states[t.target.index()]);
        let (input, output) = (&inputs[t.input.index()], &outputs[t.output.index()]);
        let _ = writeln!(text, "  {source} -> {target} [label=\"{input} / {output}\"];");
    }
    Ok(text + "}\n")
}

fn spell<'a>(
    kind: &str,
    names: impl Iterator<Item = &'a str>,
    spelling: impl Fn(&str) -> String,
) -> Result<Vec<String>, Unwritable> {
    let odd_space = |c: char| c.is_whitespace() && c != ' ';
    let spell_one = |name: &str| {
        if name.contains(['\n', '\r', '\0']) || name.starts_with(odd_space) || name.ends_with(odd_space) {
            let why = "it holds a line break, or begins or ends with a blank other than a space";
            return Err(Unwritable::name("DOT", kind, name, why));
        }
        Ok(spelling(name))
    };
    names.map(spell_one).collect()
}

fn identifier(name: &str) -> String {
    let is_keyword = ["node", "edge", "graph", "digraph", "subgraph", "strict"].contains(&&*name.to_lowercase());
    let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_word && !is_keyword { name.to_owned() } else { format!("\"{}\"", symbol(name, "")) }
}

/// `name` with a backslash before each of `separators`, and before a space that would be trimmed.
fn symbol(name: &str, separators: &str) -> String {
    let mut text = String::new();
    for (at, c) in name.char_indices() {
        if matches!(c, '\\' | '"') || separators.contains(c) || c == ' ' && (at == 0 || at + 1 == name.len()) {
            text.push('\\');
        }
        text.push(c);
    }
    text
}
