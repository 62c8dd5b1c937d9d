//! From an input of the specification to what is sent for it.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::marks::{Marks, Table};
use super::{CONNECTION, End, Mapping};
use crate::format::yaml::{Text, TextOr};
use crate::run::scenario::document;
use crate::run::scenario::layers::{Layers, regex};
use crate::run::scenario::scope::{Place, Scope};
use crate::run::scenario::template::Template;
use crate::source::{InputError, Source};
use crate::text::{did_you_mean, unknown};

/// So many inputs are remembered, which keeps memory flat where parameters are unbounded.
const MAX_REMEMBERED: usize = 1 << 16;

pub struct Inputs {
    rules: Vec<Rule>,
    remembered: Mutex<FxHashMap<Box<str>, Arc<Action>>>,
}

struct Rule {
    written: String,
    pattern: Regex,
    /// Which parameter, or template of them, names the connection.
    on: Option<Template>,
    send: Vec<Template>,
    reading: Arc<Reading>,
}

/// How the reply to an input is read.
#[derive(Default)]
pub struct Reading {
    pub timeout: Option<Duration>,
    pub end: Option<End>,
    pub sort: Option<bool>,
    /// Each mark, with the pattern of a refusal.
    pub marks: Vec<(Marks, Option<Regex>)>,
    /// The marks that call for a late line, and its pattern.
    pub wait: Option<(Marks, Regex)>,
}

/// One input, with its parameters filled in.
pub struct Action {
    pub connection: usize,
    pub send: Vec<Template>,
    pub reading: Arc<Reading>,
}

impl Action {
    /// Sends one frame on the first connection.
    pub fn sending(template: Template) -> Self {
        Self { connection: 0, send: vec![template], reading: Arc::default() }
    }
}

/// Why an input cannot be sent.
pub struct Refusal {
    /// The pattern that matched it, if one did.
    pub rule: Option<String>,
    pub cause: String,
}

impl Inputs {
    pub(super) fn read(layers: &Layers, scope: &Scope, marks: &Table<'_>) -> Result<Self, InputError> {
        let rules = layers.entries(|document| &document.inputs).map(|(source, pattern, rule)| match rule {
            TextOr::Map(rule) => Rule::read(source, pattern, rule, scope, marks),
            TextOr::Text(send) => {
                let rule = document::Input { send: send.clone(), ..Default::default() };
                Rule::read(source, pattern, &rule, scope, marks)
            }
        });
        Ok(Self { rules: rules.collect::<Result<_, _>>()?, remembered: Mutex::default() })
    }
}

impl Rule {
    fn read(
        source: &Source,
        written: &Text,
        rule: &document::Input,
        scope: &Scope,
        table: &Table<'_>,
    ) -> Result<Self, InputError> {
        let refuse = |cause: String| source.error(written.span.clone(), cause);
        if rule.send.is_empty() {
            return Err(refuse("this input has nothing to `send`".into()));
        }
        let (pattern, mut parameters) = pattern(written).map_err(refuse)?;
        let named_connection = parameters.iter().any(|name| name == CONNECTION);
        let on =
            rule.on.clone().or_else(|| named_connection.then(|| Text { value: "{connection}".into(), span: 0..0 }));
        let on =
            on.map(|on| scope.template(source, &on, Place { slots: &[], captures: &parameters, parameters: true }));
        parameters.push(CONNECTION.into());
        let place = Place { captures: &parameters, parameters: true, ..Place::WIRE };

        let mut marks = Vec::new();
        for (name, mark) in &rule.marks {
            let refusal = mark.unless.as_ref().map(|text| regex(source, text)).transpose()?;
            marks.push((table.set(source, std::slice::from_ref(name))?, refusal));
        }
        let wait = match &rule.wait {
            Some(wait) => Some((table.set(source, &wait.when)?, regex(source, &wait.until)?)),
            None => None,
        };
        let end = rule.end.as_ref().map(|end| End::read(source, end)).transpose()?;
        Ok(Self {
            written: written.value.clone(),
            pattern,
            on: on.transpose()?,
            send: rule.send.iter().map(|text| scope.template(source, text, place)).collect::<Result<_, _>>()?,
            reading: Arc::new(Reading { timeout: rule.timeout.map(|it| it.0), end, sort: rule.sort, marks, wait }),
        })
    }

