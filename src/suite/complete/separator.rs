//! A short word that tells one state from many rivals: a best-first search over sets of rivals, with a budget.
//!
//! A rival *dies* at its first differing output. It is *lost* when it merges with the state, or when its answer is
//! unknown. The search is a heuristic: whoever uses a word works out what it proves.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Prepared, Word};
use crate::model::{InputId, OutputId, StateId};

/// In steps.
const PRICE_OF_LOSING_ALL: f32 = 60.0;
const STEPS_PER_BIT: f32 = 0.5;
/// How many sets to explore that are no closer to the end than an earlier one.
const PATIENCE: usize = 12;

/// What is known about how rivals answer.
pub trait Knowledge {
    fn answer(&self, rival: u32, input: InputId) -> Option<(OutputId, u32)>;

    /// The state of the specification that the rival answers like.
    fn state(&self, rival: u32) -> StateId;

    /// The price of sending `input` in `state`, in steps.
    fn toll(&self, _state: StateId, _input: InputId) -> f32 {
        1.0
    }

    /// The price of ending in `state`.
    fn ending(&self, _state: StateId) -> f32 {
        0.0
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    /// Kill every rival, or find nothing.
    All,
    Most,
}

#[derive(Default)]
pub struct Separator {
    nodes: Vec<Node>,
    rivals: Vec<u32>,
    queue: BinaryHeap<Reverse<(u32, usize)>>,
    seen: FxHashSet<u64>,
    /// Steps of single rivals so far.
    pub work: usize,
}

#[derive(Clone)]
struct Node {
    parent: usize,
    input: InputId,
    state: StateId,
    live: Range<usize>,
    lost: usize,
    paid: f32,
    /// An estimate of the price of killing the live rivals.
    owed: f32,
}

impl Separator {
    pub fn search(
        &mut self,
        prepared: &Prepared,
        knowledge: &impl Knowledge,
        (state, rivals): (StateId, &[u32]),
        aim: Aim,
    ) -> Option<Word> {
        self.nodes.clear();
        self.queue.clear();
        self.seen.clear();
        self.rivals.clear();
        self.rivals.extend(rivals);
        let live = 0..rivals.len();
        self.nodes.push(Node { parent: 0, input: InputId(0), state, live, lost: 0, paid: 0.0, owed: f32::MAX });
        self.queue.push(Reverse((0, 0)));
        let loss = |lost: usize| PRICE_OF_LOSING_ALL * lost as f32 / rivals.len() as f32;
        let (mut best, mut least_owed, mut patience) = (None, f32::INFINITY, PATIENCE);
        while let Some(Reverse((_, at))) = self.queue.pop() {
            let node = self.nodes[at].clone();
            if node.live.is_empty() || patience == 0 {
                break;
            }
            if node.owed < least_owed {
                least_owed = node.owed;
            } else {
                patience -= 1;
            }
            for (input, _) in prepared.table.exits(node.state) {
                let Some(child) = self.child(prepared, knowledge, at, input, aim) else { continue };
                let (left, ending) = (child.lost + child.live.len(), knowledge.ending(child.state));
                let if_last = child.paid + loss(left) + ending;
                if (left == 0 || aim == Aim::Most && left < rivals.len()) && best.is_none_or(|(cost, _)| if_last < cost)
                {
                    best = Some((if_last, self.nodes.len()));
                }
                let priority = if child.live.is_empty() { if_last } else { child.paid + loss(child.lost) + child.owed };
                // The bits of positive floats sort as the floats do.
                self.queue.push(Reverse((priority.to_bits(), self.nodes.len())));
                self.nodes.push(child);
            }
        }
        let path = std::iter::successors(Some(best?.1), |&at| Some(self.nodes[at].parent).filter(|&at| at > 0));
        let mut word: Word = path.map(|at| self.nodes[at].input).collect();
        word.reverse();
        Some(word)
    }

    /// `None` if the step is of no use, or leads to a set that was seen before.
    fn child(
        &mut self,
        prepared: &Prepared,
        knowledge: &impl Knowledge,
        parent: usize,
        input: InputId,
        aim: Aim,
    ) -> Option<Node> {
        let from = &self.nodes[parent];
        let step = prepared.table.take(from.state, input);
        let (start, mut lost, mut farthest) = (self.rivals.len(), from.lost, 0);
        let mut fingerprint = scatter(!u64::from(step.target.0));
        for at in from.live.clone() {
            self.work += 1;
            let next = match knowledge.answer(self.rivals[at], input) {
                Some((output, _)) if output != step.output => continue,
                answer => answer.map(|(_, next)| next),
            };
            match next.and_then(|next| Some((next, prepared.distances.between(step.target, knowledge.state(next))?))) {
                Some((next, distance)) => {
                    farthest = farthest.max(distance);
                    fingerprint = fingerprint.wrapping_add(scatter(next.into()));
                    self.rivals.push(next);
                }
                None if aim == Aim::All => {
                    self.rivals.truncate(start);
                    return None;
                }
                None => lost += 1,
            }
        }
        let live = start..self.rivals.len();
        if !live.is_empty() && !self.seen.insert(fingerprint ^ lost as u64) {
            self.rivals.truncate(start);
            return None;
        }
        let owed = f32::from(farthest) + STEPS_PER_BIT * (live.len().max(1) as f32).log2();
        let paid = from.paid + knowledge.toll(from.state, input);
        Some(Node { parent, input, state: step.target, live, lost, paid, owed })
    }
}

/// A hash whose sums tell sets apart.
fn scatter(value: u64) -> u64 {
    let product = value.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (product ^ (product >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9).rotate_left(27)
}
