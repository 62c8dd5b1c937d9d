//! A drawing as SVG that needs no script, and can stand alone or inside a page.

use std::fmt::Write;

use graphlay::{Point, Size};

use super::layout::{self, Route, START_ARROW};
use super::{COLOURS, Drawing, Edge, Node, has_class, join_lines};
use crate::text::printable;

/// The measures of the font. It is monospaced, so that a label's size is known without it.
const CHAR_WIDTH: f64 = 7.3;
const LINE_HEIGHT: f64 = 14.0;

/// A longer label is cut, and shown whole as a tooltip.
const MAX_LINES: usize = 10;
const MAX_CHARS: usize = 56;

const MARGIN: f64 = 12.0;
const CORNER_RADIUS: f64 = 10.0;

const STYLE: &str = "\
.drawing{background:#fff;color:#424a53;font:12px 'DejaVu Sans Mono',Menlo,Consolas,monospace}
.drawing text{fill:#1f2328;text-anchor:middle;white-space:pre}
.drawing path{fill:none;stroke:currentColor;stroke-width:1.2;stroke-linejoin:round}
.drawing .tip{fill:currentColor}
.drawing .node rect{fill:#f6f8fa;stroke:currentColor;stroke-width:1.4}
.drawing .edge rect{fill:#fff;stroke:currentColor;stroke-opacity:.25}
.drawing .edge:hover path,.drawing .from:hover path,.drawing .path path,.drawing .failed path{stroke-width:2.6}
.drawing .node.path rect,.drawing .node.failed rect{stroke-width:3}
.drawing .uncovered .line,.drawing .node.uncovered rect{stroke-dasharray:5 3}
.drawing .remote{opacity:.18;pointer-events:none}
.drawing .remote .label,.drawing .minor{display:none}
.drawing .from:hover .remote,.drawing .from:hover .label{display:inline;opacity:1}
.drawing:has(.from:hover .remote) .from:not(:hover) .node{fill-opacity:.3;stroke-opacity:.3}
";

const GRID_CAPTION: &str = "Nodes are in order of distance from the start. Point at one to see all edges from it.";

/// A label as it is shown.
struct Text {
    lines: Vec<String>,
    is_cut: bool,
}

impl Text {
    fn new(label: &str) -> Self {
        let mut lines: Vec<String> = label.lines().map(|line| printable(line).into_owned()).collect();
        let mut is_cut = lines.len() > MAX_LINES;
        if is_cut {
            lines[MAX_LINES - 1] = format!("and {} more lines", lines.len() + 1 - MAX_LINES);
            lines.truncate(MAX_LINES);
        }
        for line in lines.iter_mut().filter(|line| line.chars().count() > MAX_CHARS) {
            *line = line.chars().take(MAX_CHARS - 1).chain(['…']).collect();
            is_cut = true;
        }
        Self { lines, is_cut }
    }

    fn size(&self) -> Size {
        let columns = |line: &String| line.chars().map(|c| if c >= '\u{2e80}' { 2 } else { 1 }).sum::<usize>();
        let widest = self.lines.iter().map(columns).max().unwrap_or(0);
        Size::new(widest as f64 * CHAR_WIDTH + 8.0, self.lines.len() as f64 * LINE_HEIGHT + 4.0)
    }

    fn outline(&self) -> Size {
        let Size { width, height } = self.size();
        Size::new((width + 14.0).max(36.0), (height + 12.0).max(30.0))
    }
}

/// The elements so far, and the corners of the box around them.
struct Canvas {
    body: String,
    min: Point,
    max: Point,
    corner_radius: f64,
}

impl Drawing {
    /// Each node and edge is a `<g>` with the class `node` or `edge`, and its own classes.
    pub fn svg(&self) -> String {
        let names: Vec<_> = self.nodes.iter().map(|node| Text::new(&node.label)).collect();
        let labels: Vec<_> = self.edges.iter().map(|edge| Text::new(&edge.label)).collect();
        let sizes = |texts: &[Text], size: fn(&Text) -> Size| texts.iter().map(size).collect::<Vec<_>>();
        let layout = layout::arrange(self, &sizes(&names, Text::outline), &sizes(&labels, Text::size));
        let origin = layout.boxes.first().map(|&(centre, _)| centre).unwrap_or_default();
        let corner_radius = if layout.is_grid { f64::INFINITY } else { CORNER_RADIUS };
        let mut canvas = Canvas { body: String::new(), min: origin, max: origin, corner_radius };

        // In a grid, the edges from a node are grouped with it, so that pointing at it can reveal them.
        let is_remote = |edge: &Edge| layout.is_grid && !["path", "failed"].iter().any(|c| has_class(&edge.classes, c));
        let (mut grouped, mut others) = (vec![Vec::new(); self.nodes.len()], Vec::new());
        for (at, edge) in self.edges.iter().enumerate() {
            if is_remote(edge) { &mut grouped[edge.source] } else { &mut others }.push(at);
        }
        for (at, node) in self.nodes.iter().enumerate().rev() {
            canvas.body += "<g class=\"from\">";
            for &edge in &grouped[at] {
                let route = &layout.routes[edge];
                canvas.edge(
                    &self.edges[edge],
                    if route.minor { " remote minor" } else { " remote" },
                    route,
                    &labels[edge],
                );
            }
            canvas.node(node, layout.boxes[at], &names[at], self.downward && !layout.is_grid);
            canvas.body += "</g>\n";
        }
        for edge in others {
            canvas.edge(&self.edges[edge], "", &layout.routes[edge], &labels[edge]);
        }
        if layout.is_grid {
            let caption = Text { lines: vec![GRID_CAPTION.to_owned()], is_cut: false };
            canvas.text(Point::new(canvas.min.x + caption.size().width / 2.0, canvas.min.y - LINE_HEIGHT), &caption);
        }
        canvas.finish(&self.name)
    }
}

impl Canvas {
    fn cover(&mut self, centre: Point, Size { width, height }: Size) -> Point {
        let corner = Point::new(centre.x - width / 2.0, centre.y - height / 2.0);
        self.min = Point::new(self.min.x.min(corner.x), self.min.y.min(corner.y));
        self.max = Point::new(self.max.x.max(corner.x + width), self.max.y.max(corner.y + height));
        corner
    }

    fn open(&mut self, classes: &str, tooltip: &str, whole_label: Option<&str>) {
        let _ = write!(self.body, "<g class=\"{}\">", join_lines(classes.trim_end(), " ", escaped));
        let title: Vec<_> = whole_label.into_iter().chain([tooltip]).filter(|text| !text.is_empty()).collect();
        if !title.is_empty() {
            let _ = write!(self.body, "<title>{}</title>", join_lines(&title.join("\n"), "\n", escaped));
        }
    }

    fn node(&mut self, node: &Node, (centre, size): (Point, Size), name: &Text, from_above: bool) {
        self.open(&format!("node {}", node.classes), &node.tooltip, name.is_cut.then_some(&node.label));
        self.rectangle(centre, size, if node.boxed { 1.0 } else { 9.0 });
        self.text(centre, name);
        if node.start {
            let before = |gap: f64| match from_above {
                true => Point::new(centre.x, centre.y - size.height / 2.0 - gap),
                false => Point::new(centre.x - size.width / 2.0 - gap, centre.y),
            };
            self.arrow(&[before(START_ARROW), before(0.0)]);
            let Point { x, y } = before(START_ARROW);
            let _ = write!(self.body, "<circle class=\"tip\" cx=\"{x:.0}\" cy=\"{y:.0}\" r=\"4\"/>");
        }
        self.body += "</g>";
    }

    fn edge(&mut self, edge: &Edge, more_classes: &str, route: &Route, label: &Text) {
        self.open(&format!("edge {}{more_classes}", edge.classes), &edge.tooltip, label.is_cut.then_some(&edge.label));
        self.arrow(&route.points);
        if !label.lines.is_empty() {
            self.body += "<g class=\"label\">";
            self.rectangle(route.label, label.size(), 3.0);
            self.text(route.label, label);
            self.body += "</g>";
        }
        self.body += "</g>\n";
    }

    fn rectangle(&mut self, centre: Point, size: Size, radius: f64) {
        let (Point { x, y }, Size { width, height }) = (self.cover(centre, size), size);
        let _ = write!(
            self.body,
            "<rect x=\"{x:.0}\" y=\"{y:.0}\" width=\"{width:.0}\" height=\"{height:.0}\" rx=\"{radius}\"/>"
        );
    }

    fn text(&mut self, centre: Point, text: &Text) {
        let top = self.cover(centre, text.size()).y;
        for (line, number) in text.lines.iter().zip(1..) {
            let (x, y) = (centre.x, top + f64::from(number) * LINE_HEIGHT - 1.0);
            let _ = write!(self.body, "<text x=\"{x:.0}\" y=\"{y:.0}\">{}</text>", escaped(line));
        }
    }

    /// A line through `points` with rounded corners. Its head is a path, since a marker would not take its colour.
    fn arrow(&mut self, points: &[Point]) {
        let (&[first, ..], &[.., before, end]) = (points, points) else { return };
        for &point in points {
            self.cover(point, Size::new(8.0, 8.0));
        }
        let at = |Point { x, y }: Point| format!("{x:.0} {y:.0}");
        let mut line = format!("M{}", at(first));
        for bend in points.windows(3) {
            let near =
                |other: Point| at(towards(bend[1], other, self.corner_radius.min(distance(bend[1], other) / 2.0)));
            let _ = write!(line, "L{}Q{} {}", near(bend[0]), at(bend[1]), near(bend[2]));
        }
        let base = towards(end, before, 8.0);
        let wing = |side: f64| at(Point::new(base.x + (end.y - base.y) * side, base.y - (end.x - base.x) * side));
        let (end, left, right) = (at(end), wing(0.4), wing(-0.4));
        let _ = write!(
            self.body,
            "<path class=\"line\" d=\"{line}L{end}\"/><path class=\"tip\" d=\"M{end}L{left}L{right}z\"/>"
        );
    }

    fn finish(self, name: &str) -> String {
        let Self { body, min, max, .. } = self;
        let (left, top) = (min.x - MARGIN, min.y - MARGIN);
        let (width, height) = (max.x + MARGIN - left, max.y + MARGIN - top);
        let colours = COLOURS.map(|(class, colour)| format!(".drawing .{class}{{color:{colour}}}\n")).concat();
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"drawing\" role=\"img\" aria-label=\"{}\" \
             width=\"{width:.0}\" height=\"{height:.0}\" viewBox=\"{left:.0} {top:.0} {width:.0} {height:.0}\">\n\
             <style>\n{STYLE}{colours}</style>\n{body}</svg>\n",
            join_lines(name, " ", escaped)
        )
    }
}

fn distance(from: Point, to: Point) -> f64 {
    (to.x - from.x).hypot(to.y - from.y)
}

fn towards(from: Point, to: Point, length: f64) -> Point {
    let share = length / distance(from, to).max(0.01);
    Point::new(from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share)
}

fn escaped(line: &str) -> String {
    let line = line.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    line.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
