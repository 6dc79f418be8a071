//! Follows the calls that have been put off, as a chain.

use std::cell::RefCell;
use std::hash::Hash;

use smallvec::smallvec;

use super::Caller;
use super::endless::Trials;
use crate::chain::{Explored, Machine, Moves, Next, Precision};
use crate::eval::compile::{Chain, Paths};
use crate::eval::infer::{MOST_EXPLAINED, Reward};
use crate::eval::model::{After, Call, Case, Cases, Die, Flow, Halt, Value, World, add};
use crate::exact::{Map, Mass, Odds, Ratio};
use crate::support::error::{Cause, Error};

/// Compiled code takes about so many steps while the interpreter takes one call.
const COMPILED_STEPS: usize = 128;

/// A call on its way to a result.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Continuation {
    call: Call,
    after: After,
}

/// What a call that comes to a value gains, and where it leads.
type Step<'s> = &'s dyn Fn(After, &Value, &World) -> Flow<(Reward, Next<Continuation, Case>)>;

impl Caller<'_> {
    /// Follows the calls that `first` puts off.
    pub(super) fn chain(&self, call: &Call, first: Cases) -> Flow<Cases> {
        if !first.outcomes().any(|case| matches!(case.value, Value::Pending(_))) {
            return Ok(first);
        }
        let spare = self.interpreter.core.has_tuples.then(|| first.clone());
        match (self.chain_of_numbers(call, first), spare) {
            (Err(Halt::Fail(error)), Some(first)) if error.cause() == Some(Cause::Tuple) => {
                self.chain_of_tuples(call, first)?.ok_or(error.into())
            }
            (cases, _) => cases,
        }
    }

    fn chain_of_numbers(&self, call: &Call, first: Cases) -> Flow<Cases> {
        let subject = format!("`{}`", self.name_of(call));
        let chain = match self.compiled(call, &first)? {
            Some(Chain { exits, calls, paths }) => {
                let exits = Vec::from_iter(exits.into_iter().map(|exit| exit.alone()));
                let weighed = |masses: &[Mass]| {
                    self.infer().explain_size(&format!("{subject} makes"), calls, Vec::new());
                    Ok(Odds::in_proportion(exits.clone(), masses))
                };
                let kept = match paths {
                    Paths::Weighed(masses) => return weighed(&masses),
                    Paths::Kept(kept) => kept,
                };
                let is_explained = calls <= MOST_EXPLAINED;
                if !(is_explained || kept.flat.has_gains())
                    && let Some(masses) = kept.flat.masses(self.interpreter.context)?
                {
                    return weighed(&masses);
                }
                let named = (0..calls).filter(|_| is_explained).map(|state| {
                    let (call, after) = kept.call(state);
                    (Continuation { call, after }, state)
                });
                Explored { machine: kept.flat.machine(), states: named.collect(), exits }
            }
            None => self.explore(call, first, &|after, value, world| self.step(after, value, world))?,
        };
        self.infer().insist_on_stopping(&chain.machine, &subject)?;
        let name = |state: &Continuation| format!("{}{}", state.after.prefix(), self.name_of(&state.call));
        self.infer().explain(&format!("{subject} makes"), &chain, &name, &|case| case.value.to_string());
        self.outcomes(chain.machine, chain.exits)
    }

    /// Tuples that are gained on the way are the rolls of a run, whose total is the result. While the chain is found,
    /// a step gains the number of its roll. `None` if there are no tuples.
    fn chain_of_tuples(&self, call: &Call, first: Cases) -> Flow<Option<Cases>> {
        let rolls = RefCell::new(Map::<Case, ()>::default());
        let explored = self.explore(call, first, &|after, value, world| {
            let (gain, next) = match value {
                Value::Pending(pending) => {
                    let next = Continuation { call: pending.call.clone(), after: after.around(pending.after)? };
                    (after.signed(&pending.reward)?, Next::State(next))
                }
                _ => (world.finish(after.totalled(), value, &Ratio::ZERO.into())?, Next::Exit(Value::Rejected.alone())),
            };
            let roll = rolls.borrow_mut().insert_full(world.extract(&gain), ()).0;
            Ok((Reward::Fixed(smallvec![Ratio::from(roll as u64)]), next))
        })?;
        let rolls = Vec::from_iter(rolls.into_inner().into_keys());
        let Some(length) = rolls.iter().find_map(|roll| roll.value.length()) else { return Ok(None) };
        for roll in &rolls {
            roll.value.part(0, length)?;
        }
        self.infer().insist_on_stopping(&explored.machine, &format!("`{}`", self.name_of(call)))?;
        let script = explored.machine.with_effects(0, &|gains| gains[0].as_i64().map(|roll| roll as usize));
        let run = World::EMPTY.with_run(Die { rolls: rolls.into_iter().map(Odds::certain).collect(), script }, false);
        self.infer().totals(Odds::certain(run)).map(Some)
    }

    /// The chain from a call, unsolved; or its cases, where they come with no more work.
    pub fn unsolved(&self, call: &Call) -> Flow<Result<(Machine, Vec<Case>), Cases>> {
        self.calls.joined.set(true);
        let found = self.interpreter.with_repeating(true, || {
            let first = self.body(call)?;
            Ok(match self.compiled(call, &first)? {
                Some(Chain { exits, paths, .. }) => {
                    let exits = exits.into_iter().map(|exit| exit.alone());
                    match paths {
                        Paths::Weighed(masses) => Err(Odds::in_proportion(exits, &masses)),
                        Paths::Kept(kept) => Ok((kept.flat.machine(), exits.collect())),
                    }
                }
                None => {
                    let chain = self.explore(call, first, &|after, value, world| self.step(after, value, world))?;
                    Ok((chain.machine, chain.exits))
                }
            })
        });
        self.calls.joined.set(false);
        found
    }

    /// Compiled code starts afresh, so it is not used where the next calls have mostly been worked out already.
    fn compiled(&self, call: &Call, first: &Cases) -> Flow<Option<Chain>> {
        let onward = first.outcomes().filter_map(|case| match &case.value {
            Value::Pending(pending) if pending.call != *call => Some(&pending.call),
            _ => None,
        });
        if 2 * onward.clone().filter(|call| self.calls.is_done(call)).count() > onward.count() {
            return Ok(None);
        }
        self.interpreter.compiled_chain(call, first, &mut self.watcher())
    }

    /// The results of a call that gains nothing on the way, with their chances rounded down, if its recipes can be compiled.
    pub fn rounded(&self, call: &Call, precision: Precision) -> Flow<Option<Odds<Option<Value>>>> {
        self.interpreter.compiled_spread(call, precision, &mut self.watcher())
    }

    fn watcher(&self) -> impl FnMut(usize, usize, &dyn Fn(usize) -> Call) -> Result<(), Error> {
        let mut trials = Trials::default();
        move |steps, found, call_at| {
            if !trials.is_due(steps / COMPILED_STEPS) {
                return Ok(());
            }
            self.refuse_if_endless(found, &mut (0..found).rev().map(call_at))
        }
    }

    fn explore(&self, call: &Call, first: Cases, step: Step) -> Flow<Explored<Continuation, Case>> {
        let (core, context, mut first) = (self.interpreter.core, self.interpreter.context, Some(first));
        let mut trials = Trials::default();
        let moves_from = |Continuation { call, after }: &Continuation, moves: &mut Moves<Continuation, Case>| {
            if trials.is_due(moves.found().len()) {
                self.refuse_if_endless(moves.found().len(), &mut moves.found().rev().map(|state| state.call.clone()))?;
            }

            let cases = match first.take().or_else(|| self.finished(call).filter(Cases::are_listed)) {
                Some(cases) => cases,
                None => self.body(call)?,
            };
            let steps = self.infer().observe(cases, &mut |value, world| step(*after, value, world))?;
            for ((reward, next), weight) in steps.rows {
                reward.pay(moves, Ratio::new(&weight, &steps.total), next);
            }
            Flow::Ok(())
        };
        let growth = |latest: &Continuation| Some(latest.call.growth(call, core));
        Machine::explore(Continuation { call: call.clone(), after: After::default() }, 1, context, moves_from, growth)
    }

    fn step(&self, after: After, value: &Value, world: &World) -> Flow<(Reward, Next<Continuation, Case>)> {
        let Value::Pending(pending) = value else {
            let result = world.finish(after, value, &Ratio::ZERO.into())?;
            if after.counts() {
                result.amount()?;
            }
            return Ok((Reward::Fixed(smallvec![Ratio::ZERO]), Next::Exit(world.extract(&result))));
        };
        let reward = self.infer().reward(&[after.signed(&pending.reward)?.amount()?], world)?;
        Ok((reward, Next::State(Continuation { call: pending.call.clone(), after: after.around(pending.after)? })))
    }

    /// Where there are rewards, all numeric results together are one unknown total.
    pub fn outcomes(&self, machine: Machine, exits: Vec<Case>) -> Flow<Cases> {
        let edges = || machine.states.iter().flatten();
        if edges().all(|edge| edge.effect[0].is_zero()) {
            return Ok(Odds::in_proportion(exits, &machine.masses(self.interpreter.context)?));
        }
        if edges().count() == machine.states.len() && exits[0].value != Value::Lost {
            let reward: Ratio = edges().map(|edge| edge.effect[0].clone()).sum();
            return Ok(add(&exits[0].value, &reward.into())?.certain(&exits[0].world));
        }
        let ending = |exit: &Case| exit.value.is_numeric().then(|| self.infer().mixture(Odds::certain(exit.clone())));
        let endings = exits.iter().map(|exit| ending(exit).transpose()).collect::<Flow<Vec<Option<Machine>>>>()?;
        let with_endings = |machine: Machine| machine.followed_by(&endings).expect("a reward is added to a number");
        if endings.iter().all(Option::is_some) {
            return Ok(Odds::certain(Case::total_of(with_endings(machine))));
        }
        if endings.iter().all(Option::is_none) && exits.len() == 1 {
            return Ok(Odds::certain(exits[0].clone()));
        }
        let total = with_endings(machine.clone());
        let scale = Machine::step(total.mass(self.interpreter.context)?.inverse(), total.no_gains());
        let total = Case::total_of(Machine::in_turn([&scale, &total], 1, self.interpreter.context)?);
        let odds = Odds::in_proportion(exits, &machine.masses(self.interpreter.context)?);
        Ok(odds.map(|exit| if exit.value.is_numeric() { total.clone() } else { exit }))
    }
}
