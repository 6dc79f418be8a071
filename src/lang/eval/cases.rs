//! Ways to go through cases: combining them, and splitting them on the questions that a step asks.

use std::hash::Hash;

use super::Evaluator;
use super::question::{Flow, Halt};
use super::value::{Cases, Handful, Value};
use super::world::World;
use crate::exact::Odds;
use crate::lang::core::Node;
use crate::stack::deep;

impl Evaluator<'_> {
    /// Every combination of so many operands' values, which are evaluated in order.
    pub(super) fn operands(
        &mut self,
        count: usize,
        world: &World,
        mut operand: impl FnMut(&mut Self, usize, &World) -> Flow<Cases>,
    ) -> Flow<Odds<(Vec<Value>, World)>> {
        (0..count).try_fold(Odds::certain((Vec::with_capacity(count), world.clone())), |lists, place| {
            self.each(lists, |this, (mut list, world)| {
                let cases = operand(this, place, &world)?;
                let mut left = cases.rows.len();
                Ok(cases.relabel(|case| {
                    left -= 1;
                    let mut list = if left == 0 { std::mem::take(&mut list) } else { list.clone() };
                    list.push(case.value);
                    (list, case.world)
                }))
            })
        })
    }

    pub(super) fn with_operands(
        &mut self,
        parts: &[Node],
        world: &World,
        mut step: impl FnMut(&mut Self, &[Value], &World) -> Flow<Cases>,
    ) -> Flow<Cases> {
        let Some((last, others)) = parts.split_last() else { return step(self, &[], world) };
        // The last operand's combinations are never listed, since their results mostly merge.
        let lists = self.operands(others.len(), world, |this, place, world| this.eval(&others[place], world))?;
        self.each(lists, |this, (mut list, world)| {
            let cases = this.eval(last, &world)?;
            this.each(cases, |this, case| {
                list.truncate(others.len());
                list.push(case.value);
                this.settle(&case.world, &mut |this, world| step(this, &list, world))
            })
        })
    }

    /// Follows each outcome by a further step.
    pub(super) fn each<T: Hash + Eq, U: Hash + Eq>(
        &mut self,
        odds: Odds<T>,
        mut step: impl FnMut(&mut Self, T) -> Flow<Odds<U>>,
    ) -> Flow<Odds<U>> {
        let several = odds.rows.len() > 1;
        self.with_repeating(self.repeating || several, |this| {
            odds.then(|outcome| {
                if several {
                    this.context.check()?;
                }
                step(this, outcome)
            })
        })
    }

    /// Runs `step`, splitting the world on each question that it asks.
    pub(super) fn settle<T: Hash + Eq>(
        &mut self,
        world: &World,
        step: &mut dyn FnMut(&mut Self, &World) -> Flow<Odds<T>>,
    ) -> Flow<Odds<T>> {
        match step(self, world) {
            Err(Halt::Ask(question)) if question.sources().iter().any(|&source| source >= world.frozen()) => {
                if let Some(outright) = world.frozen_part(&question) {
                    return Err(Halt::Ask(outright.into()));
                }
                let replies = self.decide(&question, world)?;
                self.each(replies, |this, reply| {
                    deep(|| this.settle(&world.with_facts([((*question).clone(), reply)]), step))
                })
            }
            result => result,
        }
    }

    /// Replaces each case's value by something that is read from it.
    pub(super) fn read(
        &mut self,
        cases: Cases,
        mut reading: impl FnMut(&mut Self, &Value, &World) -> Flow<Value>,
    ) -> Flow<Cases> {
        self.observe(cases, |this, value, world| Ok(reading(this, value, world)?.within(world)))
    }

    pub(super) fn observe<T: Hash + Eq>(
        &mut self,
        cases: Cases,
        mut reading: impl FnMut(&mut Self, &Value, &World) -> Flow<T>,
    ) -> Flow<Odds<T>> {
        self.each(cases, |this, case| {
            this.settle(&case.world, &mut |this, world| Ok(Odds::certain(reading(this, &case.value, world)?)))
        })
    }

    /// The cases of `node` as they stand on their own, with all that is hidden in `world` taken as known.
    pub(super) fn apart(&mut self, node: &Node, world: &World) -> Flow<Cases> {
        if self.is_closed(node) {
            return self.eval(node, &World::EMPTY);
        }
        let cases = self.eval(node, &world.with_frozen(world.len()))?;
        self.set_apart(cases, world.len())
    }

    /// With what they show in place of the sources before `base`.
    pub(super) fn set_apart(&mut self, cases: Cases, base: usize) -> Flow<Cases> {
        self.observe(cases, |this, value, world| Ok(world.extract(&this.shown(value, base, world)?)))
    }

    fn shown(&mut self, value: &Value, base: usize, world: &World) -> Flow<Value> {
        Ok(match value {
            _ if value.sources().iter().all(|&source| source >= base) => value.clone(),
            Value::Open(amount) => world.resolved(amount, |unknown| unknown.source < base)?.into(),
            Value::Pending(pending) => pending.with_reward(self.shown(&pending.reward, base, world)?),
            _ => Handful::known(self.members(&value.handful(), world)?).into(),
        })
    }
}
