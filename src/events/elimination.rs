//! Variable elimination. Each event in turn is summed out of the product of the tables that mention it.

use std::collections::BTreeSet;

use super::{Inquiry, Rule};
use crate::exact::{Odds, Weight};
use crate::support::context::Context;
use crate::support::error::Result;

/// A variable with more neighbours is never the best to take.
const MOST_NEIGHBOURS: usize = 30;

/// A weight for each combination of its variables' states. The last variable changes fastest.
struct Factor {
    variables: Vec<usize>,
    weights: Vec<Weight>,
}

pub struct Elimination {
    /// How many states each variable has.
    states: Vec<usize>,
    factors: Vec<Factor>,
    /// What the weights of all cases add up to.
    totals: Vec<Weight>,
    order: Vec<usize>,
    asked: usize,
}

impl Elimination {
    /// `None` if it would take more products than these.
    pub fn of(Inquiry { events, asked, given }: &Inquiry, most_products: u64) -> Option<Elimination> {
        let states = events.iter().map(|event| event.states).collect();
        let mut own = Elimination { states, factors: Vec::new(), totals: Vec::new(), order: Vec::new(), asked: *asked };
        for (number, event) in events.iter().enumerate() {
            match &event.rule {
                Rule::Table(rows) => own.add_table([&event.parents[..], &[number]].concat(), rows),
                Rule::Gate(state) => own.add_gate(&event.parents, number, *state),
            }
        }
        let yes = |&event: &usize| Factor { variables: vec![event], weights: vec![Weight::ZERO, Weight::ONE] };
        own.factors.extend(given.iter().map(yes));
        own.order = own.least_fill_first(most_products)?;
        Some(own)
    }

    fn add_table(&mut self, variables: Vec<usize>, rows: &[Odds<u32>]) {
        let states = self.states[variables[variables.len() - 1]];
        let total = rows.iter().fold(Weight::ONE, |total, row| total.lcm(&row.total));
        let mut weights = vec![Weight::ZERO; rows.len() * states];
        for (row, own) in rows.iter().zip(weights.chunks_mut(states)) {
            let scale = total.over(&row.total);
            for (state, weight) in &row.rows {
                own[*state as usize] = weight * &scale;
            }
        }
        self.totals.push(total);
        self.factors.push(Factor { variables, weights });
    }

    /// As a chain of gates with two parents, so that no table is wide.
    fn add_gate(&mut self, parents: &[usize], event: usize, state: u32) {
        let rows =
            [[0, 0], [0, 1], [1, 0], [1, 1]].map(|pair| Odds::certain(state ^ u32::from(!pair.contains(&state))));
        let mut so_far = parents[0];
        for &parent in parents.get(1..parents.len() - 1).unwrap_or_default() {
            self.states.push(2);
            self.add_table(vec![so_far, parent, self.states.len() - 1], &rows);
            so_far = self.states.len() - 1;
        }
        self.add_table(vec![so_far, parents[parents.len() - 1], event], &rows);
    }

    /// Always takes the variable that ties the fewest new pairs together (the min-fill rule).
    fn least_fill_first(&self, most_products: u64) -> Option<Vec<usize>> {
        let mut neighbours = vec![BTreeSet::new(); self.states.len()];
        for Factor { variables, .. } in &self.factors {
            for &variable in variables {
                neighbours[variable].extend(variables.iter().filter(|&&other| other != variable));
            }
        }
        let cost = |variable: usize, neighbours: &[BTreeSet<usize>]| {
            let own = &neighbours[variable];
            if own.len() > MOST_NEIGHBOURS {
                return (usize::MAX, u64::MAX, variable);
            }
            let apart = |&a: &usize| {
                own.range(..a)
                    .filter(|b| !neighbours[a].contains(b))
                    .map(|&b| self.states[a] * self.states[b])
                    .sum::<usize>()
            };
            let size =
                own.iter().chain([&variable]).fold(1u64, |size, &it| size.saturating_mul(self.states[it] as u64));
            (own.iter().map(apart).sum(), size, variable)
        };
        let mut costs = Vec::from_iter((0..self.states.len()).map(|variable| cost(variable, &neighbours)));
        let mut open = BTreeSet::from_iter(costs.iter().copied().filter(|cost| cost.2 != self.asked));
        let (mut order, mut products) = (Vec::new(), 0u64);
        while let Some((fill, size, variable)) = open.pop_first() {
            products = Some(products.checked_add(size)?).filter(|&products| products <= most_products)?;
            order.push(variable);
            let own = std::mem::take(&mut neighbours[variable]);
            let mut changed = own.clone();
            for &neighbour in &own {
                neighbours[neighbour].remove(&variable);
                neighbours[neighbour].extend(own.iter().filter(|&&other| other != neighbour));
                if fill > 0 {
                    changed.extend(&neighbours[neighbour]);
                }
            }
            for other in changed.into_iter().filter(|&other| other != self.asked) {
                open.remove(&costs[other]);
                costs[other] = cost(other, &neighbours);
                open.insert(costs[other]);
            }
        }
        Some(order)
    }

