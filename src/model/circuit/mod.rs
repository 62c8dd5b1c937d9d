//! Hardware as a specification: state tables over cubes, and netlists.
//!
//! In both, an input's id is its bit vector, with the first bit as the most significant.

mod cube;
mod netlist;
mod outputs;
mod representatives;
mod simulator;
mod table;
mod tabulate;
#[cfg(test)]
pub(crate) mod tests;
mod wiring;

use std::sync::Arc;

pub use cube::{Cube, MAX_CUBE_BITS};
pub use netlist::{Function, Logic, Netlist};
pub use simulator::{LANES, Simulator};
pub use table::{CubeTable, Row};
pub use wiring::{Wiring, WiringError};

use super::{InputId, Machine, Spec, UnfoldError};

/// The widest input vector, which must fit an [`InputId`].
pub const MAX_INPUT_BITS: usize = 32;

/// The most transitions that are spelled out vector by vector.
const MAX_EXPANDED: usize = 1 << 23;

impl Spec {
    /// Like [`Spec::machine`], but a state table over cubes gets every input vector and only plain outputs.
    /// This is the table to compare with another, or to write down.
    pub fn exact_machine(&self) -> Result<Arc<Machine>, UnfoldError> {
        match self.behaviour().downcast::<CubeTable>() {
            Some(table) => table.expanded().map(Arc::new),
            None => self.machine().cloned(),
        }
    }
}

fn vector_name(input: InputId, bits: usize) -> String {
    format!("{:0bits$b}", input.0)
}

fn find_vector(name: &str, bits: usize) -> Option<InputId> {
    Cube::parse_vector(name, bits).map(|vector| InputId(vector as u32))
}
