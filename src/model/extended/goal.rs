//! What a walk should aim at, and how far a state is from it.
//!
//! A goal is a condition on a state and the arguments of an input: that a transition is enabled, or that a comparison
//! in a guard decides the guard and stands just on one side of its boundary. Its branch distance is zero where it
//! holds, and otherwise grows with how far the numbers are off, so that a search can follow it downhill.

use super::expr::Fault;
use super::{Arithmetic, Body, Comparison, Env, Expr, Extended, Rule};
use crate::model::InputId;

/// Goals stop being made once their conditions have this many operators in all.
const MAX_TOTAL_SIZE: usize = 2_000_000;
/// The distance of a condition that cannot be evaluated.
const FAR: u64 = 1 << 20;

#[derive(Debug)]
pub(crate) struct Goal {
    pub action: usize,
    pub line: u32,
    /// It is a side of a boundary, not a transition.
    pub is_boundary: bool,
    condition: Expr,
}

struct Collector {
    goals: Vec<Goal>,
    action: usize,
    /// What must hold for evaluation to get where the collector is, and for that place to matter.
    context: Vec<Expr>,
    size: usize,
}

impl Extended {
    pub(crate) fn goals(&self) -> Vec<Goal> {
        let mut collector = Collector { goals: Vec::new(), action: 0, context: Vec::new(), size: 0 };
        for state in 0..self.chart.len() {
            for (action, rule) in self.chart.rules(state) {
                (collector.action, collector.context) = (*action, vec![self.chart.is_active(state)]);
                collector.rule(rule);
            }
        }
        collector.goals
    }

    /// Zero exactly if sending `input`, one of the goal's action, in `state` meets the goal.
    pub(crate) fn distance(&self, goal: &Goal, state: &[i64], input: InputId) -> u64 {
        let parameters = &self.alphabet.actions()[goal.action].arguments(input);
        distance(&goal.condition, true, &Env { state, parameters, symbols: &self.symbols })
    }
}

impl Collector {
    fn add(&mut self, line: u32, is_boundary: bool, last: Expr) {
        let condition = Expr::all(self.context.iter().cloned().chain([last]));
        self.size += condition.size();
        // The outputs of one transition are enabled together.
        let same_transition =
            |goal: &Goal| (goal.action, goal.line) == (self.action, line) && goal.condition == condition;
        if condition.constant() != Some(0) && !self.goals.last().is_some_and(same_transition) {
            self.goals.push(Goal { action: self.action, line, is_boundary, condition });
        }
    }

    fn rule(&mut self, rule: &Rule) {
        if self.size > MAX_TOTAL_SIZE {
            return;
        }
        self.boundaries(rule.line, &rule.guard);
        let outer = self.context.len();
        self.context.push(rule.guard.clone());
        match &rule.body {
            Body::Effect(_) => self.add(rule.line, false, Expr::TRUE),
            Body::Either(rules) => rules.iter().for_each(|inner| self.rule(inner)),
            Body::First(rules) => {
                for inner in rules {
                    self.rule(inner);
                    self.context.push(applies(inner).negated());
                }
            }
            Body::Undefined => {}
        }
        self.context.truncate(outer);
    }

    fn boundaries(&mut self, line: u32, guard: &Expr) {
        let outer = self.context.len();
        match guard {
            _ if self.size > MAX_TOTAL_SIZE => {}
            Expr::Compare(operator, sides) => {
                let difference = Expr::Arithmetic(Arithmetic::Subtract, sides.clone());
                let decides = |offset: i64| offset == 0 || operator.holds(offset, 0) != operator.holds(0, 0);
                for offset in [-1, 0, 1].into_iter().filter(|&offset| decides(offset)) {
                    let sides = Box::new([difference.clone(), Expr::Constant(offset)]);
                    self.add(line, true, Expr::Compare(Comparison::Equal, sides));
                }
            }
            Expr::Not(inner) => self.boundaries(line, inner),
            Expr::All(parts) | Expr::Any(parts) => {
                let neutral =
                    |part: &Expr| if let Expr::All(_) = guard { part.clone() } else { part.clone().negated() };
                for (index, part) in parts.iter().enumerate().filter(|(_, part)| compares_numbers(part)) {
                    self.context.extend(parts[..index].iter().chain(&parts[index + 1..]).map(neutral));
                    self.boundaries(line, part);
                    self.context.truncate(outer);
                }
            }
            Expr::If(parts) => {
                self.boundaries(line, &parts[0]);
                for (condition, branch) in [(parts[0].clone(), &parts[1]), (parts[0].clone().negated(), &parts[2])] {
                    self.context.push(condition);
                    self.boundaries(line, branch);
                    self.context.truncate(outer);
                }
            }
            _ => {}
        }
    }
}

fn compares_numbers(expr: &Expr) -> bool {
    matches!(expr, Expr::Compare(..)) || expr.operands().iter().any(compares_numbers)
}

fn applies(rule: &Rule) -> Expr {
    match &rule.body {
        Body::First(rules) | Body::Either(rules) => {
            Expr::all([rule.guard.clone(), Expr::any(rules.iter().map(applies))])
        }
        Body::Effect(_) | Body::Undefined => rule.guard.clone(),
    }
}

/// How far `expr` is from having the truth value `wanted`.
fn distance(expr: &Expr, wanted: bool, env: &Env) -> u64 {
    let each = |part| distance(part, wanted, env);
    match expr {
        Expr::Not(inner) => distance(inner, !wanted, env),
        Expr::All(parts) | Expr::Any(parts) if matches!(expr, Expr::All(_)) == wanted => {
            parts.iter().map(each).fold(0, u64::saturating_add)
        }
        Expr::All(parts) | Expr::Any(parts) => parts.iter().map(each).min().unwrap_or(FAR),
        Expr::Compare(operator, sides) => gap(*operator, sides, wanted, env).unwrap_or(FAR),
        _ => expr.holds(env).map_or(1, |value| (value != wanted).into()),
    }
}

fn gap(operator: Comparison, [left, right]: &[Expr; 2], wanted: bool, env: &Env) -> Result<u64, Fault> {
    let (left, right) = (left.eval(env)?, right.eval(env)?);
    if operator.holds(left, right) == wanted {
        return Ok(0);
    }
    Ok(left.abs_diff(right).saturating_add((operator.holds(0, 0) != wanted).into()))
}
