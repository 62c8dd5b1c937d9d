use std::collections::BTreeSet;

use fastrand::Rng;

use super::*;
use crate::model::minimize::Classes;
use crate::model::{Behaviour, Names, OriginId, StateId};

fn pattern(rng: &mut Rng, bits: usize, open: f64) -> Cube {
    let text: String = (0..bits).map(|_| if rng.f64() < open { '-' } else { rng.digit(2) }).collect();
    Cube::parse(&text, bits).unwrap()
}

/// Few rows and outputs, so that states are often equivalent or nearly so.
fn random_table(rng: &mut Rng, input_bits: usize, open_outputs: f64) -> CubeTable {
    let mut states = Names::<StateId>::default();
    let ids: Vec<_> = (0..rng.usize(1..6)).map(|state| states.intern(&format!("s{state}"))).collect();
    let mut rows = Vec::new();
    for &source in &ids {
        let parts = match rng.bool() {
            true => Cube::partition(&[(pattern(rng, input_bits, 0.4), 0)], &mut 1000)
                .unwrap()
                .iter()
                .map(|p| p.cube)
                .collect(),
            false => vec![pattern(rng, input_bits, 0.7), pattern(rng, input_bits, 0.9)],
        };
        for input in parts {
            let output = if rng.u8(..8) == 0 { pattern(rng, 2, open_outputs) } else { Cube::parse("00", 2).unwrap() };
            rows.push(Row {
                input,
                source: Some(source),
                target: rng.choice(&ids).copied(),
                output,
                origin: OriginId::NONE,
            });
        }
    }
    CubeTable::new("random", (input_bits, 2), (states, ids[0]), rows, Vec::new()).unwrap()
}

/// The answers that `behaviour` accepts, each with the state that follows.
fn accepted(behaviour: &dyn Behaviour, state: StateId, input: &str) -> BTreeSet<(&'static str, i64)> {
    let mut accepted = BTreeSet::new();
    let mut visit = |next: crate::model::Successor| {
        let answers = ["00", "01", "10", "11", "0", "0x", "--0"].into_iter();
        accepted.extend(answers.filter(|seen| behaviour.matches(next.output, seen)).map(|seen| (seen, next.target[0])));
    };
    behaviour.successors(&Machine::config_of(state), behaviour.find_input(input).unwrap(), &mut visit).unwrap();
    accepted
}

#[test]
fn a_table_accepts_just_what_its_cubes_do_and_its_outputs_are_disjoint() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..300 {
        let cubes = random_table(&mut rng, 3, 0.5);
        for table in [cubes.tabulate(usize::MAX).unwrap(), cubes.expanded().unwrap()] {
            for state in table.states().ids() {
                for input in table.inputs().iter() {
                    assert_eq!(accepted(&table, state, input), accepted(&cubes, state, input));
                }
            }
            for seen in ["00", "01", "10", "11"] {
                assert!(table.outputs().iter().filter(|output| cubes.matches(output, seen)).count() <= 1);
            }
            assert!(table.signature().caveats.is_empty());
        }
    }
}

#[test]
fn representative_vectors_keep_the_facts_of_the_whole_table() {
    let mut rng = Rng::with_seed(2);
    for round in 0..300 {
        let cubes = random_table(&mut rng, 9, if round % 3 == 0 { 0.4 } else { 0.0 });
        let (some, all) = (cubes.tabulate(usize::MAX).unwrap(), cubes.expanded().unwrap());
        assert!(some.inputs().len() < 100 && some.signature().caveats[0].contains("of the 512 input vectors"));
        let facts = |machine: &Machine| {
            let classes = Classes::of(machine);
            let classes: Vec<_> = machine.states().ids().map(|state| classes.containing(state)).collect();
            let arcs: BTreeSet<_> = machine.transitions().map(|t| (t.source, t.target)).collect();
            (classes, arcs, machine.is_complete(), machine.is_observable())
        };
        assert_eq!(facts(&some), facts(&all));
        if !cubes.leaves_outputs_open() {
            assert_eq!(some.is_deterministic(), all.is_deterministic());
            assert_eq!(cubes.transition_count(), all.transition_count() as u64);
        }
        let minimal = cubes.minimized().unwrap().expanded().unwrap();
        assert_eq!(minimal.states().len(), all.minimized().states().len());
        assert_eq!(minimal.transition_count(), all.minimized().transition_count());
    }
}

