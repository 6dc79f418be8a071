//! What each primitive does. Most give one value; a few roll something.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::Interpreter;
use super::numbers::{expected, exponential, square_root};
use crate::dice::terms::BYTES_A_FACE;
use crate::dice::{Face, Hand, Test, gather};
use crate::eval::core::{EntryForm, Primitive, TestForm};
use crate::eval::model::{
    Amount, Cases, Die, Flow, Handful, Measure, Quantity, Reply, Rolls, RunReading, Tally, Value, View, World,
    by_parts, natural, negate,
};
use crate::exact::Ratio;
use crate::support::error::{Error, Result};
use crate::syntax::tree::{Comparison, End, Function, Listing, Nature, no_member};

/// Tuples inside tuples count too. Recursion could nest them without end.
const MOST_PARTS: usize = 500;

impl Interpreter<'_> {
    /// The sources from `base` on belong to the operands alone.
    pub fn primitive(&self, primitive: &Primitive, operands: &[Value], world: &World, base: usize) -> Flow<Cases> {
        let operands = &*listed(primitive, operands, world)?;
        match primitive {
            Primitive::Function(Function::Chance) => {
                let chance = world.number(&operands[0])?;
                if chance.is_number() && (chance.is_negative() || chance > Ratio::ONE) {
                    let message = format!("a chance lies from 0 to 1, but this can be {chance}");
                    return Err(Error::bad_input(message).with_help("for a percentage, divide by 100").into());
                }
                let truths = self.weighted(vec![(false, Ratio::ONE - &chance), (true, chance)])?;
                Ok(truths.relabel(|truth| Value::from(truth).within(world)))
            }
            Primitive::Function(Function::Draw) => self.draw(&operands[0], &operands[1].handful(), world),
            Primitive::Function(Function::Pool) => self.pool(operands, world, base),
            Primitive::Function(Function::Listing(listing)) if listing.nature() == Nature::Random => {
                self.random_listing(*listing, operands, world)
            }
            Primitive::Rework(rework) => self.rework(rework, operands, world),
            _ => Ok(self.apply(primitive, operands, world)?.certain(world)),
        }
    }

    pub(super) fn apply(&self, primitive: &Primitive, operands: &[Value], world: &World) -> Flow<Value> {
        let operands = &*listed(primitive, operands, world)?;
        Ok(match (primitive, operands) {
            (Primitive::Total, [value]) => world.total(value)?,
            (Primitive::Truth | Primitive::Not, [Value::Pending(pending)]) => {
                pending.tested(matches!(primitive, Primitive::Not))?
            }
            (Primitive::Truth, [value]) => value.truth()?.into(),
            (Primitive::Not, [value]) => (!value.truth()?).into(),
            (Primitive::Negate, [value]) => negate(value)?,
            (Primitive::Arithmetic(operator), [a, b]) => self.arithmetic(*operator, a, b, world)?,
            (Primitive::Compare(comparison @ (Comparison::In | Comparison::NotIn)), [value, handful]) => {
                (self.is_among(value, &handful.handful(), world)? == (*comparison == Comparison::In)).into()
            }
            (Primitive::Compare(comparison), [a, b]) => self.compare(*comparison, a, b, world)?.into(),
            (Primitive::Order, [a, b]) => {
                let holds = |comparison| self.compare(comparison, a, b, world).map(i64::from);
                Ratio::whole(holds(Comparison::Greater)? - holds(Comparison::Less)?).into()
            }
            (Primitive::PreviousTotal, [rolls]) => previous(ordered(&rolls.handful(), world)?, false, world)?,
            (Primitive::Repeats, [rolls]) => tally(ordered(&rolls.handful(), world)?, Measure::Repeats),
            (Primitive::Extreme(end), [a, b]) => self.extreme(*end, a, b, world)?,
            (Primitive::Tuple, parts) => {
                fitting(by_parts(parts.len(), |place| self.infer().known_if_bounded(&parts[place], world))?)?
            }
            (Primitive::Function(function), _) => self.function(*function, operands, world)?,
            (Primitive::Keep(forms, wanted), [handful, operands @ ..]) => {
                self.keep(&handful.handful(), forms, *wanted, operands, world)?.into()
            }
            (Primitive::Drop(end), [handful, count]) => {
                let count = natural(&world.number(count)?, "the number of dice to drop")?;
                self.drop_end(&handful.handful(), *end, count, world)?.into()
            }
            (Primitive::Copies(form), _) => {
                let copies =
                    |(face, weight): (Face, Ratio)| Ok((face.member(), natural(&weight, "the number of copies")?));
                let members = self.entries(&[*form], operands, world)?.into_iter().map(copies);
                Handful::known(gather(members.collect::<Result<Vec<_>>>()?)).into()
            }
            (Primitive::Sides, [sides]) => {
                let sides = natural(&world.number(sides)?, "a die's number of sides")?;
                if sides == 0 {
                    return Err(Error::bad_input("a die needs at least one side, but this can have 0").into());
                }
                self.context.reserve(BYTES_A_FACE * u128::from(sides), "this die")?;
                Die::fair(sides).into()
            }
            (Primitive::Faces(forms), _) => {
                let faces = self.entries(forms, operands, world)?;
                Die::of(self.weighted(faces)?.map(|face| Value::Plain(face.member()).alone())).into()
            }
            _ => unreachable!("lowering gives each primitive its operands"),
        })
    }

    pub(super) fn extreme(&self, end: End, a: &Value, b: &Value, world: &World) -> Flow<Value> {
        let a_is_higher = match (a, b) {
            // Labels break ties here, as they do in a handful.
            (Value::Plain(one @ Face::Tuple(_)), Value::Plain(other @ Face::Tuple(_)))
                if a.length() == b.length() && !one.is_symbolic() && !other.is_symbolic() =>
            {
                one.plain() >= other.plain()
            }
            _ => self.compare(Comparison::AtLeast, a, b, world)?,
        };
        let best = if a_is_higher == (end == End::Highest) { a } else { b };
        Ok(if best.length().is_some() { best.clone() } else { best.amount()?.into() })
    }

    #[deny(clippy::wildcard_enum_match_arm)]
    fn function(&self, function: Function, operands: &[Value], world: &World) -> Flow<Value> {
        use Function::*;
        let handful = || operands[0].handful();
        let count = |what| Flow::Ok(natural(&world.number(&operands[1])?, what)?);
        let amount = || operands[0].amount();
        let ceiling = || Flow::Ok(world.floor(&amount()?.negated())?.negated());
        let is_negative = || self.compare(Comparison::Less, &operands[0], &Ratio::ZERO.into(), world);
        Ok(match function {
            Abs if is_negative()? => amount()?.negated().into(),
            Abs => amount()?.into(),
            Truncate if is_negative()? => ceiling()?.into(),
            Floor | Truncate => world.floor(&amount()?)?.into(),
            Ceil => ceiling()?.into(),
            Round => world.floor(&amount()?.plus(&Ratio::ONE.into(), &Ratio::whole(2).inverse()))?.into(),
            Odd | Even => {
                amount()?;
                let number = self.less_periods(&operands[0], &Ratio::whole(2));
                world.passes(&Test::Parity((function == Odd).into()), &number)?.into()
            }
            Sqrt => square_root(&world.face(&operands[0])?.plain_number()?)?.into(),
            Exp if self.keeps_exp() => self.symbols.alphabet().exp(&world.number(&operands[0])?).into(),
            Exp | Log => exponential(function, &world.face(&operands[0])?.plain_number()?)?.into(),
            Poisson if expected(&world.face(&operands[0])?.plain_number()?)?.is_zero() => Value::ZERO,
            Poisson => return Err(Error::not_exact("the chances of `Poisson` are no fractions").into()),
            Uniform => {
                return Err(
                    Error::not_exact("`Uniform` has no exact answer inside a die, a loop or a recursion").into()
                );
            }
            Factorial | Harmonic | Binomial => self.counting(function, operands, world)?.into(),
            Numeric(numeric) => self.numeric(numeric, operands, world)?,
            Listing(listing) => self.listing(listing, operands, world)?,
            Part { place, parts } => operands[0].part(place, parts)?,
            NoMember => return Err(no_member().into()),
            NoArm => return Err(no_arm(&operands[0]).into()),
            Size => world.size_of(&handful())?.into(),
            Product => self.product(&handful(), world)?,
            Read(reading) => self.pattern(reading, &handful(), world)?,
            Highest => world.keep_end(&handful(), End::Highest, count("the number of dice to keep")?)?.into(),
            Lowest => world.keep_end(&handful(), End::Lowest, count("the number of dice to keep")?)?.into(),
            Nth => self.nth(&handful(), count("a die's place")?, world)?,
            Without => self.without(&handful(), &operands[1].handful(), world)?.into(),
            Beats => self.beats(&handful(), &operands[1].handful(), world)?.into(),
            Last | Previous | Streak | Ends => in_order(function, ordered(&handful(), world)?, &operands[1..], world)?,
            Min | Max | Sum | Stops | Repeat | Search(_) => unreachable!("lowering makes other nodes of these"),
            Chance | Draw | Pool | Deal | Subsets { .. } => {
                unreachable!("these have several cases, or stand in other nodes")
            }
        })
    }

    /// The faces and weights that entries list.
    pub(super) fn entries(&self, forms: &[EntryForm], operands: &[Value], world: &World) -> Flow<Vec<(Face, Ratio)>> {
        let (mut faces, mut operands) = (Vec::new(), operands.iter());
        let mut next = || world.face(operands.next().expect("lowering gives each entry its operands"));
        for form in forms {
            let (first, last) = (next()?, if form.range { Some(next()?) } else { None });
            let weight = if form.weighted { next()?.number()? } else { Ratio::ONE };
            faces.extend(self.range(first, last)?.into_iter().map(|face| (face, weight.clone())));
        }
        Ok(faces)
    }

    /// The whole numbers from `first` to `last`, or just `first`.
    pub fn range(&self, first: Face, last: Option<Face>) -> Result<Vec<Face>> {
        let Some(last) = last else { return Ok(vec![first]) };
        let (low, high) = (first.plain_number()?, last.plain_number()?);
        if !(low.is_whole() && high.is_whole() && low <= high) {
            let error = Error::bad_input(format!("a range rises through whole numbers, as {first}..{last} does not"));
            let steps = "after `for`, a range may have a step, as in `for p in 0.1..0.5:0.1`";
            return Err(if low < high { error.with_help(steps) } else { error });
        }
        let steps = natural(&(high - &low), "this range")?;
        self.context.reserve(BYTES_A_FACE * u128::from(steps), "this range")?;
        Ok((0..=steps).map(|step| Face::Number(&low + Ratio::from(step))).collect())
    }

    /// The test that any of `forms` is met. `bound` gives the face to compare with.
    pub(super) fn test<'v>(
        &self,
        forms: &[TestForm],
        operands: &mut impl Iterator<Item = &'v Value>,
        bound: impl Fn(&Value) -> Flow<Face>,
        world: &World,
    ) -> Flow<Test> {
        let mut tests = Vec::new();
        for form in forms {
            let comparison = match form {
                TestForm::Parity(remainder) => {
                    tests.push(Test::Parity(*remainder));
                    continue;
                }
                TestForm::Compare(comparison) => *comparison,
            };
            let operand = operands.next().expect("lowering gives each test its operand");
            let beyond = |side| Flow::Ok(Test::Beyond(side, bound(operand)?.plain_number()?));
            let test = match comparison {
                Comparison::In | Comparison::NotIn => self.infer().among(&operand.handful(), world)?,
                Comparison::Equal | Comparison::NotEqual => Test::among([bound(operand)?])?,
                Comparison::Less | Comparison::AtLeast => beyond(Ordering::Less)?,
                Comparison::Greater | Comparison::AtMost => beyond(Ordering::Greater)?,
            };
            let is_positive = comparison.holds(Ordering::Equal) == matches!(test, Test::Among(_));
            tests.push(if is_positive { test } else { test.not() });
        }
        Ok(if tests.len() == 1 { tests.remove(0) } else { Test::Any(tests) })
    }
}

