//! A binary protocol: MQTT 3.1.1 against Mosquitto.

mod support;

use support::{Outcome, Scratch, gedanken};

const SCENARIO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios/mosquitto.yaml");

fn run_with(setting: &str, slice: &str) -> Outcome {
    let scratch = Scratch::new();
    let scenario =
        scratch.write("scenario.yaml", format!("include: '{SCENARIO}'\nvariables: {{more_settings: {setting}}}"));
    gedanken(&[
        "run",
        &scenario,
        "--timeout",
        "20s",
        "--fail-fast",
        "--slice",
        slice,
        "--traces",
        &scratch.path("traces"),
    ])
}

#[test]
fn mosquitto_conforms() {
    gedanken(&["run", SCENARIO, "--timeout", "20s"]).exits(0).says("pass  exactly once");
}

#[test]
fn a_broker_that_raises_the_qos_fails() {
    run_with("upgrade_outgoing_qos true", "subscriptions").exits(1).says("qos1 hello`, not").says("MQTT-3.8.4-6");
}

#[test]
fn a_broker_that_retains_nothing_fails() {
    run_with("retain_available false", "retained messages").exits(1).says("pub: closed").says("MQTT-3.3.1-");
}
