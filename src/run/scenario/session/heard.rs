//! What a connection received in one step, and the output that all of it makes.

use std::ops::Range;

use crate::run::CLOSED;

/// Ends the messages of a reply that was begun, or was due, and did not end in time.
const TIMEOUT: &str = "timeout";

/// Many texts in one buffer.
#[derive(Default)]
pub struct Texts {
    text: String,
    ranges: Vec<Range<usize>>,
}

impl Texts {
    pub fn push(&mut self, label: &str, text: &str) {
        let _ = self.write(|out| {
            out.extend([label, text]);
            Ok(())
        });
    }

    /// Adds the text that `write` appends, unless it fails.
    pub fn write(&mut self, write: impl FnOnce(&mut String) -> Result<(), String>) -> Result<(), String> {
        let start = self.text.len();
        write(&mut self.text).map(|()| self.ranges.push(start..self.text.len()))
    }

    pub fn len(&self) -> usize {
        self.ranges.len()
    }

    pub fn last(&self) -> &str {
        self.ranges.last().map_or("", |range| &self.text[range.clone()])
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.ranges.iter().map(|range| &self.text[range.clone()])
    }

    fn clear(&mut self) {
        self.text.clear();
        self.ranges.clear();
    }
}

#[derive(Default)]
pub struct Heard {
    /// As they came, ignored ones too. Kept only while some pattern is to be looked for in them.
    pub lines: Texts,
    pub messages: Texts,
    /// Some message was no part of the reply.
    pub overflowed: bool,
    pub closed: bool,
    pub cut_short: bool,
}

impl Heard {
    pub fn clear(&mut self) {
        self.lines.clear();
        self.messages.clear();
        (self.overflowed, self.closed, self.cut_short) = (false, false, false);
    }

    pub fn is_empty(&self) -> bool {
        self.messages.len() == 0 && !self.closed && !self.cut_short
    }

    pub fn sort(&mut self) {
        let Texts { text, ranges } = &mut self.messages;
        ranges.sort_by(|a, b| text[a.clone()].cmp(&text[b.clone()]));
    }

    /// Appends `name: first, second`.
    pub fn describe(&self, name: &str, out: &mut String) {
        if !name.is_empty() {
            out.extend([name, ": "]);
        }
        let ending = self.closed.then_some(CLOSED).or(self.cut_short.then_some(TIMEOUT));
        for (index, message) in self.messages.iter().chain(ending).enumerate() {
            out.extend([if index == 0 { "" } else { ", " }, message]);
        }
    }
}
