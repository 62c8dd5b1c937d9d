//! Pictures of graphs, as SVG, DOT and Mermaid.
//!
//! ```
//! use gedanken::draw::{Drawing, Edge, Node};
//!
//! let mut drawing = Drawing::new("switch");
//! let off = drawing.add(Node { start: true, ..Node::new("off") });
//! let on = drawing.add(Node::new("on"));
//! drawing.edges.push(Edge { classes: "failed".into(), ..Edge::new(off, on, "press / click") });
//! assert!(drawing.svg().contains("press / click"));
//! ```

mod dot;
mod layout;
mod machine;
mod mermaid;
mod svg;

use std::path::Path;

use crate::text::printable;

/// The classes that have a colour in every format; of several, the last listed here wins. A large SVG always shows the
/// edges of class `path` or `failed`. Other classes are left to the style sheet of a page that embeds the SVG.
pub const COLOURS: [(&str, &str); 4] =
    [("covered", "#1a7f37"), ("uncovered", "#9a6700"), ("path", "#0969da"), ("failed", "#cf222e")];

/// Labels and tooltips are plain text, in which `\n` begins a new line.
#[derive(Clone, Debug, Default)]
pub struct Drawing {
    pub name: String,
    /// Edges run mostly from top to bottom, as suits a tree, and not from left to right.
    pub downward: bool,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub label: String,
    /// A box, in place of a rounded outline.
    pub boxed: bool,
    /// An arrow points to it, and the layout begins there.
    pub start: bool,
    /// CSS classes, between spaces.
    pub classes: String,
    pub tooltip: String,
}

#[derive(Clone, Debug, Default)]
pub struct Edge {
    /// A position in [`Drawing::nodes`], as is `target`.
    pub source: usize,
    pub target: usize,
    pub label: String,
    /// CSS classes, between spaces.
    pub classes: String,
    pub tooltip: String,
}

impl Node {
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }
}

impl Edge {
    pub fn new(source: usize, target: usize, label: impl Into<String>) -> Self {
        Self { source, target, label: label.into(), ..Self::default() }
    }
}

impl Drawing {
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Adds a node and returns its position.
    pub fn add(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// What renders a drawing for the extension of `path`: `.svg`, `.mmd`, `.mermaid`, `.dot` or `.gv`.
    pub fn renderer(path: &Path) -> Option<fn(&Self) -> String> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "svg" => Some(Self::svg),
            "mmd" | "mermaid" => Some(Self::mermaid),
            "dot" | "gv" => Some(Self::dot),
            _ => None,
        }
    }
}

fn colour(classes: &str) -> Option<&'static str> {
    COLOURS.iter().rfind(|(class, _)| has_class(classes, class)).map(|&(_, colour)| colour)
}

fn has_class(classes: &str, wanted: &str) -> bool {
    classes.split(' ').any(|class| class == wanted)
}

/// The lines of `text`, each made printable and escaped, between copies of `separator`.
fn join_lines(text: &str, separator: &str, escape: impl Fn(&str) -> String) -> String {
    text.split('\n').map(|line| escape(&printable(line))).collect::<Vec<_>>().join(separator)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::random::{self, Shape};

    fn hostile() -> Drawing {
        let text = "</text><script>\"a\" & \\N `b` \x1b\u{ffff}\nnext";
        let mut drawing = Drawing::new(text);
        let node = drawing.add(Node { start: true, classes: text.into(), tooltip: text.into(), ..Node::new(text) });
        drawing.edges.push(Edge { classes: text.into(), tooltip: text.into(), ..Edge::new(node, node, text) });
        drawing
    }

    #[test]
    fn text_stays_text() {
        let [svg, dot, mermaid] = [Drawing::svg, Drawing::dot, Drawing::mermaid].map(|render| render(&hostile()));
        assert!(svg.contains("&lt;/text&gt;&lt;script&gt;&quot;a&quot; &amp;") && !svg.contains("<script"), "{svg}");
        assert!(!svg.contains(['\x1b', '\u{ffff}']));
        assert!(dot.contains(r#"\"a\" &amp; \\N"#), "{dot}");
        assert!(mermaid.contains("#60;script#62;#34;a#34;") && !mermaid.contains('`'), "{mermaid}");
    }

    #[test]
    fn every_state_and_edge_is_drawn_at_any_size() {
        for states in [1, 6, 1000] {
            let machine = random::machine(&mut fastrand::Rng::with_seed(1), Shape::new(states, 3, 2));
            let drawing = Drawing::of_machine_with(&machine, |_| "", |t| if t.source.0 == 0 { "failed" } else { "" });
            let svg = drawing.svg();
            assert_eq!(svg.matches("<g class=\"node").count(), states);
            assert_eq!(svg.matches("<g class=\"edge").count(), drawing.edges.len());
            assert!(svg.contains("class=\"edge failed\"") && !svg.contains("NaN"));
            assert_eq!(svg.contains("minor\""), states == 1000);
        }
    }

    #[test]
    fn an_empty_drawing_renders() {
        assert!(Drawing::new("nothing").svg().ends_with("</svg>\n"));
    }
}
