//! Totals of recipes that scale their own results, or add up several.

use super::Inference;
use crate::chain::{Class, Line, Machine, Next, Split, limit};
use crate::eval::model::{Branching, Flow, Question, Reply, World};
use crate::exact::{Odds, Ratio};
use crate::support::error::{Error, Result};
use crate::support::hint::Remedy;

pub fn only_by_itself() -> Error {
    Error::not_exact("a recipe that scales or repeats its own result cannot be followed this far exactly")
        .with_help(Remedy::Simulate.advise("its mean and variance are exact, and {} estimates the rest"))
}

impl Branching {
    fn lines(&self) -> impl Iterator<Item = &Line> {
        self.calls.iter().flatten().map(|(line, _)| line)
    }

    /// Whether each call makes at most one more, and nothing makes a result smaller.
    pub fn only_grows(&self) -> bool {
        let grows = |line: &Line| matches!(&line.terms[..], [] | [_]) && line.terms.iter().all(|it| it.1 >= Ratio::ONE);
        self.lines().all(|line| grows(line) && !line.constant.is_negative())
    }
}

impl Inference<'_> {
    /// The mean of a power, given the facts. The total is the one source of `world`.
    pub(super) fn moment_of_branching(&self, power: usize, world: &World) -> Flow<Ratio> {
        let branching = world.branching(0).filter(|_| world.len() == 1).ok_or_else(only_by_itself)?;
        if world.facts().is_empty() {
            return Ok(self.moment(branching, power)?);
        }
        let (mut sum, mut mass, mut below) = (Ratio::ZERO, Ratio::ZERO, Ratio::ZERO);
        let (table, top) = self.up_to(branching, world, None)?;
        for (class, chance) in table.chances() {
            let Class::Exactly(total) = class else { continue };
            let term = total.pow(power as i64) * &chance;
            if agrees(total, world) {
                (sum, mass) = (sum + &term, mass + chance);
            }
            below += term;
        }
        if let Some((_, chance)) = table.chances().find(|(class, _)| **class == Class::Above && agrees(&top, world)) {
            (sum, mass) = (sum + self.moment(branching, power)? - below, mass + chance);
        }
        Ok(sum / mass)
    }

    /// Each power's mean depends linearly on itself, once those of the lower powers are known.
    fn moment(&self, branching: &Branching, power: usize) -> Result<Ratio> {
        let mut moments = vec![vec![Ratio::ONE; branching.calls.len()]];
        for power in 1..=power {
            let mut lines = Vec::new();
            for offspring in &branching.calls {
                let mut mean = Line::from(Ratio::ZERO);
                for (Line { constant, terms }, chance) in offspring {
                    let mut sums = Vec::from_iter((0..=power).map(|power| constant.pow(power as i64)));
                    for (call, factor) in terms {
                        let own = |power: usize| {
                            moments.get(power).map_or(Ratio::ZERO, |it| factor.pow(power as i64) * &it[*call])
                        };
                        sums = (0..=power).map(|power| power_of_sum(&sums, &own, power)).collect();
                        mean.terms.push((*call, chance * factor.pow(power as i64)));
                    }
                    mean.constant += chance * &sums[power];
                }
                lines.push(mean);
            }
            moments.push(limit(lines, self.context)?.ok_or_else(|| diverges(branching, power))?);
        }
        Ok(moments.swap_remove(power).swap_remove(0))
    }

    pub(super) fn read_branching(&self, how: &Split, world: &World) -> Flow<Odds<Reply>> {
        let branching = world.branching(0).filter(|_| world.len() == 1).ok_or_else(only_by_itself)?;
        let (table, top) = self.up_to(branching, world, Some(how))?;
        let mut replies = Vec::new();
        for (class, weight) in table.rows {
            let total = if let Class::Exactly(total) = &class { total } else { &top };
            if agrees(total, world) {
                let is_told = class != Class::Above || matches!(how, Split::Window([_, Some(_)]));
                replies.push((is_told.then(|| how.classify(total.clone()).into()).ok_or_else(only_by_itself)?, weight));
            }
        }
        Ok(Odds::merged(replies).simplified())
    }

    /// The totals up to all that is known or asked about, and one that stands for those above.
    fn up_to(&self, branching: &Branching, world: &World, asked: Option<&Split>) -> Flow<(Odds<Class>, Ratio)> {
        let mut most = Ratio::ZERO;
        let known =
            world.facts().iter().filter_map(|it| if let Question::Split(_, how) = &it.0 { Some(how) } else { None });
        for split in known.chain(asked) {
            let Split::Window(window) = split else { return Err(only_by_itself().into()) };
            most = window.iter().flatten().cloned().fold(most, Ratio::max);
        }
        if !branching.only_grows() {
            return Err(only_by_itself().into());
        }
        // With this factor, any result but 0 is too much.
        let least = branching.lines().map(|line| &line.constant).filter(|constant| !constant.is_zero()).min();
        let enough = least.map_or(Ratio::ONE, |least| &most / least + Ratio::ONE);
        let explored = Machine::explore(
            (0, Ratio::ONE, Ratio::ZERO),
            0,
            self.context,
            |(call, scale, so_far), moves| {
                for (Line { constant, terms }, chance) in &branching.calls[*call] {
                    let total = so_far + scale * constant;
                    let next = match terms.first() {
                        _ if total > most => Next::Exit(Class::Above),
                        Some((call, factor)) => Next::State((*call, (scale * factor).min(enough.clone()), total)),
                        None => Next::Exit(Class::Exactly(total)),
                    };
                    moves.go(chance.clone(), Default::default(), next);
                }
                Flow::Ok(())
            },
            |_| None,
        )?;
        Ok((Odds::in_proportion(explored.exits, &explored.machine.masses(self.context)?), most + Ratio::ONE))
    }
}

/// The mean of a power of the sum of two independent numbers, from those of their own powers.
fn power_of_sum(first: &[Ratio], second: &dyn Fn(usize) -> Ratio, power: usize) -> Ratio {
    (0..=power).map(|own| Ratio::binomial(power, own) * &first[own] * second(power - own)).sum()
}

fn agrees(total: &Ratio, world: &World) -> bool {
    world
        .facts()
        .iter()
        .all(|fact| matches!(&fact.0, Question::Split(_, how) if fact.1 == how.classify(total.clone()).into()))
}

fn diverges(branching: &Branching, power: usize) -> Error {
    let what = ["mean", "variance", "mean of a power"][power.min(3) - 1];
    let has_signs =
        branching.lines().any(|line| line.constant.is_negative() || line.terms.iter().any(|it| it.1.is_negative()));
    Error::no_answer(format!(
        "the {what} of `{}` is infinite{}",
        branching.name,
        if has_signs { " or undefined" } else { "" }
    ))
    .with_help("its chances and its median may still be asked for")
}
