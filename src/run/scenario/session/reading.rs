//! Reads one connection up to the end of a reply.

use std::sync::atomic::Ordering;
use std::time::Duration;

use gedanken_adapters::Channel;
use regex::Regex;
use tokio::time::Instant;

use super::alarm::at_once;
use super::connection::{Connection, Turn};
use crate::run::DeviceError;
use crate::run::scenario::Meaning;
use crate::run::scenario::mapping::{End, Last};
use crate::run::scenario::template::Template;

/// In front of a message that came after its reply was complete.
const SURPLUS: &str = "surplus: ";
/// In front of a message that was there before the input was sent.
pub const UNASKED: &str = "unasked: ";

/// What ends a read, besides the end of the stream and the deadline.
#[derive(Clone, Copy)]
pub enum Goal<'a> {
    Barrier,
    Messages(usize),
    Prompt(&'a Regex),
    Line(&'a Regex),
    /// No message for this long.
    Silence(Duration),
    /// The line that has been begun is finished.
    WholeLines,
    Nothing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Reached,
    Ended,
    TimedOut,
}

impl Connection {
    /// Hears frames until `goal`. Automatic replies go out as they fall due.
    pub async fn read(
        &mut self,
        turn: &mut Turn<'_>,
        goal: Goal<'_>,
        label: &str,
        mut deadline: Instant,
    ) -> Result<Stop, DeviceError> {
        let before = self.heard.messages.len();
        let mut silence = None;
        loop {
            let reached = self.take_up_to(turn, goal, label, before)?;
            if self.has_unsent() {
                self.flush(turn, deadline).await?;
            }
            if reached {
                return Ok(Stop::Reached);
            }
            if !self.is_open() {
                return Ok(Stop::Ended);
            }
            let mut wake = deadline;
            if let Goal::Silence(period) = goal {
                let progress = (self.heard.messages.len(), self.unframed().len());
                let (_, since) = *silence
                    .insert(silence.filter(|it: &(_, _)| it.0 == progress).unwrap_or((progress, Instant::now())));
                if since > deadline {
                    return Ok(Stop::TimedOut);
                }
                wake = since + period;
            }
            match turn.alarm.limit(wake, |context| self.poll_fill(context)).await {
                Some(read) => {
                    // Waking late shows that this process was held up, so what it reads now may have come in time.
                    if let Goal::Silence(period) = goal
                        && Instant::now() > wake
                    {
                        deadline = deadline.max(Instant::now() + period);
                    }
                    self.filled(turn, read)?;
                }
                None if matches!(goal, Goal::Silence(_)) => return Ok(Stop::Reached),
                None => return Ok(Stop::TimedOut),
            }
        }
    }

    /// Hears the frames that have been read, stopping if `goal` is reached.
    fn take_up_to(
        &mut self,
        turn: &mut Turn<'_>,
        goal: Goal<'_>,
        label: &str,
        before: usize,
    ) -> Result<bool, DeviceError> {
        let setup = turn.setup;
        while let Some(frame) = self.take_frame(turn)? {
            let line = setup.codec.encoding.spell(&frame);
            let closes = match goal {
                Goal::Barrier => setup.mapping.barrier.as_ref().is_some_and(|it| it.is_answered_by(&line, &self.token)),
                Goal::Prompt(prompt) => prompt.is_match(&line),
                _ => false,
            };
            if closes {
                self.record(
                    turn,
                    &line,
                    if let Goal::Barrier = goal { Meaning::BarrierAnswered } else { Meaning::Prompt },
                );
                return Ok(true);
            }
            self.hear(turn, &line, label)?;
            match goal {
                Goal::Messages(count) if self.heard.messages.len() - before >= count => return Ok(true),
                Goal::Line(last) if last.is_match(&line) => return Ok(true),
                Goal::WholeLines => return Ok(true),
                _ => {}
            }
        }
        if let Goal::Prompt(prompt) = goal
            && !self.unframed().is_empty()
            && prompt.is_match(&setup.codec.encoding.spell(self.unframed()))
            && let Some(rest) = self.channel.as_mut().map(Channel::take_unframed)
        {
            self.record(turn, &setup.codec.encoding.spell(&rest), Meaning::Prompt);
            return Ok(true);
        }
        Ok(matches!(goal, Goal::WholeLines) && self.unframed().is_empty())
    }

    /// Hears what is known to have arrived, with no wait.
    pub async fn glance(&mut self, turn: &mut Turn<'_>, label: &str) -> Result<(), DeviceError> {
        if let Some(read) = at_once(|context| self.poll_fill(context)).await {
            self.filled(turn, read)?;
            self.hear_buffered(turn, label)?;
        }
        Ok(())
    }

    /// Sends a frame and reads its reply: up to `end` if one is given, else to the barrier, else to the usual end.
    pub async fn exchange(
        &mut self,
        turn: &mut Turn<'_>,
        template: &Template,
        end: Option<&End>,
    ) -> Result<Stop, DeviceError> {
        let deadline = turn.deadline();
        let by_barrier = end.is_none() && self.takes_barrier(turn.setup);
        if !by_barrier {
            self.glance(turn, UNASKED).await?;
        }
        self.queue(turn, template)?;
        if by_barrier {
            self.queue_barrier(turn)?;
        }
        self.flush(turn, deadline).await?;
        if by_barrier {
            return self.read_to_barrier(turn, deadline).await;
        }
        self.read_reply(turn, end.unwrap_or(&turn.setup.end), deadline).await
    }

    pub async fn send_barrier(&mut self, turn: &mut Turn<'_>) -> Result<(), DeviceError> {
        self.queue_barrier(turn)?;
        self.flush(turn, turn.deadline()).await
    }

    pub async fn pass_barrier(&mut self, turn: &mut Turn<'_>) -> Result<Stop, DeviceError> {
        self.send_barrier(turn).await?;
        self.read_to_barrier(turn, turn.deadline()).await
    }

    pub async fn read_to_barrier(&mut self, turn: &mut Turn<'_>, deadline: Instant) -> Result<Stop, DeviceError> {
        let stop = self.read(turn, Goal::Barrier, "", deadline).await?;
        if stop == Stop::TimedOut {
            self.give_up(turn, true);
        }
        Ok(stop)
    }

    pub async fn read_reply(&mut self, turn: &mut Turn<'_>, end: &End, deadline: Instant) -> Result<Stop, DeviceError> {
        let before = self.heard.messages.len();
        let mut stop = Stop::Reached;
        if let Some(last) = &end.last {
            let goal = match last {
                Last::Count(count) => Goal::Messages(*count),
                Last::Prompt(prompt) => Goal::Prompt(prompt),
                Last::Line(line) => Goal::Line(line),
            };
            stop = self.read(turn, goal, "", deadline).await?;
            if stop == Stop::Reached && !self.unframed().is_empty() && !turn.barrier_follows {
                stop = Box::pin(self.read_surplus(turn, deadline)).await?;
            }
        }
        if let (Stop::Reached, Some(period)) = (stop, end.quiet) {
            let label = if end.last.is_some() { SURPLUS } else { "" };
            stop = self.read(turn, Goal::Silence(period), label, deadline).await?;
            self.hear_unfinished(turn);
        }
        if stop == Stop::TimedOut {
            // Silence is an answer only where a reply with no message cannot be told from it.
            let begun = self.heard.messages.len() > before || !self.unframed().is_empty();
            self.give_up(turn, begun || matches!(end.last, Some(Last::Prompt(_))));
        }
        Ok(stop)
    }

    async fn read_surplus(&mut self, turn: &mut Turn<'_>, deadline: Instant) -> Result<Stop, DeviceError> {
        /// So many lines show what is wrong. The rest may have no end.
        const SHOWN: usize = 8;
        let before = self.heard.messages.len();
        let mut stop = Stop::Reached;
        while stop == Stop::Reached && !self.unframed().is_empty() {
            if self.heard.messages.len() - before == SHOWN {
                self.heard.messages.push(SURPLUS, "...");
                break;
            }
            stop = self.read(turn, Goal::WholeLines, SURPLUS, deadline).await?;
        }
        Ok(stop)
    }

    pub fn give_up(&mut self, turn: &mut Turn<'_>, cut_short: bool) {
        self.hear_unfinished(turn);
        self.heard.cut_short |= cut_short;
        turn.setup.troubled.store(true, Ordering::Relaxed);
    }
}
