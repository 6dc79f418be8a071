//! Arithmetic and comparison, on numbers that may be unknown yet.

use std::cmp::Ordering;

use super::Evaluator;
use super::amount::{Amount, Unknown};
use super::question::{Flow, Reply};
use super::value::Value;
use super::world::World;
use crate::chain::Split;
use crate::dice::{Face, Test, symbol_has_no_size};
use crate::error::{Error, Result};
use crate::exact::{Map, Ratio, Weight, fitting};
use crate::lang::syntax::tree::{Comparison, Function, Operator};

/// The mean of a product takes twice as long with each further unknown factor.
const MOST_FACTORS: usize = 6;
/// Membership of up to so many faces is asked face by face, which leaves all other faces alike.
const FEW_FACES: usize = 4;

pub fn add(a: &Value, b: &Value) -> Result<Value> {
    Ok(match (a, b) {
        (Value::Plain(a), Value::Plain(b)) => (a.number()? + b.number()?).into(),
        (Value::Pending(pending), other) | (other, Value::Pending(pending)) => pending.plus(other)?,
        _ => a.amount()?.plus(&b.amount()?, &Ratio::ONE).into(),
    })
}

pub fn negate(value: &Value) -> Result<Value> {
    match value {
        Value::Pending(pending) => pending.negated(),
        _ => Ok(value.amount()?.scaled(&Ratio::whole(-1)).into()),
    }
}

/// A whole number from 0 up. `what` is the subject of the complaint.
pub fn natural(number: &Ratio, what: &str) -> Result<u64> {
    let face = Face::Number(number.clone());
    match face.plain_number()?.as_i64() {
        Some(n @ 0..0x1000_0000_0000) => Ok(n as u64),
        _ if number.is_whole() && !number.is_negative() => Err(Error::limit(format!("{what} is too large: {face}"))),
        _ => Err(Error::bad_input(format!("{what} must be a whole number, 0 or more, but can be {face}"))),
    }
}

impl Comparison {
    pub(super) fn holds(self, order: Ordering) -> bool {
        match self {
            Comparison::Equal | Comparison::In => order.is_eq(),
            Comparison::NotEqual | Comparison::NotIn => order.is_ne(),
            Comparison::Less => order.is_lt(),
            Comparison::AtMost => order.is_le(),
            Comparison::Greater => order.is_gt(),
            Comparison::AtLeast => order.is_ge(),
        }
    }
}

