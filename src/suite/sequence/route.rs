//! The way through a machine that lets one run take the most transitions.
//!
//! A run can take every transition inside a strongly connected component, but only one of those that leave it. So the
//! best route is the heaviest path through the components, which takes linear time to find.

use crate::model::{Components, Machine, StateId, Transition};

/// A component on a route.
#[derive(Clone, Default)]
pub(super) struct Stop {
    /// Sorted.
    pub states: Vec<StateId>,
    /// The last stop has no way out.
    pub exit: Option<Transition>,
    /// The transitions of the route from here on.
    prospect: usize,
}

pub(super) struct Routes {
    components: Components,
    stops: Vec<Stop>,
}

impl Routes {
    pub fn of(spec: &Machine) -> Self {
        let components = Components::of(spec);
        let mut stops = vec![Stop::default(); components.count()];
        for state in spec.states().ids() {
            stops[components.containing(state)].states.push(state);
        }
        for at in 0..stops.len() {
            let transitions = stops[at].states.iter().flat_map(|&state| spec.transitions_from(state));
            let (inside, exits): (Vec<_>, Vec<_>) = transitions.partition(|t| components.containing(t.target) == at);
            let beyond = |exit: &Transition| 1 + stops[components.containing(exit.target)].prospect;
            let exit = exits.into_iter().max_by_key(beyond);
            (stops[at].prospect, stops[at].exit) = (inside.len() + exit.as_ref().map_or(0, beyond), exit);
        }
        Self { components, stops }
    }

    /// Whether a run can always go back.
    pub fn is_one_stop(&self) -> bool {
        self.stops.len() == 1
    }

    /// How many transitions one run from `state` can take.
    pub fn prospect(&self, state: StateId) -> usize {
        self.stop_of(state).prospect
    }

    pub fn from(&self, start: StateId) -> impl Iterator<Item = &Stop> {
        std::iter::successors(Some(self.stop_of(start)), |stop| Some(self.stop_of(stop.exit?.target)))
    }

    fn stop_of(&self, state: StateId) -> &Stop {
        &self.stops[self.components.containing(state)]
    }
}
