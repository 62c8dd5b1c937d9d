//! A word that exposes one fault: breadth first through the pairs of a sound and a faulty state.
//!
//! If every vector has been tried in every reachable pair and the outputs always agree, no word exposes the fault.
//! Each pair costs one pass over the gates for every 32 vectors, so a wide circuit is first searched with samples of
//! its vectors. A sample can find a word, but only the full search proves that there is none.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Word;
use super::simulation::Fault;
use crate::model::circuit::{LANES, Netlist, Simulator};
use crate::model::{Config, InputId};

/// The sound circuit runs in the low lanes, and the faulty one in the high lanes.
const HALF: usize = LANES / 2;

const FIRST_SAMPLE: usize = 512;
const MAX_PAIRS: usize = 4_000_000;

/// What a step costs beside its gates, in the unit of work: one evaluation of a gate.
const STEP_OVERHEAD: u64 = 500;

pub enum Outcome {
    /// The word leads from the pair at this position among the roots.
    Found {
        root: usize,
        word: Word,
    },
    Undetectable,
    GaveUp,
}

enum Entry {
    Root(usize),
    From(usize, InputId),
}

/// Searches from each pair of a sound and a faulty state in `roots`, and takes what it spends off `work`.
pub fn expose(circuit: &Netlist, fault: Fault, roots: &[[&[i64]; 2]], work: &mut u64) -> Outcome {
    let all = 1 << circuit.input_bits();
    let mut vectors = FIRST_SAMPLE.min(all);
    loop {
        match breadth_first(circuit, fault, roots, vectors, work) {
            Outcome::Undetectable if vectors < all => vectors = if vectors << 6 < all { vectors << 4 } else { all },
            outcome => return outcome,
        }
    }
}

/// Tries this many `vectors` in each pair.
fn breadth_first(circuit: &Netlist, fault: Fault, roots: &[[&[i64]; 2]], vectors: usize, work: &mut u64) -> Outcome {
    let mut simulator = Simulator::new(circuit);
    simulator.stick(fault.line, fault.value, !0 << HALF);
    let mut pairs = IndexMap::<Config, Entry, FxBuildHasher>::default();
    for (at, root) in roots.iter().enumerate() {
        pairs.entry(root.concat().into()).or_insert(Entry::Root(at));
    }
    let (all, mut rng) = (1 << circuit.input_bits(), fastrand::Rng::with_seed(fault.line as u64));
    let (words, cost) = (roots[0][0].len(), circuit.line_names().len() as u64 + STEP_OVERHEAD);
    let (mut tried, mut pair) = (0, vec![0; 2 * words]);

    while tried < pairs.len() * vectors {
        if *work < cost || pairs.len() * words > MAX_PAIRS {
            return Outcome::GaveUp;
        }
        *work -= cost;
        let used = HALF.min(pairs.len() * vectors - tried);
        let lanes: [(usize, InputId); HALF] = std::array::from_fn(|lane| {
            let cell = tried + lane.min(used - 1);
            (cell >> vectors.ilog2(), InputId::new(if vectors == all { cell & (all - 1) } else { rng.usize(..all) }))
        });
        let starts = lanes.map(|(from, input)| (pairs.get_index(from).expect("the pair is known").0, input));
        let half = |side: usize| starts.map(|(pair, input)| (&pair[side * words..][..words], input));
        simulator.step(half(0).into_iter().chain(half(1)));
        let differing = simulator.outputs().fold(0, |differing, lanes| differing | (lanes ^ lanes >> HALF) as u32);
        if differing != 0 {
            return trace_back(&pairs, lanes[differing.trailing_zeros() as usize]);
        }
        for (lane, &(from, input)) in lanes[..used].iter().enumerate() {
            pair[..words].copy_from_slice(simulator.next_state(lane));
            pair[words..].copy_from_slice(simulator.next_state(lane + HALF));
            if !pairs.contains_key(&pair[..]) {
                pairs.insert(Config::from_slice(&pair), Entry::From(from, input));
            }
        }
        tried += used;
    }
    Outcome::Undetectable
}

fn trace_back(pairs: &IndexMap<Config, Entry, FxBuildHasher>, (mut pair, last): (usize, InputId)) -> Outcome {
    let mut word = vec![last];
    loop {
        match pairs[pair] {
            Entry::From(earlier, input) => {
                word.push(input);
                pair = earlier;
            }
            Entry::Root(root) => {
                word.reverse();
                return Outcome::Found { root, word };
            }
        }
    }
}
