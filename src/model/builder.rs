//! Collects transitions in any order, and lays them out as a [`Machine`].

use std::borrow::Cow;
use std::sync::Arc;

use super::{Machine, Move, Names, Origin, OriginId, Signature, StateId, Transition};

/// The most cells (states times inputs) that a machine may have. Readers refuse larger ones.
pub const MAX_CELLS: usize = 100_000_000;

#[derive(Clone, Debug, Default)]
pub struct Builder {
    signature: Arc<Signature>,
    pub states: Names<StateId>,
    /// If this stays empty, the first state is the initial one.
    pub initial: Vec<StateId>,
    pub transitions: Vec<Transition>,
}

impl Builder {
    pub fn new(name: &str) -> Self {
        let signature = Signature { name: name.to_owned(), ..Signature::default() };
        Self { signature: Arc::new(signature), ..Self::default() }
    }

    /// No states yet, and the inputs, outputs and origins of `machine` under the same ids.
    pub fn like(machine: &Machine) -> Self {
        Self { signature: machine.signature.clone(), ..Self::default() }
    }

    /// All of `machine` under the same ids, to be changed.
    pub fn copy_of(machine: &Machine) -> Self {
        Self {
            signature: machine.signature.clone(),
            states: machine.states.clone(),
            initial: machine.initial.clone(),
            transitions: machine.transitions().collect(),
        }
    }

    pub fn signature(&mut self) -> &mut Signature {
        Arc::make_mut(&mut self.signature)
    }

    pub fn add_origin(&mut self, origin: Origin) -> OriginId {
        let origins = &mut self.signature().origins;
        origins.push(origin);
        OriginId::new(origins.len() - 1)
    }

    /// Adds a state that is always new: a name that is taken gets the state's number after it.
    pub fn add_state(&mut self, name: &str) -> StateId {
        let id = StateId::new(self.states.len());
        let mut name = Cow::Borrowed(name);
        while self.states.intern(&name) != id {
            name = format!("{name}#{}", id.0).into();
        }
        id
    }

    /// Adds a transition, and whichever of its names are new.
    pub fn add(&mut self, source: &str, input: &str, output: &str, target: &str, origin: OriginId) {
        let (source, target) = (self.states.intern(source), self.states.intern(target));
        let signature = self.signature();
        let (input, output) = (signature.inputs.intern(input), signature.outputs.intern(output));
        self.transitions.push(Transition { source, input, output, target, origin });
    }

    /// The size of the table that [`build`](Self::build) would make; compare it with [`MAX_CELLS`].
    pub fn cells(&self) -> usize {
        self.states.len().saturating_mul(self.signature.inputs.len())
    }

    /// Equal transitions become one, with the first origin. There must be at least one state.
    pub fn build(self) -> Machine {
        assert!(!self.states.is_empty(), "a machine needs a state");
        let (width, cells) = (self.signature.inputs.len(), self.cells());
        let Self { signature, states, initial, mut transitions } = self;
        let key = |t: &Transition| (t.source, t.input, t.output, t.target);
        transitions.sort_unstable_by_key(|t| (key(t), t.origin));
        transitions.dedup_by_key(|t| key(t));

        let mut starts = vec![0u32; cells + 1];
        for t in &transitions {
            starts[t.source.index() * width + t.input.index() + 1] += 1;
        }
        for cell in 0..cells {
            starts[cell + 1] += starts[cell];
        }
        let moves = transitions.iter().map(|t| Move { output: t.output, target: t.target }).collect();
        let move_origins = transitions.iter().map(|t| t.origin).collect();
        let machine = Machine { signature, states, initial: vec![StateId(0)], width, starts, moves, move_origins };
        if initial.is_empty() { machine } else { machine.starting_in(&initial) }
    }
}

impl Machine {
    /// A machine from `(source, input, output, target)` rows, which starts in the first source.
    ///
    /// ```
    /// let switch = gedanken::model::Machine::from_rows("switch", [
    ///     ("off", "press", "click", "on"),
    ///     ("on", "press", "clack", "off"),
    /// ]);
    /// assert!(switch.is_deterministic() && switch.is_complete());
    /// ```
    pub fn from_rows<'a>(name: &str, rows: impl IntoIterator<Item = (&'a str, &'a str, &'a str, &'a str)>) -> Self {
        let mut builder = Builder::new(name);
        for (source, input, output, target) in rows {
            builder.add(source, input, output, target, OriginId::NONE);
        }
        builder.build()
    }
}
