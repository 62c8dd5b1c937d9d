//! A short suite that exposes given faults.
//!
//! The hardest fault that is left gets a shortest word, from the end of the current test or from a reset, and fault
//! simulation drops all that this word exposes on the way. Last, the tests are simulated in reverse order, and each
//! is cut after the last step that exposes something new. No step of either phase lets a fault go unexposed.

use super::Word;
use super::search::{Outcome, expose};
use super::simulation::{Fault, Simulation};
use crate::model::circuit::Netlist;

/// The evaluations of a gate that all searches for short words may take. Past it, the witnesses serve as they are.
const SHORTENING_WORK: u64 = 4_000_000_000;

/// `exposable` gives each fault with a word that exposes it, hardest first.
pub fn suite(circuit: &Netlist, exposable: &[(Fault, Word)]) -> Vec<Word> {
    let faults: Vec<Fault> = exposable.iter().map(|(fault, _)| *fault).collect();
    let (mut simulation, initial) = (Simulation::new(circuit, &faults), circuit.initial_state());
    let (mut tests, mut current, mut work) = (Vec::new(), Word::new(), SHORTENING_WORK);
    for (fault, witness) in exposable {
        let Some(here) = simulation.states(*fault) else { continue };
        let allowance = work / 8;
        let mut left = allowance;
        let (continues, word) = match expose(circuit, *fault, &[here, [&initial, &initial]], &mut left) {
            Outcome::Found { root, word } => (root == 0, word),
            Outcome::Undetectable | Outcome::GaveUp => (false, witness.clone()),
        };
        work -= allowance - left;
        if !continues {
            tests.push(std::mem::take(&mut current));
            simulation.reset();
        }
        for input in word {
            simulation.step(input);
            current.push(input);
        }
    }
    tests.push(current);

    let mut simulation = Simulation::new(circuit, &faults);
    for test in tests.iter_mut().rev() {
        let needed = simulation.run(test).last().map_or(0, |&(_, steps)| steps);
        test.truncate(needed);
    }
    assert!(simulation.survivors().is_empty(), "the suite exposes every fault that it was made for");
    tests.retain(|test| !test.is_empty());
    tests
}
