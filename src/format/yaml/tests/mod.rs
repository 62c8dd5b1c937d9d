mod language;
mod mistakes;
mod structure;

use crate::model::{Config, Spec};
use crate::source::Source;

const EXAMPLES: [&str; 4] = [
    include_str!("../../../../specs/lock.yaml"),
    include_str!("../../../../specs/chat.yaml"),
    include_str!("../../../../specs/player.yaml"),
    include_str!("../../../../specs/session.yaml"),
];

#[track_caller]
fn read(text: &str) -> Spec {
    super::read(&Source::new("test.yaml", text)).unwrap_or_else(|error| panic!("{error}"))
}

/// Each move that is allowed on the last of the comma-separated inputs, as `output -> state`.
#[track_caller]
fn after(spec: &Spec, inputs: &str) -> Vec<String> {
    let behaviour = spec.behaviour();
    let mut moves: Vec<(String, Config)> =
        behaviour.initial_configs().into_iter().map(|at| (String::new(), at)).collect();
    for name in inputs.split(", ") {
        let input = behaviour.find_input(name).unwrap_or_else(|| panic!("no input {name}"));
        for (_, state) in std::mem::take(&mut moves) {
            behaviour
                .successors(&state, input, &mut |next| moves.push((next.output.into(), next.target.into())))
                .unwrap();
        }
        moves.sort();
        moves.dedup();
    }
    moves.iter().map(|(output, state)| format!("{output} -> {}", behaviour.config_name(state))).collect()
}
