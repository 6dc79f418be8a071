//! Weights: polynomials with whole coefficients in any number of letters. A plain count is one with no letters, so
//! the same evaluator and solver give numbers and formulas.
//!
//! The form is canonical: a number that fits `i64` is `Small`; a polynomial has a nonzero leading coefficient, a
//! degree of at least one, and only earlier letters in its coefficients.

use std::borrow::Cow;
use std::ops::{Add, AddAssign, Mul, Neg, Sub};
use std::sync::Arc;

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};

use super::fraction::operator;
use super::gcd::gcd;

/// An unknown, by number. Whoever hands out letters keeps their names.
pub type Letter = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Weight {
    Small(i64),
    Big(Box<BigInt>),
    /// The last letter that occurs, and the coefficients of its powers, rising.
    Polynomial(Arc<(Letter, Vec<Weight>)>),
}

use Weight::{Big, Polynomial, Small};

impl Weight {
    pub const ZERO: Weight = Small(0);
    pub const ONE: Weight = Small(1);

    pub fn letter(letter: Letter) -> Weight {
        Weight::polynomial(letter, vec![Small(0), Small(1)])
    }

    fn polynomial(letter: Letter, mut coefficients: Vec<Weight>) -> Weight {
        while coefficients.pop_if(|top| top.is_zero()).is_some() {}
        match coefficients.len() {
            0 | 1 => coefficients.pop().unwrap_or(Weight::ZERO),
            _ => Polynomial(Arc::new((letter, coefficients))),
        }
    }

    pub fn is_zero(&self) -> bool {
        matches!(self, Small(0))
    }

    pub fn is_one(&self) -> bool {
        matches!(self, Small(1))
    }

    pub fn as_i64(&self) -> Option<i64> {
        if let Small(n) = self { Some(*n) } else { None }
    }

