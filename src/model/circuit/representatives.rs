//! A cube table as an ordinary machine: over all input vectors if it is narrow, else over representative ones.
//!
//! The representatives fire every row in every state that it names, and show each state's every outcome, an undefined
//! input included. Each is packed with as many of those needs as agree, and is sent twice, with its remaining bits
//! opposite. Then, while the machine merges two states that the cubes treat differently, a vector on which they differ
//! is added. So reachability, completeness, determinism and the equivalence of states are those of the whole table.
//! A device may still treat other vectors wrongly, which the machine's caveat says.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::outputs::Allowed;
use super::table::Region;
use super::{Cube, CubeTable, MAX_EXPANDED, vector_name};
use crate::model::minimize::Classes;
use crate::model::{Builder, InputId, Machine, StateId, Transition, UnfoldError};

/// Up to this width a complete suite over all vectors is affordable: it grows with the square of their number.
pub(super) const NARROW_BITS: usize = 8;

/// A handful of vectors may fire every row, yet miss a device that reads the wrong bit. So rows are packed afresh.
const MIN_REPRESENTATIVES: usize = 48;
const MAX_REPRESENTATIVES: usize = 1 << 14;

fn too_large() -> UnfoldError {
    UnfoldError::TooLarge(format!("vector by vector it has more than {MAX_EXPANDED} transitions"))
}

impl CubeTable {
    /// Every input vector, and for an output with open bits every vector that it allows.
    pub(super) fn expanded(&self) -> Result<Machine, UnfoldError> {
        let mut builder = self.builder();
        let allowed = self.plain_outputs(builder.signature())?;
        self.over_all_vectors(builder, &allowed)
    }

    pub(super) fn table_for_testing(&self) -> Result<Machine, UnfoldError> {
        let mut builder = self.builder();
        let allowed = self.disjoint_outputs(builder.signature())?;
        let mut vectors = match self.input_bits {
            ..=NARROW_BITS => return self.over_all_vectors(builder, &allowed),
            _ => self.covering_vectors()?,
        };
        loop {
            if vectors.len() * 2 > 1 << self.input_bits {
                return self.over_all_vectors(builder, &allowed);
            }
            let machine = self.over_vectors(builder.clone(), &allowed, &vectors)?;
            let separating = self.separating_vectors(&Classes::of(&machine), &allowed);
            if separating.is_empty() {
                return Ok(machine);
            }
            vectors.extend(separating);
        }
    }

    fn builder(&self) -> Builder {
        let mut builder = Builder::new(&self.name);
        (builder.states, builder.initial) = (self.states.clone(), vec![self.initial]);
        builder.signature().origins.clone_from(&self.origins);
        builder
    }

    fn over_all_vectors(&self, builder: Builder, allowed: &Allowed) -> Result<Machine, UnfoldError> {
        let bits = self.input_bits;
        if self.states.len() << bits > MAX_EXPANDED {
            return Err(too_large());
        }
        let inputs_in = |cube: Cube| cube.vectors(bits).map(|vector| InputId(vector as u32));
        self.table(builder, allowed, Cube::default().vectors(bits), inputs_in)
    }

    fn over_vectors(
        &self,
        mut builder: Builder,
        allowed: &Allowed,
        vectors: &BTreeSet<u128>,
    ) -> Result<Machine, UnfoldError> {
        if self.states.len() * vectors.len() > MAX_EXPANDED {
            return Err(too_large());
        }
        builder.signature().caveats.push(format!(
            "the device is right on the vectors that are left out: only {} of the {} input vectors are sent",
            vectors.len(),
            1u64 << self.input_bits
        ));
        let inputs_in = |cube: Cube| {
            vectors.iter().zip(0..).filter(move |(vector, _)| cube.holds(**vector)).map(|(_, id)| InputId(id))
        };
        self.table(builder, allowed, vectors.iter().copied(), inputs_in)
    }

