//! Outputs with open bits, as the outputs of an ordinary machine.
//!
//! `1-` and `-0` are different texts, yet one answer satisfies both, so they tell no states apart. A table therefore
//! lists disjoint outputs only, and a row allows each of those that its own output contains. An open bit becomes a
//! choice of the specification, which every algorithm already has to respect.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Cube, CubeTable, MAX_EXPANDED};
use crate::model::{OutputClasses, OutputId, Signature, UnfoldError};

/// For each output of a [`CubeTable`], the outputs of a machine that it allows.
pub(super) type Allowed = Vec<Vec<OutputId>>;

/// Disjoint cubes, by the ids that they have as outputs.
#[derive(Debug)]
struct Disjoint {
    bits: usize,
    closed: FxHashMap<Cube, OutputId>,
    open: Vec<(Cube, OutputId)>,
}

impl OutputClasses for Disjoint {
    fn class_of(&self, seen: &str) -> Option<OutputId> {
        let seen = Cube::parse(seen, self.bits)?;
        let open = || self.open.iter().find(|(class, _)| class.contains(seen)).map(|&(_, id)| id);
        self.closed.get(&seen).copied().or_else(open)
    }
}

fn too_many() -> UnfoldError {
    UnfoldError::TooLarge("its outputs leave too many bits open".into())
}

impl CubeTable {
    /// Lists disjoint cubes in `signature`, split no further than the table's outputs demand.
    pub(super) fn disjoint_outputs(&self, signature: &mut Signature) -> Result<Allowed, UnfoldError> {
        if !self.leaves_outputs_open() {
            return self.plain_outputs(signature);
        }
        let bits = self.output_bits;
        let cubes: Vec<_> = self.outputs.iter().map(|&(cube, _)| cube).zip(0..).collect();
        let parts = Cube::partition(&cubes, &mut (MAX_EXPANDED / 8)).ok_or_else(too_many)?;
        let mut allowed = vec![Vec::new(); cubes.len()];
        let mut classes = Disjoint { bits, closed: FxHashMap::default(), open: Vec::new() };
        for part in parts.into_iter().filter(|part| !part.members.is_empty()) {
            let id = signature.outputs.intern(&part.cube.text(bits));
            part.members.iter().for_each(|&output| allowed[output].push(id));
            if part.cube.free_bits(bits) == 0 {
                classes.closed.insert(part.cube, id);
            } else {
                classes.open.push((part.cube, id));
            }
        }
        signature.output_classes = Some(Arc::new(classes));
        Ok(allowed)
    }

    /// Lists in `signature` every vector that some output allows.
    pub(super) fn plain_outputs(&self, signature: &mut Signature) -> Result<Allowed, UnfoldError> {
        let bits = self.output_bits;
        let count: f64 = self.outputs.iter().map(|(cube, _)| (cube.free_bits(bits) as f64).exp2()).sum();
        if count > MAX_EXPANDED as f64 {
            return Err(too_many());
        }
        let mut id = |vector| signature.outputs.intern(&Cube::of_vector(vector, bits).text(bits));
        Ok(self.outputs.iter().map(|(cube, _)| cube.vectors(bits).map(&mut id).collect()).collect())
    }
}
