//! A child's two pipes as one stream, read without sleeping while the child answers within microseconds.
//!
//! Falling asleep and being woken costs more than such an answer takes. So the first read after a write polls for a
//! moment. Where that fails, because the child is slow or needs this core, it is tried ever more rarely.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use nix::errno::Errno;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::process::{ChildStdin, ChildStdout};

const POLLING: Duration = Duration::from_micros(50);
/// The most answers that are slept for between two tries.
const LONGEST_PAUSE: u32 = 1024;

pub(crate) struct Pipes {
    /// A pipe is shut down by closing it.
    input: Option<ChildStdin>,
    output: ChildStdout,
    answer_due: bool,
    /// How many answers are slept for after the next miss.
    pause: u32,
    pause_left: u32,
}

impl Pipes {
    pub(crate) fn new(input: ChildStdin, output: ChildStdout) -> Self {
        Self { input: Some(input), output, answer_due: false, pause: 0, pause_left: 0 }
    }

    /// Whether a read succeeded. An error is left for the ordinary read to report.
    fn catch_answer(&mut self, into: &mut ReadBuf<'_>) -> bool {
        if self.pause_left > 0 {
            self.pause_left -= 1;
            return false;
        }
        let began = Instant::now();
        loop {
            match nix::unistd::read(&self.output, into.initialize_unfilled()) {
                Ok(size) => {
                    into.advance(size);
                    self.pause /= 2;
                    return true;
                }
                Err(Errno::EAGAIN) if began.elapsed() < POLLING => {}
                Err(_) => {
                    self.pause_left = self.pause;
                    self.pause = (4 * self.pause + 1).min(LONGEST_PAUSE);
                    return false;
                }
            }
        }
    }
}

impl AsyncRead for Pipes {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context<'_>, into: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        if std::mem::take(&mut self.answer_due) && self.catch_answer(into) {
            return Poll::Ready(Ok(()));
        }
        Pin::new(&mut self.output).poll_read(context, into)
    }
}

impl AsyncWrite for Pipes {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.answer_due = true;
        match &mut self.input {
            Some(input) => Pin::new(input).poll_write(context, bytes),
            None => Poll::Ready(Err(io::ErrorKind::BrokenPipe.into())),
        }
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.input.as_mut().map_or(Poll::Ready(Ok(())), |input| Pin::new(input).poll_flush(context))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.input = None;
        Poll::Ready(Ok(()))
    }
}
