//! Flat netlists in the Berkeley Logic Interchange Format.

use super::kiss2;
use super::lines::{error_at, netlist, statements};
use crate::model::Spec;
use crate::model::circuit::{Function, Logic, Wiring};
use crate::source::{InputError, Source};
use crate::text::{count, list, unknown};

const KEYWORDS: [&str; 7] = [".model", ".inputs", ".outputs", ".names", ".latch", ".clock", ".end"];

/// Beginnings of the keywords for delays, areas, annotations and state codes, which do not bear on behaviour.
const IGNORED: [&str; 15] = [
    ".area",
    ".attr",
    ".clock",
    ".cname",
    ".code",
    ".cycle",
    ".default_",
    ".delay",
    ".input_",
    ".latch_order",
    ".max_input_load",
    ".output_",
    ".param",
    ".wire",
    ".blackbox",
];

/// The words of one line, and of those that a backslash joins to it. Never empty.
type Statement<'a> = Vec<&'a str>;

struct Reader<'a> {
    source: &'a Source,
    wiring: Wiring<'a>,
    /// The edge and the signal that clock the latches.
    clock: Option<(&'a str, &'a str)>,
    uninitialised: Vec<&'a str>,
}

pub fn read(source: &Source) -> Result<Spec, InputError> {
    let mut reader = Reader { source, wiring: Wiring::default(), clock: None, uninitialised: Vec::new() };
    let mut lines = joined(&source.text).peekable();
    let (mut notes, mut state_table, mut has_logic, mut has_model) = (Vec::new(), None, false, false);
    while let Some(words) = lines.next() {
        let (keyword, rest) = (words[0], &words[1..]);
        let lower = keyword.to_ascii_lowercase();
        has_logic |= matches!(lower.as_str(), ".names" | ".latch");
        match (lower.as_str(), rest) {
            (".model", _) if !std::mem::replace(&mut has_model, true) => {}
            (".end" | ".model", _) => {
                if lower == ".model" || lines.peek().is_some() {
                    notes.push("only the first model of the file is read".to_owned());
                }
                break;
            }
            (".exdc", _) => {
                notes.push(
                    "the don't-care conditions after `.exdc` are not read: outputs are checked there too".to_owned(),
                );
                break;
            }
            (".inputs", _) => rest.iter().for_each(|name| reader.wiring.input(name)),
            (".outputs", _) => rest.iter().for_each(|name| reader.wiring.output(name)),
            (".names", [operands @ .., name]) => {
                let rows = std::iter::from_fn(|| lines.next_if(|words| !words[0].starts_with('.')));
                let logic = reader.cover(operands.len(), rows)?;
                reader.wiring.gate(name, logic, operands.to_vec());
            }
            (".conn", [from, to]) => reader.wiring.gate(to, Logic::BUFFER, vec![from]),
            (".latch", [next, name, options @ ..]) => reader.latch(name, next, options)?,
            (".names" | ".conn" | ".latch", _) => {
                return Err(error_at(source, keyword, format!("`{keyword}` lacks signals")));
            }
            (".start_kiss", _) => {
                let end = lines.find(|words| words[0].eq_ignore_ascii_case(".end_kiss"));
                let end = end.ok_or_else(|| error_at(source, keyword, "this state table has no `.end_kiss`"))?;
                state_table = Some(&source.text[source.span_of(keyword).end..source.span_of(end[0]).start]);
            }
            (".subckt" | ".gate" | ".mlatch" | ".search", _) => {
                return Err(error_at(source, keyword, format!("`{keyword}` needs a model or library from elsewhere"))
                    .hint(
                        "flatten the design to `.names` and `.latch`; in Yosys, `synth -flatten; dffunmap; write_blif`",
                    ));
            }
            _ if IGNORED.iter().any(|ignored| lower.starts_with(ignored)) => {}
            _ => return Err(error_at(source, keyword, unknown("keyword", keyword, KEYWORDS))),
        }
    }
    match state_table {
        Some(table) if !has_logic => return kiss2::read_part(source, table),
        Some(_) => notes.push("the gates are read, and the state table after `.start_kiss` is not".to_owned()),
        None => {}
    }
    reader.finish(notes)
}

fn joined(text: &str) -> impl Iterator<Item = Statement<'_>> {
    let mut lines = statements(text);
    std::iter::from_fn(move || {
        let mut words = Vec::new();
        for line in lines.by_ref() {
            words.extend(line.trim_end_matches('\\').split_whitespace());
            if !line.ends_with('\\') {
                break;
            }
        }
        (!words.is_empty()).then_some(words)
    })
}

impl<'a> Reader<'a> {
    fn cover(&self, width: usize, rows: impl Iterator<Item = Statement<'a>>) -> Result<Logic, InputError> {
        let (mut products, mut inverted) = (Vec::new(), None);
        for row in rows {
            let (value, pattern) = (row[row.len() - 1], row[..row.len() - 1].concat());
            if pattern.len() != width || pattern.contains(|c| !"01-".contains(c)) || !matches!(value, "0" | "1") {
                let cause = format!("expected {} of `0`, `1` or `-`, and then `0` or `1`", count(width, "character"));
                return Err(error_at(self.source, row[0], cause));
            }
            if *inverted.get_or_insert(value == "0") != (value == "0") {
                return Err(error_at(self.source, value, "the rows of one `.names` must all end in 1, or all in 0"));
            }
            let tested = pattern.bytes().enumerate().filter(|&(_, byte)| byte != b'-');
            products.push(tested.map(|(at, byte)| (at, byte == b'1')).collect());
        }
        Ok(Logic { function: Function::Cover(products), inverted: inverted == Some(true) })
    }

    fn latch(&mut self, name: &'a str, next: &'a str, options: &[&'a str]) -> Result<(), InputError> {
        let (clock, initial) = options.split_at(if options.len() >= 2 { 2 } else { 0 });
        if let &[edge, signal] = clock {
            if !edge.eq_ignore_ascii_case("re") && !edge.eq_ignore_ascii_case("fe") {
                return Err(error_at(self.source, edge, "only latches on a clock edge, `re` or `fe`, make a machine"));
            }
            if signal != "NIL" && *self.clock.get_or_insert((edge, signal)) != (edge, signal) {
                return Err(error_at(self.source, signal, "all latches must share one edge of one clock"));
            }
        }
        match initial {
            ["0" | "1"] => {}
            [] | ["2" | "3"] => self.uninitialised.push(name),
            [.., last] => return Err(error_at(self.source, last, "expected an initial value: 0, 1, 2 or 3")),
        }
        self.wiring.flip_flop(name, next, initial == ["1"]);
        Ok(())
    }

    fn finish(mut self, mut notes: Vec<String>) -> Result<Spec, InputError> {
        if let Some((_, clock)) = self.clock {
            if !self.wiring.remove_clock(clock) {
                return Err(error_at(self.source, clock, format!("the clock `{clock}` is driven or read by logic")));
            }
            notes.push(format!("`{clock}` is the clock: each step is one cycle, and it is no bit of the input"));
        }
        if !self.uninitialised.is_empty() {
            notes.push(format!("taken to start at 0, for want of an initial value: {}", list(&self.uninitialised)));
        }
        netlist(self.source, self.wiring, notes)
    }
}
