//! Scenarios and options that are wrong.

use gedanken::run::scenario::{Scenario, Target};

use crate::support::Scratch;
use crate::{load, options};

#[test]
fn each_mistake_is_shown_on_its_line() {
    let doubling: String = (1..31).map(|n| format!(" v{n}: '{{v{0}}}{{v{0}}}',", n - 1)).collect();
    for (text, cause) in [
        ("version: 2", "version 1"),
        ("timout: 1s", "did you mean `timeout`"),
        ("timeout: 5", "not a time"),
        ("reset: reboot", "unknown reset"),
        ("include: gone.yaml", "there is no file"),
        ("include: scenario.yaml", "cannot include another"),
        ("device: {tcp: localhost}", "HOST:PORT"),
        ("device: {process: cat, serial: tty}", "give one of"),
        ("device: {process: cat, baud: 9600}", "serial port only"),
        ("device: {process: 'cat {unique}'}", "has no value here"),
        ("device: {process: \"cat 'a\"}", "quote"),
        ("system: {files: {../escape: x}}", "inside the temporary folder"),
        ("connections: [a, a]", "name of its own"),
        ("connections: [a, b]", "other connections"),
        ("variables: {a: '{b}', b: '{a}'}", "in terms of itself"),
        (&format!("variables: {{v0: {},{doubling}}}", "x".repeat(999)), "expands to more"),
        ("variables: {port: 1}", "already has a meaning"),
        ("names: {alice: alice}", "must hold `{unique}`"),
        ("secrets: {key: {env: GEDANKEN_UNSET}}", "not set"),
        ("secrets: {key: {env: GEDANKEN_UNSET, default: \"a\\r\\nQUIT\"}}", "line break"),
        ("inputs: {'nick {name}': 'NICK {nmae}'}", "did you mean `name`"),
        ("inputs: {'a {x} {x}': a}", "two parameters"),
        ("inputs: {a: {send: a, wait: {until: x, when: ghost}}}", "unknown mark"),
        ("messages: [{match: '(', as: x}]", "unclosed group"),
        ("messages: [{match: '(a)', as: '{2}'}]", "unknown placeholder"),
        ("messages: [{match: a}]", "say what such a line means"),
        ("end: {lines: 1, prompt: x}", "give one of"),
        ("framing: {size: 2, length: u8}", "give one of"),
        ("goodbye: \"a\\nb\"", "line break"),
        ("barrier: {send: PING, expect: 'PONG {token}'}", "sends none"),
    ] {
        let error = load(&Scratch::new(), text).err().unwrap_or_else(|| panic!("accepted: {text}"));
        assert!(error.to_string().contains(cause) && error.line() == Some(2), "{text}\n{error}");
    }
}

#[test]
fn every_input_must_have_a_frame() {
    let scratch = Scratch::new();
    let spec = scratch.write("say.yaml", "initial: s\ntransitions:\n  - {from: s, input: say a;b, output: ok}\n");
    let spec = gedanken::format::load(spec.as_ref()).unwrap();
    let check = |text: &str| load(&scratch, text).unwrap().check(&**spec.behaviour());
    check("inputs: {'say *': hello}").unwrap();
    for (text, cause) in [
        ("inputs: {say: x}", "no pattern"),
        ("inputs: {'say {x}': '{$x}'}", "unknown variable `a;b`"),
        ("inputs: {'say {x}': {send: x, on: '{x}'}}", "unknown connection"),
        ("inputs: {'say {x}': '{x}'}\nframing: {delimiter: 3b}", "holds the delimiter"),
        ("inputs: {'say {x}': '{x}'}\nencoding: hex", "hex digits"),
    ] {
        let error = check(text).unwrap_err();
        assert!(error.to_string().contains(cause) && error.line() == Some(2), "{text}\n{error}");
    }
}

#[test]
fn a_reset_that_cannot_work_is_refused() {
    for (target, reset, cause) in [
        (Target::Tcp("127.0.0.1:1".into()), "restart", "only what the run starts"),
        (Target::Serial("tty".into()), "reconnect", "resets nothing"),
        (Target::Process("cat".into()), "dtr", "only a serial port"),
        (Target::Process("cat".into()), "send=a\nb", "line break"),
    ] {
        let error = Scenario::plain().rig(&options(target, reset)).err().unwrap();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn plans_are_merged_and_a_mistake_is_shown_in_its_own_file() {
    let scratch = Scratch::new();
    let deviations = "deviations: [{input: a, observed: b, reason: c}]";
    scratch.write("shared.yaml", format!("plan: {{jobs: 2, slices: [{{name: one}}]}}\n{deviations}"));
    let scenario = load(&scratch, &format!("include: shared.yaml\nplan: {{jobs: 3}}\n{deviations}")).unwrap();
    assert_eq!((scenario.plan.jobs, scenario.deviations.len()), (Some(3), 2));
    for (text, place) in [
        (&scenario.plan.slices[0].name, "shared.yaml:1"),
        (&scenario.deviations[0].input[0], "scenario.yaml:4"),
        (&scenario.deviations[1].input[0], "shared.yaml:2"),
    ] {
        let error = scenario.explain(&gedanken::run::Mistake { span: text.span.clone(), cause: "wrong".into() });
        assert!(error.to_string().contains(place), "{error}");
    }
}
