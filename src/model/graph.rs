//! A machine as a directed graph: shortest paths and strongly connected components.

use super::{Builder, InputId, Machine, StateId, Transition};

/// A breadth-first tree of shortest paths from a set of states.
#[derive(Clone, Debug)]
pub struct Paths {
    order: Vec<StateId>,
    entries: Vec<Option<Transition>>,
    distances: Vec<u32>,
}

const UNREACHED: u32 = u32::MAX;

impl Paths {
    pub fn from(machine: &Machine, roots: &[StateId]) -> Self {
        let count = machine.states().len();
        let mut paths = Self { order: roots.to_vec(), entries: vec![None; count], distances: vec![UNREACHED; count] };
        for root in roots {
            paths.distances[root.index()] = 0;
        }
        let mut visited = 0;
        while let Some(&source) = paths.order.get(visited) {
            visited += 1;
            for transition in machine.transitions_from(source) {
                let target = transition.target.index();
                if paths.distances[target] == UNREACHED {
                    paths.distances[target] = paths.distances[source.index()] + 1;
                    paths.entries[target] = Some(transition);
                    paths.order.push(transition.target);
                }
            }
        }
        paths
    }

    /// The reachable states, nearest first.
    pub fn reached(&self) -> &[StateId] {
        &self.order
    }

    pub fn distance(&self, state: StateId) -> Option<usize> {
        let distance = self.distances[state.index()];
        (distance != UNREACHED).then_some(distance as usize)
    }

    /// The last transition on the path to `state`. Roots and unreachable states have none.
    pub fn entry(&self, state: StateId) -> Option<Transition> {
        self.entries[state.index()]
    }

    /// The inputs on the path to `state`.
    pub fn word(&self, state: StateId) -> Option<Vec<InputId>> {
        self.distance(state)?;
        let backwards = std::iter::successors(self.entry(state), |transition| self.entry(transition.source));
        let mut word: Vec<InputId> = backwards.map(|transition| transition.input).collect();
        word.reverse();
        Some(word)
    }
}

/// The strongly connected components (Tarjan). No transition leads to a component with a higher number.
#[derive(Clone, Debug)]
pub struct Components {
    of_state: Vec<u32>,
    count: usize,
}

impl Components {
    pub fn of(machine: &Machine) -> Self {
        let states = machine.states().len();
        let mut found = Self { of_state: vec![UNREACHED; states], count: 0 };
        let (mut number, mut low) = (vec![UNREACHED; states], vec![0; states]);
        let (mut open, mut calls, mut counter) = (Vec::new(), Vec::new(), 0);
        for root in machine.states().ids() {
            let mut entering = (number[root.index()] == UNREACHED).then_some(root);
            loop {
                if let Some(state) = entering.take() {
                    (number[state.index()], low[state.index()]) = (counter, counter);
                    counter += 1;
                    open.push(state.index());
                    calls.push((state.index(), machine.moves_from(state).iter()));
                }
                let Some((state, moves)) = calls.last_mut() else { break };
                let state = *state;
                match moves.next().map(|next| next.target) {
                    Some(target) if number[target.index()] == UNREACHED => entering = Some(target),
                    Some(target) if found.of_state[target.index()] == UNREACHED => {
                        low[state] = low[state].min(number[target.index()]);
                    }
                    Some(_) => {}
                    None => {
                        calls.pop();
                        if let Some(&(caller, _)) = calls.last() {
                            low[caller] = low[caller].min(low[state]);
                        }
                        if low[state] == number[state] {
                            while let Some(member) = open.pop_if(|member| number[*member] >= number[state]) {
                                found.of_state[member] = found.count as u32;
                            }
                            found.count += 1;
                        }
                    }
                }
            }
        }
        found
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn containing(&self, state: StateId) -> usize {
        self.of_state[state.index()] as usize
    }
}

impl Machine {
    pub fn is_strongly_connected(&self) -> bool {
        Components::of(self).count() == 1
    }

    /// The part that can be reached from the initial states, numbered nearest first.
    pub fn reachable(&self) -> Machine {
        self.restricted_to(Paths::from(self, self.initial()).reached())
    }

    /// Only `kept` and the transitions between them, numbered in that order.
    /// If no initial state is kept, it starts in the first.
    pub fn restricted_to(&self, kept: &[StateId]) -> Machine {
        let mut builder = Builder::like(self);
        let mut renamed = vec![None; self.states().len()];
        for &state in kept {
            renamed[state.index()] = Some(builder.add_state(self.states().name(state)));
        }
        let rename = |state: StateId| renamed[state.index()];
        builder.initial = self.initial().iter().copied().filter_map(rename).collect();
        let transitions = kept.iter().flat_map(|&state| self.transitions_from(state));
        builder.transitions = transitions
            .filter_map(|t| Some(Transition { source: rename(t.source)?, target: rename(t.target)?, ..t }))
            .collect();
        builder.build()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::random;

    #[test]
    fn states_share_a_component_exactly_if_each_reaches_the_other() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let mut sparse = Builder::copy_of(&random::machine(&mut rng, random::Shape::new(8, 2, 2)));
            sparse.transitions.retain(|_| rng.u8(..3) > 0);
            let machine = sparse.build();
            let components = Components::of(&machine);
            let reaches = |from, to| Paths::from(&machine, &[from]).distance(to).is_some();
            for a in machine.states().ids() {
                for b in machine.states().ids() {
                    assert_eq!(components.containing(a) == components.containing(b), reaches(a, b) && reaches(b, a));
                    assert!(!reaches(a, b) || components.containing(a) >= components.containing(b));
                }
            }
        }
    }
}
