//! A specification that also allows a system's known deviations.
//!
//! Suites are made for this wider behaviour, so they stay complete where a deviation hides a difference
//! between states. Moves that a deviation concerns get origins of their own, which tell afterwards what happened.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::pattern::{Pattern, substitute};
use super::{Mistake, matching_inputs};
use crate::format::yaml::Text;
use crate::model::{Behaviour, Config, InputId, ModelError, Origin, OriginId, OutputId, Signature, Successor, Timing};
use crate::run::Deviation;
use crate::text::unknown;

/// What taking a move says about the deviation with this index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    Absent(usize),
    Present(usize),
}

/// Origins repeat in layers: the written ones, then for each deviation those without it and those with it.
#[derive(Clone, Copy, Debug)]
pub struct Layers {
    pub written: usize,
}

impl Layers {
    /// One more than were written, to stand for moves with no origin.
    fn width(self) -> usize {
        self.written + 1
    }

    fn mark(self, origin: OriginId, evidence: Evidence) -> OriginId {
        let layer = match evidence {
            Evidence::Absent(deviation) => 2 * deviation + 1,
            Evidence::Present(deviation) => 2 * deviation + 2,
        };
        OriginId::new(layer * self.width() + origin.index().min(self.written))
    }

    /// The written transition behind an origin, and what it says of a deviation.
    pub fn split(self, origin: usize) -> (usize, Option<Evidence>) {
        let evidence = (origin / self.width()).checked_sub(1).map(|layer| match layer % 2 {
            0 => Evidence::Absent(layer / 2),
            _ => Evidence::Present(layer / 2),
        });
        (origin % self.width(), evidence)
    }
}

struct Rule {
    state: Option<Pattern>,
    requirement: Option<Pattern>,
    expected: Option<Pattern>,
    instead: Instead,
}

/// What the system does in place of the specified move. Both texts may hold `$1` and so on.
enum Instead {
    Says { output: String, stays: bool },
    ActsAs(String),
    Avoided,
}

pub struct Deviated {
    spec: Arc<dyn Behaviour>,
    rules: Vec<Rule>,
    /// The rules for each input, with what the `*`s of their `input` matched.
    by_input: FxHashMap<InputId, Vec<(usize, Vec<String>)>>,
    origins: Vec<Origin>,
}

impl Deviated {
    pub fn new(spec: Arc<dyn Behaviour>, deviations: &[Deviation]) -> Result<Self, Mistake> {
        let (mut rules, mut by_input) = (Vec::new(), FxHashMap::<_, Vec<_>>::default());
        for (index, deviation) in deviations.iter().enumerate() {
            if spec.table_signature().is_some_and(|signature| signature.output_classes.is_some()) {
                let cause = "a specification with don't-care output bits cannot have deviations";
                return Err(Mistake::about(&deviation.reason, cause));
            }
            let pattern = |text: &Text| Pattern::new(text).map_err(|cause| Mistake::about(text, cause));
            let any = [Text { value: "*".into(), span: deviation.reason.span.clone() }];
            for text in if deviation.input.is_empty() { &any[..] } else { &deviation.input[..] } {
                let inputs = pattern(text)?;
                for input in matching_inputs(&*spec, text)? {
                    let name = spec.input_name(input);
                    let captures = inputs.captures(&name).into_iter().flatten().filter(|_| !deviation.input.is_empty());
                    let rules: &mut Vec<(usize, _)> = by_input.entry(input).or_default();
                    if rules.last().is_none_or(|(last, _)| *last != index) {
                        rules.push((index, captures.map(str::to_owned).collect()));
                    }
                }
            }
            let requirement = deviation.requirement.as_ref().map(pattern).transpose()?;
            let cited = || spec.origins().iter().filter_map(|origin| origin.requirement.as_deref());
            if let Some((text, pattern)) = deviation.requirement.as_ref().zip(requirement.as_ref())
                && !cited().any(|name| pattern.matches(name))
            {
                return Err(Mistake::about(text, unknown("requirement", text, cited())));
            }
            rules.push(Rule {
                state: deviation.state.as_ref().map(pattern).transpose()?,
                requirement,
                expected: deviation.expected.as_ref().map(pattern).transpose()?,
                instead: match (&deviation.observed, &deviation.acts_as, deviation.avoid) {
                    (Some(output), None, false) => Instead::Says { output: output.to_string(), stays: deviation.ignored },
                    (None, None, true) if !deviation.ignored => Instead::Avoided,
(None, Some(input), false) if !deviation.ignored => Instead::ActsAs(input.to_string()),
                    _ => {
                        return Err(Mistake::about(
                            &deviation.reason,
                            "a deviation needs one of `observed`, `acts_as` and `avoid`; `ignored` goes only with `observed`",
                        ));
                    }
                },
            });
        }
        let layer = spec.origins().iter().cloned().chain([Origin::default()]);
        let origins = std::iter::repeat_n(layer, 2 * rules.len() + 1).flatten().collect();
        Ok(Self { spec, rules, by_input, origins })
    }

