//! Finds some preset experiment, by always extending the word that leaves the least uncertainty.
//!
//! Nothing is dropped, so if it runs out of words there is none. When it stalls, it appends the shortest word that
//! settles one pair of the best uncertainty so far. For homing or synchronizing a complete deterministic machine that
//! word is found among n² pairs and always shrinks a block (as in Eppstein's method), so the search is polynomial.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Limit;
use super::game::PositionId;
use super::uncertainty::{Blocks, Cost, WordTree};
use crate::model::InputId;

/// The most pairs from which the nearest is chosen.
const RIVAL_PAIRS: usize = 1000;

struct Frontier<'a> {
    tree: WordTree<'a>,
    open: BinaryHeap<Reverse<(Cost, usize)>>,
    best: (Cost, usize),
}

impl Frontier<'_> {
    fn extend(&mut self, blocks: &mut Blocks<'_>, node: usize, input: InputId) -> Result<Option<usize>, Limit> {
        let Some(next) = blocks.after(self.tree.blocks(node), input)? else { return Ok(None) };
        let cost = blocks.cost(&next);
        let (child, is_new) = self.tree.add(next, Some((node, input)));
        if is_new {
            self.open.push(Reverse((cost, child)));
            self.best = self.best.min((cost, child));
        }
        Ok(Some(child))
    }
}

impl Blocks<'_> {
    /// A word that settles `root`, or else a block that the start covers and that no word settles.
    pub fn best_first(&mut self, root: PositionId) -> Result<Result<Vec<InputId>, PositionId>, Limit> {
        let (meter, machine) = (self.game.meter, self.game.rules.search.machine);
        let mut tree = WordTree::new(meter);
        let best = (self.cost(&[root]), tree.add(vec![root], None).0);
        let mut frontier = Frontier { tree, open: BinaryHeap::from([Reverse(best)]), best };
        let (mut champion, mut stalls_at) = (None, None);
        while let Some(Reverse((cost, node))) = frontier.open.pop() {
            if cost.0 == 0 {
                return Ok(Ok(frontier.tree.word(node)));
            }
            for input in machine.inputs().ids() {
                frontier.extend(self, node, input)?;
            }
            let mut best = frontier.best.1;
            if champion.replace(best) != Some(best) {
                stalls_at = Some(meter.spent() + self.game.patience());
            }
            if stalls_at.take_if(|at| meter.spent() > *at).is_none() {
                continue;
            }
            let pairs = self.pairs_of(frontier.tree.blocks(best));
            let work = if machine.has_choices() { 20 * self.game.patience() } else { u64::MAX };
            match meter.attempt(work, || self.nearest(&pairs)) {
                Some(Some(word)) => {
                    for input in word {
                        let Some(child) = frontier.extend(self, best, input)? else { break };
                        best = child;
                    }
                }
                Some(None) => {
                    if let Some(&pair) = pairs.iter().find(|&&pair| self.game.rules.start_covers(self.game.set(pair))) {
                        return Ok(Err(pair));
                    }
                }
                None => {}
            }
        }
        Ok(Err(root))
    }

    /// The shortest word that settles any one of `pairs`.
    pub fn nearest(&mut self, pairs: &[PositionId]) -> Result<Option<Vec<InputId>>, Limit> {
        Ok(self.beam(pairs.iter().map(|&pair| vec![pair]).collect(), usize::MAX, usize::MAX)?.word)
    }

    /// Unsettled pairs of neighbours in `blocks`.
    pub fn pairs_of(&mut self, blocks: &[PositionId]) -> Vec<PositionId> {
        let neighbours = blocks.iter().flat_map(|&block| self.game.set(block).windows(2));
        let pairs: Vec<_> = neighbours.filter_map(|two| self.game.rules.pair_in(two)).take(RIVAL_PAIRS).collect();
        pairs.iter().map(|pair| self.game.position(pair)).collect()
    }
}
