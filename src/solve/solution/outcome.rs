//! What a roll can come to.

use std::fmt;
use std::sync::Arc;

use super::Enclosure;
use crate::dice::Face;
use crate::exact::Fraction;
use crate::symbolic::{Alphabet, Exact, Formula};

/// A value, or the heading of a row of a distribution.
///
/// ```
/// use oddsmith::{Fraction, Outcome};
/// let pair = Outcome::Tuple(vec![Outcome::Label("hit".into()), Outcome::Number(Fraction::from(7))]);
/// assert_eq!(pair.to_string(), "(hit, 7)");
/// assert_eq!(Outcome::AtLeast(Fraction::from(70)).to_string(), ">=70");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// This number or any below it: the first row of a distribution that has no lowest value.
    AtMost(Fraction),
    /// A number.
    Number(Fraction),
    /// This number or any above it: the last row of a distribution that has no highest value.
    AtLeast(Fraction),
    /// A value that depends on a symbol.
    Formula(Formula),
    /// Yes or no.
    Truth(bool),
    /// A label.
    Label(String),
    /// Several values together: a tuple, a list, or a table as its pairs.
    Tuple(Vec<Outcome>),
    /// A number that need not be a fraction.
    Between(Enclosure),
    /// Any real number from the first up to the second, which is left out: a row in the table of a uniform number.
    Stretch(Fraction, Fraction),
}

impl Outcome {
    pub(crate) fn of(face: &Face, alphabet: &Arc<Alphabet>) -> Outcome {
        match face {
            Face::Number(number) => match Exact::new(number.clone(), alphabet) {
                Exact::Fraction(fraction) => Outcome::Number(fraction),
                Exact::Formula(formula) => Outcome::Formula(formula),
            },
            Face::Truth(truth) => Outcome::Truth(*truth),
            Face::Label(label) => Outcome::Label(label.to_string()),
            Face::Tuple(parts) => Outcome::Tuple(parts.iter().map(|part| Outcome::of(part, alphabet)).collect()),
            Face::List(members) | Face::Table(members) => Outcome::of(&Face::Tuple(members[..].into()), alphabet),
        }
    }

    /// With yes and no as 1 and 0, and with 0 for a tuple of zeros, since that is the total of no tuples.
    pub(crate) fn plain(&self) -> Outcome {
        let zero = Outcome::Number(0.into());
        match self {
            Outcome::Tuple(parts) if parts.iter().all(|part| part.plain() == zero) => zero,
            Outcome::Truth(truth) => Outcome::Number(u32::from(*truth).into()),
            Outcome::Tuple(parts) => Outcome::Tuple(parts.iter().map(Outcome::plain).collect()),
            other => other.clone(),
        }
    }

    /// Whether `value` falls in the row that this heads.
    pub(crate) fn holds(&self, value: &Outcome) -> bool {
        match (self, value) {
            (Outcome::AtLeast(least), Outcome::Number(number)) => number >= least,
            (Outcome::AtMost(most), Outcome::Number(number)) => number <= most,
            (Outcome::Stretch(start, end), Outcome::Number(number)) => (start..end).contains(&number),
            _ => self == value,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Outcome::AtMost(number) => f.pad(&format!("<={number}")),
            Outcome::Number(number) => number.fmt(f),
            Outcome::AtLeast(number) => f.pad(&format!(">={number}")),
            Outcome::Stretch(start, end) => {
                // The ends are decimals, whose denominators have at least as many bits as they have places.
                let places = start.denominator().bits().max(end.denominator().bits()) as u32;
                let [start, end] =
                    [start, end].map(|it| it.decimal(places).trim_end_matches('0').trim_end_matches('.').to_string());
                f.pad(&format!("{start} to {end}"))
            }
            Outcome::Formula(formula) => formula.fmt(f),
            Outcome::Between(enclosure) => enclosure.fmt(f),
            Outcome::Truth(truth) => truth.fmt(f),
            Outcome::Label(label) => f.pad(label),
            Outcome::Tuple(parts) => {
                f.pad(&format!("({})", parts.iter().map(Outcome::to_string).collect::<Vec<_>>().join(", ")))
            }
        }
    }
}
