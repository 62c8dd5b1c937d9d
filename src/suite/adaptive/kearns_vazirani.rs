//! Learns a device whose choices depend on more than the specification's state (Kearns and Vazirani).
//!
//! Each learned state is a copy of a state of the specification's observable form, its *label*. A transition's label
//! follows from its output, so nothing is asked until a label has several copies; a discrimination tree for each label
//! then picks the copy. A counterexample is cut down by binary search to one transition (Rivest and Schapire), whose
//! output is put right or whose target is split. Copies differ in an observed answer, so a device of m states leads to
//! at most m for each label. Each hypothesis conforms, and defines just what the specification defines.
//!
//! A complete specification that is not observable can have far more labels than the device has states. There all
//! states share one label, and the caller checks that the hypothesis conforms.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::beliefs::{Belief, Beliefs, Word};
use super::teacher::{Stop, Teacher, inputs_of};
use crate::model::{Builder, InputId, Machine, Move, OriginId, OutputId, StateId, Trace, Transition};

struct State {
    access: Word,
    label: Belief,
    /// Its place in its label's discrimination tree.
    leaf: usize,
}

enum Sieve {
    Leaf(StateId),
    Fork { suffix: Word, branches: Vec<(Trace, usize)> },
}

pub(super) struct Learner {
    beliefs: Beliefs,
    labelled: bool,
    limit: usize,
    states: Vec<State>,
    cells: Vec<Option<Move>>,
    /// The cells that are to be filled, or filled anew.
    open: Vec<(StateId, InputId)>,
    sieves: Vec<Sieve>,
    roots: FxHashMap<Belief, usize>,
}

impl Learner {
    /// It gives up on a device that is several times larger than both `spec` and `bound`.
    pub fn new(spec: Arc<Machine>, bound: usize) -> Self {
        let observable = spec.is_observable() && spec.initial().len() == 1;
        let labelled = observable || !spec.is_complete();
        let labels_per_state = if labelled && !observable { 16 } else { 1 };
        let limit = (bound.max(spec.states().len()).saturating_add(16)).saturating_mul(4 * labels_per_state);
        let mut beliefs = Beliefs::new(spec);
        let label = beliefs.initial();
        let (states, cells, open, sieves, roots) = Default::default();
        let mut learner = Self { beliefs, labelled, limit, states, cells, open, sieves, roots };
        learner.add_state(Word::new(), label);
        learner.roots.insert(label, 0);
        learner
    }

    fn cell(&self, state: StateId, input: InputId) -> usize {
        state.index() * self.beliefs.spec().inputs().len() + input.index()
    }

    fn step(&self, state: StateId, input: InputId) -> Option<Move> {
        self.cells[self.cell(state, input)]
    }

    fn add_state(&mut self, access: Word, label: Belief) -> StateId {
        let state = StateId::new(self.states.len());
        self.states.push(State { access, label, leaf: self.sieves.len() });
        self.sieves.push(Sieve::Leaf(state));
        self.cells.resize(self.cells.len() + self.beliefs.spec().inputs().len(), None);
        self.open.extend(self.beliefs.defined(label).map(|input| (state, input)));
        state
    }

    fn label_after(&mut self, state: StateId, input: InputId, output: OutputId) -> Belief {
        let label = self.states[state.index()].label;
        if self.labelled { self.beliefs.follow(label, input, output) } else { label }
    }

    /// The answers to `suffix` after `prefix`.
    async fn probe(teacher: &mut impl Teacher, prefix: &[InputId], suffix: &[InputId]) -> Result<Trace, Stop> {
        let mut trace = teacher.ask(&[prefix, suffix].concat()).await?;
        if trace.len() < prefix.len() { Err(teacher.erratic()) } else { Ok(trace.split_off(prefix.len())) }
    }

    /// Fills the open cells, in the order in which they opened, so that access words stay short.
    async fn close(&mut self, teacher: &mut impl Teacher) -> Result<(), Stop> {
        while !self.open.is_empty() {
            for (state, input) in std::mem::take(&mut self.open) {
                let next = match self.guess(teacher, state, input) {
                    Some(next) => next,
                    None => self.sift(teacher, state, input).await?,
                };
                let cell = self.cell(state, input);
                self.cells[cell] = Some(next);
                if self.states.len() > self.limit {
                    return Err(Stop::Unpredictable(format!(
                        "The device's choices need more than {} states to explain, far more than were assumed.",
                        self.limit
                    )));
                }
            }
        }
        Ok(())
    }

    /// The likely move of a new cell, where its target's label has just one copy.
    fn guess(&mut self, teacher: &impl Teacher, state: StateId, input: InputId) -> Option<Move> {
        let label = Some(self.states[state.index()].label).filter(|_| self.labelled)?;
        let output = match self.beliefs.answers(label, input)[..] {
            _ if self.step(state, input).is_some() => return None,
            [only] => only,
            ref several => teacher.habit(self.beliefs.members(label)[0], input).filter(|o| several.contains(o))?,
        };
        let label = self.label_after(state, input, output);
        match self.sieves[*self.roots.get(&label)?] {
            Sieve::Leaf(target) => Some(Move { output, target }),
            Sieve::Fork { .. } => None,
        }
    }

