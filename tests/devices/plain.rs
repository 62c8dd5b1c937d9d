//! The plain line device, well and badly behaved.

use std::time::Duration;

use gedanken::run::Reply;
use gedanken::run::scenario::{Options, Scenario, Target};

use crate::support::Scratch;
use crate::{converse, eventually, is_gone, open_plain, options, shell, step};

const COUNTER: &str =
    r#"n=0; while read -r l; do case $l in RESET) n=0; echo ok;; die) exit;; *) n=$((n+1)); echo "$l $n";; esac; done"#;

fn hasty(target: Target, reset: &str) -> Options {
    Options { timeout: Some(Duration::from_millis(300)), ..options(target, reset) }
}

#[tokio::test]
async fn each_reset_returns_to_the_start_even_from_death() {
    for reset in ["restart", "send=RESET"] {
        let mut device = open_plain(&options(shell(COUNTER), reset)).await;
        converse(&mut device, &[("push 2", "push 2 1"), ("{x}", "{x} 2")]).await;
        device.reset().await.unwrap();
        converse(&mut device, &[("a", "a 1"), ("die", "closed"), ("a", "closed")]).await;
        device.reset().await.unwrap();
        converse(&mut device, &[("a", "a 1")]).await;
    }
}

#[tokio::test]
async fn odd_answers_are_outputs() {
    for (script, output) in [
        (r"read l; printf '\377\376 \\xff\r\n'; cat", r"\xff\xfe \x5cxff"),
        (r"read l; printf 'one\ntwo\n'; cat", "one, surplus: two"),
        ("read l; printf half", "unfinished: half, closed"),
        ("read l; echo; cat", ""),
        ("read l; kill -9 $$", "closed"),
    ] {
        converse(&mut open_plain(&options(shell(script), "")).await, &[("a", output)]).await;
    }
}

#[tokio::test]
async fn lingering_blames_a_surplus_line_on_its_own_input() {
    let options = options(shell("read l; echo one; sleep 0.05; echo two; cat"), "");
    let mut device = open_plain(&Options { quiet: Some(Duration::from_secs(1)), ..options }).await;
    converse(&mut device, &[("a", "one, surplus: two")]).await;
}

#[tokio::test]
async fn a_line_between_steps_is_neither_an_answer_nor_hidden_by_a_reset() {
    for by_reset in [false, true] {
        let scratch = Scratch::new();
        let (go, done) = (scratch.path("go"), scratch.path("done"));
        let script = format!("read l; echo one; until [ -e {go} ]; do sleep 0.01; done; echo two; touch {done}; cat");
        let mut device = open_plain(&options(shell(&script), "")).await;
        converse(&mut device, &[("a", "one")]).await;
        scratch.write("go", "");
        eventually("the second line is written", || std::fs::exists(&done).unwrap()).await;
        tokio::task::yield_now().await;
        if by_reset {
            assert!(device.reset().await.unwrap_err().0.contains("unasked: two"));
        } else {
            converse(&mut device, &[("b", "unasked: two, b")]).await;
        }
    }
}

#[tokio::test]
async fn silence_is_an_output_and_the_session_goes_on() {
    let mut device = open_plain(&hasty(shell("read l; exec cat"), "")).await;
    let reply = step(&mut device, "a").await.unwrap();
    assert_eq!((reply.output.as_str(), reply.timed_out), ("quiet", true));
    converse(&mut device, &[("b", "b"), ("c", "c")]).await;
}

#[tokio::test]
async fn a_slow_answer_never_goes_unnoticed() {
    let mut device = open_plain(&hasty(shell("read l; sleep 0.45; echo late; cat"), "")).await;
    converse(&mut device, &[("a", "quiet")]).await;
    let error = step(&mut device, "b").await.unwrap_err();
    assert!(error.0.contains("after its timeout"), "{error}");

    // This one comes only once the next input has been sent, whose own answer is then left over.
    let mut device = open_plain(&hasty(shell("read a; read b; echo late; sleep 0.05; echo $b; cat"), "")).await;
    converse(&mut device, &[("a", "quiet")]).await;
    if step(&mut device, "b").await.unwrap().output != "late, surplus: b" {
        assert!(device.reset().await.unwrap_err().0.contains("unasked: b"));
    }
}

