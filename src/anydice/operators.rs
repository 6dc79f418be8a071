//! What each operator does with numbers, sequences and dice.

use std::rc::Rc;

use smallvec::smallvec;

use super::die::Die;
use super::machine::Machine;
use super::memory::Work;
use super::mixture::Mixture;
use super::pool::{Pool, Slice, sliced};
use super::remark::Remark;
use super::tree::{Arithmetic, Comparison, Operator, Prefix};
use super::value::Value::{self, Dice, Number, Sequence};
use crate::dice::Totals;
use crate::exact::{Odds, Weight};
use crate::support::error::{Error, Result};

/// The result, and whether it has wrapped round.
fn calculate(arithmetic: Arithmetic, left: i64, right: i64) -> (i64, bool) {
    match arithmetic {
        Arithmetic::Plus => left.overflowing_add(right),
        Arithmetic::Minus => left.overflowing_sub(right),
        Arithmetic::Times => left.overflowing_mul(right),
        Arithmetic::Over if right == 0 => (0, false),
        Arithmetic::Over => left.overflowing_div(right),
        Arithmetic::And => ((left != 0 && right != 0).into(), false),
        Arithmetic::Or => ((left != 0 || right != 0).into(), false),
        Arithmetic::Power => match (left, right) {
            (-1 | 1, _) => (if right % 2 == 0 { 1 } else { left }, false),
            (0, ..0) => (i64::MIN, true),
            (_, ..0) => (0, false),
            _ => left.overflowing_pow(right.try_into().unwrap_or(u32::MAX)),
        },
    }
}

