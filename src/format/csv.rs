//! State tables as a spreadsheet saves them: a row for each transition, or a grid of states against inputs.

use ::csv::{ReaderBuilder, StringRecord};
use rustc_hash::{FxHashMap, FxHashSet};

use super::finish;
use crate::model::{Builder, Origin, Spec};
use crate::source::{InputError, Source};
use crate::text::{did_you_mean, list, unknown};

/// How many rows of titles may stand above the headings.
const MAX_TITLE_ROWS: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Column {
    From,
    Input,
    Output,
    To,
    Requirement,
}

/// The headings of each column, in lower case and with letters only. The first is the one that messages use.
const HEADINGS: [(Column, &[&str]); 5] = [
    (Column::From, &["from", "state", "states", "source", "fromstate", "sourcestate", "currentstate", "presentstate"]),
    (Column::Input, &["input", "inputs", "event", "trigger", "stimulus", "in"]),
    (Column::Output, &["output", "outputs", "response", "action", "expectedoutput", "out"]),
    (Column::To, &["to", "next", "target", "nextstate", "tostate", "targetstate", "newstate", "destination"]),
    (Column::Requirement, &["requirement"]),
];

/// What the corner of a grid may say, besides the headings of [`Column::From`].
const CORNERS: [&str; 5] = ["stateinput", "stateevent", "statesinputs", "inputstate", "eventstate"];

/// What a cell holds where an input is undefined.
const DASHES: [&str; 3] = ["-", "–", "—"];

const REMARKS: [&str; 7] = ["note", "notes", "comment", "comments", "remark", "remarks", "description"];

fn letters(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn column(heading: &str) -> Option<Column> {
    let heading = letters(heading);
    HEADINGS.iter().find(|(_, names)| names.contains(&heading.as_str())).map(|&(column, _)| column)
}

struct Row {
    cells: StringRecord,
    line: u32,
}

impl Row {
    fn cell(&self, at: usize) -> &str {
        self.cells.get(at).unwrap_or_default().trim()
    }

    fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        (0..self.cells.len()).map(|at| (at, self.cell(at))).filter(|(_, cell)| !cell.is_empty())
    }

    fn find(&self, wanted: Column) -> Option<usize> {
        self.filled().find(|(_, heading)| column(heading) == Some(wanted)).map(|(at, _)| at)
    }

    /// The column of states, if this is a row of headings that names it.
    fn named_states(&self) -> Option<usize> {
        let corner = || self.filled().next().filter(|(_, cell)| CORNERS.contains(&&*letters(cell))).map(|(at, _)| at);
        self.find(Column::From).or_else(corner).filter(|_| self.filled().count() > 1)
    }

    /// The column of states, if this row heads a grid whose corner is blank and whose first row is `below`.
    fn blank_corner(&self, below: &Row) -> Option<usize> {
        let (states, _) = below.filled().next()?;
        (states + 1 == self.filled().next()?.0 && below.filled().any(|(at, cell)| at > states && cell.contains('/')))
            .then_some(states)
    }
}

/// The rows that hold something.
fn rows(source: &Source, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter);
    let records = builder.from_reader(source.text.as_bytes()).into_records();
    // Text that is already UTF-8 and may be ragged gives the reader nothing to refuse.
    let rows = records.map_while(Result::ok).map(|cells| {
        let start = cells.position().map_or(0, |position| position.byte() as usize);
        let blank = source.text.as_bytes()[start..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        Row { cells, line: source.line_at(start + blank) }
    });
    rows.filter(|row| row.filled().next().is_some())
}

/// The delimiter, the position of the row of headings, and the column of states.
fn find_headings(source: &Source) -> Option<(u8, usize, usize)> {
    let tops = b",;\t|".map(|delimiter| (delimiter, rows(source, delimiter).take(MAX_TITLE_ROWS).collect::<Vec<_>>()));
    let candidates = tops.iter().flat_map(|(delimiter, top)| {
        top.iter().enumerate().filter_map(move |(at, row)| {
            let states = row.named_states().or_else(|| row.blank_corner(top.get(at + 1)?))?;
            Some((at, std::cmp::Reverse(row.filled().count()), *delimiter, states))
        })
    });
    candidates.min().map(|(at, _, delimiter, states)| (delimiter, at, states))
}

