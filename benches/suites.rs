//! Sizes of complete suites beside the Wp method's, and how the time to generate them grows.
//!
//! Without arguments it uses random machines. Arguments that name specifications replace them.

mod common;

use std::path::Path;
use std::sync::Arc;

use gedanken::format;
use gedanken::model::Machine;
use gedanken::model::random::{self, Shape};
use gedanken::strategy::{Action, Oracle};
use gedanken::suite::Bound;
use gedanken::suite::complete::{self, Method, Options};

/// States, and inputs and outputs.
const SHAPES: [(usize, usize); 5] = [(10, 3), (100, 5), (100, 10), (1_000, 10), (10_000, 10)];

/// Inputs, and one reset for each test.
fn size(spec: &Arc<Machine>, extra: usize, method: Method) -> Option<usize> {
    let options = Options { bound: Bound::Extra(extra), reset_cost: 1, method };
    let (mut strategy, oracle) = (complete::strategy(spec.clone(), options).ok()?, Oracle::new(spec.clone()));
    let mut size = 0;
    loop {
        match strategy.next(&oracle) {
            Action::Test(word) => size += word.len() + 1,
            Action::Done => return Some(size),
            _ => {}
        }
    }
}

fn main() {
    let load = |path: String| format::load(Path::new(&path)).unwrap().machine().unwrap().clone();
    let mut specs: Vec<Arc<Machine>> =
        std::env::args().skip(1).filter(|arg| !arg.starts_with("--")).map(load).collect();
    if specs.is_empty() {
        let mut rng = fastrand::Rng::with_seed(1);
        specs.extend(
            SHAPES.map(|(states, width)| Arc::new(random::machine(&mut rng, Shape::new(states, width, width)))),
        );
    }
    println!("states  inputs  extra        size   of Wp  seconds");
    for spec in specs {
        for extra in [0, 1] {
            let (shortest, seconds) = common::timed(|| size(&spec, extra, Method::Shortest).unwrap());
            let share = size(&spec, extra, Method::Wp).map_or(f64::NAN, |wp| shortest as f64 / wp as f64);
            let (states, inputs) = (spec.states().len(), spec.inputs().len());
            println!("{states:6}  {inputs:6}  {extra:5}  {shortest:10}  {share:6.2}  {seconds:7.2}");
        }
    }
}
