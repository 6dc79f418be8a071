//! Weight flows from the start through the groups in order, and out of the exits.

use super::schedule::Schedule;
use super::{Flat, Step};
use crate::chain::machine::Next;
use crate::exact::{Factors, Mass, Ratio, Scaled};
use crate::support::context::Context;
use crate::support::error::Result;

/// Paths that part and meet again pile up factors which cancel. They are divided out at every so many steps.
pub const CANCEL_EVERY: u32 = 32;

/// For each set of columns, as a bit mask: the product of their whole gains.
struct Products {
    sets: usize,
    /// For each of the machine's gains in turn.
    table: Vec<i64>,
    /// What 1 stands for, in each set's moment.
    units: Vec<Ratio>,
}

/// Each set's moment at the exits, and at the states that have been reached and not yet left. Their room is used again.
struct Front {
    sets: usize,
    moments: Vec<Scaled>,
    /// Where each state's moments start. The exits' come first, so 0 is free to mean nowhere.
    places: Vec<u32>,
    free: Vec<u32>,
}

impl Front {
    #[inline]
    fn at(&mut self, to: Next<usize, usize>) -> &mut [Scaled] {
        let first = match to {
            Next::Exit(exit) => exit * self.sets,
            Next::State(state) => {
                if self.places[state] == 0 {
                    self.places[state] = self.free.pop().unwrap_or_else(|| {
                        self.moments.resize(self.moments.len() + self.sets, Scaled::default());
                        (self.moments.len() - self.sets) as u32
                    });
                }
                self.places[state] as usize
            }
        };
        &mut self.moments[first..first + self.sets]
    }
}

impl Flat {
    /// The weight of the paths to each exit. `None` if it takes the general method.
    pub fn masses(&self, context: &Context) -> Result<Option<Vec<Mass>>> {
        Ok(self.flow(1, context)?.map(|mut moments| moments.remove(0)))
    }

    /// For each of the first so many sets of columns, and each exit: the sum over paths of their weight times the
    /// product of those totals.
    pub(in crate::chain) fn flow(&self, sets: usize, context: &Context) -> Result<Option<Vec<Vec<Mass>>>> {
        let (Some(products), Some(schedule)) = (Products::new(self, sets), Schedule::new(self, |_| true)) else {
            return Ok(None);
        };
        let (factors, lease) = (&schedule.factors, context.lease());
        let moments = vec![Scaled::default(); sets * self.exits.max(1)];
        let mut front = Front { sets, moments, places: vec![0; self.states()], free: Vec::new() };
        front.at(Next::State(0))[0] = Scaled::one();
        // Set by set, the moments at the present group's states.
        let mut leaving: Vec<Scaled> = Vec::new();
        for (number, group) in schedule.groups.iter().enumerate() {
            context.check()?;
            let states = schedule.states(group);
            let place_inside = |step: &Step| states.iter().position(|&state| state == step.to);
            if leaving.len() != sets * states.len() {
                leaving.resize(sets * states.len(), Scaled::default());
            }
            for (place, &state) in states.iter().enumerate() {
                for (set, moment) in front.at(Next::State(state as usize)).iter_mut().enumerate() {
                    std::mem::swap(moment, &mut leaving[set * states.len() + place]);
                    moment.clear();
                }
                front.free.push(front.places[state as usize]);
            }
            for set in 0..sets {
                let (lesser, own) = leaving[..(set + 1) * states.len()].split_at_mut(set * states.len());
                for (from, &state) in states.iter().enumerate().filter(|_| set > 0) {
                    for step in self.steps_from(state as usize).iter().filter(|step| step.gain > 0) {
                        let Some(to) = place_inside(step) else { continue };
                        products.add_gained(factors, &mut own[to], set, step, |set| &lesser[set * states.len() + from]);
                    }
                }
                if group.depth % CANCEL_EVERY == CANCEL_EVERY - 1 {
                    for mass in own.iter_mut() {
                        factors.cancel(mass);
                    }
                }
                schedule.circulate(group, own);
            }
            for (from, &state) in states.iter().enumerate() {
                let moment = |set: usize| &leaving[set * states.len() + from];
                for step in self.steps_from(state as usize).iter().filter(|step| place_inside(step).is_none()) {
                    for (set, sum) in front.at(step.to()).iter_mut().enumerate() {
                        factors.add(sum, moment(set), step.weight);
                        if set > 0 && step.gain > 0 {
                            products.add_gained(factors, sum, set, step, moment);
                        }
                    }
                }
            }
            if number % 1024 == 1023 {
                // The later the state, the longer its numbers.
                lease.set(front.moments.len() as u64 * leaving[leaving.len() - 1].bytes());
                context.progress("solving the chain", number as u64, Some(schedule.groups.len() as u64));
            }
        }
        front.moments.truncate(sets * self.exits);
        let longest = front.moments.iter().map(Scaled::bytes).max().unwrap_or(0);
        context.reserve(3 * u128::from(longest) * front.moments.len() as u128, "the chain")?;
        let in_units = |(set, unit)| {
            let sums = front.moments.iter_mut().skip(set).step_by(sets).map(std::mem::take).collect();
            factors.masses(sums).iter().map(|mass| mass.times(unit)).collect()
        };
        Ok(Some(products.units.iter().enumerate().map(in_units).collect()))
    }
}

impl Products {
    /// `None` if a product, times a weight, is not small.
    fn new(flat: &Flat, sets: usize) -> Option<Products> {
        let mut products = Products { sets, table: vec![1; flat.gains.len() * sets], units: vec![Ratio::ONE; sets] };
        for column in 0..sets.ilog2() as usize {
            let (gains, unit) = flat.whole_gains(column)?;
            for set in (0..sets).filter(|set| set >> column & 1 == 1) {
                products.units[set] = &products.units[set] * &unit;
                for (row, gain) in products.table.chunks_mut(sets).zip(&gains) {
                    row[set] = row[set].checked_mul(*gain)?;
                }
            }
        }
        let fits = |step: &Step| products.of(step).iter().all(|product| product.checked_mul(step.weight).is_some());
        (sets == 1 || flat.steps.iter().all(fits)).then_some(products)
    }

    fn of(&self, step: &Step) -> &[i64] {
        &self.table[step.gain as usize * self.sets..][..self.sets]
    }

    /// Adds the terms of the product of (total + gain) that hold a gain.
    fn add_gained<'m>(
        &self,
        factors: &Factors,
        sum: &mut Scaled,
        set: usize,
        step: &Step,
        moment: impl Fn(usize) -> &'m Scaled,
    ) {
        for before in (0..set).filter(|before| before & !set == 0) {
            factors.add(sum, moment(before), self.of(step)[set ^ before] * step.weight);
        }
    }
}
