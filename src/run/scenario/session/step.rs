//! One input and its whole reply, or one wait.
//!
//! The sender's reply is read first, and only then are the other connections asked: a server that works through one
//! command at a time has by then queued all that the input causes, ahead of their barriers' answers.
//!
//! Silence until the timeout is an output, but the answer may only be slow. So the next input waits for one more
//! timeout, in which a line is an error. An answer that is later still leaves a line over at the end of the test.

use std::task::Poll;
use std::time::Duration;

use tokio::time::Instant;

use super::reading::{Goal, Stop};
use super::{Active, Footing};
use crate::run::DeviceError;
use crate::run::scenario::mapping::Action;

impl Active<'_> {
    /// Tells whether time ran out. The rare paths are boxed to keep this future, which is allocated each step, small.
    pub async fn perform(&mut self, action: &Action) -> Result<bool, DeviceError> {
        let (sender, reading) = (action.connection, &*action.reading);
        if *self.footing != Footing::Sure {
            Box::pin(self.regain_footing()).await?;
        }
        let connection = &self.connections[sender];
        if connection.channel.is_none() || connection.ended && self.turn.setup.mapping.reopen {
            Box::pin(self.connect(sender)).await?;
        }
        self.turn.timeout = reading.timeout.unwrap_or(self.turn.timeout);
        self.turn.keep_lines = !reading.marks.is_empty() || reading.wait.is_some();

        let connection = &mut self.connections[sender];
        let by_barrier = reading.end.is_none() && connection.takes_barrier(self.turn.setup);
        let marks = reading.marks.iter().fold(connection.marks, |marks, (mark, _)| marks | mark);
        let earns_barrier = self.turn.setup.mapping.barrier.as_ref().is_some_and(|it| it.needs & !marks == 0);
        self.turn.barrier_follows = earns_barrier && !by_barrier && reading.end.is_none();
        connection.heard.closed = connection.ended;
        let mut stop = if connection.ended { Stop::Ended } else { Stop::Reached };
        for template in &action.send {
            if stop == Stop::Reached {
                stop = connection.exchange(&mut self.turn, template, reading.end.as_ref()).await?;
            }
        }
        let overran = connection.heard.overflowed;
        if stop == Stop::Reached && self.turn.keep_lines {
            stop = Box::pin(self.follow_up(action)).await?;
        }
        let connection = &mut self.connections[sender];
        if stop == Stop::Reached && self.turn.barrier_follows && connection.takes_barrier(self.turn.setup) {
            stop = Box::pin(connection.pass_barrier(&mut self.turn)).await?;
        }
        if by_barrier || self.turn.barrier_follows {
            connection.hear_buffered(&mut self.turn, "")?;
        }
        if self.connections.len() > 1 {
            self.hear_others(sender).await?;
        }

        let cut_short = self.connections.iter().any(|connection| connection.heard.cut_short);
        if cut_short || overran {
            *self.footing = Footing::Lost;
        } else if stop == Stop::TimedOut {
            *self.footing = Footing::Owed(sender, self.turn.timeout);
        }
        Ok(cut_short || stop == Stop::TimedOut)
    }

    pub async fn regain_footing(&mut self) -> Result<(), DeviceError> {
        match *self.footing {
            Footing::Lost => {
                return Err(self
                    .turn
                    .setup
                    .error("an earlier reply had no proper end, so the next cannot be told from it"));
            }
            Footing::Owed(index, period) => self.expect_silence(index, period).await?,
            Footing::Sure => {}
        }
        *self.footing = Footing::Sure;
        Ok(())
    }

    async fn expect_silence(&mut self, index: usize, period: Duration) -> Result<(), DeviceError> {
        let connection = &mut self.connections[index];
        connection.read(&mut self.turn, Goal::Messages(1), "", Instant::now() + period).await?;
        connection.hear_unfinished(&mut self.turn);
        if connection.heard.messages.len() > 0 {
            let cause = format!("an answer came after its timeout (`{}`); allow a longer timeout", self.excerpt());
            return Err(self.turn.setup.error(cause));
        }
        Ok(())
    }

    /// Gives the marks that the reply has earned, and waits for the late line that they call for.
    async fn follow_up(&mut self, action: &Action) -> Result<Stop, DeviceError> {
        let (connection, turn) = (&mut self.connections[action.connection], &mut self.turn);
        for (mark, refusal) in &action.reading.marks {
            if !refusal.as_ref().is_some_and(|refusal| connection.heard.lines.iter().any(|line| refusal.is_match(line)))
            {
                connection.marks |= mark;
            }
        }
        let Some((needed, late)) = &action.reading.wait else { return Ok(Stop::Reached) };
        if needed & !connection.marks != 0 || connection.waited.contains(needed) {
            return Ok(Stop::Reached);
        }
        connection.waited.extend(Some(*needed).filter(|&marks| marks != 0));
        let mut stop = Stop::Reached;
        if !connection.heard.lines.iter().any(|line| late.is_match(line)) {
            stop = connection.read(turn, Goal::Line(late), "", turn.deadline()).await?;
        }
        match stop {
            // More may follow the line, even one that came before the barrier's answer.
            Stop::Reached if connection.takes_barrier(turn.setup) => stop = connection.pass_barrier(turn).await?,
            Stop::TimedOut => connection.give_up(turn, false),
            _ => {}
        }
        connection.hear_buffered(turn, "").map(|()| stop)
    }

    async fn hear_others(&mut self, sender: usize) -> Result<(), DeviceError> {
        let turn = &mut self.turn;
        let listens = |connection: &&mut super::Connection| connection.index != sender && connection.is_open();
        for connection in self.connections.iter_mut().filter(listens) {
            if connection.takes_barrier(turn.setup) {
                connection.send_barrier(turn).await?;
            }
        }
        let deadline = turn.deadline();
        for connection in self.connections.iter_mut().filter(listens) {
            if connection.takes_barrier(turn.setup) {
                connection.read_to_barrier(turn, deadline).await?;
                connection.hear_buffered(turn, "")?;
            } else if let Some(period) = turn.setup.end.quiet {
                if connection.read(turn, Goal::Silence(period), "", turn.deadline()).await? == Stop::TimedOut {
                    connection.give_up(turn, true);
                }
            } else {
                connection.glance(turn, "").await?;
            }
        }
        Ok(())
    }

    /// Hears all connections at once, so that each automatic reply goes out on time.
    pub async fn listen(&mut self, period: Duration) -> Result<(), DeviceError> {
        let deadline = Instant::now() + period;
        match *self.footing {
            Footing::Lost => self.regain_footing().await?,
            Footing::Owed(_, timeout) if period >= timeout => *self.footing = Footing::Sure,
            _ => {}
        }
        loop {
            for connection in self.connections.iter_mut() {
                connection.hear_buffered(&mut self.turn, "")?;
                let patience = self.turn.deadline();
                connection.flush(&mut self.turn, patience).await?;
            }
            let any = self.turn.alarm.limit(deadline, |context| {
                let mut reads =
                    self.connections.iter_mut().map(|it| it.poll_fill(context).map(|read| (it.index, read)));
                reads.find(Poll::is_ready).unwrap_or(Poll::Pending)
            });
            let Some((index, read)) = any.await else { return Ok(()) };
            self.connections[index].filled(&mut self.turn, read)?;
        }
    }
}
