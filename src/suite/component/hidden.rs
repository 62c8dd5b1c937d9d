//! The transitions of a component whose faults its context hides.

use super::hypothesis::{Cell, Guess, Hypothesis};
use super::tree::Tree;
use super::walker::{Spread, View};
use crate::model::network::Context;
use crate::model::{InputId, StateId};
use crate::text;

/// The most transitions that one note spells out.
const MAX_NAMED: usize = 100;

/// Sentences that name the transitions that are never used, and those where one wrong output or target never shows.
/// A single fault that can show and that `tree` misses gets a test.
pub fn notes(context: &Context, name: &str, tree: &mut Tree) -> Vec<String> {
    let (component, whole, width) = (context.component(), context.whole(), context.width());
    let hypothesis = Hypothesis::specified(context);
    let used = context.used_part();
    let start = context.parts(whole.initial()[0]).1;
    let mut hides = |cell: Cell, guess: Guess| {
        let view = View { context, hypothesis: &hypothesis, trial: Some((cell, guess)) };
        let exposed = [0, usize::MAX].into_iter().find_map(|new| Spread::from_start(view, tree, start.0, new).exposed);
        tree.settle(exposed.map(|trail| trail.place).as_slice());
        exposed.is_none()
    };
    let states = || component.states().ids().filter(|&state| context.representative(state) == state);
    let (mut unused, mut outputs, mut targets) = (Vec::new(), Vec::new(), Vec::new());
    for (state, input) in states().flat_map(|state| (0..width).map(move |input| (state, InputId::new(input)))) {
        let Some((answer, target)) = context.specified(state, input) else { continue };
        let cell = state.index() * width + input.index();
        if used.step(state, input).is_none() {
            unused.extend((!context.is_peek(input)).then(|| describe(context, state, input)));
            continue;
        }
        let wrong_answers = context.own_answers(input).filter(|&other| other != answer);
        if wrong_answers.filter(|&other| hides(cell, Guess::new(other, target.0))).count() > 0 {
            outputs.push(describe(context, state, input));
        }
        let wrong_targets = states().filter(|&other| other != target && !context.is_peek(input));
        if wrong_targets.filter(|other| hides(cell, Guess::new(answer, other.0))).count() > 0 {
            targets.push(describe(context, state, input));
        }
    }
    let kinds = [("never uses", unused), ("hides a wrong output in", outputs), ("hides a wrong target in", targets)];
    let notes: Vec<String> = (kinds.into_iter().filter(|(_, found)| !found.is_empty()))
        .map(|(verb, found)| {
            let (count, more) =
                (text::count(found.len(), "transition"), if found.len() > MAX_NAMED { ", ..." } else { "" });
            format!("The context {verb} {count} of `{name}`: {}{more}.", found[..found.len().min(MAX_NAMED)].join(", "))
        })
        .collect();
    if notes.is_empty() { vec![format!("The context hides no transition of `{name}`.")] } else { notes }
}

fn describe(context: &Context, state: StateId, input: InputId) -> String {
    let component = context.component();
    if context.is_peek(input) {
        return format!("`{}` (any input)", component.states().name(state));
    }
    let transitions = component.transitions_on(state, input);
    transitions.map(|transition| format!("`{}`", crate::model::network::arrow(component, transition))).collect()
}