impl Evaluator<'_> {
    pub(super) fn arithmetic(&mut self, operator: Operator, a: &Value, b: &Value, world: &World) -> Flow<Value> {
        let divisor = || match world.number(b)? {
            zero if zero.is_zero() => Flow::Err(Error::bad_input("this can divide by zero").into()),
            divisor => Ok(divisor),
        };
        Ok(match operator {
            Operator::Add => add(a, b)?,
            Operator::Subtract => add(a, &negate(b)?)?,
            Operator::Multiply => world.product(&a.amount()?, &b.amount()?)?.into(),
            Operator::Divide => world.product(&a.amount()?, &divisor()?.inverse().into())?.into(),
            Operator::FloorDivide => world.floor(&a.amount()?.scaled(&divisor()?.inverse()))?.into(),
            Operator::Modulo => world.remainder(&a.amount()?, &divisor()?)?.into(),
            Operator::Power => self.power(&a.amount()?, &b.amount()?, world)?.into(),
        })
    }

    fn power(&mut self, base: &Amount, exponent: &Amount, world: &World) -> Flow<Amount> {
        let alternates = base.terms.is_empty() && base.constant.abs() == Ratio::ONE && exponent.constant.is_number();
        let exponent =
            if alternates { world.remainder(exponent, &Ratio::whole(2))? } else { world.exactly(exponent)? };
        if !exponent.is_number() {
            self.formulas.alphabet.mark_whole(&exponent);
            return Ok(self.formulas.alphabet.power(&world.exactly(base)?, &exponent).into());
        }
        if !exponent.is_whole() {
            let message = format!("an exponent must be a whole number, not {}", Face::Number(exponent));
            return Err(Error::bad_input(message).into());
        }
        let times = exponent.as_i64().unwrap_or(if exponent.is_negative() { -i64::MAX } else { i64::MAX });
        if !base.terms.is_empty() && (0..=MOST_FACTORS as i64).contains(&times) {
            return (0..times).try_fold(Ratio::ONE.into(), |power, _| world.product(&power, base));
        }
        let base = world.exactly(base)?;
        if base.is_zero() && times < 0 {
            return Err(Error::bad_input("this can divide by zero").into());
        }
        if base.is_zero() || base.abs() == Ratio::ONE {
            return Ok(base
                .pow(times.signum() * (2 - (exponent.modulo(&Ratio::whole(2)) == Some(Ratio::ONE)) as i64))
                .into());
        }
        let bits = |part: &Weight| part.bytes_of_power(times.unsigned_abs()).saturating_mul(8);
        fitting(bits(base.top()).max(bits(base.bottom())))?;
        Ok(base.pow(times).into())
    }

    /// The functions of one number.
    pub(super) fn calculate(&mut self, function: Function, value: &Value, world: &World) -> Flow<Value> {
        let (amount, minus) = (value.amount()?, Ratio::whole(-1));
        let ceiling = || Flow::Ok(world.floor(&amount.scaled(&minus))?.scaled(&minus));
        let mut is_negative = || self.compare(Comparison::Less, value, &Ratio::ZERO.into(), world);
        Ok(match function {
            Function::Abs if is_negative()? => amount.scaled(&minus).into(),
            Function::Abs => amount.into(),
            Function::Truncate if is_negative()? => ceiling()?.into(),
            Function::Floor | Function::Truncate => world.floor(&amount)?.into(),
            Function::Ceil => ceiling()?.into(),
            Function::Round => world.floor(&amount.plus(&Ratio::ONE.into(), &Ratio::whole(2).inverse()))?.into(),
            _ => world.passes(&Test::Parity((function == Function::Odd).into()), value)?.into(),
        })
    }

    pub(super) fn compare(&mut self, comparison: Comparison, a: &Value, b: &Value, world: &World) -> Flow<bool> {
        if let (Some(a), Some(b)) = (a.as_number(), b.as_number())
            && a.is_number()
            && b.is_number()
        {
            return Ok(comparison.holds(a.cmp(b)));
        }
        let has_no_size = |value: &Value| matches!(value, Value::Plain(Face::Label(_) | Face::Tuple(_)));
        if matches!(comparison, Comparison::Equal | Comparison::NotEqual) && (has_no_size(a) || has_no_size(b)) {
            let equal = match (a, b) {
                (Value::Plain(a), Value::Plain(b)) => Test::among([b.clone()])?.passes(a)?,
                _ => false,
            };
            return Ok(equal == (comparison == Comparison::Equal));
        }
        let difference = a.amount()?.plus(&b.amount()?, &Ratio::whole(-1));
        match &mut self.formulas.generic {
            Some(generic) if difference.terms.is_empty() && !difference.constant.is_number() => {
                Ok(generic.compare(comparison, &difference.constant)?)
            }
            _ => Ok(comparison.holds(self.sign(&difference, world)?)),
        }
    }

    /// Products of totals that are never negative rise with each of them, so beyond some value of one the sign is
    /// settled. That is all that need be asked about it, even if it has no bound.
    fn sign(&mut self, amount: &Amount, world: &World) -> Flow<Ordering> {
        let amount = world.resolved(amount, |_| false)?;
        let falls = amount.terms.values().all(Ratio::is_negative);
        let (rising, mut least) = (amount.scaled(&Ratio::whole(if falls { -1 } else { 1 })), Map::default());
        let is_rising = |it: &Ratio| it.is_number() && !it.is_negative();
        if amount.degree() < 2 || !rising.terms.values().all(is_rising) || !amount.constant.is_number() {
            return world.sign(&amount);
        }
        for unknown in amount.unknowns() {
            let alone = Amount::of(unknown.source, unknown.quantity.clone());
            match if self.has_least(&alone, world)? { self.bounds(&alone, world)? } else { [None, None] } {
                [Some(bound), _] if !bound.is_negative() => least.insert(unknown, bound),
                _ => return world.sign(&amount),
            };
        }
        let at = |moved: Option<(&Unknown, &Ratio)>| {
            let value = |it: &Unknown| {
                Flow::Ok(Some(moved.filter(|moved| moved.0 == it).map_or(&least[it], |moved| moved.1).clone()))
            };
            Flow::Ok(rising.rewrite(value, |source| source)?.constant)
        };
        if at(None)? > Ratio::ZERO {
            return Ok(if falls { Ordering::Less } else { Ordering::Greater });
        }
        for (&unknown, bound) in &least {
            let mut step = Ratio::ONE;
            if at(Some((unknown, &(bound + &step))))? > at(None)? {
                while at(Some((unknown, &(bound + &step))))? <= Ratio::ZERO {
                    step = &step + &step;
                }
                let alone = Amount::of(unknown.source, unknown.quantity.clone());
                world.place(&alone, &Split::Window([None, Some(bound + step)]))?;
            }
        }
        world.sign(&amount)
    }
}

