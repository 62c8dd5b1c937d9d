//! Output texts that depend on the state and the input.

use super::expr::Fault;
use super::{Env, Expr, Kind};

#[derive(Clone, Debug)]
pub(crate) enum Template {
    Literal(Box<str>),
    Value(Kind, Expr),
    If(Box<(Expr, Template, Template)>),
    /// The parts that are not empty, with the separator between them.
    Join(Box<str>, Box<[Template]>),
}

impl Template {
    pub fn empty() -> Self {
        Self::Literal("".into())
    }

    pub fn choice(condition: Expr, then: Self, otherwise: Self) -> Self {
        match condition.constant() {
            Some(0) => otherwise,
            Some(_) => then,
            None => Self::If(Box::new((condition, then, otherwise))),
        }
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Literal(text) => 1 + text.len() / 16,
            Self::Value(_, value) => value.size(),
            Self::If(parts) => parts.0.size() + parts.1.size() + parts.2.size(),
            Self::Join(separator, parts) => parts.iter().map(|part| part.size() + 1 + separator.len() / 16).sum(),
        }
    }

    pub fn render(&self, env: &Env, out: &mut String) -> Result<(), Fault> {
        match self {
            Self::Literal(text) => out.push_str(text),
            Self::Value(kind, value) => env.symbols.show(*kind, value.eval(env)?, out),
            Self::If(parts) => if parts.0.holds(env)? { &parts.1 } else { &parts.2 }.render(env, out)?,
            Self::Join(separator, parts) => {
                let start = out.len();
                for part in parts {
                    let before = out.len();
                    if before > start {
                        out.push_str(separator);
                    }
                    let separated = out.len();
                    part.render(env, out)?;
                    if out.len() == separated {
                        out.truncate(before);
                    }
                }
            }
        }
        Ok(())
    }
}
