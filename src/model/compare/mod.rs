//! Relations between two machines, whose inputs and outputs are matched by name.
//!
//! Every comparison works on the observable forms, so an input counts as defined after a trace only if every state
//! that the trace may have reached defines it.

mod difference;
mod duel;
mod observable;
mod separation;
#[cfg(test)]
mod tests;

pub use difference::{Difference, Side, equivalence, reduction};
pub use duel::{Case, Compatibility, Duels, compatibility};
pub use observable::Observable;
pub use separation::separating_word;

use super::{Builder, Machine, StateId, Transition};

/// A limit on sets or pairs of states that suits a command typed by a user: a few seconds, and under a gigabyte.
pub const DEFAULT_LIMIT: usize = 2_000_000;

/// A search stopped at its limit, so the question is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("gave up after {0} combinations of states")]
pub struct TooLarge(pub usize);

impl Machine {
    /// The same machine under the input and output ids of `reference`. Names that `reference` lacks get new ids.
    pub fn in_terms_of(&self, reference: &Machine) -> Machine {
        let mut builder = Builder::like(reference);
        let signature = builder.signature();
        signature.name.clone_from(&self.signature().name);
        signature.origins.clone_from(&self.signature().origins);
        let inputs: Vec<_> = self.inputs().iter().map(|name| signature.inputs.intern(name)).collect();
        let known = |name| reference.outputs().find(name).or_else(|| reference.find_output(name));
        let outputs: Vec<_> =
            self.outputs().iter().map(|name| known(name).unwrap_or_else(|| signature.outputs.intern(name))).collect();
        builder.states = self.states().clone();
        builder.initial = self.initial().to_vec();
        builder.transitions = self
            .transitions()
            .map(|t| Transition { input: inputs[t.input.index()], output: outputs[t.output.index()], ..t })
            .collect();
        builder.build()
    }
}

type Pair = (StateId, StateId);

/// The observable forms of two machines under the same input and output ids, which are those of `right`, extended.
struct Aligned {
    left: Machine,
    right: Machine,
}

impl Aligned {
    fn new(left: &Machine, right: &Machine, limit: usize) -> Result<Self, TooLarge> {
        let left = left.in_terms_of(right);
        let right = right.in_terms_of(&left);
        Ok(Self { left: left.observable(limit)?, right: right.observable(limit)? })
    }

    fn start(&self) -> Pair {
        (self.left.initial()[0], self.right.initial()[0])
    }
}
