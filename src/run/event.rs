//! The one stream that every report reads.

use super::{Failure, Report, SliceReport};

/// Something that happened in a campaign.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// The plan is made, and testing begins.
    Started {
        name: &'a str,
        /// Roughly how many steps the plan takes, with resets counted at their cost.
        estimate: Option<f64>,
        /// How long a step took, where that was measured.
        step_seconds: Option<f64>,
    },
    SliceStarted {
        name: &'a str,
    },
    /// About ten times a second.
    Progress {
        steps: u64,
        resets: u64,
    },
    /// A wrong answer with a new cause, before it is shrunk.
    Failed(&'a Failure),
    SliceEnded(&'a SliceReport),
    /// All that is known so far, about once a second, if the campaign was asked for snapshots.
    Snapshot(&'a Report),
    /// Always the last.
    Finished(&'a Report),
}
