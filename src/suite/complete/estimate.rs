//! Roughly how large a suite is, without building it.

use super::Prepared;
use super::table::Table;

/// The most table cells to read. Longer paths are extrapolated.
const MAX_WORK: usize = 20_000_000;

/// How many paths leave the tree at once and take `length` inputs, or end sooner where no input is defined.
pub fn paths(table: &Table, length: usize) -> f64 {
    let mut counts = vec![1.0; table.states];
    let leaving_the_tree = |counts: &[f64]| -> f64 {
        let transitions = table.machine.transitions().filter(|t| !table.in_tree(t.source, t.input));
        transitions.map(|t| counts[t.target.index()]).sum()
    };
    let (mut total, mut growth) = (leaving_the_tree(&counts), table.width as f64);
    let exact =
        if table.complete { 1 } else { length.min(MAX_WORK / (table.states * table.width).max(1) + 2).min(500) };
    for _ in 1..exact {
        let onward = |state| table.exits(state).map(|(_, target)| counts[target.index()]).sum::<f64>().max(1.0);
        counts = table.state_ids().map(onward).collect();
        let before = std::mem::replace(&mut total, leaving_the_tree(&counts));
        growth = (total / before).max(1.0);
    }
    (total * growth.powf((length - exact) as f64)).min(f64::MAX)
}

/// How many words identify a state, and how long each is, on average.
#[derive(Clone, Copy)]
pub struct Identification {
    pub words: f64,
    pub length: f64,
}

impl Identification {
    /// As in a random machine.
    pub fn guess(table: &Table) -> Self {
        Self { words: 1.0, length: (table.states as f64).log2() / 2.0 }
    }

    pub fn of(Prepared { table, identifiers, .. }: &Prepared) -> Self {
        let all = || table.state_ids().flat_map(|state| identifiers.of(state));
        let (words, inputs) = (all().count().max(table.states) as f64, all().map(Vec::len).sum::<usize>() as f64);
        Self { words: words / table.states as f64, length: inputs / words }
    }
}

/// The steps of a suite that identifies the state after each path of `extra + 1` inputs.
pub fn plain(table: &Table, Identification { words, length }: Identification, extra: usize) -> f64 {
    let test = 2.0 + f64::from(table.mean_depth()) + extra as f64 + length;
    paths(table, extra.saturating_add(1)) * words * test
}

/// The steps of a suite whose checks for the last bound overlap.
pub fn overlapping(table: &Table, identification: Identification, extra: usize) -> f64 {
    let Some(below) = extra.checked_sub(1) else { return plain(table, identification, 0) };
    let check = 2.0 + identification.length / 2.0 + f64::from(table.mean_depth()) / 2.0;
    plain(table, identification, below) + paths(table, extra.saturating_add(1)) * identification.words * check
}
