//! A link that is read in frames.

use std::io::{self, ErrorKind};
use std::pin::pin;
use std::process::ExitStatus;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::BytesMut;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio_util::codec::Decoder;

use crate::framing::Splitter;
use crate::{Framing, Link};

const READ_BYTES: usize = 4096;

/// Reading is split into filling a buffer and taking frames from it, so that a caller can tell what has already
/// arrived from what it would have to wait for. Neither allocates once the buffer has grown.
pub struct Channel {
    link: Link,
    splitter: Splitter,
    buffer: BytesMut,
}

impl Channel {
    pub fn new(link: Link, framing: Framing) -> Self {
        Self { link, splitter: Splitter::new(framing), buffer: BytesMut::with_capacity(2 * READ_BYTES) }
    }

    /// Writes bytes that [`Framing::encode`] made. That the far end has gone is no error: reading will show it,
    /// after its last words.
    pub async fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        let stream = &mut self.link.stream;
        let write = async {
            stream.write_all(bytes).await?;
            stream.flush().await
        };
        write.await.or_else(|error| if is_hang_up(&error) { Ok(()) } else { Err(error) })
    }

    /// Reads once, and gives the number of bytes: zero at the end of the stream, however abrupt.
    pub fn poll_fill(&mut self, context: &mut Context<'_>) -> Poll<io::Result<usize>> {
        self.buffer.reserve(READ_BYTES);
        let read = pin!(self.link.stream.read_buf(&mut self.buffer)).poll(context);
        read.map(|result| result.or_else(|error| if is_hang_up(&error) { Ok(0) } else { Err(error) }))
    }

    /// The next whole frame among the bytes read so far.
    pub fn take_frame(&mut self) -> io::Result<Option<BytesMut>> {
        self.splitter.decode(&mut self.buffer)
    }

    /// Waits for the next frame. `None` is the end of the stream.
    pub async fn receive(&mut self) -> io::Result<Option<BytesMut>> {
        loop {
            if let Some(frame) = self.take_frame()? {
                return Ok(Some(frame));
            }
            if std::future::poll_fn(|context| self.poll_fill(context)).await? == 0 {
                return Ok(None);
            }
        }
    }

    /// The bytes that were read and are in no frame yet.
    pub fn unframed(&self) -> &[u8] {
        &self.buffer
    }

    pub fn take_unframed(&mut self) -> BytesMut {
        self.splitter.restart();
        self.buffer.split()
    }

    pub fn set_dtr(&mut self, asserted: bool) -> io::Result<()> {
        self.link.set_dtr(asserted)
    }

    /// Tells the far end that nothing more will be sent. It can still be read.
    pub async fn end_input(&mut self) -> io::Result<()> {
        self.link.stream.shutdown().await
    }

    /// How the process behind the stream ended, if there is one and it does within `limit`.
    pub async fn status(&mut self, limit: Duration) -> Option<ExitStatus> {
        self.link.status(limit).await
    }

    /// Ends the stream. A process behind it has `grace` to leave by itself, and is gone on return.
    pub async fn close(self, grace: Duration) {
        self.link.close(grace).await;
    }
}

/// A terminal whose other side has closed reports an I/O error.
fn is_hang_up(error: &io::Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    matches!(error.kind(), BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof)
        || error.raw_os_error() == Some(nix::errno::Errno::EIO as i32)
}
