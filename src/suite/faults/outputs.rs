//! Output faults: every transition leads where it should, so taking each one once is complete.
//!
//! A deterministic specification gets a shortest tour. Where it leaves choices the route depends on the answers, so
//! the tour goes to the nearest cell not yet tried, over the answers seen so far.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::models::Mutation;
use super::{mutation, postman};
use crate::experiment::{Kind, Search, TestCase};
use crate::model::{Builder, Components, InputId, Machine, OutputId, StateId};
use crate::strategy::{Action, Guarantee, Preset, Strategy};
use crate::suite::adaptive::beliefs::{Answers, Belief, Beliefs, Trail, Word};
use crate::suite::adaptive::script::{Link, Script, Sequel};
use crate::suite::adaptive::{choices, wander};
use crate::text::count;

/// The most cells of the observable form that a tour takes in, beyond those of the specification.
const MAX_EXTRA_CELLS: usize = 1_000_000;
/// How often in a row a nondeterministic device may turn the tour away from the cells that are left.
const PATIENCE: usize = 1000;

pub(super) fn strategy(spec: Arc<Machine>, reset_cost: Option<u32>) -> Box<dyn Strategy> {
    if spec.is_deterministic() && reset_cost.is_some() {
        let tests = postman::tour(&spec, spec.initial()[0], reset_cost).expect("resets reach every transition");
        return Box::new(Preset::new(tests, guarantee("conforms").assuming(Guarantee::RESET_WORKS)));
    }
    let rescued = spec.clone();
    let script = Script::new(move |link| async move {
        let mut beliefs = Beliefs::new(spec.clone());
        let belief = beliefs.of(&link.start());
        let mut tour = Tour { link: link.clone(), beliefs, belief, reset_cost, seen: FxHashMap::default() };
        if reset_cost.is_none() && !tour.synchronize().await {
            return mutation::run(link, Mutation::of_outputs(spec), None).await;
        }
        tour.run().await;
        Sequel::None
    });
    Box::new(script.rescued_by(move || wander(rescued, Some(reset_cost?)).ok()))
}

fn guarantee(verdict: &str) -> Guarantee {
    Guarantee::claiming(format!("Any device with faults only in its outputs that answered like this {verdict}."))
        .assuming("every transition leads to the state that the specification says")
}

/// The inputs to an untried cell, each but the last with where it should lead.
type Route = Vec<(InputId, Option<Belief>)>;

struct Tour {
    link: Link,
    beliefs: Beliefs,
    belief: Belief,
    reset_cost: Option<u32>,
    /// The answers in each cell that was tried.
    seen: FxHashMap<(Belief, InputId), Answers>,
}

impl Tour {
    async fn send(&mut self, input: InputId) -> OutputId {
        let output = self.link.send(input).await;
        let seen = self.seen.entry((self.belief, input)).or_default();
        seen.extend((!seen.contains(&output)).then_some(output));
        self.belief = self.beliefs.follow(self.belief, input, output);
        output
    }

    /// Brings the device into a known state without believing its outputs, which may be the faulty ones.
    async fn synchronize(&mut self) -> bool {
        let start = self.link.start();
        if start.len() == 1 {
            return true;
        }
        let mut blind = Builder::copy_of(self.beliefs.spec());
        blind.transitions.iter_mut().for_each(|transition| transition.output = OutputId(0));
        let Ok(test) = Search::among(&blind.build(), start).adaptive(Kind::Homing) else { return false };
        let mut node = TestCase::ROOT;
        while let Some(input) = test.input(node) {
            self.send(input).await;
            node = test.branches(node)[0].1;
        }
        self.seen.clear();
        true
    }

