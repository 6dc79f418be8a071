//! One way for the rolls to fall and the comparisons to come out.

use std::cmp::Ordering;

use super::super::Interpreter;
use super::volume::Polytope;
use super::{is_real, out_of_reach};
use crate::dice::{Face, gather, offset};
use crate::eval::core::{Gather, Node, Op, Primitive, TestForm, Want};
use crate::eval::model::{Cases, Flow, Halt, Handful, Value, World, add, natural};
use crate::exact::{Odds, Ratio};
use crate::support::error::Error;
use crate::support::stack::deep;
use crate::symbolic::all_factors;
use crate::syntax::tree::{Comparison, End, Function, Listing, Operator, VariableId};

/// Each further one multiplies the work several times over.
const MOST_LETTERS: usize = 100;

pub struct Path<'p> {
    interpreter: &'p Interpreter<'p>,
    /// At each turn, the ways that have not been finished. The last is the one in hand.
    turns: &'p mut Vec<Vec<usize>>,
    passed: usize,
    pub weight: Ratio,
    pub polytope: Polytope,
}

fn handful(faces: impl IntoIterator<Item = Face>) -> Value {
    Handful::known(gather(faces.into_iter().map(|face| (face.member(), 1)))).into()
}

fn faces(value: &Value) -> Vec<Face> {
    let members = value.handful().as_known().expect("nothing is hidden on a path").clone();
    members.into_iter().flat_map(|(face, copies)| std::iter::repeat_n(face, copies as usize)).collect()
}

fn number(value: &Value) -> Flow<Ratio> {
    World::EMPTY.number(value)
}

