//! Calls: of the author's definitions, which are expanded in place, and of the built-in functions.

use std::rc::Rc;

use super::expression::{Scope, Term};
use super::syntax::{Form, Item, Syntax};
use super::{Compiled, Compiler, Global};
use crate::format::yaml::Text;
use crate::model::extended::{Arithmetic, Expr, Kind, Template};
use crate::text::{count, unknown};

const BUILT_IN: [&str; 9] = ["any", "all", "count", "sum", "min", "max", "abs", "join", "active"];

/// An entry of `constants` or `definitions`.
pub(super) struct Definition<'a> {
    pub parameters: Vec<&'a str>,
    pub text: &'a Text,
    pub body: Syntax<'a>,
}

impl<'a> Compiler<'a> {
    pub fn call(&mut self, name: &str, items: &[Item<'a>], call: &Syntax, scope: &mut Scope<'a>) -> Compiled<Term> {
        if let Some(Global::Definition(definition)) = self.globals.get(name).cloned() {
            return self.expand_definition(name, &definition, items, call, scope);
        }
        let (boolean, number) = (|expr| Term::of(Kind::Bool, expr), |expr| Term::of(Kind::Number, expr));
        let both = |(condition, value)| Expr::all([condition, value]);
        let plain = items.iter().all(|item| item.loops.is_empty());
        Ok(match (name, items) {
            ("any", _) => boolean(Expr::any(self.operands(Kind::Bool, items, scope)?.map(both))),
            ("all", _) => {
                let implied = |(condition, value): (Expr, _)| Expr::any([condition.negated(), value]);
                boolean(Expr::all(self.operands(Kind::Bool, items, scope)?.map(implied)))
            }
            ("count", _) => number(Expr::Sum(self.operands(Kind::Bool, items, scope)?.map(both).collect())),
            ("sum", _) => {
                let counted = |(condition, value)| Expr::choice(condition, value, Expr::Constant(0));
                number(Expr::Sum(self.operands(Kind::Number, items, scope)?.map(counted).collect()))
            }
            ("min" | "max", _) if items.iter().all(|item| item.condition.is_none()) => {
                let operator = if name == "min" { Arithmetic::Min } else { Arithmetic::Max };
                let values: Vec<_> = self.operands(Kind::Number, items, scope)?.map(|(_, value)| value).collect();
                if values.is_empty() {
                    return self.refuse(scope, &call.span, format!("`{name}` needs at least one number"));
                }
                number(self.balanced(operator, &values))
            }
            ("abs", [item]) if plain => {
                let value = self.typed(Kind::Number, &item.value, scope)?;
                self.spend(value.size(), &scope.text.span)?;
                let negative = Expr::Arithmetic(Arithmetic::Subtract, Box::new([Expr::Constant(0), value.clone()]));
                number(Expr::Arithmetic(Arithmetic::Max, Box::new([value, negative.folded(&self.machine.symbols)])))
            }
            ("join", [Item { value: Syntax { form: Form::Literal(separator), .. }, .. }, items @ ..]) => {
                Term::Text(Template::Join(separator.as_str().into(), self.texts(items, scope)?.into()))
            }
            ("active", [Item { value, .. }]) if plain => {
                let written = &scope.text[value.span.clone()];
                let state = self.states.find(if let Form::Literal(name) = &value.form { name } else { written });
                let state = state.map_err(|cause| self.error_within(scope.text, &value.span, cause))?;
                boolean(self.machine.chart.is_active(state))
            }
            ("min" | "max", _) => return self.refuse(scope, &call.span, format!("`{name}` takes no `if`")),
            ("abs" | "active", _) => return self.refuse(scope, &call.span, format!("`{name}` takes one argument")),
            ("join", _) => return self.refuse(scope, &call.span, "`join` takes a separator in quotes, then texts"),
            _ => {
                let known = self.globals.keys().copied().chain(BUILT_IN);
                return self.refuse(scope, &call.span, unknown("function", name, known));
            }
        })
    }

    /// Each value that the items stand for, after the condition under which it counts.
    fn operands(
        &mut self,
        kind: Kind,
        items: &[Item<'a>],
        scope: &mut Scope<'a>,
    ) -> Compiled<std::vec::IntoIter<(Expr, Expr)>> {
        let mut operands = Vec::new();
        for item in items {
            self.expand(item, 0, scope, &mut |compiler, condition, scope| {
                operands.push((condition, compiler.typed(kind, &item.value, scope)?));
                Ok(())
            })?;
        }
        Ok(operands.into_iter())
    }

    fn texts(&mut self, items: &[Item<'a>], scope: &mut Scope<'a>) -> Compiled<Vec<Template>> {
        let mut texts = Vec::new();
        for item in items {
            self.expand(item, 0, scope, &mut |compiler, condition, scope| {
                let text = compiler.term(&item.value, scope)?.into_template();
                texts.push(Template::choice(condition, text, Template::empty()));
                Ok(())
            })?;
        }
        Ok(texts)
    }

    /// A shallow tree, so that a long loop cannot exhaust the stack.
    fn balanced(&self, operator: Arithmetic, values: &[Expr]) -> Expr {
        if let [only] = values {
            return only.clone();
        }
        let halves = <[_; 2]>::from(values.split_at(values.len() / 2)).map(|half| self.balanced(operator, half));
        Expr::Arithmetic(operator, Box::new(halves)).folded(&self.machine.symbols)
    }

    fn expand_definition(
        &mut self,
        name: &str,
        definition: &Rc<Definition<'a>>,
        items: &[Item<'a>],
        call: &Syntax,
        scope: &mut Scope<'a>,
    ) -> Compiled<Term> {
        if items.len() != definition.parameters.len() || items.iter().any(|item| !item.loops.is_empty()) {
            let arguments = count(definition.parameters.len(), "argument");
            return self.refuse(scope, &call.span, format!("`{name}` takes {arguments}, without `for`"));
        }
        if self.expanding.iter().any(|outer| Rc::ptr_eq(outer, definition)) {
            return self.refuse(scope, &call.span, format!("`{name}` is defined in terms of itself"));
        }
        let arguments = definition.parameters.iter().zip(items);
        let locals = arguments.map(|(&parameter, item)| Ok((parameter, self.term(&item.value, scope)?.passed())));
        let mut inner = Scope { text: definition.text, locals: locals.collect::<Compiled<_>>()? };
        self.expanding.push(definition.clone());
        let term = self.term(&definition.body, &mut inner);
        self.expanding.pop();
        term.map_err(|error| {
            let used_here = || format!("`{name}` is used on line {}", self.source.line_at(scope.text.span.start));
            error.maybe_hint((self.expanding.is_empty() && !items.is_empty()).then(used_here))
        })
    }
}
