//! Transitions and their cases, compiled once for each input that they name.

use std::sync::Arc;

use super::expression::{Scope, Term};
use super::states::EVERY;
use super::syntax::{self, Form};
use super::{Compiled, Compiler};
use crate::format::yaml::document::{self, Transition};
use crate::format::yaml::{Spanned, Text};
use crate::model::extended::{Body, Deadline, Effect, Expr, Kind, Place, ROOT, Rule, Template, Update};
use crate::model::{Origin, OriginId, Suspect};
use crate::text::unknown;

/// The guard that always holds, for the last of several cases.
const OTHERWISE: &str = "otherwise";
const MAX_MILLISECONDS: u128 = 365 * 24 * 3600 * 1000;

type Written = Spanned<Transition>;
type Locals<'a> = [(&'a str, Term)];

/// What a case takes over from the transition around it.
#[derive(Clone, Default)]
struct Inherited<'a> {
    /// The input that is being compiled. A timeout has none.
    input: Option<&'a str>,
    /// All the inputs that can get this far.
    inputs: &'a [Text],
    outputs: Option<&'a [Text]>,
    targets: &'a [Text],
    updates: Vec<Update>,
    requirement: Option<&'a Text>,
    suspect: Option<document::Suspect>,
}

impl<'a> Compiler<'a> {
    pub fn transition(&mut self, written: &'a Written, document: &'a document::Document) -> Compiled<()> {
        let sources = self.sources(written)?;
        match (&written.input, &written.after) {
            (Some(inputs), None) if !inputs.is_empty() && written.tolerance.is_none() => {
                for input in inputs.iter() {
                    let known = self.machine.alphabet.find_action(input);
                    let action = known.map_or_else(|| self.add_action(input, Vec::new()), Ok)?;
                    let names = document.inputs.as_ref().and_then(|inputs| inputs.get(input)).into_iter().flatten();
                    let declared = names.zip(&self.machine.alphabet.actions()[action].parameters).enumerate();
                    let locals: Vec<_> = declared
                        .map(|(at, ((name, _), (_, domain)))| {
                            (name.as_str(), Term::within(domain, Expr::Parameter(at)))
                        })
                        .collect();
                    let outer = Inherited { input: Some(input), inputs, ..Inherited::default() };
                    let rule = self.rule(written, Expr::TRUE, &locals, outer).map_err(|error| {
                        let is_unknown = error.cause().starts_with("unknown name");
                        let which = (inputs.len() > 1).then(|| format!("this is read for the input `{input}`"));
                        error.maybe_hint(self.similar_action(input).or(which).filter(|_| is_unknown))
                    })?;
                    let rule = Arc::new(rule);
                    self.spend(sources.len(), &written.span)?;
                    sources.iter().for_each(|&source| self.machine.chart.add_rule(source, action, rule.clone()));
                }
                self.keep_hidden_cases(written);
                Ok(())
            }
            (None, Some(after)) => {
                let tolerance = written.tolerance.as_deref().or(document.tolerance.as_ref());
                self.timeout(written, sources, after, tolerance)
            }
            (Some(_), Some(after)) => Err(self.error(after, "a transition has an `input` or an `after`, not both")),
            (Some(inputs), None) if !inputs.is_empty() => Err(self.error(written, "`tolerance` needs an `after`")),
            _ => Err(self.error(written, "this transition needs an `input`, or an `after` for a timeout")),
        }
    }

    /// Gives an origin to each case that no input gets to, so that it is reported as never firing.
    fn keep_hidden_cases(&mut self, written: &Written) {
        for case in written.cases.iter().chain(&written.either).flatten() {
            if case.cases.is_none() && case.either.is_none() && !case.undefined {
                self.origin(case, self.source.line_at(case.span.start), &Inherited::default());
            }
            self.keep_hidden_cases(case);
        }
    }

    fn sources(&self, written: &Written) -> Compiled<Vec<usize>> {
        let Some(names) = &written.from else { return Ok(vec![ROOT]) };
        if names.is_empty() {
            return Err(self.error(written, "`from` names no state"));
        }
        let is_every = |name: &Text| name.value == EVERY && !self.states.contains(EVERY);
        names.iter().map(|name| if is_every(name) { Ok(ROOT) } else { self.state(name) }).collect()
    }

