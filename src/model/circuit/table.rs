//! A state table whose rows each stand for a cube of input vectors, and may leave output bits open.

use std::borrow::Cow;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::representatives::NARROW_BITS;
use super::{Cube, find_vector, vector_name};
use crate::model::{
    Behaviour, Builder, Config, InputId, Machine, ModelError, Names, Origin, OriginId, OutputId, StateId, Successor,
    UnfoldError,
};

/// A limit on the effort of making a table's rows disjoint.
const MAX_SPLITTING: usize = 50_000_000;

/// A row as its author wrote it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    pub input: Cube,
    /// Left out: every state.
    pub source: Option<StateId>,
    /// Left out: the next state is unspecified, so nothing can be tested after this row.
    pub target: Option<StateId>,
    pub output: Cube,
    pub origin: OriginId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Effect {
    /// A position in [`CubeTable::outputs`].
    pub output: usize,
    pub target: StateId,
    pub origin: OriginId,
}

/// Vectors that one state treats alike. With no effects they are undefined there.
#[derive(Clone, Debug)]
pub(super) struct Region {
    pub cube: Cube,
    pub effects: SmallVec<[Effect; 1]>,
}

#[derive(Clone, Debug)]
pub struct CubeTable {
    pub(super) name: String,
    pub(super) input_bits: usize,
    pub(super) output_bits: usize,
    pub(super) states: Names<StateId>,
    pub(super) initial: StateId,
    pub(super) origins: Vec<Origin>,
    pub(super) rows: Vec<Row>,
    /// Each distinct output, with its text.
    pub(super) outputs: IndexSet<(Cube, String), FxBuildHasher>,
    /// For each state, a partition of all vectors.
    pub(super) regions: Vec<Vec<Region>>,
}

impl CubeTable {
    /// The state that follows a row with no next state. It defines no input.
    pub const UNSPECIFIED: &str = "*";

    /// Rows that overlap and agree all hold at once, so one may fix a bit that another leaves open.
    /// Rows that overlap and disagree are a choice. `None` if they overlap too intricately to be told apart.
    pub fn new(
        name: &str,
        (input_bits, output_bits): (usize, usize),
        (states, initial): (Names<StateId>, StateId),
        rows: Vec<Row>,
        origins: Vec<Origin>,
    ) -> Option<Self> {
        let (name, outputs, regions) = (name.to_owned(), IndexSet::default(), Vec::new());
        let mut table = Self { name, input_bits, output_bits, states, initial, origins, rows, outputs, regions };
        let (mut own, mut shared) = (vec![Vec::new(); table.states.len()], Vec::new());
        for &row in table.rows.iter().filter(|row| row.target.is_some() || row.output != Cube::default()) {
            row.source.map_or(&mut shared, |source| &mut own[source.index()]).push(row);
        }
        let (mut work, mut kinds) = (MAX_SPLITTING, IndexSet::<_, FxBuildHasher>::default());
        for mut rows in own {
            rows.extend(&shared);
            kinds.clear();
            let cubes: Vec<_> =
                rows.iter().map(|row| (row.input, kinds.insert_full((row.target, row.output)).0)).collect();
            let parts = Cube::partition(&cubes, &mut work)?.into_iter();
            let regions = parts.map(|part| table.region(part.cube, part.members.iter().map(|&at| rows[at]))).collect();
            table.regions.push(regions);
        }
        table.regions.resize(table.states.len(), vec![Region { cube: Cube::default(), effects: SmallVec::new() }]);
        Some(table)
    }

    fn region(&mut self, cube: Cube, rows: impl Iterator<Item = Row>) -> Region {
        let mut rows: SmallVec<[Row; 2]> = rows.collect();
        let both = |one: Row, other: &Row| {
            let targets_agree = one.target.zip(other.target).is_none_or(|(one, other)| one == other);
            let output = one.output.intersection(other.output).filter(|_| targets_agree)?;
            Some(Row { output, target: one.target.or(other.target), ..one })
        };
        if let Some(merged) = rows.first().and_then(|&first| rows.iter().try_fold(first, both)) {
            rows = SmallVec::from_slice(&[merged]);
        }
        let effect = |row: Row| Effect {
            output: self.outputs.insert_full((row.output, row.output.text(self.output_bits))).0,
            target: row.target.unwrap_or_else(|| self.states.intern(Self::UNSPECIFIED)),
            origin: row.origin,
        };
        Region { cube, effects: rows.into_iter().map(effect).collect() }
    }

    /// The widths of an input and of an output.
    pub fn bits(&self) -> (usize, usize) {
        (self.input_bits, self.output_bits)
    }

    pub fn states(&self) -> &Names<StateId> {
        &self.states
    }

