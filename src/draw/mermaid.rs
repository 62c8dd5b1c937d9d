//! A drawing as a Mermaid flowchart.

use std::fmt::Write;

use super::{Drawing, colour, join_lines};

impl Drawing {
    /// Tooltips are left out, and classes show only as [`COLOURS`](super::COLOURS).
    pub fn mermaid(&self) -> String {
        let mut text = format!("flowchart {}\n", if self.downward { "TB" } else { "LR" });
        for (at, node) in self.nodes.iter().enumerate() {
            let (open, close) = if node.boxed { ("[", "]") } else { ("([", "])") };
            let _ = writeln!(text, "  n{at}{open}{}{close}", quoted(&node.label));
            if let Some(colour) = colour(&node.classes) {
                let _ = writeln!(text, "  style n{at} stroke:{colour},stroke-width:2px");
            }
        }
        for (at, edge) in self.edges.iter().enumerate() {
            let label = if edge.label.is_empty() { String::new() } else { format!("|{}|", quoted(&edge.label)) };
            let _ = writeln!(text, "  n{} -->{label} n{}", edge.source, edge.target);
            if let Some(colour) = colour(&edge.classes) {
                let _ = writeln!(text, "  linkStyle {at} stroke:{colour},stroke-width:2px");
            }
        }
        // These come last because `linkStyle` counts edges.
        for (at, _) in self.nodes.iter().enumerate().filter(|(_, node)| node.start) {
            let _ = writeln!(text, "  start{at}((\" \")) --> n{at}");
        }
        text
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", if text.is_empty() { " ".to_owned() } else { join_lines(text, "<br>", escaped) })
}

/// Mermaid reads a label as Markdown and as HTML, so punctuation that either could act on goes by its number.
fn escaped(line: &str) -> String {
    let inside_word =
        |at: usize| line[..at].ends_with(char::is_alphanumeric) && line[at + 1..].starts_with(char::is_alphanumeric);
    let is_inert = |at, c: char| c.is_alphanumeric() || " ,/(".contains(c) || "_.+-)".contains(c) && inside_word(at);
    line.char_indices()
        .map(|(at, c)| if is_inert(at, c) { c.to_string() } else { format!("#{};", u32::from(c)) })
        .collect()
}
