//! Fits a formula to the first values of a sequence. Nothing here is a proof.
//!
//! Every fit is a recurrence whose coefficients are polynomials. With order 0 that is a rational function, and with order 1 and
//! no free term a hypergeometric one.

use std::cmp::Ordering;

use super::alphabet::{Alphabet, Meaning, Sequence};
use super::{Condition, Recurrence};
use crate::exact::{Letter, Ratio, Weight, solve_rows};
use crate::support::context::Context;
use crate::support::error::Result;

/// So many first values may fall outside a fit.
const MOST_SKIPPED: usize = 3;
const PRIME: i64 = (1 << 31) - 1;

/// Values at the whole numbers from `start` on.
#[derive(Clone, Copy)]
pub struct Values<'v> {
    pub start: i64,
    pub values: &'v [Ratio],
}

#[derive(Clone, Copy)]
struct Shape {
    order: usize,
    degree: usize,
    has_free_term: bool,
}

impl Shape {
    fn unknowns(self) -> usize {
        (self.order + 1 + usize::from(self.has_free_term)) * (self.degree + 1)
    }

    /// How many values fix a fit. As many again must bear it out.
    fn needs(self) -> usize {
        self.unknowns() + self.order
    }

    /// One equation for each value that has enough before it.
    fn rows(self, Values { start, values }: Values) -> impl Iterator<Item = Vec<Ratio>> {
        (self.order..values.len()).map(move |place| {
            let n = Ratio::whole(start + place as i64);
            let terms = (0..=self.order)
                .map(|back| values[place - back].clone())
                .chain(self.has_free_term.then_some(Ratio::ONE));
            let powers = |term: Ratio| Vec::from_iter((0..=self.degree as i64).map(|power| &term * n.pow(power)));
            terms.flat_map(powers).chain([Ratio::ZERO]).collect()
        })
    }
}

impl Values<'_> {
    fn after(self, skipped: usize) -> Self {
        Values { start: self.start + skipped as i64, values: &self.values[skipped..] }
    }
}

impl Alphabet {
    /// The simplest formula in `n` that the first half of the values gives and all of them bear out.
    pub fn fit(&mut self, known: Values, n: Letter, context: &Context) -> Result<Option<Ratio>> {
        let (mut recurrence, mut order) = (None, usize::MAX);
        for shape in shapes(known.values.len() / 2) {
            // Any multiple of a recurrence fits too, but only one of lower order may have a closed form.
            if shape.order >= order && shape.degree > 0 {
                continue;
            }
            for later in (0..=MOST_SKIPPED).filter(|skipped| 2 * shape.needs() + skipped <= known.values.len()) {
                let Some(rule) = rule(shape, known.after(later), n, context)? else { continue };
                let Some((formula, start)) = self.solved(&rule, known.after(later), n, context)? else { continue };
                let is_closed = !self.is_explicit(&formula);
                let Some(formula) = self.with_early_pieces(formula, start, known, n, context)? else { continue };
                if is_closed {
                    return Ok(Some(formula));
                }
                if shape.order < order {
                    (recurrence, order) = (Some(formula), shape.order);
                }
                break;
            }
        }
        Ok(self.by_parity(known, n, context)?.or(recurrence))
    }

    /// One closed formula for the even values and one for the odd.
    fn by_parity(&mut self, known: Values, n: Letter, context: &Context) -> Result<Option<Ratio>> {
        let (two, mut halves) = (Ratio::whole(2), Vec::new());
        for parity in 0..2 {
            let first = (parity - known.start).rem_euclid(2);
            let values = Vec::from_iter(known.values.iter().skip(first as usize).step_by(2).cloned());
            let half = Values { start: (known.start + first) / 2, values: &values };
            let mut found = None;
            for shape in
                shapes(values.len() / 2).into_iter().filter(|shape| shape.order + usize::from(shape.has_free_term) == 1)
            {
                let Some(rule) = rule(shape, half, n, context)? else { continue };
                found = self.solved(&rule, half, n, context)?.filter(|it| !self.is_explicit(&it.0));
                break;
            }
            let place = (Ratio::letter(n) - Ratio::whole(parity)) / &two;
            halves.extend(found.and_then(|(formula, _)| self.substitute(&formula, n, &place)));
        }
        let Ok([even, odd]) = <[Ratio; 2]>::try_from(halves) else { return Ok(None) };
        let remainder = self.atom(Meaning::Remainder(Ratio::letter(n), two));
        let formula = self.choice(Condition::new(&remainder, Ordering::Equal), even, odd);
        self.with_early_pieces(formula, known.start + MOST_SKIPPED as i64, known, n, context)
    }

