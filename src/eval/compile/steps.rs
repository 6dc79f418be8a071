//! Runs a recipe's compiled body, and turns its rows into the steps of a chain.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::code::{Code, Slot};
use super::run::{PutOff, Runner, Step, Stop};
use super::states::{Kind, States};
use super::word::{PUT_OFF, Word};
use crate::chain::{self, Next};
use crate::eval::model::{After, Call, Cases, Value, World};
use crate::exact::{Ratio, Weight};

/// Each recipe's code and the slots of its parameters, if it has been translated.
pub type Bodies = [Option<(Code, Range<Slot>)>];

pub struct Stepper<'a> {
    pub runner: Runner<'a>,
    pub exits: IndexSet<Value, FxBuildHasher>,
    /// The exit that each result comes to.
    results: FxHashMap<(After, Word), usize>,
    /// What the steps' gains stand for. The first is 0.
    pub rewards: IndexSet<Word, FxBuildHasher>,
    /// The latest state's steps, and the total of their weights.
    pub steps: Vec<chain::Step>,
    pub total: i64,
    /// For each state, the place among `steps` where a step to it was last put.
    places: Vec<u32>,
}

impl<'a> Stepper<'a> {
    pub fn new(runner: Runner<'a>) -> Stepper<'a> {
        Stepper {
            runner,
            exits: Default::default(),
            results: Default::default(),
            rewards: IndexSet::from_iter([Word::ZERO]),
            steps: Vec::new(),
            total: 1,
            places: Vec::new(),
        }
    }

    pub fn number(&mut self, call: &Call, states: &mut States) -> Step<usize> {
        let arguments = self.arguments_of(call)?;
        Ok(states.number(call.recipe, After::default(), &self.runner.arguments[arguments]))
    }

    /// The steps to cases that the interpreter has found.
    pub fn step_to(&mut self, cases: &Cases, into: &mut States) -> Step<()> {
        self.runner.rows.0.clear();
        for (case, weight) in &cases.rows {
            let word = match &case.value {
                Value::Pending(pending) => {
                    let recipe = pending.call.recipe;
                    let arguments = self.arguments_of(&pending.call)?;
                    let after = pending.after;
                    let reward = self.runner.lexicon.word(&pending.reward).ok_or(Stop)?;
                    self.runner.put_off(PutOff { recipe, arguments, after, reward })
                }
                value => self.runner.lexicon.word(value).ok_or(Stop)?,
            };
            self.runner.rows.0.push((word, weight.clone()));
        }
        self.take_rows(After::default(), &cases.total, into)
    }

    /// Runs the state's body. Its rows are then to be taken.
    #[inline]
    pub fn run(&mut self, bodies: &Bodies, states: &States, state: usize) -> Step<(After, Weight)> {
        let (Kind { recipe, after, .. }, arguments) = states.get(state);
        let (body, slots) = bodies[recipe].as_ref().filter(|_| states.has_room()).ok_or(Stop)?;
        self.runner.slots[slots.clone()].iter_mut().zip(arguments).for_each(|(slot, argument)| *slot = *argument);
        Ok((after, self.runner.run(body)?))
    }

    pub fn take_rows(&mut self, after: After, total: &Weight, into: &mut States) -> Step<()> {
        self.total = total.as_i64().ok_or(Stop)?;
        self.steps.clear();
        for row in 0..self.runner.rows.0.len() {
            let (word, ref weight) = self.runner.rows.0[row];
            let weight = weight.as_i64().ok_or(Stop)?;
            if word.kind() != PUT_OFF {
                let exit = chain::Step::new(Next::Exit(self.exit(after, word)?), 0, weight);
                self.add_step(exit, self.steps.iter().take(16).position(|step| step.to() == exit.to()));
                continue;
            }
            let call = &self.runner.put_off[word.contents() as usize];
            let onward = if call.after == After::default() { after } else { after.around(call.after).or(Err(Stop))? };
            let state = into.number(call.recipe, onward, &self.runner.arguments[call.arguments.clone()]);
            let step = chain::Step::new(Next::State(state), self.gain(after, call.reward)?, weight);
            if state >= self.places.len() {
                self.places.resize(2 * state + 1, 0);
            }
            self.places[state] = self.add_step(step, Some(self.places[state] as usize)) as u32;
        }
        self.runner.rows.0.clear();
        self.runner.put_off.clear();
        self.runner.arguments.clear();
        Ok(())
    }

    /// It joins the step at `place`, if that is like it. Returns where it went.
    #[inline]
    fn add_step(&mut self, step: chain::Step, place: Option<usize>) -> usize {
        let is_like =
            |place: &usize| self.steps.get(*place).is_some_and(|it| (it.to(), it.gain) == (step.to(), step.gain));
        let Some(place) = place.filter(is_like) else {
            self.steps.push(step);
            return self.steps.len() - 1;
        };
        self.steps[place].weight += step.weight;
        place
    }

    pub fn exit(&mut self, after: After, result: Word) -> Step<usize> {
        if let Some(&exit) = self.results.get(&(after, result)) {
            return Ok(exit);
        }
        let value = World::EMPTY.finish(after, &self.runner.lexicon.value(result), &Ratio::ZERO.into());
        let value = self.runner.unless_halted(value)?;
        if after.counts() && !value.is_numeric() {
            return Err(Stop);
        }
        let exit = self.exits.insert_full(value).0;
        self.results.insert((after, result), exit);
        Ok(exit)
    }

    #[inline]
    fn gain(&mut self, after: After, reward: Word) -> Step<u32> {
        if reward == Word::ZERO {
            return Ok(0);
        }
        let reward = if after.negates() { self.runner.negated(reward)? } else { reward };
        Ok(self.rewards.insert_full(reward).0 as u32)
    }

    fn arguments_of(&mut self, call: &Call) -> Step<Range<usize>> {
        let Runner { arguments, lexicon, .. } = &mut self.runner;
        let first = arguments.len();
        for argument in &call.arguments {
            arguments.push(lexicon.word(argument).ok_or(Stop)?);
        }
        Ok(first..arguments.len())
    }
}
