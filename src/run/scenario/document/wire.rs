//! The keys that say what goes on the wire and what comes back.

use std::num::NonZeroUsize;

use clap::ValueEnum;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Period;
use crate::format::yaml::{OneOrMany, Spanned, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum LineEnding {
    #[serde(alias = "LF")]
    Lf,
    #[serde(alias = "CRLF")]
    Crlf,
    #[serde(alias = "CR")]
    Cr,
}

/// One of `delimiter`, `size` and `length`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Frames {
    /// The bytes that end a frame, in hex.
    pub delimiter: Option<Text>,
    /// The number of bytes in every frame.
    pub size: Option<NonZeroUsize>,
    /// The type of a length field. Templates and patterns leave the field out.
    pub length: Option<LengthField>,
    /// The number of bytes before the length field.
    pub offset: u16,
    /// Added to the length to give the number of bytes after the field.
    pub adjust: i32,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LengthField {
    U8,
    U16be,
    U16le,
    U32be,
    U32le,
    /// Groups of seven bits, the lowest first, as in MQTT.
    Varint,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Encoding {
    /// UTF-8. A byte that is not text is shown as `\xNN`.
    #[default]
    Text,
    /// Pairs of hex digits, shown in lower case with spaces between.
    Hex,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Barrier {
    /// The request. `{token}` is new each time.
    pub send: Text,
    /// A regex for its answer, in which `{token}` stands for that token.
    pub expect: Text,
    /// It is used only on a connection that has these marks.
    #[serde(default)]
    pub needs: OneOrMany<Text>,
}

/// At most one of `lines`, `prompt` and `until`; then, or alone, `quiet`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct End {
    /// The reply has this many messages.
    pub lines: Option<NonZeroUsize>,
    /// A regex for the text that follows the reply. It needs no line ending, and is no part of the output.
    pub prompt: Option<Text>,
    /// A regex for the last line of the reply.
    pub until: Option<Text>,
    /// The reply is over when nothing has come for this long.
    pub quiet: Option<Period>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Input {
    /// A template, or several, of which each is sent when the reply to the one before is complete.
    pub send: OneOrMany<Text>,
    /// The connection: the parameter `{connection}` if the pattern has one, or else the first.
    pub on: Option<Text>,
    pub timeout: Option<Period>,
    /// Where the reply ends on this connection, instead of the barrier or the scenario's `end`.
    pub end: Option<Spanned<End>>,
    pub sort: Option<bool>,
    /// Marks that the connection gets, and keeps until it ends.
    pub marks: IndexMap<Text, Mark>,
    /// A message that may come after the reply has ended.
    pub wait: Option<Wait>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Mark {
    /// A regex for a line that refuses the input, in which case the mark is not given.
    pub unless: Option<Text>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Wait {
    /// A regex for the line to wait for, unless it came with the reply. The end of the stream also ends the wait.
    pub until: Text,
    /// Wait only on the step at which the connection first has all of these marks.
    #[serde(default)]
    pub when: OneOrMany<Text>,
}

/// Needs `as`, `reply` or `ignore`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Message {
    /// A regex. Templates name its groups as `{1}` or `{name}`.
    #[serde(rename = "match")]
    pub pattern: Text,
    /// The template of the message.
    #[serde(rename = "as")]
    pub message: Option<Text>,
    /// The template of an answer that is sent at once.
    pub reply: Option<Text>,
    /// The line is no message.
    #[serde(default)]
    pub ignore: bool,
    /// Marks that the connection loses.
    #[serde(default)]
    pub unmarks: OneOrMany<Text>,
}
