//! Networks of machines, seen from outside as one machine.
//!
//! A state of the network is a state of each component. A step takes one external input and lasts until the network
//! is at rest again. An input on which the network may break is left undefined, and becomes a [`Finding`].

mod context;
mod coupling;
mod findings;
mod layout;
mod messages;
mod permissible;
mod ports;
mod product;
pub mod random;
mod reaction;
mod signals;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

pub use context::{Context, ContextError, Step};
pub(crate) use findings::arrow;
pub use findings::{Finding, Flaw};
pub use layout::{Component, End, Layout, Mode, Place, Wire, WiringError};
pub use permissible::Freedom;

use super::{
    Behaviour, Config, InputId, MAX_UNFOLDED_STATES, Machine, ModelError, Origin, OutputId, Spec, StateId, Successor,
    UnfoldError,
};
use crate::text;
use coupling::Coupling;
use product::Survey;

/// The output of a step in which nothing comes out.
pub const QUIET: &str = "quiet";

/// A state of each component.
type States = SmallVec<[StateId; 8]>;

pub struct Network {
    layout: Layout,
    coupling: Box<dyn Coupling>,
    /// The origins of all components, one after the other, and where each component's begin.
    origins: Vec<Origin>,
    first_origins: Vec<u32>,
    survey: OnceLock<Survey>,
}

/// One component's state in each state of a network's table.
#[derive(Clone, Debug)]
pub struct Labelling {
    pub component: Arc<Machine>,
    /// Indexed by the states of the network's table.
    pub states: Vec<StateId>,
}

impl Network {
    pub fn new(layout: Layout) -> Result<Self, WiringError> {
        layout.validate()?;
        let coupling: Box<dyn Coupling> = match layout.mode {
            Mode::Synchronous => Box::new(signals::Signals::new(&layout)?),
            Mode::Asynchronous { queue } => Box::new(messages::Messages::new(&layout, queue)?),
        };
        let (mut origins, mut first_origins) = (Vec::new(), Vec::new());
        for component in &layout.components {
            first_origins.push(origins.len() as u32);
            origins.extend_from_slice(component.machine.origins());
        }
        Ok(Self { layout, coupling, origins, first_origins, survey: OnceLock::new() })
    }

    /// The network that `spec` is and the index of its component `name`, or a sentence on why there is none.
    pub fn with_component<'a>(spec: &'a Spec, name: &str) -> Result<(&'a Self, usize), String> {
        let network: &Self = spec.behaviour().downcast().ok_or("only a network has components, and this is none")?;
        let names = || network.components().iter().map(|component| &component.name);
        let unknown = || format!("unknown component `{name}`; the network has {}", text::list(names()));
        Ok((network, names().position(|known| known == name).ok_or_else(unknown)?))
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn components(&self) -> &[Component] {
        &self.layout.components
    }

    /// The state of one component in each state of the network's table.
    pub fn labelling(&self, component: usize) -> Result<Labelling, UnfoldError> {
        let states = self.survey()?.states.iter().skip(component).step_by(self.components().len()).copied().collect();
        Ok(Labelling { component: self.components()[component].machine.clone(), states })
    }

    /// The mistakes in the design, each kind once for each component, with a shortest trace to it.
    pub fn findings(&self) -> Result<&[Finding], UnfoldError> {
        Ok(&self.survey()?.findings)
    }

    /// Whether a message can come out while others are still on their way.
    pub fn speaks_early(&self) -> bool {
        let is_compound = |component: usize| {
            self.machine(component).outputs().ids().any(|output| self.coupling.emission(component, output).len() > 1)
        };
        self.layout.mode != Mode::Synchronous && (0..self.components().len()).any(is_compound)
    }

    fn survey(&self) -> Result<&Survey, UnfoldError> {
        if let Some(survey) = self.survey.get() {
            return Ok(survey);
        }
        let (_, survey) = product::explore(self, MAX_UNFOLDED_STATES)?;
        Ok(self.survey.get_or_init(|| survey))
    }

    fn machine(&self, component: usize) -> &Machine {
        &self.layout.components[component].machine
    }

    fn initial_states(&self) -> Vec<States> {
        combinations(self.components().iter().map(|component| component.machine.initial()))
    }

    fn state_name(&self, states: &[StateId]) -> String {
        let names = states.iter().enumerate().map(|(component, &state)| self.machine(component).states().name(state));
        names.collect::<SmallVec<[&str; 8]>>().join("+")
    }
}

/// Every way to pick one item of each list. The last list varies fastest.
fn combinations<'a, T: Copy + 'a>(lists: impl IntoIterator<Item = &'a [T]>) -> Vec<SmallVec<[T; 8]>> {
    lists.into_iter().fold(vec![SmallVec::new()], |picks, list| {
        let longer =
            picks.iter().flat_map(|pick| list.iter().map(|&item| pick.iter().copied().chain([item]).collect()));
        longer.collect()
    })
}

fn config_of(states: &[StateId]) -> Config {
    states.iter().map(|state| i64::from(state.0)).collect()
}

fn states_of(config: &[i64]) -> States {
    config.iter().map(|&state| StateId(state as u32)).collect()
}

impl Behaviour for Network {
    fn name(&self) -> &str {
        &self.layout.name
    }

    fn initial_configs(&self) -> Vec<Config> {
        self.initial_states().iter().map(|states| config_of(states)).collect()
    }

    fn config_name(&self, state: &[i64]) -> String {
        self.state_name(&states_of(state))
    }

    fn input_count(&self) -> usize {
        self.coupling.inputs().len()
    }

    fn input_name(&self, input: InputId) -> Cow<'_, str> {
        self.coupling.inputs().name(input).into()
    }

    fn find_input(&self, name: &str) -> Option<InputId> {
        self.coupling.inputs().find(name)
    }

    fn successors(
        &self,
        state: &[i64],
        input: InputId,
        visit: &mut dyn FnMut(Successor<'_>),
    ) -> Result<(), ModelError> {
        let mut reaction = reaction::Reaction::default();
        if reaction.run(self, &states_of(state), input)?.is_none() {
            for outcome in &reaction.outcomes {
                let (output, target) = (self.coupling.output_text(&outcome.said), config_of(&outcome.states));
                let origin = outcome.origin;
                visit(Successor { output: &output, output_id: OutputId::UNLISTED, target: &target, origin });
            }
        }
        Ok(())
    }

    /// A step's origin is that of the last transition in it.
    fn origins(&self) -> &[Origin] {
        &self.origins
    }

    fn tabulate(&self, max_states: usize) -> Result<Machine, UnfoldError> {
        let (machine, survey) = product::explore(self, max_states)?;
        self.survey.get_or_init(|| survey);
        Ok(machine)
    }
}
