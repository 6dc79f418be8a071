//! Which counts are wanted modulo which prime.
//!
//! With n gates the count for k is at most C(n, k), so those near either end are settled by the first primes, and each
//! later prime has fewer to find.

use std::ops::Range;

use num_bigint::BigUint;

use crate::exact::gcd::remainder;
use crate::exact::modular::primes_below;
use crate::support::context::Context;
use crate::support::error::Result;

/// Eight residues can be added in a word.
pub(super) const PRIME_BITS: usize = 29;

/// A prime, and the counts that the primes before it leave open.
pub(super) struct Round {
    pub prime: u64,
    pub open: Range<usize>,
}

/// The rounds that settle the `wanted` counts, each a sum over so many `cases`. No prime divides that number.
pub(super) fn rounds(gates: usize, cases: &BigUint, wanted: &Range<usize>, context: &Context) -> Result<Vec<Round>> {
    let mut rounds = Vec::new();
    let mut primes = primes_below(1 << PRIME_BITS).filter(|&prime| remainder(cases, prime) != 0);
    let (mut modulus, mut most) = (BigUint::from(1_u32), cases.clone());
    for k in 0..=gates / 2 {
        context.check()?;
        let open = k.max(wanted.start)..(gates + 1 - k).min(wanted.end);
        while modulus <= most && !open.is_empty() {
            let prime = primes.next().expect("more primes than any grid that fits in memory needs");
            rounds.push(Round { prime, open: open.clone() });
            modulus *= prime;
        }
        most = most * (gates - k) / (k + 1);
    }
    Ok(rounds)
}

/// About how many residues a state holds on average, over all rounds together, on the way to the `wanted` counts.
pub(super) fn residues_swept(gates: usize, wanted: &Range<usize>) -> f64 {
    let [n, low, high] = [gates + 1, wanted.start, wanted.end].map(|count| count as f64);
    let share = (n / 2.0).clamp(low + 0.5, high - 0.5) / n;
    let bits = -n * (share * share.log2() + (1.0 - share) * (1.0 - share).log2());
    (1.0 + bits / PRIME_BITS as f64) * (high - (high * high + low * low) / (2.0 * n))
}

/// The inverses of 0 (a placeholder), 1, 2, ... `last`.
pub(super) fn inverses(last: usize, prime: u64) -> Vec<u64> {
    let mut inverses = vec![1; last + 1];
    for n in 2..=last as u64 {
        inverses[n as usize] = (prime - prime / n) * inverses[(prime % n) as usize] % prime;
    }
    inverses
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_forecast_is_near_the_primes_and_counts_in_use() {
        const GATES: usize = 600;
        for wanted in [0..GATES + 1, 100..101, 300..301, 450..500] {
            let primes = rounds(GATES, &1_u8.into(), &wanted, &Context::new()).unwrap().len();
            // After so many gates, the counts that can still become wanted ones.
            let window = |done: usize| wanted.end.min(done + 1) - wanted.start.saturating_sub(GATES - done);
            let residues = primes * (0..=GATES).map(window).sum::<usize>() / (GATES + 1);
            let ratio = residues_swept(GATES, &wanted) / residues as f64;
            assert!((0.9..1.1).contains(&ratio), "{wanted:?}: {ratio}");
        }
    }
}
