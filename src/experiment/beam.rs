//! Beam search for a preset experiment: breadth first over uncertainties, keeping the cheapest of each length.
//!
//! A beam that drops nothing is exact: its word is the shortest, and if it finds none there is none. That can take
//! exponential time; a beam of width w takes w steps for each input and length.

use super::Limit;
use super::uncertainty::{Blocks, Uncertainty, WordTree};
use crate::model::InputId;

pub(super) struct Swept {
    pub word: Option<Vec<InputId>>,
    /// Nothing was dropped.
    pub is_exact: bool,
}

impl Blocks<'_> {
    /// A word of fewer than `ceiling` inputs that settles one of `roots`, none of which is settled yet.
    pub fn beam(&mut self, roots: Vec<Uncertainty>, width: usize, ceiling: usize) -> Result<Swept, Limit> {
        let (mut tree, mut is_exact) = (WordTree::new(self.game.meter), true);
        let mut level: Vec<_> = roots.into_iter().map(|root| (self.cost(&root), tree.add(root, None).0)).collect();
        for _ in 1..ceiling {
            for (_, node) in std::mem::take(&mut level) {
                for input in self.game.rules.search.machine.inputs().ids() {
                    let Some(next) = self.after(tree.blocks(node), input)? else { continue };
                    let cost = self.cost(&next);
                    match tree.add(next, Some((node, input))) {
                        (child, _) if cost.0 == 0 => return Ok(Swept { word: Some(tree.word(child)), is_exact }),
                        (child, true) => level.push((cost, child)),
                        (_, false) => {}
                    }
                }
            }
            if level.is_empty() {
                break;
            }
            level.sort_unstable();
            is_exact &= level.len() <= width;
            level.truncate(width);
        }
        Ok(Swept { word: None, is_exact })
    }
}
