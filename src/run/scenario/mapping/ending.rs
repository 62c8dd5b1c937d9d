//! The ways to know that a reply is complete.

use std::time::Duration;

use regex::Regex;

use super::marks::{Marks, Table};
use crate::format::yaml::{Spanned, Text};
use crate::run::scenario::document::{self, Encoding};
use crate::run::scenario::layers::regex;
use crate::run::scenario::names::TAG_LENGTH;
use crate::source::{InputError, Source};

/// At least one of the two is given.
#[derive(Clone)]
pub struct End {
    pub last: Option<Last>,
    pub quiet: Option<Duration>,
}

#[derive(Clone)]
pub enum Last {
    Count(usize),
    Prompt(Regex),
    Line(Regex),
}

impl Default for End {
    fn default() -> Self {
        Self { last: Some(Last::Count(1)), quiet: None }
    }
}

impl End {
    pub(super) fn read(source: &Source, end: &Spanned<document::End>) -> Result<Self, InputError> {
        let last = match (end.lines, &end.prompt, &end.until) {
            (Some(count), None, None) => Some(Last::Count(count.get())),
            (None, Some(prompt), None) => Some(Last::Prompt(regex(source, prompt)?)),
            (None, None, Some(line)) => Some(Last::Line(regex(source, line)?)),
            (None, None, None) if end.quiet.is_some() => None,
            _ => return Err(source.error(end.span.clone(), "give one of `lines`, `prompt` and `until`, or `quiet`")),
        };
        Ok(Self { last, quiet: end.quiet.map(|period| period.0) })
    }
}

pub struct Barrier {
    /// Matches with any token, so that it is compiled once.
    answer: Regex,
    has_token: bool,
    encoding: Encoding,
    pub needs: Marks,
}

impl Barrier {
    pub(super) fn read(
        source: &Source,
        barrier: &document::Barrier,
        encoding: Encoding,
        marks: &Table<'_>,
    ) -> Result<Self, InputError> {
        let has_token = barrier.expect.contains("{token}");
        if has_token && !barrier.send.contains("{token") {
            return Err(source.error(barrier.send.span.clone(), "`expect` has a `{token}`, but this sends none"));
        }
        let any_token = match encoding {
            Encoding::Text => format!("(?:[0-9a-z]{{{TAG_LENGTH}}})"),
            Encoding::Hex => format!("(?:[0-9a-f ]{{{}}})", 3 * TAG_LENGTH - 1),
        };
        let pattern = Text { value: barrier.expect.replace("{token}", &any_token), span: barrier.expect.span.clone() };
        Ok(Self { answer: regex(source, &pattern)?, has_token, encoding, needs: marks.set(source, &barrier.needs)? })
    }

    pub fn is_answered_by(&self, line: &str, token: &str) -> bool {
        (!self.has_token || line.contains(&*self.encoding.spell(token.as_bytes()))) && self.answer.is_match(line)
    }
}
