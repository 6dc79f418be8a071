//! AnyDice's own functions.

use std::cmp::Ordering;

use super::call::Argument;
use super::machine::Machine;
use super::mixture::Mixture;
use super::pool::{Pool, Slice};
use super::remark::Remark;
use super::tree::Kind::{self, Dice, Number, Sequence};
use super::value::Value;
use crate::support::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BuiltIn {
    Absolute,
    /// The greater or lesser of two numbers.
    Extreme(Ordering),
    Reverse,
    Sort,
    Contains,
    Count,
    Maximum,
    Explode,
    /// The sum of the highest, middle or lowest dice of so many pools.
    Keep(Ordering, usize),
}

use BuiltIn::*;

const SHAPES: [(&str, BuiltIn); 16] = [
    ("absolute ?", Absolute),
    ("highest of ? and ?", Extreme(Ordering::Greater)),
    ("lowest of ? and ?", Extreme(Ordering::Less)),
    ("reverse ?", Reverse),
    ("sort ?", Sort),
    ("? contains ?", Contains),
    ("count ? in ?", Count),
    ("maximum of ?", Maximum),
    ("explode ?", Explode),
    ("highest ? of ?", Keep(Ordering::Greater, 1)),
    ("highest ? of ? and ?", Keep(Ordering::Greater, 2)),
    ("highest ? of ? and ? and ?", Keep(Ordering::Greater, 3)),
    ("lowest ? of ?", Keep(Ordering::Less, 1)),
    ("lowest ? of ? and ?", Keep(Ordering::Less, 2)),
    ("lowest ? of ? and ? and ?", Keep(Ordering::Less, 3)),
    ("middle ? of ?", Keep(Ordering::Equal, 1)),
];

impl BuiltIn {
    pub fn shapes<'a>() -> impl Iterator<Item = &'a str> {
        SHAPES.into_iter().map(|(shape, _)| shape)
    }

    pub fn of_shape(shape: &str) -> Option<BuiltIn> {
        SHAPES.into_iter().find(|row| row.0 == shape).map(|(_, built_in)| built_in)
    }

    pub fn kinds(self) -> &'static [Kind] {
        match self {
            Absolute => &[Number],
            Extreme(_) => &[Number, Number],
            Reverse | Sort => &[Sequence],
            Contains => &[Sequence, Number],
            Count => &[Sequence, Sequence],
            Maximum | Explode => &[Dice],
            Keep(_, pools) => &[Number, Dice, Dice, Dice][..=pools],
        }
    }
}

fn matches(face: i64, wanted: &[i64]) -> i64 {
    wanted.iter().filter(|&&it| it == face).count() as i64
}

impl Machine<'_> {
    /// One run, with values of the kinds that it takes.
    pub fn built_in(&mut self, built_in: BuiltIn, values: &[Value]) -> Result<Value> {
        let number = |place: usize| values[place].number().unwrap_or(0);
        let members = |place: usize| values[place].members().unwrap_or_default();
        Ok(match built_in {
            Absolute => Value::Number(number(0).wrapping_abs()),
            Extreme(side) => Value::Number(number(usize::from(number(1).cmp(&number(0)) == side))),
            Reverse => Value::Sequence(members(0).iter().rev().copied().collect()),
            Sort => {
                let mut sorted = members(0).to_vec();
                sorted.sort_unstable();
                if !self.lowest_first {
                    sorted.reverse();
                }
                Value::Sequence(sorted.into())
            }
            Contains => members(0).contains(&number(1)).into(),
            Count => Value::Number(members(1).iter().map(|&member| matches(member, members(0))).sum()),
            Maximum => Value::Number(self.sum(&values[0])?.rows.last().map_or(0, |row| row.0)),
            Explode => self.explode(&values[0])?,
            Keep(end, _) => {
                let pools =
                    values.iter().filter_map(|value| if let Value::Dice(pool) = value { Some(pool) } else { None });
                let pools = Vec::from_iter(pools);
                let size = pools.iter().fold(0, |size: u64, pool| size.saturating_add(pool.count));
                let take = size.min(number(0).max(0) as u64);
                let skip = match end {
                    Ordering::Less => 0,
                    Ordering::Greater => size - take,
                    Ordering::Equal => (size - take).div_ceil(2),
                };
                self.slices(&pools, &[Slice { skip, take, times: 1 }])?
            }
        })
    }

    /// The whole call at once, where that is quicker than a run for each roll.
    pub fn shortcut(&mut self, built_in: BuiltIn, arguments: &[Argument]) -> Result<Option<Value>> {
        let mut count = |wanted: &Value, pool: &Pool| {
            let die = pool.die.map(|face| matches(face, wanted.members().unwrap_or_default()));
            self.sum(&Value::Dice(Pool { count: pool.count, die }))
        };
        Ok(Some(Value::from(match (built_in, arguments) {
            (Extreme(side), [Argument::Totals(left), Argument::Totals(right)]) => left.extreme(right, side),
            (Count, [Argument::Fixed(wanted), Argument::Rolls(pool)]) => count(wanted, pool)?,
            (Count, [Argument::Rolls(pool), Argument::Fixed(wanted)]) => count(wanted, pool)?,
            (Contains, [Argument::Rolls(pool), Argument::Fixed(wanted)]) => count(wanted, pool)?.map(i64::signum),
            (Reverse | Sort, [Argument::Rolls(pool)]) => self.sum(&Value::Dice(pool.clone()))?,
            _ => return Ok(None),
        })))
    }

    fn explode(&mut self, dice: &Value) -> Result<Value> {
        let die = self.sum(dice)?;
        let Some(((top, top_weight), others)) = die.rows.split_last() else { return Ok(die.into()) };
        self.remark(Remark::ExplodeDepth(self.explode_depth));
        let mut exploded = die.clone();
        for _ in 0..self.explode_depth {
            let mut mixture = Mixture::new(self.context);
            for (face, weight) in others {
                mixture.add_number(*face, weight);
            }
            mixture.add(exploded.map(|more| more.wrapping_add(*top)), top_weight);
            exploded = mixture.finish(&die.slack, self.context)?;
        }
        Ok(exploded.into())
    }
}
