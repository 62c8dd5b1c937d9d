//! Reading YAML, unfolding, analysing and walking, each at two sizes ten times apart.

mod common;

use gedanken::analysis::Analysis;
use gedanken::format::yaml;
use gedanken::model::Spec;
use gedanken::model::random::{self, Shape};
use gedanken::source::Source;
use gedanken::strategy::{Action, Oracle};
use gedanken::suite::walk;

use common::timed;

fn read(text: String) -> Spec {
    yaml::read(&Source::new("bench.yaml", text)).unwrap()
}

fn table(transitions: usize) -> gedanken::model::Machine {
    random::machine(&mut fastrand::Rng::with_seed(1), Shape::new(transitions / 10, 10, 4))
}

/// Two counters and five inputs.
fn counters(transitions: usize) -> Spec {
    let top = (transitions / 5).isqrt() - 1;
    read(format!(
        "initial: s
variables: {{x: {{range: [0, {top}], initial: 0}}, y: {{range: [0, {top}], initial: 0}}}}
inputs: {{push: {{n: {{range: [1, 3]}}}}}}
transitions:
  - {{input: push, cases: [{{guard: x + n <= {top}, update: {{x: x + n}}, output: 'ok {{x % 7}}'}}, {{output: full}}]}}
  - {{input: swap, update: {{x: y, y: x}}, output: ok}}
  - {{input: clear, update: {{x: 0}}, output: ok}}"
    ))
}

/// Walks a chat room of 13 people, with 208 inputs, against itself.
fn walk_room(steps: usize) {
    let people = "ann, bob, eve, d, e, f, g, h, i, j, k, l, m";
    let spec =
        read(include_str!("../specs/chat.yaml").replace("ann, bob, eve", people).replace("SEATS: 2", "SEATS: 12"));
    let options = walk::Options { seed: 0, steps: Some(steps as u64), reset_cost: Some(1) };
    let mut strategy = walk::strategy(spec.behaviour().clone(), options).unwrap();
    let mut oracle = Oracle::new(spec.behaviour().clone());
    loop {
        match strategy.next(&oracle) {
            Action::Send(input) => strategy.observe(oracle.predict(input).unwrap().unwrap()),
            Action::Reset => oracle.reset(),
            _ => return println!("  ({})", strategy.guarantee().claim.unwrap()),
        }
    }
}

/// `seconds` times the job at the size that it is given.
fn row(job: &str, size: usize, seconds: impl Fn(usize) -> f64) {
    let (small, large) = (seconds(size / 10), seconds(size));
    println!("{job:<24}{size:>10}{large:>10.3}{:>14.0}{:>22.1}", size as f64 / large, large / small);
}

fn main() {
    println!("{:<24}{:>10}{:>10}{:>14}{:>22}", "job", "size", "seconds", "per second", "against a tenth of it");
    row("read transitions", 100_000, |size| {
        let text = yaml::write(&table(size));
        timed(|| read(text)).1
    });
    row("unfold transitions", 1_000_000, |size| {
        let spec = counters(size);
        timed(|| spec.machine().unwrap().transition_count()).1
    });
    row("check transitions", 1_000_000, |size| {
        let spec = Spec::from(table(size));
        timed(|| Analysis::of(&spec).unwrap()).1
    });
    row("walk steps", 1_000_000, |size| timed(|| walk_room(size)).1);
}
