//! Judges anyone's tests: is there a faulty machine that passes them?

mod departure;
mod folding;
mod survivor;

pub use survivor::{Evidence, Survival, Survivor, survivor};
