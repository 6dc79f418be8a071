//! Between rational generating functions and their coefficients, which are sums of polynomials times powers.

use super::alphabet::{Alphabet, Meaning};
use super::factor::{factors, root};
use crate::exact::{Letter, Ratio, Weight, solve_rows};
use crate::support::context::Context;
use crate::support::error::Result;

/// A formula has up to so many terms, and a polynomial whose roots are no fractions up to this degree.
const MOST_TERMS: usize = 48;
const MOST_ROOTS: usize = 20;

/// The coefficients of a power series.
pub struct Series {
    /// The first few, before the formula holds.
    pub head: Vec<Ratio>,
    /// In the index.
    pub formula: Ratio,
}

impl Alphabet {
    /// `None` unless it is a rational function of `z`, and of modest degree.
    pub fn series(&mut self, function: &Ratio, z: Letter, index: Letter, context: &Context) -> Result<Option<Series>> {
        let [numerator, mut denominator] =
            [function.numerator(), function.denominator()].map(|part| part.in_powers_of(z));
        let pole = denominator.iter().take_while(|coefficient| coefficient.is_zero()).count();
        denominator.drain(..pole);
        let degree = denominator.len() - 1;
        let is_simple = !self.has_atoms_in(function, z) && degree <= MOST_TERMS;
        let Some(basis) = is_simple.then(|| self.solutions(&denominator, index)).flatten() else { return Ok(None) };

        let start = numerator.len().saturating_sub(degree).max(pole);
        let mut terms: Vec<Ratio> = Vec::new();
        for place in 0..start + degree {
            context.check()?;
            let earlier = terms.iter().rev().zip(&denominator[1..]).map(|(term, by)| term * Ratio::from(by.clone()));
            let own = numerator.get(place).cloned().map_or(Ratio::ZERO, Ratio::from);
            terms.push((own - earlier.sum::<Ratio>()) / Ratio::from(denominator[0].clone()));
        }
        let mut rows = Vec::new();
        for (place, term) in terms.iter().enumerate().skip(start) {
            let at = Ratio::from((place - pole) as u64);
            let row = basis.iter().map(|solution| self.substitute(solution, index, &at)).chain([Some(term.clone())]);
            rows.extend(row.collect::<Option<Vec<Ratio>>>());
        }
        let weights = solve_rows(rows, degree, &Ratio::ZERO, &|| context.check())?;
        let formula = weights.map(|weights| weights.iter().zip(basis).map(|(weight, it)| weight * it).sum());
        Ok(formula.map(|formula| Series { head: terms[pole..start].to_vec(), formula }))
    }

    /// A basis for the sequences whose generating functions have this below the line.
    fn solutions(&mut self, denominator: &[Weight], index: Letter) -> Option<Vec<Ratio>> {
        let (x, k) = (self.fresh(), Ratio::letter(index));
        let polynomial =
            |rising: Vec<Weight>| rising.iter().rev().fold(Weight::ZERO, |sum, it| sum * Weight::letter(x) + it);
        let (mut rest, mut basis) = (polynomial(denominator.iter().rev().cloned().collect()), Vec::new());
        // Each round takes every root once.
        for round in 0.. {
            if !rest.mentions(x) {
                break;
            }
            let slopes = rest.coefficients(x).iter().zip(0..).skip(1).map(|(it, power)| it * Weight::Small(power));
            let repeated = rest.gcd(&polynomial(slopes.collect()));
            for (factor, _) in factors(&rest.over(&repeated), x).1 {
                if let Some(root) = root(&factor, x) {
                    basis.push(k.pow(round) * self.power(&root, &k));
                    continue;
                }
                let (leading, lower) = factor.coefficients(x).split_last().filter(|it| it.1.len() <= MOST_ROOTS)?;
                let lower = Vec::from_iter(lower.iter().map(|it| Ratio::new(it, leading)));
                for shift in 0..lower.len() as u64 {
                    basis.push(k.pow(round) * self.root_sum(&lower, &[Ratio::ONE], &(&k + Ratio::from(shift))));
                }
            }
            rest = repeated;
        }
        Some(basis)
    }

    /// The sum of `formula` z^index from index 0 on. `None` unless the formula is a sum of polynomials times powers.
    pub fn generating_function(&mut self, formula: &Ratio, index: Letter, z: Letter) -> Option<Ratio> {
        let (x, mut denominator) = (Ratio::letter(z), Weight::ONE);
        for (monomial, coefficient) in formula.by_monomials(&self.atoms_in(formula, index))? {
            let own = match monomial.last_letter().map(|letter| (letter, &self.meanings[letter])) {
                Some((letter, Meaning::RootSum(sum))) if monomial == Ratio::letter(letter) => {
                    if !(&sum.exponent - Ratio::letter(index)).is_number() {
                        return None;
                    }
                    let reversed =
                        Vec::from_iter([&Ratio::ONE].into_iter().chain(sum.polynomial.iter().rev()).cloned());
                    Ratio::polynomial(&reversed, &x)
                }
                _ => Ratio::ONE - self.growth(&monomial, index)? * &x,
            };
            denominator = denominator.lcm(&own.numerator().pow(coefficient.in_powers_of(index)?.len() as u64));
        }
        let degree = denominator.in_powers_of(z).len() - 1;
        let terms = (0..degree as u64).map(|place| self.substitute(formula, index, &place.into()));
        let product = Ratio::polynomial(&terms.collect::<Option<Vec<_>>>()?, &x) * Ratio::from(denominator.clone());
        let numerator = Vec::from_iter(product.in_powers_of(z)?.into_iter().take(degree));
        Some(Ratio::polynomial(&numerator, &x) / Ratio::from(denominator))
    }

    /// By what it is multiplied with each step of the index, if that is always the same.
    pub(super) fn growth(&mut self, term: &Ratio, index: Letter) -> Option<Ratio> {
        let growth = self.substitute(term, index, &(Ratio::letter(index) + Ratio::ONE))? / term;
        let growth = self.without_squared_signs(&growth);
        (!self.depends_on(&growth, index)).then_some(growth)
    }
}
