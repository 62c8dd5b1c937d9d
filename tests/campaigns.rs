//! The executor, through the library, against devices that log what really reached them.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use fastrand::Rng;
use gedanken::format::yaml::decode;
use gedanken::model::compare::{DEFAULT_LIMIT, reduction};
use gedanken::model::random::{self, Shape};
use gedanken::model::{Machine, StateId, Trace};
use gedanken::run::*;
use gedanken::source::Source;
use gedanken::suite::Bound;
use gedanken::suite::score::{Evidence, survivor};

type Log = Vec<Vec<(String, String)>>;
/// Sees how many steps the rig has served, and may change the reply or fail.
type Trick = dyn Fn(usize, &mut Reply) -> Result<(), DeviceError> + Send + Sync;

#[derive(Clone)]
struct Mock {
    machine: Arc<Machine>,
    log: Arc<Mutex<Log>>,
    served: Arc<Mutex<usize>>,
    trick: Arc<Trick>,
    resets: bool,
    dies_at: usize,
    step_time: Duration,
    reset_time: Duration,
}

struct Seat(Mock, StateId, usize);

impl Mock {
    fn new(machine: &Machine) -> Self {
        let (log, served, step_time, reset_time) = Default::default();
        let (machine, trick) = (Arc::new(machine.clone()), Arc::new(|_, _: &mut Reply| Ok(())));
        Self { machine, log, served, trick, resets: true, dies_at: usize::MAX, step_time, reset_time }
    }

    fn rig(&self) -> Arc<dyn Rig> {
        Arc::new(self.clone())
    }

    fn seat(&self) -> Seat {
        let mut log = self.log.lock().unwrap();
        log.push(Vec::new());
        Seat(self.clone(), self.machine.initial()[0], log.len() - 1)
    }

    fn log(&self) -> Log {
        self.log.lock().unwrap().clone()
    }

    fn steps(&self) -> u64 {
        *self.served.lock().unwrap() as u64
    }
}

#[async_trait]
impl Rig for Mock {
    async fn open(&self, _: usize) -> Result<Box<dyn Device>, DeviceError> {
        Ok(Box::new(self.seat()))
    }

    fn can_reset(&self) -> bool {
        self.resets
    }

    fn seats(&self) -> usize {
        100
    }

    async fn outage(&self) -> Option<String> {
        (self.steps() as usize >= self.dies_at).then(|| "the server died".into())
    }

    fn log(&self) -> Option<String> {
        Some("its last words".into())
    }
}

#[async_trait]
impl Device for Seat {
    async fn step(&mut self, input: &str, reply: &mut Reply) -> Result<(), DeviceError> {
        let Self(mock, state, trace) = self;
        if !mock.step_time.is_zero() {
            tokio::time::sleep(mock.step_time).await;
        }
        let taken = mock.machine.step(*state, mock.machine.inputs().find(input).unwrap()).unwrap();
        *state = taken.target;
        *mock.served.lock().unwrap() += 1;
        let served = mock.steps() as usize;
        reply.output = if served >= mock.dies_at { CLOSED } else { mock.machine.outputs().name(taken.output) }.into();
        (mock.trick)(served, reply)?;
        mock.log.lock().unwrap()[*trace].push((input.into(), reply.output.clone()));
        Ok(())
    }

    async fn listen(&mut self, _: Duration, _: &mut Reply) -> Result<(), DeviceError> {
        unreachable!("no specification here is timed")
    }

    async fn reset(&mut self) -> Result<(), DeviceError> {
        assert!(self.0.resets);
        if !self.0.reset_time.is_zero() {
            tokio::time::sleep(self.0.reset_time).await;
        }
        *self = self.0.seat();
        Ok(())
    }
}

fn campaign(spec: &Machine) -> Campaign {
    let mut campaign = Campaign::new(spec.clone());
    campaign.plan.reset_cost = Some(1);
    campaign
}

fn yaml<T: serde::de::DeserializeOwned>(text: &str) -> T {
    decode(&Source::new("scenario.yaml", text)).unwrap()
}

fn random_spec(seed: u64, states: usize) -> Machine {
    random::machine(&mut Rng::with_seed(seed), Shape::new(states, 3, 2))
}

