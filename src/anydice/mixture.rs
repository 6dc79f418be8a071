//! The results of many runs, mixed by weight into one die.

use std::rc::Rc;

use super::die::{Die, quotient};
use crate::exact::{Map, Weight};
use crate::support::context::{Context, Lease};
use crate::support::error::Result;

pub struct Mixture<'a> {
    numbers: Map<i64, Weight>,
    /// Runs mostly give one of a few dice, so each is spread out only once.
    dice: Map<Rc<Die>, Weight>,
    /// The weight of the runs that gave the empty die.
    dropped: Weight,
    lease: Lease<'a>,
}

impl<'a> Mixture<'a> {
    pub fn new(context: &'a Context) -> Mixture<'a> {
        Mixture { numbers: Map::default(), dice: Map::default(), dropped: Weight::ZERO, lease: context.lease() }
    }

    pub fn add_number(&mut self, number: i64, weight: &Weight) {
        let count = self.numbers.len();
        *self.numbers.entry(number).or_insert(Weight::ZERO) += weight;
        if self.numbers.len() > count {
            self.lease.add(100 + weight.bits() / 8);
        }
    }

    pub fn add(&mut self, die: Rc<Die>, weight: &Weight) {
        if die.total.is_zero() {
            self.dropped += weight;
            return;
        }
        if !self.dice.contains_key(&die) {
            self.lease.add(die.bytes());
        }
        *self.dice.entry(die).or_insert(Weight::ZERO) += weight;
    }

    /// The runs that gave the empty die are left out, and the rest fill their place. `slack` is that of the weights.
    pub fn finish(self, slack: &Weight, context: &Context) -> Result<Rc<Die>> {
        let kept = self.numbers.values().chain(self.dice.values()).fold(Weight::ZERO, |sum, weight| sum + weight);
        let denominator = self.dice.keys().fold(Weight::ONE, |denominator, die| denominator.lcm(&die.total));
        let (mut rows, mut worst) = (self.numbers, Weight::ZERO);
        for weight in rows.values_mut() {
            *weight = &*weight * &denominator;
        }
        for (die, weight) in &self.dice {
            let share = weight * denominator.over(&die.total);
            for (outcome, weight) in &die.rows {
                rows.entry(*outcome).or_insert(Weight::ZERO).add_product(weight, &share);
            }
            if (&worst - &die.slack).is_negative() {
                worst = die.slack.clone();
            }
            self.lease.cover(rows.len(), &rows.last())?;
            context.check()?;
        }
        // Leaving runs out magnifies an error in the weights of the others.
        let slack = match (slack.is_zero() || self.dropped.is_zero(), kept.is_zero()) {
            (true, _) => slack.clone(),
            (false, true) => Weight::ZERO,
            (false, false) => slack * Weight::Small(2) * (quotient(&self.dropped, &kept) + Weight::Small(2)),
        };
        Ok(Die::new(rows.into_iter().collect(), kept * denominator, slack + worst))
    }
}
