//! Percolation on a rectangle, in the physicist's terms.

use std::ops::RangeInclusive;

use num_bigint::BigUint;

use super::reliability::{Law, Reliability};
use crate::exact::{Fraction, Polynomial};
use crate::grid::{Lattice, Layout, Site};
use crate::simulate::{Estimate, Trials};
use crate::support::context::Context;
use crate::support::error::{Error, Result};

/// Whether open sites join the top row of a grid to its bottom row, when each is open with chance p.
///
/// Time and memory grow about 2.7 times with each site of the short side, and gently with the long side.
///
/// ```
/// use oddsmith::{Context, Fraction, Percolation};
///
/// let (grid, context) = (Percolation::new(3, 3), Context::new());
/// assert_eq!(grid.chances(&[Fraction::new(1, 2)], &context)?, [Fraction::new(197, 512)]);
/// assert_eq!(grid.threshold(6, &context)?.decimal(6), "0.559296");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Percolation {
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    pub(crate) lattice: Lattice,
    pub(crate) bond: bool,
    pub(crate) wrap: bool,
    pub(crate) corners: bool,
    max_work: f64,
}

impl Percolation {
    /// Site percolation on the square lattice.
    ///
    /// ```
    /// # use oddsmith::{Context, Percolation};
    /// let (tall, wide) = (Percolation::new(3, 1), Percolation::new(1, 3));
    /// assert!(tall.total(&Context::new())? < wide.total(&Context::new())?);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn new(rows: usize, columns: usize) -> Self {
        let (lattice, max_work) = (Lattice::Square, f64::INFINITY);
        Self { rows, columns, lattice, bond: false, wrap: false, corners: false, max_work }
    }

    /// Sets which sites are neighbours.
    ///
    /// ```
    /// # use oddsmith::{Context, Lattice, Percolation};
    /// assert_eq!(Percolation::new(2, 2).lattice(Lattice::King).total(&Context::new())?, 9_u32.into());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    #[must_use]
    pub fn lattice(self, lattice: Lattice) -> Self {
        Self { lattice, ..self }
    }

    /// Opens every site, and leaves each edge to chance instead.
    ///
    /// ```
    /// use oddsmith::{Context, Percolation};
    /// // Of the 16 ways to set a square's four edges, 7 join two opposite corners.
    /// let square = Percolation::new(2, 2).bond(true).corners(true);
    /// assert_eq!(square.total(&Context::new())?, 7_u32.into());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    #[must_use]
    pub fn bond(self, bond: bool) -> Self {
        Self { bond, ..self }
    }

    /// Joins the left and right sides into a cylinder, which needs three columns or more.
    ///
    /// ```
    /// # use oddsmith::{Context, Percolation};
    /// let cylinder = Percolation::new(3, 3).wrap(true);
    /// assert!(cylinder.total(&Context::new())? > Percolation::new(3, 3).total(&Context::new())?);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    #[must_use]
    pub fn wrap(self, wrap: bool) -> Self {
        Self { wrap, ..self }
    }

    /// Asks for a path from the top-left to the bottom-right corner instead.
    ///
    /// ```
    /// # use oddsmith::{Context, Percolation};
    /// assert_eq!(Percolation::new(2, 2).corners(true).total(&Context::new())?, 3_u32.into());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    #[must_use]
    pub fn corners(self, corners: bool) -> Self {
        Self { corners, ..self }
    }

    /// Refuses at once what is forecast to take one core more than this many seconds, with that forecast in
    /// [`Error::work`]. The forecast is rough, and the same on every machine. By default there is no such limit.
    ///
    /// ```
    /// # use oddsmith::{Context, Percolation};
    /// assert!(Percolation::new(16, 16).max_work(1.0).counts(&Context::new()).is_err());
    /// ```
    #[must_use]
    pub fn max_work(self, seconds: f64) -> Self {
        Self { max_work: seconds, ..self }
    }

    /// The exact chance at each p.
    ///
    /// ```
    /// # use oddsmith::{Context, Fraction, Percolation};
    /// let chances = Percolation::new(2, 1).chances(&[Fraction::new(1, 3)], &Context::new())?;
    /// assert_eq!(chances, [Fraction::new(1, 9)]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn chances(&self, ps: &[Fraction], context: &Context) -> Result<Vec<Fraction>> {
        self.reliability(context)?.chances(ps, context)
    }

    /// Proven bounds on the chance at each p, about twelve digits apart. They come from floating point, which is quicker.
    ///
    /// ```
    /// use oddsmith::{Context, Fraction, Percolation};
    /// let bounds = Percolation::new(3, 3).bounds(&[Fraction::new(1, 2)], &Context::new())?;
    /// assert!(bounds[0].contains(&Fraction::new(197, 512)));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn bounds(&self, ps: &[Fraction], context: &Context) -> Result<Vec<RangeInclusive<Fraction>>> {
        self.reliability(context)?.bounds(ps, context)
    }

    /// For each number of open sites or edges, from none to all, the ways that leave a path.
    ///
    /// ```
    /// # use oddsmith::{Context, Percolation};
    /// assert_eq!(Percolation::new(2, 2).counts(&Context::new())?, [0_u32, 0, 2, 4, 1].map(Into::into));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn counts(&self, context: &Context) -> Result<Vec<BigUint>> {
        self.reliability(context)?.counts(context)
    }

    /// The sum of the [`counts`](Self::counts), found without them.
    ///
    /// ```
    /// # use oddsmith::{Context, Percolation};
    /// assert_eq!(Percolation::new(2, 2).total(&Context::new())?, 7_u32.into());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn total(&self, context: &Context) -> Result<BigUint> {
        self.reliability(context)?.total(context)
    }

    /// The chance as a polynomial in `p`.
    ///
    /// ```
    /// let polynomial = oddsmith::Percolation::new(2, 2).polynomial(&oddsmith::Context::new())?;
    /// assert_eq!(polynomial.to_string(), "2*p^2 - p^4");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn polynomial(&self, context: &Context) -> Result<Polynomial> {
        self.reliability(context)?.polynomial(context)
    }

    /// The p at which the chance is 1/2, rounded to `places` decimal places, halves up. Every digit is proven.
    ///
    /// ```
    /// # use oddsmith::{Context, Percolation};
    /// // Two sites in a column cross at the square root of 1/2.
    /// assert_eq!(Percolation::new(2, 1).threshold(8, &Context::new())?.decimal(8), "0.70710678");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn threshold(&self, places: u32, context: &Context) -> Result<Fraction> {
        self.reliability(context)?.threshold(places, context)
    }

    /// A Monte Carlo estimate of the chance at each p. This works far past the sizes that can be solved.
    ///
    /// ```
    /// use oddsmith::{Context, Fraction, Percolation, Trials};
    /// let estimates = Percolation::new(100, 100).estimates(&[Fraction::new(7, 10)], Trials::new(100), &Context::new())?;
    /// assert!(estimates[0].value > 0.9);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn estimates(&self, ps: &[Fraction], trials: Trials, context: &Context) -> Result<Vec<Estimate>> {
        self.reliability(context)?.estimates(ps, trials, context)
    }

    /// The question that this grid asks.
    pub(crate) fn reliability(&self, context: &Context) -> Result<Reliability> {
        let Self { rows, columns, lattice, bond, wrap, corners, max_work } = *self;
        let mut layout = Layout::rectangle(rows, columns, if bond { Site::Open } else { Site::Chance }, context)?;
        if wrap && columns < 3 {
            return Err(Error::bad_input(format!("a cylinder needs 3 columns or more, and this grid has {columns}")));
        }
        if corners {
            for (index, place) in layout.places.iter_mut().enumerate() {
                (place.start, place.exit) = (index == 0, index == rows * columns - 1);
            }
        }
        Ok(Reliability { layout: Layout { lattice, bond, wrap, ..layout }.into(), law: Law::EachOpen, max_work })
    }
}
