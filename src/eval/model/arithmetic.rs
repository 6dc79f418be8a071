//! Arithmetic on numbers that may be unknown yet.

use super::amount::Amount;
use super::question::{Flow, Reply};
use super::tuples::by_parts;
use super::value::Value;
use super::world::World;
use crate::chain::Split;
use crate::dice::{Face, Test, symbol_has_no_size};
use crate::exact::{Ratio, fitting};
use crate::support::error::{Error, Result};

/// The mean of a product takes twice as long with each further unknown factor.
pub const MOST_FACTORS: usize = 6;
/// Membership of up to so many faces is asked face by face, which leaves all other faces alike.
const FEW_FACES: usize = 4;

pub fn add(a: &Value, b: &Value) -> Result<Value> {
    Ok(match (a, b) {
        (Value::Plain(Face::Number(a)), Value::Plain(Face::Number(b))) => (a + b).into(),
        (Value::Pending(pending), other) | (other, Value::Pending(pending)) => pending.plus(other)?,
        _ if let Some(length) = a.length().or(b.length()) => {
            by_parts(length, |place| add(&a.part(place, length)?, &b.part(place, length)?))?
        }
        _ => a.amount()?.plus(&b.amount()?, &Ratio::ONE).into(),
    })
}

pub fn negate(value: &Value) -> Result<Value> {
    match value {
        Value::Pending(pending) => pending.negated(),
        _ if let Some(length) = value.length() => by_parts(length, |place| negate(&value.part(place, length)?)),
        _ => Ok(value.amount()?.negated().into()),
    }
}

/// A whole number from 0 up. `what` is the subject of the complaint.
pub fn natural(number: &Ratio, what: &str) -> Result<u64> {
    match Face::Number(number.clone()).plain_number()?.as_i64() {
        Some(n @ 0..0x1000_0000_0000) => Ok(n as u64),
        _ if number.is_whole() && !number.is_negative() => Err(Error::limit(format!("{what} is too large: {number}"))),
        _ => Err(Error::bad_input(format!("{what} must be a whole number, 0 or more, but can be {number}"))),
    }
}

impl World {
    pub fn product(&self, a: &Amount, b: &Amount) -> Flow<Amount> {
        let bits = |amount: &Amount| u128::from(amount.constant.bits());
        fitting(bits(a) + bits(b))?;
        Ok(if a.degree() + b.degree() > MOST_FACTORS { b.scaled(&self.exactly(a)?) } else { a.times(b) })
    }

    /// It has the sign of the divisor, which is not zero.
    pub fn remainder(&self, amount: &Amount, divisor: &Ratio) -> Flow<Ratio> {
        if !divisor.is_number() {
            return Err(symbol_has_no_size().into());
        }
        let remainder = self.place(amount, &Split::Modulo(divisor.abs()))?.number();
        Ok(if divisor.is_negative() && !remainder.is_zero() { remainder + divisor } else { remainder })
    }

    pub fn floor(&self, amount: &Amount) -> Flow<Amount> {
        Ok(amount.clone().minus(&self.remainder(amount, &Ratio::ONE)?.into()))
    }

    /// Whether a value that has been totalled passes, asking no more about it than the test needs.
    pub fn passes(&self, test: &Test, value: &Value) -> Flow<bool> {
        let Value::Open(amount) = value else { return Ok(test.passes(&self.face(value)?)?) };
        let side = |bound: &Ratio| self.sign(&(**amount).clone().minus(&bound.clone().into()));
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
