//! Readers of the event stream: for people, for scripts and for CI.

mod annotations;
mod files;
mod html;
mod junit;
mod markdown;
mod progress;
mod saved;
mod terminal;
mod wording;

pub use annotations::annotations;
pub use files::ReportFile;
pub use html::html;
pub use junit::junit;
pub use markdown::markdown;
pub use progress::Progress;
pub use saved::{SavedRun, json, read_saved};
pub use terminal::{failure_text, incident_text, steps_text, terminal};

use std::io;

use crate::run::Event;

/// Something that follows a campaign. An error means that its report is lost, and makes the run an error.
pub trait Reporter {
    fn on(&mut self, event: Event<'_>) -> io::Result<()>;
}
