//! Chances as whole numbers of small parts, in as few words as their precision needs. Products are rounded down.

use num_bigint::{BigInt, BigUint};

use crate::exact::{Ratio, Weight};

pub trait Share: Clone + Default + Ord {
    fn of(parts: &Weight) -> Self;
    fn weight(self) -> Weight;
    fn add(&mut self, other: &Self);
    fn over(&self, divisor: u64) -> Self;
    fn times(&self, other: &Self, places: u64) -> Self;

    fn near(chance: &Ratio, places: u64) -> Self {
        Self::of((chance * Ratio::power_of_two(places)).floor().expect("chances are numbers").numerator())
    }
}

pub const WORD_PLACES: u64 = 126;
pub const DOUBLE_PLACES: u64 = WORD_PLACES + 128;

impl Share for u128 {
    fn of(parts: &Weight) -> u128 {
        parts.as_integer().and_then(|parts| u128::try_from(&*parts).ok()).expect("a chance is at most 1")
    }

    fn weight(self) -> Weight {
        BigInt::from(self).into()
    }

    fn add(&mut self, other: &u128) {
        *self += other;
    }

    fn over(&self, divisor: u64) -> u128 {
        self / u128::from(divisor)
    }

    fn times(&self, other: &u128, _: u64) -> u128 {
        let (low, high) = self.carrying_mul(*other, 0);
        high << (128 - WORD_PLACES) | low >> WORD_PLACES
    }
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Double {
    high: u128,
    low: u128,
}

impl Share for Double {
    fn of(parts: &Weight) -> Double {
        let parts = BigUint::of(parts);
        let word = |parts: BigUint| u128::try_from(parts).expect("a chance is at most 1");
        Double { high: word(&parts >> 128), low: word(parts & BigUint::from(u128::MAX)) }
    }

    fn weight(self) -> Weight {
        (BigUint::from(self.high) << 128_u8 | BigUint::from(self.low)).into()
    }

    fn add(&mut self, other: &Double) {
        let (low, carry) = self.low.overflowing_add(other.low);
        *self = Double { high: self.high + other.high + u128::from(carry), low };
    }

    fn over(&self, divisor: u64) -> Double {
        Double::of(&BigUint::of(&self.clone().weight()).over(divisor).into())
    }

    fn times(&self, other: &Double, _: u64) -> Double {
        let (_, carry) = self.low.carrying_mul(other.low, 0);
        let (second, left) = self.high.carrying_mul(other.low, carry);
        let (second, right) = self.low.carrying_mul(other.high, second);
        let (third, fourth) = self.high.carrying_mul_add(other.high, left, right);
        let joined = |high: u128, low: u128| high << (128 - WORD_PLACES) | low >> WORD_PLACES;
        Double { high: joined(fourth, third), low: joined(third, second) }
    }
}

impl Share for BigUint {
    fn of(parts: &Weight) -> BigUint {
        parts.as_integer().expect("chances are numbers").magnitude().clone()
    }

    fn weight(self) -> Weight {
        self.into()
    }

    fn add(&mut self, other: &BigUint) {
        *self += other;
    }

    fn over(&self, divisor: u64) -> BigUint {
        self / divisor
    }

    fn times(&self, other: &BigUint, places: u64) -> BigUint {
        (self * other) >> places
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_words_round_as_long_numbers_do() {
        let chances = [(1, 3), (1, 1), (0, 1), (999_999, 1_000_000), (1, i64::MAX)];
        let chances = chances.map(|(ways, all)| Ratio::whole(ways) / Ratio::whole(all));
        for (a, b) in chances.iter().flat_map(|a| chances.iter().map(move |b| (a, b))) {
            fn mixed<M: Share>(a: &Ratio, b: &Ratio) -> Weight {
                let mut sum = M::near(a, DOUBLE_PLACES).times(&M::near(b, DOUBLE_PLACES), DOUBLE_PLACES);
                sum.add(&M::near(b, DOUBLE_PLACES).over(7));
                sum.weight()
            }
            assert_eq!(mixed::<Double>(a, b), mixed::<BigUint>(a, b));
        }
    }
}
