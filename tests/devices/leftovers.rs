//! Whole runs against devices that say too much, too late; and what many restarts leave behind.

use std::io::{BufRead, BufReader, Write};

use crate::support::{Outcome, Scratch, gedanken};

/// Every answer is the same, so one that is shifted to the next input still looks right.
const SPEC: &str = "initial: s\ntransitions:\n  - {input: [a, b], output: ok}\n";
const RESETS: [&str; 3] = ["restart", "send=RESET", "none"];

fn run(script: &str, reset: &str) -> Outcome {
    let scratch = Scratch::new();
    let (spec, device) = (scratch.write("spec.yaml", SPEC), shell_words::join(["sh", "-c", script]));
    let traces = scratch.path("traces");
    gedanken(&["run", &spec, "--process", &device, "--reset", reset, "--traces", &traces, "--reset-cost", "1"])
}

#[track_caller]
fn does_not_pass(outcome: &Outcome) {
    let noticed = outcome.out.contains("unasked: ") || outcome.out.contains("surplus: ");
    assert!([1, 4].contains(&outcome.code) && noticed, "{}\n{}", outcome.out, outcome.err);
}

#[test]
fn a_device_that_answers_twice_does_not_pass() {
    for reset in RESETS {
        does_not_pass(&run("while read l; do echo ok; sleep 0.02; echo ok; done", reset));
    }
}

#[test]
fn a_late_line_after_the_last_answer_of_a_test_is_seen() {
    for farewell in [":", "echo bye"] {
        let script = format!(
            "while read l; do echo ok; [ $last$l = b ] && sleep 0.3 && echo more; last=$l; done 2>&-; {farewell}"
        );
        does_not_pass(&run(&script, "restart").says("more"));
    }
}

#[test]
fn so_is_one_before_a_reconnection() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let mut heard = String::new();
            for line in BufReader::new(&stream).lines().map_while(Result::ok) {
                let _ = (&stream).write_all(b"ok\n");
                heard += &line;
                if heard == "b" {
                    std::thread::sleep(std::time::Duration::from_millis(300));
                    let _ = (&stream).write_all(b"more\n");
                }
            }
        }
    });
    let scratch = Scratch::new();
    let (spec, traces) = (scratch.write("spec.yaml", SPEC), scratch.path("traces"));
    does_not_pass(&gedanken(&["run", &spec, "--tcp", &address, "--traces", &traces, "--reset-cost", "1"]));
}

#[test]
fn a_late_answer_to_a_silent_input_is_seen_before_a_reset_line() {
    let scratch = Scratch::new();
    let spec = scratch.write("spec.yaml", "initial: s\ntransitions: [{from: s, input: a, output: quiet, to: t}, {from: s, input: b, output: quiet, to: t}]");
    let script = "while read l; do case $l in RESET) echo ok;; a) sleep 0.6; echo late;; esac; done";
    let device = shell_words::join(["sh", "-c", script]);
    let options = ["--reset", "send=RESET", "--timeout", "500ms", "--reset-cost", "1"];
    gedanken(&[&["run", &spec, "--process", &device], &options[..]].concat()).exits(4).says("late");
}

#[test]
fn a_test_that_leaves_a_line_over_is_not_saved_as_passed() {
    let scratch = Scratch::new();
    let spec = "initial: s\ntransitions: [{from: s, input: a, output: ok}, {from: s, input: b, output: ok, to: t}]";
    let (spec, saved) = (scratch.write("spec.yaml", spec), scratch.path("run.json"));
    let script = "while read l; do echo ok; [ $last$l = b ] && sleep 0.1 && echo more; last=$l; done";
    let device = shell_words::join(["sh", "-c", script]);
    let run = ["run", &spec, "--process", &device, "--reset-cost", "1", "--resume", &saved];
    for _ in 0..2 {
        gedanken(&run).exits(4).says("more");
    }
}