    fn bind<'a>(&self, mut parameters: Vec<&'a str>, mapping: &'a Mapping) -> Result<Action, String> {
        let variables = &mapping.scope.variables;
        let mut connection = 0;
        if let Some(on) = &self.on {
            let name = on.bind(&parameters, variables)?.to_text(&[])?;
            let mut names = mapping.connections.iter().map(|script| &script.name);
            connection =
                names.clone().position(|known| *known == name).ok_or_else(|| unknown(CONNECTION, &name, &mut names))?;
        }
        parameters.push(&mapping.connections[connection].name);
        let send = self.send.iter().map(|template| template.bind(&parameters, variables)).collect::<Result<_, _>>()?;
        Ok(Action { connection, send, reading: self.reading.clone() })
    }
}

/// `{name}` matches one word, `{name...}` any text, and so does `*`, which is given no name.
fn pattern(written: &str) -> Result<(Regex, Vec<String>), String> {
    let literal = |text: &str| regex::escape(text).replace(r"\*", ".*");
    let written = written.split_whitespace().collect::<Vec<_>>().join(" ");
    let (mut expression, mut names, mut rest) = (String::new(), Vec::new(), written.as_str());
    while let Some((before, inside)) = rest.split_once('{') {
        let (inside, after) = inside.split_once('}').ok_or("a `{` is not closed")?;
        let (name, group) = inside.strip_suffix("...").map_or((inside, "([^ ]+)"), |name| (name, "(.*)"));
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)) {
            return Err(format!("`{name}` is not a name for a parameter"));
        }
        if names.iter().any(|known| known == name) {
            return Err(format!("there are two parameters named `{name}`"));
        }
        expression.extend([&literal(before), group]);
        names.push(name.to_owned());
        rest = after;
    }
    let expression = format!("(?s)^{expression}{}$", literal(rest));
    Ok((Regex::new(&expression).map_err(|_| "this pattern is too long")?, names))
}

impl Mapping {
    /// What to do for `input`. With no rules, it is sent as it stands.
    pub fn action(&self, input: &str) -> Result<Arc<Action>, Refusal> {
        let mut remembered = self.inputs.remembered.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(action) = remembered.get(input) {
            return Ok(action.clone());
        }
        let action = Arc::new(self.work_out(input)?);
        if remembered.len() == MAX_REMEMBERED {
            remembered.clear();
        }
        remembered.insert(input.into(), action.clone());
        Ok(action)
    }

    fn work_out(&self, input: &str) -> Result<Action, Refusal> {
        let rules = &self.inputs.rules;
        let matched = rules.iter().find_map(|rule| Some((rule, rule.pattern.captures(input)?)));
        let action = match &matched {
            Some((rule, groups)) => rule.bind(groups.iter().skip(1).flatten().map(|it| it.as_str()).collect(), self),
            None if rules.is_empty() => Ok(Action::sending(Template::text(input))),
            None => {
                let hint = did_you_mean(input, rules.iter().map(|rule| &rule.written));
                Err(format!(
                    "no pattern under `inputs` matches it{}",
                    hint.map(|it| format!("; {it}")).unwrap_or_default()
                ))
            }
        };
        let sendable = |action: Action| action.send.iter().try_for_each(|it| self.codec.try_out(it)).map(|()| action);
        action.and_then(sendable).map_err(|cause| Refusal {
            rule: matched.map(|(rule, _)| rule.written.clone()),
            cause: format!("the input `{input}` cannot be sent: {cause}"),
        })
    }
}
