//! What the executor needs of a system under test: inputs and outputs as text, and a reset.

use std::time::Duration;

use async_trait::async_trait;

use super::Transcript;

/// The output for silence until the timeout.
pub const QUIET: &str = "quiet";
/// The output for the end of the stream.
pub const CLOSED: &str = "closed";

/// The harness or the connection failed, so the device was not judged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct DeviceError(pub String);

/// What came of one step. The executor hands it over with `output` empty and `timed_out` false.
#[derive(Debug, Default)]
pub struct Reply {
    /// In the specification's terms, with secrets masked.
    pub output: String,
    /// The step ended because time ran out, so the real answer may still be on its way.
    pub timed_out: bool,
    /// The device appends what crossed the wire, with secrets masked.
    pub wire: Transcript,
}

/// One session with a system under test. Every call ends within a timeout of the device's own.
#[async_trait]
pub trait Device: Send {
    /// Sends an input, given by its name and parameters, and reads the whole reply.
    async fn step(&mut self, input: &str, reply: &mut Reply) -> Result<(), DeviceError>;

    /// Sends nothing for `period`. The output is all that arrives in that time.
    async fn listen(&mut self, period: Duration, reply: &mut Reply) -> Result<(), DeviceError>;

    /// Returns to the initial state, with no reply from before still to come; or fails if that cannot be ensured.
    async fn reset(&mut self) -> Result<(), DeviceError>;

    /// No input follows. Fails if the device has more to say than the replies that were judged.
    async fn finish(&mut self) -> Result<(), DeviceError> {
        Ok(())
    }

    /// Ends the session politely. A device that is only dropped must leave no process behind either.
    async fn close(&mut self) {}
}

/// A system under test, and the way to reach it.
#[async_trait]
pub trait Rig: Send + Sync {
    /// Opens a session in the initial state; with no reset, in whatever state the system is.
    /// The first call starts the system. Sessions with different `seat` numbers do not disturb each other.
    async fn open(&self, seat: usize) -> Result<Box<dyn Device>, DeviceError>;

    fn can_reset(&self) -> bool;

    /// How many sessions can be open at once.
    fn seats(&self) -> usize {
        1
    }

    /// Whether a step is a function call, and so may be quicker than the planning that would save it.
    fn is_in_process(&self) -> bool {
        false
    }

    /// The specification has timeouts, so a line after the last reply of a test need not be a fault.
    fn expect_timeouts(&self) {}

    /// The system has died or stalled as a whole, if it has. Asked after a wrong answer or an error.
    async fn outage(&self) -> Option<String> {
        None
    }

    /// The end of the system's own log, with secrets masked.
    fn log(&self) -> Option<String> {
        None
    }

    /// Stops all that the rig started.
    async fn stop(&self) {}
}
