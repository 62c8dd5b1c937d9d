//! The JavaScript in guards and actions, as far as it means the same in a specification: booleans and whole numbers,
//! assigned, compared, added and multiplied.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::{Captures, Regex};
use serde_json::{Value, json};

use crate::format::yaml;
use crate::source::Source;

/// The longest expression that putting one assignment into the next may make.
const MAX_EXPRESSION: usize = 2000;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:global\.)?[A-Za-z_][A-Za-z0-9_]*"));
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let name = NAME.as_str();
    pattern(&format!(r"^(?:(?:var|let) +)?({name}) *(?:([-+*]?)=([^=].*)|(\+\+|--))$|^(\+\+|--) *({name})$"))
});

/// `variable = value`, both in JavaScript.
struct Assignment<'a> {
    variable: &'a str,
    value: String,
}

/// An action with a block, a string or a comment stays whole, since its pieces may not be run as they stand.
pub fn statements(actions: &[String]) -> impl Iterator<Item = &str> {
    let pieces = actions.iter().flat_map(|action| {
        action.splitn(if action.contains(['{', '"', '\'', '`', '/']) { 1 } else { usize::MAX }, ';')
    });
    pieces.map(str::trim).filter(|text| !text.is_empty())
}

fn assignment(statement: &str) -> Option<Assignment<'_>> {
    let found = ASSIGNMENT.captures(statement)?;
    let part = |at| found.get(at).map(|part| part.as_str());
    let variable = part(1).or(part(6))?;
    let value = match (part(4).or(part(5)), part(2), part(3)) {
        (Some(step), ..) => format!("{variable} {} 1", &step[..1]),
        (_, Some(""), value) => value?.trim().to_owned(),
        (_, operator, value) => format!("{variable} {} ({})", operator?, value?.trim()),
    };
    Some(Assignment { variable, value })
}

/// A variable: the model that it belongs to, unless it is global, and its name there.
type Key<'a> = (Option<usize>, &'a str);

fn key(model: usize, name: &str) -> Key<'_> {
    name.strip_prefix("global.").map_or((Some(model), name), |name| (None, name))
}

/// New values by the names of their variables, all in terms of the old values.
pub type Update = IndexMap<String, String>;

/// The variables that can be followed exactly, each with its name in the specification and its first value.
#[derive(Default)]
pub struct Variables<'a>(IndexMap<Key<'a>, (String, Value)>);

impl<'a> Variables<'a> {
    /// `setup` holds the statements of models and `steps` those of elements, each with its model. Also returns the
    /// statements that are not kept. A variable that one of these may change is not kept either.
    pub fn of(setup: &[(usize, &'a str)], steps: &[(usize, &'a str)]) -> (Self, Vec<&'a str>) {
        let mut variables = Self::default();
        let mut lost = Vec::new();
        for (&(model, statement), at) in setup.iter().chain(steps).zip(0..) {
            let constant = assignment(statement).and_then(|Assignment { variable, value }| {
                Some((variable, serde_json::from_str(&value).ok().filter(|v: &Value| v.is_boolean() || v.is_i64())?))
            });
            match constant {
                Some((name, value)) => variables.declare(key(model, name), value, at < setup.len()),
                None if at < setup.len() => lost.push((model, statement)),
                None => {}
            }
        }
        let mut kept = steps.to_vec();
        loop {
            for &(model, statement) in &lost {
                for name in may_change(statement) {
                    variables.0.shift_remove(&key(model, name));
                }
            }
            let (before, count) = (lost.len(), variables.0.len());
            lost.extend(kept.extract_if(.., |&mut (model, statement)| {
                let mut update = Update::new();
                variables.apply(model, statement, &mut update).is_none() || !variables.accept("true", &update)
            }));
            if lost.len() == before || count == 0 {
                return (variables, lost.into_iter().map(|(_, statement)| statement).collect());
            }
        }
    }

    /// JavaScript cannot read a variable before it is set, so until then any value of its type will do.
    fn declare(&mut self, key: Key<'a>, value: Value, at_start: bool) {
        let mut name = key.1.to_owned();
        while self.0.iter().any(|(other, (taken, _))| *other != key && *taken == name) {
            name.push('_');
        }
        let blank = if value.is_boolean() { json!(false) } else { json!(0) };
        let (_, initial) = self.0.entry(key).or_insert((name, blank));
        if at_start {
            *initial = value;
        }
    }

    pub fn declarations(&self) -> Value {
        self.0.values().map(|(name, initial)| (name.clone(), json!({"initial": initial}))).collect()
    }

    fn name(&self, model: usize, name: &str) -> Option<&str> {
        let wanted = key(model, name);
        self.0.iter().find(|(key, _)| **key == wanted).map(|(_, (name, _))| name.as_str())
    }

    /// `script` as an expression over the values from before `update`.
    fn translate(&self, model: usize, script: &str, update: &Update) -> Option<String> {
        // Division is not whole in JavaScript, a leading zero may mean octal, and `++` has an effect.
        static FOREIGN: LazyLock<Regex> = LazyLock::new(|| pattern(r"[^A-Za-z0-9_\s!&|=<>+*()-]|\+\+|--|\b0[0-9]"));
        let mut known = !FOREIGN.is_match(&script.replace("global.", ""));
        let script = script.replace("===", "==").replace("!==", "!=");
        let text = NAME.replace_all(&script, |word: &Captures| match self.name(model, &word[0]) {
            Some(name) => update.get(name).map_or_else(|| name.to_owned(), |value| format!("({value})")),
            None => {
                known &= matches!(&word[0], "true" | "false");
                word[0].to_owned()
            }
        });
        known.then(|| text.into_owned())
    }

    /// Adds the effect of `statement` to `update`, if it is an assignment that can be followed.
    fn apply(&self, model: usize, statement: &str, update: &mut Update) -> Option<()> {
        let Assignment { variable, value } = assignment(statement)?;
        update.insert(self.name(model, variable)?.to_owned(), self.translate(model, &value, update)?);
        Some(())
    }

    /// The joint effect of those `statements` that are kept, unless it grows too long.
    pub fn update<'s>(&self, model: usize, statements: impl Iterator<Item = &'s str>) -> Option<Update> {
        let mut update = Update::new();
        for statement in statements {
            if self.apply(model, statement, &mut update).is_some() && update.values().any(|v| v.len() > MAX_EXPRESSION)
            {
                return None;
            }
        }
        Some(update)
    }

    pub fn guard(&self, model: usize, script: &str) -> Option<String> {
        let none = Update::new();
        self.translate(model, script.trim_end_matches(';'), &none).filter(|guard| self.accept(guard, &none))
    }

    /// Whether these are well typed, which the reader of specifications knows best.
    fn accept(&self, guard: &str, update: &Update) -> bool {
        let transition = json!({"from": "-", "input": "-", "output": "-", "guard": guard, "update": update});
        let trial = json!({"initial": "-", "variables": self.declarations(), "transitions": [transition]});
        yaml::read(&Source::new("", trial.to_string())).is_ok()
    }
}

fn may_change(statement: &str) -> Vec<&str> {
    static EFFECT: LazyLock<Regex> = LazyLock::new(|| pattern(r"[^=!<>]=[^=]|\+\+|--"));
    match assignment(statement) {
        Some(Assignment { variable, value }) if !EFFECT.is_match(&value) => vec![variable],
        _ => NAME.find_iter(statement).map(|name| name.as_str()).collect(),
    }
}
