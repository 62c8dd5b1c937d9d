//! What a caller may set instead of a scenario, or over it.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use gedanken_adapters::Adapter;

use super::{FlowControl, LineEnding, Parity, Reset, StopBits, Tap};
use crate::source::InputError;

/// The longest wait for a reply, unless a scenario or an option sets another.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(2);

/// A device that is already there.
#[derive(Clone)]
pub enum Target {
    /// A command line.
    Process(String),
    /// `HOST:PORT`.
    Tcp(String),
    /// `HOST:PORT`.
    Tls(String),
    /// A path.
    Serial(String),
    /// An adapter of the caller's own. By default each reset opens a new link.
    Adapter(Arc<dyn Adapter>),
}

/// Each setting that is given wins over the scenario's.
#[derive(Clone, Default)]
pub struct Options {
    /// With a target, the scenario's `system` is neither prepared nor started.
    pub target: Option<Target>,
    pub ca_file: Option<PathBuf>,
    pub baud: Option<NonZeroU32>,
    pub parity: Option<Parity>,
    pub stop_bits: Option<StopBits>,
    pub flow_control: Option<FlowControl>,
    pub line_ending: Option<LineEnding>,
    pub reset: Option<Reset>,
    /// For inputs that have no timeout of their own.
    pub timeout: Option<Duration>,
    /// How long to go on listening after a reply that ends at a count, a prompt or a last line.
    pub quiet: Option<Duration>,
    pub tap: Option<Tap>,
}

/// A scenario and the options make no rig.
#[derive(Clone, Debug, thiserror::Error)]
pub enum SetupError {
    #[error(transparent)]
    Scenario(#[from] InputError),
    #[error("{0}")]
    Options(String),
}
