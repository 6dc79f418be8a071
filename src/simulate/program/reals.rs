//! What needs real numbers, which floats stand in for; and searches.

use super::number::Number;
use super::table::{Play, Randomness, Table};
use super::value::{Face, Value};
use crate::support::error::Error;
use crate::syntax::tree::{End, Expr, ExprKind, Function, Goal, Operator, Search};

/// A uniform number is the middle of one of so many equal stretches.
const STRETCHES: u64 = 1 << 29;

impl<'a, L: Randomness<'a>> Table<'a, L> {
    /// Between 0 and 1, and neither.
    fn share(&mut self) -> Play<Number> {
        Ok(Number::from(2 * self.randomness.below(STRETCHES)? + 1).over(&(2 * STRETCHES).into())?)
    }

    #[inline(never)]
    pub(super) fn real(&mut self, function: Function, arguments: &'a [Expr]) -> Play<Number> {
        let first = self.number(&arguments[0])?;
        let refuse = |wanted: &str| Err(Error::bad_input(format!("{wanted}, and this is {first}")).into());
        let float = match function {
            Function::Uniform => {
                let width = self.number(&arguments[1])?.apply(Operator::Subtract, &first)?;
                if width <= Number::ZERO {
                    return refuse("the first end of `Uniform` lies below the second");
                }
                return Ok(first.plus(&width.times(&self.share()?)));
            }
            Function::Poisson if first < Number::ZERO => return refuse("the mean of `Poisson` is 0 or more"),
            // The waits between events are exponential.
            Function::Poisson => {
                let (mut left, mut events) = (first.to_f64() + self.share()?.to_f64().ln(), 0u64);
                while left > 0.0 {
                    self.spend(1)?;
                    (left, events) = (left + self.share()?.to_f64().ln(), events + 1);
                }
                return Ok(events.into());
            }
            Function::Log if first <= Number::ZERO => return refuse("`log` takes a number above 0"),
            Function::Log => first.to_f64().ln(),
            _ => first.to_f64().exp(),
        };
        Ok(Number::from_f64(float).ok_or_else(|| Error::limit("this number is too large to simulate"))?)
    }

    #[inline(never)]
    pub(super) fn search(&mut self, search: Search, each: &'a Expr) -> Play<Value<'a>> {
        let (ExprKind::Each { variable, source, body }, Goal::End(end), false) =
            (&each.kind, search.goal, search.is_between)
        else {
            let error = Error::not_exact("only `argmax` and `argmin` over a range can be simulated");
            return Err(error.with_help("simulate the question at the value that was found").into());
        };
        let mut best: Option<(Number, Face)> = None;
        for (value, _) in self.read(source)?.handful().sets() {
            let number = self.with(*variable, Value::One(value.clone()), body)?.total()?.number()?;
            let number = if end == End::Highest { number } else { number.negated() };
            if best.as_ref().is_none_or(|best| number > best.0) {
                best = Some((number, value.clone()));
            }
        }
        Ok(Value::One(best.ok_or_else(|| Error::bad_input("there are no values to choose from"))?.1))
    }
}
