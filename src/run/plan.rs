//! The parts of a scenario that say what to test: slices, the closing walk and known deviations.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::format::yaml::{OneOrMany, Text};

/// What a campaign runs. With no slices and no walk, it tests the whole specification.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    #[serde(default)]
    pub slices: Vec<Slice>,
    /// A seeded walk after the slices.
    pub walk: Option<Walk>,
    /// How many tests run at once, unless `--jobs` says otherwise.
    pub jobs: Option<usize>,
    /// How many sessions are reset and set up ahead of need, to hide a slow start.
    #[serde(default)]
    pub spares: usize,
    /// What a reset costs, in steps. It is measured if left out.
    pub reset_cost: Option<u32>,
}

/// A part of the specification that is tested on its own, with its own guarantee.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Slice {
    pub name: Text,
    /// Inputs that are sent, and judged, after every reset.
    #[serde(default)]
    pub setup: Vec<Text>,
    /// The inputs to test with; `*` matches any text. All of them if left out.
    #[serde(default)]
    pub inputs: Vec<Text>,
    /// Inputs to leave out; `*` matches any text.
    #[serde(default)]
    pub except: Vec<Text>,
    /// How many more states than the slice the system may have.
    pub extra_states: Option<usize>,
    /// How many states the system may have within the slice.
    pub max_states: Option<usize>,
    /// `outputs`, `suspects`, `stuck-at`, or the path of a mutation machine.
    pub faults: Option<Text>,
    /// Walk this many steps, in place of a suite.
    pub walk: Option<u64>,
    /// What a reset costs in this slice, in steps, if that is more than in the rest of the plan.
    pub reset_cost: Option<u32>,
}

/// A walk that steers toward what has not been covered. It claims coverage only.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Walk {
    pub steps: u64,
    /// Inputs that are sent, and judged, after every reset.
    #[serde(default)]
    pub setup: Vec<Text>,
    /// Inputs to leave out; `*` matches any text.
    #[serde(default)]
    pub except: Vec<Text>,
}

/// A way in which a system is known to depart from the specification. It is reported, and fails nothing.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Deviation {
    /// The inputs on which it happens; `*` matches any text. Any input if left out.
    #[serde(default)]
    pub input: OneOrMany<Text>,
    /// Only in states with such a name; `*` matches any text.
    pub state: Option<Text>,
    /// Only on transitions that cite such a requirement; `*` matches any text.
    pub requirement: Option<Text>,
    /// The output that the specification asks for; `*` matches any text. Any output if left out.
    pub expected: Option<Text>,
    /// What the system says instead. `$1`, `$2` and so on stand for what each `*` of `input`, then of `expected`, matched.
    pub observed: Option<Text>,
    /// In place of `observed`: the system answers and moves as it should for this input, with `$1` and so on as above.
    pub acts_as: Option<Text>,
    /// In place of `observed`: the input is not sent where this would happen, as when the answer cannot be foreseen.
    #[serde(default)]
    pub avoid: bool,
    /// The system also stays in its state, where the specification moves on.
    #[serde(default)]
    pub ignored: bool,
    pub reason: Text,
}
