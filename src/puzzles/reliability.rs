//! The one question behind the office and percolation: how likely is it that a network's starts are joined to its exits?

use std::ops::RangeInclusive;
use std::sync::Arc;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use crate::exact::counting::binomial;
use crate::exact::{Fraction, Polynomial};
use crate::grid::{Layout, Site, Solver};
use crate::simulate::grid::{Filling, Simulator};
use crate::simulate::{Estimate, Trials};
use crate::support::context::Context;
use crate::support::error::{Error, Result};

/// What p says about the sites or edges that are left to chance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Law {
    /// Each is open with chance p.
    EachOpen,
    /// Each is shut with chance p.
    EachShut,
    /// Exactly a share p of them is shut, halves up, and every such set is as likely.
    ShareShut,
}

/// The chance that an open path joins a start to an exit, as a function of p. It is cheap to clone.
///
/// Only [`chances`](Self::chances) and [`estimates`](Self::estimates) follow [`Law::ShareShut`]. The other answers
/// exist only for independent sites, and take it as [`Law::EachShut`].
#[derive(Clone, Debug)]
pub(crate) struct Reliability {
    pub layout: Arc<Layout>,
    pub law: Law,
    /// Work that is forecast to take one core more than this many seconds is refused.
    pub max_work: f64,
}

impl Reliability {
    pub fn chances(&self, ps: &[Fraction], context: &Context) -> Result<Vec<Fraction>> {
        let open = self.open_chances(ps)?;
        if self.law != Law::ShareShut {
            return self.solver(context).chances(&open);
        }
        let unknowns = self.layout.unknowns();
        let open: Vec<usize> = ps.iter().map(|p| left_open(p, unknowns)).collect();
        let (Some(&least), Some(&most)) = (open.iter().min(), open.iter().max()) else { return Ok(Vec::new()) };
        let counts = self.solver(context).counts_in(least..most + 1)?;
        let mut chances = Vec::new();
        for open in open {
            let sets = binomial(unknowns as u128, open as u128)?;
            context.check()?;
            chances.push(Fraction::new(counts[open - least].clone(), sets * self.layout.draws()));
        }
        Ok(chances)
    }

    /// Proven bounds on the chances, from floating point.
    pub fn bounds(&self, ps: &[Fraction], context: &Context) -> Result<Vec<RangeInclusive<Fraction>>> {
        self.solver(context).bounds(&self.open_chances(ps)?)
    }

    /// For each number of open sites or edges, from none to all, the ways that leave a path.
    pub fn counts(&self, context: &Context) -> Result<Vec<BigUint>> {
        Ok(self.solver(context).counts()?.to_vec())
    }

    /// The sum of the counts, found without them.
    pub fn total(&self, context: &Context) -> Result<BigUint> {
        let share = self.solver(context).chances(&[Fraction::new(1, 2)])?.remove(0);
        let cases = BigUint::from(self.layout.draws()) << self.layout.unknowns();
        Ok(share.numerator().magnitude() * cases / share.denominator().magnitude())
    }

    pub fn polynomial(&self, context: &Context) -> Result<Polynomial> {
        self.solver(context).polynomial(self.law != Law::EachOpen)
    }

    /// The chance of being open at which a path is as likely as not, rounded to `places`.
    pub fn threshold(&self, places: u32, context: &Context) -> Result<Fraction> {
        self.solver(context).threshold(places)
    }

    /// By row and column, the chance with a site open less the chance with it shut. Other places have `None`.
    pub fn importance(&self, p: &Fraction, context: &Context) -> Result<Vec<Vec<Option<Fraction>>>> {
        Ok(self.by_site(self.solver(context).importance(&self.open_chance(p)?)?))
    }

    /// The chances, from networks that are really filled and searched.
    pub fn estimates(&self, ps: &[Fraction], trials: Trials, context: &Context) -> Result<Vec<Estimate>> {
        let simulator = Simulator::new(&self.layout, context)?;
        let mut estimates = Vec::new();
        for (index, p) in ps.iter().enumerate() {
            estimates.push(simulator.chance(self.filling(p)?, trials.stream(index as u64))?);
        }
        Ok(estimates)
    }

    pub fn importance_estimates(
        &self,
        p: &Fraction,
        trials: Trials,
        context: &Context,
    ) -> Result<Vec<Vec<Option<Estimate>>>> {
        let filling = Filling::independent(&self.open_chance(p)?);
        Ok(self.by_site(Simulator::new(&self.layout, context)?.importance(filling, trials)?))
    }

    pub fn filling(&self, p: &Fraction) -> Result<Filling> {
        let open = self.open_chance(p)?;
        Ok(match self.law {
            Law::EachOpen | Law::EachShut => Filling::independent(&open),
            Law::ShareShut => Filling::Exactly(left_open(p, self.layout.unknowns())),
        })
    }

    fn solver<'a>(&'a self, context: &'a Context) -> Solver<'a> {
        Solver { layout: &self.layout, max_work: self.max_work, context }
    }

    fn open_chance(&self, p: &Fraction) -> Result<Fraction> {
        if p.is_negative() || *p > 1.into() {
            return Err(Error::bad_input(format!("p must lie between 0 and 1, and {} does not", p.significant(17))));
        }
        Ok(if self.law == Law::EachOpen { p.clone() } else { Fraction::from(1) - p })
    }

    fn open_chances(&self, ps: &[Fraction]) -> Result<Vec<Fraction>> {
        ps.iter().map(|p| self.open_chance(p)).collect()
    }

    /// Arranges one value for each place in rows, and leaves out those that are not left to chance.
    fn by_site<T>(&self, values: Vec<T>) -> Vec<Vec<Option<T>>> {
        let mut values = values.into_iter();
        let mut rows = Vec::new();
        for places in self.layout.places.chunks(self.layout.columns) {
            rows.push(places.iter().map(|place| values.next().filter(|_| place.site == Site::Chance)).collect());
        }
        rows
    }
}

/// How many of the `unknowns` are open when a share p is shut, halves up.
fn left_open(p: &Fraction, unknowns: usize) -> usize {
    let shut = (p.numerator() * unknowns * 2_u32 + p.denominator()) / (p.denominator() * 2_u32);
    unknowns - shut.to_usize().expect("p is a chance")
}
