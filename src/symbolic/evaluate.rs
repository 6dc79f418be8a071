//! The value of a formula, given numbers for its symbols.

use super::alphabet::{Alphabet, Meaning, RootSum, Sequence, Terms};
use super::piecewise::Choice;
use super::root_sums::over_roots;
use crate::exact::counting::{binomial, factorial};
use crate::exact::{Letter, Mass, Ratio, Weight, fitting};
use crate::support::context::Context;
use crate::support::error::{Error, ErrorKind, Result};
use crate::support::hint::Remedy;

fn divides_by_zero() -> Error {
    Error::no_answer("the formula divides by zero there")
}

impl Alphabet {
    /// `ratio` with these numbers for its symbols. Symbols without one stay, unless a whole number is needed.
    pub fn evaluate(&self, ratio: &Ratio, values: &[(Letter, Ratio)], context: &Context) -> Result<Ratio> {
        // Kept apart, since a 0 above the line would hide one below it.
        let mut parts = [ratio.numerator(), ratio.denominator()].map(|part| Ratio::from(part.clone()));
        for letter in ratio.letters() {
            let value = self.value_of(letter, values, context)?;
            for part in &mut parts {
                let terms = part.numerator().terms();
                let degree = terms.iter().flat_map(|term| &term.1).map(|power| power.1).max().unwrap_or(0) as u64;
                context.reserve(
                    value.numerator().bytes_of_power(degree) + value.denominator().bytes_of_power(degree),
                    "this value",
                )?;
                *part = part.substitute(letter, &value).ok_or_else(divides_by_zero)?;
            }
        }
        let [numerator, denominator] = parts;
        if denominator.is_zero() { Err(divides_by_zero()) } else { Ok(numerator / denominator) }
    }

    /// As [`evaluate`](Alphabet::evaluate), but `None` where the formula has no value.
    pub fn value_if_any(&self, ratio: &Ratio, values: &[(Letter, Ratio)], context: &Context) -> Result<Option<Ratio>> {
        match self.evaluate(ratio, values, context) {
            Err(error) if matches!(error.kind(), ErrorKind::BadInput | ErrorKind::NoAnswer | ErrorKind::NotExact) => {
                Ok(None)
            }
            value => value.map(Some),
        }
    }

    fn value_of(&self, letter: Letter, values: &[(Letter, Ratio)], context: &Context) -> Result<Ratio> {
        let whole = |ratio: &Ratio| {
            let value = self.evaluate(ratio, values, context)?;
            match value.as_i64() {
                Some(n) if n.unsigned_abs() < 1 << 40 => Ok(n),
                _ if value.is_whole() => Err(Error::limit("the formula's value there is too large to write down")),
                _ => Err(Error::bad_input("the formula holds for whole numbers only")),
            }
        };
        let natural = |ratio: &Ratio| {
            u64::try_from(whole(ratio)?).map_err(|_| Error::bad_input("the formula does not hold for so small a value"))
        };
        let each = |terms: &Terms| {
            let at =
                |index| self.evaluate(&terms.term, &[&[(terms.index, Ratio::whole(index))], values].concat(), context);
            // SymPy takes terms that run backwards to be taken away, so only an empty run is left to mean nothing.
            natural(&(&terms.last - &terms.first + Ratio::ONE))?;
            (whole(&terms.first)?..=whole(&terms.last)?).map(at).collect::<Result<Vec<Ratio>>>()
        };
        context.check()?;
        Ok(match &self.meanings[letter] {
            Meaning::Symbol { .. } => {
                values.iter().find(|value| value.0 == letter).map_or(Ratio::letter(letter), |v| v.1.clone())
            }
            Meaning::Unknown(_) | Meaning::Function(..) | Meaning::SquareRoot(_) => Ratio::letter(letter),
            Meaning::Remainder(number, divisor) => {
                Ratio::whole(whole(number)?).modulo(divisor).expect("they are numbers")
            }
            Meaning::RootSum(RootSum { polynomial, factor, exponent }) => {
                let all = |list: &[Ratio]| {
                    list.iter().map(|it| self.evaluate(it, values, context)).collect::<Result<Vec<_>>>()
                };
                let (polynomial, exponent) = (all(polynomial)?, whole(exponent)?);
                let bits = polynomial.iter().map(|it| it.numerator().bits() + it.denominator().bits()).sum::<u64>();
                // Its products are reduced, which takes far longer than one power does.
                fitting(u128::from(bits) * u128::from(exponent.unsigned_abs()) * 8)?;
                if polynomial[0].is_zero() && exponent < 0 {
                    return Err(divides_by_zero());
                }
                over_roots(&polynomial, &all(factor)?, exponent)
            }
            Meaning::Sequence(Sequence { index, rule, start, first }) => {
                let (mut terms, place) = (first.clone(), natural(&(index - Ratio::whole(*start)))? as usize);
                while terms.len() <= place {
                    let n = [(index.last_letter().expect("it is a symbol"), Ratio::whole(start + terms.len() as i64))];
                    let earlier = [Ratio::ONE].into_iter().chain(terms.iter().rev().cloned());
                    let next = rule.iter().zip(earlier).map(|(by, term)| Ok(self.evaluate(by, &n, context)? * term));
                    terms.push(next.sum::<Result<Ratio>>()?);
                    context.reserve(
                        u128::from(terms[terms.len() - 1].numerator().bits()) * terms.len() as u128 / 8,
                        "this value",
                    )?;
                }
                terms.swap_remove(place)
            }
            Meaning::Power(base, exponent) => {
                let (base, exponent) = (self.evaluate(base, values, context)?, whole(exponent)?);
                let bytes = |part: &Weight| part.bytes_of_power(exponent.unsigned_abs());
                fitting(8 * bytes(base.numerator()).max(bytes(base.denominator())))?;
                if base.is_zero() && exponent < 0 {
                    return Err(divides_by_zero());
                }
                base.pow(exponent)
            }
            Meaning::Exp(exponent) => match self.evaluate(exponent, values, context)? {
                zero if zero.is_zero() => Ratio::ONE,
                _ => {
                    let error = Error::new(ErrorKind::NotExact, "the formula's value there is no fraction");
                    return Err(error.with_help(Remedy::Values.advise("for bounds on it, ask the question with {}")));
                }
            },
            Meaning::Factorial(n) => Weight::from(factorial(natural(n)?.into())?).into(),
            Meaning::Binomial(_, k) if whole(k)? == 0 => Ratio::ONE,
            Meaning::Binomial(n, k) => Weight::from(binomial(natural(n)?.into(), natural(k)?.into())?).into(),
            Meaning::Harmonic(n, order) => {
                let (mut sum, n) = (Mass::ZERO, natural(n)?);
                fitting(u128::from(n) * u128::from(*order))?;
                for j in 1..=n {
                    context.check()?;
                    sum.add(Ratio::from(j).pow(-i64::from(*order)).into());
                }
                sum.reduced()
            }
            Meaning::Sum(terms) => each(terms)?.into_iter().sum(),
            Meaning::Product(terms) => each(terms)?.into_iter().product(),
            Meaning::Choice(Choice { condition, then, otherwise }) => {
                let subject = self.evaluate(&condition.subject, values, context)?;
                // A symbol that stays is taken to miss any single value.
                if !subject.is_number() && condition.side.is_ne() {
                    return Err(Error::bad_input("the formula holds for whole numbers only"));
                }
                self.evaluate(if condition.admits(&subject) { then } else { otherwise }, values, context)?
            }
        })
    }
}
