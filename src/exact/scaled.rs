//! Running sums whose denominators are kept as powers of a few known factors. Two of them are added by raising one
//! to the other's powers, so no gcd is taken until the end, and nothing is allocated once a sum has its length.

use num_bigint::{BigInt, Sign};
use num_integer::Integer;
use smallvec::SmallVec;

use super::gcd::from_words;
use super::{Mass, Ratio, Weight};

/// Dice and decks need few factors. With more, fractions mostly cancel, and lowest terms are the shorter.
const MOST_FACTORS: usize = 32;
/// Primes below this are split off. Whatever is left of a denominator is one factor.
const TRIAL_LIMIT: u64 = 256;

/// One exponent for each factor. Those that are missing at the end are 0.
pub type Powers = SmallVec<[u32; 4]>;

/// The factors that denominators are made of.
#[derive(Clone, Debug, Default)]
pub struct Factors(Vec<u64>);

#[derive(Clone, Debug, Default)]
pub struct Scaled {
    /// The size of the numerator, from its lowest word to its highest that is not 0.
    words: SmallVec<[u64; 2]>,
    negative: bool,
    powers: Powers,
}

impl Factors {
    /// Learns the factors of a denominator. `None` if that makes too many.
    pub fn powers_of(&mut self, mut denominator: u64) -> Option<Powers> {
        let mut powers = Powers::new();
        let mut trial = 2;
        while denominator > 1 {
            let factor = if trial < TRIAL_LIMIT && trial * trial <= denominator { trial } else { denominator };
            if !denominator.is_multiple_of(factor) {
                trial += 1;
                continue;
            }
            let place = self.0.iter().position(|&known| known == factor).unwrap_or_else(|| {
                self.0.push(factor);
                self.0.len() - 1
            });
            powers.resize(powers.len().max(place + 1), 0);
            powers[place] += 1;
            denominator /= factor;
        }
        (self.0.len() <= MOST_FACTORS).then_some(powers)
    }

    /// Adds `times` times `term` to `sum`.
    #[inline]
    pub fn add(&self, sum: &mut Scaled, term: &Scaled, times: i64) {
        if term.is_zero() || times == 0 {
        } else if sum.is_zero() {
            sum.set_product(term, times);
        } else if sum.powers.iter().eq(&term.powers) {
            sum.add_product(term, times);
        } else {
            self.add_unlike(sum, term, times);
        }
    }

    fn add_unlike(&self, sum: &mut Scaled, term: &Scaled, times: i64) {
        self.raise(sum, &term.powers);
        let mut raised = Some(times);
        for (place, (&factor, &power)) in self.0.iter().zip(&sum.powers).enumerate() {
            let gap = power - term.powers.get(place).unwrap_or(&0);
            raised = raised.and_then(|times| times.checked_mul((factor as i64).checked_pow(gap)?));
        }
        match raised {
            Some(times) => sum.add_product(term, times),
            None => {
                let mut term = term.clone();
                self.raise(&mut term, &sum.powers);
                sum.add_product(&term, times);
            }
        }
    }

    /// Writes the same number over at least these powers.
    fn raise(&self, number: &mut Scaled, powers: &[u32]) {
        if number.powers.len() < powers.len() {
            number.powers.resize(powers.len(), 0);
        }
        let mut batch = 1u64;
        for (place, (&factor, &wanted)) in self.0.iter().zip(powers).enumerate() {
            let mut gap = wanted.saturating_sub(number.powers[place]);
            number.powers[place] += gap;
            if gap > u64::BITS && factor == 2 {
                number.words.insert_many(0, std::iter::repeat_n(0, (gap / u64::BITS) as usize));
                gap %= u64::BITS;
            } else if gap > u64::BITS {
                let most = u64::MAX.ilog(factor);
                (0..gap / most).for_each(|_| number.multiply(factor.pow(most)));
                gap %= most;
            }
            for _ in 0..gap {
                batch = batch.checked_mul(factor).unwrap_or_else(|| {
                    number.multiply(batch);
                    factor
                });
            }
        }
        number.multiply(batch);
        number.trim();
    }

