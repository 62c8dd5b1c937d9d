//! Transitions: which are enabled, and what firing them does.

use std::cmp::Reverse;

use smallvec::{SmallVec, smallvec};

use super::expr::Fault;
use super::{Env, Expr, Extended, Place, ROOT, SEPARATOR, SILENCE, Slots, Template, or_silence};
use crate::model::{InputId, ModelError, OriginId};

/// The most ways in which parallel regions together may answer one input.
const MAX_COMBINATIONS: usize = 65_536;

#[derive(Debug)]
pub(crate) struct Rule {
    pub line: u32,
    pub guard: Expr,
    pub body: Body,
}

impl Rule {
    pub(super) fn has_updates(&self) -> bool {
        match &self.body {
            Body::Effect(effect) => !effect.updates.is_empty(),
            Body::First(rules) | Body::Either(rules) => rules.iter().any(Self::has_updates),
            Body::Undefined => false,
        }
    }
}

#[derive(Debug)]
pub(crate) enum Body {
    Effect(Effect),
    /// The first of these that applies.
    First(Vec<Rule>),
    /// Any of these that applies.
    Either(Vec<Rule>),
    /// Applies, and allows nothing.
    Undefined,
}

#[derive(Debug)]
pub(crate) struct Effect {
    pub output: Template,
    /// Where two write to one place, the later one counts.
    pub updates: Vec<Update>,
    pub target: Option<usize>,
    pub origin: OriginId,
}

#[derive(Clone, Debug)]
pub(crate) struct Update {
    pub condition: Expr,
    pub place: Place,
    pub value: Expr,
}

/// An enabled effect, and the state that it is written on.
pub(super) type Firing<'a> = (usize, &'a Effect);
/// What fires together: one effect, or one for each region that reacts.
type Step<'a> = SmallVec<[Firing<'a>; 1]>;
pub(super) type Steps<'a> = SmallVec<[Step<'a>; 2]>;
/// Takes an output, the next config, and a transition that explains them.
pub(super) type Visit<'a> = dyn FnMut(&str, &[i64], OriginId) + 'a;

impl Rule {
    pub fn always_applies(&self) -> bool {
        let has_body = match &self.body {
            Body::First(rules) | Body::Either(rules) => rules.iter().any(Self::always_applies),
            Body::Effect(_) | Body::Undefined => true,
        };
        has_body && self.guard.constant() == Some(1)
    }
}

impl Update {
    /// The slot to write, and its new value.
    #[inline]
    fn assignment(&self, env: &Env) -> Result<Option<(usize, i64)>, Fault> {
        if !self.condition.holds(env)? {
            return Ok(None);
        }
        let (value, variable) = (self.value.eval(env)?, &self.place.variable);
        if variable.domain.position(value).is_none() {
            let (value, allowed) =
                (env.symbols.text(variable.domain.kind(), value), variable.domain.describe(env.symbols));
            return Err(format!("`{}` would become {value}, outside {allowed}", variable.name).into());
        }
        Ok(Some((self.place.slot(env)?, value)))
    }
}

impl Extended {
    pub(super) fn after_input(&self, state: &[i64], input: InputId, visit: &mut Visit) -> Result<(), ModelError> {
        let (action, arguments) = self.alphabet.decode(input);
        let env = Env { state, parameters: &arguments, symbols: &self.symbols };
        let mut steps = Steps::new();
        self.enabled(ROOT, action, &env, &mut steps)?;
        let mut text = String::new();
        for step in &steps {
            let mut next = Slots::from_slice(state);
            self.fire(step, &env, 0, &mut next)?;
            let output = match step[..] {
                [(_, Effect { output: Template::Literal(output), .. })] => &**output,
                _ => {
                    text.clear();
                    text.reserve(64);
                    step.iter().try_for_each(|(_, effect)| self.say(effect, &env, &mut text))?;
                    or_silence(&text)
                }
            };
            step.iter().for_each(|(_, effect)| visit(output, &next, effect.origin));
        }
        Ok(())
    }

