//! The answers that the engine gives about a layout. Each picks its lanes, sweeps them, and reads the result.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use num_bigint::BigUint;
use num_traits::Pow;

use super::automaton::Automaton;
use super::build::Build;
use super::circuit::Circuit;
use super::counts::{counts, expand, weigh};
use super::forecast::{self, Demand};
use super::halves::Halves;
use super::importance::Importance;
use super::lanes::Float;
use super::layout::Layout;
use super::limbs::Limbs;
use super::numbering::WON;
use super::partition::SLOTS;
use super::recovery::Recovery;
use super::rounds::residues_swept;
use super::sweep::{Ending, run_all};
use super::threshold::crossing;
use crate::exact::gcd::Denominator;
use crate::exact::{Fraction, Polynomial};
use crate::support::context::Context;
use crate::support::error::{Error, Result};

/// The decimal places of a threshold that floats can usually prove.
const FLOAT_PLACES: u32 = 12;

/// A layout, and what may be spent on it. Here p is always the chance that a gate is open, and lies in 0..=1.
pub(crate) struct Solver<'a> {
    pub layout: &'a Layout,
    /// In seconds of one core.
    pub max_work: f64,
    pub context: &'a Context,
}

#[derive(PartialEq, Eq, Hash)]
struct AutomatonOf(Layout);

#[derive(PartialEq, Eq, Hash)]
struct HalvesOf(Layout);

#[derive(PartialEq, Eq, Hash)]
struct CountsOf(Layout, Range<usize>);