    /// Divides out the factors that the numerator shares with the denominator.
    pub fn cancel(&self, number: &mut Scaled) {
        for (place, &factor) in self.0.iter().enumerate().take(number.powers.len()) {
            while number.powers[place] > 0 {
                let batch = u64::MAX.ilog(factor).min(number.powers[place]);
                let rest = number.remainder(factor.pow(batch));
                let found = (1..=batch).take_while(|&times| rest.is_multiple_of(factor.pow(times))).count() as u32;
                number.divide(factor.pow(found));
                number.powers[place] -= found;
                if found < batch {
                    break;
                }
            }
        }
    }

    /// The same numbers over one denominator.
    pub fn masses(&self, mut numbers: Vec<Scaled>) -> Vec<Mass> {
        let mut most = Powers::from_elem(0, self.0.len());
        for number in numbers.iter().filter(|number| !number.is_zero()) {
            most.iter_mut().zip(&number.powers).for_each(|(most, &power)| *most = power.max(*most));
        }
        numbers.iter_mut().for_each(|number| self.raise(number, &most));
        let denominator = self.denominator(&most);
        numbers.iter().map(|number| Mass { numerator: number.numerator(), denominator: denominator.clone() }).collect()
    }

    pub fn reduced(&self, mut number: Scaled) -> Ratio {
        if number.is_zero() {
            return Ratio::ZERO;
        }
        self.cancel(&mut number);
        let (numerator, denominator) = (number.numerator(), self.denominator(&number.powers));
        // A large factor need not be prime, so a part of it may still cancel.
        let shares = |(&factor, &power): (&u64, &u32)| power > 0 && number.remainder(factor).gcd(&factor) > 1;
        if self.0.iter().zip(&number.powers).any(shares) {
            Ratio::new(&numerator, &denominator)
        } else {
            Ratio::coprime(numerator, denominator)
        }
    }

    fn denominator(&self, powers: &[u32]) -> Weight {
        let (mut odd, mut twos) = (BigInt::from(1), 0);
        for (&factor, &power) in self.0.iter().zip(powers) {
            if factor == 2 { twos = power } else { odd *= BigInt::from(factor).pow(power) }
        }
        (odd << twos).into()
    }
}

impl Scaled {
    pub fn one() -> Scaled {
        Scaled { words: [1].into_iter().collect(), ..Scaled::default() }
    }

    /// Makes it 0, and keeps its room.
    pub fn clear(&mut self) {
        self.words.clear();
    }

    pub fn is_zero(&self) -> bool {
        self.words.is_empty()
    }

    pub fn is_positive(&self) -> bool {
        !self.is_zero() && !self.negative
    }

    pub fn bytes(&self) -> u64 {
        (size_of::<Scaled>() + 8 * self.words.len()) as u64
    }

    /// Divides it by the denominator that has these powers.
    pub fn shrink(&mut self, by: &[u32]) {
        if self.powers.len() < by.len() {
            self.powers.resize(by.len(), 0);
        }
        self.powers.iter_mut().zip(by).for_each(|(power, more)| *power += more);
    }

    fn numerator(&self) -> Weight {
        BigInt::from_biguint(if self.negative { Sign::Minus } else { Sign::Plus }, from_words(&self.words)).into()
    }

    fn set_product(&mut self, term: &Scaled, times: i64) {
        self.negative = term.negative != (times < 0);
        self.powers.clear();
        term.powers.iter().for_each(|&power| self.powers.push(power));
        match term.words[..] {
            [only] => self.words.push(only),
            [low, high] => [low, high].into_iter().for_each(|word| self.words.push(word)),
            _ => self.words.extend_from_slice(&term.words),
        }
        self.multiply(times.unsigned_abs());
    }

