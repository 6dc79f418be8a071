//! Dice, and the modifiers that act on each die by itself.

use smallvec::smallvec;

use super::Evaluator;
use super::amount::Amount;
use super::numbers::add;
use super::question::Flow;
use super::value::{Case, Cases, Handful, Value};
use super::world::World;
use crate::chain::{Gains, Machine, Next};
use crate::context::Context;
use crate::dice::{Face, Test};
use crate::error::{Error, Result};
use crate::exact::{Odds, Ratio, Weight};
use crate::lang::core::Rework;
use crate::lang::syntax::tree::{End, Explosion};

/// One die may put any number of dice on the table. Each step of its script makes one of the rolls, or none.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Die {
    pub rolls: Vec<Cases>,
    /// A step's gain is its roll's place counted from 1, or 0 for no roll.
    pub script: Machine,
}

/// A modifier with its operands known.
enum Change {
    Explode(Explosion, Test),
    Reroll { test: Test, always: bool },
    Clamp(End, Value),
    Score(Test, Test),
}

/// The gain of a step that makes this roll.
fn making(roll: usize) -> Gains {
    smallvec![Ratio::from(roll as u64 + 1)]
}

/// The roll that a step with these gains makes.
pub fn roll_of(gains: &Gains) -> Option<usize> {
    (gains[0].as_i64()? as usize).checked_sub(1)
}

impl Die {
    pub fn of(roll: Cases) -> Die {
        Die { rolls: vec![roll], script: Machine::step(Ratio::ONE, making(0)) }
    }

    pub fn fair(sides: u64) -> Die {
        Die::of(Odds::distinct(
            (1..=sides).map(|face| (Value::from(Ratio::from(face)).within(&World::EMPTY), Weight::ONE)),
        ))
    }

    /// Makes the roll again and again, unless a stopping rule ends that.
    pub fn endless(roll: Cases) -> Die {
        let mut die = Die::of(roll);
        die.script.states[0][0].to = Next::State(0);
        die
    }

    /// Makes these rolls in turn.
    pub fn replaying(rolls: Vec<Cases>, context: &Context) -> Result<Die> {
        let steps = Vec::from_iter((0..rolls.len()).map(|roll| Machine::step(Ratio::ONE, making(roll))));
        Ok(Die { rolls, script: Machine::in_turn(&steps, 1, context)? })
    }

    /// A die that never stops does no harm until it is rolled.
    pub fn insist_on_stopping(&self) -> Result<()> {
        let never = || Error::no_answer("every face matches, so this die never stops rolling");
        self.script.always_stops().then_some(()).ok_or_else(never)
    }

    /// Its one roll, if it never makes more.
    pub fn single(&self) -> Option<&Cases> {
        (self.script == Machine::step(Ratio::ONE, making(0))).then(|| &self.rolls[0])
    }
}

