//! Shows a survivor as changes to its specification.

use super::Survivor;
use crate::model::{Builder, Machine, Move, Paths, StateId, Transition};

impl Survivor {
    /// Names each state after the state of `spec` that it first stands for. A second one gets a number after the name.
    pub(super) fn posing_as(self, spec: &Machine) -> Self {
        let paths = Paths::from(&self.machine, self.machine.initial());
        let mut roles: Vec<Option<StateId>> = vec![None; self.machine.states().len()];
        let mut builder = Builder::like(&self.machine);
        for &state in paths.reached() {
            let role = paths.entry(state).map_or(Some(spec.initial()[0]), |entry| {
                let moves = spec.moves(roles[entry.source.index()]?, entry.input);
                Some(moves.iter().find(|next| next.output == entry.output)?.target)
            });
            roles[state.index()] = role;
            builder.add_state(role.map_or("unspecified", |role| spec.states().name(role)));
        }
        builder.transitions = self.machine.restricted_to(paths.reached()).transitions().collect();
        Self { machine: builder.build(), ..self }
    }

    /// The transitions that `spec`, which is minimal, does not allow under the same names. All of an added state's are.
    pub fn changes(&self, spec: &Machine) -> Vec<Transition> {
        let role = |state| spec.states().find(self.machine.states().name(state));
        let is_allowed = |t: &Transition| {
            role(t.source).map(|source| spec.moves(source, t.input)).is_some_and(|moves| {
                moves.is_empty()
                    || role(t.target).is_some_and(|target| moves.contains(&Move { output: t.output, target }))
            })
        };
        self.machine.transitions().filter(|transition| !is_allowed(transition)).collect()
    }
}
