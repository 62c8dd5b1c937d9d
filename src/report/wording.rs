//! The phrases that every report for people uses.

use std::time::Duration;

use crate::run::{DeviationStatus, Failure, Report, Verdict};
use crate::strategy::Guarantee;
use crate::text::count;

pub fn label(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "PASS",
        Verdict::Fail => "FAIL",
        Verdict::Inconclusive => "INCONCLUSIVE",
        Verdict::Error => "ERROR",
    }
}

/// "38 ms", "1.2 s", "3h 20m".
pub fn duration(seconds: f64) -> String {
    match seconds {
        ..1e-3 => format!("{:.0} µs", seconds * 1e6),
        ..1.0 => format!("{:.0} ms", seconds * 1e3),
        ..120.0 => format!("{seconds:.1} s"),
        ..1e11 => {
            let whole = humantime::format_duration(Duration::from_secs(seconds as u64)).to_string();
            whole.split(' ').take(2).collect::<Vec<_>>().join(" ")
        }
        _ => "thousands of years".to_owned(),
    }
}

/// "412 steps, 0 resets, 38 ms"
pub fn effort(steps: u64, resets: u64, seconds: f64) -> String {
    format!("{}, {}, {}", count(steps, "step"), count(resets, "reset"), duration(seconds))
}

/// The claim, what it assumes, and the notes.
pub fn sentences(guarantee: &Guarantee) -> Vec<String> {
    let assumed = (!guarantee.assumptions.is_empty())
        .then(|| format!("This assumes that {}.", guarantee.assumptions.join("; and that ")));
    guarantee.claim.iter().cloned().chain(assumed).chain(guarantee.notes.iter().cloned()).collect()
}

/// What stands under the verdict.
pub fn summary(report: &Report) -> Vec<String> {
    let mut lines: Vec<String> = report.stopped.iter().map(ToString::to_string).collect();
    lines.extend(report.incident.iter().map(|incident| format!("The run broke off: {}", incident.cause)));
    let decisive = report.failures.iter().filter(|failure| failure.is_decisive()).count();
    if decisive > 0 {
        lines.push(format!(
            "The system gave answers that the specification forbids: {}.",
            count(decisive, "distinct failure")
        ));
    } else if !report.failures.is_empty() {
        lines.push("A reply came too late once, and in time when it was asked for again. Raise the timeout.".into());
    }
    lines.extend(sentences(&report.guarantee));
    let coverage = &report.measured.coverage;
    if coverage.transitions() > 0 && report.steps > 0 {
        lines.push(format!("Covered {} of {}.", coverage.covered(), count(coverage.transitions(), "transition")));
    }
    lines
}

/// How far a failure can be trusted, and how often it was met.
pub fn standing(failure: &Failure) -> String {
    let trust = match (failure.confirmed, failure.flaky) {
        (true, _) => "confirmed by running it again",
        (_, true) => "flaky: it did not recur",
        _ => "not run again",
    };
    format!("met in {}; {trust}", count(failure.count, "test"))
}

pub fn deviation_status(status: DeviationStatus) -> &'static str {
    match status {
        DeviationStatus::Avoided => "avoided",
        DeviationStatus::Seen => "seen",
        DeviationStatus::NoLongerOccurs => "no longer occurs",
        DeviationStatus::NotReached => "not reached",
    }
}
