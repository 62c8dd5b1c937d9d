//! Equivalence and quasi-reduction, with a shortest counterexample.
//!
//! In observable machines a trace leads to one pair of states, so a breadth-first search over the pairs meets the
//! shortest trace after which the machines differ. It costs the moves of the reachable pairs.

use std::fmt;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::duel::shared_moves;
use super::{Aligned, Pair, TooLarge};
use crate::model::{InputId, Machine, Move, OutputId};

/// The first or the second machine of a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
}

/// After `trace`, which both machines allow, only one of them defines `input` or may answer it with `output`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// Inputs and outputs by name.
    pub trace: Vec<(String, String)>,
    pub input: String,
    /// `None` where the other machine leaves the input undefined.
    pub output: Option<String>,
    pub only: Side,
}

impl Difference {
    /// In words, given what to call the two machines.
    pub fn describe(&self, left: impl fmt::Display, right: impl fmt::Display) -> String {
        let steps: Vec<String> = self.trace.iter().map(|(input, output)| format!("{input}/{output}")).collect();
        let when = if steps.is_empty() { "at the start".to_owned() } else { format!("after `{}`", steps.join(", ")) };
        let who = if self.only == Side::Left { left.to_string() } else { right.to_string() };
        match &self.output {
            Some(output) => format!("{when}, only {who} may answer `{}` with `{output}`", self.input),
            None => format!("{when}, only {who} defines `{}`", self.input),
        }
    }
}

/// `None` if both machines allow the same traces and define the same inputs after each.
pub fn equivalence(left: &Machine, right: &Machine, limit: usize) -> Result<Option<Difference>, TooLarge> {
    search(&Aligned::new(left, right, limit)?, limit, |left, right| match (left.is_empty(), right.is_empty()) {
        (false, true) => Some((Side::Left, None)),
        (true, false) => Some((Side::Right, None)),
        _ => surplus(left, right, Side::Left).or_else(|| surplus(right, left, Side::Right)),
    })
}

/// `None` if `system` conforms: it defines each input that `spec` defines, and gives only answers that `spec` allows.
pub fn reduction(system: &Machine, spec: &Machine, limit: usize) -> Result<Option<Difference>, TooLarge> {
    search(&Aligned::new(system, spec, limit)?, limit, |system, spec| match (system.is_empty(), spec.is_empty()) {
        (_, true) => None,
        (true, false) => Some((Side::Right, None)),
        (false, false) => surplus(system, spec, Side::Left),
    })
}

type Mismatch = Option<(Side, Option<OutputId>)>;

fn surplus(moves: &[Move], others: &[Move], side: Side) -> Mismatch {
    let lacking = |found: &&Move| others.binary_search_by_key(&found.output, |other| other.output).is_err();
    moves.iter().find(lacking).map(|found| (side, Some(found.output)))
}

fn search(
    machines: &Aligned,
    limit: usize,
    compare: impl Fn(&[Move], &[Move]) -> Mismatch,
) -> Result<Option<Difference>, TooLarge> {
    let Aligned { left, right } = machines;
    let mut entries: IndexMap<Pair, Option<(usize, InputId, OutputId)>, FxBuildHasher> = IndexMap::default();
    entries.insert(machines.start(), None);
    let mut at = 0;
    while let Some((&pair, &entry)) = entries.get_index(at) {
        for input in left.inputs().ids() {
            let cells = (left.moves(pair.0, input), right.moves(pair.1, input));
            if let Some((only, output)) = compare(cells.0, cells.1) {
                let input_name = |input| left.inputs().name(input).to_owned();
                let output_name = |output| left.outputs().name(output).to_owned();
                let backwards = std::iter::successors(entry, |&(parent, ..)| entries[parent]);
                let mut trace: Vec<_> = backwards.map(|(_, i, o)| (input_name(i), output_name(o))).collect();
                trace.reverse();
                return Ok(Some(Difference { trace, input: input_name(input), output: output.map(output_name), only }));
            }
            for (output, next) in shared_moves(cells.0, cells.1) {
                entries.entry(next).or_insert(Some((at, input, output)));
            }
        }
        if entries.len() > limit {
            return Err(TooLarge(limit));
        }
        at += 1;
    }
    Ok(None)
}
