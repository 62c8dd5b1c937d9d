//! One connection of a session: frames go out, and what comes in is sorted into messages.

use std::io;
use std::pin::pin;
use std::sync::atomic::Ordering;
use std::task::{Context, Poll};
use std::time::Duration;

use gedanken_adapters::Channel;
use tokio::time::Instant;

use super::alarm::Alarm;
use super::heard::Heard;
use crate::run::scenario::mapping::{Marks, Script};
use crate::run::scenario::names::write_new_tag;
use crate::run::scenario::rig::Setup;
use crate::run::scenario::template::{Slot, Template, Values};
use crate::run::scenario::{Frame, Meaning};
use crate::run::{DeviceError, Direction, Transcript};

/// The most that all connections may receive in one step.
const MAX_STEP_BYTES: usize = 4 << 20;
const MAX_STEP_FRAMES: usize = 20_000;

/// What the connections of a session share during one step or reset.
pub struct Turn<'a> {
    pub setup: &'a Setup,
    pub unique: &'a str,
    pub alarm: &'a mut Alarm,
    pub wire: &'a mut Transcript,
    /// For each wait in this turn.
    pub timeout: Duration,
    pub keep_lines: bool,
    /// The input earns its connection the barrier, which will end the reply.
    pub barrier_follows: bool,
    pub bytes: usize,
    pub frames: usize,
}

impl Turn<'_> {
    pub fn deadline(&self) -> Instant {
        Instant::now() + self.timeout
    }
}

#[derive(Default)]
pub struct Connection {
    pub index: usize,
    /// Absent before the connection is made, and once the harness has closed it.
    pub channel: Option<Channel>,
    /// The far end has closed it.
    pub ended: bool,
    pub marks: Marks,
    /// The sets of marks whose late line has been waited for.
    pub waited: Vec<Marks>,
    pub heard: Heard,
    /// Of the barrier that was sent last.
    pub token: String,
    text: String,
    unsent: Vec<u8>,
}

impl Connection {
    pub fn new(index: usize) -> Self {
        Self { index, ..Self::default() }
    }