/// With tuples made known, unless the primitive takes them part by part.
fn listed<'v>(primitive: &Primitive, operands: &'v [Value], world: &World) -> Flow<Cow<'v, [Value]>> {
    use Primitive::*;
    Ok(match primitive {
        _ if !operands.iter().any(|operand| matches!(operand, Value::Tuple(_))) => operands.into(),
        Total | Truth | Not | Negate | Arithmetic(_) | Tuple | Function(self::Function::Part { .. }) => operands.into(),
        Function(self::Function::Listing(Listing::Index | Listing::Members(_))) => operands.into(),
        Compare(comparison) if !comparison.is_membership() => operands.into(),
        _ => operands.iter().map(|operand| world.listed(operand)).collect::<Flow<Vec<Value>>>()?.into(),
    })
}

fn fitting(tuple: Value) -> Result<Value> {
    fn size(value: &Value) -> usize {
        let length = value.length().unwrap_or(0);
        length + (0..length).flat_map(|place| value.part(place, length)).map(|part| size(&part)).sum::<usize>()
    }
    if size(&tuple) > MOST_PARTS {
        return Err(Error::limit(format!("this tuple has more than {MOST_PARTS} parts")));
    }
    Ok(tuple)
}

fn no_arm(value: &Value) -> Error {
    let value = if value.sources().is_empty() { value.to_string() } else { "some values of this roll".into() };
    Error::bad_input(format!("no arm of this `match` takes {value}")).with_help("add one, or end with `else -> ...`")
}

