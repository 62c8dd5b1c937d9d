//! The lines that crossed the wire, kept cheaply until a failure needs them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Sent,
    Received,
}

/// One line or frame, for reports.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WireLine {
    pub direction: Direction,
    /// Empty where the device has a single unnamed connection.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub connection: String,
    pub text: String,
}

/// Many lines in one buffer, so that a step allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct Transcript {
    text: String,
    lines: Vec<Line>,
}

#[derive(Clone, Debug)]
struct Line {
    direction: Direction,
    connection: Range<usize>,
    end: usize,
}

impl Transcript {
    pub fn push(&mut self, direction: Direction, connection: &str, text: &str) {
        let start = self.text.len();
        self.text.push_str(connection);
        self.text.push_str(text);
        self.lines.push(Line { direction, connection: start..start + connection.len(), end: self.text.len() });
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.lines.clear();
    }

    pub fn lines(&self, range: Range<usize>) -> Vec<WireLine> {
        let owned = |line: &Line| WireLine {
            direction: line.direction,
            connection: self.text[line.connection.clone()].to_owned(),
            text: self.text[line.connection.end..line.end].to_owned(),
        };
        self.lines[range].iter().map(owned).collect()
    }
}