    pub fn script<'a>(&self, setup: &'a Setup) -> &'a Script {
        &setup.mapping.connections[self.index]
    }

    pub fn is_open(&self) -> bool {
        self.channel.is_some() && !self.ended
    }

    pub fn takes_barrier(&self, setup: &Setup) -> bool {
        setup.mapping.barrier.as_ref().is_some_and(|barrier| barrier.needs & !self.marks == 0)
    }

    pub fn error(&self, setup: &Setup, cause: impl std::fmt::Display) -> DeviceError {
        match self.script(setup).name.as_str() {
            "" => setup.error(cause.to_string()),
            name => setup.error(format!("connection {name}: {cause}")),
        }
    }

    /// Notes a frame in the log and, unless it belongs to a barrier, in the transcript.
    pub fn record(&self, turn: &mut Turn<'_>, text: &str, meaning: Meaning<'_>) {
        let (connection, secrets) = (&self.script(turn.setup).name, &turn.setup.mapping.scope.secrets);
        let (direction, arrow) = if meaning.is_sent() { (Direction::Sent, '>') } else { (Direction::Received, '<') };
        tracing::trace!("{} {connection}{arrow} {}", turn.unique, crate::text::printable(&secrets.mask(text)));
        if let Some(tap) = &turn.setup.tap {
            tap(Frame { connection, text: &secrets.mask(text), meaning });
        }
        if !meaning.is_of_barrier() {
            turn.wire.push(direction, connection, &secrets.mask(text));
        }
    }

    /// Adds a frame to the next write.
    pub fn queue(&mut self, turn: &mut Turn<'_>, template: &Template) -> Result<(), DeviceError> {
        self.queue_with(turn, template, &[(Slot::Unique, turn.unique)], Meaning::Sent)
    }

    pub fn queue_barrier(&mut self, turn: &mut Turn<'_>) -> Result<(), DeviceError> {
        let mut token = std::mem::take(&mut self.token);
        write_new_tag(&mut token);
        let values = [(Slot::Unique, turn.unique), (Slot::Token, &token)];
        let queued = self.queue_with(turn, &self.script(turn.setup).barrier, &values, Meaning::BarrierSent);
        self.token = token;
        queued
    }

    fn queue_with(
        &mut self,
        turn: &mut Turn<'_>,
        template: &Template,
        values: &impl Values,
        meaning: Meaning<'_>,
    ) -> Result<(), DeviceError> {
        let encoded = turn.setup.codec.encode(template, values, &mut self.text, &mut self.unsent);
        encoded.map_err(|cause| self.error(turn.setup, format!("a frame cannot be sent: {cause}")))?;
        self.record(turn, &self.text, meaning);
        Ok(())
    }

    /// Sends all that is queued in one write.
    pub async fn flush(&mut self, turn: &mut Turn<'_>, deadline: Instant) -> Result<(), DeviceError> {
        let Some(channel) = self.channel.as_mut().filter(|_| !self.unsent.is_empty()) else { return Ok(()) };
        let sent = {
            let mut send = pin!(channel.send(&self.unsent));
            turn.alarm.limit(deadline, |context| send.as_mut().poll(context)).await
        };
        self.unsent.clear();
        match sent {
            Some(sent) => sent.map_err(|error| self.error(turn.setup, format!("cannot send: {error}"))),
            None => Err(self.error(turn.setup, format!("the device has taken no input for {:?}", turn.timeout))),
        }
    }

    pub fn has_unsent(&self) -> bool {
        !self.unsent.is_empty()
    }

    /// Never ready on a connection that is not open.
    pub fn poll_fill(&mut self, context: &mut Context<'_>) -> Poll<io::Result<usize>> {
        self.channel.as_mut().filter(|_| !self.ended).map_or(Poll::Pending, |channel| channel.poll_fill(context))
    }

    /// Takes note of what `poll_fill` gave. Whole frames must have been taken before.
    pub fn filled(&mut self, turn: &mut Turn<'_>, read: io::Result<usize>) -> Result<(), DeviceError> {
        let size = read.map_err(|error| self.error(turn.setup, format!("cannot read: {error}")))?;
        turn.bytes += size;
        if size == 0 {
            self.hear_unfinished(turn);
            (self.ended, self.heard.closed) = (true, true);
            turn.setup.troubled.store(true, Ordering::Relaxed);
        }
        Ok(())
    }

    pub fn take_frame(&mut self, turn: &mut Turn<'_>) -> Result<Option<bytes::BytesMut>, DeviceError> {
        if turn.bytes > MAX_STEP_BYTES || turn.frames > MAX_STEP_FRAMES {
            let limits = format!("{} MiB or {MAX_STEP_FRAMES} lines", MAX_STEP_BYTES >> 20);
            return Err(self.error(turn.setup, format!("the device floods: more than {limits} in one step")));
        }
        let frame = self.channel.as_mut().map_or(Ok(None), Channel::take_frame);
        let frame = frame.map_err(|error| self.error(turn.setup, error))?;
        turn.frames += usize::from(frame.is_some());
        Ok(frame)
    }

    pub fn unframed(&self) -> &[u8] {
        self.channel.as_ref().map_or(&[], Channel::unframed)
    }

    /// Bytes that make no whole frame are a message too, when no more can be waited for.
    pub fn hear_unfinished(&mut self, turn: &mut Turn<'_>) {
        if let Some(rest) = self.channel.as_mut().map(Channel::take_unframed).filter(|rest| !rest.is_empty()) {
            let text = turn.setup.codec.encoding.spell(&rest);
            self.record(turn, &text, Meaning::Unfinished);
            self.heard.messages.push("unfinished: ", &turn.setup.mapping.scope.show(&text, turn.unique));
        }
    }

    /// Applies the scenario's rules to a line. If it is a message, `label` goes in front.
    pub fn hear(&mut self, turn: &mut Turn<'_>, line: &str, label: &str) -> Result<(), DeviceError> {
        let mapping = &*turn.setup.mapping;
        if turn.keep_lines {
            self.heard.lines.push("", line);
        }
        let Some((rule, mut groups)) = mapping.messages.find(line, turn.unique) else {
            self.heard.messages.push(label, &mapping.scope.show(line, turn.unique));
            self.record_message(turn, line, label, None);
            return Ok(());
        };
        self.marks &= !rule.unmarks;
        if let Some(message) = &rule.message {
            groups.shown_by = Some(&mapping.scope);
            let rendered = self.heard.messages.write(|out| {
                out.push_str(label);
                message.render(&groups, out)
            });
            groups.shown_by = None;
            // A line that a filter cannot decode stands as it is.
            if rendered.is_err() {
                self.heard.messages.push(label, &mapping.scope.show(line, turn.unique));
            }
            self.record_message(turn, line, label, Some(rule.pattern.as_str()));
        } else {
            self.record(turn, line, Meaning::Ignored { rule: rule.pattern.as_str() });
        }
        rule.reply.as_ref().map_or(Ok(()), |reply| self.queue_with(turn, reply, &groups, Meaning::Sent))
    }

    fn record_message(&mut self, turn: &mut Turn<'_>, line: &str, label: &str, rule: Option<&str>) {
        self.heard.overflowed |= !label.is_empty();
        self.record(turn, line, Meaning::Message { text: self.heard.messages.last(), rule });
    }

    /// Hears the whole frames that have been read already.
    pub fn hear_buffered(&mut self, turn: &mut Turn<'_>, label: &str) -> Result<(), DeviceError> {
        while let Some(frame) = self.take_frame(turn)? {
            self.hear(turn, &turn.setup.codec.encoding.spell(&frame), label)?;
        }
        Ok(())
    }

    /// Closes it from this side, and forgets all about it.
    pub async fn hang_up(&mut self, grace: Duration) {
        if let Some(channel) = std::mem::replace(self, Self::new(self.index)).channel {
            channel.close(grace).await;
        }
    }
}
