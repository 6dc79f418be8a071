//! Runs trials on all cores, with results that depend on the seed alone.

use std::hash::Hash;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};
use rayon::prelude::*;

use super::Estimate;
use crate::support::context::{Context, Words};
use crate::support::error::Result;

pub(crate) type Rng = Xoshiro256PlusPlus;

/// Batches run this many at a time, which bounds the results that wait to be folded.
const ROUND: u64 = 256;

/// How many random trials to run, and from which seed. One seed gives the same results on any machine.
///
/// ```
/// let trials = oddsmith::Trials::new(100_000).seed(7);
/// assert_eq!(trials.count(), 100_000);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trials {
    count: u64,
    seed: u64,
}

impl Trials {
    /// This many trials, from seed 0.
    pub fn new(count: u64) -> Trials {
        Trials { count, seed: 0 }
    }

    /// The same trials from another seed.
    #[must_use]
    pub fn seed(self, seed: u64) -> Trials {
        Trials { seed, ..self }
    }

    /// The number of trials.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Independent trials for the `index`-th of several questions.
    pub(crate) fn stream(self, index: u64) -> Trials {
        self.seed(Rng::seed_from_u64(self.seed).next_u64() ^ Rng::seed_from_u64(!index).next_u64())
    }

    pub(crate) fn rng(self) -> Rng {
        Rng::seed_from_u64(self.seed)
    }

    /// How often each of so many `events` happens. `name` tells these trials from others.
    pub(crate) fn hits(
        self,
        context: &Context,
        name: impl Hash,
        (batch, events): (u64, usize),
        run: impl Fn(&mut Rng, u64) -> Result<Vec<u64>> + Sync,
    ) -> Result<Vec<Estimate>> {
        let add =
            |totals: &mut Vec<u64>, hits: Vec<u64>| totals.iter_mut().zip(hits).for_each(|(sum, hits)| *sum += hits);
        let mut totals = vec![0; events];
        let piece = |batches| self.fold(context, (batch, batches), &run, vec![0; events], add);
        for hits in self.in_pieces(context, (name, events), batch, &piece)? {
            add(&mut totals, hits);
        }
        Ok(totals.into_iter().map(|hits| Estimate::of_chance(hits, self.count)).collect())
    }

    /// Shares out the batches, where there are other machines.
    pub(crate) fn in_pieces(
        self,
        context: &Context,
        name: impl Hash,
        batch: u64,
        piece: &dyn Fn(Range<u64>) -> Result<Words>,
    ) -> Result<Vec<Words>> {
        let batches = self.count.div_ceil(batch);
        // A 32-bit machine could not number them all.
        let blocks = batches.min(1 << 20) as usize;
        let end = |block: usize| (u128::from(batches) * block as u128 / blocks.max(1) as u128) as u64;
        context.in_pieces((name, self.count, self.seed), blocks, &|range| piece(end(range.start)..end(range.end)))
    }

    /// Of the trials in batches of `batch`, each with a generator of its own, folds the results of some in order. `run` is
    /// given the generator and the number of trials to make.
    pub(crate) fn fold<T: Send, A>(
        self,
        context: &Context,
        (batch, batches): (u64, Range<u64>),
        run: impl Fn(&mut Rng, u64) -> Result<T> + Sync,
        mut total: A,
        mut add: impl FnMut(&mut A, T),
    ) -> Result<A> {
        let (failed, done) = (AtomicU64::new(u64::MAX), AtomicU64::new(0));
        context.progress("simulating", 0, Some(self.count));
        for first in batches.clone().step_by(ROUND as usize) {
            let one = |index: u64| {
                let size = batch.min(self.count - index * batch);
                let result = || {
                    context.check()?;
                    let result = run(&mut self.stream(index).rng(), size);
                    context.progress("simulating", done.fetch_add(size, Relaxed) + size, Some(self.count));
                    result
                };
                // Only the first failure is reported, so the batches after one need not run.
                (index < failed.load(Relaxed)).then(|| result().inspect_err(|_| _ = failed.fetch_min(index, Relaxed)))
            };
            let results: Vec<Result<T>> =
                (first..batches.end.min(first + ROUND)).into_par_iter().filter_map(one).collect();
            for result in results {
                add(&mut total, result?);
            }
        }
        Ok(total)
    }
}

/// A number under `bound`, each equally likely (Lemire's method).
pub(crate) fn below(rng: &mut Rng, bound: u64) -> u64 {
    loop {
        let wide = u128::from(rng.next_u64()) * u128::from(bound);
        if wide as u64 >= bound || wide as u64 >= bound.wrapping_neg() % bound {
            return (wide >> 64) as u64;
        }
    }
}
