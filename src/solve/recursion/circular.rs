//! Calls that need their own results, and `stops`: both go to the equations.

use super::Caller;
use super::endless::Trials;
use crate::eval::core::{Node, Want};
use crate::eval::interpret::Arguments;
use crate::eval::model::{Call, Cases, Flow, Halt, Value, World};
use crate::exact::{Interval, Odds, Ratio};
use crate::solve::games::{chance_to_stop, solve};
use crate::support::error::{Cause, Error};
use crate::syntax::tree::RecipeId;

impl Caller<'_> {
    /// The calls that have been refused with `error`, since some call needs itself.
    pub(super) fn by_equations(&self, recipe: RecipeId, lists: Arguments, error: &Error) -> Flow<Cases> {
        let interpreter = self.interpreter;
        interpreter.each(lists, |(arguments, world)| {
            interpreter.settle(&world, &mut |world| {
                let wants = interpreter.core.recipes[recipe].parameters.iter().map(|&it| interpreter.core.wants[it]);
                let known =
                    arguments.iter().zip(wants).map(|(it, want): (_, Want)| interpreter.made_known(it, want, world));
                let call = Call { recipe, arguments: known.collect::<Flow<_>>()?, world: World::EMPTY };
                Ok(self.untangled(&call, error)?.relabel(|case| world.graft(case)))
            })
        })
    }

    fn untangled(&self, call: &Call, error: &Error) -> Flow<Cases> {
        let cycle = |call: &Call| self.interpreter.core.recipes[call.recipe].cycle;
        let mut tried = Vec::new();
        loop {
            self.calls.circular.take();
            match self.result(call, false) {
                Err(Halt::Fail(error)) if error.cause() == Some(Cause::Circular) => {}
                cases => return cases,
            }
            let root = self.calls.circular.take().filter(|it| cycle(it) != cycle(call)).unwrap_or_else(|| call.clone());
            // The first try solves for its statistics, and the second for what it makes of its own results.
            let is_open = root.world.is_empty() && tried.iter().filter(|&other| *other == root).count() < 2;
            let results = if is_open { solve(self.interpreter, &root)? } else { None };
            for (call, cases, findings) in results.ok_or_else(|| error.clone())? {
                self.calls.progress.borrow_mut().insert(call, super::Progress::Done(cases, findings));
            }
            tried.push(root);
        }
    }

    pub(super) fn stops(&self, node: &Node, world: &World) -> Flow<Cases> {
        self.interpreter.settle(world, &mut |world| {
            let known = self.interpreter.known(node, world)?;
            let chance = self.interpreter.with_values(&node.free, known, || self.chance_to_stop(node, 0))?;
            let yes = chance
                .as_point()
                .ok_or_else(|| Error::not_exact("the chance that this stops need not be a fraction"))?;
            Ok(Odds::by_chances(
                [false, true].map(|truth| Value::from(truth).within(world)),
                &[Ratio::ONE - yes, yes.clone()],
            ))
        })
    }

    /// Of a node whose variables are known: to about so many binary places, unless it is a fraction.
    pub fn chance_to_stop(&self, node: &Node, bits: u64) -> Flow<Interval> {
        let mut trials = Trials::default();
        chance_to_stop(self.interpreter, node, bits, &mut |found, calls| {
            if trials.is_due(found) { self.refuse_if_endless(found, &mut calls.cloned()) } else { Ok(()) }
        })
    }
}
