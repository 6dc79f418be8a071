//! Numbers that are known only to lie between two fractions.

use std::ops::{Add, Mul, Neg, Sub};

use num_bigint::BigInt;

use super::fraction::operator;
use super::{Ratio, Weight};

/// Both ends are numbers, and belong to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Interval {
    pub low: Ratio,
    pub high: Ratio,
}

impl From<Ratio> for Interval {
    fn from(number: Ratio) -> Interval {
        Interval { low: number.clone(), high: number }
    }
}

impl Interval {
    pub fn width(&self) -> Ratio {
        &self.high - &self.low
    }

    pub fn middle(&self) -> Ratio {
        (&self.low + &self.high) / Ratio::whole(2)
    }

    pub fn as_point(&self) -> Option<&Ratio> {
        (self.low == self.high).then_some(&self.low)
    }

    /// No number in it is further from 0.
    pub fn size(&self) -> Ratio {
        self.low.abs().max(self.high.abs())
    }

    pub fn abs(&self) -> Interval {
        Interval { low: self.low.clone().max(-&self.high).max(Ratio::ZERO), high: self.size() }
    }

    /// `None` if it holds 0.
    pub fn inverse(&self) -> Option<Interval> {
        (!self.abs().low.is_zero()).then(|| Interval { low: self.high.inverse(), high: self.low.inverse() })
    }

    /// The exponent is not negative.
    pub fn pow(&self, exponent: i64) -> Interval {
        let base = if exponent % 2 == 0 { self.abs() } else { self.clone() };
        Interval { low: base.low.pow(exponent), high: base.high.pow(exponent) }
    }

    /// Of its part that is not negative, to so many binary places.
    pub fn square_root(&self, bits: u64) -> Interval {
        let unit = Ratio::power_of_two(bits).inverse();
        let below = |number: &Ratio| {
            let scaled = (number.clone().max(Ratio::ZERO) / unit.pow(2)).floor().expect("an end is a number");
            Ratio::from(Weight::from(scaled.numerator().as_integer().expect("an end is a number").sqrt())) * &unit
        };
        Interval { low: below(&self.low), high: below(&self.high) + &unit }
    }

    /// Widened to multiples of `1 / scale`.
    pub fn rounded(&self, scale: &Ratio) -> Interval {
        Interval { low: self.low.rounded_down(scale), high: -&(-&self.high).rounded_down(scale) }
    }

    /// The fraction in it with the least denominator. Neither end is negative.
    pub fn simplest(&self) -> Ratio {
        let (mut rest, mut wholes) = (self.clone(), Vec::new());
        let last = loop {
            let floor = rest.low.floor().expect("an end is a number");
            if floor == rest.low {
                break floor;
            } else if &floor + Ratio::ONE <= rest.high {
                break floor + Ratio::ONE;
            }
            rest = Interval { low: (rest.high - &floor).inverse(), high: (rest.low - &floor).inverse() };
            wholes.push(floor);
        };
        wholes.into_iter().rev().fold(last, |tail, whole| whole + tail.inverse())
    }
}

impl Ratio {
    pub fn power_of_two(exponent: u64) -> Ratio {
        Weight::from(BigInt::from(1) << exponent).into()
    }

    /// To a multiple of `1 / scale`. It is a number.
    pub fn rounded_down(&self, scale: &Ratio) -> Ratio {
        (self * scale).floor().expect("only numbers are rounded") / scale
    }
}

impl Neg for &Interval {
    type Output = Interval;

    fn neg(self) -> Interval {
        Interval { low: -&self.high, high: -&self.low }
    }
}

operator!(Interval, Add, add, |a, b| Interval { low: &a.low + &b.low, high: &a.high + &b.high });
operator!(Interval, Sub, sub, |a, b| a.add(-b));
operator!(Interval, Mul, mul, |a, b| {
    let mut products = [&a.low * &b.low, &a.low * &b.high, &a.high * &b.low, &a.high * &b.high];
    products.sort();
    let [low, _, _, high] = products;
    Interval { low, high }
});
