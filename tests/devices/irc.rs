//! Several connections, barriers, names and secrets, against real IRC servers.

use std::sync::Arc;

use gedanken::run::Rig;

use crate::support::Scratch;
use crate::{converse, rig, step};

const WIRE: &str = r##"
device: {tcp: '127.0.0.1:{port}'}
framing: crlf
connections: [a, b]
names: {a: 'z{unique}', b: 'y{unique}', room: '#{unique}'}
fresh_names: true
secrets: {password: {env: GEDANKEN_UNSET, default: hunter2}}
barrier: {send: 'NICK 9{token}', expect: '^:\S+ 432 \S+ 9{token} '}
goodbye: QUIT
inputs:
  '{connection} pass': PASS {password}
  '{connection} nick {nick}':
    send: NICK {$nick}
    marks: {nick: {unless: '^:\S+ 43[123] '}}
    wait: &welcome {when: [nick, user], until: '^:\S+ (376|422) '}
  '{connection} user': {send: 'USER u 0 * :u', marks: {user: {}}, wait: *welcome}
  '{connection} join': JOIN {room}
  '{connection} tell': 'PRIVMSG {room} :{password}'
  '{connection} quit': QUIT
messages:
  - {match: '^:\S+ (00[2-5]|2[56]\d|37\d|422|366|NOTICE) ', ignore: true}
  - {match: '^:\S+ 353 .* :(.*)', as: '353 {1:sorted}'}
  - {match: '^:\S+ (\d+) ', as: '{1}'}
  - {match: '^:(\w+)!\S+ PRIVMSG (\S+) :(.*)', as: '{1} to {2} {3}'}
  - {match: '^:(?<nick>\w+)!\S+ (?<verb>\w+)', as: '{verb} {nick}'}
  - {match: '^ERROR', as: ERROR}
"##;

const NGIRCD: &str = "
system:
  start: sh -c 'echo $$; exec ngircd --nodaemon --passive --config {dir}/ngircd.conf'
  environment: {PATH: '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/bin'}
  files:
    ngircd.conf: |
      [Global]
      Name = irc.test
      Info = test
      Listen = 127.0.0.1
      Ports = {port}
      Password = {password}
      MotdPhrase = hello
      [Limits]
      MaxConnectionsIP = 0
      MaxPenaltyTime = 0
      [Options]
      DNS = no
      Ident = no
      PAM = no
";

const INSPIRCD: &str = r#"
system:
  start: inspircd --nofork --nopid --nolog --runasroot --config {dir}/inspircd.conf
  files:
    inspircd.conf: |
      <server name="irc.test" description="test" network="Test">
      <bind address="127.0.0.1" port="{port}" type="clients">
      <dns enabled="no">
      <connect allow="127.0.0.1" password="{password}" resolvehostnames="no" fakelag="no" threshold="1000000"
               commandrate="1000000000" localmax="1000" globalmax="1000">
      <path datadir="{dir}" logdir="{dir}" runtimedir="{dir}">
"#;

const MEETING: [(&str, &str); 10] = [
    ("a pass", "quiet"),
    ("a nick a", "quiet"),
    ("a user", "a: 001"),
    ("b pass", "quiet"),
    ("b nick a", "b: 433"),
    ("b user", "quiet"),
    ("b nick b", "b: 001"),
    ("a join", "a: JOIN a, 353 @a"),
    ("b join", "a: JOIN b; b: JOIN b, 353 @a b"),
    ("b tell", "a: b to room <password>"),
];

fn server(scratch: &Scratch, system: &str) -> Arc<dyn Rig> {
    scratch.write("wire.yaml", WIRE);
    rig(scratch, &format!("include: wire.yaml{system}"))
}

#[tokio::test]
async fn two_servers_share_one_wire_mapping() {
    for system in [NGIRCD, INSPIRCD] {
        let scratch = Scratch::new();
        let rig = server(&scratch, system);
        let mut device = rig.open(0).await.unwrap();
        converse(&mut device, &MEETING).await;
        let wire = step(&mut device, "a tell").await.unwrap().wire;
        assert!(wire.lines(0..2).iter().all(|line| line.text.ends_with(":<password>")));
        converse(&mut device, &[("a quit", "a: ERROR, closed; b: QUIT a"), ("a join", "a: closed")]).await;
        device.reset().await.unwrap();
        converse(&mut device, &[("a nick a", "quiet"), ("a user", "a: ERROR, closed")]).await;
        assert_eq!(rig.outage().await, None);
        rig.stop().await;
    }
}

#[tokio::test]
async fn many_sessions_do_not_meet() {
    let scratch = Scratch::new();
    let rig = server(&scratch, &format!("{NGIRCD}reopen: true\nconnect: on-use"));
    let session = async |seat| {
        let mut device = rig.open(seat).await.unwrap();
        converse(&mut device, &MEETING).await;
        converse(&mut device, &[("a quit", "a: ERROR, closed; b: QUIT a"), ("a join", "a: 451")]).await;
        device.reset().await.unwrap();
        converse(&mut device, &MEETING).await;
    };
    assert!(rig.seats() >= 100);
    futures_util::future::join_all((0..100).map(session)).await;
}

#[tokio::test]
async fn a_server_that_stalls_or_dies_is_an_outage() {
    use nix::sys::signal::{Signal, kill};
    let scratch = Scratch::new();
    let rig = server(&scratch, &format!("{NGIRCD}timeout: 1s"));
    let mut device = rig.open(0).await.unwrap();
    let pid = nix::unistd::Pid::from_raw(rig.log().unwrap().lines().next().unwrap().parse().unwrap());

    kill(pid, Signal::SIGSTOP).unwrap();
    converse(&mut device, &[("a pass", "a: timeout; b: timeout")]).await;
    assert!(rig.outage().await.unwrap().contains("no longer answers"));
    kill(pid, Signal::SIGKILL).unwrap();
    assert!(rig.outage().await.unwrap().contains("SIGKILL"));
}
