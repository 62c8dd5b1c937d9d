//! The tree of states, and what leaving and entering them does to a config.
//!
//! A compound state keeps the position of its active child in a slot. While it is inactive, the slot holds the child
//! that it would start in, so that equal situations are equal configs and history needs no storage of its own.

use std::fmt::Write;
use std::sync::Arc;

use super::timer::Clock;
use super::{Deadline, Expr, Rule};

/// The compound state that holds all others. Its rules are those written `from: "*"`.
pub(crate) const ROOT: usize = 0;

/// What a state remembers while it is inactive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum History {
    #[default]
    None,
    Shallow,
    Deep,
}

#[derive(Debug, Default)]
struct State {
    name: String,
    /// Where it is first written.
    line: u32,
    parent: usize,
    /// Its place among its parent's children.
    position: usize,
    depth: usize,
    children: Vec<usize>,
    parallel: bool,
    history: History,
    initial: usize,
    /// Where a compound state keeps its active child.
    slot: Option<usize>,
    clock: Option<Clock>,
    /// Each with its action, and sorted by that.
    rules: Vec<(usize, Arc<Rule>)>,
    /// Soonest first.
    deadlines: Vec<Deadline>,
}

#[derive(Debug)]
pub(crate) struct Chart {
    states: Vec<State>,
}

impl Default for Chart {
    fn default() -> Self {
        Self { states: vec![State::default()] }
    }
}

impl Chart {
    pub fn add_state(&mut self, parent: usize, name: &str, line: u32, parallel: bool, history: History) -> usize {
        let (id, above) = (self.states.len(), &mut self.states[parent]);
        let (position, depth) = (above.children.len(), above.depth + 1);
        above.children.push(id);
        self.states.push(State {
            name: name.into(),
            line,
            parent,
            position,
            depth,
            parallel,
            history,
            ..State::default()
        });
        id
    }

    pub fn start_in(&mut self, child: usize) {
        let State { parent, position, .. } = self.states[child];
        self.states[parent].initial = position;
    }

    pub fn add_rule(&mut self, state: usize, action: usize, rule: Arc<Rule>) {
        self.states[state].rules.push((action, rule));
    }

    pub fn add_deadline(&mut self, state: usize, deadline: Deadline) {
        self.states[state].deadlines.push(deadline);
    }

    /// Gives each compound state a slot at the end of `start`. Call it once all states are there.
    pub fn place_states(&mut self, start: &mut Vec<i64>) {
        for state in self.states.iter_mut().filter(|state| !state.parallel && !state.children.is_empty()) {
            state.slot = Some(start.len());
            start.push(state.initial as i64);
        }
    }

    /// Sorts the rules, and gives each state with a deadline a clock at the end of `start`. Call it last.
    pub fn finish(&mut self, start: &mut Vec<i64>) {
        // States that are never active together share a clock.
        let mut shared = vec![None; self.states.len()];
        for id in 0..self.states.len() {
            let parent = self.states[id].parent;
            let owner = if self.states[parent].parallel { None } else { Some(&mut shared[parent]) };
            let state = &mut self.states[id];
            state.rules.sort_by_key(|(action, _)| *action);
            if !state.deadlines.is_empty() {
                Deadline::merge(&mut state.deadlines);
                state.clock = Some(*owner.unwrap_or(&mut None).get_or_insert_with(|| Clock::append_to(start)));
            }
        }
    }

    pub fn len(&self) -> usize {
        self.states.len()
    }

    pub fn is_flat(&self) -> bool {
        self.states[ROOT].children.len() + 1 == self.states.len()
    }

    pub fn name(&self, state: usize) -> &str {
        &self.states[state].name
    }

    pub fn line(&self, state: usize) -> u32 {
        self.states[state].line
    }

    pub fn children(&self, state: usize) -> &[usize] {
        &self.states[state].children
    }

    pub fn depth(&self, state: usize) -> usize {
        self.states[state].depth
    }

    pub fn rules(&self, state: usize) -> &[(usize, Arc<Rule>)] {
        &self.states[state].rules
    }

    #[inline]
    pub fn rules_on(&self, state: usize, action: usize) -> impl Iterator<Item = &Rule> {
        let rules = self.rules(state);
        let first = rules.partition_point(|(other, _)| *other < action);
        rules[first..].iter().take_while(move |(other, _)| *other == action).map(|(_, rule)| &**rule)
    }

    pub fn deadlines(&self, state: usize) -> &[Deadline] {
        &self.states[state].deadlines
    }

    pub(super) fn clock(&self, state: usize) -> Option<Clock> {
        self.states[state].clock
    }

