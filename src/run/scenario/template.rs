//! Texts with placeholders, such as `NICK {$nick}` or `{1:sorted}`.
//!
//! Variables are expanded when a template is read, and a value is never searched for placeholders. Braces around
//! anything but a name are plain text, so JSON and most configuration files need no escapes; `{{name}}` is `{name}`.

use std::borrow::Cow;

use indexmap::IndexMap;

use super::spelling::{escape, from_hex, to_hex};
use crate::text::unknown;

/// The most that one template may grow to, in bytes and placeholders, when its variables are expanded.
const MAX_SIZE: usize = 16 << 20;

pub(super) type Variables = IndexMap<String, Template>;

/// A value that is known only when the template is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slot {
    Unique,
    Token,
    Port,
    Dir,
    /// A parameter of an input, or a group of a regex.
    Capture(usize),
    /// The variable whose name is that parameter.
    Named(usize),
}

pub(super) const BUILT_IN: [(&str, Slot); 4] =
    [("unique", Slot::Unique), ("token", Slot::Token), ("port", Slot::Port), ("dir", Slot::Dir)];

pub(super) trait Values {
    fn get(&self, slot: Slot) -> &str;

    /// What an output shows of text that was captured from the wire.
    fn show<'a>(&self, text: &'a str) -> Cow<'a, str> {
        text.into()
    }
}

