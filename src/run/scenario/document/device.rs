//! The keys that say what to start and how to reach it.

use std::num::NonZeroU32;
use std::str::FromStr;

use clap::ValueEnum;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Period;
use crate::format::yaml::{OneOrMany, Text, TextOr};

/// Commands run in the scenario's folder, with no shell. `{dir}` is a temporary folder and `{port}` a free port.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct System {
    /// Templates of files to write in `{dir}`, by name.
    pub files: IndexMap<Text, TextOr<File>>,
    /// Commands that must succeed first, such as a compiler.
    pub prepare: OneOrMany<Text>,
    /// The command of the system, which must stay in the foreground.
    pub start: Option<Text>,
    /// Additions to the environment of these commands.
    pub environment: IndexMap<Text, Text>,
    /// A regex that its log matches once it is ready. Its port must also accept, or its serial port exist.
    pub ready: Option<Text>,
    /// The longest that a command may take to finish or become ready: 30 s unless given.
    pub timeout: Option<Period>,
    /// Each session gets a system of its own, as it does when the reset is `restart`.
    pub per_seat: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct File {
    /// The path of the template.
    pub from: Text,
}

/// One of `process`, `tcp`, `tls` and `serial`, with its settings.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Device {
    /// A command, whose standard input and output are the connection.
    pub process: Option<Text>,
    /// `HOST:PORT`.
    pub tcp: Option<Text>,
    /// `HOST:PORT`. The certificate is verified.
    pub tls: Option<Text>,
    /// The authorities to trust instead of the system's, in PEM form.
    pub ca_file: Option<Text>,
    /// The path of a serial port or pseudo-terminal.
    pub serial: Option<Text>,
    pub baud: Option<NonZeroU32>,
    pub parity: Option<Parity>,
    #[schemars(with = "Option<u8>", range(min = 1, max = 2))]
    pub stop_bits: Option<StopBits>,
    pub flow_control: Option<FlowControl>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Parity {
    None,
    Even,
    Odd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, ValueEnum)]
pub enum StopBits {
    #[serde(rename = "1")]
    #[value(name = "1")]
    One,
    #[serde(rename = "2")]
    #[value(name = "2")]
    Two,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum FlowControl {
    None,
    XonXoff,
    RtsCts,
}

/// How a system is brought back to its initial state.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum Reset {
    /// Kill the process, or stop the system, and start it again.
    Restart,
    /// Close every connection and make it again.
    Reconnect,
    /// It cannot be.
    None,
    /// Pulse the DTR line of a serial port.
    Dtr,
    /// Send this template and read one reply, unjudged.
    Send(String),
}

impl FromStr for Reset {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "restart" => Ok(Self::Restart),
            "reconnect" => Ok(Self::Reconnect),
            "none" => Ok(Self::None),
            "dtr" => Ok(Self::Dtr),
            _ => text.strip_prefix("send=").map(|line| Self::Send(line.into())).ok_or_else(|| {
                format!("unknown reset `{text}`; use `restart`, `reconnect`, `none`, `dtr` or `send=LINE`")
            }),
        }
    }
}

impl TryFrom<String> for Reset {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
