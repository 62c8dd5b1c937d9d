//! Prepares, starts and stops a system under test.

use std::fs::Permissions;
use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path};
use std::process::ExitStatus;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use gedanken_adapters::{Adapter, Child, Log};
use regex::Regex;
use tempfile::TempDir;
use tokio::time::{sleep, timeout};

use super::command::Command;
use super::document::File;
use super::layers::{Layers, read_beside, regex};
use super::scope::{Place, Scope};
use super::template::{Slot, Template, Values};
use super::transport::Transport;
use crate::format::yaml::{Text, TextOr};
use crate::source::{InputError, Source};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const STOP_GRACE: Duration = Duration::from_secs(2);
const READY_POLL: Duration = Duration::from_millis(2);
/// A dying process closes its sockets this long before its status can be read, and its last words reach the log.
const LAST_WORDS: Duration = Duration::from_millis(20);
/// Another program can take a free port before the system binds it.
const START_ATTEMPTS: usize = 3;

/// The `system` key, ready for use. The default starts nothing.
#[derive(Default)]
pub(super) struct Recipe {
    files: Vec<(String, Template)>,
    prepare: Vec<Command>,
    start: Option<Command>,
    ready: Option<Regex>,
    timeout: Option<Duration>,
    pub per_seat: bool,
    needs_folder: bool,
}

impl Recipe {
    pub fn read(layers: &Layers, scope: &Scope) -> Result<Self, InputError> {
        let Some((source, system)) = layers.find(|document| &document.system) else {
            return Ok(Self { needs_folder: layers.find(|document| &document.device).is_some(), ..Self::default() });
        };
        let mut environment = Vec::new();
        for (name, value) in &system.environment {
            environment.push((name.value.clone(), scope.template(source, value, Place::SYSTEM)?));
        }
        let command = |line: &Text| {
            let mut command = Command::read(source, line, scope)?;
            command.environment.clone_from(&environment);
            Ok::<_, InputError>(command)
        };
        let files = system.files.iter().map(|(name, content)| read_file(source, name, content, scope));
        Ok(Self {
            files: files.collect::<Result<_, _>>()?,
            prepare: system.prepare.iter().map(command).collect::<Result<_, _>>()?,
            start: system.start.as_ref().map(command).transpose()?,
            ready: system.ready.as_ref().map(|text| regex(source, text)).transpose()?,
            timeout: system.timeout.map(|period| period.0),
            per_seat: system.per_seat,
            needs_folder: true,
        })
    }

    pub fn starts(&self) -> bool {
        self.start.is_some()
    }

    fn timeout(&self) -> Duration {
        self.timeout.unwrap_or(DEFAULT_TIMEOUT)
    }
}

fn read_file(
    source: &Source,
    name: &Text,
    content: &TextOr<File>,
    scope: &Scope,
) -> Result<(String, Template), InputError> {
    if name.is_empty() || !Path::new(&name.value).components().all(|part| matches!(part, Component::Normal(_))) {
        return Err(source.error(name.span.clone(), "a file's name must stay inside the temporary folder"));
    }
    let template = match content {
        TextOr::Text(text) => scope.template(source, text, Place::SYSTEM)?,
        TextOr::Map(File { from }) => {
            let file = read_beside(source, from)?;
            scope.parse(source, &file.text, Place::SYSTEM).map_err(|(at, cause)| file.error(at..at + 1, cause))?
        }
    };
    Ok((name.value.clone(), template))
}

/// One copy of the system. Dropping it kills its process and then removes its folder.
pub(super) struct System {
    recipe: Arc<Recipe>,
    transport: Transport,
    state: Mutex<State>,
    folder: Option<TempDir>,
}

#[derive(Default)]
struct State {
    child: Option<Child>,
    log: Option<Log>,
    prepared: bool,
}

