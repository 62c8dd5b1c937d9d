//! Runs strategies against live systems.

mod campaign;
mod device;
mod event;
mod execute;
mod in_process;
mod once;
mod outcome;
mod plan;
pub mod scenario;
mod stage;
mod transcript;

pub use campaign::{Campaign, CampaignError, Prepared};
pub use device::{CLOSED, Device, DeviceError, QUIET, Reply, Rig};
pub use event::Event;
pub use in_process::in_process;
pub use once::{Observed, block_on, run_once};
pub use outcome::*;
pub use plan::{Deviation, Plan, Slice, Walk};
pub use stage::{Mistake, named_faults};
pub use transcript::{Direction, Transcript, WireLine};
