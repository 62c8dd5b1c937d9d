//! Networks from the command line: real systems, findings, `simplify` and bad input.

mod support;

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;

use support::{Outcome, Scratch, gedanken};

const PROTOCOL: &str = "specs/networks/alternating-bit.yaml";
const TURNSTILE: &str = "specs/networks/turnstile.yaml";

#[derive(Clone, Copy, Default, PartialEq)]
enum Bug {
    #[default]
    None,
    SenderTakesAnyAck,
    ReceiverIgnoresRepeats,
}

/// The alternating-bit protocol, written as a program.
#[derive(Default)]
struct Protocol {
    bug: Bug,
    bit: bool,
    waiting: bool,
    expected: bool,
    forth: Option<bool>,
    back: Option<bool>,
}

impl Protocol {
    fn answer(&mut self, input: &str) -> &'static str {
        match input {
            "send" if self.waiting => return "busy",
            "send" => (self.waiting, self.forth) = (true, Some(self.bit)),
            "timeout" if self.waiting => self.forth = Some(self.bit),
            "forth.lose" => self.forth = None,
            "back.lose" => self.back = None,
            "forth.pass" => match self.forth.take() {
                Some(bit) if bit == self.expected => {
                    (self.expected, self.back) = (!bit, Some(bit));
                    return "deliver";
                }
                Some(bit) if self.bug != Bug::ReceiverIgnoresRepeats => self.back = Some(bit),
                _ => {}
            },
            "back.pass" => {
                let fits = self.back.take().is_some_and(|bit| bit == self.bit || self.bug == Bug::SenderTakesAnyAck);
                if fits && self.waiting {
                    (self.waiting, self.bit) = (false, !self.bit);
                    return "done";
                }
            }
            _ => {}
        }
        "quiet"
    }
}

/// The address of a server that starts the protocol afresh for each connection.
fn serve(bug: Bug) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for stream in listener.incoming().map(Result::unwrap) {
            stream.set_nodelay(true).unwrap();
            std::thread::spawn(move || {
                let mut protocol = Protocol { bug, ..Protocol::default() };
                for line in BufReader::new(&stream).lines().map_while(Result::ok) {
                    let _ = (&stream).write_all(format!("{}\n", protocol.answer(&line)).as_bytes());
                }
            });
        }
    });
    address
}

fn run(spec: &str, component: &str, device: &[&str]) -> Outcome {
    let scratch = Scratch::new();
    let options =
        ["run", spec, "--component", component, "--fail-fast", "--timeout", "30s", "--traces", &scratch.path("")];
    gedanken(&[&options[..], device].concat())
}

#[test]
fn each_end_of_the_alternating_bit_protocol_is_tested_through_its_links() {
    assert_eq!(gedanken(&["check", PROTOCOL, "--json"]).exits(0).json()["findings"], serde_json::json!([]));
    for (component, bug) in [("sender", Bug::SenderTakesAnyAck), ("receiver", Bug::ReceiverIgnoresRepeats)] {
        let report = run(PROTOCOL, component, &["--tcp", &serve(Bug::None), "--json"]).exits(0).json();
        assert!(report["guarantee"]["max_states"].is_null());
        run(PROTOCOL, component, &["--tcp", &serve(bug)]).exits(1);
    }
}

#[test]
fn a_fault_in_an_inner_verilog_module_is_found_from_the_outer_pins() {
    let scratch = Scratch::new();
    for (fault, status) in [(0, 0), (1, 1), (2, 1)] {
        let program = scratch.path(&format!("turnstile{fault}.vvp"));
        let mut compile = Command::new("iverilog");
        compile.args([&format!("-Pbench.FAULT={fault}"), "-o", &program, "tests/fixtures/turnstile.v"]);
        assert!(
            compile.current_dir(env!("CARGO_MANIFEST_DIR")).status().expect("Icarus Verilog is installed").success()
        );
        let device = shell_words::join(["vvp", "-n", &program]);
        let bound = if fault == 0 { "--extra-states=1" } else { "--max-states=5" };
        let outcome = run(TURNSTILE, "counter", &["--process", &device, bound]).exits(status);
        if fault == 0 {
            outcome.says("`counter` is deterministic").says("never uses").says("`n4 -00/0-> n4`");
        }
    }
}

