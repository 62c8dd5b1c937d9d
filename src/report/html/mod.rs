//! One self-contained page, with no script. The template escapes all text; only our own SVG goes in as markup.

mod picture;
mod sequence;

use std::io;

use askama::Template;

use super::wording;
use crate::run::{DeviationStatus, Failure, InputTime, Report, Requirement, SliceReport, Verdict};
use crate::text::{count, printable};
use sequence::Sequence;

/// So that the page stays quick to open, diagrams past this many edges in all are left out.
const MAX_DRAWN_EDGES: usize = 40_000;
const SLOWEST_INPUTS: usize = 15;
const LISTED_PLACES: usize = 12;
const LISTED_CHOICES: usize = 300;

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    report: &'a Report,
    slices: Vec<Slice<'a>>,
    bars: Vec<Bar>,
    slowest: Vec<(&'a String, &'a InputTime)>,
}

struct Slice<'a> {
    report: &'a SliceReport,
    svg: Option<String>,
}

/// One range of reply times.
struct Bar {
    below: String,
    replies: u64,
    percent: f64,
}

pub fn html(report: &Report) -> io::Result<String> {
    let mut slices: Vec<Slice<'_>> = report.slices.iter().map(|report| Slice { report, svg: None }).collect();
    let mut by_interest: Vec<&mut Slice<'_>> = slices.iter_mut().collect();
    by_interest.sort_by_key(|slice| {
        (slice.report.verdict != Verdict::Fail, slice.report.diagram.as_ref().map(|diagram| diagram.edges.len()))
    });
    let mut room = MAX_DRAWN_EDGES;
    for slice in by_interest {
        let failures: Vec<&Failure> =
            report.failures.iter().filter(|failure| failure.slices.contains(&slice.report.name)).collect();
        let drawing =
            slice.report.diagram.as_ref().and_then(|diagram| picture::drawing(&slice.report.name, diagram, &failures));
        if let Some(drawing) = drawing.filter(|drawing| drawing.edges.len() <= room) {
            room -= drawing.edges.len();
            slice.svg = Some(drawing.svg());
        }
    }

    let times = &report.measured.reply_times;
    let most = times.histogram.iter().copied().max().unwrap_or(0).max(1);
    let bar = |(power, &replies): (i32, &u64)| Bar {
        below: wording::duration(2f64.powi(power) / 1e6),
        replies,
        percent: 100.0 * replies as f64 / most as f64,
    };
    let bars = (0..).zip(&times.histogram).skip_while(|(_, replies)| **replies == 0).map(bar).collect();
    let mut slowest: Vec<_> = times.inputs.iter().collect();
    slowest.sort_by_key(|(_, time)| std::cmp::Reverse(time.mean()));
    slowest.truncate(SLOWEST_INPUTS);
    Page { report, slices, bars, slowest }.render().map_err(io::Error::other)
}

fn shown(text: impl std::fmt::Display) -> String {
    printable(&text.to_string()).into_owned()
}

fn class(verdict: &Verdict) -> String {
    wording::label(*verdict).to_lowercase()
}

fn nanoseconds(time: u64) -> String {
    wording::duration(time as f64 / 1e9)
}

fn untested(requirement: &Requirement) -> String {
    let places: Vec<String> = requirement.untested.iter().take(LISTED_PLACES).map(ToString::to_string).collect();
    let rest = requirement.untested.len() - places.len();
    places.join(", ") + &if rest > 0 { format!(" and {rest} more") } else { String::new() }
}
