//! Equivalent states, the minimal form of a machine, and words that separate states.

mod paige_tarjan;
mod partition;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Builder, InputId, Machine, Paths, StateId, Transition};

/// The classes of bisimilar states, numbered in the order of their first members.
///
/// In an observable machine, two states share a class exactly if they define the same words and allow the same
/// answers. In a non-observable one, states with the same traces may still be in different classes.
#[derive(Clone, Debug)]
pub struct Classes {
    of_state: Vec<u32>,
    count: usize,
}

impl Classes {
    pub fn of(machine: &Machine) -> Self {
        let blocks = paige_tarjan::refine(machine);
        let (mut numbers, mut count) = (vec![None; blocks.count()], 0);
        let number = |state: StateId| {
            *numbers[blocks.containing(state)].get_or_insert_with(|| {
                count += 1;
                count as u32 - 1
            })
        };
        let of_state = machine.states().ids().map(number).collect();
        Self { of_state, count }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn containing(&self, state: StateId) -> usize {
        self.of_state[state.index()] as usize
    }
}

/// The reachable part of a machine, with one state for each of its [`Classes`].
#[derive(Clone, Debug)]
pub struct Minimal {
    /// Numbered nearest first. Each state has the name and origins of its class's nearest member, and inputs and
    /// outputs keep their ids.
    pub machine: Machine,
    /// What became of each original state. Unreachable ones have no image.
    pub images: Vec<Option<StateId>>,
}

impl Minimal {
    pub fn of(original: &Machine) -> Self {
        let classes = Classes::of(original);
        let mut builder = Builder::like(original);
        let (mut merged, mut kept) = (vec![None; classes.count()], Vec::new());
        let mut images = vec![None; original.states().len()];
        for &state in Paths::from(original, original.initial()).reached() {
            images[state.index()] = Some(*merged[classes.containing(state)].get_or_insert_with(|| {
                kept.push(state);
                builder.add_state(original.states().name(state))
            }));
        }
        let image = |state: StateId| images[state.index()].expect("the state is reachable");
        builder.initial = original.initial().iter().copied().map(image).collect();
        let transitions = kept.iter().flat_map(|&state| original.transitions_from(state));
        builder.transitions =
            transitions.map(|t| Transition { source: image(t.source), target: image(t.target), ..t }).collect();
        Self { machine: builder.build(), images }
    }
}

impl Machine {
    /// The machine of [`Minimal::of`].
    pub fn minimized(&self) -> Machine {
        Minimal::of(self).machine
    }

    /// A shortest word that both states of a deterministic machine define, and answer differently.
    pub fn separating_word(&self, first: StateId, second: StateId) -> Option<Vec<InputId>> {
        let mut pairs = IndexMap::<_, Option<(usize, InputId)>, FxBuildHasher>::default();
        pairs.insert((first, second), None);
        let mut visited = 0;
        while let Some((&(first, second), _)) = pairs.get_index(visited) {
            for input in self.inputs().ids() {
                let (Some(one), Some(other)) = (self.step(first, input), self.step(second, input)) else { continue };
                if one.output != other.output {
                    let backwards = std::iter::successors(Some((visited, input)), |&(pair, _)| pairs[pair]);
                    let mut word: Vec<InputId> = backwards.map(|(_, input)| input).collect();
                    word.reverse();
                    return Some(word);
                }
                if one.target != other.target {
                    let pair = (one.target.min(other.target), one.target.max(other.target));
                    pairs.entry(pair).or_insert(Some((visited, input)));
                }
            }
            visited += 1;
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use fastrand::Rng;

    use super::*;
    use crate::model::random::{self, Shape};

    fn small_machine(rng: &mut Rng, choice: f64) -> Machine {
        let holes = rng.choice([0.0, 0.3]).unwrap();
        let shape = Shape { choice, holes, observable: false, ..Shape::new(rng.usize(1..9), rng.usize(1..3), 2) };
        let mut builder = Builder::copy_of(&random::machine(rng, shape));
        for transition in builder.transitions.iter_mut().filter(|_| rng.u8(..4) > 0) {
            transition.output = Default::default();
        }
        builder.build()
    }

    /// For each state, the least state that `rounds` steps cannot tell from it.
    fn refined(machine: &Machine, rounds: usize) -> Vec<usize> {
        (0..rounds).fold(vec![0; machine.states().len()], |class, _| {
            let row = |state| machine.transitions_from(state).map(|t| (t.input, t.output, class[t.target.index()]));
            let rows: Vec<BTreeSet<_>> = machine.states().ids().map(|state| row(state).collect()).collect();
            rows.iter().map(|row| rows.iter().position(|other| other == row).unwrap()).collect()
        })
    }

    #[test]
    fn classes_are_those_of_plain_refinement() {
        let mut rng = Rng::with_seed(1);
        for round in 0..3000 {
            let machine = small_machine(&mut rng, f64::from(round % 3) * 0.4);
            let (classes, expected) = (Classes::of(&machine), refined(&machine, 9));
            for a in machine.states().ids() {
                for b in machine.states().ids() {
                    let together = classes.containing(a) == classes.containing(b);
                    assert_eq!(together, expected[a.index()] == expected[b.index()]);
                }
            }
        }
    }

    #[test]
    fn the_minimal_form_mirrors_every_transition_and_has_no_equivalent_states() {
        let mut rng = Rng::with_seed(2);
        for round in 0..1000 {
            let original = small_machine(&mut rng, f64::from(round % 2) * 0.4);
            let Minimal { machine, images } = Minimal::of(&original);
            let image = |state: StateId| images[state.index()].unwrap();
            assert_eq!(Classes::of(&machine).count(), machine.states().len());
            assert_eq!(machine.initial(), [image(original.initial()[0])]);
            let mirrored = original.transitions().map(|t| (image(t.source), t.input, t.output, image(t.target)));
            let kept = machine.transitions().map(|t| (t.source, t.input, t.output, t.target));
            assert_eq!(mirrored.collect::<BTreeSet<_>>(), kept.collect());
        }
    }

    #[test]
    fn a_separating_word_separates_and_is_shortest() {
        let mut rng = Rng::with_seed(3);
        for _ in 0..1000 {
            let machine = small_machine(&mut rng, 0.0);
            let [a, b] = [(); 2].map(|()| rng.choice(machine.states().ids()).unwrap());
            let word = machine.separating_word(a, b);
            if machine.is_complete() {
                let apart = |class: Vec<usize>| class[a.index()] != class[b.index()];
                assert_eq!(word.as_ref().map(Vec::len), (0..9).find(|&rounds| apart(refined(&machine, rounds))));
            }
            let Some(word) = word else { continue };
            let last_output = |start| {
                let first = machine.step(start, word[0]).unwrap();
                word[1..].iter().fold(first, |last, &input| machine.step(last.target, input).unwrap()).output
            };
            assert_ne!(last_output(a), last_output(b));
        }
    }
}
