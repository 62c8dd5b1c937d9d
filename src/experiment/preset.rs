//! Preset homing, distinguishing and synchronizing: one word that serves whatever the outputs.

use rustc_hash::FxHashSet;

use super::knowledge::{Goal, Rules};
use super::limits::Meter;
use super::uncertainty::Blocks;
use super::{Answer, Effort, Kind, NotFound, Search, Witness};
use crate::model::{InputId, StateId};

impl Search<'_> {
    /// A word, fixed beforehand.
    pub fn preset(&self, kind: Kind) -> Answer<Vec<InputId>> {
        let meter = Meter::new(self.limits);
        self.rule_out_adaptively(kind, &meter)?;
        let rules = match kind {
            Kind::Homing => Rules::new(self, Goal::Home),
            Kind::Distinguishing => Rules::new(self, Goal::Origins(1)),
            Kind::Synchronizing if self.labelling.is_none() && self.from.len() > 1 && !self.can_merge() => {
                return Err(NotFound::Absent(Witness::never_merged(self)));
            }
            Kind::Synchronizing => Rules { blind: true, ..Rules::new(self, Goal::Home) },
        };
        word(rules, &meter)
    }

    /// A word that always ends in `target`, which is a label where the search has a labelling.
    pub fn preset_transfer(&self, target: StateId) -> Answer<Vec<InputId>> {
        let meter = Meter::new(self.limits);
        let attractor = self.attractor_of(target, &meter)?;
        word(Rules { blind: true, ..Rules::new(self, Goal::Reach(&attractor)) }, &meter)
    }

    /// A word is an adaptive test too, and where there is no such test the proof is much cheaper.
    fn rule_out_adaptively(&self, kind: Kind, meter: &Meter) -> Answer<()> {
        let work = 1_000_000 + 50 * self.machine.transition_count() as u64;
        let any = self.clone().effort(Effort::Any);
        match meter.attempt(work, || Ok(any.adaptive_on(kind, meter))) {
            Some(Err(absent @ NotFound::Absent(_))) => Err(absent),
            _ => Ok(()),
        }
    }

    /// Whether any input takes two states to one.
    fn can_merge(&self) -> bool {
        let mut entered = FxHashSet::default();
        self.machine.transitions().any(|transition| !entered.insert((transition.input, transition.target)))
    }
}

/// Finds some word, and then a shorter one with ever wider beams, until one is exact.
pub(super) fn word(rules: Rules<'_>, meter: &Meter) -> Answer<Vec<InputId>> {
    let mut blocks = Blocks::new(rules, meter);
    let root = blocks.game.root();
    let mut best = match blocks.best_first(root)? {
        Ok(word) => word,
        Err(lost) => return Err(NotFound::Absent(Witness::no_word(rules, blocks.game.set(lost)))),
    };
    rules.search.shorten(meter, || {
        let mut width = if rules.search.effort == Effort::Shortest { usize::MAX } else { 4 };
        loop {
            let swept = blocks.beam(vec![vec![root]], width, best.len())?;
            best = swept.word.unwrap_or(std::mem::take(&mut best));
            if swept.is_exact {
                return Ok(());
            }
            width *= 4;
        }
    })?;
    Ok(best)
}
