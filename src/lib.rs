//! An exact probability calculator for dice, cards, stopping rules and percolation.
//!
//! ```
//! use oddsmith::{Context, Program};
//! let program = Program::parse("let r = d6 until odd(last(r)); distinct(r, even) == 3")?;
//! let answers = program.answer(&Context::new())?;
//! assert_eq!(answers[0].solution().as_fraction().unwrap().to_string(), "1/20");
//! # Ok::<(), oddsmith::Error>(())
//! ```
//!
//! - [`Program`] reads oddsmith's language, and answers, simulates or rolls it.
//! - [`Office`] and [`Percolation`] ask about grids, and [`Network`] about any graph;
//!   [`Contest`] and [`Evens`] are the other founding problems.
//! - `report`, with the feature of that name, turns any of them into tables, JSON, CSV, LaTeX and plots.
//! - [`Context`] holds the cache and the budget that every long computation takes.
//! - Results are [`Fraction`]s, [`Formula`]s and [`Distribution`]s. Whatever is an [`Enclosure`] or an [`Estimate`] says so.

#![deny(unsafe_code)]
#![warn(missing_docs)]

mod anydice;
mod chain;
#[cfg(feature = "cli")]
#[doc(hidden)]
#[allow(unsafe_code)]
pub mod cli;
mod dice;
mod eval;
mod events;
mod exact;
mod grid;
mod program;
#[cfg(test)]
mod properties;
mod puzzles;
#[cfg(feature = "report")]
pub mod report;
mod simulate;
mod solve;
mod support;
mod symbolic;
mod syntax;

pub use exact::{Fraction, Polynomial};
pub use grid::{FloorPlan, Lattice};
pub use program::{Answer, Program, Session};
#[cfg(feature = "report")]
pub use puzzles::{Attributes, NetworkReader, Repeats};
pub use puzzles::{Cast, Component, Contest, Evens, Network, Occupancy, Office, Percolation, Start};
pub use simulate::{Estimate, Roll, Simulation, Throw, Thrown, Trials, Walk};
pub use solve::solution::{Distribution, EnclosedDistribution, Enclosure, Outcome, Solution};
pub use support::context::{CacheStats, Context, Halt, Ledger, Progress};
pub use support::error::{Error, ErrorKind, Result};
pub use support::hint::{Advice, Remedy, Replacement};
pub use symbolic::{Bounds, Exact, Formula, Step};
pub use syntax::{Blank, BuiltIn, Dialect, Given, Note};
