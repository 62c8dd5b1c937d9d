use std::collections::HashSet;

use super::*;
use crate::format::yaml;
use crate::model::extended::Extended;
use crate::model::random::{self, Shape};
use crate::model::{Paths, Spec, Successor};
use crate::source::Source;
use crate::strategy::rehearse;

fn read(text: &str) -> Spec {
    yaml::read(&Source::new("walk.yaml", text)).unwrap()
}

fn options(seed: u64, steps: Option<u64>, reset: bool) -> Options {
    Options { seed, steps, reset_cost: reset.then_some(1) }
}

#[derive(Default)]
struct Walked {
    steps: u64,
    longest_test: u64,
    failures: u32,
    guarantee: Guarantee,
}

/// Walks `spec` against a device that takes the first move that `device` offers.
/// Only a walk of a set length goes on after a failure.
fn walk(spec: &Spec, device: &Spec, options: Options) -> Walked {
    let (spec, device) = (spec.behaviour(), device.behaviour());
    let (mut walk, mut oracle) = (strategy(spec.clone(), options).unwrap(), Oracle::new(spec.clone()));
    let (mut state, mut length, mut walked) = (device.initial_configs().remove(0), 0, Walked::default());
    loop {
        match walk.next(&oracle) {
            Action::Send(input) => {
                assert_eq!(oracle.defines(input), Ok(true));
                let (sent, mut taken) = (device.find_input(&spec.input_name(input)).unwrap(), None);
                let mut take = |next: Successor| {
                    taken.get_or_insert_with(|| (next.output.to_owned(), Config::from_slice(next.target)));
                };
                device.successors(&state, sent, &mut take).unwrap();
                let (output, target) = taken.unwrap();
                (state, length, walked.steps) = (target, length + 1, walked.steps + 1);
                walked.longest_test = walked.longest_test.max(length);
                match oracle.step(input, &output).unwrap() {
                    Some(output) => walk.observe(output),
                    None => {
                        walked.failures += 1;
                        if options.steps.is_none() || !walk.recover() {
                            return walked;
                        }
                    }
                }
            }
            Action::Reset => {
                assert!(options.reset_cost.is_some());
                oracle.reset();
                (state, length) = (device.initial_configs().remove(0), 0);
            }
            _ => return Walked { guarantee: walk.guarantee(), ..walked },
        }
    }
}

const COUNTER: &str = "
initial: idle
variables: {count: {initial: 0}, noise: {initial: 0}}
transitions:
  - {from: idle, input: arm, output: ok, to: armed}
  - {from: armed, input: arm, output: ok}
  - {from: idle, input: tick, output: ok}
  - {from: armed, input: tick, update: {count: count + 1}, output: ok, to: idle}
  - {input: clear, update: {count: 0}, output: ok}
  - {input: shake, update: {noise: noise + 1}, output: ok}
  - {from: idle, input: ask, cases: [{guard: count == 1000, output: prize}, {output: nothing}]}
";

#[test]
fn it_finds_an_off_by_one_a_thousand_steps_deep() {
    let spec = read(COUNTER);
    for seed in 0..2 {
        let options = options(seed, None, seed % 2 == 0);
        let sound = walk(&spec, &spec, options);
        assert_eq!((sound.failures, sound.guarantee.max_states), (0, None));
        assert!(sound.guarantee.claim.unwrap().ends_with("8 of 8 transitions, 3 of 3 boundary values."));
        for wrong in ["== 999", "== 1001", ">= 1000", "in [999, 1000]"] {
            let device = read(&COUNTER.replace("count == 1000", &format!("\"count {wrong}\"")));
            assert!(walk(&spec, &device, options).failures > 0, "{wrong}");
        }
    }
}

#[test]
fn it_finds_the_arguments_that_a_guard_needs() {
    let bank = "
initial: open
variables: {balance: {initial: 0}}
inputs: {deposit: {amount: {range: [1, 1000000]}}, pin: {a: {range: [0, 9999]}, b: {range: [0, 9999]}}}
transitions:
  - {input: deposit, cases: [{guard: amount <= 54321, update: {balance: balance + amount}, output: ok}, {output: no}]}
  - {input: pin, cases: [{guard: a == 4711 && b == a + 8, output: ok}, {output: no}]}
  - {input: ask, cases: [{guard: balance == 777777, output: lucky}, {output: no}]}
";
    let spec = read(bank);
    for (right, wrong) in [("<= 54321", "< 54321"), ("a + 8", "a + 9"), ("== 777777", "== 777778")] {
        assert!(walk(&spec, &read(&bank.replace(right, wrong)), options(1, None, true)).failures > 0, "{wrong}");
    }
}

#[test]
fn it_says_what_it_could_not_reach() {
    let spec = read(&COUNTER.replace("count == 1000", "count < 0"));
    let Guarantee { claim, notes, .. } = walk(&spec, &spec, options(0, None, true)).guarantee;
    assert!(claim.unwrap().contains("7 of 8 transitions"));
    assert!(notes[0].ends_with("line 11."), "{notes:?}");
}

