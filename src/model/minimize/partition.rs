//! A partition of states that splits in time proportional to the marked states.

use std::ops::Range;

use crate::model::StateId;

pub struct Partition {
    /// Each block is a run of these, with its marked states first.
    states: Vec<StateId>,
    positions: Vec<u32>,
    block_of: Vec<u32>,
    blocks: Vec<Block>,
    touched: Vec<usize>,
}

struct Block {
    run: Range<usize>,
    marked: usize,
}

impl Partition {
    /// One block of all the states.
    pub fn whole(states: usize) -> Self {
        Self {
            states: (0..states).map(StateId::new).collect(),
            positions: (0..states as u32).collect(),
            block_of: vec![0; states],
            blocks: vec![Block { run: 0..states, marked: 0 }],
            touched: Vec::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.blocks.len()
    }

    pub fn containing(&self, state: StateId) -> usize {
        self.block_of[state.index()] as usize
    }

    pub fn members(&self, block: usize) -> &[StateId] {
        &self.states[self.blocks[block].run.clone()]
    }

    pub fn mark(&mut self, state: StateId) {
        let (number, position) = (self.containing(state), self.positions[state.index()] as usize);
        let block = &mut self.blocks[number];
        let boundary = block.run.start + block.marked;
        if position < boundary {
            return;
        }
        if block.marked == 0 {
            self.touched.push(number);
        }
        block.marked += 1;
        self.positions.swap(state.index(), self.states[boundary].index());
        self.states.swap(position, boundary);
    }

    /// Parts the marked states of each block from the others. The smaller part becomes the new block.
    pub fn split(&mut self) {
        while let Some(number) = self.touched.pop() {
            let Block { run, marked } = &mut self.blocks[number];
            let boundary = run.start + std::mem::take(marked);
            let (front, back) = (run.start..boundary, boundary..run.end);
            let (smaller, larger) = if front.len() <= back.len() { (front, back) } else { (back, front) };
            *run = larger;
            if !smaller.is_empty() {
                for state in &self.states[smaller.clone()] {
                    self.block_of[state.index()] = self.blocks.len() as u32;
                }
                self.blocks.push(Block { run: smaller, marked: 0 });
            }
        }
    }
}
