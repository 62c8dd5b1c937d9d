//! Suites for one component against suites for the whole network, and the cost of composing large products.

mod common;

use common::{geometric_mean, timed};
use fastrand::Rng;
use gedanken::model::network::Network;
use gedanken::model::network::random::{Topology, layout};
use gedanken::model::{Behaviour, Spec};
use gedanken::strategy::list_tests;
use gedanken::suite::{Bound, Faults, Planned, Request, plan};

const SEEDS: u64 = 5;

/// Inputs and resets, unless the search gave up.
fn suite_size(spec: &Spec, faults: Faults, extra: usize) -> Option<f64> {
    let Planned { mut strategy, oracle } =
        plan(spec, &Request { bound: Some(Bound::Extra(extra)), faults, ..Request::default() }).ok()?;
    Some(list_tests(&mut *strategy, oracle).map(|test| test.expect("it is deterministic").len() as f64 + 1.0).sum())
}

fn suites() {
    println!("topology  sizes            extra  gave up   component       whole   ratio  time ratio");
    let mut ratios = [Vec::new(), Vec::new()];
    for sizes in [&[5, 5, 5][..], &[10, 10, 10], &[5, 5, 5, 5], &[5, 20, 5], &[5, 30, 5]] {
        for topology in Topology::ALL {
            for extra in [0, 1] {
                let mut rows = Vec::new();
                for seed in 0..SEEDS {
                    let layout = layout(&mut Rng::with_seed(seed), topology, sizes, 3);
                    let spec = Spec::new(Network::new(layout).expect("it is wired"));
                    let (part, part_time) = timed(|| suite_size(&spec, Faults::Component("c1".into()), extra));
                    let (whole, whole_time) = timed(|| suite_size(&spec, Faults::BlackBox, extra));
                    rows.extend(
                        part.zip(whole).map(|(part, whole)| [part, whole, part / whole, part_time / whole_time]),
                    );
                }
                let [part, whole, ratio, time] =
                    [0, 1, 2, 3].map(|at| geometric_mean(&rows.iter().map(|row| row[at]).collect::<Vec<_>>()));
                let (topology, sizes, failed) =
                    (format!("{topology:?}"), format!("{sizes:?}"), SEEDS - rows.len() as u64);
                println!(
                    "{topology:<9} {sizes:<16} {extra:>5} {failed:>8} {part:>11.0} {whole:>11.0} {ratio:>7.3} {time:>11.1}"
                );
                ratios[extra].extend(rows.iter().map(|row| row[2]));
            }
        }
    }
    for (extra, ratios) in ratios.iter().enumerate() {
        println!("{extra} extra: geometric mean {:.3} over {} networks", geometric_mean(ratios), ratios.len());
    }
}

fn composition() {
    println!("\ntopology     states  transitions  time per transition, against the first row");
    let mut first = None;
    for topology in Topology::ALL {
        for components in [5, 6] {
            let sizes = vec![11; components];
            let network = Network::new(layout(&mut Rng::with_seed(1), topology, &sizes, 4)).expect("it is wired");
            let (table, time) = timed(|| network.tabulate(usize::MAX).expect("it is within the limits"));
            let (states, transitions) = (table.states().len(), table.transition_count());
            let each = time / transitions as f64;
            println!(
                "{:<9} {states:>9} {transitions:>12} {:>8.2}",
                format!("{topology:?}"),
                each / *first.get_or_insert(each)
            );
        }
    }
}

fn main() {
    suites();
    composition();
}
