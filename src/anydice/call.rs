//! Calls: how arguments are coerced, how dice expand into runs, and how deep that may go.

use std::collections::BTreeSet;
use std::rc::Rc;

use smallvec::SmallVec;

use super::built_in::BuiltIn;
use super::die::Die;
use super::machine::Machine;
use super::memory::{Entry, Inputs, Work};
use super::mixture::Mixture;
use super::pool::Pool;
use super::remark::Remark;
use super::tree::{Function, Kind, Shape, Variable};
use super::value::Value::{self, Dice, Number, Sequence};
use crate::exact::Weight;
use crate::support::error::{Error, Result};
use crate::support::suggestions::nearest;

/// A call of fewer steps is as quick to make again as to look up.
const WORTH_KEEPING: u64 = 40;
/// About what each nested call takes of the stack.
const BYTES_A_CALL: u128 = 8000;

#[derive(Clone, Copy, PartialEq)]
pub enum Callee {
    BuiltIn(BuiltIn),
    /// A place in `Script::functions`.
    Function(usize),
}

pub struct Nesting {
    limit: u64,
    /// How many more calls may be nested in the one at hand.
    room: u64,
    /// The least room that has been left since that call began, or `None` once a call has been cut off.
    least: Option<u64>,
}

impl Nesting {
    pub fn new(limit: u64) -> Nesting {
        Nesting { limit, room: limit, least: Some(limit) }
    }
}

/// An argument, as its parameter takes it.
pub enum Argument {
    Fixed(Value),
    /// One run for each total.
    Totals(Rc<Die>),
    /// One run for each sorted roll.
    Rolls(Pool),
}

/// The runs of one call.
struct Expansion<'a> {
    callee: Callee,
    /// What each parameter should hold in the run at hand.
    bound: Inputs,
    mixture: Mixture<'a>,
    /// Whether to keep AnyDice's fault, by which an assignment to a parameter outlasts its run.
    may_leak: bool,
    has_leaked: bool,
}

impl<'a> Machine<'a> {
    pub fn call(&mut self, shape: Shape, mut inputs: Inputs) -> Result<Value> {
        self.step()?;
        let index = match self.callees[shape] {
            None => return Err(self.unknown_function(shape)),
            Some(callee @ Callee::BuiltIn(built_in)) => {
                return if inputs.iter().any(|input| matches!(input, Dice(_))) {
                    self.remembered(Work::BuiltIn(built_in), inputs, &|it, inputs| it.apply(callee, inputs))
                } else {
                    self.apply(callee, &inputs)
                };
            }
            Some(Callee::Function(index)) => index,
        };
        let Nesting { limit, room, least } = self.nesting;
        if room == 0 {
            self.nesting.least = None;
            self.remark(Remark::FunctionDepth(limit));
            return Ok(Value::empty());
        } else if limit - room > 100 {
            self.context.reserve(BYTES_A_CALL * u128::from(limit - room), "this depth of calls")?;
        }
        if self.inherited[index].is_some() {
            let (count, key) = (inputs.len(), self.key(index, inputs));
            if let Some(entry) = self.memory.recall(&key, room) {
                let is_whole = *entry.room.end() == u64::MAX;
                self.nesting.least = least.min(is_whole.then(|| room - entry.room.start()));
                return Ok(entry.result.clone());
            }
            inputs = key.1;
            inputs.truncate(count);
        }
        let steps = self.steps;
        self.nesting = Nesting { limit, room: room - 1, least: Some(room - 1) };
        let result = self.apply(Callee::Function(index), &inputs);
        let left = self.nesting.least;
        self.nesting = Nesting { limit, room, least: least.min(left) };
        let result = result?;
        if self.steps - steps >= WORTH_KEEPING {
            let (key, room) = (self.key(index, inputs), left.map_or(room..=room, |left| room - left..=u64::MAX));
            self.memory.keep(key, Entry { result: result.clone(), room });
        }
        Ok(result)
    }

