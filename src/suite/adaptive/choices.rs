//! Puts the choices that a device made into words.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::beliefs::{Answers, Belief, Beliefs};
use super::submachines::Submachines;
use crate::model::{InputId, Machine, Move, StateId};
use crate::text::list;

struct Choice {
    state: String,
    input: InputId,
    taken: Vec<String>,
    offered: Vec<String>,
}

/// One line for each input and choice, with all the states in which the device made it.
fn describe(spec: &Machine, choices: impl IntoIterator<Item = Choice>) -> Vec<String> {
    let mut groups: IndexMap<_, Vec<String>, FxBuildHasher> = IndexMap::default();
    for Choice { state, input, mut taken, offered } in choices {
        taken.sort_unstable();
        groups.entry((input, taken, offered)).or_default().push(state);
    }
    groups.sort_keys();
    let line = |((input, taken, offered), states): ((InputId, Vec<String>, Vec<String>), Vec<String>)| {
        let others: Vec<_> = offered.iter().filter(|option| !taken.contains(option)).collect();
        let others = if others.is_empty() { String::new() } else { format!(", not {}", list(others)) };
        format!("`{}` in {}: {}{others}", spec.inputs().name(input), list(states), list(&taken))
    };
    groups.into_iter().map(line).collect()
}

/// The choices among the answers that were `seen` in each cell.
pub(crate) fn of_answers<'a>(
    beliefs: &Beliefs,
    seen: impl IntoIterator<Item = (&'a (Belief, InputId), &'a Answers)>,
) -> Vec<String> {
    let mut seen: Vec<_> = seen.into_iter().filter(|(cell, _)| beliefs.answers(cell.0, cell.1).len() > 1).collect();
    seen.sort_unstable();
    let names = |outputs: &Answers| outputs.iter().map(|&o| beliefs.spec().outputs().name(o).to_owned()).collect();
    let choice = |(&(belief, input), taken): (&(Belief, InputId), &Answers)| Choice {
        state: beliefs.name(belief),
        input,
        taken: names(taken),
        offered: names(&beliefs.answers(belief, input)),
    };
    describe(beliefs.spec(), seen.into_iter().map(choice))
}

/// The choices of a device that is the submachine of `spec` which `machines` has settled on, from `start` onward.
pub(super) fn of_submachine(spec: &Machine, machines: &Submachines, start: StateId) -> Vec<String> {
    let mut states: IndexSet<StateId, FxBuildHasher> = [start].into_iter().collect();
    let (mut choices, mut at) = (Vec::new(), 0);
    while let Some(&state) = states.get_index(at) {
        at += 1;
        for input in spec.inputs().ids() {
            let (offered, Some(taken)) = (spec.moves(state, input), machines.settled(state, input)) else { continue };
            states.insert(taken.target);
            let name = |next: &Move| {
                let (output, target) = (spec.outputs().name(next.output), spec.states().name(next.target));
                let shared = offered.iter().filter(|other| other.output == next.output).count() > 1;
                if shared { format!("{output}, then {target}") } else { output.to_owned() }
            };
            if offered.len() > 1 {
                let state = spec.states().name(state).to_owned();
                choices.push(Choice {
                    state,
                    input,
                    taken: vec![name(&taken)],
                    offered: offered.iter().map(name).collect(),
                });
            }
        }
    }
    describe(spec, choices)
}
