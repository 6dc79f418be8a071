//! Rolling and drawing: how new hidden sources come into a world.

use std::sync::Arc;

use super::Interpreter;
use crate::chain::{Gains, Machine};
use crate::dice::{Face, Hand, Pool, count, gather};
use crate::eval::core::{Node, Want};
use crate::eval::model::{
    Brood, Case, Cases, Die, Flow, Handful, Rolls, Rule, Run, Shared, Source, Value, View, World, natural,
};
use crate::exact::{Map, Odds, Ratio, Weight};
use crate::support::error::Error;
use crate::syntax::tree::{Function, VariableId};

/// The room that each of several unbounded totals takes.
const BYTES_A_TOTAL: u128 = 2000;

impl Interpreter<'_> {
    /// The sources from `base` on belong to the count alone.
    pub fn roll(&self, count: &Value, die: &Die, world: &World, base: usize) -> Flow<Cases> {
        let number = |count: &Ratio| natural(count, "the number of dice");
        if let Value::Open(count) = count
            && !world.tied_to(count.sources())[..base].contains(&true)
            && let count = world.linear(count)?
            && let [Some(_), None] = self.infer().bounds(&count, world)?
        {
            die.insist_on_stopping()?;
            // Nothing else sees this count, so each step that adds to it can roll that many dice there and then.
            let (least, steps) = self.infer().machine_of(&count, world)?.rising(self.context)?;
            let dice = |count: &Ratio| Machine::in_turn((0..number(count)?).map(|_| &die.script), 0, self.context);
            let more = steps.spliced(self.context, &|gains: &Gains| dice(&gains[0]).map(Some))?;
            let script = Machine::in_turn([&dice(&least)?, &more], 0, self.context)?;
            return Ok(Odds::certain(world.with_run(Die { rolls: die.rolls.clone(), script }, false)));
        }
        Ok(Odds::certain(self.roll_so_many(number(&world.number(count)?)?, die, world)?))
    }

    /// What stands for a total or a count of dice whose number is far from 0: a letter in a sketch, and the most that it can
    /// be where endless calls are looked for.
    pub(super) fn brood(&self, node: &Node, want: Want) -> Flow<Option<Ratio>> {
        if self.symbols.far.is_none() && self.symbols.counter.borrow().is_none() || !self.is_closed(node) {
            return Ok(None);
        }
        let Some((count, one)) = node.by_single_dice(want) else { return Ok(None) };
        let count = self.eval(count, &World::EMPTY)?;
        let Some(count) = count.only().and_then(|it| it.value.as_number()).filter(|it| !it.is_number()).cloned() else {
            return Ok(None);
        };
        let totals = self.infer().totals(self.eval(&one, &World::EMPTY)?)?;
        let each = self.infer().observe(totals, &mut |total, world| Ok(world.face(total)?.plain_number()?))?;
        let Some(far) = &self.symbols.far else { return Ok(each.outcomes().max().map(|most| most * count)) };
        let letter = self.symbols.alphabet().fresh();
        far.broods.borrow_mut().push(Brood { letter, count, each });
        Ok(Some(Ratio::letter(letter)))
    }

    pub fn roll_so_many(&self, count: u64, die: &Die, world: &World) -> Flow<Case> {
        if count == 0 {
            return Ok(Value::from(Handful::empty()).within(world));
        }
        die.insist_on_stopping()?;
        if let Some(roll) = die.single() {
            let roll = self.infer().finite_where_bounded(roll.clone())?;
            if roll.outcomes().all(|case| matches!(case.value, Value::Plain(_))) {
                let rows = roll.rows.into_iter().map(|(case, weight)| Ok((world.face(&case.value)?.member(), weight)));
                let faces = Odds::merged(rows.collect::<Flow<Vec<(Face, Weight)>>>()?).sorted();
                return Ok(world.with_pool(Pool { faces, count, cards: false }));
            }
            if roll.outcomes().all(|case| case.value.amount().is_ok()) {
                self.context.reserve(BYTES_A_TOTAL * u128::from(count), "this many dice")?;
                return Ok(world.with_totals(vec![(self.infer().mixture(roll)?.into(), count)]));
            }
        }
        self.context.reserve(BYTES_A_TOTAL * u128::from(count), "this many dice")?;
        let script = Machine::in_turn((0..count).map(|_| &die.script), 0, self.context)?;
        Ok(world.with_run(Die { rolls: die.rolls.clone(), script }, false))
    }

    pub(super) fn draw(&self, cards: &Value, deck: &Handful, world: &World) -> Flow<Cases> {
        let cards = natural(&world.number(cards)?, "the number of cards")?;
        if self.context.takes_shortcuts()
            && deck.is_finite()
            && deck.less.is_empty()
            && let Some(hand) = world.dealt(cards, &deck.finite)
        {
            return Ok(Odds::certain(hand));
        }
        let deck = self.infer().members(deck, world)?;
        if cards > count(&deck) {
            return Err(Error::bad_input(format!("this draws {cards} cards from a deck of {}", count(&deck))).into());
        }
        Ok(Odds::certain(world.with_pool(Pool::drawn(cards, deck))))
    }

    /// All the dice in one handful. Those that nothing else sees are rolled anew as few sources: like dice as one
    /// pool, and unbounded ones as one group, whose order is then known without comparing them in pairs.
    pub(super) fn pool(&self, parts: &[Value], world: &World, base: usize) -> Flow<Cases> {
        // Joining known members one by one would sort them again each time.
        let handfuls = Vec::from_iter(parts.iter().map(Value::handful));
        let known = handfuls.iter().filter_map(|part| part.as_known()).flatten().cloned();
        if handfuls.iter().all(|part| part.as_known().is_some()) {
            return Ok(Value::from(Handful::known(gather(known))).certain(world));
        }
        let mut whole = Handful::empty();
        let (mut pools, mut totals) = (Map::<&Odds<Face>, u64>::default(), Map::<Arc<Machine>, u64>::default());
        for part in handfuls {
            let sources = part.sources();
            let is_own = !sources.is_empty() && !world.tied_to(sources.iter().copied())[..base].contains(&true);
            let source = sources.first().filter(|_| is_own).map(|&source| (source, &*world.sources()[source]));
            let is_whole = |source, case: Case| {
                *case.value.handful() == part.renumbered(&|_| 0) && sources.iter().all(|&other| other == source)
            };
            let is_unseen = |source| world.facts().iter().all(|fact| !fact.0.sources().contains(&source));
            match (source, &part.open[..]) {
                (Some((source, Source::Pool(pool))), _)
                    if !pool.cards && is_unseen(source) && *part == Hand::Hidden(source).into() =>
                {
                    *pools.entry(&pool.faces).or_default() += pool.count;
                }
                (Some((source, Source::Totals(group))), _)
                    if is_unseen(source) && is_whole(source, World::EMPTY.with_totals(group.clone())) =>
                {
                    for (machine, count) in group {
                        *totals.entry(machine.clone()).or_default() += count;
                    }
                }
                (Some(_), [list]) if list.len() == 1 && part.finite.is_empty() && part.runs.is_empty() => {
                    if self.infer().has_least(&list[0], world)? {
                        *totals.entry(self.infer().machine_of(&list[0], world)?.into()).or_default() += 1
                    } else {
                        whole = whole.joined(&part)
                    }
                }
                _ => whole = whole.joined(&part),
            }
        }
        let mut now = world.clone();
        let mut join = |roll: &dyn Fn(&World) -> Case| {
            let dice = roll(&now);
            (whole, now) = (whole.clone().joined(&dice.value.handful()), dice.world);
        };
        for (faces, count) in pools {
            join(&|now| now.with_pool(Pool { faces: faces.clone(), count, cards: false }));
        }
        if !totals.is_empty() {
            join(&|now| now.with_totals(totals.clone().into_iter().collect()));
        }
        Ok(Value::from(whole).certain(&now))
    }

    pub(super) fn until(&self, variable: VariableId, roll: &Node, condition: &Arc<Node>, world: &World) -> Flow<Cases> {
        if roll.function() != Some(Function::Deal) {
            return self.settle(world, &mut |world| {
                self.with_run(self.run(variable, self.apart(roll, world)?, None, condition, world), world)
            });
        }
        self.with_operands(&roll.parts, world, &mut |deck, world| {
            let deck = self.infer().members(&world.listed(&deck[0])?.handful(), world)?;
            if deck.is_empty() {
                return Err(Error::bad_input("this deck has no cards to deal").into());
            }
            let card = |(face, copies): &(Face, u64)| (Value::Plain(face.clone()).alone(), (*copies).into());
            let cards = Odds::distinct(deck.iter().map(card));
            self.with_run(self.run(variable, cards, Some(count(&deck)), condition, world), world)
        })
    }

    /// The rolls of an `until`, or the cards from a deck of so many.
    pub fn run(
        &self,
        variable: VariableId,
        roll: Cases,
        deck: Option<u64>,
        condition: &Arc<Node>,
        world: &World,
    ) -> Run {
        let die = Die::endless(roll);
        let mut names: Vec<VariableId> = condition.free.iter().chain(&self.symbols.variables).copied().collect();
        names.retain(|&name| name != variable);
        let mut values: Vec<Value> = names.iter().map(|&name| self.get(name)).collect();
        let looks_out = values.iter().any(|value| !value.sources().is_empty());
        let outer = if looks_out { world } else { &World::EMPTY };
        let run = Run { rolls: Rolls::of(&die), die, rule: None, ordered: true, deck, may_go_on: false };
        names.push(variable);
        values.push(Handful::from(View::all(outer.len())).into());
        let inner = outer.with_source(Source::Live(run.clone())).with_frozen(outer.len() + 1);
        Run { rule: Some(Rule { condition: condition.clone(), names, values, world: inner }), ..run }
    }

    pub fn with_run(&self, run: Run, world: &World) -> Flow<Cases> {
        let looks_out = run.rule.as_ref().is_some_and(|rule| rule.world.len() > 1);
        let source = Shared::from(Source::Run(run));
        if looks_out {
            // What the rule asks about earlier rolls must be settled while they can still be split on.
            self.infer().follow_rule(&source)?;
        } else {
            self.infer().follow_later(source.clone());
        }
        Ok(Value::from(Handful::from(View::all(world.len()))).certain(&world.with_source(source)))
    }
}
