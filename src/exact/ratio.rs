//! Quotients of weights: fractions, and rational functions of letters.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub};

use num_integer::Integer;

use super::fraction::operator;
use super::{Fraction, Letter, Weight};

/// In lowest terms, with a positive leading coefficient below.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ratio {
    numerator: Weight,
    denominator: Weight,
}

impl Ratio {
    pub const ZERO: Ratio = Ratio::whole(0);
    pub const ONE: Ratio = Ratio::whole(1);

    pub const fn whole(n: i64) -> Ratio {
        Ratio { numerator: Weight::Small(n), denominator: Weight::ONE }
    }

    pub fn letter(letter: Letter) -> Ratio {
        Weight::letter(letter).into()
    }

    /// `denominator` is not zero.
    pub fn new(numerator: &Weight, denominator: &Weight) -> Ratio {
        if denominator.is_one() {
            return numerator.clone().into();
        }
        if let (&Weight::Small(numerator), &Weight::Small(denominator @ 1..)) = (numerator, denominator) {
            let common = if numerator == 1 { 1 } else { numerator.unsigned_abs().gcd(&(denominator as u64)) as i64 };
            return Ratio {
                numerator: Weight::Small(numerator / common),
                denominator: Weight::Small(denominator / common),
            };
        }
        let common = numerator.gcd(denominator).with_sign_of(denominator);
        Ratio { numerator: numerator.over(&common), denominator: denominator.over(&common) }
    }

    /// They share no factor, and `denominator` is positive.
    pub(super) fn coprime(numerator: Weight, denominator: Weight) -> Ratio {
        Ratio { numerator, denominator }
    }

    /// Of small numbers.
    pub fn binomial(n: usize, k: usize) -> Ratio {
        (0..k as u64).map(|taken| Ratio::from(n as u64 - taken) / Ratio::from(taken + 1)).product()
    }

    pub fn numerator(&self) -> &Weight {
        &self.numerator
    }

    pub fn denominator(&self) -> &Weight {
        &self.denominator
    }

    pub fn is_zero(&self) -> bool {
        self.numerator.is_zero()
    }

    /// Whether it holds no letter.
    pub fn is_number(&self) -> bool {
        self.last_letter().is_none()
    }

    pub fn is_whole(&self) -> bool {
        self.denominator.is_one() && self.is_number()
    }

    /// The sign of a number, or of a function for large values of its last letter.
    pub fn is_negative(&self) -> bool {
        self.numerator.is_negative()
    }

    /// Of its longer part.
    pub fn bits(&self) -> u64 {
        self.numerator.bits().max(self.denominator.bits())
    }

    pub fn last_letter(&self) -> Option<Letter> {
        self.numerator.last_letter().max(self.denominator.last_letter())
    }

    pub fn mentions(&self, letter: Letter) -> bool {
        self.numerator.mentions(letter) || self.denominator.mentions(letter)
    }

    pub fn as_i64(&self) -> Option<i64> {
        match self {
            Ratio { numerator: Weight::Small(n), denominator: Weight::Small(1) } => Some(*n),
            _ => None,
        }
    }

    pub fn as_fraction(&self) -> Option<Fraction> {
        Some(Fraction::reduced(self.numerator.as_integer()?.into_owned(), self.denominator.as_integer()?.into_owned()))
    }

    /// `None` if it holds a letter.
    pub fn floor(&self) -> Option<Ratio> {
        Some(match (&self.numerator, &self.denominator) {
            (Weight::Small(numerator), Weight::Small(denominator)) => Ratio::whole(numerator.div_euclid(*denominator)),
            (numerator, denominator) => {
                Weight::from(numerator.as_integer()?.div_floor(&*denominator.as_integer()?)).into()
            }
        })
    }

    /// The remainder, with the sign of `divisor`, which is not zero. `None` if there is a letter.
    pub fn modulo(&self, divisor: &Ratio) -> Option<Ratio> {
        Some(match (self.as_i64(), divisor.as_i64()) {
            (Some(n), Some(divisor @ 1..)) => Ratio::whole(n.rem_euclid(divisor)),
            _ => self - (self / divisor).floor()? * divisor,
        })
    }

    pub fn abs(&self) -> Ratio {
        if self.is_negative() { -self } else { self.clone() }
    }

    /// It is not zero.
    pub fn inverse(&self) -> Ratio {
        Ratio {
            numerator: self.denominator.with_sign_of(&self.numerator),
            denominator: self.numerator.with_sign_of(&self.numerator),
        }
    }

    /// It is not zero if the exponent is negative.
    pub fn pow(&self, exponent: i64) -> Ratio {
        let power = Ratio {
            numerator: self.numerator.pow(exponent.unsigned_abs()),
            denominator: self.denominator.pow(exponent.unsigned_abs()),
        };
        if exponent < 0 { power.inverse() } else { power }
    }

