//! A newcomer's first hour: `init`, `send`, and the guides, run as they are written.

mod support;

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use support::{BINARY, Outcome, Scratch, gedanken, simulator};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const LOCK: &str = "specs/lock.yaml";

/// Runs a line as if typed in `folder`, with gedanken installed.
fn typed(folder: &Scratch, line: &str) -> Outcome {
    let installed = Path::new(BINARY).parent().unwrap().display();
    let mut command = Command::new("sh");
    command.args(["-c", line]).current_dir(folder.folder()).env_remove("GITHUB_ACTIONS");
    command.env("PATH", format!("{installed}:{}", std::env::var("PATH").unwrap()));
    Outcome::of(command, "")
}

/// A `yaml` block is the file that its first line names. In a `console` block, the lines after a command must be
/// among those that it prints, in order; `...` is any text. Other blocks are not for a terminal here.
fn follow(guide: &str, folder: &Scratch) {
    let guide = std::fs::read_to_string(format!("{ROOT}/{guide}")).unwrap();
    for block in guide.split("```").skip(1).step_by(2) {
        if let Some(file) = block.strip_prefix("yaml\n# ") {
            let (name, text) = file.split_once('\n').unwrap();
            match name.strip_suffix(", continued") {
                Some(name) => folder.write(name, folder.read(name) + text),
                None => folder.write(name, format!("# {file}")),
            };
            continue;
        }
        for example in block.strip_prefix("console").unwrap_or_default().split("\n$ ").skip(1) {
            let mut lines = example.lines();
            let outcome = typed(folder, lines.next().unwrap())
                .exits(["\nFAIL", "\nIncomplete"].iter().any(|word| example.contains(word)).into());
            let mut printed = outcome.out.lines();
            for line in lines {
                let pattern = regex::escape(line).replace(r"\.\.\.", ".*");
                let pattern = regex::Regex::new(&format!("^{pattern}$")).unwrap();
                assert!(printed.any(|it| pattern.is_match(it)), "no `{line}` in:\n{}", outcome.out);
            }
        }
    }
}

#[test]
fn the_tcp_guide_works() {
    let folder = Scratch::new();
    std::fs::copy(format!("{ROOT}/examples/lease_server.rs"), folder.path("lease_server.rs")).unwrap();
    follow("docs/guide-tcp.md", &folder);
}

fn follow_in_a_clone(guide: &str) {
    let folder = Scratch::new();
    for name in ["specs", "scenarios"] {
        std::os::unix::fs::symlink(format!("{ROOT}/{name}"), folder.path(name)).unwrap();
    }
    follow(guide, &folder);
}

#[test]
fn the_no_reset_guide_works() {
    follow_in_a_clone("docs/guide-no-reset.md");
}

#[test]
fn the_ci_guide_works() {
    follow_in_a_clone("docs/guide-ci.md");
}

#[test]
fn the_examples_in_the_readme_and_the_references_work() {
    for page in [
        "README.md",
        "docs/specifications.md",
        "docs/experiments.md",
        "docs/fault-models.md",
        "docs/checking-sequences.md",
    ] {
        follow_in_a_clone(page);
    }
}

#[test]
fn what_init_writes_passes_as_it_says() {
    for kind in ["tcp", "process", "serial"] {
        let folder = Scratch::new();
        let advice = typed(&folder, &format!("gedanken init {kind} 'my tests/{kind}'")).exits(0).out;
        let commands: Vec<&str> = advice.lines().filter(|line| line.starts_with("  gedanken")).collect();
        typed(&folder, commands[0]).exits(0).says("PASS");
        typed(&folder, commands[1]).exits(0).says("allowed; now in `locked`");
    }
}

#[test]
fn what_init_writes_needs_nothing_on_the_path() {
    for kind in ["tcp", "process"] {
        let folder = Scratch::new();
        gedanken(&["init", kind, &folder.path("")]).exits(0);
        let mut run = support::command(&["run", &folder.path("scenario.yaml")]);
        run.env("PATH", folder.folder());
        Outcome::of(run, "").exits(0);
    }
}

#[test]
fn init_overwrites_nothing() {
    for (mine, other) in [("spec.yaml", "scenario.yaml"), ("scenario.yaml", "spec.yaml")] {
        let folder = Scratch::new();
        folder.write(mine, "mine");
        typed(&folder, "gedanken init tcp").exits(2).says(mine);
        assert_eq!(folder.read(mine), "mine");
        assert!(!std::fs::exists(folder.path(other)).unwrap());
    }
}

#[test]
fn send_judges_each_output() {
    let lock = simulator(LOCK);
    let send = |device: &str, inputs: &[&str]| gedanken(&[&["send", LOCK, "--process", device], inputs].concat());
    send(&lock, &["press 1", ":reset", "press 2"]).exits(0).says("now in `halfway`").says("now in `locked`");
    send("cat", &["door", "door"]).exits(1).says("WRONG: in `locked` the specification allows `stuck`").says("unknown");
    send("cat", &["dooor"]).exits(0).says("not judged: unknown input `dooor`; did you mean `door`?");
    assert_eq!(send(&lock, &["door", ":wait soon"]).exits(2).out, "");
    send("./no-such-device", &["door"]).exits(4).says("no-such-device");
}

#[test]
fn send_needs_no_specification_and_reads_standard_input() {
    gedanken(&["send", "--process", "cat", "one \x1b[2J"]).exits(0).says("output: one \\u{1b}[2J");
    let sent = Outcome::of(support::command(&["send", "--process", "cat"]), "\u{feff}one\r\n\r\n:wait 1ms\n two");
    let outputs: Vec<&str> = sent.out.lines().filter_map(|line| line.strip_prefix("  output: ")).collect();
    assert_eq!(outputs, ["one", "quiet", "two"]);
}

#[test]
fn send_shows_ignored_lines_and_masks_secrets() {
    let folder = Scratch::new();
    folder.write("spec.yaml", "initial: s\ntransitions: [{input: login, output: in <key>}]");
    let scenario = folder.write(
        "scenario.yaml",
        r#"
specification: spec.yaml
device: {process: "sh -c 'read l; echo \"DEBUG $l\"; echo \"OK $l\"; read l'"}
secrets: {key: {env: GEDANKEN_UNSET, default: hunter2}}
inputs: {login: "{key}"}
messages: [{match: '^DEBUG', ignore: true}, {match: '^OK (.*)', as: "in {1}"}]
"#,
    );
    let sent = gedanken(&["send", &scenario, "login", "-vv"]).exits(0).says("> <key>");
    let sent = sent.says("ignored by '^DEBUG'").says("`in <key>` by '^OK (.*)'");
    assert!(!(sent.out + &sent.err).contains("hunter2"));
    gedanken(&["send", &scenario, "logn"]).exits(2).says("did you mean `login`?");
}

#[test]
fn ctrl_c_ends_send_and_its_device() {
    let mut send = support::command(&["send", "--process", "sh -c 'read l; echo $$; exec sleep 600'"]);
    let mut send = send.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut keyboard = send.stdin.take().unwrap();
    writeln!(keyboard, "who").unwrap();
    let mut lines = BufReader::new(send.stdout.take().unwrap()).lines();
    let device: i32 = lines.find_map(|line| line.unwrap().strip_prefix("  output: ")?.parse().ok()).unwrap();
    kill(Pid::from_raw(send.id() as i32), Signal::SIGINT).unwrap();
    assert_eq!(send.wait().unwrap().code(), Some(3));
    assert!(kill(Pid::from_raw(device), None).is_err());
}
