//! Large cycles, by Dixon's p-adic lifting: eliminate once modulo a prime, get the solution's digits in that base
//! one at a time, and recover fractions from them. The result is checked against the equations before it is used.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use super::eliminate::{Equation, Factors, Field, eliminate};
use crate::exact::gcd::remainder;
use crate::exact::{Mass, Ratio, Weight, modular};
use crate::support::context::Context;
use crate::support::error::Result;

/// Residues stay under this many bits, so that `TERMS` products add up within 128.
const PRIME_BITS: u32 = 60;
const TERMS: usize = 255;

struct Residues(u64);

impl Field for Residues {
    type Number = u64;
    fn multiply(&self, a: &u64, b: &u64) -> u64 {
        modular::multiply(*a, *b, self.0)
    }
    fn add(&self, a: &u64, b: &u64) -> u64 {
        (a + b).min((a + b).wrapping_sub(self.0))
    }
    fn subtract(&self, a: &u64, b: &u64) -> u64 {
        self.add(a, &(self.0 - b))
    }
    fn inverse(&self, a: &u64) -> Option<u64> {
        (*a != 0).then(|| modular::inverse(*a, self.0))
    }
}

impl Residues {
    fn of(&self, n: &BigInt) -> u64 {
        let rest = remainder(n.magnitude(), self.0);
        if n.is_negative() { self.subtract(&0, &rest) } else { rest }
    }

    fn gather(&self, start: u64, terms: &[(usize, u64)], x: &[u64]) -> u64 {
        terms.chunks(TERMS).fold(start, |start, terms| {
            let sum: u128 = terms.iter().map(|&(i, coefficient)| u128::from(coefficient) * u128::from(x[i])).sum();
            ((sum + u128::from(start)) % u128::from(self.0)) as u64
        })
    }
}

/// A system in whole numbers, whose unknowns are the real ones divided by `scales`.
pub struct Lifting {
    rows: Vec<Equation<Weight>>,
    scales: Vec<Weight>,
    field: Residues,
    factors: Factors<u64>,
}

fn integer(weight: &Weight) -> BigInt {
    weight.as_integer().expect("only numbers are lifted").into_owned()
}

fn convert<T, U>(rows: &[Equation<T>], each: impl Fn(usize, &T) -> U) -> Vec<Equation<U>> {
    let row = |(j, row): (usize, &Equation<T>)| Equation {
        own: each(j, &row.own),
        others: row.others.iter().map(|(i, coefficient)| (*i, each(*i, coefficient))).collect(),
    };
    rows.iter().enumerate().map(row).collect()
}

impl Lifting {
    /// The coefficients hold no letter. `None` if several primes in a row divide a pivot.
    pub fn new(rows: &[Equation<Ratio>], context: &Context) -> Result<Option<Lifting>> {
        let mut scales: Vec<Weight> = rows.iter().map(|row| row.own.denominator().clone()).collect();
        for (i, coefficient) in rows.iter().flat_map(|row| &row.others) {
            scales[*i] = scales[*i].lcm(coefficient.denominator());
        }
        let rows = convert(rows, |i, ratio| ratio.numerator() * scales[i].over(ratio.denominator()));
        for field in modular::primes_below(1 << PRIME_BITS).take(4).map(Residues) {
            if let Some(factors) = eliminate(&field, convert(&rows, |_, n| field.of(&integer(n))), context)? {
                return Ok(Some(Lifting { rows, scales, field, factors }));
            }
        }
        Ok(None)
    }

