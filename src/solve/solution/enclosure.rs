//! Answers that are known to lie between bounds.

use std::fmt;
use std::ops::Range;

use super::Outcome;
use crate::exact::{Fraction, Interval, Ratio};

/// The ends have so many more places than were asked for, so that rounding them outwards adds next to nothing.
const SPARE_PLACES: u32 = 2;
/// A fraction with no greater denominator is worth working out.
const LONG_DENOMINATOR: i64 = 100_000_000;

/// A number that need not be a fraction, between two that are proven. It prints as `low..high`.
///
/// ```
/// use oddsmith::{Context, Outcome, Program, Solution};
/// let answers = Program::parse("sqrt(2)")?.answer(&Context::new())?;
/// let Solution::Value(Outcome::Between(root)) = answers[0].solution() else { panic!() };
/// assert_eq!(root.to_string(), "1.41421356237309..1.41421356237310");
/// assert!(root.low() * root.low() < 2.into() && root.high() * root.high() > 2.into());
/// assert_eq!(root.decimal(5), "1.41421");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Enclosure {
    low: Fraction,
    high: Fraction,
    places: u32,
    /// Whether it stands for a long fraction that has not been worked out.
    is_fraction: bool,
}

impl Enclosure {
    /// Of an interval that was wanted to so many decimal places.
    pub(crate) fn of(interval: &Interval, places: u32) -> Enclosure {
        let places = places + SPARE_PLACES;
        let Interval { low, high } = interval.rounded(&Ratio::whole(10).pow(places.into()));
        let [low, high] = [low, high].map(|end| end.as_fraction().expect("an end is a number"));
        Enclosure { low, high, places, is_fraction: false }
    }

    /// Takes it for a long fraction, if all the numbers in it have the same digits to so many places, three or more of them
    /// significant at either end of the scale, and none is a short fraction.
    pub(crate) fn stand_for_fraction(&mut self, places: u32) -> bool {
        let (scale, interval) = (
            Ratio::whole(10).pow(i64::from(places) + 1),
            Interval { low: (&self.low).into(), high: (&self.high).into() },
        );
        let around = interval.rounded(&scale);
        let is_inside = around.width() == scale.inverse() && around.low < interval.low && interval.high < around.high;
        let least = Ratio::whole(LONG_DENOMINATOR).inverse();
        self.is_fraction = is_inside
            && interval.low > least
            && Ratio::ONE - &interval.high > least
            && Ratio::from(interval.simplest().denominator().clone()) > least.inverse();
        self.is_fraction
    }

    /// A number that is shown as the fraction would be, if it stands for one.
    #[cfg(feature = "report")]
    pub(crate) fn like_fraction(&self) -> Option<&Fraction> {
        self.is_fraction.then_some(&self.low)
    }

    /// The number is this or more.
    pub fn low(&self) -> &Fraction {
        &self.low
    }

    /// The number is this or less.
    pub fn high(&self) -> &Fraction {
        &self.high
    }

    /// Both ends as decimals, which write them exactly.
    pub fn ends(&self) -> [String; 2] {
        [&self.low, &self.high].map(|end| end.decimal(self.places))
    }

    /// The number, rounded to about so many places: as many as are proven.
    pub fn decimal(&self, places: u32) -> String {
        self.low.decimal(self.proven_places(places, 0))
    }

    #[cfg(feature = "report")]
    pub(crate) fn plus(&self, other: &Enclosure) -> Enclosure {
        Enclosure {
            low: &self.low + &other.low,
            high: &self.high + &other.high,
            places: self.places.max(other.places),
            is_fraction: false,
        }
    }

    /// The places to which both ends round alike, as near to those `wanted` as can be, but no fewer than `least`. One more
    /// settles a number that lies half-way.
    pub(crate) fn proven_places(&self, wanted: u32, least: u32) -> u32 {
        let wanted = wanted.min(self.places - SPARE_PLACES).max(least);
        let mut places = [wanted, wanted + 1].into_iter().chain((least..wanted).rev());
        places.find(|&places| self.low.decimal(places) == self.high.decimal(places)).unwrap_or(least)
    }
}

impl fmt::Display for Enclosure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.ends().join(".."))
    }
}

/// Outcomes whose chances are enclosed, in the order of a [`Distribution`](crate::Distribution)'s. Any others together have
/// no more chance than the bounds of a row lie apart.
///
/// ```
/// use oddsmith::{Context, Program, Solution};
/// let answers = Program::parse("largest_set(2d10!)")?.answer(&Context::new())?;
/// let Solution::EnclosedDistribution(table) = answers[0].solution() else { panic!() };
/// assert_eq!(table.outcomes()[0].to_string(), "1");
/// assert_eq!(table.chance_between(0..1).decimal(6), "0.864000");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct EnclosedDistribution {
    outcomes: Vec<Outcome>,
    /// The least chance of the rows before each row, and last of them all.
    before: Vec<Ratio>,
    places: u32,
}

impl EnclosedDistribution {
    /// From rows that are in order, each with the least chance that it has.
    pub(crate) fn new(rows: Vec<(Outcome, Ratio)>, places: u32) -> EnclosedDistribution {
        let (mut outcomes, mut before) = (Vec::new(), vec![Ratio::ZERO]);
        for (outcome, chance) in rows {
            outcomes.push(outcome);
            before.push(&before[before.len() - 1] + chance);
        }
        EnclosedDistribution { outcomes, before, places }
    }

    /// The headings of the rows.
    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    /// The chance of these rows together.
    pub fn chance_between(&self, rows: Range<usize>) -> Enclosure {
        let (count, end) = (self.outcomes.len(), rows.end.min(self.outcomes.len()));
        let low = &self.before[end] - &self.before[rows.start.min(end)];
        Enclosure::of(&Interval { high: &low + Ratio::ONE - &self.before[count], low }, self.places)
    }
}
