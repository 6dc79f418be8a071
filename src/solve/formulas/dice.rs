//! Rolls on one path. A fair die gives a letter, and many dice that are only added up give one letter for their total.

use super::eval::handful;
use super::law::{self, Law, Measure, of_copies};
use super::path::{Path, Spread};
use super::pools::Pool;
use super::until::Filter;
use super::{Traced, stuck};
use crate::dice::{Face, Reading, Totals};
use crate::eval::core::{Gather, Node, Op, Primitive, Rework, Want};
use crate::eval::model::refusals::never_stops_rolling;
use crate::eval::model::{Halt, Value, World, natural};
use crate::exact::{Odds, Ratio};
use crate::support::error::Error;
use crate::support::stack::deep;
use crate::symbolic::Meaning;
use crate::syntax::tree::{Comparison, End, Explosion, Function};

/// Up to so many dice have a letter each.
pub const FEW_DICE: u64 = 12;

#[derive(Clone)]
pub enum Held {
    Pool(Pool),
    /// Those of the `until` in hand that pass the filters.
    Rolls(Vec<Filter>),
}

/// What is rolled so many times.
enum Each<'n> {
    /// A listed die; or a fair one, as the pair of its least and its greatest face.
    Die(Value),
    /// With the modifier's operands.
    Reworked(Box<Each<'n>>, &'n Rework, Vec<Value>),
    Node(&'n Node),
}

