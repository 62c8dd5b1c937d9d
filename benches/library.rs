//! Steps a second through the whole executor, against a value in the same process.

mod common;

use gedanken::model::random::{self, Shape};
use gedanken::model::{Machine, Spec, StateId};
use gedanken::run::{Campaign, in_process};
use gedanken::suite::{Bound, Faults, Request};

fn main() {
    println!("{:>7} {:>7} {:<16} {:>11} {:>14}", "states", "inputs", "plan", "steps", "steps a second");
    let suite = |extra| Request { bound: Some(Bound::Extra(extra)), ..Request::default() };
    let walk = Request { faults: Faults::Walk(Some(10_000_000)), ..Request::default() };
    for (states, inputs, plan, request) in [
        (10, 4, "7 extra states", suite(7)),
        (100, 10, "3 extra states", suite(3)),
        (1000, 10, "2 extra states", suite(2)),
        (100, 10, "walk", walk),
    ] {
        let machine = random::machine(&mut fastrand::Rng::with_seed(1), Shape::new(states, inputs, 4));
        let device: &Machine = Box::leak(Box::new(machine.clone()));
        let step = move |state: &mut StateId, input: &str| {
            let next =
                device.inputs().find(input).and_then(|input| device.step(*state, input)).expect("it is complete");
            *state = next.target;
            device.outputs().name(next.output)
        };
        let campaign = Campaign { request, ..Campaign::new(Spec::from(machine)) };
        let (report, seconds) =
            common::timed(|| campaign.run(in_process(StateId::default, step)).expect("it can be planned"));
        report.assert_pass();
        println!("{states:>7} {inputs:>7} {plan:<16} {:>11} {:>14.0}", report.steps, report.steps as f64 / seconds);
    }
}
