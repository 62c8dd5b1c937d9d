//! The exact search for a faulty machine that passes.
//!
//! A deterministic machine shows a set of traces exactly if their tree folds onto it. The search pins tree nodes as
//! distinct states, up to the bound, and tries every other node as each pinned state and as a new one. It takes the
//! node with the fewest choices first, and leaves a branch once what is folded so far conforms, because further
//! folding changes no answer. The problem is NP-hard, so the work has a limit.

use super::departure::{Beliefs, Departure};
use super::folding::Folding;
use crate::model::{Builder, InputId, Machine, Move, OriginId, OutputId, StateId, Trace, Transition};

/// What a device was seen to do, in the specification's ids.
#[derive(Clone, Copy, Debug)]
pub enum Evidence<'a> {
    /// Each trace began after a reset. Conformance is judged from the initial state.
    Tests(&'a [Trace]),
    /// One trace, begun with the device in any state and the specification in one of `from`.
    /// Conformance is judged where it ends.
    Run { trace: &'a Trace, from: &'a [StateId] },
}

/// A complete deterministic machine that shows all the evidence from its initial state, and does not conform.
#[derive(Clone, Debug)]
pub struct Survivor {
    pub machine: Machine,
    /// Inputs whose last answer is wrong: after a reset, or straight after the run.
    pub exposed_by: Vec<InputId>,
}

#[derive(Clone, Debug)]
pub enum Survival {
    Found(Survivor),
    /// Every machine within the bound that shows the evidence conforms.
    Impossible,
    GaveUp,
}

impl Survival {
    pub fn is_found(&self) -> bool {
        matches!(self, Self::Found(_))
    }

    pub fn is_impossible(&self) -> bool {
        matches!(self, Self::Impossible)
    }
}

/// Looks for a deterministic machine of at most `max_states` states that shows `evidence` and does not conform to
/// `spec`, which may be nondeterministic and partial. `limit` counts table cells read: about 10^8 take a second.
///
/// # Panics
/// If `spec` does not allow the trace of a run, which then has no end to judge from.
pub fn survivor(spec: &Machine, evidence: Evidence<'_>, max_states: usize, limit: u64) -> Survival {
    let (traces, belief) = match evidence {
        Evidence::Tests(traces) => (traces, spec.initial().to_vec()),
        Evidence::Run { trace, from } => (std::slice::from_ref(trace), states_after(spec, from, trace)),
    };
    assert!(!belief.is_empty(), "the specification allows the run");
    let width = spec.inputs().len();
    if traces.iter().map(|trace| (trace.len() * width) as u64).sum::<u64>() > limit {
        return Survival::GaveUp;
    }
    let Some(folding) = Folding::of(traces, width) else { return Survival::Impossible };
    let is_run = matches!(evidence, Evidence::Run { .. });
    let judged = if is_run { StateId::new(folding.nodes() - 1) } else { Folding::ROOT };
    Search { spec, folding, beliefs: Beliefs::from(spec, belief), judged, is_run, max_states, limit }.run()
}

fn states_after(spec: &Machine, from: &[StateId], trace: &Trace) -> Vec<StateId> {
    trace.iter().fold(from.to_vec(), |states, &(input, output)| {
        let moves = states.iter().flat_map(|&state| spec.moves(state, input));
        let mut after: Vec<StateId> = moves.filter(|next| next.output == output).map(|next| next.target).collect();
        after.sort_unstable();
        after.dedup();
        after
    })
}

/// A class, and what it may still be: a pinned class, or `None` for a new state.
struct Choice {
    class: StateId,
    options: Vec<Option<StateId>>,
}

enum Outlook {
    Open(Choice),
    /// Every class is pinned.
    Folded,
    Dead,
}

struct Search<'a> {
    spec: &'a Machine,
    folding: Folding,
    beliefs: Beliefs<'a>,
    judged: StateId,
    is_run: bool,
    max_states: usize,
    limit: u64,
}

