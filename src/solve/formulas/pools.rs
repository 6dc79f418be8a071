//! Readings of handfuls whose faces are letters. Fair dice stay unseen for as long as they can, and are then taken from one
//! end, with all that show the same face at once.

use std::cmp::Ordering;

use super::dice::Held;
use super::eval::handful;
use super::path::{Path, Spread};
use super::{Traced, stuck};
use crate::dice::{Face, Reading, count};
use crate::eval::core::Primitive;
use crate::eval::model::{Halt, Value, World, natural};
use crate::exact::Ratio;
use crate::syntax::tree::{End, Function};

/// A pool of more dice has too many patterns.
const MOST_DICE: u64 = 40;

#[derive(Clone)]
pub struct Pool {
    /// The faces that have been taken from each end, from the outside in.
    taken: [Vec<Ratio>; 2],
    /// The others are equally likely to show any face between these ends.
    unseen: u64,
    ends: [Ratio; 2],
    /// How many show each of their different faces, from the most down, once that has been asked.
    pattern: Option<Vec<u64>>,
}

impl Pool {
    pub fn new(count: u64, least: Ratio, most: Ratio) -> Pool {
        Pool { taken: Default::default(), unseen: count, ends: [least, most], pattern: None }
    }

    fn sides(&self) -> Ratio {
        &self.ends[1] - &self.ends[0] + Ratio::ONE
    }
}

