//! One die: whole outcomes with whole weights.

use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use num_bigint::BigUint;
use rustc_hash::FxBuildHasher;

use super::tree::Comparison;
use crate::dice::Totals;
use crate::exact::{Map, Odds, Ratio, Weight};
use crate::support::context::Context;
use crate::support::error::{Error, Result};

/// Feeding a die back into itself doubles the length of its fractions each time. Past this many bits they are rounded.
const LONGEST: u64 = 1 << 14;
/// To so many binary places.
const PLACES: u64 = 1 << 10;
/// With more pairs of outcomes than this, two dice are added as polynomials.
const MANY_PAIRS: usize = 2000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Die {
    hash: u64,
    /// Rising, and none with a weight of 0.
    pub rows: Vec<(i64, Weight)>,
    /// More than the sum of the weights, if AnyDice has lost some chance. The empty die's is 0.
    pub total: Weight,
    /// In units of the last place: how far the chance of any set of outcomes may be from the truth, through rounding.
    pub slack: Weight,
}

impl Hash for Die {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

/// One, in units of the last place.
pub fn whole() -> Weight {
    (BigUint::from(1u8) << PLACES).into()
}

/// The quotient of two positive weights, cut down.
pub fn quotient(numerator: &Weight, denominator: &Weight) -> Weight {
    numerator
        .as_integer()
        .zip(denominator.as_integer())
        .map_or(Weight::ZERO, |(numerator, denominator)| (&*numerator / &*denominator).into())
}

impl Die {
    /// From rows in any order, whose outcomes may repeat.
    pub fn new(mut rows: Vec<(i64, Weight)>, mut total: Weight, mut slack: Weight) -> Rc<Die> {
        rows.retain(|row| !row.1.is_zero());
        rows.sort_unstable_by_key(|row| row.0);
        rows.dedup_by(|next, kept| {
            if next.0 == kept.0 {
                kept.1 += &next.1;
            }
            next.0 == kept.0
        });
        if total.bits() > LONGEST {
            (total, slack) = Die::round(&mut rows, &total, slack);
        }
        let common = rows.iter().fold(total.clone(), |common, row| common.gcd(&row.1));
        if !common.is_one() && !common.is_zero() {
            for row in &mut rows {
                row.1 = row.1.over(&common);
            }
            total = total.over(&common);
        }
        Rc::new(Die { hash: FxBuildHasher.hash_one(&rows), rows, total, slack })
    }

    /// Rounds up, so that no outcome vanishes. Returns the new total and slack.
    fn round(rows: &mut [(i64, Weight)], total: &Weight, slack: Weight) -> (Weight, Weight) {
        let (whole, mut lost, mut sum) = (whole(), total.clone(), Weight::ZERO);
        for (_, weight) in rows.iter_mut() {
            lost = lost - &*weight;
            *weight = quotient(&(&*weight * &whole), total) + Weight::ONE;
            sum += weight;
        }
        (sum + quotient(&(lost * whole), total), slack + Weight::from(2 * rows.len() as u64 + 2))
    }

    pub fn of_faces(faces: impl IntoIterator<Item = i64>) -> Rc<Die> {
        let rows = Vec::from_iter(faces.into_iter().map(|face| (face, Weight::ONE)));
        let total = Weight::from(rows.len() as u64);
        Die::new(rows, total, Weight::ZERO)
    }

