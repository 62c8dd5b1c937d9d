//! Progress on standard error: a bar on a terminal, and a plain line now and then elsewhere.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::Reporter;
use super::wording::duration;
use crate::run::Event;
use crate::text::printable;

/// Short runs show nothing.
const FIRST_BAR: Duration = Duration::from_millis(300);
const LINE_INTERVAL: Duration = Duration::from_secs(10);
const LONG_RUN_SECONDS: f64 = 6.0 * 3600.0;
/// Where no step was timed, a run is called long only if it would be so even at this pace.
const FAST_STEP_SECONDS: f64 = 1e-4;
const BAR_LENGTH: u64 = 1000;

pub struct Progress {
    bar: Option<ProgressBar>,
    /// The slices that are running, of which the earliest is shown.
    slices: Vec<String>,
    estimate: Option<f64>,
    /// When progress was first heard of, and the steps and resets by then: a resumed run does not start at zero.
    first: Option<(Instant, u64)>,
    next_line: Instant,
}

impl Default for Progress {
    fn default() -> Self {
        let on_terminal = io::stderr().is_terminal() && std::env::var_os("TERM").is_some_and(|term| term != "dumb");
        let style = ProgressStyle::with_template("{bar:24.cyan} {wide_msg}").expect("the template is valid");
        let bar = on_terminal.then(|| ProgressBar::new(BAR_LENGTH).with_style(style));
        Self { bar, slices: Vec::new(), estimate: None, first: None, next_line: Instant::now() + LINE_INTERVAL }
    }
}

impl Progress {
    fn say(&self, line: &str) {
        // Progress that cannot be shown is no reason to end a run.
        let write = || drop(writeln!(io::stderr(), "{}", printable(line)));
        self.bar.as_ref().map_or_else(write, |bar| bar.suspend(write));
    }

    fn advance(&mut self, steps: u64, resets: u64) {
        let (now, done) = (Instant::now(), steps + resets);
        let (began, done_before) = *self.first.get_or_insert((now, done));
        if now - began < FIRST_BAR || self.bar.is_none() && now < self.next_line {
            return;
        }
        let rate = (done - done_before) as f64 / (now - began).as_secs_f64();
        let left = self.estimate.map(|estimate| estimate - done as f64).filter(|left| *left > 0.0 && rate > 0.0);
        let time_left = left.map(|left| format!(", about {} left", duration((left / rate).ceil()))).unwrap_or_default();
        let slice = printable(self.slices.first().map_or("", String::as_str));
        let line = format!("{slice}: {steps} steps, {rate:.0} a second{time_left}");
        if let Some(bar) = &self.bar {
            let share = self.estimate.map_or(0.0, |estimate| (done as f64 / estimate).min(0.99));
            bar.set_position((share * BAR_LENGTH as f64) as u64);
            bar.set_message(line);
        } else {
            self.say(&line);
            self.next_line = now + LINE_INTERVAL;
        }
    }
}

impl Reporter for Progress {
    fn on(&mut self, event: Event<'_>) -> io::Result<()> {
        match event {
            Event::Started { estimate, step_seconds, .. } => {
                self.estimate = estimate;
                let seconds = estimate.unwrap_or(0.0) * step_seconds.unwrap_or(FAST_STEP_SECONDS);
                if let Some(steps) = estimate.filter(|_| seconds > LONG_RUN_SECONDS) {
                    self.say(&format!(
                        "note: this takes about {steps:.1e} steps, which is {} or more. With --budget the run ends \
                         earlier, with the guarantee that it has reached.",
                        duration(seconds)
                    ));
                }
            }
            Event::SliceStarted { name } => self.slices.push(name.to_owned()),
            Event::SliceEnded(slice) => self.slices.retain(|name| *name != slice.name),
            Event::Progress { steps, resets } => self.advance(steps, resets),
            Event::Failed(failure) if self.first.is_some_and(|(began, _)| began.elapsed() > FIRST_BAR) => {
                self.say(&format!("found: {}", failure.headline()));
            }
            Event::Finished(_) => self.bar.iter().for_each(ProgressBar::finish_and_clear),
            Event::Failed(_) | Event::Snapshot(_) => {}
        }
        Ok(())
    }
}
