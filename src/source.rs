//! A user's file as text, and errors that point into it.

use std::fmt;
use std::io::Read;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::model::{ModelError, Origin};
use crate::text::printable;

/// The largest file that is read.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// The text of one file.
#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
    name: Arc<str>,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        let path = path.into();
        Self { name: path.display().to_string().into(), path, text: text.into(), line_starts: OnceLock::new() }
    }

    /// Reads UTF-8, or UTF-16 with a byte order mark. Line ends are left as they are.
    pub fn read(path: &Path) -> Result<Self, InputError> {
        let refuse = |cause: String| InputError::in_file(path, cause);
        let unreadable = |error: std::io::Error| refuse(format!("cannot read it: {error}"));
        let file = std::fs::File::open(path).map_err(unreadable)?;
        let (size, mut bytes) = (file.metadata().map_err(unreadable)?.len(), Vec::new());
        if size > MAX_FILE_BYTES
            || file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(unreadable)? as u64 == MAX_FILE_BYTES
        {
            return Err(refuse(format!("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)));
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let source = Self::new(path, text);
        if let Some(at) = source.text.find(|c| c == '\0' || malformed && c == char::REPLACEMENT_CHARACTER) {
            return Err(source.error(at..at, "this is not UTF-8 text").hint("save the file as UTF-8"));
        }
        Ok(source)
    }

    /// The file's name without folder and extension: the name of a machine that states none.
    pub fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// A path written in this file, which is relative to it.
    pub fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        let mut resolved = self.path.parent().unwrap_or(Path::new("")).to_owned();
        // Reports show the path, so `scenarios/../specs` becomes `specs` wherever that is the same place.
        for part in path.as_ref().components().filter(|part| *part != Component::CurDir) {
            let in_plain_folder =
                || resolved.file_name().is_some() && resolved.symlink_metadata().is_ok_and(|it| it.is_dir());
            if part == Component::ParentDir && in_plain_folder() {
                resolved.pop();
            } else {
                resolved.push(part);
            }
        }
        resolved
    }

    fn line_starts(&self) -> &[usize] {
        let starts = || std::iter::once(0).chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        self.line_starts.get_or_init(starts)
    }

    /// The line, counted from 1, that holds a byte offset.
    pub fn line_at(&self, offset: usize) -> u32 {
        self.line_starts().partition_point(|&start| start <= offset) as u32
    }

    /// The bytes of a line, counted from 1, without its end.
    pub fn line_span(&self, line: u32) -> Range<usize> {
        let start = self.line_starts().get(line.saturating_sub(1) as usize).copied().unwrap_or(self.text.len());
        start..start + self.text[start..].lines().next().unwrap_or_default().len()
    }

    /// Where `part`, a slice of the text, lies in it.
    pub fn span_of(&self, part: &str) -> Range<usize> {
        let start = (part.as_ptr() as usize).wrapping_sub(self.text.as_ptr() as usize).min(self.text.len());
        start..start + part.len()
    }

    /// The origin of a transition written on `line`.
    pub fn origin(&self, line: u32) -> Origin {
        Origin { file: self.name.clone(), line, ..Origin::default() }
    }

    /// An error about these bytes of the text.
    pub fn error(&self, span: Range<usize>, cause: impl Into<String>) -> InputError {
        const CONTEXT: usize = 80;
        let floor = |at: usize| self.text.floor_char_boundary(at);
        let line = self.line_at(floor(span.start));
        let whole = self.line_span(line);
        let start = floor(span.start.clamp(whole.start, whole.end));
        let end = floor(span.end.clamp(start, whole.end.min(start + CONTEXT)));
        let shown = floor(whole.start.max(start.saturating_sub(CONTEXT)))..floor(whole.end.min(end + CONTEXT));
        let [before, marked, after] = [shown.start..start, start..end, end..shown.end]
            .map(|part| printable(&self.text[part].replace('\t', " ")).into_owned());
        let excerpt = (format!("{before}{marked}{after}"), before.len()..before.len() + marked.len());
        let mut error = InputError::in_file(&self.path, cause);
        error.0.line = Some(line);
        error.0.excerpt = Some(excerpt);
        error
    }

    /// An error about a whole line, counted from 1.
    pub fn error_on_line(&self, line: u32, cause: impl Into<String>) -> InputError {
        let span = self.line_span(line);
        self.error(self.span_of(self.text[span].trim()), cause)
    }
}

/// Something wrong in a user's file. It prints with the file, the line and the line's own text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    file: String,
    line: Option<u32>,
    excerpt: Option<(String, Range<usize>)>,
    cause: String,
    hints: Vec<String>,
}

impl InputError {
    /// An error about a file as a whole.
    pub fn in_file(path: &Path, cause: impl Into<String>) -> Self {
        let file = path.display().to_string();
        Self(Box::new(Details { file, line: None, excerpt: None, cause: cause.into(), hints: Vec::new() }))
    }

    /// Shows a mistake that exploring the specification in `path` found, under the transition at fault.
    pub fn of_model(path: &Path, error: &ModelError) -> Self {
        let located = error.origin.as_ref().and_then(|origin| {
            Some(Source::read(Path::new(&*origin.file)).ok()?.error_on_line(origin.line, &error.cause))
        });
        let skipped = error.inputs.len().saturating_sub(40);
        let earlier = if skipped > 0 { format!("{skipped} others, then ") } else { String::new() };
        let path_to_it = format!("it happens after these inputs: {earlier}{}", error.inputs[skipped..].join(", "));
        let located = located.unwrap_or_else(|| Self::in_file(path, &error.cause));
        located.maybe_hint((!error.inputs.is_empty()).then_some(path_to_it))
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        self.maybe_hint(Some(hint.into()))
    }

    pub fn maybe_hint(mut self, hint: Option<String>) -> Self {
        self.0.hints.extend(hint);
        self
    }

    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    pub fn line(&self) -> Option<u32> {
        self.0.line
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { file, line, excerpt, cause, hints } = &*self.0;
        let place = line.map_or_else(|| file.clone(), |line| format!("{file}:{line}"));
        let cause = &cause[..cause.floor_char_boundary(1000)];
        let title = Level::ERROR.primary_title(printable(&format!("{place}: {cause}")).into_owned());
        let snippet = excerpt.as_ref().zip(*line).map(|((text, marked), line)| {
            Snippet::source(text).line_start(line as usize).annotation(AnnotationKind::Primary.span(marked.clone()))
        });
        let report = title.elements(snippet).elements(hints.iter().map(|hint| Level::HELP.message(printable(hint))));
        let rendered = Renderer::plain().render(&[report]);
        f.write_str(rendered.strip_prefix("error: ").unwrap_or(&rendered))
    }
}

impl std::error::Error for InputError {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_shows_the_users_own_line() {
        let source = Source::new("a.yaml", "one\r\ntwo \x1b wrong\r\nthree");
        let shown = source.error(11..16, "it is wrong").hint("mend it").to_string();
        assert!(shown.starts_with("a.yaml:2: it is wrong\n"), "{shown}");
        assert!(shown.contains("2 | two \\u{1b} wrong\n  |            ^^^^^"), "{shown}");
        assert!(shown.ends_with("help: mend it"), "{shown}");
    }

    #[test]
    fn no_span_makes_it_panic() {
        let source = Source::new("a", "é\r\n\n→\t\r\nx\n");
        for start in 0..16 {
            for end in 0..16 {
                assert!(source.error(start..end, "cause").to_string().contains("cause"));
            }
        }
    }
}
