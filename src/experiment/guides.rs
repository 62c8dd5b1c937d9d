//! Plans for a set whose region is too large to search, taken from a pair of its states or from the splitting tree.

use rustc_hash::FxHashSet;

use super::Limit;
use super::descent::{Next, Plan};
use super::game::{Edge, Game, PositionId};
use super::knowledge::{Goal, Point, Rules};
use super::splitting_tree::SplittingTree;
use super::uncertainty::Blocks;
use super::witness::Obstacles;
use crate::model::{InputId, OutputId};

impl Game<'_> {
    /// Sends what the pair's experiment would. In an observable machine the set shrinks no later than the pair does.
    pub fn guided_by_pair(&mut self, id: PositionId, pair: PositionId) -> Result<Option<Plan>, Limit> {
        self.guided(id, pair, |game, pair| {
            let edge = game[pair].best?;
            Some((edge.input, game.branches(edge).to_vec()))
        })
    }

    pub fn guided_by_splitting_tree(&mut self, id: PositionId) -> Result<Option<Next>, Limit> {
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
            return Ok(self.guided_by_word(id, &word)?.map(Next::Follow));
        }
        let stuck: Option<Vec<Point>> = tree.stuck().map(|states| self.rules.start(states));
        let stuck = stuck.filter(|set| self.rules.start_covers(set)).map(|set| self.position(&set));
        Ok(stuck.map(|stuck| self.lose(stuck, Obstacles::MERGES)))
    }

    /// Without choices, one word serves a pair, and a search from many pairs at once finds the nearest.
    pub fn guided_by_nearest_pair(&mut self, id: PositionId) -> Result<Option<Plan>, Limit> {
        if self.set(id).len() <= 2 || self.rules.search.machine.has_choices() {
            return Ok(None);
        }
        let goal = if self.rules.tracks_origins() { Goal::Origins(1) } else { Goal::Home };
        let mut blocks = Blocks::new(Rules { goal, ..self.rules }, self.meter);
        let whole = blocks.game.position(self.set(id));
        let pairs = blocks.pairs_of(&[whole]);
        let word = self.meter.attempt(20 * self.patience(), || blocks.nearest(&pairs)).flatten();
        word.map_or(Ok(None), |word| self.guided_by_word(id, &word))
    }

    fn guided_by_word(&mut self, id: PositionId, word: &[InputId]) -> Result<Option<Plan>, Limit> {
        let outputs = self.rules.search.machine.outputs().ids();
        self.guided(id, 0, |_, at| {
            Some((*word.get(at as usize)?, outputs.clone().map(|seen| (seen, at + 1)).collect()))
        })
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
