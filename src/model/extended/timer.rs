//! Timeouts, as ordinary inputs that mean "wait this long".
//!
//! A deadline `d` with tolerance `t` may fire anywhere in the window from `d - t` to `d + t`. A wait that ended inside
//! a window could have two outcomes, so it is undefined. Of the others, only those are defined that end on the edge
//! of a window, or with no deadline to come: the edges are where too early and too late show, and every other moment
//! would only add states and seconds. A clock that a timeout starts inherits that timeout's window as slack.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::rule::{Steps, Visit};
use super::{Env, Extended, ROOT, Rule, or_silence};
use crate::model::{Config, InputId, ModelError, OriginId, Timing};

type Configs = IndexSet<Config, FxBuildHasher>;

/// The search for the waits that a machine needs ends after this many moves.
const MAX_EXPLORED_MOVES: usize = 200_000;
/// One wait may hold this many timeouts, over all of its possible orders.
const MAX_TIMEOUTS_IN_A_WAIT: usize = 256;
/// How often in a row a timeout is followed if it changes variables, as a count of retries does.
const MAX_REPEATS: i64 = 32;

/// Times are in milliseconds.
#[derive(Debug)]
pub(crate) struct Deadline {
    pub after: i64,
    pub tolerance: i64,
    pub rules: Vec<Arc<Rule>>,
}

impl Deadline {
    /// Its share of the slack that a chain of timeouts may gather.
    fn most_slack(&self) -> i64 {
        self.tolerance * if self.rules.iter().any(|rule| rule.has_updates()) { MAX_REPEATS } else { 1 }
    }

    /// Sorts, and makes equal deadlines one.
    pub(super) fn merge(deadlines: &mut Vec<Self>) {
        deadlines.sort_by_key(|deadline| deadline.after);
        deadlines.dedup_by(|later, kept| {
            let equal = later.after == kept.after;
            if equal {
                kept.tolerance = kept.tolerance.max(later.tolerance);
                kept.rules.append(&mut later.rules);
            }
            equal
        });
    }
}

/// Three slots: how many deadlines have passed, the time in the state, and how uncertain that time is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Clock {
    passed: usize,
    elapsed: usize,
    slack: usize,
}

impl Clock {
    pub fn append_to(start: &mut Vec<i64>) -> Self {
        let first = start.len();
        start.extend([0; 3]);
        Self { passed: first, elapsed: first + 1, slack: first + 2 }
    }

    pub fn start(self, slack: i64, config: &mut [i64]) {
        (config[self.passed], config[self.elapsed], config[self.slack]) = (0, 0, slack);
    }

    pub fn describe(self, deadlines: &[Deadline], config: &[i64], out: &mut String) {
        let _ = match (config[self.elapsed], config[self.slack]) {
            _ if config[self.passed] as usize == deadlines.len() => write!(out, "@expired"),
            (0, 0) => Ok(()),
            (elapsed, 0) => write!(out, "@{elapsed}ms"),
            (elapsed, slack) => write!(out, "@{elapsed}±{slack}ms"),
        };
    }
}

/// The next deadline of an active state.
#[derive(Clone, Copy)]
struct Pending<'a> {
    state: usize,
    clock: Clock,
    deadline: &'a Deadline,
    due: i64,
    /// Half the width of its window.
    margin: i64,
}

/// One way in which a wait may go, so far.
#[derive(Clone)]
struct Course {
    config: Config,
    left: i64,
    output: String,
    fired: Vec<OriginId>,
    /// The wait ends on the edge of a window.
    on_edge: bool,
}

enum Outcome {
    Ends(Vec<Course>),
    /// It ends inside a window, which closes this much later.
    Inside(i64),
    /// So many timeouts follow each other that their times can no longer be told.
    Blurred,
}

