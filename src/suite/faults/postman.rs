//! A shortest tour of all transitions: the directed Chinese postman problem, with resets as extra edges.
//!
//! One more node stands for the end of a test: every state leads to it for nothing, and it leads to the start for the
//! cost of a reset. A tour is then a closed walk, so the repeated edges are a cheapest flow that balances what enters
//! and leaves each node. The flow is found by shortest paths with potentials, many paths to a round, and an Euler
//! circuit puts the edges in order. A round costs a little more than the number of edges.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::model::{InputId, Machine, Paths, StateId};
use crate::suite::adaptive::beliefs::Word;

/// An edge of the residual graph. Arcs come in pairs, so that `arc ^ 1` undoes `arc`.
struct Arc {
    head: usize,
    cost: i64,
    capacity: i64,
    /// `None` for the edges of the extra node.
    input: Option<InputId>,
}

struct Network {
    arcs: Vec<Arc>,
    leaving: Vec<Vec<usize>>,
    /// How much more enters a node than leaves it.
    excess: Vec<i64>,
    potential: Vec<i64>,
}

const UNBOUNDED: i64 = i64::MAX / 4;

/// Tests of least total cost that take every transition that deterministic `machine` can reach from `start`.
/// With no reset that is one test, and `None` if no single walk takes them all.
pub(super) fn tour(machine: &Machine, start: StateId, reset_cost: Option<u32>) -> Option<Vec<Word>> {
    let end = machine.states().len();
    let mut network = Network {
        arcs: Vec::new(),
        leaving: vec![Vec::new(); end + 1],
        excess: vec![0; end + 1],
        potential: vec![0; end + 1],
    };
    // For each node, the edges that the circuit must take, with how often.
    let mut edges: Vec<Vec<(Option<InputId>, usize, i64)>> = vec![Vec::new(); end + 1];
    let mut last_source = vec![end; end];
    for &state in Paths::from(machine, &[start]).reached() {
        let source = state.index();
        for transition in machine.transitions_from(state) {
            let target = transition.target.index();
            edges[source].push((Some(transition.input), target, 1));
            if source != target && std::mem::replace(&mut last_source[target], source) != source {
                network.connect(source, target, 1, Some(transition.input));
            }
        }
        network.connect(source, end, 0, None);
    }
    edges[end].push((None, start.index(), 1));
    if let Some(cost) = reset_cost {
        network.connect(end, start.index(), cost.into(), None);
    }
    for (source, leaving) in edges.iter().enumerate() {
        network.excess[source] -= leaving.len() as i64;
        leaving.iter().for_each(|&(_, target, _)| network.excess[target] += 1);
    }

    network.balance()?;
    for pair in network.arcs.chunks(2) {
        edges[pair[1].head].push((pair[0].input, pair[0].head, pair[1].capacity));
    }
    let circuit = euler_circuit(edges, end);
    let tests = circuit.split(Option::is_none).filter(|test| !test.is_empty());
    Some(tests.map(|test| test.iter().flatten().copied().collect()).collect())
}

/// Hierholzer's method.
fn euler_circuit(mut edges: Vec<Vec<(Option<InputId>, usize, i64)>>, start: usize) -> Vec<Option<InputId>> {
    let (mut path, mut circuit) = (vec![(None, start)], Vec::new());
    while let Some(&(entered_by, node)) = path.last() {
        while edges[node].pop_if(|edge| edge.2 == 0).is_some() {}
        if let Some((input, target, times)) = edges[node].last_mut() {
            *times -= 1;
            path.push((*input, *target));
        } else {
            circuit.push(entered_by);
            path.pop();
        }
    }
    circuit.reverse();
    circuit
}

impl Network {
    fn connect(&mut self, tail: usize, head: usize, cost: i64, input: Option<InputId>) {
        for (tail, head, cost, capacity) in [(tail, head, cost, UNBOUNDED), (head, tail, -cost, 0)] {
            self.leaving[tail].push(self.arcs.len());
            self.arcs.push(Arc { head, cost, capacity, input });
        }
    }

    /// `None` for an arc that is full.
    fn reduced_cost(&self, tail: usize, arc: usize) -> Option<i64> {
        let Arc { head, cost, capacity, .. } = self.arcs[arc];
        (capacity > 0).then(|| cost + self.potential[tail] - self.potential[head])
    }

    /// `None` if some excess has nowhere to go.
    fn balance(&mut self) -> Option<()> {
        loop {
            let sources: Vec<usize> = (0..self.excess.len()).filter(|&node| self.excess[node] > 0).collect();
            if sources.is_empty() {
                return Some(());
            }
            let hops = self.reprice(&sources);
            let mut next_arc = vec![0; self.excess.len()];
            let mut pushed = false;
            for &source in &sources {
                while self.excess[source] > 0 && self.push(source, &hops, &mut next_arc) {
                    pushed = true;
                }
            }
            pushed.then_some(())?;
        }
    }

    /// Makes the arcs of all shortest paths from `sources` free, and returns each node's least number of them.
    fn reprice(&mut self, sources: &[usize]) -> Vec<u32> {
        let mut best = vec![(UNBOUNDED, u32::MAX); self.excess.len()];
        sources.iter().for_each(|&source| best[source] = (0, 0));
        let mut heap: BinaryHeap<_> = sources.iter().map(|&source| Reverse(((0, 0), source))).collect();
        let mut farthest = 0;
        while let Some(Reverse((way, node))) = heap.pop() {
            if way > best[node] {
                continue;
            }
            farthest = way.0;
            for &arc in &self.leaving[node] {
                let Some(cost) = self.reduced_cost(node, arc) else { continue };
                let (head, longer) = (self.arcs[arc].head, (way.0 + cost, way.1 + 1));
                if longer < best[head] {
                    best[head] = longer;
                    heap.push(Reverse((longer, head)));
                }
            }
        }
        self.potential.iter_mut().zip(&best).for_each(|(potential, way)| *potential += way.0.min(farthest));
        best.into_iter().map(|way| way.1).collect()
    }

    /// Sends flow along one free path to a node that lacks it. Counting hops keeps the search out of cycles.
    fn push(&mut self, source: usize, hops: &[u32], next_arc: &mut [usize]) -> bool {
        let (mut path, mut node) = (Vec::new(), source);
        while self.excess[node] >= 0 {
            match self.leaving[node].get(next_arc[node]) {
                Some(&arc) if hops[self.arcs[arc].head] > hops[node] && self.reduced_cost(node, arc) == Some(0) => {
                    path.push(arc);
                    node = self.arcs[arc].head;
                }
                Some(_) => next_arc[node] += 1,
                None => {
                    let Some(arc) = path.pop() else { return false };
                    node = self.arcs[arc ^ 1].head;
                    next_arc[node] += 1;
                }
            }
        }
        let amount =
            path.iter().map(|&arc| self.arcs[arc].capacity).fold(self.excess[source].min(-self.excess[node]), i64::min);
        for arc in path {
            self.arcs[arc].capacity -= amount;
            self.arcs[arc ^ 1].capacity += amount;
        }
        self.excess[source] -= amount;
        self.excess[node] += amount;
        true
    }
}
