//! What a cell holds.

use std::fmt;

use super::Spread;
use crate::{Enclosure, Estimate, Exact, Formula, Fraction, Outcome, Polynomial};

/// What a cell holds.
#[derive(Clone)]
#[non_exhaustive]
pub enum Value {
    /// The chance of yes.
    Chance(Fraction),
    /// Any other number.
    Number(Fraction),
    /// A chance or a number that depends on symbols.
    Formula(Formula),
    /// Outcomes with their chances.
    Distribution(Box<Spread>),
    /// A generating polynomial, or a grid's chance in p.
    Polynomial(Polynomial),
    /// A decimal that is not exact, cut to the digits that are proven.
    Approximate(String),
    /// A label or a tuple that is certain, or was rolled.
    Text(String),
    /// A chance out of exact reach: the cell has only its estimate.
    Unknown,
    /// Likewise any other number.
    UnknownNumber,
    /// A chance of yes between proven bounds.
    EnclosedChance(Enclosure),
    /// Any other number between proven bounds.
    EnclosedNumber(Enclosure),
}

impl Value {
    /// `number` says what a fraction is: `Value::Chance` or `Value::Number`.
    pub(crate) fn exact(exact: Exact, number: fn(Fraction) -> Value) -> Value {
        match exact {
            Exact::Fraction(fraction) => number(fraction),
            Exact::Formula(formula) => Value::Formula(formula),
        }
    }

    /// A value that is certain, or that was rolled.
    pub(crate) fn of(outcome: &Outcome) -> Value {
        match outcome {
            Outcome::Number(number) => Value::Number(number.clone()),
            Outcome::Formula(formula) => Value::Formula(formula.clone()),
            Outcome::Between(enclosure) => Value::EnclosedNumber(enclosure.clone()),
            other => Value::Text(other.to_string()),
        }
    }

    pub(crate) fn is_unknown(&self) -> bool {
        matches!(self, Value::Unknown | Value::UnknownNumber)
    }

    pub(crate) fn fraction(&self) -> Option<&Fraction> {
        match self {
            Value::Chance(fraction) | Value::Number(fraction) => Some(fraction),
            _ => None,
        }
    }

    pub(crate) fn enclosure(&self) -> Option<&Enclosure> {
        if let Value::EnclosedChance(enclosure) | Value::EnclosedNumber(enclosure) = self {
            Some(enclosure)
        } else {
            None
        }
    }

    /// Whether its figure is not that of a fraction.
    pub(crate) fn is_approximate(&self) -> bool {
        self.enclosure().is_some_and(|it| it.like_fraction().is_none())
    }

    /// Whether it is known only between bounds, or its rows are.
    pub(crate) fn is_enclosed(&self) -> bool {
        self.enclosure().is_some() || matches!(self, Value::Distribution(spread) if spread.enclosed.is_some())
    }

    /// Whether it is a number that is no chance.
    pub(crate) fn is_plain_number(&self) -> bool {
        matches!(self, Value::Number(_) | Value::UnknownNumber | Value::EnclosedNumber(_))
    }

    /// The value as a float, to draw.
    pub(crate) fn to_f64(&self) -> Option<f64> {
        match self {
            Value::Approximate(text) => text.parse().ok(),
            _ => self.fraction().or(self.enclosure().map(Enclosure::low)).map(Fraction::to_f64),
        }
    }

    /// Whether the value lies in the interval of `estimate`, if it is a number.
    pub fn agrees_with(&self, estimate: &Estimate) -> Option<bool> {
        self.reach().map(|(low, high)| low <= estimate.high && estimate.low <= high)
    }

    /// The least and the greatest number that it may stand for.
    pub(crate) fn reach(&self) -> Option<(f64, f64)> {
        // An approximate decimal stands for everything that rounds to it.
        let slack = match self {
            Value::Approximate(text) => {
                format!("0.5e-{}", text.split_once('.').map_or(0, |(_, places)| places.len())).parse().ok()?
            }
            _ => self.enclosure().map_or(0.0, |it| (it.high() - it.low()).to_f64()),
        };
        self.to_f64().map(|value| (value - slack, value + slack))
    }

    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Value::Chance(_) => "chance",
            Value::Number(_) => "number",
            Value::Formula(_) | Value::Polynomial(_) => "formula",
            Value::Distribution(_) => "distribution",
            Value::Approximate(_) | Value::EnclosedChance(_) | Value::EnclosedNumber(_) => "approximate",
            Value::Text(_) => "text",
            Value::Unknown | Value::UnknownNumber => "estimate",
        }
    }
}

/// The value in full; or, if it does not go on one line or is not known, its kind.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Chance(fraction) | Value::Number(fraction) => fraction.fmt(f),
            Value::Formula(formula) => formula.fmt(f),
            Value::Polynomial(polynomial) => polynomial.fmt(f),
            Value::EnclosedChance(enclosure) | Value::EnclosedNumber(enclosure) => enclosure.fmt(f),
            Value::Approximate(text) | Value::Text(text) => text.fmt(f),
            Value::Distribution(_) | Value::Unknown | Value::UnknownNumber => self.kind().fmt(f),
        }
    }
}
