//! Several machines side by side as one, so that telling them apart is distinguishing a label: the machine.
//!
//! An input that a machine lacks is undefined in its states, so it is sent only once that machine is ruled out.
//! Machines from different authors spell one output in different ways, and a device must not be told by that alone.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Labelling;
use crate::model::{Builder, MAX_CELLS, Machine, Names, OriginId, OutputClasses, OutputId, StateId, Transition};
use crate::text::list;

/// When two outputs are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Exact,
    /// When they have the same words, whatever the letter case and whichever of space, `&`, `/`, `,`, `;`, `|` and `_`
    /// stands between them; unless one machine has both.
    Loose,
}

#[derive(Clone, Debug)]
pub struct Lineup {
    /// It starts in the initial states of all the candidates.
    pub machine: Arc<Machine>,
    /// The candidate that each state belongs to. Candidates are numbered in the order given.
    pub labelling: Labelling,
}

impl Lineup {
    /// The candidates come with distinct names. The error is a sentence on why they cannot be compared.
    pub fn of(candidates: &[(String, Arc<Machine>)], spelling: Spelling) -> Result<Self, String> {
        check(candidates)?;
        let mut outputs = Spellings::of(candidates, spelling);
        let mut labelling = Labelling { of_state: Vec::new(), names: Names::default() };
        let mut builder = Builder::new("lineup");
        for (name, machine) in candidates {
            let (first_state, signature) = (builder.states.len(), builder.signature());
            let inputs: Vec<_> = machine.inputs().iter().map(|input| signature.inputs.intern(input)).collect();
            let classes: Vec<_> =
                machine.outputs().iter().map(|text| outputs.add(text, &mut signature.outputs)).collect();
            let first_origin = signature.origins.len();
            signature.origins.extend_from_slice(&machine.signature().origins);
            signature.timing.clone_from(&machine.signature().timing);
            for state in machine.states().iter() {
                builder.add_state(&format!("{name}: {state}"));
                labelling.of_state.push(labelling.names.intern(name));
            }
            let moved = |state: StateId| StateId::new(first_state + state.index());
            builder.initial.extend(machine.initial().iter().copied().map(moved));
            builder.transitions.extend(machine.transitions().map(|t| Transition {
                source: moved(t.source),
                input: inputs[t.input.index()],
                output: classes[t.output.index()],
                target: moved(t.target),
                origin: if t.origin == OriginId::NONE {
                    t.origin
                } else {
                    OriginId::new(first_origin + t.origin.index())
                },
            }));
        }
        if builder.cells() > MAX_CELLS {
            return Err(format!("together the machines have more than {MAX_CELLS} pairs of a state and an input"));
        }
        builder.signature().output_classes = Some(Arc::new(outputs));
        Ok(Self { machine: Arc::new(builder.build()), labelling })
    }

    pub fn candidate_of(&self, state: StateId) -> StateId {
        self.labelling.of_state[state.index()]
    }

    /// The candidates that `states` belong to, in order.
    pub fn candidates_in(&self, states: impl IntoIterator<Item = StateId>) -> Vec<StateId> {
        let mut candidates: Vec<StateId> = states.into_iter().map(|state| self.candidate_of(state)).collect();
        candidates.sort_unstable();
        candidates.dedup();
        candidates
    }
}

fn check(candidates: &[(String, Arc<Machine>)]) -> Result<(), String> {
    let (first_name, first) = candidates.first().ok_or("there is no machine to choose from")?;
    let mut common: Vec<&str> = first.inputs().iter().collect();
    for (at, (name, machine)) in candidates.iter().enumerate() {
        if machine.signature().output_classes.is_some() {
            return Err(format!(
                "`{name}` has outputs that stand for several texts, so it cannot be set beside others"
            ));
        }
        if machine.signature().timing != first.signature().timing {
            return Err(format!(
                "`{first_name}` and `{name}` have different timeouts, so their waits cannot be compared"
            ));
        }
        let earlier = list(&common);
        common.retain(|input| machine.inputs().find(input).is_some());
        if common.is_empty() {
            let (names, own) = (list(candidates[..=at].iter().map(|(name, _)| name)), list(machine.inputs().iter()));
            return Err(format!("{names} have no input in common: the last has {own}, where the rest have {earlier}"));
        }
    }
    Ok(())
}

#[derive(Debug, Default)]
struct Spellings {
    exact: FxHashMap<String, OutputId>,
    by_words: Option<FxHashMap<String, OutputId>>,
    /// Words that one machine writes in two ways, so that the way matters.
    ambiguous: FxHashSet<String>,
}

impl Spellings {
    fn of(candidates: &[(String, Arc<Machine>)], spelling: Spelling) -> Self {
        let mut spellings =
            Self { by_words: (spelling == Spelling::Loose).then(FxHashMap::default), ..Self::default() };
        for (_, machine) in candidates {
            let mut seen = FxHashSet::default();
            spellings.ambiguous.extend(machine.outputs().iter().map(words).filter(|words| !seen.insert(words.clone())));
        }
        spellings
    }

    /// The output that `text` is, which is named by its first spelling.
    fn add(&mut self, text: &str, names: &mut Names<OutputId>) -> OutputId {
        let output = self.class_of(text).unwrap_or_else(|| names.intern(text));
        self.exact.insert(text.to_owned(), output);
        if let Some(by_words) = self.by_words.as_mut().filter(|_| !self.ambiguous.contains(&words(text))) {
            by_words.insert(words(text), output);
        }
        output
    }
}

impl OutputClasses for Spellings {
    fn class_of(&self, seen: &str) -> Option<OutputId> {
        self.exact.get(seen).or_else(|| self.by_words.as_ref()?.get(&words(seen))).copied()
    }
}

fn words(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || "&/,;|_".contains(c)).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lineup(outputs: [[&str; 2]; 2], spelling: Spelling) -> Arc<Machine> {
        let machine = |[a, b]: [&str; 2]| Arc::new(Machine::from_rows("m", [("s", "a", a, "s"), ("s", "b", b, "s")]));
        let candidates = [("one".to_owned(), machine(outputs[0])), ("two".to_owned(), machine(outputs[1]))];
        Lineup::of(&candidates, spelling).unwrap().machine
    }

    #[test]
    fn separators_and_case_do_not_tell_machines_apart_but_signs_do() {
        let outputs = [["Alert & Closed", "+1"], ["alert / closed", "-1"]];
        let loose = lineup(outputs, Spelling::Loose);
        assert_eq!(loose.outputs().len(), 3);
        assert_eq!(loose.find_output("ALERT,CLOSED"), Some(OutputId(0)));
        let exact = lineup(outputs, Spelling::Exact);
        assert_eq!((exact.outputs().len(), exact.find_output("ALERT,CLOSED")), (4, None));
    }

    #[test]
    fn spellings_that_one_machine_keeps_apart_stay_apart() {
        let machine = lineup([["Ok", "no"], ["ok", "OK"]], Spelling::Loose);
        assert_eq!((machine.outputs().len(), machine.find_output("oK")), (4, None));
    }
}
