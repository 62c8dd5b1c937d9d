//! Making, ending and resetting a session's connections.

use std::os::unix::process::ExitStatusExt;
use std::sync::Arc;
use std::time::Duration;

use gedanken_adapters::Channel;
use tokio::time::{Instant, timeout};

use super::reading::{Goal, Stop};
use super::{Active, Footing, Session};
use crate::run::DeviceError;
use crate::run::scenario::document::Reset;
use crate::run::scenario::mapping::Action;
use crate::run::scenario::names::write_new_tag;
use crate::run::scenario::system::System;

/// The least time that making a connection may take. A lost SYN is sent again after one second, and after three.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a process has to leave by itself at the end of a session.
const CLOSE_GRACE: Duration = Duration::from_millis(200);
const DTR_PULSE: Duration = Duration::from_millis(100);

impl Session {
    /// Makes the connections. A line or a pulse is also needed now, since the last user left the device as it was.
    pub async fn begin(&mut self) -> Result<(), DeviceError> {
        match self.setup.reset {
            Reset::Dtr => self.activate(None).pulse_dtr().await,
            Reset::Send(_) => {
                self.activate(None).connect_all().await?;
                self.start_over().await
            }
            _ => self.activate(None).connect_all().await,
        }
    }

    pub(super) async fn start_over(&mut self) -> Result<(), DeviceError> {
        let setup = self.setup.clone();
        let watchful = self.is_watchful();
        if setup.reset == Reset::Restart {
            self.refuse_crash().await?;
        } else {
            self.refuse_fatal_signal().await?;
        }
        match &setup.reset_action {
            Some(action) => self.activate(None).send_reset(action, watchful).await?,
            None => Box::pin(self.reset_from_outside(watchful)).await?,
        }
        self.timed = false;
        self.test.clear();
        if setup.mapping.fresh_names && !matches!(setup.reset, Reset::Restart | Reset::Reconnect) {
            write_new_tag(&mut self.unique);
        }
        Ok(())
    }

    async fn reset_from_outside(&mut self, watchful: bool) -> Result<(), DeviceError> {
        if self.setup.reset == Reset::None {
            return Err(self.setup.error("this device has no reset"));
        }
        if watchful {
            self.refuse_leftovers().await?;
        }
        if self.setup.reset == Reset::Dtr { self.activate(None).pulse_dtr().await } else { self.reopen().await }
    }

    /// Restarts or reconnects.
    pub(super) async fn reopen(&mut self) -> Result<(), DeviceError> {
        let restarted = self.own_system().filter(|_| self.setup.reset == Reset::Restart);
        let left = self.activate(None).leave(Duration::ZERO).await;
        // Whatever the old connections still hold cannot be met under new names, or in a new system.
        if self.setup.mapping.fresh_names {
            write_new_tag(&mut self.unique);
        } else if self.setup.reset != Reset::Restart {
            left?;
        }
        if let Some(system) = restarted {
            self.adapter = self.setup.launch(&system).await?;
        }
        self.footing = Footing::Sure;
        self.activate(None).connect_all().await
    }

    pub(super) async fn end(&mut self) {
        let mut active = self.activate(None);
        active.turn.timeout = CLOSE_GRACE;
        let _ = active.leave(CLOSE_GRACE).await;
        if let Some(system) = self.own_system() {
            system.stop().await;
        }
    }

    fn own_system(&self) -> Option<Arc<System>> {
        self.setup.isolated.then(|| self.system.clone())
    }

    /// A crash looks like a `closed` that the specification allows, and a restart or the end of the run would hide it.
    pub(super) async fn refuse_crash(&mut self) -> Result<(), DeviceError> {
        if self.connections.iter().any(|connection| connection.ended) {
            self.system.settle().await;
        }
        self.system.crash().map_or(Ok(()), |how| Err(self.setup.error(how)))?;
        self.refuse_fatal_signal().await
    }

    /// A process hangs up by exiting, with any status that it likes, but not by a signal.
    async fn refuse_fatal_signal(&mut self) -> Result<(), DeviceError> {
        let watchful = self.is_watchful();
        let ended = self.connections.iter_mut().filter(|connection| watchful && connection.ended);
        for channel in ended.filter_map(|connection| connection.channel.as_mut()) {
            if let Some(status) = channel.status(CLOSE_GRACE).await.filter(|status| status.signal().is_some()) {
                return Err(self.setup.error(format!("the process has crashed ({status})")));
            }
        }
        Ok(())
    }

    /// Finds out whether the system still takes a new connection and answers on it.
    pub async fn probe(&mut self) -> Result<(), DeviceError> {
        self.activate(None).connect(0).await?;
        self.end().await;
        Ok(())
    }
}

