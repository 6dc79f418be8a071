//! Randomness from a random generator.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use dashmap::DashMap;
use rand_xoshiro::rand_core::RngCore;
use rustc_hash::FxBuildHasher;

use super::number::Number;
use super::table::{Known, Play, Randomness};
use super::value::Face;
use crate::program::Program;
use crate::simulate::trials::{Rng, below};
use crate::support::context::Context;
use crate::syntax::tree::Expr;

/// The statistics that rolls depend on. An estimate would not do there: `r >= mean(r)` turns on its last digit.
pub struct ExactStatistics<'a> {
    program: &'a Program,
    context: &'a Context,
    found: DashMap<(usize, Known<'a>), Face<'a>, FxBuildHasher>,
    used: AtomicBool,
}

impl<'a> ExactStatistics<'a> {
    pub fn new(program: &'a Program, context: &'a Context) -> Self {
        ExactStatistics { program, context, found: DashMap::default(), used: AtomicBool::new(false) }
    }

    /// Whether any was asked for since the last call.
    pub fn were_used(&self) -> bool {
        self.used.swap(false, Relaxed)
    }

    fn get(&self, statistic: &'a Expr, known: Known<'a>) -> Play<Face<'a>> {
        if !self.used.load(Relaxed) {
            self.used.store(true, Relaxed);
        }
        let key = (std::ptr::from_ref(statistic).addr(), known);
        if let Some(number) = self.found.get(&key) {
            return Ok(number.clone());
        }
        let held: Vec<_> = key.1.iter().map(|(variable, value)| (*variable, value.held())).collect();
        let number = Face::of(&self.program.statistic(statistic, &held, self.context)?);
        self.found.insert(key, number.clone());
        Ok(number)
    }
}

pub struct Random<'a, 'r> {
    pub rng: &'r mut Rng,
    pub statistics: &'r ExactStatistics<'a>,
}

impl<'a> Randomness<'a> for Random<'a, '_> {
    #[inline]
    fn below(&mut self, bound: u64) -> Play<u64> {
        Ok(below(self.rng, bound))
    }

    fn pick(&mut self, weights: &[Number]) -> Play<usize> {
        let total: f64 = weights.iter().map(Number::to_f64).sum();
        if !total.is_normal() {
            let largest = weights.iter().max().expect("there are weights");
            return self.pick(&weights.iter().map(|weight| weight.over(largest)).collect::<Result<Vec<_>, _>>()?);
        }
        let mut left = (self.rng.next_u64() >> 11) as f64 / (1u64 << 53) as f64 * total;
        let place = weights.iter().position(|weight| {
            left -= weight.to_f64();
            left < 0.0
        });
        // Rounding can leave a sliver past the last weight.
        Ok(place
            .or_else(|| weights.iter().rposition(|weight| *weight != Number::ZERO))
            .expect("some weight is positive"))
    }

    fn statistic(&mut self, statistic: &'a Expr, known: Known<'a>) -> Play<Face<'a>> {
        self.statistics.get(statistic, known)
    }
}
