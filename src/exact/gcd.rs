//! Greatest common divisors. `num-bigint`'s own is binary, and so quadratic even when one side is tiny.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, ToPrimitive, Zero};

/// From this length on, looking for small primes costs little beside Lehmer's algorithm, which is quadratic.
const LONG_BITS: u64 = 1 << 17;

/// Lehmer's algorithm: Euclid on the leading words, then one pass over the whole numbers for all those steps.
pub fn gcd(a: &BigUint, b: &BigUint) -> BigUint {
    let (a, b) = if a >= b { (a, b) } else { (b, a) };
    if b.is_zero() {
        return a.clone();
    }
    if let Some(small) = b.to_u64() {
        return small.gcd(&remainder(a, small)).into();
    }
    // Of two long numbers, one is mostly the ways to roll many dice, which has only small primes.
    for (ways, other) in [(a, b), (b, a)].into_iter().filter(|_| b.bits() > LONG_BITS) {
        let denominator = Denominator::new(ways.clone());
        if denominator.rest.bits() <= LONG_BITS {
            return ways / denominator.reduce(&other.clone().into()).1;
        }
    }
    let (mut a, mut b) = (b.to_u64_digits(), (a % b).to_u64_digits());
    while b.len() > 1 {
        match leading_steps(&a, &b) {
            Some(steps) => apply(steps, &mut a, &mut b),
            None => {
                let rest = (from_words(&a) % from_words(&b)).to_u64_digits();
                a = std::mem::replace(&mut b, rest);
            }
        }
    }
    gcd(&from_words(&a), &from_words(&b))
}

/// The matrix of as many Euclidean steps as the top 62 bits settle (Knuth's Algorithm L), if there is one.
fn leading_steps(a: &[u64], b: &[u64]) -> Option<[i64; 4]> {
    let top = a.len() - 1;
    let lead = |n: &[u64]| {
        let word = |i: usize| u128::from(n.get(i).copied().unwrap_or(0));
        ((word(top) << 64 | word(top - 1)) << a[top].leading_zeros() >> 66) as i64
    };
    let (mut x, mut y, [mut p, mut q, mut r, mut s]) = (lead(a), lead(b), [1, 0, 0, 1]);
    while y + r != 0 && y + s != 0 {
        let quotient = (x + p) / (y + r);
        if quotient != (x + q) / (y + s) {
            break;
        }
        (x, y, p, q, r, s) = (y, x - quotient * y, r, s, p - quotient * r, q - quotient * s);
    }
    (q != 0).then_some([p, q, r, s])
}

fn apply([p, q, r, s]: [i64; 4], a: &mut Vec<u64>, b: &mut Vec<u64>) {
    b.resize(a.len(), 0);
    let (mut carry_a, mut carry_b) = (0i128, 0i128);
    for (a, b) in a.iter_mut().zip(b.iter_mut()) {
        let (x, y) = (i128::from(*a), i128::from(*b));
        carry_a += i128::from(p) * x + i128::from(q) * y;
        carry_b += i128::from(r) * x + i128::from(s) * y;
        (*a, *b) = (carry_a as u64, carry_b as u64);
        (carry_a, carry_b) = (carry_a >> 64, carry_b >> 64);
    }
    for words in [a, b] {
        while words.pop_if(|top| *top == 0).is_some() {}
    }
}

/// The number with these 64-bit words, least significant first.
pub fn from_words(words: &[u64]) -> BigUint {
    BigUint::new(words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]).collect())
}

pub fn remainder(n: &BigUint, divisor: u64) -> u64 {
    n.iter_u64_digits()
        .rev()
        .fold(0, |rest, word| ((u128::from(rest) << 64 | u128::from(word)) % u128::from(divisor)) as u64)
}

/// A denominator that many numerators share, split into small primes and a rest, so that reducing each is cheap.
#[derive(Clone, Debug)]
pub struct Denominator {
    whole: BigUint,
    twos: u64,
    odd_primes: Vec<(u64, u32)>,
    rest: BigUint,
}

/// Dice have few sides: what is left after the primes below this is rare, and goes through `gcd`.
const TRIAL_LIMIT: u64 = 128;

impl Denominator {
    pub fn new(whole: BigUint) -> Denominator {
        let twos = whole.trailing_zeros().expect("a denominator is not zero");
        let mut rest = &whole >> twos;
        let mut odd_primes = Vec::new();
        for candidate in (3..TRIAL_LIMIT).step_by(2) {
            if rest.is_one() {
                break;
            }
            let times = divide_out(&mut rest, candidate, u32::MAX);
            if times > 0 {
                odd_primes.push((candidate, times));
            }
        }
        Denominator { whole, twos, odd_primes, rest }
    }

