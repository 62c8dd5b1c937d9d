//! Machines over dense ids, the richer forms that become them, and operations on them. No I/O.

mod behaviour;
mod builder;
pub mod circuit;
pub mod compare;
pub mod extended;
mod graph;
mod ids;
mod machine;
pub mod minimize;
pub mod network;
mod origin;
pub mod random;
pub mod reduce;
mod spec;
mod unfold;

pub use behaviour::{Behaviour, Config, ModelError, Successor, Timing};
pub use builder::{Builder, MAX_CELLS};
pub use graph::{Components, Paths};
pub use ids::{Id, InputId, Names, OriginId, OutputId, StateId};
pub use machine::{Machine, Move, OutputClasses, Signature, Transition};
pub use origin::{Origin, Suspect};
pub use spec::{MAX_UNFOLDED_STATES, Spec};
pub use unfold::{UnfoldError, unfold};

/// Inputs, each with the output that answered it.
pub type Trace = Vec<(InputId, OutputId)>;
