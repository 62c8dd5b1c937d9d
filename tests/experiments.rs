//! `synth` and `identify`, as a user calls them.

mod support;

use serde_json::json;
use support::{Outcome, Scratch, gedanken, simulator};

/// Writes a machine from rows of "source input output target", between semicolons.
fn machine(scratch: &Scratch, name: &str, initial: &str, rows: &str) -> String {
    let edge = |row: &str| {
        let parts: Vec<&str> = row.split_whitespace().collect();
        format!("\"{}\" -> \"{}\" [label=\"{}/{}\"];\n", parts[0], parts[3], parts[1], parts[2])
    };
    let edges: String = rows.split(';').map(edge).collect();
    scratch.write(&format!("{name}.dot"), format!("digraph {{\n{edges}__start0 -> \"{initial}\";\n}}\n"))
}

/// Every experiment exists.
const DIAL: &str = "a turn 0 b; b turn 0 c; c turn 1 a; a clear 0 a; b clear 0 a; c clear 0 a";
/// `locked` and `jammed` answer alike until they meet.
const DOOR: &str = "open push moves locked; locked push stuck locked; jammed push stuck locked; \
                    open kick bang open; locked kick bang jammed; jammed kick bang jammed";

fn identify(specs: &[&str], device: &str, options: &[&str]) -> Outcome {
    gedanken(&[&["identify"], specs, &["--process", &simulator(device), "--timeout", "60s"], options].concat())
}

#[test]
fn a_test_prints_as_a_tree_as_json_and_as_a_picture() {
    let scratch = Scratch::new();
    let dial = machine(&scratch, "dial", "a", DIAL);
    let synth = |options: &[&str]| gedanken(&[&["synth", "distinguishing", &dial], options].concat()).exits(0);
    synth(&[]).says("  send turn\n  ├─ 0 → send turn\n  │  ├─ 0 → was in a\n  │  └─ 1 → was in b\n  └─ 1 → was in c\n");
    let test = synth(&["--json"]).json();
    assert_eq!((&test["exists"], &test["height"]), (&json!(true), &json!(2)));
    assert_eq!(test["nodes"][test["nodes"][0]["next"]["1"].as_u64().unwrap() as usize], json!({"state": "c"}));
    synth(&["--format", "dot"]).says("digraph").says("was in b");
    synth(&["--format", "svg"]).says("<svg").says("was in b");
    assert_eq!(synth(&["--preset", "--from", "b, c", "--json"]).json()["inputs"], json!(["turn"]));
}

#[test]
fn equal_sub_trees_print_once() {
    let scratch = Scratch::new();
    let spec = machine(&scratch, "m", "a", "a x 0 b; a x 1 b; b x 0 c; b x 1 c; c x 2 c");
    let tree = gedanken(&["synth", "distinguishing", &spec, "--from", "a,b"]).exits(0).says("#1\n  send x").out;
    assert_eq!(tree.matches("go to #1").count(), 2);
}

#[test]
fn unique_words_and_a_characterizing_set() {
    let scratch = Scratch::new();
    let (dial, door) = (machine(&scratch, "dial", "a", DIAL), machine(&scratch, "door", "open", DOOR));
    let all = gedanken(&["synth", "uio", &dial, "--preset", "--json"]).exits(0).json();
    assert_eq!(all["states"][2], json!({"exists": true, "state": "c", "inputs": ["turn"], "outputs": ["1"]}));
    gedanken(&["synth", "uio", &door, "--state", "open"]).exits(0).says("stuck → was in another state");
    gedanken(&["synth", "uio", &door]).exits(1).says("There is no unique test for `jammed`");
    let set = gedanken(&["synth", "characterizing", &dial, "--json"]).exits(0).json();
    assert_eq!(set["words"], json!([["turn", "turn"]]));
}

#[test]
fn absence_has_a_witness_and_an_offer() {
    let scratch = Scratch::new();
    let door = machine(&scratch, "door", "open", DOOR);
    gedanken(&["synth", "distinguishing", &door])
        .exits(1)
        .says("`locked` and `jammed` cannot be told apart: every input that could do it merges them")
        .says("at most 2 states in doubt, and none leaves fewer")
        .says("stuck → was in locked or jammed");
}

#[test]
fn giving_up_is_not_absence() {
    let scratch = Scratch::new();
    let dial = machine(&scratch, "dial", "a", DIAL);
    let outcome = gedanken(&["synth", "homing", &dial, "--memory-limit", "0", "--json"]).exits(3);
    assert_eq!(outcome.json()["exists"], json!(null));
    gedanken(&["synth", "homing", &dial, "--time-limit", "0s"]).exits(3).says("raise --time-limit");
}

#[test]
fn bad_options_name_their_cause() {
    let scratch = Scratch::new();
    let door = machine(&scratch, "door", "open", DOOR);
    gedanken(&["synth", "homing", &door, "--from", "open,lockd"]).exits(2).says("`lockd`; did you mean `locked`?");
    gedanken(&["synth", "homing", &door, "--to", "open"]).exits(2).says("--to goes with synchronizing");
    gedanken(&["synth", "homing", &door, "--component", "x"]).exits(2).says("only a network");
    identify(&[&door, &machine(&scratch, "dial", "a", DIAL)], &door, &[]).exits(2).says("no input in common");
}

