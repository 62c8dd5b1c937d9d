//! The test that narrows the starting state most, for where none distinguishes them all.
//!
//! A greedy descent splits each set for as long as it can, and lets starting states meet only when nothing else splits
//! it. If its largest leaf holds k states, exact searches then ask for a test that leaves fewer, and the greedy descent
//! goes on from their leaves. The first of them that fails proves the last test the narrowest.

use super::extraction::test_case;
use super::game::Game;
use super::knowledge::{Goal, Rules};
use super::limits::Meter;
use super::{Limit, Search, TestCase};

#[derive(Clone, Debug)]
pub struct Narrowing {
    /// Each leaf holds the starting states that remain possible there.
    pub test: TestCase,
    /// The size of the largest leaf.
    pub widest: usize,
    /// It is proven that every test has a leaf as large.
    pub is_narrowest: bool,
}

impl Narrowing {
    fn of(test: TestCase) -> Self {
        let widest = test.leaves().map(<[_]>::len).max().unwrap_or(1);
        Self { test, widest, is_narrowest: widest == 1 }
    }
}

impl Search<'_> {
    /// An incomplete distinguishing test, which always exists. The effort goes into its largest leaf, not its height.
    pub fn narrowing(&self) -> Result<Narrowing, Limit> {
        let meter = Meter::new(self.limits);
        let mut greedy = Game::new(Rules::new(self, Goal::Narrow), &meter);
        let root = greedy.root();
        greedy.solve(root)?;
        let mut best = Narrowing::of(test_case(&mut [&mut greedy])?);
        self.shorten(&meter, || {
            while !best.is_narrowest {
                let mut exact = Game::new(Rules::new(self, Goal::Origins(best.widest - 1)), &meter);
                let root = exact.root();
                match exact.solve(root)? {
                    Some(_) => best.is_narrowest = true,
                    None => best = Narrowing::of(test_case(&mut [&mut exact, &mut greedy])?),
                }
            }
            Ok(())
        })?;
        Ok(best)
    }
}
