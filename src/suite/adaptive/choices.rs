//! Puts the choices that a device made into words.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::submachines::Submachines;
use crate::model::{InputId, Machine, Move, StateId};
use crate::text::list;

pub(super) struct Choice {
    pub state: String,
    pub input: InputId,
    pub taken: Vec<String>,
    pub offered: Vec<String>,
}

/// One line for each input and choice, with all the states in which the device made it.
pub(super) fn describe(spec: &Machine, choices: impl IntoIterator<Item = Choice>) -> Vec<String> {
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

/// The choices of a device that is the submachine of `spec` which `machines` has settled on, from `start` onward.
pub(super) fn of_submachine(spec: &Machine, machines: &Submachines, start: StateId) -> Vec<Choice> {
    let mut states: indexmap::IndexSet<StateId, FxBuildHasher> = [start].into_iter().collect();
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
    choices
}
