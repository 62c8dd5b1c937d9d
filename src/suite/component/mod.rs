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
use crate::model::{InputId, Machine, Paths, Spec, reduce};
use crate::strategy::{Guarantee, Preset, Strategy};
use crate::text;
use tree::Tree;

/// Limits on work, in steps of a walker: for the bound that is due, and for a larger one that is merely welcome.
const MAX_WORK: u64 = 600_000_000;
const TRIAL_WORK: u64 = 20_000_000;

/// The bound is on the states of `component` that the network reaches. Inputs are those of `network.machine()`.
///
/// Extra states are counted over the smallest machine that can replace the component, as they are over the minimal
/// form of any specification. Where it is cheap, they are counted over all of the component's states instead.
pub fn strategy(
    network: &Spec,
    component: &str,
    bound: Bound,
    reset_cost: u32,
) -> Result<Box<dyn Strategy>, PlanError> {
    let context = Context::new(network, component)?;
    let network: &Network = network.behaviour().downcast().expect("only a network has a context");
    let written = context.component().minimized().states().len();
    let (states, mut tree) = cover(network, &context, bound, reset_cost)?;
    let mut earned = guarantee(network, &context, component, states);
    earned.notes = hidden::notes(&context, component, &mut tree);
    if matches!(bound, Bound::Extra(extra) if states < written.saturating_add(extra)) {
        earned.notes.push(format!(
            "`{component}` has {written} states, but needs fewer in this context, so the extra states count over those. \
             Each visible fault in a single transition is exposed too; `--max-states` asks for a higher bound."
        ));
    }
    let mut tests = tree.tests();
    if context.can_hang() {
        let speaks_early = network.speaks_early();
        tests.iter_mut().for_each(|test| end_aloud(context.whole(), test, speaks_early));
    }
    Ok(Box::new(Preset::new(tests, earned)))
}

impl From<ContextError> for PlanError {
    fn from(error: ContextError) -> Self {
        match error {
            ContextError::Invalid(why) => Self::Invalid(why),
            ContextError::Unfold(error) => Self::Unfold(error),
        }
    }
}

/// The number of states that `bound` comes to, and tests that are complete for it.
fn cover(network: &Network, context: &Context, bound: Bound, reset_cost: u32) -> Result<(usize, Tree), PlanError> {
    let attempt = |states, work| Some((states, search::cover(context, states, reset_cost, work)?));
    let written = context.component().minimized().states().len();
    let reached = context.used_part().reachable().states().len().min(written);
    let mut welcome = match bound {
        Bound::Extra(extra) => vec![written.saturating_add(extra), reached.saturating_add(extra)],
        Bound::MaxStates(_) => Vec::new(),
    };
    welcome.dedup();
    if let Some(found) = welcome.into_iter().find_map(|states| attempt(states, TRIAL_WORK)) {
        return Ok(found);
    }
    let needed = match bound {
        Bound::MaxStates(states) if states >= reached => reached,
        _ => reduce::replace(network, context).machine.states().len(),
    };
    let states = bound.states(needed)?;
    attempt(states, MAX_WORK).ok_or_else(|| {
        let name = &network.components()[context.focus()].name;
        PlanError::GaveUp(format!(
            "too many machines of {} could pass for `{name}` in this context; ask for fewer extra states, or test the whole network",
            text::count(states, "state")
        ))
    })
}

/// A network that hangs falls silent, which shows only where an answer is due. So a test goes on to one, if it can.
/// If the network `speaks_early`, it may hang even after the answer to its last input.
fn end_aloud(whole: &Machine, test: &mut Vec<InputId>, speaks_early: bool) {
    let (quiet, mut state, mut last) = (whole.outputs().find(QUIET), whole.initial()[0], None);
    for &input in test.iter() {
        let next = whole.step(state, input).expect("tests are defined");
        (state, last) = (next.target, Some(next.output));
    }
    if speaks_early || last == quiet {
        let paths = Paths::from(whole, &[state]);
        let mut ahead = paths.reached().iter().flat_map(|&state| whole.transitions_from(state));
        if let Some(aloud) = ahead.find(|transition| Some(transition.output) != quiet) {
            test.extend(paths.word(aloud.source).into_iter().flatten().chain([aloud.input]));
        }
    }
}

fn guarantee(network: &Network, context: &Context, component: &str, states: usize) -> Guarantee {
    let states = text::count(states, "state");
    let claim = format!(
        "Any network that answered like this conforms, if its `{component}` is deterministic and reaches at most {states}."
    );
    let mode = network.layout().mode;
    let is_synchronous = mode == Mode::Synchronous;
    let assumptions = [
        (true, "the other components are right".to_owned()),
        (true, Guarantee::RESET_WORKS.to_owned()),
        (true, format!("`{component}` gives the others no output that its specification lacks")),
        (context.has_peek(), format!("the registered outputs of `{component}` depend on its state alone")),
        (
            matches!(mode, Mode::Asynchronous { queue: Some(_) }),
            "messages are handled in the order in which they were sent".to_owned(),
        ),
        (
            context.can_hang() && is_synchronous,
            "a value that a component does not define makes that step's output wrong".to_owned(),
        ),
        (
            context.can_hang() && !is_synchronous,
            "after a livelock, an overflow or an unexpected message, the network is silent until it is reset"
                .to_owned(),
        ),
    ];
    let assumptions = assumptions.into_iter().filter_map(|(holds, text)| holds.then_some(text)).collect();
    Guarantee { assumptions, ..Guarantee::claiming(claim) }
}
