//! A table of outcomes and their chances.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::Outcome;
use super::listed::Listed;
use crate::chain::Tail;
use crate::exact::{Polynomial, Ratio, Weight};
use crate::symbolic::{Alphabet, Exact};

/// Reducing fewer rows than this is quicker than waking other threads.
const ROWS_WORTH_THREADS: usize = 2000;
const ROWS_A_BATCH: usize = 256;

/// Every possible outcome with its exact chance: numbers rising, then labels in alphabetical order, then tuples.
///
/// Chances are reduced to lowest terms each time that they are asked for, which is most of the cost of a long table.
///
/// ```
/// use oddsmith::{Context, Program, Solution};
/// let answers = Program::parse("2d2")?.answer(&Context::new())?;
/// let Solution::Distribution(table) = answers[0].solution() else { panic!() };
/// let text = |chances: Vec<oddsmith::Exact>| chances.iter().map(|chance| chance.to_string()).collect::<Vec<_>>();
/// assert_eq!(table.outcomes().len(), 3);
/// assert_eq!(text(table.chances()), ["1/4", "1/2", "1/4"]);
/// assert_eq!(text(table.at_least()), ["1", "3/4", "1/4"]);
/// assert_eq!(text(table.at_most()), ["1/4", "3/4", "1"]);
/// assert_eq!(table.chance_between(1..3).to_string(), "3/4");
/// assert_eq!(text([table.mean(), table.variance()].into_iter().flatten().collect()), ["3", "1/2"]);
/// assert_eq!(table.median().unwrap().to_string(), "3");
/// assert_eq!(table.polynomial().unwrap().to_string(), "x^2/4 + x^3/2 + x^4/4");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Distribution {
    outcomes: Vec<Outcome>,
    chances: Chances,
    /// The mean and variance, where the rows do not settle them.
    moments: Option<[Ratio; 2]>,
    alphabet: Arc<Alphabet>,
}

#[derive(Clone, Debug)]
enum Chances {
    Listed(Listed),
    /// They would take too much room, and are worked out as they are asked for.
    Unlisted(Arc<Tail>),
}

impl Distribution {
    /// From rows that are in order.
    pub(crate) fn new(
        rows: impl IntoIterator<Item = (Outcome, Weight)>,
        moments: Option<[Ratio; 2]>,
        alphabet: Arc<Alphabet>,
    ) -> Distribution {
        let (outcomes, weights) = rows.into_iter().unzip();
        Distribution { outcomes, chances: Chances::Listed(Listed::new(weights, None)), moments, alphabet }
    }

    /// From rows whose weights may fall short of their total. Such a table has no mean, variance or median.
    pub(crate) fn out_of(rows: impl IntoIterator<Item = (Outcome, Weight)>, total: &Weight) -> Distribution {
        let (outcomes, weights) = rows.into_iter().unzip();
        let total = if total.is_zero() { Weight::ONE } else { total.clone() };
        let chances = Chances::Listed(Listed::new(weights, Some(total)));
        Distribution { outcomes, chances, moments: None, alphabet: Arc::default() }
    }

    pub(crate) fn unlisted(
        outcomes: Vec<Outcome>,
        tail: Arc<Tail>,
        moments: Option<[Ratio; 2]>,
        alphabet: Arc<Alphabet>,
    ) -> Distribution {
        Distribution { outcomes, chances: Chances::Unlisted(tail), moments, alphabet }
    }

    /// The headings of the rows.
    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    /// The chance of each row.
    pub fn chances(&self) -> Vec<Exact> {
        self.for_each_row(|row| row..row + 1)
    }

    /// The chance of each row or a later one.
    pub fn at_least(&self) -> Vec<Exact> {
        self.for_each_row(|row| row..self.outcomes.len())
    }

    /// The chance of each row or an earlier one.
    pub fn at_most(&self) -> Vec<Exact> {
        self.for_each_row(|row| 0..row + 1)
    }

    /// The chance of these rows together.
    pub fn chance_between(&self, rows: Range<usize>) -> Exact {
        let end = rows.end.min(self.outcomes.len());
        match &self.chances {
            Chances::Listed(listed) => listed.chance(rows.start.min(end)..end, &self.alphabet),
            Chances::Unlisted(tail) => Exact::new(tail.chance(rows.start.min(end)..end), &self.alphabet),
        }
    }

    /// The mean, if the outcomes are numbers. Tails count in full.
    pub fn mean(&self) -> Option<Exact> {
        let mean = self.moments.as_ref().map(|[mean, _]| mean.clone()).or_else(|| self.mean_power(1))?;
        Some(Exact::new(mean, &self.alphabet))
    }

    /// The variance, if the outcomes are numbers. Tails count in full.
    pub fn variance(&self) -> Option<Exact> {
        let from_rows = || Some(self.mean_power(2)? - self.mean_power(1)?.pow(2));
        let variance = self.moments.as_ref().map(|[_, variance]| variance.clone()).or_else(from_rows)?;
        Some(Exact::new(variance, &self.alphabet))
    }

    /// The least outcome that has half of the chance at or below it, if outcomes and chances are numbers.
    pub fn median(&self) -> Option<&Outcome> {
        let ordered =
            |outcome: &Outcome| matches!(outcome, Outcome::Number(_) | Outcome::AtMost(_) | Outcome::AtLeast(_));
        if !self.outcomes.iter().all(ordered) {
            return None;
        }
        self.outcomes.get(match &self.chances {
            Chances::Listed(listed) => listed.median()?,
            Chances::Unlisted(tail) => tail.median(),
        })
    }

    /// The generating polynomial in `x`, if there are finitely many outcomes, all whole numbers, and no symbol.
    pub fn polynomial(&self) -> Option<Polynomial> {
        let term = |(outcome, chance): (&Outcome, Exact)| match (outcome, chance) {
            (Outcome::Number(power), Exact::Fraction(chance)) => Some((chance, Ratio::from(power).as_i64()?)),
            _ => None,
        };
        Some(Polynomial::new("x", self.outcomes.iter().zip(self.chances()).map(term).collect::<Option<Vec<_>>>()?))
    }

    fn mean_power(&self, power: i64) -> Option<Ratio> {
        let value = |outcome: &Outcome| match outcome {
            Outcome::Number(number) => Some(Ratio::from(number).pow(power)),
            Outcome::Formula(formula) => Some(formula.ratio.pow(power)),
            _ => None,
        };
        let Chances::Listed(listed) = &self.chances else { return None };
        let values = self.outcomes.iter().map(value).collect::<Option<Vec<_>>>()?;
        listed.is_whole().then(|| listed.mean(&values))
    }

    fn for_each_row(&self, rows: impl Fn(usize) -> Range<usize> + Sync) -> Vec<Exact> {
        let count = self.outcomes.len();
        let batch = |first: usize| -> Vec<Exact> {
            let batch = first..count.min(first + ROWS_A_BATCH);
            match &self.chances {
                Chances::Listed(listed) => batch.map(|row| listed.chance(rows(row), &self.alphabet)).collect(),
                Chances::Unlisted(tail) => {
                    tail.chances(batch, &rows).into_iter().map(|chance| Exact::new(chance, &self.alphabet)).collect()
                }
            }
        };
        if count < ROWS_WORTH_THREADS {
            (0..count).step_by(ROWS_A_BATCH).flat_map(batch).collect()
        } else {
            (0..count).into_par_iter().step_by(ROWS_A_BATCH).flat_map_iter(batch).collect()
        }
    }
}
