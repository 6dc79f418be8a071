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
mod context;
mod dice;
mod error;
mod exact;
mod grid;
mod lang;
mod order;
#[cfg(test)]
mod properties;
mod puzzles;
mod remedy;
#[cfg(feature = "report")]
pub mod report;
mod simulate;
mod slips;
mod stack;
mod symbolic;

pub use context::{CacheStats, Context, Halt, Ledger, Progress};
pub use error::{Error, ErrorKind, Result};
pub use exact::{Fraction, Polynomial};
pub use grid::{FloorPlan, Lattice};
pub use lang::answer::{Answer, Distribution, EnclosedDistribution, Enclosure, Outcome, Solution};
pub use lang::program::Program;
pub use lang::session::Session;
pub use lang::syntax::{Blank, BuiltIn, Dialect, Given, Note};
#[cfg(feature = "report")]
pub use puzzles::{Attributes, NetworkReader, Repeats};
pub use puzzles::{Cast, Component, Contest, Evens, Network, Occupancy, Office, Percolation, Start};
pub use remedy::{Advice, Remedy, Replacement};
pub use simulate::{Estimate, Roll, Simulation, Throw, Thrown, Trials, Walk};
pub use symbolic::{Bounds, Exact, Formula, Step};
