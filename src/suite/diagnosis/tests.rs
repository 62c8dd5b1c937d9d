//! Diagnoses of planted faults, and the first suspects against a trial of every fault.

use fastrand::Rng;

use super::*;
use crate::model::random::{self, Shape};
use crate::model::{Builder, Transition};
use crate::strategy::rehearse;
use crate::suite::adaptive::beliefs::Beliefs;
use crate::suite::adaptive::tests::cases;

fn planted(machine: &Machine, Fault { state, input, taken }: Fault) -> Machine {
    let mut builder = Builder::copy_of(machine);
    builder.transitions.retain(|t| (t.source, t.input) != (state, input));
    let origin = Default::default();
    builder.transitions.push(Transition { source: state, input, output: taken.output, target: taken.target, origin });
    builder.build()
}

fn faults(spec: &Machine) -> Vec<Fault> {
    let moves =
        || spec.outputs().ids().flat_map(|output| spec.states().ids().map(move |target| Move { output, target }));
    let mut cells: Vec<_> = spec.transitions().map(|t| (t.source, t.input)).collect();
    cells.dedup();
    cells.into_iter().flat_map(|(state, input)| moves().map(move |taken| Fault { state, input, taken })).collect()
}

/// Random tests of `device`, each up to its first wrong answer.
fn observe(rng: &mut Rng, spec: &Arc<Machine>, device: &Machine, tests: usize) -> (Vec<Trace>, Vec<Failed>) {
    let (mut beliefs, mut passed, mut failed) = (Beliefs::new(spec.clone()), Vec::new(), Vec::new());
    'tests: for _ in 0..tests {
        let (mut state, mut belief, mut before) = (device.initial()[0], beliefs.initial(), Trace::new());
        for _ in 0..12 {
            let Some(input) = rng.choice(beliefs.defined(belief).collect::<Word>()) else { break };
            let Move { output, target } = device.step(state, input).unwrap();
            let Some(following) = beliefs.after(belief, input, output) else {
                failed.push(Failed { before, input, output: device.outputs().name(output).into() });
                continue 'tests;
            };
            before.push((input, output));
            (state, belief) = (target, following);
        }
        passed.push(before);
    }
    (passed, failed)
}

#[test]
fn the_first_suspects_are_exactly_the_faults_that_explain_every_trace() {
    let mut diagnosed = 0;
    for (case, mut rng) in cases(150) {
        let shape =
            Shape { choice: if case % 2 == 0 { 0.0 } else { 0.3 }, observable: case % 4 < 3, ..Shape::new(4, 2, 3) };
        let spec = Arc::new(random::machine(&mut rng, shape));
        let device = planted(&random::implementation(&mut rng, &spec), rng.choice(faults(&spec)).unwrap());
        let (passed, failed) = observe(&mut rng, &spec, &device, 4);
        let whole = |failed: &Failed| {
            [&failed.before[..], &[(failed.input, spec.outputs().find(&failed.output).unwrap())]].concat()
        };
        let traces: Vec<Trace> = failed.iter().map(whole).chain(passed.clone()).collect();
        let explains = |fault: &Fault| {
            let mut beliefs = Beliefs::new(Arc::new(planted(&spec, *fault)));
            let start = beliefs.initial();
            !failed.is_empty()
                && traces.iter().all(|t| t.iter().try_fold(start, |b, &(x, o)| beliefs.after(b, x, o)).is_some())
        };
        let expected: Vec<Fault> = faults(&spec).into_iter().filter(explains).collect();
        let found = Diagnosis::new(spec.clone(), Seen::Tests { passed: &passed, failed: &failed }, 0).suspects;
        assert!(
            found.len() == expected.len() && found.iter().all(|found| expected.contains(&found.fault)),
            "case {case}"
        );
        diagnosed += usize::from(!found.is_empty());
    }
    assert!(diagnosed > 50);
}

#[test]
fn further_tests_keep_the_planted_fault_and_few_others() {
    let (mut diagnosed, mut findings) = (0, 0);
    for (case, mut rng) in cases(90) {
        let (choice, holes) = [(0.0, 0.0), (0.2, 0.0), (0.0, 0.2)][case as usize % 3];
        let spec = Arc::new(random::machine(&mut rng, Shape { choice, holes, ..Shape::new(20, 3, 3) }));
        let fault = rng.choice(faults(&spec)).unwrap();
        let device = planted(&random::implementation(&mut rng, &spec), fault);
        let (_, failed) = observe(&mut rng, &spec, &device, 30);
        let Some(failed) = failed.get(..1) else { continue };
        let mut diagnosis = Diagnosis::new(spec.clone(), Seen::Tests { passed: &[], failed }, 300);
        let oracle = diagnosis.oracle();
        let seen = rehearse(&mut diagnosis, oracle, &device);
        assert!(!seen.failed && seen.traces.concat().len() <= 300 && diagnosis.caveat().is_none(), "case {case}");
        assert!(diagnosis.suspects.iter().any(|suspect| suspect.fault == fault), "case {case}");
        (diagnosed, findings) = (diagnosed + 1, findings + diagnosis.findings().len());
    }
    assert!(diagnosed > 40 && findings * 2 < diagnosed * 3, "{findings} findings in {diagnosed} diagnoses");
}

#[test]
fn a_device_with_no_reset_is_diagnosed_from_where_it_failed() {
    let rows = [("a", "go", "1", "b"), ("b", "go", "2", "c"), ("c", "go", "3", "a")];
    let spec = Arc::new(Machine::from_rows("ring", rows));
    let failed = Failed { before: vec![(InputId(0), OutputId(0))], input: InputId(0), output: "oops".into() };
    let mut diagnosis = Diagnosis::new(spec, Seen::Run { from: &[StateId(0), StateId(2)], failed: &failed }, 20);
    let oracle = diagnosis.oracle();
    let seen = rehearse(&mut diagnosis, oracle, &Machine::from_rows("device", [rows[0], ("b", "go", "oops", "a")]));
    assert_eq!(seen.traces.len(), 1);
    let finding =
        Finding { fault: "in `b`, `go` answers `oops`, not `2`, and leads to `a`, not `c`".into(), origin: None };
    assert_eq!(diagnosis.findings(), [finding]);
}
