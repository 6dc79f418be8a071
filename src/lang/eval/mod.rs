//! The evaluator. A node's value is a finite list of cases; whatever is large or unbounded stays hidden in a case's
//! world until a question is asked about it.
//!
//! A node whose variables mention nothing hidden is *closed*: it is worked out once, on its own, and remembered under
//! the values of just those variables. That is how dead names drop out and equal states merge.

mod amount;
mod ask;
mod call;
mod cases;
mod decide;
mod die;
mod explain;
mod features;
mod formulas;
mod handful;
mod numbers;
mod pending;
mod primitive;
mod question;
mod recurrence;
mod recursion;
mod rolls;
mod rows;
mod run;
mod select;
mod shortcuts;
mod statistic;
mod totals;
mod tracker;
mod value;
mod watcher;
mod world;

use rustc_hash::FxHashMap;

use super::core::{Core, Node, Op, Primitive, Want};
use super::syntax::tree::VariableId;
use crate::context::Context;
use crate::exact::Ratio;
use crate::stack::deep;
use explain::Explanation;
use formulas::Formulas;
use question::{Flow, Halt};
use recursion::Calls;
pub use rows::{Row, Rows};
use run::Rules;
pub use statistic::Held;
pub use value::Value;
use value::{Case, Cases, Handful};
use world::World;

pub struct Evaluator<'a> {
    core: &'a Core,
    context: &'a Context,
    /// Each variable's present value.
    slots: Vec<Value>,
    memo: FxHashMap<(usize, Vec<Value>, World), Cases>,
    /// Whether the present node may be reached again. If not, remembering it would only take room.
    repeating: bool,
    calls: Calls,
    rules: Rules,
    pub formulas: Formulas,
    pub explanation: Explanation,
}

