//! Byte transports to a system under test: TCP, TLS, process pipes and serial lines.
//!
//! An [`Adapter`] opens a [`Link`], a stream of bytes in both directions. A [`Channel`] cuts that stream into frames
//! of bounded size. Nothing here waits with a timeout of its own: the caller knows how long an answer may take.

mod channel;
mod child;
mod framing;
mod link;
mod log;
mod pipes;
mod process;
mod reaper;
mod serial;
mod tcp;
mod tls;

use std::io;

pub use async_trait::async_trait;
pub use channel::Channel;
pub use child::{Child, Program};
pub use framing::{Framing, Length, LineEnding, MAX_FRAME_BYTES};
pub use link::Link;
pub use log::Log;
pub use process::Process;
pub use serial::{FlowControl, Parity, Serial, SerialSettings, StopBits};
pub use tcp::Tcp;
pub use tls::Tls;

/// A way to reach a system under test.
#[async_trait]
pub trait Adapter: Send + Sync {
    /// What messages call the far end, such as its address.
    fn name(&self) -> String;

    /// Makes a new connection. Dropping the link ends it.
    async fn open(&self) -> io::Result<Link>;
}
