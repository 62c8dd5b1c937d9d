//! Joins the reports of shards. Only all of them together earn the guarantee.

use super::{Report, Shard, SliceReport, Stop};
use crate::strategy::Guarantee;
use crate::text;

/// Fails with the position of a report that is no shard of the first one's campaign, and the cause. A shard may be
/// given more than once, as after a retry: all that each found counts.
pub fn merge(mut reports: Vec<Report>) -> Result<Report, (usize, &'static str)> {
    let first = reports.first().ok_or((0, "there is no report to merge"))?;
    let count = first.shard.map_or(0, |shard| shard.count);
    for (position, report) in reports.iter().enumerate() {
        let shard = report.shard.filter(Shard::is_valid).ok_or((position, "it is not from a run with `--shard`"))?;
        if shard.count != count || report.slices.len() != first.slices.len() || report.campaign != first.campaign {
            let cause = "it is from another campaign than the first report: the specification, the scenario, the \
                         options, the number of shards and the version of gedanken must all be the same";
            return Err((position, cause));
        }
    }
    reports.sort_by_key(|report| report.shard.map(|shard| shard.index));
    reports.dedup();
    let present = |index: &u32| reports.iter().any(|report| report.shard == Some(Shard { index: *index, count }));
    let missing: Vec<u32> = (1..=count).filter(|index| !present(index)).collect();

    let guarantees: Vec<Guarantee> = (0..reports[0].slices.len())
        .map(|slice| joint_guarantee(&reports.iter().map(|report| &report.slices[slice]).collect::<Vec<_>>()))
        .collect();
    let mut others = reports.into_iter();
    let mut whole = others.next().unwrap_or_default();
    others.for_each(|report| absorb(&mut whole, report));
    for (slice, guarantee) in whole.slices.iter_mut().zip(guarantees) {
        slice.guarantee = if missing.is_empty() { guarantee } else { Guarantee::default() };
        slice.joint_guarantee = None;
    }
    if !missing.is_empty() {
        whole.stopped = Some(Stop::Unsure(format!("Missing of the {count} shards: {}.", text::list(missing))));
    }
    whole.shard = None;
    whole.conclude();
    Ok(whole)
}

fn joint_guarantee(parts: &[&SliceReport]) -> Guarantee {
    let promised: Option<Vec<&Guarantee>> = parts.iter().map(|part| part.joint_guarantee.as_ref()).collect();
    let Some(promised) = promised else {
        return Guarantee::default().noting("Not every shard finished its part.");
    };
    if parts[0].walk {
        let steps: u64 = parts.iter().map(|part| part.steps).sum();
        return Guarantee::claiming(format!(
            "No answer was wrong in walks of {steps} steps. That is coverage, not proof."
        ));
    }
    if parts.iter().any(|part| part.done != parts[0].done) {
        return Guarantee::default().noting("The shards saw different answers, so they did not split the same tests.");
    }
    let weakest = promised.into_iter().min_by_key(|guarantee| (guarantee.claim.is_some(), guarantee.max_states));
    weakest.cloned().unwrap_or_default().assuming("every shard tested the same system")
}

fn absorb(whole: &mut Report, part: Report) {
    whole.steps += part.steps;
    whole.resets += part.resets;
    whole.seconds += part.seconds;
    whole.measured.absorb(part.measured);
    whole.incident = whole.incident.take().or(part.incident);
    whole.stopped = whole.stopped.take().into_iter().chain(part.stopped).min_by_key(|stop| *stop == Stop::Budget);
    for failure in part.failures {
        failure.join(&mut whole.failures);
    }
    for (mine, theirs) in whole.slices.iter_mut().zip(part.slices) {
        mine.steps += theirs.steps;
        mine.resets += theirs.resets;
        mine.seconds += theirs.seconds;
        mine.failed_tests += theirs.failed_tests;
        mine.finished &= theirs.finished;
        if let Some((mine, theirs)) = mine.diagram.as_mut().zip(theirs.diagram) {
            mine.absorb(theirs);
        }
    }
}
