//! Recursion, followed only as far as any chance gets. Tail calls are states that it is spread over. Other calls may lie only
//! so deep within each other, and the depth is doubled until next to nothing is lost.

use std::cell::{Cell, RefCell};

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::Encloser;
use super::intervals::truths;
use super::sketch::put_off;
use crate::chain::{Next, spread, too_slow};
use crate::eval::core::{Node, Op, Place, Want};
use crate::eval::model::{Call, Cases, Flow, Halt, Pending, Value, World, add};
use crate::exact::{Interval, Odds, Ratio};
use crate::solve::games::approximate;
use crate::solve::walk::{Walk, is_stand_in, kept, lost, out_of_reach};
use crate::support::error::ErrorKind;

const MOST_DEPTH: u64 = 4096;
/// Results with more rows are taken to spread too thinly ever to settle.
const MOST_ROWS: usize = 3000;
/// A mean is given up where so many pairs of a call and a total have been reached, and there are many calls too.
const MOST_STATES: usize = 100_000;
/// So many further calls are searched for an error.
const MOST_LOOKED_AT: usize = 2000;

#[derive(Default)]
pub struct Results {
    /// By how deep further calls may lie. `None` while it is being worked out.
    known: RefCell<FxHashMap<(Call, Want, u64), Option<Cases>>>,
    depth: Cell<u64>,
    /// Whether some call has been too deep.
    is_cut: Cell<bool>,
    has_looked_on: Cell<bool>,
}

