//! A network as its author describes it: components, and the wires between them.

use std::sync::Arc;

use crate::model::{Behaviour, MAX_UNFOLDED_STATES, Machine};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Every component moves once in each step.
    Synchronous,
    /// Messages travel until none is left. Each component has a queue of this length; without one, a single message
    /// is in transit.
    Asynchronous { queue: Option<usize> },
}

#[derive(Clone, Debug)]
pub struct Component {
    pub name: String,
    pub machine: Arc<Machine>,
    /// In a synchronous network, the ports that each input is made of. Left empty, there is one, `in`.
    pub inputs: Vec<String>,
    /// The same for outputs, and `out`.
    pub outputs: Vec<String>,
}

impl Component {
    pub fn new(name: &str, machine: impl Into<Arc<Machine>>) -> Self {
        Self { name: name.to_owned(), machine: machine.into(), inputs: Vec::new(), outputs: Vec::new() }
    }
}

/// A component by its index, and one of its ports or messages or, without that, all that fit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct End {
    pub component: usize,
    pub name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wire {
    pub from: End,
    pub to: End,
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub name: String,
    pub mode: Mode,
    pub components: Vec<Component>,
    /// Whatever these leave open is connected by name.
    pub wires: Vec<Wire>,
    /// The external inputs. Left out, they are those that no wire reaches.
    pub inputs: Option<Vec<String>>,
    /// The external outputs. Left out, they are those that no wire takes.
    pub outputs: Option<Vec<String>>,
}

/// The part of a [`Layout`] that an error is about, with its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Network,
    Component(usize),
    Wire(usize),
    Input(usize),
    Output(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct WiringError {
    pub place: Place,
    pub cause: String,
}

impl Place {
    pub(super) fn error(self, cause: impl Into<String>) -> WiringError {
        WiringError { place: self, cause: cause.into() }
    }
}

impl Layout {
    /// Components that are connected by name.
    pub fn new(name: &str, mode: Mode, components: Vec<Component>) -> Self {
        Self { name: name.to_owned(), mode, components, wires: Vec::new(), inputs: None, outputs: None }
    }

    /// The same layout with another machine in one place.
    pub fn replacing(&self, component: usize, machine: impl Into<Arc<Machine>>) -> Self {
        let mut layout = self.clone();
        layout.components[component].machine = machine.into();
        layout
    }

    /// Checks what does not depend on the mode.
    pub(super) fn validate(&self) -> Result<(), WiringError> {
        if self.components.is_empty() {
            return Err(Place::Network.error("the network has no components"));
        }
        let mut starts = 1usize;
        for (index, Component { name, machine, .. }) in self.components.iter().enumerate() {
            let refuse = |cause: String| Err(Place::Component(index).error(cause));
            if machine.timing().is_some() {
                return refuse(format!("`{name}` has timeouts, and a network has no clock; make the timeout an input"));
            }
            starts = starts.saturating_mul(machine.initial().len());
            if starts > MAX_UNFOLDED_STATES {
                return refuse(format!("with `{name}`, the network has over {MAX_UNFOLDED_STATES} initial states"));
            }
        }
        Ok(())
    }

    /// Refuses a component that no wire touches, which most often means that two alphabets differ in spelling.
    /// An author who lists the external inputs has said what is meant.
    pub(super) fn require_connected(&self, is_wired: impl Fn(usize) -> bool) -> Result<(), WiringError> {
        let alone = (0..self.components.len()).rfind(|&component| !is_wired(component));
        match alone.filter(|_| self.components.len() > 1 && self.inputs.is_none()) {
            None => Ok(()),
            Some(index) => Err(Place::Component(index).error(format!(
                "`{}` is connected to nothing: its alphabets match those of no other component; \
                 add `wires`, or list the network's `inputs` if it is meant to stand alone",
                self.components[index].name
            ))),
        }
    }
}
