//! The largest permissible behaviour of a component: all that it could do without the outside noticing.
//!
//! This is a subset construction. After a trace of the component, the set holds each question that the context may be
//! about to ask, with what the right network does in that step. An answer is allowed if no member then gives a wrong
//! output before its next question, and an input that no member asks is undefined. A state in which some input has no
//! allowed answer cannot be served, so answers that lead to it go too. A machine that never livelocks can replace the
//! component exactly if it conforms to the result. There may be exponentially many sets.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Context, Step};
use crate::model::{Builder, InputId, Machine, Move, OriginId, OutputId, StateId, Transition};

const MAX_SETS: usize = 50_000;
/// In steps of the context.
const MAX_WORK: usize = 20_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freedom {
    /// The component keeps its own answers, to those words that the context sends.
    UnsentWords,
    Everything,
}

/// Sorted questions, each with the right network's move.
type Set = Vec<(u32, Move)>;

impl Context {
    /// An observable machine over the component's outputs and the context's inputs for it, unless that is too large.
    /// With a peek, only [`Freedom::UnsentWords`] is computed.
    pub fn permissible(&self, freedom: Freedom) -> Option<Machine> {
        let (component, mut work) = (self.component(), 0);
        if freedom == Freedom::Everything && self.has_peek() {
            return None;
        }
        let start = self.whole().initial()[0];
        let own = (freedom == Freedom::UnsentWords).then_some(self.parts(start).1);
        let steps = self
            .whole()
            .transitions_from(start)
            .map(|t| (self.enter(self.parts(start).0, t.input), Move { output: t.output, target: t.target }));
        let first = self.next_questions(steps.collect(), own, &mut work)?;
        let mut sets: IndexSet<(Set, Option<StateId>), FxBuildHasher> = [(first, own)].into_iter().collect();
        let (mut builder, mut demands) = (self.builder(), Vec::new());
        while let Some((set, own)) = sets.get_index(builder.states.len()).cloned() {
            let source = builder.add_state(&format!("p{}", builder.states.len()));
            builder.transitions.extend(own.and_then(|state| self.peek_of(state, source)));
            for input in component.inputs().ids() {
                let askers: Set = set.iter().copied().filter(|&(question, _)| self.asked(question) == input).collect();
                if askers.is_empty() {
                    continue;
                }
                demands.push((source, input));
                let choices: Vec<(OutputId, Option<StateId>)> = match own {
                    Some(state) => {
                        vec![component.step(state, input).map(|it| (it.output, Some(self.representative(it.target))))?]
                    }
                    None => component.outputs().ids().map(|output| (output, None)).collect(),
                };
                for (output, own) in choices {
                    let answer = self.answer_of(input, output);
                    let steps = askers.iter().map(|&(question, right)| (self.answered(question, answer), right));
                    if let Some(next) = self.next_questions(steps.collect(), own, &mut work) {
                        let target = StateId::new(sets.insert_full((next, own)).0);
                        builder.transitions.push(Transition { source, input, output, target, origin: OriginId::NONE });
                    }
                }
            }
            if sets.len() > MAX_SETS || work > MAX_WORK {
                return None;
            }
        }
        Some(without_dead_ends(builder, &demands))
    }

    /// The transitions of the component that the network takes, in the terms of [`permissible`](Self::permissible).
    pub fn used_part(&self) -> Machine {
        let (component, mut builder) = (self.component(), self.builder());
        builder.states = component.states().clone();
        builder.initial = vec![self.representative(component.initial()[0])];
        let mut used = FxHashSet::default();
        for t in self.whole().transitions() {
            self.replay(t.source, t.input, |state, input| _ = used.insert((state, input)));
        }
        for (state, input) in used {
            match self.is_peek(input) {
                true => builder.transitions.extend(self.peek_of(state, state)),
                false => builder.transitions.extend(
                    component
                        .transitions_on(state, input)
                        .map(|t| Transition { target: self.representative(t.target), ..t }),
                ),
            }
        }
        builder.build()
    }

    fn builder(&self) -> Builder {
        let mut builder = Builder::like(self.component());
        builder.signature().caveats.clear();
        if self.has_peek() {
            // No input is as long as all of them together.
            let name: String = self.component().inputs().iter().chain(["?"]).collect();
            builder.signature().inputs.intern(&name);
        }
        builder
    }

    /// The peek in `state` as a loop on `source`. One output stands for all that give the same answer.
    fn peek_of(&self, state: StateId, source: StateId) -> Option<Transition> {
        let input = self.has_peek().then(|| InputId::new(self.width() - 1))?;
        let (answer, _) = self.specified(state, input)?;
        let output = self.component().outputs().ids().find(|&output| self.answer_of(input, output) == answer)?;
        Some(Transition { source, input, output, target: source, origin: OriginId::NONE })
    }

    /// Where `steps` lead before the component is asked again, unless one goes wrong. A peek is answered as in `own`.
    fn next_questions(&self, mut steps: Vec<(Step, Move)>, own: Option<StateId>, work: &mut usize) -> Option<Set> {
        let (mut set, mut rests) = (Set::new(), FxHashSet::default());
        while let Some((step, right)) = steps.pop() {
            *work += 1;
            match step {
                Step::Ask(question) if self.is_peek(self.asked(question)) => {
                    steps.push((self.answered(question, self.specified(own?, self.asked(question))?.0), right));
                }
                Step::Ask(question) => set.push((question, right)),
                Step::Done { output, rest } if output == right.output => {
                    if rests.insert((rest, right.target)) {
                        let onward = |input| Some((self.enter(rest, input), self.whole().step(right.target, input)?));
                        steps.extend(self.whole().inputs().ids().filter_map(onward));
                    }
                }
                Step::Done { .. } | Step::Broken => return None,
            }
        }
        set.sort_unstable();
        set.dedup();
        Some(set)
    }
}

/// Drops the transitions into states that cannot answer one of their `demands`, until none is left.
fn without_dead_ends(mut builder: Builder, demands: &[(StateId, InputId)]) -> Machine {
    let mut is_dead = vec![false; builder.states.len()];
    loop {
        let answered: FxHashSet<_> = builder.transitions.iter().map(|t| (t.source, t.input)).collect();
        demands.iter().filter(|demand| !answered.contains(demand)).for_each(|(state, _)| is_dead[state.index()] = true);
        let before = builder.transitions.len();
        builder.transitions.retain(|t| !is_dead[t.target.index()]);
        if builder.transitions.len() == before {
            return builder.build().minimized();
        }
    }
}
