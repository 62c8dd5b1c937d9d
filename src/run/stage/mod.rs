//! Resolves a plan against a specification into stages, each a set-up, a behaviour and a request.

mod deviated;
mod pattern;
mod slice;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub(super) use deviated::{Evidence, Layers};

use super::{CampaignError, Deviation, Plan};
use crate::format::yaml::Text;
use crate::model::{Behaviour, InputId, Spec, UnfoldError};
use crate::source::InputError;
use crate::suite::faults::FaultModel;
use crate::suite::{Bound, Faults, PlanError, Request, Start};
use crate::text;
use deviated::Deviated;
use pattern::Pattern;
use slice::Sliced;

/// The most inputs that a pattern is tried against.
const MAX_MATCHED_INPUTS: usize = 1 << 20;

/// Something in a plan or a list of deviations that does not fit the specification.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct Mistake {
    /// Where it is in the scenario's text.
    pub span: Range<usize>,
    pub cause: String,
}

impl Mistake {
    fn about(text: &Text, cause: impl Into<String>) -> Self {
        Self { span: text.span.clone(), cause: cause.into() }
    }
}

#[derive(Clone)]
pub(super) struct Stage {
    pub name: String,
    /// Inputs of the whole behaviour.
    pub setup: Vec<InputId>,
    pub spec: Spec,
    pub request: Request,
}

/// The specification as a campaign judges by it, and the stages that test it.
pub(super) struct Stages {
    pub whole: Arc<dyn Behaviour>,
    pub layers: Layers,
    pub list: Vec<Stage>,
}

/// The fault model that `--faults` or a slice names. A path is relative to `folder`.
pub fn named_faults(name: &Path, folder: &Path) -> Result<Faults, InputError> {
    Ok(match name.to_str().map(str::to_lowercase).as_deref() {
        Some("outputs") => Faults::Model(FaultModel::Outputs),
        Some("suspects") => Faults::Model(FaultModel::Suspects),
        Some("stuck-at") => Faults::StuckAt,
        _ => {
            let path = folder.join(name);
            let hint = || text::did_you_mean(&name.to_string_lossy(), ["outputs", "suspects", "stuck-at"]);
            let spec = crate::format::load(&path).map_err(|error| error.maybe_hint(hint()))?;
            let machine = spec.machine().map_err(|error| match error {
                UnfoldError::Model(error) => InputError::of_model(&path, &error),
                UnfoldError::TooLarge(why) => InputError::in_file(&path, format!("too large to unfold: {why}")),
            });
            Faults::Model(FaultModel::Mutation(machine?.clone()))
        }
    })
}

impl Stages {
    /// A bound or a fault model in `asked` takes the place of each slice's own.
    pub fn resolve(
        spec: &Spec,
        plan: &Plan,
        deviations: &[Deviation],
        asked: &Request,
        folder: &Path,
    ) -> Result<Self, CampaignError> {
        let unplanned = plan.slices.is_empty() && plan.walk.is_none();
        let mut whole = spec.clone();
        if spec.behaviour().is_abridged_by_table() && !(unplanned && deviations.is_empty()) {
            whole = Spec::shared(spec.machine().map_err(PlanError::from)?.clone());
        }
        let layers = Layers { written: whole.behaviour().origins().len() };
        if !deviations.is_empty() {
            whole = Spec::new(Deviated::new(whole.behaviour().clone(), deviations)?);
        }
        let mut stages = Self { whole: whole.behaviour().clone(), layers, list: Vec::new() };
        if unplanned {
            let name = stages.whole.name().to_owned();
            stages.list.push(Stage { name, setup: Vec::new(), spec: whole, request: asked.clone() });
        }

        let only_walks = matches!(asked.faults, Faults::Walk(_));
        for slice in plan.slices.iter().filter(|_| !only_walks || plan.walk.is_none()) {
            let mut request = asked.clone();
            if asked.bound.is_none() && matches!(asked.faults, Faults::BlackBox) {
                let bounds = [slice.extra_states.map(Bound::Extra), slice.max_states.map(Bound::MaxStates)];
                request.bound = bounds[0].or(bounds[1]);
                if bounds.iter().flatten().count() + slice.faults.iter().count() + slice.walk.iter().count() > 1 {
                    let cause = "a slice takes only one of `extra_states`, `max_states`, `faults` and `walk`";
                    return Err(Mistake::about(&slice.name, cause).into());
                }
                if let Some(name) = &slice.faults {
                    request.faults = named_faults(Path::new(&**name), folder)?;
                }
            }
            if slice.walk.is_some() && !only_walks {
                request = Request { faults: Faults::Walk(slice.walk), bound: None, ..request };
            }
            if let (Start::Reset { cost }, Some(own)) = (&mut request.start, slice.reset_cost) {
                *cost = own;
            }
            if stages.list.iter().any(|stage| stage.name == *slice.name) || plan.walk.is_some() && *slice.name == "walk"
            {
                return Err(Mistake::about(&slice.name, format!("another slice is named `{}`", &*slice.name)).into());
            }
            stages.add(&slice.name, &slice.setup, &slice.inputs, &slice.except, request)?;
        }
        if let Some(walk) = &plan.walk {
            let faults = if only_walks { asked.faults.clone() } else { Faults::Walk(Some(walk.steps)) };
            stages.add("walk", &walk.setup, &[], &walk.except, Request { faults, ..asked.clone() })?;
        }
        Ok(stages)
    }

