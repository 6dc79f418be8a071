//! Cuts what has no bound to finitely many cases.

use std::sync::Arc;

use super::Encloser;
use crate::chain::{Machine, Next, Onward, spread, too_slow};
use crate::dice::terms::{Terms, signs};
use crate::dice::{Test, Totals};
use crate::eval::core::{Node, Op, Primitive, Want};
use crate::eval::model::{Amount, Case, Cases, Die, Flow, Handful, Quantity, Source, Value, World, add, natural};
use crate::exact::{Odds, Ratio, Weight};
use crate::solve::walk::{Walk, grafted, is_stand_in, kept, lost, out_of_reach, thinned};
use crate::syntax::tree::{Comparison, VariableId};

/// An `until` is cut after at most so many rolls.
const MOST_ROLLS: u64 = 20_000;

impl Encloser<'_> {
    /// `None` unless all that has no bound, among the sources from `base` on, is a total that nothing else sees.
    pub fn narrowed(&self, cases: Cases, base: usize) -> Flow<Option<Cases>> {
        let is_open =
            |case: &Case| case.world.sources()[base..].iter().any(|source| !matches!(**source, Source::Pool(_)));
        let can_be_cut = |case: &Case| match &case.value {
            Value::Open(amount) => {
                case.world.is_plain_sum(amount) && !case.world.tied_to(amount.sources())[..base].contains(&true)
            }
            Value::Die(_) => true,
            _ => false,
        };
        if !cases.outcomes().all(|case| !is_open(case) || can_be_cut(case)) {
            return Ok(None);
        }
        let cut = self.caller.interpreter.each(cases, |case| {
            if !is_open(&case) {
                return Ok(Odds::certain(case));
            }
            let machine = self.caller.interpreter.infer().machine_of(&case.value.amount()?, &case.world)?;
            let outer = case.world.tidy(Ratio::ZERO.into(), base).world;
            Ok(grafted(self.totals(&machine, &[Value::ZERO.alone()])?, &outer))
        });
        cut.map(Some)
    }

    /// What a machine gains, added to the values of its exits.
    pub fn totals(&self, machine: &Machine, exits: &[Case]) -> Flow<Cases> {
        let is_chance = |chance: Ratio| chance.is_number() && chance <= Ratio::ONE;
        if !machine.states.iter().all(|edges| is_chance(edges.iter().map(|edge| edge.chance.clone()).sum())) {
            return Err(out_of_reach());
        }
        let ends =
            spread((0, Ratio::ZERO), self.precision(), self.caller.interpreter.context, &mut |(state, total)| {
                let moves = machine.states[*state].iter().map(|edge| match (edge.to, total + &edge.effect[0]) {
                    (Next::State(state), total) => (Next::State((state, total)), edge.chance.clone()),
                    (Next::Exit(exit), total) => (Next::Exit((exit, total)), edge.chance.clone()),
                });
                Flow::Ok(moves.collect())
            })?;
        let mut rows = Vec::new();
        for (end, weight) in ends.rows {
            let case = match end {
                Some((exit, total)) if total.is_zero() => exits[exit].clone(),
                Some((exit, total)) => add(&exits[exit].value, &total.into())?.within(&exits[exit].world),
                None => lost(),
            };
            rows.push((case, weight));
        }
        Ok(Odds::merged(rows))
    }

    /// A roll's finitely many likeliest totals as a die, and the chance of those.
    fn faces(&self, roll: Cases) -> Flow<(Cases, Ratio)> {
        let totals = self.caller.interpreter.infer().totals(roll)?;
        let (faces, chance) = kept(self.narrowed(totals, 0)?.ok_or_else(out_of_reach)?);
        if chance.is_zero() { Err(too_slow().into()) } else { Ok((self.walk(Want::Total).listed(faces)?, chance)) }
    }

    /// Dice that may bring in any number of others. Those of each of the die's rolls stay hidden, as a pool.
    pub fn dice(&self, count: &Value, die: &Die, world: &World) -> Flow<Cases> {
        let (interpreter, count) = (self.caller.interpreter, natural(&world.number(count)?, "the number of dice")?);
        if count > 0 {
            die.insist_on_stopping()?;
        }
        let rolls = die.rolls.iter().map(|roll| self.faces(roll.clone())).collect::<Flow<Vec<_>>>()?;
        let onward = |(left, state, made): &(u64, usize, Vec<u64>)| {
            let mut moves: Onward<_, Vec<u64>> = Vec::new();
            for edge in if *left == 0 { &[][..] } else { &die.script.states[*state] } {
                let (mut made, mut chance) = (made.clone(), edge.chance.clone());
                if let Some(roll) = edge.effect {
                    (made[roll], chance) = (made[roll] + 1, chance * &rolls[roll].1);
                }
                let (left, state) = edge.to.state().map_or((left - 1, 0), |state| (*left, state));
                moves.push((
                    Next::State((left, state, made)),
                    chance.is_number().then_some(chance).ok_or_else(out_of_reach)?,
                ));
            }
            Flow::Ok(if *left == 0 { vec![(Next::Exit(made.clone()), Ratio::ONE)] } else { moves })
        };
        let counts = spread((count, 0, vec![0; rolls.len()]), self.precision(), interpreter.context, &mut { onward })?;
        interpreter.each(counts, |made| {
            let Some(made) = made else { return Ok(Odds::certain(lost())) };
            let (mut whole, mut now) = (Handful::empty(), world.clone());
            for (count, (faces, _)) in made.into_iter().zip(&rolls) {
                let dice = interpreter.roll_so_many(count, &Die::of(faces.clone()), &now)?;
                (whole, now) = (whole.joined(&dice.value.handful()), dice.world);
            }
            Ok(Value::from(whole).certain(&now))
        })
    }

    /// The rule is made to hold after so many rolls too, and the runs that end only so are lost.
    pub fn until(&self, variable: VariableId, roll: &Node, condition: &Arc<Node>) -> Flow<Cases> {
        let interpreter = self.caller.interpreter;
        let (roll, chance) = kept(self.walk(Want::Dice).eval(roll, &World::EMPTY)?);
        if chance.is_zero()
            || roll.outcomes().any(|case| is_stand_in(&case.value))
            || self.walk(Want::Dice).has_stand_ins(condition)
        {
            return Err(out_of_reach());
        }
        let (enough, mut most, mut before) = (Ratio::power_of_two(self.bits).inverse(), 16, Ratio::ONE);
        loop {
            let cut = Node::or_longer(condition, variable, most).into();
            let run = interpreter
                .with_run(interpreter.run(variable, roll.clone(), None, &cut, &World::EMPTY), &World::EMPTY)?;
            let cases = interpreter.infer().observe(run, &mut |rolls, world| {
                let size = Amount::of(0, Quantity::Count(Test::all([])));
                // With a half, no run lies on the bound.
                let excess = size.minus(&(Ratio::from(most) + Ratio::whole(2).inverse()).into());
                Ok(if world.sign(&excess)?.is_gt() { lost() } else { rolls.clone().within(world) })
            })?;
            let rest = Ratio::ONE - kept(cases.clone()).1;
            if !rest.is_number() || most >= 64 && rest > &before / Ratio::whole(2) || most >= MOST_ROLLS {
                return Err(too_slow().into());
            } else if rest < enough {
                // No run has more rolls, each of which might have been lost.
                return Ok(thinned(cases, &(Ratio::ONE - (Ratio::ONE - chance) * Ratio::from(most)).max(Ratio::ZERO)));
            }
            // The rest shrinks by about as many bits with each roll.
            let bits = rest.denominator().bits().saturating_sub(rest.numerator().bits()).max(1);
            (most, before) = ((most * (self.bits + 4) / bits).clamp(most + most / 4, 4 * most), rest);
        }
    }

    /// A sum or a comparison of independent tables of numbers, which need not be gone through in pairs.
    pub fn by_tables(&self, walk: Walk, node: &Node, world: &World) -> Flow<Option<Cases>> {
        let is_among = matches!(node.op, Op::Primitive(Primitive::Compare(Comparison::In | Comparison::NotIn)));
        if !world.is_empty()
            || is_among
            || walk.want == Want::Nothing
            || node.parts.iter().filter(|it| it.is_random || it.recurs).count() < 2
        {
            return Ok(None);
        }
        let (mut tables, mut chance) = (Vec::new(), Ratio::ONE);
        for part in &node.parts {
            let (cases, own) = kept(walk.eval(part, world)?);
            let number = |(case, weight): &(Case, Weight)| {
                Some((case.value.as_number().filter(|it| it.is_number())?.clone(), weight.clone()))
            };
            let Some(rows) = cases.rows.iter().map(number).collect::<Option<Vec<_>>>() else { return Ok(None) };
            if own.is_zero() {
                return Ok(Some(Odds::certain(lost())));
            }
            tables.push(Terms::Table(Odds::distinct(rows)));
            chance = chance * own;
        }
        let context = walk.interpreter.context;
        let cases = match node.op {
            Op::Primitive(Primitive::Compare(comparison)) => signs(tables.remove(0), tables.remove(0), context)?
                .map(|sign| Value::from(comparison.holds(sign.cmp(&Ratio::ZERO))).within(world)),
            _ => Terms::Sum(tables).table(Totals::whole(context))?.relabel(|sum| Value::from(sum).within(world)),
        };
        Ok(Some(thinned(cases, &chance)))
    }
}