#[tokio::test]
async fn after_a_wrong_answer_a_reset_line_waits_for_a_slow_one_to_pass() {
    let script = "while read l; do [ $l = slow ] && sleep 0.4; echo $l; done";
    let rig = Scenario::plain().rig(&hasty(shell(script), "send=RESET")).unwrap();
    let mut device = rig.open(0).await.unwrap();
    converse(&mut device, &[("slow", "quiet")]).await;
    assert_eq!(rig.outage().await, None);
    device.reset().await.unwrap();
    converse(&mut device, &[("a", "a")]).await;
}

#[tokio::test]
async fn floods_are_cut_short() {
    let output = step(&mut open_plain(&options(shell("read l; yes"), "")).await, "a").await.unwrap().output;
    assert!(output.starts_with("y, surplus: y") && output.len() < 200, "{output}");

    let mut device = open_plain(&options(shell("yes | tr -d '\\n'"), "")).await;
    assert!(step(&mut device, "a").await.unwrap_err().0.contains("longer than the limit"));

    let mut device = open_plain(&options(shell("yes"), "")).await;
    assert!(device.listen(crate::PATIENT, &mut Reply::default()).await.unwrap_err().0.contains("floods"));
}

#[tokio::test]
async fn a_device_that_takes_no_input_cannot_block_the_run() {
    let mut device = open_plain(&hasty(shell("sleep 600"), "")).await;
    assert!(step(&mut device, &"a".repeat(500_000)).await.unwrap_err().0.contains("taken no input"));
}

#[tokio::test]
async fn an_input_cannot_hold_a_line_break() {
    let mut device = open_plain(&options(shell("cat"), "")).await;
    for input in ["a\nb", "a\rb"] {
        assert!(step(&mut device, input).await.unwrap_err().0.contains("line break"));
    }
    converse(&mut device, &[("c", "c")]).await;
}

#[tokio::test]
async fn only_the_end_of_a_large_log_is_kept() {
    let rig = Scenario::plain().rig(&options(shell("seq 300000 >&2; cat"), "")).unwrap();
    converse(&mut rig.open(0).await.unwrap(), &[("a", "a")]).await;
    eventually("the log is complete", || rig.log().unwrap().ends_with("\n300000\n")).await;
    assert!(rig.log().unwrap().len() < 64 << 10);
    assert_eq!(rig.outage().await, None);
}

#[tokio::test]
async fn grandchildren_end_with_a_reset_a_close_and_a_drop() {
    let script = "trap '' TERM HUP; sleep 600 & read l; echo $!; wait";
    for ending in ["reset", "close", "drop"] {
        let mut device = open_plain(&options(shell(script), "")).await;
        let pid = step(&mut device, "a").await.unwrap().output;
        assert!(!is_gone(&pid));
        match ending {
            "reset" => device.reset().await.unwrap(),
            "close" => device.close().await,
            _ => drop(device),
        }
        eventually(ending, || is_gone(&pid)).await;
    }
}

#[tokio::test]
async fn grandchildren_end_with_a_run_that_is_killed() {
    let scratch = Scratch::new();
    let spec = scratch.write("spec.yaml", "initial: s\ntransitions:\n  - {from: s, input: a, output: b}\n");
    let pid_file = scratch.write("pid", "");
    let device = shell_words::join(["sh", "-c", &format!("sleep 600 & read l; echo $! > {pid_file}; wait")]);
    let mut run = crate::support::command(&["run", &spec, "--process", &device, "--timeout", "60s"]).spawn().unwrap();
    eventually("the device has started", || scratch.read("pid").ends_with('\n')).await;
    run.kill().unwrap();
    run.wait().unwrap();
    eventually("the grandchild is gone", || is_gone(scratch.read("pid").trim())).await;
}

#[tokio::test]
async fn a_missing_device_is_named() {
    for target in [Target::Process("./no-such-device".into()), Target::Serial("no-such-device".into())] {
        let error = Scenario::plain().rig(&options(target, "")).unwrap().open(0).await.err().unwrap();
        assert!(error.0.contains("no-such-device"), "{error}");
    }
}
