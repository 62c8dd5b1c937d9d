//! Finds out which submachine a device is, in few steps.
//!
//! From a state that is certain, go over settled cells to the nearest open one, and apply it. If several targets
//! remain, send a short word on which they cannot all answer alike, and repeat. Tests run on from one cell to the
//! next, and a reset is taken only where it is the shorter way. The choice of inputs is a heuristic: what is ruled
//! out rests on [`Submachines`] alone.

use std::convert::identity;
use std::sync::Arc;

use fastrand::Rng;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::beliefs::{Belief, Beliefs, Trail, Word};
use super::script::Link;
use super::submachines::{Misfit, Submachines, may_give};
use crate::model::{Builder, Components, InputId, Machine, Move, OutputId, StateId, Trace};
use crate::strategy::Action;

/// How many nodes the search for one separating word may expand.
const SEPARATION_NODES: usize = 1000;
/// Losing sight of a rival costs another visit, which a word this much longer is worth avoiding.
const DETOUR: usize = 2;
/// How often to try to make the position certain before giving up.
const LOCATING_TRIES: usize = 30;
/// How often cells that could not be settled are tried again, after others have been.
const ROUNDS: usize = 12;

pub(crate) struct Survey {
    pub machines: Submachines,
    pub beliefs: Beliefs,
    /// What the specification may be in now.
    pub belief: Belief,
    /// All that was sent. The last trace is the current one.
    pub traces: Vec<Trace>,
    /// With no reset, it also tries inputs that may or may not leave the component.
    pub bold: bool,
    link: Link,
    reset_cost: Option<u32>,
    /// For each state of the surveyed machine, the specification's state of that name.
    namesakes: Vec<Option<StateId>>,
    /// With no reset, the survey keeps to inputs that cannot take the specification out of its component.
    components: Option<Components>,
    parked: FxHashSet<usize>,
    rounds: usize,
    rng: Rng,
}

/// The inputs that lead to an open cell and apply it.
struct Route {
    resets: bool,
    word: Word,
    /// The state that the last input is sent in.
    source: StateId,
}

impl Survey {
    /// The device is a submachine of `machine` in one of `position`, and `spec` is in one of `start`.
    pub fn new(
        link: Link,
        (machine, position): (&Machine, &[StateId]),
        (spec, start): (&Arc<Machine>, &[StateId]),
        reset_cost: Option<u32>,
    ) -> Self {
        let mut beliefs = Beliefs::new(spec.clone());
        Self {
            machines: Submachines::new(machine, position),
            belief: beliefs.of(start),
            beliefs,
            traces: vec![Trace::new()],
            bold: false,
            link,
            reset_cost,
            namesakes: machine.states().iter().map(|name| spec.states().find(name)).collect(),
            components: reset_cost.is_none().then(|| Components::of(spec)),
            parked: FxHashSet::default(),
            rounds: 0,
            rng: Rng::with_seed(1),
        }
    }

    pub async fn send(&mut self, input: InputId) -> Result<OutputId, Misfit> {
        let output = self.link.send(input).await;
        self.belief = self.beliefs.follow(self.belief, input, output);
        self.traces.last_mut().expect("there is a current trace").push((input, output));
        self.machines.observe(input, output).map(|()| output)
    }

    pub async fn reset(&mut self) {
        self.link.act(Action::Reset).await;
        self.belief = self.beliefs.initial();
        self.traces.push(Trace::new());
        self.machines.reset();
    }

    /// Settles every cell that can be reached and settled for sure.
    pub async fn narrow(&mut self) -> Result<(), Misfit> {
        let mut round_began = self.machines.narrowings();
        while self.locate().await? {
            let Some(route) = self.route(Self::is_promising) else {
                let progressed = std::mem::replace(&mut round_began, self.machines.narrowings()) != round_began;
                if !progressed || self.parked.is_empty() || self.rounds == ROUNDS {
                    break;
                }
                self.rounds += 1;
                self.parked.clear();
                continue;
            };
            let before = self.machines.narrowings();
            if route.resets {
                self.reset().await;
            }
            for &input in &route.word {
                self.send(input).await?;
            }
            self.separate().await?;
            if self.machines.narrowings() == before {
                self.parked.insert(self.machines.cell(route.source, route.word[route.word.len() - 1]));
            }
        }
        Ok(())
    }

