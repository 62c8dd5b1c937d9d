use std::collections::BTreeSet;

use fastrand::Rng;

use super::*;
use crate::model::circuit::tests::{random_netlist, slow_start, slow_step};
use crate::model::circuit::{Function, Logic, Wiring};
use crate::strategy::{Oracle, list_tests};

fn exposes(circuit: &Netlist, fault: Fault, word: &[InputId]) -> bool {
    let (mut sound, mut faulty) = (slow_start(circuit), slow_start(circuit));
    word.iter().any(|&input| {
        let (right, given);
        [right, sound] = slow_step(circuit, &sound, input, None);
        [given, faulty] = slow_step(circuit, &faulty, input, Some((fault.line, fault.value)));
        right != given
    })
}

fn is_detectable(circuit: &Netlist, fault: Fault) -> bool {
    let (mut seen, mut open) = (BTreeSet::new(), vec![(slow_start(circuit), slow_start(circuit))]);
    while let Some((sound, faulty)) = open.pop() {
        for input in (0..circuit.input_count()).map(InputId::new) {
            let [right, sound] = slow_step(circuit, &sound, input, None);
            let [given, faulty] = slow_step(circuit, &faulty, input, Some((fault.line, fault.value)));
            if right != given {
                return true;
            }
            open.extend(seen.insert((sound.clone(), faulty.clone())).then_some((sound, faulty)));
        }
    }
    false
}

fn generated(netlist: &Netlist) -> (Vec<Word>, Guarantee) {
    let spec = Arc::new(netlist.clone());
    let mut strategy = strategy(spec.clone()).unwrap();
    let tests = list_tests(&mut *strategy, Oracle::new(spec)).collect::<Result<_, _>>().unwrap();
    (tests, strategy.guarantee())
}

#[test]
fn coverage_and_suites_agree_with_brute_force() {
    let mut rng = Rng::with_seed(1);
    for round in 0..40 {
        let netlist = random_netlist(&mut rng, 1 + round % 3, round % 5, 14, 3);
        let circuit = netlist.with_branches();
        let word: Word = (0..4).map(|_| InputId::new(rng.usize(..netlist.input_count()))).collect();
        let (detectable, undetectable): (Vec<_>, Vec<_>) =
            Fault::all(&circuit).into_iter().partition(|&fault| is_detectable(&circuit, fault));
        let missed = detectable.iter().filter(|&&fault| !exposes(&circuit, fault, &word));

        let scored = coverage(&netlist, std::slice::from_ref(&word));
        assert_eq!(scored.missed, missed.map(|fault| fault.name(&circuit)).collect::<Vec<_>>());
        assert_eq!(scored.undetectable, undetectable.iter().map(|fault| fault.name(&circuit)).collect::<Vec<_>>());
        assert_eq!((scored.exposed + scored.missed.len(), scored.undecided.len()), (detectable.len(), 0));

        let (tests, guarantee) = generated(&netlist);
        assert!(detectable.iter().all(|&fault| tests.iter().any(|test| exposes(&circuit, fault, test))));
        assert!(guarantee.claim.is_some() && guarantee.max_states.is_none());
    }
}

/// An AND of 12 inputs behind a flip-flop: one vector in 4,096 exposes its faults.
fn needle() -> Netlist {
    let names: Vec<String> = (0..12).map(|bit| format!("i{bit}")).collect();
    let mut wiring = Wiring::default();
    names.iter().for_each(|name| wiring.input(name));
    wiring.gate("all", Logic { function: Function::And, inverted: false }, names.iter().map(String::as_str).collect());
    wiring.flip_flop("held", "all", false);
    wiring.output("held");
    wiring.build("needle").unwrap()
}

#[test]
fn a_fault_that_samples_miss_is_still_exposed() {
    let scored = coverage(&needle(), &generated(&needle()).0);
    assert_eq!((scored.faults, scored.exposed), (28, 28));
}

#[test]
fn a_search_that_gives_up_calls_nothing_undetectable() {
    let found = Witnesses::within(&needle(), &Fault::all(&needle()), 10_000);
    assert!(found.undetectable.is_empty() && !found.undecided.is_empty());
}
