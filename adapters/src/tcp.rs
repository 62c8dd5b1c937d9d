//! TCP, set up for short requests and replies.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

use crate::{Adapter, Link, async_trait};

#[derive(Clone, Debug)]
pub struct Tcp {
    address: String,
}

impl Tcp {
    /// `address` is `HOST:PORT`.
    pub fn new(address: impl Into<String>) -> Self {
        Self { address: address.into() }
    }

    pub(crate) async fn connect(&self) -> io::Result<Eager> {
        let stream = TcpStream::connect(&self.address).await?;
        stream.set_nodelay(true)?;
        Ok(Eager(stream))
    }
}

#[async_trait]
impl Adapter for Tcp {
    fn name(&self) -> String {
        self.address.clone()
    }

    async fn open(&self) -> io::Result<Link> {
        self.connect().await.map(Link::new)
    }
}

/// A stream that acknowledges at once. A server that leaves Nagle's algorithm on holds its second small write until
/// the first is acknowledged, which Linux puts off for 40 ms; and Linux forgets the option, so each read sets it.
pub(crate) struct Eager(TcpStream);

impl AsyncRead for Eager {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context<'_>, into: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        ready!(Pin::new(&mut self.0).poll_read(context, into))?;
        #[cfg(target_os = "linux")]
        let _ = socket2::SockRef::from(&self.0).set_tcp_quickack(true);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Eager {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(context)
    }
}
