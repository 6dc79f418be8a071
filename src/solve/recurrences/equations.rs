//! Writes down the equations of a recurrence: for the chance of each result, or else for their mean and variance.

use std::cell::RefCell;
use std::cmp::Ordering;

use indexmap::IndexSet;

use super::confirm::summary_of;
use super::{Deriver, Generic};
use crate::eval::model::{Case, Cases, Counter, Flow, Source, Summary, Value, World};
use crate::exact::{Odds, Ratio};
use crate::support::error::no_formula;
use crate::symbolic::{Alphabet, Condition, Equation, Step};
use crate::syntax::tree::Comparison;

/// With more results than this they are numbers, of which the mean and the variance are derived.
const MOST_OUTCOMES: usize = 6;

fn summary(mean: Ratio, variance: Option<Ratio>, variance_steps: Vec<Step>) -> Cases {
    Odds::certain(Case::ranked(Source::Summary(Summary { mean, variance, variance_steps }), 0))
}

pub fn chance_of(cases: &Cases, outcome: &Case) -> Ratio {
    cases.chances().find(|row| row.0 == outcome).map_or(Ratio::ZERO, |row| row.1)
}

/// Whether it is one outcome, whatever the symbols are.
pub fn is_fixed(case: &Case) -> bool {
    matches!(&case.value, Value::Plain(face) if !face.is_symbolic())
}

/// With the choices made that hang on the counter. They come from other recurrences, and their bounds are its own.
fn decided(alphabet: &Alphabet, value: Ratio, counter: &RefCell<Option<Counter>>) -> Ratio {
    let mut decide = |condition: &Condition| {
        let comparison = match condition.side {
            Ordering::Less => Comparison::AtMost,
            Ordering::Equal => Comparison::Equal,
            Ordering::Greater => Comparison::AtLeast,
        };
        counter.borrow_mut().as_mut()?.compare(comparison, &(&condition.subject - &condition.bound)).ok()
    };
    alphabet.decided(&value, &mut decide).unwrap_or(value)
}

