//! Searches the region of a position, all that is reached before the measure falls, for a way out that can be forced.
//!
//! Each edge counts its children that have no way out yet, so the time is linear in the part that is searched.

use std::collections::VecDeque;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use super::Limit;
use super::descent::{Next, Plan};
use super::game::{Edge, Game, PositionId};
use super::knowledge::piled_up;
use super::witness::Obstacles;

/// How a region is searched.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    pub work: u64,
    /// A position that is already won counts as a way out, however long its experiment.
    pub reuse: bool,
    /// Starting states may meet. Only narrowing has such edges.
    pub merge: bool,
}

/// A position inside a region.
#[derive(Default)]
struct Inside {
    way_out: Option<Edge>,
    /// The attempts that wait for it to find one.
    waiting: SmallVec<[u32; 4]>,
}

/// An edge inside a region, with the number of its children that have no way out yet.
struct Attempt {
    from: usize,
    edge: Edge,
    open: u32,
}

type Region = IndexMap<PositionId, Inside, FxBuildHasher>;

impl Game<'_> {
    /// Searches breadth first, and passes each way out backward as it appears. `None` if `scope` was too small to tell.
    pub fn search_region(&mut self, id: PositionId, scope: Scope) -> Result<Option<Next>, Limit> {
        let (bar, stop) = (self[id].measure, self.meter.spent().saturating_add(scope.work));
        let is_exit = |game: &Self, child| game[child].measure < bar || scope.reuse && game[child].is_won();
        let mut region = Region::from_iter([(id, Inside::default())]);
        let (mut attempts, mut escapes, mut obstacles) = (Vec::<Attempt>::new(), Vec::new(), Obstacles::NONE);
        let (mut account, mut from) = (self.meter.account(), 0);
        while let Some((&position, _)) = region.get_index(from) {
            if self.meter.spent() > stop {
                return Ok(None);
            }
            for index in self.expand(position)? {
                let edge = self.edge_at(index);
                self.meter.spend(self.branches(edge).len())?;
                if let Some(lost) = self.children(edge).find(|&child| self.is_barred(child)) {
                    obstacles.join(self[lost].obstacles);
                    continue;
                }
                let piled = || self.children(edge).map(|child| piled_up(self.set(child))).sum::<usize>();
                if !scope.merge && piled() > piled_up(self.set(position)) {
                    continue;
                }
                let mut open = 0;
                for child in self.children(edge).filter(|&child| !is_exit(self, child)) {
                    let inside = region.entry(child).or_default();
                    if inside.way_out.is_none() {
                        inside.waiting.push(attempts.len() as u32);
                        open += 1;
                    }
                }
                account.store(2 * size_of::<Attempt>() + open as usize * size_of::<Inside>());
                attempts.push(Attempt { from, edge, open });
                if open == 0 {
                    pass_back(&mut region, &mut attempts, &mut escapes);
                    break;
                }
            }
            if region[0].way_out.is_some() {
                return Ok(Some(Next::Follow(self.plan_from(id, &escapes, |child| is_exit(self, child)))));
            }
            obstacles.join(self[position].obstacles);
            from += 1;
        }
        if !scope.merge {
            return Ok(None);
        }
        // To narrowing, "lost" means no smaller than here, which says nothing of a larger position.
        for (&position, inside) in &region {
            if inside.way_out.is_none() && !self.narrows() {
                self.lose(position, obstacles);
            }
        }
        Ok(Some(self.lose(id, obstacles)))
    }

    /// The part of `escapes` that is used from `id`.
    fn plan_from(&self, id: PositionId, escapes: &[(PositionId, Edge)], is_exit: impl Fn(PositionId) -> bool) -> Plan {
        let (mut plan, mut used) = (Plan::default(), FxHashSet::from_iter([id]));
        for &(position, edge) in escapes.iter().rev() {
            if used.contains(&position) {
                plan.steps.push((position, edge));
                plan.exits.extend(self.children(edge).filter(|&child| used.insert(child) && is_exit(child)));
            }
        }
        plan.steps.reverse();
        plan
    }
}

/// The last attempt has succeeded: so does, in turn, each that waited only for it.
fn pass_back(region: &mut Region, attempts: &mut [Attempt], escapes: &mut Vec<(PositionId, Edge)>) {
    let mut succeeded = VecDeque::from([attempts.len() - 1]);
    while let Some(attempt) = succeeded.pop_front() {
        let Attempt { from, edge, .. } = attempts[attempt];
        let (&position, inside) = region.get_index_mut(from).expect("attempts start inside the region");
        if inside.way_out.is_some() {
            continue;
        }
        inside.way_out = Some(edge);
        escapes.push((position, edge));
        for waiter in std::mem::take(&mut inside.waiting) {
            attempts[waiter as usize].open -= 1;
            if attempts[waiter as usize].open == 0 {
                succeeded.push_back(waiter as usize);
            }
        }
    }
}
