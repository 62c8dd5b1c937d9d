//! From a line on the wire to a message in an output.

use std::borrow::Cow;

use regex::{Captures, Regex};

use super::marks::{Marks, Table};
use crate::run::scenario::document;
use crate::run::scenario::layers::{Layers, regex};
use crate::run::scenario::scope::{Place, Scope};
use crate::run::scenario::template::{Slot, Template, Values};
use crate::source::{InputError, Source};

pub struct Messages {
    rules: Vec<Rule>,
}

pub struct Rule {
    pub pattern: Regex,
    pub message: Option<Template>,
    pub reply: Option<Template>,
    pub unmarks: Marks,
}

/// The groups of the rule that matched a line.
pub struct Groups<'a> {
    captures: Option<Captures<'a>>,
    unique: &'a str,
    /// Present where the text goes into an output, absent where it goes back on the wire.
    pub shown_by: Option<&'a Scope>,
}

impl Values for Groups<'_> {
    fn get(&self, slot: Slot) -> &str {
        match slot {
            Slot::Capture(index) => self.captures.as_ref().and_then(|all| all.get(index)).map_or("", |it| it.as_str()),
            _ => self.unique,
        }
    }

    fn show<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.shown_by.map_or(text.into(), |scope| scope.show(text, self.unique))
    }
}

impl Messages {
    pub(super) fn read(layers: &Layers, scope: &Scope, marks: &Table<'_>) -> Result<Self, InputError> {
        let written = layers.iter().flat_map(|(source, document)| document.messages.iter().map(move |it| (source, it)));
        Ok(Self {
            rules: written.map(|(source, rule)| Rule::read(source, rule, scope, marks)).collect::<Result<_, _>>()?,
        })
    }

    /// The first rule that matches `line`.
    pub fn find<'a>(&self, line: &'a str, unique: &'a str) -> Option<(&Rule, Groups<'a>)> {
        let rule = self.rules.iter().find(|rule| rule.pattern.is_match(line))?;
        let captures = if rule.message.is_some() || rule.reply.is_some() { rule.pattern.captures(line) } else { None };
        Some((rule, Groups { captures, unique, shown_by: None }))
    }
}

impl Rule {
    fn read(source: &Source, rule: &document::Message, scope: &Scope, marks: &Table<'_>) -> Result<Self, InputError> {
        let refuse = |cause| Err(source.error(rule.pattern.span.clone(), cause));
        match (&rule.message, &rule.reply, rule.ignore) {
            (None, None, false) => return refuse("say what such a line means, with `as`, `reply` or `ignore: true`"),
            (Some(_), _, true) => return refuse("a line cannot both be a message and be ignored"),
            _ => {}
        }
        let pattern = regex(source, &rule.pattern)?;
        let groups: Vec<String> = pattern.capture_names().map(|name| name.unwrap_or_default().into()).collect();
        let place = Place { captures: &groups, ..Place::WIRE };
        let message = rule.message.as_ref().map(|text| scope.template(source, text, Place { slots: &[], ..place }));
        let message = message.transpose()?;
        if let Some((text, template)) = rule.message.as_ref().zip(message.as_ref())
            && let Ok(fixed) = template.to_text(&[])
            && scope.secrets.mask(&fixed) != fixed
            && scope.secrets.mask(text) == text.as_str()
        {
            return Err(source.error(text.span.clone(), "this would put a secret into an output"));
        }
        Ok(Self {
            pattern,
            message,
            reply: rule.reply.as_ref().map(|text| scope.template(source, text, place)).transpose()?,
            unmarks: marks.set(source, &rule.unmarks)?,
        })
    }
}
