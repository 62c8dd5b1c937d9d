//! The rig of a scenario: it starts the system and hands out sessions.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use async_trait::async_trait;
use gedanken_adapters::{Adapter, Log};
use tokio::sync::{OnceCell, Semaphore};

use super::document::Reset;
use super::mapping::{Action, Codec, End, Mapping, lines};
use super::scope::Place;
use super::session::{Parting, Session};
use super::system::{Recipe, System};
use super::transport::Transport;
use super::{DEFAULT_TIMEOUT, Options, Scenario, SetupError, Tap};
use crate::run::{Device, DeviceError, Rig};
use crate::source::{InputError, Source};

/// The number of sessions where nothing limits it.
const MANY_SEATS: usize = 1024;
/// How many connections are being made at once. ngIRCd's listen backlog is 10, and a dropped SYN costs a second.
const DOORS: usize = 4;

/// What all the sessions of a rig share.
pub(super) struct Setup {
    pub mapping: Arc<Mapping>,
    pub codec: Codec,
    pub end: End,
    pub timeout: Duration,
    pub reset: Reset,
    /// Each session has a system to itself.
    pub isolated: bool,
    /// What `send=LINE` does.
    pub reset_action: Option<Action>,
    pub doors: Semaphore,
    pub tap: Option<Tap>,
    pub parting: Mutex<Parting>,
    /// Lines left over at a reset are no news: a wrong answer has been seen, or the specification has timeouts.
    pub excused: AtomicBool,
    /// A connection has ended or a timeout has passed since the system was last found well.
    pub troubled: AtomicBool,
    log: Mutex<Option<Log>>,
}

impl Setup {
    pub fn error(&self, cause: impl AsRef<str>) -> DeviceError {
        self.troubled.store(true, Ordering::Relaxed);
        DeviceError(self.mapping.scope.secrets.mask(cause.as_ref()).into_owned())
    }

    /// Starts or restarts `system`, whose log is then the one to show.
    pub async fn launch(&self, system: &System) -> Result<Arc<dyn Adapter>, DeviceError> {
        let adapter = system.launch().await;
        *locked(&self.log) = system.log();
        adapter.map_err(|cause| self.error(cause))
    }
}

type Launched = Result<(Arc<System>, Arc<dyn Adapter>), DeviceError>;

pub(super) struct ScenarioRig {
    setup: Arc<Setup>,
    recipe: Arc<Recipe>,
    transport: Transport,
    seats: usize,
    /// The one system, unless each session has its own.
    shared: Option<OnceCell<Launched>>,
    systems: Mutex<Vec<Weak<System>>>,
}

impl ScenarioRig {
    pub fn new(scenario: &Scenario, options: &Options) -> Result<Self, SetupError> {
        let Scenario { layers, mapping, .. } = scenario;
        let transport = Transport::choose(scenario.transport.as_ref(), options)?;
        let recipe = if options.target.is_some() { Arc::default() } else { scenario.recipe.clone() };
        if matches!(transport, Transport::Serial { .. }) && mapping.connections.len() > 1 {
            return Err(InputError::in_file(layers.path(), "a serial port carries only one connection").into());
        }
        let mut codec = mapping.codec.clone();
        codec.framing = options.line_ending.map_or(codec.framing, lines);

        let written = layers.find(|document| &document.reset).filter(|_| options.reset.is_none());
        let reset = options.reset.clone().or(written.map(|(_, reset)| reset.value.clone()));
        let reset = reset.unwrap_or_else(|| transport.default_reset());
        let refuse = |cause: String| match written {
            Some((source, reset)) => SetupError::Scenario(source.error(reset.span.clone(), cause)),
            None => SetupError::Options(format!("--reset: {cause}")),
        };
        transport.check_reset(&reset, recipe.starts()).map_err(|cause| refuse(cause.into()))?;
        let mut reset_action = None;
        if let Reset::Send(line) = &reset {
            let template = mapping.scope.parse(&Source::new(layers.path(), ""), line, Place::WIRE);
            let template = template.map_err(|(_, cause)| refuse(cause))?;
            codec.try_out(&template).map_err(|cause| refuse(format!("this cannot be sent: {cause}")))?;
            reset_action = Some(Action::sending(template));
        }

        let isolated = recipe.per_seat || recipe.starts() && reset == Reset::Restart;
        let parallel = match &transport {
            _ if reset == Reset::None => false,
            _ if isolated => transport.tells_systems_apart(),
            Transport::Serial { .. } => false,
            Transport::Process(_) if !recipe.starts() => true,
            _ => !mapping.scope.names.is_empty(),
        };
        let seats = layers.value(|document| &document.seats).map_or(if parallel { MANY_SEATS } else { 1 }, Into::into);
        let setup = Setup {
            mapping: mapping.clone(),
            codec,
            end: End { quiet: options.quiet.or(mapping.end.quiet), ..mapping.end.clone() },
            timeout: options.timeout.or(layers.value(|d| &d.timeout).map(|it| it.0)).unwrap_or(DEFAULT_TIMEOUT),
            reset,
            isolated,
            reset_action,
            doors: Semaphore::new(DOORS),
            tap: options.tap.clone(),
            parting: Mutex::new(Parting::After(0)),
            excused: false.into(),
            troubled: false.into(),
            log: Mutex::default(),
        };
        let shared = (!isolated).then(OnceCell::new);
        Ok(Self { setup: Arc::new(setup), recipe, transport, seats, shared, systems: Mutex::default() })
    }

