//! Suites that are complete for every deterministic submachine of a mutation machine (Kufareva).
//!
//! A survey settles the suspect cells one at a time, from states that trusted cells reach. Usually that leaves no way
//! to go wrong. Where suspect cells hide one another, a SAT solver looks for a faulty submachine that fits all the
//! answers, a shortest word exposes it, and the search repeats until there is none. If that is too hard, the
//! black-box suite for the mutation machine's number of states takes over, which covers every submachine too.

use std::sync::Arc;

use super::sat::{self, Outcome};
use crate::model::{Builder, Machine, Move, OriginId, Paths, StateId, Transition};
use crate::strategy::{Action, Guarantee, Oracle, Strategy};
use crate::suite::adaptive::beliefs::Beliefs;
use crate::suite::adaptive::script::{Link, Script, Sequel};
use crate::suite::adaptive::submachines::{ANY_OUTPUT, Misfit, Submachines};
use crate::suite::adaptive::survey::Survey;
use crate::suite::adaptive::{self, Relation, wander};
use crate::suite::complete::{self, Method};
use crate::suite::{Bound, PlanError, sequence};
use crate::text::count;

/// The clauses and solver steps that one run may spend: a few seconds.
const SAT_WORK: u64 = 20_000_000;

/// A specification, and the machine whose submachines are the possible devices.
#[derive(Clone)]
pub(super) struct Mutation {
    spec: Arc<Machine>,
    /// Under the specification's ids. An undefined cell may do anything, and an output may be [`ANY_OUTPUT`].
    machine: Arc<Machine>,
    /// The devices, as the subject of the claim.
    subject: &'static str,
    assumption: String,
}

