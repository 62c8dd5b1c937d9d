//! One step at which the device may be in the last extra state and go astray, and what becomes of it if it does.

use super::ledger::{ALL_RIVALS, Ledger, RivalSet};
use super::walk::Walk;
use crate::model::{InputId, StateId};
use crate::suite::complete::Prepared;

/// The time at which a lost rival is back on track.
pub const NEVER: usize = usize::MAX;

pub struct Visit {
    /// When the input is sent.
    pub time: usize,
    pub input: InputId,
    /// The path that brought the device here, if it can be in the last extra state by no other.
    pub row: Option<usize>,
    /// Its cell waits for the outcome.
    pub claims: bool,
    /// The planner meant to make it.
    pub intended: bool,
    /// The rivals before their first step. They are not listed until then, since most die of it.
    pub unlisted: Option<RivalSet>,
    pub live: Vec<Rival>,
    pub survivors: Vec<Survivor>,
    /// The latest `clear` of a survivor.
    pub clear: usize,
}

/// Where the device is if the visited input took it to a state that imitates `origin`.
#[derive(Clone, Copy)]
pub struct Rival {
    origin: StateId,
    pub state: StateId,
    /// An upper bound.
    layer: u32,
    /// How many inputs it has had since it first met one that the last extra state may be wrong on.
    since_doubt: u32,
    /// Those inputs begin an identifier that the last extra state is known to answer rightly.
    scripted: bool,
    /// The only such input that it has met. It is followed as if that input's cell were done.
    awaits: Option<InputId>,
}

/// A rival that the test is not proven to expose.
#[derive(Clone, Copy)]
pub struct Survivor {
    pub origin: StateId,
    /// The time from which it is where a right device would be.
    pub clear: usize,
    /// It is exposed after all once the visit's row is done on this input.
    pub awaits: Option<InputId>,
}

enum Fate {
    Lives,
    Dies,
    DiesIfProven,
    Rejoins,
    Lost,
}

impl Visit {
    pub fn is_live(&self) -> bool {
        self.unlisted.is_some() || !self.live.is_empty()
    }

    /// Takes the last step of `walk`. True if a rival died or rejoined.
    pub fn follow(&mut self, prepared: &Prepared, ledger: &Ledger, walk: &Walk) -> bool {
        let (now, chain) = (walk.now(), walk.chain(self.time));
        let mut live = std::mem::take(&mut self.live);
        let mut resolved = false;
        if let Some(set) = self.unlisted.take() {
            let (target, next) = (walk.states[now - 1], walk.inputs[now - 1]);
            let rival = |origin| {
                let layer = top_layer(chain, origin, chain.len());
                Rival { origin, state: origin, layer, since_doubt: 0, scripted: true, awaits: None }
            };
            if set == ALL_RIVALS {
                // The others answer differently at once, for certain unless they are the last extra state.
                let last = chain[chain.len() - 1];
                let alike = prepared.answering_alike(target, next).filter(|&state| state != last).chain([last]);
                live.extend(alike.filter(|&state| state != target).map(rival));
                resolved = true;
            } else {
                live.extend(ledger.rivals(set, &prepared.table, target).into_iter().map(rival));
            }
        }
        let (table, input, arrived) = (&*prepared.table, walk.inputs[now - 1], walk.state());
        let expected = table.take(walk.states[now - 1], input).output;
        // Most rivals keep clear of the extra states, and of the right one.
        live.retain_mut(|rival| {
            if rival.layer == 0
                && rival.since_doubt == 0
                && let Some(step) = table.step(rival.state, input)
            {
                if step.output != expected {
                    resolved = true;
                    return false;
                } else if step.target != arrived && step.target != chain[0] {
                    rival.state = step.target;
                    return true;
                }
            }
            let fate = self.step(rival, prepared, ledger, walk);
            match fate {
                Fate::Lives => return true,
                Fate::Dies => {}
                Fate::DiesIfProven => self.survive(rival.origin, NEVER, rival.awaits),
                Fate::Rejoins => self.survive(rival.origin, now, None),
                Fate::Lost => self.survive(rival.origin, NEVER, None),
            }
            resolved |= !matches!(fate, Fate::Lost);
            false
        });
        self.live = live;
        resolved
    }

    #[inline(never)]
    fn step(&self, rival: &mut Rival, prepared: &Prepared, ledger: &Ledger, walk: &Walk) -> Fate {
        let (now, chain) = (walk.now(), walk.chain(self.time));
        let input = walk.inputs[now - 1];
        let Some(step) = prepared.table.step(rival.state, input) else { return Fate::Lost };
        let differs = step.output != prepared.table.take(walk.states[now - 1], input).output;
        let in_doubt = rival.layer as usize == chain.len() && !self.row.is_some_and(|row| ledger.is_done(row, input));
        let seen = || input == self.input || self.row.is_some_and(|row| ledger.cell(row, input).seen);
        if in_doubt && !(differs && seen()) {
            let only = rival.since_doubt == 0 || rival.awaits == Some(input);
            rival.awaits = (only && self.claims && input != self.input).then_some(input);
            rival.since_doubt += 1;
        } else if rival.since_doubt > 0 {
            rival.since_doubt += 1;
        }
        if rival.since_doubt > 0 {
            let script = &walk.inputs[now - rival.since_doubt as usize..];
            rival.scripted = rival.scripted && prepared.identifiers.have_prefix(chain[chain.len() - 1], script);
            if !rival.scripted && rival.awaits.is_none() {
                return Fate::Lost;
            }
        }
        if differs {
            return if rival.scripted { Fate::Dies } else { Fate::DiesIfProven };
        }
        let mut layer = top_layer(chain, step.target, rival.layer as usize + 1);
        if layer > 0 && rival.layer == 0 && ledger.clears((rival.state, input), self.input) {
            layer = 0;
        }
        (rival.state, rival.layer) = (step.target, layer);
        match (step.target == walk.state(), rival.since_doubt > 0) {
            (true, true) => Fate::Lost,
            (true, false) if layer == 0 => Fate::Rejoins,
            _ => Fate::Lives,
        }
    }

    fn survive(&mut self, origin: StateId, clear: usize, awaits: Option<InputId>) {
        self.survivors.push(Survivor { origin, clear, awaits });
        self.clear = self.clear.max(clear);
    }

    /// Follows its rivals no further.
    pub fn abandon(&mut self, prepared: &Prepared, ledger: &Ledger, walk: &Walk) {
        let unlisted = self.unlisted.take().map(|set| ledger.rivals(set, &prepared.table, walk.states[self.time + 1]));
        let live = std::mem::take(&mut self.live).into_iter().map(|rival| rival.origin);
        unlisted.into_iter().flatten().chain(live).for_each(|origin| self.survive(origin, NEVER, None));
    }
}

/// The highest layer up to `highest` that imitates `state`.
#[inline]
fn top_layer(chain: &[StateId], state: StateId, highest: usize) -> u32 {
    chain[..highest.min(chain.len())].iter().rposition(|&imitated| imitated == state).map_or(0, |at| at as u32 + 1)
}
