//! One test in progress: a session and an oracle, moved forward together.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;
use tokio::time::Instant;

use super::jobs::Job;
use super::pool::{self, LAST_STEPS, Setup};
use super::session::Session;
use super::{Halt, Meter, Pool, Tally, evidence, timekeeping};
use crate::model::{Behaviour, InputId, Machine, OutputId, Trace};
use crate::run::{Incident, Step};
use crate::strategy::Oracle;

/// With no reset, a failure shows at least this many steps, if it needs them.
const MARK_INTERVAL: u64 = 2000;
/// With no reset, the trace starts afresh past this many steps, so that memory stays flat.
const MAX_TRACE: usize = 500_000;
/// How often a timed test is run again after the machine lost too much time in it.
const RETRIES: usize = 3;

/// A result, or the lost time that casts doubt on it.
type InTime<T> = Result<T, Duration>;

/// What the tests of one stage share.
pub struct Bench<'a> {
    pub pool: &'a Pool,
    meter: &'a Meter<'a>,
    stage: usize,
    /// Kept for the tests of the plan, and not for those that look into a failure.
    pub tally: Option<&'a RefCell<Tally>>,
    /// A later run may skip the tests that pass.
    pub is_saved: bool,
    /// Judges the set-up.
    whole: Oracle,
    setup_inputs: Vec<InputId>,
    setup: Setup,
    /// Judges what follows the set-up.
    pub start: Oracle,
    waits: FxHashMap<InputId, Duration>,
    timed: bool,
    /// A timer runs in an initial state, so the time that a reset takes is lost too.
    timed_from_reset: bool,
    can_reset: bool,
    always_defined: bool,
}

fn waits_of(behaviour: &dyn Behaviour) -> FxHashMap<InputId, Duration> {
    let waits = behaviour.timing().into_iter().flat_map(|timing| &timing.waits);
    waits.filter_map(|(name, period)| Some((behaviour.find_input(name)?, *period))).collect()
}

impl<'a> Bench<'a> {
    pub fn new(pool: &'a Pool, meter: &'a Meter<'a>, start: Oracle, stage: usize) -> Self {
        let behaviour = start.behaviour();
        if behaviour.timing().is_some() {
            pool.rig.expect_timeouts();
        }
        Self {
            pool,
            meter,
            stage,
            tally: None,
            is_saved: false,
            whole: start.clone(),
            setup_inputs: Vec::new(),
            setup: Setup::default(),
            waits: waits_of(&**behaviour),
            timed: behaviour.timing().is_some(),
            timed_from_reset: timekeeping::runs_from_the_start(&**behaviour),
            can_reset: pool.rig.can_reset(),
            always_defined: behaviour.downcast::<Machine>().is_some_and(Machine::is_complete),
            start,
        }
    }

    /// Has every test begin with these inputs of `whole`.
    pub fn after(mut self, whole: &Arc<dyn Behaviour>, inputs: &[InputId]) -> Self {
        let waits = waits_of(&**whole);
        self.setup =
            inputs.iter().map(|input| (whole.input_name(*input).into_owned(), waits.get(input).copied())).collect();
        self.setup_inputs = inputs.to_vec();
        self.whole = Oracle::new(whole.clone());
        self.timed_from_reset = timekeeping::runs_from_the_start(&**whole);
        self
    }

    pub fn setup_length(&self) -> usize {
        self.setup.len()
    }

    pub fn probe(&self) -> Probe<'_> {
        let marks = Vec::new();
        Probe {
            bench: self,
            job: None,
            session: None,
            oracle: self.start.clone(),
            trace: Trace::new(),
            marks,
            reset_began: None,
            now: Instant::now(),
        }
    }
}

pub struct Probe<'a> {
    bench: &'a Bench<'a>,
    /// Held for as long as the session is.
    job: Option<Job<'a>>,
    session: Option<Box<Session>>,
    pub oracle: Oracle,
    /// Since the set-up. With no reset, only the recent part.
    pub trace: Trace,
    /// With no reset: the oracle at two recent lengths of the session, from which a failure's states are worked out.
    marks: Vec<(u64, Oracle)>,
    /// Kept where that time counts as lost.
    reset_began: Option<Instant>,
    now: Instant,
}

impl Drop for Probe<'_> {
    fn drop(&mut self) {
        self.session.take().into_iter().for_each(|session| self.bench.pool.release(session));
    }
}