pub fn read(source: &Source) -> Result<Spec, InputError> {
    let (delimiter, position, states) = find_headings(source).ok_or_else(|| {
        InputError::in_file(&source.path, "no row of headings was found").hint(
            "head the columns `from`, `input`, `output` and `to`; or head one `state`, and the others with inputs",
        )
    })?;
    let mut rows = rows(source, delimiter).skip(position);
    let headings = rows.next().expect("the row was found before");
    let rows = rows.filter(|row| !row.filled().eq(headings.filled()));
    let mut table = Table { source, headings: &headings, builder: Builder::new(&source.stem()), notes: Vec::new() };
    if headings.find(Column::Input).or(headings.find(Column::To)).is_some() {
        table.read_list(rows)?;
    } else {
        table.read_grid(states, rows.collect())?;
    }
    table.note_slips();
    finish(source, table.builder, table.notes)
}

struct Table<'a> {
    source: &'a Source,
    headings: &'a Row,
    builder: Builder,
    notes: Vec<String>,
}

impl Table<'_> {
    fn error(&self, row: &Row, cause: impl Into<String>) -> InputError {
        self.source.error_on_line(row.line, cause)
    }

    /// A cell under no heading usually means that an unquoted delimiter has shifted the row.
    fn check_shape(&self, row: &Row) -> Result<(), InputError> {
        let headed = |at: usize| {
            !self.headings.cell(at).is_empty() || at < self.headings.filled().next().map_or(0, |first| first.0)
        };
        match row.filled().find(|&(at, _)| !headed(at)) {
            Some((_, cell)) => Err(self.error(row, format!("`{cell}` stands in a column that has no heading"))),
            None => Ok(()),
        }
    }

    /// The state that `cell` names. An arrow before the name marks it as initial.
    fn state<'c>(&mut self, cell: &'c str) -> &'c str {
        let marked = ["->", "→"].iter().find_map(|arrow| cell.strip_prefix(arrow));
        let name = marked.unwrap_or(cell).trim();
        let state = self.builder.states.intern(name);
        self.builder.initial.extend(marked.map(|_| state));
        name
    }

    fn add(&mut self, row: &Row, names: [&str; 4], requirement: &str) -> Result<(), InputError> {
        if let Some(name) = names.iter().find(|name| name.contains(['\n', '\r'])) {
            return Err(self.error(row, format!("the name `{name}` holds a line break")).hint("is a quote left open?"));
        }
        let requirement = (!requirement.is_empty()).then(|| requirement.into());
        let origin = self.builder.add_origin(Origin { requirement, ..self.source.origin(row.line) });
        let [from, input, output, to] = names;
        self.builder.add(from, input, output, to, origin);
        Ok(())
    }

    fn list_column(&self, wanted: Column) -> Result<usize, InputError> {
        let names = HEADINGS[wanted as usize].1;
        let mut found = self.headings.filled().filter(|(_, heading)| column(heading) == Some(wanted));
        match (found.next(), found.next()) {
            (Some((at, _)), None) => Ok(at),
            (Some((_, one)), Some((_, other))) => {
                Err(self.error(self.headings, format!("both `{one}` and `{other}` head the column `{}`", names[0])))
            }
            (None, _) => {
                let strays = self.headings.filled().filter(|(_, heading)| column(heading).is_none());
                let hint = strays
                    .filter_map(|(_, stray)| Some(format!("for `{stray}`, {}", did_you_mean(stray, names)?)))
                    .next();
                Err(self.error(self.headings, format!("no column is headed `{}`", names[0])).maybe_hint(hint))
            }
        }
    }

    fn read_list(&mut self, rows: impl Iterator<Item = Row>) -> Result<(), InputError> {
        let [from, input, output, to] =
            [Column::From, Column::Input, Column::Output, Column::To].map(|c| self.list_column(c));
        let (columns, requirement) = ([from?, input?, output?, to?], self.headings.find(Column::Requirement));
        let unread: Vec<_> =
            self.headings.filled().map(|(_, cell)| cell).filter(|cell| column(cell).is_none()).collect();
        if let Some(guard) =
            unread.iter().find(|heading| ["guard", "condition", "update"].contains(&&*letters(heading)))
        {
            let cause = format!("a table has no variables, so the column `{guard}` cannot be honoured");
            return Err(self
                .error(self.headings, cause)
                .hint("write the machine in YAML, or rename the column to skip it"));
        }
        self.note_unread(unread);
        let mut above = String::new();
        for row in rows {
            self.check_shape(&row)?;
            let mut names = columns.map(|at| row.cell(at));
            // Cells that are merged in the spreadsheet are saved as blanks below the first.
            if !names[0].is_empty() {
                above = self.state(names[0]).to_owned();
            }
            names[0] = &above;
            if let Some(blank) = names.iter().position(|name| name.is_empty()) {
                return Err(
                    self.error(&row, format!("the cell under `{}` is empty", self.headings.cell(columns[blank])))
                );
            }
            let [from, _, output, to] = names;
            if DASHES.contains(&output) && DASHES.contains(&to) {
                continue;
            } else if let Some(mark) = [from, to].into_iter().find(|name| *name == "*" || DASHES.contains(name)) {
                let hint = "write a row for each state, with its next state; dashes for both output and next state \
                            leave an input undefined";
                return Err(self.error(&row, format!("`{mark}` is not the name of a state")).hint(hint));
            }
            self.add(&row, names, requirement.map_or("", |at| row.cell(at)))?;
        }
        Ok(())
    }

    /// Each cell holds `next / output`, or just `next` if a column gives the output of each state.
    fn read_grid(&mut self, states: usize, rows: Vec<Row>) -> Result<(), InputError> {
        let holds_slash = |at: usize| rows.iter().any(|row| row.cell(at).contains('/'));
        let headings = self.headings;
        // In a grid of `next / output`, such a heading is the name of an input.
        let moore_column =
            headings.find(Column::Output).filter(|_| headings.filled().filter(|&(at, _)| holds_slash(at)).count() < 2);
        let is_remark = |&(at, heading): &(usize, &str)| REMARKS.contains(&&*letters(heading)) && !holds_slash(at);
        let others = headings.filled().filter(|&(at, _)| at != states && Some(at) != moore_column);
        let (remarks, inputs): (Vec<_>, Vec<_>) = others.partition(is_remark);
        self.note_unread(remarks.into_iter().map(|(_, heading)| heading).collect());

        let (mut names, mut state_outputs) = (Vec::new(), Vec::new());
        for row in &rows {
            self.check_shape(row)?;
            if row.cell(states).is_empty() {
                return Err(self.error(row, "this row names no state"));
            }
            names.push(self.state(row.cell(states)));
            state_outputs.resize(self.builder.states.len(), moore_column.map(|at| row.cell(at)));
        }
        let form = format!("a cell holds the next state{}", moore_column.map_or(", `/` and the output", |_| ""));
        for (row, from) in rows.iter().zip(names) {
            let entries =
                inputs.iter().flat_map(|&(at, input)| row.cell(at).lines().map(move |entry| (input, entry.trim())));
            for (input, entry) in entries.filter(|(_, entry)| !entry.is_empty() && !DASHES.contains(entry)) {
                let (to, output) = entry.split_once('/').filter(|_| moore_column.is_none()).unwrap_or((entry, ""));
                let Some(target) = self.builder.states.find(to.trim()) else {
                    return Err(self.error(row, unknown("state", to.trim(), self.builder.states.iter())).hint(form));
                };
                let output = state_outputs[target.index()].unwrap_or(output.trim());
                if output.is_empty() {
                    return Err(self.error(row, format!("`{entry}` has no output")).hint(form));
                }
                self.add(row, [from, input, output, to.trim()], "")?;
            }
        }
        Ok(())
    }

    fn note_unread(&mut self, headings: Vec<&str>) {
        self.notes.extend((!headings.is_empty()).then(|| format!("these columns are not read: {}", list(headings))));
    }

    /// Points out what is probably a slip of the hand, or a line of prose under the table.
    fn note_slips(&mut self) {
        let Builder { states, transitions, .. } = &self.builder;
        let used: FxHashSet<_> = transitions.iter().flat_map(|t| [t.source, t.target]).collect();
        let unused = list(states.ids().filter(|state| !used.contains(state)).map(|state| states.name(state)));
        self.notes.extend((!unused.is_empty()).then(|| format!("read as states, but in no transition: {unused}")));
        self.notes.extend(look_alikes("state", states.iter()));
        self.notes.extend(look_alikes("input", self.builder.signature().inputs.iter()));
    }
}

fn look_alikes<'a>(kind: &str, mut names: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut seen = FxHashMap::default();
    let (one, other) =
        names.find_map(|name| Some((seen.insert(name.trim_end_matches('.').to_lowercase(), name)?, name)))?;
    Some(format!("`{one}` and `{other}` are read as two different {kind}s"))
}