impl<'a> Evaluator<'a> {
    pub fn new(core: &'a Core, context: &'a Context) -> Evaluator<'a> {
        Evaluator {
            core,
            context,
            slots: vec![Value::Rejected; core.names.len()],
            memo: FxHashMap::default(),
            repeating: false,
            calls: Calls::default(),
            rules: Rules::default(),
            formulas: Formulas::default(),
            explanation: Explanation::default(),
        }
    }

    pub fn set(&mut self, variable: VariableId, value: Value) {
        self.slots[variable] = value;
    }

    fn eval(&mut self, node: &Node, world: &World) -> Flow<Cases> {
        match &node.op {
            Op::Constant(face) => return Ok(Value::Plain(face.clone()).certain(world)),
            Op::Variable(variable) | Op::Symbol(variable) => return Ok(self.slots[*variable].clone().certain(world)),
            _ => {}
        }
        if !world.is_empty() && self.is_closed(node) {
            return Ok(self.eval(node, &World::EMPTY)?.relabel(|case| world.graft(case)));
        }
        if !node.costly || self.memo.is_empty() && !self.repeating {
            return self.work(node, world);
        }
        let key = (node.id, node.free.iter().map(|&free| self.slots[free].clone()).collect(), world.clone());
        if let Some(cases) = self.memo.get(&key) {
            return Ok(cases.clone());
        }
        let cases = self.with_repeating(self.repeating && !node.free.is_empty(), |this| this.work(node, world))?;
        if self.repeating {
            self.memo.insert(key, cases.clone());
        }
        Ok(cases)
    }

    fn is_closed(&self, node: &Node) -> bool {
        node.free.iter().all(|&free| self.slots[free].sources().is_empty())
    }

    fn work(&mut self, node: &Node, world: &World) -> Flow<Cases> {
        let cases = deep(|| self.compute(node, world)).and_then(|cases| self.tidy(cases, world.len()));
        cases.map_err(|halt| if let Halt::Fail(error) = halt { error.at(node.span).into() } else { halt })
    }

    /// Forgets the rolls from `base` on that nothing can read any more, and merges what then looks the same.
    fn tidy(&mut self, cases: Cases, base: usize) -> Flow<Cases> {
        if cases.outcomes().all(|case| case.world.len() == base) {
            return Ok(cases);
        }
        let cases = cases.map(|case| case.world.tidy(case.value, base));
        if base == 0 { self.packed(cases) } else { Ok(cases) }
    }

    fn compute(&mut self, node: &Node, world: &World) -> Flow<Cases> {
        if world.is_empty()
            && node.costly
            && self.context.takes_shortcuts()
            && let Some(cases) = self.shortcut(node)?
        {
            return Ok(cases);
        }
        let parts = &node.parts[..];
        match &node.op {
            Op::Constant(_) | Op::Variable(_) | Op::Symbol(_) => self.eval(node, world),
            Op::Rejected => Ok(Value::Rejected.certain(world)),
            Op::Let(variable) => {
                let rolls = self.eval_for(*variable, &parts[0], world)?;
                self.each(rolls, |this, Case { value, world }| {
                    this.with_values(&[*variable], vec![value], |this| this.eval(&parts[1], &world))
                })
            }
            Op::If => {
                let conditions = self.eval(&parts[0], world)?;
                self.each(conditions, |this, case| this.eval(&parts[2 - usize::from(case.value.truth()?)], &case.world))
            }
            Op::Choose => {
                let (weights, branches) = parts.split_at(parts.len() / 2);
                self.with_operands(weights, world, |this, weights, world| {
                    let weights = weights.iter().map(|weight| world.number(weight)).collect::<Flow<Vec<Ratio>>>()?;
                    let picks = this.weighted(weights.into_iter().enumerate().collect())?;
                    this.each(picks, |this, pick| this.eval(&branches[pick], world))
                })
            }
            Op::Sum => parts.iter().try_fold(Value::from(Ratio::ZERO).certain(world), |sums, part| {
                self.each(sums, |this, sum| {
                    let terms = this.eval(part, &sum.world)?;
                    this.each(terms, |_, term| Ok(numbers::add(&sum.value, &term.value)?.certain(&term.world)))
                })
            }),
            Op::Primitive(primitive) => self.with_operands(parts, world, |this, operands, now| {
                this.primitive(primitive, operands, now, world.len())
            }),
            Op::Roll => {
                let counts = self.eval(&parts[0], world)?;
                self.each(counts, |this, count| {
                    // What is repeated no times is not evaluated at all, so that it may recur.
                    if matches!(parts[1].op, Op::DieOf) && count.value.as_number().is_some_and(Ratio::is_zero) {
                        return Ok(Value::from(Handful::known(vec![])).certain(&count.world));
                    }
                    this.with_operands(&parts[1..], &count.world, |this, die, now| {
                        this.roll(&count.value, die[0].die(), now, world.len())
                    })
                })
            }
            Op::DieOf => self.settle(world, &mut |this, world| {
                Ok(Value::from(die::Die::of(this.apart(&parts[0], world)?)).certain(world))
            }),
            Op::Member => match self.eval(&parts[0], world)? {
                totals if world.is_empty() && totals.rows.len() > 1 => {
                    self.roll(&Ratio::ONE.into(), &die::Die::of(totals), world, 0)
                }
                totals => Ok(totals.map(|case| Value::Handful(case.value.handful()).within(&case.world))),
            },
            Op::Until(variable, condition) => {
                self.settle(world, &mut |this, world| this.until(*variable, node, condition, world))
            }
            Op::Call(recipe, place) => {
                let parameters = &self.core.recipes[*recipe].parameters;
                let arguments = self.operands(parts.len(), world, |this, place, world| {
                    this.eval_for(parameters[place], &parts[place], world)
                })?;
                self.call_each(*recipe, arguments, *place, world)
            }
            Op::Statistic(statistic, body) => self.settle(world, &mut |this, world| {
                Ok(Value::from(this.statistic(*statistic, body, world)?).certain(world))
            }),
        }
    }

    /// As much of the value as `variable` is read for.
    fn eval_for(&mut self, variable: VariableId, node: &Node, world: &World) -> Flow<Cases> {
        let cases = self.eval(node, world)?;
        let has_dice = cases.outcomes().any(|case| matches!(case.value, Value::Handful(_)));
        let cases = match self.core.wants[variable] {
            Want::Nothing => cases.map(|case| Value::from(Ratio::ZERO).within(&case.world)),
            Want::Total if has_dice => self.totals(cases)?,
            _ => return Ok(cases),
        };
        self.tidy(cases, world.len())
    }

    fn totals(&mut self, cases: Cases) -> Flow<Cases> {
        self.read(cases, |this, value, world| this.apply(&Primitive::Total, std::slice::from_ref(value), world))
    }

    fn with_values<T>(&mut self, names: &[VariableId], mut values: Vec<Value>, body: impl FnOnce(&mut Self) -> T) -> T {
        let mut swap = |this: &mut Self| {
            names.iter().zip(&mut values).for_each(|(&name, value)| std::mem::swap(&mut this.slots[name], value));
        };
        swap(self);
        let result = body(self);
        swap(self);
        result
    }

    pub fn with_repeating<T>(&mut self, repeating: bool, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.repeating, repeating);
        let result = body(self);
        self.repeating = outer;
        result
    }
}