    async fn launch(&self) -> Launched {
        let system = System::new(self.recipe.clone(), self.transport.clone());
        let system = Arc::new(system.map_err(|cause| self.setup.error(cause))?);
        locked(&self.systems).retain(|known| known.strong_count() > 0);
        locked(&self.systems).push(Arc::downgrade(&system));
        let adapter = self.setup.launch(&system).await?;
        Ok((system, adapter))
    }

    fn systems(&self) -> Vec<Arc<System>> {
        locked(&self.systems).iter().filter_map(Weak::upgrade).collect()
    }

    fn death(&self) -> Option<String> {
        let (system, death) = self.systems().into_iter().find_map(|system| system.death().map(|how| (system, how)))?;
        *locked(&self.setup.log) = system.log();
        Some(death)
    }

    /// Only a server with a barrier is asked: to any other device a new connection may be a step.
    async fn stall(&self) -> Option<String> {
        let is_server = matches!(self.transport, Transport::Tcp(_) | Transport::Tls { .. });
        if !is_server || self.setup.mapping.barrier.is_none() || self.setup.reset == Reset::None {
            return None;
        }
        let (system, adapter) = self.shared.as_ref()?.get()?.as_ref().ok()?;
        let error = Session::new(self.setup.clone(), adapter.clone(), system.clone()).probe().await.err()?;
        Some(format!("the system no longer answers: {error}"))
    }
}

#[async_trait]
impl Rig for ScenarioRig {
    async fn open(&self, _seat: usize) -> Result<Box<dyn Device>, DeviceError> {
        let (system, adapter) = match &self.shared {
            Some(cell) => cell.get_or_init(|| self.launch()).await.clone()?,
            None => self.launch().await?,
        };
        let mut session = Session::new(self.setup.clone(), adapter, system);
        session.begin().await?;
        Ok(Box::new(session))
    }

    fn can_reset(&self) -> bool {
        self.setup.reset != Reset::None
    }

    fn seats(&self) -> usize {
        self.seats
    }

    fn expect_timeouts(&self) {
        self.setup.excused.store(true, Ordering::Relaxed);
    }

    async fn outage(&self) -> Option<String> {
        self.setup.excused.store(true, Ordering::Relaxed);
        if !self.setup.troubled.load(Ordering::Relaxed) {
            return self.death();
        }
        let stall = self.stall().await;
        if let Some(system) = self.systems().first() {
            system.settle().await;
        }
        let outage = self.death().or(stall);
        self.setup.troubled.store(outage.is_some(), Ordering::Relaxed);
        outage
    }

    fn log(&self) -> Option<String> {
        let tail = locked(&self.setup.log).as_ref()?.tail();
        (!tail.is_empty()).then(|| self.setup.mapping.scope.secrets.mask(&tail).into_owned())
    }

    async fn stop(&self) {
        futures_util::future::join_all(self.systems().iter().map(|system| system.stop())).await;
    }
}

pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
