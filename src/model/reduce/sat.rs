//! Whether a deterministic machine of k states conforms, as a SAT formula.
//!
//! One variable says that a state of the machine serves a state of the specification. The initial state is served,
//! and a server's move is an allowed one whose target serves what follows it. A state may be served by several, which
//! merging cannot achieve. States in pairwise conflict get fixed servers, which removes most symmetry. There are about
//! k squared clauses for each transition.

use std::cell::Cell;

use batsat::{Callbacks, Lit, Solver, SolverInterface, SolverOpts, lbool};
use fixedbitset::FixedBitSet;
use indexmap::IndexMap;

use super::Table;
use crate::model::{InputId, Machine, Move, OutputId, StateId};

const MAX_CLAUSES: usize = 2_000_000;

/// The solver's decisions, times the square root of the number of clauses, which each decision grows with.
const MAX_EFFORT: usize = 40_000_000;

pub enum Answer {
    Found(Table),
    Impossible,
    GaveUp,
}

pub struct Problem<'a> {
    /// Observable, with one initial state.
    pub spec: &'a Machine,
    pub conflicts: &'a [FixedBitSet],
    pub pinned: &'a [StateId],
    /// For each input, the first that is treated like it.
    pub inputs: &'a [InputId],
}

struct Decisions(Cell<usize>);

impl Callbacks for Decisions {
    fn stop(&self) -> bool {
        self.0.replace(self.0.get().saturating_sub(1)) == 0
    }
}

/// The choices of one cell of the machine. At most one output holds, and any target that holds will do.
#[derive(Default)]
struct Choices {
    outputs: IndexMap<OutputId, Lit>,
    targets: Vec<Lit>,
}

impl Problem<'_> {
    pub fn solve(&self, states: usize) -> Answer {
        let spec = self.spec;
        let may_serve = |state: StateId, server: usize| {
            self.pinned.get(server).is_none_or(|pinned| !self.conflicts[state.index()].contains(pinned.index()))
        };
        let servers = |state: StateId| (0..states).filter(move |&server| may_serve(state, server));
        let distinct = || spec.inputs().ids().filter(|input| self.inputs[input.index()] == *input);
        let moves = |state| distinct().map(|input| spec.moves(state, input).len()).sum::<usize>();
        let size: usize = spec.states().ids().map(|state| servers(state).count() * moves(state) * states).sum();
        if size > MAX_CLAUSES {
            return Answer::GaveUp;
        }

        let mut solver = Solver::new(SolverOpts::default(), Decisions((MAX_EFFORT / (size.isqrt() + 1)).into()));
        let fresh = |solver: &mut Solver<_>| Lit::new(solver.new_var_default(), true);
        let serves: Vec<Vec<Lit>> =
            spec.states().ids().map(|_| (0..states).map(|_| fresh(&mut solver)).collect()).collect();
        let mut clauses = vec![serves[spec.initial()[0].index()].clone()];
        clauses.extend(self.pinned.iter().enumerate().map(|(server, state)| vec![serves[state.index()][server]]));
        let mut cells: Vec<Choices> = (0..states * spec.inputs().len()).map(|_| Choices::default()).collect();
        for (state, server) in spec.states().ids().flat_map(|state| (0..states).map(move |server| (state, server))) {
            let served = serves[state.index()][server];
            if !may_serve(state, server) {
                clauses.push(vec![!served]);
                continue;
            }
            for input in distinct().filter(|&input| spec.step(state, input).is_some()) {
                let cell = &mut cells[server * spec.inputs().len() + input.index()];
                if cell.targets.is_empty() {
                    cell.targets = (0..states).map(|_| fresh(&mut solver)).collect();
                    clauses.push(cell.targets.clone());
                }
                let (moves, mut allowed) = (spec.moves(state, input), vec![!served]);
                for next in moves {
                    let output = *cell.outputs.entry(next.output).or_insert_with(|| fresh(&mut solver));
                    allowed.push(output);
                    let follows = cell.targets.iter().zip(&serves[next.target.index()]);
                    clauses.extend(follows.map(|(&target, &then)| vec![!served, !output, !target, then]));
                }
                clauses.push(allowed);
            }
            for mut clause in clauses.drain(..) {
                solver.add_clause_reuse(&mut clause);
            }
        }
        for cell in &cells {
            let outputs: Vec<Lit> = cell.outputs.values().copied().collect();
            clauses.extend(
                (0..outputs.len())
                    .flat_map(|at| outputs[..at].iter().map(|&it| vec![!it, !outputs[at]]).collect::<Vec<_>>()),
            );
        }
        for mut clause in clauses {
            solver.add_clause_reuse(&mut clause);
        }
        match solver.solve_limited(&[]) {
            found if found == lbool::TRUE => {
                let holds = |literal: Lit| solver.value_lit(literal) == lbool::TRUE;
                let start = serves[spec.initial()[0].index()].iter().position(|&literal| holds(literal));
                Answer::Found(self.table(start.expect("a clause demands it"), |server, input| {
                    let cell = &cells[server * spec.inputs().len() + self.inputs[input.index()].index()];
                    let (&output, _) = cell.outputs.iter().find(|&(_, &literal)| holds(literal))?;
                    Some((output, cell.targets.iter().position(|&literal| holds(literal))?))
                }))
            }
            found if found == lbool::FALSE => Answer::Impossible,
            _ => Answer::GaveUp,
        }
    }

    /// The moves of a solution that the specification calls for, with the states numbered from `start` on.
    fn table(&self, start: usize, chosen: impl Fn(usize, InputId) -> Option<(OutputId, usize)>) -> Table {
        let (mut rows, mut pairs) = (IndexMap::new(), indexmap::IndexSet::from([(start, self.spec.initial()[0])]));
        let empty = || vec![None; self.spec.inputs().len()];
        rows.insert(start, empty());
        let mut visited = 0;
        while let Some(&(server, state)) = pairs.get_index(visited) {
            visited += 1;
            for t in self.spec.transitions_from(state) {
                if let Some((output, next)) = chosen(server, t.input).filter(|&(output, _)| output == t.output) {
                    pairs.insert((next, t.target));
                    let entry = rows.entry(next);
                    let target = StateId::new(entry.index());
                    entry.or_insert_with(empty);
                    rows[&server][t.input.index()] = Some(Move { output, target });
                }
            }
        }
        rows.into_values().collect()
    }
}
