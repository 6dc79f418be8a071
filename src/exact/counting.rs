//! Factorials and binomial coefficients.

use num_bigint::BigUint;

use super::fitting;
use crate::support::error::Result;

/// `first * (first + 1) * ...`, with `count` factors.
pub fn rising(first: u128, count: u128) -> BigUint {
    product(&Vec::from_iter(first..first + count))
}

pub fn factorial(n: u128) -> Result<BigUint> {
    fitting(n * u128::from(n.max(1).ilog2()))?;
    Ok(rising(1, n))
}

/// The product of the k numbers up to n, with the primes of k! divided out of them beforehand.
pub fn binomial(n: u128, k: u128) -> Result<BigUint> {
    let Some(k) = n.checked_sub(k).map(|rest| rest.min(k)) else { return Ok(BigUint::ZERO) };
    fitting(k * u128::from((n / k.max(1)).max(1).ilog2() + 1))?;
    let (mut factors, mut is_composite) = (Vec::from_iter(n - k + 1..=n), vec![false; k as usize + 1]);
    for prime in 2..=k {
        if is_composite[prime as usize] {
            continue;
        }
        for multiple in is_composite.iter_mut().step_by(prime as usize) {
            *multiple = true;
        }
        let mut owed: u128 = std::iter::successors(Some(k / prime), |&part| (part > 0).then_some(part / prime)).sum();
        for factor in factors.iter_mut().rev().skip((n % prime) as usize).step_by(prime as usize) {
            while owed > 0 && factor.is_multiple_of(prime) {
                (*factor, owed) = (*factor / prime, owed - 1);
            }
        }
    }
    Ok(product(&factors))
}

/// In halves, so that the factors stay alike in size.
fn product(factors: &[u128]) -> BigUint {
    if factors.len() <= 16 {
        return factors.iter().product();
    }
    let (low, high) = factors.split_at(factors.len() / 2);
    product(low) * product(high)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn binomials_follow_pascals_rule() {
        let choose = |n, k| binomial(n, k).unwrap();
        assert_eq!([choose(0, 0), choose(7, 0), choose(0, 1)], [1u32, 1, 0].map(BigUint::from));
        for (n, k) in (1..70).chain([1 << 100]).flat_map(|n| (1..=n.min(70)).map(move |k| (n, k))) {
            assert_eq!(choose(n, k), choose(n - 1, k - 1) + choose(n - 1, k), "{n} {k}");
        }
        assert_eq!(choose(60, 20) * factorial(20).unwrap() * factorial(40).unwrap(), factorial(60).unwrap());
    }

    #[test]
    fn those_of_millions_of_digits_are_refused() {
        assert!(
            factorial(300_000).is_err() && binomial(1 << 23, 1 << 22).is_err() && binomial(1 << 60, 100_000).is_err()
        );
        assert!(binomial(1 << 60, (1 << 60) - 1000).is_ok());
    }
}
