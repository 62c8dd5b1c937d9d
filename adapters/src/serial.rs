//! A serial port, or a pseudo-terminal that stands in for one.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

pub use serial2_tokio::{FlowControl, Parity, StopBits};
use serial2_tokio::{SerialPort, Settings};
use tokio::time::timeout;

use crate::{Adapter, Link, async_trait};

/// Old bytes are taken to be over after this much silence. A USB bridge holds bytes back for up to 16 ms.
const DRAINED: Duration = Duration::from_millis(25);
/// A device that never falls silent is left for the caller to judge.
const LONGEST_DRAIN: Duration = Duration::from_millis(250);

/// The line's settings. Characters have eight bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SerialSettings {
    pub baud: u32,
    pub parity: Parity,
    pub stop_bits: StopBits,
    pub flow_control: FlowControl,
}

impl Default for SerialSettings {
    fn default() -> Self {
        Self { baud: 115_200, parity: Parity::None, stop_bits: StopBits::One, flow_control: FlowControl::None }
    }
}

/// Opens the port in raw mode, and discards what an earlier user left unread.
#[derive(Clone, Debug)]
pub struct Serial {
    path: PathBuf,
    settings: SerialSettings,
}

impl Serial {
    pub fn new(path: impl Into<PathBuf>, settings: SerialSettings) -> Self {
        Self { path: path.into(), settings }
    }

    fn configure(&self, mut line: Settings) -> io::Result<Settings> {
        line.set_raw();
        line.set_baud_rate(self.settings.baud)?;
        line.set_stop_bits(self.settings.stop_bits);
        line.set_flow_control(self.settings.flow_control);
        // A pseudo-terminal carries whole bytes, and Linux refuses to give it parity.
        if !self.path.canonicalize()?.starts_with("/dev/pts") {
            line.set_parity(self.settings.parity);
        }
        Ok(line)
    }
}

#[async_trait]
impl Adapter for Serial {
    fn name(&self) -> String {
        self.path.display().to_string()
    }

    async fn open(&self) -> io::Result<Link> {
        let port = SerialPort::open(&self.path, |line| self.configure(line))?;
        port.discard_input_buffer()?;
        let drain = async { while let Ok(Ok(1..)) = timeout(DRAINED, port.read(&mut [0; 1024])).await {} };
        let _ = timeout(LONGEST_DRAIN, drain).await;
        let control = port.try_clone()?;
        Ok(Link::new(port).with_dtr(move |asserted| control.set_dtr(asserted)))
    }
}