impl Probe<'_> {
    /// Ends the test. The device is reset only when the next one begins.
    pub fn reset(&mut self) {
        self.session.take().into_iter().for_each(|session| self.bench.pool.release(session));
        self.job = None;
        self.oracle.reset();
        self.trace.clear();
    }

    /// A line that is left over, or a crash, shows only in the reset after a test. So one that is to be saved as passed
    /// is reset at once. Timeouts excuse such lines, and would run on after an early reset.
    pub async fn conclude(&mut self) -> Result<(), Halt> {
        match self.session.as_mut().filter(|_| self.bench.is_saved && !self.bench.timed) {
            Some(session) => {
                session.reset().await.map_err(|error| Halt::Incident(pool::incident(error, Some(session))))
            }
            None => Ok(()),
        }
    }

    /// Runs `word` from the start, as far as it is defined.
    pub async fn test(&mut self, word: &[InputId]) -> Result<(), Halt> {
        self.reset();
        self.begin().await?;
        for &input in word {
            if !self.bench.always_defined && !self.oracle.defines(input).map_err(|error| self.mistake(error, input))? {
                break;
            }
            self.send(input).await?;
        }
        Ok(())
    }

    /// Takes a session, if the test has none yet, and judges its set-up.
    pub async fn begin(&mut self) -> Result<(), Halt> {
        if self.session.is_some() {
            return Ok(());
        }
        let mut lost = Duration::ZERO;
        for _ in 0..=RETRIES {
            match self.set_up().await? {
                Ok(()) => return Ok(()),
                Err(excess) => lost = excess,
            }
            self.reset();
        }
        Err(timekeeping::unsure(lost))
    }

    async fn set_up(&mut self) -> Result<InTime<()>, Halt> {
        let bench = self.bench;
        // Looking into a failure has a deadline, so it goes before every plan.
        let job = bench.pool.jobs.take(bench.tally.map_or(0, |_| bench.stage + 1)).await;
        bench.meter.allow(bench.pool, bench.setup.len().max(1), self.now)?;
        self.reset_began = (bench.timed_from_reset && bench.can_reset).then(Instant::now);
        let session = bench.pool.acquire(bench.stage, &bench.setup).await.map_err(Halt::Incident)?;
        self.job = Some(job);
        let session = &**self.session.insert(session);
        if bench.setup.is_empty() {
            return Ok(Ok(()));
        }
        let mut oracle = bench.whole.clone();
        for (done, (&input, entry)) in bench.setup_inputs.iter().zip(session.entries()).enumerate() {
            let allowed = oracle.step(input, session.output(entry))?.is_some();
            let timing = oracle.behaviour().timing();
            let so_far = &session.entries()[..=done];
            if let Some(lost) = timing.and_then(|timing| timekeeping::doubt(timing, self.reset_began, so_far, allowed))
            {
                return Ok(Err(lost));
            }
            if !allowed {
                let mut steps = session.last_steps(usize::MAX);
                steps.truncate(done + 1);
                evidence::name_states(&mut steps, bench.whole.clone());
                return Err(wrong(bench.pool, &oracle, input, steps, 0).await);
            }
            if let Some(tally) = bench.tally {
                tally.borrow_mut().fire(oracle.fired(), session, bench.setup.len() - done - 1);
            }
        }
        Ok(Ok(()))
    }

    /// Sends an input that is defined, and judges the answer.
    #[inline]
    pub async fn send(&mut self, input: InputId) -> Result<OutputId, Halt> {
        let judged =
            if self.bench.timed { Box::pin(self.exchange_in_time(input)).await? } else { self.exchange(input).await? };
        match judged {
            Some(output) => Ok(output),
            None => Err(Box::pin(self.explain(input)).await),
        }
    }

    /// `None` is a wrong answer.
    #[inline]
    async fn exchange(&mut self, input: InputId) -> Result<Option<OutputId>, Halt> {
        let bench = self.bench;
        if self.session.is_none() {
            Box::pin(self.begin()).await?;
        }
        if bench.meter.is_due(self.now) {
            bench.meter.tick().await;
            self.now = Instant::now();
        }
        bench.meter.allow(bench.pool, 1, self.now)?;
        let Some(session) = &mut self.session else { unreachable!("the test has begun") };
        if !bench.can_reset && (session.length() % MARK_INTERVAL == 0 || self.marks.is_empty()) {
            self.marks.drain(..self.marks.len().saturating_sub(1));
            self.marks.push((session.length(), self.oracle.clone()));
            if self.trace.len() > MAX_TRACE {
                self.trace.clear();
            }
        }

        let wait = if bench.timed { bench.waits.get(&input).copied() } else { None };
        if let Err(error) = session.exchange(&bench.start.behaviour().input_name(input), wait).await {
            return Err(Halt::Incident(pool::incident(error, Some(session))));
        }
        let Some(entry) = session.entries().last() else { unreachable!("the step was recorded") };
        self.now = entry.ended;
        let mut tally = bench.tally.map(RefCell::borrow_mut);
        let drawn = tally.as_ref().is_some_and(|tally| tally.taken.is_some()) && self.oracle.states().len() == 1;
        let source = drawn.then(|| Machine::state_of(&self.oracle.states()[0]));
        let output = match self.oracle.step(input, session.output(entry)) {
            Ok(Some(output)) => output,
            Ok(None) => return Ok(None),
            Err(error) => return Err(self.mistake(error, input)),
        };
        self.trace.push((input, output));
        if let Some(tally) = &mut tally {
            tally.fire(self.oracle.fired(), session, 0);
            if wait.is_none() {
                tally.time(input, (entry.ended - entry.began).as_nanos() as u64);
            }
            if let Some((taken, source)) = tally.taken.as_mut().zip(source) {
                *taken.entry((source, input, output)).or_default() += 1;
            }
        }
        Ok(Some(output))
    }

    /// Runs the test again, up to and including `input`, as long as too much time is lost in it to trust the answer.
    async fn exchange_in_time(&mut self, input: InputId) -> Result<Option<OutputId>, Halt> {
        let length = self.trace.len();
        let mut lost = match self.timed_exchange(input).await? {
            Ok(judged) => return Ok(judged),
            Err(lost) => lost,
        };
        if !self.bench.can_reset {
            return Err(timekeeping::unsure(lost));
        }
        let history = self.trace[..length].to_vec();
        'attempts: for _ in 0..RETRIES {
            tracing::debug!(?lost, "running a timed test again");
            self.reset();
            for (sent, earlier) in history.iter().map(|&(input, output)| (input, Some(output))).chain([(input, None)]) {
                match self.timed_exchange(sent).await? {
                    Err(excess) => lost = excess,
                    Ok(judged) if earlier.is_none() => return Ok(judged),
                    Ok(None) => return Err(self.explain(sent).await),
                    Ok(output) if output == earlier => continue,
                    // The device made another choice, so this is no longer the same test.
                    Ok(_) => {}
                }
                continue 'attempts;
            }
        }
        Err(timekeeping::unsure(lost))
    }

    async fn timed_exchange(&mut self, input: InputId) -> Result<InTime<Option<OutputId>>, Halt> {
        let judged = self.exchange(input).await?;
        let timing = self.oracle.behaviour().timing().zip(self.session.as_deref());
        let lost = timing.and_then(|(timing, session)| {
            timekeeping::doubt(timing, self.reset_began, session.entries(), judged.is_some())
        });
        Ok(lost.map_or(Ok(judged), Err))
    }

    /// The steps since the last reset, with the states that the specification could be in.
    pub fn steps(&self) -> Vec<Step> {
        let Some(session) = &self.session else { return Vec::new() };
        let Some((length, oracle)) = self.marks.first() else {
            let mut steps = session.last_steps(usize::MAX);
            let (setup, rest) = steps.split_at_mut(self.bench.setup.len());
            evidence::name_states(setup, self.bench.whole.clone());
            evidence::name_states(rest, self.bench.start.clone());
            return steps;
        };
        let wanted = (session.length() - length) as usize;
        let mut steps = session.last_steps(wanted);
        if steps.len() == wanted {
            evidence::name_states(&mut steps, oracle.clone());
        }
        steps
    }

    async fn explain(&self, input: InputId) -> Halt {
        let mut steps = self.steps();
        if !self.bench.can_reset {
            steps.drain(..evidence::last_known_point(&**self.oracle.behaviour(), &steps));
        }
        let earlier = self.session.as_ref().map_or(0, |session| session.length() - steps.len() as u64);
        wrong(self.bench.pool, &self.oracle, input, steps, earlier).await
    }

    fn mistake(&self, mut error: crate::model::ModelError, input: InputId) -> Halt {
        let tested = self.trace.iter().map(|(input, _)| *input).chain([input]);
        let tested = tested.map(|input| self.oracle.behaviour().input_name(input).into_owned());
        error.inputs = self.bench.setup.iter().map(|(name, _)| name.clone()).chain(tested).collect();
        error.into()
    }
}

/// A wrong answer is a failure, unless the whole system has gone away.
async fn wrong(pool: &Pool, oracle: &Oracle, input: InputId, mut steps: Vec<Step>, earlier_steps: u64) -> Halt {
    if let Some(cause) = pool.rig.outage().await {
        steps.drain(..steps.len().saturating_sub(LAST_STEPS));
        return Halt::Incident(Box::new(Incident { cause, last_steps: steps, log: None }));
    }
    match evidence::failure(oracle, input, steps, earlier_steps) {
        Ok(failure) => Halt::Wrong(Box::new(failure)),
        Err(error) => error.into(),
    }
}
