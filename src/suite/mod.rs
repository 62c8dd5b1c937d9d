//! Strategies that test a system, each with the guarantee that it earns. No I/O.

pub mod adaptive;
pub mod complete;
pub mod component;
pub mod diagnosis;
pub mod faults;
pub mod open_outputs;
pub mod replay;
mod request;
pub mod score;
mod select;
pub mod sequence;
pub mod stuck_at;
pub mod walk;

pub use request::{Bound, PlanError};
pub use select::{Faults, Planned, Request, Start, plan};