/// Counts to `top`, where `up` answers `at_top`.
fn counter(top: usize, at_top: &str) -> Machine {
    let names: Vec<String> = (0..=top).map(|count| count.to_string()).collect();
    let rows = (0..=top).flat_map(|at| {
        let up = if at == top { (at_top, at) } else { ("ok", at + 1) };
        let down = if at == 0 { ("empty", 0) } else { ("ok", at - 1) };
        [("up", up), ("down", down), ("idle", ("ok", at))]
            .map(|(input, (output, to))| (&*names[at], input, output, &*names[to]))
    });
    Machine::from_rows("counter", rows)
}

fn inputs(steps: &[Step]) -> Vec<&str> {
    steps.iter().map(|step| &*step.input).collect()
}

fn proves(spec: &Machine, log: &Log, max_states: usize) -> bool {
    let ids =
        |(input, output): &(String, String)| (spec.inputs().find(input).unwrap(), spec.find_output(output).unwrap());
    let traces: Vec<Trace> = log.iter().map(|trace| trace.iter().map(ids).collect()).collect();
    survivor(spec, Evidence::Tests(&traces), max_states, u64::MAX).is_impossible()
}

async fn run_async(campaign: Campaign, mock: &Mock) -> Report {
    campaign.prepare(mock.rig()).unwrap().run(&mut |_| {}, std::future::pending()).await.unwrap()
}

#[test]
fn verdicts_are_right_and_every_failure_was_seen_with_any_number_of_jobs() {
    for seed in 0..200 {
        let spec = random_spec(seed, 4).minimized();
        let device = random::mutant(&mut Rng::with_seed(seed), &spec, seed as usize % 2);
        let conforms = reduction(&device, &spec, DEFAULT_LIMIT).unwrap().is_none();
        let (mock, mut campaign) = (Mock::new(&device), campaign(&spec));
        campaign.plan.jobs = Some(1 + seed as usize % 3);
        let report = campaign.run(mock.rig()).unwrap();

        assert_eq!(report.verdict, if conforms { Verdict::Pass } else { Verdict::Fail }, "seed {seed}");
        assert_eq!(report.steps, mock.steps());
        assert!(!conforms || proves(&spec, &mock.log(), report.guarantee.max_states.unwrap()));
        for failure in &report.failures {
            let trace: Vec<_> = failure.trace.iter().map(|step| (step.input.clone(), step.output.clone())).collect();
            assert!(failure.confirmed && mock.log().contains(&trace), "seed {seed}");
            assert!(!failure.allowed.contains(&trace.last().unwrap().1));
        }
    }
}

#[test]
fn a_failure_met_in_many_long_tests_is_one_minimal_trace() {
    let mut campaign = campaign(&counter(5, "full"));
    campaign.plan.reset_cost = Some(1000);
    let report = campaign.run(Mock::new(&counter(5, "ok")).rig()).unwrap();
    let [failure] = &report.failures[..] else { panic!("{report}") };
    assert_eq!(inputs(&failure.trace), ["up"; 6]);
    assert_eq!((&failure.allowed[..], &failure.trace[5].states[..]), (&["full".to_owned()][..], &["5".to_owned()][..]));
    assert_eq!(report.guarantee.claim, None);
}

#[test]
fn a_wrong_answer_that_does_not_recur_is_flaky_and_still_fails() {
    let spec = counter(3, "full");
    let mock = |timed_out| Mock {
        trick: Arc::new(move |served, reply| {
            if served == 20 {
                (reply.output, reply.timed_out) = (QUIET.into(), timed_out);
            }
            Ok(())
        }),
        ..Mock::new(&spec)
    };
    let report = campaign(&spec).run(mock(false).rig()).unwrap();
    assert!(report.verdict == Verdict::Fail && report.failures[0].flaky, "{report}");

    // One late reply may be the test machine's doing: it neither fails the device nor lets it pass.
    let report = campaign(&spec).run(mock(true).rig()).unwrap();
    assert_eq!((report.verdict, report.guarantee.max_states), (Verdict::Inconclusive, None));
}

