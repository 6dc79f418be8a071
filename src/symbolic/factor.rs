//! Finds the factors of degree one in a polynomial: all that factorials and partial fractions need.

use num_bigint::BigInt;
use num_traits::{Signed, Zero};

use crate::exact::{Letter, Ratio, Weight};
use crate::order::Order;

/// Above this degree, or with more letters, a search for roots costs more than a neater formula is worth.
const MOST_DEGREE: usize = 24;
const MOST_LETTERS: usize = 3;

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
    let factor = |root: Weight| {
        let factor = &coefficients[coefficients.len() - 1] * Weight::letter(letter) - root;
        factor.over(&content_in(&factor, letter))
    };
    scaled_roots(coefficients).into_iter().map(factor).collect()
}

/// The roots times the leading coefficient, which makes every rational one whole.
fn scaled_roots(coefficients: &[Weight]) -> Vec<Weight> {
    let Some(other) = coefficients.iter().filter_map(Weight::last_letter).max() else {
        let mut numbers = Vec::from_iter(coefficients.iter().flat_map(|it| Some(it.as_integer()?.into_owned())));
        let (leading, mut scale) = (numbers.pop().unwrap_or_default(), BigInt::from(1));
        for number in numbers.iter_mut().rev() {
            *number *= &scale;
            scale *= &leading;
        }
        numbers.push(1.into());
        return near_roots(&numbers).into_iter().filter(|x| value(&numbers, x).is_zero()).map(Weight::from).collect();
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

fn value(coefficients: &[BigInt], x: &BigInt) -> BigInt {
    coefficients.iter().rev().fold(BigInt::ZERO, |sum, c| sum * x + c)
}

/// Rising whole numbers that include both neighbours of every real root. Between those of the derivative the
/// polynomial only rises or only falls, so bisection finds the rest.
fn near_roots(coefficients: &[BigInt]) -> Vec<BigInt> {
    let degree = coefficients.len() - 1;
    if degree == 0 {
        return vec![];
    }
    let derivative: Vec<BigInt> = coefficients.iter().zip(0u32..).skip(1).map(|(c, power)| c * power).collect();
    // Fujiwara's bound on the roots.
    let bits = (0..degree).map(|power| coefficients[power].bits().div_ceil((degree - power) as u64)).max().unwrap_or(0);
    let bound = BigInt::from(4) << bits;
    let mut points = [near_roots(&derivative), vec![-&bound, bound]].concat();
    points.order();
    for pair in points.clone().windows(2) {
        let (mut low, mut high) = (pair[0].clone(), pair[1].clone());
        let sign = value(coefficients, &low).signum();
        if !(&sign * value(coefficients, &high)).is_negative() {
            continue;
        }
        while &high - &low > BigInt::from(1) {
            let middle = (&low + &high) >> 1u8;
            if value(coefficients, &middle).signum() == sign { low = middle } else { high = middle }
        }
        points.extend([low, high]);
    }
    points.order();
    points.dedup();
    points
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
}