#[test]
fn a_state_name_may_hold_commas() {
    let scratch = Scratch::new();
    let spec = machine(&scratch, "m", "s(1,2)", "s(1,2) x 0 t; t x 1 t; u x 1 t");
    gedanken(&["synth", "distinguishing", &spec, "--from", "s(1,2),t"]).exits(0).says("was in s(1,2)");
}

#[test]
fn a_component_is_homed_from_outside() {
    let scratch = Scratch::new();
    machine(&scratch, "lamp", "off", "off press click on; on press tick off");
    machine(&scratch, "hidden", "p", "p tick clack q; q tick clack p");
    let network =
        scratch.write("net.yaml", "network: asynchronous\ncomponents: {lamp: lamp.dot, hidden: hidden.dot}\n");
    gedanken(&["synth", "homing", &network]).exits(1);
    gedanken(&["synth", "homing", &network, "--component", "lamp"]).exits(0).says("click → now in on\n");
    gedanken(&["synth", "distinguishing", &network, "--component", "hidden"]).exits(1);
}

#[test]
fn every_kind_of_experiment_runs_live() {
    let scratch = Scratch::new();
    let (dial, device) = (machine(&scratch, "dial", "a", DIAL), machine(&scratch, "device", "b", DIAL));
    let run = |options: &[&str]| identify(&[&dial], &device, options);
    for form in [&["--json"][..], &["--json", "--preset"]] {
        let found = |options: &[&str]| run(&[options, form].concat()).exits(0).json();
        for options in [&[][..], &["--kind", "distinguishing"], &["--kind", "characterizing"], &["--state", "b"]] {
            assert_eq!(found(options)["was"], json!(["b"]));
        }
        assert_eq!(found(&["--kind", "homing"])["now"], json!(["a"]));
        assert_eq!(found(&["--kind", "synchronizing"])["now"], json!(["a"]));
        assert_eq!(found(&["--to", "c"])["now"], json!(["c"]));
    }
    run(&["--state", "c"]).exits(1).says("It was not in `c`.");
}

#[test]
fn a_device_is_homed_where_its_start_cannot_be_told() {
    let scratch = Scratch::new();
    let (door, device) = (machine(&scratch, "door", "open", DOOR), machine(&scratch, "device", "jammed", DOOR));
    identify(&[&door], &device, &[]).exits(0).says("was in one of `locked` and `jammed`").says("now in `locked`");
    identify(&[&door], &device, &["--to", "open"]).exits(1).says("sure to reach `open`").says("Nothing was sent");
}

#[test]
fn an_impossible_answer_fails_with_its_trace_and_a_missing_device_is_an_error() {
    let scratch = Scratch::new();
    let dial = machine(&scratch, "dial", "a", DIAL);
    let device = machine(&scratch, "device", "b", &DIAL.replace("turn 1", "turn 7"));
    let report = identify(&[&dial], &device, &["--json"]).exits(1).json();
    assert_eq!(report["failures"][0]["trace"][1]["output"], "7");
    gedanken(&["identify", &dial, "--process", &scratch.path("missing")]).exits(4);
}

/// The first input closes the connection for good, so no one session tells all three apart.
fn servers(scratch: &Scratch) -> [String; 3] {
    let server = |name, hello, data, more| {
        let rows =
            format!("new hello {hello} end; new data {data} end; end hello closed end; end data closed end{more}");
        machine(scratch, name, "new", &rows)
    };
    [
        server("strict", "Alert&Close", "Alert&Close", ""),
        server("greeter", "Hello", "alert,close", "; new beat Beat new; end beat closed end"),
        server("echo", "ALERT_CLOSE", "Data", ""),
    ]
}

#[test]
fn machines_are_told_apart_across_resets_and_spellings() {
    let scratch = Scratch::new();
    let servers = servers(&scratch);
    let specs = servers.each_ref().map(String::as_str);
    for (device, name) in specs.iter().zip(["strict", "greeter", "echo"]) {
        assert_eq!(identify(&specs, device, &["--json", "--confirm", "20"]).exits(0).json()["machines"], json!([name]));
    }
    let respelled = scratch.write("respelled.dot", scratch.read("strict.dot").replace("Alert&Close", "alert close"));
    identify(&specs, &respelled, &["--confirm", "20"]).exits(0).says("can only be `strict`");
    identify(&[specs[0], &respelled], &respelled, &[]).exits(3).says("--exact-outputs");
    identify(&[specs[0], &respelled], &respelled, &["--exact-outputs"]).exits(0).says("can only be `respelled`");
}

#[test]
fn a_device_that_only_begins_like_a_candidate_is_none_of_them() {
    let scratch = Scratch::new();
    let [strict, greeter, echo] = servers(&scratch);
    let device = scratch.write("device.dot", scratch.read("greeter.dot").replace("Beat", "Leak"));
    identify(&[&strict, &greeter, &echo], &device, &[]).exits(1).says("none of these machines").says("Leak");
}

#[test]
fn machines_are_told_apart_with_no_reset_from_any_state() {
    let scratch = Scratch::new();
    let dial = machine(&scratch, "dial", "a", DIAL);
    let short = machine(&scratch, "short", "a", &DIAL.replace("c turn 1 a", "c turn 1 b"));
    let device = machine(&scratch, "device", "c", DIAL);
    identify(&[&short, &dial], &device, &["--reset", "none"]).exits(0).says("can only be `dial`").says("500 more");
}
