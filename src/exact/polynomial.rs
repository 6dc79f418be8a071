//! Polynomials in one letter with rational coefficients, as they are handed to users.

use std::fmt;

use num_bigint::BigInt;
use num_traits::{One, Signed};

use super::Fraction;
use super::gcd::{Denominator, gcd};

/// A polynomial with rational coefficients. Powers may be negative, as when a total of dice may be.
///
/// It prints in rising powers, in ASCII that SymPy reads.
///
/// ```
/// use oddsmith::{Fraction, Polynomial};
/// let square = Polynomial::new("p", [1, -2, 1].map(Fraction::from).into_iter().zip(0..));
/// assert_eq!(square.to_string(), "1 - 2*p + p^2");
/// assert_eq!(square.latex(), "1 - 2 p + p^{2}");
/// assert_eq!(square.at(&Fraction::new(1, 3)), Some(Fraction::new(4, 9)));
/// assert_eq!((square.letter(), square.terms().count()), ("p", 3));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Polynomial {
    letter: String,
    /// Nonzero coefficients with their powers, rising.
    terms: Vec<(Fraction, i64)>,
}

impl Polynomial {
    /// The sum of these terms, each a coefficient and a power of `letter`.
    pub fn new(letter: &str, terms: impl IntoIterator<Item = (Fraction, i64)>) -> Polynomial {
        let mut terms: Vec<_> = terms.into_iter().collect();
        terms.sort_by_key(|term| term.1);
        terms.dedup_by(|next, kept| {
            let alike = next.1 == kept.1;
            if alike {
                kept.0 = &kept.0 + &next.0;
            }
            alike
        });
        terms.retain(|term| !term.0.is_zero());
        Polynomial { letter: letter.into(), terms }
    }

    /// The letter that it is written in.
    pub fn letter(&self) -> &str {
        &self.letter
    }

    /// The nonzero coefficients with their powers, rising.
    pub fn terms(&self) -> impl Iterator<Item = (&Fraction, i64)> {
        self.terms.iter().map(|(coefficient, power)| (coefficient, *power))
    }

    /// Its value at `x`. `None` where a negative power meets zero.
    pub fn at(&self, x: &Fraction) -> Option<Fraction> {
        let power = |base: &BigInt, exponent: u64| num_traits::Pow::pow(base, exponent);
        let shared = self.terms().fold(BigInt::one(), |shared, (coefficient, _)| {
            let common = gcd(shared.magnitude(), coefficient.denominator().magnitude());
            shared * coefficient.denominator() / BigInt::from(common)
        });
        // Horner's rule in whole numbers, so that there is one reduction in all.
        let mut numerator = BigInt::ZERO;
        let mut denominator = BigInt::one();
        let mut above = self.terms.last().map_or(0, |term| term.1);
        for (coefficient, exponent) in self.terms.iter().rev() {
            let gap = above.abs_diff(*exponent);
            denominator *= power(x.denominator(), gap);
            numerator = numerator * power(x.numerator(), gap)
                + coefficient.numerator() * (&shared / coefficient.denominator()) * &denominator;
            above = *exponent;
        }
        let rest = Fraction::over(&numerator, &Denominator::new((denominator * shared).into_parts().1));
        let lowest =
            Fraction::reduced(power(x.numerator(), above.unsigned_abs()), power(x.denominator(), above.unsigned_abs()));
        match above {
            0 => Some(rest),
            1.. => Some(rest * lowest),
            _ => (!x.is_zero()).then(|| rest / lowest),
        }
    }

    /// The polynomial in LaTeX's math mode.
    pub fn latex(&self) -> String {
        self.write(|numerator, denominator, power| {
            let number = if denominator.is_one() {
                numerator.to_string()
            } else {
                format!("\\frac{{{numerator}}}{{{denominator}}}")
            };
            let letter = if power == 1 { self.letter.clone() } else { format!("{}^{{{power}}}", self.letter) };
            match power {
                0 => number,
                _ if number == "1" => letter,
                _ => format!("{number} {letter}"),
            }
        })
    }

    /// Joins the terms by their signs. `term` writes one from its unsigned numerator, denominator and power.
    fn write(&self, term: impl Fn(BigInt, &BigInt, i64) -> String) -> String {
        let mut text = String::new();
        for (coefficient, power) in self.terms() {
            text += match (text.is_empty(), coefficient.is_negative()) {
                (true, false) => "",
                (true, true) => "-",
                (false, false) => " + ",
                (false, true) => " - ",
            };
            text += &term(coefficient.numerator().abs(), coefficient.denominator(), power);
        }
        if text.is_empty() { "0".into() } else { text }
    }
}

impl fmt::Display for Polynomial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.write(|numerator, denominator, power| {
            let letter = match power {
                1 => self.letter.clone(),
                0.. => format!("{}^{power}", self.letter),
                _ => format!("{}^({power})", self.letter),
            };
            let above = match power {
                0 => numerator.to_string(),
                _ if numerator.is_one() => letter,
                _ => format!("{numerator}*{letter}"),
            };
            if denominator.is_one() { above } else { format!("{above}/{denominator}") }
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn negative_powers_and_like_terms() {
        let terms = [(1, 4, 3), (-3, 2, -2), (1, 4, 3), (0, 1, 1)].map(|(a, b, power)| (Fraction::new(a, b), power));
        let polynomial = Polynomial::new("x", terms);
        assert_eq!(polynomial.to_string(), "-3*x^(-2)/2 + x^3/2");
        assert_eq!(polynomial.at(&Fraction::new(-2, 3)), Some(Fraction::new(-27, 8) + Fraction::new(-4, 27)));
        assert_eq!(polynomial.at(&Fraction::from(0)), None);
        assert_eq!(Polynomial::new("x", []).at(&Fraction::from(0)), Some(Fraction::from(0)));
    }
}
