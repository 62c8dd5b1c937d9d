//! Whether a timed test kept to its schedule closely enough to be judged.
//!
//! The specification takes steps to be instant and waits to be exact. Whatever more they took is lost time,
//! during which the device's clock ran on.

use std::time::Duration;

use super::session::Entry;
use crate::model::Timing;

/// The lost time, if it casts doubt on the last step.
///
/// A wrong answer may be owed to any time lost since a running timer could have started. A right one is in
/// doubt only if the waits that it rests on overran, because a late device would then look right.
pub fn doubt(timing: &Timing, entries: &[Entry], answer_allowed: bool) -> Option<Duration> {
    let last = entries.last()?;
    let (mut waited, mut began) = (Duration::ZERO, last.began);
    for (back, entry) in entries.iter().rev().enumerate() {
        if waited > timing.horizon {
            break;
        }
        waited += entry.wait.unwrap_or_default();
        began = entry.began;
        if answer_allowed && entry.wait.is_none() && back > 0 {
            break;
        }
    }
    let lost = (last.ended - began).saturating_sub(waited);
    (lost > timing.tolerance / 2 && !(answer_allowed && waited.is_zero())).then_some(lost)
}
