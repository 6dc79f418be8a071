//! The primitives on one path. Each comparison and each rounding may split it.

use std::cmp::Ordering;

use super::path::Path;
use super::{Traced, stuck};
use crate::dice::Face;
use crate::eval::core::{EntryForm, Node, Op, Primitive, TestForm};
use crate::eval::model::refusals::by_zero;
use crate::eval::model::{Halt, Value, World};
use crate::exact::Ratio;
use crate::syntax::tree::{Comparison, End, Function, Listing, Operator};

/// Division by a symbol may give up to this quotient.
const MOST_QUOTIENT: i64 = 24;

impl Path<'_> {
    pub fn apply(&mut self, primitive: &Primitive, operands: Vec<Value>) -> Traced<Value> {
        use Function::*;
        let number = |place: usize| Traced::Ok(operands[place].amount()?.constant);
        let half = Ratio::whole(2).inverse();
        Ok(match primitive {
            Primitive::Compare(comparison) => self.compare(*comparison, &operands[0], &operands[1])?.into(),
            Primitive::Order => Ratio::whole(self.sign(&(number(0)? - number(1)?))? as i64).into(),
            Primitive::Extreme(end) => {
                let is_higher = self.is_natural(&(number(0)? - number(1)?))?;
                number(usize::from(is_higher != (*end == End::Highest)))?.into()
            }
            Primitive::Arithmetic(Operator::FloorDivide) => self.quotient(&number(0)?, &number(1)?)?.into(),
            Primitive::Arithmetic(Operator::Modulo) => {
                (number(0)? - self.quotient(&number(0)?, &number(1)?)? * number(1)?).into()
            }
            Primitive::Arithmetic(Operator::Divide) => {
                self.divide_by(&number(1)?)?;
                self.interpret(primitive, &operands)?
            }
            Primitive::Arithmetic(Operator::Power) if number(1)?.is_number() && number(1)?.is_negative() => {
                self.divide_by(&number(0)?)?;
                self.interpret(primitive, &operands)?
            }
            Primitive::Function(Abs) => (if self.is_natural(&number(0)?)? { number(0)? } else { -&number(0)? }).into(),
            Primitive::Function(Floor) => self.floor(&number(0)?)?.into(),
            Primitive::Function(Truncate) if self.is_natural(&number(0)?)? => self.floor(&number(0)?)?.into(),
            Primitive::Function(Ceil | Truncate) => (-&self.floor(&-&number(0)?)?).into(),
            Primitive::Function(Round) => self.floor(&(number(0)? + half))?.into(),
            Primitive::Function(parity @ (Odd | Even)) => self.has_parity(&number(0)?, (*parity == Odd).into())?.into(),
            Primitive::Function(Chance) => (self.pick(&[Ratio::ONE - number(0)?, number(0)?])? == 1).into(),
            Primitive::Sides => self.fair_die(Ratio::ONE, number(0)?)?,
            Primitive::Faces(forms) if let [EntryForm { range: true, weighted: false }] = forms[..] => {
                self.fair_die(number(0)?, number(1)?)?
            }
            Primitive::Function(Listing(self::Listing::Pick)) if let Value::Plain(weights) = &operands[0] => {
                let entries = weights.entries()?;
                let weights = entries.iter().map(|entry| entry.1.number()).collect::<Result<Vec<_>, _>>()?;
                Value::Plain(entries[self.pick(&weights)?].0.clone())
            }
            Primitive::Function(Listing(_)) if operands.iter().any(|it| matches!(it, Value::StandIn(_))) => {
                return Err(stuck("a list needs a number where a symbol stands"));
            }
            Primitive::Function(
                Exp
                | Log
                | Poisson
                | Uniform
                | Listing(_)
                | Sqrt
                | Factorial
                | Harmonic
                | Binomial
                | Numeric(_)
                | Part { .. }
                | NoArm
                | NoMember,
            ) => self.interpret(primitive, &operands)?,
            Primitive::Function(_)
            | Primitive::Keep(..)
            | Primitive::Drop(_)
            | Primitive::Repeats
            | Primitive::PreviousTotal => self.read(primitive, operands)?,
            Primitive::Rework(_) => return Err(stuck("this changes dice after some have been kept")),
            _ => self.interpret(primitive, &operands)?,
        })
    }

    /// Of a primitive that rolls nothing, and asks nothing about a letter.
    pub fn interpret(&self, primitive: &Primitive, operands: &[Value]) -> Traced<Value> {
        let cases =
            self.scope.tracer.interpreter.primitive(primitive, operands, &World::EMPTY, 0).map_err(Halt::into_error)?;
        let value = cases.only().filter(|case| case.world.is_empty()).map(|case| case.value.clone());
        value.ok_or_else(|| stuck("this needs a number where a symbol stands"))
    }

    pub fn compare(&mut self, comparison: Comparison, a: &Value, b: &Value) -> Traced<bool> {
        if comparison.is_membership() {
            let is_equal = |path: &mut Path, face| path.compare(Comparison::Equal, a, &Value::Plain(face));
            let found = self
                .faces(b.clone())?
                .into_iter()
                .try_fold(false, |found, it| Traced::Ok(found || is_equal(self, it)?));
            return Ok(found? == (comparison == Comparison::In));
        }
        let (Ok(a), Ok(b)) = (a.amount(), b.amount()) else {
            return Ok(self.interpret(&Primitive::Compare(comparison), &[a.clone(), b.clone()])?.truth()?);
        };
        let difference = a.constant - b.constant;
        Ok(match comparison {
            Comparison::AtLeast | Comparison::Less => {
                self.is_natural(&difference)? == (comparison == Comparison::AtLeast)
            }
            Comparison::AtMost | Comparison::Greater => {
                self.is_natural(&-&difference)? == (comparison == Comparison::AtMost)
            }
            _ => comparison.holds(self.sign(&difference)?),
        })
    }

    /// Whether the face passes any of the tests. It takes their operands.
    pub fn passes(&mut self, face: &Face, tests: &[TestForm], operands: &mut std::slice::Iter<Value>) -> Traced<bool> {
        let (value, mut passed) = (Value::Plain(face.clone()), false);
        for test in tests {
            passed = match test {
                TestForm::Parity(remainder) => passed || self.has_parity(&face.number()?, *remainder)?,
                TestForm::Compare(comparison) => {
                    let operand = operands.next().expect("lowering gives each test its operand");
                    passed || self.compare(*comparison, &value, operand)?
                }
            };
        }
        Ok(passed)
    }

    /// `x % 3 == 1` tells only one remainder from the others. `None` for any other node.
    pub fn has_remainder(&mut self, node: &Node) -> Traced<Option<bool>> {
        let constant = |node: &Node| if let Op::Constant(face) = &node.op { face.number().ok() } else { None };
        if let (
            Op::Primitive(Primitive::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual))),
            [left, right],
        ) = (&node.op, &node.parts[..])
            && let (Op::Primitive(Primitive::Arithmetic(Operator::Modulo)), Some(wanted)) = (&left.op, constant(right))
            && let Some(divisor) = constant(&left.parts[1]).filter(|divisor| !wanted.is_negative() && wanted < *divisor)
        {
            let number = self.number(&left.parts[0])?;
            return Ok(Some(self.is_whole(&((number - wanted) / divisor))? == (*comparison == Comparison::Equal)));
        }
        Ok(None)
    }

    fn has_parity(&mut self, number: &Ratio, remainder: i64) -> Traced<bool> {
        self.is_whole(&((number - Ratio::whole(remainder)) / Ratio::whole(2)))
    }

    fn floor(&mut self, number: &Ratio) -> Traced<Ratio> {
        match number.denominator().last_letter() {
            None => Ok(number - self.fraction(number)?),
            Some(_) => self.quotient(&number.numerator().clone().into(), &number.denominator().clone().into()),
        }
    }

    fn quotient(&mut self, number: &Ratio, divisor: &Ratio) -> Traced<Ratio> {
        let sign = self.sign(divisor)?;
        if sign.is_eq() {
            return Err(by_zero().into());
        } else if divisor.is_number() {
            return self.floor(&(number / divisor));
        }
        let side = Ratio::whole(if sign == Ordering::Less { -1 } else { 1 });
        let mut reaches = |times: i64| self.is_natural(&((number - divisor * Ratio::whole(times)) * &side));
        let mut times = 0;
        while times < MOST_QUOTIENT && reaches(times + 1)? {
            times += 1;
        }
        while times > -MOST_QUOTIENT && !reaches(times)? {
            times -= 1;
        }
        if times.abs() < MOST_QUOTIENT { Ok(Ratio::whole(times)) } else { Err(stuck("this quotient has no bound")) }
    }
}