impl Evaluator<'_> {
    /// Picks by weight. Those of weight 0 are left out.
    pub(super) fn weighted<T>(&mut self, choices: Vec<(T, Ratio)>) -> Result<Odds<T>> {
        if let Some((_, weight)) = choices.iter().find(|choice| choice.1.is_number() && choice.1.is_negative()) {
            let weight = Face::Number(weight.clone());
            return Err(Error::bad_input(format!("a weight cannot be negative, but this has one of {weight}")));
        }
        let (weights, bottom) = Ratio::share_bottom(choices.iter().map(|choice| &choice.1));
        choices.iter().for_each(|choice| self.formulas.assume(&choice.1, false));
        let odds = Odds::distinct(choices.into_iter().map(|choice| choice.0).zip(weights));
        if odds.total.is_zero() {
            return Err(Error::bad_input("the weights add up to 0, so nothing can come up"));
        }
        self.formulas.assume(&Ratio::new(&odds.total, &bottom), true);
        Ok(odds.simplified())
    }

    pub(super) fn rework(&mut self, rework: &Rework, operands: &[Value], world: &World) -> Flow<Cases> {
        let [subject, fresh, operands @ ..] = operands else { unreachable!("lowering gives a modifier its dice") };
        let (mut rest, bound) = (operands.iter(), |value: &Value| world.face(value));
        let mut test = |forms| self.test(forms, &mut rest, bound, world);
        let change = match rework {
            Rework::Explode(explosion, forms) if forms.is_empty() => {
                let faces = fresh.die().rolls[0].outcomes().map(|case| Ok(world.face(&case.value)?.plain_number()?));
                let top = faces.collect::<Flow<Vec<Ratio>>>()?.into_iter().max();
                Change::Explode(*explosion, Test::Among(top.into_iter().map(Face::Number).collect()))
            }
            Rework::Explode(explosion, forms) => Change::Explode(*explosion, test(forms)?),
            Rework::RerollOnce(forms) => Change::Reroll { test: test(forms)?, always: false },
            Rework::RerollAlways(forms) => Change::Reroll { test: test(forms)?, always: true },
            Rework::Clamp(end) => Change::Clamp(*end, world.number(&operands[0])?.into()),
            Rework::Score(hits, misses) => Change::Score(test(hits)?, test(misses)?),
        };
        match subject {
            Value::Die(die) => Ok(Value::from(self.change_die(die, &change, fresh)?).certain(world)),
            _ => self.change_handful(&subject.handful(), &change, fresh, world),
        }
    }

    /// Each die on the table becomes a die that has come up that way.
    fn change_handful(&mut self, handful: &Handful, change: &Change, fresh: &Value, world: &World) -> Flow<Cases> {
        let (mut rest, mut changed) = (handful.clone(), Handful::known(vec![]));
        if let Change::Clamp(end, bound) = change {
            for list in std::mem::take(&mut rest.open) {
                let clamp = |die: Amount| Ok(self.extreme(*end, &die.into(), bound, world)?.amount()?);
                changed.open.push(list.into_iter().map(clamp).collect::<Flow<_>>()?);
            }
        }
        let mut now = world.clone();
        for (face, count) in self.members(&rest, world)? {
            let die = self.change_roll(&Value::Plain(face).certain(&World::EMPTY), change, fresh)?;
            let dice = self.roll_so_many(count, &die, &now)?;
            (changed, now) = (changed.joined(&dice.value.handful()), dice.world);
        }
        Ok(Value::from(changed).certain(&now))
    }

    fn change_die(&mut self, die: &Die, change: &Change, fresh: &Value) -> Flow<Die> {
        if let Some(roll) = die.single() {
            return self.change_roll(roll, change, fresh);
        }
        let (mut rolls, mut scripts) = (Vec::new(), Vec::new());
        for roll in &die.rolls {
            let changed = self.change_roll(roll, change, fresh)?;
            let moved = |gains: &Gains| roll_of(gains).map_or(gains.clone(), |roll| making(rolls.len() + roll));
            scripts.push(changed.script.with_gains(1, moved));
            rolls.extend(changed.rolls);
        }
        let script = die.script.spliced(self.context, |gains| Ok(roll_of(gains).map(|roll| scripts[roll].clone())))?;
        Ok(Die { rolls, script })
    }

    fn change_roll(&mut self, roll: &Cases, change: &Change, fresh: &Value) -> Flow<Die> {
        let (test, fresh) = match change {
            Change::Clamp(end, bound) => {
                return Ok(Die::of(self.read_alone(roll, |this, die, world| this.extreme(*end, die, bound, world))?));
            }
            Change::Score(hit, miss) => {
                let score = |_: &mut Self, die: &Value, world: &World| {
                    Ok(Ratio::whole(i64::from(world.passes(hit, die)?) - i64::from(world.passes(miss, die)?)).into())
                };
                return Ok(Die::of(self.read_alone(roll, score)?));
            }
            Change::Explode(_, test) | Change::Reroll { test, .. } => (test, &fresh.die().rolls[0]),
        };
        let (first, later) = (self.sort_out(roll, test)?, self.sort_out(fresh, test)?);
        let stops = later.outcomes().find(|(matches, _)| !matches).map(|sort| &sort.1);
        let repeats = !matches!(change, Change::Explode(Explosion::Once, _) | Change::Reroll { always: false, .. });
        if first.outcomes().all(|(matches, _)| !matches) {
            return Ok(Die::of(roll.clone()));
        } else if repeats && stops.is_none() {
            return Ok(Die::endless(roll.clone()));
        }
        let after_match = match change {
            Change::Explode(Explosion::Compound, _) => self.compounded(fresh, test)?,
            Change::Explode(explosion, _) => return self.exploded(*explosion, first, later),
            _ => stops.filter(|_| repeats).unwrap_or(fresh).clone(),
        };
        Ok(Die::of(self.each(first, |this, (matches, cases)| match change {
            _ if !matches => Ok(cases),
            Change::Reroll { .. } => Ok(after_match.clone()),
            _ => this.add_apart(cases, &after_match),
        })?))
    }

    fn read_alone(
        &mut self,
        roll: &Cases,
        reading: impl FnMut(&mut Self, &Value, &World) -> Flow<Value>,
    ) -> Flow<Cases> {
        Ok(self.read(roll.clone(), reading)?.map(|case| case.world.tidy(case.value, 0)))
    }

    /// Whether the roll matches, and how it then comes up.
    fn sort_out(&mut self, roll: &Cases, test: &Test) -> Flow<Odds<(bool, Cases)>> {
        let sorted = self.observe(roll.clone(), |_, die, world| Ok((world.passes(test, die)?, world.extract(die))))?;
        Ok(Odds::distinct([false, true].map(|wanted| {
            let rows = sorted.rows.iter().filter(|((matches, _), _)| *matches == wanted);
            let cases = Odds::distinct(rows.map(|((_, case), weight)| (case.clone(), weight.clone())));
            let weight = cases.total.clone();
            ((wanted, cases.simplified()), weight)
        })))
    }

    /// The total of fresh rolls, up to and with the first that does not match.
    fn compounded(&mut self, fresh: &Cases, test: &Test) -> Flow<Cases> {
        let chain = Machine::explore(
            (),
            1,
            self.context,
            |(), moves| {
                for (Case { value, world }, chance) in fresh.chances() {
                    let next = if world.passes(test, value)? { Next::State(()) } else { Next::Exit(()) };
                    moves.go(chance, smallvec![world.number(value)?], next);
                }
                Flow::Ok(())
            },
            |_| None,
        )?;
        Ok(Odds::certain(Case::total_of(chain.machine)))
    }

    fn exploded(&mut self, explosion: Explosion, first: Odds<(bool, Cases)>, later: Odds<(bool, Cases)>) -> Flow<Die> {
        let mut rolls: Vec<Cases> = first.outcomes().chain(later.outcomes()).map(|sort| sort.1.clone()).collect();
        for roll in rolls.iter_mut().skip(first.rows.len()).filter(|_| explosion == Explosion::Penetrate) {
            *roll = self.read_alone(roll, |_, die, _| Ok(add(die, &Ratio::whole(-1).into())?))?;
        }
        // Where the first roll is a fresh one too, one state does for both.
        let is_later = explosion == Explosion::Add && first == later;
        let script = Machine::explore(
            is_later,
            1,
            self.context,
            |&is_later, moves| {
                let (sorts, skipped) = if is_later { (&later, first.rows.len()) } else { (&first, 0) };
                for (((matches, _), chance), roll) in sorts.chances().zip(skipped..) {
                    let goes_on = *matches && !(is_later && explosion == Explosion::Once);
                    moves.go(chance, making(roll), if goes_on { Next::State(true) } else { Next::Exit(()) });
                }
                Flow::Ok(())
            },
            |_| None,
        )?;
        Ok(Die { rolls, script: script.machine })
    }
}
