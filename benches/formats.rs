//! How reading, unfolding, drawing and stuck-at suites scale, each at two sizes that are ten times apart.
//!
//! With netlists as arguments, it prints the stuck-at coverage of their suites for output faults instead.

mod common;

use std::fmt::Write;
use std::path::Path;

use common::timed;
use gedanken::draw::Drawing;
use gedanken::format::{self, Conversion};
use gedanken::model::circuit::Netlist;
use gedanken::model::random::{self, Shape};
use gedanken::model::{InputId, Machine, Spec};
use gedanken::source::Source;
use gedanken::strategy::list_tests;
use gedanken::suite::faults::FaultModel;
use gedanken::suite::{self, Faults, Planned, Request, stuck_at};

fn main() {
    let netlists: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    if netlists.is_empty() { scaling() } else { stuck_at_coverage(&netlists) }
}

fn scaling() {
    println!("{:<34}{:>10}{:>10}{:>10}{:>8}", "work", "size", "a tenth", "seconds", "ratio");
    let row = |name: &str, size: usize, seconds: &dyn Fn(usize) -> f64| {
        let (small, large) = (seconds(size / 10), seconds(size));
        println!("{name:<34}{size:>10}{small:>10.3}{large:>10.3}{:>8.1}", large / small);
    };
    for (extension, size) in [("dot", 1_000_000), ("kiss2", 1_000_000), ("fsm", 1_000_000), ("csv", 1_000_000)] {
        row(&format!("read .{extension}, transitions"), size, &|size| loading(extension, text(extension, size)));
    }
    row("unfold a counter, states", 500_000, &|size| loading("bench", counter(size)));
    row("stuck-at suite, counter states", 3_000, &|size| {
        let spec = format::read(&Source::new("counter.bench", counter(size))).unwrap();
        timed(|| tests(&spec, Faults::StuckAt)).1
    });
    row("draw as SVG, states", 10_000, &|size| {
        let machine = machine(size * 8);
        timed(|| Drawing::of_machine(&machine).svg()).1
    });
}

fn machine(transitions: usize) -> Machine {
    random::machine(&mut fastrand::Rng::with_seed(1), Shape::new(transitions / 8, 8, 8))
}

fn text(extension: &str, transitions: usize) -> String {
    let machine = machine(transitions);
    if extension == "csv" {
        let rows =
            machine.transitions().map(|t| format!("s{},i{},o{},s{}\n", t.source.0, t.input.0, t.output.0, t.target.0));
        return "from,input,output,to\n".to_owned() + &rows.collect::<String>();
    }
    let conversion = Conversion { encode: extension != "dot", minimize: false };
    format::convert(&machine.into(), Path::new(&format!("random.{extension}")), conversion).unwrap().text
}

fn loading(extension: &str, text: String) -> f64 {
    let source = Source::new(format!("random.{extension}"), text);
    timed(|| format::read(&source).unwrap().machine().unwrap().clone()).1
}

/// Counts while its input is high, and says when it wraps after `states` steps.
fn counter(states: usize) -> String {
    let bits = 0..states.ilog2() + 1;
    let last = bits.clone().map(|bit| format!(", {}{bit}", if (states - 1) >> bit & 1 == 1 { "q" } else { "n" }));
    let mut text = format!("INPUT(c0)\nOUTPUT(wrap)\nkeep = NOT(wrap)\nwrap = AND(c0{})\n", last.collect::<String>());
    for bit in bits {
        let _ = writeln!(text, "q{bit} = DFF(d{bit})\nn{bit} = NOT(q{bit})\nx{bit} = XOR(q{bit}, c{bit})");
        let _ = writeln!(text, "d{bit} = AND(x{bit}, keep)\nc{} = AND(q{bit}, c{bit})", bit + 1);
    }
    text
}

fn tests(spec: &Spec, faults: Faults) -> Vec<Vec<InputId>> {
    let Planned { mut strategy, oracle } = suite::plan(spec, &Request { faults, ..Request::default() }).unwrap();
    list_tests(&mut *strategy, oracle).collect::<Result<_, _>>().unwrap()
}

fn stuck_at_coverage(paths: &[String]) {
    println!("| circuit | faults | undetectable | `outputs`: steps | exposed | `stuck-at`: steps | exposed |");
    println!("| --- | --: | --: | --: | --: | --: | --: |");
    for path in paths.iter().map(Path::new) {
        let spec = format::load(path).unwrap_or_else(|error| panic!("{error}"));
        let netlist = spec.behaviour().downcast::<Netlist>().expect("the file is a netlist");
        let [(tour, toured), (aimed, covered)] = [Faults::Model(FaultModel::Outputs), Faults::StuckAt].map(|faults| {
            let tests = tests(&spec, faults);
            (tests.iter().map(Vec::len).sum::<usize>(), stuck_at::coverage(netlist, &tests))
        });
        let (name, faults, undetectable) =
            (path.file_name().unwrap().display(), covered.faults, covered.undetectable.len());
        let [toured, covered] = [toured, covered].map(|coverage| coverage.share() * 100.0);
        println!("| {name} | {faults} | {undetectable} | {tour} | {toured:.1} % | {aimed} | {covered:.1} % |");
    }
}
