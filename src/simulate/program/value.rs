//! What an expression comes to in one trial.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::number::Number;
use crate::eval::interpret::Held;
use crate::solve::solution::Outcome;
use crate::support::error::{Error, Result};
use crate::syntax::tree::{Comparison, End, Operator};

/// A single value. Numbers sort first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Face<'a> {
    Number(Number),
    Truth(bool),
    // A thin reference, to keep faces at two words.
    Label(&'a String),
    Tuple(Arc<Vec<Face<'a>>>),
    List(Arc<Vec<Face<'a>>>),
    Table(Arc<Vec<[Face<'a>; 2]>>),
}

impl<'a> Face<'a> {
    pub const ZERO: Face<'static> = Face::Number(Number::ZERO);

    /// With yes and no as 1 and 0.
    #[inline]
    pub fn plain(self) -> Face<'a> {
        match self {
            Face::Truth(truth) => Face::Number(Number::Whole(truth.into())),
            face => face,
        }
    }

    #[inline]
    pub fn number(&self) -> Result<Number> {
        match self {
            Face::Number(number) => Ok(number.clone()),
            Face::Truth(truth) => Ok(Number::Whole((*truth).into())),
            _ => Err(self.is_not("a number")),
        }
    }

    pub fn length(&self) -> Option<usize> {
        if let Face::Tuple(parts) = self { Some(parts.len()) } else { None }
    }

    /// Of a tuple of this length. The number 0 stands for a tuple of zeros.
    pub fn part(&self, place: usize, length: usize) -> Result<Face<'a>> {
        match self {
            Face::Tuple(parts) if parts.len() == length => Ok(parts[place].clone()),
            Face::Number(Number::Whole(0)) => Ok(Face::ZERO),
            _ => Err(self.is_not(&format!("a tuple of {length} parts"))),
        }
    }

    #[inline]
    pub fn apply(&self, operator: Operator, other: &Face<'a>) -> Result<Face<'a>> {
        match (self, other) {
            (Face::Number(a), Face::Number(b)) => a.apply(operator, b).map(Face::Number),
            _ => self.apply_by_parts(operator, other),
        }
    }

    #[inline(never)]
    fn apply_by_parts(&self, operator: Operator, other: &Face<'a>) -> Result<Face<'a>> {
        let tuple = |length: usize, part: &dyn Fn(usize) -> Result<Face<'a>>| {
            Ok(Face::Tuple(Arc::new((0..length).map(part).collect::<Result<_>>()?)))
        };
        match (operator, self.length(), other.length()) {
            (Operator::Add | Operator::Subtract, Some(length), _)
            | (Operator::Add | Operator::Subtract, _, Some(length)) => {
                tuple(length, &|place| self.part(place, length)?.apply(operator, &other.part(place, length)?))
            }
            (Operator::Multiply | Operator::Divide, Some(length), None) => {
                tuple(length, &|place| self.part(place, length)?.apply(operator, other))
            }
            (Operator::Multiply, None, Some(_)) => other.apply(operator, self),
            _ => self.number()?.apply(operator, &other.number()?).map(Face::Number),
        }
    }

    /// By the first parts that differ.
    pub fn rank(&self, other: &Face<'a>) -> Result<Ordering> {
        match (self, other) {
            (Face::Tuple(a), Face::Tuple(b)) | (Face::List(a), Face::List(b)) if a.len() == b.len() => {
                a.iter().zip(b.iter()).find(|(a, b)| !a.equals(b)).map_or(Ok(Ordering::Equal), |(a, b)| a.rank(b))
            }
            _ => Ok(self.number()?.cmp(&other.number()?)),
        }
    }

    pub fn equals(&self, other: &Face<'a>) -> bool {
        if let (Face::List(a), Face::List(b)) = (self, other) {
            return a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.equals(b));
        }
        let Some(length) = self.length().or(other.length()) else {
            return self.clone().plain() == other.clone().plain();
        };
        (0..length).all(
            |place| matches!((self.part(place, length), other.part(place, length)), (Ok(a), Ok(b)) if a.equals(&b)),
        )
    }

    /// Of a number, or a tuple of numbers.
    pub fn of(outcome: &Outcome) -> Face<'a> {
        match outcome {
            Outcome::Number(number) => Face::Number(number.into()),
            Outcome::Tuple(parts) => Face::Tuple(Arc::new(parts.iter().map(Face::of).collect())),
            _ => unreachable!("a statistic is made of numbers"),
        }
    }

    #[cold]
    pub fn is_not(&self, wanted: &str) -> Error {
        Error::bad_input(match self {
            Face::Label(label) => format!("the label \"{label}\" is not {wanted}"),
            Face::Number(number) => format!("{number} is not {wanted}"),
            _ => format!("{} is not {wanted}", self.outcome()),
        })
    }

    pub fn outcome(&self) -> Outcome {
        match self {
            Face::Number(number) => Outcome::Number(number.fraction()),
            Face::Truth(truth) => Outcome::Truth(*truth),
            Face::Label(label) => Outcome::Label((*label).clone()),
            Face::Tuple(parts) | Face::List(parts) => Outcome::Tuple(parts.iter().map(Face::outcome).collect()),
            Face::Table(pairs) => Outcome::Tuple(
                pairs.iter().map(|pair| Outcome::Tuple(pair.iter().map(Face::outcome).collect())).collect(),
            ),
        }
    }

    fn held(&self) -> Held<Outcome> {
        match self {
            Face::List(members) => Held::List(members.iter().map(Face::held).collect()),
            Face::Table(pairs) => Held::Table(pairs.iter().map(|pair| pair.each_ref().map(Face::held)).collect()),
            _ => Held::One(self.outcome()),
        }
    }

    /// This face must be [plain](Face::plain).
    #[inline]
    pub fn is(&self, comparison: Comparison, other: &Value<'a>) -> Result<bool> {
        let order = || match (self, other) {
            (Face::Number(left), Value::One(Face::Number(right))) => Ok(left.cmp(right)),
            _ => self.rank(&other.total()?),
        };
        let equal = || match other {
            Value::One(Face::Number(right)) if let Face::Number(left) = self => Ok(left == right),
            _ => match (self, other.total()?) {
                (Face::List(_), other @ Face::List(_)) | (Face::Table(_), other @ Face::Table(_)) => {
                    Ok(self.equals(&other))
                }
                (Face::List(_) | Face::Table(_), other) => Err(other.is_not("a list")),
                (_, Face::List(_) | Face::Table(_)) => Err(self.is_not("a list")),
                (_, other) => Ok(self.equals(&other)),
            },
        };
        Ok(match comparison {
            Comparison::Equal => equal()?,
            Comparison::NotEqual => !equal()?,
            Comparison::Less => order()?.is_lt(),
            Comparison::AtMost => order()?.is_le(),
            Comparison::Greater => order()?.is_gt(),
            Comparison::AtLeast => order()?.is_ge(),
            Comparison::In => other.handful().holds(self),
            Comparison::NotIn => !other.handful().holds(self),
        })
    }
}

pub type Sets<'a> = SmallVec<[(Face<'a>, u64); 6]>;

