//! Exact arithmetic. Nothing here rounds, except when it is asked for decimals.

pub(crate) mod counting;
pub(crate) mod decimal;
mod exponential;
mod fraction;
pub(crate) mod gcd;
mod interval;
mod letters;
mod linear;
pub(crate) mod modular;
mod odds;
mod polynomial;
mod ratio;
mod scaled;
mod weight;
pub(crate) mod zeros;

pub use fraction::Fraction;
pub(crate) use interval::Interval;
pub(crate) use linear::solve_rows;
pub(crate) use odds::{Map, Odds};
pub use polynomial::Polynomial;
pub(crate) use ratio::{Mass, Ratio};
pub(crate) use scaled::{Factors, Powers, Scaled};
pub(crate) use weight::{Letter, Weight};

use crate::support::error::{Error, Result};

/// One product or division cannot be interrupted, and at this size it still takes only a moment.
const MOST_BITS: u128 = 4_000_000;

/// Refuses to make a number of so many bits if that is too long.
pub(crate) fn fitting(bits: u128) -> Result<()> {
    if bits <= MOST_BITS { Ok(()) } else { Err(Error::limit("this needs a number of over a million digits")) }
}
