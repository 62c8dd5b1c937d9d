//! A session with a system: its connections, and the steps that are taken on them.

mod alarm;
mod connection;
mod heard;
mod leftovers;
mod reading;
mod reset;
mod step;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use gedanken_adapters::Adapter;

use alarm::Alarm;
use connection::{Connection, Turn};
pub(super) use leftovers::Parting;

use super::mapping::Action;
use super::names::write_new_tag;
use super::rig::Setup;
use super::system::System;
use crate::run::{Device, DeviceError, QUIET, Reply, Transcript};

/// So many inputs of a test are kept, for repeating it.
const KEPT_INPUTS: usize = 10_000;

/// Whether the next line to arrive can be trusted to belong to the next input.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Footing {
    Sure,
    /// The last input, on this connection, had no answer within this time. One may still come.
    Owed(usize, Duration),
    /// A reply was cut short or ran over, so only a reset can tell where the next begins.
    Lost,
}

pub(super) struct Session {
    setup: Arc<Setup>,
    adapter: Arc<dyn Adapter>,
    connections: Vec<Connection>,
    unique: String,
    alarm: Alarm,
    footing: Footing,
    /// It has been asked to wait, so the system may speak at any time.
    timed: bool,
    /// The inputs since the last reset.
    test: Vec<Arc<Action>>,
    /// What crossed the wire outside any step.
    aside: Transcript,
    system: Arc<System>,
}

/// A session at work on one step or reset.
struct Active<'a> {
    turn: Turn<'a>,
    adapter: &'a dyn Adapter,
    connections: &'a mut [Connection],
    footing: &'a mut Footing,
}

impl Session {
    pub fn new(setup: Arc<Setup>, adapter: Arc<dyn Adapter>, system: Arc<System>) -> Self {
        let mut unique = String::new();
        write_new_tag(&mut unique);
        let connections = (0..setup.mapping.connections.len()).map(Connection::new).collect();
        let (alarm, aside, test) = (Alarm::new(), Transcript::default(), Vec::new());
        Self { setup, adapter, connections, unique, alarm, footing: Footing::Sure, timed: false, test, aside, system }
    }

    /// With no transcript, what crosses the wire is only logged.
    fn activate<'a>(&'a mut self, wire: Option<&'a mut Transcript>) -> Active<'a> {
        self.aside.clear();
        let turn = Turn {
            setup: &self.setup,
            unique: &self.unique,
            alarm: &mut self.alarm,
            wire: wire.unwrap_or(&mut self.aside),
            timeout: self.setup.timeout,
            keep_lines: false,
            barrier_follows: false,
            bytes: 0,
            frames: 0,
        };
        let mut active =
            Active { turn, adapter: &*self.adapter, connections: &mut self.connections, footing: &mut self.footing };
        active.forget();
        active
    }
}

impl Active<'_> {
    fn forget(&mut self) {
        self.connections.iter_mut().for_each(|connection| connection.heard.clear());
    }

    /// Appends what every connection received, such as `a: JOIN a, 353; b: JOIN a`.
    fn describe(&mut self, sort: bool, out: &mut String) {
        let mut any = false;
        for connection in self.connections.iter_mut().filter(|connection| !connection.heard.is_empty()) {
            if std::mem::replace(&mut any, true) {
                out.push_str("; ");
            }
            if sort {
                connection.heard.sort();
            }
            connection.heard.describe(&connection.script(self.turn.setup).name, out);
        }
        if !any {
            out.push_str(QUIET);
        }
    }

    /// The start of that, for an error.
    fn excerpt(&mut self) -> String {
        let mut text = String::new();
        self.describe(false, &mut text);
        text.truncate(text.floor_char_boundary(200));
        text
    }
}

#[async_trait]
impl Device for Session {
    async fn step(&mut self, input: &str, reply: &mut Reply) -> Result<(), DeviceError> {
        let action = self.setup.mapping.action(input).map_err(|refusal| self.setup.error(refusal.cause))?;
        let mut active = self.activate(Some(&mut reply.wire));
        reply.timed_out = active.perform(&action).await.inspect_err(|_| *active.footing = Footing::Lost)?;
        active.describe(action.reading.sort.unwrap_or(active.turn.setup.mapping.sort), &mut reply.output);
        if self.test.len() < KEPT_INPUTS {
            self.test.push(action);
        }
        Ok(())
    }

    async fn listen(&mut self, period: Duration, reply: &mut Reply) -> Result<(), DeviceError> {
        self.timed = true;
        let mut active = self.activate(Some(&mut reply.wire));
        active.listen(period).await.inspect_err(|_| *active.footing = Footing::Lost)?;
        active.describe(active.turn.setup.mapping.sort, &mut reply.output);
        Ok(())
    }

    async fn reset(&mut self) -> Result<(), DeviceError> {
        self.start_over().await.inspect_err(|_| self.footing = Footing::Lost)
    }

    async fn finish(&mut self) -> Result<(), DeviceError> {
        self.refuse_crash().await?;
        self.refuse_last_words().await
    }

    async fn close(&mut self) {
        self.end().await;
    }
}
