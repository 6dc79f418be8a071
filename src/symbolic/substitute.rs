//! Puts values in the place of symbols, also inside powers, factorials and the like.

use super::alphabet::{Alphabet, Meaning, RootSum, Terms};
use super::products::Natural;
use crate::exact::counting::{binomial, factorial};
use crate::exact::{Letter, Ratio, Weight};

/// Sums and products of up to so many terms are written out.
pub const FEW_TERMS: i64 = 64;
/// Powers and factorials of numbers up to this are worked out at once. Larger ones wait for a budget.
const SMALL: i64 = 4096;

impl Alphabet {
    /// With `value` in the place of `symbol` everywhere. `None` if it has no value there.
    pub fn substitute(&mut self, ratio: &Ratio, symbol: Letter, value: &Ratio) -> Option<Ratio> {
        let mut values = vec![(symbol, value.clone())];
        for letter in ratio.letters() {
            if letter != symbol && self.depends_on(&Ratio::letter(letter), symbol) {
                values.push((letter, self.with_value(self.meanings[letter].clone(), symbol, value)?));
            }
        }
        ratio.with(&values)
    }

    fn with_value(&mut self, mut meaning: Meaning, symbol: Letter, value: &Ratio) -> Option<Ratio> {
        if let Meaning::Choice(choice) = &meaning {
            let subject = self.substitute(&choice.condition.subject, symbol, value)?;
            if subject.is_number() {
                let taken = if choice.condition.admits(&subject) { &choice.then } else { &choice.otherwise };
                return self.substitute(taken, symbol, value);
            }
        }
        for part in meaning.parts_mut() {
            *part = self.substitute(part, symbol, value)?;
        }
        self.simplest(meaning)
    }

    /// As a letter, unless it comes to something simpler. `None` if it has no value.
    pub fn simplest(&mut self, meaning: Meaning) -> Option<Ratio> {
        let small = |number: &Ratio| number.as_i64().filter(|number| number.abs() <= SMALL);
        let few = |number: &Ratio| number.as_i64().filter(|&number| number <= FEW_TERMS);
        let length = |terms: &Terms| few(&(&terms.last - &terms.first + Ratio::ONE));
        Some(match &meaning {
            Meaning::Power(base, exponent) if !exponent.is_number() => self.power(base, exponent),
            Meaning::Power(base, exponent) if let Some(times) = small(exponent) => {
                (times >= 0 || !base.is_zero()).then(|| base.pow(times))?
            }
            Meaning::Exp(exponent) => self.exp(exponent),
            Meaning::Factorial(n) if let Some(n) = small(n) => Weight::from(factorial(n.try_into().ok()?).ok()?).into(),
            Meaning::Binomial(n, k) if let Some(k) = few(k).or_else(|| few(&(n - k))) => {
                let falling = (0..k).map(|taken| (n - Ratio::whole(taken)) / Ratio::whole(taken + 1));
                if k < 0 { Ratio::ZERO } else { falling.product() }
            }
            Meaning::Binomial(n, k) if let (Some(n @ 0..), Some(k)) = (small(n), small(k)) => {
                Weight::from(binomial(n as u128, k as u128).ok()?).into()
            }
            Meaning::Harmonic(n, order) if let Some(n) = few(n) => {
                (n >= 0).then(|| (1..=n).map(|j| Ratio::whole(j).pow(-i64::from(*order))).sum())?
            }
            Meaning::Sum(terms) if let Some(length) = length(terms) => self.each_term(terms, length)?.into_iter().sum(),
            Meaning::Product(terms) if let Some(length) = length(terms) => {
                self.each_term(terms, length)?.into_iter().product()
            }
            Meaning::Remainder(number, divisor) if number.is_number() => number.modulo(divisor)?,
            Meaning::RootSum(RootSum { polynomial, factor, exponent }) if !polynomial[0].is_zero() => {
                self.root_sum(polynomial, factor, exponent)
            }
            _ => self.atom(meaning),
        })
    }

    /// With no number added inside a factorial or a harmonic number, wherever what is left is `natural`.
    pub fn without_shifts(&mut self, ratio: &Ratio, natural: Natural) -> Ratio {
        let mut values = Vec::new();
        for letter in ratio.letters() {
            let meaning = self.meanings[letter].clone();
            let (Meaning::Factorial(n) | Meaning::Harmonic(n, _)) = &meaning else { continue };
            let Some(shift) = n.denominator().is_one().then(|| n.constant_term().as_i64()).flatten() else { continue };
            let bare = n - Ratio::whole(shift);
            if shift.abs() > FEW_TERMS || !natural(&bare) || !natural(n) {
                continue;
            }
            let between = (shift.min(0) + 1..=shift.max(0)).map(|step| &bare + Ratio::whole(step));
            let value = match meaning {
                Meaning::Harmonic(_, order) => {
                    let more: Ratio = between.map(|it| it.pow(-i64::from(order))).sum();
                    more * Ratio::whole(shift.signum()) + self.atom(Meaning::Harmonic(bare, order))
                }
                _ => between.product::<Ratio>().pow(shift.signum()) * self.atom(Meaning::Factorial(bare)),
            };
            values.push((letter, value));
        }
        ratio.with(&values).unwrap_or_else(|| ratio.clone())
    }

    fn each_term(&mut self, terms: &Terms, length: i64) -> Option<Vec<Ratio>> {
        let term = |step| self.substitute(&terms.term, terms.index, &(&terms.first + Ratio::from(step)));
        (0..u64::try_from(length).ok()?).map(term).collect()
    }
}
