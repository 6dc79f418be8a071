//! Uniform real numbers. Each is a letter from 0 to 1, and the question is evaluated path by path. A path lies in a
//! polytope, and has a polynomial for its weight, so its chance is an integral.

mod path;
mod volume;

use self::path::Path;
use self::volume::Polytope;
use super::Interpreter;
use crate::dice::Face;
use crate::eval::core::{Node, Op};
use crate::eval::infer::{Row, Rows};
use crate::eval::model::refusals::never_holds;
use crate::eval::model::{Cases, Flow, Value, World};
use crate::exact::{Interval, Map, Odds, Ratio};
use crate::support::context::Context;
use crate::support::error::{Error, Result};
use crate::support::stack::deep;
use crate::syntax::tree::Function;

const MOST_PATHS: usize = 200_000;
/// A table has up to so many stretches.
const MOST_STRETCHES: i64 = 20;

/// The weight of each value in each polytope.
pub struct Law(Map<(Value, Polytope), Ratio>);

fn out_of_reach(reason: &str) -> Error {
    Error::not_exact(format!("{reason}, so the answer need not be a fraction"))
}

pub(super) fn is_real(value: &Value) -> bool {
    match value {
        Value::Plain(face) => face.is_symbolic(),
        Value::Handful(dice) => dice.as_known().is_some_and(|dice| dice.iter().any(|die| die.0.is_symbolic())),
        _ => false,
    }
}

impl Interpreter<'_> {
    /// Whether it rolls a uniform number, outside statistics.
    fn rolls_reals(&self, node: &Node) -> bool {
        let is_uniform = |node: &Node| node.function() == Some(Function::Uniform);
        match &node.op {
            _ if !self.core.has_reals || !node.is_random => false,
            Op::Statistic(..) | Op::Over(..) => false,
            Op::Call(recipe, _) if self.core.recipes[*recipe].recursive => self.core.reaches([node], is_uniform),
            Op::Call(recipe, _) if deep(|| self.rolls_reals(&self.core.recipes[*recipe].body)) => true,
            _ => is_uniform(node) || node.inside().any(|part| deep(|| self.rolls_reals(part))),
        }
    }

    /// That of the node's total, if it rolls a uniform number.
    pub(super) fn over_reals(&self, node: &Node, world: &World) -> Flow<Option<Law>> {
        self.rolls_reals(node).then(|| self.paths(node, world, &|_, value| Ok(value))).transpose()
    }

    fn paths(&self, node: &Node, world: &World, last: &dyn Fn(&mut Path, Value) -> Flow<Value>) -> Flow<Law> {
        let (own, mut law, mut turns) = (self.with_unknowns(node, world)?, Map::<_, Ratio>::default(), Vec::new());
        for _ in 0..MOST_PATHS {
            self.context.check()?;
            let mut path = Path::new(&own, &mut turns);
            let value = path.total(node).and_then(|value| last(&mut path, value)).map_err(|halt| halt.at(node.span))?;
            *law.entry((value, path.polytope)).or_default() += path.weight;
            // The latest turn that has another way to go takes that next.
            while turns.pop_if(|ways| ways.len() == 1).is_some() {}
            match turns.last_mut() {
                Some(ways) => drop(ways.pop()),
                None => return Ok(Law(law)),
            }
        }
        Err(Error::limit(format!("the uniform numbers in this question fall in more than {MOST_PATHS} ways")).into())
    }

    /// The table of a node whose value is a real number.
    pub(super) fn in_stretches(&self, node: &Node, law: &Law) -> Flow<Rows> {
        let moments = law.moments(self.context)?;
        let numbers = law.0.keys().filter_map(|(value, polytope)| Some(polytope.reach(value.as_number()?)));
        let no_table = || out_of_reach("this multiplies uniform numbers").with_help("ask for its `mean` or `var`");
        let reaches = numbers.collect::<Option<Vec<Interval>>>().ok_or_else(no_table)?;
        let hull = |a: Interval, b: Interval| Interval { low: a.low.min(b.low), high: a.high.max(b.high) };
        let least =
            reaches.into_iter().reduce(hull).expect("some value is real").width() / Ratio::whole(MOST_STRETCHES);
        let order = (least.numerator().bits() as i64 - least.denominator().bits() as i64) * 3 / 10;
        let steps = (order - 2 - order.abs() / 100..)
            .flat_map(|power| [1, 2, 5].map(|digit| Ratio::whole(digit) * Ratio::whole(10).pow(power)));
        let step = steps.into_iter().find(|step| *step >= least).expect("they grow without bound");
        let starts = self.paths(node, &World::EMPTY, &|path, value| match value {
            Value::Plain(face) => Ok((path.floor(&(face.number()? / &step))? * &step).into()),
            rejected => Ok(rejected),
        })?;
        let (starts, _) = starts.cases(self.context)?.only_where(|case| case.value != Value::Rejected);
        let starts = starts.relabel(|case| case.value.as_number().expect("it is a start").clone()).sorted();
        Ok(Rows::of(starts.relabel(|start| Row::Stretch(start.clone(), start + &step)), Some(moments)))
    }
}

impl Law {
    pub fn is_continuous(&self) -> bool {
        self.0.keys().any(|(value, _)| is_real(value))
    }

    /// Of one that is not continuous.
    pub fn cases(&self, context: &Context) -> Flow<Cases> {
        let mut chances = Map::<&Value, Ratio>::default();
        for ((value, polytope), weight) in &self.0 {
            *chances.entry(value).or_default() += polytope.integral(weight, context)?;
        }
        let (values, chances): (Vec<_>, Vec<_>) = chances.into_iter().unzip();
        Ok(Odds::by_chances(values.into_iter().map(|value| value.clone().alone()), &chances))
    }

    /// The mean and the variance.
    pub fn moments(&self, context: &Context) -> Result<[Ratio; 2]> {
        let mut sums = [Ratio::ZERO; 3];
        for ((value, polytope), weight) in &self.0 {
            let number = match value {
                Value::Plain(Face::Tuple(_) | Face::List(_)) => {
                    return Err(
                        Error::not_exact("this holds several real numbers").with_help("ask about each by itself")
                    );
                }
                Value::Plain(face) => face.number()?,
                _ => continue,
            };
            for (power, sum) in sums.iter_mut().enumerate() {
                *sum += polytope.integral(&(number.pow(power as i64) * weight), context)?;
            }
        }
        let mean = if sums[0].is_zero() { return Err(never_holds()) } else { &sums[1] / &sums[0] };
        Ok([mean.clone(), &sums[2] / &sums[0] - mean.pow(2)])
    }
}
