//! The real zeros of a polynomial, each set apart by Descartes' rule of signs.

use super::{Interval, Letter, Ratio, Weight};
use crate::support::context::Context;
use crate::support::error::Result;

/// The different zeros from one end of `range` to the other, rising. One that is a fraction is a point, and any other
/// lies between bounds that agree to so many binary places. The polynomial has no other letter, and is not 0.
pub fn zeros(
    polynomial: &Weight,
    letter: Letter,
    range: &Interval,
    bits: u64,
    context: &Context,
) -> Result<Vec<Interval>> {
    let simple = polynomial.over(&polynomial.gcd(&derivative(polynomial, letter)));
    let at = |x: &Ratio| sign_at(simple.coefficients(letter), x);
    let stretched = &range.low + range.width() * Ratio::letter(letter);
    let whole = Ratio::from(simple.clone()).substitute(letter, &stretched).expect("it divides by nothing");
    let mut found =
        Vec::from_iter([&range.low, &range.high].into_iter().filter(|end| at(end) == 0).cloned().map(Interval::from));
    // Each part of the range, with the polynomial that runs through it as x goes from 0 to 1.
    let mut open = vec![(range.clone(), whole.numerator().coefficients(letter).to_vec())];
    while let Some((part, coefficients)) = open.pop() {
        context.check()?;
        let signs = shifted(coefficients.iter().rev().cloned().collect());
        let signs = Vec::from_iter(signs.iter().filter(|it| !it.is_zero()).map(Weight::is_negative));
        match signs.windows(2).filter(|pair| pair[0] != pair[1]).count() {
            0 => {}
            1 => {
                let rises = coefficients.iter().find(|it| !it.is_zero()).is_some_and(Weight::is_negative);
                found.push(narrowed(simple.coefficients(letter), part, rises, bits, context)?);
            }
            _ => {
                let middle = part.middle();
                found.extend((at(&middle) == 0).then(|| middle.clone().into()));
                let doubled =
                    |(lower, coefficient): (usize, &Weight)| coefficient * Weight::from(2u64).pow(lower as u64);
                let mut left = Vec::from_iter(coefficients.iter().rev().enumerate().map(doubled));
                left.reverse();
                open.push((Interval { low: middle.clone(), high: part.high }, shifted(left.clone())));
                open.push((Interval { low: part.low, high: middle }, left));
            }
        }
    }
    found.sort_by(|a, b| a.low.cmp(&b.low));
    Ok(found)
}

pub fn derivative(polynomial: &Weight, letter: Letter) -> Weight {
    let terms = polynomial.in_powers_of(letter).into_iter().enumerate().skip(1).rev();
    terms.fold(Weight::ZERO, |sum, (power, it)| sum * Weight::letter(letter) + it * Weight::from(power as u64))
}

/// The coefficients for x + 1 in the place of x.
fn shifted(mut coefficients: Vec<Weight>) -> Vec<Weight> {
    for done in 0..coefficients.len() {
        for power in (done..coefficients.len() - 1).rev() {
            coefficients[power] = &coefficients[power] + &coefficients[power + 1];
        }
    }
    coefficients
}

fn sign_at(coefficients: &[Weight], x: &Ratio) -> i8 {
    let (mut value, mut unit) = (Weight::ZERO, Weight::ONE);
    for coefficient in coefficients.iter().rev() {
        value = value * x.numerator() + coefficient * &unit;
        unit = unit * x.denominator();
    }
    if value.is_zero() {
        0
    } else if value.is_negative() {
        -1
    } else {
        1
    }
}

/// The one zero inside the part. If it is a fraction, it is a multiple of 1 over the leading coefficient.
fn narrowed(
    coefficients: &[Weight],
    mut part: Interval,
    rises: bool,
    bits: u64,
    context: &Context,
) -> Result<Interval> {
    let leading = Ratio::from(coefficients[coefficients.len() - 1].clone()).abs();
    let (ends, enough) = (part.clone(), Ratio::power_of_two(bits.max(leading.numerator().bits())).inverse());
    while part.width() >= enough {
        context.check()?;
        let middle = part.middle();
        match sign_at(coefficients, &middle) {
            0 => return Ok(middle.into()),
            sign if (sign < 0) == rises => part.low = middle,
            _ => part.high = middle,
        }
    }
    let fraction = part.high.rounded_down(&leading);
    let is_inside = fraction >= part.low && ends.low < fraction && fraction < ends.high;
    Ok(if is_inside && sign_at(coefficients, &fraction) == 0 { fraction.into() } else { part })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fractions_are_found_exactly_and_each_zero_once() {
        let (x, number) = (Weight::letter(0), |number: u64| Weight::from(number));
        let polynomial =
            (&x * &x - number(2)) * (&x * number(7) - number(2)).pow(2) * &x * (&x - number(1)) * (&x - number(3));
        let found =
            zeros(&polynomial, 0, &Interval { low: Ratio::ZERO, high: Ratio::whole(2) }, 60, &Context::new()).unwrap();
        let points = Vec::from_iter(found.iter().map(|it| it.as_point().map(Ratio::to_string)));
        assert_eq!(points, [Some("0".into()), Some("2/7".into()), Some("1".into()), None]);
        assert!(found[3].low.pow(2) < Ratio::whole(2) && found[3].high.pow(2) > Ratio::whole(2));
    }
}
