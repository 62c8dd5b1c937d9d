//! Checks the types of an expression, and expands its definitions and loops.

use std::ops::Range;
use std::sync::Arc;

use super::syntax::{self, Form, Item, Syntax};
use super::{Compiled, Compiler, Global};
use crate::format::yaml::Text;
use crate::model::extended::{Comparison, Domain, Expr, Kind, Place, Template};
use crate::text::{count, did_you_mean};

const MAX_DEPTH: usize = 200;

#[derive(Clone)]
pub(super) enum Term {
    Value(Value),
    Text(Template),
}

#[derive(Clone)]
pub(super) struct Value {
    pub expr: Expr,
    pub kind: Kind,
    /// The names that it can be, where that is known.
    names: Option<Arc<[i64]>>,
}

/// Where an expression is written, and the local names that it sees.
pub(super) struct Scope<'a> {
    pub text: &'a Text,
    /// Later ones hide earlier ones.
    pub locals: Vec<(&'a str, Term)>,
}

impl Term {
    pub fn of(kind: Kind, expr: Expr) -> Self {
        Self::Value(Value { expr, kind, names: None })
    }

    pub fn within(domain: &Domain, expr: Expr) -> Self {
        let names = if let Domain::Listed(Kind::Name, names) = domain { Some(names.clone()) } else { None };
        Self::Value(Value { expr, kind: domain.kind(), names })
    }

    /// The same term as the value of a parameter, which may well be compared with what only other calls pass.
    pub fn passed(self) -> Self {
        if let Self::Value(Value { expr, kind, .. }) = self { Self::of(kind, expr) } else { self }
    }

    pub fn into_template(self) -> Template {
        match self {
            Self::Value(value) => Template::Value(value.kind, value.expr),
            Self::Text(template) => template,
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::Value(value) => value.expr.size(),
            Self::Text(template) => template.size(),
        }
    }
}

fn described(kind: Kind) -> &'static str {
    match kind {
        Kind::Bool => "true or false",
        Kind::Number => "a number",
        Kind::Name => "a name",
    }
}

