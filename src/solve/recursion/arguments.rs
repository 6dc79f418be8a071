//! Calls, and what becomes of arguments that are still hidden.
//!
//! A recursive recipe is worked out once for each list of arguments, so they are made known first where that can be
//! done. The others stay hidden. They are frozen: whatever the recipe asks about them, its caller is split on.

use super::Caller;
use crate::eval::core::{Place, Recipe, Want};
use crate::eval::interpret::Arguments;
use crate::eval::model::{Call, Cases, Flow, Handful, Pending, Value, World, add};
use crate::support::error::Error;
use crate::support::hint::Remedy;
use crate::syntax::tree::RecipeId;

/// So many calls with unbounded arguments may be entered one within the other, and ask so much about them.
const MOST_PEEKS: usize = 100;
/// After so many calls that only count an unbounded argument on, there is taken to be no end to them.
const MOST_SHIFTS: usize = 8;

/// Whether two calls differ, but only by numbers that are added to their unbounded arguments.
fn is_shifted(a: &Call, b: &Call) -> bool {
    let is_alike = |pair: (&Value, &Value)| match pair {
        (Value::Open(a), Value::Open(b)) => a.terms == b.terms,
        (a, b) => a == b,
    };
    a.recipe == b.recipe && a.arguments != b.arguments && a.arguments.iter().zip(&b.arguments).all(is_alike)
}