    pub fn odds(mut self, context: &Context) -> Result<Odds<Option<u32>>> {
        let mut turns = vec![self.order.len(); self.states.len()];
        for (turn, &variable) in self.order.iter().enumerate() {
            turns[variable] = turn;
        }
        // A factor waits in the bucket of its first variable to go.
        let mut buckets = Vec::from_iter((0..=self.order.len()).map(|_| Vec::new()));
        let bucket = |factor: &Factor| factor.variables.iter().map(|&it| turns[it]).min().unwrap_or(self.order.len());
        for factor in std::mem::take(&mut self.factors) {
            buckets[bucket(&factor)].push(factor);
        }
        for (turn, &variable) in self.order.iter().enumerate() {
            let factors = std::mem::take(&mut buckets[turn]);
            let others = BTreeSet::from_iter(factors.iter().flat_map(|it| &it.variables).filter(|&&it| it != variable));
            let sum = self.product(&factors, others.into_iter().copied().collect(), Some(variable), context)?;
            buckets[bucket(&sum)].push(sum);
        }
        let weights = self.product(&buckets[self.order.len()], vec![self.asked], None, context)?.weights;
        let all = self.totals.iter().fold(Weight::ONE, |all, total| all * total);
        let rest = weights.iter().fold(all, |rest, weight| rest - weight);
        Ok(Odds::distinct((0..).map(Some).zip(weights).chain([(None, rest)])).simplified())
    }

    /// The product of the factors as a table over these variables, summed over the one other that they may have.
    fn product(
        &self,
        factors: &[Factor],
        variables: Vec<usize>,
        summed: Option<usize>,
        context: &Context,
    ) -> Result<Factor> {
        let size: usize = variables.iter().map(|&it| self.states[it]).product();
        let bits: u64 = factors.iter().map(|it| it.weights.iter().map(Weight::bits).max().unwrap_or(0)).sum();
        context.reserve(size as u128 * u128::from(bits / 8 + 50), "summing out these events")?;
        let all = Vec::from_iter(variables.iter().copied().chain(summed));
        let strides =
            Vec::from_iter(factors.iter().map(|factor| Vec::from_iter(all.iter().map(|&it| self.stride(factor, it)))));
        let (mut digits, mut places) = (vec![0; all.len()], vec![0; factors.len()]);
        let (mut weights, terms) = (vec![Weight::ZERO; size], summed.map_or(1, |it| self.states[it]));
        for sum in &mut weights {
            context.check()?;
            for _ in 0..terms {
                let mut own = factors.iter().zip(&places).map(|(factor, &place)| &factor.weights[place]);
                if !own.clone().any(Weight::is_zero) {
                    let last = own.next_back().expect("each variable has its own table");
                    sum.add_product(&own.fold(Weight::ONE, |product, weight| product * weight), last);
                }
                // The digits count up, and each factor's place moves with them.
                for (at, digit) in digits.iter_mut().enumerate().rev() {
                    let before = std::mem::replace(digit, (*digit + 1) % self.states[all[at]]);
                    for (place, strides) in places.iter_mut().zip(&strides) {
                        *place = *place + *digit * strides[at] - before * strides[at];
                    }
                    if *digit > 0 {
                        break;
                    }
                }
            }
        }
        Ok(Factor { variables, weights })
    }

    /// How far the place in a factor moves with one state of a variable, which it may have twice or not at all.
    fn stride(&self, factor: &Factor, variable: usize) -> usize {
        factor.variables.iter().fold(0, |stride, &own| stride * self.states[own] + usize::from(own == variable))
    }
}
