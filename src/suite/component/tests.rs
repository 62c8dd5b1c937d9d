//! Component suites against every small component, and against mutants of larger ones.

use fastrand::Rng;

use super::*;
use crate::model::compare::{self, DEFAULT_LIMIT};
use crate::model::network::random::{Topology, layout, tangled};
use crate::model::network::{Component, Layout, Step};
use crate::model::{Behaviour, Builder, OriginId, OutputId, StateId, Transition, random};
use crate::strategy::{Oracle, list_tests};

struct Case {
    layout: Layout,
    context: Context,
    tests: Vec<Vec<InputId>>,
    earned: Guarantee,
}

impl Case {
    /// The suite for `c1`, unless the network has races.
    fn new(layout: Layout, bound: Bound) -> Option<Self> {
        let spec = Spec::new(Network::new(layout.clone()).unwrap());
        let whole = spec.machine().unwrap().clone();
        if !whole.is_deterministic() {
            return None;
        }
        let mut planned = strategy(&spec, "c1", bound, 1).unwrap();
        let tests = list_tests(&mut *planned, Oracle::new(whole)).map(Result::unwrap).collect();
        Some(Self { layout, context: Context::new(&spec, "c1").unwrap(), tests, earned: planned.guarantee() })
    }

    fn passes(&self, cells: &[(OutputId, usize)]) -> bool {
        let (context, start) = (&self.context, self.context.whole().initial()[0]);
        self.tests.iter().all(|test| {
            let end = test.iter().try_fold((start, (context.parts(start).0, 0)), |(right, faulty), &input| {
                let (expected, (output, next)) =
                    (context.whole().step(right, input)?, react(context, cells, faulty, input)?);
                (output == expected.output).then_some((expected.target, next))
            });
            end.is_some()
        })
    }

    fn around(&self, component: Machine) -> Machine {
        Network::new(self.layout.replacing(1, component)).unwrap().tabulate(100_000).unwrap()
    }

    fn conforms(&self, device: &Machine) -> bool {
        compare::reduction(device, self.context.whole(), DEFAULT_LIMIT).unwrap().is_none()
    }

    fn is_passed_by(&self, device: &Machine) -> bool {
        let answers = |machine: &Machine, test: &[InputId]| {
            let steps = test.iter().scan(machine.initial()[0], |state, &input| {
                let next = machine.step(*state, input)?;
                *state = next.target;
                Some(machine.outputs().name(next.output).to_owned())
            });
            steps.collect::<Vec<_>>()
        };
        self.tests.iter().all(|test| answers(device, test) == answers(self.context.whole(), test))
    }
}

fn machine_of(like: &Machine, cells: &[(OutputId, usize)]) -> Machine {
    let mut builder = Builder::like(like);
    (0..cells.len() / 2).for_each(|_| _ = builder.add_state("s"));
    for (cell, &(output, target)) in cells.iter().enumerate() {
        let (source, input, target) = (StateId::new(cell / 2), InputId::new(cell % 2), StateId::new(target));
        builder.transitions.push(Transition { source, input, output, target, origin: OriginId::NONE });
    }
    builder.build()
}

#[test]
fn every_component_of_three_states_fails_or_conforms() {
    let (mut rng, mut survivors, mut exposed) = (Rng::with_seed(1), 0, 0);
    for round in 0..42 {
        let (outer, inner) = (rng.usize(1..=4), rng.usize(2..=3));
        let Some(case) = Case::new(tangled::any(&mut rng, round, outer, inner), Bound::MaxStates(3)) else { continue };
        let mut passing = Vec::new();
        for code in 0..6usize.pow(6) {
            let cells = [1, 6, 36, 216, 1296, 7776].map(|unit| (OutputId::new(code / unit % 2), code / unit % 6 / 2));
            let is_registered = cells.chunks(2).all(|row| row[0].0 == row[1].0);
            if case.context.width() > 2 && !is_registered {
                continue;
            }
            if case.passes(&cells) { passing.push(cells) } else { exposed += 1 }
        }
        // With queues, another order of delivery may break a network that the assumed order does not.
        let has_queues = case.layout.name == "queued";
        for cells in passing {
            survivors += 1;
            assert!(conforms_in_context(&case.context, &cells), "round {round}: {cells:?} passes");
            if !has_queues && rng.u32(..survivors.min(200)) == 0 {
                assert!(case.conforms(&case.around(machine_of(case.context.component(), &cells))));
            }
        }
    }
    assert!(survivors > 1000 && exposed > 500_000);
}

