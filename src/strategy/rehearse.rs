//! Runs a strategy against a machine in memory.

use super::{Action, Guarantee, Oracle, Strategy};
use crate::model::{InputId, Machine, OutputId, StateId, Trace};

/// All that a rehearsal saw.
#[derive(Clone, Debug)]
pub struct Rehearsal {
    /// One for each start, in the specification's ids. A wrong output ends the last, as [`OutputId::UNLISTED`].
    pub traces: Vec<Trace>,
    pub failed: bool,
    pub guarantee: Guarantee,
}

impl Rehearsal {
    /// Inputs, and one reset for each trace.
    pub fn size(&self) -> usize {
        self.traces.iter().map(|trace| trace.len() + 1).sum()
    }
}

/// Runs `strategy` up to the first wrong output of `device`, which starts in its first initial state and picks among
/// its moves with a fixed seed. Inputs and outputs are matched by name.
///
/// # Panics
/// If the strategy breaks its contract, or `device` does not define an input.
pub fn rehearse(strategy: &mut dyn Strategy, oracle: Oracle, device: &Machine) -> Rehearsal {
    let rng = fastrand::Rng::with_seed(0);
    let mut stage = Stage { oracle, device, state: device.initial()[0], traces: vec![Trace::new()], rng };
    let failed = stage.play(strategy).is_none();
    stage.traces.retain(|trace| !trace.is_empty());
    Rehearsal { traces: stage.traces, failed, guarantee: strategy.guarantee() }
}

struct Stage<'a> {
    oracle: Oracle,
    device: &'a Machine,
    state: StateId,
    traces: Vec<Trace>,
    rng: fastrand::Rng,
}

impl Stage<'_> {
    fn play(&mut self, strategy: &mut dyn Strategy) -> Option<()> {
        loop {
            match strategy.next(&self.oracle) {
                Action::Send(input) => {
                    assert_eq!(self.oracle.defines(input), Ok(true), "the strategy sent an undefined input");
                    strategy.observe(self.send(input)?);
                }
                Action::Reset => self.reset(),
                Action::Test(word) => {
                    self.reset();
                    for input in word {
                        if self.oracle.defines(input) != Ok(true) {
                            break;
                        }
                        self.send(input)?;
                    }
                    strategy.tested(self.traces.last()?);
                }
                Action::Collect => {}
                Action::Done => return Some(()),
            }
        }
    }

    fn reset(&mut self) {
        self.oracle.reset();
        self.state = self.device.initial()[0];
        self.traces.push(Trace::new());
    }

    fn send(&mut self, input: InputId) -> Option<OutputId> {
        let known = self.device.inputs().find(&self.oracle.behaviour().input_name(input));
        let moves = known.map(|input| self.device.moves(self.state, input)).unwrap_or_default();
        let taken = self.rng.choice(moves).expect("the device defines the input");
        self.state = taken.target;
        let accepted = self.oracle.step(input, self.device.outputs().name(taken.output)).ok().flatten();
        self.traces.last_mut()?.push((input, accepted.unwrap_or(OutputId::UNLISTED)));
        accepted
    }
}
