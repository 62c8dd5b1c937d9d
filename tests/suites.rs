//! `gedanken suite` and `run` for deterministic specifications with a reset.

mod support;

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use support::{Scratch, command, gedanken, simulator};

const LOCK: &str = "specs/lock.yaml";

/// `waiting` and `ready` cannot be told apart, because they define no input in common.
const PARTIAL: &str = "initial: waiting
transitions:
  - {from: waiting, input: start, output: ok, to: ready}
  - {from: ready, input: go, output: ok, to: running}
  - {from: running, input: go, output: busy}
  - {from: running, input: start, output: busy, to: waiting}
";

fn suite(args: &[&str]) -> Vec<Vec<String>> {
    let listing = gedanken(&[&["suite"], args].concat()).exits(0).out;
    listing.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn size(tests: &[Vec<String>]) -> usize {
    tests.iter().map(|test| test.len() + 1).sum()
}

#[test]
fn the_default_is_shorter_than_wp_which_is_shorter_than_w() {
    let [shortest, wp, w] = [&[LOCK][..], &[LOCK, "--method", "wp"], &[LOCK, "--method", "w"]].map(suite);
    assert!(size(&shortest) < size(&wp) && size(&wp) < size(&w));
}

#[test]
fn a_suite_is_the_same_on_every_run() {
    let args = [LOCK, "--extra-states", "3"];
    assert_eq!(suite(&args), suite(&args));
}

#[test]
fn an_endless_suite_begins_at_once_and_ends_with_its_reader() {
    let mut listing = command(&["suite", LOCK, "--extra-states", "60"]);
    let mut child = listing.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().take(1000).count(), 1000);
    assert!(String::from_utf8_lossy(&child.wait_with_output().unwrap().stderr).contains("days"));
}

#[test]
fn a_longer_budget_earns_a_higher_bound() {
    let device = simulator(LOCK);
    let bound = |steps| {
        let args = ["run", LOCK, "--process", &device, "--extra-states", "60", "--max-steps", steps, "--json"];
        gedanken(&args).json()["guarantee"]["max_states"].as_u64().unwrap()
    };
    let (low, high) = (bound("150"), bound("1500"));
    assert!(4 <= low && low < high, "{low} and {high}");
}

#[test]
fn a_partial_specification_may_have_a_bound_below_its_size() {
    let scratch = Scratch::new();
    let spec = scratch.write("partial.yaml", PARTIAL);
    assert!(size(&suite(&[&spec, "--max-states", "2"])) < size(&suite(&[&spec, "--max-states", "3"])));
    gedanken(&["suite", &spec, "--max-states", "1"]).exits(2).says("needs 2");
    gedanken(&["suite", &spec, "--method", "w"]).exits(2).says("defines every input");
}