pub(crate) fn random_netlist(rng: &mut Rng, inputs: usize, flip_flops: usize, gates: usize, outputs: usize) -> Netlist {
    let names: Vec<String> = (0..inputs + flip_flops + gates).map(|line| format!("n{line}")).collect();
    let mut wiring = Wiring::default();
    names[..inputs].iter().for_each(|name| wiring.input(name));
    for name in &names[inputs..inputs + flip_flops] {
        wiring.flip_flop(name, rng.choice(&names).unwrap(), rng.bool());
    }
    // Last first, so that they need sorting.
    for line in (inputs + flip_flops..names.len()).rev() {
        let operands: Vec<&str> = (0..rng.usize(1..4)).map(|_| names[rng.usize(..line)].as_str()).collect();
        let mut product = || (0..rng.usize(..=operands.len())).map(|at| (at, rng.bool())).collect();
        let functions = [Function::Cover(vec![product(), product()]), Function::And, Function::Or, Function::Xor];
        wiring.gate(&names[line], Logic { function: rng.choice(functions).unwrap(), inverted: rng.bool() }, operands);
    }
    (0..outputs).for_each(|_| wiring.output(rng.choice(&names).unwrap()));
    wiring.build("random").unwrap()
}

/// One step, a bit at a time, with one line perhaps stuck. Returns the outputs and the next state.
pub(crate) fn slow_step(
    netlist: &Netlist,
    state: &[bool],
    input: InputId,
    stuck: Option<(usize, bool)>,
) -> [Vec<bool>; 2] {
    let held = |line, value| stuck.filter(|&(at, _)| at == line).map_or(value, |(_, value)| value);
    let given =
        netlist.input_name(input).chars().map(|bit| bit == '1').chain(state.iter().copied()).collect::<Vec<_>>();
    let mut values: Vec<bool> = given.into_iter().enumerate().map(|(line, value)| held(line, value)).collect();
    for gate in &netlist.gates {
        let operands: Vec<bool> = gate.operands.iter().map(|&line| values[line as usize]).collect();
        let ones = operands.iter().filter(|&&value| value).count();
        let value = match &gate.logic.function {
            Function::And => ones == operands.len(),
            Function::Or => ones > 0,
            Function::Xor => ones % 2 == 1,
            Function::Cover(rows) => rows.iter().any(|row| row.iter().all(|&(at, wanted)| operands[at] == wanted)),
        };
        values.push(held(values.len(), value != gate.logic.inverted));
    }
    let next = netlist.flip_flops.iter().map(|flip_flop| values[flip_flop.next as usize]).collect();
    [netlist.outputs.iter().map(|&line| values[line as usize]).collect(), next]
}

pub(crate) fn slow_start(netlist: &Netlist) -> Vec<bool> {
    netlist.flip_flops.iter().map(|flip_flop| flip_flop.initial).collect()
}

#[test]
fn a_netlist_its_branched_form_and_its_table_answer_like_a_slow_simulation() {
    let mut rng = Rng::with_seed(3);
    for round in 0..120 {
        let [inputs, flip_flops, gates, outputs] =
            [[1, 0, 5, 1], [3, 5, 30, 3], [7, 3, 20, 70], [32, 130, 99, 9]][round % 4];
        let netlist = random_netlist(&mut rng, inputs, flip_flops, gates, outputs);
        let mut forms: Vec<Arc<dyn Behaviour>> = vec![Arc::new(netlist.clone()), Arc::new(netlist.with_branches())];
        match netlist.tabulate(1000) {
            Ok(table) => forms.push(Arc::new(table)),
            Err(error) => assert_eq!(inputs, 32, "{error}"),
        }
        let mut configs: Vec<_> = forms.iter().map(|form| form.initial_configs().remove(0)).collect();
        let mut state = slow_start(&netlist);
        for _ in 0..40 {
            let input = InputId::new(rng.usize(..1 << inputs));
            let [output, next] = slow_step(&netlist, &state, input, None);
            let output: String = output.iter().map(|&bit| if bit { '1' } else { '0' }).collect();
            for (form, config) in forms.iter().zip(&mut configs) {
                assert_eq!(form.find_input(&netlist.input_name(input)), Some(input));
                let mut answers = Vec::new();
                form.successors(&config.clone(), input, &mut |step| {
                    answers.push(step.output.to_owned());
                    *config = step.target.into();
                })
                .unwrap();
                assert_eq!(answers, std::slice::from_ref(&output));
            }
            state = next;
        }
    }
}
