//! Lowers an adaptive experiment, one input at a time, until it is the lowest.
//!
//! A depth-first search asks whether a position can be won within a given height, and keeps each answer as a bound.
//! Branches that are low enough already cost nothing, so it works only on the deepest, and it can stop at any moment
//! with a valid experiment. A position is searched at most once for each height.

use std::ops::Range;

use super::Limit;
use super::game::{Game, PositionId};

struct Question {
    position: PositionId,
    height: u32,
    untried: Range<u32>,
}

impl Game<'_> {
    /// Looks for ever lower experiments from `root`, all lower than `ceiling`, until there is no lower one.
    pub fn tighten(&mut self, root: PositionId, ceiling: u32) -> Result<(), Limit> {
        while self[root].lower < self[root].upper.min(ceiling) {
            self.decide_within(root, self[root].upper.min(ceiling) - 1)?;
        }
        Ok(())
    }

    /// Brings the upper bound of `root` down to `height`, or its lower bound above it.
    fn decide_within(&mut self, root: PositionId, height: u32) -> Result<(), Limit> {
        let mut questions = vec![Question { position: root, height, untried: self.expand(root)? }];
        while let Some(Question { position, height, untried }) = questions.last_mut() {
            let (position, height) = (*position, *height);
            if self[position].upper <= height {
                questions.pop();
                continue;
            }
            if untried.start == untried.end {
                self[position].lower = self[position].lower.max(height + 1);
                questions.pop();
                continue;
            }
            let edge = self.edge_at(untried.start);
            self.meter.spend(self.branches(edge).len())?;
            if self.children(edge).any(|child| child == position || self[child].lower >= height) {
                untried.start += 1;
                continue;
            }
            let too_high = self.children(edge).filter(|&child| self[child].upper >= height);
            match too_high.max_by_key(|&child| self[child].measure) {
                Some(child) => {
                    questions.push(Question { position: child, height: height - 1, untried: self.expand(child)? });
                }
                None => self.record(position, edge),
            }
        }
        Ok(())
    }
}