    pub fn as_integer(&self) -> Option<Cow<'_, BigInt>> {
        match self {
            Small(n) => Some(Cow::Owned((*n).into())),
            Big(n) => Some(Cow::Borrowed(n)),
            Polynomial(_) => None,
        }
    }

    fn integer(&self) -> Cow<'_, BigInt> {
        self.as_integer().expect("no letter is left")
    }

    pub fn last_letter(&self) -> Option<Letter> {
        if let Polynomial(polynomial) = self { Some(polynomial.0) } else { None }
    }

    /// The coefficients of the powers of `letter`, than which no later letter may occur.
    pub fn coefficients(&self, letter: Letter) -> &[Weight] {
        match self {
            Polynomial(polynomial) if polynomial.0 == letter => &polynomial.1,
            _ => std::slice::from_ref(self),
        }
    }

    /// The nonzero terms, each a coefficient and its letters with their powers, in rising order.
    pub fn terms(&self) -> Vec<(BigInt, Vec<(Letter, usize)>)> {
        let Polynomial(polynomial) = self else {
            return if self.is_zero() { vec![] } else { vec![(self.integer().into_owned(), vec![])] };
        };
        let mut all = Vec::new();
        for (power, coefficient) in polynomial.1.iter().enumerate() {
            for (number, mut letters) in coefficient.terms() {
                if power > 0 {
                    letters.push((polynomial.0, power));
                }
                all.push((number, letters));
            }
        }
        all
    }

    pub fn mentions(&self, letter: Letter) -> bool {
        matches!(self, Polynomial(p) if p.0 == letter || p.1.iter().any(|coefficient| coefficient.mentions(letter)))
    }

    /// The sign of a number, or of a polynomial's leading coefficient.
    pub fn is_negative(&self) -> bool {
        match self {
            Small(n) => *n < 0,
            Big(n) => n.is_negative(),
            Polynomial(polynomial) => polynomial.1.last().is_some_and(Weight::is_negative),
        }
    }

    /// The length of the largest coefficient.
    pub fn bits(&self) -> u64 {
        match self {
            Small(n) => (u64::BITS - n.unsigned_abs().leading_zeros()).into(),
            Big(n) => n.bits(),
            Polynomial(polynomial) => polynomial.1.iter().map(Weight::bits).max().unwrap_or(0),
        }
    }

    /// About how many bytes the `exponent`-th power takes.
    pub fn bytes_of_power(&self, exponent: u64) -> u128 {
        let exponent = u128::from(exponent);
        match self {
            Small(-1..=1) => 8,
            Polynomial(polynomial) => {
                let each = polynomial.1.iter().map(|c| c.bytes_of_power(exponent as u64)).max().unwrap_or(0);
                (exponent * polynomial.1.len() as u128).saturating_mul(each + exponent / 8)
            }
            _ => exponent * u128::from(self.bits()) / 8,
        }
    }

    pub fn pow(&self, exponent: u64) -> Weight {
        (0..u64::BITS - exponent.leading_zeros()).rev().fold(Weight::ONE, |power, bit| {
            let squared = &power * &power;
            if exponent >> bit & 1 == 1 { squared * self } else { squared }
        })
    }

    /// The quotient, if there is no remainder.
    pub fn divide(&self, divisor: &Weight) -> Option<Weight> {
        match (self, divisor) {
            (_, Small(0)) => None,
            (_, Small(1)) | (Small(0), _) => Some(self.clone()),
            (Small(a), Small(b)) if *b != -1 => (a % b == 0).then(|| Small(a / b)),
            _ => match self.last_letter().max(divisor.last_letter()) {
                None => {
                    let (quotient, rest) = self.integer().div_rem(&divisor.integer());
                    rest.is_zero().then(|| quotient.into())
                }
                Some(letter) => {
                    let (mut rest, divisor) = (self.coefficients(letter).to_vec(), divisor.coefficients(letter));
                    let (leading, lower) = divisor.split_last()?;
                    let mut quotient = vec![Weight::ZERO; (rest.len() + 1).checked_sub(divisor.len())?];
                    for (shift, digit) in quotient.iter_mut().enumerate().rev() {
                        *digit = rest.pop()?.divide(leading)?;
                        let minus = -&*digit;
                        for (rest, lower) in rest[shift..].iter_mut().zip(lower) {
                            rest.add_product(&minus, lower);
                        }
                    }
                    rest.iter().all(Weight::is_zero).then(|| Weight::polynomial(letter, quotient))
                }
            },
        }
    }

    /// Of two whole numbers, rounded down.
    pub fn whole_quotient(&self, divisor: &Weight) -> Weight {
        self.integer().div_floor(&divisor.integer()).into()
    }

    /// The quotient by a known divisor.
    pub fn over(&self, divisor: &Weight) -> Weight {
        self.divide(divisor).expect("the divisor is a factor")
    }

    /// The greatest common divisor, with a positive leading coefficient.
    pub fn gcd(&self, other: &Weight) -> Weight {
        match (self, other) {
            (Small(1), _) | (_, Small(1)) => Weight::ONE,
            (Small(a), Small(b)) => a.unsigned_abs().gcd(&b.unsigned_abs()).into(),
            (Small(0), n) | (n, Small(0)) => n.with_sign_of(n),
            _ if self == other => self.with_sign_of(self),
            (Polynomial(_), n @ (Small(_) | Big(_))) => self.content().gcd(n),
            (n @ (Small(_) | Big(_)), Polynomial(_)) => other.content().gcd(n),
            _ => match self.last_letter().max(other.last_letter()) {
                None => gcd(self.integer().magnitude(), other.integer().magnitude()).into(),
                Some(letter) => self.simple_gcd(other, letter).unwrap_or_else(|| self.polynomial_gcd(other, letter)),
            },
        }
    }

    pub fn lcm(&self, other: &Weight) -> Weight {
        self * other.over(&self.gcd(other))
    }

    /// Negated if `other` is negative.
    pub fn with_sign_of(&self, other: &Weight) -> Weight {
        if other.is_negative() { -self } else { self.clone() }
    }

    /// The gcd of the whole-number coefficients.
    pub fn content(&self) -> Weight {
        match self {
            Polynomial(polynomial) => polynomial.1.iter().fold(Weight::ZERO, |common, c| common.gcd(&c.content())),
            _ => self.with_sign_of(self),
        }
    }

    /// Where one of them is at most a line in `letter`, times a power of it. The general method takes twice as long or more
    /// with each further letter.
    fn simple_gcd(&self, other: &Weight, letter: Letter) -> Option<Weight> {
        let [a, b] = [self, other].map(|it| it.coefficients(letter));
        let [a_zeros, b_zeros] = [a, b].map(|it| it.iter().take_while(|coefficient| coefficient.is_zero()).count());
        let (short, long) =
            if a.len() - a_zeros <= b.len() - b_zeros { (&a[a_zeros..], other) } else { (&b[b_zeros..], self) };
        let content = (short.len() <= 2).then(|| short.iter().fold(Weight::ZERO, |common, it| common.gcd(it)))?;
        let line = Weight::polynomial(letter, short.to_vec()).over(&content);
        let common = long.coefficients(letter).iter().fold(content, |common, it| common.gcd(it));
        let shared =
            if short.len() == 2 && long.divide(&line).is_some() { line.with_sign_of(&line) } else { Weight::ONE };
        Some(common * shared * Weight::letter(letter).pow(a_zeros.min(b_zeros) as u64))
    }

    /// Char, Geddes and Gonnet's method: put a huge number for the letter, take that gcd, and read its digits as
    /// coefficients. A result that divides both is the true gcd, and a large enough number gives one.
    fn polynomial_gcd(&self, other: &Weight, letter: Letter) -> Weight {
        let (content, other_content) = (self.content(), other.content());
        let a = self.over(&content);
        let b = other.over(&other_content);
        let common = content.gcd(&other_content);
        let mut bits = a.bits().min(b.bits()) + 8;
        loop {
            let base = Weight::from((BigInt::from(1) << bits) + 1);
            let at_base = |p: &Weight| p.coefficients(letter).iter().rev().fold(Weight::ZERO, |sum, c| sum * &base + c);
            let (mut rest, mut digits) = (at_base(&a).gcd(&at_base(&b)), Vec::new());
            while !rest.is_zero() {
                let digit = rest.balanced_remainder(&base.integer());
                rest = (rest - &digit).over(&base);
                digits.push(digit);
            }
            let guess = Weight::polynomial(letter, digits);
            let guess = guess.over(&guess.content());
            if a.divide(&guess).is_some() && b.divide(&guess).is_some() {
                return guess.with_sign_of(&guess) * common;
            }
            bits += bits / 2;
        }
    }

    /// Each coefficient's remainder nearest to zero.
    pub fn balanced_remainder(&self, modulus: &BigInt) -> Weight {
        match self {
            Polynomial(p) => Weight::polynomial(p.0, p.1.iter().map(|c| c.balanced_remainder(modulus)).collect()),
            _ => {
                let half = modulus >> 1u8;
                ((&*self.integer() + &half).mod_floor(modulus) - half).into()
            }
        }
    }

    /// Adds `a * b` in place: the step that every fold and convolution repeats.
    pub fn add_product(&mut self, a: &Weight, b: &Weight) {
        match (a, b) {
            (Small(1), n) | (n, Small(1)) => *self += n,
            _ => *self += &(a * b),
        }
    }
}

