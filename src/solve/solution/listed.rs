//! The chances of a table whose rows are all at hand.

use std::ops::Range;
use std::sync::Arc;

use crate::exact::gcd::Denominator;
use crate::exact::{Fraction, Ratio, Weight};
use crate::symbolic::{Alphabet, Exact};

#[derive(Clone, Debug)]
pub struct Listed {
    /// The weight of the rows before each row, and last of them all: any run of rows is one subtraction.
    before: Vec<Weight>,
    /// What the weights are out of. Only an AnyDice table's fall short of it.
    total: Weight,
    /// That total, ready to reduce by, if it is a number.
    denominator: Option<Denominator>,
}

impl Listed {
    /// Out of their sum, if no total is given.
    pub fn new(weights: Vec<Weight>, total: Option<Weight>) -> Listed {
        let mut before = vec![Weight::ZERO];
        for mut sum in weights {
            sum += &before[before.len() - 1];
            before.push(sum);
        }
        let total = total.unwrap_or_else(|| before[before.len() - 1].clone());
        let denominator = total.as_integer().and_then(|total| total.to_biguint()).map(Denominator::new);
        Listed { before, total, denominator }
    }

    pub fn is_whole(&self) -> bool {
        self.before.last() == Some(&self.total)
    }

    pub fn chance(&self, rows: Range<usize>, alphabet: &Arc<Alphabet>) -> Exact {
        let weight = self.weight(rows);
        match (weight.as_integer(), &self.denominator) {
            (Some(weight), Some(total)) => Exact::Fraction(Fraction::over(&weight, total)),
            _ => Exact::new(Ratio::new(&weight, &self.total), alphabet),
        }
    }

    /// The first row that has half of the chance at or before it, if the chances are numbers.
    pub fn median(&self) -> Option<usize> {
        let is_numeric = self.before.iter().all(|weight| weight.last_letter().is_none());
        (is_numeric && self.is_whole())
            .then(|| self.before[1..].partition_point(|sum| (sum + sum - &self.total).is_negative()))
    }

    /// Of one value for each row.
    pub fn mean(&self, values: &[Ratio]) -> Ratio {
        let (values, denominator) = Ratio::share_denominator(values.iter());
        let mut sum = Weight::ZERO;
        for (value, row) in values.iter().zip(0..) {
            sum.add_product(value, &self.weight(row..row + 1));
        }
        Ratio::new(&sum, &(denominator * &self.total))
    }

    fn weight(&self, rows: Range<usize>) -> Weight {
        &self.before[rows.end] - &self.before[rows.start]
    }
}