impl Caller<'_> {
    /// The call with each list of arguments.
    pub(super) fn call_each(&self, recipe: RecipeId, lists: Arguments, place: Place, world: &World) -> Flow<Cases> {
        let is_symbolic = |value: &Value| value.as_number().is_some_and(|number| !number.is_number());
        let is_outermost = world.is_empty() && self.calls.is_idle();
        let is_random = lists.only().is_none_or(|list| !list.1.is_empty());
        if !(is_outermost && is_random) || lists.outcomes().flat_map(|list| &list.0).any(is_symbolic) {
            return self.interpreter.each(lists, |(arguments, world)| self.call(recipe, arguments, place, &world));
        }
        // One chain with a random start, in place of one for each start.
        self.calls.joined.set(true);
        let starts =
            self.interpreter.each(lists, |(arguments, world)| self.call(recipe, arguments, Place::Tail, &world));
        let start = Call { recipe, arguments: vec![], world: World::EMPTY };
        let cases = self.interpreter.with_repeating(true, || self.chain(&start, starts?));
        self.calls.joined.set(false);
        cases
    }

    fn call(&self, recipe: RecipeId, mut arguments: Vec<Value>, place: Place, world: &World) -> Flow<Cases> {
        let definition = &self.interpreter.core.recipes[recipe];
        let zero = Value::ZERO;
        let carries = |&&place: &&usize| arguments[place].can_be_added() && arguments[place] != zero;
        if let Some(&accumulator) = definition.accumulators.iter().find(carries) {
            let total = std::mem::replace(&mut arguments[accumulator], zero);
            let rest = self.call(recipe, arguments, place, world)?;
            return self.infer().read(rest, &mut |rest, world| Ok(add(&world.total(rest)?, &total)?));
        }
        self.interpreter.settle(world, &mut |world| {
            let (mut known, mut bounded) = (Vec::new(), true);
            for (index, argument) in arguments.iter().enumerate() {
                let (argument, is_bounded) = self.known(argument, definition, index, world)?;
                known.push(argument);
                bounded &= is_bounded;
            }
            self.call_known(recipe, known, bounded, place, world)
        })
    }

    /// The argument at this index, with nothing hidden in it where that is as good; and whether it has finitely many
    /// values. Rolls in order count as unbounded, since they cannot be listed.
    fn known(&self, argument: &Value, recipe: &Recipe, index: usize, world: &World) -> Flow<(Value, bool)> {
        let Value::Handful(handful) = argument else {
            let known = self.infer().known_if_bounded(argument, world)?;
            return Ok((known.clone(), known.sources().is_empty()));
        };
        // A top-level `let` is the same in every call, so telling all its hands apart would merge nothing.
        if index >= recipe.arity && handful.is_finite() {
            return Ok((argument.clone(), true));
        }
        if self.interpreter.core.wants[recipe.parameters[index]] == Want::Order && world.ordered(handful).is_some() {
            return Ok((argument.clone(), false));
        }
        let mut sizes = vec![world.size_of(handful)?];
        sizes.extend(handful.open.iter().flatten().cloned());
        for size in sizes {
            if world.is_live(&size) || matches!(self.infer().known_if_bounded(&size.into(), world)?, Value::Open(_)) {
                return Ok((argument.clone(), false));
            }
        }
        Ok((Handful::known(self.infer().members(handful, world)?).into(), true))
    }

    fn call_known(
        &self,
        recipe: RecipeId,
        arguments: Vec<Value>,
        bounded: bool,
        place: Place,
        world: &World,
    ) -> Flow<Cases> {
        let latest = arguments.iter().flat_map(Value::sources).max();
        // Only a call that needs none of its caller's own rolls can be put off.
        let is_inherited = latest.is_none_or(|latest| latest < world.frozen());
        let frozen = match latest {
            None => World::EMPTY,
            Some(_) if is_inherited => world.frozen_sources(),
            Some(_) => world.with_frozen(world.len()),
        };
        let call = Call { recipe, arguments, world: frozen };
        if !bounded {
            let is_deep = self.calls.peeks.borrow().len() >= MOST_PEEKS;
            let is_endless = self.calls.peeks.borrow().iter().filter(|it| is_shifted(it, &call)).count() >= MOST_SHIFTS;
            if is_endless || is_deep && !is_inherited || world.len().max(world.facts().len()) > 2 * MOST_PEEKS {
                let name = &self.interpreter.core.recipes[recipe].name;
                let error = Error::not_exact(format!("`{name}` keeps passing on an argument that has no bound"));
                return Err(error
                    .with_help(Remedy::Simulate.advise("cap it with min(), or estimate it with {}"))
                    .into());
            }
            let is_cycle =
                self.calls.peeks.borrow().iter().any(|it| it.recipe == recipe && it.arguments == call.arguments);
            if !(is_inherited && (self.calls.following.get() || is_deep || is_cycle)) {
                return self.peek(call, place, world);
            }
        }
        let is_last = place == Place::Tail || place == Place::Term && self.calls.is_working_on(&call);
        if is_last && is_inherited {
            return Ok(Pending::of(call).certain(world));
        }
        Ok(self.result(&call, place != Place::Apart)?.relabel(|case| world.graft(case)))
    }

    /// Enters a recipe with an unbounded argument, which may then be part of its result. Its first question splits
    /// the caller's world, in which the argument may be bounded, or of no more interest: `rounds(hp - d6!)` either
    /// ends or has few states.
    fn peek(&self, call: Call, place: Place, world: &World) -> Flow<Cases> {
        let following = self.calls.following.take();
        self.calls.peeks.borrow_mut().push(call.clone());
        let cases = self.interpreter.enter(call.recipe, call.arguments, &world.with_frozen(world.len()));
        self.calls.peeks.borrow_mut().pop();
        self.calls.following.set(following);
        self.interpreter.each(cases?, |case| {
            let now = case.world.with_frozen(world.frozen());
            match &case.value {
                // Further out, the sources that a call mentions may have other numbers.
                Value::Pending(pending) if place != Place::Tail || !pending.call.world.is_empty() => {
                    let results = self.result(&pending.call, false)?.relabel(|result| now.graft(result));
                    self.infer().read(results, &mut |result, now| now.finish(pending.after, result, &pending.reward))
                }
                _ => Ok(case.value.certain(&now)),
            }
        })
    }

    /// The cases of the recipe's body, as they stand on their own.
    pub fn body(&self, call: &Call) -> Flow<Cases> {
        let following = self.calls.following.replace(!call.world.is_empty());
        let cases = self.interpreter.enter(call.recipe, call.arguments.clone(), &call.world);
        self.calls.following.set(following);
        if call.world.is_empty() { cases } else { self.infer().set_apart(cases?, call.world.len()) }
    }

    pub fn name_of(&self, call: &Call) -> String {
        call.written(self.interpreter.core, &self.interpreter.symbols.alphabet())
    }
}