#[test]
fn it_tries_every_reachable_cell_of_a_table_and_stops() {
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let shape = Shape { holes: 0.2, ..Shape::new(rng.usize(2..40), rng.usize(1..5), 2) };
        let spec = Arc::new(random::machine(&mut rng, shape));
        let mut walk = strategy(spec.clone(), options(seed, None, seed % 2 == 0)).unwrap();
        let mut tried = HashSet::new();
        for trace in rehearse(&mut *walk, Oracle::new(spec.clone()), &spec).traces {
            trace.iter().fold(spec.initial()[0], |state, &(input, _)| {
                tried.insert((state, input));
                spec.step(state, input).unwrap().target
            });
        }
        assert_eq!(Paths::from(&spec, spec.initial()).reached().len(), spec.states().len());
        assert_eq!(tried.len(), spec.transition_count());
        assert!(walk.guarantee().claim.unwrap().contains(&count(tried.len(), "pair")));
    }
}

#[test]
fn it_ends_and_sends_only_defined_inputs_whatever_the_device_chooses() {
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let shape = Shape { holes: 0.15, choice: 0.4, observable: seed % 3 == 0, ..Shape::new(rng.usize(2..12), 3, 2) };
        let spec = Arc::new(random::machine(&mut rng, shape));
        let mut walk = strategy(spec.clone(), options(seed, None, seed % 2 == 0)).unwrap();
        let rehearsal = rehearse(&mut *walk, Oracle::new(spec.clone()), &random::implementation(&mut rng, &spec));
        assert!(!rehearsal.failed && rehearsal.size() < 100_000, "{seed}: {}", rehearsal.size());
    }
}

#[test]
fn without_a_reset_it_takes_a_one_way_move_last() {
    let rows = [("a", "x", "0", "b"), ("b", "x", "0", "c"), ("c", "x", "1", "a"), ("a", "die", "0", "z")];
    let spec = Spec::from(Machine::from_rows("trap", rows));
    for seed in 0..10 {
        assert!(walk(&spec, &spec, options(seed, None, false)).guarantee.claim.unwrap().contains("4 pairs"));
    }
}

#[test]
fn a_set_length_is_kept_in_short_tests_and_past_a_failure() {
    let text = include_str!("../../../specs/chat.yaml");
    let walked = walk(&read(text), &read(&text.replace("is out", "is gone")), options(3, Some(20_000), true));
    assert_eq!((walked.steps, walked.failures), (20_000, 6), "each of six ways to kick someone fails once");
    assert!(walked.longest_test < 300, "{}", walked.longest_test);
}

/// Whether `device`, keeping exact time, answers `test` as `spec` says.
fn keeps_to(spec: &Machine, device: &Spec, test: &[InputId]) -> bool {
    let device = device.behaviour().downcast::<Extended>().unwrap();
    let (mut expected, mut state) = (spec.initial()[0], device.initial_configs().remove(0));
    test.iter().all(|&input| {
        let (name, mut heard) = (spec.inputs().name(input), Vec::new());
        if let Some(&(_, mut left)) = spec.timing().unwrap().waits.iter().find(|(wait, _)| wait == name) {
            while let Some(due) = device.next_timeout(&state).filter(|&due| due <= left) {
                let (output, next) = device.time_out(&state).unwrap().remove(0);
                heard.extend(Some(output).filter(|output| !output.is_empty()));
                (state, left) = (next, left - due);
            }
            device.pass_time(&mut state, left);
        } else {
            let (before, input) = (state.clone(), device.find_input(name).unwrap());
            let mut take = |next: Successor| (heard, state) = (vec![next.output.to_owned()], next.target.into());
            device.successors(&before, input, &mut take).unwrap();
        }
        let allowed = spec.step(expected, input).unwrap();
        expected = allowed.target;
        spec.outputs().name(allowed.output).replace("quiet", "") == heard.join("; ")
    })
}

#[test]
fn a_few_waits_expose_early_late_missing_restarted_and_uncancelled_timeouts() {
    let text = format!("{}  - {{input: logout, output: ok, to: out}}\n", include_str!("../../../specs/session.yaml"));
    let spec = read(&text);
    let machine = spec.machine().unwrap();
    let tests = deadlines::tests(machine).unwrap();
    let waits = tests.iter().flatten().filter(|&&input| machine.inputs().name(input).starts_with("wait")).count();
    assert!(waits < 100, "{waits}");
    let lingering = "logout, output: ok, to: left}\n  - {from: left, after: 1s, output: hurry, to: out}
  - {from: left, input: read, output: denied}\n  - {from: left, input: login, output: welcome, to: in}";
    for (right, wrong, passes) in [
        ("after: 1s", "after: 850ms", true),
        ("after: 2s", "after: 2150ms", true),
        ("after: 1s", "after: 750ms", false),
        ("after: 1s", "after: 1250ms", false),
        ("after: 2s", "after: 1750ms", false),
        ("after: 2s", "after: 2250ms", false),
        ("2s, to: out", "2s", false),
        ("output: data", "output: data, to: in", false),
        ("[out, in], input: login,", "in, input: login, output: welcome}\n  - {from: out, input: login,", false),
        ("logout, output: ok, to: out}", lingering, false),
    ] {
        let device = read(&text.replace(right, wrong));
        assert_eq!(tests.iter().all(|test| keeps_to(machine, &device, test)), passes, "{wrong}");
    }
}
