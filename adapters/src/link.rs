//! One open connection, whatever carries it.

use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};

use crate::Child;

pub(crate) trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

type SetLine = Box<dyn FnMut(bool) -> io::Result<()> + Send>;

/// A stream of bytes in both directions.
pub struct Link {
    pub(crate) stream: Box<dyn Stream>,
    child: Option<Child>,
    dtr: Option<SetLine>,
}

impl Link {
    /// A link over `stream`. `tokio::io::join` makes one stream of a reader and a writer.
    pub fn new(stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static) -> Self {
        Self { stream: Box::new(stream), child: None, dtr: None }
    }

    /// Ties a process to the link, so that it ends with it.
    pub fn with_child(self, child: Child) -> Self {
        Self { child: Some(child), ..self }
    }

    /// Gives the link a reset line, which `set` asserts or releases.
    pub fn with_dtr(self, set: impl FnMut(bool) -> io::Result<()> + Send + 'static) -> Self {
        Self { dtr: Some(Box::new(set)), ..self }
    }

    pub(crate) fn set_dtr(&mut self, asserted: bool) -> io::Result<()> {
        let missing = || io::Error::new(io::ErrorKind::Unsupported, "this connection has no DTR line");
        self.dtr.as_mut().ok_or_else(missing)?(asserted)
    }

    pub(crate) async fn status(&mut self, limit: Duration) -> Option<ExitStatus> {
        self.child.as_mut()?.wait(limit).await
    }

    pub(crate) async fn close(mut self, grace: Duration) {
        if !grace.is_zero() {
            let _ = tokio::time::timeout(grace, self.stream.shutdown()).await;
        }
        drop(self.stream);
        if let Some(child) = &mut self.child {
            child.end_after(grace).await;
        }
    }
}
