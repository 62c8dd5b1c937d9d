//! The wire mapping of a scenario, ready for use: from inputs to frames, and from frames to messages.

mod ending;
mod framing;
mod inputs;
mod marks;
mod messages;

use gedanken_adapters::Framing;

pub(super) use ending::{Barrier, End, Last};
pub(super) use framing::lines;
pub(super) use inputs::{Action, Inputs};
pub(super) use marks::Marks;
pub(super) use messages::Messages;

use super::document::{Connect, Encoding};
use super::layers::Layers;
use super::scope::{Place, Scope};
use super::template::{Slot, Template, Values};
use crate::format::yaml::Text;
use crate::source::{InputError, Source};

/// The parameter that every wire template has.
const CONNECTION: &str = "connection";

/// Stands for a tag or token while templates are tried out.
const SAMPLE: [(Slot, &str); 2] = [(Slot::Unique, "a0a0a0"), (Slot::Token, "a0a0a0")];

pub(super) struct Mapping {
    pub scope: Scope,
    pub codec: Codec,
    pub connections: Vec<Script>,
    pub connect_on_use: bool,
    pub reopen: bool,
    pub fresh_names: bool,
    pub greeting: Option<End>,
    pub barrier: Option<Barrier>,
    pub end: End,
    pub sort: bool,
    pub inputs: Inputs,
    pub messages: Messages,
}

/// A connection's name, and what the harness says on it of its own accord.
#[derive(Default)]
pub(super) struct Script {
    /// Empty for the single unnamed connection.
    pub name: String,
    pub hello: Vec<Template>,
    pub barrier: Template,
    pub goodbye: Option<Template>,
}

/// How text becomes bytes on the wire.
#[derive(Clone)]
pub(super) struct Codec {
    pub framing: Framing,
    pub encoding: Encoding,
}

impl Codec {
    /// Leaves the frame's text in `text` and appends its bytes to `out`. All that is sent passes through here, so no
    /// value can end a frame early.
    pub fn encode(
        &self,
        template: &Template,
        values: &impl Values,
        text: &mut String,
        out: &mut Vec<u8>,
    ) -> Result<(), String> {
        text.clear();
        template.render(values, text)?;
        let content = self.encoding.bytes(text)?;
        self.framing.encode(&content, out).map_err(|error| error.to_string())?;
        if self.encoding == Encoding::Hex {
            *text = self.encoding.spell(&content).into_owned();
        }
        Ok(())
    }

    /// Whether `template` can be sent.
    pub fn try_out(&self, template: &Template) -> Result<(), String> {
        self.encode(template, &SAMPLE, &mut String::new(), &mut Vec::new())
    }
}

impl Mapping {
    pub fn read(layers: &Layers) -> Result<Self, InputError> {
        let scope = Scope::read(layers)?;
        let codec =
            Codec { framing: framing::read(layers)?, encoding: layers.value(|d| &d.encoding).unwrap_or_default() };
        let marks = marks::Table::read(layers)?;
        let end = |found: Option<_>| found.map(|(source, end)| End::read(source, end)).transpose();
        let barrier = layers.find(|d| &d.barrier);
        let mapping = Self {
            connections: scripts(layers, &scope, &codec)?,
            connect_on_use: layers.value(|d| &d.connect) == Some(Connect::OnUse),
            reopen: layers.value(|d| &d.reopen).unwrap_or(false),
            fresh_names: layers.value(|d| &d.fresh_names).unwrap_or(false),
            greeting: end(layers.find(|d| &d.greeting))?,
            barrier: barrier.map(|(source, it)| Barrier::read(source, it, codec.encoding, &marks)).transpose()?,
            end: end(layers.find(|d| &d.end))?.unwrap_or_default(),
            sort: layers.value(|d| &d.sort).unwrap_or(false),
            inputs: Inputs::read(layers, &scope, &marks)?,
            messages: Messages::read(layers, &scope, &marks)?,
            scope,
            codec,
        };
        if let Some((source, [_, second, ..])) = layers.find(|d| &d.connections).map(|(s, names)| (s, &names[..]))
            && mapping.barrier.is_none()
            && mapping.end.quiet.is_none()
        {
            let error = source.error(second.span.clone(), "nothing tells when the other connections have heard all");
            return Err(error.hint("add a `barrier`, or a quiet period such as `end: {quiet: 50ms}`"));
        }
        Ok(mapping)
    }
}

fn scripts(layers: &Layers, scope: &Scope, codec: &Codec) -> Result<Vec<Script>, InputError> {
    let mut names = Vec::new();
    if let Some((source, listed)) = layers.find(|d| &d.connections) {
        for name in listed {
            if name.is_empty() || names.contains(&name.as_str()) {
                return Err(source.error(name.span.clone(), "each connection needs a name of its own"));
            }
            names.push(name);
        }
    }
    if names.is_empty() {
        names.push("");
    }
    let script = |name: &str| {
        let bound = |source: &Source, text: &Text, slots: &[Slot]| {
            let place = Place { slots, captures: &[CONNECTION.into()], parameters: true };
            let template = scope.template(source, text, place)?.bind(&[name], &scope.variables);
            let sendable = template.and_then(|template| codec.try_out(&template).map(|()| template));
            sendable.map_err(|cause| source.error(text.span.clone(), format!("this cannot be sent: {cause}")))
        };
        let mut script = Script { name: name.into(), ..Script::default() };
        if let Some((source, lines)) = layers.find(|d| &d.hello) {
            script.hello = lines.iter().map(|line| bound(source, line, &[Slot::Unique])).collect::<Result<_, _>>()?;
        }
        if let Some((source, barrier)) = layers.find(|d| &d.barrier) {
            script.barrier = bound(source, &barrier.send, &[Slot::Unique, Slot::Token])?;
        }
        if let Some((source, line)) = layers.find(|d| &d.goodbye) {
            script.goodbye = Some(bound(source, line, &[Slot::Unique])?);
        }
        Ok(script)
    };
    names.into_iter().map(script).collect()
}
