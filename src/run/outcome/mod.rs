//! What a campaign found, as plain data. Its JSON form is the `--json` report and the saved run.

mod coverage;
mod failure;
mod merge;
mod reply_times;

use serde::{Deserialize, Serialize};

pub use coverage::{Coverage, DeviationReport, DeviationStatus, Diagram, DiagramEdge, Measurements, Requirement};
pub use failure::{Failure, Incident, Place, Rule, Step, Suspicion};
pub use merge::merge;
pub use reply_times::{InputTime, ReplyTimes};

use crate::strategy::Guarantee;

/// The version of the JSON form.
pub const REPORT_VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Fail,
    #[default]
    Inconclusive,
    /// The harness or the connection failed, or the system went away.
    Error,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub version: u32,
    pub name: String,
    pub verdict: Verdict,
    /// Every input sent, set-up and shrinking included.
    pub steps: u64,
    pub resets: u64,
    pub seconds: f64,
    /// Empty unless no answer was wrong.
    pub guarantee: Guarantee,
    /// One for each cause.
    pub failures: Vec<Failure>,
    pub slices: Vec<SliceReport>,
    #[serde(flatten)]
    pub measured: Measurements,
    /// Why the campaign ended before its plan did.
    pub stopped: Option<Stop>,
    pub incident: Option<Incident>,
    /// What the suites took a reset to cost, in steps.
    pub reset_cost: u32,
    /// A digest of what was asked, which shards and resumed runs must share. Empty unless it was needed.
    pub campaign: String,
    pub shard: Option<Shard>,
}

/// Why a campaign ended early.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// The budget of time or steps ran out.
    Budget,
    Interrupted,
    /// It ended at its first failure, as asked.
    FirstFailure,
    /// The report was saved while the campaign was going on.
    Running,
    /// The run could not judge, for this reason.
    Unsure(String),
}

impl std::fmt::Display for Stop {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Budget => "The budget ran out before the plan did.",
            Self::Interrupted => "The run was interrupted.",
            Self::FirstFailure => "The run stopped at its first failure.",
            Self::Running => "The run had not ended when this was saved.",
            Self::Unsure(why) => why,
        })
    }
}

/// One of `count` parts of a campaign, numbered from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl Shard {
    fn is_valid(&self) -> bool {
        (1..=self.count).contains(&self.index) && self.count <= 100_000
    }
}

impl std::str::FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').and_then(|(i, n)| Some((i.trim().parse().ok()?, n.trim().parse().ok()?)));
        let shard = numbers.map(|(index, count)| Self { index, count }).filter(Self::is_valid);
        shard.ok_or_else(|| "expected I/N with I from 1 to N, such as 3/16, and N at most 100000".into())
    }
}

/// One part of the plan. A campaign with no slices has one, under the specification's name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SliceReport {
    pub name: String,
    pub verdict: Verdict,
    pub steps: u64,
    pub resets: u64,
    pub seconds: f64,
    pub guarantee: Guarantee,
    /// How many of its tests met a wrong answer.
    pub failed_tests: u64,
    /// Whether all of its plan was run.
    pub finished: bool,
    /// How far a later run may skip.
    pub done: Position,
    /// In a shard: what all the shards earn together, if they all pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub joint_guarantee: Option<Guarantee>,
    /// Whether it is a walk, of which each shard takes its own.
    pub walk: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diagram: Option<Diagram>,
}

/// A point in a stream of tests.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub tests: u64,
    /// A digest of those tests.
    pub digest: String,
}

impl Report {
    /// Sets the verdicts and the guarantee from what was seen.
    pub(super) fn conclude(&mut self) {
        for slice in &mut self.slices {
            let fails =
                self.failures.iter().any(|failure| failure.is_decisive() && failure.slices.contains(&slice.name));
            if fails || slice.failed_tests > 0 {
                slice.guarantee = Guarantee::default();
                slice.joint_guarantee = None;
            }
            slice.verdict = match slice.guarantee.claim {
                _ if fails => Verdict::Fail,
                Some(_) => Verdict::Pass,
                None => Verdict::Inconclusive,
            };
        }
        let all_pass = self.slices.iter().all(|slice| slice.verdict == Verdict::Pass);
        self.verdict = match self.stopped {
            _ if self.failures.iter().any(Failure::is_decisive) => Verdict::Fail,
            _ if self.incident.is_some() => Verdict::Error,
            None | Some(Stop::Budget) if all_pass && self.failures.is_empty() => Verdict::Pass,
            _ => Verdict::Inconclusive,
        };
        self.guarantee = match &self.slices[..] {
            _ if !self.failures.is_empty() || self.incident.is_some() => Guarantee::default(),
            [only] => only.guarantee.clone(),
            _ if all_pass => Guarantee::claiming("Each slice earned its own guarantee, which holds within that slice."),
            _ => Guarantee::default(),
        };
    }
}
