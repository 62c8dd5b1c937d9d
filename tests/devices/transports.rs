//! TCP, TLS, a pseudo-terminal, and an adapter of the test's own.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use gedanken::run::scenario::adapters::{Adapter, Link, async_trait};
use gedanken::run::scenario::{LineEnding, Options, Parity, Scenario, StopBits, Target};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt};

use crate::support::Scratch;
use crate::{converse, options, rig};

/// Answers each line with its number and its exact bytes.
fn count_lines(input: impl std::io::Read, mut output: impl Write) {
    for (index, line) in BufReader::new(input).split(b'\n').map_while(Result::ok).enumerate() {
        output.write_all(format!("{index} {}\n", line.escape_ascii()).as_bytes()).unwrap();
    }
}

#[tokio::test]
async fn tcp_reconnects_for_a_reset_and_never_otherwise() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let server = std::thread::spawn(move || {
        listener.incoming().take(2).flatten().for_each(|peer| count_lines(&peer, &peer));
        listener.set_nonblocking(true).unwrap();
        assert!(listener.accept().is_err());
    });
    let options = Options { line_ending: Some(LineEnding::Crlf), ..options(Target::Tcp(address), "") };
    let rig = Scenario::plain().rig(&options).unwrap();
    let mut device = rig.open(0).await.unwrap();
    converse(&mut device, &[("a", r"0 a\r"), ("b", r"1 b\r")]).await;
    assert_eq!((rig.outage().await, rig.seats()), (None, 1));
    device.reset().await.unwrap();
    converse(&mut device, &[("a", r"0 a\r")]).await;
    device.close().await;
    server.join().unwrap();
}

#[tokio::test]
async fn a_terminal_is_made_raw_and_drained() {
    let terminal = nix::pty::openpty(None, None).unwrap();
    let path = nix::unistd::ttyname(&terminal.slave).unwrap().display().to_string();
    let mut far_end = File::from(terminal.master);
    let mut modes = nix::sys::termios::tcgetattr(&terminal.slave).unwrap();
    let echo = nix::sys::termios::LocalFlags::ECHO;
    modes.local_flags.remove(echo);
    nix::sys::termios::tcsetattr(&terminal.slave, nix::sys::termios::SetArg::TCSANOW, &modes).unwrap();
    far_end.write_all(b"left over\n").unwrap();
    std::thread::spawn(move || count_lines(&far_end, &far_end));

    let options = Options {
        baud: 9600.try_into().ok(),
        parity: Some(Parity::Even),
        stop_bits: Some(StopBits::Two),
        ..options(Target::Serial(path), "")
    };
    let rig = Scenario::plain().rig(&options).unwrap();
    assert!(!rig.can_reset());
    converse(&mut rig.open(0).await.unwrap(), &[("a", "0 a"), ("b", "1 b")]).await;
    converse(&mut rig.open(0).await.unwrap(), &[("c", "2 c")]).await;

    let rig = Scenario::plain().rig(&Options { reset: "dtr".parse().ok(), ..options }).unwrap();
    assert!(rig.open(0).await.err().unwrap().0.contains("cannot set DTR"));
}

#[tokio::test]
async fn tls_accepts_only_a_trusted_certificate_for_the_right_name() {
    let scratch = Scratch::new();
    for (file, name) in [("server", "127.0.0.1"), ("other", "127.0.0.1"), ("misnamed", "elsewhere.test")] {
        let pair = rcgen::generate_simple_self_signed([name.into()]).unwrap();
        scratch.write(&format!("{file}.pem"), pair.cert.pem());
        scratch.write(&format!("{file}.key"), pair.signing_key.serialize_pem());
    }
    for (served, trusted, refusal) in [
        ("server", ", ca_file: server.pem", None),
        ("server", ", ca_file: other.pem", Some("invalid peer certificate")),
        ("server", "", Some("certificate")),
        ("misnamed", ", ca_file: misnamed.pem", Some("not valid for name")),
        ("server", ", ca_file: server.key", Some("holds no certificate")),
    ] {
        let listen = format!("OPENSSL-LISTEN:{{port}},bind=127.0.0.1,fork,verify=0,cert={served}.pem,key={served}.key");
        let text = format!("system:\n  start: socat {listen} PIPE\ndevice: {{tls: '127.0.0.1:{{port}}'{trusted}}}");
        let rig = rig(&scratch, &text);
        match (rig.open(0).await, refusal) {
            (Ok(mut device), None) => converse(&mut device, &[("a", "a")]).await,
            (Err(error), Some(cause)) => assert!(error.0.contains(cause), "{error}"),
            (result, _) => panic!("{served}{trusted}: {:?}", result.err()),
        }
    }
}

/// A board that counts lines, restarts when its reset line is asserted, and then says so.
struct Board;

#[async_trait]
impl Adapter for Board {
    fn name(&self) -> String {
        "board".into()
    }

    async fn open(&self) -> std::io::Result<Link> {
        let (near, far) = tokio::io::duplex(64);
        let (input, mut output) = tokio::io::split(far);
        let (count, (say, mut said)) = (Arc::new(AtomicUsize::new(7)), tokio::sync::mpsc::unbounded_channel());
        let (counted, answer) = (count.clone(), say.clone());
        tokio::spawn(async move {
            let mut lines = tokio::io::BufReader::new(input).lines();
            while let Ok(Some(_)) = lines.next_line().await {
                answer.send(format!("{}\n", counted.fetch_add(1, Ordering::SeqCst))).unwrap();
            }
        });
        tokio::spawn(async move {
            while let Some(line) = said.recv().await {
                output.write_all(line.as_bytes()).await.unwrap();
            }
        });
        Ok(Link::new(near).with_dtr(move |asserted| {
            if asserted {
                count.store(0, Ordering::SeqCst);
                say.send("booted\n".into()).unwrap();
            }
            Ok(())
        }))
    }
}

#[tokio::test]
async fn a_pulse_resets_a_board_whether_or_not_its_greeting_is_described() {
    for text in ["timeout: 50ms", "greeting: {until: booted}"] {
        let scenario = crate::load(&Scratch::new(), text).unwrap();
        let options = Options { timeout: None, ..options(Target::Adapter(Arc::new(Board)), "dtr") };
        let mut device = scenario.rig(&options).unwrap().open(0).await.unwrap();
        converse(&mut device, &[("a", "0"), ("a", "1")]).await;
        device.reset().await.unwrap();
        converse(&mut device, &[("a", "0")]).await;
    }
}
