//! The operators, and the functions of one number.

use std::borrow::Cow;

use super::Interpreter;
use crate::dice::{Face, Test};
use crate::eval::model::refusals::{broken_exponent, by_zero};
use crate::eval::model::{Amount, Flow, MOST_FACTORS, Value, World, add, natural, negate};
use crate::exact::modular::is_prime;
use crate::exact::{Ratio, Weight, fitting};
use crate::support::error::{Error, Result};
use crate::symbolic::{Alphabet, Meaning};
use crate::syntax::tree::{Comparison, Function, Numeric, Operator};

impl Interpreter<'_> {
    pub(super) fn arithmetic(&self, operator: Operator, a: &Value, b: &Value, world: &World) -> Flow<Value> {
        let divisor = || match world.number(b)? {
            zero if zero.is_zero() => Flow::Err(by_zero().into()),
            divisor => {
                self.journal.assume_nonzero(&divisor);
                Ok(divisor)
            }
        };
        Ok(match operator {
            Operator::Add => add(a, b)?,
            Operator::Subtract => add(a, &negate(b)?)?,
            Operator::Multiply if b.length().is_some() && a.length().is_none() => world.times(b, &a.amount()?)?,
            Operator::Multiply => world.times(a, &b.amount()?)?,
            Operator::Divide => world.times(a, &divisor()?.inverse().into())?,
            Operator::FloorDivide => world.floor(&a.amount()?.scaled(&divisor()?.inverse()))?.into(),
            Operator::Modulo => {
                let divisor = divisor()?;
                world.remainder(&self.less_periods(a, &divisor).amount()?, &divisor)?.into()
            }
            Operator::Power => self.power(&a.amount()?, &b.amount()?, world)?.into(),
        })
    }

    /// A line of calls that advances by whole periods has the same remainder all along.
    pub(super) fn less_periods<'v>(&self, value: &'v Value, period: &Ratio) -> Cow<'v, Value> {
        let line = self.symbols.counter.borrow().as_ref().and_then(|it| value.as_number()?.line_in(it.letter));
        line.filter(|line| (&line.slope / period).is_whole())
            .map_or(Cow::Borrowed(value), |it| Cow::Owned(it.constant.into()))
    }

    fn power(&self, base: &Amount, exponent: &Amount, world: &World) -> Flow<Amount> {
        let alternates = base.terms.is_empty() && base.constant.abs() == Ratio::ONE && exponent.constant.is_number();
        let exponent =
            if alternates { world.remainder(exponent, &Ratio::whole(2))? } else { world.exactly(exponent)? };
        if !exponent.is_number() {
            self.symbols.alphabet().mark_whole(&exponent);
            return Ok(self.symbols.alphabet().power(&world.exactly(base)?, &exponent).into());
        }
        if !exponent.is_whole() {
            return Err(broken_exponent(exponent).into());
        }
        let times = exponent.as_i64().unwrap_or(if exponent.is_negative() { -i64::MAX } else { i64::MAX });
        if !base.terms.is_empty() && (0..=MOST_FACTORS as i64).contains(&times) {
            return (0..times).try_fold(Ratio::ONE.into(), |power, _| world.product(&power, base));
        }
        let base = world.exactly(base)?;
        if base.is_zero() && times < 0 {
            return Err(by_zero().into());
        }
        if base.is_zero() || base.abs() == Ratio::ONE {
            // Only the exponent's sign and parity matter, however large it is.
            let is_odd = exponent.modulo(&Ratio::whole(2)) == Some(Ratio::ONE);
            return Ok(base.pow(times.signum() * if is_odd { 1 } else { 2 }).into());
        }
        if times < 0 {
            self.journal.assume_nonzero(&base);
        }
        let bits = |part: &Weight| part.bytes_of_power(times.unsigned_abs()).saturating_mul(8);
        fitting(bits(base.numerator()).max(bits(base.denominator())))?;
        Ok(base.pow(times).into())
    }

    /// Factorials and their kin. With a symbol in them they are letters of a formula.
    pub(super) fn counting(&self, function: Function, operands: &[Value], world: &World) -> Flow<Ratio> {
        let numbers = operands.iter().map(|operand| world.number(operand)).collect::<Flow<Vec<Ratio>>>()?;
        let (n, k) = (&numbers[0], &numbers.get(1).cloned().unwrap_or(Ratio::ONE));
        let (meaning, count) = match function {
            Function::Factorial => (Meaning::Factorial(n.clone()), Some((n, "the argument of a factorial"))),
            Function::Binomial => (Meaning::Binomial(n.clone(), k.clone()), None),
            _ => {
                let order = u32::try_from(natural(k, "the order of a harmonic number")?);
                let order = order.map_err(|_| Error::limit("the order of a harmonic number is too large"))?;
                (Meaning::Harmonic(n.clone(), order), Some((n, "the number of terms")))
            }
        };
        if let Some((count, what)) = count.filter(|(count, _)| count.is_number()) {
            natural(count, what)?;
        } else if k.is_number() && !k.is_whole() {
            return Err(Error::bad_input(format!("a whole number of things is chosen, not {}", operands[1]))
                .with_help("for the number of successes in n trials, write `Binomial(n, p)`")
                .into());
        }
        if numbers.iter().all(Ratio::is_number) {
            if function == Function::Binomial && (k.is_negative() || n.is_negative() || !n.is_whole()) {
                let mut product = Ratio::whole((!k.is_negative()).into());
                for taken in (0..k.as_i64().unwrap_or(i64::MAX)).map(Ratio::whole) {
                    self.context.check()?;
                    product = world.product(&product.into(), &((n - &taken) / (taken + Ratio::ONE)).into())?.constant;
                }
                return Ok(product);
            }
            let mut alphabet = Alphabet::default();
            let atom = alphabet.atom(meaning);
            return Ok(alphabet.evaluate(&atom, &[], self.context)?);
        }
        for number in &numbers {
            self.symbols.alphabet().mark_whole(number);
        }
        Ok(self.symbols.alphabet().atom(meaning))
    }

    pub(super) fn numeric(&self, function: Numeric, operands: &[Value], world: &World) -> Flow<Value> {
        let mut numbers = Vec::new();
        for operand in operands {
            // How often a face comes up plays no part, which keeps a run's states finite.
            let Value::Handful(dice) = operand else {
                numbers.push(world.face(operand)?.plain_number()?);
                continue;
            };
            let Test::Among(faces) = self.infer().among(dice, world)? else { unreachable!("it lists the faces") };
            for face in faces.iter() {
                numbers.push(face.plain_number()?);
            }
        }
        let wholes = || numbers.iter().map(whole).collect::<Result<Vec<Weight>>>();
        Ok(match function {
            Numeric::Gcd => Ratio::from(wholes()?.iter().fold(Weight::ZERO, |all, it| all.gcd(it))).into(),
            Numeric::Lcm if numbers.iter().any(Ratio::is_zero) => wholes().map(|_| Value::ZERO)?,
            Numeric::Lcm => Ratio::from(wholes()?.iter().fold(Weight::ONE, |all, it| all.lcm(it))).into(),
            Numeric::IsPrime if !numbers[0].is_whole() || numbers[0].is_negative() => false.into(),
            Numeric::IsPrime => {
                let number = numbers[0].as_i64().ok_or_else(|| Error::limit("`is_prime` takes numbers under 2^63"))?;
                is_prime(number.unsigned_abs()).into()
            }
        })
    }

    /// One of them is a tuple of this length.
    fn are_equal(&self, a: &Value, b: &Value, length: usize, world: &World) -> Flow<bool> {
        for place in 0..length {
            let (Ok(a), Ok(b)) = (a.part(place, length), b.part(place, length)) else { return Ok(false) };
            if !self.compare(Comparison::Equal, &a, &b, world)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Of two tuples or two lists, by the first parts that differ.
    fn compare_in_order(&self, comparison: Comparison, a: &Value, b: &Value, world: &World) -> Flow<bool> {
        let is_equality = matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        let parts = |whole: &Value, other: &Value| match (whole, other, whole.length().or(other.length())) {
            (Value::Plain(Face::List(own)), Value::Plain(Face::List(_)), _)
            | (Value::Plain(Face::Table(own)), Value::Plain(Face::Table(_)), _) => {
                Ok(own.iter().cloned().map(Value::Plain).collect())
            }
            (Value::Plain(Face::List(_) | Face::Table(_)), ..)
            | (_, Value::Plain(Face::List(_) | Face::Table(_)), _)
            | (.., None) => Err(Error::bad_input(format!("{a} cannot be compared with {b}")).with_help(
                "a list can be compared only with another list; `sum(x)` is its total, and `6 in x` looks for a member",
            )),
            (.., Some(length)) => (0..length).map(|place| whole.part(place, length)).collect::<Result<Vec<Value>>>(),
        };
        let (a, b) = (parts(a, b)?, parts(b, a)?);
        if !is_equality && a.len() != b.len() {
            return Err(Error::bad_input(format!("{} values cannot be ranked against {}", a.len(), b.len())).into());
        }
        for (a, b) in a.iter().zip(&b) {
            if !self.compare(Comparison::Equal, a, b, world)? {
                return self.compare(comparison, a, b, world);
            }
        }
        Ok(comparison.holds(a.len().cmp(&b.len())))
    }

    pub(super) fn compare(&self, comparison: Comparison, a: &Value, b: &Value, world: &World) -> Flow<bool> {
        if let (Some(a), Some(b)) = (a.as_number(), b.as_number())
            && a.is_number()
            && b.is_number()
        {
            return Ok(comparison.holds(a.cmp(b)));
        }
        let has_no_size =
            |value: &Value| matches!(value, Value::Plain(Face::Label(_) | Face::Tuple(_)) | Value::Tuple(_));
        let is_list = |value: &Value| matches!(value, Value::Plain(Face::List(_) | Face::Table(_)));
        let is_equality = matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        if is_list(a) || is_list(b) || !is_equality && a.length().and(b.length()).is_some() {
            return self.compare_in_order(comparison, a, b, world);
        }
        if is_equality && (has_no_size(a) || has_no_size(b)) {
            let equal = match (a, b) {
                _ if let Some(length) = a.length().or(b.length()) => self.are_equal(a, b, length, world)?,
                (Value::Plain(a), Value::Plain(b)) => Test::among([b.clone()])?.passes(a)?,
                _ => false,
            };
            return Ok(equal == (comparison == Comparison::Equal));
        }
        let difference = a.amount()?.minus(&b.amount()?);
        if difference.terms.is_empty()
            && !difference.constant.is_number()
            && let Some(counter) = &mut *self.symbols.counter.borrow_mut()
        {
            return Ok(counter.compare(comparison, &difference.constant)?);
        }
        if let (Some(far), true) = (&self.symbols.far, difference.terms.is_empty() && !difference.constant.is_number())
        {
            return Ok(comparison.holds(far.sign(&difference.constant)?));
        }
        Ok(comparison.holds(self.infer().sign(&difference, world)?))
    }
}

/// Without its sign.
fn whole(number: &Ratio) -> Result<Weight> {
    if !number.is_whole() {
        return Err(Error::bad_input(format!("a whole number is needed here, but this can be {number}")));
    }
    Ok(number.abs().numerator().clone())
}

pub(super) fn square_root(number: &Ratio) -> Result<Ratio> {
    if number.is_negative() {
        return Err(Error::bad_input(format!("this can take the square root of {number}, which is negative")));
    }
    number.square_root().ok_or_else(|| Error::not_exact(format!("the square root of {number} is no fraction")))
}

/// `exp` or `log`, which is a fraction at just one place.
pub(super) fn exponential(function: Function, number: &Ratio) -> Result<Ratio> {
    match function {
        Function::Exp if number.is_zero() => Ok(Ratio::ONE),
        Function::Exp => Err(Error::not_exact(format!("exp({number}) is no fraction"))),
        _ if *number <= Ratio::ZERO => {
            Err(Error::bad_input(format!("`log` takes a number above 0, but this can be {number}")))
        }
        _ if *number == Ratio::ONE => Ok(Ratio::ZERO),
        _ => Err(Error::not_exact(format!("log({number}) is no fraction"))),
    }
}

/// Insists that it can be the mean of a `Poisson`.
pub(super) fn expected(mean: &Ratio) -> Result<&Ratio> {
    if mean.is_number() && mean.is_negative() {
        return Err(Error::bad_input(format!("the mean of `Poisson` is 0 or more, but this can be {mean}")));
    }
    Ok(mean)
}
