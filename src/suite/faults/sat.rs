//! Exact questions about the submachines of a mutation machine, as SAT formulas.
//!
//! One variable says that a cell makes a move. A trace adds one variable for each state that it may pass, and none
//! where it is certain. Going wrong is a path to a wrong output in the product with the specification; no node may be
//! entered twice, so a path that begins cannot circle and must end there. The formulas grow with the product and the
//! uncertain parts of the traces, never with the number of submachines.

use std::cell::Cell;
use std::sync::Arc;

use batsat::{Callbacks, Lit, Solver, SolverInterface, SolverOpts, lbool};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::model::{InputId, Machine, Move, OutputId, StateId, Trace};
use crate::suite::adaptive::beliefs::{Belief, Beliefs};
use crate::suite::adaptive::submachines::{ANY_OUTPUT, Submachines, may_give};
use crate::suite::adaptive::survey::Survey;

/// The clauses and solver steps that one run may spend: a few seconds.
pub(super) const WORK: u64 = 20_000_000;
/// The most edges of a product, or clauses of a formula.
const MAX_SIZE: usize = 3_000_000;
/// A decision of the solver takes about as long as adding this many clauses.
const DECISION_WORK: u64 = 10;

#[derive(PartialEq, Eq)]
pub(super) enum Outcome<T> {
    Found(T),
    Impossible,
    GaveUp,
}

/// One move of the mutation machine at one node of the product.
struct Edge {
    node: usize,
    input: InputId,
    choice: usize,
    /// The allowed output that it gives and the node that follows, or `None` for a wrong output.
    next: Option<(OutputId, usize)>,
}

struct Product {
    nodes: IndexSet<(StateId, Belief), FxBuildHasher>,
    /// In the order of their nodes.
    edges: Vec<Edge>,
}

impl Product {
    /// The first nodes are those of `starts`.
    fn of(machines: &Submachines, starts: &[StateId], beliefs: &mut Beliefs, belief: Belief) -> Option<Self> {
        let mut nodes: IndexSet<_, FxBuildHasher> = starts.iter().map(|&state| (state, belief)).collect();
        let (mut edges, mut node, mut doubtful) = (Vec::new(), 0, 0);
        while let Some(&(state, belief)) = nodes.get_index(node) {
            for input in beliefs.defined(belief).collect::<Vec<_>>() {
                let (allowed, moves) = (beliefs.answers(belief, input), machines.moves(state, input));
                for (choice, next) in moves.iter().enumerate() {
                    for &output in allowed.iter().filter(|&&output| may_give(next, output)) {
                        let following = nodes.insert_full((next.target, beliefs.follow(belief, input, output))).0;
                        edges.push(Edge { node, input, choice, next: Some((output, following)) });
                    }
                    if !allowed.contains(&next.output) {
                        edges.push(Edge { node, input, choice, next: None });
                    }
                }
                doubtful += moves.len() - 1;
            }
            node += 1;
            if doubtful > MAX_SIZE || nodes.len() > MAX_SIZE {
                return None;
            }
        }
        Some(Self { nodes, edges })
    }
}

/// Stops the solver when the work is spent.
struct Fuel(Cell<u64>);

impl Callbacks for Fuel {
    fn stop(&self) -> bool {
        self.0.update(|left| left.saturating_sub(DECISION_WORK));
        self.0.get() == 0
    }
}

struct Formula<'a> {
    solver: Solver<Fuel>,
    machines: &'a Submachines,
    truth: Lit,
    moves: FxHashMap<(StateId, InputId), Vec<Lit>>,
    /// For a cell whose output is open. With none of them true, it is one that nobody has named.
    outputs: FxHashMap<(StateId, InputId), Vec<(OutputId, Lit)>>,
    clause: Vec<Lit>,
    size: usize,
}

impl<'a> Formula<'a> {
    fn new(machines: &'a Submachines, work: u64) -> Self {
        let mut solver = Solver::new(SolverOpts::default(), Fuel(work.into()));
        let truth = Lit::new(solver.new_var_default(), true);
        let (moves, outputs, clause) = Default::default();
        let mut formula = Self { solver, machines, truth, moves, outputs, clause, size: 0 };
        formula.add([truth]);
        formula
    }

