//! Suites that are complete for every deterministic submachine of a mutation machine (Kufareva).
//!
//! A survey settles the suspect cells one at a time, from states that trusted cells reach. Usually that leaves no way
//! to go wrong. Where suspect cells hide one another, a SAT solver looks for a faulty submachine that fits all the
//! answers, a shortest word exposes it, and the search repeats until there is none. If that is too hard, the
//! black-box suite for the mutation machine's number of states takes over, which covers every submachine too.

use super::models::Mutation;
use super::sat::{self, Outcome};
use crate::model::{StateId, Trace};
use crate::strategy::{Action, Guarantee, Oracle, Strategy};
use crate::suite::adaptive::beliefs::Beliefs;
use crate::suite::adaptive::script::{Link, Script, Sequel};
use crate::suite::adaptive::submachines::{Misfit, Submachines};
use crate::suite::adaptive::survey::Survey;
use crate::suite::adaptive::{self, Relation, wander};
use crate::suite::complete::{self, Method};
use crate::suite::{Bound, PlanError, sequence};

impl Mutation {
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

const TOO_WIDE: &str = "The fault model leaves too much open for a suite of its own, so the black-box suite was used.";

pub(super) fn strategy(model: Mutation, reset_cost: Option<u32>) -> Result<Box<dyn Strategy>, PlanError> {
    let spec = model.spec.clone();
    if reset_cost.is_none() || !spec.is_deterministic() {
        let script = Script::new(move |link| run(link, model, reset_cost));
        return Ok(Box::new(script.rescued_by(move || wander(spec, Some(reset_cost?)).ok())));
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
    /// The device answered one history in two ways.
    Wavered,
    TooHard,
}

/// Sorting puts two answers to one history side by side.
fn wavers(mut traces: Vec<Trace>) -> bool {
    traces.sort_unstable();
    let parting = |pair: &[Trace]| pair[0].iter().zip(&pair[1]).find(|(a, b)| a != b).is_some_and(|(a, b)| a.0 == b.0);
    traces.windows(2).any(parting)
}

/// Tests a live device, and falls back on the black box where the model does not serve.
pub(super) async fn run(link: Link, model: Mutation, reset_cost: Option<u32>) -> Sequel {
    let (note, fallback) = match check(&link, &model, reset_cost).await {
        Ok(()) => return Sequel::None,
        Err(Setback::TooHard) => (TOO_WIDE, model.all_of_its_size(reset_cost)),
        Err(Setback::Wavered) => (
            "The device is not deterministic, so it is outside the fault model, and nothing is proven.",
            wander(model.spec.clone(), reset_cost),
        ),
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
    match exhaust(&mut survey, reset_cost).await {
        Ok(true) => {}
        Ok(false) => return Err(Setback::TooHard),
        Err(Misfit) => return Err(if wavers(survey.traces) { Setback::Wavered } else { Setback::Misfit }),
    }
    let verdict = if reset_cost.is_some() { "conforms" } else { "conforms from here on" };
    let mut earned = Guarantee::claiming(format!("{} that answered like this {verdict}.", model.subject));
    earned
        .assumptions
        .extend([model.assumption.clone()].into_iter().chain(reset_cost.map(|_| Guarantee::RESET_WORKS.into())));
    if survey.traces.iter().all(Vec::is_empty) {
        earned = earned.noting("The fault model allows no fault, so no test was needed.");
    } else if reset_cost.is_none() && !spec.is_strongly_connected() {
        earned = earned.noting("States that the device can no longer reach may have gone untested.");
    }
    link.claim(earned);
    Ok(())
}

/// Tests until no faulty submachine fits the answers. False if the solver gives up.
async fn exhaust(survey: &mut Survey, reset_cost: Option<u32>) -> Result<bool, Misfit> {
    let mut work = sat::WORK;
    loop {
        survey.narrow().await?;
        match sat::faulty(survey, reset_cost.is_some(), &mut work) {
            Outcome::Found(faulty) => expose(survey, faulty, reset_cost).await?,
            Outcome::Impossible => return Ok(true),
            Outcome::GaveUp => return Ok(false),
        }
    }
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
