//! GitHub Actions workflow commands that put each failure on its line of the specification.

use super::failure_text;
use crate::run::{DeviationStatus, Report};
use crate::text::printable;

pub fn annotations(report: &Report) -> String {
    let failures = report.failures.iter().map(|failure| {
        let suspect = failure.diagnosis.first().and_then(|suspicion| suspicion.place.as_ref());
        let place = suspect.or_else(|| failure.rules.iter().find_map(|rule| rule.place.as_ref()));
        let place =
            place.map(|place| format!("file={},line={},", property(place.file.trim_start_matches("./")), place.line));
        let level = if failure.is_decisive() { "error" } else { "warning" };
        let text = anstream::adapter::strip_str(&failure_text(failure, report.slices.len() > 1)).to_string();
        format!(
            "::{level} {}title={}::{}\n",
            place.unwrap_or_default(),
            property(&failure.headline()),
            message(text.trim_end())
        )
    });
    let stale =
        report.measured.deviations.iter().filter(|deviation| deviation.status == DeviationStatus::NoLongerOccurs);
    let stale = stale.map(|deviation| {
        format!("::warning title=A known deviation no longer occurs::{}\n", message(&printable(&deviation.reason)))
    });
    let incident = report
        .incident
        .iter()
        .map(|incident| format!("::error title=The run broke off::{}\n", message(&printable(&incident.cause))));
    failures.chain(stale).chain(incident).collect()
}

fn message(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    message(&printable(text)).replace(':', "%3A").replace(',', "%2C")
}