    pub fn solve(&self, masses: &[Mass], context: &Context) -> Result<Vec<Mass>> {
        let (wanted, denominator) = Mass::share_denominator(masses);
        let mut residuals: Vec<BigInt> = wanted.iter().map(integer).collect();
        let mut digits: Vec<Vec<u64>> = Vec::new();
        let mut next_try = 2;
        loop {
            context.check()?;
            digits.push(self.next_digits(&mut residuals));
            if digits.len() < next_try {
                continue;
            }
            next_try += next_try.div_ceil(6);
            context.progress("lifting a cycle's solution", digits.len() as u64, None);
            context.reserve(8 * (digits.len() * masses.len()) as u128, "solving this cycle")?;
            let Some((tops, shared)) = self.fractions(&digits, context)? else { continue };
            let holds = |j: usize| {
                let mut sum = &wanted[j] * &shared;
                for (i, coefficient) in &self.rows[j].others {
                    sum.add_product(coefficient, &tops[*i]);
                }
                sum == &self.rows[j].own * &tops[j]
            };
            if (0..masses.len()).all(holds) {
                let denominator = denominator * &shared;
                return Ok(tops
                    .iter()
                    .zip(&self.scales)
                    .map(|(numerator, scale)| Mass { numerator: numerator * scale, denominator: denominator.clone() })
                    .collect());
            }
        }
    }

    /// Solves modulo the prime, and leaves in `residuals` what is still to be met, divided by the prime.
    fn next_digits(&self, residuals: &mut [BigInt]) -> Vec<u64> {
        let (field, factors) = (&self.field, &self.factors);
        let mut x: Vec<u64> = residuals.iter().map(|residual| field.of(residual)).collect();
        for &j in &factors.order {
            x[j] = field.gather(x[j], &factors.earlier[j], &x);
        }
        for &j in factors.order.iter().rev() {
            x[j] = field.multiply(&field.gather(x[j], &factors.later[j].others, &x), &factors.later[j].own);
        }
        for (j, (row, residual)) in self.rows.iter().zip(residuals).enumerate() {
            let mut short = 0i128;
            let terms = row.others.iter().map(|(i, coefficient)| (coefficient, x[*i] as i64));
            for (coefficient, digit) in terms.chain([(&row.own, -(x[j] as i64))]) {
                match coefficient {
                    Weight::Small(small) if small.unsigned_abs() < 1 << 32 => {
                        short += i128::from(*small) * i128::from(digit)
                    }
                    _ => *residual += integer(coefficient) * digit,
                }
            }
            *residual += short;
            *residual /= field.0;
        }
        x
    }

    /// Numerators and one denominator, all under the square root of the modulus, that have these digits.
    fn fractions(&self, digits: &[Vec<u64>], context: &Context) -> Result<Option<(Vec<Weight>, Weight)>> {
        let prime = self.field.0;
        // Once the denominator is right, a little over half of the digits give a numerator.
        let half = digits.len().min(digits.len() / 2 + 2);
        let [modulus, half_modulus] = [digits.len(), half].map(|count| BigInt::from(prime).pow(count as u32));
        let most_bits = (modulus.bits() - 2) / 2;
        let value = |i: usize, count: usize| {
            BigInt::from(digits[..count].iter().rev().fold(BigUint::ZERO, |sum, x| sum * prime + x[i]))
        };
        let (mut tops, mut shared) = (Vec::<BigInt>::new(), BigInt::one());
        for i in 0..self.rows.len() {
            context.check()?;
            let mut numerator = value(i, half) * &shared % &half_modulus;
            if numerator.bits() > most_bits {
                numerator -= &half_modulus;
            }
            if numerator.bits() > most_bits {
                let more;
                (numerator, more) = reconstruct(value(i, digits.len()) * &shared % &modulus, &modulus, most_bits);
                shared *= &more;
                if shared.bits() > most_bits || more.is_zero() {
                    return Ok(None);
                }
                for numerator in &mut tops {
                    *numerator *= &more;
                }
            }
            tops.push(numerator);
        }
        Ok(Some((tops.into_iter().map(Weight::from).collect(), shared.into())))
    }
}

/// The fraction with a short numerator that is congruent to `residue`: Euclid's algorithm, stopped halfway (Wang).
fn reconstruct(residue: BigInt, modulus: &BigInt, most_bits: u64) -> (BigInt, BigInt) {
    let (mut before, mut now) = ((modulus.clone(), BigInt::ZERO), (residue, BigInt::one()));
    while now.0.bits() > most_bits {
        let (quotient, rest) = before.0.div_rem(&now.0);
        let next = (rest, before.1 - quotient * &now.1);
        before = std::mem::replace(&mut now, next);
    }
    if now.1.is_negative() { (-now.0, -now.1) } else { now }
}
