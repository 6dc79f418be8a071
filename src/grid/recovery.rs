//! Exact chances from their residues.

use num_bigint::BigUint;

use super::build::{Build, Engine};
use super::circuit::Weighing;
use super::importance::Importance;
use super::lanes::Residue;
use super::sweep::run_all;
use crate::exact::gcd::{Denominator, remainder};
use crate::exact::modular::{Remainders, multiply, primes_below};
use crate::exact::{Fraction, Map};
use crate::support::context::Context;
use crate::support::error::Result;

/// About how many lanes it takes to tell so many cases apart.
pub fn lanes_for(cases: &BigUint) -> f64 {
    1.0 + cases.bits() as f64 / 30.0
}

/// Enough primes to recover a chance from its residues.
pub struct Recovery {
    /// For each prime, one for each kind of gate.
    lanes: Vec<Residue>,
    /// Each prime, and the cases modulo that, which turn a chance into its number of them.
    scales: Vec<(u64, u64)>,
    remainders: Remainders,
    outcomes: Denominator,
}

impl Recovery {
    /// With these chances for the kinds of gate, whose denominators multiply to `cases` over all gates, every chance is
    /// a whole number of parts in `draws` times that.
    pub fn new(chances: &[Fraction], cases: BigUint, draws: usize, context: &Context) -> Result<Self> {
        // Each prime keeps the product of those before it.
        let primes = lanes_for(&cases);
        context.reserve((primes * (2.0 * primes + 24.0 * chances.len() as f64)) as u128, "such a long fraction")?;
        let (most, mut modulus) = (&cases * draws, BigUint::from(1_u32));
        let mut distinct = Map::<&Fraction, ()>::default();
        let kinds = Vec::from_iter(chances.iter().map(|chance| distinct.insert_full(chance, ()).0));
        let (mut lanes, mut scales) = (Vec::new(), Vec::new());
        for prime in primes_below(Residue::PRIME_BOUND) {
            context.check()?;
            let scale @ 1.. = remainder(&cases, prime) else { continue };
            let residues = Vec::from_iter(distinct.keys().map(|chance| Residue::of(chance, prime)));
            lanes.extend(kinds.iter().map(|&kind| residues[kind]));
            scales.push((prime, scale));
            modulus *= prime;
            if modulus > most {
                break;
            }
        }
        let remainders = Remainders::new(&Vec::from_iter(scales.iter().map(|scale| scale.0)));
        Ok(Self { lanes, scales, remainders, outcomes: Denominator::new(most) })
    }

    /// The chance of winning for each, from sweeps that they share.
    pub(super) fn all(recoveries: &[Self], build: &Build<impl Engine>) -> Result<Vec<Fraction>> {
        let lanes = Vec::from_iter(recoveries.iter().flat_map(|recovery| recovery.lanes.iter().copied()));
        let mut residues = build.won(&lanes)?.into_iter();
        recoveries.iter().map(|recovery| build.context.check().map(|()| recovery.fraction(&mut residues))).collect()
    }

    /// Of each of so many places or parts. One that has no gate has none.
    pub fn importance(&self, places: usize, build: &Build) -> Result<Vec<Fraction>> {
        let Build { kinds, context, .. } = *build;
        let residues = build.swept(("importance", &self.lanes), self.scales.len(), &|automaton, primes| {
            let lanes = &self.lanes[primes.start * kinds..primes.end * kinds];
            let mut residues = vec![0; primes.len() * places];
            for (row, gains) in
                residues.chunks_mut(places).zip(run_all(automaton, &Importance(automaton), lanes, context)?)
            {
                let gates = automaton.layers.iter().filter(|layer| layer.weighing == Weighing::Chance);
                gates.zip(gains).for_each(|(layer, gain)| row[layer.place] = gain);
            }
            Ok(residues)
        })?;
        let at = |place: usize| self.fraction(&mut residues[place..].iter().step_by(places).copied());
        (0..places).map(|place| context.check().map(|()| at(place))).collect()
    }

    /// Takes one residue for each prime.
    fn fraction(&self, residues: &mut impl Iterator<Item = u32>) -> Fraction {
        let parts =
            self.scales.iter().zip(residues).map(|(&(prime, scale), residue)| multiply(residue.into(), scale, prime));
        Fraction::over(&self.remainders.combine(parts).into(), &self.outcomes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_forecast_is_near_the_lanes_in_use() {
        let cases = BigUint::from(1000_u32).pow(300);
        let recovery = Recovery::new(&[Fraction::new(1, 1000)], cases.clone(), 1, &Context::new()).unwrap();
        let ratio = lanes_for(&cases) / recovery.lanes.len() as f64;
        assert!((0.9..1.1).contains(&ratio), "{ratio}");
    }
}
