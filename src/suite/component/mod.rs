//! Suites for one component of a network, whose other components are taken to be right.
//!
//! The tests are words of external inputs. They expose every component within the bound on states that changes what
//! the network does; `search` says how they are found, and why that is enough.

mod game;
mod hidden;
mod hypothesis;
mod search;
#[cfg(test)]
mod tests;
mod tree;
mod walker;
mod weakness;

use super::{Bound, PlanError};
use crate::model::network::{Context, ContextError, Mode, Network, QUIET};
use crate::model::{InputId, Machine, Paths, Spec};
use crate::strategy::{Guarantee, Preset, Strategy};
use crate::text;
use search::Search;

/// The bound is on the states of `component`. Inputs are those of `network.machine()`.
pub fn strategy(
    network: &Spec,
    component: &str,
    bound: Bound,
    reset_cost: u32,
) -> Result<Box<dyn Strategy>, PlanError> {
    let context = Context::new(network, component).map_err(|error| match error {
        ContextError::Invalid(why) => PlanError::Invalid(why),
        ContextError::Unfold(error) => PlanError::Unfold(error),
    })?;
    let minimal = context.component().minimized().states().len();
    let mut used = rustc_hash::FxHashSet::default();
    for s in context.whole().states().ids() { used.insert(context.parts(s).1); for i in context.whole().inputs().ids() { context.replay(s, i, |q, _| _ = used.insert(q)); } }
    let states = bound.states(used.len())?;
    let mut search = Search::new(&context, reset_cost);
    if search.cover(states).is_err() {
        return Err(PlanError::GaveUp(too_hard(component, states, minimal, search.told_apart)));
    }
    let mut tests = search.tree.tests();
    if context.can_hang() {
        tests.iter_mut().for_each(|test| end_aloud(context.whole(), test));
    }
    let mut earned = guarantee(network, &context, component, states);
    earned.notes = hidden::notes(&context, component, &mut search.tree);
    Ok(Box::new(Preset::new(tests, earned)))
}

fn too_hard(component: &str, states: usize, minimal: usize, told_apart: usize) -> String {
    let why = format!("a suite for every `{component}` of {} is past the limit of work", text::count(states, "state"));
    if (1..minimal).contains(&told_apart) {
        return format!(
            "{why}: the context tells only {told_apart} of its {minimal} states apart, and each of the others counts as \
             an extra state; test against the smaller machine that `simplify --component` writes"
        );
    }
    format!("{why}; ask for fewer extra states, or test the whole network")
}

/// A network that hangs falls silent, which shows only where an answer is due. So a test goes on to one, if it can.
fn end_aloud(whole: &Machine, test: &mut Vec<InputId>) {
    let Some(quiet) = whole.outputs().find(QUIET) else { return };
    let (mut state, mut is_quiet) = (whole.initial()[0], false);
    for &input in test.iter() {
        let next = whole.step(state, input).expect("tests are defined");
        (state, is_quiet) = (next.target, next.output == quiet);
    }
    if is_quiet {
        let paths = Paths::from(whole, &[state]);
        let mut ahead = paths.reached().iter().flat_map(|&state| whole.transitions_from(state));
        if let Some(aloud) = ahead.find(|transition| transition.output != quiet) {
            test.extend(paths.word(aloud.source).into_iter().flatten().chain([aloud.input]));
        }
    }
}

fn guarantee(spec: &Spec, context: &Context, component: &str, states: usize) -> Guarantee {
    let states = text::count(states, "state");
    let claim = format!("With any deterministic `{component}` of at most {states} that answered like this, the network conforms.");
    let mode = spec.behaviour().downcast::<Network>().map(|network| network.layout().mode);
    let is_synchronous = mode == Some(Mode::Synchronous);
    let assumptions = [
        (true, "the other components are right".to_owned()),
        (true, Guarantee::RESET_WORKS.to_owned()),
        (true, format!("`{component}` gives the others no output that its specification lacks")),
        (context.width() > context.component().inputs().len(), format!("the registered outputs of `{component}` depend on its state alone")),
        (matches!(mode, Some(Mode::Asynchronous { queue: Some(_) })), "messages are handled in the order in which they were sent".to_owned()),
        (context.can_hang() && is_synchronous, "a value that a component does not define makes that step's output wrong".to_owned()),
        (context.can_hang() && !is_synchronous, "after a livelock, an overflow or an unexpected message, the network is silent until it is reset".to_owned()),
    ];
    let assumptions = assumptions.into_iter().filter_map(|(holds, text)| holds.then_some(text)).collect();
    Guarantee { assumptions, ..Guarantee::claiming(claim) }
}
