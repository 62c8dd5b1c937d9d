//! Processes that end with their owner, together with all that they started.

use std::io;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use nix::sys::signal::Signal;
use process_wrap::tokio::{ChildWrapper, CommandWrap, ProcessGroup};
use tokio::process::{ChildStdin, ChildStdout, Command};

use crate::{Log, reaper};

/// How long a killed process may take to go. One that is stuck in a driver is left to the system.
const DYING: Duration = Duration::from_secs(2);

/// A command to run, with no shell.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The program and its arguments.
    pub words: Vec<String>,
    /// The working folder, if not the current one.
    pub folder: Option<PathBuf>,
    /// Additions to the environment.
    pub environment: Vec<(String, String)>,
}

impl Program {
    /// Splits a command line into words as a shell would, expanding nothing.
    pub fn parse(line: &str) -> io::Result<Self> {
        let words = shell_words::split(line).map_err(|error| io::Error::new(io::ErrorKind::InvalidInput, error))?;
        if words.is_empty() {
            return Err(empty_command());
        }
        Ok(Self { words, ..Self::default() })
    }

    /// Starts it with no input, and with all of its output in `log`.
    pub fn start(&self, log: &Log) -> io::Result<Child> {
        self.spawn(Stdio::null(), log.stdio()?, log)
    }

    pub(crate) fn start_piped(&self, log: &Log) -> io::Result<(Child, ChildStdin, ChildStdout)> {
        let mut child = self.spawn(Stdio::piped(), Stdio::piped(), log)?;
        let pipes = child.process.stdin().take().zip(child.process.stdout().take());
        let (input, output) = pipes.ok_or_else(|| io::Error::other("the process has no pipes"))?;
        Ok((child, input, output))
    }

    fn spawn(&self, input: Stdio, output: Stdio, log: &Log) -> io::Result<Child> {
        let (program, arguments) = self.words.split_first().ok_or_else(empty_command)?;
        let mut command = Command::new(program);
        command.args(arguments).envs(self.environment.iter().cloned());
        command.stdin(input).stdout(output).stderr(log.stdio()?);
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        let process = CommandWrap::from(command).wrap(ProcessGroup::leader()).spawn()?;
        let group = process.id().inspect(|&group| reaper::watch(group));
        Ok(Child { process, group })
    }
}

fn empty_command() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, "the command is empty")
}

/// A process that leads a group of its own. The group is killed when the process ends or this is dropped.
#[derive(Debug)]
pub struct Child {
    process: Box<dyn ChildWrapper>,
    /// Until the group is killed. Its number may belong to a stranger after that.
    group: Option<u32>,
}

impl Child {
    /// How the process ended, if it has.
    pub fn status(&mut self) -> Option<ExitStatus> {
        let status = self.process.inner_mut().try_wait().ok().flatten()?;
        self.kill();
        Some(status)
    }

    /// How the process ended, if it does within `limit`.
    pub async fn wait(&mut self, limit: Duration) -> Option<ExitStatus> {
        let _ = tokio::time::timeout(limit, self.process.inner_mut().wait()).await;
        self.status()
    }

    /// Asks the group to end, and kills it after `grace`.
    pub async fn terminate(&mut self, grace: Duration) {
        if self.group.is_some() {
            let _ = self.process.signal(Signal::SIGTERM as i32);
        }
        self.end_after(grace).await;
    }

    pub(crate) async fn end_after(&mut self, grace: Duration) {
        if grace.is_zero() || self.wait(grace).await.is_none() {
            self.kill();
            self.wait(DYING).await;
        }
    }

    fn kill(&mut self) {
        if let Some(group) = self.group.take() {
            let _ = self.process.start_kill();
            reaper::forget(group);
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
    }
}