    /// A formula for the rule, and from where it holds.
    fn solved(&mut self, rule: &[Ratio], known: Values, n: Letter, context: &Context) -> Result<Option<(Ratio, i64)>> {
        let order = rule.len() - 1;
        if order == 0 {
            return Ok(Some((rule[0].clone(), known.start)));
        }
        // It starts beyond the last place where the rule divides by zero, or forgets what came before.
        let breaks =
            rule.iter().map(Ratio::denominator).chain([rule[order].numerator()]).flat_map(|part| self.roots(part));
        let last_break = breaks.filter_map(|root| root.value.as_i64()).max().unwrap_or(i64::MIN / 2);
        let skipped = usize::try_from(last_break + 1 - order as i64 - known.start).unwrap_or(0);
        if skipped > MOST_SKIPPED || skipped + order > known.values.len() {
            return Ok(None);
        }
        let Values { start, values } = known.after(skipped);
        let formula = if rule.iter().all(Ratio::is_number) {
            let (z, x) = (self.fresh(), Ratio::letter(self.meanings.len() - 1));
            let denominator = (Ratio::ONE + &rule[0] - Ratio::polynomial(rule, &x)) * (Ratio::ONE - &x);
            let numerator =
                (Ratio::polynomial(&values[..=order], &x) * &denominator).in_powers_of(z).expect("it is a polynomial");
            let function =
                Ratio::polynomial(&numerator[..numerator.len().min(order + 1)], &x) / denominator * x.pow(start);
            self.series(&function, z, n, context)?.map(|series| series.formula)
        } else if let [addend, factor] = rule {
            let k = self.counter("k");
            let [addend, factor] =
                [addend, factor].map(|it| it.substitute(n, &Ratio::letter(k)).expect("a letter is no root"));
            let recurrence =
                Recurrence { counter: k, factor, addend, base: Ratio::whole(start), initial: values[0].clone() };
            Some(self.solve(&recurrence, &Ratio::letter(n), &|_| false, &mut Vec::new()))
        } else {
            let sequence =
                Sequence { index: Ratio::letter(n), rule: rule.to_vec(), start, first: values[..order].to_vec() };
            Some(self.atom(Meaning::Sequence(sequence)))
        };
        Ok(formula.map(|formula| (formula, start)))
    }

    /// With a piece for each value before `start` that it misses. `None` if it misses a later one.
    fn with_early_pieces(
        &mut self,
        formula: Ratio,
        start: i64,
        known: Values,
        n: Letter,
        context: &Context,
    ) -> Result<Option<Ratio>> {
        let mut pieced = formula.clone();
        for (value, place) in known.values.iter().zip(known.start..) {
            if self.value_if_any(&formula, &[(n, Ratio::whole(place))], context)?.as_ref() == Some(value) {
                continue;
            } else if place >= start {
                return Ok(None);
            }
            let condition = Condition::new(&(Ratio::letter(n) - Ratio::whole(place)), Ordering::Equal);
            pieced = self.choice(condition, value.clone(), pieced);
        }
        Ok(Some(pieced))
    }
}

/// Those that so many values fix, the simplest first.
fn shapes(values: usize) -> Vec<Shape> {
    let mut shapes = Vec::new();
    for (order, degree) in (0..values).flat_map(|order| (0..values).map(move |degree| (order, degree))) {
        shapes.extend([false, true].map(|has_free_term| Shape { order, degree, has_free_term }));
    }
    shapes.retain(|shape| shape.needs() <= values && (shape.order > 0 || shape.has_free_term));
    // A rational function is hypergeometric too, but shorter.
    shapes.sort_by_key(|shape| (shape.order > 0, shape.needs()));
    shapes
}

/// As a [`Sequence`] has it.
fn rule(shape: Shape, known: Values, n: Letter, context: &Context) -> Result<Option<Vec<Ratio>>> {
    context.check()?;
    let rows = Vec::from_iter(shape.rows(known));
    if has_full_rank(&rows, shape.unknowns()) {
        return Ok(None);
    }
    let fitted = solve_rows(rows[..shape.unknowns()].to_vec(), shape.unknowns(), &Ratio::ONE, &|| context.check())?;
    let fitted = fitted.expect("zeros would do");
    let holds = |row: &Vec<Ratio>| row.iter().zip(&fitted).map(|(a, b)| a * b).sum::<Ratio>().is_zero();
    let mut polynomials =
        Vec::from_iter(fitted.chunks(shape.degree + 1).map(|it| Ratio::polynomial(it, &Ratio::letter(n))));
    let leading = -&polynomials.remove(0);
    if leading.is_zero() || !rows.iter().all(holds) {
        return Ok(None);
    }
    polynomials.resize(shape.order + 1, Ratio::ZERO);
    polynomials.rotate_right(1);
    while polynomials.len() > 1 && polynomials.pop_if(|last| last.is_zero()).is_some() {}
    Ok(Some(polynomials.into_iter().map(|it| it / &leading).collect()))
}

/// Modulo a prime, which is quick, and rules out nearly every shape that does not fit.
fn has_full_rank(rows: &[Vec<Ratio>], columns: usize) -> bool {
    let residue =
        |weight: Weight| Ratio::from(weight).modulo(&Ratio::whole(PRIME)).and_then(|it| it.as_i64()).unwrap_or(0);
    let residues = |row: &Vec<Ratio>| Vec::from_iter(Ratio::share_denominator(row.iter()).0.into_iter().map(residue));
    let mut rows = Vec::from_iter(rows.iter().take(columns + 2).map(residues));
    for column in 0..columns {
        let Some(place) = rows.iter().position(|row| row[column] != 0) else { return false };
        let pivot = rows.swap_remove(place);
        for row in &mut rows {
            let own = row[column];
            for (entry, by) in row.iter_mut().zip(&pivot) {
                *entry = (*entry * pivot[column] - own * by).rem_euclid(PRIME);
            }
        }
    }
    true
}
