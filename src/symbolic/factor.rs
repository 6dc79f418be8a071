//! Finds the factors of degree one in a polynomial: all that factorials and partial fractions need.

use std::ops::Range;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Zero;

use crate::exact::modular::is_prime;
use crate::exact::{Letter, Ratio, Weight};

/// Above this degree, or with more letters, a search for roots costs more than a neater formula is worth.
const MOST_DEGREE: usize = 24;
const MOST_LETTERS: usize = 3;
/// Where a prime is sought that keeps the roots apart.
const PRIMES: Range<u64> = 11..5000;
/// Roots are lifted this far past their bound, so that a false one is seldom under it.
const SPARE_BITS: u64 = 32;

/// `weight` as a part without `letter`, times powers of factors with it. No later letter may occur.
/// The factors have no content and a positive leading coefficient; all but perhaps the last have degree one.
pub fn factors(weight: &Weight, letter: Letter) -> (Weight, Vec<(Weight, u32)>) {
    let content = content_in(weight, letter);
    if content.is_zero() {
        return (content, vec![]);
    }
    let (mut rest, mut found) = (weight.over(&content), Vec::new());
    let mut take = |rest: &mut Weight, factor: Weight| {
        let mut times = 0;
        while let Some(quotient) = rest.divide(&factor) {
            (*rest, times) = (quotient, times + 1);
        }
        if times > 0 {
            found.push((factor, times));
        }
    };
    take(&mut rest, Weight::letter(letter));
    take(&mut rest, Weight::letter(letter) - Weight::ONE);
    for factor in candidates(&rest, letter) {
        take(&mut rest, factor);
    }
    if !rest.is_one() {
        found.push((rest, 1));
    }
    (content, found)
}

/// A number, and the [`factors`] in each letter.
pub fn all_factors(weight: &Weight) -> (BigInt, Vec<(Weight, u32)>) {
    let Some(letter) = weight.last_letter() else {
        return (weight.as_integer().unwrap_or_default().into_owned(), vec![]);
    };
    let (content, own) = factors(weight, letter);
    let (number, others) = all_factors(&content);
    (number, [others, own].concat())
}

/// Whether [`factors`] misses no rational root of it.
pub fn has_all_roots_found(weight: &Weight) -> bool {
    matches!(Ratio::from(weight.clone()).letters()[..], [only] if weight.coefficients(only).len() <= MOST_DEGREE)
}

/// Where a factor of degree one is zero.
pub fn root(factor: &Weight, letter: Letter) -> Option<Ratio> {
    if let [constant, slope] = factor.coefficients(letter) { Some(Ratio::new(&-constant, slope)) } else { None }
}

fn content_in(weight: &Weight, letter: Letter) -> Weight {
    weight.coefficients(letter).iter().fold(Weight::ZERO, |common, c| common.gcd(c)).with_sign_of(weight)
}

/// Possible factors of degree one. A huge number stands in for each other letter, and the digits of a root in that base are
/// the root's coefficients.
fn candidates(weight: &Weight, letter: Letter) -> Vec<Weight> {
    let coefficients = weight.coefficients(letter);
    if !(3..=MOST_DEGREE).contains(&coefficients.len()) || Ratio::from(weight.clone()).letters().len() > MOST_LETTERS {
        return vec![];
    }
    let mut derivative = Weight::ZERO;
    for (power, coefficient) in coefficients.iter().enumerate().skip(1).rev() {
        derivative = derivative * Weight::letter(letter) + coefficient * Weight::from(power as u64);
    }
    let without_repeats = weight.over(&weight.gcd(&derivative));
    let coefficients = without_repeats.coefficients(letter);
    let factor = |root: Weight| {
        let factor = &coefficients[coefficients.len() - 1] * Weight::letter(letter) - root;
        factor.over(&content_in(&factor, letter))
    };
    scaled_roots(coefficients).into_iter().map(factor).collect()
}

