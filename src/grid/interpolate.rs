//! Counts from the chances at many values of p: slower than sweeping polynomials, but in a few words a state.
//!
//! With n gates and x = p / (1 - p), the chance times (1 + x)^n is the polynomial in x whose coefficients are the
//! counts. It is swept at x = 1, 2, 3, ..., once for each count that a round leaves open.

use num_bigint::BigUint;
use rayon::prelude::*;

use super::lanes::{Lane, Residue, vectorised};
use super::rounds::{Round, inverses};
use crate::exact::Fraction;
use crate::exact::gcd::remainder;
use crate::exact::modular::{inverse, multiply, power};
use crate::support::context::Context;
use crate::support::error::Result;

/// For each x, a lane for each kind of gate: at its own chance, or else at that x.
pub(super) fn lanes(Round { prime, open }: &Round, chances: &[Option<Fraction>]) -> Vec<Residue> {
    let inverses = inverses(open.len() + 1, *prime);
    let own = Vec::from_iter(chances.iter().map(|chance| chance.as_ref().map(|chance| Residue::of(chance, *prime))));
    let points = (1..=open.len()).map(|x| Residue::new(x as u64 * inverses[x + 1], *prime));
    points.flat_map(|point| own.iter().map(move |own| own.unwrap_or(point))).collect()
}

/// The residues of a round's open counts, from the chances in its [`lanes`] and the counts that are `settled`.
pub(super) fn residues(round: &Round, chances: &[u32], settled: &[BigUint], context: &Context) -> Result<Vec<u32>> {
    let (prime, open, gates) = (round.prime, &round.open, settled.len() as u64 - 1);
    let settled: Vec<u32> = settled.iter().map(|count| remainder(count, prime) as u32).collect();
    let inverses = inverses(open.len(), prime);
    // The value at x of the polynomial of the open counts alone, divided by its lowest power.
    let value = |(index, &chance): (usize, &u32)| {
        context.check()?;
        let x = index as u64 + 1;
        let lane = Residue::new(x, prime);
        let at_x = |counts: &[u32]| u64::from(counts.iter().rfold(0, |sum, &count| lane.add(lane.times_p(sum), count)));
        let known = at_x(&settled[..open.start]) + at_x(&settled[open.end..]) * power(x, open.end as u64, prime);
        let whole = multiply(chance.into(), power(x + 1, gates, prime), prime);
        Ok(multiply(whole + prime - known % prime, power(inverses[index + 1], open.start as u64, prime), prime) as u32)
    };
    interpolate(chances.par_iter().enumerate().with_min_len(256).map(value).collect::<Result<_>>()?, prime, context)
}

/// The coefficients of the polynomial with these values at 1, 2, 3, ..., by Newton's forward differences.
fn interpolate(mut values: Vec<u32>, prime: u64, context: &Context) -> Result<Vec<u32>> {
    let lane = Residue::new(0, prime);
    let mut newton = Vec::with_capacity(values.len());
    let mut factorial = 1;
    while let Some(&first) = values.first() {
        context.check()?;
        newton.push(multiply(first.into(), inverse(factorial, prime), prime) as u32);
        factorial = multiply(factorial, newton.len() as u64, prime);
        values = vectorised(
            #[inline(always)]
            || values.iter().zip(&values[1..]).map(|(&a, &b)| lane.reduce(lane.gap(b, a))).collect(),
        );
    }
    // Horner's rule, where each step multiplies by x less a point and adds a coefficient.
    let mut coefficients = Vec::new();
    for (index, &next) in newton.iter().enumerate().rev() {
        context.check()?;
        let lane = Residue::new(prime - (index as u64 + 1), prime);
        let mut raised = [&[next], &coefficients[..]].concat();
        vectorised(
            #[inline(always)]
            || raised.iter_mut().zip(&coefficients).for_each(|(sum, &old)| *sum = lane.add(*sum, lane.times_p(old))),
        );
        coefficients = raised;
    }
    Ok(coefficients)
}