    /// `None` unless it is the square of a fraction.
    pub fn square_root(&self) -> Option<Ratio> {
        let root = |part: &Weight| Some(Weight::from(part.as_integer()?.magnitude().sqrt()));
        Some(Ratio { numerator: root(&self.numerator)?, denominator: root(&self.denominator)? })
            .filter(|root| root.pow(2) == *self)
    }

    /// Its value where every letter is 0. There is no letter below the line.
    pub fn constant_term(&self) -> Ratio {
        let mut numerator = &self.numerator;
        while let Some(letter) = numerator.last_letter() {
            numerator = &numerator.coefficients(letter)[0];
        }
        Ratio::new(numerator, &self.denominator)
    }

    /// `None` unless it is linear in `letter`, with a number other than 0 for its slope.
    pub fn line_in(&self, letter: Letter) -> Option<Line> {
        let constant = self.substitute(letter, &Ratio::ZERO)?;
        let slope = (self - &constant) / Ratio::letter(letter);
        (slope.is_number() && !slope.is_zero()).then_some(Line { slope, constant })
    }

    /// The least common denominator, and each ratio's numerator over it.
    pub fn share_denominator<'a>(ratios: impl Iterator<Item = &'a Ratio> + Clone) -> (Vec<Weight>, Weight) {
        let denominator = ratios.clone().fold(Weight::ONE, |denominator, ratio| denominator.lcm(&ratio.denominator));
        (ratios.map(|ratio| &ratio.numerator * denominator.over(&ratio.denominator)).collect(), denominator)
    }
}

pub struct Line {
    pub slope: Ratio,
    pub constant: Ratio,
}

impl Line {
    /// Where it has this value.
    pub fn reaches(&self, value: &Ratio) -> Ratio {
        (value - &self.constant) / &self.slope
    }
}

operator!(Ratio, Add, add, |a, b| match a.as_i64().zip(b.as_i64()).and_then(|(a, b)| a.checked_add(b)) {
    Some(sum) => Ratio::whole(sum),
    None => long_sum(a, b),
});
operator!(Ratio, Sub, sub, |a, b| a.add(-b));
operator!(Ratio, Mul, mul, |a, b| match a.as_i64().zip(b.as_i64()).and_then(|(a, b)| a.checked_mul(b)) {
    Some(product) => Ratio::whole(product),
    None => long_product(a, b),
});
operator!(Ratio, Div, div, |a, b| a.mul(b.inverse()));

#[inline(never)]
fn long_sum(a: &Ratio, b: &Ratio) -> Ratio {
    if a.denominator == b.denominator {
        return Ratio::new(&(&a.numerator + &b.numerator), &a.denominator);
    }
    // Only a factor that the denominators share can cancel.
    let shared = a.denominator.gcd(&b.denominator);
    let (a_rest, b_rest) = (a.denominator.over(&shared), b.denominator.over(&shared));
    let sum = Ratio::new(&(&a.numerator * &b_rest + &b.numerator * &a_rest), &shared);
    Ratio { numerator: sum.numerator, denominator: sum.denominator * a_rest * b_rest }
}

#[inline(never)]
fn long_product(a: &Ratio, b: &Ratio) -> Ratio {
    if *a == Ratio::ONE || *b == Ratio::ONE {
        return if *a == Ratio::ONE { b.clone() } else { a.clone() };
    }
    if a.denominator.is_one() && b.denominator.is_one() {
        return (&a.numerator * &b.numerator).into();
    }
    let (left, right) = (Ratio::new(&a.numerator, &b.denominator), Ratio::new(&b.numerator, &a.denominator));
    Ratio { numerator: left.numerator * right.numerator, denominator: left.denominator * right.denominator }
}

impl<T: Borrow<Ratio>> AddAssign<T> for Ratio {
    fn add_assign(&mut self, more: T) {
        *self = &*self + more.borrow();
    }
}

impl Default for Ratio {
    fn default() -> Ratio {
        Ratio::ZERO
    }
}

/// For messages.
impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_fraction() {
            _ if self.bits() > 256 => f.write_str("a very long number"),
            Some(fraction) => fraction.fmt(f),
            None => f.write_str("a formula"),
        }
    }
}

impl Neg for &Ratio {
    type Output = Ratio;
    fn neg(self) -> Ratio {
        Ratio { numerator: -&self.numerator, denominator: self.denominator.clone() }
    }
}

/// Numbers by size. Functions come after them, in an order that means nothing.
impl Ord for Ratio {
    fn cmp(&self, other: &Ratio) -> Ordering {
        if let (Some(a), Some(b)) = (self.as_i64(), other.as_i64()) {
            return a.cmp(&b);
        }
        if !(self.is_number() && other.is_number()) {
            return (!self.is_number(), &self.numerator, &self.denominator).cmp(&(
                !other.is_number(),
                &other.numerator,
                &other.denominator,
            ));
        }
        (&self.numerator * &other.denominator).as_integer().cmp(&(&other.numerator * &self.denominator).as_integer())
    }
}

