//! Wrong answers and outages, with the steps that led to them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::model::Origin;
use crate::run::WireLine;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub input: String,
    pub output: String,
    /// The states that the specification could be in before the step; no more than eight are named.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub wire: Vec<WireLine>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub timed_out: bool,
}

/// A line of a specification.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: u32,
}

impl From<&Origin> for Place {
    fn from(origin: &Origin) -> Self {
        Self { file: origin.file.to_string(), line: origin.line }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// An answer that was allowed, and the transition that allows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    pub output: String,
    pub place: Option<Place>,
    pub requirement: Option<String>,
}

/// A fault in one transition that would explain all that was seen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Suspicion {
    pub fault: String,
    pub place: Option<Place>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// It ends at its first wrong output.
    pub trace: Vec<Step>,
    /// The outputs that the last step could have had.
    pub allowed: Vec<String>,
    pub rules: Vec<Rule>,
    /// With no reset: how many steps came before the trace, which begins where the state was last known.
    pub earlier_steps: u64,
    /// How many tests failed this way.
    pub count: u64,
    /// The slices in which they did.
    pub slices: Vec<String>,
    /// The trace was run again, and failed again.
    pub confirmed: bool,
    /// The trace was run again, and did not fail.
    pub flaky: bool,
    pub diagnosis: Vec<Suspicion>,
    /// The command that runs the trace again.
    pub replay: Option<String>,
}

impl Failure {
    /// The step with the wrong output.
    pub fn wrong_step(&self) -> Option<&Step> {
        self.trace.last()
    }

    /// A reply that was late once and in time later may be the test machine's doing, so it fails nothing.
    pub fn is_decisive(&self) -> bool {
        !(self.flaky && self.trace.iter().any(|step| step.timed_out))
    }

    /// "`push 2` got `ok`, not `full`"
    pub fn headline(&self) -> String {
        let Step { input, output, .. } = self.wrong_step().cloned().unwrap_or_default();
        let allowed: Vec<String> = self.allowed.iter().take(4).map(|output| format!("`{output}`")).collect();
        let others = if self.allowed.len() > 4 { " or others" } else { "" };
        let cut = output.floor_char_boundary(200);
        let more = if cut < output.len() { "…" } else { "" };
        format!("`{input}` got `{}{more}`, not {}{others}", &output[..cut], allowed.join(" or "))
    }

    /// The same written transitions were broken, on inputs that differ at most in their parameters.
    pub(in crate::run) fn has_cause_of(&self, other: &Self) -> bool {
        let (Some(mine), Some(theirs)) = (self.wrong_step(), other.wrong_step()) else { return false };
        if self.rules.iter().any(|rule| rule.place.is_none()) {
            return mine.input == theirs.input && self.rules == other.rules;
        }
        let places = |failure: &Self| failure.rules.iter().map(|rule| rule.place.clone()).collect::<BTreeSet<_>>();
        mine.input.split(' ').next() == theirs.input.split(' ').next() && places(self) == places(other)
    }

    /// Joins a list that has one failure for each cause. Returns the new entry, if the cause is new.
    pub(in crate::run) fn join(self, failures: &mut Vec<Self>) -> Option<&Self> {
        match failures.iter().position(|known| known.has_cause_of(&self)) {
            Some(known) => {
                failures[known].absorb(self);
                None
            }
            None => Some(failures.push_mut(self)),
        }
    }

    /// Counts `other` with this one, and keeps the better evidence of the two.
    pub(in crate::run) fn absorb(&mut self, mut other: Self) {
        let weakness = |failure: &Self| (!failure.is_decisive(), !failure.confirmed, failure.trace.len());
        if weakness(&other) < weakness(self) {
            std::mem::swap(self, &mut other);
        }
        self.count += other.count;
        other.slices.retain(|slice| !self.slices.contains(slice));
        self.slices.append(&mut other.slices);
    }
}

/// The harness or the connection failed, or the system died or stalled.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Incident {
    pub cause: String,
    pub last_steps: Vec<Step>,
    /// The end of the system's own log.
    pub log: Option<String>,
}
