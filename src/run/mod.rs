//! Runs strategies against live systems.

mod device;
mod plan;
pub mod scenario;
mod transcript;

pub use device::{CLOSED, Device, DeviceError, QUIET, Reply, Rig};
pub use plan::{Deviation, Plan, Slice, Walk};
pub use transcript::{Direction, Transcript, WireLine};
