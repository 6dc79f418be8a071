//! Formulas in one real letter and powers of e: their values between bounds, their slopes and their zeros.

use super::{Alphabet, Meaning};
use crate::exact::zeros::{derivative, zeros};
use crate::exact::{Interval, Letter, Ratio, Weight};
use crate::support::context::Context;
use crate::support::error::{Error, Result};

/// A search for zeros is given up after so many parts of the range.
const MOST_PARTS: usize = 3000;
/// e is raised to nothing higher.
const MOST_EXPONENT: i64 = 20_000;

pub struct Curves<'a> {
    pub alphabet: &'a Alphabet,
    pub letter: Letter,
    pub range: Interval,
    /// Zeros are found to so many binary places.
    pub bits: u64,
    pub context: &'a Context,
}

impl Curves<'_> {
    /// Whether it is such a formula.
    pub fn has(&self, formula: &Ratio) -> bool {
        self.powers_in(formula).into_iter().all(|power| self.exponent(power).is_some_and(|it| self.has(it)))
    }

    fn powers_in(&self, formula: &Ratio) -> Vec<Letter> {
        formula.letters().into_iter().filter(|&letter| letter != self.letter).collect()
    }

    fn exponent(&self, power: Letter) -> Option<&Ratio> {
        if let Meaning::Exp(exponent) = &self.alphabet.meanings[power] { Some(exponent) } else { None }
    }

    pub fn slope(&self, formula: &Ratio) -> Ratio {
        let [top, bottom] = [formula.numerator(), formula.denominator()];
        let of = |polynomial: &Weight| {
            let along = |letter: Letter| Ratio::from(derivative(polynomial, letter));
            let through = |power| Some(along(power) * Ratio::letter(power) * self.slope(self.exponent(power)?));
            along(self.letter) + self.powers_in(formula).into_iter().filter_map(through).sum::<Ratio>()
        };
        let below = Ratio::from(bottom.clone());
        (of(top) * &below - of(bottom) * Ratio::from(top.clone())) / below.pow(2)
    }

    /// `None` if the formula may divide by zero there.
    pub fn value(&self, formula: &Ratio, place: &Interval) -> Option<Interval> {
        Some(self.polynomial(formula.numerator(), place)? * self.polynomial(formula.denominator(), place)?.inverse()?)
    }

    fn polynomial(&self, polynomial: &Weight, place: &Interval) -> Option<Interval> {
        let Some(letter) = polynomial.last_letter() else { return Some(Ratio::from(polynomial.clone()).into()) };
        let (value, scale) = match self.exponent(letter) {
            Some(exponent) => {
                let exponent = self.value(exponent, place).filter(|it| it.size() < Ratio::whole(MOST_EXPONENT))?;
                (exponent.exp(2 * self.bits), None)
            }
            None => {
                let scale = Ratio::power_of_two(2 * place.width().denominator().bits().max(self.bits));
                (place.clone(), place.as_point().is_none().then_some(scale))
            }
        };
        polynomial.coefficients(letter).iter().rev().try_fold(Interval::from(Ratio::ZERO), |sum, coefficient| {
            let sum = sum * &value + self.polynomial(coefficient, place)?;
            Some(scale.as_ref().map_or(sum.clone(), |scale| sum.rounded(scale)))
        })
    }

    /// The different zeros in the range, rising. The polynomial is not 0.
    pub fn zeros(&self, polynomial: &Weight) -> Result<Vec<Interval>> {
        let terms = polynomial.by_powers_of(&self.powers_in(&polynomial.clone().into()));
        let plain = terms.values().fold(Weight::ZERO, |common, term| common.gcd(term));
        let mut found = zeros(&plain, self.letter, &self.range, self.bits, self.context)?;
        // A lone power of e is never 0.
        if terms.len() > 1 {
            found.extend(self.crossings(&polynomial.over(&plain).into())?);
            found.sort_by(|a, b| a.low.cmp(&b.low));
            found.dedup();
        }
        Ok(found)
    }

    /// The range is halved until each part has no zero, or else a slope with one sign and so at most one.
    fn crossings(&self, formula: &Ratio) -> Result<Vec<Interval>> {
        let cannot_tell = || {
            Error::bad_input("the zeros of this formula cannot be told apart in this range")
                .with_help("narrow the range")
        };
        let sign = |place: &Ratio| {
            let value = self.value(formula, &place.clone().into()).ok_or_else(cannot_tell)?;
            let signs = [value.low, value.high].map(|end| end.cmp(&Ratio::ZERO));
            if signs[0] == signs[1] { Ok(signs[0]) } else { Err(cannot_tell()) }
        };
        let misses_zero =
            |formula: &Ratio, part: &Interval| self.value(formula, part).is_some_and(|it| it.inverse().is_some());
        let (slope, mut open, mut found) = (self.slope(formula), vec![self.range.clone()], Vec::new());
        for _ in 0..MOST_PARTS {
            self.context.check()?;
            let Some(mut part) = open.pop() else { return Ok(found) };
            if misses_zero(formula, &part) {
                continue;
            } else if !misses_zero(&slope, &part) {
                open.push(Interval { low: part.middle(), high: part.high.clone() });
                open.push(Interval { high: part.middle(), ..part });
                continue;
            }
            let (first, last) = (sign(&part.low)?, sign(&part.high)?);
            if first.is_eq() || last.is_eq() {
                found.push(if first.is_eq() { part.low } else { part.high }.into());
            } else if first != last {
                while part.width() >= Ratio::power_of_two(self.bits).inverse() {
                    let middle = part.middle();
                    match sign(&middle)? {
                        here if here.is_eq() => part = middle.into(),
                        here if here == first => part.low = middle,
                        _ => part.high = middle,
                    }
                }
                found.push(part);
            }
        }
        Err(cannot_tell())
    }
}