impl Extended {
    fn pending(&self, config: &[i64]) -> Vec<Pending<'_>> {
        let mut pending = Vec::new();
        self.chart.each_active(ROOT, config, &mut |state| {
            let Some(clock) = self.chart.clock(state) else { return };
            let Some(deadline) = self.chart.deadlines(state).get(config[clock.passed] as usize) else { return };
            let (due, margin) = (deadline.after - config[clock.elapsed], deadline.tolerance + config[clock.slack]);
            pending.push(Pending { state, clock, deadline, due, margin });
        });
        pending
    }

    fn all_deadlines(&self) -> impl Iterator<Item = &Deadline> {
        (0..self.chart.len()).flat_map(|state| self.chart.deadlines(state))
    }

    /// How long it is until the next timeout, for a device that keeps exact time.
    pub fn next_timeout(&self, config: &[i64]) -> Option<Duration> {
        self.pending(config).iter().map(|pending| Duration::from_millis(pending.due.max(0) as u64)).min()
    }

    /// Lets whole milliseconds pass, no more than [`next_timeout`](Self::next_timeout).
    pub fn pass_time(&self, config: &mut [i64], period: Duration) {
        self.pending(config).iter().for_each(|pending| config[pending.clock.elapsed] += period.as_millis() as i64);
    }

    /// The outputs, which are empty for silence, and the configs that the next timeout may lead to.
    pub fn time_out(&self, config: &[i64]) -> Result<Vec<(String, Config)>, ModelError> {
        let Some(first) = self.pending(config).into_iter().min_by_key(|pending| pending.due) else { return Ok(vec![]) };
        let courses = self.expire(Course::new(config, 0), Pending { margin: 0, ..first })?;
        Ok(courses.into_iter().map(|course| (course.output, course.config)).collect())
    }

    /// Moves on to the deadline, and fires it. If no guard holds, it passes unnoticed.
    fn expire(&self, mut course: Course, timeout: Pending) -> Result<Vec<Course>, ModelError> {
        let Pending { state, clock, deadline, due, margin } = timeout;
        self.pass_time(&mut course.config, Duration::from_millis(due.max(0) as u64));
        course.on_edge |= due + margin == course.left;
        course.left -= due.max(0);
        course.config[clock.passed] += 1;
        if course.config[clock.passed] as usize == self.chart.deadlines(state).len() {
            (course.config[clock.elapsed], course.config[clock.slack]) = (0, 0);
        }
        let env = Env { state: &course.config, parameters: &[], symbols: &self.symbols };
        let (mut steps, mut applied) = (Steps::new(), false);
        for rule in &deadline.rules {
            applied |= self.apply(rule, state, &env, &mut steps)?;
        }
        if !applied {
            return Ok(vec![course]);
        }
        let fired = steps.iter().map(|step| {
            let (mut next, effect) = (course.clone(), step[0].1);
            self.fire(step, &env, margin, &mut next.config)?;
            self.say(effect, &env, &mut next.output)?;
            next.fired.push(effect.origin);
            Ok(next)
        });
        fired.collect()
    }

    fn wait_for(&self, config: &[i64], period: i64) -> Result<Outcome, ModelError> {
        // Enough slack for a chain of all the timeouts, and one more.
        let (sum, most) =
            self.all_deadlines().fold((0, 0), |(sum, most), d| (sum + d.most_slack(), d.tolerance.max(most)));
        let (mut open, mut ended, mut timeouts) = (vec![Course::new(config, period)], Vec::new(), 0);
        while let Some(mut course) = open.pop() {
            let pending = self.pending(&course.config);
            let first_close = pending.iter().map(|next| next.due + next.margin).fold(course.left, i64::min);
            let mut may_be_first = pending.iter().filter(|next| next.due - next.margin < first_close).peekable();
            if may_be_first.peek().is_none() {
                course.on_edge |=
                    pending.iter().any(|next| next.due - next.margin == course.left) || pending.is_empty();
                self.pass_time(&mut course.config, Duration::from_millis(course.left as u64));
                ended.push(course);
                continue;
            }
            for &next in may_be_first {
                timeouts += 1;
                if next.margin > sum + most || timeouts > MAX_TIMEOUTS_IN_A_WAIT {
                    return Ok(Outcome::Blurred);
                }
                if next.due + next.margin > course.left {
                    return Ok(Outcome::Inside(next.due + next.margin - course.left));
                }
                open.extend(self.expire(course.clone(), next)?);
            }
        }
        Ok(Outcome::Ends(ended))
    }

    pub(super) fn after_waiting(&self, state: &[i64], period: Duration, visit: &mut Visit) -> Result<(), ModelError> {
        if let Outcome::Ends(courses) = self.wait_for(state, period.as_millis() as i64)?
            && courses.iter().any(|course| course.on_edge)
        {
            for Course { config, output, fired, .. } in &courses {
                let origins = if fired.is_empty() { &[OriginId::NONE][..] } else { fired };
                origins.iter().for_each(|&origin| visit(or_silence(output), config, origin));
            }
        }
        Ok(())
    }

    /// The shortest wait that ends on the edge of a window and inside none.
    fn next_edge(&self, config: &[i64]) -> Option<(i64, Vec<Course>)> {
        let opens = self.pending(config).iter().map(|next| next.due - next.margin).min()?;
        let mut period = opens.max(1);
        loop {
            match self.wait_for(config, period).ok()? {
                Outcome::Ends(courses) => return Some((period, courses)),
                Outcome::Inside(more) => period += more,
                Outcome::Blurred => return None,
            }
        }
    }

    /// Chooses the waiting inputs, by stepping from edge to edge in the states that can be reached.
    /// A mistake met on the way is left for whoever explores the machine later, and can show the way to it.
    pub(crate) fn choose_waits(&mut self) {
        let Some(tolerance) = self.all_deadlines().map(|deadline| deadline.tolerance).min() else { return };
        let horizon = self.all_deadlines().map(|deadline| deadline.after + deadline.tolerance).fold(0, i64::max);
        let mut configs: Configs = self.initial.iter().cloned().collect();
        let (mut periods, mut explored, width) = (BTreeSet::new(), 0, self.alphabet.len());
        let mut blurred = IndexSet::default();
        while let Some(config) = configs.get_index(explored).cloned() {
            explored += 1;
            if explored.saturating_mul(width + 1) > MAX_EXPLORED_MOVES {
                periods.extend(self.all_deadlines().flat_map(|d| [d.after - d.tolerance, 2 * d.tolerance]));
                break;
            }
            if let Some((period, courses)) = self.next_edge(&config) {
                periods.insert(period);
                configs.extend(courses.into_iter().map(|course| course.config));
            } else if self.next_timeout(&config).is_some() {
                blurred.insert(config.clone());
            }
            for input in (0..width).map(InputId::new) {
                let _ = self.after_input(&config, input, &mut |_, target, _| _ = configs.insert(target.into()));
            }
        }
        let duration = |milliseconds: i64| Duration::from_millis(milliseconds as u64);
        let waits = periods.into_iter().map(|period| (format!("wait {period}ms"), duration(period))).collect();
        let is_cut_short = !blurred.is_empty() && self.leads_elsewhere(blurred, &configs);
        self.timing = Some(Timing { waits, tolerance: duration(tolerance), horizon: duration(horizon), is_cut_short });
    }

    /// Whether timeouts lead a device that keeps exact time out of the `known` configs, clocks aside.
    fn leads_elsewhere(&self, mut reached: Configs, known: &Configs) -> bool {
        let without_times = |config: &Config| {
            let mut config = config.clone();
            for clock in (0..self.chart.len()).filter_map(|state| self.chart.clock(state)) {
                (config[clock.elapsed], config[clock.slack]) = (0, 0);
            }
            config
        };
        let known: Configs = known.iter().map(without_times).collect();
        for explored in 0..MAX_EXPLORED_MOVES {
            let Some(config) = reached.get_index(explored) else { return false };
            if !known.contains(&without_times(config)) {
                break;
            }
            let later = self.time_out(config).unwrap_or_default();
            reached.extend(later.into_iter().map(|(_, config)| config));
        }
        true
    }
}

impl Course {
    fn new(config: &[i64], left: i64) -> Self {
        Self { config: config.into(), left, output: String::new(), fired: Vec::new(), on_edge: false }
    }
}