impl Search<'_> {
    fn run(mut self) -> Survival {
        let mut open: Vec<(usize, Choice)> = Vec::new();
        loop {
            let outlook = self.propagate();
            if self.folding.work > self.limit {
                return Survival::GaveUp;
            }
            if !matches!(outlook, Outlook::Dead)
                && let Some(departure) = self.departure()
            {
                match outlook {
                    Outlook::Open(choice) => open.push((self.folding.mark(), choice)),
                    _ => return Survival::Found(self.survivor(departure)),
                }
            }
            while open.pop_if(|(_, choice)| choice.options.is_empty()).is_some() {}
            let Some((mark, choice)) = open.last_mut() else { return Survival::Impossible };
            self.folding.undo_to(*mark);
            self.take(choice.class, choice.options.remove(0));
        }
    }

    fn take(&mut self, class: StateId, option: Option<StateId>) {
        match option {
            Some(pinned) => assert!(self.folding.join(class, pinned), "only possible joins are offered"),
            None => self.folding.pin(class),
        }
    }

    /// Takes every forced choice, and returns the narrowest that is left.
    fn propagate(&mut self) -> Outlook {
        // A run has one loose end at a time, so the nodes next to pinned ones are too few to find what is forced.
        let mut everywhere = false;
        loop {
            let mark = self.folding.mark();
            let mut best: Option<Choice> = None;
            for node in self.candidates(everywhere) {
                let class = self.folding.class(node);
                if self.folding.is_pinned(class) {
                    continue;
                }
                let choice = self.choice_for(class);
                let rank = |choice: &Choice| (choice.options.len(), !self.folding.size(choice.class));
                match choice.options[..] {
                    _ if self.folding.work > self.limit => return Outlook::Dead,
                    [] => return Outlook::Dead,
                    [only] => self.take(class, only),
                    _ if best.as_ref().is_none_or(|best| rank(&choice) < rank(best)) => best = Some(choice),
                    _ => {}
                }
            }
            match best {
                _ if self.folding.mark() != mark => everywhere = false,
                Some(_) if self.is_run && !everywhere => everywhere = true,
                Some(choice) => return Outlook::Open(choice),
                None => return Outlook::Folded,
            }
        }
    }

    fn candidates(&mut self, everywhere: bool) -> Vec<StateId> {
        let folding = &self.folding;
        let mut nodes = vec![Folding::ROOT];
        for &pinned in folding.pinned() {
            nodes.extend(self.spec.inputs().ids().filter_map(|input| Some(folding.step(pinned, input)?.target)));
        }
        if everywhere {
            nodes.extend((0..folding.nodes()).map(StateId::new).filter(|&node| folding.class(node) == node));
        }
        self.folding.work += nodes.len() as u64;
        nodes
    }

    fn choice_for(&mut self, class: StateId) -> Choice {
        let mut options = Vec::new();
        for at in 0..self.folding.pinned().len() {
            let pinned = self.folding.pinned()[at];
            if self.folding.could_join(class, pinned) {
                options.push(Some(pinned));
            }
        }
        if self.folding.pinned().len() < self.max_states {
            options.push(None);
        }
        Choice { class, options }
    }

    fn departure(&mut self) -> Option<Departure> {
        let (folding, mut work) = (&self.folding, 0);
        let start = (folding.class(self.judged), Beliefs::START);
        let found = self.beliefs.departure(start, |at, input| folding.step(at, input), &mut work);
        self.folding.work += work;
        found
    }

    /// The folded machine. Its gaps become loops, and the gap at `departure`, if it is one, gets a wrong output.
    fn survivor(&self, departure: Departure) -> Survivor {
        let mut builder = Builder::like(self.spec);
        let outputs = &mut builder.signature().outputs;
        let wrong = outputs.ids().find(|output| !departure.allowed.contains(output)).unwrap_or_else(|| {
            let fresh = (1..).map(|marks| format!("wrong{}", "!".repeat(marks))).find(|n| outputs.find(n).is_none());
            outputs.intern(&fresh.unwrap_or_default())
        });
        let pinned = self.folding.pinned();
        let state_of = |class| StateId::new(pinned.iter().position(|&other| other == class).expect("all are pinned"));
        builder.initial = vec![state_of(self.folding.class(Folding::ROOT))];
        for (number, &class) in pinned.iter().enumerate() {
            let source = builder.add_state(&format!("q{number}"));
            for input in self.spec.inputs().ids() {
                let departs = class == departure.state && departure.inputs.last() == Some(&input);
                let gap = Move { output: if departs { wrong } else { OutputId(0) }, target: class };
                let Move { output, target } = self.folding.step(class, input).unwrap_or(gap);
                let (target, origin) = (state_of(target), OriginId::NONE);
                builder.transitions.push(Transition { source, input, output, target, origin });
            }
        }
        Survivor { machine: builder.build(), exposed_by: departure.inputs }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::random::{self, Shape};

    /// Every table of `states` states, two inputs and three outputs, one of which no specification here has.
    fn tables(states: usize) -> impl Iterator<Item = Vec<Move>> {
        let (choices, cells) = (states * 3, states as u32 * 2);
        (0..choices.pow(cells)).map(move |code| {
            let digits = (0..cells).map(|cell| code / choices.pow(cell) % choices);
            digits.map(|digit| Move { output: OutputId::new(digit % 3), target: StateId::new(digit / 3) }).collect()
        })
    }

    fn follow(table: &[Move], trace: &Trace) -> Option<StateId> {
        trace.iter().try_fold(StateId(0), |state, &(input, output)| {
            Some(table[state.index() * 2 + input.index()]).filter(|next| next.output == output).map(|next| next.target)
        })
    }

    fn conforms(spec: &Machine, table: &[Move], state: StateId, belief: Vec<StateId>) -> bool {
        let mut met = vec![(state, belief)];
        let mut at = 0;
        while let Some((state, belief)) = met.get(at).cloned() {
            at += 1;
            for input in spec.inputs().ids().filter(|&input| belief.iter().all(|&s| spec.step(s, input).is_some())) {
                let taken = table[state.index() * 2 + input.index()];
                let next = (taken.target, states_after(spec, &belief, &vec![(input, taken.output)]));
                if next.1.is_empty() {
                    return false;
                } else if !met.contains(&next) {
                    met.push(next);
                }
            }
        }
        true
    }

    fn walk(rng: &mut fastrand::Rng, spec: &Machine, device: &Machine, length: usize) -> Trace {
        let (mut state, mut trace) = (device.initial()[0], Trace::new());
        for _ in 0..length {
            let input = InputId(rng.u32(..2));
            if states_after(spec, spec.initial(), &trace).iter().all(|&s| spec.step(s, input).is_some()) {
                let next = device.step(state, input).unwrap();
                trace.push((input, next.output));
                state = next.target;
            }
        }
        trace
    }

    #[test]
    fn agrees_with_trying_every_machine() {
        let mut rng = fastrand::Rng::with_seed(1);
        let all: Vec<Vec<_>> = vec![tables(2).collect(), tables(3).collect()];
        let mut found = 0;
        for round in 0..400 {
            let (bound, is_run) = (2 + usize::from(round % 10 < 2), round % 2 == 0);
            let shape = Shape { choice: 0.2, holes: 0.2, observable: rng.bool(), ..Shape::new(2, 2, 2) };
            let spec = random::machine(&mut rng, shape);
            let device = random::implementation(&mut rng, &spec);
            let (count, length) = if is_run { (1, rng.usize(..40)) } else { (rng.usize(..8), rng.usize(..9)) };
            let traces: Vec<Trace> = (0..count).map(|_| walk(&mut rng, &spec, &device, length)).collect();
            let from = spec.initial();
            let evidence = if is_run { Evidence::Run { trace: &traces[0], from } } else { Evidence::Tests(&traces) };
            let survives = |table: &[Move]| match evidence {
                _ if traces.iter().any(|trace| follow(table, trace).is_none()) => false,
                Evidence::Tests(_) => !conforms(&spec, table, StateId(0), from.to_vec()),
                Evidence::Run { trace, .. } => {
                    !conforms(&spec, table, follow(table, trace).unwrap(), states_after(&spec, from, trace))
                }
            };
            match survivor(&spec, evidence, bound, u64::MAX) {
                Survival::Found(Survivor { machine, .. }) => {
                    let table: Vec<Move> =
                        machine.states().ids().flat_map(|s| machine.moves_from(s).to_vec()).collect();
                    assert!(machine.states().len() <= bound && survives(&table), "round {round}");
                    found += 1;
                }
                answer => assert!(answer.is_impossible() && !all[bound - 2].iter().any(|t| survives(t)), "{round}"),
            }
        }
        assert!((50..350).contains(&found), "{found} of the cases had a survivor");
    }

    #[test]
    fn a_search_that_is_cut_short_proves_nothing() {
        let mut rng = fastrand::Rng::with_seed(2);
        let spec = random::machine(&mut rng, Shape::new(6, 2, 2));
        let traces = [walk(&mut rng, &spec, &spec, 400)];
        assert!(matches!(survivor(&spec, Evidence::Tests(&traces), 6, 1000), Survival::GaveUp));
    }
}
