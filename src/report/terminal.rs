//! The report for a terminal. It is styled with ANSI codes, which `anstream` strips where they are not wanted;
//! all text from users and devices passes through `printable`.

use std::fmt::{self, Write};

use anstyle::{AnsiColor, Style};

use super::wording::{deviation_status, effort, label, sentences, standing, summary};
use crate::run::{DeviationStatus, Direction, Failure, Incident, Report, Step, Verdict};
use crate::text::{count, list, printable};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const GREEN: Style = AnsiColor::Green.on_default().bold();

/// The saved trace and `--json` hold what is cut at these limits.
const SHOWN_STEPS: usize = 60;
const STEPS_WITH_WIRE: usize = 3;
const SHOWN_WIRE_LINES: usize = 24;
const SHOWN_CHARACTERS: usize = 400;
const SHOWN_CHOICES: usize = 10;

fn written(write: impl FnOnce(&mut String) -> fmt::Result) -> String {
    let mut text = String::new();
    write(&mut text).expect("writing to a string cannot fail");
    text
}

/// The verdict comes last, where the eye lands.
pub fn terminal(report: &Report) -> String {
    written(|out| {
        for (number, failure) in (1..).zip(&report.failures) {
            writeln!(out, "{RED}failure {number}{RED:#}: {}", failure_text(failure, report.slices.len() > 1))?;
        }
        if let Some(text) = report.incident.as_ref().map(incident_text).filter(|text| !text.is_empty()) {
            writeln!(out, "{text}")?;
        }
        write_deviations(out, report)?;
        write_choices(out, report)?;
        write_slices(out, report)?;
        let style = style_of(report.verdict);
        let effort = effort(report.steps, report.resets, report.seconds);
        writeln!(out, "{style}{}{style:#}  {}  {effort}", label(report.verdict), printable(&report.name))?;
        summary(report).iter().try_for_each(|line| writeln!(out, "  {}", printable(line)))
    })
}

/// The report without styles.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        anstream::adapter::strip_str(&terminal(self)).fmt(f)
    }
}

impl Report {
    /// For tests: panics with the whole report unless the verdict is a pass.
    #[track_caller]
    pub fn assert_pass(&self) {
        assert!(self.verdict == Verdict::Pass, "\n{self}");
    }
}

fn style_of(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Pass => GREEN,
        Verdict::Inconclusive => YELLOW,
        Verdict::Fail | Verdict::Error => RED,
    }
}

fn clipped(text: &str) -> String {
    let cut = text.floor_char_boundary(SHOWN_CHARACTERS);
    format!("{}{}", printable(&text[..cut]), if cut < text.len() { "…" } else { "" })
}

pub fn failure_text(failure: &Failure, with_slices: bool) -> String {
    written(|out| {
        writeln!(out, "{BOLD}{}{BOLD:#}", printable(&failure.headline()))?;
        let slices = if with_slices { format!("; in {}", list(&failure.slices)) } else { String::new() };
        writeln!(out, "  {}{}", standing(failure), printable(&slices))?;
        if failure.earlier_steps > 0 {
            writeln!(
                out,
                "  from where the state was last known, after {}:",
                count(failure.earlier_steps, "earlier step")
            )?;
        }
        out.push_str(&steps_text(&failure.trace, true));
        if let Some(step) = failure.wrong_step().filter(|step| !step.states.is_empty()) {
            writeln!(out, "  in state   {}", printable(&step.states.join(" or ")))?;
        }
        for rule in failure.rules.iter().take(SHOWN_CHOICES) {
            let source: Vec<String> =
                rule.place.iter().map(ToString::to_string).chain(rule.requirement.clone()).collect();
            writeln!(out, "  allowed    {}  {DIM}{}{DIM:#}", clipped(&rule.output), printable(&source.join(", ")))?;
        }
        for suspicion in &failure.diagnosis {
            let place = suspicion.place.as_ref().map(ToString::to_string).unwrap_or_default();
            writeln!(out, "  suspect    {}  {DIM}{}{DIM:#}", printable(&suspicion.fault), printable(&place))?;
        }
        failure.replay.iter().try_for_each(|command| writeln!(out, "  replay     {}", printable(command)))
    })
}

/// The last steps before an outage, and the system's log.
pub fn incident_text(incident: &Incident) -> String {
    written(|out| {
        if !incident.last_steps.is_empty() {
            write!(out, "{BOLD}last steps{BOLD:#}\n{}", steps_text(&incident.last_steps, false))?;
        }
        if let Some(log) = incident.log.as_ref().filter(|log| !log.trim().is_empty()) {
            writeln!(out, "{BOLD}the system's log{BOLD:#}")?;
            let skipped = log.lines().count().saturating_sub(20);
            log.lines().skip(skipped).try_for_each(|line| writeln!(out, "  {}", clipped(line)))?;
        }
        Ok(())
    })
}

