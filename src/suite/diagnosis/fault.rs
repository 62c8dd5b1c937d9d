//! Single-transition faults, and the search for those that explain a set of traces.
//!
//! The faulty transition was taken on the way to every failure, and its output is the one that was seen there. That
//! leaves a target to try for each step of the shortest failure. A faulty machine runs as the specification does until
//! it takes that transition, and again once their states agree, so a check jumps from one use to the next and most end
//! after a step or two.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::model::{InputId, Machine, Move, OutputId, StateId, Trace};
use crate::suite::adaptive::beliefs::{Belief, Beliefs};

/// Sorted, without repeats.
pub(super) type States = SmallVec<[StateId; 4]>;

/// How many steps of faulty machines the search may follow. The likeliest faults come first.
const MAX_WORK: usize = 10_000_000;
/// How many explanations are kept.
const MAX_SUSPECTS: usize = 200_000;

/// The cell makes this move, in place of those that the specification allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fault {
    pub state: StateId,
    pub input: InputId,
    pub taken: Move,
}

impl Fault {
    pub fn moves<'a>(&'a self, spec: &'a Machine, state: StateId, input: InputId) -> &'a [Move] {
        if (state, input) == (self.state, self.input) {
            std::slice::from_ref(&self.taken)
        } else {
            spec.moves(state, input)
        }
    }

    /// `None` if one of `states` leaves the input undefined, and empty if none gives the output.
    pub fn after(&self, spec: &Machine, states: &[StateId], input: InputId, output: OutputId) -> Option<States> {
        let mut following = States::new();
        for &state in states {
            let moves = Some(self.moves(spec, state, input)).filter(|moves| !moves.is_empty())?;
            following.extend(moves.iter().filter(|next| next.output == output).map(|next| next.target));
        }
        following.sort_unstable();
        following.dedup();
        Some(following)
    }
}

pub(super) struct Suspect {
    pub fault: Fault,
    /// It explains a failure only by leading to a state that leaves a later input undefined.
    pub vague: bool,
    /// Where it has the device now, unless it has been sent an undefined input.
    pub now: Option<States>,
}

/// A trace, with what the specification could be in before each step and after each allowed one.
struct Observed<'a> {
    steps: &'a Trace,
    beliefs: Vec<Belief>,
}

impl Observed<'_> {
    fn failed(&self) -> bool {
        self.beliefs.len() == self.steps.len()
    }
}

/// A trace's number and a step's.
type Use = (usize, usize);

pub(super) struct Evidence<'a> {
    beliefs: Beliefs,
    /// The failed ones first, and of those the shortest.
    traces: Vec<Observed<'a>>,
    failures: usize,
    work: usize,
}

impl<'a> Evidence<'a> {
    pub fn new(spec: Arc<Machine>, start: &[StateId], traces: impl Iterator<Item = &'a Trace>) -> Self {
        let mut beliefs = Beliefs::new(spec);
        let start = beliefs.of(start);
        let observe = |steps: &'a Trace| {
            let later = steps.iter().scan(start, |belief, &(input, output)| {
                *belief = beliefs.after(*belief, input, output)?;
                Some(*belief)
            });
            Observed { steps, beliefs: [start].into_iter().chain(later).collect() }
        };
        let mut traces: Vec<_> = traces.map(observe).filter(|trace| trace.beliefs.len() >= trace.steps.len()).collect();
        traces.sort_by_key(|trace| (!trace.failed(), trace.steps.len()));
        Self { failures: traces.iter().filter(|trace| trace.failed()).count(), beliefs, traces, work: 0 }
    }

    /// The faults that explain every trace, nearest the failure first, and whether all were tried.
    pub fn suspects(mut self) -> (Vec<Suspect>, bool) {
        let mut uses: IndexMap<(StateId, InputId), Vec<Use>, FxBuildHasher> = IndexMap::default();
        for (number, trace) in self.traces.iter().enumerate().filter(|_| self.failures > 0) {
            for (at, (&belief, &(input, _))) in trace.beliefs.iter().zip(trace.steps).enumerate() {
                for &state in self.beliefs.members(belief) {
                    match uses.get_mut(&(state, input)) {
                        Some(known) => known.push((number, at)),
                        None if number == 0 => drop(uses.insert((state, input), vec![(number, at)])),
                        None => {}
                    }
                }
            }
        }
        uses.sort_by_cached_key(|_, uses| std::cmp::Reverse(uses.iter().rfind(|used| used.0 == 0).copied()));

        let (spec, mut suspects) = (self.beliefs.spec().clone(), Vec::new());
        for (&(state, input), uses) in &uses {
            for output in self.outputs_seen(uses) {
                let faults = spec.states().ids().map(|target| Fault { state, input, taken: Move { output, target } });
                suspects.extend(faults.filter_map(|fault| self.explain(fault, uses)));
                if self.work > MAX_WORK || suspects.len() > MAX_SUSPECTS {
                    return (suspects, false);
                }
            }
        }
        (suspects, true)
    }

    /// The outputs of a cell's possible uses in the first failure, up to the first that is certain.
    fn outputs_seen(&self, uses: &[Use]) -> Vec<OutputId> {
        let (trace, mut outputs) = (&self.traces[0], Vec::new());
        for &(_, at) in uses.iter().take_while(|used| used.0 == 0) {
            outputs.extend(Some(trace.steps[at].1).filter(|output| !outputs.contains(output)));
            if self.beliefs.members(trace.beliefs[at]).len() == 1 {
                break;
            }
        }
        outputs
    }

    fn explain(&mut self, fault: Fault, mut uses: &[Use]) -> Option<Suspect> {
        let (mut suspect, mut explained) = (Suspect { fault, vague: false, now: None }, 0);
        while let Some(&(number, mut at)) = uses.first() {
            let trace = &self.traces[number];
            if explained < number.min(self.failures) || self.work > MAX_WORK {
                return None;
            }
            let nominal = |at: usize| trace.beliefs.get(at).map(|&belief| self.beliefs.members(belief));
            let mut states = nominal(at).map(States::from_slice);
            while let Some((before, &(input, output))) = states.as_ref().zip(trace.steps.get(at)) {
                states = fault.after(self.beliefs.spec(), before, input, output);
                (at, self.work) = (at + 1, self.work + 1);
                match states.as_deref() {
                    Some([]) => return None,
                    None => (at, suspect.vague) = (trace.steps.len(), suspect.vague || trace.failed()),
                    agreed if agreed == nominal(at) => break,
                    Some(_) => {}
                }
            }
            if trace.failed() && at == trace.steps.len() {
                (explained, suspect.now) = (explained + 1, states);
            }
            uses = &uses[uses.iter().take_while(|&&used| used < (number, at)).count()..];
        }
        (explained == self.failures).then_some(suspect)
    }
}
