//! A tree of observations whose nodes can be declared the same state, and the declaration taken back.

use crate::model::{InputId, Move, StateId, Trace};

enum Change {
    Joined { absorbed: usize, into: usize },
    Filled { cell: usize },
    Pinned { class: usize },
}

/// Classes of nodes, closed under determinism. *Pinned* classes are declared to be different states.
pub(super) struct Folding {
    width: usize,
    parent: Vec<u32>,
    size: Vec<u32>,
    cells: Vec<Option<Move>>,
    is_pinned: Vec<bool>,
    pinned: Vec<StateId>,
    trail: Vec<Change>,
    pending: Vec<(StateId, StateId)>,
    /// The cells looked at so far.
    pub work: u64,
}

impl Folding {
    pub const ROOT: StateId = StateId(0);

    /// `None` if two traces answer one history differently. The last node is where the last new branch ends.
    pub fn of(traces: &[Trace], width: usize) -> Option<Self> {
        let (mut cells, mut nodes) = (vec![None; width], 1);
        for trace in traces {
            let mut node = Self::ROOT;
            for &(input, output) in trace {
                let fresh = Move { output, target: StateId::new(nodes) };
                let taken = *cells[node.index() * width + input.index()].get_or_insert(fresh);
                if taken.output != output {
                    return None;
                }
                if taken == fresh {
                    nodes += 1;
                    cells.resize(nodes * width, None);
                }
                node = taken.target;
            }
        }
        Some(Self {
            width,
            parent: (0..nodes as u32).collect(),
            size: vec![1; nodes],
            cells,
            is_pinned: vec![false; nodes],
            pinned: Vec::new(),
            trail: Vec::new(),
            pending: Vec::new(),
            work: 0,
        })
    }

    pub fn nodes(&self) -> usize {
        self.parent.len()
    }

    pub fn class(&self, node: StateId) -> StateId {
        let mut at = node.0;
        while self.parent[at as usize] != at {
            at = self.parent[at as usize];
        }
        StateId(at)
    }

    pub fn size(&self, class: StateId) -> u32 {
        self.size[class.index()]
    }

    /// What `class` was seen to do on `input`, and the class that it entered.
    pub fn step(&self, class: StateId, input: InputId) -> Option<Move> {
        let seen = self.cells[class.index() * self.width + input.index()]?;
        Some(Move { target: self.class(seen.target), ..seen })
    }

    /// One node of each pinned class.
    pub fn pinned(&self) -> &[StateId] {
        &self.pinned
    }

    pub fn is_pinned(&self, class: StateId) -> bool {
        self.is_pinned[class.index()]
    }

    pub fn pin(&mut self, class: StateId) {
        self.pinned.push(class);
        self.is_pinned[class.index()] = true;
        self.trail.push(Change::Pinned { class: class.index() });
    }

    /// Joins two nodes and all that follows from that. False on a contradiction, which the caller must undo.
    pub fn join(&mut self, a: StateId, b: StateId) -> bool {
        self.pending.clear();
        self.pending.push((a, b));
        let mut done = 0;
        while let Some(&(a, b)) = self.pending.get(done) {
            done += 1;
            let (a, b) = (self.class(a).index(), self.class(b).index());
            if a == b {
                continue;
            }
            // A pinned class keeps its root, so its cells need no second look.
            let a_leads = (self.is_pinned[a], self.size[a]) > (self.is_pinned[b], self.size[b]);
            let (into, absorbed) = if a_leads { (a, b) } else { (b, a) };
            if self.is_pinned[absorbed] {
                return false;
            }
            self.work += self.width as u64;
            self.parent[absorbed] = into as u32;
            self.size[into] += self.size[absorbed];
            self.trail.push(Change::Joined { absorbed, into });
            for input in 0..self.width {
                let Some(brought) = self.cells[absorbed * self.width + input] else { continue };
                let cell = into * self.width + input;
                match self.cells[cell] {
                    Some(held) if held.output != brought.output => return false,
                    Some(held) => self.pending.push((held.target, brought.target)),
                    None => {
                        self.cells[cell] = Some(brought);
                        self.trail.push(Change::Filled { cell });
                    }
                }
            }
        }
        true
    }

    pub fn could_join(&mut self, a: StateId, b: StateId) -> bool {
        let mark = self.mark();
        let possible = self.join(a, b);
        self.undo_to(mark);
        possible
    }

    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    pub fn undo_to(&mut self, mark: usize) {
        for change in self.trail.drain(mark..).rev() {
            match change {
                Change::Joined { absorbed, into } => {
                    self.parent[absorbed] = absorbed as u32;
                    self.size[into] -= self.size[absorbed];
                }
                Change::Filled { cell } => self.cells[cell] = None,
                Change::Pinned { class } => {
                    self.is_pinned[class] = false;
                    self.pinned.pop();
                }
            }
        }
    }
}