#[test]
fn a_component_is_homed_from_outside() {
    let tree = gedanken(&["synth", "homing", TURNSTILE, "--component", "counter", "--json"]).exits(0).json();
    let leaves: Vec<_> = tree["nodes"].as_array().unwrap().iter().filter_map(|node| node["state"].as_str()).collect();
    assert!(!leaves.is_empty() && leaves.iter().all(|state| ["n0", "n1", "n2", "n3"].contains(state)), "{leaves:?}");
}

#[test]
fn a_simplified_component_takes_the_place_of_the_original() {
    let scratch = Scratch::new();
    let summary =
        gedanken(&["simplify", TURNSTILE, &scratch.path("counter.kiss2"), "--component", "counter", "--json"]);
    let summary = summary.exits(0).json();
    assert_eq!((&summary["states_before"], &summary["states"]), (&8.into(), &4.into()));
    for file in ["turnstile.yaml", "gate.kiss2"] {
        std::fs::copy(format!("{}/specs/networks/{file}", env!("CARGO_MANIFEST_DIR")), scratch.path(file)).unwrap();
    }
    let device = support::simulator(&scratch.path("turnstile.yaml"));
    gedanken(&["run", TURNSTILE, "--process", &device, "--extra-states", "0", "--timeout", "30s"]).exits(0);
    gedanken(&["simplify", &scratch.path("gate.kiss2"), &scratch.path("gate.kiss2")]).exits(2).says("overwrite");
}

#[test]
fn open_output_bits_let_states_merge() {
    let scratch = Scratch::new();
    let table = scratch.write("open.kiss2", ".i 1\n.o 2\n0 a b 1-\n1 a a 00\n0 b c -0\n1 c a 11\n");
    gedanken(&["simplify", &table]).exits(0).says("from 3 states to 2, the fewest possible").says(".s 2");
}

fn network(head: &str, first: &[&str], second: &[&str], tail: &str) -> String {
    let machine = |rows: &[&str]| -> String {
        let row = |row: &&str| {
            let [from, input, output, to] = row.split(',').collect::<Vec<_>>()[..] else { panic!("{row}") };
            format!("{{from: {from}, input: '{input}', output: '{output}', to: {to}}}")
        };
        format!("{{initial: s, transitions: [{}]}}", rows.iter().map(row).collect::<Vec<_>>().join(", "))
    };
    format!("network: {head}\ncomponents:\n  a: {}\n  b: {}\n{tail}", machine(first), machine(second))
}

#[test]
fn check_finds_each_flaw_with_a_shortest_trace() {
    let scratch = Scratch::new();
    let ports = "ports:\n  a: {inputs: [x, p], outputs: q}\n  b: {inputs: q, outputs: p}\noutputs: q\n";
    let cases = [
        ("deadlock", 1, network("asynchronous", &["s,go,ask,t", "t,yes,ok,s"], &["s,ask,quiet,t", "t,ask,yes,s"], "")),
        (
            "livelock",
            2,
            network("asynchronous", &["s,go,ok,t", "t,go,ping,t", "t,pong,ping,t"], &["s,ping,pong,s"], ""),
        ),
        ("unexpected_message", 2, network("asynchronous", &["s,go,ask,s", "s,yes,ok,s"], &["s,ask,yes,t"], "")),
        ("queue_overflow", 1, network("asynchronous\nqueue: 2", &["s,go,m & m & m,s"], &["s,m,ok,s"], "")),
        (
            "combinational_loop",
            1,
            network("synchronous", &["s,00,0,s", "s,01,0,s", "s,10,0,s", "s,11,1,s"], &["s,0,1,s", "s,1,0,s"], ports),
        ),
    ];
    for (kind, length, text) in cases {
        let report = gedanken(&["check", &scratch.write("net.yaml", text), "--json"]).exits(1).json();
        assert_eq!(report["findings"][0]["kind"], kind);
        assert_eq!(report["findings"][0]["inputs"].as_array().unwrap().len(), length, "{kind}");
    }
}

