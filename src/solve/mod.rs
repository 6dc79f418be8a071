//! The methods that answer one query. `plan` holds their order.

mod bounds;
mod formulas;
mod games;
pub mod plan;
pub mod problem;
mod recursion;
pub mod solution;
pub mod walk;
