//! What an interface asks for, as plain data.

use std::time::Duration;

use super::View;
use crate::{Contest, Error, Evens, Fraction, Network, Office, Percolation, Program, Result, Trials};

/// A program or a puzzle, with what is wished of its answer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// What is asked.
    pub subject: Subject,
    /// What to work out beside the answer, and on what terms.
    pub wishes: Wishes,
}

impl Request {
    /// A request for the exact answer alone.
    pub fn new(subject: Subject) -> Request {
        Request { subject, wishes: Wishes::default() }
    }
}

/// What a request is about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Subject {
    /// The answer to each query.
    Program(Program),
    /// Each query, rolled once in each of these trials.
    Rolls(Program, Trials),
    /// The chance to kill each zombie.
    Zombies(Contest),
    /// The same, with each zombie's health and the best spell.
    ZombiesAndSpells(Contest),
    /// The chance of the evens with each die.
    Evens(Vec<Evens>),
    /// That chance for any die.
    EvensFormula,
    /// One measure of a grid, at each of its sizes.
    Grid(Grid, Measure),
    /// One measure of a network. Where no link follows p, the values of p are passed over.
    Network(Network, Measure),
}

/// A puzzle on a grid, in one size or several. They should differ in nothing else: the first is described for all.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Grid {
    /// Offices to escape from.
    Office(Vec<Office>),
    /// Lattices to cross.
    Percolation(Vec<Percolation>),
}

/// What to find of a grid or a network.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Measure {
    /// The chance of a path, at each p.
    Chances(Vec<Fraction>),
    /// That chance as a polynomial in p.
    Polynomial,
    /// Of one office, at each p: what each desk adds to that chance by being free. Of a network: each link and node.
    Importance(Vec<Fraction>),
    /// Of a network, at each p: so many of the likeliest minimal sets of links and nodes whose failure parts it.
    Cuts(Vec<Fraction>, usize),
    /// Of a lattice or a network: the ways to cross, by the number of open sites or edges.
    Counts,
    /// The sum of those ways.
    Total,
    /// Of a lattice: the p at which the chance is 1/2.
    Threshold,
}

impl Measure {
    /// How many cuts are shown, unless more or fewer are asked for.
    pub const CUTS: usize = 20;

    /// The measure of this name, at these values of p if it takes any.
    pub fn named(name: &str, ps: Vec<Fraction>) -> Result<Measure> {
        Ok(match name {
            "chance" => Measure::Chances(ps),
            "polynomial" => Measure::Polynomial,
            "importance" => Measure::Importance(ps),
            "cuts" => Measure::Cuts(ps, Measure::CUTS),
            "counts" => Measure::Counts,
            "total" => Measure::Total,
            "threshold" => Measure::Threshold,
            _ => return Err(Error::bad_input(format!("there is no measure {name:?}"))),
        })
    }
}

/// What is wished of an answer. A wish that has no bearing on the subject is passed over.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Wishes {
    /// Which chance stands beside each outcome.
    pub view: View,
    /// The steps of each derivation.
    pub explain: bool,
    /// The same, with no note on a question that has none.
    pub steps_if_any: bool,
    /// Each distribution as its generating polynomial.
    pub polynomial: bool,
    /// Trials for an estimate beside each exact value, or in its place where that is out of reach.
    pub trials: Option<Trials>,
    /// With trials, no exact value at all.
    pub estimates_only: bool,
    /// Proven bounds from rounded arithmetic, in the place of long fractions.
    pub approximate: bool,
    /// The report is for a table alone, so a chance whose fraction is long and slow may come as its proven digits.
    pub digits_suffice: bool,
    /// A formula that is fitted to exact values, where none can be derived.
    pub guess: bool,
    /// The decimal places of an answer that is not exact.
    pub digits: Option<u32>,
    /// A grid's chances also at enough points for a smooth plot.
    pub curves: bool,
    /// When the interface will [stop](super::Draft::stop) the work. Estimates are then made first, and work that is
    /// forecast to take far longer is refused.
    pub time_limit: Option<Duration>,
    /// A grid's exact answer even where that takes long and there is an estimate.
    pub wait: bool,
}

impl Wishes {
    pub(super) fn wants_steps(&self) -> bool {
        self.explain || self.steps_if_any
    }
}