#[test]
fn a_system_that_dies_is_an_error_with_its_last_steps_and_keeps_earlier_failures() {
    let spec = counter(3, "full");
    let report = campaign(&spec).run(Mock { dies_at: 30, ..Mock::new(&spec) }.rig()).unwrap();
    let incident = report.incident.unwrap();
    assert_eq!((report.verdict, &*incident.cause), (Verdict::Error, "the server died"));
    assert_eq!(
        (&*incident.last_steps.last().unwrap().output, incident.log.unwrap()),
        (CLOSED, "its last words".into())
    );
    assert_eq!(report.guarantee.claim, None);

    let report = campaign(&spec).run(Mock { dies_at: 60, ..Mock::new(&counter(3, "ok")) }.rig()).unwrap();
    assert!(report.verdict == Verdict::Fail && report.incident.is_some(), "{report}");
}

#[test]
fn a_budget_ends_with_the_bound_that_was_reached() {
    let spec = random_spec(7, 4);
    let mut reached = Vec::new();
    for max_steps in [5, 60, 150, 400, 1200, 100_000] {
        let (mock, mut campaign) = (Mock::new(&spec), campaign(&spec));
        (campaign.request.bound, campaign.max_steps) = (Some(Bound::MaxStates(6)), Some(max_steps));
        let report = campaign.run(mock.rig()).unwrap();
        assert!(mock.steps() <= max_steps);
        assert_eq!(report.verdict == Verdict::Pass, report.guarantee.max_states.is_some());
        assert!(report.guarantee.max_states.is_none_or(|bound| proves(&spec, &mock.log(), bound)));
        reached.push(report.guarantee.max_states);
    }
    assert!(reached.is_sorted() && reached[0].is_none() && reached[5] == Some(6), "{reached:?}");
    assert!(reached.iter().flatten().any(|bound| *bound < 6), "{reached:?}");
}

#[test]
fn shards_are_even_and_only_all_of_them_earn_the_guarantee() {
    let spec = random_spec(3, 12);
    let mock = Mock::new(&spec);
    let shard = |spec: &Machine, index| {
        Campaign { shard: Some(Shard { index, count: 3 }), ..campaign(spec) }.run(mock.rig()).unwrap()
    };
    let shards: Vec<Report> = (1..=3).map(|index| shard(&spec, index)).collect();
    let sizes: Vec<u64> = shards.iter().map(|report| report.steps + report.resets).collect();
    assert!(sizes.iter().max().unwrap() * 2 < sizes.iter().min().unwrap() * 3, "{sizes:?}");
    assert!(shards.iter().all(|report| report.verdict == Verdict::Pass && report.guarantee.max_states.is_none()));

    let whole = merge(shards.clone()).unwrap();
    assert!(whole.verdict == Verdict::Pass && proves(&spec, &mock.log(), whole.guarantee.max_states.unwrap()));
    let lacking = merge(vec![shards[0].clone(), shards[1].clone(), shards[0].clone()]).unwrap();
    assert_eq!((lacking.verdict, lacking.guarantee.max_states), (Verdict::Inconclusive, None));
    assert_eq!(merge(vec![shards[0].clone(), shards[1].clone(), shard(&random_spec(4, 12), 3)]).unwrap_err().0, 2);

    let cut = Campaign { shard: Some(Shard { index: 3, count: 3 }), max_steps: Some(sizes[2] / 2), ..campaign(&spec) };
    let cut = cut.run(mock.rig()).unwrap();
    assert_eq!(merge(vec![shards[0].clone(), shards[1].clone(), cut]).unwrap().verdict, Verdict::Inconclusive);
}

#[test]
fn a_resumed_run_skips_only_what_passed() {
    let spec = random_spec(5, 5);
    let saving = |resume, max_steps| Campaign { snapshots: true, resume, max_steps, ..campaign(&spec) };
    let whole = saving(None, None).run(Mock::new(&spec).rig()).unwrap();

    let mock = Mock::new(&spec);
    let half = saving(None, Some(whole.steps / 2)).run(mock.rig()).unwrap();
    let resumed = saving(Some(half.clone()), None).run(mock.rig()).unwrap();
    assert_eq!((&resumed.guarantee, resumed.steps), (&whole.guarantee, mock.steps()));
    assert!(resumed.steps < whole.steps * 5 / 4 && proves(&spec, &mock.log(), resumed.guarantee.max_states.unwrap()));

    let mut other_tests = half.clone();
    other_tests.slices[0].done.digest = "0".into();
    assert_eq!(saving(Some(other_tests), None).run(Mock::new(&spec).rig()).unwrap().steps, half.steps + whole.steps);
    let other_spec = Campaign { resume: Some(half), ..campaign(&random_spec(6, 5)) };
    assert!(other_spec.run(Mock::new(&spec).rig()).unwrap_err().to_string().contains("another campaign"));
}