impl Deriver<'_> {
    pub(super) fn solve_from(
        &self,
        generic: &Generic,
        counter: &RefCell<Option<Counter>>,
        base: &Ratio,
        target: &Ratio,
        steps: &mut Vec<Step>,
    ) -> Flow<Cases> {
        let first = self.fork(None, &RefCell::default(), &|inner| inner.totals_of(&generic.at(base.clone())))?;
        let call = self.caller.name_of(&generic.call);
        let equation = |what: String, unknowns: &[Ratio; 2], value: Ratio, initial: Ratio| Equation {
            what,
            counter: generic.counter,
            unknowns: unknowns.clone(),
            value: decided(&self.alphabet(), value, counter),
            base: base.clone(),
            initial,
        };
        let mut outcomes: Vec<Case> = first.outcomes().cloned().collect();
        while outcomes.len() <= MOST_OUTCOMES && outcomes.iter().all(is_fixed) {
            outcomes.sort_by_key(|case| case.value != true.into());
            let unknowns: Vec<[Ratio; 2]> = outcomes.iter().skip(1).map(|_| self.alphabet().unknowns()).collect();
            let results = [0, 1]
                .map(|back| Odds::with_rest(outcomes.clone(), unknowns.iter().map(|it| it[back].clone()).collect()));
            let step = self.step_of(generic, counter, results.into())?;
            let known = outcomes.len();
            outcomes.extend(step.outcomes().filter(|case| !outcomes.contains(case)).cloned().collect::<Vec<_>>());
            if outcomes.len() == known {
                let mut chances = Vec::new();
                for (outcome, unknowns) in outcomes.iter().zip(&unknowns) {
                    let what = format!("the chance that {call} is {}", outcome.value);
                    chances.push(self.unroll(
                        &equation(what, unknowns, chance_of(&step, outcome), chance_of(&first, outcome)),
                        target,
                        steps,
                    )?);
                }
                return Ok(Odds::with_rest(outcomes, chances));
            }
        }
        let means = self.alphabet().unknowns();
        let mean = self.infer().mean_power(&first, 1)?;
        if first.only().is_some_and(|case| case.world.is_empty())
            && let Ok(step) = self.step_of(
                generic,
                counter,
                means.iter().map(|it| Value::from(it.clone()).certain(&World::EMPTY)).collect(),
            )
            && let Some(value) = step.only().and_then(|case| case.value.as_number())
        {
            return Ok(Value::from(self.unroll(&equation(call, &means, value.clone(), mean), target, steps)?)
                .certain(&World::EMPTY));
        }
        let variances = self.alphabet().unknowns();
        let step = self.step_of(
            generic,
            counter,
            [0, 1].map(|back| summary(means[back].clone(), Some(variances[back].clone()), vec![])).into(),
        )?;
        let of_mean = equation(format!("the mean of {call}"), &means, self.infer().mean_power(&step, 1)?, mean);
        let (mean, mut variance_steps) = (self.unroll(&of_mean, target, steps)?, Vec::new());
        let variance = self.infer().variance(&step).and_then(|value| {
            let of_variance =
                equation(format!("the variance of {call}"), &variances, value, self.infer().variance(&first)?);
            let of_variance = self.alphabet().given(of_variance, &of_mean).ok_or_else(|| no_formula(""))?;
            self.unroll(&of_variance, target, &mut variance_steps)
        });
        self.caller.interpreter.context.check()?;
        Ok(summary(mean, variance.ok(), variance_steps))
    }

    /// One formula from several, by what they have in common: a certain value, the chance of each outcome, or else
    /// the mean and the variance.
    pub(super) fn combined(&self, formulas: &[&Cases], combine: &dyn Fn(&[Ratio]) -> Option<Ratio>) -> Flow<Cases> {
        let each = |read: &dyn Fn(&Cases) -> Flow<Ratio>| {
            let values = formulas.iter().map(|formula| read(formula)).collect::<Flow<Vec<Ratio>>>()?;
            Flow::Ok(combine(&values).ok_or_else(|| no_formula("it divides by zero"))?)
        };
        let mean = || each(&|formula| self.infer().mean_power(formula, 1));
        if formulas.iter().all(|formula| formula.only().is_some_and(|case| case.value.as_number().is_some())) {
            return Ok(Value::from(mean()?).certain(&World::EMPTY));
        }
        let outcomes: IndexSet<&Case> = formulas.iter().flat_map(|formula| formula.outcomes()).collect();
        let outcomes: Vec<Case> = outcomes.into_iter().cloned().collect();
        if outcomes.iter().all(is_fixed) {
            let chances = outcomes[..outcomes.len() - 1].iter().map(|case| each(&|it| Ok(chance_of(it, case))));
            return Ok(Odds::with_rest(outcomes.clone(), chances.collect::<Flow<_>>()?));
        }
        if !outcomes.iter().all(|case| matches!(case.value, Value::Open(_)) || case.value.amount().is_ok()) {
            return Err(no_formula("it gives labels for some counts and ever new numbers for others").into());
        }
        let (variance, _) = self.caller.interpreter.journal.apart(|| each(&|formula| self.infer().variance(formula)));
        self.caller.interpreter.context.check()?;
        let steps = formulas.iter().filter_map(|formula| summary_of(formula)).flat_map(|it| it.variance_steps.clone());
        Ok(summary(mean()?, variance.ok(), steps.collect()))
    }

    fn unroll(&self, equation: &Equation, target: &Ratio, steps: &mut Vec<Step>) -> Flow<Ratio> {
        let mut provisos = Vec::new();
        let recurrence = self.alphabet().recurrence(equation, steps, &mut provisos);
        for proviso in provisos {
            self.caller.interpreter.journal.assume(proviso);
        }
        let recurrence =
            recurrence.ok_or_else(|| no_formula(&format!("{} does not depend linearly on itself", equation.what)))?;
        Ok(self.alphabet().solve(&recurrence, target, &|_| false, steps))
    }
}