    /// What the `*`s of the rule's `expected` matched, if the rule concerns this move.
    fn applies<'a>(&self, rule: &Rule, state: &[i64], next: &Successor<'a>) -> Option<Vec<&'a str>> {
        let cited = self.spec.origins().get(next.origin.index()).and_then(|origin| origin.requirement.as_deref());
        let concerned = rule.requirement.as_ref().is_none_or(|pattern| cited.is_some_and(|name| pattern.matches(name)))
            && rule.state.as_ref().is_none_or(|pattern| pattern.matches(&self.config_name(state)));
        concerned.then(|| rule.expected.as_ref().map_or(Some(Vec::new()), |pattern| pattern.captures(next.output)))?
    }
}

impl Behaviour for Deviated {
    fn name(&self) -> &str {
        self.spec.name()
    }

    fn initial_configs(&self) -> Vec<Config> {
        self.spec.initial_configs()
    }

    fn config_name(&self, state: &[i64]) -> String {
        self.spec.config_name(state)
    }

    fn input_count(&self) -> usize {
        self.spec.input_count()
    }

    fn input_name(&self, input: InputId) -> Cow<'_, str> {
        self.spec.input_name(input)
    }

    fn find_input(&self, name: &str) -> Option<InputId> {
        self.spec.find_input(name)
    }

    fn successors(
        &self,
        state: &[i64],
        input: InputId,
        visit: &mut dyn FnMut(Successor<'_>),
    ) -> Result<(), ModelError> {
        let Some(candidates) = self.by_input.get(&input) else { return self.spec.successors(state, input, visit) };
        let layers = Layers { written: self.spec.origins().len() };
        if candidates.iter().any(|(index, _)| matches!(self.rules[*index].instead, Instead::Avoided)) {
            let mut avoided = false;
            self.spec.successors(state, input, &mut |next| {
                let mut rules = candidates.iter().map(|(index, _)| &self.rules[*index]);
                avoided |= rules
                    .any(|rule| matches!(rule.instead, Instead::Avoided) && self.applies(rule, state, &next).is_some());
            })?;
            if avoided {
                return Ok(());
            }
        }
        let mut mistake = None;
        self.spec.successors(state, input, &mut |next| {
            let mut first_applied = None;
            for (index, input_captures) in candidates {
                let rule = &self.rules[*index];
                let Some(output_captures) = self.applies(rule, state, &next) else { continue };
                first_applied.get_or_insert(*index);
                let captures: Vec<&str> = input_captures.iter().map(String::as_str).chain(output_captures).collect();
                let origin = layers.mark(next.origin, Evidence::Present(*index));
                match &rule.instead {
                    Instead::Avoided => {}
                    Instead::Says { output, stays } => {
                        let (output, target) =
                            (&substitute(output, &captures), if *stays { state } else { next.target });
                        visit(Successor { output, output_id: OutputId::UNLISTED, target, origin });
                    }
                    Instead::ActsAs(input) => {
                        let input = substitute(input, &captures);
                        let cause = format!("a deviation acts as `{input}`, which is no input");
                        let other =
                            self.find_input(&input).ok_or(ModelError { cause, origin: None, inputs: Vec::new() });
                        let acted = other.and_then(|other| {
                            self.spec.successors(state, other, &mut |next| visit(Successor { origin, ..next }))
                        });
                        mistake = mistake.take().or(acted.err());
                    }
                }
            }
            let origin = first_applied.map_or(next.origin, |index| layers.mark(next.origin, Evidence::Absent(index)));
            visit(Successor { origin, ..next });
        })?;
        mistake.map_or(Ok(()), Err)
    }

    fn origins(&self) -> &[Origin] {
        &self.origins
    }

    fn timing(&self) -> Option<&Timing> {
        self.spec.timing()
    }

    fn viewed(&self) -> Option<&Arc<dyn Behaviour>> {
        Some(&self.spec)
    }

    fn table_signature(&self) -> Option<&Signature> {
        self.spec.table_signature()
    }
}
