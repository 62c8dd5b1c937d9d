//! What a run touched: requirements, known deviations and transitions.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Place, ReplyTimes, Step};
use crate::model::Origin;

/// All that adds up over slices, shards and resumed runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Measurements {
    pub coverage: Coverage,
    pub deviations: Vec<DeviationReport>,
    pub reply_times: ReplyTimes,
}

impl Measurements {
    pub(in crate::run) fn absorb(&mut self, other: Self) {
        absorb_each(&mut self.coverage.requirements, other.coverage.requirements, Requirement::absorb);
        absorb_each(&mut self.deviations, other.deviations, DeviationReport::absorb);
        self.reply_times.absorb(other.reply_times);
    }
}

/// Both lists come from one campaign, so they match in order unless one is still empty.
fn absorb_each<T>(mine: &mut Vec<T>, theirs: Vec<T>, absorb: fn(&mut T, T)) {
    if mine.is_empty() {
        *mine = theirs;
    } else {
        mine.iter_mut().zip(theirs).for_each(|(mine, theirs)| absorb(mine, theirs));
    }
}

/// Which transitions, as their author wrote them, explained an answer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    pub requirements: Vec<Requirement>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Requirement {
    /// `None` stands for the transitions that cite nothing.
    pub name: Option<String>,
    pub transitions: usize,
    pub steps: u64,
    pub untested: Vec<Place>,
}

impl Coverage {
    /// From each transition and how often it fired.
    pub(in crate::run) fn of<'a>(fired: impl Iterator<Item = (&'a Origin, u64)>) -> Self {
        let mut groups: IndexMap<Option<&str>, Requirement> = IndexMap::new();
        for (origin, steps) in fired {
            let name = origin.requirement.as_deref();
            let group = groups
                .entry(name)
                .or_insert_with(|| Requirement { name: name.map(Into::into), ..Requirement::default() });
            group.transitions += 1;
            group.steps += steps;
            group.untested.extend((steps == 0).then(|| origin.into()));
        }
        Self { requirements: groups.into_values().collect() }
    }

    pub fn transitions(&self) -> usize {
        self.requirements.iter().map(|requirement| requirement.transitions).sum()
    }

    pub fn covered(&self) -> usize {
        self.requirements.iter().map(Requirement::covered).sum()
    }
}

impl Requirement {
    pub fn covered(&self) -> usize {
        self.transitions.saturating_sub(self.untested.len())
    }

    fn absorb(&mut self, other: Self) {
        self.steps += other.steps;
        let still: BTreeSet<Place> = other.untested.into_iter().collect();
        self.untested.retain(|place| still.contains(place));
    }
}

/// Later variants outrank earlier ones when runs are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeviationStatus {
    /// The plan keeps away from it.
    Avoided,
    /// No test came to where it would show.
    NotReached,
    /// Wherever it could have shown, the system did as specified.
    NoLongerOccurs,
    Seen,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DeviationReport {
    pub reason: String,
    pub status: DeviationStatus,
    pub count: u64,
    /// The shortest trace seen that ends with it.
    pub trace: Vec<Step>,
    /// The command that runs the trace again.
    pub replay: Option<String>,
}

impl DeviationReport {
    fn absorb(&mut self, other: Self) {
        self.status = self.status.max(other.status);
        self.count += other.count;
        if !other.trace.is_empty() && (self.trace.is_empty() || other.trace.len() < self.trace.len()) {
            (self.trace, self.replay) = (other.trace, other.replay);
        }
    }
}

/// The machine of a slice, with how often each transition was taken.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagram {
    pub states: Vec<String>,
    pub initial: Vec<usize>,
    pub edges: Vec<DiagramEdge>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DiagramEdge {
    pub from: usize,
    pub to: usize,
    pub input: String,
    pub output: String,
    pub steps: u64,
    /// Only a known deviation allows it.
    pub deviation: bool,
}

impl Diagram {
    pub(in crate::run) fn absorb(&mut self, other: Self) {
        absorb_each(&mut self.edges, other.edges, |mine, theirs| mine.steps += theirs.steps);
    }
}
