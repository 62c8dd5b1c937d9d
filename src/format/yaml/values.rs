//! The building blocks of a YAML format's serde types. They work with [`decode`](super::decode) only.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::{Deref, Range};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};

/// A newtype of this name is served as a sequence: its start, its end, whether it is a map, and the value itself.
pub(super) const PLACE: &str = "$place";

/// A value, and the bytes of the file that it came from. Equal values are equal wherever they stand.
#[derive(Clone, Debug, Default)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Range<usize>,
}

/// A scalar exactly as it was typed, whatever it looks like.
pub type Text = Spanned<String>;

/// A list, which may be written as its only item.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(transparent)]
pub struct OneOrMany<T>(pub Vec<T>);

/// A value with a short form `S`, which is anything but a map, and a full form `T`, which is a map.
#[derive(Clone, Debug)]
pub enum TextOr<T, S = Text> {
    Text(S),
    Map(T),
}

impl<T> Deref for Spanned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: PartialEq> PartialEq for Spanned<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl<T: Eq> Eq for Spanned<T> {}

impl<T: Hash> Hash for Spanned<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.value.hash(state);
    }
}

impl<T: fmt::Display> fmt::Display for Spanned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

impl AsRef<str> for Text {
    fn as_ref(&self) -> &str {
        &self.value
    }
}

/// So that a map with `Text` keys can be searched by `&str`.
impl std::borrow::Borrow<str> for Text {
    fn borrow(&self) -> &str {
        &self.value
    }
}

impl<T> Default for OneOrMany<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for OneOrMany<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

/// A type that is read from what [`PLACE`] serves.
trait FromPlace<'de>: Sized {
    fn read<A: SeqAccess<'de>>(span: Range<usize>, is_map: bool, rest: &mut A) -> Result<Self, A::Error>;
}

fn next<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(parts: &mut A) -> Result<T, A::Error> {
    parts.next_element()?.ok_or_else(|| de::Error::custom("a value has no place"))
}

struct PlaceVisitor<T>(PhantomData<T>);

impl<'de, T: FromPlace<'de>> Visitor<'de> for PlaceVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value with its place in a YAML file")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<T, A::Error> {
        T::read(next(&mut parts)?..next(&mut parts)?, next(&mut parts)?, &mut parts)
    }
}

impl<'de, T: Deserialize<'de>> FromPlace<'de> for Spanned<T> {
    fn read<A: SeqAccess<'de>>(span: Range<usize>, _: bool, rest: &mut A) -> Result<Self, A::Error> {
        Ok(Self { value: next(rest)?, span })
    }
}

impl<'de, T: Deserialize<'de>, S: Deserialize<'de>> FromPlace<'de> for TextOr<T, S> {
    fn read<A: SeqAccess<'de>>(_: Range<usize>, is_map: bool, rest: &mut A) -> Result<Self, A::Error> {
        if is_map { next(rest).map(Self::Map) } else { next(rest).map(Self::Text) }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Spanned<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(PLACE, PlaceVisitor(PhantomData))
    }
}

impl<'de, T: Deserialize<'de>, S: Deserialize<'de>> Deserialize<'de> for TextOr<T, S> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(PLACE, PlaceVisitor(PhantomData))
    }
}

macro_rules! inline_schema {
    ($name:ident<$($part:ident),*>, |$generator:ident| $schema:expr) => {
        impl<$($part: JsonSchema),*> JsonSchema for $name<$($part),*> {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                [stringify!($name).into(), $($part::schema_name()),*].join("_").into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    };
}

inline_schema!(Spanned<T>, |generator| if T::schema_id() == String::schema_id() {
    // An editor takes `007` or `true` for something other than a string.
    json_schema!({"type": ["string", "number", "boolean"]})
} else {
    generator.subschema_for::<T>()
});
inline_schema!(OneOrMany<T>, |generator| json_schema!({
    "anyOf": [generator.subschema_for::<T>(), generator.subschema_for::<Vec<T>>()]
}));
inline_schema!(TextOr<T, S>, |generator| json_schema!({
    "anyOf": [generator.subschema_for::<S>(), generator.subschema_for::<T>()]
}));