impl World {
    fn product(&self, a: &Amount, b: &Amount) -> Flow<Amount> {
        let bits = |amount: &Amount| u128::from(amount.constant.top().bits().max(amount.constant.bottom().bits()));
        fitting(bits(a) + bits(b))?;
        Ok(if a.degree() + b.degree() > MOST_FACTORS { b.scaled(&self.exactly(a)?) } else { a.times(b) })
    }

    /// It has the sign of the divisor, which is not zero.
    fn remainder(&self, amount: &Amount, divisor: &Ratio) -> Flow<Ratio> {
        if !divisor.is_number() {
            return Err(symbol_has_no_size().into());
        }
        let remainder = self.place(amount, &Split::Modulo(divisor.abs()))?.number();
        Ok(if divisor.is_negative() && !remainder.is_zero() { remainder + divisor } else { remainder })
    }

    fn floor(&self, amount: &Amount) -> Flow<Amount> {
        Ok(amount.clone().plus(&self.remainder(amount, &Ratio::ONE)?.into(), &Ratio::whole(-1)))
    }

    /// Whether a value that has been totalled passes, asking no more about it than the test needs.
    pub fn passes(&self, test: &Test, value: &Value) -> Flow<bool> {
        let Value::Open(amount) = value else { return Ok(test.passes(&self.face(value)?)?) };
        let side = |bound: &Ratio| self.sign(&(**amount).clone().plus(&bound.clone().into(), &Ratio::whole(-1)));
        Ok(match test {
            Test::Beyond(wanted, bound) => side(bound)? == *wanted,
            Test::Among(faces) => match &faces.iter().filter_map(|face| face.number().ok()).collect::<Vec<_>>()[..] {
                numbers @ [least, .., most] if numbers.len() > FEW_FACES => {
                    let place = self.place(amount, &Split::Window([Some(least.clone()), Some(most.clone())]))?;
                    matches!(place, Reply::Number(number) if numbers.contains(&number))
                }
                numbers => numbers.iter().try_fold(false, |found, it| Flow::Ok(found || side(it)?.is_eq()))?,
            },
            Test::Parity(wanted) => self.remainder(amount, &Ratio::whole(2))? == Ratio::whole(*wanted),
            Test::Any(tests) => tests.iter().try_fold(false, |found, it| Flow::Ok(found || self.passes(it, value)?))?,
            Test::Not(test) => !self.passes(test, value)?,
        })
    }
}