    /// Settles everything that can be reached, by a guess where nothing is sure to tell.
    pub async fn decide(&mut self) -> Result<(), Misfit> {
        loop {
            self.narrow().await?;
            if self.reset_cost.is_some() && self.machines.starts().len() > 1 {
                self.reset().await;
            } else if self.reset_cost.is_some() || self.machines.position().len() == 1 {
                let Some(route) = self.route(|_, _, _, _| true) else { return Ok(()) };
                let input = route.word[route.word.len() - 1];
                self.machines.assume_move(route.source, input, self.machines.moves(route.source, input)[0]);
                continue;
            }
            self.machines.assume_position(self.machines.position()[0])?;
        }
    }

    /// The submachine that makes the first choice left in each cell, where the surveyed machine is the specification.
    pub fn hypothesis(&mut self, start: (StateId, Belief)) -> Machine {
        let spec = self.beliefs.spec().clone();
        let first = |state, input| self.machines.moves(state, input)[0];
        if !spec.is_complete() {
            let confined = self.beliefs.confine(start, |state, input| Some(first(state, input)));
            return confined.expect("a submachine of the specification conforms");
        }
        let mut builder = Builder::copy_of(&spec);
        builder.initial = vec![start.0];
        builder.transitions.retain(|t| first(t.source, t.input) == Move { output: t.output, target: t.target });
        builder.build()
    }

    /// Whether the state is certain, or a reset would make it so.
    async fn locate(&mut self) -> Result<bool, Misfit> {
        for tries in 0..LOCATING_TRIES {
            let reset_tells = self.reset_cost.filter(|_| self.machines.starts().len() == 1);
            if self.machines.position().len() == 1
                || reset_tells.is_some_and(|cost| tries > 0 || cost as usize <= DETOUR)
            {
                return Ok(true);
            } else if self.separate().await? || reset_tells.is_some() {
                continue;
            }
            let inputs: Word = self.beliefs.defined(self.belief).filter(|&x| self.is_safe(self.belief, x)).collect();
            let Some(input) = self.rng.choice(inputs) else { break };
            self.send(input).await?;
        }
        Ok(self.machines.position().len() == 1)
    }

    fn is_safe(&self, belief: Belief, input: InputId) -> bool {
        let stays = |components: &Components, state| {
            let home = components.containing(state);
            let mut stays =
                self.beliefs.spec().moves(state, input).iter().map(|n| components.containing(n.target) == home);
            if self.bold { stays.any(identity) } else { stays.all(identity) }
        };
        let members = self.beliefs.members(belief);
        self.beliefs.defines(belief, input)
            && self.components.as_ref().is_none_or(|found| members.len() > 1 || stays(found, members[0]))
    }

    /// Whether applying an open cell is sure to rule something out.
    fn is_promising(&mut self, state: StateId, belief: Belief, input: InputId) -> bool {
        let cell = self.machines.cell(state, input);
        if self.parked.contains(&cell) {
            return false;
        }
        let moves = self.machines.moves(state, input);
        let (output, targets) = (moves[0].output, moves.iter().map(|next| next.target).collect());
        let alike = moves.iter().all(|next| next.output == output);
        let promising = match self.beliefs.after(belief, input, output) {
            Some(belief) if alike => self.separating_word(targets, belief).is_some(),
            _ => true,
        };
        if !promising {
            self.parked.insert(cell);
        }
        promising
    }

    fn route(&mut self, wanted: impl Fn(&mut Self, StateId, Belief, InputId) -> bool) -> Option<Route> {
        let onward = match *self.machines.position() {
            [state] => self.nearest((state, self.belief), usize::MAX, &wanted),
            _ => None,
        };
        let (Some(cost), &[start]) = (self.reset_cost, self.machines.starts()) else { return onward };
        let within = onward.as_ref().map_or(usize::MAX, |route| route.word.len().saturating_sub(cost as usize + 1));
        let belief = self.beliefs.initial();
        self.nearest((start, belief), within, &wanted).map(|route| Route { resets: true, ..route }).or(onward)
    }

