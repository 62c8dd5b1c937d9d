//! Timeouts: a mock device on tokio's paused clock, and ngIRCd on the real one.

mod support;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use async_trait::async_trait;
use gedanken::format::yaml::decode;
use gedanken::run::*;
use gedanken::source::Source;
use gedanken::suite::{Bound, Faults, Start};
use support::{Scratch, gedanken};
use tokio::time::{Instant, sleep};

/// A warning after one second, and a silent end after two.
const SPEC: &str = "
tolerance: 200ms
transitions:
  - {from: [out, in], input: login, output: welcome, to: in}
  - {from: out, input: read, output: denied}
  - {from: in, input: read, output: data}
  - {from: in, after: 1s, output: hurry}
  - {from: in, after: 2s, to: out}
";
const NEVER: u64 = 1 << 30;
/// Each timeout as early and as late as the tolerance allows, less the timer's grain.
const RIGHT: [(u64, u64); 5] = [(1000, 2000), (810, 1810), (1190, 2190), (810, 2190), (1190, 1810)];
const WRONG: [(u64, u64); 6] = [(790, 2000), (1210, 2000), (NEVER, 2000), (1000, 1790), (1000, 2210), (1000, NEVER)];
/// Wrong by more than the half tolerance that a judged test may lose.
const CLEARLY_WRONG: [(u64, u64); 4] = [(700, 2000), (1320, 2000), (1000, 1700), (1000, 2320)];

/// The milliseconds that are lost after a call, given its name and the number of calls before it.
type Stall = dyn Fn(&str, usize) -> u64 + Send + Sync;

#[derive(Clone)]
struct Mock {
    warns_after: Duration,
    ends_after: Duration,
    starts_in: bool,
    resets: bool,
    bound: Option<Bound>,
    plan: &'static str,
    stall: Arc<Stall>,
    calls: Arc<AtomicUsize>,
    logged_in: Option<Instant>,
    warned: bool,
}

impl Mock {
    fn new((warns_after, ends_after): (u64, u64)) -> Self {
        Self {
            warns_after: Duration::from_millis(warns_after),
            ends_after: Duration::from_millis(ends_after),
            starts_in: false,
            resets: true,
            bound: Some(Bound::Extra(0)),
            plan: "slices: []",
            stall: Arc::new(|_, _| 0),
            calls: Arc::default(),
            logged_in: None,
            warned: false,
        }
    }

    fn stalling(self, stall: impl Fn(&str, usize) -> u64 + Send + Sync + 'static) -> Self {
        Self { stall: Arc::new(stall), ..self }
    }

    async fn lose_time(&self, call: &str) {
        let lost = (self.stall)(call, self.calls.fetch_add(1, Relaxed));
        if lost > 0 {
            sleep(Duration::from_millis(lost)).await;
        }
    }

    /// Fires the timeouts that are due, and tells whether one of them spoke.
    fn catch_up(&mut self) -> bool {
        let Some(idle) = self.logged_in.map(|then| then.elapsed()) else { return false };
        self.logged_in.take_if(|_| idle >= self.ends_after);
        idle >= self.warns_after && !std::mem::replace(&mut self.warned, true)
    }

    async fn test(self) -> Report {
        let (scratch, initial) = (Scratch::new(), if self.starts_in { "in" } else { "out" });
        let path = scratch.write("session.yaml", format!("initial: {initial}{SPEC}"));
        let mut campaign = Campaign::new(gedanken::format::load(path.as_ref()).unwrap());
        campaign.plan = decode(&Source::new("plan.yaml", self.plan)).unwrap();
        campaign.request.bound = self.bound.filter(|_| self.resets);
        campaign.fail_fast = true;
        if !self.resets {
            campaign.request.start = Start::Initial;
            campaign.request.faults = Faults::Walk(Some(300));
        }
        campaign.prepare(Arc::new(self)).unwrap().run(&mut |_| {}, std::future::pending()).await.unwrap()
    }

    async fn gets(self, verdict: Verdict) -> Report {
        let times = (self.warns_after, self.ends_after);
        let report = self.test().await;
        assert_eq!(report.verdict, verdict, "{times:?}\n{report}");
        report
    }
}

