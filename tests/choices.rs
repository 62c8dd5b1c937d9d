//! Specifications that leave choices, and fault models, through the command line.

mod support;

use support::{Outcome, Scratch, gedanken, simulator};

/// A door whose second knock may be answered in two ways. `KNOCK` and `OPENED` are filled in.
const DOOR: &str = "\
initial: shut
transitions:
  - {from: shut, input: knock, output: wait, to: asked}
  - {from: asked, input: knock, output: KNOCK}
  - {from: shut, input: push, output: locked}
  - {from: asked, input: push, output: creak, to: OPENED}
  - {from: open, input: knock, output: welcome}
  - {from: open, input: push, output: slam, to: shut}
";

fn door(scratch: &Scratch, name: &str, knock: &str, opened: &str) -> String {
    scratch.write(name, DOOR.replace("KNOCK", knock).replace("OPENED", opened))
}

/// Runs the door that may say `wait` or `patience` against one that says `knock` and opens into `opened`.
fn run(knock: &str, opened: &str, options: &[&str]) -> Outcome {
    let scratch = Scratch::new();
    let spec = door(&scratch, "spec.yaml", "[wait, patience]", "open");
    let (device, traces) = (simulator(&door(&scratch, "device.yaml", knock, opened)), scratch.path("traces"));
    gedanken(&[&["run", &spec, "--process", &device, "--traces", &traces], options].concat())
}

#[test]
fn a_deterministic_device_earns_the_bound_and_its_choice_is_listed() {
    let report = run("patience", "open", &["--max-states", "4", "--json"]).exits(0).json();
    assert_eq!(report["guarantee"]["max_states"], 4);
    assert!(report.to_string().contains("`knock` in `asked`: `patience`, not `wait`"), "{report}");
}

#[test]
fn a_wrong_target_fails_with_or_without_a_reset() {
    run("patience", "asked", &[]).exits(1);
    run("patience", "shut", &["--reset", "none"]).exits(1);
    let report = run("patience", "open", &["--reset", "none", "--json"]).exits(0).json();
    assert_eq!((&report["resets"], &report["guarantee"]["max_states"]), (&0.into(), &3.into()));
}

#[test]
fn a_device_that_picks_at_random_passes_without_a_bound() {
    // A restart would replay the simulator's seed, so this device is reset by a line.
    let resettable = "open}\n  - {from: \"*\", input: RESET, output: ok, to: shut";
    let outcome =
        run("[wait, patience]", resettable, &["--reset", "send=RESET", "--extra-states", "2", "--json"]).exits(0);
    assert!(outcome.says("not deterministic").json()["guarantee"]["max_states"].is_null());
}

#[test]
fn repetition_states_its_assumption_and_equivalence_wants_every_answer() {
    let options = ["--repeat", "3", "--extra-states", "0", "--relation", "equivalence"];
    run("wait", "open", &options[..4]).exits(0).says("3 times after the same history");
    run("wait", "open", &options).exits(3).says("only the specification may answer `knock` with `patience`");
    run("wait", "open", &["--repeat", "3", "--reset", "none"]).exits(2).says("needs a reset");
}

#[test]
fn a_candidate_that_can_hide_is_named() {
    let scratch = Scratch::new();
    let (plain, shy) =
        (door(&scratch, "plain.yaml", "rude", "open"), door(&scratch, "shy.yaml", "[wait, rude]", "open"));
    run("wait", "open", &["--candidate", &plain]).exits(0).says("Ruled out");
    run("wait", "open", &["--candidate", &shy]).exits(3).says("No test is sure to expose").says("shy.yaml");
}

#[test]
fn suspects_and_revisions_get_one_short_test() {
    let scratch = Scratch::new();
    let marked = door(&scratch, "marked.yaml", "wait", "open, suspect: target");
    let expected = "[\"knock\",\"push\",\"knock\"]\n";
    assert_eq!(gedanken(&["suite", &marked, "--faults", "suspects"]).exits(0).out, expected);
    let old = door(&scratch, "old.yaml", "rude", "open");
    let revision = gedanken(&["suite", &marked, "--changed-from", &old]).exits(0);
    assert_eq!(revision.out.lines().count(), 1);
    run("wait", "open", &["--changed-from", &old]).exits(0).says("did not change");
    run("rude", "open", &["--changed-from", &old]).exits(1);
}

#[test]
fn an_unfit_mutation_machine_is_refused() {
    let scratch = Scratch::new();
    let spec = door(&scratch, "spec.yaml", "wait", "open");
    let wrong = door(&scratch, "wrong.yaml", "[no, never]", "open");
    gedanken(&["suite", &spec, "--faults", &wrong]).exits(2).says("contains no machine that conforms");
    let foreign = scratch.write("foreign.yaml", DOOR.replace("push", "pull").replace("OPENED", "open"));
    gedanken(&["suite", &spec, "--faults", &foreign]).exits(2).says("it lacks `push`, and only it has `pull`");
}
