//! Numbers that are not known yet, and may have no bound: polynomials in the quantities of hidden sources.

use std::collections::BTreeMap;
use std::hash::Hash;

use super::question::Tally;
use crate::dice::Test;
use crate::exact::Ratio;
use crate::support::error::Result;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Quantity {
    /// The total of a run's latest roll.
    Last,
    /// A reading of a run that rises and falls, and so is no sum over its rolls.
    Tally(Tally),
    /// How many of a run's rolls pass.
    Count(Test),
    /// The total of those that pass.
    Sum(Test),
    /// One part of that total, where the rolls are tuples of this length.
    Part { test: Test, place: usize, length: usize },
    /// Of several totals, the one that has this many above it.
    Nth(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Unknown {
    pub source: usize,
    pub quantity: Quantity,
}

/// Unknowns with their coefficients, sorted.
pub type Form = Vec<(Unknown, Ratio)>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Amount {
    pub constant: Ratio,
    /// Products of one or more sorted unknowns, and their nonzero coefficients.
    pub terms: BTreeMap<Vec<Unknown>, Ratio>,
}

impl From<Ratio> for Amount {
    fn from(constant: Ratio) -> Amount {
        Amount { constant, terms: BTreeMap::new() }
    }
}

impl Unknown {
    pub fn amount(&self) -> Amount {
        Amount::of(self.source, self.quantity.clone())
    }
}

impl Amount {
    pub fn of(source: usize, quantity: Quantity) -> Amount {
        Amount { constant: Ratio::ZERO, terms: [(vec![Unknown { source, quantity }], Ratio::ONE)].into() }
    }

    pub fn unknowns(&self) -> impl Iterator<Item = &Unknown> + Clone {
        self.terms.keys().flatten()
    }

    pub fn sources(&self) -> impl Iterator<Item = usize> {
        self.unknowns().map(|unknown| unknown.source)
    }

    /// Whether it is a sum over rolls: it has no products and no tallies.
    pub fn is_linear(&self) -> bool {
        self.degree() <= 1 && !self.unknowns().any(|unknown| matches!(unknown.quantity, Quantity::Tally(_)))
    }

    pub fn degree(&self) -> usize {
        self.terms.keys().map(Vec::len).max().unwrap_or(0)
    }

    /// All but the constant, of an amount without products.
    pub fn form(&self) -> Form {
        self.terms.iter().map(|(unknowns, coefficient)| (unknowns[0].clone(), coefficient.clone())).collect()
    }

    /// Adds `factor` times `other`.
    pub fn plus(mut self, other: &Amount, factor: &Ratio) -> Amount {
        for (unknowns, coefficient) in other.each_term() {
            self.add(unknowns.to_vec(), coefficient * factor);
        }
        self
    }

    pub fn minus(self, other: &Amount) -> Amount {
        self.plus(other, &Ratio::whole(-1))
    }

    pub fn negated(&self) -> Amount {
        self.scaled(&Ratio::whole(-1))
    }

    pub fn scaled(&self, factor: &Ratio) -> Amount {
        Amount::from(Ratio::ZERO).plus(self, factor)
    }

    pub fn times(&self, other: &Amount) -> Amount {
        let mut product = Amount::from(Ratio::ZERO);
        for (left, a) in self.each_term() {
            for (right, b) in other.each_term() {
                product.add([left, right].concat(), a * b);
            }
        }
        product
    }

    /// With numbers in place of the unknowns that `value` knows, and new source numbers for the rest.
    pub fn rewrite<E>(
        &self,
        mut value: impl FnMut(&Unknown) -> Result<Option<Ratio>, E>,
        source: impl Fn(usize) -> usize,
    ) -> Result<Amount, E> {
        let mut result = Amount::from(self.constant.clone());
        for (unknowns, coefficient) in &self.terms {
            let (mut left, mut coefficient) = (Vec::new(), coefficient.clone());
            for unknown in unknowns {
                match value(unknown)? {
                    Some(value) => coefficient = coefficient * value,
                    None => left.push(Unknown { source: source(unknown.source), quantity: unknown.quantity.clone() }),
                }
            }
            result.add(left, coefficient);
        }
        Ok(result)
    }

    pub fn renumbered(&self, source: impl Fn(usize) -> usize) -> Amount {
        let Ok(amount) = self.rewrite(|_| Ok::<_, std::convert::Infallible>(None), source);
        amount
    }

    fn each_term(&self) -> impl Iterator<Item = (&[Unknown], &Ratio)> {
        self.terms.iter().map(|(unknowns, coefficient)| (&unknowns[..], coefficient)).chain([(&[][..], &self.constant)])
    }

    fn add(&mut self, mut unknowns: Vec<Unknown>, coefficient: Ratio) {
        if unknowns.is_empty() {
            return self.constant = &self.constant + coefficient;
        }
        unknowns.sort();
        let sum = self.terms.remove(&unknowns).unwrap_or(Ratio::ZERO) + coefficient;
        if !sum.is_zero() {
            self.terms.insert(unknowns, sum);
        }
    }
}
