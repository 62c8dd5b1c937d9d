//! Mistakes in the design of a network.

use std::fmt;

use serde::Serialize;

use super::Network;
use super::reaction::{Breakdown, Hop};
use crate::model::{Machine, StateId, Transition};
use crate::text;

/// A livelock's round may be as long as the product is large; this many moves of it are shown.
const MAX_SHOWN_MOVES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Flaw {
    /// No input changes the state or gets an answer any more.
    Deadlock,
    /// Messages can go round for ever.
    Livelock,
    /// One component sends what another does not define in its state.
    UnexpectedMessage,
    #[serde(rename = "queue_overflow")]
    Overflow,
    /// Signals depend on each other within one step.
    CombinationalLoop,
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Deadlock => "deadlock",
            Self::Livelock => "livelock",
            Self::UnexpectedMessage => "unexpected message",
            Self::Overflow => "queue overflow",
            Self::CombinationalLoop => "combinational loop",
        })
    }
}

/// Its texts hold the user's names as they are, so they need [`text::printable`] on a terminal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    #[serde(rename = "kind")]
    pub flaw: Flaw,
    /// What happens, as a clause.
    pub cause: String,
    /// A shortest word of external inputs that can lead to it.
    pub inputs: Vec<String>,
    /// The moves of the components on the last of those inputs, such as `door: shut -push/creak-> ajar`.
    pub moves: Vec<String>,
}

impl Finding {
    pub(super) fn deadlock(network: &Network, states: &[StateId], inputs: Vec<String>) -> Self {
        let places: Vec<String> = (0..states.len()).map(|component| whereabouts(network, states, component)).collect();
        let cause = format!("no input has any effect with {}", places.join(", "));
        Self { flaw: Flaw::Deadlock, cause, inputs, moves: Vec::new() }
    }

    pub(super) fn of(network: &Network, breakdown: &Breakdown, inputs: Vec<String>) -> Self {
        let Breakdown { flaw, components, states, message, hops } = breakdown;
        let names = text::list(components.iter().map(|&component| &network.components()[component].name));
        let cause = match flaw {
            Flaw::UnexpectedMessage => {
                format!("`{message}` reaches {}, which does not define it", whereabouts(network, states, components[0]))
            }
            Flaw::Overflow => format!("a message for {names} finds its queue full"),
            Flaw::CombinationalLoop => format!("the outputs of {names} depend on themselves within one step"),
            Flaw::Livelock | Flaw::Deadlock => format!("messages can go round through {names} for ever"),
        };
        let mut moves: Vec<String> = hops.iter().take(MAX_SHOWN_MOVES).map(|hop| describe(network, hop)).collect();
        moves.extend((hops.len() > moves.len()).then(|| format!("and {} more", hops.len() - MAX_SHOWN_MOVES)));
        Self { flaw: *flaw, cause, inputs, moves }
    }
}

fn whereabouts(network: &Network, states: &[StateId], component: usize) -> String {
    let state = network.machine(component).states().name(states[component]);
    format!("`{}` in `{state}`", network.components()[component].name)
}

fn describe(network: &Network, &Hop { component, transition }: &Hop) -> String {
    format!("{}: {}", network.components()[component].name, arrow(network.machine(component), transition))
}

/// A transition as `shut -push/creak-> ajar`.
pub fn arrow(machine: &Machine, transition: Transition) -> String {
    let (source, target) = (machine.states().name(transition.source), machine.states().name(transition.target));
    let (input, output) = (machine.inputs().name(transition.input), machine.outputs().name(transition.output));
    format!("{source} -{input}/{output}-> {target}")
}
