//! `check`, `simulate` and `schema`, and runs against extended machines.

mod support;

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::json;
use support::{Outcome, Scratch, command, gedanken, simulator};

const LOCK: &str = "specs/lock.yaml";

fn simulate(args: &[&str], input: &str) -> Outcome {
    Outcome::of(command(&[&["simulate"], args].concat()), input)
}

#[test]
fn check_gives_the_facts_of_the_lock() {
    let facts = gedanken(&["check", LOCK, "--json"]).exits(0).json();
    let expected = json!({"states": 4, "inputs": 3, "transitions": 12, "minimal_states": 4, "initial": ["locked"],
        "deterministic": true, "observable": true, "complete": true, "strongly_connected": true, "warnings": []});
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&facts[key], value, "{key}");
    }
    assert_eq!(facts["experiments"]["distinguishing"]["answer"], "exists");
    assert!(facts["campaign"]["steps"].as_f64().unwrap() >= 27.0);
}

#[test]
fn the_examples_have_nothing_to_warn_of() {
    for name in ["chat", "session"] {
        let report = gedanken(&["check", &format!("specs/{name}.yaml"), "--json"]).exits(0).json();
        assert_eq!(report["warnings"], json!([]), "{name}");
    }
    let manual = include_str!("../docs/specifications.md");
    let example = manual.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap();
    let scratch = Scratch::new();
    assert_eq!(simulate(&[&scratch.write("a.yaml", example)], "push 2\npush 2\npush 1\n").out, "ok 2\nok 4\nfull\n");
}

#[test]
fn each_warning_has_its_line_and_its_witness() {
    let text = "initial: idle
variables: {n: {range: [0, 1], initial: 0}}
transitions:
  - {from: idle, input: go, output: ok, to: busy}
  - {from: busy, input: go, output: ok, to: idle}
  - {from: busy, input: go, guard: n == 0, output: late, to: idle}
  - {from: busy, input: stop, guard: n == 1, output: ok, to: lost}
  - {from: busy, input: stop, output: ok, to: [idel, gone]}";
    let scratch = Scratch::new();
    let path = scratch.write("a.yaml", text);
    let report = gedanken(&["check", &path, "--json"]).exits(0).json();
    let found = report["warnings"].as_array().unwrap().iter().map(|w| json!([w["kind"], w["line"], w["inputs"]]));
    let expected = json!([
        ["unreachable", 7, null],
        ["never_fires", 7, null],
        ["overlap", 6, ["go", "go"]],
        ["undefined", 8, ["go", "stop"]],
        ["undefined", 4, []],
        ["no_way_back", 8, ["go", "stop"]],
        ["equivalent", 8, ["go", "stop"]]
    ]);
    assert_eq!(found.collect::<serde_json::Value>(), expected);
    gedanken(&["check", &path]).says("a.yaml:6: this and line 5 both allow `go` in `busy n=0`");
}

#[test]
fn files_as_windows_saves_them_read_the_same() {
    let (scratch, text) =
        (Scratch::new(), format!("\u{feff}{}", include_str!("../specs/chat.yaml").replace('\n', "\r\n")));
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for path in [scratch.write("a.yaml", text), scratch.write("b.yaml", utf16)] {
        gedanken(&["check", &path, "--against", "specs/chat.yaml", "--equivalent"]).exits(0);
    }
}

#[test]
fn against_decides_reduction_and_equivalence_with_a_shortest_counterexample() {
    let (scratch, text) = (Scratch::new(), include_str!("../specs/lock.yaml"));
    let looser = scratch.write("looser.yaml", text.replace("output: shuts", "output: [shuts, slams]"));
    gedanken(&["check", LOCK, "--against", &looser]).exits(0);
    gedanken(&["check", LOCK, "--against", &looser, "--equivalent"]).exits(1).says("`slams`");
    let report = gedanken(&["check", &looser, "--against", LOCK, "--json"]).exits(1).json();
    assert_eq!(report["counterexample"], json!(["press 1", "press 2", "door", "door"]));
    assert_eq!((&report["r_compatible"], &report["separable"]), (&json!(true), &json!(false)));
    let other = scratch.write("other.yaml", text.replace("output: opens", "output: creaks"));
    let report = gedanken(&["check", &other, "--against", LOCK, "--json"]).exits(1).json();
    assert_eq!(report["separating_word"], json!(["press 1", "press 2", "door"]));
}

#[test]
fn simulate_resets_starts_where_it_is_told_and_plays_silence_and_closing() {
    let played = simulate(&[LOCK, "--start", "unlocked", "--reset-line", "R"], "door\r\ndorr\nR\n  door \n").exits(0);
    assert_eq!(played.says("did you mean `door`?").out, "opens\nok\nstuck\n");
    simulate(&[LOCK, "--start", "opne"], "").exits(2).says("did you mean `open`?");
    let first = |seed: u32| simulate(&[LOCK, "--start-anywhere", "--seed", &seed.to_string()], "door\n").out;
    assert!((1..12).any(|seed| first(seed) != first(0)));

    let scratch = Scratch::new();
    let rules = "[{input: a, output: quiet}, {input: b, output: ok}, {input: c, output: closed}]";
    let path = scratch.write("a.yaml", format!("initial: s\ntransitions: {rules}"));
    assert_eq!(simulate(&[&path], "a\nb\nc\nb\n").exits(0).out, "ok\n");
}

#[test]
fn simulate_keeps_a_deadline_in_real_time() {
    let mut device =
        command(&["simulate", "specs/session.yaml"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(device.stdout.take().unwrap()).lines().map(Result::unwrap);
    let (mut input, began) = (device.stdin.take().unwrap(), Instant::now());
    writeln!(input, "login").unwrap();
    assert_eq!(lines.by_ref().take(2).collect::<Vec<_>>(), ["welcome", "hurry"]);
    assert!(began.elapsed() >= Duration::from_millis(990));
    std::thread::sleep(Duration::from_millis(1200));
    writeln!(input, "read").unwrap();
    assert_eq!(lines.next().unwrap(), "denied");
    drop(input);
    assert!(device.wait().unwrap().success());
}

#[test]
fn a_machine_with_an_unbounded_counter_is_walked_to_its_boundary() {
    let text = "initial: s
variables: {count: {initial: 0}}
transitions:
  - {input: add, update: {count: count + 1}, output: ok}
  - {input: ask, cases: [{guard: count == 1000, output: prize}, {output: nothing}]}";
    let scratch = Scratch::new();
    let (spec, faulty) = (scratch.write("a.yaml", text), scratch.write("b.yaml", text.replace("1000", "1001")));
    gedanken(&["check", &spec]).exits(0).says("`count` has no range").says("coverage only");
    let report = gedanken(&["run", &spec, "--process", &simulator(&spec), "--json"]).exits(0).json();
    assert_eq!(report["guarantee"]["max_states"], json!(null));
    gedanken(&["run", &spec, "--process", &simulator(&faulty), "--fail-fast"]).exits(1).says("prize");
}

#[test]
fn the_committed_schemas_are_current() {
    for format in ["spec", "scenario"] {
        let path = format!("{}/schemas/{format}.json", env!("CARGO_MANIFEST_DIR"));
        let is_current = gedanken(&["schema", format]).exits(0).out == std::fs::read_to_string(path).unwrap();
        assert!(is_current, "run: cargo run -- schema {format} > schemas/{format}.json");
    }
}
