//! Arithmetic on numbers that are no fractions. What their bounds leave undecided is lost.

use std::cell::RefCell;
use std::cmp::Ordering;

use indexmap::IndexSet;

use crate::eval::core::Primitive;
use crate::eval::model::refusals::{broken_exponent, by_zero};
use crate::eval::model::{Cases, Flow, Value, World};
use crate::exact::{Interval, Odds, Ratio, Weight, fitting};
use crate::solve::walk::{lost, out_of_reach};
use crate::support::error::Error;
use crate::syntax::tree::{Comparison, End, Function, Operator};

pub struct Intervals {
    /// Each with its square, if it is the root of a fraction: two such roots can be seen to be equal.
    kept: RefCell<IndexSet<(Interval, Option<Ratio>)>>,
    bits: u64,
}

/// These outcomes with these chances, and `None` with the rest.
pub fn at_least<T>(chances: impl Iterator<Item = (T, Ratio)>) -> Odds<Option<T>> {
    let (outcomes, chances): (Vec<T>, Vec<Ratio>) = chances.unzip();
    Odds::with_rest(outcomes.into_iter().map(Some).chain([None]), chances)
}

/// Yes or no, where the chance of yes lies so.
pub fn truths(chance: &Interval, world: &World) -> Cases {
    let chances = [(false, Ratio::ONE - &chance.high), (true, chance.low.clone())];
    let truths = at_least(chances.into_iter().map(|(truth, chance)| (truth, chance.max(Ratio::ZERO))));
    truths.relabel(|truth| truth.map_or_else(lost, |truth| Value::from(truth).within(world)))
}

impl Intervals {
    /// For results that are wanted to so many binary places.
    pub fn new(bits: u64) -> Intervals {
        Intervals { kept: RefCell::default(), bits: 2 * bits + 32 }
    }

    pub fn value(&self, interval: Interval) -> Value {
        self.keep(interval, None)
    }

    fn keep(&self, interval: Interval, square: Option<Ratio>) -> Value {
        match interval.as_point() {
            Some(number) => number.clone().into(),
            None => Value::StandIn(
                self.kept.borrow_mut().insert_full((interval.rounded(&Ratio::power_of_two(self.bits)), square)).0,
            ),
        }
    }

    pub fn of(&self, value: &Value, world: &World) -> Flow<Interval> {
        match value {
            Value::StandIn(index) => Ok(self.kept.borrow()[*index].0.clone()),
            Value::Plain(_) | Value::Open(_) => Ok(world.face(value)?.plain_number()?.into()),
            _ => Err(out_of_reach()),
        }
    }

    fn square(&self, value: &Value) -> Option<Ratio> {
        if let Value::StandIn(index) = value { self.kept.borrow()[*index].1.clone() } else { None }
    }

    /// The likelier counts, each with no more than its chance.
    fn poisson(&self, mean: &Interval, world: &World) -> Flow<Cases> {
        const MOST_MEAN: i64 = 20_000;
        let Some(most @ ..=MOST_MEAN) = mean.high.floor().and_then(|most| most.as_i64()) else {
            return Err(Error::limit(format!("the mean of `Poisson` is at most {MOST_MEAN}")).into());
        };
        // The first chances are tiny, and the later ones are multiples of them.
        let (spare, step) = (3 * most as u64 / 2 + 2, &mean.low);
        let (unit, total) = (Ratio::power_of_two(spare), Ratio::power_of_two(self.bits).numerator().clone());
        let mut chance = (Ratio::power_of_two(self.bits + spare) / mean.exp(self.bits).high)
            .floor()
            .expect("it is a number")
            .numerator()
            .clone();
        let (mut rows, mut rest) = (Vec::new(), total);
        for count in 0u64.. {
            let weight = chance.whole_quotient(unit.numerator());
            if weight.is_zero() && count > most as u64 {
                break;
            }
            rest = rest - &weight;
            rows.push((Value::from(Ratio::from(count)).within(world), weight));
            chance = (chance * step.numerator()).whole_quotient(&(step.denominator() * Weight::from(count + 1)));
        }
        Ok(Odds::distinct(rows.into_iter().chain([(lost(), rest)])))
    }