    /// Asks for a cell's output, and finds or makes the copy that it leads to.
    async fn sift(&mut self, teacher: &mut impl Teacher, state: StateId, input: InputId) -> Result<Move, Stop> {
        let mut access = self.states[state.index()].access.clone();
        let answered = Self::probe(teacher, &access, &[input]).await?;
        let allowed = self.beliefs.answers(self.states[state.index()].label, input);
        let output = answered.first().map(|step| step.1).filter(|output| !self.labelled || allowed.contains(output));
        let output = output.ok_or_else(|| teacher.erratic())?;
        access.push(input);
        let label = self.label_after(state, input, output);
        let fresh = self.sieves.len();
        let mut at = *self.roots.entry(label).or_insert(fresh);
        while let Some(sieve) = self.sieves.get_mut(at) {
            match sieve {
                Sieve::Leaf(target) => return Ok(Move { output, target: *target }),
                Sieve::Fork { suffix, branches } => {
                    let seen = Self::probe(teacher, &access, suffix).await?;
                    at = branches.iter().find(|branch| branch.0 == seen).map_or(fresh, |branch| branch.1);
                    branches.extend((at == fresh).then_some((seen, fresh)));
                }
            }
        }
        Ok(Move { output, target: self.add_state(access, label) })
    }

    pub async fn hypothesis(&mut self, teacher: &mut impl Teacher) -> Result<Machine, Stop> {
        self.close(teacher).await?;
        let mut builder = Builder::like(self.beliefs.spec());
        for state in &self.states {
            let source = builder.add_state(&self.beliefs.name(state.label));
            for input in self.beliefs.spec().inputs().ids() {
                let Some(Move { output, target }) = self.step(source, input) else { continue };
                builder.transitions.push(Transition { source, input, output, target, origin: OriginId::NONE });
            }
        }
        Ok(builder.build())
    }

    /// The states that the hypothesis passes, for as long as it answers as `trace` does.
    fn agreeing(&self, start: StateId, trace: &[(InputId, OutputId)]) -> Vec<StateId> {
        let mut states = vec![start];
        for &(input, output) in trace {
            let Some(next) = self.step(states[states.len() - 1], input).filter(|next| next.output == output) else {
                break;
            };
            states.push(next.target);
        }
        states
    }

    /// Changes the hypothesis until it gives `trace`, which the device gave.
    pub async fn refine(&mut self, teacher: &mut impl Teacher, trace: &Trace) -> Result<(), Stop> {
        loop {
            self.close(teacher).await?;
            let states = self.agreeing(StateId(0), trace);
            if states.len() > trace.len() {
                return Ok(());
            }
            self.mend(teacher, &states, &inputs_of(&trace[..states.len()])).await?;
        }
    }

    /// The hypothesis passes `states` on `word`, and is wrong about its last output. Somewhere the rest of the word
    /// goes wrong from one state's own access word, and right from the next state's. The search starts at the end,
    /// because a late place gives a short suffix.
    async fn mend(&mut self, teacher: &mut impl Teacher, states: &[StateId], word: &[InputId]) -> Result<(), Stop> {
        let (mut wrong, mut right, mut stride) = (None, word.len(), 1);
        let (at, seen) = loop {
            let at = match wrong.take_if(|(at, _)| *at + 1 == right) {
                Some(found) => break found,
                None if right == 0 => return Err(teacher.erratic()),
                None => wrong.as_ref().map_or(right.saturating_sub(stride), |(at, _): &(usize, _)| (at + right) / 2),
            };
            let mut seen = Self::probe(teacher, &self.states[states[at].index()].access, &word[at..]).await?;
            let agreed = self.agreeing(states[at], &seen).len();
            if agreed > seen.len() {
                (right, stride) = (at, stride * 2);
            } else {
                seen.truncate(agreed);
                wrong = Some((at, seen));
            }
        };

        let (source, input) = (states[at], word[at]);
        let before = self.step(source, input);
        if seen.len() > 1 {
            let (target, suffix) = (states[at + 1], inputs_of(&seen[1..]));
            let own = Self::probe(teacher, &self.states[target.index()].access, &suffix).await?;
            let leaf = self.sieves.len();
            self.sieves.push(Sieve::Leaf(target));
            let fork = std::mem::replace(&mut self.states[target.index()].leaf, leaf);
            self.sieves[fork] = Sieve::Fork { suffix, branches: vec![(own, leaf)] };
            let width = self.beliefs.spec().inputs().len();
            let entering = self.cells.iter().enumerate().filter(|(_, next)| next.is_some_and(|n| n.target == target));
            self.open.extend(entering.map(|(cell, _)| (StateId::new(cell / width), InputId::new(cell % width))));
        }
        let (after, cell) = (self.sift(teacher, source, input).await?, self.cell(source, input));
        self.cells[cell] = Some(after);
        if before == Some(after) { Err(teacher.erratic()) } else { Ok(()) }
    }
}
