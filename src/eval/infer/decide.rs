//! The chance of each reply to a question, given the facts. Pools are folded; all else is a machine.

use std::sync::Arc;

use super::Inference;
use super::branching::only_by_itself;
use super::features::{Columns, Share};
use super::run::{Followed, Following};
use crate::chain::{Class, Gains, Machine, Split, ladder, split};
use crate::dice::{Hand, Observation, Pool, fold, symbol_has_no_size};
use crate::eval::model::{Flow, Form, Halt, Quantity, Question, Reply, Source, World};
use crate::exact::{Map, Odds, Ratio, Weight};
use crate::support::context::Footprint;
use crate::support::error::Error;
use crate::support::hint::Remedy;

/// A machine, and the sources that it stands for.
struct Component {
    machine: Machine,
    sources: Vec<usize>,
}

/// A run's machine, and which of its exits agree with the facts.
struct Agreeing {
    following: Following,
    run: Arc<Followed>,
    exits: Vec<usize>,
}

/// The weight of each reply to the last of some observations, under each list of replies to the others.
struct Table(Map<Vec<Reply>, Vec<(Reply, Weight)>>);

impl Footprint for Table {
    fn footprint(&self) -> u64 {
        self.0.as_slice().footprint()
    }
}

impl Inference<'_> {
    pub fn decide(&self, question: &Question, world: &World) -> Flow<Odds<Reply>> {
        let (world, numbers) = world.select(&world.tied_to(question.sources()), 0);
        let question = question.renumbered(&|source| numbers[source]);
        if let Question::Observation(observation) = &question {
            return self.read_pools(observation, &world);
        }
        self.caches.replies.get_or((question, world), self.journal, &|(question, world)| match question {
            Question::Split(form, how) if !question.is_tracked() => self.read_total(form, how, world),
            _ => self.read_run(question, world),
        })
    }

    /// One fold reads the earlier observations together with this one, and serves for all their replies.
    fn read_pools(&self, observation: &Observation, world: &World) -> Flow<Odds<Reply>> {
        let (mut observations, mut replies) = (Vec::new(), Vec::new());
        for fact in world.facts() {
            if let (Question::Observation(earlier), reply) = &**fact {
                observations.push(earlier.clone());
                replies.push(reply.clone());
            }
        }
        observations.push(observation.clone());
        let deals = world.deals();
        let table = self.context.memo((world.sources().to_vec(), deals.clone(), observations.clone()), || {
            // A hand that nobody has looked at might as well have stayed in the deck.
            let mut seen = Vec::from_iter(observations.iter().flat_map(Observation::pools));
            seen.sort_unstable();
            seen.dedup();
            let pools: Vec<&Pool> = seen.iter().filter_map(|&source| world.pool(source)).collect();
            let first_of_deal = |source: &usize| seen.iter().position(|&other| deals[other] == deals[*source]);
            let deals = Vec::from_iter(seen.iter().filter_map(first_of_deal));
            let renumbered = |source| Hand::Hidden(seen.partition_point(|&other| other < source));
            let observations = Vec::from_iter(observations.iter().map(|it| it.substitute(&renumbered)));
            let mut table: Map<Vec<Reply>, Vec<_>> = Map::default();
            for (seen, weight) in fold(&pools, &deals, &observations, self.context)?.rows {
                let mut replies: Vec<Reply> = seen.into_iter().map(Reply::from).collect();
                let last = replies.pop().expect("there is an observation");
                table.entry(replies).or_default().push((last, weight));
            }
            Ok::<_, Error>(Table(table))
        })?;
        Ok(Odds::distinct(table.0[&replies].iter().cloned()).simplified())
    }

    fn read_run(&self, question: &Question, world: &World) -> Flow<Odds<Reply>> {
        if !world.facts().iter().all(|fact| fact.0.is_tracked()) {
            let mut replies = Vec::new();
            // The facts tie all the sources together, so there is one part.
            let part = self.parts(world, &[], false, Some((question, &mut replies)))?.remove(0);
            return Ok(Odds::in_proportion(replies, &part.machine.masses(self.context)?));
        }
        let Agreeing { following, run, exits } = self.agreeing(0, world, Columns::default(), Some(question))?;
        let masses = self.caches.masses.get_or(following, self.journal, &|_| {
            Ok(self.context.memo(run.machine.clone(), || run.machine.masses(self.context))?)
        })?;
        let masses = Vec::from_iter(exits.iter().map(|&exit| masses[exit].clone()));
        Ok(Odds::in_proportion(exits.iter().map(|&exit| run.last_reply(exit)), &masses))
    }

    fn read_total(&self, form: &Form, how: &Split, world: &World) -> Flow<Odds<Reply>> {
        if world.branching(0).is_some() {
            return self.read_branching(how, world);
        }
        if let Some(replies) = self.read_rank(form, how, world)? {
            return Ok(replies);
        }
        let machines = self.machines(world, std::slice::from_ref(form), false)?;
        let machines = Vec::from_iter(&machines);
        if *how == Split::EXACT && self.reach(&machines)?.contains(&None) {
            let error = Error::not_exact("this needs the very value of a total that has no bound");
            return Err(error
                .with_help(Remedy::Simulate.advise("compare it, or cap it with min(); or estimate it with {}"))
                .into());
        }
        if let Split::Window(window) = how
            && self.context.takes_shortcuts()
            && self.reach(&machines)? != [None, None]
            && let Some(odds) =
                Machine::in_turn(machines.iter().copied(), 1, self.context)?.within(window, self.context)?
        {
            return Ok(odds.relabel(Reply::from));
        }
        let (machine, exits) = self.split(&machines, how)?;
        Ok(Odds::in_proportion(exits.into_iter().map(|(class, _)| class.into()), &machine.masses(self.context)?))
    }

    /// Independent machines that together gain `forms`, along just the paths that agree with the facts.
    /// If they are to be `averaged`, only the mean of what they gain need be right.
    pub(super) fn machines(&self, world: &World, forms: &[Form], averaged: bool) -> Flow<Vec<Machine>> {
        Ok(self.parts(world, forms, averaged, None)?.into_iter().map(|part| part.machine).collect())
    }

    /// Each fact about a total is one more column, which is used up by keeping the paths that agree with it.
    /// A part has one exit, unless its run is `asked` something: then it has one for each reply, and lists them.
    fn parts(
        &self,
        world: &World,
        forms: &[Form],
        averaged: bool,
        mut asked: Option<(&Question, &mut Vec<Reply>)>,
    ) -> Flow<Vec<Component>> {
        let splits = world.splits();
        let columns: Vec<&Form> = forms.iter().chain(splits.iter().rev().map(|fact| fact.0)).collect();
        let mut own: Vec<Vec<Share>> = vec![vec![Share::new(); columns.len()]; world.len()];
        for (column, form) in columns.iter().enumerate() {
            for (it, factor) in *form {
                own[it.source][column].push((it.quantity.clone(), factor.clone()));
            }
        }
        let mut parts = Vec::new();
        for (source, columns) in own.iter().enumerate() {
            let machine = match &*world.sources()[source] {
                Source::Totals(group) => self.ranked(group, columns)?,
                Source::Run(_) => {
                    let asked = asked.take_if(|(question, _)| question.sources() == [source]);
                    let columns = Columns { terms: columns.clone(), averaged: averaged && columns.len() == 1 };
                    let Agreeing { run, exits, .. } =
                        self.agreeing(source, world, columns, asked.as_ref().map(|(question, _)| *question))?;
                    let mut numbers = vec![None; run.exits.len()];
                    for (number, &exit) in exits.iter().enumerate() {
                        numbers[exit] = Some(if asked.is_some() { number } else { 0 });
                    }
                    if let Some((_, replies)) = asked {
                        replies.extend(exits.iter().map(|&exit| run.last_reply(exit)));
                    }
                    Machine::clone(&run.machine).with_exits(&numbers).expect("facts are possible")
                }
                Source::Branching(_) | Source::Live(_) | Source::Pool(_) => return Err(only_by_itself().into()),
            };
            parts.push(Component { machine, sources: vec![source] });
        }
        for (form, how, reply) in splits {
            let is_touched = |part: &mut Component| form.iter().any(|term| part.sources.contains(&term.0.source));
            let touched: Vec<Component> = parts.extract_if(.., is_touched).collect();
            for Component { machine, .. } in &mut parts {
                *machine = machine.with_effects(machine.columns - 1, &|gains| Gains::from(&gains[..gains.len() - 1]));
            }
            let (machine, exits) = self.split(&touched.iter().map(|part| &part.machine).collect::<Vec<_>>(), how)?;
            let agreeing = exits.into_iter().map(|(class, exit)| (Reply::from(class) == *reply).then_some(exit));
            let machine = machine.with_exits(&Vec::from_iter(agreeing)).expect("facts are possible");
            parts.push(Component { machine, sources: touched.into_iter().flat_map(|part| part.sources).collect() });
        }
        Ok(parts)
    }

    /// The run's exits hold the replies to its facts, and then that to `asked`.
    fn agreeing(&self, source: usize, world: &World, columns: Columns, asked: Option<&Question>) -> Flow<Agreeing> {
        let facts = Vec::from_iter(world.facts().iter().filter(|it| it.0.is_tracked() && it.0.sources() == [source]));
        let questions = facts.iter().map(|fact| &fact.0).chain(asked).map(|question| question.renumbered(&|_| 0));
        let following = Following { run: world.sources()[source].clone(), questions: questions.collect(), columns };
        let run = self.follow(&following)?;
        let agrees = |exit: &usize| facts.iter().zip(&run.exits[*exit]).all(|(fact, reply)| fact.1 == *reply);
        Ok(Agreeing { exits: (0..run.exits.len()).filter(agrees).collect(), following, run })
    }

    /// The machine of several totals, whose columns weigh them by rank.
    fn ranked(&self, group: &[(Arc<Machine>, u64)], columns: &[Share]) -> Flow<Machine> {
        let count: usize = group.iter().map(|kind| kind.1 as usize).sum();
        let mut factors = vec![Gains::from_elem(Ratio::ZERO, columns.len()); count];
        for (column, terms) in columns.iter().enumerate() {
            for (quantity, factor) in terms {
                let Quantity::Nth(above) = quantity else { unreachable!("totals have only ranks") };
                factors[*above][column] = factor.clone();
            }
        }
        let scaled = |machine: &Machine, by: &Gains| {
            machine.with_effects(by.len(), &|gains| by.iter().map(|it| it * &gains[0]).collect())
        };
        if factors.iter().all(|factor| *factor == factors[0]) {
            if let [(only, 1)] = group {
                return Ok(scaled(only, &factors[0]));
            }
            let kinds: Vec<(Machine, u64)> = group.iter().map(|kind| (scaled(&kind.0, &factors[0]), kind.1)).collect();
            let all = kinds.iter().flat_map(|kind| (0..kind.1).map(|_| &kind.0));
            return Ok(Machine::in_turn(all, columns.len(), self.context)?);
        }
        // Totals that only fall climb upside down.
        let sign = match self.reach(&group.iter().map(|kind| &*kind.0).collect::<Vec<_>>())? {
            [Some(_), _] => Ratio::ONE,
            [None, Some(_)] => Ratio::whole(-1),
            _ => return Err(Error::not_exact("totals with no bound either way cannot be put in order exactly").into()),
        };
        if sign.is_negative() {
            factors.reverse();
        }
        let mut rates = vec![Gains::from_elem(Ratio::ZERO, columns.len())];
        for factor in factors {
            rates.push(rates[rates.len() - 1].iter().zip(factor).map(|(rate, more)| rate + more * &sign).collect());
        }
        let climbers: Vec<Machine> =
            group.iter().map(|kind| scaled(&kind.0, &Gains::from_elem(sign.clone(), 1))).collect();
        Ok(ladder(&climbers.iter().zip(group.iter().map(|kind| kind.1)).collect::<Vec<_>>(), &rates, self.context)?)
    }

    pub(super) fn split(&self, parts: &[&Machine], how: &Split) -> Flow<(Machine, Vec<(Class, usize)>)> {
        for part in parts {
            numeric(part)?;
        }
        Ok(split(parts, how, self.context)?)
    }

    /// The least and the most that the last columns of these machines gain together.
    pub(super) fn reach(&self, parts: &[&Machine]) -> Flow<[Option<Ratio>; 2]> {
        parts.iter().try_fold([Some(Ratio::ZERO), Some(Ratio::ZERO)], |sum, part| {
            numeric(part)?;
            let reach = part.reach(self.context)?.swap_remove(0);
            Ok([0, 1].map(|end| Some(sum[end].as_ref()? + reach[end].as_ref()?)))
        })
    }
}

impl World {
    /// The facts about totals. One that the next narrows is left out, or `x > 1`, `x > 2` and so on would pile up.
    fn splits(&self) -> Vec<(&Form, &Split, &Reply)> {
        let mut facts: Vec<&(Question, Reply)> = Vec::new();
        for fact in self.facts().iter().filter(|fact| !fact.0.is_tracked()) {
            // A window that is open at one end may owe its finitely many replies to the earlier fact.
            let is_closed = matches!(fact.0, Question::Split(_, Split::Window([Some(_), Some(_)])));
            facts.pop_if(|earlier| is_closed && fact.0.implies(&fact.1, &earlier.0).as_ref() == Some(&earlier.1));
            facts.push(fact);
        }
        let splits = facts.into_iter().filter_map(|fact| match fact {
            (Question::Split(form, how), reply) => Some((form, how, reply)),
            _ => None,
        });
        splits.collect()
    }
}

fn numeric(machine: &Machine) -> Flow<()> {
    let numeric = machine.states.iter().flatten().all(|edge| edge.effect[machine.columns - 1].is_number());
    if numeric { Ok(()) } else { Err(Halt::Fail(symbol_has_no_size())) }
}
