//! Suites for one component against suites for the whole network, and the cost of composing large products.

mod common;

use common::{geometric_mean, timed};
use fastrand::Rng;
use gedanken::model::network::Network;
use gedanken::model::network::random::{Topology, layout};
use gedanken::model::{Behaviour, Spec};
use gedanken::strategy::list_tests;
use gedanken::suite::{Bound, Faults, Planned, Request, plan};

const SEEDS: u64 = 3;

/// Inputs and resets, and whether the bound is below the component's size. Nothing if the search gave up.
fn suite_size(spec: &Spec, faults: Faults, extra: usize) -> Option<(f64, bool)> {
    let Planned { mut strategy, oracle } =
        plan(spec, &Request { bound: Some(Bound::Extra(extra)), faults, ..Request::default() }).ok()?;
    let size =
        list_tests(&mut *strategy, oracle).map(|test| test.expect("it is deterministic").len() + 1).sum::<usize>();
    Some((size as f64, strategy.guarantee().notes.iter().any(|note| note.contains("needs fewer"))))
}

fn suites() {
    println!("topology  sizes          extra  gave up  lower bound  component      whole   ratio");
    let mut ratios = [Vec::new(), Vec::new()];
    let shapes = [[5, 5, 5], [10, 10, 10], [5, 20, 5]];
    for (mut sizes, topology) in shapes.into_iter().flat_map(|sizes| Topology::ALL.map(|topology| (sizes, topology))) {
        // A middle layer hides the one behind it, which puts it past the limit; so the innermost is tested.
        let tested = if topology == Topology::Layers { 2 } else { 1 };
        sizes.swap(1, tested);
        for extra in [0, 1] {
            let (mut rows, mut lower) = (Vec::new(), 0);
            for seed in 0..SEEDS {
                let spec = Spec::new(
                    Network::new(layout(&mut Rng::with_seed(seed), topology, &sizes, 3)).expect("it is wired"),
                );
                let Some((part, is_lower)) = suite_size(&spec, Faults::Component(format!("c{tested}")), extra) else {
                    continue;
                };
                let (whole, _) = suite_size(&spec, Faults::BlackBox, extra).expect("the whole has a suite");
                rows.push([part.max(1.0), whole, part.max(1.0) / whole]);
                lower += usize::from(is_lower);
            }
            let [part, whole, ratio] =
                [0, 1, 2].map(|at| geometric_mean(&rows.iter().map(|row| row[at]).collect::<Vec<_>>()));
            let (topology, sizes, failed) = (format!("{topology:?}"), format!("{sizes:?}"), SEEDS - rows.len() as u64);
            println!(
                "{topology:<9} {sizes:<14} {extra:>5} {failed:>8} {lower:>12} {part:>10.0} {whole:>10.0} {ratio:>7.3}"
            );
            ratios[extra].extend(rows.iter().map(|row| row[2]));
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
        for components in [4, 6] {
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
    let is_wanted = |name: &str| std::env::args().skip(1).all(|word| word.starts_with('-') || word == name);
    if is_wanted("suites") {
        suites();
    }
    if is_wanted("composition") {
        composition();
    }
}
