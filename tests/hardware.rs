//! A Verilog design with no reset, under Icarus Verilog, from each state that it can power up in.

mod support;

use std::process::Command;

use support::{Outcome, Scratch};

const SCENARIOS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios");
const STATES: u8 = 16;

fn try_design(command: &str, link: &str, design: &str, state: u8) -> Outcome {
    let scratch = Scratch::new();
    let scenario = scratch.write(
        "scenario.yaml",
        format!(
            "include: '{SCENARIOS}/scrambler-{link}.yaml'\n\
             variables: {{design: '{SCENARIOS}/scrambler/{design}.v', power_up: +state={state}}}"
        ),
    );
    let mut command = support::command(&[command, &scenario, "--timeout", "20s", "--json"]);
    command.current_dir(scratch.folder());
    Outcome::of(command, "")
}

fn the_design_passes_and_the_faulty_one_fails(link: &str) {
    for state in 0..STATES {
        let report = try_design("run", link, "scrambler", state).exits(0).json();
        assert_eq!((&report["resets"], &report["guarantee"]["max_states"]), (&0.into(), &STATES.into()), "{report}");
        assert_eq!(try_design("run", link, "faulty", state).exits(1).json()["verdict"], "fail");
    }
}

#[test]
fn over_pipes() {
    the_design_passes_and_the_faulty_one_fails("pipes");
}

#[test]
fn over_a_pseudo_terminal() {
    the_design_passes_and_the_faulty_one_fails("serial");
}

#[test]
fn the_power_up_state_is_identified() {
    for state in 0..STATES {
        try_design("identify", "pipes", "scrambler", state).exits(0).says(&format!("was in `running sent={state}`"));
    }
}

#[test]
fn the_designs_are_clean_and_the_fault_shows_three_steps_late() {
    let scratch = Scratch::new();
    let [right, faulty] = ["scrambler", "faulty"].map(|design| {
        let mut compile = Command::new("iverilog");
        compile.args(["-Wall", "-o", &scratch.path(design), "bench.v", &format!("{design}.v")]);
        compile.current_dir(format!("{SCENARIOS}/scrambler"));
        let compiled = Outcome::of(compile, "").exits(0);
        assert_eq!(compiled.out + &compiled.err, "");
        let mut simulate = Command::new("vvp");
        simulate.args(["-n", &scratch.path(design), "+state=11"]);
        Outcome::of(simulate, "data 1\ndata 0\ndata 0\ndata 0\n").exits(0).out
    });
    assert_eq!(right.lines().zip(faulty.lines()).position(|(right, faulty)| right != faulty), Some(3));
}
