//! Every guarantee of every method, against an exhaustive search for a faulty machine that passes.

use fastrand::Rng;

use super::*;
use crate::model::random::{self, Shape};
use crate::model::{Builder, OutputId, StateId, Trace, Transition};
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
        let reset_cost = rng.choice([0, 1, 1, 10, 100, 1000]).unwrap();
        let options = Options { bound: Bound::MaxStates(wanted), reset_cost, method };
        let plan = if rng.bool() { strategy } else { strategy_sparing_resets };
        let Ok(mut strategy) = plan(spec.clone(), options) else {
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
fn a_goal_that_one_test_left_open_sends_no_undefined_input_in_the_next() {
    let rows = ["0 a 1 1", "0 b 0 1", "0 c 0 2", "1 a 0 2", "2 a 2 0", "2 b 1 3", "2 c 0 0", "3 a 2 0", "3 b 1 0"];
    let rows = rows.map(|row| (&row[..1], &row[2..3], &row[4..5], &row[6..]));
    let spec = Arc::new(Machine::from_rows("partial", rows));
    let options = Options { bound: Bound::MaxStates(5), reset_cost: 1, method: Method::Shortest };
    let (traces, _) = generate(&spec, &mut *strategy(spec.clone(), options).unwrap());
    assert!(matches!(survivor(&spec, Evidence::Tests(&traces), 5, 5_000_000), Survival::Impossible));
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

/// The number of tests, and of inputs and resets.
fn size(spec: &Arc<Machine>, extra: usize, reset_cost: u32, method: Method) -> (usize, usize) {
    let options = Options { bound: Bound::Extra(extra), reset_cost, method };
    let (traces, _) = generate(spec, &mut *strategy_sparing_resets(spec.clone(), options).unwrap());
    (traces.len(), traces.iter().map(|trace| trace.len() + 1).sum())
}

fn medium_machine() -> Arc<Machine> {
    Arc::new(random::machine(&mut Rng::with_seed(1), Shape::new(30, 5, 5)))
}

#[test]
fn the_default_is_much_shorter_than_plain_identifiers() {
    let spec = medium_machine();
    for (extra, percent) in [(0, 80), (1, 55), (2, 55)] {
        let [(_, shortest), (_, plain)] = [Method::Shortest, Method::Hsi].map(|method| size(&spec, extra, 1, method));
        assert!(100 * shortest < percent * plain, "{extra} extra: {shortest} against {plain}");
    }
}

#[test]
fn dear_resets_are_few() {
    let spec = medium_machine();
    for extra in [0, 1] {
        let [(usual, _), (spared, _)] = [1, 1000].map(|cost| size(&spec, extra, cost, Method::Shortest));
        assert!(10 * spared < usual, "{extra} extra: {spared} tests against {usual}");
    }
}

#[test]
fn larger_suites_expose_every_mutant_that_does_not_conform() {
    let mut rng = Rng::with_seed(2);
    for round in 0..12 {
        let (spec, extra) = (Arc::new(specification(&mut rng, 14, 5).minimized()), round % 3);
        let options = Options { bound: Bound::Extra(extra), reset_cost: 1, method: Method::Shortest };
        let mut strategy = strategy(spec.clone(), options).unwrap();
        if strategy.estimate().unwrap() > 100_000.0 {
            continue;
        }
        let (traces, _) = generate(&spec, &mut *strategy);
        let original = random::implementation(&mut rng, &spec);
        for _ in 0..300 {
            let mutant = random::mutant(&mut rng, &original, extra);
            let follow = |state, &(input, output): &_| {
                mutant.step(state, input).filter(|step| step.output == output).map(|step| step.target)
            };
            let passes = traces.iter().all(|trace| trace.iter().try_fold(mutant.initial()[0], follow).is_some());
            let mut both = Builder::copy_of(&mutant);
            let copies: Vec<StateId> = spec.states().iter().map(|name| both.add_state(name)).collect();
            let copy =
                |t: Transition| Transition { source: copies[t.source.index()], target: copies[t.target.index()], ..t };
            both.transitions.extend(spec.transitions().map(copy));
            assert_eq!(passes, both.build().separating_word(mutant.initial()[0], copies[0]).is_none(), "round {round}");
        }
    }
}

#[test]
fn a_specification_with_finitely_many_words_meets_any_bound_at_once() {
    let spec = Arc::new(Machine::from_rows("once", [("new", "use", "ok", "spent"), ("new", "drop", "ok", "spent")]));
    let options = Options { bound: Bound::MaxStates(usize::MAX), reset_cost: 1, method: Method::Shortest };
    let (traces, claims) = generate(&spec, &mut *strategy(spec.clone(), options).unwrap());
    assert_eq!((traces.len(), claims.last()), (2, Some(&(usize::MAX, 2))));
}
