//! Chances, means and variances.

use super::Evaluator;
use super::amount::{Amount, Unknown};
use super::decide::only_moments;
use super::die::Die;
use super::question::{Flow, Halt};
use super::value::{Case, Cases, Handful, Value};
use super::world::{Source, World};
use crate::chain::Machine;
use crate::dice::{Face, gather};
use crate::error::{Error, Result};
use crate::exact::{Mass, Odds, Ratio};
use crate::lang::core::Node;
use crate::lang::syntax::tree::{Statistic, VariableId};

/// Just the cases that `given` allows.
pub fn accepted(cases: Cases) -> Result<Cases> {
    if cases.outcomes().all(|case| case.value != Value::Rejected) {
        return Ok(cases);
    }
    let cases = Odds::distinct(cases.rows.into_iter().filter(|row| row.0.value != Value::Rejected));
    if cases.total.is_zero() {
        return Err(Error::no_answer("the condition after `given` never holds"));
    }
    Ok(cases.simplified())
}

/// A value that has been rolled already.
pub enum Held<T> {
    One(T),
    Handful(Vec<T>),
    /// The rolls of an `until`.
    Rolls(Vec<Held<T>>),
}

impl Evaluator<'_> {
    /// The value of a statistic, where these names are known. `face` reads their faces.
    pub fn statistic_with<T>(
        &mut self,
        node: &Node,
        known: &[(VariableId, Held<T>)],
        face: fn(&T) -> Face,
    ) -> Result<Ratio> {
        let mut world = World::EMPTY;
        for (variable, held) in known {
            let case = world.graft(self.held(held, face)?);
            (self.slots[*variable], world) = (case.value, case.world);
        }
        let cases = self.eval(node, &world).map_err(Halt::into_error)?;
        cases.rows[0].0.value.amount().and_then(|amount| Face::Number(amount.constant).plain_number())
    }

    fn held<T>(&self, held: &Held<T>, face: fn(&T) -> Face) -> Result<Case> {
        Ok(match held {
            Held::One(only) => Value::Plain(face(only)).within(&World::EMPTY),
            Held::Handful(dice) => {
                Value::from(Handful::known(gather(dice.iter().map(|die| (face(die), 1))))).within(&World::EMPTY)
            }
            Held::Rolls(rolls) => {
                let rolls = rolls.iter().map(|roll| self.held(roll, face).map(Odds::certain)).collect::<Result<_>>()?;
                World::EMPTY.with_run(Die::replaying(rolls, self.context)?, true)
            }
        })
    }

    pub(super) fn statistic(&mut self, statistic: Statistic, body: &Node, world: &World) -> Flow<Ratio> {
        let which = usize::from(statistic == Statistic::Variance);
        if statistic != Statistic::Chance
            && self.is_closed(body)
            && let Some(terms) = self.terms(body)?
        {
            return Ok(terms.moments()[which].clone());
        }
        let cases = accepted(self.apart(body, world)?).map_err(|error| error.at(body.span))?;
        if statistic == Statistic::Chance {
            cases.outcomes().try_for_each(|case| case.value.truth().map(drop)).map_err(|error| error.at(body.span))?;
        }
        if statistic == Statistic::Variance { self.variance(&cases) } else { self.mean_power(&cases, 1) }
    }

    pub(super) fn variance(&mut self, cases: &Cases) -> Flow<Ratio> {
        Ok(self.mean_power(cases, 2)? - self.mean_power(cases, 1)?.pow(2))
    }

    /// The mean of the first or second power of cases that stand on their own.
    pub(super) fn mean_power(&mut self, cases: &Cases, power: usize) -> Flow<Ratio> {
        let means = self.observe(cases.clone(), |this, value, world| match value {
            Value::Plain(face) => Ok(face.number()?.pow(power as i64)),
            _ => this.mean_of(&world.without_gauges(&value.amount()?)?, power, world),
        })?;
        let mut sum = Mass::ZERO;
        for (mean, weight) in &means.rows {
            sum.add(Mass { top: mean.top() * weight, bottom: mean.bottom().clone() });
        }
        Ok(Ratio::new(&sum.top, &(sum.bottom * means.total)))
    }

    fn mean_of(&mut self, amount: &Amount, power: usize, world: &World) -> Flow<Ratio> {
        let is_summary = |source: usize| matches!(*world.sources()[source], Source::Summary(..));
        if amount.degree() == 1 && !amount.sources().any(is_summary) {
            let (means, constant) = (self.means(&vec![amount.clone(); power], world)?, &amount.constant);
            let square = || &means[3] + constant * (&means[1] + &means[1] + constant);
            return Ok(if power == 1 { &means[1] + constant } else { square() });
        }
        let amount = if power == 1 { amount.clone() } else { amount.times(amount) };
        let mut mean = amount.constant.clone();
        for (unknowns, coefficient) in &amount.terms {
            let (mut term, mut factors) = (coefficient.clone(), Vec::new());
            for alike in unknowns.chunk_by(|a, b| a == b) {
                let Unknown { source, quantity } = &alike[0];
                match (&*world.sources()[*source], alike.len()) {
                    (Source::Summary(mean, _), 1) => term = term * mean,
                    (Source::Summary(mean, Some(variance)), 2) => {
                        self.explanation.steps.append(&mut self.explanation.variance_steps);
                        term = term * (variance + mean * mean);
                    }
                    (Source::Summary(..), _) => return Err(only_moments().into()),
                    _ => factors.extend(vec![Amount::of(*source, quantity.clone()); alike.len()]),
                }
            }
            mean = mean + term * &self.means(&factors, world)?[(1 << factors.len()) - 1];
        }
        Ok(mean)
    }

    /// For each set of these linear amounts, as a bit mask, the mean of their product without their constants.
    fn means(&mut self, amounts: &[Amount], world: &World) -> Flow<Vec<Ratio>> {
        let ((world, forms), context) = (world.forms(amounts), self.context);
        let means = context.memo((forms.clone(), world.clone()), || {
            Flow::Ok(Machine::in_turn(&self.machines(&world, &forms, true)?, forms.len(), context)?.means(context)?)
        })?;
        Ok(means.to_vec())
    }
}
