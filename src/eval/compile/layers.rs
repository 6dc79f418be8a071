//! Where a counter moves with every call, no call is met at two depths. Weight then goes from each layer of calls to the
//! next as they are found, and no chain is kept.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::chain::{BYTES_A_STEP, Watcher};
use super::run::{Step, Stop};
use super::states::States;
use super::steps::{Bodies, Stepper};
use crate::chain::{CANCEL_EVERY, Next};
use crate::eval::model::{Call, Cases};
use crate::exact::{Factors, Mass, Powers, Scaled};

/// A counter is the sum of some of the first so many arguments.
const MOST_ARGUMENTS: usize = 6;
const MOST_LAYERS: u32 = 20_000;
/// So many of the latest calls are kept for the watcher.
const RECENT: usize = 16;

#[derive(Default)]
struct Layer {
    states: States,
    /// There may be spare ones at the end.
    masses: Vec<Scaled>,
}

/// A sum of arguments that has been the same throughout each layer, and has got further from its first value.
struct Counter {
    /// A bit for each argument.
    arguments: u32,
    first: Option<i64>,
    distance: Option<u64>,
}

#[derive(Default)]
struct Flow {
    factors: Factors,
    powers: FxHashMap<i64, Powers>,
    next: Layer,
    exits: Vec<Scaled>,
}

/// The weight of each of the stepper's exits, and the number of calls. It gives up where there is no such counter, and
/// where there is a reward.
pub fn by_layers(stepper: &mut Stepper, bodies: &Bodies, first: &Cases, watch: Watcher) -> Step<(Vec<Mass>, usize)> {
    let (context, mut flow, mut layer) = (stepper.runner.context, Flow::default(), Layer::default());
    let counter = |arguments| Counter { arguments, first: None, distance: None };
    let mut counters = Vec::from_iter((1..1 << MOST_ARGUMENTS).map(counter));
    let mut calls = 1;
    let mut steps = 0;
    let mut recent = VecDeque::<Call>::new();
    let lease = context.lease();
    stepper.step_to(first, &mut flow.next.states)?;
    flow.pass_on(stepper, &mut Scaled::one())?;
    for depth in 1.. {
        std::mem::swap(&mut layer, &mut flow.next);
        flow.next.states.clear();
        let count = layer.states.len();
        counters.retain_mut(|counter| counter.moves_on(&layer.states));
        if count == 0 {
            break;
        } else if counters.is_empty() {
            return Err(Stop);
        }
        calls += count;
        recent.extend(
            (count.saturating_sub(RECENT)..count).map(|state| layer.states.call(state, &stepper.runner.lexicon).0),
        );
        recent.drain(..recent.len().saturating_sub(RECENT));
        let going = watch(steps, recent.len(), &|place| recent[place].clone());
        stepper.runner.unless_halted(going)?;
        lease.set((3 * count + 3 * flow.exits.len()) as u64 * (100 + layer.masses[count - 1].bytes()));
        // A counter may have no end that can be proved. The whole chain is then refused, with word of what has grown.
        if depth > MOST_LAYERS || steps as u64 * BYTES_A_STEP > context.spare_memory() {
            return Err(Stop);
        } else if depth % 64 == 0 {
            context.progress("following calls", calls as u64, None);
        }
        for (state, mass) in layer.masses[..count].iter_mut().enumerate() {
            stepper.runner.unless_halted(context.check())?;
            let (after, total) = stepper.run(bodies, &layer.states, state)?;
            stepper.take_rows(after, &total, &mut flow.next.states)?;
            steps += stepper.steps.len();
            if depth % CANCEL_EVERY == 0 {
                flow.factors.cancel(mass);
            }
            flow.pass_on(stepper, mass)?;
        }
    }
    Ok((flow.factors.masses(flow.exits), calls))
}

impl Flow {
    /// Along the stepper's steps. Nothing is left of the mass.
    #[inline]
    fn pass_on(&mut self, stepper: &Stepper, mass: &mut Scaled) -> Step<()> {
        if stepper.rewards.len() > 1 {
            return Err(Stop);
        }
        if let Some(powers) = self.powers.get(&stepper.total) {
            mass.shrink(powers);
        } else {
            let powers = self.factors.powers_of(stepper.total as u64).ok_or(Stop)?;
            mass.shrink(self.powers.entry(stepper.total).or_insert(powers));
        }
        for step in &stepper.steps {
            let (sums, place) = match step.to() {
                Next::State(state) => (&mut self.next.masses, state),
                Next::Exit(exit) => (&mut self.exits, exit),
            };
            if place >= sums.len() {
                sums.resize(place + 1, Scaled::default());
            }
            self.factors.add(&mut sums[place], mass, step.weight);
        }
        mass.clear();
        Ok(())
    }
}

impl Counter {
    fn moves_on(&mut self, layer: &States) -> bool {
        let sum = |state: usize| {
            let arguments = layer.get(state).1;
            let (mut sum, mut bits) = (0i64, self.arguments);
            while bits > 0 {
                sum = sum.checked_add(arguments.get(bits.trailing_zeros() as usize)?.whole()?)?;
                bits &= bits - 1;
            }
            Some(sum)
        };
        let Some(value) = (layer.len() > 0).then(|| sum(0)).flatten() else { return false };
        let is_even = (1..layer.len()).all(|state| sum(state) == Some(value));
        let distance = Some(self.first.get_or_insert(value).abs_diff(value));
        is_even && std::mem::replace(&mut self.distance, distance) < distance
    }
}
