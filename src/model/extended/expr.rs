//! Type-checked expressions, with definitions and quantifiers already expanded, and their evaluation.

use std::sync::Arc;

use super::{Symbols, Variable};

/// Why an expression has no value in some state.
pub(crate) type Fault = Box<str>;

/// What an expression reads.
#[derive(Clone, Copy)]
pub(crate) struct Env<'a> {
    pub state: &'a [i64],
    pub parameters: &'a [i64],
    pub symbols: &'a Symbols,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// Booleans are 0 and 1.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expr {
    Constant(i64),
    Slot(usize),
    Parameter(usize),
    Element(Box<Place>),
    Not(Box<Expr>),
    Arithmetic(Arithmetic, Box<[Expr; 2]>),
    /// Compares numbers.
    Compare(Comparison, Box<[Expr; 2]>),
    /// Equality of names or booleans, between which there is no distance.
    Same(Box<[Expr; 2]>),
    All(Box<[Expr]>),
    Any(Box<[Expr]>),
    Sum(Box<[Expr]>),
    If(Box<[Expr; 3]>),
}

/// A variable, or an element of one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Place {
    pub variable: Arc<Variable>,
    pub indices: Vec<Expr>,
}

impl Place {
    #[inline]
    pub fn slot(&self, env: &Env) -> Result<usize, Fault> {
        let mut offset = 0;
        for (index, domain) in self.indices.iter().zip(&self.variable.indices) {
            let value = index.eval(env)?;
            let position = domain.position(value).ok_or_else(|| {
                format!("`{}` has no element `{}`", self.variable.name, env.symbols.text(domain.kind(), value))
            })?;
            offset = offset * domain.size() + position;
        }
        Ok(self.variable.slot + offset)
    }
}

impl Arithmetic {
    /// Division rounds so that the remainder is never negative, which is what a counter that wraps needs.
    fn apply(self, left: i64, right: i64) -> Result<i64, Fault> {
        let result = match self {
            Self::Divide | Self::Remainder if right == 0 => return Err("this divides by zero".into()),
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide => left.checked_div_euclid(right),
            Self::Remainder => left.checked_rem_euclid(right),
            Self::Min => Some(left.min(right)),
            Self::Max => Some(left.max(right)),
        };
        result.ok_or_else(|| "a number here does not fit in 64 bits".into())
    }
}

impl Comparison {
    #[inline]
    pub fn holds<T: Ord>(self, left: T, right: T) -> bool {
        match self {
            Self::Equal => left == right,
            Self::Unequal => left != right,
            Self::Less => left < right,
            Self::AtMost => left <= right,
            Self::Greater => left > right,
            Self::AtLeast => left >= right,
        }
    }
}

impl Expr {
    pub const TRUE: Self = Self::Constant(1);

    #[inline]
    pub fn eval(&self, env: &Env) -> Result<i64, Fault> {
        match self {
            Self::Constant(value) => Ok(*value),
            Self::Slot(slot) => Ok(env.state[*slot]),
            Self::Parameter(index) => Ok(env.parameters[*index]),
            _ => self.eval_operator(env),
        }
    }

    #[inline]
    pub fn holds(&self, env: &Env) -> Result<bool, Fault> {
        Ok(self.eval(env)? != 0)
    }

    fn eval_operator(&self, env: &Env) -> Result<i64, Fault> {
        let some_is = |parts: &[Self], wanted: bool| -> Result<bool, Fault> {
            for part in parts {
                if part.holds(env)? == wanted {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        Ok(match self {
            Self::Constant(_) | Self::Slot(_) | Self::Parameter(_) => self.eval(env)?,
            Self::Element(place) => env.state[place.slot(env)?],
            Self::Not(inner) => (!inner.holds(env)?).into(),
            Self::Arithmetic(operator, sides) => operator.apply(sides[0].eval(env)?, sides[1].eval(env)?)?,
            Self::Compare(operator, sides) => operator.holds(sides[0].eval(env)?, sides[1].eval(env)?).into(),
            Self::Same(sides) => (sides[0].eval(env)? == sides[1].eval(env)?).into(),
            Self::All(parts) => (!some_is(parts, false)?).into(),
            Self::Any(parts) => some_is(parts, true)?.into(),
            Self::Sum(parts) => parts.iter().try_fold(0, |sum, part| Arithmetic::Add.apply(sum, part.eval(env)?))?,
            Self::If(parts) => parts[if parts[0].holds(env)? { 1 } else { 2 }].eval(env)?,
        })
    }

    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Constant(_) | Self::Slot(_) | Self::Parameter(_) => &[],
            Self::Element(place) => &place.indices,
            Self::Not(inner) => std::slice::from_ref(inner),
            Self::Arithmetic(_, sides) | Self::Compare(_, sides) | Self::Same(sides) => &sides[..],
            Self::All(parts) | Self::Any(parts) | Self::Sum(parts) => parts,
            Self::If(parts) => &parts[..],
        }
    }

    pub fn size(&self) -> usize {
        1 + self.operands().iter().map(Self::size).sum::<usize>()
    }

    pub fn constant(&self) -> Option<i64> {
        if let Self::Constant(value) = self { Some(*value) } else { None }
    }

    /// The same expression, with its outermost operator worked out if that needs no state.
    pub fn folded(self, symbols: &Symbols) -> Self {
        let env = Env { state: &[], parameters: &[], symbols };
        let known = self.operands().iter().all(|operand| operand.constant().is_some());
        match &self {
            Self::Constant(_) | Self::Slot(_) | Self::Parameter(_) => self,
            _ if !known => self,
            Self::Element(place) => place.slot(&env).map_or(self, Self::Slot),
            _ => self.eval(&env).map_or(self, Self::Constant),
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Constant(value) => Self::Constant((value == 0).into()),
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::junction(parts, 1, Self::All)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::junction(parts, 0, Self::Any)
    }

    fn junction(parts: impl IntoIterator<Item = Self>, neutral: i64, join: fn(Box<[Self]>) -> Self) -> Self {
        let mut parts: Vec<Self> = parts.into_iter().filter(|part| part.constant() != Some(neutral)).collect();
        if parts.iter().any(|part| part.constant().is_some()) {
            return Self::Constant(1 - neutral);
        }
        if parts.len() > 1 { join(parts.into()) } else { parts.pop().unwrap_or(Self::Constant(neutral)) }
    }

    pub fn choice(condition: Self, then: Self, otherwise: Self) -> Self {
        match condition.constant() {
            Some(0) => otherwise,
            Some(_) => then,
            None => Self::If(Box::new([condition, then, otherwise])),
        }
    }
}
