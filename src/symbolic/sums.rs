//! Recognises sums as polynomials, harmonic numbers and geometric series.

use super::alphabet::{Alphabet, Meaning, Terms};
use super::factor::{factors, root};
use super::products::{Natural, is_positive, lowest_near};
use crate::exact::{Letter, Map, Ratio};

impl Alphabet {
    /// Whatever is not recognised stays an explicit sum.
    pub fn sum(&mut self, terms: &Terms, natural: Natural) -> Ratio {
        let (k, whole) = (terms.index, self.with_plain_harmonics(terms));
        let Some(parts) = whole.by_monomials(&self.atoms_in(&whole, k)) else {
            return self.atom(Meaning::Sum(terms.clone()));
        };
        let (mut sum, mut rational, mut rest) = (Ratio::ZERO, Ratio::ZERO, Ratio::ZERO);
        for (monomial, coefficient) in parts {
            if monomial == Ratio::ONE {
                rational += coefficient;
                continue;
            }
            let found = match self.growth(&monomial, k) {
                Some(growth) => self.geometric(&coefficient, &growth, k).map(|it| (it * &monomial, Ratio::ZERO)),
                None => self.by_parts(&coefficient, &monomial, k),
            };
            match found.and_then(|(upto, left)| Some((self.between(&upto, terms)?, left))) {
                Some((own, left)) => (sum, rational) = (sum + own, rational + left),
                None => rest += monomial * coefficient,
            }
        }
        let last = if rational.last_letter() > Some(k) { self.fresh() } else { k };
        let rational = rational.substitute(k, &Ratio::letter(last)).expect("a letter makes nothing zero");
        let (own, left) = self.rational_sum(&Terms { term: rational, index: last, ..terms.clone() }, natural);
        rest += left.substitute(last, &Ratio::letter(k)).expect("a letter makes nothing zero");
        sum + own + if rest.is_zero() { rest } else { self.atom(Meaning::Sum(Terms { term: rest, ..terms.clone() })) }
    }

    /// A sum's value, from that of all its terms up to the index.
    fn between(&mut self, upto: &Ratio, Terms { index, first, last, .. }: &Terms) -> Option<Ratio> {
        Some(self.substitute(upto, *index, last)? - self.substitute(upto, *index, &(first - Ratio::ONE))?)
    }

    /// The q for which q(k) growth^k is the sum of coefficient(j) growth^j up to k, give or take a constant.
    fn geometric(&mut self, coefficient: &Ratio, growth: &Ratio, k: Letter) -> Option<Ratio> {
        let (last, shrinks) = (self.fresh(), (!growth.is_zero()).then(|| growth.inverse())?);
        let coefficient = coefficient.substitute(k, &Ratio::letter(last))?;
        self.polynomial_solution(&shrinks, &coefficient, last)?.substitute(last, &Ratio::letter(k))
    }

    /// The term, with harmonic(k - 1) written by harmonic(k).
    fn with_plain_harmonics(&mut self, Terms { term, index, .. }: &Terms) -> Ratio {
        let k = Ratio::letter(*index);
        let before = Meaning::Harmonic(&k - Ratio::ONE, 1);
        let Some(letter) = term.letters().into_iter().find(|&letter| self.meanings[letter] == before) else {
            return term.clone();
        };
        let plain = self.atom(Meaning::Harmonic(k.clone(), 1)) - k.inverse();
        term.substitute(letter, &plain).expect("a letter makes nothing zero")
    }

    /// Abel's summation of (a polynomial + c/k) harmonic(k): a sum up to k, and a term that is still to be summed.
    fn by_parts(&mut self, coefficient: &Ratio, harmonic: &Ratio, index: Letter) -> Option<(Ratio, Ratio)> {
        let k = Ratio::letter(index);
        if *harmonic != self.atom(Meaning::Harmonic(k.clone(), 1)) {
            return None;
        }
        let pole = (coefficient * &k).substitute(index, &Ratio::ZERO)?;
        let upto = self.geometric(&(coefficient - &pole / &k), &Ratio::ONE, index)?;
        let squares = (harmonic.pow(2) + self.atom(Meaning::Harmonic(k.clone(), 2))) / Ratio::whole(2);
        let left = -&upto.substitute(index, &(&k - Ratio::ONE))? / &k;
        Some((upto * harmonic + pole * squares, left))
    }

    /// Of a rational function whose last letter is the index: what has been added up, and the term that is left.
    fn rational_sum(&mut self, terms: &Terms, natural: Natural) -> (Ratio, Ratio) {
        let (k, mut rest) = (terms.index, terms.term.clone());
        let mut harmonics: Map<(Ratio, u32), Ratio> = Map::default();
        for (factor, times) in factors(rest.denominator(), k).1 {
            // No term divides by zero, so all lie on the side of the root that the first does.
            let last_room = root(&factor, k)
                .filter(|it| is_positive(&(it - &terms.first), natural))
                .map(|it| it - &terms.last - Ratio::ONE);
            let natural = &|number: &Ratio| last_room.as_ref() == Some(number) || natural(number);
            let Some(((scale, low, high), root)) =
                self.distances(&factor, terms, natural).filter(|it| self.is_count(&it.1)).zip(root(&factor, k))
            else {
                continue;
            };
            let distance = Ratio::from(factor) / scale;
            for order in (1..=times).rev() {
                let power = distance.pow(order.into());
                let coefficient = (&rest * &power).substitute(k, &root).expect("the pole has been cleared");
                rest = rest - &coefficient / power;
                for (limit, part) in [(high.clone(), coefficient.clone()), (&low - Ratio::ONE, -&coefficient)] {
                    *harmonics.entry((limit, order)).or_default() += part;
                }
            }
        }
        let (mut sum, left) =
            match self.polynomial_solution(&Ratio::ONE, &rest, k).and_then(|it| self.between(&it, terms)) {
                Some(sum) => (sum, Ratio::ZERO),
                None => (Ratio::ZERO, rest),
            };
        for ((limit, order), coefficient) in &harmonics {
            let (lowest, between) = lowest_near(limit, harmonics.keys().filter(|it| it.1 == *order).map(|it| &it.0));
            let head = if lowest.is_zero() { Ratio::ZERO } else { self.atom(Meaning::Harmonic(lowest, *order)) };
            sum += coefficient * (head + between.map(|j| j.pow(-i64::from(*order))).sum::<Ratio>());
        }
        (sum, left)
    }
}
