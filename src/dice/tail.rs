//! One tail of a total of plain dice, without the table.

use num_bigint::{BigInt, BigUint};
use num_traits::{Pow, Signed, ToPrimitive};

use crate::exact::counting::{binomial, rising};
use crate::exact::fitting;
use crate::support::context::Context;
use crate::support::error::Result;

/// The rolls of `dice` dice of `sides` sides that total `total` or more.
pub fn ways_at_least(dice: u64, sides: u64, total: &BigInt, context: &Context) -> Result<BigUint> {
    context.reserve(u128::from(dice) * u128::from(sides.ilog2() + 1), format_args!("the chance for {dice}d{sides}"))?;
    fitting(u128::from(dice) * u128::from(sides.ilog2()))?;
    let all = || Pow::pow(BigUint::from(sides), dice);
    // Pips to spare on either side of the total. Turning every die over swaps the two, so the shorter will do.
    let (below, above) = (total - dice - 1u32, BigInt::from(dice) * sides - total);
    Ok(if above <= below {
        ways_within(dice, sides, &above, context)?
    } else {
        all() - ways_within(dice, sides, &below, context)?
    })
}

/// The rolls that are at most `spare` over the lowest total, by de Moivre's sum over the dice that overflow:
/// the sum of (-1)^k C(dice, k) C(spare - k sides + dice, dice).
fn ways_within(dice: u64, sides: u64, spare: &BigInt, context: &Context) -> Result<BigUint> {
    if spare.is_negative() {
        return Ok(BigUint::ZERO);
    }
    let spare = spare.to_u128().expect("it is under half of dice * sides");
    let (wide_dice, wide_sides) = (u128::from(dice), u128::from(sides));
    let (mut overflows, mut left) = (spare / wide_sides, spare % wide_sides);
    let mut term = binomial(wide_dice, overflows)? * binomial(left + wide_dice, wide_dice)?;
    let mut sum = BigInt::ZERO;
    loop {
        context.check()?;
        sum = BigInt::from(term.clone()) - sum;
        if overflows == 0 {
            return Ok(sum.into_parts().1);
        }
        // The next term follows from this one by a short ratio.
        let (short, long) = (wide_dice.min(wide_sides), wide_dice.max(wide_sides));
        term *= rising(left + long + 1, short) * overflows;
        term /= rising(left + 1, short) * (wide_dice - overflows + 1);
        (overflows, left) = (overflows - 1, left + wide_sides);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dice::sum::plain_sum;

    #[test]
    fn tails_agree_with_the_table() {
        let context = Context::new();
        for (dice, sides) in [(0, 6), (1, 1), (3, 1), (1, 20), (2, 9), (7, 2), (20, 20), (70, 3)] {
            let table = plain_sum(dice, sides, &context).unwrap();
            for total in -2..(dice * sides) as i64 + 3 {
                let expected: BigUint = table.iter().skip((total - dice as i64).max(0) as usize).sum();
                assert_eq!(
                    ways_at_least(dice, sides, &total.into(), &context).unwrap(),
                    expected,
                    "{dice}d{sides} {total}"
                );
            }
        }
    }
}
