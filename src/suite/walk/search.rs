//! Best-first search of the specification for a way to something that has not been tried.
//!
//! States are expanded in order of their distance from the aim plus the steps since that distance last fell. So the
//! search runs straight down a slope, such as a counter that must reach 1000, and is breadth first on a plateau.
//! It costs its patience, in moves, for each improvement.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::coverage::Coverage;
use super::terrain::{FEW_ARGUMENTS, Terrain, fingerprint};
use crate::model::extended::{Action, Goal};
use crate::model::{Config, InputId};

/// A search stops once the states that it keeps take about this many bytes.
const MAX_BYTES: usize = 120 << 20;
/// Each round of the search for arguments at least halves what is left of a straight slope.
const MAX_ROUNDS: u32 = 64;

#[derive(Clone, Copy)]
pub(super) enum Aim<'a> {
    Goal(&'a Goal),
    /// A written transition that has never been enabled.
    NewTransition,
    NewPair,
}

/// Inputs, the last one first, each with the fingerprint of the state in which it is to be sent.
pub(super) type Route = Vec<(u64, InputId)>;

pub(super) struct Search<'a> {
    pub terrain: &'a Terrain,
    pub coverage: &'a Coverage,
    pub aim: Aim<'a>,
    pub alphabet: Vec<InputId>,
    /// Moves followed and distances measured.
    pub work: Cell<u64>,
}

#[derive(Clone, Copy)]
struct Node {
    parent: usize,
    input: InputId,
    /// The least distance on the way here, and the steps since it was reached.
    best: u64,
    stale: u32,
    /// Whether the input that led here has been tried again.
    repeated: bool,
}

impl Search<'_> {
    /// A way from `start` that ends with an input that meets the aim, or shows a mistake in the specification.
    pub fn route(&self, start: &Config, patience: u64) -> Option<Route> {
        if matches!(self.aim, Aim::NewTransition) && self.coverage.has_offered_all() {
            return None;
        }
        let (distance, last) = self.measure(start);
        let root = Node { parent: 0, input: last, best: distance, stale: 0, repeated: true };
        let mut nodes: IndexMap<Config, Node, FxBuildHasher> = [(start.clone(), root)].into_iter().collect();
        let route = |nodes: &IndexMap<Config, Node, _>, mut index: usize, last| {
            let mut route = vec![(fingerprint(&nodes.keys()[index][..]), last)];
            while index != 0 {
                let Node { parent, input, .. } = nodes[index];
                route.push((fingerprint(&nodes.keys()[parent][..]), input));
                index = parent;
            }
            Some(route)
        };
        if distance == 0 {
            return route(&nodes, 0, last);
        }
        let mut open = BinaryHeap::from([Reverse((distance, 0))]);
        let (mut least, mut deadline) = (distance, self.work.get().saturating_add(patience));
        while let Some(Reverse((priority, index))) = open.pop() {
            let node_bytes = 120 + if start.spilled() { 8 * start.len() } else { 0 };
            if self.work.get() > deadline || nodes.len() > MAX_BYTES / node_bytes {
                break;
            }
            let (state, node) = (nodes.keys()[index].clone(), nodes[index]);
            // What just helped is likely to help again, which spares a slope all its other inputs.
            let (aimed, inputs) = if node.stale == 0 && !node.repeated {
                nodes[index].repeated = true;
                open.push(Reverse((priority, index)));
                (vec![node.input], &[][..])
            } else {
                (self.aimed_inputs(&state), &self.alphabet[..])
            };
            for &input in aimed.iter().chain(inputs) {
                self.work.update(|work| work + 1);
                let Ok(moves) = self.terrain.moves(&state, input) else { return route(&nodes, index, input) };
                for (target, _) in moves {
                    if target == state || nodes.contains_key(&target) || self.terrain.is_refused(&state, input, &target)
                    {
                        continue;
                    }
                    let (distance, last) = self.measure(&target);
                    let (best, stale) = if distance < node.best { (distance, 0) } else { (node.best, node.stale + 1) };
                    let (child, _) =
                        nodes.insert_full(target, Node { parent: index, input, best, stale, repeated: false });
                    if distance == 0 {
                        return route(&nodes, child, last);
                    }
                    if distance < least {
                        (least, deadline) = (distance, self.work.get().saturating_add(patience));
                    }
                    open.push(Reverse((distance.saturating_add(stale.into()), child)));
                }
            }
        }
        None
    }

    /// How far `state` is from the aim, and the input that comes nearest.
    fn measure(&self, state: &[i64]) -> (u64, InputId) {
        let moves = |input| {
            self.work.update(|work| work + 1);
            self.terrain.moves(state, input).unwrap_or_default()
        };
        let is_wanted = |&input: &InputId| match self.aim {
            Aim::NewPair => self.coverage.is_new(state, input) && !moves(input).is_empty(),
            _ => moves(input).iter().any(|&(_, origin)| self.coverage.offers(origin) == Some(0)),
        };
        let (Aim::Goal(goal), Some(guide)) = (self.aim, self.terrain.guide()) else {
            return self.alphabet.iter().copied().find(is_wanted).map_or((1, InputId(0)), |input| (0, input));
        };
        let distance = |input, own| {
            self.work.update(|work| work + 1);
            match guide.distance(goal, state, input) {
                0 => self.terrain.moves(state, own).is_ok_and(|moves| moves.is_empty()).into(),
                distance => distance,
            }
        };
        match &self.terrain.slice {
            None => best_arguments(&self.terrain.actions()[goal.action], |input| distance(input, input)),
            Some(slice) => {
                let distances = slice[goal.action].iter().map(|&(input, own)| (distance(input, own), own));
                distances.fold((u64::MAX, InputId(0)), Ord::min)
            }
        }
    }

    /// For each input with too many arguments to try, those that lead nearest to a goal.
    fn aimed_inputs(&self, state: &[i64]) -> Vec<InputId> {
        let after = |input| {
            let moves = self.terrain.moves(state, input).unwrap_or_default();
            moves.iter().map(|(target, _)| self.measure(target).0).min().unwrap_or(u64::MAX)
        };
        let is_wide = |action: &&Action| matches!(self.aim, Aim::Goal(_)) && action.inputs.len() > FEW_ARGUMENTS;
        self.terrain.actions().iter().filter(is_wide).map(|action| best_arguments(action, after).1).collect()
    }
}

