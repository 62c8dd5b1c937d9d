//! Hands out sessions that are reset and set up, and prepares spare ones in the background.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::sync::Mutex;
use tokio::task::JoinSet;

use super::jobs::Jobs;
use super::session::{Counters, Session};
use crate::run::{DeviceError, Incident, Rig};

/// Inputs by name, each with its length if it is a wait.
pub type Setup = Arc<[(String, Option<Duration>)]>;

/// How many steps before an outage are shown.
pub const LAST_STEPS: usize = 12;

type Prepared = Result<Box<Session>, Box<Incident>>;

pub struct Pool {
    pub rig: Arc<dyn Rig>,
    pub jobs: Jobs,
    /// One for each stage.
    pub counters: Vec<Arc<Counters>>,
    spares: usize,
    /// The one stage that the spares serve.
    spares_owner: Cell<Option<usize>>,
    opened: Cell<usize>,
    #[allow(clippy::vec_box, reason = "sessions move in and out for every test")]
    idle: RefCell<Vec<Box<Session>>>,
    /// Spare sessions on their way, and the set-up that they are getting.
    preparing: Mutex<(JoinSet<Prepared>, Setup)>,
}

impl Pool {
    /// The rig must have a seat for each job and each spare.
    pub fn new(rig: Arc<dyn Rig>, jobs: usize, spares: usize, stages: usize) -> Self {
        let counters = (0..stages).map(|_| Arc::default()).collect();
        let (spares_owner, opened, idle, preparing) = Default::default();
        Self { rig, jobs: Jobs::new(jobs), counters, spares, spares_owner, opened, idle, preparing }
    }

    pub fn steps(&self) -> u64 {
        self.counters.iter().map(|counters| counters.steps()).sum()
    }

    /// A session whose record holds the answers to `setup`, not yet judged. The caller must hold a job.
    pub async fn acquire(&self, stage: usize, setup: &Setup) -> Prepared {
        if self.spares == 0 || setup.is_empty() || self.spares_owner.get().is_some_and(|owner| owner != stage) {
            return self.prepare(stage, setup.clone()).await;
        }
        self.spares_owner.set(Some(stage));
        let (spares, prepared_for) = &mut *self.preparing.lock().await;
        if prepared_for != setup {
            self.recall(spares).await?;
            *prepared_for = setup.clone();
        }
        while spares.len() < self.spares {
            spares.spawn(self.prepare(stage, setup.clone()));
        }
        next_prepared(spares).await.expect("spares were just spawned")
    }

    /// Lets another stage have the spares, if they were this one's.
    pub fn give_up_spares(&self, stage: usize) {
        self.spares_owner.set(self.spares_owner.get().filter(|owner| *owner != stage));
    }

    pub fn release(&self, session: Box<Session>) {
        self.idle.borrow_mut().push(session);
    }

    fn prepare(&self, stage: usize, setup: Setup) -> impl Future<Output = Prepared> + Send + use<> {
        let used = self.idle.borrow_mut().pop();
        let used = used.ok_or_else(|| (self.rig.clone(), self.opened.replace(self.opened.get() + 1)));
        let counters = self.counters[stage].clone();
        async move {
            let mut session = match used {
                Ok(session) => session,
                Err((rig, seat)) => {
                    let device = rig.open(seat).await.map_err(|error| incident(error, None))?;
                    Box::new(Session::new(device, rig.can_reset()))
                }
            };
            session.counters = counters;
            session.reset().await.map_err(|error| incident(error, Some(&session)))?;
            for (input, wait) in &*setup {
                session.exchange(input, *wait).await.map_err(|error| incident(error, Some(&session)))?;
            }
            Ok(session)
        }
    }

    async fn recall(&self, spares: &mut JoinSet<Prepared>) -> Result<(), Box<Incident>> {
        while let Some(session) = next_prepared(spares).await {
            self.release(session?);
        }
        Ok(())
    }

    /// Adds what the rig knows: whether the system has gone away, and its log.
    pub async fn with_outage(&self, mut incident: Incident) -> Incident {
        if let Some(outage) = self.rig.outage().await.filter(|outage| !incident.cause.contains(outage)) {
            incident.cause = format!("{outage} ({})", incident.cause);
        }
        Incident { log: self.rig.log(), ..incident }
    }

    /// After the last test: no session may have more to say.
    pub async fn finish(&self) -> Result<(), Box<Incident>> {
        // A spare was reset in the background, which may have shown what its last test left over.
        self.recall(&mut self.preparing.lock().await.0).await?;
        let mut sessions = self.idle.take();
        let finish = async |session: &mut Session| session.finish().await.map_err(|it| incident(it, Some(session)));
        let endings = join_all(sessions.iter_mut().map(|session| finish(session))).await;
        self.idle.replace(sessions);
        endings.into_iter().collect()
    }

    /// Ends every session, and then the system.
    pub async fn close(&self) {
        self.preparing.lock().await.0.shutdown().await;
        let mut sessions = self.idle.take();
        join_all(sessions.iter_mut().map(|session| session.close())).await;
        drop(sessions);
        self.rig.stop().await;
    }
}

async fn next_prepared(spares: &mut JoinSet<Prepared>) -> Option<Prepared> {
    Some(spares.join_next().await?.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic())))
}

pub fn incident(error: DeviceError, session: Option<&Session>) -> Box<Incident> {
    let last_steps = session.map(|session| session.last_steps(LAST_STEPS)).unwrap_or_default();
    Box::new(Incident { cause: error.0, last_steps, log: None })
}
