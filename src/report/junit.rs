//! JUnit XML, with a case for each slice and each distinct failure.

use std::io;
use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::wording::{effort, sentences, summary};
use super::{failure_text, incident_text};
use crate::run::{Report, Verdict};
use crate::text::printable;

pub fn junit(report: &Report) -> io::Result<String> {
    let name = xml_text(&report.name);
    let mut suite = TestSuite::new(&name);
    let seconds = |seconds: f64| Duration::try_from_secs_f64(seconds).unwrap_or_default();
    suite.set_time(seconds(report.seconds));
    let mut add = |title: &str, status: TestCaseStatus, time: f64, output: String| {
        let mut case = TestCase::new(xml_text(title), status);
        case.set_classname(&name).set_time(seconds(time));
        if !output.is_empty() {
            case.set_system_out(xml_text(&output));
        }
        suite.add_test_case(case);
    };

    for slice in &report.slices {
        let said = sentences(&slice.guarantee).join("\n");
        let status = match slice.verdict {
            Verdict::Pass => TestCaseStatus::success(),
            Verdict::Fail => {
                problem(NonSuccessKind::Failure, "an answer was wrong; each failure is a case of its own", "")
            }
            _ if slice.steps == 0 => TestCaseStatus::skipped(),
            _ => problem(NonSuccessKind::Error, "inconclusive", &said),
        };
        add(
            &slice.name,
            status,
            slice.seconds,
            format!("{}\n{said}", effort(slice.steps, slice.resets, slice.seconds)),
        );
    }
    for failure in &report.failures {
        let kind = if failure.is_decisive() { NonSuccessKind::Failure } else { NonSuccessKind::Error };
        let text = anstream::adapter::strip_str(&failure_text(failure, report.slices.len() > 1)).to_string();
        add(&failure.headline(), problem(kind, &failure.headline(), &text), 0.0, String::new());
    }
    // A run that did not pass must never look green, whatever its slices say.
    if matches!(report.verdict, Verdict::Error | Verdict::Inconclusive) || report.incident.is_some() {
        let details =
            anstream::adapter::strip_str(&report.incident.as_ref().map(incident_text).unwrap_or_default()).to_string();
        add(
            "the run as a whole",
            problem(NonSuccessKind::Error, &summary(report).join(" "), &details),
            0.0,
            String::new(),
        );
    }

    let mut whole = quick_junit::Report::new("gedanken");
    whole.set_time(seconds(report.seconds)).add_test_suite(suite);
    // The common schema, Jenkins's junit-10.xsd, allows this count on a suite but not on the root.
    let skipped = format!(r#" skipped="{}""#, whole.skipped);
    Ok(whole.to_string().map_err(io::Error::other)?.replacen(&skipped, "", 1))
}

fn problem(kind: NonSuccessKind, message: &str, details: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    let name = if kind == NonSuccessKind::Failure { "wrong answer" } else { "no verdict" };
    status.set_type(name).set_message(xml_text(message)).set_description(xml_text(details));
    status
}

/// Spells out what XML cannot hold, which quick-junit would drop or let through.
fn xml_text(text: &str) -> String {
    let lines: Vec<_> = text.split('\n').map(printable).collect();
    lines.join("\n").replace('\u{fffe}', "\\u{fffe}").replace('\u{ffff}', "\\u{ffff}")
}
