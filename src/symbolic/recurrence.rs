//! Solves g(k) = a(k) g(k - 1) + b(k), and says how.

use std::convert::Infallible;

use super::alphabet::{Alphabet, Meaning, Terms};
use super::factor::{factors, root};
use super::products::Natural;
use super::{Step, Style};
use crate::exact::{Letter, Ratio, solve_rows};

/// g(k) = `factor` g(k - 1) + `addend`.
pub struct Recurrence {
    pub counter: Letter,
    pub factor: Ratio,
    pub addend: Ratio,
    pub base: Ratio,
    pub initial: Ratio,
}

impl Alphabet {
    /// g at `target`.
    pub fn solve(&mut self, recurrence: &Recurrence, target: &Ratio, natural: Natural, steps: &mut Vec<Step>) -> Ratio {
        let Recurrence { counter: k, factor, addend, base, initial } = recurrence;
        let over = |term: &Ratio, index, last: &Ratio| Terms {
            term: term.clone(),
            index,
            first: base + Ratio::ONE,
            last: last.clone(),
        };
        let mut forms: Vec<(&str, Ratio)> = Vec::new();
        let particular = self.polynomial_solution(factor, addend, *k).filter(|_| *factor != Ratio::ONE);
        let ends = particular.and_then(|it| Some([it.substitute(*k, base)?, it.substitute(*k, target)?]));
        if let Some([first, last]) = ends {
            let text = if addend.is_zero() {
                "Unroll it into a product:"
            } else {
                "Take away a polynomial that fits, and unroll the rest into a product:"
            };
            let whole = |product: Ratio| &last + (initial - &first) * product;
            forms.push((text, whole(self.atom(Meaning::Product(over(factor, *k, target))))));
            forms.extend(
                self.product(&over(factor, *k, target), natural).into_iter().map(|(text, it)| (text, whole(it))),
            );
        } else {
            // Each addend is multiplied by the factors that come after it.
            let mut terms = over(addend, *k, target);
            let mut scale = Ratio::ONE;
            let mut start = initial.clone();
            if *factor != Ratio::ONE {
                let j = self.counter("j");
                let renamed = self.substitute(addend, *k, &Ratio::letter(j)).expect("a new letter makes nothing zero");
                let [so_far, all] =
                    [&Ratio::letter(j), target].map(|last| self.simplest_product(&over(factor, *k, last), natural));
                let is_explicit =
                    |(letter, it): (Letter, &Meaning)| matches!(it, Meaning::Product(_)) && all.mentions(letter);
                let may_vanish = factor.last_letter() == Some(*k)
                    && factors(factor.numerator(), *k).1.iter().any(|(it, _)| {
                        root(it, *k).is_some() && self.distances(it, &over(factor, *k, target), natural).is_none()
                    });
                if may_vanish || self.meanings.iter().enumerate().any(is_explicit) {
                    // One of these factors may be zero, so they cannot be divided by.
                    let later = Terms { first: Ratio::letter(j) + Ratio::ONE, ..over(factor, *k, target) };
                    (terms, start) = (over(&(renamed * self.atom(Meaning::Product(later))), j, target), start * all);
                } else {
                    (terms, scale) = (over(&(renamed / so_far), j, target), all);
                }
            }
            forms.push(("Unroll it into a sum:", &scale * (&start + self.atom(Meaning::Sum(terms.clone())))));
            let text = "Split the terms into a polynomial and partial fractions, and add up each:";
            forms.push((text, &scale * (start + self.sum(&terms, natural))));
        }
        forms.dedup_by(|next, kept| next.1 == kept.1);
        for (text, form) in &forms {
            steps.push(Step::show(*text, |style| format!("{} = {}", self.g(target, style), self.print(form, style))));
        }
        forms.pop().expect("there is a first form").1
    }

    fn g(&self, argument: &Ratio, style: Style) -> String {
        format!("g({})", self.print(argument, style))
    }

    /// A polynomial q with q(k) = `factor` q(k - 1) + `addend`, by comparing coefficients.
    pub(super) fn polynomial_solution(&self, factor: &Ratio, addend: &Ratio, k: Letter) -> Option<Ratio> {
        let (x, back) = (Ratio::letter(k), Ratio::letter(k) - Ratio::ONE);
        if factor.is_zero() && !self.has_atoms_in(addend, k) {
            return Some(addend.clone());
        }
        if addend.is_zero() || factor.last_letter().max(addend.last_letter()) > Some(k) {
            return addend.is_zero().then_some(Ratio::ZERO);
        }
        let unknowns = addend.numerator().coefficients(k).len() + 2;
        let columns: Vec<Ratio> =
            (0..unknowns as i64).map(|power| x.pow(power) - factor * back.pow(power)).chain([addend.clone()]).collect();
        let columns = Ratio::share_denominator(columns.iter()).0;
        let row = |power: usize| {
            columns.iter().map(|it| it.coefficients(k).get(power).cloned().map_or(Ratio::ZERO, Ratio::from)).collect()
        };
        let rows = (0..columns.iter().map(|it| it.coefficients(k).len()).max()?).map(row).collect();
        let Ok(coefficients) = solve_rows::<Infallible>(rows, unknowns, &Ratio::ZERO, &|| Ok(()));
        Some(Ratio::polynomial(&coefficients?, &x))
    }
}
