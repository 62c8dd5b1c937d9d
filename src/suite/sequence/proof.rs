//! What a word proves about a device that has no more states than the specification, once each has its witness.
//!
//! The witnesses are then all of the device's states. Each is a *pin*, with a tree of what it is known to answer, and
//! every position of the word is some pin. A position keeps its *rivals*: the pins that it might be besides its own.
//! Two rules remove them.
//!
//! - Backward: the position and the rival are known to answer some word differently.
//! - Forward: no pin that the position before might be leads to the rival.
//!
//! A position with no rival is folded into its pin, with all that followed it. Once every transition of every pin
//! leads to a pin, the device is the specification.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::identifiers::Identifiers;
use super::walk::{Walk, take};
use crate::model::{InputId, Machine, StateId};

/// A set of positions that are one device state. The first nodes are the pins, numbered as their states.
pub(super) type Node = u32;

const NONE: Node = Node::MAX;

pub(super) struct Proof<'a> {
    /// The word so far, which only [`extend`](Self::extend) may change.
    pub walk: Walk<'a>,
    pins: usize,
    width: usize,
    positions: Vec<Node>,
    folded_into: Vec<Node>,
    states: Vec<StateId>,
    /// Where each node's row of `children` begins. A folded node gives its row back, which bounds the memory.
    rows: Vec<usize>,
    free_rows: Vec<usize>,
    children: Vec<Node>,
    parents: Vec<Option<(Node, InputId)>>,
    /// `None` until the first rival goes.
    rivals: Vec<Option<FixedBitSet>>,
    /// The nodes that may not be folded yet.
    open: Vec<Node>,
    /// Grows whenever the target of a pin's transition loses a rival.
    pub progress: u64,
    pub work: u64,
}

impl<'a> Proof<'a> {
    pub fn new(spec: &'a Machine, identifiers: &Identifiers, start: StateId) -> Self {
        let mut proof = Self {
            walk: Walk::from(spec, start),
            pins: spec.states().len(),
            width: spec.inputs().len(),
            positions: Vec::new(),
            folded_into: Vec::new(),
            states: Vec::new(),
            rows: Vec::new(),
            free_rows: Vec::new(),
            children: Vec::new(),
            parents: Vec::new(),
            rivals: Vec::new(),
            open: Vec::new(),
            progress: 0,
            work: 0,
        };
        for state in spec.states().ids() {
            proof.add_node(state, None);
        }
        for state in spec.states().ids() {
            for word in identifiers.words(state) {
                word.iter().fold(state.0, |node, &input| proof.grow(node, input));
            }
        }
        let first = proof.add_node(start, None);
        proof.positions.push(first);
        proof
    }

    fn add_node(&mut self, state: StateId, parent: Option<(Node, InputId)>) -> Node {
        let node = self.states.len() as Node;
        self.folded_into.push(node);
        self.states.push(state);
        self.rows.push(self.free_rows.pop().unwrap_or_else(|| {
            self.children.resize(self.children.len() + self.width, NONE);
            self.children.len() - self.width
        }));
        self.parents.push(parent);
        self.rivals.push(None);
        self.open.push(node);
        node
    }

    fn grow(&mut self, node: Node, input: InputId) -> Node {
        self.child(node, input).unwrap_or_else(|| {
            let child = self.add_node(take(self.walk.spec, self.state(node), input).target, Some((node, input)));
            self.children[self.rows[node as usize] + input.index()] = child;
            child
        })
    }

    pub fn extend(&mut self, word: &[InputId]) {
        for &input in word {
            let next = self.grow(self.here(), input);
            self.positions.push(next);
            self.walk.extend(&[input]);
        }
    }

    #[inline]
    fn find(&self, mut node: Node) -> Node {
        while !self.is_pin(node) && self.folded_into[node as usize] != node {
            node = self.folded_into[node as usize];
        }
        node
    }

    #[inline]
    pub fn is_pin(&self, node: Node) -> bool {
        (node as usize) < self.pins
    }