/// The different faces in rising order, each with how many dice show it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Handful<'a>(Sets<'a>);

impl<'a> Handful<'a> {
    /// The faces must be [plain](Face::plain).
    pub fn new(mut sets: Sets<'a>) -> Handful<'a> {
        sets.retain(|(_, copies)| *copies > 0);
        sets.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        sets.dedup_by(|later, earlier| {
            let same = later.0 == earlier.0;
            earlier.1 = earlier.1.saturating_add(if same { later.1 } else { 0 });
            same
        });
        Handful(sets)
    }

    pub fn sets(&self) -> &[(Face<'a>, u64)] {
        &self.0
    }

    pub fn size(&self) -> u64 {
        self.0.iter().fold(0, |size, set| size.saturating_add(set.1))
    }

    pub fn copies(&self, face: &Face<'a>) -> u64 {
        self.0.binary_search_by(|set| set.0.cmp(face)).map_or(0, |place| self.0[place].1)
    }

    fn holds(&self, face: &Face<'a>) -> bool {
        if face.length().is_some() { self.0.iter().any(|set| set.0.equals(face)) } else { self.copies(face) > 0 }
    }

    pub fn add(&mut self, face: Face<'a>) {
        match self.0.binary_search_by(|set| set.0.cmp(&face)) {
            Ok(place) => self.0[place].1 += 1,
            Err(place) => self.0.insert(place, (face, 1)),
        }
    }

    pub fn without(&self, other: &Handful<'a>) -> Handful<'a> {
        let left = |(face, copies): &(Face<'a>, u64)| (face.clone(), copies.saturating_sub(other.copies(face)));
        Handful::new(self.sets().iter().map(left).collect())
    }

    /// Every die, one by one.
    pub fn dice(&self) -> impl DoubleEndedIterator<Item = &Face<'a>> {
        self.0
            .iter()
            .flat_map(|(face, copies)| std::iter::repeat_n(face, usize::try_from(*copies).unwrap_or(usize::MAX)))
    }

    /// Fails unless the faces have an order.
    pub fn ranked(&self) -> Result<&Self> {
        let last = self.0.iter().rfind(|set| set.0.length().is_none());
        last.map(|(face, _)| face.number()).transpose().map(|_| self)
    }

    /// The `count` dice at one end.
    pub fn end(&self, end: End, mut count: u64) -> Result<Handful<'a>> {
        let mut sets = self.ranked()?.0.clone();
        let mut take = |set: &mut (Face<'a>, u64)| {
            set.1 = set.1.min(count);
            count -= set.1;
        };
        match end {
            End::Highest => sets.iter_mut().rev().for_each(&mut take),
            End::Lowest => sets.iter_mut().for_each(&mut take),
        }
        Ok(Handful::new(sets))
    }

    fn total(&self) -> Result<Face<'a>> {
        if let [(face, 1)] = self.sets() {
            return Ok(face.clone());
        }
        let mut total = Face::ZERO;
        for (face, copies) in self.sets() {
            total = total.apply(Operator::Add, &face.apply(Operator::Multiply, &Face::Number((*copies).into()))?)?;
        }
        Ok(total)
    }
}

/// The rolls of an `until`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rolls<'a> {
    pub totals: Vec<Face<'a>>,
    /// The latest roll and the one before it, with their dice still apart.
    pub latest: [Option<Value<'a>>; 2],
    handful: Handful<'a>,
}

impl<'a> Rolls<'a> {
    pub fn push(&mut self, roll: Value<'a>) -> Result<()> {
        let total = roll.total()?.plain();
        self.handful.add(total.clone());
        self.totals.push(total);
        self.latest[1] = self.latest[0].replace(roll);
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value<'a> {
    One(Face<'a>),
    Handful(Arc<Handful<'a>>),
    Rolls(Arc<Rolls<'a>>),
}

impl<'a> Value<'a> {
    #[inline]
    pub fn total(&self) -> Result<Face<'a>> {
        match self {
            Value::One(face) => Ok(face.clone()),
            Value::Handful(handful) => handful.total(),
            Value::Rolls(rolls) => rolls.handful.total(),
        }
    }

    pub fn handful(&self) -> Cow<'_, Handful<'a>> {
        match self {
            Value::One(face) => Cow::Owned(Handful(smallvec![(face.clone().plain(), 1)])),
            Value::Handful(handful) => Cow::Borrowed(handful),
            Value::Rolls(rolls) => Cow::Borrowed(&rolls.handful),
        }
    }

    pub fn rolls(&self) -> Result<&Rolls<'a>> {
        match self {
            Value::Rolls(rolls) => Ok(rolls),
            _ => Err(Error::bad_input("these are not the rolls of an `until`, so they have no order")),
        }
    }

    /// How many different faces it holds: the cost of reading it.
    #[inline]
    pub fn breadth(&self) -> u64 {
        match self {
            Value::One(_) => 0,
            _ => self.handful().0.len() as u64,
        }
    }

    /// As the exact side takes it.
    pub fn held(&self) -> Held<Outcome> {
        match self {
            Value::One(face) => face.held(),
            Value::Handful(handful) => Held::Handful(handful.dice().map(Face::outcome).collect()),
            Value::Rolls(rolls) => {
                let earlier = rolls.totals[..rolls.totals.len().saturating_sub(2)].iter();
                let latest = rolls.latest.iter().rev().flatten().map(Value::held);
                Held::Rolls(earlier.map(|total| Held::One(total.outcome())).chain(latest).collect())
            }
        }
    }
}

impl From<Number> for Value<'_> {
    fn from(number: Number) -> Self {
        Value::One(Face::Number(number))
    }
}

impl From<u64> for Value<'_> {
    fn from(count: u64) -> Self {
        Number::from(count).into()
    }
}

impl From<bool> for Value<'_> {
    fn from(truth: bool) -> Self {
        Value::One(Face::Truth(truth))
    }
}

impl<'a> From<Handful<'a>> for Value<'a> {
    fn from(handful: Handful<'a>) -> Self {
        match handful.sets() {
            [(face, 1)] => Value::One(face.clone()),
            _ => Value::Handful(Arc::new(handful)),
        }
    }
}
