//! State tables in KISS2: rows of input cube, state, next state and output.

use std::fmt::Write;

use super::Unwritable;
use super::lines::{error_at, line_of, statements};
use crate::model::circuit::{Cube, CubeTable, MAX_CUBE_BITS, MAX_INPUT_BITS, Row};
use crate::model::{Behaviour, Machine, Names, Origin, OriginId, Spec, StateId};
use crate::source::{InputError, Source};
use crate::text::{count, list, unknown};

/// The names that stand for every state, or for no state in particular.
const ANY_STATE: [&str; 3] = ["*", "-", "ANY"];

pub fn read(source: &Source) -> Result<Spec, InputError> {
    read_part(source, &source.text)
}

/// Reads the table in `text`, which is a slice of the source.
pub(super) fn read_part<'a>(source: &'a Source, text: &'a str) -> Result<Spec, InputError> {
    let mut reader = Reader::default();
    let mut lines = statements(text);
    for line in lines.by_ref() {
        let words: Vec<&str> = line.split_whitespace().collect();
        match words[0].to_ascii_lowercase().as_str() {
            ".e" | ".end" | ".end_kiss" => break,
            keyword if keyword.starts_with('.') => reader.header(source, keyword, &words)?,
            _ => reader.row(source, line, &words)?,
        }
    }
    if let Some(row) = lines.find(|line| !line.starts_with('.')) {
        return Err(error_at(source, row, "this row comes after the end of the table"));
    }
    reader.finish(source)
}

/// A number from the header, with the word that gave it.
type Declared<'a> = Option<(usize, &'a str)>;

#[derive(Default)]
struct Reader<'a> {
    input_bits: Declared<'a>,
    output_bits: Declared<'a>,
    row_count: Declared<'a>,
    state_count: Declared<'a>,
    reset: Option<&'a str>,
    states: Names<StateId>,
    rows: Vec<Row>,
    origins: Vec<Origin>,
}