/// An input of `action` with a low `cost`: the lowest among few, and otherwise a local minimum. That is found by
/// moving one argument, or two together, in strides that double while they help.
fn best_arguments(action: &Action, cost: impl Fn(InputId) -> u64) -> (u64, InputId) {
    let costed = |offset| (cost(InputId::new(action.inputs.start + offset)), offset);
    let mut best = costed(0);
    if action.inputs.len() <= FEW_ARGUMENTS {
        best = (1..action.inputs.len()).map(costed).fold(best, Ord::min);
    } else {
        let ways: Vec<_> = action.axes().flat_map(|axis| [(axis, true), (axis, false)]).collect();
        let pairs =
            ways.iter().enumerate().flat_map(|(at, &one)| ways[..at & !1].iter().map(move |&two| vec![one, two]));
        let directions: Vec<_> = ways.iter().map(|&way| vec![way]).chain(pairs).collect();
        for _ in 0..MAX_ROUNDS {
            let before = best;
            for direction in &directions {
                for stride in (0..u32::BITS).map(|doublings| 1 << doublings) {
                    let offset = direction.iter().fold(best.1, |offset, &((spacing, size), up)| {
                        let at = offset / spacing % size;
                        let moved = if up { (at + stride).min(size - 1) } else { at.saturating_sub(stride) };
                        offset - at * spacing + moved * spacing
                    });
                    match (offset != best.1 && best.0 > 0).then(|| costed(offset)) {
                        Some(nearer) if nearer.0 < best.0 => best = nearer,
                        _ => break,
                    }
                }
            }
            if best == before {
                break;
            }
        }
    }
    (best.0, InputId::new(action.inputs.start + best.1))
}