impl<'a> Compiler<'a> {
    pub fn parse<T>(&self, text: &'a Text, parse: fn(&'a str) -> Result<T, syntax::SyntaxError>) -> Compiled<T> {
        parse(&text.value).map_err(|error| self.error_within(text, &error.span, error.cause))
    }

    pub fn refuse<T>(&self, scope: &Scope, span: &Range<usize>, cause: impl Into<String>) -> Compiled<T> {
        Err(self.error_within(scope.text, span, cause))
    }

    pub fn term(&mut self, syntax: &Syntax<'a>, scope: &mut Scope<'a>) -> Compiled<Term> {
        self.spend(1, &scope.text.span)?;
        if self.depth >= MAX_DEPTH {
            return self.refuse(scope, &syntax.span, format!("definitions nest deeper than the limit of {MAX_DEPTH}"));
        }
        self.depth += 1;
        let term = self.unfolded_term(syntax, scope);
        self.depth -= 1;
        Ok(match term? {
            Term::Value(value) => Term::Value(Value { expr: value.expr.folded(&self.machine.symbols), ..value }),
            text => text,
        })
    }

    fn unfolded_term(&mut self, syntax: &Syntax<'a>, scope: &mut Scope<'a>) -> Compiled<Term> {
        let condition = |expr| Term::of(Kind::Bool, expr);
        Ok(match &syntax.form {
            Form::Number(value) => Term::of(Kind::Number, Expr::Constant(*value)),
            Form::Bool(value) => condition(Expr::Constant((*value).into())),
            Form::Literal(text) => {
                self.spend(text.len() / 16, &scope.text.span)?;
                self.symbol(text)
            }
            Form::Name(name) => self.named(name, syntax, scope)?,
            Form::Text(parts) => {
                let parts = parts.iter().map(|part| Ok(self.term(part, scope)?.into_template()));
                Term::Text(Template::Join("".into(), parts.collect::<Compiled<_>>()?))
            }
            Form::Element(name, indices) => self.read(name, indices, syntax, scope)?,
            Form::Call(name, items) => self.call(name, items, syntax, scope)?,
            Form::List(_) => return self.refuse(scope, &syntax.span, "a list can only stand after `in`"),
            Form::Not(inner) => condition(self.typed(Kind::Bool, inner, scope)?.negated()),
            Form::And(parts) => condition(Expr::all(self.conditions(parts, scope)?)),
            Form::Or(parts) => condition(Expr::any(self.conditions(parts, scope)?)),
            Form::Arithmetic(operator, sides) => {
                Term::of(Kind::Number, Expr::Arithmetic(*operator, self.numbers(sides, scope)?))
            }
            Form::Compare(operator @ (Comparison::Equal | Comparison::Unequal), sides) => {
                let (left, right) = (self.value(&sides[0], scope)?, self.value(&sides[1], scope)?);
                let equal = self.equal(left, right, &sides[1], scope)?;
                condition(if *operator == Comparison::Equal { equal } else { equal.negated() })
            }
            Form::Compare(operator, sides) => condition(Expr::Compare(*operator, self.numbers(sides, scope)?)),
            Form::In(sides) => condition(self.membership(sides, scope)?),
            Form::If(both, otherwise) => self.choice(both, otherwise.as_deref(), scope)?,
        })
    }

    fn conditions(&mut self, parts: &[Syntax<'a>], scope: &mut Scope<'a>) -> Compiled<Vec<Expr>> {
        parts.iter().map(|part| self.typed(Kind::Bool, part, scope)).collect()
    }

    fn numbers(&mut self, [left, right]: &[Syntax<'a>; 2], scope: &mut Scope<'a>) -> Compiled<Box<[Expr; 2]>> {
        Ok(Box::new([self.typed(Kind::Number, left, scope)?, self.typed(Kind::Number, right, scope)?]))
    }

    pub fn value(&mut self, syntax: &Syntax<'a>, scope: &mut Scope<'a>) -> Compiled<Value> {
        match self.term(syntax, scope)? {
            Term::Value(value) => Ok(value),
            Term::Text(_) => self.refuse(scope, &syntax.span, "a text with parts can only be shown in an output"),
        }
    }

    pub fn typed(&mut self, kind: Kind, syntax: &Syntax<'a>, scope: &mut Scope<'a>) -> Compiled<Expr> {
        let value = self.value(syntax, scope)?;
        self.agree(&Value { expr: Expr::TRUE, kind, names: None }, &value, syntax, scope)?;
        Ok(value.expr)
    }

    /// An expression whose value is to lie in `domain`.
    pub fn member(&mut self, domain: &Domain, syntax: &Syntax<'a>, scope: &mut Scope<'a>) -> Compiled<Expr> {
        let value = self.value(syntax, scope)?;
        if let Term::Value(expected) = Term::within(domain, Expr::TRUE) {
            self.agree(&expected, &value, syntax, scope)?;
        }
        Ok(value.expr)
    }

    /// Refuses `found`, written as `syntax`, if it can never equal `expected`.
    fn agree(&self, expected: &Value, found: &Value, syntax: &Syntax, scope: &Scope) -> Compiled<()> {
        let written = &scope.text[syntax.span.clone()];
        if expected.kind != found.kind {
            let cause = format!("expected {}, but `{written}` is {}", described(expected.kind), described(found.kind));
            let is_value = expected.kind == Kind::Name && self.values.contains(written);
            let hint = is_value.then(|| format!("for the name, write '{written}'"));
            return Err(self.error_within(scope.text, &syntax.span, cause).maybe_hint(hint));
        }
        match (&expected.names, &found.names) {
            (Some(these), Some(those))
                if !Arc::ptr_eq(these, those) && !those.iter().any(|name| these.contains(name)) =>
            {
                let allowed = Domain::Listed(Kind::Name, these.clone()).describe(&self.machine.symbols);
                self.refuse(scope, &syntax.span, format!("`{written}` is never one of {allowed}"))
            }
            _ => Ok(()),
        }
    }

    fn equal(&self, left: Value, right: Value, written: &Syntax, scope: &Scope) -> Compiled<Expr> {
        self.agree(&left, &right, written, scope)?;
        let sides = Box::new([left.expr, right.expr]);
        let equal = if left.kind == Kind::Number { Expr::Compare(Comparison::Equal, sides) } else { Expr::Same(sides) };
        Ok(equal.folded(&self.machine.symbols))
    }

    fn membership(&mut self, [member, set]: &[Syntax<'a>; 2], scope: &mut Scope<'a>) -> Compiled<Expr> {
        let (value, mut equalities) = (self.value(member, scope)?, Vec::new());
        for (index, candidate) in self.elements(set, scope)?.into_iter().enumerate() {
            self.spend(value.expr.size(), &scope.text.span)?;
            let written = if let Form::List(parts) = &set.form { &parts[index] } else { set };
            equalities.push(self.equal(value.clone(), candidate, written, scope)?);
        }
        Ok(Expr::any(equalities))
    }

    /// The values of a list, or of a type.
    fn elements(&mut self, set: &Syntax<'a>, scope: &mut Scope<'a>) -> Compiled<Vec<Value>> {
        match &set.form {
            Form::List(parts) => parts.iter().map(|part| self.value(part, scope)).collect(),
            Form::Name(name) => {
                let domain = self.named_type(name).map_err(|cause| self.error_within(scope.text, &set.span, cause))?;
                self.spend(domain.size(), &scope.text.span)?;
                let Term::Value(value) = Term::within(&domain, Expr::TRUE) else { return Ok(Vec::new()) };
                Ok(domain.values().map(|member| Value { expr: Expr::Constant(member), ..value.clone() }).collect())
            }
            _ => self.refuse(scope, &set.span, "expected a list in brackets, or the name of a type"),
        }
    }

    /// Calls `visit` once for each turn of the item's loops, with its names bound and with its condition.
    pub fn expand(
        &mut self,
        item: &Item<'a>,
        level: usize,
        scope: &mut Scope<'a>,
        visit: &mut dyn FnMut(&mut Self, Expr, &mut Scope<'a>) -> Compiled<()>,
    ) -> Compiled<()> {
        let Some((name, set)) = item.loops.get(level) else {
            let condition = item.condition.as_ref().map(|condition| self.typed(Kind::Bool, condition, scope));
            return visit(self, condition.unwrap_or(Ok(Expr::TRUE))?, scope);
        };
        for value in self.elements(set, scope)? {
            let term = Term::Value(value);
            scope.locals.push((name, if let Form::List(_) = set.form { term.passed() } else { term }));
            self.expand(item, level + 1, scope, visit)?;
            scope.locals.pop();
        }
        Ok(())
    }

    fn choice(
        &mut self,
        [condition, then]: &[Syntax<'a>; 2],
        otherwise: Option<&Syntax<'a>>,
        scope: &mut Scope<'a>,
    ) -> Compiled<Term> {
        let (condition, then) = (self.typed(Kind::Bool, condition, scope)?, self.term(then, scope)?);
        let otherwise = otherwise.map_or(Ok(Term::Text(Template::empty())), |syntax| self.term(syntax, scope))?;
        Ok(match (then, otherwise) {
            (Term::Value(then), Term::Value(otherwise)) if then.kind == otherwise.kind => {
                let names = then.names.zip(otherwise.names).map(|(these, those)| [these, those].concat().into());
                Term::Value(Value { expr: Expr::choice(condition, then.expr, otherwise.expr), kind: then.kind, names })
            }
            (then, otherwise) => {
                Term::Text(Template::choice(condition, then.into_template(), otherwise.into_template()))
            }
        })
    }

    fn symbol(&mut self, name: &str) -> Term {
        let symbol = self.machine.symbols.intern(name);
        Term::within(&Domain::Listed(Kind::Name, [symbol].into()), Expr::Constant(symbol))
    }

    fn named(&mut self, name: &str, syntax: &Syntax<'a>, scope: &mut Scope<'a>) -> Compiled<Term> {
        if let Some((_, term)) = scope.locals.iter().rfind(|(local, _)| *local == name) {
            self.spend(term.size(), &scope.text.span)?;
            return Ok(term.clone());
        }
        match self.globals.get(name) {
            Some(Global::Variable(_)) => self.read(name, &[], syntax, scope),
            Some(Global::Definition(_)) => self.call(name, &[], syntax, scope),
            None if self.values.contains(name) => Ok(self.symbol(name)),
            None => {
                let known = scope.locals.iter().map(|(local, _)| *local).chain(self.globals.keys().copied());
                let hint = did_you_mean(name, known.chain(self.values.iter().copied()));
                Err(self.error_within(scope.text, &syntax.span, format!("unknown name `{name}`")).maybe_hint(hint))
            }
        }
    }

    fn read(&mut self, name: &str, indices: &[Syntax<'a>], syntax: &Syntax, scope: &mut Scope<'a>) -> Compiled<Term> {
        let place = self.place(name, indices, &syntax.span, scope)?;
        let variable = place.variable.clone();
        if indices.len() < variable.indices.len() {
            return self.refuse(scope, &syntax.span, format!("`{name}` has several elements; pick one with `[ ]`"));
        }
        Ok(Term::within(&variable.domain, Expr::Element(Box::new(place))))
    }

    /// A variable, with as many of its indices as are written.
    pub fn place(
        &mut self,
        name: &str,
        indices: &[Syntax<'a>],
        span: &Range<usize>,
        scope: &mut Scope<'a>,
    ) -> Compiled<Place> {
        let Some(Global::Variable(variable)) = self.globals.get(name).cloned() else {
            let known = self.machine.variables.iter().map(|variable| &variable.name);
            return self.refuse(scope, span, crate::text::unknown("variable", name, known));
        };
        if indices.len() > variable.indices.len() {
            let types = count(variable.indices.len(), "type");
            return self.refuse(scope, span, format!("too many indices: `{name}` is declared `per` {types}"));
        }
        let indices = indices.iter().zip(&variable.indices).map(|(index, domain)| self.member(domain, index, scope));
        Ok(Place { indices: indices.collect::<Compiled<_>>()?, variable })
    }
}
