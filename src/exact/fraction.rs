//! Fractions, always in lowest terms with a positive denominator.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::iter::Sum;
use std::ops::{Add, Div, Mul, Neg, Sub};
use std::str::FromStr;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::decimal::push_digits;
use super::gcd::{Denominator, gcd};
use crate::support::error::{Error, Result};

/// An exact rational number of any size.
///
/// It parses from `3`, `-2/5`, `0.4` and `40%`, and prints in lowest terms. Dividing by zero panics, as with integers.
///
/// ```
/// use oddsmith::Fraction;
/// let chance: Fraction = "40%".parse()?;
/// assert_eq!(chance, Fraction::new(2, 5));
/// assert_eq!((&chance * &chance + Fraction::from(1)).to_string(), "29/25");
/// assert_eq!((chance.numerator().to_string(), chance.denominator().to_string()), ("2".into(), "5".into()));
/// assert_eq!(chance.to_f64(), 0.4);
/// # Ok::<(), oddsmith::Error>(())
/// ```
// A wrapper, because `BigRational` reduces with a slow gcd, and hashes and compares by recursion that can
// overflow the stack.
#[derive(Clone, Default)]
pub struct Fraction(BigRational);

impl Fraction {
    /// `numerator / denominator`, reduced.
    ///
    /// # Panics
    /// If the denominator is zero.
    pub fn new(numerator: impl Into<BigInt>, denominator: impl Into<BigInt>) -> Fraction {
        let (numerator, denominator) = (numerator.into(), denominator.into());
        assert!(!denominator.is_zero(), "a fraction's denominator is zero");
        let common = BigInt::from_biguint(denominator.sign(), gcd(numerator.magnitude(), denominator.magnitude()));
        Fraction::reduced(numerator / &common, denominator / common)
    }

    /// From parts that are already in lowest terms.
    pub(crate) fn reduced(numerator: BigInt, denominator: BigInt) -> Fraction {
        Fraction(BigRational::new_raw(numerator, denominator))
    }

    /// Quicker than `new` for many fractions over one denominator, or a huge one with small prime factors.
    pub(crate) fn over(numerator: &BigInt, denominator: &Denominator) -> Fraction {
        let (numerator, denominator) = denominator.reduce(numerator);
        Fraction::reduced(numerator, denominator.into())
    }

    /// The numerator, which carries the sign.
    pub fn numerator(&self) -> &BigInt {
        self.0.numer()
    }

    /// The denominator, at least 1.
    pub fn denominator(&self) -> &BigInt {
        self.0.denom()
    }

    /// Whether this is a whole number.
    pub fn is_integer(&self) -> bool {
        self.0.is_integer()
    }

    /// The nearest float, for plotting and other work that need not be exact.
    pub fn to_f64(&self) -> f64 {
        self.0.to_f64().unwrap_or(f64::NAN)
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.0.is_zero()
    }

    pub(crate) fn is_negative(&self) -> bool {
        self.0.is_negative()
    }
}

impl FromStr for Fraction {
    type Err = Error;

    fn from_str(text: &str) -> Result<Fraction> {
        let text = text.trim();
        let (body, scale) = text.strip_suffix('%').map_or((text, 1), |body| (body, 100));
        let (numerator, denominator) = body.split_once('/').unwrap_or((body, "1"));
        match (parse_decimal(numerator.trim()), parse_decimal(denominator.trim())) {
            (Some(_), Some(denominator)) if denominator.is_zero() => {
                Err(Error::bad_input(format!("`{text}` divides by zero")))
            }
            (Some(numerator), Some(denominator)) => Ok(numerator / (denominator * Fraction::from(scale))),
            _ => Err(Error::bad_input(format!("`{text}` is not a number")).with_help(if text.contains(',') {
                "a comma could mark decimals or separate two numbers: write 0.4 for four tenths"
            } else {
                "write it like 3, 0.4, 2/5 or 40%"
            })),
        }
    }
}

fn parse_decimal(text: &str) -> Option<Fraction> {
    if let Some((number, exponent)) = text.split_once(['e', 'E']).filter(|parts| !parts.0.is_empty()) {
        let exponent: i16 = exponent.parse().ok()?;
        let scale = Fraction::new(BigInt::from(10).pow(exponent.unsigned_abs().into()), 1);
        return parse_decimal(number).map(|number| if exponent < 0 { number / scale } else { number * scale });
    }
    let unsigned = text.strip_prefix(['-', '−', '+']).unwrap_or(text);
    let (whole, places) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let all = [whole, places].concat();
    if !all.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let size = Fraction::new(all.parse::<BigInt>().ok()?, BigInt::from(10).pow(places.len().try_into().ok()?));
    Some(if text.starts_with(['-', '−']) { -size } else { size })
}

impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Vec::with_capacity((self.numerator().bits() + self.denominator().bits()) as usize / 3 + 3);
        push_digits(self.numerator().magnitude(), &mut text);
        if !self.is_integer() {
            text.push(b'/');
            push_digits(self.denominator().magnitude(), &mut text);
        }
        f.pad_integral(!self.is_negative(), "", str::from_utf8(&text).expect("digits are ASCII"))
    }
}

impl fmt::Debug for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl PartialEq for Fraction {
    fn eq(&self, other: &Fraction) -> bool {
        self.numerator() == other.numerator() && self.denominator() == other.denominator()
    }
}

impl Eq for Fraction {}

impl Hash for Fraction {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.numerator(), self.denominator()).hash(state);
    }
}

impl Ord for Fraction {
    fn cmp(&self, other: &Fraction) -> Ordering {
        if self.denominator() == other.denominator() {
            return self.numerator().cmp(other.numerator());
        }
        (self.numerator() * other.denominator()).cmp(&(other.numerator() * self.denominator()))
    }
}

impl PartialOrd for Fraction {
    fn partial_cmp(&self, other: &Fraction) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

macro_rules! from_integers {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Fraction {
            fn from(n: $integer) -> Fraction {
                Fraction::reduced(n.into(), BigInt::one())
            }
        }
    )*};
}
from_integers!(i32, u32, i64, u64, usize, BigInt, num_bigint::BigUint);

impl From<Fraction> for BigRational {
    fn from(fraction: Fraction) -> BigRational {
        fraction.0
    }
}

/// Implements an operator for every mix of owned and borrowed operands, from its body on two borrowed ones.
macro_rules! operator {
    ($type:ty, $trait:ident, $method:ident, |$a:ident, $b:ident| $body:expr) => {
        impl $trait<&$type> for &$type {
            type Output = $type;
            #[inline]
            fn $method(self, other: &$type) -> $type {
                let ($a, $b) = (self, other);
                $body
            }
        }
        impl $trait<$type> for &$type {
            type Output = $type;
            #[inline]
            fn $method(self, other: $type) -> $type {
                self.$method(&other)
            }
        }
        impl $trait<&$type> for $type {
            type Output = $type;
            #[inline]
            fn $method(self, other: &$type) -> $type {
                (&self).$method(other)
            }
        }
        impl $trait<$type> for $type {
            type Output = $type;
            #[inline]
            fn $method(self, other: $type) -> $type {
                (&self).$method(&other)
            }
        }
    };
}
pub(crate) use operator;

operator!(Fraction, Add, add, |a, b| {
    if a.denominator() == b.denominator() {
        return Fraction::new(a.numerator() + b.numerator(), a.denominator().clone());
    }
    Fraction::new(a.numerator() * b.denominator() + b.numerator() * a.denominator(), a.denominator() * b.denominator())
});
operator!(Fraction, Sub, sub, |a, b| a.add(-b.clone()));
operator!(Fraction, Mul, mul, |a, b| Fraction::new(a.numerator() * b.numerator(), a.denominator() * b.denominator()));
operator!(Fraction, Div, div, |a, b| Fraction::new(a.numerator() * b.denominator(), a.denominator() * b.numerator()));

impl Neg for Fraction {
    type Output = Fraction;
    fn neg(self) -> Fraction {
        Fraction(-self.0)
    }
}

impl Sum for Fraction {
    fn sum<I: Iterator<Item = Fraction>>(terms: I) -> Fraction {
        terms.fold(Fraction::default(), |sum, term| sum + term)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_people_type() {
        for (text, value) in [
            ("3", "3"),
            (" -0.25 ", "-1/4"),
            (".5", "1/2"),
            ("6/-4", "-3/2"),
            ("12.5 %", "1/8"),
            ("2.5e-3", "1/400"),
            ("1E2", "100"),
        ] {
            assert_eq!(text.parse::<Fraction>().unwrap().to_string(), value);
        }
        for text in ["", ".", "1e", "e6", "1e99999", "1_0", "--1", "1/0", "1/2/3", "0,4", "%"] {
            assert!(text.parse::<Fraction>().is_err(), "{text}");
        }
    }

    #[test]
    fn arithmetic_and_order_agree_with_num_rational() {
        let values: Vec<Fraction> = (-4..5).flat_map(|n| [1, -2, 3, 6].map(|d| Fraction::new(n, d))).collect();
        for a in &values {
            for b in values.iter().filter(|b| !b.is_zero()) {
                let ours = [a + b, a - b, a * b, a / b].map(|value| value.to_string());
                assert_eq!(ours, [&a.0 + &b.0, &a.0 - &b.0, &a.0 * &b.0, &a.0 / &b.0].map(|value| value.to_string()));
                assert_eq!((a.cmp(b), a == b), (a.0.cmp(&b.0), a.0 == b.0));
            }
        }
    }

    #[test]
    fn fractions_add_up() {
        assert_eq!([2, 3, 6].map(|parts| Fraction::new(1, parts)).into_iter().sum::<Fraction>(), Fraction::from(1));
    }
}