impl System {
    pub fn new(recipe: Arc<Recipe>, transport: Transport) -> Result<Self, String> {
        // Its files may hold secrets.
        let private =
            || tempfile::Builder::new().prefix("gedanken-").permissions(Permissions::from_mode(0o700)).tempdir();
        let folder = recipe.needs_folder.then(private).transpose();
        let folder = folder.map_err(|error| format!("cannot make a temporary folder: {error}"))?;
        Ok(Self { recipe, transport, state: Mutex::default(), folder })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts the system anew, and gives the way to it once it is ready.
    pub async fn launch(&self) -> Result<Arc<dyn Adapter>, String> {
        self.stop().await;
        let folder = self.folder.as_ref().map(|folder| folder.path().to_string_lossy()).unwrap_or_default();
        let mut attempts = 1..START_ATTEMPTS;
        loop {
            let log = Log::new().map_err(|error| format!("cannot make a pipe for the log: {error}"))?;
            self.state().log = Some(log.clone());
            let port = if self.folder.is_some() { free_port()? } else { String::new() };
            let values = [(Slot::Dir, &*folder), (Slot::Port, &*port)];
            self.prepare(&values, &log).await?;
            match self.start(&values, &log).await? {
                None => return self.transport.adapter(&values, &log),
                Some(_) if attempts.next().is_some() => {}
                Some(status) => {
                    sleep(LAST_WORDS).await;
                    return Err(format!("the system ended before it was ready ({status})"));
                }
            }
        }
    }

    async fn prepare(&self, values: &(impl Values + Sync), log: &Log) -> Result<(), String> {
        for (name, content) in &self.recipe.files {
            let (path, content) = (Path::new(values.get(Slot::Dir)).join(name), content.to_text(values)?);
            let written =
                path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(&path, content));
            written.map_err(|error| format!("cannot write {name}: {error}"))?;
        }
        if self.state().prepared {
            return Ok(());
        }
        for command in &self.recipe.prepare {
            let (name, mut child) = spawn(command, values, log)?;
            let status = child.wait(self.recipe.timeout()).await;
            if !status.is_some_and(|status| status.success()) {
                sleep(LAST_WORDS).await;
                let late = || format!("not finished after {:?}", self.recipe.timeout());
                return Err(format!("{name} failed ({})", status.map_or_else(late, |status| status.to_string())));
            }
        }
        self.state().prepared = true;
        Ok(())
    }

    /// Gives the system's status if it ends before it is ready.
    async fn start(&self, values: &(impl Values + Sync), log: &Log) -> Result<Option<String>, String> {
        let Some(command) = &self.recipe.start else { return Ok(None) };
        let (name, mut child) = spawn(command, values, log)?;
        let become_ready = async {
            loop {
                let logged = self.recipe.ready.as_ref().is_none_or(|pattern| pattern.is_match(&log.tail()));
                let ready = logged && self.transport.is_up(values).await;
                match child.status() {
                    None if !ready => sleep(READY_POLL).await,
                    status => return status,
                }
            }
        };
        let limit = self.recipe.timeout();
        let status = timeout(limit, become_ready).await.map_err(|_| format!("{name} was not ready after {limit:?}"))?;
        tracing::debug!("started {name}");
        self.state().child = status.is_none().then_some(child);
        Ok(status.map(|status| status.to_string()))
    }

    /// Gives a process that is dying the time to.
    pub async fn settle(&self) {
        if self.recipe.starts() {
            sleep(LAST_WORDS).await;
        }
    }

    /// How the system ended, if it did by itself.
    pub fn death(&self) -> Option<String> {
        self.status().map(ending)
    }

    /// The same, unless it ended with success.
    pub fn crash(&self) -> Option<String> {
        self.status().filter(|status| !status.success()).map(ending)
    }

    fn status(&self) -> Option<ExitStatus> {
        self.state().child.as_mut()?.status()
    }

    pub fn log(&self) -> Option<Log> {
        self.state().log.clone()
    }

    pub async fn stop(&self) {
        let child = self.state().child.take();
        if let Some(mut child) = child {
            child.terminate(STOP_GRACE).await;
        }
    }
}

fn ending(status: ExitStatus) -> String {
    format!("the system has ended ({status})")
}

fn spawn(command: &Command, values: &(impl Values + Sync), log: &Log) -> Result<(String, Child), String> {
    let program = command.program(values)?;
    let name = program.words.first().cloned().unwrap_or_default();
    let child = program.start(log).map_err(|error| format!("cannot start {name}: {error}"))?;
    Ok((name, child))
}

fn free_port() -> Result<String, String> {
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|listener| listener.local_addr());
    address.map(|address| address.port().to_string()).map_err(|error| format!("cannot find a free port: {error}"))
}
