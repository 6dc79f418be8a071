//! What a query comes to, as users get it.

pub mod convert;
mod distribution;
mod enclosure;
mod listed;
mod outcome;

pub use distribution::Distribution;
pub use enclosure::{EnclosedDistribution, Enclosure};
pub use outcome::Outcome;

use crate::symbolic::Exact;

/// What a query comes to.
///
/// ```
/// use oddsmith::{Context, Program, Solution};
/// let answers = Program::parse("d6 > 4; mean(d6); d6")?.answer(&Context::new())?;
/// assert!(matches!(answers[0].solution(), Solution::Chance(_)));
/// assert_eq!(answers[1].solution().as_fraction().unwrap().to_string(), "7/2");
/// assert!(matches!(answers[2].solution(), Solution::Distribution(_)));
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Solution {
    /// The chance of yes, for a yes/no query.
    Chance(Exact),
    /// A value that is certain, such as a mean.
    Value(Outcome),
    /// Several outcomes with their chances.
    Distribution(Distribution),
    /// A chance of yes that need not be a fraction.
    EnclosedChance(Enclosure),
    /// Several outcomes, whose chances need not be fractions.
    EnclosedDistribution(EnclosedDistribution),
}

impl Solution {
    /// The chance or the certain value, if that is a number.
    pub fn as_fraction(&self) -> Option<&crate::exact::Fraction> {
        match self {
            Solution::Chance(Exact::Fraction(fraction)) | Solution::Value(Outcome::Number(fraction)) => Some(fraction),
            _ => None,
        }
    }
}