fn ordered(handful: &Handful, world: &World) -> Result<usize> {
    world.ordered(handful).ok_or_else(|| Error::bad_input("only the rolls of an `until` have an order"))
}

fn previous(source: usize, dice: bool, world: &World) -> Flow<Value> {
    match world.read_run(source, RunReading::Previous { dice })? {
        Reply::Members(members) if dice => Ok(Handful::from(Hand::Known(members)).into()),
        Reply::Members(total) => Ok(Value::Plain(total[0].0.clone())),
        _ => {
            let error = Error::bad_input("there is no previous roll after just one");
            Err(error.with_help("guard it, as in `size(r) > 1 and last(r) < previous(r)`").into())
        }
    }
}

fn tally(source: usize, measure: Measure) -> Value {
    Amount::of(source, Quantity::Tally(Tally::of(measure))).into()
}

/// The functions that read the order of an `until`'s rolls.
fn in_order(function: Function, source: usize, operands: &[Value], world: &World) -> Flow<Value> {
    Ok(match (function, operands) {
        (Function::Last, []) if world.rolls(source) == Some(Rolls::Bare) => world.latest(source)?,
        (Function::Last, []) => Handful::from(Hand::Hidden(source)).into(),
        (Function::Last, [count]) => match natural(&world.number(count)?, "the number of rolls")? {
            0 => Handful::empty().into(),
            count => {
                Handful::from(View { recent: Some(usize::try_from(count).unwrap_or(usize::MAX)), ..View::all(source) })
                    .into()
            }
        },
        (Function::Previous, _) => previous(source, world.rolls(source) != Some(Rolls::Bare), world)?,
        (Function::Streak, _) => tally(source, Measure::Streak),
        (_, pattern) => {
            let pattern = pattern.iter().map(|roll| Ok(world.face(roll)?.member())).collect::<Flow<_>>()?;
            (!world.read_run(source, RunReading::Ends(pattern))?.number().is_zero()).into()
        }
    })
}
