//! Tuples are added and scaled part by part. There, the number 0 stands for a tuple of zeros.

use super::amount::{Amount, Quantity};
use super::arithmetic::add;
use super::question::Flow;
use super::value::{Case, Handful, Value};
use super::world::{Rolls, World};
use crate::dice::{Face, Hand, Mapping, Packing, Reading};
use crate::exact::Ratio;
use crate::support::error::{Error, Result};

impl Value {
    pub fn tuple(parts: Vec<Value>) -> Value {
        let face = |part: &Value| if let Value::Plain(face) = part { Some(face.clone()) } else { None };
        match parts.iter().map(face).collect() {
            Some(faces) => Value::Plain(Face::Tuple(faces)),
            None => Value::Tuple(parts.into()),
        }
    }

    /// How many parts it has, if it is a tuple.
    pub fn length(&self) -> Option<usize> {
        match self {
            Value::Plain(Face::Tuple(parts)) => Some(parts.len()),
            Value::Tuple(parts) => Some(parts.len()),
            _ => None,
        }
    }

    pub fn is_zero(&self) -> bool {
        self.as_number().is_some_and(Ratio::is_zero)
    }

    /// Whether it is a number or a tuple of numbers.
    pub fn can_be_added(&self) -> bool {
        match self {
            Value::Plain(Face::Tuple(parts)) => parts.iter().all(|part| matches!(part, Face::Number(_))),
            Value::Tuple(parts) => parts.iter().all(Value::is_numeric),
            _ => self.is_numeric(),
        }
    }

    /// Of a total that is to be a tuple of this length.
    pub fn part(&self, place: usize, length: usize) -> Result<Value> {
        match self {
            Value::Plain(Face::Tuple(parts)) if parts.len() == length => Ok(Value::Plain(parts[place].clone())),
            Value::Tuple(parts) if parts.len() == length => Ok(parts[place].clone()),
            _ if self.is_zero() => Ok(self.clone()),
            Value::Plain(Face::List(_)) => Err(Error::bad_input(format!(
                "a pattern takes a tuple apart, and {self} is a list"
            ))
            .with_help("name the list, and read its members by position, as in `let x = shuffle(1..3); x[1] < x[2]`")),
            _ => Err(Error::bad_input(match self.length() {
                Some(own) => format!("these tuples have different lengths: {self} has {own} parts, not {length}"),
                None => format!("a tuple of {length} parts is needed here, not {self}"),
            })),
        }
    }
}

/// The tuple of what `part` gives for each place.
pub fn by_parts<E>(length: usize, part: impl FnMut(usize) -> Result<Value, E>) -> Result<Value, E> {
    Ok(Value::tuple((0..length).map(part).collect::<Result<_, E>>()?))
}

impl World {
    /// The same value, but a tuple is made known, as it must be to be one of a handful.
    pub fn listed(&self, value: &Value) -> Flow<Value> {
        Ok(if let Value::Tuple(_) = value { Value::Plain(self.face(value)?) } else { value.clone() })
    }

    /// The length of a tuple that may be among these dice.
    pub fn length_among(&self, handful: &Handful) -> Option<usize> {
        let of_run = |source: usize| {
            let run = self.run(source).filter(|run| run.rolls != Rolls::Numbers)?;
            run.die.rolls.iter().flat_map(|roll| roll.outcomes()).find_map(|Case { value, world }| match value {
                Value::Handful(handful) => world.length_among(handful),
                _ => value.length(),
            })
        };
        let faces = if self.is_numeric(&handful.finite) { None } else { self.faces(&handful.finite) };
        let finite = faces.into_iter().flatten().find_map(|face| Value::Plain(face).length());
        finite.or_else(|| handful.sources().into_iter().find_map(of_run))
    }

    /// The total of a handful that may hold tuples of this length.
    pub(super) fn total_of_tuples(&self, handful: &Handful, length: usize) -> Flow<Value> {
        let mut total = self.sum_of_tuples(&handful.finite)?;
        for view in &handful.runs {
            let part = |place| Amount::of(view.source, Quantity::Part { test: view.test.clone(), place, length });
            total = add(&total, &Value::tuple((0..length).map(|place| part(place).into()).collect()))?;
        }
        for die in handful.open.iter().flatten() {
            total = add(&total, &die.clone().into())?;
        }
        for (face, count) in &handful.less {
            total = add(&total, &self.times(&Value::Plain(face.clone()), &(-&Ratio::from(*count)).into())?)?;
        }
        Ok(total)
    }

    /// Hidden tuples are packed into numbers, so that they are summed as any dice are.
    pub fn sum_of_tuples(&self, hand: &Hand) -> Flow<Value> {
        if !hand.pools().is_empty()
            && let Some(faces) = self.faces(hand)
            && let Some(packing) = Packing::new(&[(faces.clone(), self.most_dice(hand))])
            && let mapping = Mapping::of_faces(faces.iter().map(|it| (it.clone(), Face::Number(packing.pack(it)))))
            && let Some(packed) = hand.mapped(mapping)
        {
            return Ok(Value::Plain(packing.unpack(&self.observation(Reading::Sum, vec![packed])?.number())));
        }
        let mut total = Value::ZERO;
        for (face, count) in self.members(hand)?.iter() {
            total = add(&total, &self.times(&Value::Plain(face.clone()), &Ratio::from(*count).into())?)?;
        }
        Ok(total)
    }

    /// Of a number or a tuple, and a number.
    pub fn times(&self, value: &Value, factor: &Amount) -> Flow<Value> {
        match value.length() {
            Some(length) => by_parts(length, |place| self.times(&value.part(place, length)?, factor)),
            None => Ok(self.product(&value.amount()?, factor)?.into()),
        }
    }
}
