//! Offices and percolation. Each iteration has a fresh context, so nothing is answered from the cache.

use std::hint::black_box;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use oddsmith::{Context, Fraction, Lattice, Network, Occupancy, Office, Percolation, Result, Trials};

fn time<T>(criterion: &mut Criterion, name: &str, trials: Option<u64>, work: impl Fn(&Context) -> Result<T>) {
    let mut group = criterion.benchmark_group("grids");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    if let Some(trials) = trials {
        group.throughput(Throughput::Elements(trials));
    }
    group.bench_function(name, |bencher| bencher.iter(|| black_box(work(&Context::new()).unwrap())));
    group.finish();
}

fn offices(criterion: &mut Criterion) {
    let (tenths, p) = ((0..=10).map(|tenth| Fraction::new(tenth, 10)).collect::<Vec<_>>(), [Fraction::new(2, 5)]);
    let (office, long) = (Office::new(10, 10), Office::new(10, 100).occupancy(Occupancy::Independent));
    let plan = Office::from_plan(include_str!("../examples/studio.plan").parse().unwrap());
    time(criterion, "office table", None, |context| office.chances(&tenths, context));
    time(criterion, "office importance", None, |context| office.importance(&p[0], context));
    time(criterion, "office 10x100", None, |context| long.chances(&p, context));
    time(criterion, "floor plan table", None, |context| plan.chances(&tenths, context));
}

fn lattices(criterion: &mut Criterion) {
    let (square, p) = (|side| Percolation::new(side, side), [Fraction::new(3, 5)]);
    time(criterion, "counts 12x12", None, |context| square(12).counts(context));
    time(criterion, "threshold 12x12", None, |context| square(12).threshold(30, context));
    time(criterion, "approx 14x14", None, |context| square(14).bounds(&p, context));
    for (name, grid) in [
        ("exact 14x14", square(14)),
        ("exact 8x500", Percolation::new(8, 500)),
        ("exact king 12x12", square(12).lattice(Lattice::King)),
        ("exact bond cylinder 9x9", square(9).bond(true).wrap(true)),
    ] {
        time(criterion, name, None, |context| grid.chances(&p, context));
    }
}

/// A square of nodes between two of its corners, with arrows right and down, or in all four directions.
fn arrows(side: u32, has_returns: bool) -> Result<Network> {
    let mut network = Network::new();
    for node in 0..side * side {
        let (right, down) =
            (Some(node + 1).filter(|it| it % side != 0), Some(node + side).filter(|&it| it < side * side));
        for next in right.into_iter().chain(down) {
            network.one_way_link(&node.to_string(), &next.to_string(), None)?;
            if has_returns {
                network.one_way_link(&next.to_string(), &node.to_string(), Some(Fraction::new(4, 5)))?;
            }
        }
    }
    network.between(&["0", &(side * side - 1).to_string()])
}

fn networks(criterion: &mut Criterion) {
    let (p, lattice, cyclic) = ([Fraction::new(9, 10)], arrows(10, false).unwrap(), arrows(5, true).unwrap());
    time(criterion, "arrows 10x10", None, |context| lattice.chances(&p, context));
    time(criterion, "cuts of arrows 10x10", None, |context| lattice.cuts(&p[0], 20, context));
    time(criterion, "arrows both ways 5x5", None, |context| cyclic.chances(&p, context));
}

fn simulations(criterion: &mut Criterion) {
    let (office, large) = (Office::new(10, 10), Percolation::new(1000, 1000));
    // Floods run longest near the threshold.
    let (occupied, open) = ([Fraction::new(2, 5)], [Fraction::new(5927, 10_000)]);
    let (many, few) = (1_000_000, 128);
    time(criterion, "simulate office", Some(many), |context| office.estimates(&occupied, Trials::new(many), context));
    time(criterion, "simulate 1000x1000", Some(few), |context| large.estimates(&open, Trials::new(few), context));
}

criterion_group!(grids, offices, lattices, networks, simulations);
criterion_main!(grids);
