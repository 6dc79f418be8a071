//! Splits cases on the questions that a step asks.

use std::hash::Hash;

use super::Inference;
use crate::eval::model::{Cases, Flow, Halt, Handful, Question, Value, World, by_parts};
use crate::exact::Odds;
use crate::support::stack::deep;

impl Inference<'_> {
    /// Runs `step`, splitting the world on each question that it asks.
    pub fn settle<T: Hash + Eq>(&self, world: &World, step: &mut dyn FnMut(&World) -> Flow<Odds<T>>) -> Flow<Odds<T>> {
        match step(world) {
            Err(Halt::Ask(question)) if question.sources().iter().any(|&source| source >= world.frozen()) => {
                self.split_on(&question, world)?.then(self.context, &mut |world| deep(|| self.settle(&world, step)))
            }
            result => result,
        }
    }

    fn split_on(&self, question: &Question, world: &World) -> Flow<Odds<World>> {
        if let Some(outright) = world.frozen_part(question) {
            return Err(Halt::Ask(outright.into()));
        }
        Ok(self.decide(question, world)?.relabel(|reply| world.with_facts([(question.clone(), reply)])))
    }

    /// Replaces each case's value by something that is read from it.
    pub fn read(&self, cases: Cases, reading: &mut dyn FnMut(&Value, &World) -> Flow<Value>) -> Flow<Cases> {
        self.observe(cases, &mut |value, world| Ok(reading(value, world)?.within(world)))
    }

    pub fn observe<T: Hash + Eq>(
        &self,
        cases: Cases,
        reading: &mut dyn FnMut(&Value, &World) -> Flow<T>,
    ) -> Flow<Odds<T>> {
        cases.then(self.context, &mut |case| {
            self.settle(&case.world, &mut |world| Ok(Odds::certain(reading(&case.value, world)?)))
        })
    }

    pub fn totals(&self, cases: Cases) -> Flow<Cases> {
        self.read(cases, &mut |value, world| world.total(value))
    }

    /// With what they show in place of the sources before `base`.
    pub fn set_apart(&self, cases: Cases, base: usize) -> Flow<Cases> {
        self.observe(cases, &mut |value, world| Ok(world.extract(&self.shown(value, base, world)?)))
    }

    fn shown(&self, value: &Value, base: usize, world: &World) -> Flow<Value> {
        Ok(match value {
            _ if value.sources().iter().all(|&source| source >= base) => value.clone(),
            Value::Open(amount) => world.resolved(amount, |unknown| unknown.source < base)?.into(),
            Value::Tuple(parts) => by_parts(parts.len(), |place| self.shown(&parts[place], base, world))?,
            Value::Pending(pending) => pending.with_reward(self.shown(&pending.reward, base, world)?),
            _ => Handful::known(self.members(&value.handful(), world)?).into(),
        })
    }
}
