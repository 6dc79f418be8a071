//! Sparse elimination of states, over any field.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::Hash;

use crate::exact::{Mass, Ratio};
use crate::support::context::Context;
use crate::support::error::Result;

pub trait Field {
    type Number: Clone + Hash;
    fn multiply(&self, a: &Self::Number, b: &Self::Number) -> Self::Number;
    fn add(&self, a: &Self::Number, b: &Self::Number) -> Self::Number;
    fn subtract(&self, a: &Self::Number, b: &Self::Number) -> Self::Number;
    fn inverse(&self, a: &Self::Number) -> Option<Self::Number>;
}

/// `own * x[j] = b[j] + (the sum of coefficient * x[i])`, with the other unknowns i in rising order.
#[derive(Clone)]
pub struct Equation<T> {
    pub own: T,
    pub others: Vec<(usize, T)>,
}

/// A system made triangular, ready for any right-hand side.
pub struct Factors<T> {
    pub order: Vec<usize>,
    /// For each equation, the multiples of earlier ones that were added to it.
    pub earlier: Vec<Vec<(usize, T)>>,
    /// Each equation in later unknowns only, with `own` inverted.
    pub later: Vec<Equation<T>>,
}

/// Always takes the unknown that costs least to remove (Markowitz's rule). A chain that can be left never needs
/// another pivot than its own; `None` says that one was zero all the same, as it may be modulo a prime.
pub fn eliminate<F: Field>(
    field: &F,
    mut rows: Vec<Equation<F::Number>>,
    context: &Context,
) -> Result<Option<Factors<F::Number>>> {
    let count = rows.len();
    let mut users = vec![Vec::new(); count];
    for (row, equation) in rows.iter().enumerate() {
        for other in &equation.others {
            users[other.0].push(row);
        }
    }
    let mut uses: Vec<usize> = users.iter().map(Vec::len).collect();
    let mut cheapest: BinaryHeap<_> = (0..count).map(|k| Reverse((uses[k] * rows[k].others.len(), k))).collect();
    let (mut order, mut earlier, mut done) = (Vec::new(), vec![Vec::new(); count], vec![false; count]);
    let (mut merged, mut entries, lease) = (Vec::new(), uses.iter().sum::<usize>(), context.lease());
    while let Some(Reverse((cost, k))) = cheapest.pop() {
        if done[k] || cost != uses[k] * rows[k].others.len() {
            continue;
        }
        context.check()?;
        if order.len() % 256 == 255 {
            context.progress("solving a cycle", order.len() as u64, Some(count as u64));
        }
        let Some(inverse) = field.inverse(&rows[k].own) else { return Ok(None) };
        let pivot = std::mem::take(&mut rows[k].others);
        done[k] = true;
        let changed: Vec<usize> = std::mem::take(&mut users[k]).into_iter().filter(|&j| !done[j]).collect();
        for &j in &changed {
            // With formulas for numbers, one row can take long.
            lease.cover(entries, &(j, pivot.first()))?;
            let Equation { own, others } = &mut rows[j];
            let place = others.binary_search_by_key(&k, |other| other.0).expect("it is listed as a user");
            let factor = field.multiply(&others.remove(place).1, &inverse);
            let mut old = others.drain(..).peekable();
            for (i, coefficient) in &pivot {
                let extra = field.multiply(&factor, coefficient);
                merged.extend(std::iter::from_fn(|| old.next_if(|other| other.0 < *i)));
                if *i == j {
                    *own = field.subtract(own, &extra);
                } else if let Some((_, present)) = old.next_if(|other| other.0 == *i) {
                    merged.push((*i, field.add(&present, &extra)));
                } else {
                    merged.push((*i, extra));
                    users[*i].push(j);
                    uses[*i] += 1;
                    entries += 1;
                }
            }
            merged.extend(old);
            std::mem::swap(others, &mut merged);
            earlier[j].push((k, factor));
        }
        for other in &pivot {
            uses[other.0] -= 1;
        }
        let touched = changed.into_iter().chain(pivot.iter().map(|other| other.0));
        cheapest.extend(touched.map(|j| Reverse((uses[j] * rows[j].others.len(), j))));
        rows[k] = Equation { own: inverse, others: pivot };
        order.push(k);
    }
    Ok(Some(Factors { order, earlier, later: rows }))
}

/// Fractions and rational functions.
pub struct Ratios;

impl Field for Ratios {
    type Number = Ratio;
    fn multiply(&self, a: &Ratio, b: &Ratio) -> Ratio {
        a * b
    }
    fn add(&self, a: &Ratio, b: &Ratio) -> Ratio {
        a + b
    }
    fn subtract(&self, a: &Ratio, b: &Ratio) -> Ratio {
        a - b
    }
    fn inverse(&self, a: &Ratio) -> Option<Ratio> {
        (!a.is_zero()).then(|| a.inverse())
    }
}

impl Factors<Ratio> {
    pub fn solve(&self, mut x: Vec<Mass>, context: &Context) -> Result<Vec<Mass>> {
        let gather = |x: &mut [Mass], j: usize, terms: &[(usize, Ratio)]| {
            for (i, coefficient) in terms {
                let term = x[*i].times(coefficient);
                x[j].add(term);
            }
            context.check()
        };
        for &j in &self.order {
            gather(&mut x, j, &self.earlier[j])?;
        }
        for &j in self.order.iter().rev() {
            gather(&mut x, j, &self.later[j].others)?;
            x[j] = x[j].times(&self.later[j].own);
        }
        Ok(x)
    }
}
