//! The ways to each value of a total, side by side in one list of digits.

use num_bigint::BigUint;
use smallvec::SmallVec;

use crate::exact::Weight;
use crate::support::context::Footprint;

/// A word of a whole number, or else a whole weight, which may be a formula.
pub trait Digit: Clone {
    const ZERO: Self;
    const ONE: Self;
    /// Replaces `digits` with those of `ways`, the lowest first.
    fn spell(ways: &Weight, digits: &mut Vec<Self>);
    fn read(digits: &[Self]) -> Weight;
    /// Adds `row` times `factor` to `sum`, which is as long as `row`.
    fn add_product(sum: &mut [Self], row: &[Self], factor: &[Self]);
    /// About how much room a digit takes, in a product with this factor.
    fn bytes(factor: &[Self]) -> usize;
}

pub struct Row<D> {
    lowest: i64,
    digits: SmallVec<[D; 2]>,
}

/// Each value has `width` digits, which must be enough for its ways.
impl<D: Digit> Row<D> {
    pub fn empty() -> Row<D> {
        Row { lowest: 0, digits: SmallVec::new() }
    }

    /// One way to 0.
    pub fn one(width: usize) -> Row<D> {
        let mut digits = SmallVec::from_elem(D::ZERO, width);
        digits[0] = D::ONE;
        Row { lowest: 0, digits }
    }

    /// Adds the ways of `other` times `factor`, to values that are higher by `gain`. Returns the bytes that it grew by.
    pub fn add(&mut self, other: &Row<D>, gain: i64, factor: &[D], width: usize) -> usize {
        let (lowest, before) = (other.lowest + gain, self.digits.len());
        if before == 0 {
            self.lowest = lowest;
        } else if lowest < self.lowest {
            self.digits.insert_many(0, std::iter::repeat_n(D::ZERO, (self.lowest - lowest) as usize * width));
            self.lowest = lowest;
        }
        let start = (lowest - self.lowest) as usize * width;
        let end = start + other.digits.len();
        if end > self.digits.len() {
            self.digits.resize(end, D::ZERO);
        }
        D::add_product(&mut self.digits[start..end], &other.digits, factor);
        if self.digits.len() == before { 0 } else { (self.digits.len() - before) * D::bytes(factor) }
    }

    /// The values that can come up, and their ways.
    pub fn ways(&self, width: usize) -> impl Iterator<Item = (i64, Weight)> {
        (self.lowest..).zip(self.digits.chunks(width).map(D::read)).filter(|(_, ways)| !ways.is_zero())
    }
}

impl Digit for u64 {
    const ZERO: u64 = 0;
    const ONE: u64 = 1;

    fn spell(ways: &Weight, digits: &mut Vec<u64>) {
        digits.clear();
        match ways {
            Weight::Small(ways) => digits.push(ways.unsigned_abs()),
            _ => digits.extend(ways.as_integer().expect("words are for numbers").iter_u64_digits()),
        }
    }

    fn read(digits: &[u64]) -> Weight {
        match digits {
            [low, higher @ ..] if higher.iter().all(|&digit| digit == 0) => Weight::from(*low),
            _ => BigUint::new(digits.iter().flat_map(|&digit| [digit as u32, (digit >> 32) as u32]).collect()).into(),
        }
    }

    /// No value's ways carry into the next one's, so the whole row is multiplied as one long number.
    fn add_product(sum: &mut [u64], row: &[u64], factor: &[u64]) {
        for (shift, &factor) in factor.iter().enumerate() {
            let mut carry = 0;
            for (sum, &digit) in sum[shift..].iter_mut().zip(row) {
                let wide = u128::from(digit) * u128::from(factor) + u128::from(*sum) + carry;
                (*sum, carry) = (wide as u64, wide >> 64);
            }
        }
    }

    fn bytes(_: &[u64]) -> usize {
        size_of::<u64>()
    }
}

impl Digit for Weight {
    const ZERO: Weight = Weight::ZERO;
    const ONE: Weight = Weight::ONE;

    fn spell(ways: &Weight, digits: &mut Vec<Weight>) {
        digits.clear();
        digits.push(ways.clone());
    }

    fn read(digits: &[Weight]) -> Weight {
        digits[0].clone()
    }

    fn add_product(sum: &mut [Weight], row: &[Weight], factor: &[Weight]) {
        sum.iter_mut().zip(row).for_each(|(sum, ways)| sum.add_product(ways, &factor[0]));
    }

    fn bytes(factor: &[Weight]) -> usize {
        factor.footprint() as usize
    }
}
