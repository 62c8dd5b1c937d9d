//! Steps a second through each adapter, beside a bare blocking loop over the same transport.

mod common;

use std::fs::File;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::time::Instant;

use gedanken::run::scenario::{Options, Scenario, Target};
use gedanken::run::{Reply, Rig, block_on};
use nix::sys::termios::{SetArg, cfmakeraw, tcgetattr, tcsetattr};

const STEPS: usize = 10_000;
/// The two loops take turns, so that a change in load hits both.
const ROUNDS: usize = 9;

fn bare(mut to: impl Write, mut from: impl Read) -> f64 {
    let mut answer = [0; 64];
    let ((), seconds) = common::timed(|| {
        for _ in 0..STEPS {
            to.write_all(b"input\n").unwrap();
            assert_eq!(from.read(&mut answer).unwrap(), 6);
        }
    });
    STEPS as f64 / seconds
}

fn through(rig: &dyn Rig) -> f64 {
    let steps = async {
        let (mut device, mut reply) = (rig.open(0).await.unwrap(), Reply::default());
        let began = Instant::now();
        for _ in 0..STEPS {
            reply.output.clear();
            reply.wire.clear();
            device.step("input", &mut reply).await.unwrap();
            assert_eq!(reply.output, "input");
        }
        STEPS as f64 / began.elapsed().as_secs_f64()
    };
    block_on(steps).unwrap()
}

fn plain(target: Target) -> f64 {
    through(&*Scenario::plain().rig(&Options { target: Some(target), ..Options::default() }).unwrap())
}

fn echo(mut from: impl Read, mut to: impl Write) {
    let mut bytes = [0; 64];
    while let Ok(size @ 1..) = from.read(&mut bytes) {
        to.write_all(&bytes[..size]).unwrap();
    }
}

fn row(name: &str, mut reference: impl FnMut() -> f64, mut measured: impl FnMut() -> f64) {
    let mut rounds: Vec<_> = (0..ROUNDS).map(|_| (reference(), measured())).collect();
    rounds.sort_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)));
    let (reference, measured) = rounds[ROUNDS / 2];
    println!("{name:<28} {reference:>10.0} {measured:>10.0} {:>6.2}", measured / reference);
}

fn pipes() {
    let reference = || {
        let mut cat = Command::new("cat").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let rate = bare(cat.stdin.take().unwrap(), cat.stdout.take().unwrap());
        cat.wait().unwrap();
        rate
    };
    row("pipes", reference, || plain(Target::Process("cat".into())));
}

fn sockets() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || listener.incoming().flatten().for_each(|peer| echo(&peer, &peer)));
    let reference = || {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_nodelay(true).unwrap();
        bare(&stream, &stream)
    };
    row("TCP", reference, || plain(Target::Tcp(address.to_string())));

    let folder = tempfile::tempdir().unwrap();
    let pair = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    let scenario = "
specification: cert.pem
system: {start: 'socat OPENSSL-LISTEN:{port},bind=127.0.0.1,fork,verify=0,cert=cert.pem,key=key.pem PIPE'}
device: {tls: '127.0.0.1:{port}', ca_file: cert.pem}";
    let (certificate, key) = (pair.cert.pem(), pair.signing_key.serialize_pem());
    for (name, text) in [("cert.pem", &*certificate), ("key.pem", &key), ("tls.yaml", scenario)] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let scenario = Scenario::load(&folder.path().join("tls.yaml")).unwrap();
    row("TLS to socat, beside bare TCP", reference, || through(&*scenario.rig(&Options::default()).unwrap()));
}

fn terminal() {
    let terminal = nix::pty::openpty(None, None).unwrap();
    let mut modes = tcgetattr(&terminal.slave).unwrap();
    cfmakeraw(&mut modes);
    tcsetattr(&terminal.slave, SetArg::TCSANOW, &modes).unwrap();
    let path = nix::unistd::ttyname(&terminal.slave).unwrap().display().to_string();
    let (near, far) = (File::from(terminal.slave), File::from(terminal.master));
    std::thread::spawn(move || echo(&far, &far));
    row("pseudo-terminal", || bare(&near, &near), || plain(Target::Serial(path.clone())));
}

fn main() {
    println!("{:<28} {:>10} {:>10} {:>6}", "steps a second", "bare", "gedanken", "ratio");
    pipes();
    sockets();
    terminal();
}
