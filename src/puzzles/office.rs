//! Leaving the office: the ThoughtWorks Shokunin challenge of April 2020.

use std::ops::RangeInclusive;

use super::reliability::{Law, Reliability};
use crate::exact::{Fraction, Polynomial};
use crate::grid::{FloorPlan, Lattice, Layout, Site};
use crate::simulate::{Estimate, Trials, Walk};
use crate::support::context::Context;
use crate::support::error::{Error, Result};

/// The room that a walk takes.
const BYTES_A_PLACE: u128 = 200;

/// What it means that a share p of the desks is occupied.
///
/// ```
/// use oddsmith::{Context, Fraction, Occupancy, Office};
/// let (corridor, half) = (Office::new(2, 1), [Fraction::new(1, 2)]);
/// assert_eq!(corridor.occupancy(Occupancy::Independent).chances(&half, &Context::new())?, half);
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Occupancy {
    /// Exactly p × desks are occupied, halves up, every such set alike. If yours is among them, it is you who sits there.
    #[default]
    Count,
    /// Each desk is occupied with chance p.
    Independent,
}

/// Where you set out from.
///
/// ```
/// use oddsmith::{Context, Fraction, Office, Start};
/// let full = [Fraction::from(1)];
/// assert_eq!(Office::new(1, 3).start(Start::At(2)).chances(&full, &Context::new())?, [1.into()]);
/// assert_eq!(Office::new(1, 3).start(Start::Any).chances(&full, &Context::new())?, [0.into()]);
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Start {
    /// Your desk is drawn evenly from the starts, and never blocks you.
    #[default]
    Random,
    /// Your desk is this one of the starts, counted from 1 in reading order, and never blocks you.
    At(usize),
    /// You have no desk, and any unoccupied start will do.
    Any,
}

/// The chance of walking from the back row of an office to its front row, past free desks only.
///
/// Here p is the share of the desks that is *occupied*.
///
/// ```
/// use oddsmith::{Context, Fraction, Office};
///
/// let chances = Office::new(10, 10).chances(&[Fraction::new(2, 5)], &Context::new())?;
/// assert_eq!(chances[0].decimal(3), "0.381");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Office {
    pub(crate) floor: Floor,
    pub(crate) occupancy: Occupancy,
    pub(crate) start: Start,
    pub(crate) diagonals: bool,
    max_work: f64,
}

#[derive(Clone, Debug)]
pub(crate) enum Floor {
    Desks { rows: usize, columns: usize },
    Plan(FloorPlan),
}

