//! Powers with symbols for exponents. Each is kept as a product of primes to single symbols, so equal powers cancel.

use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};

use super::alphabet::{Alphabet, Meaning};
use super::factor::all_factors;
use super::products::Natural;
use crate::exact::{Letter, Map, Ratio, Weight};

/// A number in an exponent is taken out of it up to this size.
const MOST_TIMES: i64 = 64;
/// Primes up to this are taken out of a base.
const MOST_PRIME: u32 = 1000;

impl Alphabet {
    pub fn power(&mut self, base: &Ratio, exponent: &Ratio) -> Ratio {
        if base.is_zero() && !exponent.is_zero() {
            return self.atom(Meaning::Power(Ratio::ZERO, exponent.clone()));
        } else if base.is_zero() {
            return Ratio::ONE;
        }
        let mut power = Ratio::ONE;
        for (prime, own) in self.primes(base) {
            for (part, times) in parts(&(exponent * Ratio::whole(own))) {
                let times = if prime == Ratio::whole(-1) { times.rem_euclid(2) } else { times };
                let own =
                    if part == Ratio::ONE { prime.clone() } else { self.atom(Meaning::Power(prime.clone(), part)) };
                power = power * own.pow(times);
            }
        }
        power
    }

    /// With how often each divides it. Chances are turned to be positive near 0, as `1 - p` is.
    fn primes(&self, base: &Ratio) -> Map<Ratio, i64> {
        let (mut primes, mut turns) = (Vec::new(), 0);
        for (part, side) in [(base.numerator(), 1), (base.denominator(), -1)] {
            let (number, factors) = all_factors(part);
            turns += i64::from(number.is_negative());
            let mut rest = number.abs();
            for prime in (2..MOST_PRIME).map(BigInt::from) {
                while (&rest % &prime).is_zero() {
                    rest /= &prime;
                    primes.push((Weight::from(prime.clone()).into(), side));
                }
            }
            if !rest.is_one() {
                primes.push((Weight::from(rest).into(), side));
            }
            for (factor, times) in factors {
                let is_chance = factor.last_letter().is_some_and(|letter| self.is_continuous(letter));
                let turn = is_chance && factor.terms()[0].0.is_negative();
                turns += i64::from(turn) * i64::from(times);
                primes.push((if turn { -&factor } else { factor }.into(), side * i64::from(times)));
            }
        }
        let mut all = Map::from_iter([(Ratio::whole(-1), turns % 2)]);
        for (prime, times) in primes {
            *all.entry(prime).or_default() += times;
        }
        all
    }

    /// The letters in it that are powers, with their bases and exponents.
    pub fn powers_in(&self, ratio: &Ratio) -> Vec<(Letter, Ratio, Ratio)> {
        let power = |letter: Letter| match &self.meanings[letter] {
            Meaning::Power(base, exponent) => Some((letter, base.clone(), exponent.clone())),
            _ => None,
        };
        ratio.letters().into_iter().filter_map(power).collect()
    }

    /// With every square of a power of -1 taken for 1.
    pub fn without_squared_signs(&self, ratio: &Ratio) -> Ratio {
        let mut ratio = ratio.clone();
        for (sign, ..) in self.powers_in(&ratio).into_iter().filter(|power| power.1 == Ratio::whole(-1)) {
            let turns = usize::from(ratio.denominator().in_powers_of(sign)[0].is_zero());
            let [numerator, denominator] = [ratio.numerator(), ratio.denominator()].map(|part| {
                let terms = part.in_powers_of(sign).into_iter().zip(turns as u64..);
                terms.fold(Weight::ZERO, |sum, (term, power)| sum + term * Weight::letter(sign).pow(power % 2))
            });
            ratio = if denominator.is_zero() { ratio } else { Ratio::new(&numerator, &denominator) };
        }
        ratio
    }

    /// `p^n/p` has no value at p = 0, where `p^(n - 1)` has one. Lowers exponents so, where they stay `natural`, and returns
    /// the new ones too.
    pub fn with_lower_exponents(&mut self, ratio: &Ratio, natural: Natural) -> (Ratio, Vec<Ratio>) {
        let (mut ratio, mut lowered) = (self.without_squared_signs(ratio), Vec::new());
        while let Some((better, exponent)) = self.lower_one(&ratio, natural) {
            ratio = better;
            lowered.push(exponent);
        }
        (ratio, lowered)
    }

    /// The other way round.
    pub fn with_whole_exponents(&mut self, ratio: &Ratio) -> Ratio {
        let powers =
            self.powers_in(ratio).into_iter().map(|(letter, base, exponent)| (letter, self.power(&base, &exponent)));
        ratio.with(&Vec::from_iter(powers)).unwrap_or_else(|| ratio.clone())
    }

    fn lower_one(&mut self, ratio: &Ratio, natural: Natural) -> Option<(Ratio, Ratio)> {
        let times_below = |ratio: &Ratio, divisor: &Ratio| {
            std::iter::successors(Some(ratio.denominator().clone()), |rest| rest.divide(divisor.numerator())).count()
        };
        let powers = self.powers_in(ratio);
        for (letter, base, exponent) in powers.iter().filter(|power| !power.1.is_number()) {
            let others = powers.iter().filter(|other| other.1 == *base && other.0 != *letter);
            for (divisor, less) in
                others.map(|it| (Ratio::letter(it.0), it.2.clone())).chain([(base.clone(), Ratio::ONE)])
            {
                let lower = exponent - less;
                if times_below(ratio, &divisor) > 1 && natural(&lower) {
                    let power = &divisor * self.atom(Meaning::Power(base.clone(), lower.clone()));
                    let better = ratio.substitute(*letter, &power)?;
                    if times_below(&better, &divisor) < times_below(ratio, &divisor) {
                        return Some((better, lower));
                    }
                }
            }
        }
        None
    }
}

/// An exponent as a sum of whole parts, each so many times.
fn parts(exponent: &Ratio) -> Vec<(Ratio, i64)> {
    let (mut parts, mut rest) = (Vec::new(), exponent.clone());
    let terms = if exponent.denominator().last_letter().is_none() { exponent.numerator().terms() } else { Vec::new() };
    for (number, powers) in terms.into_iter().filter(|term| term.1.is_empty() || exponent.denominator().is_one()) {
        let (letters, powers): (Vec<_>, Vec<_>) = powers.into_iter().unzip();
        if let Some(times) =
            Ratio::new(&number.into(), exponent.denominator()).as_i64().filter(|it| it.abs() <= MOST_TIMES)
        {
            let part = Ratio::monomial(&letters, &powers);
            rest = rest - &part * Ratio::whole(times);
            parts.push((part, times));
        }
    }
    if !rest.is_zero() {
        parts.push((rest.abs(), if rest.is_negative() { -1 } else { 1 }));
    }
    parts
}
