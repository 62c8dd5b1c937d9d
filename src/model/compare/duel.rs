//! R-distinguishability: whether an adaptive test can force two states apart, whatever each chooses to answer.
//!
//! Two states are r-distinguishable if some input that both define leads, under every output that they share, to
//! r-distinguishable states; with no shared output that holds at once. This is a reachability game on pairs, solved
//! backwards with a counter for each pair and input, in time linear in the moves of the pairs. The pairs that are
//! left form a machine that conforms to both sides, which is the witness that no test exists.

use std::collections::VecDeque;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Aligned, Pair, TooLarge};
use crate::model::{Builder, InputId, Machine, Move, OriginId, OutputId, StateId, Transition};

/// The outputs that two cells of observable machines share, each with the pair of states that follows.
pub(super) fn shared_moves(left: &[Move], right: &[Move]) -> impl Iterator<Item = (OutputId, Pair)> {
    left.iter().filter_map(|one| {
        let other = right.binary_search_by_key(&one.output, |other| other.output).ok()?;
        Some((one.output, (one.target, right[other].target)))
    })
}

/// The best first input, and the height of the test, for each pair of states that some roots lead to.
#[derive(Clone, Debug)]
pub struct Duels {
    pairs: IndexSet<Pair, FxBuildHasher>,
    wins: Vec<Option<(InputId, u32)>>,
}

impl Duels {
    /// Both machines are observable and share their ids of inputs and outputs; they may be the same machine.
    pub fn solve(
        left: &Machine,
        right: &Machine,
        roots: impl IntoIterator<Item = (StateId, StateId)>,
        limit: usize,
    ) -> Result<Self, TooLarge> {
        let mut pairs: IndexSet<Pair, FxBuildHasher> = roots.into_iter().take(limit.saturating_add(1)).collect();
        // For each pair and input, how many of the pairs that follow are not yet won.
        let mut plays: Vec<(u32, InputId, u32)> = Vec::new();
        let mut entries: Vec<(u32, u32)> = Vec::new();
        let (mut wins, mut won) = (Vec::new(), VecDeque::new());
        while let Some(&(one, other)) = pairs.get_index(wins.len()) {
            let (at, mut win) = (wins.len() as u32, None);
            for input in (0..left.inputs().len().min(right.inputs().len())).map(InputId::new) {
                let (one, other) = (left.moves(one, input), right.moves(other, input));
                if one.is_empty() || other.is_empty() {
                    continue;
                }
                let before = entries.len();
                let following = shared_moves(one, other).map(|(_, next)| pairs.insert_full(next).0 as u32);
                entries.extend(following.map(|next| (next, plays.len() as u32)));
                match entries.len() - before {
                    0 => win = win.or(Some((input, 1))),
                    open => plays.push((at, input, open as u32)),
                }
            }
            won.extend(win.map(|_| at));
            wins.push(win);
            if pairs.len() > limit || entries.len() / 16 > limit {
                return Err(TooLarge(limit.min(pairs.len())));
            }
        }

        entries.sort_unstable();
        while let Some(pair) = won.pop_front() {
            let height = wins[pair as usize].map_or(0, |(_, height)| height);
            let first = entries.partition_point(|entry| entry.0 < pair);
            for &(_, play) in entries[first..].iter().take_while(|entry| entry.0 == pair) {
                let (source, input, open) = &mut plays[play as usize];
                *open -= 1;
                if *open == 0 && wins[*source as usize].is_none() {
                    wins[*source as usize] = Some((*input, height + 1));
                    won.push_back(*source);
                }
            }
        }
        Ok(Self { pairs, wins })
    }

    /// The first input of a lowest test that forces the states apart, and its height.
    pub fn win(&self, left: StateId, right: StateId) -> Option<(InputId, u32)> {
        self.wins[self.pairs.get_index_of(&(left, right))?]
    }
}

/// One node of an r-distinguishing test. An output that `next` lacks is possible for at most one machine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    pub input: String,
    /// The outputs that both machines may give, each with the index of the node that follows.
    pub next: Vec<(String, usize)>,
}

#[derive(Clone, Debug)]
pub enum Compatibility {
    /// This machine gives only answers that both allow, so no test is sure to tell them apart.
    Compatible(Machine),
    /// No system conforms to both. The nodes of a lowest test, root first, may be shared.
    Distinguishable { height: usize, nodes: Vec<Case> },
}

/// Whether one system can conform to both machines.
pub fn compatibility(left: &Machine, right: &Machine, limit: usize) -> Result<Compatibility, TooLarge> {
    let machines = Aligned::new(left, right, limit)?;
    let start = machines.start();
    let duels = Duels::solve(&machines.left, &machines.right, [start], limit)?;
    Ok(match duels.win(start.0, start.1) {
        Some((_, height)) => Compatibility::Distinguishable { height: height as usize, nodes: test(&machines, &duels) },
        None => Compatibility::Compatible(common_reduction(&machines, &duels)),
    })
}

fn test(machines: &Aligned, duels: &Duels) -> Vec<Case> {
    let Aligned { left, right } = machines;
    let mut pairs: IndexSet<Pair, FxBuildHasher> = [machines.start()].into_iter().collect();
    let mut nodes = Vec::new();
    while let Some(&(one, other)) = pairs.get_index(nodes.len()) {
        let (input, _) = duels.win(one, other).expect("a winning input leads only to won pairs");
        let next = shared_moves(left.moves(one, input), right.moves(other, input))
            .map(|(output, pair)| (left.outputs().name(output).to_owned(), pairs.insert_full(pair).0))
            .collect();
        nodes.push(Case { input: left.inputs().name(input).to_owned(), next });
    }
    nodes
}

/// Once an input is defined on one side only, the other side no longer constrains the machine.
fn common_reduction(machines: &Aligned, duels: &Duels) -> Machine {
    let Aligned { left, right } = machines;
    let mut builder = Builder::like(right);
    let start = (Some(machines.start().0), Some(machines.start().1));
    let mut states: IndexSet<_, FxBuildHasher> = [start].into_iter().collect();
    while let Some(&(one, other)) = states.get_index(builder.states.len()) {
        let names = [one.map(|state| left.states().name(state)), other.map(|state| right.states().name(state))];
        let source = builder.add_state(&names.map(|name| name.unwrap_or("-")).join("&"));
        for input in right.inputs().ids() {
            let one = one.map(|state| left.moves(state, input)).unwrap_or_default();
            let other = other.map(|state| right.moves(state, input)).unwrap_or_default();
            let mut add = |output, pair| {
                let target = StateId::new(states.insert_full(pair).0);
                builder.transitions.push(Transition { source, input, output, target, origin: OriginId::NONE });
            };
            if one.is_empty() || other.is_empty() {
                one.iter().for_each(|next| add(next.output, (Some(next.target), None)));
                other.iter().for_each(|next| add(next.output, (None, Some(next.target))));
            }
            for (output, next) in shared_moves(one, other).filter(|(_, next)| duels.win(next.0, next.1).is_none()) {
                add(output, (Some(next.0), Some(next.1)));
            }
        }
    }
    builder.build()
}
