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
    top: Weight,
    bottom: Weight,
}

impl Ratio {
    pub const ZERO: Ratio = Ratio::whole(0);
    pub const ONE: Ratio = Ratio::whole(1);

    pub const fn whole(n: i64) -> Ratio {
        Ratio { top: Weight::Small(n), bottom: Weight::ONE }
    }

    pub fn letter(letter: Letter) -> Ratio {
        Weight::letter(letter).into()
    }

    /// `bottom` is not zero.
    pub fn new(top: &Weight, bottom: &Weight) -> Ratio {
        if bottom.is_one() {
            return top.clone().into();
        }
        if let (&Weight::Small(top), &Weight::Small(bottom @ 1..)) = (top, bottom) {
            let common = if top == 1 { 1 } else { top.unsigned_abs().gcd(&(bottom as u64)) as i64 };
            return Ratio { top: Weight::Small(top / common), bottom: Weight::Small(bottom / common) };
        }
        let common = top.gcd(bottom).with_sign_of(bottom);
        Ratio { top: top.over(&common), bottom: bottom.over(&common) }
    }

    /// They share no factor, and `bottom` is positive.
    pub(super) fn coprime(top: Weight, bottom: Weight) -> Ratio {
        Ratio { top, bottom }
    }

    /// Of small numbers.
    pub fn binomial(n: usize, k: usize) -> Ratio {
        (0..k as u64).map(|taken| Ratio::from(n as u64 - taken) / Ratio::from(taken + 1)).product()
    }

    pub fn top(&self) -> &Weight {
        &self.top
    }

    pub fn bottom(&self) -> &Weight {
        &self.bottom
    }

    pub fn is_zero(&self) -> bool {
        self.top.is_zero()
    }

    /// Whether it holds no letter.
    pub fn is_number(&self) -> bool {
        self.last_letter().is_none()
    }

    pub fn is_whole(&self) -> bool {
        self.bottom.is_one() && self.is_number()
    }

    /// The sign of a number, or of a function for large values of its last letter.
    pub fn is_negative(&self) -> bool {
        self.top.is_negative()
    }

    /// Of its longer part.
    pub fn bits(&self) -> u64 {
        self.top.bits().max(self.bottom.bits())
    }

    pub fn last_letter(&self) -> Option<Letter> {
        self.top.last_letter().max(self.bottom.last_letter())
    }

    pub fn mentions(&self, letter: Letter) -> bool {
        self.top.mentions(letter) || self.bottom.mentions(letter)
    }

    pub fn as_i64(&self) -> Option<i64> {
        match self {
            Ratio { top: Weight::Small(n), bottom: Weight::Small(1) } => Some(*n),
            _ => None,
        }
    }

    pub fn as_fraction(&self) -> Option<Fraction> {
        Some(Fraction::reduced(self.top.as_integer()?.into_owned(), self.bottom.as_integer()?.into_owned()))
    }

