//! Rolls dice, and lists the members of handfuls.

use std::rc::Rc;

use smallvec::SmallVec;

use super::modifiers::{Lying, Spread};
use super::number::Number;
use super::table::{Play, Randomness, Table};
use super::value::{Face, Handful, Sets, Value};
use crate::support::error::{Error, Result};
use crate::syntax::tree::{Entry, Expr, ExprKind, Faces, Modifier, Operator};

/// A face, or with a length over 1 the first of that many whole numbers.
pub struct Stretch<'a> {
    first: Face<'a>,
    length: u64,
}

impl<'a> Stretch<'a> {
    fn face(&self, place: u64) -> Face<'a> {
        match &self.first {
            Face::Number(first) => Face::Number(first.plus(&place.into())),
            face => face.clone(),
        }
    }

    pub fn faces(&self) -> impl Iterator<Item = Face<'a>> {
        (0..self.length).map(|place| self.face(place))
    }
}

/// A die with listed faces: those that can come up, and the weight of each stretch.
pub struct Die<'a> {
    stretches: Vec<Stretch<'a>>,
    weights: Vec<Number>,
    fair: bool,
}

pub enum Shape<'a> {
    Sides(u64),
    Listed(Rc<Die<'a>>),
    /// It has rolls among its faces, so they are listed afresh for each throw.
    Rolled(&'a Expr, &'a [Entry]),
}

impl<'a> Shape<'a> {
    /// Whether every face that can come up is known to pass.
    pub fn all(&self, mut passes: impl FnMut(&Face<'a>) -> bool) -> bool {
        match self {
            Shape::Sides(sides) => (1..=*sides).all(|face| passes(&Face::Number(face.into()))),
            Shape::Listed(die) => die.stretches.iter().flat_map(Stretch::faces).all(|face| passes(&face)),
            Shape::Rolled(..) => false,
        }
    }

    pub fn top(&self) -> Result<Number> {
        match self {
            Shape::Sides(sides) => Ok((*sides).into()),
            Shape::Listed(die) => {
                let ends = die.stretches.iter().map(|stretch| stretch.face(stretch.length - 1));
                ends.max().expect("a die has a face").number()
            }
            Shape::Rolled(..) => Err(Error::not_exact("the highest face of this die cannot be found by rolling it")
                .with_help("say which faces explode, as in `!>=6`")),
        }
    }
}

impl<'a, L: Randomness<'a>> Table<'a, L> {
    /// The total of dice without modifiers, which need not be kept apart.
    pub(super) fn plain_total(&mut self, expr: &'a Expr) -> Play<Value<'a>> {
        let ExprKind::Dice { count, faces, .. } = &expr.kind else { unreachable!("only dice are totalled so") };
        let (count, shape) = self.shape(expr, count, faces)?;
        if count == 1 {
            return self.throw(&shape).map(Value::One);
        }
        let mut total = Face::ZERO;
        for _ in 0..count {
            total = total.apply(Operator::Add, &self.throw(&shape)?)?;
        }
        Ok(Value::One(total))
    }

    #[inline(never)]
    pub(super) fn dice(
        &mut self,
        expr: &'a Expr,
        count: &'a Expr,
        faces: &'a Faces,
        modifiers: &'a [Modifier],
    ) -> Play<Value<'a>> {
        let (count, shape) = self.shape(expr, count, faces)?;
        if count == 1 && modifiers.is_empty() && self.throws.is_none() {
            return self.throw(&shape).map(Value::One);
        }
        let mut dice = Spread::with_capacity(count as usize);
        for _ in 0..count {
            dice.push(Lying::new(self.throw(&shape)?));
        }
        self.finish(expr, &mut dice, Some(&shape), modifiers)
    }

