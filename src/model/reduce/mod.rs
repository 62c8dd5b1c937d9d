//! A small deterministic machine that conforms to a partial or nondeterministic one.
//!
//! Finding the smallest is NP-hard. Greedy merging gives an upper bound, and a set of states that no state can serve
//! two of gives a lower one. A SAT solver then closes the gap from above, for as long as its budget lasts.

mod component;
mod cubes;
mod greedy;
mod sat;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

pub use component::{Replacement, replace};
pub use cubes::reduce_table;

use super::compare::{DEFAULT_LIMIT, Duels, TooLarge};
use super::{Builder, InputId, Machine, Move, OriginId, StateId, Transition};
use sat::Answer;

/// Past this many states, pairs are not compared, and only greedy merging is tried.
const MAX_COMPARED_STATES: usize = 1500;

#[derive(Clone, Debug)]
pub struct Reduced<M> {
    pub machine: M,
    /// It is proven that no machine with fewer states conforms.
    pub is_smallest: bool,
}

/// For each state of a deterministic machine and each input, its move. The first state is the initial one.
type Table = Vec<Vec<Option<Move>>>;

/// A deterministic machine that defines every word that `spec` does, and gives only outputs that it allows.
///
/// ```
/// use gedanken::model::{Machine, reduce::reduce};
///
/// let spec = Machine::from_rows("partial", [("a", "x", "0", "b"), ("b", "y", "1", "a")]);
/// assert_eq!(reduce(&spec).unwrap().machine.states().len(), 1);
/// ```
pub fn reduce(spec: &Machine) -> Result<Reduced<Machine>, TooLarge> {
    Ok(reduce_below(&spec.observable(DEFAULT_LIMIT)?, usize::MAX))
}

/// For an observable `spec`. No effort goes into machines of `known` states or more, so `is_smallest` says that none
/// has fewer states than both the result and `known`.
fn reduce_below(spec: &Machine, known: usize) -> Reduced<Machine> {
    let spec = spec.minimized();
    if spec.is_deterministic() && spec.is_complete() {
        return Reduced { machine: spec, is_smallest: true };
    }
    let mut best = greedy::merge(&spec);
    let mut is_smallest = best.len() == 1;
    if let Some(conflicts) = conflicts(&spec) {
        let (pinned, inputs) = (clique(&spec, &conflicts), distinct_inputs(&spec));
        let problem = sat::Problem { spec: &spec, conflicts: &conflicts, pinned: &pinned, inputs: &inputs };
        is_smallest = loop {
            let states = best.len().min(known) - 1;
            match if states < pinned.len() { Answer::Impossible } else { problem.solve(states) } {
                Answer::Found(table) => best = table,
                Answer::Impossible => break true,
                Answer::GaveUp => break false,
            }
        };
    }
    Reduced { machine: machine_of(&spec, &best), is_smallest }
}

/// Each input's first twin: one that every state treats alike.
fn distinct_inputs(spec: &Machine) -> Vec<InputId> {
    let mut columns = rustc_hash::FxHashMap::default();
    let column = |input| spec.states().ids().map(|state| spec.moves(state, input)).collect::<Vec<_>>();
    spec.inputs().ids().map(|input| *columns.entry(column(input)).or_insert(input)).collect()
}

/// For each state, the states that no deterministic state can serve along with it.
fn conflicts(spec: &Machine) -> Option<Vec<FixedBitSet>> {
    let (states, count) = (spec.states().ids(), spec.states().len());
    if count > MAX_COMPARED_STATES || count * spec.transition_count() > 100 * DEFAULT_LIMIT {
        return None;
    }
    let pairs = states.clone().flat_map(|one| states.clone().map(move |other| (one, other)));
    let duels = Duels::solve(spec, spec, pairs, 2 * DEFAULT_LIMIT).ok()?;
    let row = |one| {
        let mut row = FixedBitSet::with_capacity(count);
        row.extend(states.clone().filter(|&other| duels.win(one, other).is_some()).map(StateId::index));
        row
    };
    Some(states.clone().map(row).collect())
}

/// Many states in pairwise conflict, among those that every conforming machine must serve.
fn clique(spec: &Machine, conflicts: &[FixedBitSet]) -> Vec<StateId> {
    let mut needed = spec.initial().to_vec();
    let (mut seen, mut visited) = (FxHashSet::from_iter(needed.clone()), 0);
    while let Some(&state) = needed.get(visited) {
        visited += 1;
        for moves in spec.inputs().ids().map(|input| spec.moves(state, input)) {
            let forced = moves.first().filter(|first| moves.iter().all(|next| next.target == first.target));
            needed.extend(forced.map(|next| next.target).filter(|&target| seen.insert(target)));
        }
    }
    needed.sort_by_cached_key(|state| Reverse(conflicts[state.index()].count_ones(..)));
    let grown_from = |&first: &StateId| {
        let (mut clique, mut open) = (vec![first], conflicts[first.index()].clone());
        for &state in &needed {
            if open.contains(state.index()) {
                clique.push(state);
                open.intersect_with(&conflicts[state.index()]);
            }
        }
        clique
    };
    needed.iter().take(100).map(grown_from).max_by_key(Vec::len).unwrap_or_default()
}

fn machine_of(spec: &Machine, table: &Table) -> Machine {
    let mut builder = Builder::like(spec);
    for (state, row) in table.iter().enumerate() {
        let source = builder.add_state(&format!("s{state}"));
        let moves = spec.inputs().ids().zip(row).filter_map(|(input, next)| Some((input, (*next)?)));
        builder.transitions.extend(moves.map(|(input, Move { output, target })| Transition {
            source,
            input,
            output,
            target,
            origin: OriginId::NONE,
        }));
    }
    builder.build()
}
