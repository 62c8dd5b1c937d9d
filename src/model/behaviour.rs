//! The successor interface, which every kind of specification serves.

use std::any::Any;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use smallvec::SmallVec;

use super::{InputId, Machine, Origin, OriginId, OutputId, Signature, UnfoldError, unfold};

/// A state of a [`Behaviour`], in numbers that only it interprets. A [`Machine`] uses one: the state's id.
pub type Config = SmallVec<[i64; 4]>;

/// One thing that a behaviour may do on an input.
#[derive(Clone, Copy, Debug)]
pub struct Successor<'a> {
    pub output: &'a str,
    /// [`OutputId::UNLISTED`] unless the behaviour is a [`Machine`].
    pub output_id: OutputId,
    pub target: &'a [i64],
    pub origin: OriginId,
}

/// A mistake in a specification that shows only in some state, such as an update that leaves its range.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct ModelError {
    pub cause: String,
    pub origin: Option<Origin>,
    /// The inputs that lead to the mistake, filled in by whoever explored that far.
    pub inputs: Vec<String>,
}

/// The inputs of a timed specification that mean "send nothing and listen".
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Timing {
    /// Each waiting input by name, with how long it lasts from the end of the step before.
    pub waits: Vec<(String, Duration)>,
    /// The least tolerance of any deadline. Steps count as instant, so a run that loses this much time cannot judge.
    pub tolerance: Duration,
    /// The longest deadline. Time lost before that has no effect.
    pub horizon: Duration,
    /// Something lies beyond a chain of timeouts that is too long for any wait to follow.
    pub is_cut_short: bool,
}

impl Timing {
    /// How long `input` lasts, if it is a wait.
    pub fn wait(&self, input: &str) -> Option<Duration> {
        self.waits.iter().find(|(name, _)| name == input).map(|(_, period)| *period)
    }

    pub fn is_wait(&self, input: &str) -> bool {
        self.wait(input).is_some()
    }

    /// A wait may hold several timeouts. Their outputs, such as `a: x; b: y; a: z`, are heard connection by
    /// connection, as `a: x, z; b: y`.
    pub fn is_heard_as(outputs: &str, heard: &str) -> bool {
        fn by_connection(text: &str) -> BTreeMap<&str, Vec<&str>> {
            let mut messages = BTreeMap::<_, Vec<_>>::new();
            for part in text.split("; ") {
                let (connection, said) = part.split_once(": ").unwrap_or(("", part));
                messages.entry(connection).or_default().extend(said.split(", "));
            }
            messages
        }
        outputs.replace("; ", ", ") == heard || by_connection(outputs) == by_connection(heard)
    }
}

/// A possibly partial, nondeterministic and infinite Mealy machine, given by its successors.
pub trait Behaviour: Any + Send + Sync {
    fn name(&self) -> &str;

    /// The states that the system may start in.
    fn initial_configs(&self) -> Vec<Config>;

    fn config_name(&self, state: &[i64]) -> String;

    /// Inputs are numbered from zero up to this.
    fn input_count(&self) -> usize;

    /// The input's name, followed by its parameters after spaces.
    fn input_name(&self, input: InputId) -> Cow<'_, str>;

    fn find_input(&self, name: &str) -> Option<InputId>;

    /// Calls `visit` with each allowed move. With none, the input is undefined in `state`.
    fn successors(&self, state: &[i64], input: InputId, visit: &mut dyn FnMut(Successor<'_>))
    -> Result<(), ModelError>;

    /// The transitions as written, indexed by [`OriginId`].
    fn origins(&self) -> &[Origin];

    /// Whether a device that said `seen` gave the output `allowed`, which may stand for several texts.
    fn matches(&self, allowed: &str, seen: &str) -> bool {
        allowed == seen
    }

    fn timing(&self) -> Option<&Timing> {
        None
    }

    /// The signature of the table that this behaviour is, or is a view of. Unfolding keeps its outputs and caveats.
    fn table_signature(&self) -> Option<&Signature> {
        None
    }

    /// The behaviour whose configs this one shares, if this is a view of it with fewer inputs or more answers.
    /// Inputs correspond by name.
    fn viewed(&self) -> Option<&Arc<dyn Behaviour>> {
        None
    }

    /// Whether [`tabulate`](Self::tabulate) merges inputs or outputs, so that views must be taken of the table.
    fn is_abridged_by_table(&self) -> bool {
        false
    }

    /// The reachable part as a table, unless that has more than `max_states` states.
    fn tabulate(&self, max_states: usize) -> Result<Machine, UnfoldError> {
        unfold(self, max_states)
    }
}

impl dyn Behaviour {
    /// The concrete kind of specification behind the interface, if it is a `T`.
    pub fn downcast<T: Behaviour>(&self) -> Option<&T> {
        (self as &dyn Any).downcast_ref()
    }
}
