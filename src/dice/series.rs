//! Dense polynomials with natural coefficients: the ways to each total, from the lowest up.

use num_bigint::{BigInt, BigUint};
use num_traits::{Pow, Zero};

use super::sum::{plain_sum, table_bytes};
use crate::exact::fitting;
use crate::support::context::Context;
use crate::support::error::Result;

/// With fewer terms than this on one side, term-by-term multiplication wins.
const FEW_TERMS: usize = 12;

/// Multiplies polynomials, perhaps with z^period = 1 so that only remainders of totals are told apart.
pub struct Series<'a> {
    pub period: Option<usize>,
    pub context: &'a Context,
}

fn bits(ways: &[BigUint]) -> u64 {
    ways.iter().sum::<BigUint>().bits()
}

impl Series<'_> {
    pub fn wrap(&self, mut ways: Vec<BigUint>) -> Vec<BigUint> {
        if let Some(period) = self.period.filter(|&period| period < ways.len()) {
            for (k, more) in ways.split_off(period).into_iter().enumerate() {
                ways[k % period] += more;
            }
        }
        ways
    }

    fn reserve(&self, rows: u128, bits: u128) -> Result<()> {
        let rows = rows.min(self.period.map_or(u128::MAX, |period| 2 * period as u128));
        self.context.reserve(table_bytes(rows, bits).saturating_mul(3), "the table of this total")?;
        fitting(bits)
    }

    pub fn product(&self, a: &[BigUint], b: &[BigUint]) -> Result<Vec<BigUint>> {
        let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
        let (length, words) = (a.len() + b.len() - 1, (bits(a) + bits(b)).div_ceil(32).max(1) as usize);
        self.reserve(length as u128, 32 * words as u128)?;
        // Packing pads every coefficient to full width, which is a waste where one side's are single words.
        if short.len() < FEW_TERMS || bits(short) < 64 && words > 4 && short.len() < 16 * FEW_TERMS {
            let mut product = vec![BigUint::ZERO; length];
            for (shift, factor) in short.iter().enumerate().filter(|term| !term.1.is_zero()) {
                self.context.check()?;
                for (sum, ways) in product[shift..].iter_mut().zip(long) {
                    *sum += ways * factor;
                }
            }
            return Ok(self.wrap(product));
        }
        // Kronecker's substitution: one product of two huge numbers, whose digits are the coefficients.
        let pack = |ways: &[BigUint]| {
            BigUint::new(
                ways.iter().flat_map(|ways| ways.iter_u32_digits().chain(std::iter::repeat(0)).take(words)).collect(),
            )
        };
        let mut digits = (pack(a) * pack(b)).to_u32_digits();
        digits.resize(length * words, 0);
        Ok(self.wrap(digits.chunks(words).map(BigUint::from_slice).collect()))
    }

    /// The first coefficient of `ways` is not zero.
    pub fn power(&self, ways: &[BigUint], exponent: u64) -> Result<Vec<BigUint>> {
        let length = u128::from(exponent) * (ways.len() as u128 - 1) + 1;
        let wraps = self.period.is_some_and(|period| length > 8 * period as u128);
        if !wraps && ways.iter().all(|ways| *ways == BigUint::from(1u32)) {
            return Ok(self.wrap(plain_sum(exponent, ways.len() as u64, self.context)?));
        }
        self.reserve(length, u128::from(exponent) * u128::from(bits(ways)))?;
        if !wraps && ways.len() as u64 <= exponent {
            return self.powers(&[(ways.to_vec(), exponent)]);
        }
        let ways = self.wrap(ways.to_vec());
        (0..u64::BITS - exponent.leading_zeros()).rev().try_fold(vec![BigUint::from(1u32)], |power, bit| {
            let squared = self.product(&power, &power)?;
            if exponent >> bit & 1 == 1 { self.product(&squared, &ways) } else { Ok(squared) }
        })
    }

    /// The product of several powers, by J. C. P. Miller's recurrence. With D the product of the bases, the result Q
    /// satisfies D Q' = N Q for a polynomial N as short as D. No base starts with a zero.
    pub fn powers(&self, powers: &[(Vec<BigUint>, u64)]) -> Result<Vec<BigUint>> {
        let sum =
            |of: &dyn Fn(&[BigUint]) -> u64| powers.iter().map(|it| u128::from(it.1) * u128::from(of(&it.0))).sum();
        let length: u128 = sum(&|base| base.len() as u64 - 1) + 1u128;
        self.reserve(length, sum(&bits))?;
        let whole = Series { period: None, ..*self };
        let (mut d, mut n) = (vec![BigUint::from(1u32)], vec![BigUint::ZERO]);
        for (base, exponent) in powers {
            // Both are kept times z, which spares shifting them.
            let slope: Vec<BigUint> = base.iter().zip(0u64..).map(|(ways, power)| ways * power * exponent).collect();
            n = whole.product(&n, base)?.into_iter().zip(whole.product(&d, &slope)?).map(|(a, b)| a + b).collect();
            d = whole.product(&d, base)?;
        }
        let [d, n]: [Vec<BigInt>; 2] = [d, n].map(|it| it.into_iter().map(BigInt::from).collect());
        let mut q =
            vec![powers.iter().map(|(base, exponent)| Pow::pow(&base[0], *exponent)).product::<BigUint>().into()];
        for k in 1..length as usize {
            self.context.check()?;
            let sum: BigInt = (1..d.len().min(k + 1)).map(|i| (&n[i] - &d[i] * (k - i)) * &q[k - i]).sum();
            q.push(sum / (&d[0] * k));
        }
        Ok(self.wrap(q.into_iter().map(|ways: BigInt| ways.into_parts().1).collect()))
    }

    /// The sum of `outer[n] * inner^n * total^(outer.len() - 1 - n)`: each power brought to one denominator.
    /// Neighbouring terms are joined in pairs, so that products stay balanced.
    pub fn compose(&self, outer: &[BigUint], inner: &[BigUint], total: &BigUint) -> Result<Vec<BigUint>> {
        self.reserve(outer.len() as u128 * inner.len() as u128, outer.len() as u128 * u128::from(total.bits()))?;
        let mut parts: Vec<(Vec<BigUint>, usize)> = outer.iter().map(|ways| (vec![ways.clone()], 1)).collect();
        let mut power = inner.to_vec();
        while parts.len() > 1 {
            let mut pairs = std::mem::take(&mut parts).into_iter();
            while let Some((low, terms)) = pairs.next() {
                let Some((high, more)) = pairs.next() else {
                    parts.push((low, terms));
                    break;
                };
                let (mut joined, scale) = (self.product(&high, &power)?, Pow::pow(total, more));
                for (sum, ways) in joined.iter_mut().zip(low) {
                    *sum += ways * &scale;
                }
                parts.push((joined, terms + more));
            }
            if parts.len() > 1 {
                power = self.product(&power, &power)?;
            }
        }
        Ok(parts.remove(0).0)
    }
}
