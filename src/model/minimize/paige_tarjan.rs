//! The coarsest bisimulation over (input, output) labels, by Paige and Tarjan's refinement.
//!
//! A *bundle* is the transitions of one state and label into one set of states. The blocks are always stable under
//! those sets: states of a block have the same bundles. Each block is taken out of its set once, which splits
//! others three ways: states that enter only it, only the rest, or both. In the end every set is one block.
//!
//! A new block is the smaller part of an old one, so a transition is looked at O(log n) times. Without choices,
//! bundles are single transitions, and this is Hopcroft's algorithm.

use rustc_hash::FxHashMap;

use super::partition::Partition;
use crate::model::{Machine, StateId};

#[derive(Clone, Copy, Default)]
struct Edge {
    source: StateId,
    label: u32,
    bundle: u32,
}

struct Refinement {
    blocks: Partition,
    /// Grouped by target.
    edges: Vec<Edge>,
    starts: Vec<usize>,
    bundle_sizes: Vec<u32>,
    /// For each state, its edges of the current label into the splitter, and the bundle that they form.
    entering: Vec<(u32, u32)>,
}

pub fn refine(machine: &Machine) -> Partition {
    let (mut refinement, labels) = Refinement::new(machine);
    let (mut by_label, mut present) = (vec![Vec::new(); labels], Vec::new());
    let mut splitter = 0;
    while splitter < refinement.blocks.count() && refinement.blocks.count() < machine.states().len() {
        let Refinement { blocks, edges, starts, .. } = &refinement;
        for target in blocks.members(splitter) {
            let incoming = starts[target.index()]..starts[target.index() + 1];
            for (edge, label) in incoming.map(|edge| (edge, edges[edge].label as usize)) {
                if by_label[label].is_empty() {
                    present.push(label);
                }
                by_label[label].push(edge);
            }
        }
        for label in present.drain(..) {
            refinement.split_by(&by_label[label]);
            by_label[label].clear();
        }
        splitter += 1;
    }
    refinement.blocks
}

impl Refinement {
    /// Also returns the number of labels.
    fn new(machine: &Machine) -> (Self, usize) {
        let states = machine.states().len();
        let mut starts = vec![0; states + 1];
        machine.transitions().for_each(|t| starts[t.target.index()] += 1);
        for state in 0..states {
            starts[state + 1] += starts[state];
        }
        let mut edges = vec![Edge::default(); machine.transition_count()];
        let (mut labels, mut bundle_sizes, mut last) = (FxHashMap::default(), Vec::new(), None);
        for t in machine.transitions() {
            let unused = labels.len() as u32;
            let label = *labels.entry((t.input, t.output)).or_insert(unused);
            if last.replace((t.source, label)) != Some((t.source, label)) {
                bundle_sizes.push(0);
            }
            let bundle = bundle_sizes.len() - 1;
            bundle_sizes[bundle] += 1;
            starts[t.target.index()] -= 1;
            edges[starts[t.target.index()]] = Edge { source: t.source, label, bundle: bundle as u32 };
        }
        let entering = vec![(0, 0); states];
        (Self { blocks: Partition::whole(states), edges, starts, bundle_sizes, entering }, labels.len())
    }

    /// `chosen` is every edge of one label into the splitter.
    fn split_by(&mut self, chosen: &[usize]) {
        for &edge in chosen {
            let source = self.edges[edge].source;
            self.entering[source.index()].0 += 1;
            self.blocks.mark(source);
        }
        self.blocks.split();
        for &edge in chosen {
            let Edge { source, bundle, .. } = &mut self.edges[edge];
            let (count, formed) = &mut self.entering[source.index()];
            let count = std::mem::take(count);
            if count == self.bundle_sizes[*bundle as usize] {
                *formed = *bundle;
            } else if count > 0 {
                self.bundle_sizes[*bundle as usize] -= count;
                *formed = self.bundle_sizes.len() as u32;
                self.bundle_sizes.push(count);
                self.blocks.mark(*source);
            }
            *bundle = *formed;
        }
        self.blocks.split();
    }
}
