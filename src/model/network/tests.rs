//! Composition against direct simulation by name.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::random::{self, Topology, tangled};
use super::*;
use crate::model::{Builder, unfold};

/// Outputs, each with the states that follow it. `None` if the network can break.
type Reactions = Option<BTreeSet<(String, Vec<StateId>)>>;

fn moves<'a>(machine: &'a Machine, state: StateId, input: &str) -> Vec<(&'a str, StateId)> {
    let moves = machine.inputs().find(input).map_or(&[][..], |input| machine.moves(state, input));
    moves.iter().map(|next| (machine.outputs().name(next.output), next.target)).collect()
}

/// Components' states, and the messages that wait for each.
type Situation = (Vec<StateId>, Vec<Vec<String>>);

fn deliver(layout: &Layout, history: &mut Vec<Situation>, now: Situation, said: Vec<&str>) -> Reactions {
    let Mode::Asynchronous { queue } = layout.mode else { unreachable!() };
    if history.contains(&now) || now.1.iter().any(|waiting| waiting.len() > queue.unwrap_or(1)) {
        return None;
    } else if now.1.iter().all(Vec::is_empty) {
        return Some([(if said.is_empty() { QUIET.to_owned() } else { said.join(" & ") }, now.0)].into());
    }
    history.push(now.clone());
    let mut reactions = BTreeSet::new();
    for (index, component) in layout.components.iter().enumerate().filter(|(index, _)| !now.1[*index].is_empty()) {
        let possible = moves(&component.machine, now.0[index], &now.1[index][0]);
        possible.first()?;
        for (output, target) in possible {
            let (mut next, mut said) = (now.clone(), said.clone());
            next.0[index] = target;
            next.1[index].remove(0);
            for message in output.split(" & ").filter(|&message| message != QUIET) {
                match taker(layout, message) {
                    Some(receiver) => next.1[receiver].push(message.to_owned()),
                    None => said.push(message),
                }
            }
            reactions.extend(deliver(layout, history, next, said)?);
        }
    }
    history.pop();
    Some(reactions)
}

fn taker(layout: &Layout, message: &str) -> Option<usize> {
    layout.components.iter().position(|component| component.machine.inputs().find(message).is_some())
}

fn simulate(layout: &Layout, states: &[StateId], input: &str) -> Reactions {
    let machine = |index: usize| &*layout.components[index].machine;
    if layout.mode != Mode::Synchronous {
        let mut waiting = vec![Vec::new(); states.len()];
        waiting[taker(layout, input)?].push(input.to_owned());
        return deliver(layout, &mut Vec::new(), (states.to_vec(), waiting), Vec::new());
    } else if layout.name == "feedback" {
        let solutions = ["0", "1"].into_iter().flat_map(|back| {
            moves(machine(0), states[0], &format!("{input}{back}")).into_iter().flat_map(move |(output, outer)| {
                let fitting = moves(machine(1), states[1], &output[1..]).into_iter().filter(move |next| next.0 == back);
                fitting.map(move |(_, inner)| (output[..1].to_owned(), vec![outer, inner]))
            })
        });
        return Some(solutions.collect());
    }
    let mut reactions = BTreeSet::from([(input.to_owned(), Vec::new())]);
    for (index, &state) in states.iter().enumerate() {
        let onward = reactions.iter().flat_map(|(value, before)| {
            let possible = moves(machine(index), state, value).into_iter();
            possible.map(|(output, target)| (output.to_owned(), [&before[..], &[target]].concat()))
        });
        reactions = onward.collect();
    }
    Some(reactions)
}

/// Gives `c0` a second move in one cell and, in an asynchronous network, perhaps none in another.
fn loosened(rng: &mut Rng, layout: Layout) -> Layout {
    let mut builder = Builder::copy_of(&layout.components[0].machine);
    let mut second = builder.transitions[rng.usize(..builder.transitions.len())];
    second.target = StateId::new(rng.usize(..builder.states.len()));
    second.output = rng.choice(builder.transitions.clone()).unwrap().output;
    if layout.mode != Mode::Synchronous && rng.bool() {
        builder.transitions.swap_remove(rng.usize(..builder.transitions.len()));
    }
    builder.transitions.push(second);
    layout.replacing(0, builder.build())
}

