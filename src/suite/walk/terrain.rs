//! The specification as a walk sees it: which inputs are worth trying, and where they lead.

use std::hash::BuildHasher;
use std::sync::Arc;

use fastrand::Rng;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::model::extended::{Action, Extended, Goal};
use crate::model::{Behaviour, Components, Config, InputId, Machine, ModelError, OriginId};

/// Up to this many inputs are all tried; of more, a sample is.
const FEW_INPUTS: usize = 512;
/// The same for the arguments of one input.
pub(super) const FEW_ARGUMENTS: usize = 64;
/// A move that the device has declined this often is no longer counted on.
const MAX_REFUSALS: u8 = 3;

pub(super) type Moves = SmallVec<[(Config, OriginId); 1]>;

pub(super) struct Terrain {
    pub behaviour: Arc<dyn Behaviour>,
    /// If the behaviour has only some of its guide's inputs: for each action, their ids there and here.
    pub slice: Option<Vec<Vec<(InputId, InputId)>>>,
    /// Without a reset, leaving a component is for good, so it is put off while `cautious`.
    components: Option<Components>,
    pub cautious: bool,
    /// Steps that got a wrong answer. Trying them again would only repeat the failure.
    failed: FxHashSet<u64>,
    refusals: FxHashMap<u64, u8>,
}

pub(super) fn fingerprint(value: impl std::hash::Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// The extended machine that `behaviour` is, or is a view of. It has the same states, and guards to steer by.
fn guide(behaviour: &dyn Behaviour) -> Option<&Extended> {
    behaviour.downcast().or_else(|| guide(behaviour.viewed()?.as_ref()))
}

impl Terrain {
    pub fn new(behaviour: Arc<dyn Behaviour>, can_reset: bool) -> Self {
        let components = behaviour.downcast::<Machine>().filter(|_| !can_reset).map(Components::of);
        let slice = guide(&*behaviour).filter(|guide| guide.input_count() != behaviour.input_count()).map(|guide| {
            let mut slice = vec![Vec::new(); guide.alphabet.actions().len()];
            for own in (0..behaviour.input_count()).map(InputId::new) {
                if let Some(input) = guide.alphabet.find(&behaviour.input_name(own), &guide.symbols) {
                    slice[guide.alphabet.decode(input).0].push((input, own));
                }
            }
            slice
        });
        let (failed, refusals) = Default::default();
        Self { behaviour, slice, cautious: components.is_some(), components, failed, refusals }
    }

    pub fn guide(&self) -> Option<&Extended> {
        guide(&*self.behaviour)
    }

    /// The guide's goals, for the inputs that can be sent.
    pub fn goals(&self) -> Vec<Goal> {
        let mut goals = self.guide().map(Extended::goals).unwrap_or_default();
        goals.retain(|goal| self.slice.as_ref().is_none_or(|slice| !slice[goal.action].is_empty()));
        goals
    }

    pub fn has_one_way_moves(&self) -> bool {
        self.components.as_ref().is_some_and(|components| components.count() > 1)
    }

    /// The inputs by name, where they have the guide's ids.
    pub fn actions(&self) -> &[Action] {
        self.guide().filter(|_| self.slice.is_none()).map_or(&[], |guide| guide.alphabet.actions())
    }

    /// Where `input` may lead. Empty if it is undefined, or must be avoided.
    pub fn moves(&self, state: &[i64], input: InputId) -> Result<Moves, ModelError> {
        let mut moves = Moves::new();
        self.behaviour
            .successors(state, input, &mut |next| moves.push((Config::from_slice(next.target), next.origin)))?;
        let has_failed = |(_, origin): &(_, _)| self.failed.contains(&Self::step_key(state, input, *origin));
        let leaves = |(target, _): &(Config, _)| {
            let component = |state| self.components.as_ref().map(|all| all.containing(Machine::state_of(state)));
            component(target) != component(state)
        };
        if !self.failed.is_empty() && moves.iter().any(has_failed) || self.cautious && moves.iter().any(leaves) {
            moves.clear();
        }
        Ok(moves)
    }

    /// Tells steps apart by their written transition, and by their state only if they have none.
    fn step_key(state: &[i64], input: InputId, origin: OriginId) -> u64 {
        fingerprint((input, origin, (origin == OriginId::NONE).then_some(state)))
    }

    pub fn avoid(&mut self, state: &[i64], input: InputId) {
        let moves = self.moves(state, input).unwrap_or_default();
        self.failed.extend(moves.iter().map(|&(_, origin)| Self::step_key(state, input, origin)));
    }

    /// The device was in the state `from`, and `input` did not take it to `to`. Both are fingerprints.
    pub fn note_refusal(&mut self, from: u64, input: InputId, to: u64) {
        let refusals = self.refusals.entry(fingerprint((from, input, to))).or_default();
        *refusals = refusals.saturating_add(1);
    }

    pub fn is_refused(&self, from: &[i64], input: InputId, to: &[i64]) -> bool {
        let key = || fingerprint((fingerprint(from), input, fingerprint(to)));
        !self.refusals.is_empty() && self.refusals.get(&key()).is_some_and(|&refusals| refusals >= MAX_REFUSALS)
    }

    /// Half of the time by name first, so that an input with many arguments does not crowd out the others.
    pub fn sample(&self, rng: &mut Rng) -> InputId {
        let inputs = match rng.choice(self.actions()) {
            Some(action) if rng.bool() => action.inputs.clone(),
            _ => 0..self.behaviour.input_count(),
        };
        InputId::new(match rng.u8(..16) {
            0 if inputs.len() > FEW_ARGUMENTS => inputs.start,
            1 if inputs.len() > FEW_ARGUMENTS => inputs.end - 1,
            _ => rng.usize(inputs),
        })
    }

    /// The inputs that a search follows. In a table that is all of them.
    pub fn alphabet(&self, rng: &mut Rng) -> Vec<InputId> {
        let count = self.behaviour.input_count();
        let mut inputs: Vec<usize> = if count <= FEW_INPUTS || self.behaviour.downcast::<Machine>().is_some() {
            (0..count).collect()
        } else if let Some(last) = self.actions().last() {
            let mut inputs: Vec<usize> = (last.inputs.end..count).collect();
            for all in self.actions().iter().map(|action| action.inputs.clone()) {
                match all.len() {
                    ..=FEW_ARGUMENTS => inputs.extend(all),
                    _ => inputs.extend([all.start, all.end - 1, rng.usize(all.clone()), rng.usize(all)]),
                }
            }
            inputs
        } else {
            (0..FEW_INPUTS).map(|_| rng.usize(..count)).collect()
        };
        rng.shuffle(&mut inputs);
        inputs.into_iter().map(InputId::new).collect()
    }

    pub fn is_wait(&self, input: InputId) -> bool {
        self.behaviour.timing().is_some_and(|timing| timing.is_wait(&self.behaviour.input_name(input)))
    }
}
