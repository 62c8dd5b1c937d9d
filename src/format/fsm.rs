//! `.fsm` tables: rows of four numbers, for state, input, output and next state. The first row's state is initial.

use std::fmt::Write;

use super::lines::{error_at, line_of, statements};
use super::{Unwritable, finish, only_initial};
use crate::model::{Builder, Machine, Spec};
use crate::source::{InputError, Source};

pub fn read(source: &Source) -> Result<Spec, InputError> {
    let mut builder = Builder::new(&source.stem());
    for line in statements(&source.text) {
        let mut words = line.split_whitespace().map(number);
        let [Some(Some(from)), Some(Some(input)), Some(Some(output)), Some(Some(to)), None] =
            std::array::from_fn(|_| words.next())
        else {
            return Err(error_at(source, line, "expected four numbers: state, input, output and next state"));
        };
        let origin = builder.add_origin(source.origin(line_of(source, line)));
        builder.add(from, input, output, to, origin);
    }
    finish(source, builder, Vec::new())
}

/// `word` without leading zeros, if it is a number.
fn number(word: &str) -> Option<&str> {
    let is_number = !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| &word[word.find(|digit| digit != '0').unwrap_or(word.len() - 1)..])
}

pub(super) fn write(machine: &Machine) -> Result<String, Unwritable> {
    let (states, inputs, outputs) = (machine.states(), machine.inputs(), machine.outputs());
    let names = states.iter().map(|name| ("state", name)).chain(inputs.iter().map(|name| ("input", name)));
    let mut names = names.chain(outputs.iter().map(|name| ("output", name)));
    if let Some((kind, name)) = names.find(|&(_, name)| number(name) != Some(name)) {
        return Err(Unwritable::name("an .fsm table", kind, name, "its names are numbers, with no leading zeros"));
    }
    let initial = only_initial("an .fsm table", machine)?;
    if machine.moves_from(initial).is_empty() {
        return Err(Unwritable::new("an .fsm table cannot start in a state that has no transitions"));
    }
    let mut text = String::new();
    for t in machine.transitions_from(initial).chain(machine.transitions().filter(|t| t.source != initial)) {
        let (source, target) = (states.name(t.source), states.name(t.target));
        let _ = writeln!(text, "{source} {} {} {target}", inputs.name(t.input), outputs.name(t.output));
    }
    Ok(text)
}