#[async_trait]
impl Rig for Mock {
    async fn open(&self, _: usize) -> Result<Box<dyn Device>, DeviceError> {
        let mut device = self.clone();
        device.reset().await?;
        Ok(Box::new(device))
    }

    fn can_reset(&self) -> bool {
        self.resets
    }
}

#[async_trait]
impl Device for Mock {
    async fn step(&mut self, input: &str, reply: &mut Reply) -> Result<(), DeviceError> {
        if self.catch_up() {
            reply.output.push_str("hurry, ");
        }
        if input == "login" {
            (self.logged_in, self.warned) = (Some(Instant::now()), false);
        }
        reply.output.push_str(match (input, self.logged_in) {
            ("login", _) => "welcome",
            (_, Some(_)) => "data",
            (_, None) => "denied",
        });
        self.lose_time(input).await;
        Ok(())
    }

    async fn listen(&mut self, period: Duration, reply: &mut Reply) -> Result<(), DeviceError> {
        sleep(period).await;
        self.lose_time("wait").await;
        reply.output.push_str(if self.catch_up() { "hurry" } else { QUIET });
        Ok(())
    }

    async fn reset(&mut self) -> Result<(), DeviceError> {
        (self.logged_in, self.warned) = (self.starts_in.then(Instant::now), false);
        self.lose_time("reset").await;
        Ok(())
    }
}

