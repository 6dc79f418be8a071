//! Exact chances from their residues.

use num_bigint::BigUint;
use num_traits::Pow;

use super::lanes::Residue;
use super::layout::Layout;
use crate::context::Context;
use crate::error::Result;
use crate::exact::Fraction;
use crate::exact::gcd::{Denominator, remainder};
use crate::exact::modular::{Remainders, inverse, multiply, power, primes_below};

/// About how many lanes the exact chance at p takes.
pub fn lanes_needed(p: &Fraction, layout: &Layout) -> f64 {
    1.0 + layout.unknowns() as f64 * (p.denominator() - 1_u32).bits() as f64 / 30.0
}

/// With p = a/b and n gates, every chance is a whole number of parts in `draws b^n`.
pub fn outcomes(p: &Fraction, layout: &Layout) -> Denominator {
    Denominator::new(Pow::pow(p.denominator().magnitude(), layout.unknowns()) * layout.draws())
}

/// Enough primes to recover a chance at one p from its residues.
pub struct Recovery {
    pub lanes: Vec<Residue>,
    /// `b^n` modulo each prime, which turns a chance into its number of parts.
    scales: Vec<u64>,
    remainders: Remainders,
    outcomes: Denominator,
}

impl Recovery {
    pub fn new(p: &Fraction, layout: &Layout, context: &Context) -> Result<Self> {
        // Each prime keeps the product of those before it.
        context.reserve((2.0 * lanes_needed(p, layout).powi(2)) as u128, "such a long fraction")?;
        let (open, whole, gates) = (p.numerator().magnitude(), p.denominator().magnitude(), layout.unknowns());
        let most = Pow::pow(whole, gates) * layout.draws();
        let (mut primes, mut modulus) = (Vec::new(), BigUint::from(1_u32));
        for prime in primes_below(Residue::PRIME_BOUND).filter(|&prime| remainder(whole, prime) != 0) {
            context.check()?;
            primes.push(prime);
            modulus *= prime;
            if modulus > most {
                break;
            }
        }
        let lane = |&prime: &u64| Residue::new(remainder(open, prime) * inverse(remainder(whole, prime), prime), prime);
        Ok(Self {
            lanes: primes.iter().map(lane).collect(),
            scales: primes.iter().map(|&prime| power(remainder(whole, prime), gates as u64, prime)).collect(),
            remainders: Remainders::new(&primes),
            outcomes: outcomes(p, layout),
        })
    }

    /// Takes one residue for each lane.
    pub fn fraction(&self, residues: &mut impl Iterator<Item = u32>) -> Fraction {
        let lanes = self.lanes.iter().zip(&self.scales).zip(residues);
        let parts = lanes.map(|((lane, &scale), residue)| multiply(residue.into(), scale, lane.prime.into()));
        Fraction::over(&self.remainders.combine(parts).into(), &self.outcomes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::Site;

    #[test]
    fn the_forecast_is_near_the_lanes_in_use() {
        let (context, p) = (Context::new(), Fraction::new(1, 1000));
        let layout = Layout::rectangle(30, 10, Site::Chance, &context).unwrap();
        let ratio = lanes_needed(&p, &layout) / Recovery::new(&p, &layout, &context).unwrap().lanes.len() as f64;
        assert!((0.9..1.1).contains(&ratio), "{ratio}");
    }
}