impl Office {
    /// Rows of desks. The starts are the top row, and the exits the bottom row.
    ///
    /// ```
    /// # use oddsmith::{Context, Fraction, Office};
    /// assert_eq!(Office::new(3, 3).chances(&[Fraction::new(1, 2)], &Context::new())?, [Fraction::new(109, 378)]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn new(rows: usize, columns: usize) -> Self {
        Self::on(Floor::Desks { rows, columns })
    }

    /// An office with walls, aisles, starts and exits where the plan has them.
    ///
    /// ```
    /// use oddsmith::{Context, Fraction, Office};
    /// let office = Office::from_plan("S.\n#E".parse()?);
    /// assert_eq!(office.polynomial(&Context::new())?.to_string(), "1 - p");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn from_plan(plan: FloorPlan) -> Self {
        Self::on(Floor::Plan(plan))
    }

    fn on(floor: Floor) -> Self {
        Self { floor, occupancy: Occupancy::Count, start: Start::Random, diagonals: false, max_work: f64::INFINITY }
    }

    /// Sets how the desks are filled.
    ///
    /// ```
    /// # use oddsmith::{Context, Fraction, Occupancy, Office};
    /// let corridor = Office::new(3, 1).occupancy(Occupancy::Independent);
    /// assert_eq!(corridor.chances(&[Fraction::new(1, 3)], &Context::new())?, [Fraction::new(4, 9)]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    #[must_use]
    pub fn occupancy(self, occupancy: Occupancy) -> Self {
        Self { occupancy, ..self }
    }

    /// Sets where you set out from.
    ///
    /// ```
    /// # use oddsmith::{Context, Office, Start};
    /// assert_eq!(Office::new(1, 2).start(Start::Any).polynomial(&Context::new())?.to_string(), "1 - p^2");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    #[must_use]
    pub fn start(self, start: Start) -> Self {
        Self { start, ..self }
    }

    /// Allows diagonal steps, which need only their destination free.
    ///
    /// ```
    /// # use oddsmith::{Context, Office};
    /// assert_eq!(Office::new(2, 2).diagonals(true).polynomial(&Context::new())?.to_string(), "1 - p^2");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    #[must_use]
    pub fn diagonals(self, diagonals: bool) -> Self {
        Self { diagonals, ..self }
    }

    /// As [`Percolation::max_work`](crate::Percolation::max_work).
    ///
    /// ```
    /// # use oddsmith::{Context, Office};
    /// assert!(Office::new(10, 1000).max_work(60.0).polynomial(&Context::new()).is_err());
    /// ```
    #[must_use]
    pub fn max_work(self, seconds: f64) -> Self {
        Self { max_work: seconds, ..self }
    }

    /// The exact chance of escaping at each p.
    ///
    /// ```
    /// # use oddsmith::{Context, Office};
    /// assert_eq!(Office::new(4, 4).chances(&[0.into(), 1.into()], &Context::new())?, [1.into(), 0.into()]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn chances(&self, ps: &[Fraction], context: &Context) -> Result<Vec<Fraction>> {
        self.reliability(context)?.chances(ps, context)
    }

    /// As [`Percolation::bounds`](crate::Percolation::bounds). Occupancy is taken to be independent.
    ///
    /// ```
    /// # use oddsmith::{Context, Fraction, Office};
    /// let bounds = Office::new(3, 1).bounds(&[Fraction::new(1, 3)], &Context::new())?;
    /// assert!(bounds[0].contains(&Fraction::new(4, 9)));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn bounds(&self, ps: &[Fraction], context: &Context) -> Result<Vec<RangeInclusive<Fraction>>> {
        self.reliability(context)?.bounds(ps, context)
    }

    /// The chance as a polynomial in `p`. Occupancy is taken to be independent.
    ///
    /// ```
    /// # use oddsmith::{Context, Office};
    /// assert_eq!(Office::new(3, 1).polynomial(&Context::new())?.to_string(), "1 - 2*p + p^2");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn polynomial(&self, context: &Context) -> Result<Polynomial> {
        self.reliability(context)?.polynomial(context)
    }

    /// For each desk, by row and column, the chance with it free minus the chance with it occupied.
    /// Other places have `None`. Occupancy is taken to be independent.
    ///
    /// ```
    /// use oddsmith::{Context, Fraction, Office};
    /// let importance = Office::from_plan("S.\n.E".parse()?).importance(&Fraction::new(1, 4), &Context::new())?;
    /// assert_eq!(importance[1], [Some(Fraction::new(1, 4)), None]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn importance(&self, p: &Fraction, context: &Context) -> Result<Vec<Vec<Option<Fraction>>>> {
        self.reliability(context)?.importance(p, context)
    }

    /// A Monte Carlo estimate of the chance at each p, from offices that are really filled and searched.
    ///
    /// ```
    /// use oddsmith::{Context, Fraction, Office, Trials};
    /// let estimates = Office::new(10, 10).estimates(&[Fraction::new(2, 5)], Trials::new(10_000), &Context::new())?;
    /// assert!((estimates[0].value - 0.381).abs() < 0.02);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn estimates(&self, ps: &[Fraction], trials: Trials, context: &Context) -> Result<Vec<Estimate>> {
        self.reliability(context)?.estimates(ps, trials, context)
    }

    /// A Monte Carlo estimate of each desk's [`importance`](Self::importance).
    ///
    /// ```
    /// # use oddsmith::{Context, Fraction, Office, Trials};
    /// let desks = Office::new(2, 1).importance_estimates(&Fraction::new(1, 2), Trials::new(100), &Context::new())?;
    /// assert_eq!(desks[1][0].map(|estimate| estimate.value), Some(1.0));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn importance_estimates(
        &self,
        p: &Fraction,
        trials: Trials,
        context: &Context,
    ) -> Result<Vec<Vec<Option<Estimate>>>> {
        self.reliability(context)?.importance_estimates(p, trials, context)
    }

    /// One office filled at random, and the way out of it. [`Walk`] has an example.
    pub fn walk(&self, p: &Fraction, seed: u64, context: &Context) -> Result<Walk> {
        let network = self.reliability(context)?;
        context.reserve(BYTES_A_PLACE * network.layout.places.len() as u128, "walking through this office")?;
        Ok(Walk::random(&network.layout, network.filling(p)?, seed))
    }

    /// The question that this office asks.
    pub(crate) fn reliability(&self, context: &Context) -> Result<Reliability> {
        let mut layout = match &self.floor {
            &Floor::Desks { rows, columns } => Layout::rectangle(rows, columns, Site::Chance, context)?,
            Floor::Plan(plan) => plan.layout(),
        };
        let starts: Vec<usize> = layout.starts().collect();
        if starts.is_empty() {
            let error = Error::bad_input("the floor plan has nowhere to start: its top row is all walls");
            return Err(error.with_help("mark a starting desk with S"));
        }
        if let Start::At(number) = self.start {
            if !(1..=starts.len()).contains(&number) {
                let last = starts.len();
                return Err(Error::bad_input(format!("there is no start {number}: they are numbered 1 to {last}")));
            }
            for &place in &starts {
                layout.places[place].start = place == starts[number - 1];
            }
        }
        layout.drawn = self.start != Start::Any;
        layout.lattice = if self.diagonals { Lattice::King } else { Lattice::Square };
        let law = match self.occupancy {
            Occupancy::Count => Law::ShareShut,
            Occupancy::Independent => Law::EachShut,
        };
        Ok(Reliability { layout: layout.into(), law, max_work: self.max_work })
    }
}