    #[inline]
    pub fn state(&self, node: Node) -> StateId {
        self.states[node as usize]
    }

    pub fn at(&self, position: usize) -> Node {
        self.find(self.positions[position])
    }

    pub fn here(&self) -> Node {
        self.at(self.walk.len())
    }

    #[inline]
    pub fn child(&self, node: Node, input: InputId) -> Option<Node> {
        let child = self.children[self.rows[node as usize] + input.index()];
        (child != NONE).then(|| self.find(child))
    }

    /// The transitions of `state` whose target is not proven.
    pub fn unproven(&self, state: StateId) -> impl Iterator<Item = InputId> {
        let spec = self.walk.spec;
        let is_proven = move |input| self.child(state.0, input).is_some_and(|child| self.is_pin(child));
        spec.inputs().ids().filter(move |&input| !is_proven(input) && spec.step(state, input).is_some())
    }

    /// The rivals of a position in `state`, which may have no node yet.
    pub fn rivals(&self, node: Option<Node>, state: StateId) -> Vec<Node> {
        match node.and_then(|node| self.rivals[node as usize].as_ref()) {
            Some(rivals) => rivals.ones().map(|pin| pin as Node).collect(),
            None => (0..self.pins as Node).filter(|&pin| pin != state.0).collect(),
        }
    }

    /// The forward rule: the pins that may follow `input` at a position in `state`, unless that could be any.
    pub fn successors(&self, state: StateId, rivals: &[Node], input: InputId) -> Option<FixedBitSet> {
        let spec = self.walk.spec;
        self.child(state.0, input)?;
        let output = take(spec, state, input).output;
        let mut possible = FixedBitSet::with_capacity(self.pins);
        for &pin in rivals.iter().chain([&state.0]) {
            let child = self.child(pin, input)?;
            if take(spec, StateId(pin), input).output == output {
                possible.insert(self.state(child).index());
                if !self.is_pin(child) {
                    possible.union_with(self.rivals[child as usize].as_ref()?);
                }
            }
        }
        Some(possible)
    }

    /// Applies both rules to a node. True if it lost a rival.
    pub fn review(&mut self, node: Node) -> bool {
        let node = self.find(node);
        if self.is_pin(node) {
            return false;
        }
        let mut rivals = self.rivals(Some(node), self.state(node));
        let before = rivals.len();
        let parent = self.parents[node as usize].map(|(parent, input)| (self.find(parent), input));
        if let Some((parent, input)) = parent.filter(|&(parent, _)| !self.is_pin(parent)) {
            let state = self.state(parent);
            if let Some(possible) = self.successors(state, &self.rivals(Some(parent), state), input) {
                rivals.retain(|&pin| possible.contains(pin as usize));
            }
        }
        let mut comparison = Comparison { proof: self, pairs: Vec::new(), met: FxHashSet::default(), work: 0 };
        let inputs = comparison.inputs_of(node);
        rivals.retain(|&pin| !comparison.differ(node, &inputs, pin));
        self.work += comparison.work + before as u64 + 10;

        if rivals.len() == before && before > 0 {
            return false;
        }
        self.progress += u64::from(parent.is_some_and(|(parent, _)| self.is_pin(parent)));
        if rivals.is_empty() {
            self.identify(node);
        } else {
            self.keep_rivals(node, rivals.into_iter());
        }
        true
    }

    /// Whether no rival of `node` has been looked at.
    pub fn is_fresh(&self, node: Node) -> bool {
        self.rivals[node as usize].is_none()
    }

    /// Leaves a fresh node only the rivals among `possible`, for a caller who knows that it answered the others apart.
    pub fn confine(&mut self, node: Node, possible: &[StateId]) {
        let own = self.state(node);
        self.keep_rivals(node, possible.iter().filter(|&&state| state != own).map(|state| state.0));
    }

