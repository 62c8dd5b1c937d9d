//! Decides whether a position has an adaptive experiment, by forcing its measure down again and again.
//!
//! A plan takes a position to smaller ones whatever the outputs, and those are solved in turn. If one is lost, the
//! position is planned again without it. Plans come from the first of these that has one:
//!
//! 1. the single input that leaves the smallest sets;
//! 2. a short breadth-first search of the *region*, the positions that are reached before the measure falls;
//! 3. the experiment for one pair of the set, or the word from the splitting tree;
//! 4. the whole region. What cannot force its way out of that is lost, so the search is complete.
//!
//! A set is no easier than its subsets, so the search ends at the first lost set that the start covers. From all states
//! that is any lost set, and nothing is ever planned twice. Step 3 then never fails for homing or synchronizing a
//! complete observable machine, nor for distinguishing a complete deterministic one, so there each plan takes
//! polynomial time. Elsewhere a region can be exponential.

use super::Limit;
use super::game::{Edge, Game, NEVER, PositionId, promise};
use super::knowledge::{Goal, piled_up};
use super::region::Scope;
use super::witness::Obstacles;

#[derive(Default)]
pub(super) struct Plan {
    /// Each comes after those that it leads to.
    pub steps: Vec<(PositionId, Edge)>,
    /// Where the steps end. They are removed as they are solved.
    pub exits: Vec<PositionId>,
}

struct Task {
    position: PositionId,
    plan: Option<Plan>,
    /// A pair of the set, which is solved to guide it.
    pair: Option<PositionId>,
}

pub(super) enum Next {
    Follow(Plan),
    Consult(PositionId),
    Lost(PositionId),
}

/// The work of a first look, which ignores experiments that are known but may be long.
const GLANCE: u64 = 500;

impl Game<'_> {
    /// `None` if `root` is won. Otherwise a lost position that shows why: `root`, or one that the start covers.
    pub fn solve(&mut self, root: PositionId) -> Result<Option<PositionId>, Limit> {
        let task = |position| Task { position, plan: None, pair: None };
        let mut tasks = vec![task(root)];
        while let Some(current) = tasks.last_mut() {
            if self.is_decided(current.position) {
                tasks.pop();
                continue;
            }
            let Some(plan) = &mut current.plan else {
                match self.plan(current.position, current.pair)? {
                    Next::Follow(plan) => current.plan = Some(plan),
                    Next::Consult(pair) => {
                        current.pair = Some(pair);
                        tasks.push(task(pair));
                    }
                    Next::Lost(lost) if self.rules.start_covers(self.set(lost)) => return Ok(Some(lost)),
                    Next::Lost(_) => {}
                }
                continue;
            };
            match plan.exits.last().copied() {
                Some(exit) if self.is_barred(exit) => current.plan = None,
                Some(exit) if self.is_decided(exit) => drop(plan.exits.pop()),
                Some(exit) => tasks.push(task(exit)),
                None => plan.steps.iter().for_each(|&(position, edge)| self.record(position, edge)),
            }
        }
        Ok(self[root].is_lost().then_some(root))
    }

    pub(super) fn narrows(&self) -> bool {
        matches!(self.rules.goal, Goal::Narrow)
    }

    fn is_decided(&self, id: PositionId) -> bool {
        self[id].is_won() || self[id].is_lost()
    }

    /// Narrowing accepts a lost position as a leaf; nothing else may lead to one.
    pub(super) fn is_barred(&self, id: PositionId) -> bool {
        self[id].is_lost() && !self.narrows()
    }

    pub(super) fn lose(&mut self, id: PositionId, obstacles: Obstacles) -> Next {
        (self[id].lower, self[id].obstacles) = (NEVER, obstacles);
        Next::Lost(id)
    }

    fn plan(&mut self, id: PositionId, pair: Option<PositionId>) -> Result<Next, Limit> {
        let modest = self.patience();
        if let Some(pair) = pair {
            if self.is_barred(pair) {
                return Ok(self.lose(id, self[pair].obstacles));
            }
            if let Some(plan) = self.guided_by_pair(id, pair)? {
                return Ok(Next::Follow(plan));
            }
            if let Some(next) = self.guided_by_splitting_tree(id)? {
                return Ok(next);
            }
        } else {
            let merging: &[bool] = if self.narrows() { &[false, true] } else { &[true] };
            for &merge in merging {
                if let Some(plan) = self.greedy(id, merge)? {
                    return Ok(Next::Follow(plan));
                }
                for (work, reuse) in [(GLANCE, false), (if merge { modest } else { 4 * GLANCE }, true)] {
                    if let Some(next) = self.search_region(id, Scope { work, reuse, merge })? {
                        return Ok(next);
                    }
                }
            }
            if let Some(plan) = self.guided_by_nearest_pair(id)? {
                return Ok(Next::Follow(plan));
            }
            let pair = self.rules.pair_in(self.set(id)).map(|pair| self.position(&pair));
            if let Some(pair) = pair.filter(|&pair| (1..self[id].measure).contains(&self[pair].measure)) {
                return Ok(Next::Consult(pair));
            }
        }
        let work = if self.narrows() && pair.is_some() { 4 * modest } else { u64::MAX };
        let searched = self.search_region(id, Scope { work, reuse: true, merge: true })?;
        Ok(searched.unwrap_or_else(|| self.lose(id, Obstacles::NONE)))
    }

    fn greedy(&mut self, id: PositionId, merge: bool) -> Result<Option<Plan>, Limit> {
        let piled = piled_up(self.set(id));
        let mut ranked = Vec::new();
        for input in self.rules.search.machine.inputs().ids() {
            if self.preview(id, input)?.is_err() {
                continue;
            }
            let sets = || self.split.parts().map(|(_, set)| set);
            let merged = if self.narrows() { sets().map(piled_up).sum::<usize>().saturating_sub(piled) } else { 0 };
            let (hardest, pairs) = promise(sets().map(|set| (self.rules.measure(set), set)));
            if hardest < self[id].measure && (merge || merged == 0) {
                ranked.push((merged, hardest, pairs, input));
                if (merged, hardest) == (0, 0) {
                    break;
                }
            }
        }
        ranked.sort_unstable();
        for (.., input) in ranked {
            let edge = self.edge(id, input)?;
            if let Some(edge) = edge.filter(|&edge| !self.children(edge).any(|child| self.is_barred(child))) {
                return Ok(Some(Plan { steps: vec![(id, edge)], exits: self.children(edge).collect() }));
            }
        }
        Ok(None)
    }
}
