//! Reads a suite: JSON Lines with an array of inputs for each test, or one JSON array of such arrays.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;

use crate::model::{Behaviour, InputId, Machine};
use crate::source::{InputError, Source};
use crate::text;

const SHAPE: &str = r#"write each test on a line of its own, as in ["coin", "push"]"#;

/// Tests as words, and where each was written.
#[derive(Clone, Debug, Default)]
pub struct Suite {
    pub tests: Vec<Vec<InputId>>,
    spans: Vec<Range<usize>>,
}

impl Suite {
    /// The inputs get the ids of `spec`. Lines that begin with `#` or `//` are comments.
    pub fn read(source: &Source, spec: &dyn Behaviour) -> Result<Self, InputError> {
        let (mut suite, mut rest) = (Self::default(), source.text.as_str());
        loop {
            rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == ',');
            if rest.starts_with('#') || rest.starts_with("//") {
                rest = rest.split_once('\n').map_or("", |(_, after)| after);
                continue;
            }
            let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
            let Some(value) = values.next() else { break };
            let value = value.map_err(|error| syntax_error(source, rest, &error))?;
            let (written, after) = rest.split_at(values.byte_offset());
            match value.as_array() {
                Some(tests) if tests.first().is_some_and(Value::is_array) => {
                    tests.iter().try_for_each(|test| suite.add(source, written, test, spec))?;
                }
                _ => suite.add(source, written, &value, spec)?,
            }
            rest = after;
        }
        if suite.tests.is_empty() {
            return Err(InputError::in_file(&source.path, "there are no tests in it").hint(SHAPE));
        }
        Ok(suite)
    }

    fn add(&mut self, source: &Source, written: &str, test: &Value, spec: &dyn Behaviour) -> Result<(), InputError> {
        let span = source.span_of(written);
        let misshapen = || source.error(span.clone(), "a test must be an array of inputs").hint(SHAPE);
        let input = |item: &Value| {
            let name: Cow<'_, str> = match item {
                Value::String(name) => name.into(),
                Value::Number(_) | Value::Bool(_) => item.to_string().into(),
                _ => return Err(misshapen()),
            };
            let tidied = || name.split_whitespace().collect::<Vec<_>>().join(" ");
            spec.find_input(&name).or_else(|| spec.find_input(&tidied())).ok_or_else(|| {
                let place = written.matches(&item.to_string()).next().unwrap_or(written);
                let known = (0..spec.input_count().min(10_000)).map(|input| spec.input_name(InputId::new(input)));
                source.error(source.span_of(place), text::unknown("input", &name, known))
            })
        };
        self.tests.push(test.as_array().ok_or_else(misshapen)?.iter().map(input).collect::<Result<_, _>>()?);
        self.spans.push(span);
        Ok(())
    }

    /// Refuses a test with an input that `spec` leaves undefined there, whatever the answers before it.
    pub fn check_defined(&self, source: &Source, spec: &Machine) -> Result<(), InputError> {
        let (mut states, mut following) = (Vec::new(), Vec::new());
        for (number, (test, span)) in self.tests.iter().zip(&self.spans).enumerate() {
            spec.initial().clone_into(&mut states);
            for (step, &input) in test.iter().enumerate() {
                following.clear();
                following.extend(states.iter().flat_map(|&state| spec.moves(state, input)).map(|next| next.target));
                if following.is_empty() {
                    let (name, names) = (spec.inputs().name(input), states.iter().map(|&s| spec.states().name(s)));
                    let place = format!("test {}, step {}", number + 1, step + 1);
                    let cause = format!("{place}: `{name}` is undefined in {}", text::list(names));
                    return Err(source.error(span.clone(), cause));
                }
                following.sort_unstable();
                following.dedup();
                std::mem::swap(&mut states, &mut following);
            }
        }
        Ok(())
    }
}

/// `error` counts lines and columns from the start of `rest`.
fn syntax_error(source: &Source, rest: &str, error: &serde_json::Error) -> InputError {
    let before: usize = rest.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let inside = if error.is_eof() { 0 } else { before + error.column().saturating_sub(1) };
    let (at, message) = (source.span_of(rest).start + inside, error.to_string());
    let cause =
        if error.is_eof() { "it is never closed" } else { message.split(" at line ").next().unwrap_or_default() };
    source.error(at..at + 1, format!("this is not JSON: {cause}")).hint(SHAPE)
}
