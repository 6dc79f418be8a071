//! Totals of plain dice.

use num_bigint::{BigInt, BigUint};

use crate::support::context::Context;
use crate::support::error::Result;

/// The ways to roll each total from `dice` to `dice * sides`.
///
/// The polynomial P = ((1 - z^s) / (1 - z))^n satisfies (1 - z)(1 - z^s) P' = n (1 - s z^(s-1) + (s - 1) z^s) P, so
/// each coefficient follows from three earlier ones; and the table is symmetric.
pub fn plain_sum(dice: u64, sides: u64, context: &Context) -> Result<Vec<BigUint>> {
    let length = u128::from(dice) * u128::from(sides - 1) + 1;
    context.reserve(
        table_bytes(length, u128::from(dice) * u128::from(sides.ilog2() + 1)),
        format_args!("the table of {dice}d{sides}"),
    )?;
    let (length, n, s) = (length as usize, i128::from(dice), i128::from(sides));
    let mut ways = vec![BigInt::from(1)];
    for k in 1..length.div_ceil(2) as i128 {
        if k % 256 == 0 {
            context.check()?;
        }
        let mut next = &ways[k as usize - 1] * (k - 1 + n);
        for (back, factor) in [(s, k - s - n * s), (s + 1, n * (s - 1) + s + 1 - k)] {
            if k >= back {
                next += &ways[(k - back) as usize] * factor;
            }
        }
        ways.push(next / k as u64);
    }
    let mut ways: Vec<BigUint> = ways.into_iter().map(|ways| ways.into_parts().1).collect();
    ways.extend_from_within(..length / 2);
    ways[length.div_ceil(2)..].reverse();
    Ok(ways)
}

/// The room for a table of numbers, and for the copies that evaluation makes of it.
pub fn table_bytes(rows: u128, bits: u128) -> u128 {
    rows.saturating_mul(bits / 4 + 200)
}
