//! `gedanken check`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gedanken::analysis::{Analysis, Campaign, Comparison, Existence, Experiments, Facts};
use gedanken::source::InputError;
use gedanken::text::{count, printable};

use super::{Abort, Ending, Exit, load, print_json};

/// Of a longer word, only the end is shown.
const SHOWN_INPUTS: usize = 30;

/// Validate a specification, say what kind of machine it is, and list what looks wrong in it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gedanken check specs/lock.yaml
  gedanken check new.yaml --against old.dot")]
pub struct Args {
    /// The specification
    spec: PathBuf,
    /// Compare with this specification instead; exit 0 if SPEC conforms to it
    #[arg(long, value_name = "OTHER")]
    against: Option<PathBuf>,
    /// With --against: exit 0 only if both allow exactly the same
    #[arg(long, requires = "against")]
    equivalent: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Ending {
    if let Some(other) = &args.against {
        return compare(&args, other);
    }
    let analysis = Analysis::of(&load(&args.spec)?).map_err(|mistake| InputError::of_model(&args.spec, &mistake))?;
    if args.json {
        print_json(&analysis)?;
    } else {
        print_lines(&describe(&analysis, &args.spec))?;
    }
    Ok(match (&analysis.too_large, &analysis.campaign) {
        (Some(_), None) => Exit::Inconclusive,
        _ if analysis.findings.is_empty() => Exit::Pass,
        _ => Exit::Fail,
    })
}

fn print_lines(lines: &[String]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))
}

fn row(label: &str, text: impl std::fmt::Display) -> String {
    format!("  {label:<16}{text}")
}

fn word(inputs: &[String]) -> String {
    match inputs.len().saturating_sub(SHOWN_INPUTS) {
        0 => inputs.join(", "),
        skipped => format!("{}, then {}", count(skipped, "input"), inputs[skipped..].join(", ")),
    }
}

fn describe(analysis: &Analysis, path: &Path) -> Vec<String> {
    let (name, inputs) = (&analysis.name, count(analysis.inputs, "input"));
    let mut lines = match &analysis.facts {
        Some(facts) => {
            let (states, transitions) = (count(facts.states, "state"), count(facts.transitions, "transition"));
            vec![format!("{name}: {states}, {inputs}, {transitions}"), row("kind", kind(facts))]
        }
        None => vec![format!("{name}: {inputs}")],
    };
    lines.extend(analysis.too_large.iter().map(|why| row("kind", format_args!("too large to unfold: {why}"))));
    if let Some(Experiments { homing, distinguishing, synchronizing }) = &analysis.experiments {
        for (label, existence) in
            [("homing", homing), ("distinguishing", distinguishing), ("synchronizing", synchronizing)]
        {
            lines.push(match existence {
                Existence::Exists { height } => row(label, format_args!("yes, within {}", count(*height, "step"))),
                Existence::Absent { reason } => row(label, format_args!("no: {reason}")),
                Existence::Unknown => row(label, format_args!("not known; `gedanken synth {label}` searches longer")),
            });
        }
    }
    lines.extend(analysis.campaign.iter().map(|Campaign { steps, at_least, walk }| {
        let claim = if *walk { "a walk that claims coverage only" } else { "complete for one extra state" };
        let steps = if *steps < 1e12 { steps.to_string() } else { format!("{steps:.1e}") };
        row("campaign", format_args!("{} {steps} steps, {claim}", if *at_least { "at least" } else { "about" }))
    }));
    lines.extend(analysis.notes.iter().map(|note| format!("note: {note}")));

    for warning in &analysis.warnings {
        let place = warning.file.as_ref().zip(warning.line).map(|(file, line)| format!("{file}:{line}"));
        lines.push(format!("warning: {}: {}", place.unwrap_or_else(|| path.display().to_string()), warning.message));
        lines.extend(
            warning.inputs.iter().filter(|inputs| !inputs.is_empty()).map(|inputs| row("inputs", word(inputs))),
        );
        lines.extend((warning.more > 0).then(|| format!("  and {} more like it", warning.more)));
    }
    for finding in &analysis.findings {
        lines.push(format!("{}: {}", finding.flaw, finding.cause));
        lines.extend((!finding.inputs.is_empty()).then(|| row("inputs", word(&finding.inputs))));
        lines.extend(finding.moves.iter().map(|moved| row("", moved)));
    }
    lines
}

fn kind(facts: &Facts) -> String {
    let mut words = vec![
        match (facts.deterministic, facts.observable) {
            (true, _) => "deterministic",
            (false, true) => "nondeterministic, observable",
            (false, false) => "nondeterministic, not observable",
        }
        .to_owned(),
        if facts.complete { "complete" } else { "partial" }.to_owned(),
        if facts.strongly_connected { "strongly connected" } else { "not strongly connected" }.to_owned(),
    ];
    words.extend(facts.minimal_states.map(|minimal| match minimal == facts.states {
        true => "minimal".to_owned(),
        false => format!("{} when minimal", count(minimal, "state")),
    }));
    words.join(", ")
}

fn compare(args: &Args, other: &Path) -> Ending {
    let table = |path| load(path)?.exact_machine().map_err(|error| Abort::unfolding(path, error));
    let comparison = Comparison::of(&*table(&args.spec)?, &*table(other)?);
    if args.json {
        print_json(&comparison)?;
    } else {
        let (left, right) = (args.spec.display(), other.display());
        let answer = |label, holds: Option<bool>, witness: Option<String>| {
            let verdict = holds.map_or("not known: the search gave up", |holds| if holds { "yes" } else { "no" });
            row(label, format_args!("{verdict}{}", witness.map(|witness| format!(": {witness}")).unwrap_or_default()))
        };
        let [inequivalence, nonconformance] = [&comparison.inequivalence, &comparison.nonconformance]
            .map(|difference| difference.as_ref().map(|difference| difference.describe(&left, &right)));
        let test = |height| format!("an adaptive test of {} tells them apart", count(height, "step"));
        print_lines(&[
            format!("{left} against {right}"),
            answer("equivalent", comparison.equivalent, inequivalence),
            answer("reduction", comparison.reduction, nonconformance),
            answer("r-compatible", comparison.r_compatible, comparison.distinguishing_height.map(test)),
            answer("separable", comparison.separable, comparison.separating_word.as_deref().map(word)),
        ])?;
    }
    Ok(match if args.equivalent { comparison.equivalent } else { comparison.reduction } {
        Some(true) => Exit::Pass,
        Some(false) => Exit::Fail,
        None => Exit::Inconclusive,
    })
}
