//! Measures what a reset costs in steps, with a few short tests that are judged like any others.

use std::time::Duration;

use tokio::time::Instant;

use crate::model::InputId;
use crate::run::execute::{Bench, Halt};

const STEPS: usize = 6;
/// Slower resets are measured only once.
const QUICK_RESET: Duration = Duration::from_millis(50);
/// About what a short suite spends on planning for each step and reset that it saves.
const PLANNING: Duration = Duration::from_micros(20);

pub struct Measured {
    /// Without the set-up, and rounded to a power of four so that most runs of a campaign make the same suite.
    pub reset_cost: u32,
    pub step: Duration,
    pub steps_are_free: bool,
}

/// `None` if the specification allows too few steps to tell.
pub async fn measure(bench: &Bench<'_>) -> Result<Option<Measured>, Halt> {
    let mut probe = bench.probe();
    let (mut steps, mut least_reset) = (Vec::new(), Duration::MAX);
    for round in 0..3 {
        probe.reset();
        for step in 0..STEPS {
            let count = probe.oracle.behaviour().input_count();
            let mut inputs = (0..count.min(1000)).map(|offset| InputId::new((offset + step) % count));
            let Some(input) = inputs.find(|input| probe.oracle.defines(*input) == Ok(true)) else { break };
            let began = Instant::now();
            probe.send(input).await?;
            // A process that was restarted is not ready until its first answer, so that counts with the reset.
            match (round, step) {
                (0, 0) => {}
                (_, 0) => least_reset = least_reset.min(began.elapsed()),
                _ => steps.push(began.elapsed()),
            }
        }
        if round > 0 && least_reset > QUICK_RESET {
            break;
        }
    }
    steps.sort_unstable();
    Ok(steps.get(steps.len() / 2).map(|&step| {
        let ratio =
            least_reset.div_duration_f64(step.max(Duration::from_micros(1))) - 1.0 - bench.setup_length() as f64;
        let steps_are_free = bench.pool.rig.is_in_process() && step.max(least_reset) < PLANNING;
        Measured { reset_cost: 4u32.pow(ratio.clamp(1.0, 1e6).log(4.0).round() as u32), step, steps_are_free }
    }))
}
