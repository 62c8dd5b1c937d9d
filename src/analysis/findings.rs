//! What in a machine may be a mistake, each with its line and with inputs that lead to it.

use std::ops::ControlFlow;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::Serialize;

use super::explore::explore;
use super::facts::Survey;
use crate::model::circuit::CubeTable;
use crate::model::extended::{Extended, ROOT};
use crate::model::{Behaviour, InputId, Machine, OriginId, StateId};
use crate::text::{count, did_you_mean, list};

/// So many findings of one kind are listed. The last of them says how many more there are.
const LISTED: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Unreachable,
    NeverFires,
    Overlap,
    Undefined,
    NoWayBack,
    Equivalent,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub kind: Kind,
    pub message: String,
    pub file: Option<Arc<str>>,
    pub line: Option<u32>,
    /// A shortest word that shows it, if any word does.
    pub inputs: Option<Vec<String>>,
    /// How many further findings of this kind are left out.
    pub more: usize,
}

pub(super) fn find(behaviour: &dyn Behaviour, survey: &Survey) -> Vec<Finding> {
    let mut finder = Finder { survey, machine: survey.machine, findings: Vec::new() };
    match behaviour.downcast::<Extended>() {
        Some(extended) => finder.unused_parts(extended),
        None => finder.unreachable_states(),
    }
    if behaviour.downcast::<Machine>().is_some() {
        finder.idle_transitions(&finder.used_origins(), "never fires, or only repeats another");
    }
    // Open output bits are several moves in a table, but nobody wrote them as a choice.
    if behaviour.downcast::<CubeTable>().is_none_or(|table| table.first_choice().is_some()) {
        finder.overlaps();
    }
    finder.undefined_inputs();
    finder.one_way_transitions();
    finder.equivalent_states();
    finder.findings
}

struct Finder<'a> {
    survey: &'a Survey<'a>,
    machine: &'a Machine,
    findings: Vec<Finding>,
}

/// A message, the transition that it is about, and where to go and what to send there to see it.
type Draft = (String, OriginId, Option<(StateId, Option<InputId>)>);

impl<'a> Finder<'a> {
    fn report<T>(&mut self, kind: Kind, cases: impl IntoIterator<Item = T>, draft: impl Fn(&Self, T) -> Draft) {
        let mut cases = cases.into_iter();
        for case in cases.by_ref().take(LISTED) {
            let (message, origin, witness) = draft(self, case);
            let origin = self.machine.origin(origin);
            let inputs = witness.map(|(state, last)| self.names(self.word(state).into_iter().chain(last)));
            let (file, line) = (origin.map(|origin| origin.file.clone()), origin.map(|origin| origin.line));
            self.findings.push(Finding { kind, message, file, line, inputs, more: 0 });
        }
        if let Some(last) = self.findings.last_mut() {
            last.more += cases.count();
        }
    }

    fn word(&self, state: StateId) -> Vec<InputId> {
        self.survey.paths.word(state).unwrap_or_default()
    }

    fn names(&self, word: impl Iterator<Item = InputId>) -> Vec<String> {
        word.map(|input| self.machine.inputs().name(input).to_owned()).collect()
    }