impl AddAssign<&Weight> for Weight {
    #[inline]
    fn add_assign(&mut self, other: &Weight) {
        match (&mut *self, other) {
            (Small(a), Small(b)) if let Some(sum) = a.checked_add(*b) => *a = sum,
            (Big(a), Big(b)) if a.sign() == b.sign() => **a += &**b,
            _ => *self = &*self + other,
        }
    }
}

operator!(Weight, Add, add, |a, b| match (a, b) {
    (Small(a), Small(b)) if let Some(sum) = a.checked_add(*b) => Small(sum),
    _ => long_sum(a, b),
});

operator!(Weight, Sub, sub, |a, b| match (a, b) {
    (Big(a), Big(b)) => (&**a - &**b).into(),
    _ => a.add(-b),
});

operator!(Weight, Mul, mul, |a, b| match (a, b) {
    (Small(a), Small(b)) if let Some(product) = a.checked_mul(*b) => Small(product),
    _ => long_product(a, b),
});

#[inline(never)]
fn long_sum(a: &Weight, b: &Weight) -> Weight {
    match (a, b, a.last_letter().max(b.last_letter())) {
        (Small(0), n, _) | (n, Small(0), _) => n.clone(),
        (Small(small), Big(big), _) | (Big(big), Small(small), _) => (&**big + *small).into(),
        (_, _, None) => (&*a.integer() + &*b.integer()).into(),
        (_, _, Some(letter)) => {
            let (mut sum, other) = (a.coefficients(letter).to_vec(), b.coefficients(letter));
            sum.resize(sum.len().max(other.len()), Weight::ZERO);
            for (sum, other) in sum.iter_mut().zip(other) {
                *sum += other;
            }
            Weight::polynomial(letter, sum)
        }
    }
}

