//! Turns recorded steps into a failure that explains itself.

use crate::model::{Behaviour, InputId, Machine, ModelError};
use crate::run::{Failure, Rule, Step};
use crate::strategy::Oracle;

/// How many possible states are named for a step.
const NAMED_STATES: usize = 8;
/// How many steps are shown with no reset, where the specification has no table to work back through.
const UNEXPLAINED_STEPS: usize = 100;

/// Fills in the states before each step, following `oracle` from the first.
pub fn name_states(steps: &mut [Step], mut oracle: Oracle) {
    let behaviour = oracle.behaviour().clone();
    for step in steps {
        step.states = oracle.states().iter().take(NAMED_STATES).map(|state| behaviour.config_name(state)).collect();
        let followed = behaviour.find_input(&step.input).and_then(|input| oracle.step(input, &step.output).ok()?);
        if followed.is_none() {
            return;
        }
    }
}

/// Where the shortest ending of `steps` begins that no state at all can explain. Its first steps show which
/// state the device was in, so nothing earlier is needed to see the fault.
pub fn last_known_point(behaviour: &dyn Behaviour, steps: &[Step]) -> usize {
    let Some(machine) = behaviour.downcast::<Machine>() else { return steps.len().saturating_sub(UNEXPLAINED_STEPS) };
    let mut explains = vec![true; machine.states().len()];
    for (index, step) in steps.iter().enumerate().rev() {
        let (Some(input), output) = (machine.inputs().find(&step.input), machine.find_output(&step.output)) else {
            break;
        };
        let continues = |state| {
            machine.moves(state, input).iter().any(|next| Some(next.output) == output && explains[next.target.index()])
        };
        explains = machine.states().ids().map(continues).collect();
        if !explains.contains(&true) {
            // An answer that no state gives says nothing of the state, so show the steps that led there too.
            return if index + 1 == steps.len() { last_known_point_before(machine, steps) } else { index };
        }
    }
    0
}

/// Where the shortest ending begins that leaves only one state possible before the last step.
fn last_known_point_before(machine: &Machine, steps: &[Step]) -> usize {
    let mut ends: Vec<Vec<_>> = machine.states().ids().map(|state| vec![state]).collect();
    for (index, step) in steps.iter().enumerate().rev().skip(1) {
        let (Some(input), output) = (machine.inputs().find(&step.input), machine.find_output(&step.output)) else {
            break;
        };
        let reached = |state| {
            let moves = machine.moves(state, input).iter().filter(|next| Some(next.output) == output);
            let mut reached: Vec<_> = moves.flat_map(|next| ends[next.target.index()].iter().copied()).collect();
            reached.sort_unstable();
            reached.dedup();
            reached.truncate(2);
            reached
        };
        ends = machine.states().ids().map(reached).collect();
        let mut all = ends.iter().flatten();
        if all.next().is_some_and(|first| all.all(|other| other == first)) {
            return index;
        }
    }
    0
}

/// The failure that `trace` is, where `oracle` has rejected the answer to `input`.
pub fn failure(oracle: &Oracle, input: InputId, trace: Vec<Step>, earlier_steps: u64) -> Result<Failure, ModelError> {
    let origins = oracle.behaviour().origins();
    let rule = |(output, origin): (String, crate::model::OriginId)| {
        let origin = origins.get(origin.index()).filter(|origin| origin.line > 0);
        let requirement = origin.and_then(|origin| origin.requirement.as_deref()).map(str::to_owned);
        Rule { output, place: origin.map(Into::into), requirement }
    };
    let mut rules: Vec<Rule> = oracle.allowed(input)?.into_iter().map(rule).collect();
    rules.dedup();
    let mut allowed: Vec<String> = rules.iter().map(|rule| rule.output.clone()).collect();
    allowed.dedup();
    Ok(Failure { trace, allowed, rules, earlier_steps, count: 1, ..Failure::default() })
}