    /// Adds the steps that `state` and the active states inside it allow, and says whether any rule applied.
    /// An inner state's rules hide those of the states around it, but never the root's.
    fn enabled<'a>(
        &'a self,
        state: usize,
        action: usize,
        env: &Env,
        steps: &mut Steps<'a>,
    ) -> Result<bool, ModelError> {
        let mut applied = match self.chart.active_children(state, env.state) {
            [] => false,
            [child] => self.enabled(*child, action, env, steps)?,
            regions => self.enabled_in_regions(regions, action, env, steps)?,
        };
        if !applied || state == ROOT {
            for rule in self.chart.rules_on(state, action) {
                applied |= self.apply(rule, state, env, steps)?;
            }
        }
        Ok(applied)
    }

    fn enabled_in_regions<'a>(
        &'a self,
        regions: &[usize],
        action: usize,
        env: &Env,
        steps: &mut Steps<'a>,
    ) -> Result<bool, ModelError> {
        let (mut together, mut applied): (Steps, _) = (smallvec![Step::new()], false);
        for &region in regions {
            let mut own = Steps::new();
            if !self.enabled(region, action, env, &mut own)? {
                continue;
            }
            if together.len() * own.len() > MAX_COMBINATIONS {
                let cause = format!("the regions can answer in more than the limit of {MAX_COMBINATIONS} ways");
                return Err(self.mistake_in(own[0][0].1, cause));
            }
            let extended =
                |step| own.iter().map(move |more| Iterator::chain(<[_]>::iter(step), more).copied().collect());
            (together, applied) = (together.iter().flat_map(|step| extended(&step[..])).collect(), true);
        }
        steps.extend(together.into_iter().filter(|_| applied));
        Ok(applied)
    }

    /// Adds the steps that `rule` allows, and says whether it applied.
    pub(super) fn apply<'a>(
        &self,
        rule: &'a Rule,
        source: usize,
        env: &Env,
        steps: &mut Steps<'a>,
    ) -> Result<bool, ModelError> {
        if !rule.guard.holds(env).map_err(|fault| self.mistake(rule.line, fault))? {
            return Ok(false);
        }
        match &rule.body {
            Body::Effect(effect) => steps.push(Step::from_buf([(source, effect)])),
            Body::Undefined => {}
            Body::First(rules) | Body::Either(rules) => {
                let mut applied = false;
                for inner in rules {
                    applied |= self.apply(inner, source, env, steps)?;
                    if applied && matches!(rule.body, Body::First(_)) {
                        break;
                    }
                }
                return Ok(applied);
            }
        }
        Ok(true)
    }

    fn mistake_in(&self, effect: &Effect, cause: impl Into<String>) -> ModelError {
        self.mistake(self.origins[effect.origin.index()].line, cause)
    }

    /// Appends the effect's output to what was said before in the same step.
    pub(super) fn say(&self, effect: &Effect, env: &Env, text: &mut String) -> Result<(), ModelError> {
        let start = text.len();
        effect.output.render(env, text).map_err(|fault| self.mistake_in(effect, fault))?;
        if matches!(&text[start..], "" | SILENCE) {
            text.truncate(start);
        } else if start > 0 {
            text.insert_str(start, SEPARATOR);
        }
        Ok(())
    }

    /// Changes `next`, a copy of the state before, as the effects say.
    pub(super) fn fire(&self, step: &[Firing], env: &Env, slack: i64, next: &mut [i64]) -> Result<(), ModelError> {
        let mut written: SmallVec<[usize; 8]> = SmallVec::new();
        for (_, effect) in step {
            let by_other_regions = written.len();
            for update in &effect.updates {
                let assignment = update.assignment(env).map_err(|fault| self.mistake_in(effect, fault))?;
                let Some((slot, value)) = assignment else { continue };
                if next[slot] != value && written[..by_other_regions].contains(&slot) {
                    let cause = format!("two regions give `{}` different values at once", update.place.variable.name);
                    return Err(self.mistake_in(effect, cause));
                }
                next[slot] = value;
                written.extend((step.len() > 1).then_some(slot));
            }
        }

        let crossing =
            |&(source, effect): &Firing| effect.target.map(|to| (self.chart.crossing(source, to, env.state), to));
        let mut moves: SmallVec<[_; 2]> = step.iter().filter_map(crossing).collect();
        // A region moves before another one leaves the state around both.
        moves.sort_unstable_by_key(|&((left, _), target)| (Reverse(self.chart.depth(left)), left, target));
        if let Some(pair) = moves.windows(2).find(|pair| pair[0].0.0 == pair[1].0.0 && pair[0].1 != pair[1].1) {
            let [one, other] = [pair[0].1, pair[1].1].map(|target| self.chart.name(target));
            return Err(self.mistake_in(step[0].1, format!("two regions leave at once, for `{one}` and for `{other}`")));
        }
        moves.into_iter().for_each(|(crossing, target)| self.chart.enter(crossing, target, slack, next));
        Ok(())
    }
}
