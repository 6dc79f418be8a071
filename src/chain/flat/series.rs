//! The weight of each total that a machine can gain, from the least up: the terms of its generating function.
//!
//! No step loses, so all the weight at one total is known once the lesser totals are done. Only the weight that is
//! still on its way is held, however far the series is followed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Flat;
use super::flow::CANCEL_EVERY;
use super::schedule::Schedule;
use crate::chain::machine::{Machine, Next};
use crate::exact::{Factors, Ratio, Scaled, fitting};
use crate::support::context::Context;
use crate::support::error::Result;

/// Stands for the exit among the states, and comes after all groups.
const END: u32 = u32::MAX;
/// So large a gain can be made very many times before a total overflows.
const MOST_GAIN: i64 = 1 << 32;

/// Numbers that have grown so long keep growing at the same pace.
const FORESEEABLE_BYTES: u64 = 20_000;

/// It has come so far, and a copy goes on from there.
#[derive(Clone, Debug)]
pub struct Series {
    plan: Arc<Plan>,
    /// The weight that has reached each total and state.
    waiting: FxHashMap<(i64, u32), Scaled>,
    /// The totals and groups of those.
    agenda: BinaryHeap<Reverse<(i64, u32)>>,
}

#[derive(Debug)]
struct Plan {
    flat: Flat,
    schedule: Schedule,
    /// Totals are counted in whole units from the least.
    gains: Vec<i64>,
    unit: Ratio,
    least: Ratio,
}

impl Series {
    /// The machine has one column, one exit and a least total. `None` if it takes the general method.
    pub fn new(machine: &Machine, context: &Context) -> Result<Option<Series>> {
        if !context.takes_shortcuts() {
            return Ok(None);
        }
        let (least, rising) = machine.rising(context)?;
        let plan = || {
            let flat = Flat::of(&rising)?;
            let (gains, unit) = flat.whole_gains(0).filter(|(gains, _)| gains.iter().all(|&it| it < MOST_GAIN))?;
            Some(Plan { schedule: Schedule::new(&flat, |step| step.gain == 0)?, flat, gains, unit, least })
        };
        Ok(plan().map(|plan| Series {
            waiting: FxHashMap::from_iter([((0, 0), Scaled::one())]),
            agenda: BinaryHeap::from([Reverse((0, plan.schedule.group_of[0]))]),
            plan: plan.into(),
        }))
    }

    pub fn factors(&self) -> &Factors {
        &self.plan.schedule.factors
    }

    /// About the room that it takes.
    pub fn bytes(&self) -> u64 {
        self.waiting.len() as u64 * 2 * self.waiting.values().next().map_or(0, Scaled::bytes)
    }

    /// Refuses to go on to `goal` if numbers that are so long at `total` will be too long there.
    pub fn foresee(&self, number: &Scaled, total: &Ratio, goal: &Ratio) -> Result<()> {
        let least = &self.plan.least;
        if number.bytes() < FORESEEABLE_BYTES || total == least {
            return Ok(());
        }
        let bits = (Ratio::from(8 * number.bytes()) * (goal - least) / (total - least)).floor();
        fitting(bits.and_then(|bits| bits.as_i64()).map_or(u128::MAX, |bits| bits.max(0) as u128))
    }

    /// The next total that can come up, and its weight. `None` once there is none, or none up to `most`.
    pub fn next(&mut self, most: Option<&Ratio>, context: &Context) -> Result<Option<(Ratio, Scaled)>> {
        let Series { plan, waiting, agenda } = self;
        let Plan { flat, schedule, gains, unit, least } = &**plan;
        let last = most.and_then(|most| ((most - least) / unit).floor());
        let last =
            last.map_or(i64::MAX, |last| last.as_i64().unwrap_or(if last.is_negative() { -1 } else { i64::MAX }));
        while let Some(&Reverse((total, number))) = agenda.peek().filter(|next| next.0.0 <= last) {
            agenda.pop();
            context.check()?;
            if number == END {
                let weight = waiting.remove(&(total, END)).filter(Scaled::is_positive);
                let Some(weight) = weight else { continue };
                return Ok(Some((least + Ratio::whole(total) * unit, weight)));
            }
            let group = &schedule.groups[number as usize];
            let states = schedule.states(group);
            let take = |&state: &u32| waiting.remove(&(total, state)).unwrap_or_default();
            let mut leaving: SmallVec<[Scaled; 1]> = states.iter().map(take).collect();
            if group.depth % CANCEL_EVERY == CANCEL_EVERY - 1 {
                for mass in &mut leaving {
                    schedule.factors.cancel(mass);
                }
            }
            schedule.circulate(group, &mut leaving);
            for (&state, mass) in states.iter().zip(&leaving).filter(|(_, mass)| !mass.is_zero()) {
                for step in flat.steps_from(state as usize) {
                    let (to, group) = match step.to() {
                        Next::State(to) => (to as u32, schedule.group_of[to]),
                        Next::Exit(_) => (END, END),
                    };
                    if (step.gain, group) == (0, number) {
                        continue;
                    }
                    let total = total + gains[step.gain as usize];
                    let sum = match waiting.entry((total, to)) {
                        Entry::Occupied(sum) => sum.into_mut(),
                        Entry::Vacant(sum) => {
                            agenda.push(Reverse((total, group)));
                            sum.insert(Scaled::default())
                        }
                    };
                    schedule.factors.add(sum, mass, step.weight);
                }
            }
        }
        Ok(None)
    }
}
