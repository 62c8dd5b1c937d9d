//! A drawing as input for Graphviz.

use std::fmt::Write;

use super::{Drawing, colour, join_lines};

impl Drawing {
    /// For looking at. To read a machine back, write it with [`crate::format::write`].
    pub fn dot(&self) -> String {
        let direction = if self.downward { "TB" } else { "LR" };
        let mut text = format!("digraph {} {{\n  rankdir={direction};\n", quoted(&self.name));
        for (at, node) in self.nodes.iter().enumerate() {
            let shape = if node.boxed { "box" } else { "ellipse" };
            let _ =
                writeln!(text, "  n{at} [shape={shape} {}];", attributes(&node.label, &node.classes, &node.tooltip));
            if node.start {
                let _ = writeln!(text, "  __start{at} [shape=none label=\"\"];\n  __start{at} -> n{at};");
            }
        }
        for edge in &self.edges {
            let attributes = attributes(&edge.label, &edge.classes, &edge.tooltip);
            let _ = writeln!(text, "  n{} -> n{} [{attributes}];", edge.source, edge.target);
        }
        text + "}\n"
    }
}

fn attributes(label: &str, classes: &str, tooltip: &str) -> String {
    let optional = [("class", classes), ("tooltip", tooltip), ("color", colour(classes).unwrap_or_default())];
    let given = optional.into_iter().filter(|(_, value)| !value.is_empty());
    let pairs = [("label", label)].into_iter().chain(given).map(|(key, value)| format!("{key}={}", quoted(value)));
    pairs.collect::<Vec<_>>().join(" ")
}

fn quoted(text: &str) -> String {
    let escape = |line: &str| line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", join_lines(text, "\\n", escape))
}
