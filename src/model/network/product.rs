//! The reachable part of a network as one table.
//!
//! The search is breadth first, so the first sight of each flaw comes with a shortest trace. It costs one reaction for
//! each reachable state and external input.

use std::cmp::Reverse;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::coupling::Codes;
use super::reaction::Reaction;
use super::{Finding, Flaw, Network, States};
use crate::model::{Builder, InputId, MAX_CELLS, Machine, ModelError, OutputId, StateId, Transition, UnfoldError};
use crate::text;

/// Transitions are collected before they are laid out, so this bounds the memory.
const MAX_TRANSITIONS: usize = 30_000_000;
/// After this many states, random walks look for a sign that the search is hopeless.
const SAMPLED_AT: usize = 30_000;
const WALK_LENGTH: usize = 30;
/// Within the limit, walks end in one state at least this often on average. Two or fewer has odds of about 1 in 10^9.
const EXPECTED_MEETINGS: usize = 27;

/// What exploring shows besides the table.
pub struct Survey {
    /// The states of all components, for one state of the table after another.
    pub states: Vec<StateId>,
    pub findings: Vec<Finding>,
}

struct Explorer<'a> {
    network: &'a Network,
    builder: Builder,
    states: IndexSet<States, FxBuildHasher>,
    parents: Vec<Option<(StateId, InputId)>>,
    outputs: FxHashMap<Codes, OutputId>,
    reaction: Reaction,
    findings: Vec<Finding>,
    reported: FxHashSet<(Flaw, Vec<usize>)>,
}

pub fn explore(network: &Network, max_states: usize) -> Result<(Machine, Survey), UnfoldError> {
    let max_states = max_states.min(MAX_CELLS / network.coupling.inputs().len());
    let states: IndexSet<_, _> = network.initial_states().into_iter().collect();
    let mut explorer = Explorer {
        network,
        builder: Builder::new(&network.layout.name),
        parents: vec![None; states.len()],
        states,
        outputs: FxHashMap::default(),
        reaction: Reaction::default(),
        findings: Vec::new(),
        reported: FxHashSet::default(),
    };
    explorer.builder.initial = (0..explorer.states.len()).map(StateId::new).collect();
    let mut source = StateId(0);
    while source.index() < explorer.states.len() {
        explorer.expand(source)?;
        if explorer.states.len() > max_states || source.index() == SAMPLED_AT && explorer.surely_exceeds(max_states) {
            return Err(too_large(network, format!("{max_states} states")));
        }
        if explorer.builder.transitions.len() > MAX_TRANSITIONS {
            return Err(too_large(network, format!("{MAX_TRANSITIONS} transitions")));
        }
        source.0 += 1;
    }
    Ok(explorer.finish())
}

fn too_large(network: &Network, limit: String) -> UnfoldError {
    let mut sizes: Vec<_> = network.components().iter().map(|it| (&it.name, it.machine.states().len())).collect();
    sizes.sort_by_key(|&(_, states)| Reverse(states));
    let largest: Vec<String> =
        sizes.iter().take(3).map(|(name, states)| format!("`{name}` ({})", text::count(*states, "state"))).collect();
    UnfoldError::TooLarge(format!("it has more than {limit}; its largest components are {}", largest.join(", ")))
}

impl Explorer<'_> {
    fn expand(&mut self, source: StateId) -> Result<(), ModelError> {
        let (network, states) = (self.network, self.states[source.index()].clone());
        let mut has_effect = false;
        for input in network.coupling.inputs().ids() {
            let breakdown = self.reaction.run(network, &states, input);
            let breakdown =
                breakdown.map_err(|error| ModelError { inputs: self.word(source, Some(input)), ..error })?;
            if let Some(breakdown) = breakdown {
                has_effect = true;
                if self.reported.insert((breakdown.flaw, breakdown.components.clone())) {
                    self.findings.push(Finding::of(network, &breakdown, self.word(source, Some(input))));
                }
            }
            for outcome in self.reaction.outcomes.drain(..) {
                has_effect |= !outcome.said.is_empty() || outcome.states != states;
                let (target, is_new) = self.states.insert_full(outcome.states);
                if is_new {
                    self.parents.push(Some((source, input)));
                }
                let output = *self.outputs.entry(outcome.said).or_insert_with_key(|said| {
                    self.builder.signature().outputs.intern(&network.coupling.output_text(said))
                });
                let (target, origin) = (StateId::new(target), outcome.origin);
                self.builder.transitions.push(Transition { source, input, output, target, origin });
            }
        }
        if !has_effect && self.reported.insert((Flaw::Deadlock, Vec::new())) {
            self.findings.push(Finding::deadlock(network, &states, self.word(source, None)));
        }
        Ok(())
    }

    /// Whether the ends of random walks coincide far too seldom for `limit` states to hold them: the birthday bound.
    fn surely_exceeds(&mut self, limit: usize) -> bool {
        let Some(walks) = limit.checked_mul(2 * EXPECTED_MEETINGS).map(usize::isqrt) else { return false };
        let (mut rng, inputs) = (fastrand::Rng::with_seed(0), self.network.coupling.inputs().len());
        let (mut ends, mut meetings) = (FxHashSet::default(), 0);
        for _ in 0..walks {
            let mut states = self.states[rng.usize(..self.states.len())].clone();
            for _ in 0..WALK_LENGTH {
                // A mistake is left for the search to report, with its trace.
                if self.reaction.run(self.network, &states, InputId::new(rng.usize(..inputs))).is_err() {
                    return false;
                }
                states = rng.choice(self.reaction.outcomes.drain(..)).map_or(states, |outcome| outcome.states);
            }
            meetings += usize::from(!ends.insert(states));
            if meetings > 2 {
                return false;
            }
        }
        true
    }

    /// The names of the inputs that lead to `state`, and of `last`.
    fn word(&self, state: StateId, last: Option<InputId>) -> Vec<String> {
        let path = std::iter::successors(self.parents[state.index()], |(earlier, _)| self.parents[earlier.index()]);
        let backwards = last.into_iter().chain(path.map(|(_, input)| input));
        let mut word: Vec<String> = backwards.map(|input| self.network.coupling.inputs().name(input).into()).collect();
        word.reverse();
        word
    }

    fn finish(self) -> (Machine, Survey) {
        let Self { network, mut builder, states: tuples, findings, .. } = self;
        let mut states = Vec::with_capacity(tuples.len() * network.components().len());
        for tuple in tuples {
            builder.add_state(&network.state_name(&tuple));
            states.extend(tuple);
        }
        let signature = builder.signature();
        signature.inputs = network.coupling.inputs().clone();
        signature.origins = network.origins.clone();
        for component in network.components() {
            let caveats = component.machine.signature().caveats.iter();
            signature.caveats.extend(caveats.map(|caveat| format!("in `{}`, {caveat}", component.name)));
        }
        if let Some(Finding { flaw, .. }) = findings.iter().find(|finding| finding.flaw != Flaw::Deadlock) {
            let caveat = format!("inputs that can break the network ({flaw}) are undefined, as `check` shows");
            signature.caveats.push(caveat);
        }
        (builder.build(), Survey { states, findings })
    }
}
