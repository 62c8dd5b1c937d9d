//! The values that variables and parameters range over. Every value is an `i64`.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// The names that serve as values, in all of a specification. A name's value is its number here.
#[derive(Debug, Default)]
pub(crate) struct Symbols(IndexSet<Box<str>, FxBuildHasher>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Bool,
    Number,
    Name,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Domain {
    Bool,
    /// Both ends included.
    Range(i64, i64),
    Listed(Kind, Arc<[i64]>),
}

/// One value, or one for each combination of `indices`, in consecutive slots.
#[derive(Debug, PartialEq)]
pub(crate) struct Variable {
    pub name: String,
    pub domain: Domain,
    pub indices: Vec<Domain>,
    pub slot: usize,
}

impl Symbols {
    pub fn intern(&mut self, name: &str) -> i64 {
        self.find(name).unwrap_or_else(|| self.0.insert_full(name.into()).0 as i64)
    }

    pub fn find(&self, name: &str) -> Option<i64> {
        self.0.get_index_of(name).map(|index| index as i64)
    }

    pub fn show(&self, kind: Kind, value: i64, out: &mut String) {
        match kind {
            Kind::Bool => out.push_str(if value == 0 { "false" } else { "true" }),
            Kind::Number => out.push_str(itoa::Buffer::new().format(value)),
            Kind::Name => out.push_str(&self.0[value as usize]),
        }
    }

    pub fn text(&self, kind: Kind, value: i64) -> String {
        let mut text = String::new();
        self.show(kind, value, &mut text);
        text
    }

    /// The inverse of [`show`](Self::show).
    pub fn read(&self, kind: Kind, text: &str) -> Option<i64> {
        match kind {
            Kind::Bool => text.parse::<bool>().ok().map(i64::from),
            Kind::Number => text.parse().ok().filter(|&value: &i64| itoa::Buffer::new().format(value) == text),
            Kind::Name => self.find(text),
        }
    }
}

impl Domain {
    pub const INTEGERS: Self = Self::Range(i64::MIN, i64::MAX);

    pub fn kind(&self) -> Kind {
        match self {
            Self::Bool => Kind::Bool,
            Self::Range(..) => Kind::Number,
            Self::Listed(kind, _) => *kind,
        }
    }

    /// Saturates.
    pub fn size(&self) -> usize {
        match self {
            Self::Bool => 2,
            Self::Range(low, high) => usize::try_from(high.abs_diff(*low)).unwrap_or(usize::MAX).saturating_add(1),
            Self::Listed(_, values) => values.len(),
        }
    }

    #[inline]
    pub fn value(&self, position: usize) -> i64 {
        match self {
            Self::Bool => position as i64,
            Self::Range(low, _) => low.wrapping_add(position as i64),
            Self::Listed(_, values) => values[position],
        }
    }

    pub fn values(&self) -> impl Iterator<Item = i64> {
        (0..self.size()).map(|position| self.value(position))
    }

    #[inline]
    pub fn position(&self, value: i64) -> Option<usize> {
        match self {
            Self::Bool => Some(value as usize),
            Self::Range(low, high) => (*low..=*high).contains(&value).then(|| value.abs_diff(*low) as usize),
            Self::Listed(_, values) => {
                // Names that were declared together have consecutive numbers.
                let guess = value.wrapping_sub(values[0]) as usize;
                if values.get(guess) == Some(&value) { Some(guess) } else { values.iter().position(|&v| v == value) }
            }
        }
    }

    /// "the range 0 to 4", or "`a`, `b` and `c`".
    pub fn describe(&self, symbols: &Symbols) -> String {
        match self {
            Self::Range(low, high) => format!("the range {low} to {high}"),
            _ => format!("the values {}", crate::text::list(self.values().map(|v| symbols.text(self.kind(), v)))),
        }
    }
}

impl Variable {
    /// How many slots it takes. Saturates.
    pub fn width(&self) -> usize {
        self.indices.iter().fold(1, |width, index| width.saturating_mul(index.size()))
    }

    pub fn slots(&self) -> std::ops::Range<usize> {
        self.slot..self.slot + self.width()
    }

    /// Shows its values in `state`. Flags with one index are shown as the set of those that are true.
    pub fn show(&self, state: &[i64], symbols: &Symbols, out: &mut String) {
        let values = &state[self.slots()];
        let (kind, shown, [open, close]): (_, Vec<i64>, _) = match (&self.indices[..], &self.domain) {
            ([], domain) => return symbols.show(domain.kind(), values[0], out),
            ([index], Domain::Bool) => {
                let set = index.values().zip(values).filter(|(_, flag)| **flag != 0);
                (index.kind(), set.map(|(member, _)| member).collect(), ['{', '}'])
            }
            (_, domain) => (domain.kind(), values.to_vec(), ['[', ']']),
        };
        out.push(open);
        for (position, value) in shown.into_iter().enumerate() {
            out.extend((position > 0).then_some(' '));
            symbols.show(kind, value, out);
        }
        out.push(close);
    }
}