impl Solver<'_> {
    fn circuit(&self) -> Result<Circuit> {
        let (layout, rows, columns) = (self.layout, self.layout.rows(), self.layout.columns);
        let too_wide = || Error::limit(format!("a {rows}x{columns} grid is too wide to solve in any amount of memory"));
        if layout.is_uniform() && rows.min(columns) > (SLOTS + 2) * layout.lattice.period() {
            return Err(too_wide());
        }
        Some(Circuit::new(layout, self.context)?).filter(|circuit| circuit.crowd() <= SLOTS).ok_or_else(too_wide)
    }

    /// Its circuit, if it is a wide rectangle and `demand` is best met by halves.
    fn wide(&self, demand: Demand) -> Result<Option<Circuit>> {
        let Self { layout, max_work, context } = *self;
        if !layout.is_uniform() || layout.rows().min(layout.columns) <= forecast::SMALL_FRONTIER {
            return Ok(None);
        }
        let circuit = self.circuit()?;
        Ok(demand.prefers_halves(layout, &circuit, max_work, context)?.then_some(circuit))
    }

    fn halves(&self, circuit: &Circuit) -> Result<Arc<Halves>> {
        self.context.memo(HalvesOf(self.layout.clone()), || Halves::new(self.layout, circuit, self.context))
    }

    /// The automaton, once it is clear that `demand` can be met.
    fn automaton(&self, demand: Demand) -> Result<Arc<Automaton>> {
        let Self { layout, max_work, context } = *self;
        let automaton = context.memo(AutomatonOf(layout.clone()), || {
            let circuit = self.circuit()?;
            let admission = demand.admission("this grid", max_work, context);
            let mut automaton =
                Automaton::new(&circuit, forecast::size(layout, &circuit, context)?, &admission, context)?;
            automaton.minimise(&admission, context)?;
            Ok(automaton)
        })?;
        demand.within("this grid", automaton.size(), max_work)?;
        Ok(automaton)
    }

    fn build(&self, demand: Demand) -> Result<Build<'_>> {
        Build::new(Some(self.layout), 1, self.context, move || self.automaton(demand))
    }

    pub fn chances(&self, ps: &[Fraction]) -> Result<Vec<Fraction>> {
        self.chances_among(1.0, ps)
    }

    /// The chances, as one of so many `calls`. Many values of p, or long ones, are quicker to read from the counts.
    fn chances_among(&self, calls: f64, ps: &[Fraction]) -> Result<Vec<Fraction>> {
        let lanes = calls * ps.iter().map(|p| self.lanes_needed(p)).sum::<f64>();
        let gates = self.layout.unknowns();
        if lanes > residues_swept(gates, &(0..gates + 1)) {
            return self.weighed(&self.counts()?, ps);
        }
        let recoveries = || ps.iter().map(|p| self.recovery(p)).collect::<Result<Vec<_>>>();
        let demand = Demand::of::<u32>(lanes, 1, 2);
        if let Some(circuit) = self.wide(demand)? {
            let build = Build::new(Some(self.layout), 1, self.context, || self.halves(&circuit))?;
            return Recovery::all(&recoveries()?, &build);
        }
        if let Some(chances) = self.in_limbs(ps, demand)? {
            return Ok(chances);
        }
        let build = self.build(demand)?;
        Recovery::all(&recoveries()?, &build)
    }

    /// The chances, if whole numbers will do for each. Only residues can be shared out among machines.
    fn in_limbs(&self, ps: &[Fraction], demand: Demand) -> Result<Option<Vec<Fraction>>> {
        let all: Option<Vec<Limbs>> = ps.iter().map(Limbs::of).collect();
        let Some(all) = all.filter(|_| !self.context.has_ledger()) else { return Ok(None) };
        let automaton = self.automaton(demand)?;
        all.into_iter().map(|limbs| limbs.chance(&automaton, self.layout.draws(), self.context)).collect()
    }

    /// About how many lanes the exact chance at p takes.
    fn lanes_needed(&self, p: &Fraction) -> f64 {
        1.0 + self.layout.unknowns() as f64 * (p.denominator() - 1_u32).bits() as f64 / 30.0
    }

    /// With p = a/b and n gates, b^n.
    fn cases(&self, p: &Fraction) -> BigUint {
        Pow::pow(p.denominator().magnitude(), self.layout.unknowns())
    }

    fn recovery(&self, p: &Fraction) -> Result<Recovery> {
        self.context.reserve((2.0 * self.lanes_needed(p).powi(2)) as u128, "such a long fraction")?;
        // With no gates the chance is never read, and its denominator could be a multiple of a prime.
        let chance = if self.layout.unknowns() == 0 { 0.into() } else { p.clone() };
        Recovery::new(&[chance], self.cases(p), self.layout.draws(), self.context)
    }

    fn weighed(&self, counts: &[BigUint], ps: &[Fraction]) -> Result<Vec<Fraction>> {
        let chance = |p: &Fraction| {
            let (open, whole) = (p.numerator().magnitude(), p.denominator().magnitude());
            self.context.reserve(u128::from(whole.bits()) * counts.len() as u128, "the chance at such a long p")?;
            let ways = weigh(counts, open, &(whole - open), self.context)?;
            Ok(Fraction::over(&ways.into(), &Denominator::new(self.cases(p) * self.layout.draws())))
        };
        ps.iter().map(chance).collect()
    }

    /// Proven bounds on the chances, from floating point.
    pub fn bounds(&self, ps: &[Fraction]) -> Result<Vec<RangeInclusive<Fraction>>> {
        let (lanes, draws) = (Vec::from_iter(ps.iter().map(Float::new)), Fraction::from(self.layout.draws()));
        let demand = Demand::of::<f64>(ps.len() as f64, 1, 2);
        let (values, gates) = if let Some(circuit) = self.wide(demand)? {
            (self.halves(&circuit)?.won::<_, 8>(&lanes, self.context)?, circuit.gates.len())
        } else {
            let automaton = self.automaton(demand)?;
            (run_all(&automaton, &Ending(&automaton, WON), &lanes, self.context)?, automaton.layers.len())
        };
        let enclose = |value: f64| {
            let (low, high) = Float::bounds(value, gates).into_inner();
            low / &draws..=(high / &draws).min(1.into())
        };
        Ok(values.into_iter().map(enclose).collect())
    }

    /// For each number of open gates, the ways to win, summed over the draws.
    pub fn counts(&self) -> Result<Arc<Vec<BigUint>>> {
        self.counts_in(0..self.layout.unknowns() + 1)
    }

    /// Some of the [`counts`](Self::counts), which is quicker.
    pub fn counts_in(&self, wanted: Range<usize>) -> Result<Arc<Vec<BigUint>>> {
        let key = CountsOf(self.layout.clone(), wanted.clone());
        let count = || {
            let gates = self.layout.unknowns();
            let build = self.build(Demand::of::<u32>(residues_swept(gates, &wanted), 1, 2))?;
            counts(&build, &[None], (gates, &self.layout.draws().into()), wanted)
        };
        // A worker has to come to its piece, whatever it has counted before.
        if self.context.has_ledger() { count().map(Arc::new) } else { self.context.memo(key, count) }
    }

    /// The chance as a polynomial in `p`: the chance that a gate is open, or with `flipped` that it is shut.
    pub fn polynomial(&self, flipped: bool) -> Result<Polynomial> {
        let counts = self.counts()?;
        let coefficients =
            if flipped { expand(counts.iter().rev(), self.context) } else { expand(counts.iter(), self.context) }?;
        let draws = self.layout.draws();
        Ok(Polynomial::new("p", coefficients.into_iter().map(|sum| Fraction::new(sum, draws)).zip(0..)))
    }

    /// The p at which the chance is 1/2, rounded to `places`.
    pub fn threshold(&self, places: u32) -> Result<Fraction> {
        self.context.reserve(u128::from(places) * self.layout.unknowns() as u128, "a threshold to so many places")?;
        let half = Fraction::new(1, 2);
        let ends = self.bounds(&[0.into(), 1.into()])?;
        if *ends[0].start() > half || *ends[1].end() < half {
            return Err(Error::no_answer("this grid has no threshold: its chance does not pass 1/2 at any p"));
        }
        let rough = crossing(places.min(FLOAT_PLACES), &half, |ps| self.bounds(ps))?;
        if let Some(proven) = rough.as_ref().filter(|_| places <= FLOAT_PLACES) {
            return Ok(proven.clone());
        }
        let exactly = |ps: &[Fraction]| {
            // Newton's method doubles the digits in each step, and one more step proves them.
            let steps = 1.0 + (f64::from(places) / f64::from(FLOAT_PLACES)).log2().max(0.0).ceil();
            Ok(self.chances_among(steps, ps)?.into_iter().map(|chance| chance.clone()..=chance).collect())
        };
        Ok(crossing(places, &rough.unwrap_or(half), exactly)?.expect("exact values always decide"))
    }

    /// For each place, the chance with it open less the chance with it shut.
    pub fn importance(&self, p: &Fraction) -> Result<Vec<Fraction>> {
        let (lanes, held) = (self.lanes_needed(p), Importance::layers_held(self.layout.unknowns()));
        self.context
            .reserve((lanes * 12.0) as u128 * self.layout.unknowns() as u128, "the importance of every desk")?;
        let build = self.build(Demand::of::<u32>(lanes, Importance::SWEEPS, held))?;
        self.recovery(p)?.importance(self.layout.places.len(), &build)
    }
}
