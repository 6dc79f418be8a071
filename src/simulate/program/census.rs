//! Plays a program in every way that its dice can fall, the likeliest first. Tests hold the exact side against this.

use std::collections::{BTreeMap, BinaryHeap, HashMap};

use super::number::Number;
use super::table::{Known, Play, Randomness, Table, TrialEnd};
use super::tally::level_of;
use super::value::Face;
use crate::exact::Fraction;
use crate::program::Program;
use crate::solve::solution::Outcome;
use crate::support::context::Context;
use crate::support::error::{Error, Result};
use crate::syntax::tree::{Expr, ExprKind, Operator, Statistic};

/// What the plays that were tried came to. Those that failed the condition are in neither part.
pub struct Census {
    pub chances: Vec<(Outcome, Fraction)>,
    /// The chance of all the plays that were not tried.
    pub rest: Fraction,
}

impl Program {
    /// The census of each query at each point of its sweep, from about this many plays.
    pub(crate) fn census(&self, plays: usize, context: &Context) -> Result<Vec<Census>> {
        let mut counter = Counter { program: self, context, plays, statistics: HashMap::new() };
        let mut censuses = Vec::new();
        for query in &self.tree.queries {
            let randomness = Script { counter: &mut counter, choices: Vec::new(), fork: Vec::new() };
            let points = match super::sweep(&mut Table::new(self, context, &Known::new(), randomness), query) {
                Err(TrialEnd::Error(error)) => return Err(error),
                points => points.unwrap_or_default(),
            };
            for known in points {
                let (chances, rest) = counter.count(&query.subject, query.given.as_ref(), &known)?;
                let chances = chances.iter().map(|(face, chance)| (face.outcome(), chance.fraction())).collect();
                censuses.push(Census { chances, rest: rest.fraction() });
            }
        }
        Ok(censuses)
    }
}

struct Counter<'a> {
    program: &'a Program,
    context: &'a Context,
    plays: usize,
    /// `None` for those that have more plays than are tried.
    statistics: HashMap<(*const Expr, Known<'a>), Option<Face<'a>>>,
}

impl<'a> Counter<'a> {
    fn count(
        &mut self,
        subject: &'a Expr,
        given: Option<&'a Expr>,
        known: &Known<'a>,
    ) -> Result<(BTreeMap<Face<'a>, Number>, Number)> {
        let (program, context, plays) = (self.program, self.context, self.plays);
        let randomness = Script { counter: self, choices: Vec::new(), fork: Vec::new() };
        let mut table = Table::new(program, context, known, randomness);
        let (mut chances, mut rest) = (BTreeMap::new(), Number::ZERO);
        // Positive floats are in the order of their bits. Of equally likely plays, the latest goes on first.
        let mut waiting = BinaryHeap::from([(0, 0, Vec::new(), Number::ONE)]);
        let mut played = 0;
        while let Some((_, _, choices, chance)) = waiting.pop() {
            played += 1 + choices.len() / 16;
            if played > plays {
                rest = rest.plus(&chance);
                continue;
            }
            table.randomness.choices = choices.iter().rev().copied().collect();
            match table.trial(subject, given) {
                Ok(Some(face)) => {
                    let sum = chances.entry(face).or_insert(Number::ZERO);
                    *sum = sum.plus(&chance);
                }
                Ok(None) => {}
                Err(TrialEnd::Error(error)) => return Err(error),
                Err(TrialEnd::CutOff) if table.randomness.fork.is_empty() => rest = rest.plus(&chance),
                Err(TrialEnd::CutOff) => {
                    for (choice, share) in table.randomness.fork.drain(..).enumerate().filter(|it| it.1 != Number::ZERO)
                    {
                        let chance = chance.times(&share);
                        waiting.push((chance.to_f64().to_bits(), played, [&choices[..], &[choice]].concat(), chance));
                    }
                }
            }
        }
        if chances.is_empty() && rest == Number::ZERO {
            return Err(Error::no_answer("the condition never holds"));
        }
        Ok((chances, rest))
    }

    fn statistic(&mut self, expr: &'a Expr, known: &Known<'a>) -> Result<Option<Face<'a>>> {
        let ExprKind::Statistic { statistic, subject, given, level } = &expr.kind else {
            unreachable!("it is a statistic")
        };
        let (chances, rest) = self.count(subject, given.as_deref(), known)?;
        if rest != Number::ZERO {
            return Ok(None);
        }
        let all = chances.values().fold(Number::ZERO, |all, chance| all.plus(chance));
        let (mut mean, mut square, mut numbers) = (Face::ZERO, Number::ZERO, BTreeMap::new());
        for (face, chance) in chances {
            let chance = chance.over(&all)?;
            if *statistic == Statistic::Chance && !matches!(face, Face::Truth(_)) {
                return Err(face.is_not("a yes or no"));
            }
            mean = mean.apply(Operator::Add, &face.apply(Operator::Multiply, &Face::Number(chance.clone()))?)?;
            if matches!(statistic, Statistic::Variance | Statistic::Quantile) {
                square = square.plus(&face.number()?.times(&face.number()?).times(&chance));
                let sum = numbers.entry(face.number()?).or_insert(Number::ZERO);
                *sum = sum.plus(&chance);
            }
        }
        if let Some(level) = level {
            let Some((level, _)) = self.count(level, None, known)?.0.pop_first() else { return Ok(None) };
            let mut left = level_of(&level)?;
            let reaches = |(_, chance): &(Number, Number)| {
                left = left.minus(chance);
                left <= Number::ZERO
            };
            return Ok(numbers.into_iter().find(reaches).map(|(number, _)| Face::Number(number)));
        }
        Ok(Some(match statistic {
            Statistic::Variance => Face::Number(square.minus(&mean.number()?.times(&mean.number()?))),
            _ => mean,
        }))
    }
}

/// Makes the choices that it was given, last first, and stops the play at the first one after those.
struct Script<'a, 'c> {
    counter: &'c mut Counter<'a>,
    choices: Vec<usize>,
    /// The chance of each way on from where it stopped.
    fork: Vec<Number>,
}

impl<'a> Randomness<'a> for Script<'a, '_> {
    fn below(&mut self, bound: u64) -> Play<u64> {
        match self.choices.pop() {
            Some(choice) => Ok(choice as u64),
            None if bound > self.counter.plays as u64 => Err(TrialEnd::CutOff),
            None => self.pick(&vec![Number::ONE; bound as usize]).map(|choice| choice as u64),
        }
    }

    fn pick(&mut self, weights: &[Number]) -> Play<usize> {
        if let Some(choice) = self.choices.pop() {
            return Ok(choice);
        }
        let total = weights.iter().fold(Number::ZERO, |total, weight| total.plus(weight));
        self.fork = weights.iter().map(|weight| weight.over(&total)).collect::<Result<_>>()?;
        Err(TrialEnd::CutOff)
    }

    fn statistic(&mut self, statistic: &'a Expr, known: Known<'a>) -> Play<Face<'a>> {
        let key = (std::ptr::from_ref(statistic), known);
        if !self.counter.statistics.contains_key(&key) {
            // A statistic that needs itself finds that it has no value.
            self.counter.statistics.insert(key.clone(), None);
            let value = self.counter.statistic(statistic, &key.1)?;
            self.counter.statistics.insert(key.clone(), value);
        }
        self.counter.statistics[&key].clone().ok_or(TrialEnd::CutOff)
    }
}