    fn timeout(
        &mut self,
        written: &'a Written,
        mut sources: Vec<usize>,
        time: &Text,
        tolerance: Option<&Text>,
    ) -> Compiled<()> {
        let after = self.milliseconds(time)?;
        let tolerance = tolerance.map_or(Ok((after / 10).max(1)), |text| self.milliseconds(text))?;
        if tolerance >= after {
            return Err(self.error(time, format!("a timeout must be longer than its tolerance of {tolerance}ms")));
        }
        if sources.contains(&ROOT) {
            sources = self.machine.chart.children(ROOT).to_vec();
        }
        self.spend(sources.len(), &written.span)?;
        let rule = Arc::new(self.rule(written, Expr::TRUE, &[], Inherited::default())?);
        for source in sources {
            self.machine.chart.add_deadline(source, Deadline { after, tolerance, rules: vec![rule.clone()] });
        }
        Ok(())
    }

    fn milliseconds(&self, text: &Text) -> Compiled<i64> {
        let time = humantime::parse_duration(text).map(|time| time.as_millis()).ok();
        let time = time.filter(|time| (1..=MAX_MILLISECONDS).contains(time));
        time.map(|time| time as i64).ok_or_else(|| self.error(text, "expected a time such as `2s`, from 1ms to a year"))
    }

    fn rule(
        &mut self,
        written: &'a Written,
        active: Expr,
        locals: &Locals<'a>,
        outer: Inherited<'a>,
    ) -> Compiled<Rule> {
        self.spend(1 + outer.updates.len(), &written.span)?;
        let guard = match written.guard.as_deref().filter(|guard| guard.value != OTHERWISE) {
            Some(text) => {
                let scope = &mut Scope { text, locals: locals.to_vec() };
                Expr::all([active, self.typed(Kind::Bool, &self.parse(text, syntax::expression)?, scope)?])
            }
            None => active,
        };
        let mut own = Inherited {
            inputs: written.input.as_deref().unwrap_or(outer.inputs),
            outputs: written.output.as_deref().or(outer.outputs),
            targets: written.to.as_deref().unwrap_or(outer.targets),
            requirement: written.requirement.as_deref().or(outer.requirement),
            suspect: written.suspect.or(outer.suspect),
            ..outer
        };
        if written.to.as_ref().is_some_and(|targets| targets.is_empty()) {
            return Err(self.error(written, "`to` names no state; leave it out to stay"));
        }
        for (place, value) in written.update.iter().flat_map(|updates| updates.iter()) {
            self.update(place, value, locals, &mut own.updates)?;
        }
        let line = self.source.line_at(written.span.start);
        let has_effect = written.output.is_some() || written.to.is_some() || written.update.is_some();
        let body = match (&written.cases, &written.either, written.undefined) {
            (None, None, false) => self.effects(written, line, locals, own)?,
            (Some(cases), None, false) => Body::First(self.cases(cases, true, locals, &own)?),
            (None, Some(cases), false) => Body::Either(self.cases(cases, false, locals, &own)?),
            (None, None, true) if !has_effect => Body::Undefined,
            (None, None, true) => {
                return Err(self.error(written, "an undefined case has no `output`, `update` or `to`"));
            }
            _ => return Err(self.error(written, "give only one of `cases`, `either` and `undefined`")),
        };
        Ok(Rule { line, guard, body })
    }

    fn cases(
        &mut self,
        cases: &'a [Written],
        ordered: bool,
        locals: &Locals<'a>,
        outer: &Inherited<'a>,
    ) -> Compiled<Vec<Rule>> {
        let mut rules = Vec::new();
        for case in cases {
            if let Some(key) = case.after.as_ref().or(case.tolerance.as_ref()) {
                return Err(self.error(key, "a time belongs on the transition, not on one of its cases"));
            }
            if !ordered {
                self.refuse_otherwise(case)?;
            }
            if let Some(inputs) = &case.input {
                if let Some(stray) = inputs.iter().find(|input| !outer.inputs.contains(input)) {
                    let error = self.error(stray, unknown("input", stray, outer.inputs));
                    return Err(error.hint("a case can only pick from the inputs of the transition around it"));
                }
                if !inputs.iter().any(|input| outer.input == Some(input)) {
                    continue;
                }
            }
            let active = Expr::any(self.sources(case)?.into_iter().map(|state| self.machine.chart.is_active(state)));
            let rule = self.rule(case, active, locals, outer.clone())?;
            // The later cases are then for other inputs, whose parameters may differ.
            let settles_this_input = ordered && case.input.is_some() && rule.always_applies();
            rules.push(rule);
            if settles_this_input {
                break;
            }
        }
        Ok(rules)
    }

