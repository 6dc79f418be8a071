//! The chances that processes which branch come to an end: the least solution of equations in which each unknown equals
//! a polynomial with positive coefficients.
//!
//! Newton's method from 0 stays below that solution, even when it is rounded down (Etessami, Stewart and Yannakakis,
//! "Polynomial time algorithms for multi-type branching processes", 2012). A point that the polynomials do not raise lies
//! above it.

use super::components::Components;
use super::linear::{Line, fixed_point};
use crate::exact::{Interval, Map, Ratio};
use crate::support::context::Context;
use crate::support::error::Result;

/// Fractions whose denominators have up to about half as many bits are recognised.
const FEWEST_BITS: u64 = 160;

/// A coefficient, and its unknowns, each as often as it is a factor.
pub type Monomial = (Ratio, Vec<usize>);

/// Each unknown is a chance. It is exact where it can be shown to be, and otherwise known to about so many binary places.
pub fn least_solution(mut system: Vec<Vec<Monomial>>, bits: u64, context: &Context) -> Result<Vec<Interval>> {
    let positive = positive(&system);
    for terms in &mut system {
        terms.retain(|term| term.1.iter().all(|&unknown| positive[unknown]));
    }
    let mut values = vec![Interval::from(Ratio::ZERO); system.len()];
    for group in Components::new(system.len(), |it| system[it].iter().flat_map(|term| term.1.iter().copied())).iter() {
        context.check()?;
        let places: Map<usize, usize> = group.iter().copied().zip(0..).collect();
        let within = |end: fn(&Interval) -> &Ratio| {
            let term = |(coefficient, unknowns): &Monomial| {
                let known = unknowns.iter().filter(|it| !places.contains_key(*it)).map(|&it| end(&values[it]).clone());
                (
                    coefficient * known.product::<Ratio>(),
                    unknowns.iter().filter_map(|it| places.get(it).copied()).collect(),
                )
            };
            Group(group.iter().map(|&unknown| system[unknown].iter().map(term).collect()).collect())
        };
        let (least, most) = (within(|it| &it.low), within(|it| &it.high));
        let anything = || vec![Interval { low: Ratio::ZERO, high: Ratio::ONE }; group.len()];
        let mut own = least.solve(bits.max(FEWEST_BITS), context)?.unwrap_or_else(anything);
        if most != least {
            let above = most.solve(bits.max(FEWEST_BITS), context)?.unwrap_or_else(anything);
            for (own, above) in own.iter_mut().zip(above) {
                *own = Interval { high: above.high, ..own.clone() }
                    .rounded(&Ratio::power_of_two(2 * bits.max(FEWEST_BITS)));
            }
        }
        for (&unknown, Interval { low, high }) in group.iter().zip(own) {
            values[unknown] = Interval { low, high: high.min(Ratio::ONE) };
        }
    }
    Ok(values)
}

/// Which unknowns are not 0.
fn positive(system: &[Vec<Monomial>]) -> Vec<bool> {
    let (mut users, mut positive) = (vec![Vec::new(); system.len()], vec![false; system.len()]);
    for (user, terms) in system.iter().enumerate() {
        for &unknown in terms.iter().flat_map(|term| &term.1) {
            users[unknown].push(user);
        }
    }
    let mut open = Vec::from_iter(0..system.len());
    while let Some(unknown) = open.pop() {
        if !positive[unknown] && system[unknown].iter().any(|term| term.1.iter().all(|&factor| positive[factor])) {
            positive[unknown] = true;
            open.append(&mut users[unknown]);
        }
    }
    positive
}

/// Unknowns that all depend on each other.
#[derive(PartialEq)]
struct Group(Vec<Vec<Monomial>>);

impl Group {
    fn at(&self, point: &[Ratio]) -> impl Iterator<Item = Ratio> {
        let term =
            |(coefficient, unknowns): &Monomial| unknowns.iter().fold(coefficient.clone(), |it, &by| it * &point[by]);
        self.0.iter().map(move |terms| terms.iter().map(term).sum())
    }

    /// The polynomials' slopes at a point, as lines with these constants.
    fn slopes(&self, point: &[Ratio], constants: impl Iterator<Item = Ratio>) -> Vec<Line> {
        let mut lines = Vec::from_iter(constants.take(self.0.len()).map(Line::from));
        for (line, terms) in lines.iter_mut().zip(&self.0) {
            for (coefficient, unknowns) in terms {
                for alike in unknowns.chunk_by(|a, b| a == b) {
                    let others = unknowns
                        .chunk_by(|a, b| a == b)
                        .map(|it| point[it[0]].pow(it.len() as i64 - i64::from(std::ptr::eq(it, alike))));
                    line.terms
                        .push((alike[0], coefficient * Ratio::from(alike.len() as u64) * others.product::<Ratio>()));
                }
            }
        }
        lines
    }

    /// `None` if there is no solution among chances, as may be where the coefficients are upper bounds.
    fn solve(&self, bits: u64, context: &Context) -> Result<Option<Vec<Interval>>> {
        let (mut point, scale) = (vec![Ratio::ZERO; self.0.len()], Ratio::power_of_two(2 * bits + 16));
        let is_linear = self.0.iter().flatten().all(|term| term.1.len() <= 1);
        let close = Ratio::power_of_two(bits).inverse();
        // Where the slopes at the solution are critical, each step gains just one bit.
        for _ in 0..4 * bits + 100 {
            let shortfalls = Vec::from_iter(self.at(&point).zip(&point).map(|(value, own)| value - own));
            let Some(steps) = fixed_point(&self.slopes(&point, shortfalls.into_iter()), context)? else {
                return Ok(None);
            };
            point = point.iter().zip(&steps).map(|(own, step)| own + step).collect();
            if point.iter().any(|own| own.is_negative() || *own > Ratio::whole(2)) {
                return Ok(None);
            } else if is_linear {
                return Ok(Some(point.into_iter().map(Interval::from).collect()));
            }
            point = point.iter().map(|own| own.rounded_down(&scale)).collect();
            if steps.iter().all(|step| step.abs() < close) {
                break;
            }
        }
        let near = |own: &Ratio| Interval { low: own.clone(), high: own + &close * Ratio::whole(1 << 10) }.simplest();
        let fractions = Vec::from_iter(point.iter().map(near));
        if self.is_least(&fractions, context)? {
            return Ok(Some(fractions.into_iter().map(Interval::from).collect()));
        }
        let Some(margins) = fixed_point(&self.slopes(&point, std::iter::repeat(close)), context)? else {
            return Ok(None);
        };
        let mut above =
            Vec::from_iter(point.iter().zip(margins).map(|(own, margin)| (own + margin.abs()).rounded_down(&scale)));
        if self.at(&above).zip(&above).any(|(value, own)| value > *own) {
            above.fill(Ratio::ONE);
        }
        Ok(Some(point.into_iter().zip(above).map(|(low, high)| Interval { low, high }).collect()))
    }

    /// The polynomials are convex, so at any solution but the least their slopes stretch every positive direction.
    fn is_least(&self, point: &[Ratio], context: &Context) -> Result<bool> {
        if !self.at(point).eq(point.iter().cloned()) {
            return Ok(false);
        }
        let mut slopes = self.slopes(point, std::iter::repeat(Ratio::ZERO));
        let first = std::mem::replace(&mut slopes[0], Ratio::ONE.into());
        let Some(direction) = fixed_point(&slopes, context)? else { return Ok(false) };
        Ok(direction.iter().all(|part| *part > Ratio::ZERO) && first.at(&direction) <= Ratio::ONE)
    }
}
