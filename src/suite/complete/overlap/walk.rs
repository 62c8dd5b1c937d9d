//! The test that is being built, and how deep among the extra states a device can be along it.
//!
//! The extra states form a chain. The one in *layer* l imitates `chain[l - 1]`, the states of the access words are
//! layer 0, and a step climbs at most one layer. Everything here supposes that the device has so far kept to states
//! that imitate the right ones, and that the last extra state is wrong on each of the `faulty` inputs.

use super::ledger::Ledger;
use crate::model::{InputId, StateId};
use crate::suite::complete::Word;
use crate::suite::complete::table::Table;

/// Time t is after t inputs, in `states[t]`.
pub struct Walk {
    pub inputs: Word,
    pub states: Vec<StateId>,
    depth: usize,
}

impl Walk {
    pub fn new(depth: usize) -> Self {
        Self { inputs: Word::new(), states: vec![Table::START], depth }
    }

    #[inline]
    pub fn now(&self) -> usize {
        self.inputs.len()
    }

    #[inline]
    pub fn state(&self) -> StateId {
        self.states[self.now()]
    }

    #[inline]
    pub fn push(&mut self, table: &Table, input: InputId) {
        self.states.push(table.take(self.state(), input).target);
        self.inputs.push(input);
    }

    #[inline]
    pub fn rewind(&mut self, time: usize) {
        self.inputs.truncate(time);
        self.states.truncate(time + 1);
    }

    /// The states that the extra ones imitate, if the path that ends at `time` climbs through them all.
    #[inline]
    pub fn chain(&self, time: usize) -> &[StateId] {
        &self.states[time + 1 - self.depth..=time]
    }

    /// The number of the path of `length` inputs that ends now.
    #[inline]
    pub fn last_path(&self, ledger: &Ledger, length: usize) -> Option<usize> {
        let start = self.now().checked_sub(length)?;
        Some(ledger.path(self.states[start], &self.inputs[start..]))
    }

    /// Whether the device is surely in layer 0 where the row that ends now begins, so that the row reaches the last
    /// extra state here exactly if it does so after an access word.
    pub fn is_grounded(&self, ledger: &Ledger, faulty: InputId) -> bool {
        let (start, chain) = (self.now() - self.depth, self.chain(self.now()));
        self.least_layer(start, 1, chain, &[faulty])
            .is_none_or(|layer| !self.can_reach(ledger, start, layer, chain, &[faulty]))
    }

    /// Whether the device can be in `layer` at `time`, given that the layer imitates the state there.
    /// If it can be in a higher such layer, it can be in this one.
    pub fn can_reach(
        &self,
        ledger: &Ledger,
        time: usize,
        mut layer: usize,
        chain: &[StateId],
        faulty: &[InputId],
    ) -> bool {
        for earlier in (0..time).rev() {
            let transition = (self.states[earlier], self.inputs[earlier]);
            if layer == 1 && !faulty.iter().any(|&input| ledger.clears(transition, input)) {
                return true;
            }
            match self.least_layer(earlier, layer.max(2) - 1, chain, faulty) {
                Some(lower) => layer = lower,
                None => return false,
            }
        }
        false
    }

    /// The least layer from `least` up that imitates the state at `time`, and is not led astray by the input there.
    #[inline]
    fn least_layer(&self, time: usize, least: usize, chain: &[StateId], faulty: &[InputId]) -> Option<usize> {
        let layer = (least..=self.depth).find(|layer| chain[layer - 1] == self.states[time])?;
        (layer < self.depth || !faulty.contains(&self.inputs[time])).then_some(layer)
    }
}