    fn add(
        &mut self,
        name: &str,
        setup: &[Text],
        only: &[Text],
        except: &[Text],
        request: Request,
    ) -> Result<(), CampaignError> {
        let whole = &*self.whole;
        if let Some(first) = setup.first().filter(|_| !matches!(request.start, Start::Reset { .. })) {
            return Err(Mistake::about(first, "a set-up needs a reset").into());
        }
        let (mut start, mut word) = (whole.initial_configs(), Vec::new());
        for text in setup {
            let input = whole.find_input(text).ok_or_else(|| unknown_input(whole, text))?;
            let undefined =
                || Mistake::about(text, format!("`{}` is not defined at this point of the set-up", &**text));
            start = slice::after(whole, &start, input).map_err(PlanError::from)?.ok_or_else(undefined)?;
            word.push(input);
        }
        let matching = |patterns: &[Text]| -> Result<Vec<InputId>, Mistake> {
            let lists: Result<Vec<_>, _> = patterns.iter().map(|pattern| matching_inputs(whole, pattern)).collect();
            let mut inputs = lists?.concat();
            inputs.sort_unstable();
            inputs.dedup();
            Ok(inputs)
        };
        let mut inputs =
            if only.is_empty() { (0..whole.input_count()).map(InputId::new).collect() } else { matching(only)? };
        let left_out = matching(except)?;
        inputs.retain(|input| left_out.binary_search(input).is_err());
        if let Some(last) = except.last().filter(|_| inputs.is_empty()) {
            return Err(Mistake::about(last, "this leaves no input to test with").into());
        }
        let spec = Spec::new(Sliced { name: name.to_owned(), whole: self.whole.clone(), start, inputs });
        self.list.push(Stage { name: name.to_owned(), setup: word, spec, request });
        Ok(())
    }
}

fn input_names(behaviour: &dyn Behaviour) -> impl Iterator<Item = (InputId, std::borrow::Cow<'_, str>)> {
    (0..behaviour.input_count().min(MAX_MATCHED_INPUTS))
        .map(InputId::new)
        .map(|input| (input, behaviour.input_name(input)))
}

fn unknown_input(behaviour: &dyn Behaviour, text: &Text) -> Mistake {
    Mistake::about(text, text::unknown("input", text, input_names(behaviour).map(|(_, name)| name)))
}

/// A pattern that matches nothing is a mistake, which would otherwise shrink a slice in silence.
fn matching_inputs(behaviour: &dyn Behaviour, text: &Text) -> Result<Vec<InputId>, Mistake> {
    if behaviour.input_count() > MAX_MATCHED_INPUTS {
        return Err(Mistake::about(text, format!("patterns work with at most {MAX_MATCHED_INPUTS} inputs")));
    }
    let pattern = Pattern::new(text).map_err(|cause| Mistake::about(text, cause))?;
    let found: Vec<InputId> =
        input_names(behaviour).filter(|(_, name)| pattern.matches(name)).map(|(input, _)| input).collect();
    if found.is_empty() { Err(unknown_input(behaviour, text)) } else { Ok(found) }
}
