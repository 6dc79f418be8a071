//! Formulas, and recurrences solved into them.

mod alphabet;
mod curve;
mod evaluate;
mod factor;
mod fit;
mod formula;
mod piecewise;
mod powers;
mod print;
mod products;
mod proviso;
mod range;
mod recurrence;
pub(crate) mod region;
mod root_sums;
mod roots;
mod series;
mod step;
mod substitute;
mod sums;

pub(crate) use alphabet::{Alphabet, Meaning, Terms};
pub(crate) use curve::Curves;
pub(crate) use factor::all_factors;
pub(crate) use fit::Values;
pub use formula::{Exact, Formula};
pub(crate) use piecewise::Condition;
pub(crate) use print::Style;
pub(crate) use proviso::Proviso;
pub use range::Bounds;
pub(crate) use recurrence::Recurrence;
pub(crate) use roots::Root;
pub use step::Step;
pub(crate) use substitute::FEW_TERMS;
