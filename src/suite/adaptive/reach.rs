//! Turns the bound that the user asked for into one for the machine that the device's choices leave.
//!
//! Choices can make that machine much smaller than the specification. Each state of the gap could hide one more step
//! of a combination lock, so closing it multiplies any complete suite by the number of inputs. A gap is closed where
//! that is affordable, and otherwise the guarantee states the smaller bound.

use super::teacher::Stop;
use crate::model::Machine;
use crate::strategy::{Guarantee, Strategy};
use crate::suite::{Bound, PlanError};
use crate::text::count;

/// So many words are always worth sending to close a gap that the user may not have thought of.
const CHEAP_WORDS: f64 = 2_000.0;
/// And so many, to reach a number of states that the user named.
const DEAR_WORDS: f64 = 5_000_000.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Reach {
    bound: Bound,
    /// The states of the minimal specification.
    nominal: usize,
}

/// How the planned bound differs from the one that was asked for.
#[derive(Default)]
pub(super) struct Shortfall {
    pub note: Option<String>,
    inconclusive: bool,
}

impl Shortfall {
    pub fn limiting(&self, earned: Guarantee) -> Guarantee {
        Guarantee { claim: earned.claim.filter(|_| !self.inconclusive), ..earned }
    }
}

impl Reach {
    pub fn new(spec: &Machine, bound: Bound) -> Self {
        Self { bound, nominal: spec.minimized().states().len() }
    }

    pub fn asked(self) -> usize {
        match self.bound {
            Bound::Extra(extra) => self.nominal.saturating_add(extra),
            Bound::MaxStates(states) => states,
        }
    }

    /// The extra states that were asked for.
    pub fn extra(self) -> usize {
        self.asked().saturating_sub(self.nominal)
    }

    /// Plans for a minimal deterministic `hypothesis`.
    pub fn plan(
        self,
        hypothesis: &Machine,
        suite: impl Fn(Bound) -> Result<Box<dyn Strategy>, PlanError>,
    ) -> Result<(Box<dyn Strategy>, Shortfall), Stop> {
        let (size, asked) = (hypothesis.states().len(), self.asked());
        let gave_up =
            |error| Stop::GaveUp(format!("No complete suite could be planned for the device's choices: {error}."));
        let (named, least) = (matches!(self.bound, Bound::MaxStates(_)), self.extra());
        if size >= asked {
            // States of a partial machine that no word tells apart may be one state of the device.
            if !hypothesis.is_complete()
                && let Ok(planned) = suite(Bound::MaxStates(asked))
            {
                return Ok((planned, Shortfall::default()));
            }
            let note = (size > asked).then(|| {
                format!("The device has more than the {} assumed, so the bound was raised.", count(asked, "state"))
            });
            let extra = if named || size == asked { 0 } else { least };
            return Ok((suite(Bound::Extra(extra)).map_err(gave_up)?, Shortfall { note, inconclusive: false }));
        }

        let gap = asked - size;
        let affordable = |words| affordable_extra(hypothesis, least.min(gap), gap, words);
        let extra = if named && affordable(DEAR_WORDS) == gap { gap } else { affordable(CHEAP_WORDS) };
        let (planned, extra) = match suite(if named { Bound::MaxStates(size + extra) } else { Bound::Extra(extra) }) {
            Err(_) if extra > least => (suite(Bound::Extra(least)), least),
            planned => (planned, extra),
        };
        let note = (extra < gap).then(|| {
            format!(
                "The device's choices leave {} of the specification's {}. The bound is {} and not {asked}, because \
                 each state more multiplies the run.",
                size,
                count(self.nominal, "state"),
                size + extra
            )
        });
        Ok((planned.map_err(gave_up)?, Shortfall { inconclusive: named && note.is_some(), note }))
    }
}

/// The most extra states, from `least` to `most`, that need no more than `words` words or twice those for `least`.
fn affordable_extra(hypothesis: &Machine, least: usize, most: usize, mut words: f64) -> usize {
    if least == most || least > CHEAP_WORDS as usize {
        return least;
    }
    let (mut from_state, mut total) = (vec![1.0; hypothesis.states().len()], 0.0);
    for extra in 0..=most {
        let longer = |state| hypothesis.moves_from(state).iter().map(|next| from_state[next.target.index()]).sum();
        from_state = hypothesis.states().ids().map(longer).collect();
        let added: f64 = from_state.iter().sum();
        total += added;
        if added == 0.0 {
            break;
        } else if extra <= least {
            words = words.max(2.0 * total);
        } else if total > words {
            return extra - 1;
        }
        if total.is_infinite() {
            return least;
        }
    }
    most
}
