//! Solves g(k) = a(k) g(k - 1) + b(k), and says how.

use std::convert::Infallible;

use super::alphabet::{Alphabet, Meaning, Terms};
use super::factor::{factors, root};
use super::products::Natural;
use super::{Proviso, Step, Style};
use crate::exact::{Letter, Ratio, solve_rows};

/// g(k) as some expression in g(k) and g(k - 1), for k above `base`, where g is `initial`.
pub struct Equation {
    /// What g is, in words.
    pub what: String,
    pub counter: Letter,
    /// The letters for g(k) and g(k - 1).
    pub unknowns: [Ratio; 2],
    pub value: Ratio,
    pub base: Ratio,
    pub initial: Ratio,
}

/// g(k) = `factor` g(k - 1) + `addend`.
pub struct Recurrence {
    pub counter: Letter,
    pub factor: Ratio,
    pub addend: Ratio,
    pub base: Ratio,
    pub initial: Ratio,
}

impl Alphabet {
    /// Two new letters.
    pub fn unknowns(&mut self) -> [Ratio; 2] {
        [(); 2].map(|()| Ratio::letter(self.fresh()))
    }

    /// The equation with its self-loop removed. `None` unless it is linear in its own unknowns, and has no others.
    pub fn recurrence(
        &self,
        equation: &Equation,
        steps: &mut Vec<Step>,
        provisos: &mut Vec<Proviso>,
    ) -> Option<Recurrence> {
        let Equation { counter, unknowns: [here, before], value, base, initial, .. } = equation;
        let at = |a: i64, b: i64| {
            value.substitute(here.last_letter()?, &Ratio::whole(a))?.substitute(before.last_letter()?, &Ratio::whole(b))
        };
        let rest = at(0, 0)?;
        let (stays, moves) = (at(1, 0)? - &rest, at(0, 1)? - &rest);
        let leaves = Ratio::ONE - &stays;
        let unknowns = (0..self.meanings.len()).filter(|&letter| matches!(self.meanings[letter], Meaning::Unknown(_)));
        let has_unknown = |part: &Ratio| unknowns.clone().any(|letter| self.depends_on(part, letter));
        let is_linear = &stays * here + &moves * before + &rest == *value;
        if !is_linear || leaves.is_zero() || [&stays, &moves, &rest].into_iter().any(has_unknown) {
            return None;
        }
        let k = Ratio::letter(*counter);
        let line = |terms: [&Ratio; 3], style| {
            let names = [self.g(&(&k - Ratio::ONE), style), self.g(&k, style), String::new()];
            let terms: Vec<_> = terms.into_iter().cloned().zip(names).collect();
            format!("{} = {}", self.g(&k, style), self.print_combination(&terms, style))
        };
        let (factor, addend) = (&moves / &leaves, &rest / &leaves);
        let meaning = format!("Let {} be {}. The recipe says:", self.g(&k, Style::Ascii), equation.what);
        steps.push(Step::show(meaning, |style| line([&moves, &stays, &rest], style)));
        steps.push(Step::show("", |style| format!("{} = {}", self.g(base, style), self.print(initial, style))));
        if !stays.is_zero() {
            steps.push(Step::show("Remove the self-loop:", |style| line([&factor, &Ratio::ZERO, &addend], style)));
            provisos.push(Proviso::weight(leaves, true));
        }
        Some(Recurrence { counter: *counter, factor, addend, base: base.clone(), initial: initial.clone() })
    }

    /// `equation` without the unknowns of `other`, which is solved for them.
    pub fn given(&mut self, equation: Equation, other: &Equation) -> Option<Equation> {
        let solved = self.recurrence(other, &mut Vec::new(), &mut Vec::new())?;
        let [here, before] = [other.unknowns[0].last_letter()?, other.unknowns[1].last_letter()?];
        let value = equation.value.substitute(here, &(&solved.factor * Ratio::letter(before) + &solved.addend))?;
        if !value.mentions(before) {
            return Some(Equation { value, ..equation });
        }
        let counter = self.counter("j");
        let earlier = self.solve(&solved, &(Ratio::letter(counter) - Ratio::ONE), &|_| false, &mut Vec::new());
        let value = self.substitute(&value, equation.counter, &Ratio::letter(counter))?.substitute(before, &earlier)?;
        Some(Equation { counter, value, ..equation })
    }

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
