//! The modifiers that act on each die by itself.

use smallvec::smallvec;

use super::Interpreter;
use crate::chain::{Edge, Machine, Next};
use crate::dice::{Face, Test};
use crate::eval::core::Rework;
use crate::eval::model::refusals::no_weight;
use crate::eval::model::{Amount, Case, Cases, Die, Flow, Handful, Value, World, add};
use crate::exact::{Odds, Ratio};
use crate::support::error::{Error, Result};
use crate::symbolic::Proviso;
use crate::syntax::tree::{End, Explosion};

/// A modifier with its operands known.
enum Change {
    Explode { explosion: Explosion, test: Test, fresh: Cases },
    Reroll { always: bool, test: Test, fresh: Cases },
    Clamp(End, Value),
    Score(Test, Test),
}

impl Interpreter<'_> {
    /// Picks by weight. Those of weight 0 are left out.
    pub(super) fn weighted<T>(&self, choices: Vec<(T, Ratio)>) -> Result<Odds<T>> {
        if let Some((_, weight)) = choices.iter().find(|choice| choice.1.is_number() && choice.1.is_negative()) {
            return Err(Error::bad_input(format!("a weight cannot be negative, but this has one of {weight}")));
        }
        let (weights, denominator) = Ratio::share_denominator(choices.iter().map(|choice| &choice.1));
        for choice in &choices {
            self.assume(&choice.1, false);
        }
        let odds = Odds::distinct(choices.into_iter().map(|choice| choice.0).zip(weights));
        if odds.total.is_zero() {
            return Err(no_weight());
        }
        self.assume(&Ratio::new(&odds.total, &denominator), true);
        Ok(odds.simplified())
    }

    /// Notes that a weight in letters is taken not to be negative.
    pub(super) fn assume(&self, weight: &Ratio, nonzero: bool) {
        if !weight.is_number() {
            self.journal.assume(Proviso::weight(weight.clone(), nonzero));
        }
    }

    pub(super) fn rework(&self, rework: &Rework, operands: &[Value], world: &World) -> Flow<Cases> {
        let (subject, fresh) = (&operands[0], || operands[1].die().rolls[0].clone());
        let operands = &operands[1 + usize::from(rework.rolls_again())..];
        let (mut rest, bound) = (operands.iter(), |value: &Value| world.face(value));
        let mut test = |forms| self.test(forms, &mut rest, bound, world);
        let change = match rework {
            Rework::Explode(explosion, forms) if forms.is_empty() => {
                let top = fresh().outcomes().map(top_face).collect::<Result<Vec<Ratio>>>()?.into_iter().max();
                let test = Test::Among(top.into_iter().map(Face::Number).collect());
                Change::Explode { explosion: *explosion, test, fresh: fresh() }
            }
            Rework::Explode(explosion, forms) => {
                Change::Explode { explosion: *explosion, test: test(forms)?, fresh: fresh() }
            }
            Rework::RerollOnce(forms) => Change::Reroll { always: false, test: test(forms)?, fresh: fresh() },
            Rework::RerollAlways(forms) => Change::Reroll { always: true, test: test(forms)?, fresh: fresh() },
            Rework::Clamp(end) => Change::Clamp(*end, world.number(&operands[0])?.into()),
            Rework::Score(hits, misses) => Change::Score(test(hits)?, test(misses)?),
        };
        match subject {
            Value::Die(die) => Ok(Value::from(self.change_die(die, &change)?).certain(world)),
            _ => self.change_handful(&subject.handful(), &change, world),
        }
    }

    /// Each die on the table becomes a die that has come up that way.
    fn change_handful(&self, handful: &Handful, change: &Change, world: &World) -> Flow<Cases> {
        let (mut rest, mut changed) = (handful.clone(), Handful::empty());
        if let Change::Clamp(end, bound) = change {
            for list in std::mem::take(&mut rest.open) {
                let clamp = |die: Amount| Ok(self.extreme(*end, &die.into(), bound, world)?.amount()?);
                changed.open.push(list.into_iter().map(clamp).collect::<Flow<_>>()?);
            }
        }
        let mut now = world.clone();
        for (face, count) in self.infer().members(&rest, world)? {
            let die = self.change_roll(&Value::Plain(face).certain(&World::EMPTY), change)?;
            let dice = self.roll_so_many(count, &die, &now)?;
            (changed, now) = (changed.joined(&dice.value.handful()), dice.world);
        }
        Ok(Value::from(changed).certain(&now))
    }

    fn change_die(&self, die: &Die, change: &Change) -> Flow<Die> {
        if let Some(roll) = die.single() {
            return self.change_roll(roll, change);
        }
        let (mut rolls, mut scripts) = (Vec::new(), Vec::new());
        for roll in &die.rolls {
            let changed = self.change_roll(roll, change)?;
            scripts.push(changed.script.with_effects(0, &|roll| roll.map(|roll| rolls.len() + roll)));
            rolls.extend(changed.rolls);
        }
        let script = die.script.spliced(self.context, &|roll| Ok(roll.map(|roll| scripts[roll].clone())))?;
        Ok(Die { rolls, script })
    }

    fn change_roll(&self, roll: &Cases, change: &Change) -> Flow<Die> {
        let (test, fresh) = match change {
            Change::Clamp(end, bound) => {
                return Ok(Die::of(self.read_alone(roll, &mut |die, world| self.extreme(*end, die, bound, world))?));
            }
            Change::Score(hit, miss) => {
                let mut score = |die: &Value, world: &World| {
                    Ok(Ratio::whole(i64::from(world.passes(hit, die)?) - i64::from(world.passes(miss, die)?)).into())
                };
                return Ok(Die::of(self.read_alone(roll, &mut score)?));
            }
            Change::Explode { test, fresh, .. } | Change::Reroll { test, fresh, .. } => (test, fresh),
        };
        let (first, later) = (self.sort_out(roll, test)?, self.sort_out(fresh, test)?);
        let stops = later.outcomes().find(|(matches, _)| !matches).map(|sort| &sort.1);
        let repeats = !matches!(
            change,
            Change::Explode { explosion: Explosion::Once, .. } | Change::Reroll { always: false, .. }
        );
        if first.outcomes().all(|(matches, _)| !matches) {
            return Ok(Die::of(roll.clone()));
        } else if repeats && stops.is_none() {
            return Ok(Die::endless(roll.clone()));
        }
        let after_match = match change {
            Change::Explode { explosion: Explosion::Compound, .. } => self.compounded(fresh, test)?,
            Change::Explode { explosion, .. } => return self.exploded(*explosion, first, later),
            _ => stops.filter(|_| repeats).unwrap_or(fresh).clone(),
        };
        Ok(Die::of(self.each(first, |(matches, cases)| match change {
            _ if !matches => Ok(cases),
            Change::Reroll { .. } => Ok(after_match.clone()),
            _ => self.infer().add_apart(cases, &after_match),
        })?))
    }

    fn read_alone(&self, roll: &Cases, reading: &mut dyn FnMut(&Value, &World) -> Flow<Value>) -> Flow<Cases> {
        Ok(self.infer().read(roll.clone(), reading)?.map(|case| case.world.tidy(case.value, 0)))
    }

    /// Whether the roll matches, and how it then comes up.
    fn sort_out(&self, roll: &Cases, test: &Test) -> Flow<Odds<(bool, Cases)>> {
        let sorted =
            self.infer().observe(roll.clone(), &mut |die, world| Ok((world.passes(test, die)?, world.extract(die))))?;
        Ok(Odds::distinct([false, true].map(|wanted| {
            let rows = sorted.rows.iter().filter(|((matches, _), _)| *matches == wanted);
            let cases = Odds::distinct(rows.map(|((_, case), weight)| (case.clone(), weight.clone())));
            let weight = cases.total.clone();
            ((wanted, cases.simplified()), weight)
        })))
    }

    /// The total of fresh rolls, up to and with the first that does not match.
    fn compounded(&self, fresh: &Cases, test: &Test) -> Flow<Cases> {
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

    fn exploded(&self, explosion: Explosion, first: Odds<(bool, Cases)>, later: Odds<(bool, Cases)>) -> Flow<Die> {
        let mut rolls: Vec<Cases> = first.outcomes().chain(later.outcomes()).map(|sort| sort.1.clone()).collect();
        for roll in rolls.iter_mut().skip(first.rows.len()).filter(|_| explosion == Explosion::Penetrate) {
            *roll = self.read_alone(roll, &mut |die, _| Ok(add(die, &Ratio::whole(-1).into())?))?;
        }
        // Where the first roll is a fresh one too, one state does for both.
        let sorts = if explosion == Explosion::Add && first == later { vec![&later] } else { vec![&first, &later] };
        let mut script = Machine { states: vec![], exits: 1, columns: 0 };
        for (state, sort) in sorts.iter().enumerate() {
            let is_later = state + 1 == sorts.len();
            let mut edges = Vec::new();
            for (((matches, _), chance), roll) in sort.chances().zip(if is_later { first.rows.len() } else { 0 }..) {
                let goes_on = *matches && !(is_later && explosion == Explosion::Once);
                let to = if goes_on { Next::State(sorts.len() - 1) } else { Next::Exit(0) };
                edges.push(Edge { to, chance, effect: Some(roll) });
            }
            script.states.push(edges);
        }
        Ok(Die { rolls, script })
    }
}

fn top_face(case: &Case) -> Result<Ratio> {
    let Value::Plain(face) = &case.value else {
        return Err(Error::bad_input("this die has no highest face").with_help("say which faces explode, as in `!>=6`"));
    };
    face.plain_number()
}