#[test]
fn a_system_that_crashes_where_it_should_hang_up_does_not_pass() {
    let scratch = Scratch::new();
    scratch.write("spec.yaml", "initial: s\ntransitions: [{from: s, input: quit, output: closed, to: t}]");
    for (ending, code) in [("kill -ABRT $$", 4), ("exit", 0)] {
        // The device stands for a connection, which ends when the system does.
        let scenario = format!(
            "specification: spec.yaml
system: {{prepare: 'mkfifo {{dir}}/in {{dir}}/out', start: \"sh -c 'exec 3<>{{dir}}/out; read l <{{dir}}/in; {ending}'\"}}
device: {{process: \"sh -c 'exec 3<{{dir}}/out; read l; echo >{{dir}}/in; cat <&3'\"}}"
        );
        gedanken(&["run", &scratch.write("scenario.yaml", scenario), "--reset-cost", "1"]).exits(code);
    }
}

#[test]
fn nor_does_a_process_that_a_signal_ends_there() {
    let scratch = Scratch::new();
    let spec = scratch.write("spec.yaml", "initial: s\ntransitions: [{from: s, input: quit, output: closed, to: t}]");
    for (ending, code) in [("kill -SEGV $$", 4), ("exit 1", 0)] {
        gedanken(&["run", &spec, "--process", &format!("sh -c 'read l; {ending}'")]).exits(code);
    }
}

#[test]
fn a_line_that_a_spare_finds_left_over_is_not_lost() {
    let scratch = Scratch::new();
    let spec = "initial: s\ntransitions: [{from: s, input: go, output: ok, to: t}, {from: t, input: [a, b], output: ok, to: u}]";
    scratch.write("spec.yaml", spec);
    let scenario = "specification: spec.yaml\nplan: {spares: 3, reset_cost: 1, slices: [{name: s, setup: [go]}]}";
    let scenario = scratch.write("scenario.yaml", scenario);
    for last in ["a", "b"] {
        let script = format!("while read l; do echo ok; [ $l = {last} ] && sleep 0.05 && echo more; done");
        gedanken(&["run", &scenario, "--process", &shell_words::join(["sh", "-c", &script])]).exits(4).says("more");
    }
}

#[test]
fn what_a_device_does_at_the_end_of_its_input_is_no_fault() {
    for ending in [":", "echo bye", "printf bye", "seq $n", "yes", "sleep 600"] {
        run(&format!("n=0; while read l; do n=$((n+1)); echo ok; done; {ending}"), "restart").exits(0);
    }
}

/// With so few descriptors, leaking one in twenty restarts would end the run.
#[test]
fn a_thousand_restarts_leave_no_process_or_descriptor() {
    let scratch = Scratch::new();
    let inputs: Vec<String> = (0..1001).map(|number| format!("i{number}")).collect();
    let spec =
        format!("initial: s\ntransitions:\n  - {{from: s, input: [{}], output: ok, to: end}}\n", inputs.join(", "));
    // Each device leaves a grandchild behind. The last notes how many children the run has, zombies included.
    let (pids, family) = (scratch.path("pids"), scratch.path("family"));
    let script = format!(
        "sleep 601 >&- & echo $$ $! >> {pids}; read l; [ $l = i1000 ] && pgrep -P $PPID > {family}; echo ok; read l"
    );
    let (spec, device) = (scratch.write("spec.yaml", spec), shell_words::join(["sh", "-c", &script]));
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", r#"ulimit -n 64 && exec "$@""#, "sh", crate::support::BINARY, "run", &spec, "--json"]);
    limited.args(["--process", &device, "--faults", "outputs", "--timeout", "20s"]);
    assert!(Outcome::of(limited, "").exits(0).json()["resets"].as_u64().unwrap() >= 1000);
    assert!(scratch.read("family").lines().count() <= 3, "{}", scratch.read("family"));

    let pids = scratch.read("pids").split_whitespace().collect::<Vec<_>>().join(",");
    let listed = std::process::Command::new("ps").args(["-o", "stat=,args=", "-p", &pids]).output().unwrap();
    let listed = String::from_utf8_lossy(&listed.stdout);
    // A number may have gone to another process since. A zombie shows no arguments.
    assert!(!listed.contains("sleep 601"), "{listed}");
}
