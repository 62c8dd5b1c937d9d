//! Devices and scenarios, against real processes, sockets, terminals and servers.

#[path = "devices/irc.rs"]
mod irc;
#[path = "devices/leftovers.rs"]
mod leftovers;
#[path = "devices/mistakes.rs"]
mod mistakes;
#[path = "devices/plain.rs"]
mod plain;
#[path = "devices/scenarios.rs"]
mod scenarios;
mod support;
#[path = "devices/transports.rs"]
mod transports;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use gedanken::run::scenario::{Options, Scenario, Target};
use gedanken::run::{Device, DeviceError, Reply, Rig};
use gedanken::source::InputError;
use support::Scratch;

/// Long enough that a loaded machine does not reach it.
const PATIENT: Duration = Duration::from_secs(20);

fn options(target: Target, reset: &str) -> Options {
    Options { target: Some(target), reset: reset.parse().ok(), timeout: Some(PATIENT), ..Options::default() }
}

fn shell(script: &str) -> Target {
    Target::Process(shell_words::join(["sh", "-c", script]))
}

async fn open_plain(options: &Options) -> Box<dyn Device> {
    Scenario::plain().rig(options).unwrap().open(0).await.unwrap()
}

/// The first line of the file names the specification, so `text` starts on line 2.
fn load(scratch: &Scratch, text: &str) -> Result<Scenario, InputError> {
    scratch.write("spec.dot", "");
    Scenario::load(Path::new(&scratch.write("scenario.yaml", format!("specification: spec.dot\n{text}"))))
}

fn rig(scratch: &Scratch, text: &str) -> Arc<dyn Rig> {
    let scenario = load(scratch, text).unwrap_or_else(|error| panic!("{error}"));
    let timeout = (!text.contains("\ntimeout:")).then_some(PATIENT);
    scenario.rig(&Options { timeout, ..Options::default() }).unwrap()
}

async fn step(device: &mut Box<dyn Device>, input: &str) -> Result<Reply, DeviceError> {
    let mut reply = Reply::default();
    device.step(input, &mut reply).await.map(|()| reply)
}

async fn converse(device: &mut Box<dyn Device>, dialogue: &[(&str, &str)]) {
    for (input, output) in dialogue {
        let reply = step(device, input).await.unwrap_or_else(|error| panic!("{input}: {error}"));
        assert_eq!(reply.output, *output, "{input}: {:#?}", reply.wire.lines(0..reply.wire.line_count()));
    }
}

async fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let wait = async {
        while !holds() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(PATIENT, wait).await.unwrap_or_else(|_| panic!("never true: {what}"));
}

/// A zombie that nobody has reaped yet counts as gone.
fn is_gone(pid: &str) -> bool {
    let state = std::process::Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
    matches!(state.trim_ascii().first(), None | Some(b'Z'))
}
