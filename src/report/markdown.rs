//! A summary in GitHub's and GitLab's Markdown.

use std::io;

use super::wording::{deviation_status, effort, label, sentences, summary};
use super::{failure_text, incident_text};
use crate::run::Report;
use crate::text::printable;

pub fn markdown(report: &Report) -> io::Result<String> {
    let mut blocks = vec![
        format!("## {}: {}", label(report.verdict), plain(&report.name)),
        effort(report.steps, report.resets, report.seconds),
    ];
    blocks.extend(summary(report).iter().map(|line| plain(line)));
    if report.slices.len() > 1 {
        let rows = report.slices.iter().map(|slice| {
            [
                label(slice.verdict).to_owned(),
                slice.name.clone(),
                slice.steps.to_string(),
                sentences(&slice.guarantee).join(" "),
            ]
        });
        blocks.push(table(["verdict", "slice", "steps", "guarantee"], rows));
    }
    for (number, failure) in (1..).zip(&report.failures) {
        blocks.extend([format!("### Failure {number}"), fenced(&failure_text(failure, report.slices.len() > 1))]);
    }
    blocks.extend(report.incident.iter().map(incident_text).filter(|text| !text.is_empty()).map(|text| fenced(&text)));
    if !report.measured.deviations.is_empty() {
        let rows = report
            .measured
            .deviations
            .iter()
            .map(|deviation| [deviation_status(deviation.status).to_owned(), deviation.reason.clone()]);
        blocks.extend(["### Known deviations".to_owned(), table(["status", "deviation"], rows)]);
    }
    Ok(blocks.join("\n\n") + "\n")
}

fn table<const N: usize>(head: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let line = |cells: [String; N]| format!("| {} |", cells.join(" | "));
    let top = [head.map(str::to_owned), head.map(|_| "---".to_owned())];
    top.into_iter().chain(rows.map(|row| row.map(|cell| plain(&cell)))).map(line).collect::<Vec<_>>().join("\n")
}

/// Text that no Markdown reader takes for markup.
fn plain(text: &str) -> String {
    let escaped =
        |c: char| (c.is_ascii_punctuation() && !".,;'\"?/%".contains(c)).then_some('\\').into_iter().chain([c]);
    printable(text).chars().flat_map(escaped).collect()
}

/// A code block whose fence is longer than any run of backticks in it.
fn fenced(styled: &str) -> String {
    let text = anstream::adapter::strip_str(styled).to_string();
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{text}{fence}")
}