    fn table<I: Iterator<Item = InputId>>(
        &self,
        mut builder: Builder,
        allowed: &Allowed,
        vectors: impl Iterator<Item = u128>,
        inputs_in: impl Fn(Cube) -> I,
    ) -> Result<Machine, UnfoldError> {
        for vector in vectors {
            builder.signature().inputs.intern(&vector_name(InputId(vector as u32), self.input_bits));
        }
        for (source, regions) in self.states.ids().zip(&self.regions) {
            let effects = regions.iter().flat_map(|region| region.effects.iter().map(|effect| (region.cube, effect)));
            for (input, effect) in effects.flat_map(|(cube, effect)| inputs_in(cube).map(move |input| (input, effect)))
            {
                let (target, origin) = (effect.target, effect.origin);
                let moves =
                    allowed[effect.output].iter().map(|&output| Transition { source, input, output, target, origin });
                builder.transitions.extend(moves);
                if builder.transitions.len() > MAX_EXPANDED {
                    return Err(too_large());
                }
            }
        }
        Ok(builder.build())
    }

    fn covering_vectors(&self) -> Result<BTreeSet<u128>, UnfoldError> {
        let bits = self.input_bits;
        let mut needs: Vec<Cube> = self.rows.iter().map(|row| row.input).collect();
        for regions in &self.regions {
            let mut shown = FxHashSet::default();
            needs.extend(regions.iter().filter(|region| shown.insert(&region.effects)).map(|region| region.cube));
        }
        needs.sort_unstable_by_key(|&cube| (cube.free_bits(bits), cube));
        needs.dedup();

        let (mut vectors, mut rng) = (BTreeSet::new(), fastrand::Rng::with_seed(1));
        for _ in 0..MIN_REPRESENTATIVES {
            for pack in packed(&needs)? {
                let filling = rng.u128(..);
                vectors.extend([pack.filled(filling, bits), pack.filled(!filling, bits)]);
            }
            if vectors.len() >= MIN_REPRESENTATIVES {
                break;
            }
            rng.shuffle(&mut needs);
        }
        Ok(vectors)
    }

    /// Vectors on which some state differs from the first of its class. With none, the classes hold for all vectors.
    fn separating_vectors(&self, classes: &Classes, allowed: &Allowed) -> Vec<u128> {
        let moves = |region: &Region| -> BTreeSet<_> {
            let of_effect = |output: usize, class: usize| allowed[output].iter().map(move |&output| (output, class));
            region
                .effects
                .iter()
                .flat_map(|effect| of_effect(effect.output, classes.containing(effect.target)))
                .collect()
        };
        let difference = |one: StateId, other: StateId| {
            let (ones, others) = (&self.regions[one.index()], &self.regions[other.index()]);
            let mut pairs = ones.iter().flat_map(|one| others.iter().map(move |other| (one, other)));
            pairs.find_map(|(one, other)| one.cube.intersection(other.cube).filter(|_| moves(one) != moves(other)))
        };
        let (mut firsts, mut vectors) = (vec![None; classes.count()], Vec::new());
        for state in self.states.ids() {
            let first = *firsts[classes.containing(state)].get_or_insert(state);
            if first != state
                && let Some(cube) = difference(first, state)
                && !vectors.iter().any(|&vector| cube.holds(vector))
            {
                vectors.push(cube.filled(0, self.input_bits));
            }
        }
        vectors
    }
}

/// Few cubes, of which one lies within each of `needs`: first fit.
fn packed(needs: &[Cube]) -> Result<Vec<Cube>, UnfoldError> {
    let mut packs: Vec<Cube> = Vec::new();
    for &need in needs {
        match packs.iter_mut().find_map(|pack| Some((pack.intersection(need)?, pack))) {
            Some((narrowed, pack)) => *pack = narrowed,
            None => packs.push(need),
        }
        if packs.len() > MAX_REPRESENTATIVES {
            return Err(UnfoldError::TooLarge(format!("its rows need more than {MAX_REPRESENTATIVES} vectors")));
        }
    }
    Ok(packs)
}
