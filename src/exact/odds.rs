//! Finite distributions: whole weights over one shared total, reduced only on the way out.

use std::hash::Hash;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};

use super::{Mass, Ratio, Weight};
use crate::support::context::Context;
use crate::support::error::Error;

/// A map that keeps its order of insertion, so that no result depends on a hash.
pub type Map<K, V> = IndexMap<K, V, FxBuildHasher>;

/// Distinct outcomes with nonzero weights, which add up to `total`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Odds<T> {
    pub rows: SmallVec<[(T, Weight); 1]>,
    pub total: Weight,
}

impl<T> Odds<T> {
    pub fn certain(outcome: T) -> Odds<T> {
        Odds { rows: smallvec![(outcome, Weight::ONE)], total: Weight::ONE }
    }

    /// From outcomes that are known to be distinct.
    pub fn distinct(rows: impl IntoIterator<Item = (T, Weight)>) -> Odds<T> {
        Odds::of_rows(Vec::from_iter(rows))
    }

    fn of_rows(mut rows: Vec<(T, Weight)>) -> Odds<T> {
        rows.retain(|row| !row.1.is_zero());
        let mut total = Weight::ZERO;
        for (_, weight) in &rows {
            total += weight;
        }
        Odds { rows: SmallVec::from_vec(rows), total }
    }

    /// Distinct outcomes in proportion to their masses.
    pub fn in_proportion(outcomes: impl IntoIterator<Item = T>, masses: &[Mass]) -> Odds<T> {
        Odds::distinct(outcomes.into_iter().zip(Mass::share_denominator(masses).0)).simplified()
    }

    /// Distinct outcomes in proportion to these chances.
    pub fn by_chances(outcomes: impl IntoIterator<Item = T>, chances: &[Ratio]) -> Odds<T> {
        Odds::distinct(outcomes.into_iter().zip(Ratio::share_denominator(chances.iter()).0))
    }

    /// The last outcome has the chance that the others leave.
    pub fn with_rest(outcomes: impl IntoIterator<Item = T>, mut chances: Vec<Ratio>) -> Odds<T> {
        chances.push(Ratio::ONE - chances.iter().cloned().sum::<Ratio>());
        Odds::by_chances(outcomes, &chances)
    }

    /// Just the outcomes that are wanted, and the chance of those.
    pub fn only_where(self, is_wanted: impl Fn(&T) -> bool) -> (Odds<T>, Ratio) {
        let kept = Odds::distinct(self.rows.into_iter().filter(|row| is_wanted(&row.0)));
        let chance = Ratio::new(&kept.total, &self.total);
        (kept, chance)
    }

    pub fn outcomes(&self) -> impl Iterator<Item = &T> + Clone {
        self.rows.iter().map(|row| &row.0)
    }

    /// Each outcome with its chance.
    pub fn chances(&self) -> impl Iterator<Item = (&T, Ratio)> {
        self.rows.iter().map(|(outcome, weight)| (outcome, Ratio::new(weight, &self.total)))
    }

    pub fn only(&self) -> Option<&T> {
        if let [(outcome, _)] = &self.rows[..] { Some(outcome) } else { None }
    }

    /// Renames the outcomes, which stay distinct.
    pub fn relabel<U>(self, mut rename: impl FnMut(T) -> U) -> Odds<U> {
        self.relabel_by(&mut rename)
    }

    fn relabel_by<U>(self, rename: &mut dyn FnMut(T) -> U) -> Odds<U> {
        let mut rows = SmallVec::with_capacity(self.rows.len());
        for (outcome, weight) in self.rows {
            rows.push((rename(outcome), weight));
        }
        Odds { rows, total: self.total }
    }

    /// Divides out what all the weights share, so that long computations do not pile up factors.
    pub fn simplified(mut self) -> Odds<T> {
        let common = self.rows.iter().fold(self.total.clone(), |common, row| common.gcd(&row.1));
        if !common.is_one() && !common.is_zero() {
            for row in &mut self.rows {
                row.1 = row.1.over(&common);
            }
            self.total = self.total.over(&common);
        }
        self
    }
}

impl<T: Ord> Odds<T> {
    pub fn sorted(mut self) -> Odds<T> {
        self.rows.sort_by(|a, b| a.0.cmp(&b.0));
        self
    }
}

impl<T: Hash + Eq> Odds<T> {
    /// From outcomes that may repeat.
    pub fn merged(rows: impl IntoIterator<Item = (T, Weight)>) -> Odds<T> {
        Odds::merged_from(&mut rows.into_iter())
    }

    fn merged_from(rows: &mut dyn Iterator<Item = (T, Weight)>) -> Odds<T> {
        let mut merged: Map<T, Weight> = Map::default();
        for (outcome, weight) in rows {
            *merged.entry(outcome).or_insert(Weight::ZERO) += &weight;
        }
        Odds::distinct(merged)
    }

    pub fn map<U: Hash + Eq>(self, rename: impl FnMut(T) -> U) -> Odds<U> {
        let renamed = self.relabel(rename);
        if renamed.rows.len() == 1 { renamed } else { Odds::merged(renamed.rows).simplified() }
    }

    /// Follows each outcome by a further random step.
    pub fn then<U: Hash + Eq, E: From<Error>>(
        mut self,
        context: &Context,
        step: &mut dyn FnMut(T) -> Result<Odds<U>, E>,
    ) -> Result<Odds<U>, E> {
        if self.rows.len() == 1 {
            return step(self.rows.remove(0).0);
        }
        let (mut mixture, lease) = (Mixture { rows: Map::default(), denominator: Weight::ONE }, context.lease());
        for (outcome, weight) in self.rows {
            mixture.add(&weight, step(outcome)?);
            lease.cover(mixture.rows.len(), &mixture.rows.last())?;
        }
        let mut rows = Vec::from_iter(mixture.rows);
        rows.retain(|row| !row.1.is_zero());
        Ok(Odds { rows: rows.into(), total: self.total * mixture.denominator }.simplified())
    }
}

/// A weighted sum of distributions, whose rows all stand over `bottom`.
struct Mixture<T> {
    rows: Map<T, Weight>,
    denominator: Weight,
}

impl<T: Hash + Eq> Mixture<T> {
    fn add(&mut self, weight: &Weight, odds: Odds<T>) {
        // After a split on a reply, the next step's total is often just this outcome's weight.
        let share = Ratio::new(weight, &odds.total);
        let scale = Ratio::new(share.denominator(), &self.denominator);
        if !scale.numerator().is_one() {
            for weight in self.rows.values_mut() {
                *weight = &*weight * scale.numerator();
            }
            self.denominator = &self.denominator * scale.numerator();
        }
        let weight = share.numerator() * scale.denominator();
        for (outcome, share) in odds.rows {
            self.rows.entry(outcome).or_insert(Weight::ZERO).add_product(&weight, &share);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_with_different_totals_mix() {
        let die = |sides: u64| Odds::distinct((1..=sides).map(|face| (face, Weight::ONE)));
        let mixed = die(3).then(&Context::new(), &mut |sides| Ok::<_, Error>(die(sides))).unwrap();
        assert_eq!(mixed, Odds::distinct([(1, 11u64.into()), (2, 5u64.into()), (3, 2u64.into())]));
        assert_eq!(die(6).map(|face| face % 2).total, Weight::Small(2));
    }
}
