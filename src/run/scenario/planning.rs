//! The plan and the deviations, gathered from a scenario and the files that it includes.

use super::layers::Layers;
use super::{Document, Scenario};
use crate::format::yaml::Text;
use crate::model::Spec;
use crate::run::{Campaign, Deviation, Mistake, Plan};
use crate::source::InputError;

/// Each key of the plan comes from the first file that has it.
pub(super) fn plan(layers: &Layers) -> Plan {
    let plans = || layers.iter().filter_map(|(_, document)| document.plan.as_ref());
    Plan {
        slices: plans().map(|plan| &plan.slices).find(|slices| !slices.is_empty()).cloned().unwrap_or_default(),
        walk: plans().find_map(|plan| plan.walk.clone()),
        jobs: plans().find_map(|plan| plan.jobs),
        spares: plans().map(|plan| plan.spares).find(|&spares| spares > 0).unwrap_or(0),
        reset_cost: plans().find_map(|plan| plan.reset_cost),
    }
}

pub(super) fn deviations(layers: &Layers) -> Vec<Deviation> {
    layers.iter().flat_map(|(_, document)| document.deviations.iter().cloned()).collect()
}

impl Scenario {
    /// A campaign with this scenario's plan and deviations.
    pub fn campaign(&self, spec: impl Into<Spec>) -> Campaign {
        let has_slices = |document: &Document| document.plan.as_ref().is_some_and(|plan| !plan.slices.is_empty());
        let lines: Vec<_> = self.layers.iter().flat_map(|(source, _)| source.text.lines()).collect();
        Campaign {
            plan: self.plan.clone(),
            deviations: self.deviations.clone(),
            folder: self.layers.source_where(has_slices).resolve(""),
            identity: lines.join("\n"),
            ..Campaign::new(spec)
        }
    }

    /// Shows a mistake in the plan or the deviations under its line, in whichever file holds it.
    pub fn explain(&self, mistake: &Mistake) -> InputError {
        let holds_it = |document: &Document| texts(document).iter().any(|text| text.span == mistake.span);
        self.layers.source_where(holds_it).error(mistake.span.clone(), &mistake.cause)
    }
}

/// All that a mistake can point at.
fn texts(document: &Document) -> Vec<&Text> {
    let mut texts = Vec::new();
    for it in &document.deviations {
        texts.extend(it.input.iter().chain([&it.reason]).chain(&it.observed).chain(&it.acts_as));
        texts.extend([&it.state, &it.expected, &it.requirement].into_iter().flatten());
    }
    for slice in document.plan.iter().flat_map(|plan| &plan.slices) {
        texts.extend([&slice.setup, &slice.inputs, &slice.except].into_iter().flatten());
        texts.extend(slice.faults.iter().chain([&slice.name]));
    }
    for walk in document.plan.iter().flat_map(|plan| &plan.walk) {
        texts.extend(walk.setup.iter().chain(&walk.except));
    }
    texts
}
