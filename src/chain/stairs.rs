//! Chains that never go back, where most states can step to most later ones. Every sum of arrivals then needs the
//! denominators of all the earlier states, so one denominator serves for all, and no gcd is taken.

use super::Components;
use super::machine::{Edge, Machine, Next};
use crate::exact::{Mass, Ratio, Weight};
use crate::support::context::Context;
use crate::support::error::Result;

impl Machine {
    /// The states in order, if they make such stairs and all gains are whole numbers.
    pub(super) fn stairs(&self, components: &Components) -> Option<Vec<usize>> {
        let (count, edges) = (self.states.len(), || self.states.iter().flatten());
        let is_plain = |edge: &Edge| edge.chance.is_number() && edge.effect.iter().all(|gain| gain.as_i64().is_some());
        if count < 8 || edges().count() / count < count / 8 || !edges().all(is_plain) {
            return None;
        }
        let order = Vec::from_iter(components.iter().rev().map(|component| component[0]));
        let is_step = |pair: &&[usize]| self.states[pair[0]].iter().any(|edge| edge.to == Next::State(pair[1]));
        (order.len() == count && 2 * order.windows(2).filter(is_step).count() > count).then_some(order)
    }

    /// The moments of the paths to each exit, for so many sets of columns.
    pub(super) fn descend(&self, order: &[usize], sets: usize, context: &Context) -> Result<Vec<Vec<Mass>>> {
        // The exits come after the states.
        let mut arrived = vec![vec![Weight::ZERO; sets]; order.len() + self.exits];
        let (mut denominator, lease) = (Weight::ONE, context.lease());
        arrived[0][0] = Weight::ONE;
        for &state in order {
            lease.set((arrived.len() * sets) as u64 * denominator.bits() / 8);
            context.check()?;
            let edges = &self.states[state];
            let (weights, all) = Ratio::share_denominator(edges.iter().map(|edge| &edge.chance));
            let (loops, onward): (Vec<_>, Vec<_>) =
                edges.iter().zip(&weights).partition(|it| it.0.to == Next::State(state));
            // Each further factor of a moment goes round the loops once more.
            let leaving = loops.iter().fold(all, |rest, (_, weight)| rest - *weight);
            let scale = leaving.pow(if loops.is_empty() { 1 } else { u64::from(sets.ilog2()) + 1 });
            for numerator in arrived.iter_mut().flatten() {
                *numerator = &*numerator * &scale;
            }
            denominator = denominator * scale;
            // From the first arrivals to all visits, for each unit of an edge's weight.
            let mut visits = std::mem::take(&mut arrived[state]);
            for set in 0..sets {
                let again =
                    loops.iter().fold(Weight::ZERO, |sum, (edge, weight)| sum + gained(&visits, set, edge) * *weight);
                visits[set] = (&visits[set] + again).over(&leaving);
            }
            for (edge, weight) in onward {
                let target = match edge.to {
                    Next::State(state) => state,
                    Next::Exit(exit) => order.len() + exit,
                };
                for (set, sum) in arrived[target].iter_mut().enumerate() {
                    sum.add_product(&(&visits[set] + gained(&visits, set, edge)), weight);
                }
            }
        }
        let masses = |tops: Vec<Weight>| {
            tops.into_iter().map(|numerator| Mass { numerator, denominator: denominator.clone() }).collect()
        };
        Ok(arrived.split_off(order.len()).into_iter().map(masses).collect())
    }
}

/// What an edge's gains add to the moment of `set`.
fn gained(moments: &[Weight], set: usize, edge: &Edge) -> Weight {
    let mut sum = Weight::ZERO;
    for before in (0..set).filter(|before| before & !set == 0) {
        let gains = edge.effect.iter().enumerate().filter(|(column, _)| (set ^ before) >> column & 1 == 1);
        sum.add_product(&moments[before], &gains.fold(Weight::ONE, |product, (_, gain)| product * gain.numerator()));
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stairs_agree_with_the_general_flow() {
        let edge = |from: usize, to: usize| Edge {
            to: if to < 10 { Next::State(to) } else { Next::Exit(0) },
            chance: Ratio::from((1 + from * to % 3) as u64) / Ratio::whole(37 + from as i64),
            effect: [Ratio::whole(to as i64 % 4 - 1), Ratio::from(from as u64)].into_iter().collect(),
        };
        // Every other state has a loop.
        let states = (0..10).map(|from| (from + from % 2..=10).map(|to| edge(from, to)).collect()).collect();
        let machine = Machine { states, exits: 1, columns: 2 };
        let order = machine.stairs(&machine.components()).unwrap();
        let moments = machine.descend(&order, 4, &Context::new()).unwrap().remove(0);
        let plain = Context::new().without_shortcuts();
        let mass = machine.mass(&plain).unwrap();
        let expected = machine.means(&plain).unwrap().into_iter().map(|mean| mean * &mass);
        assert_eq!(Vec::from_iter(moments.iter().map(Mass::reduced)), Vec::from_iter(expected));
    }
}