#[test]
fn slices_start_after_their_set_up_and_send_only_their_inputs() {
    let spec = counter(4, "full");
    let plan = "slices:\n- {name: low, inputs: [down, 'i*']}\n- {name: high, setup: [up, up, up], except: [down]}\nreset_cost: 1";
    let mock = Mock::new(&spec);
    let report = Campaign { plan: yaml(plan), ..campaign(&spec) }.run(mock.rig()).unwrap();
    let bounds: Vec<_> = report.slices.iter().map(|slice| slice.guarantee.max_states).collect();
    assert_eq!((report.verdict, report.guarantee.max_states, bounds), (Verdict::Pass, None, vec![Some(2), Some(3)]));
    for trace in mock.log() {
        let sent = |input| trace.iter().any(|step| step.0 == input);
        assert!(!sent("up") || trace[..3].iter().all(|step| step.0 == "up") && !sent("down"));
    }

    let report = Campaign { plan: yaml(plan), ..campaign(&spec) }.run(Mock::new(&counter(2, "full")).rig()).unwrap();
    assert_eq!([report.slices[0].verdict, report.slices[1].verdict], [Verdict::Pass, Verdict::Fail]);
    assert_eq!(inputs(&report.failures[0].trace), ["up"; 3]);

    let mistake = Campaign { plan: yaml("slices: [{name: a, inputs: [dwon]}]"), ..campaign(&spec) }.run(mock.rig());
    assert_eq!(mistake.unwrap_err().to_string(), "unknown input `dwon`; did you mean `down`?");
}

#[test]
fn a_known_deviation_is_reported_and_hides_nothing_else() {
    let deviations = "- {input: up, expected: 'f*', observed: 'very f$1', reason: it exaggerates}
- {input: down, expected: empty, observed: ok, reason: mended since}";
    let run = |device: Machine| {
        Campaign { deviations: yaml(deviations), ..campaign(&counter(3, "full")) }
            .run(Mock::new(&device).rig())
            .unwrap()
    };
    let report = run(counter(3, "very full"));
    report.assert_pass();
    let [seen, stale] = &report.measured.deviations[..] else { panic!("{report}") };
    assert_eq!((seen.status, stale.status), (DeviationStatus::Seen, DeviationStatus::NoLongerOccurs));
    assert_eq!(seen.trace.last().unwrap().output, "very full");
    assert_eq!(run(counter(4, "very full")).verdict, Verdict::Fail);
}

#[test]
fn with_no_reset_a_failure_begins_where_the_state_was_last_known() {
    let spec = counter(6, "full");
    let trick = Arc::new(|served, reply: &mut Reply| {
        reply.output.extend((served > 30 && reply.output == "full").then_some('!'));
        Ok(())
    });
    let mock = Mock { resets: false, trick, ..Mock::new(&spec) };
    let report = campaign(&spec).run(mock.rig()).unwrap();
    let ([failure], [seen]) = (&report.failures[..], &mock.log()[..]) else { panic!("{report}") };
    let shown = &seen[failure.earlier_steps as usize..][..failure.trace.len()];
    assert!(report.resets == 0 && shown.iter().map(|step| &step.1).eq(failure.trace.iter().map(|step| &step.output)));
    assert!(failure.earlier_steps > 0 && failure.trace.len() > 1, "{report}");
    assert_eq!(failure.wrong_step().unwrap().states, ["6"]);
}

#[tokio::test(start_paused = true)]
async fn a_slow_reset_is_measured_and_avoided() {
    let spec = random_spec(1, 8);
    let timed = |reset| Mock {
        step_time: Duration::from_millis(1),
        reset_time: Duration::from_millis(reset),
        ..Mock::new(&spec)
    };
    let quick = run_async(Campaign::new(spec.clone()), &timed(1)).await;
    let slow = run_async(Campaign::new(spec.clone()), &timed(1000)).await;
    assert_eq!((quick.reset_cost, slow.reset_cost, &slow.guarantee), (1, 1024, &quick.guarantee));
    assert!(slow.resets < quick.resets, "{} and {} resets", slow.resets, quick.resets);
}

