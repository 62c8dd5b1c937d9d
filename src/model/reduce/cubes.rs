//! Reduces a state table over cubes, whose open output bits are a freedom too.
//!
//! Input vectors that every state treats alike form one input of an ordinary machine. Its outputs on that input are
//! the narrowest intersections of the states' output cubes, and a state allows each that its own cube contains. Any
//! states that can agree on an output can agree on one of those, so no reduction is lost.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Reduced, reduce};
use crate::model::circuit::{Cube, CubeTable, Row};
use crate::model::{Behaviour, Builder, InputId, Machine, OriginId, StateId, Transition, UnfoldError};

/// A table with more states times input vectors than this has only its equivalent states merged.
const MAX_CELLS: usize = 1 << 22;

/// The most intersections that are kept for one input.
const MAX_INTERSECTIONS: usize = 1000;

/// What each state does on one input vector: its number, an output and a target.
type Column = Vec<(StateId, Cube, StateId)>;

/// A table with as few states as can be found that conforms to `table`.
pub fn reduce_table(table: &CubeTable) -> Result<Reduced<CubeTable>, UnfoldError> {
    let minimal = table.minimized()?;
    let (count, output_bits) = (minimal.states().len(), minimal.bits().1);
    let has_no_choice = minimal.first_choice().is_none();
    if count.saturating_mul(minimal.input_count()) > MAX_CELLS {
        let is_complete = minimal.transition_count() == count as u64 * minimal.input_count() as u64;
        return Ok(Reduced {
            is_smallest: is_complete && has_no_choice && !minimal.leaves_outputs_open(),
            machine: minimal,
        });
    }
    let mut columns = IndexMap::<Column, Vec<u32>, FxBuildHasher>::default();
    for vector in 0..minimal.input_count() as u32 {
        let mut column = Column::new();
        for state in minimal.states().ids() {
            minimal.successors(&Machine::config_of(state), InputId(vector), &mut |next| {
                let output = Cube::parse(next.output, output_bits).expect("a table's outputs are cubes");
                column.push((state, output, Machine::state_of(next.target)));
            })?;
        }
        columns.entry(column).or_default().push(vector);
    }
    let (spec, is_exact) = as_machine(&minimal, columns.keys());
    let Reduced { machine, is_smallest } = reduce(&spec).map_err(|error| UnfoldError::TooLarge(error.to_string()))?;
    let is_smallest = is_smallest && is_exact;
    if machine.states().len() >= count && has_no_choice {
        return Ok(Reduced { machine: minimal, is_smallest });
    }
    let vectors: Vec<Vec<u32>> = columns.into_values().collect();
    let rows = machine.states().ids().flat_map(|state| rows_of(&machine, state, &vectors, minimal.bits())).collect();
    let states = (machine.states().clone(), machine.initial()[0]);
    let machine = CubeTable::new(table.name(), table.bits(), states, rows, Vec::new());
    Ok(Reduced { machine: machine.ok_or_else(|| UnfoldError::TooLarge("it has too many rows".into()))?, is_smallest })
}

/// A machine with an input for each column, and whether it has all the freedom of the table.
fn as_machine<'a>(table: &CubeTable, columns: impl Iterator<Item = &'a Column>) -> (Machine, bool) {
    let (mut builder, mut is_exact) = (Builder::new(table.name()), true);
    (builder.states, builder.initial) = (table.states().clone(), vec![table.initial()]);
    for (number, column) in columns.enumerate() {
        let input = builder.signature().inputs.intern(&number.to_string());
        let mut cubes = indexmap::IndexSet::<Cube, FxBuildHasher>::default();
        for &(_, cube, _) in column {
            is_exact &= cubes.len() < MAX_INTERSECTIONS;
            let met = cubes.iter().take(MAX_INTERSECTIONS).filter_map(|other| other.intersection(cube));
            cubes.extend(met.take(MAX_INTERSECTIONS.saturating_sub(cubes.len())).chain([cube]).collect::<Vec<_>>());
        }
        is_exact &= cubes.len() < MAX_INTERSECTIONS;
        for &narrow in cubes.iter().filter(|&&cube| cubes.iter().all(|&other| other == cube || !cube.contains(other))) {
            let output = builder.signature().outputs.intern(&narrow.text(table.bits().1));
            for &(source, _, target) in column.iter().filter(|(_, cube, _)| cube.contains(narrow)) {
                builder.transitions.push(Transition { source, input, output, target, origin: OriginId::NONE });
            }
        }
    }
    (builder.build(), is_exact)
}

fn rows_of(
    machine: &Machine,
    state: StateId,
    vectors: &[Vec<u32>],
    (input_bits, output_bits): (usize, usize),
) -> Vec<Row> {
    let mut alike = IndexMap::<_, Vec<u32>, FxBuildHasher>::default();
    for t in machine.transitions_from(state) {
        alike.entry((t.output, t.target)).or_default().extend(&vectors[t.input.index()]);
    }
    let mut rows = Vec::new();
    for ((output, target), vectors) in alike {
        let output = Cube::parse(machine.outputs().name(output), output_bits).expect("it was a cube");
        let row = |input| Row { input, source: Some(state), target: Some(target), output, origin: OriginId::NONE };
        rows.extend(covering(&vectors, input_bits).into_iter().map(row));
    }
    rows
}

/// Disjoint cubes that hold just these vectors: for one bit after another, two that differ only there become one.
fn covering(vectors: &[u32], bits: usize) -> Vec<Cube> {
    let mut cubes: Vec<(u32, u32)> = vectors.iter().map(|&vector| (vector, 0)).collect();
    for bit in (0..bits).map(|position| 1 << position) {
        let all: FxHashSet<(u32, u32)> = cubes.iter().copied().collect();
        cubes.retain_mut(|(value, open)| {
            let has_twin = all.contains(&(*value ^ bit, *open));
            *open |= if has_twin { bit } else { 0 };
            !has_twin || *value & bit == 0
        });
    }
    cubes.sort_unstable();
    let digit =
        |(value, open): (u32, u32), at: usize| ['0', '1', '-'][((value >> at & 1) + 2 * (open >> at & 1)) as usize];
    let text = |cube| (0..bits).rev().map(|at| digit(cube, at)).collect::<String>();
    cubes.into_iter().filter_map(|cube| Cube::parse(&text(cube), bits)).collect()
}