    /// Of the numerators.
    fn add_product(&mut self, term: &Scaled, times: i64) {
        let (negative, times) = (term.negative != (times < 0), times.unsigned_abs());
        if self.words.len() < term.words.len() {
            self.words.resize(term.words.len(), 0);
        }
        if negative != self.negative {
            return self.subtract_product(&term.words, times);
        }
        let (low, high) = self.words.split_at_mut(term.words.len());
        let mut carry = 0;
        for (word, other) in low.iter_mut().zip(&term.words) {
            (*word, carry) = other.carrying_mul_add(times, *word, carry);
        }
        for word in high {
            let overflows;
            (*word, overflows) = word.overflowing_add(carry);
            carry = overflows.into();
        }
        if carry > 0 {
            self.words.push(carry);
        }
    }

    fn subtract_product(&mut self, term: &[u64], times: u64) {
        let mut borrow = 0;
        for (place, word) in self.words.iter_mut().enumerate() {
            let (low, high) = term.get(place).unwrap_or(&0).carrying_mul(times, borrow);
            let overflows;
            (*word, overflows) = word.overflowing_sub(low);
            borrow = high + u64::from(overflows);
        }
        if borrow > 0 {
            // The words are now the two's complement of the size.
            self.words.push(borrow.wrapping_neg());
            let mut carry = true;
            for word in &mut self.words {
                (*word, carry) = (!*word).overflowing_add(carry.into());
            }
            self.negative = !self.negative;
        }
        self.trim();
    }

    fn multiply(&mut self, factor: u64) {
        if factor == 1 {
            return;
        }
        let mut carry = 0;
        for word in &mut self.words {
            (*word, carry) = word.carrying_mul(factor, carry);
        }
        if carry > 0 {
            self.words.push(carry);
        }
    }

    fn remainder(&self, divisor: u64) -> u64 {
        let step = |rest: u64, &word: &u64| ((u128::from(rest) << 64 | u128::from(word)) % u128::from(divisor)) as u64;
        self.words.iter().rev().fold(0, step)
    }

    /// By one of its divisors.
    fn divide(&mut self, divisor: u64) {
        let mut rest = 0;
        for word in self.words.iter_mut().rev().filter(|_| divisor > 1) {
            let (quotient, remainder) = (rest << 64 | u128::from(*word)).div_rem(&u128::from(divisor));
            (*word, rest) = (quotient as u64, remainder);
        }
        self.trim();
    }

    fn trim(&mut self) {
        while self.words.last() == Some(&0) {
            self.words.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use rand_xoshiro::Xoshiro256PlusPlus;
    use rand_xoshiro::rand_core::{RngCore, SeedableRng};

    use super::*;

    #[test]
    fn sums_are_those_of_fractions() {
        const DENOMINATORS: [u64; 8] = [1, 2, 6, 365, 1296, 1 << 62, 257 * 263, 257 * 269 * 1_000_003];
        const TIMES: [i64; 8] = [1, -1, 2, 257, -36, i64::MAX, i64::MIN, 0];
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut below = |bound: usize| rng.next_u64() as usize % bound;
        for _ in 0..100 {
            let mut factors = Factors::default();
            let mut numbers = vec![(Scaled::one(), Ratio::ONE), (Scaled::default(), Ratio::ZERO)];
            for _ in 0..30 {
                let (mut sum, exact) = numbers[below(numbers.len())].clone();
                let (term, other) = numbers[below(numbers.len())].clone();
                let (times, denominator) = (TIMES[below(8)], DENOMINATORS[below(8)]);
                factors.add(&mut sum, &term, times);
                sum.shrink(&factors.powers_of(denominator).unwrap());
                let exact = (exact + other * Ratio::whole(times)) / Ratio::from(denominator);
                assert_eq!(factors.reduced(sum.clone()), exact);
                numbers.push((sum, exact));
            }
            let (scaled, exact): (Vec<Scaled>, Vec<Ratio>) = numbers.into_iter().unzip();
            assert_eq!(Vec::from_iter(factors.masses(scaled).iter().map(Mass::reduced)), exact);
        }
    }
}