    /// `None` if it holds a letter.
    pub fn floor(&self) -> Option<Ratio> {
        Some(match (&self.top, &self.bottom) {
            (Weight::Small(top), Weight::Small(bottom)) => Ratio::whole(top.div_euclid(*bottom)),
            (top, bottom) => Weight::from(top.as_integer()?.div_floor(&*bottom.as_integer()?)).into(),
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
        Ratio { top: self.bottom.with_sign_of(&self.top), bottom: self.top.with_sign_of(&self.top) }
    }

    /// It is not zero if the exponent is negative.
    pub fn pow(&self, exponent: i64) -> Ratio {
        let power =
            Ratio { top: self.top.pow(exponent.unsigned_abs()), bottom: self.bottom.pow(exponent.unsigned_abs()) };
        if exponent < 0 { power.inverse() } else { power }
    }

    /// `None` unless it is the square of a fraction.
    pub fn square_root(&self) -> Option<Ratio> {
        let root = |part: &Weight| Some(Weight::from(part.as_integer()?.magnitude().sqrt()));
        Some(Ratio { top: root(&self.top)?, bottom: root(&self.bottom)? }).filter(|root| root.pow(2) == *self)
    }

    /// Its value where every letter is 0. There is no letter below the line.
    pub fn constant_term(&self) -> Ratio {
        let mut top = &self.top;
        while let Some(letter) = top.last_letter() {
            top = &top.coefficients(letter)[0];
        }
        Ratio::new(top, &self.bottom)
    }

    /// `None` unless it is linear in `letter`, with a number other than 0 for its slope.
    pub fn line_in(&self, letter: Letter) -> Option<Line> {
        let constant = self.substitute(letter, &Ratio::ZERO)?;
        let slope = (self - &constant) / Ratio::letter(letter);
        (slope.is_number() && !slope.is_zero()).then_some(Line { slope, constant })
    }

    /// The least common denominator, and each ratio's numerator over it.
    pub fn share_bottom<'a>(ratios: impl Iterator<Item = &'a Ratio> + Clone) -> (Vec<Weight>, Weight) {
        let bottom = ratios.clone().fold(Weight::ONE, |bottom, ratio| bottom.lcm(&ratio.bottom));
        (ratios.map(|ratio| &ratio.top * bottom.over(&ratio.bottom)).collect(), bottom)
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
    if a.bottom == b.bottom {
        return Ratio::new(&(&a.top + &b.top), &a.bottom);
    }
    // Only a factor that the denominators share can cancel.
    let shared = a.bottom.gcd(&b.bottom);
    let (a_rest, b_rest) = (a.bottom.over(&shared), b.bottom.over(&shared));
    let sum = Ratio::new(&(&a.top * &b_rest + &b.top * &a_rest), &shared);
    Ratio { top: sum.top, bottom: sum.bottom * a_rest * b_rest }
}

#[inline(never)]
fn long_product(a: &Ratio, b: &Ratio) -> Ratio {
    if *a == Ratio::ONE || *b == Ratio::ONE {
        return if *a == Ratio::ONE { b.clone() } else { a.clone() };
    }
    if a.bottom.is_one() && b.bottom.is_one() {
        return (&a.top * &b.top).into();
    }
    let (left, right) = (Ratio::new(&a.top, &b.bottom), Ratio::new(&b.top, &a.bottom));
    Ratio { top: left.top * right.top, bottom: left.bottom * right.bottom }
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
        Ratio { top: -&self.top, bottom: self.bottom.clone() }
    }
}

/// Numbers by size. Functions come after them, in an order that means nothing.
impl Ord for Ratio {
    fn cmp(&self, other: &Ratio) -> Ordering {
        if let (Some(a), Some(b)) = (self.as_i64(), other.as_i64()) {
            return a.cmp(&b);
        }
        if !(self.is_number() && other.is_number()) {
            return (!self.is_number(), &self.top, &self.bottom).cmp(&(!other.is_number(), &other.top, &other.bottom));
        }
        (&self.top * &other.bottom).as_integer().cmp(&(&other.top * &self.bottom).as_integer())
    }
}

impl PartialOrd for Ratio {
    fn partial_cmp(&self, other: &Ratio) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl From<Weight> for Ratio {
    fn from(top: Weight) -> Ratio {
        Ratio { top, bottom: Weight::ONE }
    }
}

impl From<u64> for Ratio {
    fn from(n: u64) -> Ratio {
        Weight::from(n).into()
    }
}

impl From<&Fraction> for Ratio {
    fn from(fraction: &Fraction) -> Ratio {
        Ratio { top: fraction.numerator().clone().into(), bottom: fraction.denominator().clone().into() }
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
    pub top: Weight,
    pub bottom: Weight,
}

impl Mass {
    pub const ZERO: Mass = Mass { top: Weight::ZERO, bottom: Weight::ONE };
    pub const ONE: Mass = Mass { top: Weight::ONE, bottom: Weight::ONE };

    pub fn times(&self, factor: &Ratio) -> Mass {
        // Cancelling against the small factor is cheap, and keeps telescoping products short.
        let (left, right) = (Ratio::new(&self.top, &factor.bottom), Ratio::new(&factor.top, &self.bottom));
        Mass { top: left.top * right.top, bottom: left.bottom * right.bottom }
    }

    pub fn is_number(&self) -> bool {
        self.top.last_letter().max(self.bottom.last_letter()).is_none()
    }

    pub fn add(&mut self, other: Mass) {
        if self.top.is_zero() {
            *self = other;
        } else if self.bottom == other.bottom {
            self.top += &other.top;
        } else if !other.top.is_zero() {
            let scale = Ratio::new(&other.bottom, &self.bottom);
            self.top = &self.top * &scale.top + other.top * scale.bottom;
            self.bottom = &self.bottom * scale.top;
        }
    }

    pub fn reduced(&self) -> Ratio {
        Ratio::new(&self.top, &self.bottom)
    }

    /// A common denominator, and each mass's numerator over it.
    pub fn share_bottom(masses: &[Mass]) -> (Vec<Weight>, Weight) {
        let bottom = masses.iter().rev().fold(Weight::ONE, |bottom, mass| bottom.lcm(&mass.bottom));
        (masses.iter().map(|mass| &mass.top * bottom.over(&mass.bottom)).collect(), bottom)
    }
}

impl From<Ratio> for Mass {
    fn from(Ratio { top, bottom }: Ratio) -> Mass {
        Mass { top, bottom }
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