/// The roots times the leading coefficient, which makes every rational one whole. No root is repeated.
fn scaled_roots(coefficients: &[Weight]) -> Vec<Weight> {
    let Some(other) = coefficients.iter().filter_map(Weight::last_letter).max() else {
        let numbers = Vec::from_iter(coefficients.iter().flat_map(|it| Some(it.as_integer()?.into_owned())));
        return lifted_roots(&numbers);
    };
    let base = BigInt::from(1) << (2 * coefficients.iter().map(Weight::bits).max().unwrap_or(0) + 16);
    let big = Weight::from(base.clone());
    let at_base = |it: &Weight| it.coefficients(other).iter().rev().fold(Weight::ZERO, |sum, c| sum * &big + c);
    let read = |mut rest: Weight| {
        let (mut root, mut power) = (Weight::ZERO, Weight::ONE);
        while !rest.is_zero() {
            let digit = rest.balanced_remainder(&base);
            rest = (rest - &digit).over(&big);
            (root, power) = (root + digit * &power, power * Weight::letter(other));
        }
        root
    };
    scaled_roots(&Vec::from_iter(coefficients.iter().map(at_base))).into_iter().map(read).collect()
}

fn residue(coefficients: &[BigInt], x: &BigInt, modulus: &BigInt) -> BigInt {
    coefficients.iter().rev().fold(BigInt::ZERO, |sum, c| (sum * x + c).mod_floor(modulus))
}

/// As [`scaled_roots`], rising, by Loos's method: each root modulo a small prime is lifted to a high power of it by Newton's
/// iteration. One that is rational then stays under Cauchy's bound, and the others hardly ever do.
fn lifted_roots(coefficients: &[BigInt]) -> Vec<Weight> {
    let derivative = Vec::from_iter(coefficients.iter().zip(0u32..).skip(1).map(|(c, power)| c * power));
    let leading = &coefficients[coefficients.len() - 1];
    let bound = coefficients.iter().map(BigInt::bits).max().unwrap_or(0) + 1;
    // A prime will do if the derivative has an inverse at each root.
    let starts = |small: u64| {
        let (prime, mut starts) = (BigInt::from(small), Vec::new());
        for root in (0..small).map(BigInt::from).filter(|x| residue(coefficients, x, &prime).is_zero()) {
            starts.push((residue(&derivative, &root, &prime).modinv(&prime)?, root));
        }
        (!leading.is_multiple_of(&prime)).then_some((starts, prime))
    };
    let Some((starts, prime)) = PRIMES.filter(|&it| is_prime(it)).find_map(starts) else { return vec![] };
    let mut roots = Vec::new();
    for (mut inverse, mut root) in starts {
        let mut modulus = prime.clone();
        while modulus.bits() < bound + SPARE_BITS {
            modulus = &modulus * &modulus;
            root = (&root - residue(coefficients, &root, &modulus) * &inverse).mod_floor(&modulus);
            inverse = (&inverse * (2u32 - residue(&derivative, &root, &modulus) * &inverse)).mod_floor(&modulus);
        }
        let scaled = Weight::from(root * leading).balanced_remainder(&modulus);
        if scaled.bits() <= bound {
            roots.push(scaled);
        }
    }
    roots.sort_by(|a, b| a.as_integer().cmp(&b.as_integer()));
    roots
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn factors_in_two_letters_are_found() {
        let (m, k, n) = (Weight::letter(0), Weight::letter(1), Weight::Small);
        let mut wanted = vec![(k.clone(), 1), (&k + n(2) * &m - n(7), 2), (n(3) * &k + n(1), 1), (&k * &k + n(1), 1)];
        let product = wanted.iter().fold(n(-6) * &m, |product, (factor, times)| product * factor.pow(*times as u64));
        let (content, mut found) = factors(&product, 1);
        found.sort();
        wanted.sort();
        assert_eq!((content, found), (n(-6) * &m, wanted));
        assert_eq!(factors(&((&m + n(1)) * (n(2) * &m + n(1))), 0).1.len(), 2);
    }

    #[test]
    fn every_rational_root_is_found() {
        let (x, n) = (Weight::letter(0), Weight::Small);
        let huge = n(11 * 13 * 17).pow(300);
        let lines = |slope: i64, step: &Weight| Vec::from_iter((1..=9).map(|k| n(slope) * &x - step * n(k - 4) + n(1)));
        for mut wanted in [lines(1, &n(1)), lines(11 * 13, &n(11 * 13)), lines(1, &huge), lines(17, &huge)] {
            wanted.push(&x * &x - n(2));
            let product = wanted.iter().fold(&wanted[0] * &wanted[0], |product, factor| product * factor);
            let mut found = Vec::from_iter(factors(&product, 0).1.into_iter().map(|factor| factor.0));
            found.sort();
            wanted.sort();
            assert_eq!(found, wanted);
        }
    }
}