    /// `numerator` over this denominator, in lowest terms.
    pub fn reduce(&self, numerator: &BigInt) -> (BigInt, BigUint) {
        let Some(twos) = numerator.trailing_zeros() else { return (BigInt::ZERO, BigUint::one()) };
        let twos = twos.min(self.twos);
        let (mut top, mut common) = (numerator.magnitude() >> twos, BigUint::one());
        for &(prime, most) in &self.odd_primes {
            if let times @ 1.. = divide_out(&mut top, prime, most) {
                common *= BigUint::from(prime).pow(times);
            }
        }
        if !self.rest.is_one() {
            let shared = gcd(&top, &self.rest);
            top /= &shared;
            common *= shared;
        }
        let bottom = &self.whole >> twos;
        (BigInt::from_biguint(numerator.sign(), top), if common.is_one() { bottom } else { bottom / common })
    }
}

/// Divides `n` by `prime` as often as it goes, up to `most` times. Returns how often.
fn divide_out(n: &mut BigUint, prime: u64, most: u32) -> u32 {
    // One remainder by a word's worth of the prime settles most numbers.
    let batch = u64::MAX.ilog(prime).min(most);
    let mut rest = remainder(n, prime.pow(batch));
    if rest != 0 {
        let mut times = 0;
        while rest.is_multiple_of(prime) {
            (rest, times) = (rest / prime, times + 1);
        }
        if times > 0 {
            *n /= prime.pow(times);
        }
        return times;
    }
    // The others may hold it thousands of times, so the power is squared for as long as it goes.
    let (mut power, mut exponent, mut times) = (BigUint::from(prime.pow(batch)), batch, 0);
    while (1..=most - times).contains(&exponent) {
        let (quotient, rest) = n.div_rem(&power);
        if !rest.is_zero() {
            break;
        }
        (*n, times) = (quotient, times + exponent);
        (power, exponent) = (&power * &power, exponent.saturating_mul(2));
    }
    if times < most { times + divide_out(n, prime, most - times) } else { times }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand_xoshiro::Xoshiro256PlusPlus;
    use rand_xoshiro::rand_core::{RngCore, SeedableRng};

    fn random(rng: &mut Xoshiro256PlusPlus) -> BigUint {
        let words: Vec<u64> = (0..rng.next_u64() % 7).map(|_| rng.next_u64() >> (rng.next_u64() % 64)).collect();
        from_words(&words)
    }

    #[test]
    fn lehmer_agrees_with_the_binary_method() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for _ in 0..3000 {
            let common = random(&mut rng);
            let (a, b) = (random(&mut rng) * &common, random(&mut rng) * &common);
            assert_eq!(gcd(&a, &b), a.gcd(&b));
        }
    }

    #[test]
    fn long_numbers_with_small_primes_have_their_gcd() {
        let power = |base: u32, exponent| BigUint::from(base).pow(exponent);
        let common = power(5, 700) * power(2, 3) * 131u32;
        let (smooth, rough) = (power(10, 40_000) * &common, power(99_991, 8000) * &common);
        assert_eq!(gcd(&smooth, &rough), common);
        assert_eq!(gcd(&smooth, &(rough * power(7, 2000))), common);
    }

    #[test]
    fn a_shared_denominator_reduces_as_a_gcd_does() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
        for _ in 0..500 {
            let mut smooth =
                || [2u32, 3, 5, 127, 131].map(|p| BigUint::from(p).pow(rng.next_u32() % 60)).iter().product();
            let (top, bottom): (BigUint, BigUint) = (smooth(), smooth());
            let top = top * random(&mut rng);
            let common = top.gcd(&bottom);
            let expected = (-BigInt::from(&top / &common), &bottom / &common);
            assert_eq!(Denominator::new(bottom).reduce(&-BigInt::from(top)), expected);
        }
    }

    #[test]
    fn a_prime_is_divided_out_as_often_as_it_goes_and_may() {
        for (held, most) in [0, 1, 39, 40, 41, 120, 121, 5000].into_iter().flat_map(|n| [(n, 7), (n, 120), (n, 9999)]) {
            let mut n = BigUint::from(3u32).pow(held) * 1000u32;
            assert_eq!(divide_out(&mut n, 3, most), held.min(most));
            assert_eq!(n, BigUint::from(3u32).pow(held - held.min(most)) * 1000u32);
        }
    }

    /// A slower method stands behind each of them, and would hide a fault.
    #[test]
    fn the_quick_ways_do_the_work() {
        let [a, b] = [(3u32, 160), (5, 109)].map(|(base, power)| BigUint::from(base).pow(power).to_u64_digits());
        let steps = leading_steps(&a, &b).unwrap();
        assert!(steps.iter().all(|entry| entry.abs() > 1 << 20), "{steps:?}");
        let denominator = Denominator::new(BigUint::from(6u32).pow(100) * 131u32);
        assert_eq!((denominator.twos, denominator.odd_primes, denominator.rest), (100, vec![(3, 100)], 131u32.into()));
    }
}
