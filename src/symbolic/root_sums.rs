//! Sums over all roots of a polynomial, which are fractions even where the roots are not. They are worked with as
//! remainders by that polynomial.

use super::alphabet::{Alphabet, Meaning, RootSum};
use crate::exact::Ratio;

/// A number in an exponent is taken out of it up to this size.
const MOST_SHIFT: i64 = 4096;

impl Alphabet {
    /// In as many letters as there are roots, whatever number is added to the exponent.
    pub(super) fn root_sum(&mut self, polynomial: &[Ratio], factor: &[Ratio], exponent: &Ratio) -> Ratio {
        let shift = if exponent.denominator().is_one() { exponent.constant_term().as_i64() } else { None };
        let shift = shift.filter(|shift| shift.abs() <= MOST_SHIFT).unwrap_or(0);
        let exponent = exponent - Ratio::whole(shift);
        if exponent.is_zero() {
            return over_roots(polynomial, factor, shift);
        }
        let mut sum = Ratio::ZERO;
        for (power, coefficient) in shifted(polynomial, factor, shift).into_iter().enumerate() {
            let factor = [vec![Ratio::ZERO; power], vec![Ratio::ONE]].concat();
            let own = RootSum { polynomial: polynomial.to_vec(), factor, exponent: exponent.clone() };
            sum += coefficient * self.atom(Meaning::RootSum(own));
        }
        sum
    }
}

/// The sum of factor(x) x^exponent, by Newton's identities for the sums of the roots' powers.
pub fn over_roots(polynomial: &[Ratio], factor: &[Ratio], exponent: i64) -> Ratio {
    let degree = polynomial.len();
    let mut sums = vec![Ratio::from(degree as u64)];
    for power in 1..degree {
        let earlier: Ratio = (1..power).map(|back| &polynomial[degree - back] * &sums[power - back]).sum();
        sums.push(-&(earlier + &polynomial[degree - power] * Ratio::from(power as u64)));
    }
    shifted(polynomial, factor, exponent).iter().zip(sums).map(|(coefficient, sum)| coefficient * sum).sum()
}

/// The remainder of factor(x) x^exponent.
fn shifted(polynomial: &[Ratio], factor: &[Ratio], exponent: i64) -> Vec<Ratio> {
    let x = if exponent < 0 {
        Vec::from_iter(polynomial[1..].iter().chain([&Ratio::ONE]).map(|it| -&(it / &polynomial[0])))
    } else {
        vec![Ratio::ZERO, Ratio::ONE]
    };
    let mut power = vec![Ratio::ONE];
    for bit in (0..u64::BITS - exponent.unsigned_abs().leading_zeros()).rev() {
        power = product(polynomial, &power, &power);
        if exponent.unsigned_abs() >> bit & 1 == 1 {
            power = product(polynomial, &power, &x);
        }
    }
    product(polynomial, &power, factor)
}

fn product(polynomial: &[Ratio], a: &[Ratio], b: &[Ratio]) -> Vec<Ratio> {
    let mut product = vec![Ratio::ZERO; a.len() + b.len() - 1];
    for (place, a) in a.iter().enumerate() {
        for (sum, b) in product[place..].iter_mut().zip(b) {
            *sum += a * b;
        }
    }
    while product.len() > polynomial.len() {
        let top = product.pop().expect("it is not empty");
        for (sum, by) in product.iter_mut().rev().zip(polynomial.iter().rev()) {
            *sum = &*sum - &top * by;
        }
    }
    product
}
