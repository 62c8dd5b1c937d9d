//! Runs a suite on seeded faulty copies of a specification.

use fastrand::Rng;
use serde::Serialize;

use super::departure::Beliefs;
use super::{Options, Survivor};
use crate::model::{InputId, Machine, StateId, Trace, random};

/// The steps spent on mutants where the caller names no number of them.
const USUAL_WORK: usize = 200_000_000;

/// Of the mutants that do not conform.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub faulty: usize,
    pub exposed: usize,
}

pub(super) struct Bench<'a> {
    spec: &'a Machine,
    tests: &'a [Vec<InputId>],
    options: Options,
    beliefs: Beliefs<'a>,
    rng: Rng,
}

impl<'a> Bench<'a> {
    pub fn new(spec: &'a Machine, tests: &'a [Vec<InputId>], options: Options) -> Self {
        let (beliefs, rng) = (Beliefs::from(spec, spec.initial().to_vec()), Rng::with_seed(options.seed));
        Self { spec, tests, options, beliefs, rng }
    }

    /// Also gives the survivor with the fewest states. Each mutant has one changed transition, behind a chain of copied
    /// states. There are none if the specification itself exceeds `max_states`.
    pub fn try_mutants(&mut self, max_states: usize) -> (Tally, Option<Survivor>) {
        let (mut tally, mut smallest) = (Tally::default(), None::<Survivor>);
        let extra = max_states.checked_sub(self.spec.states().len());
        let Some(extra) = extra.filter(|_| self.spec.transition_count() > 0) else { return (tally, None) };
        let work_of_one = self.tests.iter().map(Vec::len).sum::<usize>() + 20 * self.spec.transition_count();
        for _ in 0..self.options.mutants.unwrap_or((USUAL_WORK / work_of_one).clamp(20, 1000)) {
            let right = random::implementation(&mut self.rng, self.spec);
            let chain = self.rng.usize(..=extra.min(16));
            let machine = random::mutant(&mut self.rng, &right, chain);
            let Some((state, belief)) = self.pass(&machine) else {
                tally = Tally { faulty: tally.faulty + 1, exposed: tally.exposed + 1 };
                continue;
            };
            if let Some(wrong) = self.beliefs.departure((state, belief), |at, input| machine.step(at, input), &mut 0) {
                tally.faulty += 1;
                if smallest.as_ref().is_none_or(|other| machine.states().len() < other.machine.states().len()) {
                    smallest = Some(Survivor { machine, exposed_by: wrong.inputs });
                }
            }
        }
        (tally, smallest)
    }

    /// What one device answers that takes only the specification's own moves.
    pub fn sample_traces(&mut self) -> Vec<Trace> {
        let device = random::implementation(&mut self.rng, self.spec);
        let mut traces = vec![Trace::new(); self.tests.len()];
        for (test, trace) in self.tests.iter().zip(&mut traces) {
            self.run(&device, test, Some(trace));
        }
        traces
    }

    /// If `device` passes: the state and the belief from which its conformance is judged.
    fn pass(&mut self, device: &Machine) -> Option<(StateId, usize)> {
        let start = (device.initial()[0], Beliefs::START);
        let end = self.tests.iter().try_fold(start, |_, test| self.run(device, test, None))?;
        Some(if self.options.has_reset { start } else { end })
    }

    /// Where the test ends, unless an answer is wrong.
    fn run(&mut self, device: &Machine, test: &[InputId], mut trace: Option<&mut Trace>) -> Option<(StateId, usize)> {
        let (mut state, mut belief) = (device.initial()[0], Beliefs::START);
        for &input in test {
            let (answers, taken) = (self.beliefs.answers(belief, input), device.step(state, input)?);
            if answers.is_empty() {
                break;
            }
            (state, belief) = (taken.target, answers.iter().find(|(output, _)| *output == taken.output)?.1);
            trace.iter_mut().for_each(|trace| trace.push((input, taken.output)));
        }
        Some((state, belief))
    }
}