impl Encloser<'_> {
    pub fn result(&self, call: Call, place: Place, want: Want) -> Flow<Cases> {
        let Results { depth, is_cut, .. } = &self.recursion;
        match (place, depth.get()) {
            (Place::Tail, _) if want != Want::Nothing => {
                return Ok(put_off(call, self.caller.interpreter.core)?.certain(&World::EMPTY));
            }
            (Place::Apart, _) => {}
            (_, 0) => {
                is_cut.set(true);
                return Ok(Odds::certain(lost()));
            }
            (_, depth) => return self.to_depth(&call, want, depth - 1),
        }
        if self.outright
            && let Some(cases) = self.by_machine(&call)?
        {
            return Ok(cases);
        }
        let (mut depth, mut before) = (16, Ratio::ONE);
        loop {
            is_cut.set(false);
            let cases = self.to_depth(&call, want, depth)?;
            let rest = Ratio::ONE - kept(cases.clone()).1;
            // Once the depth loses no more than the other cuts do, only more precision helps.
            let is_stuck = rest > &before / Ratio::whole(4);
            if !is_cut.get()
                || rest < Ratio::power_of_two(if is_stuck { self.bits * 3 / 4 } else { self.bits }).inverse()
            {
                return Ok(cases);
            } else if depth >= MOST_DEPTH || is_stuck && rest != Ratio::ONE && depth >= 64 {
                return Err(too_slow().into());
            }
            (depth, before) = (2 * depth, rest);
        }
    }

    /// Where the exact side can find the chain, and only solving it would take long.
    fn by_machine(&self, call: &Call) -> Flow<Option<Cases>> {
        if call.arguments.iter().any(is_stand_in) {
            return Ok(None);
        }
        let found = match self.caller.rounded(call, self.precision()) {
            Ok(Some(ends)) => return Ok(Some(ends.relabel(|end| end.map_or_else(lost, Value::alone)))),
            Ok(None) => self.caller.unsolved(call),
            Err(halt) => Err(halt),
        };
        let cases = match found {
            Ok(Ok((machine, exits))) if machine.always_stops() => self.totals(&machine, &exits),
            Ok(Ok(_)) => return Err(too_slow().into()),
            Ok(Err(cases)) => Ok(cases),
            Err(Halt::Fail(error)) if error.is_beyond_exact() => return Ok(None),
            Err(halt) => Err(halt),
        };
        self.narrowed(cases?, 0)
    }

    fn to_depth(&self, call: &Call, want: Want, depth: u64) -> Flow<Cases> {
        let (Results { known, .. }, key) = (&self.recursion, (call.clone(), want, depth));
        if let Some(cases) = known.borrow().get(&key) {
            self.recursion.is_cut.set(true);
            return cases.clone().ok_or_else(out_of_reach);
        }
        known.borrow_mut().insert(key.clone(), None);
        let outer = self.recursion.depth.replace(depth);
        let cases = self.follow(Pending::of(call.clone()), want, None);
        self.recursion.depth.set(outer);
        let cases = cases?;
        if cases.rows.len() > MOST_ROWS && depth > 0 && outer > 0 {
            return Err(too_slow().into());
        }
        known.borrow_mut().insert(key, Some(cases.clone()));
        Ok(cases)
    }

    /// From a call that has been put off. Once more than the `ceiling` has been gained, one more than that is the result.
    pub fn follow(&self, first: Value, want: Want, ceiling: Option<&Ratio>) -> Flow<Cases> {
        let Value::Pending(first) = first else { unreachable!("it has been put off") };
        let (walk, mut bodies) = (self.walk(want), FxHashMap::<Call, Vec<(Value, Ratio)>>::default());
        let start = (first.call.clone(), first.after, first.reward.clone());
        let mut states = 0;
        let ends = spread(start, self.precision(), walk.interpreter.context, &mut |(call, after, reward)| {
            if let Some(ceiling) = ceiling.filter(|&it| reward.as_number().is_some_and(|gained| gained > it)) {
                return Ok(vec![(Next::Exit((ceiling + Ratio::ONE).into()), Ratio::ONE)]);
            }
            states += 1;
            if self.averages && states > MOST_STATES && bodies.len() > MOST_ROWS {
                return Err(too_slow().into());
            }
            if !bodies.contains_key(call) {
                let cases = walk.listed(walk.body(call)?)?;
                bodies
                    .insert(call.clone(), cases.chances().map(|(case, chance)| (case.value.clone(), chance)).collect());
            }
            let mut moves = Vec::new();
            for (value, chance) in &bodies[call] {
                let next = match value {
                    _ if !chance.is_number() => return Err(out_of_reach()),
                    Value::Lost => continue,
                    Value::Pending(it) => Next::State((
                        it.call.clone(),
                        after.around(it.after)?,
                        add(reward, &after.signed(&it.reward)?)?,
                    )),
                    _ => Next::Exit(World::EMPTY.finish(*after, value, reward)?),
                };
                moves.push((next, chance.clone()));
            }
            Ok(moves)
        })?;
        if !self.recursion.has_looked_on.replace(true) {
            self.look_on(&bodies, want)?;
        }
        // A mere trace would only lengthen the tables that are made from this one.
        let trace = Ratio::power_of_two(self.bits + 20);
        let rows = ends.rows.into_iter().map(|(end, weight)| match end {
            Some(value) if !(&weight * trace.numerator() - &ends.total).is_negative() => (value.alone(), weight),
            _ => (lost(), weight),
        });
        Ok(Odds::merged(rows))
    }

    /// Goes on past the calls that hold any chance worth following, since an error there is still an error.
    fn look_on(&self, bodies: &FxHashMap<Call, Vec<(Value, Ratio)>>, want: Want) -> Flow<()> {
        let (walk, core) = (self.walk(want), self.caller.interpreter.core);
        let recipes = bodies.keys().map(|call| &core.recipes[call.recipe].body);
        if !core.reaches(recipes, Node::can_fail) || core.recipes.iter().any(|recipe| recipe.body.recurs) {
            return Ok(());
        }
        let call_in = |value: &Value| if let Value::Pending(it) = value { Some(it.call.clone()) } else { None };
        let onward = bodies.values().flatten().filter_map(|(value, _)| call_in(value));
        let mut calls = IndexSet::<Call>::from_iter(onward.filter(|call| !bodies.contains_key(call)));
        for index in 0..MOST_LOOKED_AT {
            let Some(call) = calls.get_index(index) else { break };
            match walk.body(call).and_then(|cases| walk.listed(cases)) {
                Err(Halt::Fail(error)) if error.kind() != ErrorKind::BadInput => {
                    return Ok(walk.interpreter.context.check()?);
                }
                cases => calls.extend(
                    cases?.outcomes().filter_map(|it| call_in(&it.value)).filter(|it| !bodies.contains_key(it)),
                ),
            }
        }
        Ok(())
    }

    pub fn stops(&self, node: &Node) -> Flow<Cases> {
        let chance = match self.caller.chance_to_stop(node, self.bits + 16) {
            Err(Halt::Fail(error)) if error.is_beyond_exact() => match self.chance_to_end(node)? {
                Some(chance) => chance,
                // What is seen to stop does; but what is not may stop too.
                None => Interval { low: kept(self.walk(Want::Total).eval(node, &World::EMPTY)?).1, high: Ratio::ONE },
            },
            chance => chance?,
        };
        Ok(truths(&chance, &World::EMPTY))
    }

    /// Where bounds are wanted outright: the value of a game.
    pub fn game(&self, walk: Walk, node: &Node) -> Flow<Option<Value>> {
        let core = walk.interpreter.core;
        if !self.outright
            || !matches!(node.op, Op::Call(_, Place::Apart) | Op::Statistic(..))
            || walk.has_stand_ins(node)
            || !walk.interpreter.is_closed(node)
        {
            return Ok(None);
        }
        let cycles = core.games();
        let widest = Ratio::power_of_two(self.bits - 3).inverse();
        let interval = if cycles.is_empty() { None } else { approximate(walk.interpreter, node, &cycles, &widest)? };
        Ok(interval.map(|interval| self.intervals.value(interval)))
    }
}