impl<'a> Reader<'a> {
    fn header(&mut self, source: &Source, keyword: &str, words: &[&'a str]) -> Result<(), InputError> {
        let repeated = || error_at(source, words[0], format!("`{keyword}` is already settled by an earlier line"));
        let (slot, range) = match (keyword, words) {
            (".i", _) => (&mut self.input_bits, 1..=MAX_INPUT_BITS),
            (".o", _) => (&mut self.output_bits, 1..=MAX_CUBE_BITS),
            (".p", _) => (&mut self.row_count, 0..=u32::MAX as usize),
            (".s", _) => (&mut self.state_count, 0..=u32::MAX as usize),
            (".r", [_, state]) => return self.reset.replace(state).map_or(Ok(()), |_| Err(repeated())),
            (".r", _) => return Err(error_at(source, words[0], "`.r` takes one state")),
            (".ilb" | ".ob" | ".model" | ".inputs" | ".outputs" | ".start_kiss" | ".code" | ".type", _) => {
                return Ok(());
            }
            _ => {
                return Err(error_at(
                    source,
                    words[0],
                    unknown("keyword", words[0], [".i", ".o", ".p", ".s", ".r", ".e"]),
                ));
            }
        };
        let word = words[words.len() - 1];
        let number =
            word.parse().ok().filter(|number| words.len() == 2 && range.contains(number)).ok_or_else(|| {
                error_at(source, word, format!("`{keyword}` takes a number from {} to {}", range.start(), range.end()))
            })?;
        slot.replace((number, word)).map_or(Ok(()), |_| Err(repeated()))
    }

    fn row(&mut self, source: &Source, line: &str, words: &[&'a str]) -> Result<(), InputError> {
        let &[input, from, to, output] = words else {
            let cause =
                format!("expected input, state, next state and output, but found {}", count(words.len(), "word"));
            return Err(error_at(source, line, cause));
        };
        let cube = |text: &'a str, declared: &mut Declared<'a>, limit: usize, kind: &str| {
            let (bits, _) = *declared.get_or_insert((text.len().min(limit), text));
            let cause = || format!("expected {}, each `0`, `1` or `-`", count(bits, &format!("{kind} bit")));
            Cube::parse(text, bits).ok_or_else(|| error_at(source, text, cause()))
        };
        let input = cube(input, &mut self.input_bits, MAX_INPUT_BITS, "input")?;
        let output = cube(output, &mut self.output_bits, MAX_CUBE_BITS, "output")?;
        let [from, target] = [from, to].map(|name| (!ANY_STATE.contains(&name)).then(|| self.states.intern(name)));
        self.rows.push(Row { input, source: from, target, output, origin: OriginId::new(self.origins.len()) });
        self.origins.push(source.origin(line_of(source, line)));
        Ok(())
    }

    fn finish(self, source: &Source) -> Result<Spec, InputError> {
        let (Some((input_bits, _)), Some((output_bits, _)), false) =
            (self.input_bits, self.output_bits, self.states.is_empty())
        else {
            return Err(InputError::in_file(&source.path, "the file holds no transitions"));
        };
        let initial = match self.reset {
            Some(name) => {
                let missing = || error_at(source, name, unknown("state", name, self.states.iter()));
                self.states.find(name).ok_or_else(missing)?
            }
            None => StateId(0),
        };
        let mut notes = Vec::new();
        for (declared, found, kind) in
            [(self.row_count, self.rows.len(), "row"), (self.state_count, self.states.len(), "state")]
        {
            let Some((number, word)) = declared.filter(|&(number, _)| number != found) else { continue };
            let mismatch = format!("the header promises {}, and the table has {found}", count(number, kind));
            if kind == "row" && found < number {
                return Err(error_at(source, word, mismatch).hint("if the file is whole, correct or delete this line"));
            }
            notes.push(mismatch);
        }
        let table =
            CubeTable::new(&source.stem(), (input_bits, output_bits), (self.states, initial), self.rows, self.origins)
                .ok_or_else(|| {
                    InputError::in_file(&source.path, "the rows overlap in too many ways to be told apart")
                })?;
        if let Some(rows) = table.first_choice() {
            let lines = list(rows.iter().map(|row| table.origins()[row.index()].line)).replace('`', "");
            notes.push(format!("the rows on lines {lines} overlap and disagree, so each of them is allowed"));
        }
        let mut spec = Spec::new(table);
        spec.notes = notes;
        Ok(spec)
    }
}

pub(super) fn write(machine: &Machine) -> Result<String, Unwritable> {
    let bits = |kind: &str, names: Vec<&str>, limit: usize| {
        let bits = names.first().map_or(1, |name| name.len().clamp(1, limit));
        match names.iter().find(|name| Cube::parse_vector(name, bits).is_none()) {
            Some(name) => {
                Err(Unwritable::name("KISS2", kind, name, &format!("{kind}s are strings of bits, all as long")))
            }
            None => Ok(bits),
        }
    };
    let (inputs, outputs, states) = (machine.inputs(), machine.outputs(), machine.states());
    let bits = (
        bits("input", inputs.iter().collect(), MAX_INPUT_BITS)?,
        bits("output", outputs.iter().collect(), MAX_CUBE_BITS)?,
    );
    let is_word =
        |name: &str| !name.is_empty() && !name.contains(|c: char| c.is_whitespace() || c.is_control() || c == '#');
    if let Some(name) = states.iter().find(|name| !is_word(name) || ANY_STATE.contains(name)) {
        return Err(Unwritable::name(
            "KISS2",
            "state",
            name,
            "a state is one word with no `#`, and not `*`, `-` or `ANY`",
        ));
    }
    let initial = super::only_initial("KISS2", machine)?;
    let rows = machine.transitions().map(|t| {
        format!(
            "{} {} {} {}",
            inputs.name(t.input),
            states.name(t.source),
            states.name(t.target),
            outputs.name(t.output)
        )
    });
    Ok(text(bits, states.len(), states.name(initial), rows.collect()))
}

/// Writes the rows as they are, without expanding their cubes.
pub fn write_cubes(table: &CubeTable) -> String {
    let (states, (input_bits, output_bits)) = (table.states(), table.bits());
    let name = |state: Option<StateId>| state.map_or(CubeTable::UNSPECIFIED, |state| states.name(state));
    let rows = table.rows().iter().map(|row| {
        format!(
            "{} {} {} {}",
            row.input.text(input_bits),
            name(row.source),
            name(row.target),
            row.output.text(output_bits)
        )
    });
    let named = states.iter().filter(|name| *name != CubeTable::UNSPECIFIED).count();
    text(table.bits(), named, states.name(table.initial()), rows.collect())
}

fn text((input_bits, output_bits): (usize, usize), states: usize, reset: &str, rows: Vec<String>) -> String {
    let mut text = format!(".i {input_bits}\n.o {output_bits}\n.p {}\n.s {states}\n.r {reset}\n", rows.len());
    for row in rows {
        let _ = writeln!(text, "{row}");
    }
    text + ".e\n"
}