#[inline(never)]
fn long_product(a: &Weight, b: &Weight) -> Weight {
    match (a, b, a.last_letter().max(b.last_letter())) {
        (Small(a), Small(b), _) => BigInt::from(i128::from(*a) * i128::from(*b)).into(),
        (Small(0), _, _) | (_, Small(0), _) => Weight::ZERO,
        (Small(1), n, _) | (n, Small(1), _) => n.clone(),
        (Small(small), Big(big), _) | (Big(big), Small(small), _) => (&**big * *small).into(),
        (_, _, None) => (&*a.integer() * &*b.integer()).into(),
        (_, _, Some(letter)) => {
            let (a, b) = (a.coefficients(letter), b.coefficients(letter));
            let mut product = vec![Weight::ZERO; a.len() + b.len() - 1];
            for (shift, a) in a.iter().enumerate().filter(|(_, a)| !a.is_zero()) {
                for (sum, b) in product[shift..].iter_mut().zip(b) {
                    sum.add_product(a, b);
                }
            }
            Weight::polynomial(letter, product)
        }
    }
}

impl Neg for &Weight {
    type Output = Weight;
    fn neg(self) -> Weight {
        self * Small(-1)
    }
}

impl From<BigInt> for Weight {
    fn from(n: BigInt) -> Weight {
        n.to_i64().map_or_else(|| Big(Box::new(n)), Small)
    }
}

impl From<BigUint> for Weight {
    fn from(n: BigUint) -> Weight {
        BigInt::from(n).into()
    }
}

impl From<u64> for Weight {
    fn from(n: u64) -> Weight {
        n.try_into().map_or_else(|_| BigInt::from(n).into(), Small)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand_xoshiro::Xoshiro256PlusPlus;
    use rand_xoshiro::rand_core::{RngCore, SeedableRng};

    fn random(rng: &mut Xoshiro256PlusPlus, letters: usize) -> Weight {
        match letters.checked_sub(1) {
            None => Small(rng.next_u64() as i64 >> [0, 1, 40, 61, 62][rng.next_u32() as usize % 5]),
            Some(last) => Weight::polynomial(last, (0..=rng.next_u32() % 3).map(|_| random(rng, last)).collect()),
        }
    }

    #[test]
    fn weights_form_a_ring_with_greatest_common_divisors() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
        for round in 0..600 {
            let [a, b, c] = [(); 3].map(|()| random(&mut rng, round % 3));
            assert_eq!((&a + &b) * &c, &a * &c + &c * &b);
            assert_eq!(&a + &b - &b, a);
            if !a.is_zero() && !c.is_zero() {
                assert_eq!((&a * &c).over(&c), a);
                assert_eq!((&a * &c).gcd(&((&a * &b + Weight::ONE) * &c)), c.with_sign_of(&c));
            }
        }
    }

    #[test]
    fn a_remainder_is_noticed() {
        let x = Weight::letter(0);
        assert_eq!((x.pow(2) + Weight::ONE).divide(&(&x + Weight::ONE)), None);
        assert_eq!(Small(3).divide(&x), None);
        assert_eq!(Small(i64::MIN).divide(&Small(-1)), Some((1u64 << 63).into()));
    }

    #[test]
    fn the_size_of_a_power_is_forecast_within_a_factor_of_two() {
        for base in [2, 3, 100, i64::MAX].map(Small) {
            let (forecast, bytes) = (base.bytes_of_power(800), u128::from(base.pow(800).bits()) / 8);
            assert!((bytes..=2 * bytes).contains(&forecast), "{base:?}: {forecast} for {bytes}");
        }
    }
}
