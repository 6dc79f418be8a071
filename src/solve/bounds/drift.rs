//! Proofs about a sketch, by functions of the state that fall on average with each step (Foster's criterion).
//!
//! Each is a weight for the sketch's state, times a rate to the power of each counter's size. Floats find the weights and
//! check them. They only add and multiply positive numbers, so a margin covers all their rounding.

use super::sketch::{Counter, Growth, Move, Sketch};
use crate::eval::model::{Flow, Level};
use crate::exact::Ratio;
use crate::support::context::Context;

/// A weaker drift needs a rate nearer to 1.
const RATES: [f64; 6] = [2.0, 1.25, 1.0625, 1.015625, 1.00390625, 1.0009765625];
const MARGIN: f64 = 1.0 + 1e-9;
const MOST_WEIGHT: f64 = 1e8;
/// Its natural logarithm, rounded up.
const LOG_OF_MOST_WEIGHT: i64 = 19;
/// So many moves are gone through in the search for one set of weights.
const PATIENCE: usize = 2_000_000;
/// Only so many counters are tried with a rate and without.
const MOST_COUNTERS: usize = 4;

/// Proves that the chance of t more steps falls exponentially with t.
pub struct Contraction {
    /// Each step takes one part in so many off the function.
    parts: Ratio,
    /// No less than 1 over the logarithm of the rate.
    stretch: Ratio,
}

/// Proves that a chain is unlikely to stop once a counter is large: that chance is at most `weight / rate ^ size`.
pub struct Escape {
    pub counter: Counter,
    pub rate: Ratio,
    pub weight: Ratio,
}

fn float(chance: &Ratio) -> f64 {
    chance.as_fraction().expect("it is a number").to_f64() + f64::MIN_POSITIVE
}

fn above(number: f64) -> Ratio {
    Ratio::whole(number as i64 + 2)
}

impl Sketch {
    /// The counters that are far in some state.
    fn far_counters(&self) -> Vec<usize> {
        (0..self.counters.len())
            .filter(|&it| self.states.iter().any(|state| matches!(state.levels[it], Level::Far(_))))
            .collect()
    }

    /// No less than the mean factor by which a move changes the rate to the power of a counter's size.
    fn factor(&self, growth: &Growth, rate: f64) -> f64 {
        match growth {
            Growth::By(step) => rate.powi(*step as i32),
            Growth::AtMost(step) if rate >= 1.0 => rate.powi(*step as i32),
            Growth::Branching { base, more, each } if rate != 1.0 => {
                let ratio: f64 =
                    each.chances().map(|(born, chance)| float(&chance) * rate.powi(*born as i32 - 1)).sum();
                let most = rate.powi((base + more) as i32) * (ratio * MARGIN).powi((self.reach + 1 + more) as i32);
                if ratio * MARGIN <= 1.0 { most + f64::MIN_POSITIVE } else { f64::INFINITY }
            }
            _ => f64::INFINITY,
        }
    }

    /// The greatest of some weights from 1 up, each of which is more by a quarter than what its state's moves lead to on
    /// average. `at_end` is what the end of the chain counts for in a state.
    fn weights(&self, rates: &[f64], at_end: &dyn Fn(usize) -> f64, context: &Context) -> Flow<Option<f64>> {
        let factor = |state: usize, it: &Move| {
            let growth = it.growth.iter().zip(rates).map(|(growth, &rate)| self.factor(growth, rate));
            float(&it.chance) * if it.targets.is_empty() { at_end(state) } else { growth.product() }
        };
        let factors = Vec::from_iter(
            self.moves.iter().enumerate().map(|(state, own)| Vec::from_iter(own.iter().map(|it| factor(state, it)))),
        );
        let onward = |state: usize, weights: &[f64]| -> f64 {
            let most = |it: &Move| it.targets.iter().map(|&to| weights[to]).fold(1.0, f64::max);
            self.moves[state].iter().zip(&factors[state]).map(|(it, factor)| factor * most(it)).sum()
        };
        let mut weights = vec![1.0; self.moves.len()];
        let work: usize = self.moves.iter().flatten().map(|it| it.targets.len() + 1).sum();
        for _ in 0..(PATIENCE / work).max(100) {
            context.check()?;
            let mut holds = true;
            for state in 0..weights.len() {
                weights[state] = 1.0 + onward(state, &weights);
                if weights[state].is_nan() || weights[state] > MOST_WEIGHT {
                    return Ok(None);
                }
            }
            for state in 0..weights.len() {
                holds = holds && onward(state, &weights) * MARGIN + 0.25 <= weights[state];
            }
            if holds {
                return Ok(Some(weights.into_iter().fold(1.0, f64::max)));
            }
        }
        Ok(None)
    }