impl Mutation {
    pub fn given(spec: Arc<Machine>, machine: &Machine) -> Result<Self, PlanError> {
        super::require_same_inputs(&spec, machine, "the mutation machine")?;
        let machine = machine.in_terms_of(&spec);
        let mut work = SAT_WORK;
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
            if builder.transitions.len() + targets.len() > spec.transition_count() + super::MAX_SUSPECT_MOVES {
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

    fn black_box(&self, bound: Bound, reset_cost: Option<u32>) -> Result<Box<dyn Strategy>, PlanError> {
        let spec = self.spec.clone();
        match reset_cost {
            _ if !spec.is_deterministic() => adaptive::strategy(
                spec,
                adaptive::Options { bound, reset_cost, repeat: None, relation: Relation::Reduction },
            ),
            Some(reset_cost) => {
                complete::strategy(spec, complete::Options { bound, reset_cost, method: Method::Shortest })
            }
            None => sequence::strategy(spec, bound),
        }
    }

    /// The black-box suite that covers every submachine.
    fn all_of_its_size(&self, reset_cost: Option<u32>) -> Result<Box<dyn Strategy>, PlanError> {
        self.black_box(Bound::MaxStates(self.machine.states().len()), reset_cost)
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

const TOO_WIDE: &str = "The fault model leaves too much open for a suite of its own, so the black-box suite was used.";

pub(super) fn strategy(model: Mutation, reset_cost: Option<u32>) -> Result<Box<dyn Strategy>, PlanError> {
    let spec = model.spec.clone();
    if reset_cost.is_none() || !spec.is_deterministic() {
        let script = Script::new(move |link| run(link, model, reset_cost));
        return Ok(Box::new(script.rescued_by(move || wander(spec, Some(reset_cost?)))));
    }
    let rehearsed = model.clone();
    let script = Script::new(move |link| async move {
        drop(check(&link, &rehearsed, reset_cost).await);
        Sequel::None
    });
    let own = super::Listed::of(Box::new(script), Oracle::new(spec.clone()))?;
    if own.earned.claim.is_none() {
        return Ok(Box::new(Script::noting(TOO_WIDE, model.all_of_its_size(reset_cost)?)));
    }
    // No black-box suite is shorter than two steps for each transition, so most models need no second look.
    let cost = |listed: &super::Listed| listed.cost(reset_cost.unwrap_or(0));
    if cost(&own) > 2 * spec.transition_count()
        && spec.is_complete()
        && model.machine.states().len() == spec.minimized().states().len()
    {
        let other = super::Listed::of(model.all_of_its_size(reset_cost)?, Oracle::new(spec))?;
        if cost(&other) < cost(&own) {
            return Ok(other.into_strategy());
        }
    }
    Ok(own.into_strategy())
}

enum Setback {
    Misfit,
    TooHard,
}

impl From<Misfit> for Setback {
    fn from(_: Misfit) -> Self {
        Self::Misfit
    }
}

/// Tests a live device, and falls back on the black box where the model does not serve.
pub(super) async fn run(link: Link, model: Mutation, reset_cost: Option<u32>) -> Sequel {
    let (note, fallback) = match check(&link, &model, reset_cost).await {
        Ok(()) => return Sequel::None,
        Err(Setback::TooHard) => (TOO_WIDE, model.all_of_its_size(reset_cost)),
        Err(Setback::Misfit) => (
            "The device gave allowed answers that the fault model rules out, so the black-box suite was used.",
            model.black_box(Bound::Extra(reset_cost.is_some().into()), reset_cost),
        ),
    };
    link.note(note);
    if reset_cost.is_some() {
        link.act(Action::Reset).await;
    }
    fallback
        .inspect_err(|error| link.note(format!("It could not be planned: {error}.")))
        .map_or(Sequel::None, Sequel::Claiming)
}

async fn check(link: &Link, model: &Mutation, reset_cost: Option<u32>) -> Result<(), Setback> {
    let (Mutation { spec, machine, .. }, start) = (model, link.start());
    let anywhere = reset_cost.is_none() && start.len() == spec.states().len();
    let starts: Vec<StateId> = if anywhere { machine.states().ids().collect() } else { machine.initial().to_vec() };
    let mut survey = Survey::new(link.clone(), (machine, &starts), (spec, &start), reset_cost);
    let mut work = SAT_WORK;
    loop {
        survey.narrow().await?;
        match sat::faulty(&mut survey, reset_cost.is_some(), &mut work) {
            Outcome::Found(faulty) => expose(&mut survey, faulty, reset_cost).await?,
            Outcome::Impossible => break,
            Outcome::GaveUp => return Err(Setback::TooHard),
        }
    }
    let verdict = if reset_cost.is_some() { "conforms" } else { "conforms from here on" };
    let mut earned = Guarantee::claiming(format!("{} that answered like this {verdict}.", model.subject));
    earned
        .assumptions
        .extend([model.assumption.clone()].into_iter().chain(reset_cost.map(|_| Guarantee::RESET_WORKS.into())));
    if survey.traces.iter().all(Vec::is_empty) {
        earned = earned.noting("The fault model allows no fault, so nothing was sent.");
    } else if reset_cost.is_none() && !spec.is_strongly_connected() {
        earned = earned.noting("States that the device can no longer reach may have gone untested.");
    }
    link.claim(earned);
    Ok(())
}

/// Sends a shortest word that `faulty` gets wrong, up to the first answer that it does not give.
async fn expose(
    survey: &mut Survey,
    (start, faulty): (StateId, Submachines),
    reset_cost: Option<u32>,
) -> Result<(), Misfit> {
    let step = |state, input| faulty.moves(state, input)[0];
    let departure = |beliefs: &mut Beliefs, from| beliefs.confine(from, |state, input| Some(step(state, input))).err();
    let mut state = survey.traces.last().into_iter().flatten().fold(start, |state, taken| step(state, taken.0).target);
    let mut word = departure(&mut survey.beliefs, (state, survey.belief));
    if let Some(cost) = reset_cost {
        let initial = survey.beliefs.initial();
        let afresh = departure(&mut survey.beliefs, (start, initial));
        if afresh
            .as_ref()
            .is_some_and(|afresh| word.as_ref().is_none_or(|word| afresh.len() + (cost as usize) < word.len()))
        {
            survey.reset().await;
            (state, word) = (start, afresh);
        }
    }
    for input in word.expect("the solver's machine is faulty") {
        let expected = step(state, input);
        if survey.send(input).await? != expected.output {
            break;
        }
        state = expected.target;
    }
    Ok(())
}