    /// A settled cell with a wrong output counts as open, so that the device gets to show it.
    fn nearest(
        &mut self,
        (start, belief): (StateId, Belief),
        within: usize,
        wanted: &impl Fn(&mut Self, StateId, Belief, InputId) -> bool,
    ) -> Option<Route> {
        let (mut trail, mut beliefs) = (Trail::new(start), vec![belief]);
        let mut at = 0;
        while let Some(&state) = trail.get(at).filter(|_| trail.depth(at) < within) {
            for input in self.beliefs.spec().inputs().ids() {
                let belief = beliefs[at];
                if !self.is_safe(belief, input) {
                    continue;
                }
                let settled = self.machines.settled(state, input);
                match settled.and_then(|next| Some((next.target, self.beliefs.after(belief, input, next.output)?))) {
                    Some((target, belief)) if trail.reach(target, at, input) == beliefs.len() => beliefs.push(belief),
                    None if wanted(self, state, belief, input) => {
                        return Some(Route { resets: false, word: trail.word(at, input), source: state });
                    }
                    _ => {}
                }
            }
            at += 1;
        }
        None
    }

    /// Tells the possible states apart for as long as they can be followed. False if nothing was sent.
    async fn separate(&mut self) -> Result<bool, Misfit> {
        let (mut runners, mut sent) = (self.machines.position().to_vec(), false);
        while let Some(word) = self.separating_word(runners.clone(), self.belief) {
            sent = true;
            let before = runners.len();
            for input in word {
                if runners.len() < 2 || !self.beliefs.defines(self.belief, input) {
                    break;
                }
                let output = self.send(input).await?;
                runners = runners.iter().filter_map(|&state| self.only_target(state, input, output)).collect();
                runners.sort_unstable();
                runners.dedup();
            }
            if runners.len() == before {
                break;
            }
        }
        Ok(sent)
    }

    fn only_target(&self, state: StateId, input: InputId, output: OutputId) -> Option<StateId> {
        let mut fitting = self.machines.moves(state, input).iter().filter(|next| may_give(next, output));
        fitting.next().filter(|_| fitting.next().is_none()).map(|next| next.target)
    }

    /// A short word that rules out the likeliest of `states`, or as many of the others as it can.
    fn separating_word(&mut self, mut states: Vec<StateId>, belief: Belief) -> Option<Word> {
        let members = self.beliefs.members(belief);
        let expected = |state: &StateId| self.namesakes[state.index()].is_some_and(|s| members.contains(&s));
        let likeliest = states.iter().position(expected).unwrap_or(0);
        let lead = (states.len() > 1).then(|| states.remove(likeliest))?;
        let everyone = states.len();
        let mut trail = Trail::new((lead, states, belief));
        let mut best: Option<((usize, isize), Word)> = None;
        for at in 0..SEPARATION_NODES {
            let Some((lead, rivals, belief)) = trail.get(at).cloned() else { break };
            let length = trail.depth(at) + 1;
            if best.as_ref().is_some_and(|(cost, _)| cost.0 < length) {
                break;
            }
            for input in self.beliefs.spec().inputs().ids() {
                if !self.is_safe(belief, input) {
                    continue;
                }
                let (expected, exposed, left) = self.race(lead, &rivals, belief, input);
                let lost = everyone - exposed - left.len();
                if exposed > 0 {
                    let cost = (length + if lost > 0 { DETOUR } else { 0 }, lost as isize - exposed as isize);
                    if best.as_ref().is_none_or(|(least, _)| cost < *least) {
                        best = Some((cost, trail.word(at, input)));
                    }
                } else if let Some(next) = expected.filter(|_| !left.is_empty()) {
                    trail.reach((next.target, left, self.beliefs.follow(belief, input, next.output)), at, input);
                }
            }
        }
        best.map(|(_, word)| word)
    }

    /// If the device is in `lead` and answers rightly: its move where that is sure, how many rivals cannot answer
    /// alike, and where those go that can still be followed.
    fn race(
        &self,
        lead: StateId,
        rivals: &[StateId],
        belief: Belief,
        input: InputId,
    ) -> (Option<Move>, usize, Vec<StateId>) {
        let mut answers = self.beliefs.answers(belief, input);
        answers.retain(|output| self.machines.moves(lead, input).iter().any(|next| may_give(next, *output)));
        let sure = match answers[..] {
            [output] => self.only_target(lead, input, output).map(|target| Move { output, target }),
            _ => None,
        };
        let imitates = |rival: &&StateId| {
            let moves = self.machines.moves(**rival, input);
            answers.iter().any(|&output| moves.iter().any(|next| may_give(next, output)))
        };
        let imitators: SmallVec<[&StateId; 8]> = rivals.iter().filter(imitates).collect();
        let follow = |&&rival: &&StateId| {
            sure.and_then(|next| self.only_target(rival, input, next.output).filter(|&target| target != next.target))
        };
        (sure, rivals.len() - imitators.len(), imitators.iter().filter_map(follow).collect())
    }
}