/// One row for each step, with the wire text under the last few where that says more.
pub fn steps_text(steps: &[Step], last_is_wrong: bool) -> String {
    let skipped = steps.len().saturating_sub(SHOWN_STEPS);
    let width = steps[skipped..].iter().map(|step| step.input.chars().count()).max().unwrap_or(0).min(32);
    written(|out| {
        if skipped > 0 {
            writeln!(out, "  {DIM}({} not shown){DIM:#}", count(skipped, "step"))?;
        }
        for (number, step) in (1..).zip(steps).skip(skipped) {
            let wrong = last_is_wrong && number == steps.len();
            let style = if wrong { RED } else { Style::new() };
            let late = if step.timed_out { " (timed out)" } else { "" };
            writeln!(
                out,
                "  {number:>3}  {:width$}  -> {style}{}{style:#}{late}",
                clipped(&step.input),
                clipped(&step.output)
            )?;
            if number + STEPS_WITH_WIRE <= steps.len()
                || step.wire.iter().all(|line| line.text == step.input || line.text == step.output)
            {
                continue;
            }
            let shown = if wrong { SHOWN_WIRE_LINES } else { SHOWN_WIRE_LINES / 3 };
            for line in step.wire.iter().take(shown) {
                let arrow = if line.direction == Direction::Sent { '>' } else { '<' };
                writeln!(out, "         {DIM}{}{arrow} {}{DIM:#}", printable(&line.connection), clipped(&line.text))?;
            }
            if step.wire.len() > shown {
                writeln!(out, "         {DIM}({}){DIM:#}", count(step.wire.len() - shown, "more line"))?;
            }
        }
        Ok(())
    })
}

fn write_deviations(out: &mut String, report: &Report) -> fmt::Result {
    let deviations = &report.measured.deviations;
    if deviations.iter().all(|deviation| deviation.status <= DeviationStatus::NotReached) {
        return Ok(());
    }
    writeln!(out, "{BOLD}known deviations{BOLD:#}")?;
    for deviation in deviations {
        let style = if deviation.status == DeviationStatus::NoLongerOccurs { YELLOW } else { DIM };
        let (status, reason) = (deviation_status(deviation.status), printable(&deviation.reason));
        writeln!(out, "  {style}{status:16}{style:#}  {reason}")?;
        deviation.replay.iter().try_for_each(|command| writeln!(out, "  {:16}  {}", "", printable(command)))?;
    }
    writeln!(out)
}

fn write_choices(out: &mut String, report: &Report) -> fmt::Result {
    let choices: indexmap::IndexSet<&String> =
        report.slices.iter().flat_map(|slice| &slice.guarantee.choices).collect();
    if choices.is_empty() {
        return Ok(());
    }
    writeln!(out, "{BOLD}choices that the system made{BOLD:#}")?;
    choices.iter().take(SHOWN_CHOICES).try_for_each(|choice| writeln!(out, "  {}", clipped(choice)))?;
    if choices.len() > SHOWN_CHOICES {
        writeln!(out, "  {DIM}({} more with --json or --html){DIM:#}", choices.len() - SHOWN_CHOICES)?;
    }
    writeln!(out)
}

fn write_slices(out: &mut String, report: &Report) -> fmt::Result {
    if report.slices.len() < 2 {
        return Ok(());
    }
    let mut assumed = indexmap::IndexSet::new();
    for slice in &report.slices {
        let (style, name) = (style_of(slice.verdict), printable(&slice.name));
        if slice.steps == 0 && !slice.finished {
            writeln!(out, "{DIM}not run{DIM:#}  {name}")?;
            continue;
        }
        let label = label(slice.verdict).to_lowercase();
        writeln!(out, "{style}{label}{style:#}  {name}  {}", effort(slice.steps, slice.resets, slice.seconds))?;
        let guarantee = crate::strategy::Guarantee { assumptions: Vec::new(), ..slice.guarantee.clone() };
        sentences(&guarantee).iter().try_for_each(|line| writeln!(out, "  {}", printable(line)))?;
        assumed.extend(&slice.guarantee.assumptions);
    }
    if !assumed.is_empty() {
        let assumptions: Vec<&str> = assumed.into_iter().map(String::as_str).collect();
        writeln!(out, "These assume that {}.", printable(&assumptions.join("; and that ")))?;
    }
    writeln!(out)
}