impl Path<'_> {
    pub fn fair_die(&mut self, least: Ratio, most: Ratio) -> Traced<Value> {
        self.scope.tracer.has_sizes.update(|has| has || !(&most - &least).is_number());
        if !self.is_whole(&least)? || !self.is_whole(&most)? || !self.is_natural(&(&most - &least))? {
            return Err(Error::bad_input("a die needs a whole number of sides, one at least").into());
        }
        Ok(Value::Plain(Face::Tuple([least, most].map(Face::Number).into())))
    }

    /// The dice of a `Roll` or a `Repeat`.
    pub fn roll(&mut self, node: &Node) -> Traced<Value> {
        let (count, each) = self.count_and_each(node)?;
        if !count.is_number() {
            return Err(stuck("this looks at each of a symbol's number of dice"));
        }
        let count = natural(&count, "the number of dice")?;
        if let Some([least, most]) = each.ends() {
            return Ok(self.hold_pool(Pool::new(count, least, most)));
        } else if count > FEW_DICE || each.adds_dice() {
            return Err(stuck("this looks at each of too many dice"));
        }
        Ok(handful((0..count).map(|_| self.throw(&each)).collect::<Traced<Vec<_>>>()?))
    }

    /// The total, a count or a pattern of dice that nothing else sees. `None` for any other node.
    pub fn of_copies(&mut self, node: &Node, want: Want) -> Traced<Option<Value>> {
        let is_roll = |node: &Node| matches!(node.op, Op::Roll | Op::Repeat);
        let Some(first) = node.parts.first() else { return Ok(None) };
        Ok(Some(match (&node.op, &first.op) {
            _ if is_roll(node) && want == Want::Total => {
                let (count, each) = self.count_and_each(node)?;
                self.copies(&count, &|path| Ok(Value::Plain(path.throw(&each)?)))?
            }
            (Op::Primitive(Primitive::Function(Function::Size)), Op::Primitive(Primitive::Keep(tests, wanted)))
                if is_roll(&first.parts[0]) =>
            {
                let (count, each) = self.count_and_single_dice(&first.parts[0])?;
                let operands =
                    first.parts[1..].iter().map(|part| self.eval(part, Want::Dice).and_then(|it| self.listed(it)));
                let operands = operands.collect::<Traced<Vec<_>>>()?;
                self.copies(&count, &|path| {
                    let face = path.throw(&each)?;
                    Ok((path.passes(&face, tests, &mut operands.iter())? == *wanted).into())
                })?
            }
            (Op::Primitive(Primitive::Compare(comparison @ (Comparison::In | Comparison::NotIn))), _)
                if is_roll(&node.parts[1]) =>
            {
                let wanted = self.eval(first, Want::Total)?;
                let (count, each) = self.count_and_single_dice(&node.parts[1])?;
                let equal = self.copies(&count, &|path| {
                    let face = Value::Plain(path.throw(&each)?);
                    Ok(path.compare(Comparison::Equal, &face, &wanted)?.into())
                })?;
                (self.compare(Comparison::Greater, &equal, &Ratio::ZERO.into())? == (*comparison == Comparison::In))
                    .into()
            }
            (Op::Each(variable, Gather::Total), _) if is_roll(first) && !self.has_stand_ins(node) => {
                let (count, each) = self.count_and_single_dice(first)?;
                self.copies(&count, &|path| {
                    let face = Value::Plain(path.throw(&each)?);
                    path.with(&[*variable], vec![face], |path| path.eval(&node.parts[1], Want::Total))
                })?
            }
            (
                Op::Primitive(Primitive::Function(Function::Read(reading @ (Reading::Distinct | Reading::LargestSet)))),
                Op::Roll,
            ) if !first.parts[0].is_random && !self.number(&first.parts[0])?.is_number() => {
                let (count, each) = self.count_and_each(first)?;
                let [least, most] =
                    each.ends().ok_or_else(|| stuck("this looks at each of a symbol's number of dice"))?;
                self.repeated_faces(*reading, count, most - least + Ratio::ONE)?.into()
            }
            _ => return Ok(None),
        }))
    }

    fn has_stand_ins(&self, node: &Node) -> bool {
        node.free.iter().any(|&free| matches!(self.scope.tracer.interpreter.get(free), Value::StandIn(_)))
    }

    fn count_and_single_dice<'n>(&mut self, node: &'n Node) -> Traced<(Ratio, Each<'n>)> {
        let (count, each) = self.count_and_each(node)?;
        if each.adds_dice() { Err(stuck("this looks at each of any number of dice")) } else { Ok((count, each)) }
    }

    fn count_and_each<'n>(&mut self, node: &'n Node) -> Traced<(Ratio, Each<'n>)> {
        let (tracer, count) = (self.scope.tracer, self.number(&node.parts[0])?);
        if !count.is_number() {
            tracer.sites.borrow_mut().insert(node.id);
            tracer.has_sizes.set(true);
        }
        if !self.is_whole(&count)? || !self.is_natural(&count)? {
            return Err(Error::bad_input("the number of dice must be a whole number, 0 or more").into());
        }
        let each = if let Op::Repeat = node.op { self.each_node(&node.parts[1])? } else { self.die(&node.parts[1])? };
        Ok((count, each))
    }

    fn each_node<'n>(&self, node: &'n Node) -> Traced<Each<'n>> {
        if self.has_stand_ins(node) {
            Err(stuck("this repeats what looks at earlier dice"))
        } else {
            Ok(Each::Node(node))
        }
    }

    fn die<'n>(&mut self, node: &'n Node) -> Traced<Each<'n>> {
        Ok(match &node.op {
            Op::Let(variable) => {
                let value = self.eval(&node.parts[0], Want::Dice)?;
                self.with(&[*variable], vec![value], |path| deep(|| path.die(&node.parts[1])))?
            }
            Op::DieOf => self.each_node(&node.parts[0])?,
            Op::Primitive(Primitive::Rework(rework)) => {
                let die = deep(|| self.die(&node.parts[0]))?;
                if die.adds_dice() {
                    return Err(stuck("this changes dice that have exploded"));
                }
                let operands =
                    node.parts[1..].iter().map(|part| self.eval(part, Want::Dice).and_then(|it| self.listed(it)));
                Each::Reworked(die.into(), rework, operands.collect::<Traced<_>>()?)
            }
            _ => Each::Die(self.eval(node, Want::Dice)?),
        })
    }

    /// The total of one.
    fn throw(&mut self, each: &Each) -> Traced<Face> {
        let (tracer, interpreter) = (self.scope.tracer, self.scope.tracer.interpreter);
        let total = match (each, each.ends()) {
            (_, Some([least, most])) => {
                let sides = &most - &least + Ratio::ONE;
                match sides.as_i64().filter(|_| self.scope.lists_dice) {
                    Some(sides) => {
                        least + Ratio::from(self.pick(&vec![Ratio::ONE; sides.min(1 << 17) as usize])? as u64)
                    }
                    None => {
                        self.weight = &self.weight / sides;
                        self.letter(Spread::Even, [Some(&least), Some(&most)])?
                    }
                }
                .into()
            }
            (Each::Node(node), _) => self.eval(node, Want::Total)?,
            (Each::Reworked(die, rework, operands), _) => self.reworked(die, rework, operands)?,
            (Each::Die(die), _) if let Some(roll) = die.die().single().filter(|it| it.are_listed()) => {
                let place = self.pick(&Vec::from_iter(roll.rows.iter().map(|row| row.1.clone().into())))?;
                roll.rows[place].0.value.clone()
            }
            (Each::Die(die), _) => {
                let dice = interpreter.roll_so_many(1, die.die(), &World::EMPTY).map(Odds::certain);
                let totals = dice.and_then(|dice| interpreter.infer().totals(dice));
                let law = totals.and_then(|totals| law::of_cases(interpreter, totals, Want::Total, tracer.order.get()));
                self.draw(&law.map_err(Halt::into_error)?)?
            }
        };
        Ok(World::EMPTY.face(&total).map_err(Halt::into_error)?.member())
    }

    fn reworked(&mut self, die: &Each, rework: &Rework, operands: &[Value]) -> Traced<Value> {
        let face = self.throw(die)?;
        let (tests, plain) = match rework {
            Rework::Clamp(end) => {
                return self.apply(&Primitive::Extreme(*end), vec![Value::Plain(face), operands[0].clone()]);
            }
            Rework::Score(hits, misses) => {
                let mut operands = operands.iter();
                let [hit, miss] =
                    [self.passes(&face, hits, &mut operands)?, self.passes(&face, misses, &mut operands)?];
                return Ok(Ratio::whole(i64::from(hit) - i64::from(miss)).into());
            }
            Rework::Explode(Explosion::Penetrate, _) => return Err(stuck("penetrating dice need numbers for sides")),
            Rework::RerollOnce(tests) | Rework::RerollAlways(tests) | Rework::Explode(_, tests) => {
                (tests, Each::Die(operands[0].clone()))
            }
        };
        let goes_on = |path: &mut Path, face: &Face| match plain.ends().filter(|_| tests.is_empty()) {
            Some([_, most]) => path.is_natural(&(face.number()? - most)),
            None if tests.is_empty() => Err(stuck("say on which faces this die explodes")),
            None => path.passes(face, tests, &mut operands[1..].iter()),
        };
        if !goes_on(self, &face)? {
            return Ok(Value::Plain(face));
        } else if let Rework::RerollOnce(_) = rework {
            return Ok(Value::Plain(self.throw(&plain)?));
        }
        // The weighted powers of a throw that goes on, and of one that does not.
        let mut powers = |wanted: bool| {
            let laws = self.aside().add_up(&mut |path| {
                let face = path.throw(&plain)?;
                Ok(if goes_on(path, &face)? == wanted { path.powers(&face.number()?) } else { Law::default() })
            })?;
            let (law, order) = (self.enter(&laws)?, self.scope.tracer.order.get());
            Traced::Ok(Vec::from_iter(
                (0..=order).map(|power| law.get(&Measure::Power(power)).cloned().unwrap_or(Ratio::ZERO)),
            ))
        };
        let (onward, last) = (powers(true)?, powers(false)?);
        if last[0].is_zero() {
            return Err(never_stops_rolling().into());
        } else if let Rework::RerollAlways(_) = rework {
            let face = self.throw(&plain)?;
            self.weight = &self.weight / &last[0];
            return if goes_on(self, &face)? { Err(super::Break::Impossible) } else { Ok(Value::Plain(face)) };
        }
        let mut moments: Vec<Ratio> = Vec::new();
        for (power, last_power) in last.iter().enumerate() {
            let longer: Ratio =
                (1..=power).map(|own| Ratio::binomial(power, own) * &onward[own] * &moments[power - own]).sum();
            moments.push((last_power + longer) / &last[0]);
        }
        Ok((face.number()? + self.letter(Spread::Moments(moments), [None; 2])?).into())
    }

    /// The sum of so many independent values of `one`.
    fn copies(&mut self, count: &Ratio, one: &dyn Fn(&mut Path) -> Traced<Value>) -> Traced<Value> {
        let one_by_one = |path: &mut Path, count: i64| {
            let faces = (0..count).map(|_| Ok(World::EMPTY.face(&one(path)?).map_err(Halt::into_error)?));
            let dice = handful(faces.collect::<Traced<Vec<_>>>()?);
            path.total(dice)
        };
        // What is rolled no times may have no answer.
        let is_none = count.is_zero() || !self.is_natural(&(count - Ratio::ONE))?;
        if is_none || *count == Ratio::ONE {
            return one_by_one(self, (!is_none).into());
        }
        let laws = self.aside().laws(&mut |path| one(path))?;
        let (law, tracer) = (self.enter(&laws)?, self.scope.tracer);
        let listed = law.iter().filter(|it| !it.1.is_zero()).map(|(measure, chance)| match measure {
            Measure::Chance(value) => Some((value.amount().ok()?.constant, chance.clone())),
            Measure::Power(_) => None,
        });
        Ok(match (listed.collect::<Option<Vec<(Ratio, Ratio)>>>().as_deref(), count.as_i64()) {
            (Some([(only, _)]), _) => only * count,
            (Some(listed), Some(count)) if listed.len() == 2 || self.scope.lists_dice => {
                let weights = Ratio::share_denominator(listed.iter().map(|row| &row.1)).0;
                let each = Odds::merged(listed.iter().map(|row| row.0.clone()).zip(weights));
                let sums = Totals::whole(tracer.interpreter.context).times(&each, count as u64)?;
                return self.draw(
                    &sums.chances().map(|(sum, chance)| (Measure::Chance(sum.clone().into()), chance)).collect(),
                );
            }
            (_, Some(count)) if count <= FEW_DICE as i64 => return one_by_one(self, count),
            (Some([a, b]), _) => {
                let (miss, hit) = if a.0 < b.0 { (a, b) } else { (b, a) };
                let spread = Spread::Binomial { tries: count.clone(), chance: hit.1.clone() };
                count * &miss.0 + self.letter(spread, [Some(&Ratio::ZERO), Some(count)])? * (&hit.0 - &miss.0)
            }
            _ if law.keys().any(|it| matches!(it, Measure::Chance(value) if value.amount().is_err())) => {
                return Err(stuck("this adds up many values that are no numbers"));
            }
            _ => {
                let moments = (0..=tracer.order.get()).map_while(|power| law::moment(law, power).ok()?);
                self.letter(Spread::Moments(of_copies(&Vec::from_iter(moments), count)), [None; 2])?
            }
        }
        .into())
    }

    /// As far as birthday problems ask: whether all the dice differ, and how many faces come up on average.
    fn repeated_faces(&mut self, reading: Reading, count: Ratio, sides: Ratio) -> Traced<Ratio> {
        if !self.is_natural(&(&count - Ratio::ONE))? {
            return Ok(Ratio::ZERO);
        }
        let mut alphabet = self.scope.tracer.alphabet();
        let ways = alphabet.simplest(Meaning::Binomial(sides.clone(), count.clone())).expect("it divides by no symbol")
            * alphabet.atom(Meaning::Factorial(count.clone()));
        let all_differ = ways / alphabet.power(&sides, &count);
        let repeats = &count - &sides + &sides * alphabet.power(&(Ratio::ONE - sides.inverse()), &count);
        drop(alphabet);
        let is_distinct = reading == Reading::Distinct;
        if self.choose(|_| vec![0, 1])? == 0 {
            self.weight = &self.weight * all_differ;
            return Ok(if is_distinct { count } else { Ratio::ONE });
        }
        let moments = Vec::from_iter([Ratio::ONE - all_differ].into_iter().chain(is_distinct.then_some(repeats)));
        let excess = self.letter(Spread::Moments(moments), [Some(&Ratio::ONE), None])?;
        Ok(if is_distinct { count - excess } else { excess + Ratio::ONE })
    }

    /// So many from one end of a handful.
    pub fn kept(&mut self, dice: Value, end: End, count: u64) -> Traced<Value> {
        let function = if end == End::Highest { Function::Highest } else { Function::Lowest };
        self.read(&Primitive::Function(function), vec![dice, Ratio::from(count).into()])
    }
}

impl Each<'_> {
    /// Those of a fair die.
    fn ends(&self) -> Option<[Ratio; 2]> {
        let Each::Die(Value::Plain(Face::Tuple(ends))) = self else { return None };
        Some([ends[0].number().ok()?, ends[1].number().ok()?])
    }

    fn adds_dice(&self) -> bool {
        match self {
            Each::Die(Value::Die(die)) => die.single().is_none(),
            Each::Reworked(_, Rework::Explode(explosion, _), _) => *explosion != Explosion::Compound,
            _ => false,
        }
    }
}
