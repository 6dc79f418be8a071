//! Where a rising chance crosses one half, to a proven number of decimal places.

use std::ops::RangeInclusive;

use num_bigint::BigInt;
use num_integer::Integer;

use crate::exact::Fraction;
use crate::support::error::Result;

/// The crossing, rounded to `places` with halves going up, of a function that rises through 1/2 between 0 and 1.
///
/// `bounds` encloses the function at two points. A rounding is proven once the two ends of its interval lie on either side
/// of 1/2; the two ends also give Newton's method its slope. `None` means that the bounds were too loose to tell.
pub(super) fn crossing(
    places: u32,
    guess: &Fraction,
    mut bounds: impl FnMut(&[Fraction]) -> Result<Vec<RangeInclusive<Fraction>>>,
) -> Result<Option<Fraction>> {
    let (scale, half) = (BigInt::from(10).pow(places), Fraction::new(1, 2));
    let (mut least, mut most) = (BigInt::ZERO, scale.clone());
    let mut units = guess.numerator() * &scale / guess.denominator();
    loop {
        let end = |side: i32| Fraction::new(&units * 2 + side, &scale * 2).clamp(0.into(), 1.into());
        let chances = bounds(&[end(-1), end(1)])?;
        let (below, above) = (&chances[0], &chances[1]);
        if *below.start() > half {
            most = &units - 1;
        } else if *above.end() <= half {
            least = &units + 1;
        } else {
            return Ok((*below.end() <= half && *above.start() > half).then(|| Fraction::new(units, scale)));
        }
        let newton = step(below.start(), above.start()).map(|step| &units + step);
        units = newton.filter(|next| (&least..=&most).contains(&next)).unwrap_or_else(|| (&least + &most) / 2);
    }
}

/// How many intervals further on the line through `below` and `above` meets 1/2. Nothing is reduced: the numbers are huge.
fn step(below: &Fraction, above: &Fraction) -> Option<BigInt> {
    let (low, high) = (below.numerator() * above.denominator(), above.numerator() * below.denominator());
    (high > low).then(|| (below.denominator() * above.denominator() - &low * 2_u32).div_floor(&((high - low) * 2_u32)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_straight_line_takes_one_step() {
        let mut asked = Vec::new();
        let found = crossing(6, &Fraction::new(1, 4), |ps| {
            asked.push(ps[0].clone());
            Ok(ps.iter().map(|p| p * Fraction::new(3, 4)).map(|chance| chance.clone()..=chance).collect())
        });
        assert_eq!(found, Ok(Some(Fraction::new(666_667, 1_000_000))));
        assert_eq!(asked, [499_999, 1_333_333].map(|halves| Fraction::new(halves, 2_000_000)));
    }

    #[test]
    fn bounds_that_touch_one_half_prove_nothing() {
        let half = Fraction::new(1, 2);
        assert_eq!(crossing(1, &half, |_| Ok(vec![0.into()..=half.clone(), half.clone()..=1.into()])), Ok(None));
    }
}
