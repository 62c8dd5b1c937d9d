//! Where the nodes, edges and labels of a drawing go.
//!
//! A small drawing gets a layered layout that routes every edge around the nodes. That takes more than quadratic time,
//! and is unreadable with many edges, so a large one gets a grid in order of distance from the start, in linear time.

use graphlay::{
    Direction, EdgeRoute, Effort, GraphBuilder, LayoutOptions, Margins, NodeId, Placement, Point, PortSides, Size,
    Spacing,
};

use super::{Drawing, Edge};

const MAX_ROUTED_EDGES: usize = 300;
const MAX_ROUTED_NODES: usize = 300;
const MAX_WAYPOINTS: usize = 5000;

/// The length of the arrow that points to a start node.
pub const START_ARROW: f64 = 26.0;

const PORT_GAP: f64 = 9.0;
const COLUMN_GAP: f64 = 36.0;
const ROW_GAP: f64 = 16.0;

pub struct Route {
    pub points: Vec<Point>,
    pub label: Point,
    /// It is shown only while its source is pointed at.
    pub minor: bool,
}

pub struct Layout {
    /// The centre and size of each node.
    pub boxes: Vec<(Point, Size)>,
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

/// Each label is laid out as a node halfway along its edge, so it covers nothing and belongs clearly to that edge.
fn layered(drawing: &Drawing, nodes: &[Size], labels: &[Size], search: &Search) -> Option<Layout> {
    // Ends that face the start, and ends that face away, each need room along one side of their node.
    let is_backward = |edge: &Edge| search.depths[edge.target] < search.depths[edge.source];
    let mut ends = vec![[0u32; 2]; nodes.len()];
    for edge in &drawing.edges {
        ends[edge.source][usize::from(!is_backward(edge))] += 1;
        ends[edge.target][usize::from(is_backward(edge) || edge.source == edge.target)] += 1;
    }
    let mut graph = GraphBuilder::new();
    for ((node, &Size { width, height }), [near, far]) in drawing.nodes.iter().zip(nodes).zip(ends) {
        let side = f64::from(near.max(far) + 1) * PORT_GAP;
        let size =
            if drawing.downward { Size::new(width.max(side), height) } else { Size::new(width, height.max(side)) };
        let margin = Margins { along_neg: if node.start { START_ARROW } else { 0.0 }, ..Margins::default() };
        graph.add_node(graphlay::Node { size, margin, ..graphlay::Node::default() });
    }
    for (edge, &size) in drawing.edges.iter().zip(labels) {
        let (source, label, target) = (NodeId(edge.source as u32), graph.add_box(size), NodeId(edge.target as u32));
        let half =
            |from, to, reverse_for_ranking| graphlay::Edge { reverse_for_ranking, ..graphlay::Edge::new(from, to) };
        graph.add_edge(half(source, label, is_backward(edge)));
        graph.add_edge(half(label, target, is_backward(edge) || source == target));
    }

    let mut options = LayoutOptions::layered_default();
    options.direction = if drawing.downward { Direction::TopBottom } else { Direction::LeftRight };
    options.effort = if labels.len() > 40 { Effort::Fast } else { Effort::Balanced };
    options.routing.port_sides = PortSides::FacingOnly;
    options.spacing = Spacing {
        layer_gap: 30.0,
        node_gap: 16.0,
        dummy_gap: 10.0,
        port_gap: PORT_GAP,
        port_stroke_clear: PORT_GAP - 2.0,
        ..options.spacing
    };
    options.limits.max_dummies = Some(MAX_WAYPOINTS);
    let laid_out = graphlay::layout(&graph.build(), &options).ok()?;
    let (placed, label_places) = laid_out.nodes.split_at(nodes.len());
    let route = |(halves, label): (&[EdgeRoute], &Placement)| {
        let points = halves.iter().flat_map(|half| half.points.iter().copied()).collect();
        Route { points, label: label.center, minor: false }
    };
    let routes = laid_out.edges.chunks(2).zip(label_places).map(route).collect();
    Some(Layout { boxes: placed.iter().map(|node| (node.center, node.size)).collect(), routes, is_grid: false })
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
    let route = |(edge, &in_tree): (&Edge, &bool)| {
        let (from, to) = (centres[edge.source], centres[edge.target]);
        let (points, label) = if edge.source == edge.target {
            let (left, top) = (from.x - 8.0, from.y - nodes[edge.source].height / 2.0);
            let corners = [(0.0, 0.0), (0.0, 12.0), (16.0, 12.0), (16.0, 0.0)];
            (corners.map(|(right, up)| Point::new(left + right, top - up)).to_vec(), Point::new(from.x, top - 24.0))
        } else {
            // A bend keeps an edge off the nodes of its own column, and apart from the edge back.
            let (across, down) = (to.x - from.x, to.y - from.y);
            let share = (width / across.hypot(down)).min(0.5);
            let aside =
                |share: f64| Point::new(from.x + across / 2.0 - down * share, from.y + down / 2.0 + across * share);
            let bend = aside(share);
            let ends = [border(from, nodes[edge.source], bend), border(to, nodes[edge.target], bend)];
            (vec![ends[0], bend, ends[1]], aside(share * 0.75))
        };
        Route { points, label, minor: !in_tree }
    };
    let routes = drawing.edges.iter().zip(&search.in_tree).map(route).collect();
    Layout { boxes: centres.into_iter().zip(nodes.iter().copied()).collect(), routes, is_grid: true }
}

/// Where the line from the `centre` of a box to `other` leaves the box.
fn border(centre: Point, size: Size, other: Point) -> Point {
    let (across, down) = (other.x - centre.x, other.y - centre.y);
    let share = (size.width / across.abs()).min(size.height / down.abs()) / 2.0;
    Point::new(centre.x + across * share, centre.y + down * share)
}