    fn fresh(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    fn add(&mut self, literals: impl IntoIterator<Item = Lit>) {
        self.clause.clear();
        self.clause.extend(literals);
        self.size += 1;
        self.solver.add_clause_reuse(&mut self.clause);
    }

    /// A ladder of variables that say "one of those so far".
    fn at_most_one(&mut self, literals: &[Lit]) {
        let Some((&first, rest)) = literals.split_first() else { return };
        rest.iter().fold(first, |earlier, &literal| {
            let so_far = self.fresh();
            for clause in [[!earlier, !literal], [!earlier, so_far], [!literal, so_far]] {
                self.add(clause);
            }
            so_far
        });
    }

    fn one_of(&mut self, count: usize) -> Vec<Lit> {
        let literals: Vec<Lit> = (0..count).map(|_| if count == 1 { self.truth } else { self.fresh() }).collect();
        self.add(literals.iter().copied());
        self.at_most_one(&literals);
        literals
    }

    fn makes(&mut self, state: StateId, input: InputId, choice: usize) -> Lit {
        let count = self.machines.moves(state, input).len();
        if count == 1 {
            return self.truth;
        } else if !self.moves.contains_key(&(state, input)) {
            let literals = self.one_of(count);
            self.moves.insert((state, input), literals);
        }
        self.moves[&(state, input)][choice]
    }

    fn gives(&mut self, state: StateId, input: InputId, output: OutputId) -> Lit {
        let mut known = self.outputs.remove(&(state, input)).unwrap_or_default();
        let literal = known.iter().find(|named| named.0 == output).map(|named| named.1).unwrap_or_else(|| {
            let literal = self.fresh();
            known.iter().for_each(|other| self.add([!other.1, !literal]));
            known.push((output, literal));
            literal
        });
        self.outputs.insert((state, input), known);
        literal
    }

    /// The device gave `trace` from the start that `at` picks. Returns the states that it may end in, of which the
    /// true one is forced.
    fn shows(&mut self, mut states: Vec<StateId>, mut at: Vec<Lit>, trace: &Trace) -> Option<Vec<(StateId, Lit)>> {
        let machines = self.machines;
        for &(input, output) in trace {
            let following = machines.after(&states, input, output);
            let then: Vec<Lit> =
                following.iter().map(|_| if following.len() == 1 { self.truth } else { self.fresh() }).collect();
            for (&state, &here) in states.iter().zip(&at) {
                for (choice, next) in machines.moves(state, input).iter().enumerate() {
                    let made = self.makes(state, input, choice);
                    let target = following.binary_search(&next.target).ok().filter(|_| may_give(next, output));
                    self.add([!here, !made].into_iter().chain(target.map(|target| then[target])));
                    if next.output == ANY_OUTPUT {
                        let given = self.gives(state, input, output);
                        self.add([!here, !made, given]);
                    }
                }
            }
            (states, at) = (following, then);
            if self.size > MAX_SIZE {
                return None;
            }
        }
        Some(states.into_iter().zip(at).collect())
    }

    /// From one of the product's first nodes whose `origins` literal holds, some path ends in a wrong output.
    fn goes_wrong(&mut self, product: &Product, origins: &[Lit], beliefs: &Beliefs) {
        let visited: Vec<Lit> = product.nodes.iter().map(|_| self.fresh()).collect();
        let mut entries = vec![Vec::new(); visited.len()];
        for (node, &origin) in origins.iter().enumerate() {
            let entry = self.fresh();
            self.add([!entry, origin]);
            entries[node].push(entry);
        }
        self.add(entries[..origins.len()].iter().map(|entry| entry[0]));
        let mut exits = vec![Vec::new(); visited.len()];
        for &Edge { node, input, choice, next } in &product.edges {
            let ((state, belief), taken) = (product.nodes[node], self.fresh());
            let made = self.makes(state, input, choice);
            self.add([!taken, made]);
            if self.machines.moves(state, input)[choice].output == ANY_OUTPUT {
                for output in beliefs.answers(belief, input) {
                    let given = self.gives(state, input, output);
                    self.add([!taken, if next.is_some_and(|next| next.0 == output) { given } else { !given }]);
                }
            }
            exits[node].push(taken);
            next.iter().for_each(|&(_, following)| entries[following].push(taken));
        }
        for ((visited, entries), exits) in visited.into_iter().zip(entries).zip(exits) {
            entries.iter().for_each(|&entry| self.add([!entry, visited]));
            self.at_most_one(&entries);
            self.add(exits.into_iter().chain([!visited]));
        }
    }

    fn solve(&mut self, work: &mut u64) -> Outcome<()> {
        let answer = self.solver.solve_limited(&[]);
        *work = self.solver.cb().0.get().saturating_sub(self.size as u64);
        match answer {
            _ if answer == lbool::TRUE => Outcome::Found(()),
            _ if answer == lbool::FALSE => Outcome::Impossible,
            _ => Outcome::GaveUp,
        }
    }

    fn holds(&self, literal: Lit) -> bool {
        self.solver.value_lit(literal) == lbool::TRUE
    }

    /// The solution, as the first move of each cell. An output that nobody has named stays [`ANY_OUTPUT`].
    fn solution(&self) -> Submachines {
        let mut chosen = self.machines.clone();
        for cell @ &(state, input) in self.moves.keys().chain(self.outputs.keys()) {
            let choice = self.moves.get(cell).and_then(|made| made.iter().position(|&literal| self.holds(literal)));
            let next = self.machines.moves(state, input)[choice.unwrap_or(0)];
            let given = self.outputs.get(cell).into_iter().flatten().find(|named| self.holds(named.1));
            let output = given.filter(|_| next.output == ANY_OUTPUT).map_or(next.output, |named| named.0);
            chosen.assume_move(state, input, Move { output, ..next });
        }
        chosen
    }
}

/// A submachine that gave all of the survey's answers and does not conform, with the state that it started in.
/// Conformance is judged from the start if the device `resets`, and otherwise from where it is now.
pub(super) fn faulty(survey: &mut Survey, resets: bool, work: &mut u64) -> Outcome<(StateId, Submachines)> {
    let Survey { machines, beliefs, traces, .. } = survey;
    let (from, belief) =
        if resets { (machines.starts(), beliefs.initial()) } else { (machines.position(), survey.belief) };
    let Some(product) = Product::of(machines, from, beliefs, belief) else { return Outcome::GaveUp };
    if product.edges.iter().all(|edge| edge.next.is_some()) {
        return Outcome::Impossible;
    } else if *work == 0 || product.edges.len() > MAX_SIZE / 6 {
        return Outcome::GaveUp;
    }

    let mut formula = Formula::new(machines, *work);
    let starts = formula.one_of(machines.starts().len());
    let mut ends = Vec::new();
    for trace in traces.iter() {
        let Some(found) = formula.shows(machines.starts().to_vec(), starts.clone(), trace) else {
            return Outcome::GaveUp;
        };
        ends = found;
    }
    let origins = if resets {
        starts.clone()
    } else {
        formula.at_most_one(&ends.iter().map(|end| end.1).collect::<Vec<_>>());
        let ending_in = |state: &StateId| ends.iter().find(|end| end.0 == *state).map_or(!formula.truth, |end| end.1);
        from.iter().map(ending_in).collect()
    };
    formula.goes_wrong(&product, &origins, beliefs);
    match formula.solve(work) {
        Outcome::Found(()) => {
            let start = starts.iter().position(|&literal| formula.holds(literal)).unwrap_or(0);
            Outcome::Found((machines.starts()[start], formula.solution()))
        }
        Outcome::Impossible => Outcome::Impossible,
        Outcome::GaveUp => Outcome::GaveUp,
    }
}

/// Whether some submachine of `machine` conforms. It cannot where it leaves a defined input undefined.
pub(super) fn conforming(machine: &Machine, spec: &Arc<Machine>, work: &mut u64) -> Outcome<()> {
    let (machines, mut beliefs) = (Submachines::new(machine, machine.initial()), Beliefs::new(spec.clone()));
    let belief = beliefs.initial();
    let Some(product) = Product::of(&machines, machine.initial(), &mut beliefs, belief) else { return Outcome::GaveUp };
    let mut formula = Formula::new(&machines, *work);
    let reached: Vec<Lit> = product.nodes.iter().map(|_| formula.fresh()).collect();
    formula.add(reached[..machine.initial().len()].iter().copied());
    for Edge { node, input, choice, next } in product.edges {
        let made = formula.makes(product.nodes[node].0, input, choice);
        formula.add([!reached[node], !made].into_iter().chain(next.map(|(_, following)| reached[following])));
    }
    formula.solve(work)
}