impl Active<'_> {
    async fn connect_all(&mut self) -> Result<(), DeviceError> {
        if !self.turn.setup.mapping.connect_on_use {
            for index in 0..self.connections.len() {
                self.connect(index).await?;
            }
        }
        Ok(())
    }

    async fn attach(&mut self, index: usize) -> Result<(), DeviceError> {
        let (setup, name) = (self.turn.setup, self.adapter.name());
        let connection = &mut self.connections[index];
        connection.hang_up(Duration::ZERO).await;
        let limit = setup.timeout.max(CONNECT_TIMEOUT);
        let link = match timeout(limit, self.adapter.open()).await {
            Ok(link) => link.map_err(|error| setup.error(format!("cannot open {name}: {error}")))?,
            Err(_) => return Err(setup.error(format!("cannot open {name}: no answer in {limit:?}"))),
        };
        connection.channel = Some(Channel::new(link, setup.codec.framing.clone()));
        Ok(())
    }

    /// Holds one of the rig's doors until the system has answered, so that its listen queue stays short.
    pub async fn connect(&mut self, index: usize) -> Result<(), DeviceError> {
        let setup = self.turn.setup;
        let _door = setup.doors.acquire().await;
        self.attach(index).await?;
        self.greet(index).await?;

        let connection = &mut self.connections[index];
        if connection.takes_barrier(setup) {
            let stop = connection.pass_barrier(&mut self.turn).await?;
            self.require(stop, "the barrier's answer on a new connection")?;
            if self.connections[index].heard.messages.len() > 0 {
                let name = self.adapter.name();
                let cause =
                    format!("{name} said `{}` unasked; describe that as a `greeting`, or ignore it", self.excerpt());
                return Err(setup.error(cause));
            }
        }
        Ok(())
    }

    /// Reads the greeting and says hello, judging nothing.
    async fn greet(&mut self, index: usize) -> Result<(), DeviceError> {
        let setup = self.turn.setup;
        if let Some(end) = &setup.mapping.greeting {
            let deadline = self.turn.deadline();
            let stop = self.connections[index].read_reply(&mut self.turn, end, deadline).await?;
            self.require(stop, "the greeting")?;
        }
        for line in &self.connections[index].script(setup).hello {
            let stop = self.connections[index].exchange(&mut self.turn, line, None).await?;
            self.require(stop, "the reply to `hello`")?;
        }
        self.connections[index].heard.clear();
        Ok(())
    }

    fn require(&mut self, stop: Stop, awaited: &str) -> Result<(), DeviceError> {
        let cause = match stop {
            Stop::Reached => return Ok(()),
            Stop::Ended => format!("the stream ended before {awaited}"),
            Stop::TimedOut => format!("{awaited} did not come within {:?}", self.turn.timeout),
        };
        Err(self.turn.setup.error(format!("{}: {cause} (heard `{}`)", self.adapter.name(), self.excerpt())))
    }

    /// Closes every connection. After a goodbye, the end of the stream shows that the system has let go of it.
    async fn leave(&mut self, grace: Duration) -> Result<(), DeviceError> {
        let mut result = Ok(());
        for index in 0..self.connections.len() {
            result = result.and(self.say_goodbye(index).await);
            self.connections[index].hang_up(grace).await;
        }
        result
    }

    async fn say_goodbye(&mut self, index: usize) -> Result<(), DeviceError> {
        let (connection, turn) = (&mut self.connections[index], &mut self.turn);
        let Some(goodbye) = connection.script(turn.setup).goodbye.as_ref().filter(|_| connection.is_open()) else {
            return Ok(());
        };
        connection.queue(turn, goodbye)?;
        match connection.read(turn, Goal::Nothing, "", turn.deadline()).await? {
            Stop::TimedOut => self.require(Stop::TimedOut, "the end of the stream after `goodbye`"),
            _ => Ok(()),
        }
    }

    async fn send_reset(&mut self, action: &Action, watchful: bool) -> Result<(), DeviceError> {
        if watchful && *self.footing != Footing::Sure {
            Box::pin(self.regain_footing()).await?;
        }
        if *self.footing != Footing::Sure || self.connections.iter().any(|connection| connection.ended) {
            Box::pin(self.recover()).await?;
        }
        let timed_out = self.perform(action).await?;
        let heard = &self.connections[0].heard;
        let stop = if heard.closed {
            Stop::Ended
        } else if timed_out {
            Stop::TimedOut
        } else {
            Stop::Reached
        };
        self.require(stop, "the reply to the reset")?;
        if self.connections[0].heard.overflowed {
            if watchful {
                let cause = format!("the reset was answered with more than one reply (`{}`)", self.excerpt());
                return Err(self.turn.setup.error(cause));
            }
            Box::pin(self.drain(0)).await?;
            *self.footing = Footing::Sure;
        }
        Ok(())
    }

    /// Clears the way for a reset line: replaces connections that have ended, and lets late lines pass.
    async fn recover(&mut self) -> Result<(), DeviceError> {
        for index in 0..self.connections.len() {
            if *self.footing != Footing::Sure {
                self.drain(index).await?;
            }
            if self.connections[index].ended {
                self.connect(index).await?;
            }
        }
        *self.footing = Footing::Sure;
        self.forget();
        Ok(())
    }

    async fn drain(&mut self, index: usize) -> Result<(), DeviceError> {
        let (connection, turn) = (&mut self.connections[index], &mut self.turn);
        let stop = connection.read(turn, Goal::Silence(turn.timeout), "", turn.deadline() + turn.timeout).await?;
        connection.hear_unfinished(turn);
        if stop == Stop::TimedOut { self.require(stop, "silence before the reset") } else { Ok(()) }
    }

    async fn pulse_dtr(&mut self) -> Result<(), DeviceError> {
        for index in 0..self.connections.len() {
            if !self.connections[index].is_open() {
                self.attach(index).await?;
            }
            self.set_dtr(index, false)?;
            let (connection, turn) = (&mut self.connections[index], &mut self.turn);
            connection.read(turn, Goal::Nothing, "", Instant::now() + DTR_PULSE).await?;
            connection.hear_unfinished(turn);
            (connection.marks, connection.waited) = (0, Vec::new());
            self.set_dtr(index, true)?;
            if self.turn.setup.mapping.greeting.is_none() {
                // Nothing will say that it is up, and what it says while starting is no answer.
                self.drain(index).await?;
            }
            self.greet(index).await?;
        }
        *self.footing = Footing::Sure;
        Ok(())
    }

    fn set_dtr(&mut self, index: usize, asserted: bool) -> Result<(), DeviceError> {
        let set = self.connections[index].channel.as_mut().map_or(Ok(()), |channel| channel.set_dtr(asserted));
        set.map_err(|error| self.turn.setup.error(format!("cannot set DTR on {}: {error}", self.adapter.name())))
    }
}
