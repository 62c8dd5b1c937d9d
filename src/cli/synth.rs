//! `gedanken synth`

mod json;
mod picture;
pub mod question;
mod tree;

use std::io::{self, Write};
use std::path::PathBuf;

use gedanken::draw::Drawing;
use gedanken::experiment::{Answer, Effort, Narrowing, NotFound, Uio};
use gedanken::model::StateId;

use super::{Abort, Ending, Exit, load, note, print_json};
use question::{Experiment, Found, Question, SearchArgs};

/// Find an experiment that tells a machine's state, or proof that there is none
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gedanken synth homing specs/lock.yaml
  gedanken synth distinguishing specs/lock.yaml --preset --shortest --from locked,halfway")]
pub struct Args {
    #[arg(ignore_case = true)]
    experiment: Experiment,
    /// The specification
    spec: PathBuf,
    #[command(flatten)]
    search: SearchArgs,
    /// How to print the experiment
    #[arg(long, default_value = "tree", ignore_case = true, help_heading = "Output")]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format", help_heading = "Output")]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Tree,
    Json,
    Dot,
    Svg,
    Mermaid,
}

/// One search and what came of it.
struct Finding {
    /// The state to be recognised, for a unique input/output experiment.
    subject: Option<StateId>,
    answer: Answer<Found>,
    /// Offered in place of a distinguishing experiment.
    narrowing: Option<Narrowing>,
}

impl Finding {
    /// The outputs of a unique input/output word.
    fn unique_outputs<'a>(&self, question: &'a Question, experiment: Experiment) -> Option<Vec<&'a str>> {
        match (&self.answer, experiment) {
            (Ok(Found::Word(word)), Experiment::Uio) => question.output_names(self.subject?, word),
            _ => None,
        }
    }
}

pub fn run(args: Args) -> Ending {
    let question = Question::new(&args.spec, &load(&args.spec)?, Some(args.experiment), &args.search)?;
    let findings = find(&question, args.experiment);
    let printed = match if args.json { Format::Json } else { args.format } {
        Format::Tree => tree::print(&question, args.experiment, &findings),
        Format::Json => print_json(&json::of(&question, args.experiment, &findings)),
        Format::Dot => print_picture(&question, args.experiment, &findings, Drawing::dot),
        Format::Svg => print_picture(&question, args.experiment, &findings, Drawing::svg),
        Format::Mermaid => print_picture(&question, args.experiment, &findings, Drawing::mermaid),
    };
    let exit = match exists(&findings) {
        Some(true) => Exit::Pass,
        Some(false) => Exit::Fail,
        None => Exit::Inconclusive,
    };
    match printed {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Abort::from(error)),
        _ => Ok(exit),
    }
}

fn find(question: &Question, experiment: Experiment) -> Vec<Finding> {
    let search = question.search();
    if experiment == Experiment::Uio && question.subject.is_none() {
        let mut subjects: Vec<StateId> = search.starts().iter().map(|&state| search.label(state)).collect();
        subjects.sort_unstable();
        subjects.dedup();
        let uio = Uio::for_all(&search);
        let finding = |state| Finding { subject: Some(state), answer: question.unique(&uio, state), narrowing: None };
        return subjects.into_iter().map(finding).collect();
    }
    let answer = question.answer(experiment);
    let offers = experiment == Experiment::Distinguishing && matches!(answer, Err(NotFound::Absent(_)));
    let narrowing = offers.then(|| search.effort(Effort::Short).narrowing().ok()).flatten();
    vec![Finding { subject: question.subject, answer, narrowing }]
}

/// Whether every experiment exists. `None` if a search that gave up leaves that open.
fn exists(findings: &[Finding]) -> Option<bool> {
    if findings.iter().any(|finding| matches!(finding.answer, Err(NotFound::Absent(_)))) {
        return Some(false);
    }
    findings.iter().all(|finding| finding.answer.is_ok()).then_some(true)
}

fn print_picture(
    question: &Question,
    experiment: Experiment,
    findings: &[Finding],
    render: fn(&Drawing) -> String,
) -> io::Result<()> {
    for finding in findings {
        if let Err(missing) = &finding.answer {
            note(&question.lament(&question.title(experiment, finding.subject), missing));
        }
    }
    let drawing = picture::of(question, experiment, findings);
    if drawing.nodes.is_empty() { Ok(()) } else { io::stdout().write_all(render(&drawing).as_bytes()) }
}
