//! Every guarantee of every method, against an exhaustive search for a faulty machine that passes.

use fastrand::Rng;

use super::*;
use crate::model::random::{self, Shape};
use crate::model::{Builder, OutputId, StateId, Trace};
use crate::strategy::{Action, Oracle};
use crate::suite::score::{Evidence, Survival, survivor};

/// Random, or bent towards a protocol: with loops, a sink and one usual output. Often partial or not minimal.
fn specification(rng: &mut Rng, states: usize, inputs: usize) -> Machine {
    let holes = rng.choice([0.0, 0.0, 0.2, 0.5]).unwrap();
    let shape = Shape { holes, ..Shape::new(states, inputs, rng.usize(2..4)) };
    let mut builder = Builder::copy_of(&random::machine(rng, shape));
    let [loops, errors, usual] = [0.6, 0.3, 0.5].map(|share| if rng.bool() { share } else { 0.0 });
    let sink = StateId::new(states - 1);
    for t in &mut builder.transitions {
        let onward = t.target.0 == t.source.0 + 1;
        if errors > 0.0 && t.source == sink || !onward && rng.f64() < errors {
            t.target = sink;
        } else if !onward && rng.f64() < loops {
            t.target = t.source;
        }
        if rng.f64() < usual {
            t.output = OutputId(0);
        }
    }
    builder.build()
}

/// The suite as traces, and each bound that was claimed with the number of tests before it.
fn generate(spec: &Arc<Machine>, strategy: &mut dyn Strategy) -> (Vec<Trace>, Vec<(usize, usize)>) {
    let oracle = Oracle::new(spec.clone());
    let (mut traces, mut claims, mut collected) = (Vec::new(), Vec::new(), 0);
    loop {
        let action = strategy.next(&oracle);
        if let Some(bound) = strategy.guarantee().max_states
            && claims.last().is_none_or(|&(claimed, _)| claimed != bound)
        {
            claims.push((bound, collected));
        }
        match action {
            Action::Test(word) => {
                let mut state = spec.initial()[0];
                let step = |input| {
                    let step = spec.step(state, input).expect("tests hold only defined inputs");
                    state = step.target;
                    (input, step.output)
                };
                traces.push(word.into_iter().map(step).collect());
            }
            Action::Collect => collected = traces.len(),
            Action::Done => return (traces, claims),
            other => panic!("unexpected {other:?}"),
        }
    }
}

/// Returns how many claims were proven, and how many were too large to judge.
fn judge_random_suites(seeds: std::ops::Range<u64>, limit: u64) -> (usize, usize) {
    let (mut proven, mut undecided) = (0, 0);
    for seed in seeds {
        let mut rng = Rng::with_seed(seed);
        let extra = rng.choice([0, 0, 1, 1, 1, 1, 2, 2, 3]).unwrap();
        let (states, inputs) = (rng.usize(1..=7 - extra - extra / 2), rng.usize(1..=[4, 4, 3, 2][extra]));
        let spec = Arc::new(specification(&mut rng, states, inputs));
        let references = if spec.is_complete() { &[Method::Hsi, Method::W, Method::Wp][..] } else { &[Method::Hsi] };
        let method = if rng.u8(..8) == 0 { *rng.choice(references).unwrap() } else { Method::Shortest };
        let minimal = spec.minimized().states().len();
        let wanted = if spec.is_complete() { minimal + extra } else { (minimal + extra - rng.usize(..2)).max(1) };
        let reset_cost = rng.choice([0, 1, 1, 10, 100]).unwrap();
        let Ok(mut strategy) = strategy(spec.clone(), Options { bound: Bound::MaxStates(wanted), reset_cost, method })
        else {
            assert!(wanted < minimal, "seed {seed}: no suite");
            continue;
        };
        if strategy.estimate().unwrap() > 5_000.0 {
            continue;
        }
        let (traces, claims) = generate(&spec, &mut *strategy);
        assert_eq!(claims.last(), Some(&(wanted, traces.len())), "seed {seed}");
        for (bound, tests) in claims {
            match survivor(&spec, Evidence::Tests(&traces[..tests]), bound, limit) {
                Survival::Impossible => proven += 1,
                Survival::GaveUp => undecided += 1,
                Survival::Found(_) => panic!("seed {seed}: a faulty machine of {bound} states passes"),
            }
        }
    }
    (proven, undecided)
}

#[test]
fn no_faulty_machine_passes_a_sample_of_suites() {
    let (proven, undecided) = judge_random_suites(0..400, 500_000);
    assert!(proven > 10 * undecided, "{proven} proven, {undecided} undecided");
}

#[test]
#[ignore = "takes minutes"]
fn no_faulty_machine_passes_fifty_thousand_suites() {
    let (proven, undecided) = judge_random_suites(0..50_000, 1_000_000);
    println!("{proven} claims proven, {undecided} too large to judge");
    assert!(proven > 10 * undecided);
}
