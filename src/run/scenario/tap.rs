//! A view of every frame as it crosses the wire, for someone who is debugging a scenario.

use std::sync::Arc;

/// Called for each frame, those of greetings, barriers and resets too.
pub type Tap = Arc<dyn Fn(Frame<'_>) + Send + Sync>;

/// A line or frame, with secrets masked.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    /// Empty where the device has a single unnamed connection.
    pub connection: &'a str,
    pub text: &'a str,
    pub meaning: Meaning<'a>,
}

/// What a session makes of a frame. A `rule` is the regex of an entry under `messages`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning<'a> {
    Sent,
    BarrierSent,
    BarrierAnswered,
    Prompt,
    /// It is this part of an output. With no rule, it stands as it came.
    Message {
        text: &'a str,
        rule: Option<&'a str>,
    },
    Ignored {
        rule: &'a str,
    },
    /// Bytes that make no whole frame.
    Unfinished,
}

impl Meaning<'_> {
    pub fn is_sent(self) -> bool {
        matches!(self, Self::Sent | Self::BarrierSent)
    }

    pub fn is_of_barrier(self) -> bool {
        matches!(self, Self::BarrierSent | Self::BarrierAnswered)
    }
}
