//! Constants, types, variables, definitions and inputs.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::expression::{Scope, Term};
use super::function::Definition;
use super::syntax::{self, Form, is_identifier};
use super::{Compiled, Compiler, Global};
use crate::format::yaml::document::{self, Type, Values};
use crate::format::yaml::{Document, Spanned, Text, TextOr};
use crate::model::extended::{Alphabet, Domain, Expr, Kind, Variable};
use crate::text::{did_you_mean, unknown};

/// The most numbers that one state may consist of.
const MAX_SLOTS: usize = 10_000;

fn entries<T>(map: &Option<IndexMap<Text, T>>) -> impl Iterator<Item = (&Text, &T)> {
    map.iter().flatten()
}

/// The values that a type lists. A lone word is the name of another type.
fn listed(written: &Type) -> Option<&[Text]> {
    match &written.value {
        TextOr::Map(full) => full.values.as_deref().map(Vec::as_slice),
        TextOr::Text(short) => (short.first().is_none_or(|first| first.span != written.span)).then_some(short),
    }
}

impl<'a> Compiler<'a> {
    pub fn declare(&mut self, document: &'a Document) -> Compiled<()> {
        let parameters = entries(&document.inputs).flat_map(|(_, parameters)| parameters.values());
        let types = entries(&document.types).map(|(_, written)| written).chain(parameters).filter_map(listed);
        let variables = entries(&document.variables).filter_map(|(_, variable)| Some(&variable.values.as_ref()?[..]));
        self.values.extend(types.chain(variables).flatten().map(|value| value.as_str()));

        for (name, text) in entries(&document.constants).chain(entries(&document.definitions)) {
            self.define(name, text)?;
        }
        for (name, written) in entries(&document.types) {
            let domain = self.domain(written)?;
            if self.types.insert(name, domain).is_some() {
                return Err(self.error(name, format!("`{name}` is a built-in type")));
            }
        }
        for (name, variable) in entries(&document.variables) {
            self.variable(name, variable)?;
        }
        for (name, parameters) in entries(&document.inputs) {
            let parameters = parameters.iter().map(|(name, written)| self.parameter(name, written));
            let parameters = parameters.collect::<Compiled<_>>()?;
            self.add_action(name, parameters)?;
        }
        for (_, text) in entries(&document.constants) {
            self.constant(None, text)?;
        }
        for (_, text) in entries(&document.definitions).filter(|(name, _)| is_identifier(name)) {
            self.term(&self.parse(text, syntax::expression)?, &mut Scope { text, locals: Vec::new() })?;
        }
        Ok(())
    }

    /// Refuses a new name that an expression could not use, or could take for something else.
    fn check_free(&self, name: &str, written: &Text) -> Compiled<()> {
        let cause = match self.globals.get(name) {
            _ if !is_identifier(name) => "cannot be used in an expression; use letters, digits and `_`",
            Some(Global::Variable(_)) => "is already a variable",
            Some(Global::Definition(_)) => "is already a constant or a definition",
            None if self.values.contains(name) => "is also listed as a value; rename one of them",
            None => return Ok(()),
        };
        Err(self.error(written, format!("`{name}` {cause}")))
    }

