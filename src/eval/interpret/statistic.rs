//! Chances, means, variances and quantiles.

use rustc_hash::FxHashMap;

use super::Interpreter;
use super::laws::Moments;
use crate::dice::{Face, gather};
use crate::eval::core::Node;
use crate::eval::infer::accepted;
use crate::eval::model::{Case, Die, Findings, Flow, Halt, Handful, Value, World};
use crate::exact::{Odds, Ratio};
use crate::support::error::{Cause, Error, Result};
use crate::syntax::tree::{Function, Statistic, VariableId};

/// A value that has been rolled already.
pub enum Held<T> {
    One(T),
    Handful(Vec<T>),
    List(Vec<Held<T>>),
    /// Each key with its value.
    Table(Vec<[Held<T>; 2]>),
    /// The rolls of an `until`.
    Rolls(Vec<Held<T>>),
}

/// A statistic's values, and how they were found.
pub type Solved = FxHashMap<Vec<Value>, (Ratio, Findings)>;

impl Interpreter<'_> {
    /// The value of a statistic, where these names are known. `face` reads their faces.
    pub fn statistic_with<T>(
        &self,
        node: &Node,
        known: &[(VariableId, Held<T>)],
        face: fn(&T) -> Face,
    ) -> Result<Face> {
        let mut world = World::EMPTY;
        for (variable, held) in known {
            let case = world.graft(self.held(held, face)?);
            self.set(*variable, case.value);
            world = case.world;
        }
        let cases = self.eval(node, &world).map_err(Halt::into_error)?;
        let value = world.face(&cases.rows[0].0.value).map_err(Halt::into_error)?;
        value.check_comparable().map(|()| value)
    }

    fn held<T>(&self, held: &Held<T>, face: fn(&T) -> Face) -> Result<Case> {
        let inner = |held: &Held<T>| World::EMPTY.face(&self.held(held, face)?.value).map_err(Halt::into_error);
        Ok(match held {
            Held::List(members) => {
                Value::Plain(Face::list(members.iter().map(inner).collect::<Result<Vec<_>>>()?)?).alone()
            }
            Held::Table(pairs) => {
                let pair = |[key, value]: &[Held<T>; 2]| Ok(Face::Tuple([inner(key)?, inner(value)?].into()));
                Value::Plain(Face::table(&pairs.iter().map(pair).collect::<Result<Vec<_>>>()?)?).alone()
            }
            Held::One(only) => Value::Plain(face(only)).alone(),
            Held::Handful(dice) => Value::from(Handful::known(gather(dice.iter().map(|die| (face(die), 1))))).alone(),
            Held::Rolls(rolls) => {
                let rolls = rolls.iter().map(|roll| self.held(roll, face).map(Odds::certain)).collect::<Result<_>>()?;
                World::EMPTY.with_run(Die::replaying(rolls, self.context)?, true)
            }
        })
    }

    /// Only a quantile has a `level`.
    pub(super) fn statistic(&self, statistic: Statistic, body: &Node, level: &[Value], world: &World) -> Flow<Value> {
        if let Some(value) = self.solved_value(body, world)? {
            return Ok(value.into());
        }
        let level = level.first().map(|level| world.number(level)).transpose()?;
        let reals = self.over_reals(body, world)?;
        if let Some(law) = reals.as_ref().filter(|law| law.is_continuous()) {
            return match statistic {
                Statistic::Mean | Statistic::Variance => {
                    Ok(law.moments(self.context)?[usize::from(statistic == Statistic::Variance)].clone().into())
                }
                Statistic::Chance => Ok(Value::ZERO.truth()?.into()),
                Statistic::Quantile => {
                    Err(Error::not_exact("a quantile of a real number need not be a fraction").into())
                }
            };
        }
        if matches!(statistic, Statistic::Mean | Statistic::Variance)
            && reals.is_none()
            && self.context.takes_shortcuts()
            && self.is_closed(body)
        {
            match self.without_table(statistic, body) {
                Ok(Some(number)) => return Ok(number.into()),
                // The laws are those of numbers.
                Err(Halt::Fail(error)) if error.cause() == Some(Cause::Tuple) => {}
                other => drop(other?),
            }
        }
        let cases = reals.map_or_else(|| self.apart(body, world), |law| law.cases(self.context))?;
        let cases = accepted(cases, &self.journal).map_err(|error| error.at(body.span))?;
        if statistic == Statistic::Chance {
            cases.outcomes().try_for_each(|case| case.value.truth().map(drop)).map_err(|error| error.at(body.span))?;
        }
        match level {
            Some(level) => Ok(self.infer().quantile(cases, &level)?.into()),
            None if statistic == Statistic::Variance => Ok(self.infer().variance(&cases)?.into()),
            None => self.infer().mean(&cases),
        }
    }

    /// That of a statistic with this subject, if it has been solved for.
    pub fn solved_value(&self, body: &Node, world: &World) -> Flow<Option<Ratio>> {
        if !self.solved.borrow().contains_key(&body.id) {
            return Ok(None);
        }
        let variables = self.known(body, world)?;
        let Some((value, findings)) = self.solved.borrow()[&body.id].get(&variables).cloned() else { return Ok(None) };
        self.journal.enter(&findings);
        Ok(Some(value))
    }

    fn without_table(&self, statistic: Statistic, body: &Node) -> Flow<Option<Ratio>> {
        let which = usize::from(statistic == Statistic::Variance);
        if statistic == Statistic::Mean && body.has_rows {
            return self.dealt_mean(body);
        }
        let of = |moments: Moments| {
            let mean = &moments[1] / &moments[0];
            if which == 0 { mean } else { &moments[2] / &moments[0] - mean.pow(2) }
        };
        if let Some(moments) = self.urn_moments(body)? {
            return Ok(Some(of(moments)));
        }
        // A formula's provisos are those of the table that it comes from.
        let has_no_table = || self.core.reaches([body], |node| node.function() == Some(Function::Poisson));
        if self.has_letters() && !has_no_table() || !self.has_law(body) {
            return Ok(self.terms(body)?.map(|terms| terms.moments()[which].clone()));
        }
        let moments = self.moments(body, which + 1, &World::EMPTY)?;
        Ok((!moments[0].is_zero()).then(|| of(moments)))
    }
}
