//! A binary protocol: MQTT 3.1.1 against Mosquitto.

mod support;

use support::{Outcome, Scratch, gedanken};

const SCENARIO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios/mosquitto.yaml");

fn run_with(setting: &str) -> Outcome {
    let scratch = Scratch::new();
    let scenario =
        scratch.write("scenario.yaml", format!("include: '{SCENARIO}'\nvariables: {{more_settings: {setting}}}"));
    gedanken(&["run", &scenario, "--timeout", "20s", "--fail-fast", "--traces", &scratch.path("traces")])
}

#[test]
fn mosquitto_conforms() {
    for seed in ["0", "1"] {
        gedanken(&["run", SCENARIO, "--timeout", "20s", "--seed", seed]).exits(0).says("pass  exactly once");
    }
}

#[test]
fn a_broker_that_raises_the_qos_fails() {
    run_with("upgrade_outgoing_qos true").exits(1).says("PUBLISH news qos1 hello").says("MQTT-3.8.4-6");
}

#[test]
fn a_broker_that_retains_nothing_fails() {
    run_with("retain_available false").exits(1).says("pub: closed").says("MQTT-3.3.1-");
}