/// Whether the context's table, with this component inside, answers every word rightly.
fn conforms_in_context(context: &Context, cells: &[(OutputId, usize)]) -> bool {
    let start = context.whole().initial()[0];
    let (mut seen, mut todo) = (rustc_hash::FxHashSet::default(), vec![(context.parts(start).0, 0, start)]);
    while let Some((rest, state, right)) = todo.pop() {
        for expected in context.whole().transitions_from(right) {
            match react(context, cells, (rest, state), expected.input) {
                Some((output, (rest, state))) if output == expected.output => {
                    todo.extend(Some((rest, state, expected.target)).filter(|&next| seen.insert(next)));
                }
                _ => return false,
            }
        }
    }
    true
}

/// One step of the context's table, with a component that is given by its output and target in each cell.
fn react(
    context: &Context,
    cells: &[(OutputId, usize)],
    (rest, mut state): (u32, usize),
    input: InputId,
) -> Option<(OutputId, (u32, usize))> {
    let mut step = context.enter(rest, input);
    for _ in 0..200 {
        let Step::Ask(question) = step else { break };
        let asked = context.asked(question);
        let (output, target) = cells[state * 2 + asked.index() % 2];
        state = if context.is_peek(asked) { state } else { target };
        step = context.answered(question, context.answer_of(asked, output));
    }
    if let Step::Done { output, rest } = step { Some((output, (rest, state))) } else { None }
}

#[test]
fn mutants_with_an_extra_state_fail_or_conform() {
    let (mut rng, mut exposed) = (Rng::with_seed(2), 0);
    for round in 0..3 {
        let (topology, sizes) =
            [(Topology::Series, &[3, 6, 3][..]), (Topology::Layers, &[5, 8]), (Topology::Star, &[5, 6, 2])][round % 3];
        let case = Case::new(layout(&mut rng, topology, sizes, 3), Bound::Extra(1)).unwrap();
        // Where the bound is lower than the component's size, the promise is of single faults.
        let extra = usize::from(!case.earned.notes.iter().any(|note| note.contains("needs fewer")));
        for _ in 0..150 {
            let device = case.around(random::mutant(&mut rng, &case.context.component().minimized(), extra));
            let conforms = case.conforms(&device);
            assert_eq!(case.is_passed_by(&device), conforms, "round {round}");
            exposed += usize::from(!conforms);
        }
    }
    assert!(exposed > 200);
}

fn pair(outer: &[(&str, &str, &str, &str)], inner: &[(&str, &str, &str, &str)]) -> Layout {
    let component = |name, rows: &[_]| Component::new(name, Machine::from_rows(name, rows.iter().copied()));
    Layout::new("pair", Mode::Asynchronous { queue: None }, vec![component("c0", outer), component("c1", inner)])
}

#[test]
fn the_notes_name_what_the_context_hides() {
    let outer = [
        ("s", "a", "u", "s"),
        ("s", "p", "x", "s"),
        ("s", "q", "x", "s"),
        ("s", "r", "y", "s"),
        ("idle", "a", "v", "s"),
    ];
    let inner =
        [("one", "u", "p", "two"), ("two", "u", "r", "one"), ("one", "v", "q", "one"), ("two", "v", "q", "two")];
    let notes = Case::new(pair(&outer, &inner), Bound::Extra(0)).unwrap().earned.notes;
    assert_eq!(
        notes,
        [
            "The context never uses 2 transitions of `c1`: `one -v/q-> one`, `two -v/q-> two`.",
            "The context hides a wrong output in 1 transition of `c1`: `one -u/p-> two`."
        ]
    );
}

#[test]
fn a_test_goes_on_until_a_livelock_would_show() {
    let outer = [
        ("s", "a", "u", "s"),
        ("s", "p", "quiet", "s"),
        ("s", "q", "u", "s"),
        ("s", "b", "x", "s"),
        ("idle", "a", "v", "s"),
    ];
    let case = Case::new(pair(&outer, &[("one", "u", "p", "one"), ("one", "v", "q", "one")]), Bound::Extra(0)).unwrap();
    let inputs = case.context.whole().inputs();
    assert_eq!(case.tests, [["a", "b"].map(|name| inputs.find(name).unwrap())]);
    assert!(case.earned.assumptions.iter().any(|assumption| assumption.contains("livelock")));
    assert_eq!(case.earned.max_states, None);
}

#[test]
fn a_livelock_after_an_answer_shows_too() {
    let outer = [("s", "a", "x & u", "s"), ("s", "p", "quiet", "s"), ("s", "q", "u", "s"), ("idle", "a", "v", "s")];
    let inner = [("one", "u", "p", "one"), ("one", "v", "q", "one")];
    assert_eq!(Case::new(pair(&outer, &inner), Bound::Extra(0)).unwrap().tests, [[InputId(0); 2]]);
}