#[tokio::test(start_paused = true)]
async fn a_device_within_the_tolerance_passes_and_an_early_late_or_absent_timeout_fails() {
    for (starts_in, resets) in [(false, true), (true, true), (false, false)] {
        for times in RIGHT {
            Mock { starts_in, resets, ..Mock::new(times) }.gets(Verdict::Pass).await;
        }
        // With no reset this is a walk, which need not ask at the moment when a silent timeout shows.
        for times in WRONG.into_iter().filter(|times| resets || times.1 == 2000) {
            Mock { starts_in, resets, ..Mock::new(times) }.gets(Verdict::Fail).await;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn so_it_is_with_no_bound_given() {
    Mock { bound: None, ..Mock::new(RIGHT[3]) }.gets(Verdict::Pass).await;
    for times in WRONG {
        Mock { bound: None, ..Mock::new(times) }.gets(Verdict::Fail).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_test_that_loses_time_is_run_again() {
    let calm = Mock::new(RIGHT[0]).gets(Verdict::Pass).await;
    let now_and_then = |_: &str, calls| if calls % 60 == 59 { 500 } else { 0 };
    let retried = Mock::new(RIGHT[0]).stalling(now_and_then).gets(Verdict::Pass).await;
    assert!(retried.resets > calm.resets);
    for times in WRONG {
        Mock::new(times).stalling(now_and_then).gets(Verdict::Fail).await;
    }
}

#[tokio::test(start_paused = true)]
async fn time_that_is_always_lost_is_inconclusive() {
    // The second device is as late as the stalls are long, so it would look right.
    for times in [RIGHT[0], (1300, 2300)] {
        for (slow, starts_in, resets) in
            [("login", false, true), ("wait", false, true), ("reset", true, true), ("login", false, false)]
        {
            let mock = Mock { starts_in, resets, ..Mock::new(times) };
            let report = mock.stalling(move |call, _| if call == slow { 300 } else { 0 }).test().await;
            let caught = times != RIGHT[0] && report.verdict == Verdict::Fail;
            assert!(caught || matches!(report.stopped, Some(Stop::Unsure(_))), "{slow} {times:?}\n{report}");
            assert_ne!(report.verdict, Verdict::Pass);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_slow_reset_does_not_matter_unless_it_starts_a_timer() {
    Mock::new(RIGHT[0]).stalling(|call, _| if call == "reset" { 5000 } else { 0 }).gets(Verdict::Pass).await;
}

#[tokio::test(start_paused = true)]
async fn time_lost_in_a_set_up_is_not_blamed_on_the_device() {
    let mock = Mock { plan: "slices: [{name: warned, setup: [login, wait 800ms]}]", ..Mock::new(RIGHT[0]) };
    mock.clone().stalling(|_, calls| if calls == 1 { 300 } else { 0 }).gets(Verdict::Pass).await;
    mock.stalling(|call, _| if call == "login" { 300 } else { 0 }).gets(Verdict::Inconclusive).await;
}

#[tokio::test(start_paused = true)]
async fn time_lost_in_several_steps_adds_up() {
    // No one step loses half the tolerance, but together they hide that the device is late.
    let mock = Mock {
        plan: "slices: [{name: busy, setup: [login, read, read, read, wait 800ms]}]",
        ..Mock::new((1300, 2000))
    };
    let mock = mock.stalling(|_, calls| if calls % 6 == 0 || calls > 24 { 0 } else { 60 });
    assert!(matches!(mock.gets(Verdict::Inconclusive).await.stopped, Some(Stop::Unsure(_))));
}

#[tokio::test(start_paused = true)]
async fn random_stalls_never_give_a_wrong_verdict() {
    let mut judged = 0;
    for seed in 0..12 {
        let stall = move |_: &str, calls: usize| {
            let mut rng = fastrand::Rng::with_seed(seed << 32 | calls as u64);
            if rng.u64(..100) < 3 * seed { rng.u64(..[60, 200, 900][seed as usize % 3]) } else { 0 }
        };
        let devices = [(RIGHT[0], Verdict::Fail), ((910, 1910), Verdict::Fail), (RIGHT[2], Verdict::Fail)];
        for (times, wrong_verdict) in devices.into_iter().chain(CLEARLY_WRONG.map(|times| (times, Verdict::Pass))) {
            let report = Mock { starts_in: seed % 2 == 1, ..Mock::new(times) }.stalling(stall).test().await;
            assert_ne!(report.verdict, wrong_verdict, "seed {seed}, {times:?}\n{report}");
            judged += usize::from(report.verdict != Verdict::Inconclusive);
        }
    }
    assert!((20..84).contains(&judged), "{judged}");
}

const NGIRCD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios/ngircd-timeouts.yaml");

#[test]
fn ngircd_keeps_its_times() {
    gedanken(&["run", NGIRCD, "--timeout", "10s"]).exits(0);
}

/// The budget leaves no time to shrink the failure, which would take as long again.
#[test]
fn ngircd_with_other_times_fails() {
    std::thread::scope(|scope| {
        for (setting, missed) in [("ping_timeout: 9", "allowed    PING"), ("pong_timeout: 9", "allowed    closed")] {
            scope.spawn(move || {
                let scratch = Scratch::new();
                let scenario = scratch.write("late.yaml", format!("include: '{NGIRCD}'\nvariables: {{{setting}}}"));
                let traces = scratch.path("traces");
                gedanken(&["run", &scenario, "--timeout", "10s", "--budget", "20s", "--traces", &traces])
                    .exits(1)
                    .says(missed);
            });
        }
    });
}

#[test]
fn a_chain_of_retries_is_followed_to_its_end_or_said_to_be_cut_short() {
    let scratch = Scratch::new();
    let spec = |retries: u32, last: &str| {
        let text = format!(
            "initial: a
variables: {{n: {{range: [0, {retries}], initial: 0}}}}
transitions:
  - {{from: a, after: 1s, guard: n < {retries}, output: retry, update: {{n: n + 1}}, to: a}}
  - {{from: a, after: 1s, guard: n == {retries}, output: {last}, to: dead}}"
        );
        scratch.write(&format!("{last}{retries}.yaml"), text)
    };
    let compare = |retries| gedanken(&["check", &spec(retries, "wrong"), "--against", &spec(retries, "stop")]);
    for retries in [2, 5, 20] {
        compare(retries).exits(1).says("wrong");
    }
    compare(100).exits(3).says("too long to follow");
    assert!(!gedanken(&["check", "specs/irc-timeouts.yaml"]).exits(0).err.contains("too long to follow"));
}

#[test]
fn several_timeouts_in_one_wait_are_heard_connection_by_connection() {
    for (outputs, heard, expected) in [
        ("retry; retry; stop", "retry, retry, stop", true),
        ("error: late; error: late", "error: late, error: late", true),
        ("b: y; a: x; b: z, closed", "a: x; b: y, z, closed", true),
        ("retry; retry; stop", "retry, stop", false),
        ("retry; stop", "stop, retry", false),
        ("a: x; b: y", "a: y; b: x", false),
    ] {
        assert_eq!(gedanken::model::Timing::is_heard_as(outputs, heard), expected, "{outputs} and {heard}");
    }
}