    pub fn initial(&self) -> StateId {
        self.initial
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// The number of transitions if each vector is counted, and an output with open bits counts once.
    pub fn transition_count(&self) -> u64 {
        let count = |region: &Region| (region.effects.len() as u64) << region.cube.free_bits(self.input_bits);
        self.regions.iter().flatten().map(count).sum()
    }

    pub fn leaves_outputs_open(&self) -> bool {
        self.outputs.iter().any(|(output, _)| output.free_bits(self.output_bits) > 0)
    }

    /// The rows that first make a choice: they apply to one state and vector, and disagree.
    pub fn first_choice(&self) -> Option<Vec<OriginId>> {
        let region = self.regions.iter().flatten().find(|region| region.effects.len() > 1)?;
        Some(region.effects.iter().map(|effect| effect.origin).collect())
    }

    /// One text that a device may give for the output `allowed`, whose open bits are taken from `filling`.
    pub fn example_output(&self, allowed: &str, filling: u128) -> String {
        let bits = self.output_bits;
        let example = |cube: Cube| Cube::of_vector(cube.filled(filling, bits), bits).text(bits);
        Cube::parse(allowed, bits).map_or_else(|| allowed.to_owned(), example)
    }

    /// The rows as transitions between states, with cubes for names. It is for drawing, and no specification.
    pub fn outline(&self) -> Machine {
        let mut builder = Builder::new(&self.name);
        (builder.states, builder.initial) = (self.states.clone(), vec![self.initial]);
        builder.signature().origins.clone_from(&self.origins);
        let named = |state: Option<StateId>| state.map_or(Self::UNSPECIFIED, |state| self.states.name(state));
        for row in &self.rows {
            let (input, output) = (row.input.text(self.input_bits), row.output.text(self.output_bits));
            builder.add(named(row.source), &input, &output, named(row.target), row.origin);
        }
        builder.build()
    }

    /// The reachable part, with one state for each set of equivalent states. Open output bits stay open.
    pub fn minimized(&self) -> Result<Self, UnfoldError> {
        let minimal = crate::model::minimize::Minimal::of(&self.tabulate(usize::MAX)?);
        let states = minimal.machine.states().clone();
        let image = |state: StateId| minimal.images[state.index()].expect("the state is reachable");
        let mut rows = Vec::new();
        for (source, name) in states.ids().zip(states.iter()) {
            let original = self.states.find(name).expect("a merged state keeps the name of a member");
            for region in &self.regions[original.index()] {
                rows.extend(region.effects.iter().map(|effect| Row {
                    input: region.cube,
                    source: Some(source),
                    target: Some(image(effect.target)),
                    output: self.outputs[effect.output].0,
                    origin: effect.origin,
                }));
            }
        }
        Self::new(&self.name, self.bits(), (states, image(self.initial)), rows, self.origins.clone())
            .ok_or_else(|| UnfoldError::TooLarge("it has too many rows".into()))
    }

    pub(super) fn effects(&self, state: StateId, input: InputId) -> &[Effect] {
        let region = self.regions[state.index()].iter().find(|region| region.cube.holds(input.0.into()));
        region.map_or(&[], |region| &region.effects)
    }
}

impl Behaviour for CubeTable {
    fn name(&self) -> &str {
        &self.name
    }

    fn initial_configs(&self) -> Vec<Config> {
        vec![Machine::config_of(self.initial)]
    }

    fn config_name(&self, state: &[i64]) -> String {
        self.states.name(Machine::state_of(state)).to_owned()
    }

    fn input_count(&self) -> usize {
        1 << self.input_bits
    }

    fn input_name(&self, input: InputId) -> Cow<'_, str> {
        vector_name(input, self.input_bits).into()
    }

    fn find_input(&self, name: &str) -> Option<InputId> {
        find_vector(name, self.input_bits)
    }

    fn successors(
        &self,
        state: &[i64],
        input: InputId,
        visit: &mut dyn FnMut(Successor<'_>),
    ) -> Result<(), ModelError> {
        for &Effect { output, target, origin } in self.effects(Machine::state_of(state), input) {
            let (output, target) = (&self.outputs[output].1, &[i64::from(target.0)]);
            visit(Successor { output, output_id: OutputId::UNLISTED, target, origin });
        }
        Ok(())
    }

    fn origins(&self) -> &[Origin] {
        &self.origins
    }

    fn matches(&self, allowed: &str, seen: &str) -> bool {
        let cube = |text| Cube::parse(text, self.output_bits);
        cube(allowed).zip(cube(seen)).is_some_and(|(allowed, seen)| allowed.contains(seen))
    }

    fn is_abridged_by_table(&self) -> bool {
        self.input_bits > NARROW_BITS || self.leaves_outputs_open()
    }

    /// Keeps unreachable states, under the same ids. A wide table keeps only some vectors, and says so.
    fn tabulate(&self, _max_states: usize) -> Result<Machine, UnfoldError> {
        self.table_for_testing()
    }
}
