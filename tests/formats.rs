//! Files of each format, through the commands that read and write them.

mod support;

use support::{Outcome, Scratch, command, gedanken, simulator};

const DOOR: &str = r#"digraph door {
  __start0 [shape=none label=""]; __start0 -> shut
  shut -> open [label="pull / creak"]; shut -> shut [label="push / thud"]
  open -> ajar [label="pull / <no>"];  open -> shut [label="push / click"]
  ajar -> open [label="pull / <no>"];  ajar -> shut [label="push / click"]
}"#;

/// Says 1 for the second of two ones in a row. Either of `b` and `c` is redundant.
const PAIRS: &str = "INPUT(a)\nOUTPUT(y)\nq = DFF(a)\nb = AND(a, q)\nc = AND(a, q)\ny = OR(b, c)\n";

fn answers(spec: &str, inputs: &str) -> String {
    Outcome::of(command(&["simulate", spec]), inputs).exits(0).out
}

#[test]
fn a_machine_answers_alike_after_conversions_and_minimising() {
    let scratch = Scratch::new();
    let (dot, yaml, minimal) = (scratch.write("a.dot", DOOR), scratch.path("b.yaml"), scratch.path("c.DOT"));
    gedanken(&["convert", &dot, &yaml]).exits(0);
    gedanken(&["convert", &yaml, &minimal, "--minimize"]).exits(0);
    for (spec, states) in [(&dot, 3), (&yaml, 3), (&minimal, 2)] {
        assert_eq!(gedanken(&["check", spec, "--json"]).exits(0).json()["states"], states);
        assert_eq!(answers(spec, "push\npull\npull\npush\n"), "thud\ncreak\n<no>\nclick\n");
    }
}

#[test]
fn names_that_a_format_cannot_hold_are_refused_or_encoded() {
    let scratch = Scratch::new();
    let (dot, kiss2) = (scratch.write("a.dot", DOOR), scratch.write("b.kiss2", "precious"));
    gedanken(&["convert", &dot, &kiss2]).exits(2).says("cannot hold the input `pull`").says("--encode");
    assert_eq!(scratch.read("b.kiss2"), "precious");
    gedanken(&["convert", &dot, &kiss2, "--encode"]).exits(0).says("input\t1\tpush\n").says("output\t01\tthud\n");
    assert_eq!(answers(&kiss2, "1\n0\n"), "01\n00\n");
    gedanken(&["convert", &dot, &scratch.path("c.fsm"), "--encode"]).exits(0);
    assert!(scratch.read("c.fsm").starts_with("0 0 0 1\n0 1 1 0\n"));
    gedanken(&["convert", &dot, &dot]).exits(2).says("one file");
}

#[test]
fn a_machine_is_drawn() {
    let scratch = Scratch::new();
    let dot = scratch.write("a.dot", DOOR);
    for (name, label) in [("a.svg", "pull / &lt;no&gt;"), ("a.mmd", "pull / #60;no#62;")] {
        gedanken(&["convert", &dot, &scratch.path(name)]).exits(0);
        assert!(scratch.read(name).contains(label));
    }
}

#[test]
fn utf16_and_a_byte_order_mark_read_as_the_clean_file() {
    let scratch = Scratch::new();
    let marked = "\u{feff}from;input;output;to\r\na;x;é;a\r\n";
    let wide: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for spec in [scratch.write("a.csv", marked), scratch.write("b.csv", wide)] {
        assert_eq!(answers(&spec, "x\n"), "é\n");
    }
}

#[test]
fn open_output_bits_neither_fail_a_device_nor_tell_states_apart() {
    let scratch = Scratch::new();
    let spec = scratch.write("spec.kiss2", "- a b 1-\n- b c -0\n0 c a 10\n1 c a 11\n");
    let run = |device: &str| gedanken(&["run", &spec, "--process", &simulator(&scratch.write("device.kiss2", device))]);
    run("0 a b 11\n1 a b 10\n- b c 00\n0 c a 10\n1 c a 11\n").exits(0);
    // Each transition gives an allowed output once, but the cycle is too short.
    run("- a b 10\n- b c 10\n0 c b 10\n1 c a 11\n").exits(1);
}

#[test]
fn a_pass_on_some_vectors_of_a_wide_table_claims_no_bound_on_states() {
    let scratch = Scratch::new();
    let open = "-".repeat(25);
    let rows = |last: &str| format!("0{open}- * a 0\n1{open}- a b 0\n1{open}0 b b 0\n1{open}1 b a {last}\n");
    let (spec, wrong) = (scratch.write("spec.kiss2", rows("1")), scratch.write("wrong.kiss2", rows("0")));
    let run =
        |device: &str| gedanken(&["run", &spec, "--process", &simulator(device), "--extra-states", "0", "--json"]);
    let passed = run(&spec).exits(0);
    assert!(passed.json()["guarantee"]["max_states"].is_null());
    passed.says("of the 134217728 input vectors");
    run(&wrong).exits(1);
}

#[test]
fn a_stuck_at_suite_fails_a_circuit_with_a_stuck_line() {
    let scratch = Scratch::new();
    let spec = scratch.write("pairs.bench", PAIRS);
    let stuck = scratch.write("stuck.bench", PAIRS.replace("c = AND(a, q)", "c = AND(a, one)\none = vdd"));
    let run = |device: &str| gedanken(&["run", &spec, "--faults", "stuck-at", "--process", &simulator(device)]);
    run(&spec).exits(0).says("No test can expose 6 other faults");
    run(&stuck).exits(1);
    gedanken(&["suite", &scratch.write("a.dot", DOOR), "--faults", "stuck-at"]).exits(2).says("need a netlist");
}
