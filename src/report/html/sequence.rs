//! Steps as a sequence diagram: a lifeline for each connection, and one for the system.

use indexmap::IndexSet;

use crate::run::{Direction, Step};
use crate::text::printable;

const SHOWN_STEPS: usize = 200;
const SHOWN_ARROWS: usize = 40;
const SHOWN_CHARACTERS: usize = 2000;

#[derive(askama::Template)]
#[template(path = "sequence.html")]
pub struct Sequence {
    lanes: Vec<String>,
    skipped: usize,
    rows: Vec<Row>,
}

struct Row {
    number: usize,
    input: String,
    output: String,
    states: String,
    wrong: bool,
    arrows: Vec<Arrow>,
    more: usize,
}

struct Arrow {
    lane: usize,
    sent: bool,
    text: String,
}

impl Sequence {
    pub fn new(steps: &[Step], last_is_wrong: bool) -> Self {
        let shown = |text: &str| printable(&text[..text.floor_char_boundary(SHOWN_CHARACTERS)]).into_owned();
        let skipped = steps.len().saturating_sub(SHOWN_STEPS);
        let mut lanes: IndexSet<&str> =
            steps[skipped..].iter().flat_map(|step| &step.wire).map(|line| &*line.connection).collect();
        lanes.sort_unstable();
        let row = |(number, step): (usize, &Step)| {
            let mut arrows: Vec<Arrow> = (step.wire.iter().take(SHOWN_ARROWS))
                .map(|line| Arrow {
                    lane: lanes.get_index_of(&*line.connection).unwrap_or(0),
                    sent: line.direction == Direction::Sent,
                    text: shown(&line.text),
                })
                .collect();
            if arrows.is_empty() {
                arrows.extend([(true, &step.input), (false, &step.output)].map(|(sent, text)| Arrow {
                    lane: 0,
                    sent,
                    text: shown(text),
                }));
            }
            Row {
                number,
                input: shown(&step.input),
                output: shown(&step.output),
                states: shown(&step.states.join(" or ")),
                wrong: last_is_wrong && number == steps.len(),
                arrows,
                more: step.wire.len().saturating_sub(SHOWN_ARROWS),
            }
        };
        let rows = (1..).zip(steps).skip(skipped).map(row).collect();
        let mut lanes: Vec<String> =
            lanes.iter().map(|lane| shown(if lane.is_empty() { "tester" } else { lane })).collect();
        if lanes.is_empty() {
            lanes.push("tester".into());
        }
        Self { lanes, skipped, rows }
    }
}