#[test]
fn bad_wiring_is_refused_with_its_line() {
    let scratch = Scratch::new();
    let (asks, answers) = (&["s,go,ask,s", "s,yes,ok,s"][..], &["s,ask,yes,s"][..]);
    let pair = |tail| network("asynchronous", asks, answers, tail);
    let cases = [
        (pair("wires:\n  - a.ask -> c.ask\n"), ":6: unknown component `c`"),
        (pair("wires:\n  - a.ask -> b.task\n"), ":6: in `b`: unknown input `task`; did you mean `ask`?"),
        (pair("wires:\n  - a.ask to b\n"), ":6: a wire is written"),
        (pair("outputs: [okay]\n"), ":3: `a` sends `ok`, which no component takes"),
        (pair("inputs: [og]\n"), ":5: unknown input `og`"),
        (pair("queue: 0\n"), ":5: a queue holds from 1"),
        (network("asynchronous", &["s,go,ask,s"], &["s,query,yes,s"], ""), ":4: `b` is connected to nothing"),
        (
            network("asynchronous", &["s,go,ask & ask,s"], answers, ""),
            ":3: `ask & ask` of `a` puts 2 messages in transit",
        ),
        (network("synchronous", &["s,0,2,s"], &["s,1,1,s"], "wires: [a -> b]\n"), ":5: the alphabets do not match"),
        (
            network("synchronous", &["s,0,1,s"], &["s,1,1,s"], "ports: {b: {inputs: [x, y]}}\n"),
            ":4: in `b`: `1` does not",
        ),
        ("network: asynchronous\ncomponents:\n  a: missing.dot\n".to_owned(), ":3: cannot read `missing.dot`"),
    ];
    for (text, message) in cases {
        gedanken(&["check", &scratch.write("net.yaml", text)]).exits(2).says(&format!("net.yaml{message}"));
    }
    scratch.write("other.yaml", "network: asynchronous\ncomponents:\n  first: net.yaml\n");
    let first = scratch.write("net.yaml", "network: asynchronous\ncomponents: {other: ./other.yaml}\n");
    gedanken(&["check", &first]).exits(2).says("other.yaml:3: the files include each other");
    gedanken(&["suite", PROTOCOL, "--component", "link"]).exits(2).says("unknown component `link`");
    gedanken(&["suite", "specs/lock.yaml", "--component", "door"]).exits(2).says("only a network has components");
}

#[test]
fn a_network_can_be_a_component() {
    let scratch = Scratch::new();
    scratch.write("inner.yaml", network("asynchronous", &["s,go,ask,s", "s,yes,ok,s"], &["s,ask,yes,s"], ""));
    let front = "{initial: s, transitions: [{from: s, input: start, output: go}, {from: s, input: ok, output: fine}]}";
    let outer = scratch
        .write("outer.yaml", format!("network: asynchronous\ncomponents: {{front: {front}, rest: inner.yaml}}\n"));
    assert_eq!(Outcome::of(support::command(&["simulate", &outer]), "start\n").exits(0).out, "fine\n");
}

#[test]
fn a_product_far_past_the_limit_is_refused_with_its_largest_components() {
    let scratch = Scratch::new();
    for (name, top) in [("a", 999), ("b", 899), ("c", 799), ("d", 9)] {
        let text = format!(
            "initial: s
variables: {{n: {{range: [0, {top}], initial: 0}}}}
transitions:
  - {{input: {name}1, output: {name}, update: {{n: (n * 7 + 1) % {top}}}}}
  - {{input: {name}2, output: {name}, update: {{n: (n + 1) % {top}}}}}"
        );
        scratch.write(&format!("{name}.yaml"), text);
    }
    let network = "network: asynchronous
inputs: [a1, a2, b1, b2, c1, c2, d1, d2]
components: {a: a.yaml, b: b.yaml, c: c.yaml, d: d.yaml}";
    let network = scratch.write("network.yaml", network);
    gedanken(&["convert", &network, &scratch.path("out.dot")]).says("largest components are `a` (999 states), `b`");
}
