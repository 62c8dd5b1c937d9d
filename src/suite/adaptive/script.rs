//! Lets a strategy be written as straight-line code.
//!
//! The code is an `async` block that pauses at each action, and [`Script`] resumes it when the executor asks for the
//! next one. No runtime is involved.

use std::future::{Future, poll_fn};
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

use crate::model::{InputId, OutputId, StateId, Trace};
use crate::strategy::{Action, Guarantee, Oracle, Strategy};

#[derive(Default)]
struct Mailbox {
    start: Vec<StateId>,
    action: Option<Action>,
    answer: OutputId,
    tested: Vec<Trace>,
    guarantee: Guarantee,
}

/// A script's end of the line to the device.
#[derive(Clone, Default)]
pub(crate) struct Link(Arc<Mutex<Mailbox>>);

impl Link {
    fn mailbox(&self) -> MutexGuard<'_, Mailbox> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The states that the specification could be in when the script began, sorted.
    pub fn start(&self) -> Vec<StateId> {
        self.mailbox().start.clone()
    }

    pub async fn act(&self, action: Action) {
        self.mailbox().action = Some(action);
        poll_fn(|_| if self.mailbox().action.is_some() { Poll::Pending } else { Poll::Ready(()) }).await;
    }

    /// Returns only if the answer is allowed.
    pub async fn send(&self, input: InputId) -> OutputId {
        self.act(Action::Send(input)).await;
        self.mailbox().answer
    }

    /// The answers to [`Action::Test`] that have come in since the last call.
    pub fn tested(&self) -> Vec<Trace> {
        std::mem::take(&mut self.mailbox().tested)
    }

    /// Changes what the run would claim if it ended now.
    pub fn amend(&self, change: impl FnOnce(&mut Guarantee)) {
        change(&mut self.mailbox().guarantee);
    }

    /// Replaces the claim and its assumptions, and adds to the notes.
    pub fn claim(&self, earned: Guarantee) {
        self.amend(|held| {
            let (mut notes, choices) = (std::mem::take(&mut held.notes), std::mem::take(&mut held.choices));
            notes.extend(earned.notes.iter().cloned());
            *held = Guarantee { notes, choices, ..earned };
        });
    }

    pub fn note(&self, note: impl Into<String>) {
        self.amend(|held| held.notes.push(note.into()));
    }
}

/// What follows when a script returns.
pub(crate) enum Sequel {
    None,
    /// This strategy takes over, and its claim is the run's.
    Claiming(Box<dyn Strategy>),
    /// This strategy goes on looking for failures, but the run claims nothing.
    Searching(Box<dyn Strategy>),
}

type Estimate = Box<dyn Fn() -> Option<f64> + Send>;
type Rescue = Box<dyn FnOnce() -> Option<Box<dyn Strategy>> + Send>;

pub(crate) struct Script {
    link: Link,
    code: Option<Pin<Box<dyn Future<Output = Sequel> + Send>>>,
    begun: bool,
    sequel: Sequel,
    rescue: Option<Rescue>,
    owes_reset: bool,
    estimate: Option<Estimate>,
}

impl Script {
    /// The oracle must be over a [`Machine`](crate::model::Machine).
    pub fn new<F: Future<Output = Sequel> + Send + 'static>(code: impl FnOnce(Link) -> F) -> Self {
        let link = Link::default();
        let code = Box::pin(code(link.clone()));
        Self {
            link,
            code: Some(code),
            begun: false,
            sequel: Sequel::None,
            rescue: None,
            owes_reset: false,
            estimate: None,
        }
    }

    /// Just `strategy`, with a note on its guarantee.
    pub fn noting(note: &str, strategy: Box<dyn Strategy>) -> Self {
        let link = Link::default();
        link.note(note);
        Self {
            link,
            code: None,
            begun: true,
            sequel: Sequel::Claiming(strategy),
            rescue: None,
            owes_reset: false,
            estimate: None,
        }
    }

    /// A wrong answer ends the script. The strategy that `rescue` makes then looks for more, after a reset.
    pub fn rescued_by(mut self, rescue: impl FnOnce() -> Option<Box<dyn Strategy>> + Send + 'static) -> Self {
        self.rescue = Some(Box::new(rescue));
        self
    }

    pub fn estimated_by(self, estimate: impl Fn() -> Option<f64> + Send + 'static) -> Self {
        Self { estimate: Some(Box::new(estimate)), ..self }
    }

    fn successor(&mut self) -> Option<&mut Box<dyn Strategy>> {
        match &mut self.sequel {
            Sequel::None => None,
            Sequel::Claiming(strategy) | Sequel::Searching(strategy) => Some(strategy),
        }
    }
}

impl Strategy for Script {
    fn next(&mut self, oracle: &Oracle) -> Action {
        if !std::mem::replace(&mut self.begun, true) {
            let start = &mut self.link.mailbox().start;
            start.extend(oracle.state_ids());
            start.sort_unstable();
        }
        if let Some(code) = &mut self.code {
            match code.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                Poll::Pending => return self.link.mailbox().action.take().expect("a script pauses only to act"),
                Poll::Ready(sequel) => (self.code, self.sequel) = (None, sequel),
            }
        }
        if std::mem::take(&mut self.owes_reset) {
            return Action::Reset;
        }
        self.successor().map_or(Action::Done, |strategy| strategy.next(oracle))
    }

    fn observe(&mut self, output: OutputId) {
        match self.successor() {
            Some(strategy) => strategy.observe(output),
            None => self.link.mailbox().answer = output,
        }
    }

    fn tested(&mut self, trace: &[(InputId, OutputId)]) {
        match self.successor() {
            Some(strategy) => strategy.tested(trace),
            None => self.link.mailbox().tested.push(trace.to_vec()),
        }
    }

    fn recover(&mut self) -> bool {
        if let Some(strategy) = self.successor() {
            return strategy.recover();
        }
        self.code = None;
        self.sequel = self.rescue.take().and_then(|rescue| rescue()).map_or(Sequel::None, Sequel::Searching);
        self.owes_reset = self.successor().is_some();
        self.owes_reset
    }

    fn guarantee(&self) -> Guarantee {
        let mut own = self.link.mailbox().guarantee.clone();
        let Sequel::Claiming(strategy) = &self.sequel else { return own };
        let mut later = strategy.guarantee();
        own.notes.append(&mut later.notes);
        let choices = if later.choices.is_empty() { own.choices } else { later.choices };
        Guarantee { notes: own.notes, choices, ..later }
    }

    fn estimate(&self) -> Option<f64> {
        match &self.sequel {
            Sequel::Claiming(strategy) => strategy.estimate(),
            _ => self.estimate.as_ref()?(),
        }
    }
}
