//! A scenario file, as it is written.

mod device;
mod wire;

use std::num::NonZeroUsize;
use std::time::Duration;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

pub(super) use device::{Device, File, System};
pub use device::{FlowControl, Parity, Reset, StopBits};
pub use wire::LineEnding;
pub(super) use wire::{Barrier, Encoding, End, Frames, Input, LengthField, Message};

use crate::format::yaml::{OneOrMany, Spanned, Text, TextOr};
use crate::run::{Deviation, Plan};

/// Binds a specification to a real system. Paths are relative to the file that holds them.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "Scenario")]
pub struct Document {
    /// The version of this format: 1.
    pub(super) version: Option<Spanned<u32>>,
    /// The path of the specification.
    pub(super) specification: Option<Text>,
    /// Files of this format that supply what this one leaves out.
    pub(super) include: OneOrMany<Text>,

    /// What to prepare and start. Nothing is, if the command line names a device.
    pub(super) system: Option<System>,
    /// How to reach the system.
    pub(super) device: Option<Spanned<Device>>,
    /// `restart`, `reconnect`, `none`, `dtr` or `send=LINE`.
    #[schemars(with = "Option<String>")]
    pub(super) reset: Option<Spanned<Reset>>,
    /// How many sessions can be open at once without disturbing each other.
    pub(super) seats: Option<NonZeroUsize>,

    /// The names of the connections. There is a single unnamed one if this is left out.
    pub(super) connections: Option<Vec<Text>>,
    /// When a connection is made.
    pub(super) connect: Option<Connect>,
    /// An input on a connection that has ended makes a new one, instead of giving `closed`.
    pub(super) reopen: Option<bool>,
    /// What a new connection says before it is asked. It is not judged.
    pub(super) greeting: Option<Spanned<End>>,
    /// Sent on each new connection. The replies are not judged.
    pub(super) hello: Option<OneOrMany<Text>>,
    /// Sent before a connection is closed. The system must then end the stream.
    pub(super) goodbye: Option<Text>,

    /// Texts for templates.
    pub(super) variables: IndexMap<Text, Text>,
    /// Variables that hold `{unique}`, and that outputs show by name.
    pub(super) names: IndexMap<Text, Text>,
    /// `{unique}` changes at every reset.
    pub(super) fresh_names: Option<bool>,
    /// Variables from the environment, which are masked wherever they would be shown.
    pub(super) secrets: IndexMap<Text, Secret>,

    /// A line ending, or how binary frames are told apart.
    pub(super) framing: Option<Spanned<TextOr<Frames, LineEnding>>>,
    /// How templates and patterns spell the bytes of a frame.
    pub(super) encoding: Option<Encoding>,
    /// The longest wait for a reply.
    pub(super) timeout: Option<Period>,
    /// A request whose answer must follow the reply.
    pub(super) barrier: Option<Barrier>,
    /// Where a reply ends if there is no barrier: after one line, unless this says otherwise.
    pub(super) end: Option<Spanned<End>>,
    /// Sorts the messages that a connection received in one step.
    pub(super) sort: Option<bool>,
    /// The first pattern that matches an input says what to send.
    pub(super) inputs: IndexMap<Text, TextOr<Input, OneOrMany<Text>>>,
    /// The first rule that matches a line says what it means. A line that none matches is a message as it stands.
    pub(super) messages: Vec<Message>,

    pub(super) plan: Option<Plan>,
    pub(super) deviations: Vec<Deviation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Connect {
    /// When a session opens, and at each reset.
    AtStart,
    /// At the first input on it.
    OnUse,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Secret {
    /// The environment variable that holds it.
    pub env: Text,
    /// Its value where that variable is unset or empty.
    pub default: Option<Text>,
}

/// A time such as `300ms` or `2s`.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Period(pub Duration);

impl std::str::FromStr for Period {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match humantime::parse_duration(text) {
            Ok(time) if !time.is_zero() && time <= Duration::from_hours(24) => Ok(Self(time)),
            Ok(_) => Err("a time must be more than zero and at most a day".into()),
            Err(_) => Err(format!("`{text}` is not a time such as `300ms` or `2s`")),
        }
    }
}

impl TryFrom<String> for Period {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
