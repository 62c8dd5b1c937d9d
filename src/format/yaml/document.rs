//! A specification as it is written. The comments here become the descriptions in its JSON Schema.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{OneOrMany, Spanned, Text, TextOr};

type Map<T> = IndexMap<Text, T>;

/// A state machine, with or without variables.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Machine")]
pub struct Document {
    /// The version of this format, which is 1.
    pub(super) version: Option<Spanned<u32>>,
    /// Left out, the name of the file.
    pub(super) name: Option<Text>,
    /// The state that the system starts in, or a list if it may start in any of several.
    pub(super) initial: Spanned<OneOrMany<Text>>,
    /// Names for fixed values.
    pub(super) constants: Option<Map<Text>>,
    /// Names for sets of values.
    pub(super) types: Option<Map<Type>>,
    pub(super) variables: Option<Map<Variable>>,
    /// Names for conditions, values and texts: `full`, or `may_speak(who)` with parameters.
    pub(super) definitions: Option<Map<Text>>,
    /// The parameters of each input, in the order in which they are sent. Other inputs need not be listed.
    pub(super) inputs: Option<Map<Map<Type>>>,
    /// All the states. Only nested states need to be listed.
    pub(super) states: Option<States>,
    /// How early or late a timeout may come, such as `200ms`. Left out, a tenth of its time.
    pub(super) tolerance: Option<Text>,
    pub(super) transitions: Vec<Spanned<Transition>>,
}

/// The name of a type, `bool`, `int`, a list of values, or the full form.
pub(super) type Type = Spanned<TextOr<Values, OneOrMany<Text>>>;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Values {
    /// The least and the greatest whole number.
    pub range: Option<Spanned<Vec<Text>>>,
    /// Every value.
    pub values: Option<Spanned<Vec<Text>>>,
    /// A name from `types`, or `bool` or `int`.
    #[serde(rename = "type")]
    pub named: Option<Text>,
}

/// With no range, values or type, it is a boolean or an unbounded integer, as its initial value says.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Variable {
    /// The least and the greatest whole number.
    pub range: Option<Spanned<Vec<Text>>>,
    /// Every value.
    pub values: Option<Spanned<Vec<Text>>>,
    /// A name from `types`, or `bool` or `int`.
    #[serde(rename = "type")]
    pub named: Option<Text>,
    /// There is one element for each value of this type, or for each combination from several.
    pub per: Option<OneOrMany<Text>>,
    /// The first value; with `per`, of every element, or a map with that of each.
    pub initial: Spanned<TextOr<Map<Text>>>,
}

/// A list of names, or a map from each name to what is inside that state.
pub(super) type States = TextOr<Map<Option<State>>, Vec<Text>>;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct State {
    /// The states inside this one, of which one is active.
    pub states: Option<States>,
    /// Which of `states` is entered first. Left out, the first that is listed.
    pub initial: Option<Text>,
    /// The regions inside this state, which are all active at once.
    pub parallel: Option<States>,
    /// Entering this state resumes where it was left.
    pub history: Option<History>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum History {
    /// In the same child, which starts afresh.
    Shallow,
    /// In the same states at every depth.
    Deep,
}

/// A transition, or one case of one. A case inherits what it leaves out.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Transition {
    /// A state, a list of states, or "*". Left out, every state.
    pub from: Option<OneOrMany<Text>>,
    /// An input, or a list of inputs.
    pub input: Option<OneOrMany<Text>>,
    /// In place of an input: the time since `from` was entered, such as `2s`.
    pub after: Option<Box<Text>>,
    /// How early or late this timeout may come.
    pub tolerance: Option<Box<Text>>,
    /// The condition under which this applies.
    pub guard: Option<Box<Text>>,
    /// New values for variables, computed from those before the step.
    pub update: Option<Box<Map<Text>>>,
    /// The answer, with expressions in braces. A list means any one of them.
    pub output: Option<OneOrMany<Text>>,
    /// The next state. A list means any one of them. Left out, the state stays.
    pub to: Option<OneOrMany<Text>>,
    /// The first of these that applies is taken.
    pub cases: Option<Vec<Spanned<Transition>>>,
    /// Any of these that applies may be taken.
    pub either: Option<Vec<Spanned<Transition>>>,
    /// The input is never sent where this case applies.
    #[serde(default)]
    pub undefined: bool,
    /// Where this behaviour is demanded. It is shown in failures and counted in coverage.
    pub requirement: Option<Box<Text>>,
    /// The part of this transition that may be implemented wrongly.
    pub suspect: Option<Suspect>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Suspect {
    Output,
    Target,
    Both,
}
