//! Means and variances.

use super::Inference;
use crate::chain::Machine;
use crate::eval::model::refusals::never_holds;
use crate::eval::model::{Amount, Cases, Flow, Journal, Unknown, Value, World, by_parts};
use crate::exact::{Mass, Ratio};
use crate::support::error::Result;

/// Just the cases that `given` allows.
pub fn accepted(cases: Cases, journal: &Journal) -> Result<Cases> {
    if cases.outcomes().all(|case| case.value != Value::Rejected) {
        return Ok(cases);
    }
    let (cases, chance) = cases.only_where(|case| case.value != Value::Rejected);
    if chance.is_zero() {
        return Err(never_holds());
    }
    journal.assume_nonzero(&chance);
    Ok(cases.simplified())
}

impl Inference<'_> {
    /// That of tuples is taken part by part.
    pub fn mean(&self, cases: &Cases) -> Flow<Value> {
        let Some(length) = cases.outcomes().find_map(|case| case.value.length()) else {
            return Ok(self.mean_power(cases, 1)?.into());
        };
        by_parts(length, |place| self.mean(&self.read(cases.clone(), &mut |value, _| Ok(value.part(place, length)?))?))
    }

    pub fn variance(&self, cases: &Cases) -> Flow<Ratio> {
        Ok(self.mean_power(cases, 2)? - self.mean_power(cases, 1)?.pow(2))
    }

    /// The mean of a power of cases that stand on their own.
    pub fn mean_power(&self, cases: &Cases, power: usize) -> Flow<Ratio> {
        let means = self.observe(cases.clone(), &mut |value, world| match value {
            Value::Plain(face) => Ok(face.number()?.pow(power as i64)),
            _ => self.mean_of(&world.without_tallies(&value.amount()?)?, power, world),
        })?;
        let mut sum = Mass::ZERO;
        for (mean, weight) in &means.rows {
            sum.add(Mass { numerator: mean.numerator() * weight, denominator: mean.denominator().clone() });
        }
        Ok(Ratio::new(&sum.numerator, &(sum.denominator * means.total)))
    }

    fn mean_of(&self, amount: &Amount, power: usize, world: &World) -> Flow<Ratio> {
        let branches = |source: usize| world.branching(source).is_some();
        if amount.degree() == 1 && power <= 2 && !amount.sources().any(branches) {
            let (means, constant) = (self.means(&vec![amount.clone(); power], world)?, &amount.constant);
            let square = || &means[3] + constant * (&means[1] + &means[1] + constant);
            return Ok(if power == 1 { &means[1] + constant } else { square() });
        }
        let amount = (1..power).fold(amount.clone(), |product, _| product.times(amount));
        let mut mean = amount.constant.clone();
        for (unknowns, coefficient) in &amount.terms {
            let (mut term, mut factors) = (coefficient.clone(), Vec::new());
            for alike in unknowns.chunk_by(|a, b| a == b) {
                let Unknown { source, quantity } = &alike[0];
                if branches(*source) {
                    let alone = world.select(&world.tied_to([*source]), 0).0;
                    term = term * self.moment_of_branching(alike.len(), &alone)?;
                } else {
                    factors.extend(vec![Amount::of(*source, quantity.clone()); alike.len()]);
                }
            }
            mean += term * &self.means(&factors, world)?[(1 << factors.len()) - 1];
        }
        Ok(mean)
    }

    /// For each set of these linear amounts, as a bit mask, the mean of their product without their constants.
    fn means(&self, amounts: &[Amount], world: &World) -> Flow<Vec<Ratio>> {
        self.caches.means.get_or(world.forms(amounts), self.journal, &|(world, forms)| {
            Ok(Machine::joined(self.machines(world, forms, true)?, forms.len(), self.context)?.means(self.context)?)
        })
    }
}