    /// Empty too, but it keeps its share of a mixture.
    pub fn lost() -> Rc<Die> {
        Die::new(Vec::new(), Weight::ONE, Weight::ZERO)
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The weight of its outcomes.
    pub fn kept(&self) -> Weight {
        self.rows.iter().fold(Weight::ZERO, |sum, row| sum + &row.1)
    }

    pub fn bytes(&self) -> u64 {
        let each =
            size_of::<(i64, Weight)>() as u64 + if self.total.bits() < 64 { 0 } else { self.total.bits() / 8 + 48 };
        size_of::<Die>() as u64 + self.rows.len() as u64 * each
    }

    /// Whether it is a plain `d6` or the like.
    pub fn is_standard(&self) -> bool {
        !self.is_empty() && self.rows.iter().zip(1..).all(|(row, face)| row.0 == face && row.1.is_one())
    }

    pub fn map(&self, mut rename: impl FnMut(i64) -> i64) -> Rc<Die> {
        let rows = self.rows.iter().map(|(outcome, weight)| (rename(*outcome), weight.clone()));
        Die::new(rows.collect(), self.total.clone(), self.slack.clone())
    }

    /// The outcome of each pair of rolls.
    pub fn pair(&self, other: &Die, join: &mut dyn FnMut(i64, i64) -> i64, context: &Context) -> Result<Rc<Die>> {
        let (mut rows, lease) = (Map::<i64, Weight>::default(), context.lease());
        for (left, left_weight) in &self.rows {
            for (right, right_weight) in &other.rows {
                rows.entry(join(*left, *right)).or_insert(Weight::ZERO).add_product(left_weight, right_weight);
            }
            lease.cover(rows.len(), &rows.last())?;
        }
        Ok(self.beside(other, rows.into_iter().collect()))
    }

    /// The same for a sum, if polynomials are the quicker way.
    pub fn long_sum(&self, other: &Die, context: &Context) -> Result<Option<Rc<Die>>> {
        let is_small = |die: &Die| die.rows.iter().all(|row| row.0.unsigned_abs() < 1 << 62);
        if self.rows.len() * other.rows.len() < MANY_PAIRS || !is_small(self) || !is_small(other) {
            return Ok(None);
        }
        let sums = Totals::whole(context).add(&self.odds(), &other.odds())?;
        Die::of_odds(sums, &[(self, 1), (other, 1)]).map(Some)
    }

    pub fn compare(&self, other: &Die, comparison: Comparison) -> Rc<Die> {
        let mut rows = vec![(0, Weight::ZERO), (1, Weight::ZERO)];
        self.rank(other, &mut |_, order, weight| rows[usize::from(comparison.holds(order))].1 += &weight);
        self.beside(other, rows)
    }

    /// The greater or the lesser of two rolls.
    pub fn extreme(&self, other: &Die, side: Ordering) -> Rc<Die> {
        let mut rows = Vec::new();
        self.rank(other, &mut |face, order, weight| rows.extend((order != side.reverse()).then_some((face, weight))));
        other.rank(self, &mut |face, order, weight| rows.extend((order == side).then_some((face, weight))));
        self.beside(other, rows)
    }

    /// For each of its faces, the weight of the pairs of rolls in which that is less than, equal to and above the other.
    fn rank(&self, other: &Die, take: &mut dyn FnMut(i64, Ordering, Weight)) {
        let (all, mut below, mut rivals) = (other.kept(), Weight::ZERO, other.rows.iter().peekable());
        for (face, weight) in &self.rows {
            while let Some(lower) = rivals.next_if(|rival| rival.0 < *face) {
                below += &lower.1;
            }
            let equal = rivals.peek().filter(|rival| rival.0 == *face).map_or(Weight::ZERO, |rival| rival.1.clone());
            take(*face, Ordering::Less, weight * (&all - &below - &equal));
            take(*face, Ordering::Equal, weight * equal);
            take(*face, Ordering::Greater, weight * &below);
        }
    }

    fn beside(&self, other: &Die, rows: Vec<(i64, Weight)>) -> Rc<Die> {
        Die::new(rows, &self.total * &other.total, &self.slack + &other.slack)
    }

    /// Its outcomes, given that there is one.
    pub fn odds(&self) -> Odds<Ratio> {
        Odds::distinct(self.rows.iter().map(|(outcome, weight)| (Ratio::whole(*outcome), weight.clone())))
    }

    /// From the odds of what follows from so many rolls of each die. It takes on their slack, and what they have lost.
    pub fn of_odds(odds: Odds<Ratio>, rolls: &[(&Die, u64)]) -> Result<Rc<Die>> {
        let (mut kept, mut slack) = (Ratio::ONE, Weight::ZERO);
        for &(die, count) in rolls {
            kept = kept * Ratio::new(&die.kept(), &die.total).pow(count as i64);
            slack.add_product(&die.slack, &count.into());
        }
        let mut rows = Vec::with_capacity(odds.rows.len());
        for (outcome, weight) in odds.rows {
            let too_large = || Error::bad_input("this total does not fit AnyDice's 64 bits");
            rows.push((outcome.as_i64().ok_or_else(too_large)?, weight * kept.numerator()));
        }
        Ok(Die::new(rows, odds.total * kept.denominator(), slack))
    }
}