impl<'p> Path<'p> {
    pub fn new(interpreter: &'p Interpreter<'p>, turns: &'p mut Vec<Vec<usize>>) -> Path<'p> {
        let whole = interpreter.unknown("whole".into()).last_letter().expect("it is a letter");
        Path { interpreter, turns, passed: 0, weight: Ratio::ONE, polytope: Polytope::new(whole) }
    }

    /// `ways` is asked only when the turn is first reached.
    fn turn(&mut self, ways: impl FnOnce(&Self) -> Vec<usize>) -> usize {
        if self.passed == self.turns.len() {
            self.turns.push(ways(self));
        }
        self.passed += 1;
        *self.turns[self.passed - 1].last().expect("there is some way on")
    }

    /// One of the outcomes of `work`, whose weights must not be negative here.
    fn roll<T>(&mut self, work: impl FnOnce() -> Flow<Odds<T>>) -> Flow<T> {
        let (odds, findings) = self.interpreter.journal.apart(work);
        let mut odds = odds?;
        for weight in findings.provisos.iter().filter(|it| !it.is_divisor()).map(|it| &it.value) {
            let is_safe = self.polytope.bounds(weight).is_some_and(|bounds| !bounds.low.is_negative());
            if !is_safe && self.sign(weight)?.is_lt() {
                return Err(Error::bad_input(
                    "a chance lies from 0 to 1 and no weight is negative, but this one can be otherwise",
                )
                .into());
            }
        }
        let count = odds.rows.len();
        let (outcome, weight) = odds.rows.swap_remove(self.turn(|_| (0..count).collect()));
        self.weight = &self.weight * Ratio::new(&weight, &odds.total);
        Ok(outcome)
    }

    fn outcome(&mut self, want: Want, work: impl FnOnce() -> Flow<Cases>) -> Flow<Value> {
        let interpreter = self.interpreter;
        self.roll(|| {
            interpreter.infer().observe(work()?, &mut |value, world| interpreter.made_known(value, want, world))
        })
    }

    /// Where it is no constant, it is 0 with no chance.
    fn sign(&mut self, number: &Ratio) -> Flow<Ordering> {
        if number.is_number() {
            return Ok(number.cmp(&Ratio::ZERO));
        } else if let [Some(below), Some(above)] = [&-number, number].map(|it| self.polytope.fact(it)) {
            let sides = [[below], [above]];
            let side = self.turn(|path| (0..2).filter(|&side| path.polytope.and(&sides[side]).is_some()).collect());
            self.polytope = self.polytope.and(&sides[side]).expect("it has been tried");
            return Ok(if side == 0 { Ordering::Less } else { Ordering::Greater });
        }
        let (constant, factors) = all_factors(&(number.numerator() * number.denominator()));
        let mut sign = constant.cmp(&0.into());
        for factor in factors.into_iter().filter(|factor| factor.1 % 2 == 1).map(|factor| Ratio::from(factor.0)) {
            if self.polytope.fact(&factor).is_none() {
                return Err(out_of_reach(
                    "this comparison is not linear in the uniform numbers, or has numbers of over 7 digits",
                )
                .into());
            }
            sign = if self.sign(&factor)?.is_lt() { sign.reverse() } else { sign };
        }
        Ok(sign)
    }

    pub fn floor(&mut self, number: &Ratio) -> Flow<Ratio> {
        let reach = self
            .polytope
            .reach(number)
            .ok_or_else(|| out_of_reach("this rounds what is not linear in the uniform numbers"))?;
        let [mut low, mut high] = [reach.low, reach.high].map(|end| end.floor().expect("an end is a number"));
        while low < high {
            let middle = ((&low + &high) / Ratio::whole(2)).floor().expect("it is a number") + Ratio::ONE;
            if self.sign(&(number - &middle))?.is_lt() { high = middle - Ratio::ONE } else { low = middle }
        }
        Ok(low)
    }

    pub fn total(&mut self, node: &Node) -> Flow<Value> {
        let value = self.eval(node, Want::Total)?;
        self.apply(&Primitive::Total, vec![value])
    }

    fn eval(&mut self, node: &Node, want: Want) -> Flow<Value> {
        let interpreter = self.interpreter;
        let sees_reals = node.free.iter().any(|&free| is_real(&interpreter.get(free)));
        if !interpreter.rolls_reals(node) && (node.is_random || !sees_reals) {
            // With uniform numbers for no more than its weights, a roll needs no path of its own.
            let work = || interpreter.with_repeating(true, || interpreter.eval_wanted(want, node, &World::EMPTY));
            match interpreter.journal.apart(work).0 {
                Err(Halt::Fail(error)) if sees_reals && error.wants_numbers() => {}
                _ => return self.outcome(want, work),
            }
        }
        deep(|| self.by_parts(node, want)).map_err(|halt| halt.at(node.span))
    }

    fn operands(&mut self, parts: &[Node], want: Want) -> Flow<Vec<Value>> {
        parts.iter().map(|part| self.eval(part, want)).collect()
    }

    fn with(&mut self, names: &[VariableId], values: Vec<Value>, body: &Node, want: Want) -> Flow<Value> {
        let interpreter = self.interpreter;
        interpreter.with_values(names, values, || self.eval(body, want))
    }

    fn by_parts(&mut self, node: &Node, want: Want) -> Flow<Value> {
        let (interpreter, parts, world) = (self.interpreter, &node.parts[..], &World::EMPTY);
        match &node.op {
            Op::Variable(variable) => Ok(interpreter.get(*variable)),
            Op::Let(variable) => {
                let roll = self.eval(&parts[0], interpreter.core.wants[*variable])?;
                self.with(&[*variable], vec![roll], &parts[1], want)
            }
            Op::If => {
                let holds = self.total(&parts[0])?.truth()?;
                self.eval(&parts[2 - usize::from(holds)], want)
            }
            Op::Choose => {
                let weights = self.operands(&parts[..parts.len() / 2], Want::Total)?;
                let place = self.roll(|| interpreter.picks(&weights, world))?;
                self.eval(&parts[weights.len() + place], want)
            }
            Op::Sum => parts.iter().try_fold(Value::ZERO, |sum, part| Ok(add(&sum, &self.total(part)?)?)),
            Op::Member => Ok(Value::Handful(self.total(&parts[0])?.handful())),
            Op::Repeat => {
                let count = natural(&number(&self.total(&parts[0])?)?, "the number of repeats")?;
                Ok(handful((0..count).map(|_| world.face(&self.total(&parts[1])?)).collect::<Flow<Vec<_>>>()?))
            }
            Op::Each(variable, gather) if !parts[0].is_subsets() => {
                let mut made = Vec::new();
                for member in faces(&self.eval(&parts[0], Want::Dice)?) {
                    made.extend(faces(&self.with(&[*variable], vec![Value::Plain(member)], &parts[1], Want::Dice)?));
                }
                match gather {
                    Gather::Total => made
                        .into_iter()
                        .try_fold(Value::ZERO, |sum, more| gather.with(&sum, &Value::Plain(more), world)),
                    Gather::End(end) => self.outermost(made, *end, 1).map(handful),
                    Gather::Dice | Gather::Faces => Ok(handful(made)),
                }
            }
            Op::Call(recipe, _) if !interpreter.core.recipes[*recipe].recursive => {
                let (recipe, arguments) = (&interpreter.core.recipes[*recipe], self.operands(parts, Want::Dice)?);
                self.with(&recipe.parameters, arguments, &recipe.body, want)
            }
            Op::Roll if !matches!(parts[1].op, Op::DieOf) => {
                let operands = self.operands(parts, Want::Dice)?;
                self.outcome(want, || {
                    let dice = interpreter.roll(&operands[0], operands[1].die(), world, 0)?;
                    if want <= Want::Total { interpreter.infer().totals(dice) } else { Ok(dice) }
                })
            }
            Op::Primitive(primitive) => {
                let want = if *primitive == Primitive::Total { Want::Total } else { Want::Dice };
                let operands = self.operands(parts, want)?;
                self.apply(primitive, operands)
            }
            _ => {
                Err(out_of_reach("a uniform number stands in a die, a loop, a recursion or an inner statistic").into())
            }
        }
    }

    fn compare(&mut self, comparison: Comparison, a: &Face, b: &Face) -> Flow<bool> {
        match (a.number(), b.number()) {
            (Ok(a), Ok(b)) => Ok(comparison.holds(self.sign(&(a - b))?)),
            _ => {
                self.interpreter.compare(comparison, &Value::Plain(a.clone()), &Value::Plain(b.clone()), &World::EMPTY)
            }
        }
    }

    /// So many of the faces, from one end inwards.
    fn outermost(&mut self, mut faces: Vec<Face>, end: End, count: usize) -> Flow<Vec<Face>> {
        let (beats, mut taken) = (if end == End::Highest { Comparison::Greater } else { Comparison::Less }, Vec::new());
        while taken.len() < count && !faces.is_empty() {
            let mut best = 0;
            for place in 1..faces.len() {
                best = if self.compare(beats, &faces[place], &faces[best])? { place } else { best };
            }
            taken.push(faces.remove(best));
        }
        Ok(taken)
    }

    fn uniform(&mut self, low: Ratio, high: Ratio) -> Flow<Value> {
        if !self.sign(&(&high - &low))?.is_gt() {
            return Err(Error::bad_input("`Uniform` takes its lower end first, and then a higher one").into());
        } else if self.polytope.letters.len() == MOST_LETTERS {
            return Err(Error::limit(format!("this has more than {MOST_LETTERS} uniform numbers")).into());
        }
        let share = self.interpreter.unknown(format!("uniform{}", self.polytope.letters.len()));
        self.polytope.widen(share.last_letter().expect("it is a letter"));
        Ok((&low + (high - &low) * share).into())
    }

    fn apply(&mut self, primitive: &Primitive, operands: Vec<Value>) -> Flow<Value> {
        use Function::*;
        let (interpreter, world) = (self.interpreter, &World::EMPTY);
        let (of, face) = (|place: usize| number(&operands[place]), |place: usize| world.face(&operands[place]));
        let count = || Flow::Ok(natural(&of(1)?, "the number of dice")? as usize);
        let dice = || faces(&operands[0]);
        Ok(match primitive {
            Primitive::Function(Uniform) => self.uniform(of(0)?, of(1)?)?,
            _ if !operands.iter().any(is_real) => {
                self.outcome(Want::Dice, || interpreter.primitive(primitive, &operands, world, 0))?
            }
            Primitive::Total if let [Value::Handful(_)] = operands[..] => {
                dice().into_iter().try_fold(Value::ZERO, |sum, die| add(&sum, &Value::Plain(die)))?
            }
            Primitive::Compare(comparison) if !comparison.is_membership() => {
                self.compare(*comparison, &face(0)?, &face(1)?)?.into()
            }
            Primitive::Order => Ratio::whole(self.sign(&(of(0)? - of(1)?))? as i64).into(),
            Primitive::Extreme(end) => Value::Plain(self.outermost(vec![face(0)?, face(1)?], *end, 1)?.remove(0)),
            Primitive::Arithmetic(Operator::FloorDivide) if !of(1)?.is_zero() => self.floor(&(of(0)? / of(1)?))?.into(),
            Primitive::Arithmetic(Operator::Modulo) if !of(1)?.is_zero() => {
                (of(0)? - self.floor(&(of(0)? / of(1)?))? * of(1)?).into()
            }
            Primitive::Function(Abs) => (of(0)? * Ratio::whole(self.sign(&of(0)?)? as i64)).into(),
            Primitive::Function(Floor) => self.floor(&of(0)?)?.into(),
            Primitive::Function(Ceil) => (-&self.floor(&-&of(0)?)?).into(),
            Primitive::Function(Round) => self.floor(&(of(0)? + Ratio::whole(2).inverse()))?.into(),
            Primitive::Function(Highest) => handful(self.outermost(dice(), End::Highest, count()?)?),
            Primitive::Function(Lowest) => handful(self.outermost(dice(), End::Lowest, count()?)?),
            Primitive::Function(Nth) if count()? > 0 => self
                .outermost(dice(), End::Highest, count()?)?
                .into_iter()
                .nth(count()? - 1)
                .map_or(Value::ZERO, Value::Plain),
            Primitive::Function(Listing(self::Listing::Sort)) => {
                Value::Plain(Face::list(self.outermost(dice(), End::Lowest, usize::MAX)?)?)
            }
            Primitive::Function(Listing(self::Listing::Ranked)) => {
                let place = offset(&face(1)?, dice().len())?;
                Value::Plain(self.outermost(dice(), End::Lowest, place + 1)?.remove(place))
            }
            Primitive::Keep(tests, wanted)
                if let [TestForm::Compare(comparison)] = tests[..]
                    && !comparison.is_membership() =>
            {
                let mut kept = Vec::new();
                for die in dice() {
                    kept.extend((self.compare(comparison, &die, &face(1)?)? == *wanted).then_some(die));
                }
                handful(kept)
            }
            _ => match self.outcome(Want::Dice, || interpreter.primitive(primitive, &operands, world, 0)) {
                Err(Halt::Fail(error)) if error.wants_numbers() => {
                    return Err(out_of_reach("this is not linear in the uniform numbers").into());
                }
                value => value?,
            },
        })
    }
}