impl Path<'_> {
    pub fn hold_pool(&mut self, pool: Pool) -> Value {
        self.held.push(Held::Pool(pool));
        Value::StandIn(self.held.len() - 1)
    }

    /// Works on the pool that a value stands for, if it does.
    fn with_pool<T>(
        &mut self,
        value: &Value,
        work: impl FnOnce(&mut Self, &mut Pool) -> Traced<T>,
    ) -> Traced<Option<T>> {
        let Value::StandIn(index) = value else { return Ok(None) };
        let Held::Pool(mut pool) = self.held[*index].clone() else { return Ok(None) };
        if pool.unseen > MOST_DICE {
            return Err(stuck("this looks at each of too many dice"));
        }
        let result = work(self, &mut pool)?;
        self.held[*index] = Held::Pool(pool);
        Ok(Some(result))
    }

    /// Takes the dice that show the face nearest to one end.
    fn take(&mut self, pool: &mut Pool, end: usize) -> Traced<()> {
        let (count, sides) = (pool.unseen, pool.sides());
        let alike = match &mut pool.pattern {
            None => self.choose(|_| (1..=count as usize).collect())? as u64,
            Some(pattern) => {
                let is_first = |place: &usize| *place == 0 || pattern[place - 1] != pattern[*place];
                let place = self.choose(|_| (0..pattern.len()).filter(is_first).collect())?;
                self.weight = &self.weight / chance_of_pattern(pattern, &sides);
                pattern.remove(place)
            }
        };
        let room = Ratio::from(pool.pattern.as_ref().map_or((count > alike).into(), |pattern| pattern.len() as u64));
        let [least, most] = if end == 0 {
            [pool.ends[0].clone(), &pool.ends[1] - room]
        } else {
            [&pool.ends[0] + room, pool.ends[1].clone()]
        };
        let face = self.letter(Spread::Even, [Some(&least), Some(&most)])?;
        pool.ends[end] = &face + Ratio::whole(if end == 0 { 1 } else { -1 });
        pool.unseen -= alike;
        pool.taken[end].extend((0..alike).map(|_| face.clone()));
        let ways = Ratio::binomial(count as usize, alike as usize) * pool.sides().pow(pool.unseen as i64);
        let rest = pool.pattern.as_ref().map_or(Ratio::ONE, |pattern| chance_of_pattern(pattern, &pool.sides()));
        self.weight = &self.weight * ways * rest / sides.pow(count as i64);
        Ok(())
    }

    /// Up to so many faces from one end inwards.
    fn outermost(&mut self, pool: &mut Pool, end: usize, count: usize) -> Traced<Vec<Face>> {
        while pool.taken[end].len() < count && pool.unseen > 0 {
            self.take(pool, end)?;
        }
        let faces = pool.taken[end].iter().chain(pool.taken[1 - end].iter().rev());
        Ok(faces.take(count).cloned().map(Face::Number).collect())
    }

    /// Dice with the pool's pattern, and any faces.
    fn alike(&mut self, pool: &mut Pool) -> Traced<Value> {
        if pool.pattern.is_none() {
            let (mut pattern, mut left) = (Vec::<u64>::new(), pool.unseen);
            while left > 0 {
                let most = pattern.last().map_or(left, |&last| last.min(left));
                pattern.push(self.choose(|_| (1..=most as usize).collect())? as u64);
                left -= pattern[pattern.len() - 1];
            }
            // No more faces can differ than there are.
            if !self.is_natural(&(pool.sides() - Ratio::from(pattern.len() as u64)))? {
                return Err(super::Break::Impossible);
            }
            self.weight = &self.weight * chance_of_pattern(&pattern, &pool.sides());
            pool.pattern = Some(pattern);
        }
        let seen = pool.taken.iter().flat_map(|faces| faces.chunk_by(|a, b| a == b)).map(|alike| alike.len() as u64);
        let counts = seen.chain(pool.pattern.iter().flatten().copied()).zip(0u64..);
        Ok(handful(counts.flat_map(|(count, face)| (0..count).map(move |_| Face::Number(face.into())))))
    }

    /// With no stand-in for its dice.
    pub fn listed(&mut self, value: Value) -> Traced<Value> {
        if matches!(value, Value::StandIn(_)) { Ok(handful(self.faces(value)?)) } else { Ok(value) }
    }

    pub fn faces(&mut self, dice: Value) -> Traced<Vec<Face>> {
        if let Some(faces) = self.with_pool(&dice, |path, pool| path.outermost(pool, 1, usize::MAX))? {
            return Ok(faces);
        } else if let Value::StandIn(_) = dice {
            return Err(stuck("this needs every roll of an `until`"));
        }
        let members = dice.handful().as_known().cloned().expect("nothing is hidden on a path");
        if count(&members) > 100 * MOST_DICE {
            return Err(stuck("this looks at each of too many dice"));
        }
        Ok(members.into_iter().flat_map(|(face, copies)| (0..copies).map(move |_| face.clone())).collect())
    }

    pub fn total(&mut self, value: Value) -> Traced<Value> {
        if let Some(total) = self.read_rolls(&Primitive::Total, std::slice::from_ref(&value))? {
            return Ok(total);
        }
        Ok(World::EMPTY.total(&self.listed(value)?).map_err(Halt::into_error)?)
    }

    /// A primitive whose first operand is a handful.
    pub fn read(&mut self, primitive: &Primitive, mut operands: Vec<Value>) -> Traced<Value> {
        use Function::*;
        if let Some(value) = self.read_rolls(primitive, &operands)? {
            return Ok(value);
        }
        let function = if let Primitive::Function(function) = primitive { Some(*function) } else { None };
        let found = match (function, &operands[..]) {
            (Some(end @ (Highest | Lowest)), [dice, count]) => {
                let count = natural(&self.exactly(&count.amount()?.constant)?, "the number of dice to keep")? as usize;
                self.with_pool(dice, |path, pool| Ok(handful(path.outermost(pool, (end == Highest).into(), count)?)))?
            }
            (Some(Size | Read(Reading::Distinct | Reading::LargestSet | Reading::Sets)), [dice]) => self
                .with_pool(dice, |path, pool| path.alike(pool))?
                .map(|dice| self.interpret(primitive, &[dice]))
                .transpose()?,
            _ => None,
        };
        if let Some(value) = found {
            return Ok(value);
        }
        for operand in &mut operands {
            *operand = self.listed(operand.clone())?;
        }
        match (primitive, function) {
            (_, Some(Pool)) => {
                Ok(handful(operands.into_iter().map(|it| self.faces(it)).collect::<Traced<Vec<_>>>()?.concat()))
            }
            (_, Some(Size)) => self.interpret(primitive, &operands),
            (_, Some(Product)) => {
                Ok(self.faces(operands.remove(0))?.iter().map(Face::number).product::<Result<Ratio, _>>()?.into())
            }
            (Primitive::Keep(tests, wanted), _) => {
                let mut kept = Vec::new();
                for face in self.faces(operands[0].clone())? {
                    if self.passes(&face, tests, &mut operands[1..].iter())? == *wanted {
                        kept.push(face);
                    }
                }
                Ok(handful(kept))
            }
            (Primitive::Drop(End::Highest | End::Lowest), _) | (_, Some(Highest | Lowest | Nth)) => {
                self.by_ranks(primitive, operands, 1)
            }
            (_, Some(Read(_) | Without | Beats)) => self.by_ranks(primitive, operands, 2),
            _ => Err(stuck("this needs dice or cards with numbers for faces")),
        }
    }

    /// The interpreter reads numbers that lie as the faces of the first few operands do.
    fn by_ranks(&mut self, primitive: &Primitive, mut operands: Vec<Value>, handfuls: usize) -> Traced<Value> {
        let (mut rising, mut places) = (Vec::<Ratio>::new(), Vec::new());
        for dice in operands.iter().take(handfuls) {
            let mut own = Vec::new();
            for face in self.faces(dice.clone())? {
                let (number, mut place, mut order) = (face.number()?, 0, Ordering::Greater);
                while place < rising.len() {
                    order = self.sign(&(&number - &rising[place]))?;
                    if order.is_le() {
                        break;
                    }
                    place += 1;
                }
                if order.is_ne() {
                    rising.insert(place, number);
                }
                own.push(rising[place].clone());
            }
            places.push(own);
        }
        let mut ranks = vec![1];
        let wants_gaps = matches!(primitive, Primitive::Function(Function::Read(Reading::LongestStraight)));
        for pair in rising.windows(2) {
            let is_next =
                wants_gaps && self.sign(&(&pair[1] - &pair[0] - Ratio::ONE))?.is_eq() && self.is_whole(&pair[0])?;
            ranks.push(ranks[ranks.len() - 1] + if is_next { 1 } else { 2 });
        }
        let rank = |number: &Ratio| {
            Face::Number(Ratio::whole(ranks[rising.iter().position(|it| it == number).expect("it has a place")]))
        };
        for (operand, own) in operands.iter_mut().zip(&places) {
            *operand = handful(own.iter().map(rank));
        }
        let face = |rank: Face| {
            let place = ranks.iter().position(|&own| Face::Number(Ratio::whole(own)) == rank);
            Face::Number(place.map_or(Ratio::ZERO, |place| rising[place].clone()))
        };
        Ok(match self.interpret(primitive, &operands)? {
            Value::Plain(rank) if matches!(primitive, Primitive::Function(Function::Nth)) => Value::Plain(face(rank)),
            dice @ Value::Handful(_) => handful(self.faces(dice)?.into_iter().map(face)),
            number => number,
        })
    }
}

/// That fair dice fall into sets of these sizes.
fn chance_of_pattern(pattern: &[u64], sides: &Ratio) -> Ratio {
    let (mut chance, mut dice) = (Ratio::ONE, 0);
    for (place, &size) in pattern.iter().enumerate() {
        dice += size as usize;
        let alike = pattern[..=place].iter().filter(|&&other| other == size).count() as u64;
        chance =
            chance * Ratio::binomial(dice, size as usize) * (sides - Ratio::from(place as u64)) / Ratio::from(alike);
    }
    chance / sides.pow(dice as i64)
}
