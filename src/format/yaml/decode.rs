//! Serves a YAML tree to serde. The type that is asked for decides how a text is read, and errors keep their place.

use std::fmt::Display;
use std::ops::Range;

use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, Visitor};

use super::tree::{self, Node, Value};
use super::values::PLACE;
use crate::source::{InputError, Source};
use crate::text::{did_you_mean, list};

/// Reads a whole YAML file as a `T`.
///
/// Every scalar is text unless the type asks for a number or a boolean, so `null` is never `None`. For the same
/// reason `untagged` and `flatten` see only text: use [`TextOr`](super::TextOr) instead.
pub fn decode<T: DeserializeOwned>(source: &Source) -> Result<T, InputError> {
    from_tree(source, &tree::parse(source)?)
}

pub(super) fn from_tree<T: DeserializeOwned>(source: &Source, root: &Node) -> Result<T, InputError> {
    T::deserialize(root).map_err(|Error { cause, hint, span }| {
        source.error(span.unwrap_or_else(|| root.span.clone()), cause).maybe_hint(hint)
    })
}

#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub(super) struct Error {
    cause: String,
    hint: Option<String>,
    span: Option<Range<usize>>,
}

impl Error {
    fn new(cause: String, hint: Option<String>) -> Self {
        Self { cause, hint, span: None }
    }

    fn unknown(kind: &str, wrong: &str, known: &[&str]) -> Self {
        let all = || format!("the choices are `{}`", known.join("`, `"));
        Self::new(format!("unknown {kind} `{wrong}`"), Some(did_you_mean(wrong, known).unwrap_or_else(all)))
    }
}

impl de::Error for Error {
    fn custom<T: Display>(cause: T) -> Self {
        Self::new(cause.to_string(), None)
    }

    fn unknown_field(field: &str, expected: &'static [&'static str]) -> Self {
        Self::unknown("key", field, expected)
    }

    fn unknown_variant(variant: &str, expected: &'static [&'static str]) -> Self {
        Self::unknown("value", variant, expected)
    }

    fn invalid_value(found: de::Unexpected<'_>, expected: &dyn de::Expected) -> Self {
        match expected.to_string() {
            wanted if wanted.contains("nonzero") => Self::custom("this must be 1 or more"),
            wanted => Self::custom(format_args!("expected {wanted}, found {found}")),
        }
    }

    fn missing_field(field: &'static str) -> Self {
        Self::custom(format_args!("the key `{field}` is missing"))
    }
}

impl Node<'_> {
    /// Hands this node to `seed`, and places here any error that has no place yet.
    fn feed<'de, S: DeserializeSeed<'de>>(&self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self).map_err(|error| Error { span: error.span.or(Some(self.span.clone())), ..error })
    }

    fn mismatch(&self, expected: impl Display) -> Error {
        let found = match &self.value {
            Value::Blank => "nothing".to_owned(),
            Value::Text(text) => list([text]),
            Value::List(_) => "a list".to_owned(),
            Value::Map(_) => "a map".to_owned(),
        };
        Error::new(format!("expected {expected}, found {found}"), None)
    }

    fn parsed<T: std::str::FromStr>(&self, expected: &str) -> Result<T, Error> {
        self.text().and_then(|text| text.to_ascii_lowercase().parse().ok()).ok_or_else(|| self.mismatch(expected))
    }
}

macro_rules! scalars {
    ($($method:ident $visit:ident $expected:literal)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            visitor.$visit(self.parsed($expected)?)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for &Node<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match &self.value {
            Value::Blank => visitor.visit_unit(),
            Value::Text(text) => visitor.visit_str(text),
            Value::List(_) => self.deserialize_seq(visitor),
            Value::Map(_) => self.deserialize_map(visitor),
        }
    }

    scalars! {
        deserialize_bool visit_bool "`true` or `false`"
        deserialize_i8 visit_i8 "a whole number" deserialize_i16 visit_i16 "a whole number"
        deserialize_i32 visit_i32 "a whole number" deserialize_i64 visit_i64 "a whole number"
        deserialize_u8 visit_u8 "a number from 0 to 255" deserialize_u16 visit_u16 "a number from 0 to 65535"
        deserialize_u32 visit_u32 "a whole number from 0 up" deserialize_u64 visit_u64 "a whole number from 0 up"
        deserialize_f32 visit_f32 "a number" deserialize_f64 visit_f64 "a number"
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let hint = "a text needs quotes if it is empty, starts with one of { [ # & or holds `: `";
        visitor.visit_str(self.text().ok_or_else(|| Error { hint: Some(hint.into()), ..self.mismatch("a text") })?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_str(visitor)
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &str, visitor: V) -> Result<V::Value, Error> {
        if name == PLACE {
            return visitor.visit_seq(Placed { node: self, given: 0 });
        }
        visitor.visit_newtype_struct(self)
    }

    /// A single value stands for a list of one.
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let mut items = Items(match &self.value {
            Value::List(items) => items,
            Value::Blank => &[],
            _ => std::slice::from_ref(self),
        });
        let value = visitor.visit_seq(&mut items)?;
        match items.0.first() {
            Some(extra) => Err(Error { span: Some(extra.span.clone()), ..extra.mismatch("the end of the list") }),
            None => Ok(value),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match &self.value {
            Value::Map(items) => visitor.visit_map(Items(items)),
            Value::Blank => visitor.visit_map(Items(&[])),
            _ => Err(self.mismatch("a map of keys and values")),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, names: &[&str], visitor: V) -> Result<V::Value, Error> {
        match &self.value {
            Value::Text(text) => visitor.visit_enum(text.as_ref().into_deserializer()),
            Value::Map(entry) if entry.len() == 2 => {
                visitor.visit_enum(de::value::MapAccessDeserializer::new(Items(entry)))
            }
            _ => Err(self.mismatch(format_args!("one of {}", list(names)))),
        }
    }

    serde::forward_to_deserialize_any! { char bytes byte_buf unit unit_struct tuple tuple_struct ignored_any }
}

/// What is left of a list, or of a map's keys and values.
struct Items<'n, 'a>(&'n [Node<'a>]);

impl<'de> de::SeqAccess<'de> for Items<'_, '_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.0.split_off_first().map(|node| node.feed(seed)).transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.0.len())
    }
}

impl<'de> de::MapAccess<'de> for Items<'_, '_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        de::SeqAccess::next_element_seed(self, seed)?.ok_or_else(|| de::Error::custom("a key has no value"))
    }
}

/// A node as the sequence that [`PLACE`] asks for.
struct Placed<'n, 'a> {
    node: &'n Node<'a>,
    given: usize,
}

impl<'de> de::SeqAccess<'de> for Placed<'_, '_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.given += 1;
        match self.given {
            1 => seed.deserialize(self.node.span.start.into_deserializer()),
            2 => seed.deserialize(self.node.span.end.into_deserializer()),
            3 => seed.deserialize(matches!(self.node.value, Value::Map(_)).into_deserializer()),
            _ => seed.deserialize(self.node),
        }
        .map(Some)
    }
}
