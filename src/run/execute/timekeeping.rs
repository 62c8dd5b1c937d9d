//! Whether a timed test kept to its schedule closely enough to be judged.
//!
//! The specification takes steps to be instant and waits to be exact. Whatever more they took is lost time,
//! during which the device's clock ran on. It makes a right device look early, and a late one look right. A test
//! that loses at most half the tolerance is judged, so that is also how sharp the edges of a window are.

use std::time::Duration;

use tokio::time::Instant;

use super::Halt;
use super::session::Entry;
use crate::model::{Behaviour, Timing};
use crate::run::QUIET;

/// Whether waiting in an initial state changes anything.
pub fn runs_from_the_start(behaviour: &dyn Behaviour) -> bool {
    let waits = behaviour.timing().into_iter().flat_map(|timing| &timing.waits);
    let mut runs = false;
    for wait in waits.filter_map(|(name, _)| behaviour.find_input(name)) {
        for start in behaviour.initial_configs() {
            // A mistake in the specification is reported by the test that meets it.
            let _ = behaviour.successors(&start, wait, &mut |next| {
                runs |= next.target != &start[..] || next.output != QUIET;
            });
        }
    }
    runs
}

/// The time lost since a running timer could have started, if it casts doubt on the last step.
///
/// `reset_began` is given if the reset starts a timer. A right answer that rests on no wait is never in doubt.
pub fn doubt(timing: &Timing, reset_began: Option<Instant>, entries: &[Entry], allowed: bool) -> Option<Duration> {
    let last = entries.last()?;
    let (mut waited, mut began) = (Duration::ZERO, last.began);
    for entry in entries.iter().rev() {
        if waited > timing.horizon {
            break;
        }
        waited += entry.wait.unwrap_or_default();
        began = entry.began;
    }
    if let Some(reset) = reset_began.filter(|_| waited <= timing.horizon) {
        began = began.min(reset);
    }
    let lost = (last.ended - began).saturating_sub(waited);
    (lost > timing.tolerance / 2 && !(allowed && waited.is_zero())).then_some(lost)
}

pub fn unsure(lost: Duration) -> Halt {
    let lost = humantime::format_duration(Duration::from_millis(lost.as_millis() as u64));
    Halt::Unsure(format!(
        "A timed test took {lost} longer than its waits, which is over half the tolerance, so early and late \
         cannot be told from right. The machine is too loaded or the device too slow; raise the tolerance."
    ))
}
