//! Decides which faults a test can expose. Random words settle most, and a search settles each of the rest.

use super::Word;
use super::search::{Outcome, expose};
use super::simulation::{Fault, Simulation};
use crate::model::InputId;
use crate::model::circuit::Netlist;

const RANDOM_WORDS: usize = 32;
const RANDOM_LENGTH: usize = 128;

/// The evaluations of a gate that all searches together may take: about a minute.
const SEARCH_WORK: u64 = 20_000_000_000;

#[derive(Default)]
pub struct Witnesses {
    /// Each with a word that exposes it from the initial state. Those that were found last, the hardest, come first.
    pub exposable: Vec<(Fault, Word)>,
    pub undetectable: Vec<Fault>,
    pub undecided: Vec<Fault>,
}

impl Witnesses {
    pub fn find(circuit: &Netlist, faults: &[Fault]) -> Self {
        Self::within(circuit, faults, SEARCH_WORK)
    }

    pub fn within(circuit: &Netlist, faults: &[Fault], mut work: u64) -> Self {
        let (mut found, mut simulation) = (Self::default(), Simulation::new(circuit, faults));
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..RANDOM_WORDS {
            found.try_word(&mut simulation, &random_word(&mut rng, circuit.input_bits()));
        }
        let (easy, initial) = (found.exposable.len(), circuit.initial_state());
        let hard = simulation.survivors();
        for (at, &fault) in hard.iter().enumerate() {
            if simulation.states(fault).is_none() {
                continue;
            }
            // Most searches end early or are never needed, so each may take several times an equal share.
            let allowance = work / ((hard.len() - at) as u64 / 8 + 1);
            let mut left = allowance;
            match expose(circuit, fault, &[[&initial, &initial]], &mut left) {
                Outcome::Found { word, .. } => found.try_word(&mut simulation, &word),
                Outcome::Undetectable => found.undetectable.push(fault),
                Outcome::GaveUp => {}
            }
            work -= allowance - left;
        }
        found.undecided = simulation.survivors();
        found.undecided.retain(|fault| !found.undetectable.contains(fault));
        found.exposable[easy..].sort_by_key(|(_, word)| word.len());
        found.exposable.reverse();
        found
    }

    fn try_word(&mut self, simulation: &mut Simulation, word: &[InputId]) {
        self.exposable.extend(simulation.run(word).into_iter().map(|(fault, steps)| (fault, word[..steps].to_vec())));
    }
}

/// Each bit has a bias of its own, so that a pin which clears the circuit can stay inactive.
fn random_word(rng: &mut fastrand::Rng, bits: usize) -> Word {
    let biases: Vec<f64> = (0..bits).map(|_| [0.02, 0.5, 0.5, 0.98][rng.usize(..4)]).collect();
    let vector = |_| InputId(biases.iter().fold(0, |vector, &bias| vector << 1 | u32::from(rng.f64() < bias)));
    (0..RANDOM_LENGTH).map(vector).collect()
}
