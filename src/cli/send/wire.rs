//! Prints each frame as it crosses the wire, beside what is made of it.

use std::io::Write;

use anstyle::Style;
use gedanken::run::scenario::{Frame, Meaning};
use gedanken::text::printable;

const DIM: Style = Style::new().dimmed();

pub fn show(frame: Frame<'_>) {
    let remark = match frame.meaning {
        Meaning::Sent => String::new(),
        Meaning::BarrierSent | Meaning::BarrierAnswered => "barrier".into(),
        Meaning::Prompt => "prompt".into(),
        Meaning::Unfinished => "unfinished".into(),
        Meaning::Ignored { rule } => format!("ignored by '{rule}'"),
        Meaning::Message { text, rule: Some(rule) } => format!("`{text}` by '{rule}'"),
        Meaning::Message { text, rule: None } if text == frame.text => "as it stands".into(),
        Meaning::Message { text, rule: None } => format!("`{text}`, by no rule"),
    };
    let arrow = if frame.meaning.is_sent() { '>' } else { '<' };
    let line = format!("  {}{arrow} {}", printable(frame.connection), printable(frame.text));
    // If nobody reads any more, printing the output will show it.
    let _ = match remark.as_str() {
        "" => writeln!(anstream::stdout(), "{line}"),
        remark => writeln!(anstream::stdout(), "{line:32}  {DIM}{}{DIM:#}", printable(remark)),
    };
}