#[test]
fn the_product_does_what_direct_simulation_does() {
    let (mut rng, mut flaws) = (Rng::with_seed(1), rustc_hash::FxHashSet::default());
    for round in 0..600 {
        let layout = tangled::any(&mut rng, round, 3, 3);
        let layout = if rng.bool() { loosened(&mut rng, layout) } else { layout };
        let network = Network::new(layout.clone()).unwrap();
        let table = network.tabulate(1000).unwrap();
        let labels: Vec<_> = (0..layout.components.len()).map(|it| network.labelling(it).unwrap().states).collect();
        let parts = |state: StateId| labels.iter().map(|states| states[state.index()]).collect::<Vec<_>>();
        for state in table.states().ids() {
            for input in table.inputs().iter() {
                let composed =
                    moves(&table, state, input).into_iter().map(|(output, to)| (output.to_owned(), parts(to)));
                assert_eq!(
                    composed.collect::<BTreeSet<_>>(),
                    simulate(&layout, &parts(state), input).unwrap_or_default()
                );
            }
        }
        assert_eq!(unfold(&network, 1000).unwrap().transition_count(), table.transition_count());
        flaws.extend(network.findings().unwrap().iter().map(|finding| finding.flaw));
    }
    assert!([Flaw::Livelock, Flaw::Overflow, Flaw::UnexpectedMessage].iter().all(|flaw| flaws.contains(flaw)));
}

#[test]
fn the_first_finding_has_a_shortest_trace() {
    let (mut rng, mut longest) = (Rng::with_seed(2), 0);
    for round in 0..300 {
        let layout = [tangled::dialogue, tangled::queued][round % 2](&mut rng, 4, 3);
        let (mut layer, mut seen, mut length) = (vec![vec![StateId(0); 2]], BTreeSet::new(), 1);
        let shortest = loop {
            let reactions = layer.iter().flat_map(|states| ["a", "b"].map(|input| simulate(&layout, states, input)));
            let Some(reactions) = reactions.collect::<Option<Vec<_>>>() else { break Some(length) };
            layer =
                reactions.into_iter().flatten().map(|(_, next)| next).filter(|it| seen.insert(it.clone())).collect();
            length += 1;
            if layer.is_empty() {
                break None;
            }
        };
        let network = Network::new(layout).unwrap();
        let found = network.findings().unwrap().iter().find(|finding| finding.flaw != Flaw::Deadlock);
        assert_eq!(found.map(|finding| finding.inputs.len()), shortest);
        longest = longest.max(shortest.unwrap_or(0));
    }
    assert!(longest > 3);
}

#[test]
fn a_loop_counts_only_in_a_state_that_closes_it() {
    let ports = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
    let gate = [("00", "0", "shut"), ("01", "0", "shut"), ("10", "0", "open"), ("11", "0", "open")];
    let rows =
        gate.iter().flat_map(|&(input, output, to)| [("shut", input, output, to), ("open", input, &input[1..], to)]);
    let gate = Component::new("gate", Machine::from_rows("gate", rows));
    let not = Component::new("not", Machine::from_rows("not", [("s", "0", "1", "s"), ("s", "1", "0", "s")]));
    let components = vec![
        Component { inputs: ports(&["enable", "b"]), outputs: ports(&["a"]), ..gate },
        Component { inputs: ports(&["a"]), outputs: ports(&["b"]), ..not },
    ];
    let layout = Layout { outputs: Some(ports(&["b"])), ..Layout::new("ring", Mode::Synchronous, components) };
    let network = Network::new(layout).unwrap();
    let [finding] = network.findings().unwrap() else { panic!("one finding is due") };
    assert_eq!((finding.flaw, finding.inputs.join(" ").as_str()), (Flaw::CombinationalLoop, "1 0"));
    assert!(finding.cause.contains("`gate` and `not`"), "{}", finding.cause);
}

#[test]
fn a_product_past_the_limit_names_its_largest_components() {
    let network = Network::new(random::layout(&mut Rng::with_seed(3), Topology::Series, &[3, 30, 2, 20], 3)).unwrap();
    let error = network.tabulate(100).unwrap_err().to_string();
    assert!(error.ends_with("`c1` (30 states), `c3` (20 states), `c0` (3 states)"), "{error}");
}
