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

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use super::Limit;
use super::game::{Edge, Game, NEVER, PositionId, promise};
use super::knowledge::{Goal, Point, piled_up};
use super::splitting_tree::SplittingTree;
use super::witness::Obstacles;
use crate::model::{InputId, OutputId};

#[derive(Default)]
struct Plan {
    /// Each comes after those that it leads to.
    steps: Vec<(PositionId, Edge)>,
    /// Where the steps end. They are removed as they are solved.
    exits: Vec<PositionId>,
}

struct Task {
    position: PositionId,
    plan: Option<Plan>,
    /// A pair of the set, which is solved to guide it.
    pair: Option<PositionId>,
}

enum Next {
    Follow(Plan),
    Consult(PositionId),
    Lost(PositionId),
}

/// How a region is searched.
#[derive(Clone, Copy)]
struct Scope {
    work: u64,
    /// A position that is already won counts as a way out, however long its experiment.
    reuse: bool,
    /// Starting states may meet. Only narrowing has such edges.
    merge: bool,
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

    fn narrows(&self) -> bool {
        matches!(self.rules.goal, Goal::Narrow)
    }

    fn is_decided(&self, id: PositionId) -> bool {
        self[id].is_won() || self[id].is_lost()
    }

    /// Narrowing accepts a lost position as a leaf; nothing else may lead to one.
    fn is_barred(&self, id: PositionId) -> bool {
        self[id].is_lost() && !self.narrows()
    }

    fn lose(&mut self, id: PositionId, obstacles: Obstacles) -> Next {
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

    /// Searches breadth first, and passes each way out backward as it appears. `None` if `scope` was too small to tell.
    fn search_region(&mut self, id: PositionId, scope: Scope) -> Result<Option<Next>, Limit> {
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

    /// Sends what the pair's experiment would. In an observable machine the set shrinks no later than the pair does.
    fn guided_by_pair(&mut self, id: PositionId, pair: PositionId) -> Result<Option<Plan>, Limit> {
        self.guided(id, pair, |game, pair| {
            let edge = game[pair].best?;
            Some((edge.input, game.branches(edge).to_vec()))
        })
    }

    fn guided_by_splitting_tree(&mut self, id: PositionId) -> Result<Option<Next>, Limit> {
        let machine = self.rules.search.machine;
        if !matches!(self.rules.goal, Goal::Origins(1)) || self.rules.search.labelling.is_some() {
            return Ok(None);
        }
        if self.splitting_tree.is_none() {
            self.splitting_tree = Some(SplittingTree::of(machine, self.meter)?);
        }
        let Some(tree) = &self.splitting_tree else { return Ok(None) };
        let states = self.set(id).iter().map(|point| point.state);
        if let Some(word) = tree.word_for(states) {
            let every_output = |at: u32| machine.outputs().ids().map(|output| (output, at + 1)).collect();
            let plan = self.guided(id, 0, |_, at| Some((*word.get(at as usize)?, every_output(at))))?;
            return Ok(plan.map(Next::Follow));
        }
        let stuck: Option<Vec<Point>> = tree.stuck().map(|states| self.rules.start(states));
        let stuck = stuck.filter(|set| self.rules.start_covers(set)).map(|set| self.position(&set));
        Ok(stuck.map(|stuck| self.lose(stuck, Obstacles::MERGES)))
    }

    /// Follows an acyclic guide until the measure falls. At each of its places `advise` gives an input, and the place
    /// after each output. `None` if the guide ends first, or its input is barred.
    fn guided(
        &mut self,
        id: PositionId,
        start: u32,
        advise: impl Fn(&Self, u32) -> Option<(InputId, Vec<(OutputId, u32)>)>,
    ) -> Result<Option<Plan>, Limit> {
        enum Visit {
            Enter(PositionId, u32),
            Leave(PositionId, Edge),
        }
        let (mut plan, mut seen) = (Plan::default(), FxHashSet::default());
        let mut visits = vec![Visit::Enter(id, start)];
        while let Some(visit) = visits.pop() {
            let (position, place) = match visit {
                Visit::Enter(position, place) if seen.insert((position, place)) => (position, place),
                Visit::Enter(..) => continue,
                Visit::Leave(position, edge) => {
                    plan.steps.push((position, edge));
                    continue;
                }
            };
            let Some((input, places)) = advise(self, place) else { return Ok(None) };
            let Some(edge) = self.edge(position, input)? else { return Ok(None) };
            visits.push(Visit::Leave(position, edge));
            for &(output, child) in self.branches(edge) {
                match places.binary_search_by_key(&output, |branch| branch.0) {
                    _ if self.is_barred(child) => return Ok(None),
                    _ if self[child].measure < self[id].measure || self[child].is_won() => plan.exits.push(child),
                    Ok(at) => visits.push(Visit::Enter(child, places[at].1)),
                    Err(_) => return Ok(None),
                }
            }
        }
        Ok(Some(plan))
    }
}

/// The last attempt has succeeded: so does, in turn, each that waited only for it.
fn pass_back(region: &mut Region, attempts: &mut [Attempt], escapes: &mut Vec<(PositionId, Edge)>) {
    let mut succeeded = std::collections::VecDeque::from([attempts.len() - 1]);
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
