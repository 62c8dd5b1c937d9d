//! Tests a live system against a state-machine specification, and says what a pass proves.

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