    #[inline(never)]
    pub(super) fn members(
        &mut self,
        expr: &'a Expr,
        entries: &'a [Entry],
        modifiers: &'a [Modifier],
    ) -> Play<Value<'a>> {
        let members = match self.fixed_handfuls.get(&(expr as *const Expr)) {
            Some(Some(members)) => members.clone(),
            seen => {
                let is_new = seen.is_none();
                let members = Value::from(self.list_members(entries)?);
                if is_new {
                    self.fixed_handfuls.insert(expr, self.are_fixed(entries).then(|| members.clone()));
                }
                members
            }
        };
        if modifiers.is_empty() { Ok(members) } else { self.lay_out(expr, &members.handful(), modifiers) }
    }

    /// Puts down members or cards as if they had just been rolled.
    pub(super) fn lay_out(
        &mut self,
        expr: &'a Expr,
        members: &Handful<'a>,
        modifiers: &'a [Modifier],
    ) -> Play<Value<'a>> {
        self.make_room(members.size())?;
        self.finish(expr, &mut members.dice().cloned().map(Lying::new).collect(), None, modifiers)
    }

    fn list_members(&mut self, entries: &'a [Entry]) -> Play<Handful<'a>> {
        let mut sets = Sets::new();
        for entry in entries {
            let stretch = self.stretch(entry)?;
            let copies = entry.weight.as_ref().map_or(Ok(1), |weight| self.count(weight, 0, "the number of copies"))?;
            if copies > u32::MAX.into() {
                return Err(Error::limit(format!("a simulated handful holds at most {} copies", u32::MAX)).into());
            }
            sets.extend(stretch.faces().map(|face| (face.plain(), copies)));
        }
        Ok(Handful::new(sets))
    }

    fn are_fixed(&self, entries: &[Entry]) -> bool {
        entries.iter().flat_map(Entry::parts).all(|part| self.is_fixed(part))
    }

    /// An entry's values, with room to list them.
    pub(super) fn stretch(&mut self, entry: &'a Entry) -> Play<Stretch<'a>> {
        let stretch = self.range(entry)?;
        self.make_room(stretch.length).map(|()| stretch)
    }

    fn range(&mut self, Entry { value, last, .. }: &'a Entry) -> Play<Stretch<'a>> {
        let Some(end) = last else { return Ok(Stretch { first: self.total(value)?, length: 1 }) };
        let (first, last) = (self.number(value)?, self.number(end)?);
        let error = match last.minus(&first).plus(&Number::ONE) {
            _ if !first.is_whole() || !last.is_whole() || last < first => Error::bad_input(format!(
                "a range runs up from one whole number to another, but this is {first}..{last}"
            )),
            Number::Whole(length) => return Ok(Stretch { first: Face::Number(first), length: length as u64 }),
            _ => Error::limit("this range is too long to simulate"),
        };
        Err(error.at(value.span.to(end.span)).into())
    }

    pub(super) fn weights(
        &mut self,
        weights: impl Iterator<Item = &'a Expr>,
        whole: &Expr,
    ) -> Play<SmallVec<[Number; 4]>> {
        let weights = weights.map(|weight| self.weight(weight)).collect::<Play<SmallVec<_>>>()?;
        if weights.iter().all(|weight| *weight == Number::ZERO) {
            return Err(Error::bad_input("every weight is 0, so nothing can come up").at(whole.span).into());
        }
        Ok(weights)
    }

    fn weight(&mut self, expr: &'a Expr) -> Play<Number> {
        match self.number(expr)? {
            weight if weight >= Number::ZERO => Ok(weight),
            weight => {
                Err(Error::bad_input(format!("a weight cannot be negative, and is {weight}")).at(expr.span).into())
            }
        }
    }

    /// How many dice there are, and of what kind.
    #[inline]
    fn shape(&mut self, expr: &'a Expr, count: &'a Expr, faces: &'a Faces) -> Play<(u64, Shape<'a>)> {
        let count = self.count(count, 0, "the number of dice")?;
        self.make_room(count)?;
        let shape = match faces {
            Faces::Sides(sides) => match self.count(sides, 1, "the number of sides")? {
                u64::MAX => return Err(Error::limit("this die has too many sides to simulate").into()),
                sides => Shape::Sides(sides),
            },
            Faces::Listed(entries)
                if *self
                    .rolled_dice
                    .entry(expr)
                    .or_insert_with(|| self.program.tree.rolls_in(entries.iter().flat_map(Entry::parts))) =>
            {
                Shape::Rolled(expr, entries)
            }
            Faces::Listed(entries) => Shape::Listed(self.listed(expr, entries)?),
        };
        Ok((count, shape))
    }

    fn listed(&mut self, expr: &'a Expr, entries: &'a [Entry]) -> Play<Rc<Die<'a>>> {
        let is_new = match self.fixed_dice.get(&(expr as *const Expr)) {
            Some(Some(die)) => return Ok(die.clone()),
            seen => seen.is_none(),
        };
        self.spend(entries.len() as u64)?;
        let (mut stretches, mut weights) = (Vec::new(), Vec::new());
        for entry in entries {
            let Stretch { first, length } = self.range(entry)?;
            let weight = entry.weight.as_ref().map_or(Ok(Number::ONE), |weight| self.weight(weight))?;
            if weight != Number::ZERO {
                weights.push(weight.times(&length.into()));
                stretches.push(Stretch { first: first.plain(), length });
            }
        }
        if weights.is_empty() {
            return Err(Error::bad_input("every weight is 0, so nothing can come up").into());
        }
        let die = Rc::new(Die { stretches, fair: weights.iter().all(|weight| *weight == weights[0]), weights });
        if is_new {
            self.fixed_dice.insert(expr, self.are_fixed(entries).then(|| die.clone()));
        }
        Ok(die)
    }

    #[inline]
    pub(super) fn throw(&mut self, shape: &Shape<'a>) -> Play<Face<'a>> {
        let die = match shape {
            Shape::Sides(sides) => return Ok(Face::Number(Number::Whole(self.randomness.below(*sides)? as i64 + 1))),
            Shape::Listed(die) => die,
            Shape::Rolled(expr, entries) => &self.listed(expr, entries)?,
        };
        let place = if die.fair {
            self.randomness.below(die.weights.len() as u64)? as usize
        } else {
            self.randomness.pick(&die.weights)?
        };
        let stretch = &die.stretches[place];
        Ok(if stretch.length == 1 {
            stretch.first.clone()
        } else {
            stretch.face(self.randomness.below(stretch.length)?)
        })
    }
}
