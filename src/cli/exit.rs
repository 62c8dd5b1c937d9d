//! How a command ends.

use std::io;
use std::path::Path;

use gedanken::model::UnfoldError;
use gedanken::run::DeviceError;
use gedanken::source::InputError;
use gedanken::suite::PlanError;
use gedanken::text::printable;

/// The exit statuses, which scripts rely on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// Or: found.
    Pass = 0,
    /// Or: proven not to exist.
    Fail = 1,
    BadInput = 2,
    /// Or: gave up at a limit.
    Inconclusive = 3,
    /// The harness or the connection failed.
    Error = 4,
}

/// A command that could not do its work. The message goes to standard error.
#[derive(Debug)]
pub struct Abort {
    pub exit: Exit,
    pub message: Option<String>,
}

pub type Ending = Result<Exit, Abort>;

impl Abort {
    pub fn new(exit: Exit, message: impl AsRef<str>) -> Self {
        Self { exit, message: Some(printable(message.as_ref()).into_owned()) }
    }

    pub fn bad_input(message: impl AsRef<str>) -> Self {
        Self::new(Exit::BadInput, message)
    }

    /// The specification in `path` could not be made into a table.
    pub fn unfolding(path: &Path, error: UnfoldError) -> Self {
        match error {
            UnfoldError::Model(error) => InputError::of_model(path, &error).into(),
            UnfoldError::TooLarge(why) => {
                Self::new(Exit::Inconclusive, format!("{}: too large to unfold: {why}", path.display()))
            }
        }
    }

    /// No strategy could be made for the specification in `path`.
    pub fn planning(path: &Path, error: PlanError) -> Self {
        match error {
            PlanError::Invalid(why) => InputError::in_file(path, why).into(),
            PlanError::GaveUp(why) => Self::new(Exit::Inconclusive, format!("gave up: {why}")),
            PlanError::Unfold(error) => Self::unfolding(path, error),
        }
    }
}

impl From<InputError> for Abort {
    fn from(error: InputError) -> Self {
        Self { exit: Exit::BadInput, message: Some(error.to_string()) }
    }
}

impl From<DeviceError> for Abort {
    fn from(error: DeviceError) -> Self {
        Self::new(Exit::Error, error.0)
    }
}

/// For writes to standard output, whose reader may have had enough, as in `suite | head`.
impl From<io::Error> for Abort {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self { exit: Exit::Pass, message: None },
            _ => Self::new(Exit::Error, error.to_string()),
        }
    }
}
