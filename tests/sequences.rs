//! `suite --no-reset`, `run --reset none` and `score`, from the command line.

mod support;

use support::{Outcome, Scratch, gedanken, simulator};

/// `a` and `b` each merge two states that answer alike, so no test distinguishes all three.
const MERGING: &str = "digraph {
  __start0 -> s0
  s0 -> s1 [label=\"a/0\"]
  s1 -> s1 [label=\"a/0\"]
  s2 -> s0 [label=\"a/1\"]
  s0 -> s0 [label=\"b/0\"]
  s1 -> s2 [label=\"b/1\"]
  s2 -> s2 [label=\"b/1\"]
}";

const TURNSTILE: &str = "digraph {
  __start0 -> locked
  locked -> open [label=\"coin/click\"]
  locked -> locked [label=\"push/blocked\"]
  open -> open [label=\"coin/refund\"]
  open -> locked [label=\"push/turn\"]
}";

/// Every transition once, and no target checked at the end.
const TOUR: &str = "[\"push\", \"coin\", \"coin\", \"push\"]\n";

fn score(spec: &str, suite: impl AsRef<[u8]>, options: &[&str]) -> Outcome {
    let scratch = Scratch::new();
    let (spec, suite) = (scratch.write("spec.dot", spec), scratch.write("suite.jsonl", suite));
    gedanken(&[&["score", &spec, &suite], options].concat())
}

fn suite(spec: &str, options: &[&str]) -> Outcome {
    let scratch = Scratch::new();
    gedanken(&[&["suite", &scratch.write("spec.dot", spec)], options].concat())
}

fn run_with_no_reset(spec: &str, device: &str) -> Outcome {
    let scratch = Scratch::new();
    let (spec, device) = (scratch.write("spec.dot", spec), simulator(&scratch.write("device.dot", device)));
    gedanken(&["run", &spec, "--process", &device, "--reset", "none", "--timeout", "20s", "--json"])
}

#[test]
fn one_word_is_complete_without_a_distinguishing_test() {
    for extra in ["0", "1"] {
        let options = ["--no-reset", "--extra-states", extra];
        let word = suite(MERGING, &options).exits(0).out;
        assert_eq!(word.lines().count(), 1);
        let report = score(MERGING, word, &[&options[..], &["--json"]].concat()).exits(0).json();
        assert_eq!(report["complete"], true);
    }
}

#[test]
fn a_device_is_homed_and_then_proven_or_failed() {
    let found_elsewhere = MERGING.replace("__start0 -> s0", "__start0 -> s2");
    let report = run_with_no_reset(MERGING, &found_elsewhere).exits(0).json();
    assert_eq!((&report["guarantee"]["max_states"], &report["resets"]), (&3.into(), &0.into()));
    run_with_no_reset(MERGING, &found_elsewhere.replace("s1 -> s1", "s1 -> s0")).exits(1);
}

#[test]
fn what_one_run_cannot_check_is_named() {
    let fragile = TURNSTILE.replace('}', "open -> broken [label=\"kick/crack\"]\nlocked -> bent [label=\"kick/thud\"]\nbent -> bent [label=\"push/stuck\"] }");
    suite(&fragile, &["--no-reset"]).exits(0).says("`kick in open`");
}

#[test]
fn a_tour_is_shown_its_survivor() {
    score(TURNSTILE, TOUR, &["--extra-states", "0"])
        .exits(1)
        .says("a faulty machine of 2 states passes")
        .says("open: push / turn -> open")
        .says(r#"This test exposes it: ["coin","push","coin"]"#);
}

#[test]
fn a_saved_survivor_passes_the_suite_and_fails_a_complete_run() {
    let scratch = Scratch::new();
    let (spec, faulty) = (scratch.write("spec.dot", TURNSTILE), scratch.path("faulty.dot"));
    let tests = suite(TURNSTILE, &["--extra-states", "0"]).exits(0).out;
    let report = score(TURNSTILE, &tests, &["--save", &faulty, "--json"]).exits(1).json();
    assert_eq!((&report["complete_for"], &report["survivor"]["states"]), (&2.into(), &3.into()));
    let run = |extra| {
        gedanken(&["run", &spec, "--process", &simulator(&faulty), "--timeout", "20s", "--extra-states", extra])
    };
    run("1").exits(1);
    score(TURNSTILE, &tests, &["--save", &faulty]).exits(2).says("the file exists");
}

#[test]
fn a_suite_reads_the_same_however_it_was_saved() {
    let clean = score(TURNSTILE, "[\"coin\",\"push\"]\n[\"push\"]\n", &["--json"]).exits(1).out;
    for saved in [
        "\u{feff}# smoke tests\r\n\r\n[ \"coin\", \"push\" ]\r\n[\"push\"]",
        "[\n  [\"coin\", \"push\"],\n  [\"push\"]\n]\n",
        "[\"coin\",\" push\"],\n[\"push\"],\n",
    ] {
        assert_eq!(score(TURNSTILE, saved, &["--json"]).out, clean, "{saved}");
    }
}

#[test]
fn a_bad_suite_is_refused_with_its_line() {
    score(TURNSTILE, "[\"coin\"]\n[\"psuh\"]\n", &[]).exits(2).says("suite.jsonl:2").says("did you mean `push`?");
    score(TURNSTILE, "[\"coin\"]\n\n[coin]\n", &[]).exits(2).says("suite.jsonl:3").says("not JSON");
    score(TURNSTILE, "{\"coin\": 1}", &[]).exits(2).says("must be an array");
    score(TURNSTILE, "\n", &[]).exits(2).says("no tests");
    score(TURNSTILE, [TOUR, TOUR].concat(), &["--no-reset"]).exits(2).says("allows one");
    let partial = TURNSTILE.replace("open -> open [label=\"coin/refund\"]", "");
    score(&partial, TOUR, &[]).exits(2).says("step 3: `coin` is undefined in `open`");
}

#[test]
fn a_specification_with_choices_is_never_called_complete() {
    let spec = "digraph { __start0 -> s; s -> s [label=\"a/0\"]; s -> s [label=\"a/1\"] }";
    let report = score(spec, "[\"a\",\"a\"]", &["--json"]).exits(0).json();
    assert!(report["complete"].is_null());
    score(spec, "[\"a\"]", &[]).exits(1).says("/ wrong!");
}

#[test]
fn a_netlist_is_scored_by_its_stuck_lines() {
    let scratch = Scratch::new();
    let spec = scratch.write("gate.bench", "INPUT(a)\nINPUT(b)\nOUTPUT(y)\ny = AND(a, b)\n");
    let score = |tests: &str| gedanken(&["score", &spec, &scratch.write("suite.jsonl", tests)]);
    score("[\"11\"]").exits(1).says("3 of 6 stuck-at faults").says("`y stuck at 1`");
    score("[\"11\", \"01\", \"10\"]").exits(0).says("6 of 6");
}
