//! A command line with placeholders.

use std::path::PathBuf;

use gedanken_adapters::Program;

use super::layers::folder_of;
use super::scope::{Place, Scope};
use super::template::{Template, Values};
use crate::format::yaml::Text;
use crate::source::{InputError, Source};

/// Where Debian puts servers, and which an ordinary user's `PATH` leaves out.
const SERVER_FOLDERS: [&str; 2] = ["/usr/local/sbin", "/usr/sbin"];

/// It is split into words before placeholders are filled in, so no value can add an argument.
#[derive(Clone, Default)]
pub(super) struct Command {
    words: Vec<Template>,
    folder: Option<PathBuf>,
    pub environment: Vec<(String, Template)>,
}

impl Command {
    /// A command of a scenario, which runs in that file's folder.
    pub fn read(source: &Source, line: &Text, scope: &Scope) -> Result<Self, InputError> {
        let refuse = |cause: String| source.error(line.span.clone(), cause);
        let words = Program::parse(line).map_err(|error| refuse(error.to_string()))?.words;
        let words =
            words.iter().map(|word| scope.parse(source, word, Place::SYSTEM).map_err(|(_, cause)| refuse(cause)));
        Ok(Self { words: words.collect::<Result<_, _>>()?, folder: Some(folder_of(source)), environment: Vec::new() })
    }

    /// A command with no placeholders.
    pub fn literal(line: &str) -> Result<Self, String> {
        let words = Program::parse(line).map_err(|error| format!("cannot read the command: {error}"))?.words;
        Ok(Self { words: words.into_iter().map(Template::text).collect(), ..Self::default() })
    }

    pub fn program(&self, values: &impl Values) -> Result<Program, String> {
        let mut words: Vec<String> = self.words.iter().map(|word| word.to_text(values)).collect::<Result<_, _>>()?;
        if let Some(path) = words.first().and_then(|name| server_off_the_path(name)) {
            words[0] = path;
        }
        let environment = self.environment.iter().map(|(name, value)| Ok((name.clone(), value.to_text(values)?)));
        Ok(Program { words, folder: self.folder.clone(), environment: environment.collect::<Result<_, String>>()? })
    }
}

fn server_off_the_path(name: &str) -> Option<String> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    if name.contains('/') || std::env::split_paths(&path).any(|folder| folder.join(name).is_file()) {
        return None;
    }
    SERVER_FOLDERS.iter().map(|folder| format!("{folder}/{name}")).find(|path| std::path::Path::new(path).is_file())
}