impl Machine<'_> {
    /// As one die.
    pub fn sum(&mut self, value: &Value) -> Result<Rc<Die>> {
        let summed = match value {
            Dice(pool) if pool.count <= 1 || pool.die.is_empty() => return Ok(pool.die.clone()),
            Dice(pool) => {
                self.remembered(Work::Sum, smallvec![value.clone()], &|it, _| Ok(pool.sum(it.context)?.into()))?
            }
            _ => Die::of_faces(value.number()).into(),
        };
        self.sum(&summed)
    }

    pub fn prefix(&mut self, prefix: Prefix, operand: Value) -> Result<Value> {
        Ok(match (prefix, &operand) {
            (Prefix::Plus, _) | (Prefix::Die, Dice(_)) => operand,
            (Prefix::Length, Number(number)) => Number(digits(*number).len() as i64),
            (Prefix::Length, Sequence(members)) => Number(members.len() as i64),
            (Prefix::Length, Dice(pool)) => Number(pool.count as i64),
            (Prefix::Minus, _) if let Some(number) = operand.number() => Number(number.wrapping_neg()),
            (Prefix::Not, _) if let Some(number) = operand.number() => (number == 0).into(),
            _ => self.remembered(Work::Prefix(prefix), smallvec![operand], &|it, inputs| {
                Ok(match (prefix, &inputs[0]) {
                    (Prefix::Minus, Dice(pool)) => {
                        Dice(Pool { count: pool.count, die: pool.die.map(i64::wrapping_neg) })
                    }
                    (_, dice @ Dice(_)) => it.sum(dice)?.map(|total| (total == 0).into()).into(),
                    (_, Sequence(faces)) if faces.is_empty() => Value::empty(),
                    (_, Sequence(faces)) => Die::of_faces(faces.iter().copied()).into(),
                    (_, &Number(sides)) => {
                        it.context.reserve(48 * u128::from(sides.unsigned_abs()), "this die")?;
                        Die::of_faces(if sides > 0 { 1..=sides } else { sides..=sides.signum() }).into()
                    }
                })
            })?,
        })
    }

    #[inline]
    pub fn operate(&mut self, operator: Operator, left: Value, right: Value) -> Result<Value> {
        let count = |members: &[i64], passes: &dyn Fn(&i64) -> bool| {
            Number(members.iter().filter(|it| passes(it)).count() as i64)
        };
        Ok(match (operator, &left, &right) {
            (Operator::Compare(test), Number(left), Number(right)) => test.holds(left.cmp(right)).into(),
            (Operator::Compare(test), Sequence(left), Sequence(right)) => test.holds(left.cmp(right)).into(),
            (Operator::Compare(test), Sequence(left), Number(right)) => count(left, &|it| test.holds(it.cmp(right))),
            (Operator::Compare(test), Number(left), Sequence(right)) => count(right, &|it| test.holds(left.cmp(it))),
            (Operator::Arithmetic(arithmetic), ..)
                if let (Some(left), Some(right)) = (left.number(), right.number()) =>
            {
                if arithmetic == Arithmetic::Power && right < 0 {
                    return Err(Error::bad_input("a number cannot be raised to a negative power"));
                }
                Number(self.calculate(arithmetic, left, right))
            }
            (Operator::At, Dice(_), _) => {
                return Err(Error::bad_input("a position is a number or a sequence, but this is a die")
                    .with_help("pass the die to a function's `:n` parameter, and use that"));
            }
            (Operator::At, _, Sequence(members)) => Number(picked(&left, members)),
            (Operator::At, _, Number(number)) => {
                let mut digits = digits(*number);
                if !self.lowest_first {
                    digits.reverse();
                }
                Number(picked(&left, &digits))
            }
            _ => self.remembered(Work::Operator(operator), smallvec![left, right], &|it, inputs| match operator {
                Operator::Dice => it.roll(&inputs[0], &inputs[1]),
                Operator::At => it.positions(inputs[0].members().unwrap_or_default(), &inputs[1]),
                Operator::Arithmetic(arithmetic) => it.combine(arithmetic, &inputs[0], &inputs[1]),
                Operator::Compare(test) => it.compare(test, &inputs[0], &inputs[1]),
            })?,
        })
    }

    fn calculate(&mut self, arithmetic: Arithmetic, left: i64, right: i64) -> i64 {
        let (result, has_wrapped) = calculate(arithmetic, left, right);
        if has_wrapped {
            self.remark(Remark::Overflow);
        }
        result
    }

    fn combine(&mut self, arithmetic: Arithmetic, left: &Value, right: &Value) -> Result<Value> {
        // These three pass over an empty die.
        match (arithmetic, left.is_empty_die(), right.is_empty_die()) {
            (Arithmetic::Plus | Arithmetic::Or, true, _) => return Ok(right.clone()),
            (Arithmetic::Minus, true, _) => return self.prefix(Prefix::Minus, right.clone()),
            (Arithmetic::Plus | Arithmetic::Minus | Arithmetic::Or, _, true) => {
                return Ok(left.number().map_or(left.clone(), Number));
            }
            (_, true, _) | (_, _, true) => return Ok(Die::of_faces([]).into()),
            _ => {}
        }
        let (left, right, context) = (self.sum(left)?, self.sum(right)?, self.context);
        let quickly = match arithmetic {
            Arithmetic::Plus => left.long_sum(&right, context)?,
            Arithmetic::Minus => left.long_sum(&right.map(i64::wrapping_neg), context)?,
            _ => None,
        };
        let by_pairs = || left.pair(&right, &mut |left, right| self.calculate(arithmetic, left, right), context);
        quickly.map_or_else(by_pairs, Ok).map(Value::from)
    }

    fn compare(&mut self, test: Comparison, left: &Value, right: &Value) -> Result<Value> {
        let dice = (self.sum(left)?, self.sum(right)?);
        let result = dice.0.compare(&dice.1, test);
        if test != Comparison::AT_MOST || !matches!(right, Sequence(_)) {
            return Ok(result.into());
        }
        let faulty = dice.0.compare(&dice.1, Comparison::GREATER);
        if faulty != result {
            self.remark(Remark::AtMostSequence);
        }
        Ok(faulty.into())
    }

    /// `count`d`sides`
    fn roll(&mut self, count: &Value, sides: &Value) -> Result<Value> {
        let dice = self.prefix(Prefix::Die, sides.clone())?;
        let Some(count) = count.number() else {
            let (counts, die) = (self.sum(count)?, self.sum(&dice)?);
            return self.roll_so_many(&counts, die).map(Value::from);
        };
        if count == 0 && !dice.is_empty_die() {
            return Ok(Die::of_faces([0]).into());
        } else if count == 1 || dice.is_empty_die() {
            return Ok(dice);
        }
        let pool = Dice(Pool { count: count.unsigned_abs(), die: self.sum(&dice)? });
        if count < 0 { self.prefix(Prefix::Minus, pool) } else { Ok(pool) }
    }

    fn roll_so_many(&mut self, counts: &Die, die: Rc<Die>) -> Result<Rc<Die>> {
        let Some((fewest, most)) = counts.rows.first().zip(counts.rows.last()).filter(|_| !die.is_empty()) else {
            return Ok(Die::of_faces([]));
        };
        if fewest.0 >= 0 && die.kept() == die.total {
            let numbers = Odds::distinct(counts.rows.iter().map(|(count, weight)| (*count as u64, weight.clone())));
            let sums = Totals::whole(self.context).compound(&numbers, &die.odds())?;
            return Die::of_odds(sums, &[(counts, 1), (&die, most.0 as u64)]);
        }
        let mut mixture = Mixture::new(self.context);
        for (count, weight) in &counts.rows {
            let pool = self.roll(&Number(*count), &die.clone().into())?;
            mixture.add(self.sum(&pool)?, weight);
        }
        mixture.finish(&counts.slack, self.context)
    }

    /// The sum of the dice at these positions of one roll.
    fn positions(&mut self, positions: &[i64], dice: &Value) -> Result<Value> {
        let Dice(pool) = dice else { unreachable!("only dice are rolled") };
        let inside = positions
            .iter()
            .filter_map(|&position| u64::try_from(position).ok().filter(|it| (1..=pool.count).contains(it)));
        let mut ranks =
            Vec::from_iter(inside.map(|position| if self.lowest_first { position - 1 } else { pool.count - position }));
        if ranks.is_empty() && pool.count > 0 {
            return Ok(Die::of_faces([0]).into());
        }
        ranks.sort_unstable();
        let mut slices: Vec<Slice> = Vec::new();
        for alike in ranks.chunk_by(u64::eq) {
            match slices.last_mut() {
                Some(last) if last.skip + last.take == alike[0] && last.times == alike.len() as i64 => last.take += 1,
                _ => slices.push(Slice { skip: alike[0], take: 1, times: alike.len() as i64 }),
            }
        }
        self.slices(&[pool], &slices)
    }

    pub fn slices(&mut self, pools: &[&Pool], slices: &[Slice]) -> Result<Value> {
        Ok(Value::from(if pools.iter().any(|pool| pool.die.is_empty()) {
            Die::of_faces([])
        } else if slices.iter().all(|slice| slice.take == 0) {
            Die::new(vec![(0, Weight::ONE)], Weight::ONE, Weight::ZERO)
        } else {
            sliced(pools, slices, self.context)?
        }))
    }
}

/// From the right, each with the number's sign.
fn digits(number: i64) -> Vec<i64> {
    let rests = std::iter::successors(Some(number), |rest| Some(rest / 10).filter(|&rest| rest != 0));
    rests.map(|rest| rest % 10).collect()
}

/// The sum of the members at these positions, which count from 1.
fn picked(positions: &Value, members: &[i64]) -> i64 {
    let member = |position: &i64| members.get(usize::try_from(position.wrapping_sub(1)).ok()?);
    positions.members().unwrap_or_default().iter().filter_map(member).fold(0, |sum, member| sum.wrapping_add(*member))
}