    pub fn contraction(&self, context: &Context) -> Flow<Option<Contraction>> {
        let far = self.far_counters();
        let far = &far[..far.len().min(MOST_COUNTERS)];
        for (turn, rate) in RATES.into_iter().enumerate() {
            for chosen in usize::from(turn > 0)..1 << far.len() {
                let mut rates = vec![1.0; self.counters.len()];
                for (bit, &counter) in far.iter().enumerate() {
                    rates[counter] = if chosen >> bit & 1 == 1 { rate } else { 1.0 };
                }
                if let Some(most) = self.weights(&rates, &|_| 0.0, context)? {
                    return Ok(Some(Contraction { parts: above(4.0 * most), stretch: above(rate / (rate - 1.0)) }));
                }
            }
        }
        Ok(None)
    }

    /// No less than the p-norm of the result, from that of the sizes of the first arguments together.
    ///
    /// The function starts under the greatest weight times e to the sizes of all counters. So the number of steps, and by
    /// Ville's inequality the size of a counter that branches, are at most multiples of its logarithm plus an exponential
    /// variable, whose p-norm is at most p. The other counters grow by bounded steps.
    pub fn norm(&self, proof: &Contraction, power: usize, start: &mut dyn FnMut(usize) -> Flow<Ratio>) -> Flow<Ratio> {
        let [[reward, reward_slope], [result, result_slope]] = &self.sizes;
        let (power, counters) =
            (if reward_slope.is_zero() { power } else { 2 * power }, Ratio::from(self.counters.len() as u64));
        let start = start(power)?;
        let steps = Ratio::ONE + &proof.parts * (Ratio::whole(LOG_OF_MOST_WEIGHT + power as i64) + &counters * &start);
        let stride = |growth: &Growth| if let Growth::By(step) | Growth::AtMost(step) = growth { *step } else { 0 };
        let stride = self.moves.iter().flatten().flat_map(|it| &it.growth).map(stride).max().unwrap_or(0).max(0);
        let size = &start + &steps * counters * (Ratio::whole(stride) + &proof.stretch);
        Ok(start + steps * (reward + reward_slope * &size) + result + result_slope * size)
    }

    /// Whether some counter does not drift outwards and keeps moving while it is far, and the chain can end wherever it is
    /// near. It then comes back for as long as the chain goes on, which is not for ever.
    pub fn keeps_returning(&self) -> bool {
        let mut can_end = vec![false; self.moves.len()];
        loop {
            let leads_on = |it: &Move| it.targets.iter().all(|&to| can_end[to]);
            let found =
                Vec::from_iter((0..can_end.len()).filter(|&it| !can_end[it] && self.moves[it].iter().any(leads_on)));
            if found.is_empty() {
                break;
            }
            found.into_iter().for_each(|state| can_end[state] = true);
        }
        self.far_counters().into_iter().any(|counter| {
            let is_far = |state: usize| matches!(self.states[state].levels[counter], Level::Far(_));
            (0..can_end.len())
                .all(|state| if is_far(state) { self.is_held(&self.moves[state], counter) } else { can_end[state] })
        })
    }

    fn is_held(&self, moves: &[Move], counter: usize) -> bool {
        let (mut drift, mut may_fall) = (Ratio::ZERO, false);
        for Move { chance, growth, .. } in moves {
            let (mean, least) = match growth.get(counter) {
                None => (Ratio::ZERO, -1),
                Some(Growth::By(step) | Growth::AtMost(step)) => (Ratio::whole(*step), *step),
                // Unless a brood grows, it does so least where it is smallest. The chance that it falls does not vanish.
                Some(Growth::Branching { base, more, each }) => {
                    let each_adds: Ratio = each.chances().map(|(born, chance)| Ratio::whole(born - 1) * chance).sum();
                    if each_adds > Ratio::ZERO {
                        return false;
                    }
                    let mean = Ratio::whole(base + more) + each_adds * Ratio::whole(self.reach + 1 + more);
                    (mean, if each.outcomes().any(|&born| born == 0) { -1 } else { base + more })
                }
            };
            (drift, may_fall) = (drift + chance * mean, may_fall || least < 0);
        }
        may_fall && drift <= Ratio::ZERO
    }

    pub fn escape(&self, context: &Context) -> Flow<Option<Escape>> {
        for (rate, counter) in
            RATES.into_iter().flat_map(|rate| self.far_counters().into_iter().map(move |it| (rate, it)))
        {
            let rates = Vec::from_iter((0..self.counters.len()).map(|it| if it == counter { 1.0 / rate } else { 1.0 }));
            let at_end = |state: usize| match self.states[state].levels[counter] {
                Level::Near(number) => rate.powi(number.abs() as i32),
                Level::Far(_) => f64::INFINITY,
            };
            if let Some(most) = self.weights(&rates, &at_end, context)? {
                let rate = Ratio::whole((rate * 1024.0) as i64) / Ratio::whole(1024);
                return Ok(Some(Escape { counter: self.counters[counter], rate, weight: above(most) }));
            }
        }
        Ok(None)
    }
}