    pub fn apply(&self, primitive: &Primitive, operands: &[Value], world: &World) -> Flow<Cases> {
        let numbers = operands.iter().map(|operand| self.of(operand, world)).collect::<Flow<Vec<Interval>>>()?;
        let squares = Vec::from_iter(operands.iter().map(|operand| self.square(operand)));
        let orders = || match (&numbers[..], &squares[..]) {
            (_, [Some(a), Some(b)]) => vec![a.cmp(b)],
            _ => signs(&(&numbers[0] - &numbers[1])),
        };
        let value = match (primitive, &numbers[..]) {
            (Primitive::Function(Function::Chance), [chance])
                if chance.low <= Ratio::ONE && !chance.high.is_negative() =>
            {
                return Ok(truths(chance, world));
            }
            (Primitive::Compare(Comparison::In | Comparison::NotIn), _) => return Err(out_of_reach()),
            (Primitive::Compare(comparison), _) => {
                the_same(orders().into_iter().map(|it| comparison.holds(it))).map(Value::from)
            }
            (Primitive::Order, _) => the_same(orders().into_iter()).map(|order| Ratio::whole(order as i64).into()),
            (Primitive::Function(Function::Sqrt), [number]) if number.high.is_negative() => {
                return Err(Error::bad_input("this takes the square root of a negative number").into());
            }
            (Primitive::Function(Function::Sqrt), [number]) => {
                Some(self.keep(number.square_root(self.bits), number.as_point().cloned()))
            }
            (Primitive::Function(Function::Exp), [number]) => {
                fitting(
                    2 * number.size().floor().and_then(|size| size.as_i64()).map_or(u128::MAX / 2, |size| size as u128),
                )?;
                Some(self.value(number.exp(
                    self.bits + 2 * number.high.floor().and_then(|it| it.as_i64()).map_or(0, |it| it.max(0) as u64),
                )))
            }
            (Primitive::Function(Function::Log), [number]) if number.high <= Ratio::ZERO => {
                return Err(Error::bad_input("`log` takes a number above 0, and this is not").into());
            }
            (Primitive::Function(Function::Log), [number]) => {
                (number.low > Ratio::ZERO).then(|| self.value(number.log(self.bits)))
            }
            (Primitive::Function(Function::Poisson), [mean]) if mean.high.is_negative() => {
                return Err(Error::bad_input("the mean of `Poisson` is 0 or more, and this is not").into());
            }
            (Primitive::Function(Function::Poisson), [mean]) if mean.low.is_negative() => None,
            (Primitive::Function(Function::Poisson), [mean]) => return self.poisson(mean, world),
            (Primitive::Arithmetic(Operator::Power), [_, two])
                if let (Some(square), true) = (&squares[0], *two == Ratio::whole(2).into()) =>
            {
                Some(square.clone().into())
            }
            (Primitive::Arithmetic(Operator::Multiply), _)
                if let [Some(a), Some(b)] = &squares[..]
                    && let Some(root) = (a * b).square_root() =>
            {
                Some(root.into())
            }
            _ => calculate(primitive, &numbers)?.map(|interval| self.value(interval)),
        };
        Ok(value.map_or_else(|| Odds::certain(lost()), |value| value.certain(world)))
    }
}

fn signs(number: &Interval) -> Vec<Ordering> {
    let [low, high] = [&number.low, &number.high].map(|end| end.cmp(&Ratio::ZERO));
    [Ordering::Less, Ordering::Equal, Ordering::Greater]
        .into_iter()
        .filter(|sign| (low..=high).contains(sign))
        .collect()
}

fn the_same<T: PartialEq>(mut all: impl Iterator<Item = T>) -> Option<T> {
    all.next().filter(|first| all.all(|other| other == *first))
}

fn floor(number: &Interval) -> Option<Interval> {
    the_same([&number.low, &number.high].into_iter().flat_map(Ratio::floor)).map(Interval::from)
}

/// `None` if the bounds are too wide to tell.
fn calculate(primitive: &Primitive, numbers: &[Interval]) -> Flow<Option<Interval>> {
    use Operator::*;
    Ok(match (primitive, numbers) {
        (Primitive::Arithmetic(Divide | FloorDivide | Modulo), [_, zero]) if *zero == Ratio::ZERO.into() => {
            return Err(by_zero().into());
        }
        (Primitive::Negate, [a]) => Some(-a),
        (Primitive::Arithmetic(Add), [a, b]) => Some(a + b),
        (Primitive::Arithmetic(Multiply), [a, b]) => Some(a * b),
        (Primitive::Arithmetic(Divide), [a, b]) => b.inverse().map(|inverse| a * inverse),
        (Primitive::Arithmetic(FloorDivide), [a, b]) => b.inverse().and_then(|inverse| floor(&(a * inverse))),
        (Primitive::Arithmetic(Modulo), [a, b]) => {
            b.inverse().and_then(|inverse| floor(&(a * inverse))).map(|times| a - times * b)
        }
        (Primitive::Arithmetic(Power), [a, b]) => {
            let Some(exponent) = b.as_point().and_then(Ratio::as_i64) else {
                return Err(broken_exponent(b.as_point().map_or("this".into(), Ratio::to_string)).into());
            };
            fitting(u128::from(exponent.unsigned_abs()) * u128::from(a.size().bits()))?;
            if exponent < 0 { a.inverse().map(|inverse| inverse.pow(-exponent)) } else { Some(a.pow(exponent)) }
        }
        (Primitive::Extreme(end), [a, b]) => {
            let best = |a: &Ratio, b: &Ratio| if *end == End::Highest { a.max(b) } else { a.min(b) }.clone();
            Some(Interval { low: best(&a.low, &b.low), high: best(&a.high, &b.high) })
        }
        (Primitive::Function(Function::Abs), [a]) => Some(a.abs()),
        (Primitive::Function(Function::Floor), [a]) => floor(a),
        (Primitive::Function(Function::Ceil), [a]) => floor(&-a).map(|floor| -&floor),
        (Primitive::Function(Function::Round), [a]) => floor(&(a + Interval::from(Ratio::whole(2).inverse()))),
        _ => return Err(out_of_reach()),
    })
}
