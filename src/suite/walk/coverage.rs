//! What a walk has tried so far, in memory that does not grow with its length.

use fixedbitset::FixedBitSet;

use super::terrain::fingerprint;
use crate::model::{Behaviour, InputId, Machine, OriginId};

/// 16 MiB, in which ten million pairs hide one new pair in fourteen.
const HASH_BITS: u32 = 27;

pub(super) struct Coverage {
    /// One bit for each pair of a state and an input: its cell in a table, and otherwise its hash.
    pairs: FixedBitSet,
    table_width: Option<usize>,
    /// How often each written transition was enabled by an input that was sent.
    offers: Vec<u32>,
}

impl Coverage {
    pub fn new(behaviour: &dyn Behaviour) -> Self {
        let table = behaviour.downcast::<Machine>();
        let bits = table.map_or(1 << HASH_BITS, |table| table.states().len() * table.input_count());
        let (table_width, offers) = (table.map(Machine::input_count), vec![0; behaviour.origins().len()]);
        Self { pairs: FixedBitSet::with_capacity(bits), table_width, offers }
    }

    fn bit(&self, state: &[i64], input: InputId) -> usize {
        match self.table_width {
            Some(width) => Machine::state_of(state).index() * width + input.index(),
            None => fastrand::Rng::with_seed(fingerprint((state, input))).usize(..1 << HASH_BITS),
        }
    }

    pub fn is_new(&self, state: &[i64], input: InputId) -> bool {
        !self.pairs.contains(self.bit(state, input))
    }

    /// Marks the pair, and says whether it was new.
    pub fn mark(&mut self, state: &[i64], input: InputId) -> bool {
        !self.pairs.put(self.bit(state, input))
    }

    /// `None` for a move that nobody wrote.
    pub fn offers(&self, origin: OriginId) -> Option<u32> {
        self.offers.get(origin.index()).copied()
    }

    pub fn has_offered_all(&self) -> bool {
        !self.offers.contains(&0)
    }

    pub fn offer(&mut self, origin: OriginId) {
        if let Some(offers) = self.offers.get_mut(origin.index()) {
            *offers = offers.saturating_add(1);
        }
    }
}
