//! Systems, templates, reply endings and binary frames.

use std::time::Duration;

use gedanken::run::Reply;
use gedanken::run::scenario::is_scenario;

use crate::support::Scratch;
use crate::{converse, eventually, is_gone, load, options, rig, shell, step};

#[tokio::test]
async fn a_design_is_compiled_and_reached_over_pipes_or_a_terminal() {
    let scratch = Scratch::new();
    scratch.write(
        "bench.v",
        r#"module bench; reg [63:0] line; reg [1:0] last; reg next;
           initial begin last = 0; while ($fgets(line, 32'h8000_0000) && $sscanf(line, "%b", next)) begin
             last = {last[0], next}; $display("clocked"); $display("out %b", last); $fflush; end end endmodule"#,
    );
    scratch.write(
        "wire.yaml",
        "inputs: {'bit {b}': '{b}'}\nmessages:\n  - {match: '^out (.*)', as: '{1}'}\n  - {match: clocked, ignore: true}",
    );
    let system = "include: wire.yaml\nsystem:\n  prepare: iverilog -o {dir}/bench bench.v\n";
    for way in [
        "device: {process: 'vvp -n {dir}/bench'}",
        "  start: socat PTY,link={dir}/tty,raw,echo=0 'EXEC:vvp -n {dir}/bench'\ndevice: {serial: '{dir}/tty'}\nreset: restart",
    ] {
        let rig = rig(&scratch, &format!("{system}{way}"));
        let (mut first, mut second) = (rig.open(0).await.unwrap(), rig.open(1).await.unwrap());
        converse(&mut first, &[("bit 1", "01"), ("bit 1", "11")]).await;
        converse(&mut second, &[("bit 0", "00")]).await;
        first.reset().await.unwrap();
        converse(&mut first, &[("bit 0", "00")]).await;
        assert_eq!(rig.outage().await, None);
        rig.stop().await;
    }
}

#[tokio::test]
async fn a_system_that_does_not_come_up_shows_its_log_without_secrets() {
    let scratch = Scratch::new();
    for (system, cause) in [
        ("prepare: sh -c 'cat {dir}/conf; exit 3'", "sh failed (exit status: 3)"),
        ("start: cat {dir}/conf\n  ready: never", "ended before it was ready"),
        ("start: sh -c 'cat {dir}/conf; sleep 600'\n  ready: never\n  timeout: 1s", "not ready after 1s"),
    ] {
        let rest = "secrets: {key: {env: GEDANKEN_UNSET, default: hunter2}}\ndevice: {process: cat}";
        let rig = rig(&scratch, &format!("system:\n  files: {{conf: 'key = {{key}}'}}\n  {system}\n{rest}"));
        let error = rig.open(0).await.err().unwrap();
        assert!(error.0.contains(cause), "{error}");
        eventually("the log is there", || rig.log().as_deref() == Some("key = <key>")).await;
    }
}

#[tokio::test]
async fn stopping_leaves_no_process_and_no_folder() {
    let text = "system:\n  start: sh -c 'echo $$ {dir}; exec sleep 600'\n  ready: gedanken\ndevice: {process: cat}\nreset: none";
    let scratch = Scratch::new();
    let rig = rig(&scratch, text);
    drop(rig.open(0).await.unwrap());
    let log = rig.log().unwrap();
    let (pid, folder) = log.trim().split_once(' ').unwrap();
    assert!(!is_gone(pid) && std::fs::exists(folder).unwrap());
    rig.stop().await;
    assert!(is_gone(pid));
    drop(rig);
    assert!(!std::fs::exists(folder).unwrap());
}

#[tokio::test]
async fn a_target_starts_nothing() {
    let scenario = load(&Scratch::new(), "system: {prepare: 'false'}\ndevice: {process: 'false'}").unwrap();
    converse(&mut scenario.rig(&options(shell("cat"), "")).unwrap().open(0).await.unwrap(), &[("a", "a")]).await;
}

#[tokio::test]
async fn a_reply_ends_at_a_prompt_a_count_a_line_or_silence() {
    let scratch = Scratch::new();
    scratch.write("device.sh", r#"printf 'welcome\n$ '; while read l; do printf "$l"; done"#);
    let text = r#"
device: {process: sh device.sh}
greeting: {prompt: '^\$ $'}
end: {prompt: '^\$ $'}
inputs:
  nothing: '$\\040'
  both: ['b\\n$\\040', 'a\\n$\\040']
  sorted: {send: 'b\\na\\n$\\040', sort: true}
  two: {send: '1\\n2\\n', end: {lines: 2}}
  list: {send: 'x\\n.\\n', end: {until: '^\.$'}}
  mute: {send: '', end: {quiet: 20ms}}
  cut: {send: '1\\n', end: {lines: 2}, timeout: 1s}
"#;
    let mut device = rig(&scratch, text).open(0).await.unwrap();
    let dialogue = [
        ("nothing", "quiet"),
        ("both", "b, a"),
        ("sorted", "a, b"),
        ("two", "1, 2"),
        ("list", "x, ."),
        ("mute", "quiet"),
    ];
    converse(&mut device, &dialogue).await;
    converse(&mut device, &[("cut", "1, timeout")]).await;
    assert!(step(&mut device, "two").await.unwrap_err().0.contains("no proper end"));
    device.reset().await.unwrap();
    converse(&mut device, &dialogue).await;
}

#[tokio::test]
async fn listening_hears_what_comes_and_answers_it() {
    let scratch = Scratch::new();
    scratch.write("device.sh", "read l; echo ok; sleep 0.3; echo PING 7; read l; echo got $l");
    let text = "device: {process: sh device.sh}\nmessages: [{match: 'PING (?<id>.*)', reply: 'PONG {id}', as: ping}]";
    let mut device = rig(&scratch, text).open(0).await.unwrap();
    converse(&mut device, &[("go", "ok")]).await;
    let mut reply = Reply::default();
    device.listen(Duration::from_secs(2), &mut reply).await.unwrap();
    assert_eq!(reply.output, "ping, got PONG 7, closed");
}

#[tokio::test]
async fn mqtt_needs_no_code() {
    let text = r#"
system:
  files: {mosquitto.conf: "listener {port} 127.0.0.1\nallow_anonymous true\n"}
  start: mosquitto -c {dir}/mosquitto.conf
device: {tcp: '127.0.0.1:{port}'}
connections: [a, b]
framing: {length: varint, offset: 1}
encoding: hex
variables: {protocol: MQTT}
names: {a: 'a{unique}', b: 'b{unique}', news: 'n/{unique}'}
barrier: {send: c0, expect: '^d0$', needs: connected}
inputs:
  '{connection} connect':
    send: 10 {protocol:hex16} 04 02 0000 {$connection:hex16}
    marks: {connected: {unless: '^20 00 0[1-5]'}}
  '{connection} subscribe {topic} {id}': 82 {id:u16} {$topic:hex16} 00
  '{connection} publish {topic} {text}': 30 {$topic:hex16} {text:hex}
messages:
  - {match: '^20 00 (..)$', as: 'CONNACK {1:int}'}
  - {match: '^30 00 08 ((?:.. ){8})(.*)', as: 'PUBLISH {1:text} {2:text}'}
"#;
    let scratch = Scratch::new();
    let rig = rig(&scratch, text);
    let mut device = rig.open(0).await.unwrap();
    let long = "x".repeat(300);
    let (publish, published) = (format!("a publish news {long}"), format!("b: PUBLISH news {long}"));
    converse(&mut device, &[("a connect", "a: CONNACK 0"), ("b connect", "b: CONNACK 0")]).await;
    converse(&mut device, &[("b subscribe news 258", "b: 90 01 02 00"), (&publish, &published)]).await;
    device.reset().await.unwrap();
    converse(&mut device, &[("a publish news x", "a: closed")]).await;
}

#[test]
fn a_scenario_is_told_from_a_specification_by_its_keys() {
    let scratch = Scratch::new();
    let is = |name, text| is_scenario(scratch.write(name, text).as_ref());
    assert!(is("a.yaml", "\u{feff}# title\r\nspecification: x.yaml\r\n"));
    assert!(is("a.YML", "{\"device\": {process: cat}}"));
    assert!(!is("a.yaml", "name: device specification\ninitial: a\n"));
    assert!(!is("a.dot", "specification: x"));
}