    async fn run(mut self) {
        let spec = self.beliefs.spec().clone();
        let here = self.beliefs.members(self.belief)[0];
        let fixed = self.reset_cost.is_none() && Machine::clone(&spec).starting_in(&[here]).is_deterministic();
        match fixed.then(|| postman::tour(&spec, here, None)).flatten() {
            Some(tests) => {
                for input in tests.concat() {
                    self.send(input).await;
                }
            }
            None => {
                if let Err(cause) = self.cover().await {
                    return self.link.note(cause);
                }
            }
        }

        let tried = count(self.seen.len(), "pair");
        let mut earned = if self.seen.values().any(|answers| answers.len() > 1) {
            Guarantee::claiming(format!(
                "Every answer was allowed in the {tried} of state and input that were reached."
            ))
            .noting("The device made different choices in the same state, so one try of each proves nothing more.")
        } else if self.reset_cost.is_some() {
            guarantee("conforms").assuming(Guarantee::RESET_WORKS)
        } else {
            guarantee("conforms from here on")
        };
        if earned.notes.is_empty() && !fixed {
            earned = earned.assuming("the device always makes the same choice in the same state");
        }
        let tried: usize = self.seen.keys().filter(|cell| self.beliefs.members(cell.0).len() == 1).count();
        let cells = spec.states().ids().map(|state| self.beliefs.defined(state.into()).count()).sum::<usize>();
        if tried < cells && spec.is_observable() {
            let left = count(cells - tried, "pair");
            earned = earned.noting(format!("{left} of state and input could not be reached, and went untested."));
        }
        self.link.claim(earned);
        self.link.amend(|held| held.choices = choices::of_answers(&self.beliefs, &self.seen));
    }

    async fn cover(&mut self) -> Result<(), String> {
        let spec = self.beliefs.spec().clone();
        let components = self.reset_cost.is_none().then(|| Components::of(&spec));
        let (mut setbacks, mut tried) = (0, 0);
        while let Some((resets, word)) = self.route(components.as_ref()) {
            if resets {
                self.link.act(Action::Reset).await;
                self.belief = self.beliefs.initial();
            }
            for (input, expected) in word {
                self.send(input).await;
                if Some(self.belief) != expected {
                    break;
                }
            }
            setbacks = if std::mem::replace(&mut tried, self.seen.len()) == tried { setbacks + 1 } else { 0 };
            if setbacks > PATIENCE {
                return Err(
                    "The device would not go back to some states that it had reached, so the tour is unfinished."
                        .into(),
                );
            } else if tried > spec.transition_count() + MAX_EXTRA_CELLS {
                return Err("The observable form of the specification is too large to tour.".into());
            }
        }
        Ok(())
    }

    /// Whether to reset, and the way on from there.
    fn route(&mut self, components: Option<&Components>) -> Option<(bool, Route)> {
        let Some(cost) = self.reset_cost else {
            let within_component = self.nearest(self.belief, usize::MAX, components);
            return Some((false, within_component.or_else(|| self.nearest(self.belief, usize::MAX, None))?));
        };
        let onward = self.nearest(self.belief, usize::MAX, None);
        let within = onward.as_ref().map_or(usize::MAX, |word| word.len().saturating_sub(cost as usize + 1));
        let start = self.beliefs.initial();
        self.nearest(start, within, None).map(|word| (true, word)).or(onward.map(|word| (false, word)))
    }

    /// With `components`, only inputs that stay in theirs are goals.
    fn nearest(&mut self, start: Belief, within: usize, components: Option<&Components>) -> Option<Route> {
        let spec = self.beliefs.spec().clone();
        let mut trail = Trail::new(start);
        let mut at = 0;
        while let Some(&belief) = trail.get(at).filter(|_| trail.depth(at) < within) {
            let state = self.beliefs.members(belief)[0];
            let leads = |input, kept: &dyn Fn(StateId) -> bool| spec.moves(state, input).iter().all(|n| kept(n.target));
            let stays = |target| components.is_none_or(|found| found.containing(target) == found.containing(state));
            let inputs: Word = self.beliefs.defined(belief).collect();
            let untried = inputs.iter().filter(|&&x| !self.seen.contains_key(&(belief, x)) && leads(x, &stays));
            // Loops first, since any other input must come back for them.
            if let Some(&input) = untried.min_by_key(|&&input| !leads(input, &|target| target == state)) {
                let stops = trail.nodes_to(at).into_iter().map(|&belief| Some(belief)).chain([None]);
                return Some(trail.word(at, input).into_iter().zip(stops).collect());
            }
            for input in inputs {
                for &output in self.seen.get(&(belief, input)).into_iter().flatten() {
                    trail.reach(self.beliefs.follow(belief, input, output), at, input);
                }
            }
            at += 1;
        }
        None
    }
}
