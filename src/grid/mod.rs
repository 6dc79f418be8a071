//! Exact percolation on grids, by a transfer matrix. Three things are kept apart:
//!
//! - what the grid says: `lattice`, `plan`, `layout`, `regions`, and `circuit`, which recasts it as gates and wires;
//! - the automaton built from it: `partition`, `transition`, `schedule`, `nesting`, `numbering`, `table`, `automaton`, `minimise`;
//! - the numbers swept through that: `lanes`, `sweep`, `limbs`, `importance`, `rounds`, `polynomials`, `interpolate`;
//!   and what is read from them: `recovery`, `counts`, `threshold`.
//!
//! `solver` puts them together, through a `build` that may lie on other machines, after `forecast` has checked the cost. `halves` takes the
//! automaton's place for wide rectangles, and `graph` brings any other network to the automaton.

mod automaton;
mod build;
mod circuit;
mod counts;
mod forecast;
mod graph;
mod halves;
mod importance;
mod interpolate;
mod lanes;
mod lattice;
mod layout;
mod limbs;
mod minimise;
mod nesting;
mod numbering;
mod partition;
mod plan;
mod polynomials;
mod recovery;
mod regions;
mod rounds;
mod schedule;
mod solver;
mod sweep;
mod table;
mod threshold;
mod transition;

pub(crate) use graph::{Graph, GraphSolver};
pub use lattice::Lattice;
pub(crate) use layout::{Layout, Site};
pub use plan::FloorPlan;
pub(crate) use solver::Solver;
