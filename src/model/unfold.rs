//! Turns the reachable part of any [`Behaviour`] into a [`Machine`], breadth first.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Behaviour, Builder, Config, InputId, MAX_CELLS, Machine, ModelError, Names, StateId, Transition};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum UnfoldError {
    /// Says which limit was passed. The behaviour can still be walked.
    #[error("{0}")]
    TooLarge(String),
    #[error(transparent)]
    Model(#[from] ModelError),
}

/// Inputs and origins keep their ids; states are numbered in order of distance from the start.
pub fn unfold<B: Behaviour + ?Sized>(behaviour: &B, max_states: usize) -> Result<Machine, UnfoldError> {
    let width = behaviour.input_count();
    if width > MAX_CELLS / 100 {
        return Err(UnfoldError::TooLarge(format!("it has {width} inputs, too many for a table")));
    }
    let max_states = max_states.min(MAX_CELLS / width.max(1));
    let mut builder = Builder::new(behaviour.name());
    let mut outputs = Names::default();
    if let Some(table) = behaviour.table_signature() {
        outputs.clone_from(&table.outputs);
        builder.signature().output_classes.clone_from(&table.output_classes);
        builder.signature().caveats.clone_from(&table.caveats);
    }
    let mut configs: IndexSet<Config, FxBuildHasher> = behaviour.initial_configs().into_iter().collect();
    builder.initial = (0..configs.len()).map(StateId::new).collect();
    let mut parents: Vec<Option<(StateId, InputId)>> = vec![None; configs.len()];

    let mut source = StateId(0);
    while let Some(config) = configs.get_index(source.index()).cloned() {
        for input in (0..width).map(InputId::new) {
            let explored = behaviour.successors(&config, input, &mut |next| {
                let target = configs.get_index_of(next.target).unwrap_or_else(|| {
                    parents.push(Some((source, input)));
                    configs.insert_full(next.target.into()).0
                });
                let (output, target) = (outputs.intern(next.output), StateId::new(target));
                builder.transitions.push(Transition { source, input, output, target, origin: next.origin });
            });
            if let Err(mut error) = explored {
                let path = std::iter::successors(Some((source, input)), |(state, _)| parents[state.index()]);
                error.inputs = path.map(|(_, input)| behaviour.input_name(input).into_owned()).collect();
                error.inputs.reverse();
                return Err(error.into());
            }
        }
        if configs.len() > max_states {
            return Err(UnfoldError::TooLarge(format!("it has more than {max_states} states")));
        }
        source.0 += 1;
    }

    for config in &configs {
        builder.add_state(&behaviour.config_name(config));
    }
    let signature = builder.signature();
    for input in (0..width).map(InputId::new) {
        let id = signature.inputs.intern(&behaviour.input_name(input));
        if id != input {
            let cause = format!("two inputs are both sent as `{}`", signature.inputs.name(id));
            return Err(ModelError { cause, origin: None, inputs: Vec::new() }.into());
        }
    }
    signature.outputs = outputs;
    signature.origins = behaviour.origins().to_vec();
    signature.timing = behaviour.timing().cloned();
    if behaviour.timing().is_some_and(|timing| timing.is_cut_short) && signature.caveats.is_empty() {
        signature.caveats.push("the device is right beyond the chain of timeouts that is too long to follow".into());
    }
    Ok(builder.build())
}