impl<const N: usize> Values for [(Slot, &str); N] {
    fn get(&self, slot: Slot) -> &str {
        self.iter().find(|(known, _)| *known == slot).map_or("", |(_, value)| value)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Template(Vec<Part>);

#[derive(Clone, Debug)]
enum Part {
    Text(String),
    Slot(Slot),
    Filtered(Template, Filter),
    /// Passes through [`Values::show`].
    Shown(Template),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Filter {
    Hex,
    Hex16,
    U8,
    U16,
    Text,
    Int,
    Sorted,
    Letters,
}

const FILTERS: [(&str, Filter); 8] = [
    ("hex", Filter::Hex),
    ("hex16", Filter::Hex16),
    ("u8", Filter::U8),
    ("u16", Filter::U16),
    ("text", Filter::Text),
    ("int", Filter::Int),
    ("sorted", Filter::Sorted),
    ("letters", Filter::Letters),
];

/// What a name in braces stands for, or why it stands for nothing.
pub(super) type Resolve<'a> = dyn FnMut(&str) -> Result<Template, String> + 'a;

impl Template {
    pub fn text(text: impl Into<String>) -> Self {
        Self(vec![Part::Text(text.into())])
    }

    pub fn slot(slot: Slot) -> Self {
        Self(vec![Part::Slot(slot)])
    }

    /// An error comes with the offset of the placeholder at fault.
    pub fn parse(text: &str, resolve: &mut Resolve<'_>) -> Result<Self, (usize, String)> {
        let (mut parts, mut rest, mut size) = (Vec::new(), text, 0);
        while let Some(open) = rest.find('{') {
            let (at, inside) = (text.len() - rest.len() + open, &rest[open + 1..]);
            parts.push(Part::Text(rest[..open].into()));
            if let Some((name, after)) = placeholder(inside) {
                let value = Self::of_placeholder(name, resolve).map_err(|cause| (at, cause))?;
                size += value.size();
                if size > MAX_SIZE {
                    return Err((at, format!("this expands to more than {} MiB", MAX_SIZE >> 20)));
                }
                parts.extend(value.0);
                rest = after;
            } else if let Some((name, after)) = inside.strip_prefix('{').and_then(placeholder)
                && let Some(after) = after.strip_prefix('}')
            {
                parts.push(Part::Text(format!("{{{name}}}")));
                rest = after;
            } else {
                parts.push(Part::Text("{".into()));
                rest = inside;
            }
        }
        parts.push(Part::Text(rest.into()));
        parts.retain(|part| !matches!(part, Part::Text(text) if text.is_empty()));
        Ok(Self(parts))
    }

    fn of_placeholder(inside: &str, resolve: &mut Resolve<'_>) -> Result<Self, String> {
        let (name, filter) = inside.split_once(':').map_or((inside, None), |(name, filter)| (name, Some(filter)));
        let find = |filter| FILTERS.iter().find(|(name, _)| *name == filter).map(|(_, filter)| *filter);
        let filter = filter.map(|f| find(f).ok_or_else(|| unknown("filter", f, FILTERS.map(|f| f.0)))).transpose()?;
        let value = resolve(name)?;
        let captured = matches!(value.0[..], [Part::Slot(Slot::Capture(_))]);
        let shown = |value: Self| if captured { Self(vec![Part::Shown(value)]) } else { value };
        let filtered = |value, filter| Self(vec![Part::Filtered(value, filter)]);
        // Names are mapped back after hex is decoded, and before a list is sorted.
        Ok(match filter {
            None => shown(value),
            Some(Filter::Text) => shown(filtered(value, Filter::Text)),
            Some(Filter::Int) => filtered(value, Filter::Int),
            Some(filter) => filtered(shown(value), filter),
        })
    }

    fn size(&self) -> usize {
        let size = |part: &Part| match part {
            Part::Text(text) => text.len(),
            Part::Slot(_) => 0,
            Part::Filtered(inner, _) => 3 * inner.size(),
            Part::Shown(inner) => inner.size(),
        };
        self.0.iter().map(|part| size_of::<Part>() + size(part)).sum()
    }

    pub fn uses(&self, slot: Slot) -> bool {
        self.0.iter().any(|part| match part {
            Part::Text(_) => false,
            Part::Slot(used) => *used == slot,
            Part::Filtered(inner, _) | Part::Shown(inner) => inner.uses(slot),
        })
    }

    /// Fills in the parameters of an input.
    pub fn bind(&self, parameters: &[&str], variables: &Variables) -> Result<Self, String> {
        let mut parts = Vec::new();
        for part in &self.0 {
            match part {
                Part::Slot(Slot::Capture(index)) => parts.push(Part::Text(parameters[*index].into())),
                Part::Slot(Slot::Named(index)) => {
                    let name = parameters[*index];
                    let value = variables.get(name).ok_or_else(|| unknown("variable", name, variables.keys()))?;
                    parts.extend_from_slice(&value.0);
                }
                Part::Filtered(inner, filter) => {
                    parts.push(Part::Filtered(inner.bind(parameters, variables)?, *filter))
                }
                Part::Shown(inner) => parts.extend(inner.bind(parameters, variables)?.0),
                Part::Text(_) | Part::Slot(_) => parts.push(part.clone()),
            }
        }
        Ok(Self(parts))
    }

    /// Appends the text to `out`. An error never quotes a value, which may be a secret.
    pub fn render(&self, values: &impl Values, out: &mut String) -> Result<(), String> {
        for part in &self.0 {
            let start = out.len();
            match part {
                Part::Text(text) => out.push_str(text),
                Part::Slot(slot) => out.push_str(values.get(*slot)),
                Part::Filtered(inner, filter) => {
                    inner.render(values, out)?;
                    let text = filter.apply(&out[start..])?;
                    out.replace_range(start.., &text);
                }
                Part::Shown(inner) => {
                    inner.render(values, out)?;
                    if let Cow::Owned(text) = values.show(&out[start..]) {
                        out.replace_range(start.., &text);
                    }
                }
            }
        }
        Ok(())
    }

    pub fn to_text(&self, values: &impl Values) -> Result<String, String> {
        let mut text = String::new();
        self.render(values, &mut text).map(|()| text)
    }
}

/// Splits `name:filter}rest` at the brace.
fn placeholder(text: &str) -> Option<(&str, &str)> {
    let length = text.find(|c: char| !(c.is_alphanumeric() || "_-$:".contains(c)))?;
    let (inside, rest) = text.split_at(length);
    Some((inside, rest.strip_prefix('}')?)).filter(|_| !inside.is_empty() && !inside.starts_with([':', '-']))
}

impl Filter {
    fn apply(self, value: &str) -> Result<String, String> {
        let out_of_range = |top| format!("a value is not a number from 0 to {top}");
        Ok(match self {
            Self::Hex => to_hex(value.as_bytes()),
            Self::Hex16 => {
                let length = u16::try_from(value.len()).map_err(|_| "a text is longer than 65535 bytes")?;
                to_hex(&[&length.to_be_bytes(), value.as_bytes()].concat())
            }
            Self::U8 => to_hex(&[value.parse().map_err(|_| out_of_range(255))?]),
            Self::U16 => to_hex(&value.parse::<u16>().map_err(|_| out_of_range(65535))?.to_be_bytes()),
            Self::Text => escape(&from_hex(value)?).into_owned(),
            Self::Int => {
                let shift_in = |sum: u64, &byte| Some(sum.checked_mul(256)? + u64::from(byte));
                from_hex(value)?.iter().try_fold(0, shift_in).ok_or("a number has more than eight bytes")?.to_string()
            }
            Self::Letters => {
                let mut letters: Vec<_> = value.chars().collect();
                letters.sort_unstable();
                String::from_iter(letters)
            }
            Self::Sorted => {
                let mut words: Vec<_> = value.split_whitespace().collect();
                words.sort_unstable();
                words.join(" ")
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rendered(template: &str, value: &str) -> Result<String, String> {
        let mut resolve = |name: &str| (name == "x").then(|| Template::slot(Slot::Capture(0))).ok_or("unknown".into());
        Template::parse(template, &mut resolve).map_err(|(_, cause)| cause)?.to_text(&[(Slot::Capture(0), value)])
    }

    #[test]
    fn only_names_in_braces_are_placeholders() {
        assert_eq!(
            rendered(r#"{"a":{"b":{x}}} {} { x } {{x}} {x"#, "{x}").unwrap(),
            r#"{"a":{"b":{x}}} {} { x } {x} {x"#
        );
        assert!(rendered("{y}", "").is_err());
    }

    #[test]
    fn filters_convert() {
        for (filter, value, result) in [
            ("hex", "MQ", "4d 51"),
            ("hex16", "a", "00 01 61"),
            ("u8", "200", "c8"),
            ("u16", "258", "01 02"),
            ("text", "4d 51 ff", "MQ\\xff"),
            ("int", "01 02", "258"),
            ("letters", "+tn", "+nt"),
            ("sorted", "b  @c a", "@c a b"),
        ] {
            assert_eq!(rendered(&format!("{{x:{filter}}}"), value).unwrap(), result);
        }
        assert!(rendered("{x:u8}", "256").is_err());
        assert!(rendered("{x:sortd}", "").unwrap_err().contains("did you mean `sorted`"));
    }
}
