//! Lengths of checking sequences for random machines, and how the time to plan them grows.

mod common;

use std::sync::Arc;

use gedanken::model::random::{self, Shape};
use gedanken::strategy::{Oracle, list_tests};
use gedanken::suite::{Bound, sequence};

/// States, inputs, outputs and extra states.
const CASES: [(usize, usize, usize, usize); 10] = [
    (10, 3, 3, 0),
    (100, 5, 5, 0),
    (100, 2, 2, 0),
    (1_000, 10, 10, 0),
    (1_000, 3, 2, 0),
    (10_000, 10, 10, 0),
    (10, 3, 3, 1),
    (100, 5, 5, 1),
    (10, 3, 3, 2),
    (100, 5, 5, 2),
];

fn main() {
    println!("states  inputs  outputs  extra      length  per transition  proven for  seconds");
    for (states, inputs, outputs, extra) in CASES {
        let shape = Shape::new(states, inputs, outputs);
        let spec = Arc::new(random::machine(&mut fastrand::Rng::with_seed(1), shape).minimized());
        let ((length, proven), seconds) = common::timed(|| {
            let mut strategy = sequence::strategy(spec.clone(), Bound::Extra(extra)).unwrap();
            let length: usize =
                list_tests(&mut *strategy, Oracle::new(spec.clone())).map(|word| word.unwrap().len()).sum();
            (length, strategy.guarantee().max_states.unwrap_or(0))
        });
        let (states, share) = (spec.states().len(), length as f64 / spec.transition_count() as f64);
        println!(
            "{states:6}  {inputs:6}  {outputs:7}  {extra:5}  {length:10}  {share:14.1}  {proven:10}  {seconds:7.2}"
        );
    }
}