    fn define(&mut self, head: &'a Text, text: &'a Text) -> Compiled<()> {
        let as_name = |item: &syntax::Item<'a>| match item.value.form {
            Form::Name(name) if item.loops.is_empty() => Some(name),
            _ => None,
        };
        let signature = match syntax::expression(head).map(|syntax| syntax.form) {
            Ok(Form::Call(name, items)) => items.iter().map(as_name).collect::<Option<Vec<_>>>().map(|all| (name, all)),
            _ => Some((head.as_str(), Vec::new())),
        };
        let distinct = |(_, names): &(_, Vec<_>)| names.iter().collect::<FxHashSet<_>>().len() == names.len();
        let (name, parameters) =
            signature.filter(distinct).ok_or_else(|| self.error(head, "parameters must be distinct names"))?;
        self.check_free(name, head)?;
        let body = self.parse(text, syntax::expression)?;
        self.globals.insert(name, Global::Definition(Rc::new(Definition { parameters, text, body })));
        Ok(())
    }

    /// The value of `text`, which is an expression or one of the domain's names as it stands.
    pub fn assigned(&mut self, domain: &Domain, text: &'a Text, locals: Vec<(&'a str, Term)>) -> Compiled<Expr> {
        let is_local = locals.iter().any(|(local, _)| *local == text.value);
        let named = self.machine.symbols.find(text).filter(|_| domain.kind() == Kind::Name && !is_local);
        match named.filter(|&symbol| domain.position(symbol).is_some()) {
            Some(symbol) => Ok(Expr::Constant(symbol)),
            None => self.member(domain, &self.parse(text, syntax::expression)?, &mut Scope { text, locals }),
        }
    }

    /// A value that needs no state, and lies in `domain` if there is one.
    fn constant(&mut self, domain: Option<&Domain>, text: &'a Text) -> Compiled<(Kind, i64)> {
        let (kind, expr) = match domain {
            Some(domain) => (domain.kind(), self.assigned(domain, text, Vec::new())?),
            None => {
                let scope = &mut Scope { text, locals: Vec::new() };
                let hint =
                    ["yes", "no", "on", "off"].contains(&text.as_str()).then(|| "write `true` or `false`".into());
                let value =
                    self.value(&self.parse(text, syntax::expression)?, scope).map_err(|e| e.maybe_hint(hint))?;
                (value.kind, value.expr)
            }
        };
        let value = expr.constant().ok_or_else(|| self.error(text, format!("`{text}` has no fixed value")))?;
        match domain.filter(|domain| domain.position(value).is_none()) {
            Some(domain) => {
                Err(self.error(text, format!("`{text}` is outside {}", domain.describe(&self.machine.symbols))))
            }
            None => Ok((kind, value)),
        }
    }

    pub fn named_type(&self, name: &str) -> Result<Domain, String> {
        self.types.get(name).cloned().ok_or_else(|| unknown("type", name, self.types.keys()))
    }

    fn type_called(&self, name: &Text) -> Compiled<Domain> {
        self.named_type(name).map_err(|cause| self.error(name, cause))
    }

    fn domain(&mut self, written: &'a Type) -> Compiled<Domain> {
        match (&written.value, listed(written)) {
            (TextOr::Text(_), Some(values)) => self.listed_domain(values, &written.span),
            (TextOr::Text(name), None) => self.type_called(&name[0]),
            (TextOr::Map(Values { range, values, named }), _) => self
                .full_domain(range, values, named, &written.span)?
                .ok_or_else(|| self.source.error(written.span.clone(), "this needs a `range`, `values` or a `type`")),
        }
    }

    fn full_domain(
        &mut self,
        range: &'a Option<Spanned<Vec<Text>>>,
        values: &Option<Spanned<Vec<Text>>>,
        named: &Option<Text>,
        span: &Range<usize>,
    ) -> Compiled<Option<Domain>> {
        Ok(Some(match (range, values, named) {
            (None, None, None) => return Ok(None),
            (None, None, Some(name)) => self.type_called(name)?,
            (None, Some(values), None) => self.listed_domain(values, &values.span)?,
            (Some(range), None, None) => {
                let ends = range.iter().map(|end| Ok(self.constant(Some(&Domain::INTEGERS), end)?.1));
                match ends.collect::<Compiled<Vec<_>>>()?[..] {
                    [low, high] if low <= high => Domain::Range(low, high),
                    _ => return Err(self.source.error(range.span.clone(), "a range is `[least, greatest]`")),
                }
            }
            _ => return Err(self.source.error(span.clone(), "give only one of `range`, `values` and `type`")),
        }))
    }

    /// Values are numbers or booleans only if each would be shown exactly as it was typed.
    fn listed_domain(&mut self, values: &[Text], span: &Range<usize>) -> Compiled<Domain> {
        let mut seen = FxHashSet::default();
        if let Some(again) = values.iter().find(|value| !seen.insert(value.as_str())) {
            return Err(self.error(again, format!("the value `{again}` is listed twice")));
        }
        if values.is_empty() {
            return Err(self.source.error(span.clone(), "the list of values is empty"));
        }
        let symbols = &mut self.machine.symbols;
        let all = |kind| Some((kind, values.iter().map(|value| symbols.read(kind, value)).collect::<Option<_>>()?));
        let read = all(Kind::Number).or_else(|| all(Kind::Bool));
        let (kind, values) = read.unwrap_or_else(|| (Kind::Name, values.iter().map(|v| symbols.intern(v)).collect()));
        Ok(Domain::Listed(kind, values))
    }

    fn variable(&mut self, name: &'a Text, written: &'a document::Variable) -> Compiled<()> {
        self.check_free(name, name)?;
        let indices = written.per.iter().flat_map(|per| &per.0).map(|name| self.type_called(name));
        let indices: Vec<Domain> = indices.collect::<Compiled<_>>()?;
        let firsts = match &written.initial.value {
            TextOr::Text(text) => vec![text],
            TextOr::Map(each) => self.per_element(each, indices.first(), &written.initial.span)?,
        };
        let domain = match self.full_domain(&written.range, &written.values, &written.named, &name.span)? {
            Some(domain) => domain,
            None => match self.constant(None, firsts[0])?.0 {
                Kind::Bool => Domain::Bool,
                Kind::Number => Domain::INTEGERS,
                Kind::Name => return Err(self.error(name, format!("`{name}` needs its `values` or a `type`"))),
            },
        };
        let variable = Arc::new(Variable { name: name.value.clone(), domain, indices, slot: self.start.len() });
        if variable.width() > MAX_SLOTS.saturating_sub(self.start.len()) {
            return Err(self.error(name, format!("the variables have more than the limit of {MAX_SLOTS} elements")));
        }
        for text in &firsts {
            let (_, value) = self.constant(Some(&variable.domain), text)?;
            self.start.extend(std::iter::repeat_n(value, variable.width() / firsts.len()));
        }
        self.machine.variables.push(variable.clone());
        self.globals.insert(name, Global::Variable(variable));
        Ok(())
    }

    /// The entries of `each`, in the order of the values of `index`.
    fn per_element(
        &self,
        each: &'a IndexMap<Text, Text>,
        index: Option<&Domain>,
        span: &Range<usize>,
    ) -> Compiled<Vec<&'a Text>> {
        let symbols = &self.machine.symbols;
        let index =
            index.ok_or_else(|| self.source.error(span.clone(), "only a variable with `per` takes a map here"))?;
        let texts = index.values().map(|value| each.get(symbols.text(index.kind(), value).as_str()));
        texts.collect::<Option<Vec<_>>>().filter(|texts| texts.len() == each.len()).ok_or_else(|| {
            self.source.error(span.clone(), format!("expected one entry for each of {}", index.describe(symbols)))
        })
    }

    fn parameter(&mut self, name: &'a Text, written: &'a Type) -> Compiled<(String, Domain)> {
        self.check_free(name, name)?;
        let domain = self.domain(written)?;
        if let Domain::Listed(Kind::Name, values) = &domain {
            let mut texts = values.iter().map(|&value| self.machine.symbols.text(Kind::Name, value));
            if let Some(text) = texts.find(|text| text.is_empty() || text.contains(char::is_whitespace)) {
                return Err(
                    self.error(name, format!("spaces separate parameters, so `{text}` cannot be a value of one"))
                );
            }
        }
        Ok((name.value.clone(), domain))
    }

    pub fn add_action(&mut self, name: &Text, parameters: Vec<(String, Domain)>) -> Compiled<usize> {
        let alphabet = &self.machine.alphabet;
        let head = name.split_once(' ').and_then(|(head, _)| Some((head, alphabet.find_action(head)?)));
        if let Some((head, _)) = head.filter(|&(_, action)| !alphabet.actions()[action].parameters.is_empty()) {
            let error = self.error(name, format!("`{name}` is the input `{head}` with arguments"));
            return Err(error.hint(format!("write `input: {head}`, and test its parameters in a guard")));
        }
        self.machine.alphabet.add(name, parameters).ok_or_else(|| {
            let cause = format!("with all their arguments, the inputs pass the limit of {}", Alphabet::MAX_INPUTS);
            self.error(name, cause).hint("give each parameter a smaller `range`")
        })
    }

    /// For an input that has no parameters because its name is mistyped.
    pub fn similar_action(&self, name: &str) -> Option<String> {
        let alphabet = &self.machine.alphabet;
        let declared =
            alphabet.action_names().zip(alphabet.actions()).filter(|(_, action)| !action.parameters.is_empty());
        let names: Vec<_> = declared.map(|(name, _)| name).collect();
        let hint = did_you_mean(name, &names).filter(|_| !names.contains(&name))?;
        Some(format!("the input `{name}` has no parameters; {hint}"))
    }
}
