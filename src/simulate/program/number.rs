//! Exact numbers that stay off the heap while they are small.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{Pow, ToPrimitive};

use crate::exact::Fraction;
use crate::support::error::{Error, Result};
use crate::syntax::tree::Operator;

const MOST_BITS: u64 = 1 << 19;

/// Always in the first of these forms that can hold it, so that equal numbers look alike.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Number {
    Whole(i64),
    Small(i32, u32),
    Big(Arc<Fraction>),
}

use Number::{Big, Small, Whole};

fn too_large() -> Error {
    Error::limit(format!("a simulated number has more than {MOST_BITS} bits"))
}

impl Number {
    pub const ZERO: Number = Whole(0);
    pub const ONE: Number = Whole(1);

    fn ratio(numerator: i128, denominator: i128) -> Number {
        if let (Ok(numerator), Ok(denominator @ 1..)) = (i64::try_from(numerator), i64::try_from(denominator)) {
            let common = numerator.unsigned_abs().gcd(&denominator.unsigned_abs()) as i64;
            if denominator == common {
                return Whole(numerator / common);
            } else if let (Ok(numerator), Ok(denominator)) =
                ((numerator / common).try_into(), (denominator / common).try_into())
            {
                return Small(numerator, denominator);
            }
        }
        (&Fraction::new(numerator, denominator)).into()
    }

    fn parts(&self) -> Option<(i128, i128)> {
        match *self {
            Whole(number) => Some((number.into(), 1)),
            Small(numerator, denominator) => Some((numerator.into(), denominator.into())),
            Big(_) => None,
        }
    }

    pub fn from_f64(value: f64) -> Option<Number> {
        let (numerator, denominator) = BigRational::from_float(value)?.into_raw();
        Some((&Fraction::new(numerator, denominator)).into())
    }

    pub fn to_f64(&self) -> f64 {
        match self {
            Whole(number) => *number as f64,
            Small(numerator, denominator) => f64::from(*numerator) / f64::from(*denominator),
            Big(fraction) => fraction.to_f64(),
        }
    }

    pub fn fraction(&self) -> Fraction {
        match self {
            Whole(number) => (*number).into(),
            Small(numerator, denominator) => Fraction::new(*numerator, *denominator),
            Big(fraction) => (**fraction).clone(),
        }
    }

    pub fn is_whole(&self) -> bool {
        match self {
            Big(fraction) => fraction.is_integer(),
            _ => matches!(self, Whole(_)),
        }
    }

    /// Whether it is odd, if it is whole.
    pub fn is_odd(&self) -> Option<bool> {
        match self {
            Whole(number) => Some(number.is_odd()),
            Big(fraction) if fraction.is_integer() => Some(fraction.numerator().is_odd()),
            _ => None,
        }
    }

    /// Its length on the heap.
    pub fn bits(&self) -> u64 {
        if let Big(fraction) = self { fraction.numerator().bits() + fraction.denominator().bits() } else { 0 }
    }

    pub fn floor(&self) -> Number {
        match self {
            Whole(_) => self.clone(),
            Small(numerator, denominator) => Whole(i64::from(*numerator).div_euclid((*denominator).into())),
            Big(fraction) => (&Fraction::from(fraction.numerator().div_floor(fraction.denominator()))).into(),
        }
    }

    pub fn negated(&self) -> Number {
        Number::ZERO.minus(self)
    }

    #[inline]
    pub fn plus(&self, other: &Number) -> Number {
        match (self, other) {
            (Whole(a), Whole(b)) if let Some(sum) = a.checked_add(*b) => Whole(sum),
            _ => self.combine(other, |(a, b), (c, d)| (a * d + c * b, b * d), |a, b| a + b),
        }
    }

    #[inline]
    pub fn minus(&self, other: &Number) -> Number {
        match (self, other) {
            (Whole(a), Whole(b)) if let Some(difference) = a.checked_sub(*b) => Whole(difference),
            _ => self.combine(other, |(a, b), (c, d)| (a * d - c * b, b * d), |a, b| a - b),
        }
    }

    #[inline]
    pub fn times(&self, other: &Number) -> Number {
        match (self, other) {
            (Whole(a), Whole(b)) if let Some(product) = a.checked_mul(*b) => Whole(product),
            _ => self.combine(other, |(a, b), (c, d)| (a * c, b * d), |a, b| a * b),
        }
    }

    pub fn over(&self, other: &Number) -> Result<Number> {
        if *other == Number::ZERO {
            return Err(Error::bad_input("this divides by zero"));
        }
        Ok(self.combine(other, |(a, b), (c, d)| (a * d * c.signum(), b * c.abs()), |a, b| a / b))
    }

    #[inline(never)]
    fn combine(
        &self,
        other: &Number,
        small: impl Fn((i128, i128), (i128, i128)) -> (i128, i128),
        big: impl Fn(Fraction, Fraction) -> Fraction,
    ) -> Number {
        match self.parts().zip(other.parts()).map(|(left, right)| small(left, right)) {
            Some((numerator, denominator)) => Number::ratio(numerator, denominator),
            None => (&big(self.fraction(), other.fraction())).into(),
        }
    }

