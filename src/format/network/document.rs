//! A network as it is written. The comments here become the descriptions in its JSON Schema.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::format::yaml::{self, OneOrMany, Spanned, Text, TextOr};

/// Machines that talk to each other, and are seen from outside as one.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Network")]
pub struct Document {
    /// The version of this format, which is 1.
    pub(super) version: Option<Spanned<u32>>,
    /// Left out, the name of the file.
    pub(super) name: Option<Text>,
    pub(super) network: Spanned<Kind>,
    /// How many messages may wait for each component. Left out, one message is in transit at a time.
    pub(super) queue: Option<Spanned<usize>>,
    /// Each component by name: a file in any format, or a machine written out.
    pub(super) components: IndexMap<Text, TextOr<Box<yaml::Document>>>,
    /// In a synchronous network, the ports of each component that has named ones.
    pub(super) ports: Option<IndexMap<Text, Ports>>,
    /// Each as `a.output -> b.input` or `a -> b`. Whatever they leave open is connected by name.
    pub(super) wires: Option<Vec<Text>>,
    /// The external inputs. Left out, those that no wire reaches.
    pub(super) inputs: Option<OneOrMany<Text>>,
    /// The external outputs. Left out, those that no wire takes.
    pub(super) outputs: Option<OneOrMany<Text>>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "NetworkKind")]
pub(super) enum Kind {
    /// Every component moves once in each step.
    Synchronous,
    /// Messages travel between the components until none is left.
    Asynchronous,
}

/// The names of the characters, or of the words, that a component's inputs and outputs are made of.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Ports {
    #[serde(default)]
    pub inputs: OneOrMany<Text>,
    #[serde(default)]
    pub outputs: OneOrMany<Text>,
}