    /// Outside `cases` it would overlap with everything, which is not what it says.
    pub fn refuse_otherwise(&self, written: &Written) -> Compiled<()> {
        match written.guard.as_deref().filter(|guard| guard.value == OTHERWISE) {
            Some(guard) => Err(self.error(guard, "`otherwise` can only be the guard of one of several `cases`")),
            None => Ok(()),
        }
    }

    /// One effect for each output and target.
    fn effects(&mut self, written: &'a Written, line: u32, locals: &Locals<'a>, own: Inherited<'a>) -> Compiled<Body> {
        let outputs = match own.outputs {
            Some(texts @ [_, ..]) => texts.iter().map(|text| self.output(text, locals)).collect::<Compiled<_>>()?,
            None if own.input.is_none() => vec![Template::empty()],
            _ => {
                return Err(self
                    .error(written, "this transition needs an `output`")
                    .hint("for silence, write `output: quiet`"));
            }
        };
        let mut targets = own.targets.iter().map(|name| self.state(name).map(Some)).collect::<Compiled<Vec<_>>>()?;
        targets.resize(targets.len().max(1), None);
        let (origin, mut rules) = (self.origin(written, line, &own), Vec::new());
        let updates = own.updates.iter().map(|update| update.condition.size() + update.value.size()).sum::<usize>();
        for output in &outputs {
            for &target in &targets {
                self.spend(output.size() + updates, &written.span)?;
                let effect = Effect { output: output.clone(), updates: own.updates.clone(), target, origin };
                rules.push(Rule { line, guard: Expr::TRUE, body: Body::Effect(effect) });
            }
        }
        Ok(if rules.len() == 1 { rules.remove(0).body } else { Body::Either(rules) })
    }

    /// The same for every input and source of a written transition.
    fn origin(&mut self, written: &Written, line: u32, own: &Inherited) -> OriginId {
        *self.origins.entry(std::ptr::from_ref(written)).or_insert_with(|| {
            let marks = |part| own.suspect.is_some_and(|marked| marked == part || marked == document::Suspect::Both);
            let suspect =
                Suspect { output: marks(document::Suspect::Output), target: marks(document::Suspect::Target) };
            let requirement = own.requirement.map(|text| text.as_str().into());
            self.machine.origins.push(Origin { requirement, suspect, ..self.source.origin(line) });
            OriginId::new(self.machine.origins.len() - 1)
        })
    }

    fn output(&mut self, text: &'a Text, locals: &Locals<'a>) -> Compiled<Template> {
        let term =
            self.parse(text, |text| syntax::template(text.trim_end_matches('\n'))).and_then(|syntax| {
                match syntax.form {
                    Form::Literal(literal) => Ok(Template::Literal(literal.into())),
                    _ => Ok(self.term(&syntax, &mut Scope { text, locals: locals.to_vec() })?.into_template()),
                }
            });
        term.map_err(|error| error.hint("in an output, braces hold an expression; for a brace itself, write it twice"))
    }

    /// Adds one update for each element that `key` stands for.
    fn update(
        &mut self,
        key: &'a Text,
        value: &'a Text,
        locals: &Locals<'a>,
        updates: &mut Vec<Update>,
    ) -> Compiled<()> {
        let item = self.parse(key, syntax::item)?;
        let (name, indices) = match &item.value.form {
            Form::Name(name) => (name, &[][..]),
            Form::Element(name, indices) => (name, &indices[..]),
            _ => return Err(self.error(key, "expected a variable, or an element of one")),
        };
        self.expand(&item, 0, &mut Scope { text: key, locals: locals.to_vec() }, &mut |compiler, condition, scope| {
            let Place { variable, indices } = compiler.place(name, indices, &item.value.span, scope)?;
            let value = compiler.assigned(&variable.domain, value, scope.locals.clone())?;
            // An index that is left out means every element.
            let mut elements = vec![indices];
            for domain in &variable.indices[elements[0].len()..] {
                let longer = |indices: &Vec<Expr>, last| [&indices[..], &[Expr::Constant(last)]].concat();
                elements =
                    elements.iter().flat_map(|known| domain.values().map(move |last| longer(known, last))).collect();
            }
            compiler.spend(elements.len() * (condition.size() + value.size()), &key.span)?;
            updates.extend(elements.into_iter().map(|indices| Update {
                condition: condition.clone(),
                place: Place { variable: variable.clone(), indices },
                value: value.clone(),
            }));
            Ok(())
        })
    }
}