    /// One that is no fraction is rounded down, to 128 binary places or more.
    pub fn square_root(&self) -> Result<Number> {
        if *self < Number::ZERO {
            return Err(Error::bad_input(format!("this takes the square root of {self}, which is negative")));
        }
        let number = self.fraction();
        let root = ((number.numerator() * number.denominator()) << 256u32).sqrt();
        Ok((&Fraction::new(root, number.denominator() << 128u32)).into())
    }

    fn power(&self, exponent: &Number) -> Result<Number> {
        let Some(odd) = exponent.is_odd() else {
            return Err(Error::bad_input(format!("the exponent {exponent} is not a whole number")));
        };
        if *exponent < Number::ZERO {
            return Number::ONE.over(self)?.power(&exponent.negated());
        }
        match (self, exponent) {
            (_, Whole(0)) => Ok(Number::ONE),
            (Whole(-1..=1), _) => Ok(if odd { self.clone() } else { self.times(self) }),
            (Whole(base), &Whole(times @ ..64)) if let Some(power) = base.checked_pow(times as u32) => Ok(Whole(power)),
            (_, &Whole(times)) => {
                let base = self.fraction();
                let (numerator, denominator, times) = (base.numerator(), base.denominator(), times as u64);
                if (numerator.bits() + denominator.bits() - 2).saturating_mul(times) > MOST_BITS {
                    return Err(too_large());
                }
                let [numerator, denominator]: [BigInt; 2] = [numerator, denominator].map(|part| Pow::pow(part, times));
                Ok((&Fraction::reduced(numerator, denominator)).into())
            }
            _ => Err(too_large()),
        }
    }

    #[inline]
    pub fn apply(&self, operator: Operator, other: &Number) -> Result<Number> {
        let result = match (operator, self, other) {
            (Operator::Add, ..) => self.plus(other),
            (Operator::Subtract, ..) => self.minus(other),
            (Operator::Multiply, ..) => self.times(other),
            (Operator::Divide, ..) => self.over(other)?,
            (Operator::FloorDivide, Whole(a), Whole(b @ 1..)) => Whole(a.div_euclid(*b)),
            (Operator::FloorDivide, ..) => self.over(other)?.floor(),
            (Operator::Modulo, Whole(a), Whole(b @ 1..)) => Whole(a.rem_euclid(*b)),
            (Operator::Modulo, ..) => self.minus(&other.times(&self.over(other)?.floor())),
            (Operator::Power, ..) => self.power(other)?,
        };
        if result.bits() > MOST_BITS { Err(too_large()) } else { Ok(result) }
    }
}

impl From<&Fraction> for Number {
    #[inline]
    fn from(fraction: &Fraction) -> Number {
        let (numerator, denominator) = (fraction.numerator().to_i64(), fraction.denominator().to_u32());
        match (numerator, denominator) {
            (Some(numerator), Some(1)) => Whole(numerator),
            (Some(numerator), Some(denominator)) if let Ok(numerator) = numerator.try_into() => {
                Small(numerator, denominator)
            }
            _ => Big(Arc::new(fraction.clone())),
        }
    }
}

impl From<u64> for Number {
    #[inline]
    fn from(count: u64) -> Number {
        count.try_into().map_or_else(|_| Big(Arc::new(count.into())), Whole)
    }
}

impl Ord for Number {
    #[inline]
    fn cmp(&self, other: &Number) -> Ordering {
        #[inline(never)]
        fn of_fractions(left: &Number, right: &Number) -> Ordering {
            match left.parts().zip(right.parts()) {
                Some(((a, b), (c, d))) => (a * d).cmp(&(c * b)),
                None => left.fraction().cmp(&right.fraction()),
            }
        }
        if let (Whole(a), Whole(b)) = (self, other) { a.cmp(b) } else { of_fractions(self, other) }
    }
}

impl PartialOrd for Number {
    #[inline]
    fn partial_cmp(&self, other: &Number) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.bits() > 200 { f.write_str("a huge number") } else { self.fraction().fmt(f) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_agrees_with_big_rationals() {
        let tops = [0, 1, -1, 6, -7, i32::MIN.into(), 1 << 31, i64::MAX.into(), i64::MIN.into(), 1i128 << 63];
        let bottoms = [1, 3, i128::from(u32::MAX), 1 << 32];
        let values = tops
            .map(|numerator| bottoms.map(|denominator| BigRational::new(numerator.into(), denominator.into())))
            .concat();
        let number = |value: &BigRational| Number::from(&Fraction::new(value.numer().clone(), value.denom().clone()));
        for a in &values {
            for b in values.iter().filter(|b| number(b) != Number::ZERO) {
                use Operator::*;
                let ours = [Add, Subtract, Multiply, Divide, FloorDivide, Modulo];
                let ours = ours.map(|operator| number(a).apply(operator, &number(b)).unwrap());
                let theirs = [a + b, a - b, a * b, a / b, (a / b).floor(), a - b * (a / b).floor()];
                assert_eq!(ours, theirs.each_ref().map(number), "{a} and {b}");
                assert_eq!(number(a).cmp(&number(b)), a.cmp(b));
            }
            for exponent in (-3..4).filter(|&exponent| exponent >= 0 || number(a) != Number::ZERO) {
                assert_eq!(number(a).power(&Whole(exponent.into())).unwrap(), number(&Pow::pow(a, exponent)));
            }
        }
    }
}