impl PartialOrd for Ratio {
    fn partial_cmp(&self, other: &Ratio) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl From<Weight> for Ratio {
    fn from(numerator: Weight) -> Ratio {
        Ratio { numerator, denominator: Weight::ONE }
    }
}

impl From<u64> for Ratio {
    fn from(n: u64) -> Ratio {
        Weight::from(n).into()
    }
}

impl From<&Fraction> for Ratio {
    fn from(fraction: &Fraction) -> Ratio {
        Ratio { numerator: fraction.numerator().clone().into(), denominator: fraction.denominator().clone().into() }
    }
}

impl Sum for Ratio {
    fn sum<I: Iterator<Item = Ratio>>(terms: I) -> Ratio {
        terms.fold(Ratio::ZERO, |sum, term| sum + term)
    }
}

impl Product for Ratio {
    fn product<I: Iterator<Item = Ratio>>(factors: I) -> Ratio {
        factors.fold(Ratio::ONE, |product, factor| product * factor)
    }
}

/// A running sum of products that is not kept in lowest terms. The denominators that meet in one sum are nearly
/// equal, so their gcd is quick, where the gcd of a numerator and its denominator is not.
#[derive(Clone, Debug, Hash)]
pub struct Mass {
    pub numerator: Weight,
    pub denominator: Weight,
}

impl Mass {
    pub const ZERO: Mass = Mass { numerator: Weight::ZERO, denominator: Weight::ONE };
    pub const ONE: Mass = Mass { numerator: Weight::ONE, denominator: Weight::ONE };

    pub fn times(&self, factor: &Ratio) -> Mass {
        // Cancelling against the small factor is cheap, and keeps telescoping products short.
        let (left, right) =
            (Ratio::new(&self.numerator, &factor.denominator), Ratio::new(&factor.numerator, &self.denominator));
        Mass { numerator: left.numerator * right.numerator, denominator: left.denominator * right.denominator }
    }

    pub fn is_number(&self) -> bool {
        self.numerator.last_letter().max(self.denominator.last_letter()).is_none()
    }

    pub fn add(&mut self, other: Mass) {
        if self.numerator.is_zero() {
            *self = other;
        } else if self.denominator == other.denominator {
            self.numerator += &other.numerator;
        } else if !other.numerator.is_zero() {
            let scale = Ratio::new(&other.denominator, &self.denominator);
            self.numerator = &self.numerator * &scale.numerator + other.numerator * scale.denominator;
            self.denominator = &self.denominator * scale.numerator;
        }
    }

    pub fn reduced(&self) -> Ratio {
        Ratio::new(&self.numerator, &self.denominator)
    }

    /// A common denominator, and each mass's numerator over it.
    pub fn share_denominator(masses: &[Mass]) -> (Vec<Weight>, Weight) {
        let denominator = masses.iter().rev().fold(Weight::ONE, |denominator, mass| denominator.lcm(&mass.denominator));
        (masses.iter().map(|mass| &mass.numerator * denominator.over(&mass.denominator)).collect(), denominator)
    }
}

impl From<Ratio> for Mass {
    fn from(Ratio { numerator, denominator }: Ratio) -> Mass {
        Mass { numerator, denominator }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_behave_as_fractions_do() {
        let tops = [i64::MIN, -6, -1, 0, 1, 4, i64::MAX];
        let values: Vec<Fraction> =
            tops.iter().flat_map(|&n| [1, 4, -6, i64::MAX].map(|d| Fraction::new(n, d))).collect();
        for a in &values {
            for b in values.iter().filter(|b| !b.is_zero()) {
                let (x, y) = (Ratio::from(a), Ratio::from(b));
                assert_eq!([&x + &y, &x - &y, &x * &y, &x / &y], [a + b, a - b, a * b, a / b].map(|f| Ratio::from(&f)));
                assert_eq!(x.cmp(&y), a.cmp(b));
                assert_eq!(x.as_fraction().as_ref(), Some(a));
                let mut mass = Mass::from(x.clone()).times(&y);
                mass.add(y.clone().into());
                assert_eq!(mass.reduced(), &x * &y + &y);
            }
        }
        assert_eq!(Ratio::whole(7).modulo(&Ratio::whole(-2)), Some(Ratio::whole(-1)));
    }

    #[test]
    fn functions_cancel_and_take_values() {
        let (p, q) = (Ratio::letter(0), Ratio::letter(1));
        assert_eq!((p.pow(2) - q.pow(2)) / (&q - &p), -&(&p + &q));
        assert_eq!((&q / (&q - &p)).substitute(0, &(&q / Ratio::whole(2))), Some(Ratio::whole(2)));
        assert_eq!(p.inverse().substitute(0, &Ratio::ZERO), None);
    }

    #[test]
    fn numbers_come_before_functions() {
        let (p, number) = (Ratio::letter(0), Ratio::whole(3).inverse());
        assert_eq!([number.cmp(&p), p.cmp(&number), p.cmp(&p)], [Ordering::Less, Ordering::Greater, Ordering::Equal]);
    }
}
