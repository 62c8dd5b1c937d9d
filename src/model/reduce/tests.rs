use fastrand::Rng;

use super::*;
use crate::model::circuit::{Cube, CubeTable, Row};
use crate::model::compare::{equivalence, reduction};
use crate::model::network::random::tangled;
use crate::model::network::{Context, Network};
use crate::model::random::{self, Shape};
use crate::model::{Behaviour, Names, OutputId, Spec};

fn conforms(system: &Machine, spec: &Machine) -> bool {
    reduction(system, spec, DEFAULT_LIMIT) == Ok(None)
}

/// Every complete deterministic machine of this many states over the alphabets of `like`.
fn all_machines(like: &Machine, states: usize) -> impl Iterator<Item = Machine> {
    let (width, outputs) = (like.inputs().len(), like.outputs().len());
    let moves = outputs * states;
    (0..moves.pow((states * width) as u32)).map(move |code| {
        let at = |cell: usize| code / moves.pow(cell as u32) % moves;
        let next =
            |cell| Some(Move { output: OutputId::new(at(cell) % outputs), target: StateId::new(at(cell) / outputs) });
        machine_of(like, &(0..states).map(|state| (state * width..(state + 1) * width).map(next).collect()).collect())
    })
}

#[test]
fn the_result_conforms_and_no_smaller_machine_does() {
    let (mut rng, mut checked) = (Rng::with_seed(1), 0);
    for round in 0..400 {
        let shape = Shape { choice: 0.3, holes: 0.5, observable: round % 3 > 0, ..Shape::new(rng.usize(2..=7), 2, 2) };
        let spec = random::machine(&mut rng, shape);
        let Reduced { machine, is_smallest } = reduce(&spec).unwrap();
        assert!(is_smallest && machine.is_deterministic() && conforms(&machine, &spec), "round {round}");
        let observable = spec.observable(DEFAULT_LIMIT).unwrap();
        assert!(conforms(&machine_of(&observable, &greedy::merge(&observable)), &spec), "round {round}");
        if let fewer @ 1..=2 = machine.states().len() - 1 {
            assert!(!all_machines(&spec, fewer).any(|smaller| conforms(&smaller, &spec)), "round {round}");
            checked += 1;
        }
    }
    assert!(checked > 100);
}

#[test]
fn a_table_with_open_bits_gets_as_small_as_its_expansion() {
    let (mut rng, mut shrunk) = (Rng::with_seed(2), 0);
    for _ in 0..150 {
        let mut states = Names::default();
        let ids: Vec<StateId> = (0..6).map(|state| states.intern(&format!("q{state}"))).collect();
        let mut rows = Vec::new();
        for (&source, input) in ids.iter().flat_map(|id| ["0-", "10", "11"].map(|input| (id, input))) {
            let output: String = (0..2).map(|_| rng.choice(['0', '1', '-', '-']).unwrap()).collect();
            let [input, output] = [input, &output].map(|text| Cube::parse(text, 2).unwrap());
            let row =
                Row { input, source: Some(source), target: rng.choice(ids.clone()), output, origin: OriginId::NONE };
            rows.extend((rng.u8(..5) > 0).then_some(row));
        }
        let table = CubeTable::new("table", (2, 2), (states, ids[0]), rows, Vec::new()).unwrap();
        let Reduced { machine: small, is_smallest } = reduce_table(&table).unwrap();
        let count = small.states().len();
        let [small, spec] = [small, table].map(|table| Spec::new(table).exact_machine().unwrap());
        assert!(is_smallest && conforms(&small, &spec));
        assert_eq!(count, reduce(&spec).unwrap().machine.states().len());
        shrunk += usize::from(count < spec.minimized().states().len());
    }
    assert!(shrunk > 50);
}

#[test]
fn a_replacement_leaves_the_network_as_it_was_and_no_smaller_one_does() {
    let (mut rng, mut shrunk, mut checked) = (Rng::with_seed(3), 0, 0);
    for round in 0..150 {
        let layout = tangled::any(&mut rng, round, 2, 5);
        let spec = Spec::new(Network::new(layout.clone()).unwrap());
        let Ok(context) = Context::new(&spec, "c1") else { continue };
        let around = |machine: Machine| Network::new(layout.replacing(1, machine)).unwrap().tabulate(10_000).unwrap();
        let Replacement { machine, is_smallest, permissible, .. } =
            replace(spec.behaviour().downcast().unwrap(), &context);
        let (states, whole, replaced) = (machine.states().len(), context.whole(), around(machine));
        assert!(conforms(&replaced, whole), "round {round}");
        assert!(!whole.is_complete() || equivalence(&replaced, whole, DEFAULT_LIMIT) == Ok(None), "round {round}");
        shrunk += usize::from(states < context.component().minimized().states().len());
        if is_smallest && (2..=3).contains(&states) {
            assert!(!all_machines(context.component(), states - 1).any(|smaller| conforms(&around(smaller), whole)));
            checked += 1;
        }
        // Without feedback there is no livelock, and a machine fits exactly if it is permissible.
        if let Some(permissible) = permissible.filter(|_| layout.name == "random" && round < 40) {
            for small in all_machines(context.component(), 2) {
                assert_eq!(conforms(&small, &permissible), conforms(&around(small.clone()), whole), "round {round}");
            }
        }
    }
    assert!(shrunk > 30 && checked > 10, "{shrunk} {checked}");
}
