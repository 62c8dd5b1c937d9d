//! Lines that come after the last reply of a test, which a reset or the end of the run would hide.
//!
//! With no barrier, nothing says that a reply is over. A surplus line shifts every later answer, so at the end of a
//! test a line is left over. Waiting for it at every reset would be slow. Instead the session ends its side of the
//! stream, and reads until the device ends its own: one that works through its input in order has by then said all.
//!
//! What it says then may also be a farewell. The test is repeated to tell: a surplus line comes while the stream is
//! still open, and a farewell only once it ends.

use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::time::Instant;

use super::reading::{Goal, Stop, UNASKED};
use super::{Active, Footing, Session};
use crate::run::DeviceError;
use crate::run::scenario::document::Reset;
use crate::run::scenario::rig::locked;

/// The wait at the end of the run, and before a pulse of DTR.
const LAST_WAIT: Duration = Duration::from_millis(100);
/// The wait at each reset, where the end of the stream tells nothing.
const SHORT_WAIT: Duration = Duration::from_millis(10);
/// The most that a device may take to end its stream, if the timeout is longer.
const PARTING_WAIT: Duration = Duration::from_secs(2);
/// A device that says so much in parting may never stop.
const LONGEST_FAREWELL: usize = 8;

/// What a device does when its input ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parting {
    /// It ends its stream after so many messages.
    After(usize),
    /// It stays, or its farewell varies.
    Unclear,
}

impl Session {
    /// Whether a line after the last reply would be news, and a fault.
    pub(super) fn is_watchful(&self) -> bool {
        let excused = self.timed || self.setup.excused.load(Ordering::Relaxed);
        self.footing != Footing::Lost && !excused
    }

    /// At the end of the run.
    pub(super) async fn refuse_last_words(&mut self) -> Result<(), DeviceError> {
        if self.is_watchful() && self.setup.mapping.barrier.is_none() {
            self.activate(None).require_silence(LAST_WAIT).await?;
            if matches!(self.setup.reset, Reset::Restart | Reset::Reconnect) {
                self.refuse_leftovers().await?;
            }
        }
        Ok(())
    }

    /// Before a reset from outside. The connection may be of no more use afterwards.
    pub(super) async fn refuse_leftovers(&mut self) -> Result<(), DeviceError> {
        let setup = self.setup.clone();
        let known = *locked(&setup.parting);
        let mut active = self.activate(None);
        let usual = match known {
            _ if setup.mapping.barrier.is_some() => return Ok(()),
            // Each of their replies ended with a quiet period.
            _ if active.connections.len() > 1 => return active.require_silence(Duration::ZERO).await,
            _ if setup.reset == Reset::Dtr => return active.require_silence(LAST_WAIT).await,
            Parting::Unclear => return active.require_silence(SHORT_WAIT).await,
            Parting::After(usual) => usual,
        };
        active.require_silence(Duration::ZERO).await?;
        if !active.connections[0].is_open() {
            return Ok(());
        }
        let (said, mut parting) = active.part().await?;
        if said > usual {
            let complaint = active.complaint();
            let again = Box::pin(self.part_again()).await?;
            if again <= usual {
                return Err(setup.error(complaint));
            }
            parting = if again == said && usual == 0 { parting } else { Parting::Unclear };
        } else if said < usual {
            parting = Parting::Unclear;
        }
        if parting != known {
            *locked(&setup.parting) = parting;
        }
        Ok(())
    }

    /// Repeats the test and parts only after a long silence. Gives the length of the farewell.
    async fn part_again(&mut self) -> Result<usize, DeviceError> {
        let test = std::mem::take(&mut self.test);
        self.reopen().await?;
        for action in &test {
            self.activate(None).perform(action).await?;
        }
        let mut active = self.activate(None);
        active.require_silence(active.turn.timeout.min(PARTING_WAIT)).await?;
        Ok(active.part().await?.0)
    }
}

impl Active<'_> {
    async fn require_silence(&mut self, period: Duration) -> Result<(), DeviceError> {
        tokio::task::yield_now().await;
        let owed = match *self.footing {
            Footing::Owed(_, timeout) if !period.is_zero() => timeout,
            _ => Duration::ZERO,
        };
        let deadline = Instant::now() + period.max(owed);
        for connection in self.connections.iter_mut() {
            connection.glance(&mut self.turn, UNASKED).await?;
            if !period.is_zero() && connection.heard.messages.len() == 0 {
                connection.read(&mut self.turn, Goal::Messages(1), UNASKED, deadline).await?;
                connection.hear_unfinished(&mut self.turn);
            }
        }
        if self.connections.iter().all(|connection| connection.heard.messages.len() == 0) {
            return Ok(());
        }
        Err(self.turn.setup.error(self.complaint()))
    }

    fn complaint(&mut self) -> String {
        let heard = self.excerpt();
        format!(
            "the device went on after its last reply (`{heard}`), so it says more than it is asked for; \
             `--linger 100ms` shows on which input"
        )
    }

    /// Says goodbye or ends the input, and counts the messages that follow.
    async fn part(&mut self) -> Result<(usize, Parting), DeviceError> {
        let (connection, turn) = (&mut self.connections[0], &mut self.turn);
        let deadline = Instant::now() + turn.timeout.min(PARTING_WAIT);
        match (&connection.script(turn.setup).goodbye, &mut connection.channel) {
            (Some(goodbye), _) => connection.queue(turn, goodbye)?,
            // If this fails the stream does not end, which shows below.
            (None, Some(channel)) => drop(tokio::time::timeout_at(deadline, channel.end_input()).await),
            (None, None) => {}
        }
        let stop = connection.read(turn, Goal::Messages(LONGEST_FAREWELL), UNASKED, deadline).await?;
        let said = connection.heard.messages.len();
        Ok((said, if stop == Stop::Ended { Parting::After(said) } else { Parting::Unclear }))
    }
}
