//! What the two kinds of network have in common: a step is a series of moves by single components.

use smallvec::SmallVec;

use super::{Component, States};
use crate::model::{InputId, Names, OutputId, StateId};

/// Messages or signal values, in numbers that only the [`Coupling`] interprets.
pub type Codes = SmallVec<[u32; 8]>;

/// The value of a signal that has none yet. In an emission, it leaves the signal alone.
pub const UNKNOWN: u32 = u32::MAX;

/// A network in the middle of a step.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Flight {
    pub states: States,
    /// What is on the wires.
    pub wires: Codes,
    /// What has come out so far.
    pub said: Codes,
}

impl Flight {
    /// What has come out meanwhile has no effect on what happens next.
    pub fn repeats(&self, earlier: &Self) -> bool {
        self.wires == earlier.wires && self.states == earlier.states
    }
}

/// What can happen next in a [`Flight`].
pub enum Turn {
    /// The step is over.
    Rest,
    /// Any one of these components takes its input. The one that has waited longest is first.
    Take(SmallVec<[(usize, InputId); 2]>),
    /// A signal that does not depend on the missing ones takes one of its possible values.
    Foresee(Vec<Flight>),
    /// This component's input, as far as it is known, is none that it defines.
    Undefined(usize),
    /// These components each wait for another's output.
    Loop(Vec<usize>),
}

/// Why a component's move does not go through.
pub enum Refusal {
    /// It disagrees with a value that was foreseen, so it belongs to another branch.
    Contradiction,
    /// This component's queue is full.
    Overflow(usize),
}

/// The answers that a faulty copy of one component may give.
pub struct Answers {
    /// What each answer puts on the wires.
    pub emissions: Vec<Codes>,
    /// The answer that each of the component's outputs is.
    pub of_output: Vec<u32>,
}

pub trait Coupling: Send + Sync {
    fn inputs(&self) -> &Names<InputId>;

    fn output_text(&self, said: &[u32]) -> String;

    fn launch(&self, states: &[StateId], input: InputId) -> Flight;

    /// Nothing is foreseen of the `opaque` component.
    fn turn(&self, components: &[Component], flight: &Flight, opaque: Option<usize>) -> Turn;

    /// What an output of a component puts on the wires.
    fn emission(&self, component: usize, output: OutputId) -> &[u32];

    /// Takes the component's input off the wires, and puts `emission` on.
    fn emit(&self, flight: &mut Flight, component: usize, emission: &[u32]) -> Result<(), Refusal>;

    /// Puts signal values on the wires ahead of the component's move.
    fn show(&self, _flight: &mut Flight, _component: usize, _emission: &[u32]) {}

    /// For a component that does not define its input: that input as text, unless it is the environment's doing.
    fn unexpected(&self, components: &[Component], flight: &Flight, component: usize, first: bool) -> Option<String>;

    /// Makes flights equal that differ only in who has waited longest.
    fn forget_order(&self, _flight: &mut Flight) {}

    fn answers(&self, component: usize) -> Answers;
}

impl Answers {
    /// The emissions of a component's outputs, and `others`, without repeats.
    pub fn among(outputs: &[Codes], others: impl IntoIterator<Item = Codes>) -> Self {
        let mut emissions = indexmap::IndexSet::<Codes, rustc_hash::FxBuildHasher>::default();
        let of_output = outputs.iter().map(|emission| emissions.insert_full(emission.clone()).0 as u32).collect();
        emissions.extend(others);
        Self { emissions: emissions.into_iter().collect(), of_output }
    }

    /// The same answers, as far as they show on the `kept` ports.
    pub fn on_ports(&self, kept: impl Fn(usize) -> bool) -> Self {
        let project = |emission: &Codes| -> Codes {
            emission.iter().enumerate().map(|(port, &value)| if kept(port) { value } else { UNKNOWN }).collect()
        };
        let outputs: Vec<Codes> = self.of_output.iter().map(|&at| project(&self.emissions[at as usize])).collect();
        Self::among(&outputs, self.emissions.iter().map(project))
    }
}