#[tokio::test(start_paused = true)]
async fn spares_hide_a_slow_set_up() {
    let spec = counter(6, "full");
    let mock = Mock { reset_time: Duration::from_secs(1), ..Mock::new(&spec) };
    let plan = |spares| yaml(&format!("{{slices: [{{name: s, setup: [up]}}], reset_cost: 1, spares: {spares}}}"));
    let without = run_async(Campaign { plan: plan(0), ..campaign(&spec) }, &mock).await;
    let with = run_async(Campaign { plan: plan(50), ..campaign(&spec) }, &mock).await;
    assert_eq!((with.verdict, &with.guarantee), (Verdict::Pass, &without.guarantee));
    assert!(with.seconds * 5.0 < without.seconds, "on a paused clock: {} and {}", with.seconds, without.seconds);
}

#[tokio::test(start_paused = true)]
async fn walks_run_side_by_side_in_the_jobs_that_there_are() {
    let spec = counter(6, "full");
    let slices: Vec<String> = (1..=6).map(|number| format!("{{name: s{number}, walk: 100}}")).collect();
    for (jobs, rounds) in [(1, 6.0), (2, 3.0), (6, 1.0)] {
        let mock = Mock { step_time: Duration::from_millis(10), ..Mock::new(&spec) };
        let plan = yaml(&format!("{{slices: [{}], reset_cost: 1, jobs: {jobs}}}", slices.join(", ")));
        let report = run_async(Campaign { plan, ..campaign(&spec) }, &mock).await;
        assert_eq!((report.verdict, report.seconds.round()), (Verdict::Pass, rounds), "on a paused clock");
        assert!(report.slices.iter().all(|slice| slice.steps == 100), "{report}");
    }
}

#[tokio::test(start_paused = true)]
async fn jobs_that_a_budget_cuts_short_still_save_what_passed() {
    let spec = random_spec(5, 8);
    let mock = Mock { step_time: Duration::from_millis(1), ..Mock::new(&spec) };
    let mut saved = None;
    for _ in 0..20 {
        let mut campaign = Campaign { snapshots: true, resume: saved, max_steps: Some(150), ..campaign(&spec) };
        campaign.plan.jobs = Some(3);
        saved = Some(run_async(campaign, &mock).await);
    }
    assert!(saved.unwrap().slices[0].finished && proves(&spec, &mock.log(), 9));
}

#[test]
fn shards_stay_even_where_resets_are_dear() {
    let spec = random_spec(2, 12);
    let resets = [1, 2].map(|index| {
        let mut campaign = Campaign { shard: Some(Shard { index, count: 2 }), ..campaign(&spec) };
        campaign.plan.reset_cost = Some(1000);
        campaign.run(Mock::new(&spec).rig()).unwrap().resets
    });
    assert!(resets[0] > 3 && resets[0].abs_diff(resets[1]) <= 2, "{resets:?}");
}

#[tokio::test(start_paused = true)]
async fn an_interrupted_run_is_inconclusive_and_still_finishes_its_events() {
    let spec = counter(6, "full");
    let mock = Mock { step_time: Duration::from_millis(10), ..Mock::new(&spec) };
    let mut last = None;
    let mut events = |event: Event<'_>| last = Some(matches!(event, Event::Finished(_)));
    let prepared = campaign(&spec).prepare(mock.rig()).unwrap();
    let report = prepared.run(&mut events, tokio::time::sleep(Duration::from_millis(500))).await.unwrap();
    assert_eq!((report.verdict, report.stopped, last), (Verdict::Inconclusive, Some(Stop::Interrupted), Some(true)));
}

#[test]
fn a_panic_in_a_value_under_test_is_a_shrunk_failure() {
    let step = |count: &mut u8, input: &str| match (input, *count) {
        ("up", 2) => panic!("overflow"),
        ("down", 0) => "empty",
        _ => {
            *count = *count + u8::from(input == "up") - u8::from(input == "down");
            "ok"
        }
    };
    let report = Campaign::new(counter(2, "full")).run(in_process(|| 0, step)).unwrap();
    assert_eq!(report.failures[0].headline(), "`up` got `panicked: overflow`, not `full`");
    assert_eq!(report.failures[0].trace.len(), 3);
}
