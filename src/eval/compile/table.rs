//! Words with their weights: a roll's finished table, and the stack on which code builds its own.

use std::cell::OnceCell;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::lanes::Column;
use super::word::Word;
use crate::exact::{Ratio, Weight};

/// Among so few different words, looking at each is quicker than a hash.
const FEW_WORDS: usize = 8;

pub struct Table {
    /// Row by row.
    pub words: Vec<Word>,
    pub weights: Vec<Weight>,
    pub total: Weight,
    pub lanes: OnceCell<Option<Lanes>>,
}

/// A table laid out for working on all its rows at once.
pub struct Lanes {
    pub columns: Vec<Column>,
    /// The weight of the rows before each, and of them all.
    pub before: Vec<Weight>,
    /// The weights again, if their total is small.
    pub small: Option<Vec<i64>>,
}

impl Table {
    pub fn new(words: Vec<Word>, mut weights: Vec<Weight>, mut total: Weight) -> Table {
        let common = weights.iter().fold(total.clone(), |common, weight| common.gcd(weight));
        if !common.is_one() {
            for weight in weights.iter_mut().chain([&mut total]) {
                *weight = weight.over(&common);
            }
        }
        Table { words, weights, total, lanes: OnceCell::new() }
    }

    pub fn bytes(&self) -> u64 {
        200 + self.weights.len() as u64 * (64 + self.total.bits() / 4) + 12 * self.words.len() as u64
    }

    pub fn lanes(&self) -> Option<&Lanes> {
        let lanes = || {
            let width = self.words.len() / self.weights.len();
            let columns = (0..width).map(|first| Column::of(self.words.iter().skip(first).step_by(width).copied()));
            let mut before = vec![Weight::ZERO];
            for weight in &self.weights {
                before.push(&before[before.len() - 1] + weight);
            }
            let small = self.total.as_i64().and_then(|_| self.weights.iter().map(Weight::as_i64).collect());
            Some(Lanes { columns: columns.collect::<Option<_>>()?, before, small })
        };
        self.lanes.get_or_init(lanes).as_ref()
    }
}

/// The rows of the parts that are being worked out, the innermost last.
#[derive(Default)]
pub struct Rows(pub Vec<(Word, Weight)>);

impl Rows {
    /// Adds up the weights of equal words, from this row on.
    pub fn merge(&mut self, start: usize) {
        let (rows, mut end) = (&mut self.0[start..], 0);
        let mut places: FxHashMap<Word, usize> = FxHashMap::default();
        for next in 0..rows.len() {
            let word = rows[next].0;
            if end == FEW_WORDS && places.is_empty() {
                places = FxHashMap::with_capacity_and_hasher(rows.len() - next + end, FxBuildHasher);
                places.extend(rows[..end].iter().map(|row| row.0).zip(0..));
            }
            let place = if end < FEW_WORDS {
                rows[..end].iter().position(|row| row.0 == word).unwrap_or(end)
            } else {
                *places.entry(word).or_insert(end)
            };
            if place == end {
                rows.swap(end, next);
                end += 1;
            } else {
                let weight = std::mem::replace(&mut rows[next].1, Weight::ZERO);
                rows[place].1 += &weight;
            }
        }
        self.0.truncate(start + end);
    }
}

/// A weighted sum of parts, whose rows lie on the stack from `start` on and stand over `bottom`.
pub struct Mixture {
    start: usize,
    pub denominator: Weight,
    /// Its rows are merged again when they reach this place.
    limit: usize,
}

impl Mixture {
    pub fn new(rows: &Rows) -> Mixture {
        Mixture { start: rows.0.len(), denominator: Weight::ONE, limit: rows.0.len() + 32 * FEW_WORDS }
    }

    /// Takes in the rows from `first` on, which add up to `total`.
    #[inline]
    pub fn add(&mut self, rows: &mut Rows, first: usize, total: Weight, weight: &Weight) {
        let scale = |rows: &mut [(Word, Weight)], by: &Weight| {
            if !by.is_one() {
                for row in rows.iter_mut() {
                    row.1 = &row.1 * by;
                }
            }
        };
        if first == self.start || total == self.denominator {
            self.denominator = total;
            scale(&mut rows.0[first..], weight);
        } else {
            let ratio = Ratio::new(&total, &self.denominator);
            self.denominator = &self.denominator * ratio.numerator();
            scale(&mut rows.0[self.start..first], ratio.numerator());
            scale(&mut rows.0[first..], &(weight * ratio.denominator()));
        }
        if rows.0.len() >= self.limit {
            rows.merge(self.start);
            self.limit = self.limit.max(self.start + 3 * (rows.0.len() - self.start));
        }
    }
}