    /// `state` and the states around it, innermost first, without the root.
    pub fn lineage(&self, state: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(state), |&state| Some(self.states[state].parent)).take_while(|&state| state != ROOT)
    }

    /// The one active child of a compound state, or all regions of a parallel one.
    #[inline]
    pub fn active_children(&self, state: usize, config: &[i64]) -> &[usize] {
        let State { children, slot, .. } = &self.states[state];
        slot.map_or(children, |slot| std::slice::from_ref(&children[config[slot] as usize]))
    }

    /// Calls `visit` with `state` and each active state inside it.
    pub fn each_active(&self, state: usize, config: &[i64], visit: &mut impl FnMut(usize)) {
        visit(state);
        self.active_children(state, config).iter().for_each(|&child| self.each_active(child, config, visit));
    }

    /// The slots, and their values, that say that `state` is active.
    fn path(&self, state: usize) -> impl Iterator<Item = (usize, i64)> {
        self.lineage(state).filter_map(|state| {
            let State { parent, position, .. } = self.states[state];
            Some((self.states[parent].slot?, position as i64))
        })
    }

    pub fn is_active(&self, state: usize) -> Expr {
        Expr::all(self.path(state).map(|(slot, at)| Expr::Same(Box::new([Expr::Slot(slot), Expr::Constant(at)]))))
    }

    /// The outermost state that a transition leaves, and the outermost that it enters.
    pub fn crossing(&self, source: usize, target: usize, config: &[i64]) -> (usize, usize) {
        let (mut from, mut to, mut entered) = (source, target, target);
        while from != to {
            if self.depth(from) > self.depth(to) {
                from = self.states[from].parent;
            } else {
                (entered, to) = (to, self.states[to].parent);
            }
        }
        if to == target || self.states[to].parallel { (to, to) } else { (self.active_children(to, config)[0], entered) }
    }

    /// Makes `target` active. The clocks that start are uncertain by `slack` milliseconds.
    pub fn enter(&self, (left, entered): (usize, usize), target: usize, slack: i64, config: &mut [i64]) {
        self.clear(left, target, false, config);
        self.clear(entered, target, false, config);
        self.path(target).for_each(|(slot, position)| config[slot] = position);
        if slack > 0 {
            let mut started = Vec::new();
            self.each_active(entered, config, &mut |state| started.extend(self.clock(state)));
            started.into_iter().for_each(|clock| clock.start(slack, config));
        }
    }

    /// Stops the clocks in `id`, and forgets its active children unless history keeps them.
    /// A transition to a state inside one with history overrides that history.
    fn clear(&self, id: usize, target: usize, kept_deep: bool, config: &mut [i64]) {
        let state = &self.states[id];
        if let Some(clock) = state.clock {
            clock.start(0, config);
        }
        if state.children.is_empty() {
            return;
        }
        let overridden = self.lineage(target).skip(1).any(|around| around == id);
        let history = if overridden { History::None } else { state.history };
        let kept_deep = kept_deep || history == History::Deep;
        for index in 0..self.active_children(id, config).len() {
            self.clear(self.active_children(id, config)[index], target, kept_deep, config);
        }
        if let Some(slot) = state.slot.filter(|_| !kept_deep && history == History::None) {
            config[slot] = state.initial as i64;
        }
    }

    /// Such as `on.busy`, `on(left.a+right.b)` or `idle@900ms`; then `on~busy` for a state that would resume there.
    pub fn describe(&self, config: &[i64], out: &mut String) {
        self.describe_state(self.active_children(ROOT, config)[0], config, out);
        if self.is_flat() {
            return;
        }
        for (id, state) in self.states.iter().enumerate() {
            let remembers = state.slot.is_some_and(|slot| config[slot] != state.initial as i64);
            if remembers && !self.path(id).all(|(slot, position)| config[slot] == position) {
                let _ = write!(out, " {}~{}", state.name, self.name(self.active_children(id, config)[0]));
            }
        }
    }

    fn describe_state(&self, id: usize, config: &[i64], out: &mut String) {
        let state = &self.states[id];
        out.push_str(&state.name);
        if let Some(clock) = state.clock {
            clock.describe(&state.deadlines, config, out);
        }
        for (index, &child) in self.active_children(id, config).iter().enumerate() {
            out.push(match (state.parallel, index) {
                (false, _) => '.',
                (true, 0) => '(',
                (true, _) => '+',
            });
            self.describe_state(child, config, out);
        }
        out.extend(state.parallel.then_some(')'));
    }
}
