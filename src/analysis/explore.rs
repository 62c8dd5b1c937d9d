//! Breadth-first search over a behaviour's own configs, for what its table no longer tells.

use std::ops::ControlFlow;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::model::{Behaviour, Config, InputId, OriginId};

/// Shows `visit` up to `max_states` states, nearest first, each with the transitions that can fire in it.
pub(super) fn explore<T>(
    behaviour: &dyn Behaviour,
    max_states: usize,
    mut visit: impl FnMut(&Config, &[OriginId]) -> ControlFlow<T>,
) -> Option<T> {
    let mut configs: IndexSet<Config, FxBuildHasher> = behaviour.initial_configs().into_iter().collect();
    let mut origins = Vec::new();
    for index in 0..max_states {
        let config = configs.get_index(index)?.clone();
        origins.clear();
        for input in (0..behaviour.input_count()).map(InputId::new) {
            let explored = behaviour.successors(&config, input, &mut |next| {
                origins.push(next.origin);
                if !configs.contains(next.target) {
                    configs.insert(next.target.into());
                }
            });
            explored.ok()?;
        }
        if let ControlFlow::Break(found) = visit(&config, &origins) {
            return Some(found);
        }
    }
    None
}

/// The state called `name`, if it is among the nearest `max_states`.
pub fn find_config(behaviour: &dyn Behaviour, name: &str, max_states: usize) -> Option<Config> {
    explore(behaviour, max_states, |config, _| {
        if behaviour.config_name(config) == name {
            ControlFlow::Break(config.clone())
        } else {
            ControlFlow::Continue(())
        }
    })
}