    fn keep_rivals(&mut self, node: Node, rivals: impl Iterator<Item = Node>) {
        let mut kept = FixedBitSet::with_capacity(self.pins);
        kept.extend(rivals.map(|pin| pin as usize));
        self.rivals[node as usize] = Some(kept);
    }

    /// Reviews the positions from `first` on, in order.
    pub fn review_from(&mut self, first: usize) {
        for position in first..self.positions.len() {
            self.review(self.positions[position]);
        }
    }

    /// Reviews every node until nothing changes, or `effort` is spent.
    pub fn review_all(&mut self, effort: u64) {
        let limit = self.work + effort;
        let mut open = std::mem::take(&mut self.open);
        loop {
            open.retain(|&node| !self.is_pin(node) && self.find(node) == node);
            if open.iter().filter(|&&node| self.review(node)).count() == 0 || self.work > limit {
                break;
            }
        }
        self.open = open;
    }

    /// Folds a node that is proven to be its own pin.
    pub fn identify(&mut self, node: Node) {
        let mut equal = vec![(self.state(node).0, node)];
        while let Some((a, b)) = equal.pop() {
            let (a, b) = (self.find(a), self.find(b));
            let (kept, gone) = (a.min(b), a.max(b));
            if kept == gone {
                continue;
            }
            self.folded_into[gone as usize] = kept;
            self.free_rows.push(self.rows[gone as usize]);
            if let Some(mut rivals) = self.rivals[gone as usize].take().filter(|_| !self.is_pin(kept)) {
                self.rivals[kept as usize].iter().for_each(|others| rivals.intersect_with(others));
                if rivals.is_clear() {
                    equal.push((self.state(kept).0, kept));
                }
                self.rivals[kept as usize] = Some(rivals);
            }
            for input in 0..self.width {
                let brought = std::mem::replace(&mut self.children[self.rows[gone as usize] + input], NONE);
                match &mut self.children[self.rows[kept as usize] + input] {
                    _ if brought == NONE => {}
                    held @ &mut NONE => *held = brought,
                    held => equal.push((*held, brought)),
                }
            }
        }
    }
}

/// The backward rule: follows two nodes along every word that both are known to answer.
struct Comparison<'a> {
    proof: &'a Proof<'a>,
    pairs: Vec<(Node, Node)>,
    met: FxHashSet<(Node, Node)>,
    work: u64,
}

type Inputs = SmallVec<[InputId; 8]>;

impl Comparison<'_> {
    fn inputs_of(&self, node: Node) -> Inputs {
        self.proof.walk.spec.inputs().ids().filter(|&input| self.proof.child(node, input).is_some()).collect()
    }

    fn differ(&mut self, node: Node, inputs: &Inputs, pin: Node) -> bool {
        self.pairs.clear();
        if !self.met.is_empty() {
            self.met.clear();
        }
        if inputs.iter().any(|&input| self.step_differs(node, pin, input)) {
            return true;
        }
        while let Some((a, b)) = self.pairs.pop() {
            let proof = self.proof;
            let (low, high) = (a.min(b), a.max(b));
            if proof.is_pin(low) {
                let ruled_out = proof.rivals[high as usize].as_ref().is_some_and(|left| !left.contains(low as usize));
                if proof.is_pin(high) || ruled_out {
                    return true;
                }
                // Only pins lie on cycles.
                if !self.met.insert((low, high)) {
                    continue;
                }
            }
            if proof.walk.spec.inputs().ids().any(|input| self.step_differs(high, low, input)) {
                return true;
            }
        }
        false
    }

    #[inline]
    fn step_differs(&mut self, a: Node, b: Node, input: InputId) -> bool {
        let proof = self.proof;
        self.work += 1;
        let Some(next_a) = proof.child(a, input) else { return false };
        let Some(next_b) = proof.child(b, input) else { return false };
        let (left, right) =
            (take(proof.walk.spec, proof.state(a), input), take(proof.walk.spec, proof.state(b), input));
        if left.output == right.output && left.target != right.target {
            self.pairs.push((next_a, next_b));
        }
        left.output != right.output
    }
}
