//! A distribution beside its simulation.

use std::ops::Range;

use super::Value;
use crate::{Distribution, EnclosedDistribution, Estimate, Fraction, Outcome, Simulation};

/// Which chance stands beside each outcome of a distribution.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum View {
    /// That of the outcome alone.
    #[default]
    Exactly,
    /// That of the outcome or a greater one.
    AtLeast,
    /// That of the outcome or a lesser one.
    AtMost,
}

impl View {
    /// The rows, out of `count`, that add up to the chance shown beside `rows`.
    pub(crate) fn rows(self, rows: Range<usize>, count: usize) -> Range<usize> {
        match self {
            View::Exactly => rows,
            View::AtLeast => rows.start..count,
            View::AtMost => 0..rows.end,
        }
    }

    pub(crate) fn heading(self) -> &'static str {
        match self {
            View::Exactly => "chance",
            View::AtLeast => "at least",
            View::AtMost => "at most",
        }
    }

    /// For programs.
    pub(crate) fn name(self) -> &'static str {
        match self {
            View::Exactly => "exactly",
            View::AtLeast => "at_least",
            View::AtMost => "at_most",
        }
    }
}

/// A distribution: exact, simulated, or both.
#[derive(Clone, Default)]
pub struct Spread {
    /// `None` where only bounds or trials are known.
    pub exact: Option<Distribution>,
    /// In the place of an exact one.
    pub enclosed: Option<EnclosedDistribution>,
    /// With the number of trials that fell before each row, and in all of them.
    simulated: Option<(Simulation, Vec<u64>)>,
}

impl Spread {
    pub(crate) fn new(exact: Distribution) -> Spread {
        Spread { exact: Some(exact), ..Spread::default() }
    }

    pub(crate) fn between_bounds(enclosed: EnclosedDistribution) -> Spread {
        Spread { enclosed: Some(enclosed), ..Spread::default() }
    }

    fn calculated_outcomes(&self) -> Option<&[Outcome]> {
        self.exact.as_ref().map(Distribution::outcomes).or(self.enclosed.as_ref().map(EnclosedDistribution::outcomes))
    }

    /// Sorts the trials into the rows. Returns how many fell in none.
    pub(crate) fn attach(&mut self, simulation: Simulation) -> u64 {
        let running = |rows: &[Outcome]| {
            let mut sums = vec![0];
            for row in rows {
                sums.push(sums[sums.len() - 1] + simulation.hits(row));
            }
            sums
        };
        let all = running(simulation.outcomes());
        let placed = self.calculated_outcomes().map_or(all.clone(), running);
        let strays = all[all.len() - 1].saturating_sub(placed[placed.len() - 1]);
        self.simulated = Some((simulation, placed));
        strays
    }

    /// The outcome of each row.
    pub fn outcomes(&self) -> &[Outcome] {
        let simulated = || self.simulated.as_ref().map(|(simulation, _)| simulation.outcomes());
        self.calculated_outcomes().or_else(simulated).unwrap_or_default()
    }

    pub(crate) fn is_of_numbers(&self) -> bool {
        self.outcomes().iter().all(|outcome| position(outcome).is_some())
    }

    /// The chance of all these rows together, and its estimate.
    pub(crate) fn chance(&self, rows: Range<usize>) -> (Value, Option<Estimate>) {
        let estimate = self.simulated.as_ref().map(|(trials, hits)| trials.chance(hits[rows.end] - hits[rows.start]));
        let enclosed = self.enclosed.as_ref().map(|table| Value::EnclosedChance(table.chance_between(rows.clone())));
        let exact = self.exact.as_ref().map(|exact| Value::exact(exact.chance_between(rows), Value::Chance));
        (exact.or(enclosed).unwrap_or(Value::Unknown), estimate)
    }

    pub(crate) fn mean(&self) -> Option<Value> {
        match &self.exact {
            Some(exact) => exact.mean().map(|mean| Value::exact(mean, Value::Number)),
            None => (self.simulated.is_some() && self.is_of_numbers()).then_some(Value::UnknownNumber),
        }
    }

    pub(crate) fn variance(&self) -> Option<Value> {
        Some(Value::exact(self.exact.as_ref()?.variance()?, Value::Number))
    }

    pub(crate) fn median(&self) -> Option<String> {
        self.exact.as_ref()?.median().map(ToString::to_string)
    }

    /// The chance that `view` shows beside one row.
    pub fn viewed(&self, row: usize, view: View) -> (Value, Option<Estimate>) {
        self.chance(view.rows(row..row + 1, self.outcomes().len()))
    }
}

/// The number that an outcome stands at; for the last row of an endless table, where that row begins.
pub fn position(outcome: &Outcome) -> Option<&Fraction> {
    match outcome {
        Outcome::AtMost(number) | Outcome::Number(number) | Outcome::AtLeast(number) => Some(number),
        _ => None,
    }
}
