//! Tests a live system against a state-machine specification, and says what a pass proves.
//!
//! [`format::load`] reads a specification, and a [`run::Campaign`] tests a system against it:
//!
//! ```
//! use gedanken::model::Machine;
//! use gedanken::run::{Campaign, in_process};
//!
//! let spec = Machine::from_rows("switch", [("off", "press", "click", "on"), ("on", "press", "clack", "off")]);
//! let switch = in_process(|| false, |on: &mut bool, _input| {
//!     *on = !*on;
//!     if *on { "click" } else { "clack" }
//! });
//! let report = Campaign::new(spec).run(switch)?;
//! report.assert_pass();
//! assert_eq!(report.guarantee.max_states, Some(3));
//! # Ok::<(), gedanken::run::CampaignError>(())
//! ```

pub mod analysis;
pub mod draw;
pub mod experiment;
pub mod format;
pub mod model;
pub mod report;
pub mod run;
pub mod source;
pub mod strategy;
pub mod suite;
pub mod text;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide-ci.md")]
struct GuideExamples;
