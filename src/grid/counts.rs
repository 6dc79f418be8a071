//! The ways to win with each number of open gates, and what follows from them.

use std::ops::Range;

use num_bigint::{BigInt, BigUint};

use super::automaton::Automaton;
use super::build::Build;
use super::lanes::Residue;
use super::rounds::{Round, rounds};
use super::{interpolate, polynomials};
use crate::exact::Fraction;
use crate::exact::gcd::remainder;
use crate::exact::modular::Remainders;
use crate::support::context::Context;
use crate::support::error::{Error, Result};

/// The `wanted` counts for so many `gates`, summed over the `cases`. The automaton may leave out gates that decide nothing.
///
/// A kind of gate with a chance of its own is not counted. The cases are then its outcomes, and otherwise the draws.
pub(super) fn counts(
    build: &Build,
    chances: &[Option<Fraction>],
    (gates, cases): (usize, &BigUint),
    wanted: Range<usize>,
) -> Result<Vec<BigUint>> {
    let context = build.context;
    let reserve = |rounds: &[Round], bytes: u128| {
        context
            .reserve(bytes * rounds.iter().map(|round| round.open.len() as u128).sum::<u128>(), "counting these ways")
    };
    let few = rounds(gates, cases, &wanted, context)?;
    // Each residue as it is swept, as it waits to be combined, and in its count.
    reserve(&few, 16)?;
    let are_alike = chances.iter().all(Option::is_none);
    let by_rows = |automaton: &Automaton, range: Range<usize>| match polynomials::sweep(
        automaton,
        gates,
        &few[range],
        context,
    )? {
        // Pieces that were swept in different ways would not fit together.
        None if build.is_shared() => Err(Error::limit("the rows of these counts do not fit in a worker's memory")),
        rows => Ok(rows.unwrap_or_default().concat()),
    };
    let rows = if are_alike { build.swept(("rows", &wanted), few.len(), &by_rows)? } else { Vec::new() };
    let mut counts = if !rows.is_empty() {
        let mut swept = &rows[..];
        combine(gates, &few, context, |round, _| {
            Ok(swept.split_off(..round.open.len()).expect("one for each count").into())
        })?
    } else {
        let all = rounds(gates, cases, &(0..gates + 1), context)?;
        reserve(&all, 36 + 12 * chances.len() as u128)?;
        let lanes = Vec::from_iter(all.iter().flat_map(|round| interpolate::lanes(round, chances)));
        let mut swept = &build.won(&lanes)?[..];
        combine(gates, &all, context, |round, settled| {
            let scale = Residue::new(if are_alike { 1 } else { remainder(cases, round.prime) }, round.prime);
            let own = swept.split_off(..round.open.len()).expect("one for each lane");
            interpolate::residues(round, &Vec::from_iter(own.iter().map(|&it| scale.times_p(it))), settled, context)
        })?
    };
    Ok(counts.drain(wanted).collect())
}

/// Puts the counts together from the residues that `solve` finds in each round, given the counts settled so far.
fn combine(
    gates: usize,
    rounds: &[Round],
    context: &Context,
    mut solve: impl FnMut(&Round, &[BigUint]) -> Result<Vec<u32>>,
) -> Result<Vec<BigUint>> {
    let remainders = Remainders::new(&rounds.iter().map(|round| round.prime).collect::<Vec<_>>());
    let mut counts = vec![BigUint::ZERO; gates + 1];
    let mut residues = vec![Vec::new(); counts.len()];
    for (index, round) in rounds.iter().enumerate() {
        context.progress("combining residues", index as u64, Some(rounds.len() as u64));
        let still_open = rounds.get(index + 1).map_or(0..0, |next| next.open.clone());
        for (k, residue) in round.open.clone().zip(solve(round, &counts)?) {
            residues[k].push(u64::from(residue) % round.prime);
            if !still_open.contains(&k) {
                context.check()?;
                counts[k] = remainders.combine(std::mem::take(&mut residues[k]));
            }
        }
    }
    Ok(counts)
}

/// The sum of `counts[k] open^k shut^(n - k)`.
pub(super) fn weigh(counts: &[BigUint], open: &BigUint, shut: &BigUint, context: &Context) -> Result<BigUint> {
    let (mut sum, mut shut_power) = (BigUint::ZERO, BigUint::from(1_u32));
    for count in counts.iter().rev() {
        context.check()?;
        sum = sum * open + count * &shut_power;
        shut_power *= shut;
    }
    Ok(sum)
}

/// The coefficients, rising, of the sum of `counts[k] p^k (1 - p)^(n - k)`.
pub(super) fn expand<'a>(counts: impl Iterator<Item = &'a BigUint>, context: &Context) -> Result<Vec<BigInt>> {
    let mut coefficients = Vec::<BigInt>::new();
    for count in counts {
        context.check()?;
        coefficients.push(count.clone().into());
        for power in (1..coefficients.len()).rev() {
            let (lower, higher) = coefficients.split_at_mut(power);
            higher[0] -= &lower[power - 1];
        }
    }
    Ok(coefficients)
}
