//! Where the nodes, edges and labels of a drawing go.
//!
//! A small drawing gets a layered layout that routes every edge around the nodes. That takes more than quadratic time,
//! and is unreadable with many edges, so a large one gets a grid in order of distance from the start, in linear time.

use graphlay::{Direction, Effort, GraphBuilder, LabelReservation, LayoutOptions, Margins, NodeId, Point, Size};

use super::Drawing;

const MAX_ROUTED_EDGES: usize = 300;
const MAX_ROUTED_NODES: usize = 300;
const MAX_WAYPOINTS: usize = 2500;

/// The length of the arrow that points to a start node.
pub const START_ARROW: f64 = 26.0;

const COLUMN_GAP: f64 = 36.0;
const ROW_GAP: f64 = 16.0;

pub struct Route {
    pub points: Vec<Point>,
    pub label: Point,
    /// It is shown only while its source is pointed at.
    pub minor: bool,
}

pub struct Layout {
    pub centres: Vec<Point>,
    pub routes: Vec<Route>,
    pub is_grid: bool,
}

/// `nodes` and `labels` give the size of each node, and of each edge's label.
pub fn arrange(drawing: &Drawing, nodes: &[Size], labels: &[Size]) -> Layout {
    let search = Search::of(drawing);
    let is_small = nodes.len() <= MAX_ROUTED_NODES && labels.len() <= MAX_ROUTED_EDGES;
    is_small
        .then(|| layered(drawing, nodes, labels, &search))
        .flatten()
        .unwrap_or_else(|| grid(drawing, nodes, &search))
}

/// A breadth-first search from the start nodes, and then from each node that is left.
struct Search {
    order: Vec<usize>,
    depths: Vec<usize>,
    /// For each edge, whether it was the first to reach its target.
    in_tree: Vec<bool>,
}

impl Search {
    fn of(drawing: &Drawing) -> Self {
        let count = drawing.nodes.len();
        let mut leaving = vec![Vec::new(); count];
        drawing.edges.iter().enumerate().for_each(|(at, edge)| leaving[edge.source].push(at));
        let mut order: Vec<usize> = (0..count).filter(|&node| drawing.nodes[node].start).collect();
        let mut depths: Vec<_> = drawing.nodes.iter().map(|node| node.start.then_some(0)).collect();
        let (mut in_tree, mut roots) = (vec![false; drawing.edges.len()], 0..count);
        for visited in 0..count {
            if visited == order.len() {
                order.extend(roots.find(|&node| depths[node].is_none()));
            }
            let depth = *depths[order[visited]].get_or_insert(0);
            for &edge in &leaving[order[visited]] {
                let target = drawing.edges[edge].target;
                if depths[target].is_none() {
                    (depths[target], in_tree[edge]) = (Some(depth + 1), true);
                    order.push(target);
                }
            }
        }
        Self { order, depths: depths.into_iter().flatten().collect(), in_tree }
    }
}

fn layered(drawing: &Drawing, nodes: &[Size], labels: &[Size], search: &Search) -> Option<Layout> {
    let mut graph = GraphBuilder::new();
    for (node, &size) in drawing.nodes.iter().zip(nodes) {
        let margin = Margins { along_neg: if node.start { START_ARROW } else { 0.0 }, ..Margins::default() };
        graph.add_node(graphlay::Node { size, margin, ..graphlay::Node::default() });
    }
    for (edge, &size) in drawing.edges.iter().zip(labels) {
        let label_size = (!edge.label.is_empty()).then_some(size);
        let reverse_for_ranking = search.depths[edge.target] < search.depths[edge.source];
        let plain = graphlay::Edge::new(NodeId(edge.source as u32), NodeId(edge.target as u32));
        graph.add_edge(graphlay::Edge { label_size, reverse_for_ranking, ..plain });
    }
    let mut options = LayoutOptions::layered_default();
    options.direction = if drawing.downward { Direction::TopBottom } else { Direction::LeftRight };
    options.effort = if labels.len() > 60 { Effort::Fast } else { Effort::Balanced };
    options.labels.reservation = LabelReservation::Always;
    options.limits.max_dummies = Some(MAX_WAYPOINTS);
    let laid_out = graphlay::layout(&graph.build(), &options).ok()?;
    let route = |route: graphlay::EdgeRoute| {
        Some(Route { label: route.label_anchor.or(route.points.first().copied())?, points: route.points, minor: false })
    };
    let routes = laid_out.edges.into_iter().map(route).collect::<Option<_>>()?;
    Some(Layout { centres: laid_out.nodes.iter().map(|node| node.center).collect(), routes, is_grid: false })
}

/// Columns are filled downward and upward in turn, so that neighbours in the search stay neighbours.
fn grid(drawing: &Drawing, nodes: &[Size], search: &Search) -> Layout {
    let width = nodes.iter().map(|size| size.width).fold(0.0, f64::max) + COLUMN_GAP;
    let height = nodes.iter().map(|size| size.height).fold(0.0, f64::max) + ROW_GAP;
    let rows = ((nodes.len() as f64 * width / height / 1.5).sqrt() as usize).max(1);
    let mut centres = vec![Point::default(); nodes.len()];
    for (at, &node) in search.order.iter().enumerate() {
        let (column, row) = (at / rows, at % rows);
        let row = if column % 2 == 0 { row } else { rows - 1 - row };
        centres[node] = Point::new(column as f64 * width, row as f64 * height);
    }
    let route = |(edge, &in_tree): (&super::Edge, &bool)| {
        let (from, to) = (centres[edge.source], centres[edge.target]);
        let (points, label) = if edge.source == edge.target {
            let (left, top) = (from.x - 8.0, from.y - nodes[edge.source].height / 2.0);
            let corners = [(0.0, 0.0), (0.0, 12.0), (16.0, 12.0), (16.0, 0.0)];
            (corners.map(|(right, up)| Point::new(left + right, top - up)).to_vec(), Point::new(from.x, top - 24.0))
        } else {
            let ends = vec![border(from, nodes[edge.source], to), border(to, nodes[edge.target], from)];
            (ends, Point::new((from.x + to.x * 2.0) / 3.0, (from.y + to.y * 2.0) / 3.0))
        };
        Route { points, label, minor: !in_tree }
    };
    let routes = drawing.edges.iter().zip(&search.in_tree).map(route).collect();
    Layout { centres, routes, is_grid: true }
}

/// Where the line from the `centre` of a box to `other` leaves the box.
fn border(centre: Point, size: Size, other: Point) -> Point {
    let (across, down) = (other.x - centre.x, other.y - centre.y);
    let share = (size.width / across.abs()).min(size.height / down.abs()) / 2.0;
    Point::new(centre.x + across * share, centre.y + down * share)
}
