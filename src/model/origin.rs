//! Where a transition was written, and what its author said about it.

use std::sync::Arc;

/// One transition of a specification's text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    pub file: Arc<str>,
    /// Counted from 1.
    pub line: u32,
    pub requirement: Option<Arc<str>>,
    pub suspect: Suspect,
}

/// The parts of a transition that its author marked as possibly implemented wrongly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Suspect {
    pub output: bool,
    pub target: bool,
}
