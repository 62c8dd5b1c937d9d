//! A behaviour that allows every answer, so that a faulty device can be questioned further.

use std::borrow::Cow;
use std::sync::Arc;

use crate::model::{
    Behaviour, Config, InputId, Machine, ModelError, Names, Origin, OriginId, OutputId, StateId, Successor, Timing,
};

pub(super) struct Listener {
    spec: Arc<Machine>,
    /// The specification's outputs under their own ids, and then the wrong ones that were seen.
    outputs: Names<OutputId>,
}

/// Stands for every text that has no id. No line of a device holds a line break.
const OTHER: &str = "\n";

impl Listener {
    pub fn new<'a>(spec: Arc<Machine>, heard: impl Iterator<Item = &'a str>) -> Self {
        let mut outputs = spec.outputs().clone();
        for text in heard.filter(|text| spec.find_output(text).is_none()).chain([OTHER]) {
            outputs.intern(text);
        }
        Self { spec, outputs }
    }

    pub fn output(&self, text: &str) -> OutputId {
        let known = self.spec.find_output(text).or_else(|| self.outputs.find(text));
        known.or_else(|| self.outputs.find(OTHER)).expect("`new` adds the name for other texts")
    }

    pub fn output_name(&self, output: OutputId) -> &str {
        self.outputs.name(output)
    }
}

impl Behaviour for Listener {
    fn name(&self) -> &str {
        self.spec.name()
    }

    fn initial_configs(&self) -> Vec<Config> {
        vec![Machine::config_of(StateId(0))]
    }

    fn config_name(&self, _: &[i64]) -> String {
        "unknown".into()
    }

    fn input_count(&self) -> usize {
        self.spec.input_count()
    }

    fn input_name(&self, input: InputId) -> Cow<'_, str> {
        self.spec.input_name(input)
    }

    fn find_input(&self, name: &str) -> Option<InputId> {
        self.spec.find_input(name)
    }

    fn successors(&self, target: &[i64], _: InputId, visit: &mut dyn FnMut(Successor<'_>)) -> Result<(), ModelError> {
        for (output_id, output) in self.outputs.ids().zip(self.outputs.iter()) {
            visit(Successor { output, output_id, target, origin: OriginId::NONE });
        }
        Ok(())
    }

    fn origins(&self) -> &[Origin] {
        &[]
    }

    fn matches(&self, allowed: &str, seen: &str) -> bool {
        self.output_name(self.output(seen)) == allowed
    }

    fn timing(&self) -> Option<&Timing> {
        self.spec.timing()
    }
}