    fn name(&self, state: StateId) -> &'a str {
        self.machine.states().name(state)
    }

    fn reached(&self) -> impl Iterator<Item = StateId> + use<'a> {
        self.survey.paths.reached().iter().copied()
    }

    /// The transition that best stands for a state: the one that leads to it first, or else its own first.
    fn origin_of(&self, state: StateId) -> OriginId {
        let transition = self.survey.paths.entry(state).or_else(|| self.machine.transitions_from(state).next());
        transition.map_or(OriginId::NONE, |transition| transition.origin)
    }

    fn unreachable_states(&mut self) {
        let paths = &self.survey.paths;
        let states = self.machine.states().ids().filter(|&state| paths.distance(state).is_none());
        self.report(Kind::Unreachable, states, |this, state| {
            (format!("the state `{}` cannot be reached", this.name(state)), this.origin_of(state), None)
        });
    }

    fn used_origins(&self) -> Vec<bool> {
        let mut used = vec![false; self.machine.origins().len()];
        let origins = self.reached().flat_map(|state| self.machine.transitions_from(state)).map(|moved| moved.origin);
        origins.filter(|&origin| origin != OriginId::NONE).for_each(|origin| used[origin.index()] = true);
        used
    }

    fn idle_transitions(&mut self, used: &[bool], what: &str) {
        let idle = (0..used.len()).filter(|&origin| !used[origin]).map(OriginId::new);
        self.report(Kind::NeverFires, idle, |_, origin| (format!("this transition {what}"), origin, None));
    }

    /// The table holds neither the written states, nor a transition that fires only together with another.
    fn unused_parts(&mut self, extended: &Extended) {
        let (chart, mut used) = (&extended.chart, self.used_origins());
        let mut entered = vec![false; chart.len()];
        let mut missing = entered.len() + used.iter().filter(|&&used| !used).count();
        explore(extended, self.machine.states().len(), |config, origins| {
            let mut mark =
                |flag: Option<&mut bool>| missing -= flag.map_or(0, |flag| usize::from(!std::mem::replace(flag, true)));
            chart.each_active(ROOT, config, &mut |state| mark(entered.get_mut(state)));
            origins.iter().for_each(|origin| mark(used.get_mut(origin.index())));
            if missing == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let is_cut_short = extended.timing.as_ref().is_some_and(|timing| timing.is_cut_short);
        let if_timed = if is_cut_short { ", or only after a chain of timeouts that is too long to follow" } else { "" };
        let first = self.findings.len();
        let states: Vec<usize> = (0..chart.len()).filter(|&state| !entered[state]).collect();
        self.report(Kind::Unreachable, &states, |_, &state| {
            (format!("the state `{}` cannot be reached{if_timed}", chart.name(state)), OriginId::NONE, None)
        });
        for (finding, &state) in self.findings[first..].iter_mut().zip(&states) {
            (finding.file, finding.line) = (Some(extended.file.clone()), Some(chart.line(state)));
        }
        self.idle_transitions(&used, &format!("can never fire{if_timed}"));
    }

    fn overlaps(&mut self) {
        let (machine, mut pairs) = (self.machine, IndexMap::<_, _, FxBuildHasher>::default());
        for state in self.reached() {
            for input in machine.inputs().ids().filter(|&input| machine.moves(state, input).len() > 1) {
                let origins = || machine.transitions_on(state, input).map(|transition| transition.origin);
                let first = origins().min().unwrap_or(OriginId::NONE);
                for other in origins().filter(|&other| other != first && other != OriginId::NONE) {
                    pairs.entry((first, other)).or_insert((state, input));
                }
            }
        }
        self.report(Kind::Overlap, pairs, |this, ((first, other), (state, input))| {
            let line = machine.origin(first).map_or(0, |origin| origin.line);
            let (name, sent) = (this.name(state), machine.inputs().name(input));
            let message = format!("this and line {line} both allow `{sent}` in `{name}`, so either may happen");
            (message, other, Some((state, Some(input))))
        });
    }

    fn undefined_inputs(&mut self) {
        let machine = self.machine;
        // For each input, the nearest state that leaves it undefined, and how many do.
        let mut gaps = vec![(StateId(0), 0usize); machine.inputs().len()];
        for state in self.reached() {
            for input in machine.inputs().ids().filter(|&input| machine.moves(state, input).is_empty()) {
                let (nearest, states) = gaps[input.index()];
                gaps[input.index()] = (if states == 0 { state } else { nearest }, states + 1);
            }
        }
        let is_wait = |input| machine.timing().is_some_and(|timing| timing.is_wait(machine.inputs().name(input)));
        let gaps = machine.inputs().ids().zip(gaps).filter(|&(input, (_, states))| states > 0 && !is_wait(input));
        self.report(Kind::Undefined, gaps, |this, (input, (state, states))| {
            let others =
                if states > 1 { format!(" and in {}", count(states - 1, "other state")) } else { String::new() };
            let (name, sent) = (this.name(state), machine.inputs().name(input));
            let message = format!("`{sent}` is undefined in `{name}`{others}, so it is not tested there");
            (message, this.origin_of(state), Some((state, None)))
        });
    }

    fn one_way_transitions(&mut self) {
        let (machine, components) = (self.machine, &self.survey.components);
        if components.count() == 1 {
            return;
        }
        let mut returns = vec![false; components.count()];
        machine.initial().iter().for_each(|&state| returns[components.containing(state)] = true);
        let mut downstream_first: Vec<StateId> = self.reached().collect();
        downstream_first.sort_unstable_by_key(|&state| components.containing(state));
        for state in downstream_first {
            returns[components.containing(state)] |=
                machine.moves_from(state).iter().any(|next| returns[components.containing(next.target)]);
        }
        let can_return = |state| returns[components.containing(state)];
        let (mut origins, mut targets) = (FxHashSet::default(), FxHashSet::default());
        let exits = self.reached().filter(|&state| can_return(state)).flat_map(|state| machine.transitions_from(state));
        let exits = exits.filter(|exit| !can_return(exit.target) && targets.insert(exit.target));
        let exits = exits.filter(|exit| exit.origin == OriginId::NONE || origins.insert(exit.origin));
        self.report(Kind::NoWayBack, exits, |this, exit| {
            let name = this.name(exit.target);
            let others = machine.states().iter().filter(|other| *other != name);
            let hint = machine.moves_from(exit.target).is_empty().then(|| did_you_mean(name, others)).flatten();
            let hint = hint.map(|hint| format!("; {hint}")).unwrap_or_default();
            let message = format!("only a reset leads back to the start from `{name}`{hint}");
            (message, exit.origin, Some((exit.source, Some(exit.input))))
        });
    }

    fn equivalent_states(&mut self) {
        let classes = &self.survey.classes;
        if classes.count() == self.machine.states().len() {
            return;
        }
        let mut members = IndexMap::<_, Vec<_>, FxBuildHasher>::default();
        self.reached().for_each(|state| members.entry(classes.containing(state)).or_default().push(state));
        self.report(Kind::Equivalent, members.into_values().filter(|states| states.len() > 1), |this, states| {
            let message = format!("no test tells {} apart", list(states.iter().map(|&state| this.name(state))));
            (message, this.origin_of(states[1]), Some((states[1], None)))
        });
    }
}
