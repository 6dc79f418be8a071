//! Formulas, and recurrences solved into them.

mod alphabet;
mod evaluate;
mod factor;
mod formula;
mod print;
mod proviso;
mod recognise;
mod recurrence;
mod step;

pub(crate) use alphabet::{Alphabet, Meaning};
pub use formula::{Exact, Formula};
pub(crate) use print::Style;
pub(crate) use proviso::Proviso;
pub(crate) use recurrence::Equation;
pub use step::Step;