    /// All that a call's result depends on.
    fn key(&mut self, function: usize, mut inputs: Inputs) -> (Work, Inputs) {
        let inherited = self.inherited[function].take().unwrap_or_else(|| self.inherited_by(function));
        for &variable in inherited.iter() {
            // A variable never loses its value within a call, but may have none in an earlier one.
            let value = self.variables[variable].clone();
            inputs.extend([value.is_some().into()].into_iter().chain(value));
        }
        self.inherited[function] = Some(inherited);
        (Work::Call(function), inputs)
    }

    fn inherited_by(&self, function: usize) -> Rc<[Variable]> {
        let mut reached = BTreeSet::from([function]);
        let mut waiting = vec![function];
        let mut inherited = BTreeSet::new();
        while let Some(uses) = waiting.pop().map(|next| &self.script.functions[next].uses) {
            inherited.extend(&uses.inherits);
            for &shape in &uses.calls {
                if let Some(Callee::Function(callee)) = self.callees[shape]
                    && reached.insert(callee)
                {
                    waiting.push(callee);
                }
            }
        }
        inherited
            .into_iter()
            .filter(|variable| !self.script.functions[function].parameters.contains(variable))
            .collect()
    }

    fn function(&self, callee: Callee) -> Option<&'a Function> {
        if let Callee::Function(index) = callee { Some(&self.script.functions[index]) } else { None }
    }

    fn apply(&mut self, callee: Callee, inputs: &[Value]) -> Result<Value> {
        let kinds = match callee {
            Callee::BuiltIn(built_in) => built_in.kinds(),
            Callee::Function(index) => &self.script.functions[index].kinds,
        };
        let mut arguments = SmallVec::<[Argument; 4]>::new();
        for (input, kind) in inputs.iter().zip(kinds) {
            arguments.push(match (kind, input) {
                (Kind::Number | Kind::Sequence, _) if input.is_empty_die() => {
                    self.remark(Remark::LostChance);
                    return Ok(Die::lost().into());
                }
                (Kind::Number, Sequence(_) | Dice(_)) => Argument::Totals(self.sum(input)?),
                (Kind::Sequence, Dice(pool)) => Argument::Rolls(pool.clone()),
                (Kind::Sequence, Number(number)) => Argument::Fixed(Sequence([*number].into())),
                (Kind::Dice, Number(_) | Sequence(_)) => Argument::Fixed(self.sum(input)?.into()),
                _ => Argument::Fixed(input.clone()),
            });
        }
        if let Callee::BuiltIn(built_in) = callee
            && let Some(result) = self.shortcut(built_in, &arguments)?
        {
            return Ok(result);
        }
        let place = self.place;
        let (result, has_leaked) = self.in_frame(callee, &arguments, true)?;
        if has_leaked && self.in_frame(callee, &arguments, false).map_or(true, |(sound, _)| sound != result) {
            self.context.check()?;
            self.place = place;
            self.remark(Remark::LeakingParameter);
        }
        Ok(result)
    }

    /// All the runs of a call, which share one frame. Also whether an assignment leaked from one into another.
    fn in_frame(&mut self, callee: Callee, arguments: &[Argument], may_leak: bool) -> Result<(Value, bool)> {
        let assigned = self.function(callee).into_iter().flat_map(|function| &function.uses.assigns);
        let saved =
            SmallVec::<[_; 8]>::from_iter(assigned.map(|&variable| (variable, self.variables[variable].clone())));
        let fixed = arguments.iter().map(|it| if let Argument::Fixed(value) = it { Some(value.clone()) } else { None });
        let result = match fixed.collect::<Option<Inputs>>() {
            Some(values) => {
                self.bind_all(callee, &values);
                self.run_once(callee, &values).map(|result| (result, false))
            }
            None => self.mix(callee, arguments, may_leak),
        };
        for (variable, value) in saved {
            self.variables[variable] = value;
        }
        result
    }

    fn mix(&mut self, callee: Callee, arguments: &[Argument], may_leak: bool) -> Result<(Value, bool)> {
        let (bound, mixture) = (Inputs::from_elem(Number(0), arguments.len()), Mixture::new(self.context));
        let mut expansion = Expansion { callee, bound, mixture, may_leak, has_leaked: false };
        self.expand(arguments, &Weight::ONE, &mut expansion)?;
        let slack = arguments.iter().fold(Weight::ZERO, |slack, argument| match argument {
            Argument::Fixed(_) => slack,
            Argument::Totals(die) => slack + &die.slack,
            Argument::Rolls(pool) => slack + &pool.die.slack * Weight::from(pool.count),
        });
        Ok((expansion.mixture.finish(&slack, self.context)?.into(), expansion.has_leaked))
    }

    /// One loop for each argument, with the first innermost. A parameter is bound only when its own loop steps.
    fn expand(&mut self, arguments: &[Argument], weight: &Weight, expansion: &mut Expansion) -> Result<()> {
        let Some((last, inner)) = arguments.split_last() else { return self.add_run(weight, expansion) };
        let parameter = self.function(expansion.callee).map(|function| function.parameters[inner.len()]);
        let (lowest_first, context, mut first_roll) = (self.lowest_first, self.context, true);
        let mut step = |value: Value, share: &Weight| {
            // AnyDice writes each roll into one sequence, so a parameter that has been given another keeps that.
            let is_detached = |held: &Option<Value>| match (last, held, &expansion.bound[inner.len()]) {
                (Argument::Rolls(_), Some(Sequence(held)), Sequence(given)) => !Rc::ptr_eq(held, given),
                _ => matches!(last, Argument::Rolls(_)),
            };
            if let Some(parameter) = parameter
                && (std::mem::take(&mut first_roll) || !is_detached(&self.variables[parameter]))
            {
                self.variables[parameter] = Some(value.clone());
            }
            expansion.bound[inner.len()] = value;
            self.expand(inner, &(weight * share), expansion)
        };
        match last {
            Argument::Fixed(value) => step(value.clone(), &Weight::ONE),
            Argument::Totals(die) => die.rows.iter().try_for_each(|(total, share)| step(Number(*total), share)),
            Argument::Rolls(pool) => {
                let each = pool.die.total.bytes_of_power(pool.count) + u128::from(pool.count) + 64;
                context.reserve(each.saturating_mul(pool.count.into()), "listing these rolls")?;
                pool.each_roll(lowest_first, &mut |roll, share| step(Sequence(roll.into()), share))
            }
        }
    }

    fn add_run(&mut self, weight: &Weight, expansion: &mut Expansion) -> Result<()> {
        self.step()?;
        if !expansion.may_leak {
            self.bind_all(expansion.callee, &expansion.bound);
        } else if let Some(function) = self.function(expansion.callee).filter(|_| !expansion.has_leaked) {
            let mut parameters = function.parameters.iter().zip(&expansion.bound);
            expansion.has_leaked =
                parameters.any(|(&parameter, value)| self.variables[parameter].as_ref() != Some(value));
        }
        let result = self.run_once(expansion.callee, &expansion.bound)?;
        match result.number() {
            Some(number) => expansion.mixture.add_number(number, weight),
            None => expansion.mixture.add(self.sum(&result)?, weight),
        }
        Ok(())
    }

    /// Of two parameters with one name, the first wins.
    fn bind_all(&mut self, callee: Callee, values: &[Value]) {
        let parameters = self.function(callee).map_or(&[][..], |function| &function.parameters);
        for (&parameter, value) in parameters.iter().zip(values).rev() {
            self.variables[parameter] = Some(value.clone());
        }
    }

    fn run_once(&mut self, callee: Callee, values: &[Value]) -> Result<Value> {
        match callee {
            Callee::BuiltIn(built_in) => self.built_in(built_in, values),
            Callee::Function(index) => {
                Ok(self.run(&self.script.functions[index].body)?.break_value().flatten().unwrap_or_else(Value::empty))
            }
        }
    }

    fn unknown_function(&self, shape: Shape) -> Error {
        let shapes = &self.script.shapes;
        let defined = self.script.functions.iter().map(|function| shapes[function.shape].as_str());
        let help = match nearest(&shapes[shape], defined.chain(BuiltIn::shapes())) {
            Some(near) if near == shapes[shape] => "a function has to be defined before it is called".into(),
            Some(near) => format!("did you mean `[{near}]`?"),
            None => "its words, and the places of its values, have to match a definition's".into(),
        };
        Error::bad_input(format!("there is no function `[{}]`", shapes[shape])).with_help(help)
    }
}
