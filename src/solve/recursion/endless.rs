//! Proves that a recursion has endlessly many states, long before they fill the memory.
//!
//! Two calls lie on a line of calls. Bodies are evaluated with a letter t for the place on that line. If the call at
//! every t from 0 up can lead to one further along, there is no end to them.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::rc::Rc;

use super::Caller;
use crate::chain::endless;
use crate::eval::core::{Node, Place};
use crate::eval::interpret::{Arguments, Interpreter, Recursion};
use crate::eval::model::{Call, Cases, Counter, Flow, Pending, Value, World};
use crate::exact::{Letter, Ratio, Weight};
use crate::support::error::{Error, Result};
use crate::syntax::tree::RecipeId;

/// A proof is tried with so many calls found, and again each time that there are four times as many.
const FIRST_TRY: usize = 256;
/// It draws a line from each of so many recent calls to the latest.
const LINES: usize = 12;
/// In a long chain, it also draws lines among the farthest of so many recent calls.
const MANY_CALLS: usize = 2000;
/// It follows so many calls from the start of a line.
const MOST_STEPS: usize = 16;
/// And so many on a line along which no calls have been seen.
const FEW_STEPS: usize = 2;

/// How many proofs have been tried.
#[derive(Default)]
pub struct Trials(u32);

impl Trials {
    pub fn is_due(&mut self, calls: usize) -> bool {
        let is_due = calls / FIRST_TRY >= 4usize.saturating_pow(self.0);
        self.0 += u32::from(is_due);
        is_due
    }
}

/// Notes the calls that a body makes, in place of making them.
#[derive(Default)]
struct Probe(RefCell<Vec<Call>>);

impl Recursion for Probe {
    fn call(&self, from: &Interpreter, recipe: RecipeId, lists: Arguments, place: Place, world: &World) -> Flow<Cases> {
        for (mut arguments, _) in lists.outcomes().cloned() {
            for &accumulator in &from.core.recipes[recipe].accumulators {
                arguments[accumulator] = Ratio::ZERO.into();
            }
            if arguments.iter().all(|argument| argument.sources().is_empty()) {
                self.0.borrow_mut().push(Call { recipe, arguments, world: World::EMPTY });
            }
        }
        if place != Place::Tail {
            return Err(Error::not_exact("what follows depends on a result").into());
        }
        Ok(Pending::of(Call { recipe, arguments: vec![], world: World::EMPTY }).certain(world))
    }

    fn stops(&self, _: &Interpreter, _: &Node, _: &World) -> Flow<Cases> {
        Err(Error::not_exact("what follows depends on a result").into())
    }
}

impl Caller<'_> {
    /// So many calls have been `found`. These are some or all of them, the latest first.
    pub(super) fn refuse_if_endless(&self, found: usize, calls: &mut dyn Iterator<Item = Call>) -> Result<()> {
        let mut calls = Vec::from_iter(calls.take(if found > 10 * MANY_CALLS { MANY_CALLS } else { 1 + LINES }));
        let Some((latest, earlier)) = calls.split_first() else { return Ok(()) };
        self.refuse_along(latest, earlier)?;
        if calls.len() < MANY_CALLS {
            return Ok(());
        }
        // A counter beside its own record leads outwards only where the two meet.
        let size = |call: &Call| {
            call.arguments.iter().filter_map(|it| it.as_number()?.as_i64()).map(i128::from).map(i128::abs).sum::<i128>()
        };
        calls.sort_by_cached_key(|call| Reverse(size(call)));
        self.refuse_along(&calls[0], &calls[1..])
    }

    fn refuse_along(&self, latest: &Call, earlier: &[Call]) -> Result<()> {
        let seen = earlier.iter().take(LINES).map(|call| (call.clone(), MOST_STEPS));
        let mut lines = seen.chain(neighbours(latest).map(|call| (call, FEW_STEPS)));
        match lines.find(|(earlier, steps)| self.goes_on_for_ever(earlier, latest, *steps)) {
            Some((earlier, _)) => Err(endless(&latest.growth(&earlier, self.interpreter.core))),
            None => Ok(()),
        }
    }

    fn goes_on_for_ever(&self, earlier: &Call, latest: &Call, steps: usize) -> bool {
        let (outer, probe) = (self.interpreter, Rc::new(Probe::default()));
        let symbols = outer.symbols.clone();
        let t = symbols.alphabet().counter("t");
        let Some(start) = along(earlier, latest, &Ratio::letter(t)) else { return false };
        let mut calls = vec![start];
        for step in 0..steps {
            let Some(Call { recipe, arguments, .. }) = calls.get(step).cloned() else { break };
            // A fresh interpreter remembers no comparison, so the counter sees them all.
            let mut fresh = outer.afresh(probe.clone());
            fresh.symbols = symbols.clone();
            fresh.symbols.counter.replace(Some(Counter::new(t)));
            let (_, findings) = fresh.journal.apart(|| fresh.enter(recipe, arguments, &World::EMPTY));
            let is_uniform = fresh.symbols.counter.take().and_then(|it| it.base).is_none_or(|base| base.is_negative());
            let is_possible = findings.provisos.iter().all(|it| !it.value.mentions(t) || is_positive(&it.value, t));
            for call in probe.0.take().into_iter().filter(|_| is_uniform && is_possible) {
                if place_of(&call, earlier, latest).is_some_and(|place| is_positive(&(place - Ratio::letter(t)), t)) {
                    return true;
                }
                if calls.len() < steps && !calls.contains(&call) {
                    calls.push(call);
                }
            }
        }
        false
    }
}

/// The calls with one argument a step nearer to 0. A walk in a plane is found ring by ring, so no line through recent calls
/// leads outwards, but one through these does.
fn neighbours(call: &Call) -> impl Iterator<Item = Call> {
    call.arguments.iter().enumerate().filter_map(|(place, argument)| {
        let (number, mut neighbour) = (argument.as_number()?, call.clone());
        neighbour.arguments[place] = Value::from(number - Ratio::whole(number.as_i64()?.signum()));
        Some(neighbour)
    })
}

/// The call at this place on the line, where `latest` is at 0 and `earlier` at -1.
fn along(earlier: &Call, latest: &Call, place: &Ratio) -> Option<Call> {
    if earlier.recipe != latest.recipe || earlier.arguments.len() != latest.arguments.len() || !latest.world.is_empty()
    {
        return None;
    }
    let mut call = latest.clone();
    for (argument, before) in call.arguments.iter_mut().zip(&earlier.arguments).filter(|(now, before)| now != before) {
        let now = argument.as_number()?;
        *argument = Value::from(now + (now - before.as_number()?) * place);
    }
    Some(call)
}

/// Where on the line the call is, if it is on it.
fn place_of(call: &Call, earlier: &Call, latest: &Call) -> Option<Ratio> {
    let moving = latest.arguments.iter().zip(&earlier.arguments).position(|(now, before)| now != before)?;
    let number = |call: &Call| call.arguments.get(moving)?.as_number().cloned();
    let place = (number(call)? - number(latest)?) / (number(latest)? - number(earlier)?);
    (along(earlier, latest, &place)? == *call).then_some(place)
}

/// Whether its coefficients show that it is positive for every t from 0 up.
fn is_positive(value: &Ratio, t: Letter) -> bool {
    let is_so = |part: &Weight| {
        let coefficients = part.coefficients(t);
        coefficients.first().is_some_and(|constant| !constant.is_zero())
            && coefficients.iter().all(|it| it.last_letter().is_none() && !it.is_negative())
    };
    is_so(value.numerator()) && is_so(value.denominator())
}
