//! All that is known of how a value is distributed, and how paths are added up to that.

use std::rc::Rc;

use super::path::{Cell, Path, Scope, Spread};
use super::sums::Pieces;
use super::{Traced, stuck};
use crate::eval::core::Want;
use crate::eval::interpret::Interpreter;
use crate::eval::model::refusals::never_holds;
use crate::eval::model::{Cases, Flow, Value, World};
use crate::exact::{Letter, Map, Odds, Ratio};
use crate::support::error::Result;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Measure {
    /// That of this value.
    Chance(Value),
    /// The mean of this power of the numbers that are not listed, with 0 for any other value.
    Power(usize),
}

pub type Law = Map<Measure, Ratio>;
/// Their regions do not meet.
pub type Laws = Rc<[Cell<Law>]>;

/// The chance of all that `given` allows.
pub fn allowed(law: &Law) -> Result<Ratio> {
    let allowed = Ratio::ONE - law.get(&Measure::Chance(Value::Rejected)).unwrap_or(&Ratio::ZERO);
    if allowed.is_zero() {
        return Err(never_holds());
    }
    Ok(allowed)
}

/// The mean of a power, with 0 for what is rejected. `None` if it is not known.
pub fn moment(law: &Law, power: usize) -> Result<Option<Ratio>> {
    let mut sum = match law.get(&Measure::Power(power)) {
        None if law.contains_key(&Measure::Power(0)) => return Ok(None),
        unlisted => unlisted.cloned().unwrap_or(Ratio::ZERO),
    };
    for (measure, chance) in law {
        match measure {
            Measure::Chance(Value::Rejected) | Measure::Power(_) => {}
            Measure::Chance(value) => sum += value.amount()?.constant.pow(power as i64) * chance,
        }
    }
    Ok(Some(sum))
}

/// The moments of a sum of independent copies, from those of one. Cumulants add up.
pub fn of_copies(moments: &[Ratio], count: &Ratio) -> Vec<Ratio> {
    let (mut cumulants, mut sums) = (vec![Ratio::ZERO], vec![Ratio::ONE]);
    for power in 1..moments.len() {
        let terms = |moments: &[Ratio], cumulants: &[Ratio]| -> Ratio {
            (1..power).map(|own| Ratio::binomial(power - 1, own - 1) * &cumulants[own] * &moments[power - own]).sum()
        };
        cumulants.push(&moments[power] - terms(moments, &cumulants));
        sums.push(count * (&cumulants[power] + terms(&sums, &cumulants)));
    }
    sums
}

/// Of cases that stand on their own, with as many as can be had of the powers up to `order`.
pub fn of_cases(interpreter: &Interpreter, cases: Cases, want: Want, order: usize) -> Flow<Law> {
    let (infer, mut law) = (interpreter.infer(), Law::default());
    let cases = infer.finite_where_bounded(cases)?;
    let (open, listed): (Vec<_>, Vec<_>) =
        cases.rows.into_iter().partition(|row| matches!(row.0.value, Value::Open(_)));
    let [open, listed] = [open, listed].map(Odds::distinct);
    if !listed.rows.is_empty() {
        let share = Ratio::new(&listed.total, &cases.total);
        let known = infer.observe(listed, &mut |value, world: &World| interpreter.made_known(value, want, world))?;
        for (value, chance) in known.chances() {
            *law.entry(Measure::Chance(value.clone())).or_default() += chance * &share;
        }
    }
    if !open.rows.is_empty() {
        let share = Ratio::new(&open.total, &cases.total);
        law.insert(Measure::Power(0), share.clone());
        for power in 1..=order {
            law.insert(Measure::Power(power), infer.mean_power(&open, power)? * &share);
        }
    }
    Ok(law)
}

impl<'a> Scope<'a> {
    /// Adds up what each path gives, times its weight, over all values of its letters.
    pub fn add_up(&self, work: &mut dyn FnMut(&mut Path<'a>) -> Traced<Law>) -> Traced<Laws> {
        let mut pieces = Pieces::default();
        self.each_path(work, &mut |path, law| {
            let weighed =
                law.map(|law| law.into_iter().map(|(measure, term)| (measure, term * &path.weight)).collect());
            pieces.add(path.letters.clone(), path.scope.region.clone().simplified(), weighed);
            Ok(())
        })?;
        pieces.summed(self)
    }

    pub fn laws(&self, work: &mut dyn FnMut(&mut Path<'a>) -> Traced<Value>) -> Traced<Laws> {
        self.add_up(&mut |path| {
            let value = work(path)?;
            path.measured(value, &[])
        })
    }
}

impl Path<'_> {
    /// The law of a value that is certain on this path. It is not listed if it depends on the path's letters, or on `others`.
    pub fn measured(&self, value: Value, others: &[Letter]) -> Traced<Law> {
        let letters = self.letters.iter().map(|letter| letter.0).chain(others.iter().copied());
        if !letters.into_iter().any(|letter| self.scope.tracer.depends_on(&value, letter)) {
            return Ok(Law::from_iter([(Measure::Chance(value), Ratio::ONE)]));
        }
        Ok(self.powers(value.as_number().ok_or_else(|| stuck("this tuple has more values as a symbol grows"))?))
    }

    pub fn powers(&self, number: &Ratio) -> Law {
        (0..=self.scope.tracer.order.get()).map(|power| (Measure::Power(power), number.pow(power as i64))).collect()
    }

    /// A value with this law.
    pub fn draw(&mut self, law: &Law) -> Traced<Value> {
        let is_option = |place: &usize| {
            law.get_index(*place).is_some_and(|it| !matches!(it.0, Measure::Power(1..)) && !it.1.is_zero())
        };
        let (measure, chance) =
            law.get_index(self.choose(|_| (0..law.len()).filter(is_option).collect())?).expect("it is there");
        let Measure::Chance(value) = measure else {
            let moments = (0..).map_while(|power| law.get(&Measure::Power(power)).cloned());
            return Ok(self.letter(Spread::Moments(moments.collect()), [None; 2])?.into());
        };
        self.weight = &self.weight * chance;
        Ok(value.clone())
    }

    pub fn draw_from(&mut self, laws: &Laws) -> Traced<Value> {
        let law = self.enter(laws)?;
        self.draw(law)
    }
}
