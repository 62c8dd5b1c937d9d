//! The mutation machine behind each fault model, and what it assumes of the device.

use std::sync::Arc;

use super::sat::{self, Outcome};
use crate::model::{Builder, Machine, Move, OriginId, Paths, StateId, Transition};
use crate::suite::PlanError;
use crate::suite::adaptive::submachines::ANY_OUTPUT;
use crate::text::count;

/// The most wrong targets that suspect transitions may have in all.
const MAX_SUSPECT_MOVES: usize = 20_000_000;

/// A specification, and the machine whose submachines are the possible devices.
#[derive(Clone)]
pub(super) struct Mutation {
    pub spec: Arc<Machine>,
    /// Under the specification's ids. An undefined cell may do anything, and an output may be [`ANY_OUTPUT`].
    pub machine: Arc<Machine>,
    /// The devices, as the subject of the claim.
    pub subject: &'static str,
    pub assumption: String,
}

impl Mutation {
    pub fn given(spec: Arc<Machine>, machine: &Machine) -> Result<Self, PlanError> {
        super::require_same_inputs(&spec, machine, "the mutation machine")?;
        let machine = machine.in_terms_of(&spec);
        let mut work = sat::WORK;
        if !contains_by_name(&machine, &spec) && sat::conforming(&machine, &spec, &mut work) == Outcome::Impossible {
            return Err(PlanError::Invalid(
                "the mutation machine contains no machine that conforms; it must hold the right transitions as well \
                 as the suspected ones"
                    .into(),
            ));
        }
        let assumption = "the device is deterministic, and has only transitions of the mutation machine".into();
        Ok(Self { spec, machine: Arc::new(machine), subject: "Any submachine of the mutation machine", assumption })
    }

    pub fn of_outputs(spec: Arc<Machine>) -> Self {
        let mut builder = Builder::copy_of(&spec);
        builder.transitions.iter_mut().for_each(|transition| transition.output = ANY_OUTPUT);
        let assumption = "every transition leads to the state that the specification says".into();
        Self {
            spec,
            machine: Arc::new(builder.build()),
            subject: "Any device with faults only in its outputs",
            assumption,
        }
    }

    pub fn of_suspects(spec: Arc<Machine>) -> Result<Self, PlanError> {
        let (mut builder, mut suspects) = (Builder::copy_of(&spec), 0usize);
        builder.transitions.clear();
        for written in spec.transitions() {
            let suspect = spec.origin(written.origin).map(|origin| origin.suspect).unwrap_or_default();
            suspects += usize::from(suspect.output || suspect.target);
            let kept = Transition { output: if suspect.output { ANY_OUTPUT } else { written.output }, ..written };
            let targets =
                if suspect.target { 0..spec.states().len() } else { kept.target.index()..kept.target.index() + 1 };
            if builder.transitions.len() + targets.len() > spec.transition_count() + MAX_SUSPECT_MOVES {
                return Err(PlanError::Invalid("too many targets are suspect; test without `--faults`".into()));
            }
            builder.transitions.extend(targets.map(|target| Transition { target: StateId::new(target), ..kept }));
        }
        if suspects == 0 {
            return Err(PlanError::Invalid(
                "no transition is marked as suspect; add `suspect: output`, `target` or `both` to those in doubt"
                    .into(),
            ));
        }
        let assumption = format!(
            "the device is deterministic, has the specification's states, and is right outside the {}",
            count(suspects, "suspect transition")
        );
        Ok(Self {
            spec,
            machine: Arc::new(builder.build()),
            subject: "Any device with faults only where suspected",
            assumption,
        })
    }

    /// States are matched by name. Those that only `old` has may linger in the device.
    pub fn of_changes(spec: Arc<Machine>, old: &Machine) -> Result<Self, PlanError> {
        let old = old.in_terms_of(&spec).reachable();
        let mut builder = Builder::copy_of(&spec);
        *builder.signature() = (**old.signature()).clone();
        builder.signature().inputs = spec.inputs().clone();
        if old.states().iter().all(|name| spec.states().find(name).is_none()) {
            return Err(PlanError::Invalid("the old specification has no state name in common with this one".into()));
        }
        let renamed: Vec<StateId> = old.states().iter().map(|name| builder.states.intern(name)).collect();
        builder.initial.extend(old.initial().iter().map(|state| renamed[state.index()]));
        builder.transitions.clear();
        let mut unchanged = 0;
        for (state, &source) in old.states().ids().zip(&renamed) {
            let removed = source.index() >= spec.states().len();
            for input in spec.inputs().ids() {
                let rename = |next: &Move| Move { target: renamed[next.target.index()], ..*next };
                let mut moves: Vec<Move> = old.moves(state, input).iter().map(rename).collect();
                moves.sort_unstable();
                if removed || moves == spec.moves(source, input) {
                    unchanged += if removed { 0 } else { moves.len() };
                    let keep =
                        |Move { output, target }| Transition { source, input, output, target, origin: OriginId::NONE };
                    builder.transitions.extend(moves.into_iter().map(keep));
                }
            }
        }
        let assumption = format!(
            "the device is deterministic, has no states but those of the two specifications, and is still right in \
             the {} that did not change, of {}",
            count(unchanged, "transition"),
            spec.transition_count()
        );
        Ok(Self {
            spec,
            machine: Arc::new(builder.build()),
            subject: "Any device with faults only in what changed",
            assumption,
        })
    }
}

/// Whether states of the same names share a move wherever the specification has one: the usual way to write it.
fn contains_by_name(machine: &Machine, spec: &Machine) -> bool {
    let namesake = |state| machine.states().find(spec.states().name(state));
    let holds = |t: Transition| {
        let wanted = namesake(t.target).map(|target| Move { output: t.output, target });
        namesake(t.source).zip(wanted).is_some_and(|(source, wanted)| machine.moves(source, t.input).contains(&wanted))
    };
    let covered = |state, input| spec.moves(state, input).is_empty() || spec.transitions_on(state, input).any(holds);
    spec.initial().iter().filter_map(|&state| namesake(state)).any(|state| machine.initial().contains(&state))
        && Paths::from(spec, spec.initial()).reached().iter().all(|&s| spec.inputs().ids().all(|x| covered(s, x)))
}
