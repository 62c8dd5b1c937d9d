//! `run`, `replay` and `merge` on the command line, and the reports that they write.

mod support;

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use support::{BINARY, Outcome, Scratch, command, gedanken, simulator};

const LOCK: &str = "specs/lock.yaml";
const MARKUP: &str = "</code><script>document.title='taken'</script><img src=x> ]]> ``` ::error::x \u{1b}[2J\u{ffff}";

fn lock_with(scratch: &Scratch, right: &str, wrong: &str) -> String {
    let text = std::fs::read_to_string(format!("{}/{LOCK}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    assert!(text.contains(right));
    simulator(&scratch.write("faulty.yaml", text.replace(right, wrong)))
}

/// It forgets to lock itself.
fn forgetful_lock(scratch: &Scratch) -> String {
    lock_with(scratch, "shuts, to: locked", "shuts, to: unlocked")
}

fn markup_device(scratch: &Scratch) -> String {
    format!("sh -c 'while read line; do cat {}; done'", scratch.write("answer", format!("{MARKUP}\n")))
}

fn run_lock(scratch: &Scratch, device: &str, more: &[&str]) -> Outcome {
    gedanken(&[&["run", LOCK, "--process", device, "--traces", &scratch.path("traces")], more].concat())
}

fn tool(program: &str, args: &[&str]) -> Outcome {
    let mut command = Command::new(program);
    command.args(args).current_dir(env!("CARGO_MANIFEST_DIR"));
    Outcome::of(command, "").exits(0)
}

fn xpath(file: &str, query: &str) -> String {
    tool("xmllint", &["--xpath", query, file]).out.trim().to_owned()
}

fn wait_until(condition: impl Fn() -> bool) {
    for _ in 0..6000 {
        if condition() {
            return;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("it never happened");
}

#[test]
fn a_failure_names_its_fault_and_replays_until_that_is_mended() {
    let scratch = Scratch::new();
    let report = run_lock(&scratch, &forgetful_lock(&scratch), &["--json"]).exits(1).json();
    let [failure] = &report["failures"].as_array().unwrap()[..] else { panic!("{report}") };
    let inputs: Vec<_> =
        failure["trace"].as_array().unwrap().iter().map(|step| step["input"].as_str().unwrap()).collect();
    assert_eq!(inputs, ["press 1", "press 2", "door", "door", "door"]);
    assert_eq!(failure["diagnosis"][0]["fault"], "in `open`, `door` leads to `unlocked`, not `locked`");
    assert_eq!(failure["diagnosis"][0]["place"]["line"], 14);
    assert!(report["guarantee"]["max_states"].is_null());

    let replay = shell_words::split(failure["replay"].as_str().unwrap()).unwrap();
    gedanken(&["replay", &replay[2]]).exits(1).says("`door` got `opens`, not `stuck`");
    gedanken(&["replay", &replay[2], "--process", &simulator(LOCK)]).exits(0).says("allowed this time");
    gedanken(&["replay", LOCK]).exits(2).says("this is not a saved trace");
}

#[test]
fn a_failure_with_no_reset_replays_from_any_state() {
    let scratch = Scratch::new();
    let device = lock_with(&scratch, "output: shuts", "output: slams");
    let report = run_lock(&scratch, &device, &["--reset", "none", "--json"]).exits(1).json();
    let replay = shell_words::split(report["failures"][0]["replay"].as_str().unwrap()).unwrap();
    for state in ["locked", "halfway", "unlocked", "open"] {
        gedanken(&["replay", &replay[2], "--process", &format!("{device} --start {state}")]).exits(1).says("slams");
    }
}

#[test]
fn markup_from_a_device_stays_text_in_every_report() {
    let scratch = Scratch::new();
    let (junit, markdown) = (scratch.path("junit.xml"), scratch.path("summary.md"));
    let run =
        run_lock(&scratch, &markup_device(&scratch), &["--junit", &junit, "--markdown", &markdown, "--annotations"])
            .exits(1);
    assert!(!run.out.contains('\x1b') && run.out.contains("<script>"));

    assert_eq!(xpath(&junit, "count(//script)"), "0");
    assert!(xpath(&junit, "string(//testcase[2]/failure/@message)").contains("<script>"));
    assert_eq!(xpath(&junit, "count(//failure)"), xpath(&junit, "string(/testsuites/@failures)"));

    let outside_fences: String = scratch.read("summary.md").split("````").step_by(2).collect();
    assert!(outside_fences.starts_with("## FAIL: lock") && !outside_fences.contains("script"));

    let annotations: Vec<&str> = run.err.lines().filter(|line| line.starts_with("::")).collect();
    assert!(
        !annotations.is_empty()
            && annotations.iter().all(|line| line.starts_with("::error file=specs/lock.yaml,line="))
    );
}

#[test]
fn the_page_shows_markup_as_text_in_a_browser() {
    let scratch = Scratch::new();
    run_lock(&scratch, &markup_device(&scratch), &["--html", &scratch.path("report.html")]).exits(1);
    // Without its policy, so that only the escaping is on trial.
    let page = scratch.write("bare.html", scratch.read("report.html").replace("Content-Security-Policy", "none"));
    let profile = format!("--user-data-dir={}", scratch.path("profile"));
    let mut options =
        vec!["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"];
    options.extend(["--disable-component-update", "--disable-sync", &profile, "--dump-dom", &page]);
    options.extend(nix::unistd::geteuid().is_root().then_some("--no-sandbox"));
    let dom = tool("chromium", &options).out;
    assert!(
        dom.contains("<title>FAIL: lock</title>")
            && dom.contains("&lt;script&gt;")
            && dom.contains("class=\"edge failed\"")
    );
    assert!(!dom.contains("<script") && !dom.contains("<img") && !dom.contains("href="));
}

#[test]
fn a_run_that_did_not_pass_is_never_green_in_junit() {
    let scratch = Scratch::new();
    let junit = scratch.path("new/folder/junit.xml");
    let problems = || xpath(&junit, "count(//failure | //error)");
    run_lock(&scratch, &simulator(LOCK), &["--junit", &junit]).exits(0);
    assert_eq!((problems(), xpath(&junit, "count(//testcase)")), ("0".into(), "1".into()));
    assert_eq!(xpath(&junit, "count(/testsuites/@skipped)"), "0", "the common schema does not allow it");
    run_lock(&scratch, "./no-such-device", &["--junit", &junit]).exits(4).says("no-such-device");
    assert_eq!(problems(), "1");
    run_lock(&scratch, &simulator(LOCK), &["--junit", &junit, "--max-steps", "3"]).exits(3);
    assert_ne!(problems(), "0");
}

#[test]
fn a_report_that_cannot_be_written_stops_the_run_before_it_starts() {
    let scratch = Scratch::new();
    let device = format!("touch {}", scratch.path("started"));
    let under_a_file = format!("{}/report", scratch.write("file", ""));
    for option in ["--junit", "--html", "--markdown", "--save"] {
        run_lock(&scratch, &device, &[option, &under_a_file]).exits(4).says("cannot write");
    }
    let spec = scratch.write("spec.yaml", "initial: a\ntransitions: [{input: x, output: y}]");
    gedanken(&["run", &spec, "--process", &device, "--html", &spec]).exits(2).says("already in use");
    run_lock(&scratch, &device, &["--junit", &spec]).exits(2).says("name of a specification");
    assert!(scratch.read("spec.yaml").starts_with("initial") && !std::fs::exists(scratch.path("started")).unwrap());
    run_lock(&scratch, &simulator(LOCK), &["--junit", "/dev/full"]).exits(4).says("cannot write /dev/full");
}

#[test]
fn a_log_that_cannot_be_written_loses_no_verdict() {
    let mut run = support::command(&["run", "scenarios/lock.yaml", "-vv"]);
    assert!(run.stderr(std::fs::File::create("/dev/full").unwrap()).output().unwrap().status.success());
}

#[test]
fn a_secret_on_the_command_line_is_masked_in_a_trace_that_still_replays() {
    let scratch = Scratch::new();
    scratch.write("spec.yaml", "initial: s\ntransitions: [{input: key, output: refused}]");
    let scenario = "specification: spec.yaml\nsecrets: {key: {env: GEDANKEN_UNSET, default: hunter2}}";
    let (scenario, traces) = (scratch.write("scenario.yaml", scenario), scratch.path("traces"));
    gedanken(&["run", &scenario, "--process", "sed -u s/key/hunter2/;s/2$/2./", "--traces", &traces]).exits(1);
    let trace = std::fs::read_dir(&traces).unwrap().next().unwrap().unwrap().path();
    let replayed = gedanken(&["replay", trace.to_str().unwrap()]).exits(1).says("got `<key>.`");
    assert!(!(std::fs::read_to_string(trace).unwrap() + &replayed.err).contains("hunter2"));
}

#[test]
fn a_signal_stops_the_children_and_still_writes_the_reports() {
    for signal in [Signal::SIGINT, Signal::SIGTERM] {
        let scratch = Scratch::new();
        let device = format!("sh -c 'sleep 600 & echo $! > {}; wait'", scratch.path("grandchild"));
        let junit = scratch.path("junit.xml");
        let mut run = command(&["run", LOCK, "--process", &device, "--timeout", "10m", "--json", "--junit", &junit]);
        let mut run = run.stdout(Stdio::piped()).spawn().unwrap();
        let grandchild = || std::fs::read_to_string(scratch.path("grandchild")).ok()?.trim().parse::<i32>().ok();
        wait_until(|| grandchild().is_some());
        kill(Pid::from_raw(run.id() as i32), signal).unwrap();

        let printed = BufReader::new(run.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        assert!(run.wait().unwrap().code() == Some(3) && printed.contains(r#""stopped":"interrupted""#));
        assert!(xpath(&junit, "string(//testcase[last()]/error/@message)").contains("interrupted"));
        let status = format!("/proc/{}/status", grandchild().unwrap());
        wait_until(|| std::fs::read_to_string(&status).map_or(true, |status| status.contains("zombie")));
    }
}

#[test]
fn a_killed_run_goes_on_from_what_it_saved() {
    let scratch = Scratch::new();
    let spec = scratch.write(
        "echo.yaml",
        "initial: s\ninputs: {say: {n: {range: [1, 12]}}}\ntransitions: [{input: say, output: 'say {n}'}]",
    );
    // The device stalls for good at its 600th line, the first time only, having been slow enough to be saved.
    let device = format!(
        r#"sh -c 'test -e {0} && exec cat; touch {0}; n=0; while read l; do n=$((n+1)); test $n = 500 && sleep 2; test $n = 600 && read x; echo "$l"; done'"#,
        scratch.path("ran")
    );
    let saved = scratch.path("run.json");
    let options = [
        "run",
        &spec,
        "--process",
        &device,
        "--reset",
        "send=R",
        "--reset-cost",
        "1",
        "--timeout",
        "10m",
        "--extra-states",
        "2",
    ];
    let mut run = command(&[&options[..], &["--save", &saved]].concat()).spawn().unwrap();
    let passed = || {
        serde_json::from_slice::<serde_json::Value>(&std::fs::read(&saved).ok()?).ok()?["slices"][0]["done"]["tests"]
            .as_u64()
    };
    wait_until(|| passed().is_some_and(|tests| tests > 0));
    run.kill().unwrap();
    run.wait().unwrap();

    gedanken(&[&options[..], &["--save", &saved]].concat()).exits(2).says("cut short");
    gedanken(&[&options[..10], &["--resume", &saved]].concat()).exits(2).says("another campaign");
    let resumed = gedanken(&[&options[..], &["--resume", &saved, "--json"]].concat()).exits(0).json();
    let whole = gedanken(&[&options[..], &["--json"]].concat()).exits(0).json();
    assert_eq!((&resumed["guarantee"], &resumed["guarantee"]["max_states"]), (&whole["guarantee"], &3.into()));
    assert!(resumed["steps"].as_u64().unwrap() < whole["steps"].as_u64().unwrap() + 300, "{resumed}");
}

#[test]
fn shards_run_under_gnu_parallel_and_merge() {
    let scratch = Scratch::new();
    let shards = |device: &str| {
        let run = [
            BINARY,
            "run",
            LOCK,
            "--process",
            device,
            "--extra-states",
            "2",
            "--shard",
            "{}/4",
            "--traces",
            &scratch.path(""),
        ];
        let mut parallel = Command::new("parallel");
        parallel.args(["--will-cite", "--quote"]).args(run).args([
            "--save",
            &scratch.path("{}.json"),
            ":::",
            "1",
            "2",
            "3",
            "4",
        ]);
        Outcome::of(parallel, "");
        [1, 2, 3, 4].map(|index| scratch.path(&format!("{index}.json")))
    };
    let merge = |files: &[String]| {
        gedanken(&[&["merge", "--json"], &files.iter().map(String::as_str).collect::<Vec<_>>()[..]].concat())
    };
    let files = shards(&simulator(LOCK));
    assert_eq!(merge(&files).exits(0).json()["guarantee"]["max_states"], 6);
    assert!(
        merge(&files[1..]).exits(3).says("Missing of the 4 shards: `1`").json()["guarantee"]["max_states"].is_null()
    );
    merge(&shards(&forgetful_lock(&scratch))).exits(1);

    scratch.write("1.json", scratch.read("1.json").replacen(r#""version":1"#, r#""version":2"#, 1));
    merge(&files).exits(2).says("format version 2");
}

#[test]
fn a_request_that_would_take_days_says_so_and_a_budget_ends_it() {
    let scratch = Scratch::new();
    let device = format!("{} --reset-line R", simulator(LOCK));
    let run =
        run_lock(&scratch, &device, &["--reset", "send=R", "--extra-states", "25", "--max-steps", "3000", "--json"]);
    let report = run.exits(0).says("With --budget the run ends earlier").json();
    assert!((5..12).contains(&report["guarantee"]["max_states"].as_u64().unwrap()) && report["stopped"] == "budget");
}

#[test]
fn each_command_has_examples_and_completions() {
    let help = gedanken(&["--help"]).exits(0).out;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<&str> =
        listed.filter(|line| !line.starts_with("    ")).filter_map(|line| line.split_whitespace().next()).collect();
    assert!(commands.len() > 10);
    let (script, manual) = (gedanken(&["completions", "bash"]).exits(0).out, include_str!("../docs/commands.md"));
    for name in commands.into_iter().filter(|name| *name != "help") {
        gedanken(&[name, "--help"]).exits(0).says("Example");
        assert!(script.contains(name) && manual.contains(&format!("`{name} ")), "{name}");
    }
}
