//! The variables, names and secrets of a scenario, and the templates that use them.

use std::borrow::Cow;

use indexmap::IndexMap;

use super::document::Secret;
use super::layers::{Layers, folder_of};
use super::names::Names;
use super::secrets::Secrets;
use super::template::{BUILT_IN, Slot, Template, Variables};
use crate::format::yaml::Text;
use crate::source::{InputError, Source};
use crate::text::unknown;

const MAX_NESTING: usize = 32;
const HERE: &str = "here";
const THIS_PROGRAM: &str = "gedanken";
const PATHS: [&str; 2] = [HERE, THIS_PROGRAM];

#[derive(Default)]
pub(super) struct Scope {
    pub variables: Variables,
    pub names: Names,
    pub secrets: Secrets,
}

/// What a template may name besides variables.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub slots: &'a [Slot],
    /// The names of the captures, by index.
    pub captures: &'a [String],
    /// The captures are parameters, so `{$name}` can be looked up before the run.
    pub parameters: bool,
}

impl Place<'static> {
    pub const SYSTEM: Self = Self { slots: &[Slot::Port, Slot::Dir], captures: &[], parameters: false };
    pub const WIRE: Self = Self { slots: &[Slot::Unique], captures: &[], parameters: false };
}

enum Definition<'a> {
    Variable(&'a Text),
    Name(&'a Text),
    Secret(&'a Secret),
}

type Definitions<'a> = IndexMap<&'a str, (&'a Source, Definition<'a>)>;

impl Scope {
    pub fn read(layers: &Layers) -> Result<Self, InputError> {
        let mut definitions = Definitions::new();
        for (source, document) in layers.iter().rev() {
            let variables = document.variables.iter().map(|(name, text)| (name, Definition::Variable(text)));
            let names = document.names.iter().map(|(name, text)| (name, Definition::Name(text)));
            let secrets = document.secrets.iter().map(|(name, secret)| (name, Definition::Secret(secret)));
            for (name, definition) in variables.chain(names).chain(secrets) {
                let earlier = definitions.insert(name, (source, definition));
                let built_in = BUILT_IN.iter().any(|known| known.0 == name.value) || PATHS.contains(&name.as_str());
                if built_in || earlier.is_some_and(|(file, _)| std::ptr::eq(file, source)) {
                    return Err(source.error(name.span.clone(), format!("`{name}` already has a meaning")));
                }
            }
        }
        let mut scope = Self::default();
        definitions.keys().try_for_each(|name| scope.define(name, &definitions, 0))?;
        Ok(scope)
    }

    /// Defines a variable, after those that it uses.
    fn define(&mut self, name: &str, definitions: &Definitions<'_>, depth: usize) -> Result<(), InputError> {
        let Some((source, definition)) = definitions.get(name).filter(|_| !self.variables.contains_key(name)) else {
            return Ok(());
        };
        let value = match definition {
            Definition::Secret(secret) => {
                let value = reveal(source, secret)?;
                self.secrets.add(name, &value);
                Template::text(value)
            }
            Definition::Variable(text) | Definition::Name(text) => {
                if depth > MAX_NESTING {
                    return Err(source.error(text.span.clone(), format!("`{name}` is defined in terms of itself")));
                }
                let mut used = Vec::new();
                let _ = Template::parse(text, &mut |name| {
                    used.push(name.to_owned());
                    Ok(Template::default())
                });
                used.iter().try_for_each(|name| self.define(name, definitions, depth + 1))?;
                self.template(source, text, Place { slots: &[Slot::Unique, Slot::Port, Slot::Dir], ..Place::WIRE })?
            }
        };
        if let Definition::Name(text) = definition {
            self.add_name(name, &value).map_err(|cause| source.error(text.span.clone(), cause))?;
        }
        self.variables.insert(name.into(), value);
        Ok(())
    }

    fn add_name(&mut self, name: &str, value: &Template) -> Result<(), String> {
        let text = value.to_text(&[(Slot::Unique, "\0")])?;
        let [before, after] = text.split('\0').collect::<Vec<_>>()[..] else {
            return Err("a name must hold `{unique}` once; a fixed text belongs under `variables`".into());
        };
        self.names.add(name, before, after).map_err(|twin| format!("`{name}` has the same value as `{twin}`"))
    }

    pub fn template(&self, source: &Source, text: &Text, place: Place<'_>) -> Result<Template, InputError> {
        self.parse(source, text, place).map_err(|(_, cause)| source.error(text.span.clone(), cause))
    }

    /// An error comes with its offset in `text`.
    pub fn parse(&self, source: &Source, text: &str, place: Place<'_>) -> Result<Template, (usize, String)> {
        Template::parse(text, &mut |name| {
            let value = self.resolve(source, name, place)?;
            match BUILT_IN.iter().find(|(_, slot)| value.uses(*slot) && !place.slots.contains(slot)) {
                Some((name, _)) => Err(format!("`{{{name}}}` has no value here")),
                None => Ok(value),
            }
        })
    }

    fn resolve(&self, source: &Source, name: &str, place: Place<'_>) -> Result<Template, String> {
        let capture = |name: &str| place.captures.iter().position(|known| known == name);
        if let Some(parameter) = name.strip_prefix('$') {
            let index = capture(parameter).filter(|_| place.parameters);
            let index = index.ok_or_else(|| format!("`{{{name}}}` needs an input's parameter `{parameter}`"))?;
            return Ok(Template::slot(Slot::Named(index)));
        }
        let group = name.parse().ok().filter(|&index| !place.parameters && index < place.captures.len());
        let built_in = || BUILT_IN.iter().find(|known| known.0 == name).map(|known| known.1);
        if let Some(slot) = capture(name).or(group).map(Slot::Capture).or_else(built_in) {
            return Ok(Template::slot(slot));
        }
        if name == HERE {
            return Ok(Template::text(folder_of(source).to_string_lossy()));
        }
        if name == THIS_PROGRAM {
            let path = std::env::current_exe().map_err(|error| format!("this program's path is unknown: {error}"))?;
            return Ok(Template::text(path.to_string_lossy()));
        }
        self.variables.get(name).cloned().ok_or_else(|| {
            let known = self.variables.keys().chain(place.captures).map(String::as_str);
            let cause = unknown("placeholder", name, known.chain(BUILT_IN.map(|known| known.0)).chain(PATHS));
            format!("{cause} (write `{{{{{name}}}}}` for the braces themselves)")
        })
    }

    /// What an output shows of text from the wire: names for their values, and no secret.
    pub fn show<'a>(&self, text: &'a str, unique: &str) -> Cow<'a, str> {
        match self.names.restore(text, unique) {
            Cow::Borrowed(text) => self.secrets.mask(text),
            Cow::Owned(text) => self.secrets.mask(&text).into_owned().into(),
        }
    }
}

fn reveal(source: &Source, secret: &Secret) -> Result<String, InputError> {
    let refuse = |cause: &str| source.error(secret.env.span.clone(), format!("`{}` {cause}", secret.env));
    let value = match std::env::var_os(&secret.env.value).filter(|value| !value.is_empty()) {
        Some(value) => value.into_string().map_err(|_| refuse("is not UTF-8 text"))?,
        None => secret.default.as_ref().ok_or_else(|| refuse("is not set in the environment"))?.value.clone(),
    };
    if value.contains(char::is_control) {
        return Err(refuse("holds a line break or another control character"));
    }
    Ok(value)
}
