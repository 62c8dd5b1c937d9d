//! The end of what processes have written about themselves.

use std::collections::VecDeque;
use std::io::{self, PipeReader, PipeWriter, Read};
use std::process::Stdio;
use std::sync::{Arc, Mutex, PoisonError};

const KEPT_BYTES: usize = 32 << 10;

/// A pipe that any number of processes write to, of which only the tail is kept. A thread of its own empties it, so
/// a writer is never held up by a busy run. The thread ends with the last writer.
#[derive(Clone, Debug)]
pub struct Log {
    writer: Arc<PipeWriter>,
    tail: Arc<Mutex<VecDeque<u8>>>,
}

impl Log {
    pub fn new() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        let log = Self { writer: Arc::new(writer), tail: Arc::default() };
        let tail = log.tail.clone();
        std::thread::Builder::new().name("log".into()).spawn(move || keep_tail(reader, &tail))?;
        Ok(log)
    }

    pub(crate) fn stdio(&self) -> io::Result<Stdio> {
        self.writer.try_clone().map(Stdio::from)
    }

    /// The last lines. A line whose start was lost is left out, since a secret cut in two could not be masked.
    pub fn tail(&self) -> String {
        let mut tail = self.tail.lock().unwrap_or_else(PoisonError::into_inner);
        let bytes = &*tail.make_contiguous();
        let first_end = || bytes.iter().position(|&byte| byte == b'\n').map_or(bytes.len(), |at| at + 1);
        String::from_utf8_lossy(&bytes[if bytes.len() == KEPT_BYTES { first_end() } else { 0 }..]).into_owned()
    }
}

fn keep_tail(mut reader: PipeReader, tail: &Mutex<VecDeque<u8>>) {
    let mut chunk = vec![0; KEPT_BYTES];
    loop {
        match reader.read(&mut chunk) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => return,
            Ok(size) => {
                let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
                let excess = (tail.len() + size).saturating_sub(KEPT_BYTES);
                tail.drain(..excess);
                tail.extend(&chunk[..size]);
            }
        }
    }
}
