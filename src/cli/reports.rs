//! The options that say where a verdict goes, shared by `run`, `replay` and `merge`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gedanken::report::{self, ReportFile, Reporter};
use gedanken::run::{Event, Report, Verdict};

use super::{Abort, Ending, Exit};

#[derive(clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct ReportArgs {
    /// Print the report as one JSON object, in place of the text
    #[arg(long)]
    json: bool,
    /// Write JUnit XML, with a case for each slice and each distinct failure
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write one self-contained page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write a Markdown summary
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Annotate the specification's lines in GitHub Actions [default: on there]
    #[arg(long)]
    annotations: bool,
}

/// Every report of one command.
pub struct Reports {
    reporters: Vec<Box<dyn Reporter>>,
    json: bool,
    annotations: bool,
    /// The first report that was lost.
    trouble: Option<io::Error>,
}

impl ReportArgs {
    /// Opens the files now, so that a run is not wasted on a report that cannot be written.
    /// None of them may be one of `kept`, the files that the command reads or saves to.
    pub fn open(&self, kept: &[&Path]) -> Result<Reports, Abort> {
        type Render = fn(&Report) -> io::Result<String>;
        let wanted: [(&Option<PathBuf>, Render); 3] =
            [(&self.junit, report::junit), (&self.html, report::html), (&self.markdown, report::markdown)];
        let (mut kept, mut reporters) = (kept.to_vec(), Vec::<Box<dyn Reporter>>::new());
        for (path, render) in wanted.into_iter().filter_map(|(path, render)| Some((path.as_deref()?, render))) {
            refuse_to_overwrite(path, &kept)?;
            // It may be a component, an included file or a fault model.
            if path.is_file() && gedanken::format::is_readable(path) {
                let cause = format!("{} has the name of a specification; write the report elsewhere", path.display());
                return Err(Abort::bad_input(cause));
            }
            reporters.push(Box::new(ReportFile::create(path, render)?));
            kept.push(path);
        }
        let annotations = self.annotations || std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true");
        Ok(Reports { reporters, json: self.json, annotations, trouble: None })
    }
}

pub fn refuse_to_overwrite(path: &Path, kept: &[&Path]) -> Result<(), Abort> {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if kept.iter().any(|other| real(other) == real(path)) && (path.is_file() || !path.exists()) {
        return Err(Abort::bad_input(format!(
            "{} is already in use by this command; write the report elsewhere",
            path.display()
        )));
    }
    Ok(())
}

impl Reports {
    pub fn add(&mut self, reporter: impl Reporter + 'static) {
        self.reporters.push(Box::new(reporter));
    }

    pub fn on(&mut self, event: Event<'_>) {
        let lost: Vec<io::Error> = self.reporters.iter_mut().filter_map(|reporter| reporter.on(event).err()).collect();
        lost.into_iter().for_each(|error| self.lose(error));
        if let Event::Finished(report) = event {
            // The verdict stands even if its reader has had enough of the text.
            let unprinted = self.print(report).err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe);
            unprinted.into_iter().for_each(|error| self.lose(error));
        }
    }

    pub fn lose(&mut self, error: io::Error) {
        self.trouble.get_or_insert(error);
    }

    fn print(&self, report: &Report) -> io::Result<()> {
        if self.annotations {
            // The runner reads its commands from both streams, and `--json` needs standard output to itself.
            io::stderr().write_all(report::annotations(report).as_bytes())?;
        }
        if self.json {
            return super::print_json(report);
        }
        anstream::stdout().write_all(report::terminal(report).as_bytes())
    }

    pub fn ending(self, report: &Report) -> Ending {
        if let Some(error) = self.trouble {
            return Err(Abort::new(Exit::Error, error.to_string()));
        }
        match (report.verdict, &report.incident) {
            (Verdict::Pass, _) => Ok(Exit::Pass),
            (Verdict::Fail, _) => Ok(Exit::Fail),
            (Verdict::Inconclusive, _) => Ok(Exit::Inconclusive),
            (Verdict::Error, None) => Ok(Exit::Error),
            (Verdict::Error, Some(incident)) => Err(Abort::new(Exit::Error, &incident.cause)),
        }
    }
}
