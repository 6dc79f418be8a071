//! Numbers the states of one layer, on all cores.
//!
//! The states are kept in shards by their outline, which few gates change. A shard's successors therefore fall into a few
//! shards, whose small hash tables stay in cache, and neighbouring states get neighbouring numbers, which keeps the
//! sweeps in cache too. The order within a shard depends on the threads; no answer depends on that order.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::lanes::{each, vectorised};
use super::partition::{Partition, Slots};
use crate::support::context::Context;
use crate::support::error::{Error, Result};

/// The number of [`Partition::LOST`] in every layer.
pub(super) const LOST: usize = 0;
/// The number of [`Partition::WON`] in every layer.
pub(super) const WON: usize = 1;
/// The number of the first undecided state.
pub(super) const FIRST: usize = 2;

/// The states that one thread takes at a time.
const TASK: usize = 4096;
/// The states whose images are computed before any is looked up, so that one lock serves many.
const BATCH: usize = 64;

/// How states are dealt to shards. Shard 0 holds the two decided states.
#[derive(Clone, Copy)]
pub(super) struct Sharding {
    slots: Slots,
    bits: u32,
}

impl Sharding {
    /// Shards of some thousands of states, for a frontier of so many wires.
    pub fn new(frontier: usize) -> Self {
        let slots = frontier.saturating_sub(6).min(11);
        // Slot 0 lies against a side of the grid, where it is seldom used.
        Self { slots: (1..=slots).collect(), bits: slots as u32 + 1 }
    }

    fn shards(self) -> usize {
        1 + (1 << self.bits)
    }

    #[inline(always)]
    fn shard(self, state: Partition) -> usize {
        if state.is_decided() { 0 } else { 1 + (state.outline(self.slots) >> (64 - self.bits)) as usize }
    }
}

/// Distinct states, shard by shard, in the order of their numbers.
#[derive(Clone, Default)]
pub(super) struct States(Vec<Vec<Partition>>);

impl States {
    pub fn len(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }
}

#[derive(Default)]
#[repr(align(64))]
struct Shard {
    states: Vec<Partition>,
    /// Open addressing: a position in `states`, or `VACANT`.
    positions: Vec<u32>,
}

const VACANT: u32 = u32::MAX;
/// The least cells for each state. A collision costs a mispredicted branch, and a look at another state.
const LOAD: usize = 2;

impl Shard {
    #[inline(always)]
    fn position(&mut self, state: Partition, hash: u32) -> u32 {
        if LOAD * self.states.len() >= self.positions.len() {
            self.grow();
        }
        let cell = self.cell(state, hash);
        if self.positions[cell] == VACANT {
            self.positions[cell] = self.states.len() as u32;
            if self.states.len() == self.states.capacity() {
                // Doubling would waste a quarter of the memory that limits the width.
                self.states.reserve_exact(16 + self.states.len() / 4);
            }
            self.states.push(state);
        }
        self.positions[cell]
    }

    #[inline(always)]
    fn cell(&self, state: Partition, hash: u32) -> usize {
        let mask = self.positions.len() - 1;
        let mut cell = hash as usize & mask;
        while self.states.get(self.positions[cell] as usize).is_some_and(|&held| held != state) {
            cell = (cell + 1) & mask;
        }
        cell
    }

    /// Fetches the cells for the hashes that have a bit in `wanted`. Their cache misses overlap here, as they cannot in a
    /// search.
    #[inline(always)]
    fn warm(&self, mut wanted: u64, hashes: &[u32; BATCH]) {
        let (mask, mut all) = (self.positions.len().wrapping_sub(1), 0);
        while wanted != 0 {
            all ^= self.positions.get(hashes[wanted.trailing_zeros() as usize % BATCH] as usize & mask).unwrap_or(&0);
            wanted &= wanted - 1;
        }
        std::hint::black_box(all);
    }

    #[cold]
    fn grow(&mut self) {
        self.positions = vec![VACANT; (LOAD * self.states.len() + 1).next_power_of_two().max(16)];
        for position in 0..self.states.len() {
            let cell = self.cell(self.states[position], self.states[position].hash());
            self.positions[cell] = position as u32;
        }
    }
}

/// A growing set of states.
pub(super) struct Numbering {
    sharding: Sharding,
    shards: Vec<Mutex<Shard>>,
    /// Scratch for [`Self::number`]: the shard of each image, until the shards' sizes are known.
    homes: Vec<u16>,
}

impl Numbering {
    pub fn new(sharding: Sharding) -> Self {
        let shards = (0..sharding.shards()).map(|_| Mutex::default()).collect();
        let mut numbering = Self { sharding, shards, homes: Vec::new() };
        numbering.insert(Partition::LOST);
        numbering.insert(Partition::WON);
        numbering
    }

    fn shards_mut(&mut self) -> impl Iterator<Item = &mut Shard> {
        self.shards.iter_mut().map(|shard| shard.get_mut().unwrap_or_else(PoisonError::into_inner))
    }

    fn lock(&self, shard: usize) -> MutexGuard<'_, Shard> {
        self.shards[shard].lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn insert(&mut self, state: Partition) {
        let shard = &mut self.shards[self.sharding.shard(state)];
        shard.get_mut().unwrap_or_else(PoisonError::into_inner).position(state, state.hash());
    }

    /// Adds the `N` images of each state, and returns their numbers, which hold until more states are added.
    pub fn number<const N: usize>(
        &mut self,
        states: &States,
        images: impl Fn(Partition) -> [Partition; N] + Sync,
        context: &Context,
    ) -> Result<Vec<[u32; N]>> {
        let count = states.len();
        context.reserve((count * 6 * N) as u128, "the next layer of states")?;
        let mut numbers = vec![[0; N]; count];
        let mut homes = std::mem::take(&mut self.homes);
        homes.resize(count * N, 0);

        let (mut numbers_left, mut homes_left) = (&mut numbers[..], homes.as_chunks_mut::<N>().0);
        let pieces = states.0.iter().flat_map(|shard| shard.chunks(TASK)).map(|states| {
            let numbers = numbers_left.split_off_mut(..states.len()).expect("one for each state");
            (states, numbers, homes_left.split_off_mut(..states.len()).expect("one for each state"))
        });
        let pieces: Vec<_> = pieces.collect();
        let together = (pieces.len() * TASK / count.max(1)).max(1);
        pieces.into_par_iter().with_min_len(together).try_for_each(|(states, numbers, homes)| {
            vectorised(
                #[inline(always)]
                || self.place(states, &images, numbers, homes),
            );
            context.check()
        })?;

        let (mut firsts, mut total) = (Vec::with_capacity(self.shards.len()), 0_usize);
        for shard in self.shards_mut() {
            firsts.push(total as u32);
            total += shard.states.len();
        }
        if u32::try_from(total).is_err() {
            return Err(Error::limit("one layer has over four billion states"));
        }
        let tasks = numbers.as_flattened_mut().par_chunks_mut(16 * TASK).zip(homes.par_chunks(16 * TASK));
        tasks.for_each(|(numbers, homes)| {
            numbers.iter_mut().zip(homes).for_each(|(number, &home)| *number += firsts[usize::from(home)]);
        });
        self.homes = homes;
        Ok(numbers)
    }

    /// Finds the shard of each image, and its position there.
    #[inline(always)]
    fn place<const N: usize>(
        &self,
        states: &[Partition],
        images: &impl Fn(Partition) -> [Partition; N],
        positions: &mut [[u32; N]],
        homes: &mut [[u16; N]],
    ) {
        let (mut batch, mut hashes) = ([[Partition::BLANK; N]; BATCH], [[0; BATCH]; N]);
        for ((states, positions), homes) in
            states.chunks(BATCH).zip(positions.chunks_mut(BATCH)).zip(homes.chunks_mut(BATCH))
        {
            for (index, (&state, homes)) in states.iter().zip(&mut *homes).enumerate().take(BATCH) {
                batch[index] = (*images)(state);
                for which in 0..N {
                    homes[which] = self.sharding.shard(batch[index][which]) as u16;
                    hashes[which][index] = batch[index][which].hash();
                }
            }
            for which in 0..N {
                // Most images stay in a shard or two, so each shard's are found at once, as bits.
                let all: [u16; BATCH] = each(|index| homes.get(index).map_or(u16::MAX, |homes| homes[which]));
                let mut left = u64::MAX >> (BATCH - states.len());
                while left != 0 {
                    let home = all[left.trailing_zeros() as usize];
                    let mut same = 0;
                    for (index, &other) in all.iter().enumerate() {
                        same |= u64::from(other == home) << index;
                    }
                    left ^= same;
                    let mut shard = self.lock(usize::from(home));
                    shard.warm(same, &hashes[which]);
                    while same != 0 {
                        let index = same.trailing_zeros() as usize % BATCH;
                        positions[index][which] = shard.position(batch[index][which], hashes[which][index]);
                        same &= same - 1;
                    }
                }
            }
        }
    }

    /// Frees the hash tables, which the next search builds again.
    pub fn shrink(&mut self) {
        self.homes = Vec::new();
        self.shards_mut().for_each(|shard| shard.positions = Vec::new());
    }

    /// The size of each shard, by which [`Self::since`] tells what is new.
    pub fn mark(&mut self) -> Vec<usize> {
        self.shards_mut().map(|shard| shard.states.len()).collect()
    }

    pub fn since(&mut self, mark: &[usize]) -> States {
        States(self.shards_mut().zip(mark).map(|(shard, &size)| shard.states[size..].to_vec()).collect())
    }

    pub fn states(&mut self) -> States {
        States(self.shards_mut().map(|shard| shard.states.clone()).collect())
    }

    /// Moves the states into `states`, and starts afresh in the memory that those had.
    pub fn swap_out(&mut self, states: &mut States) {
        states.0.resize(self.shards.len(), Vec::new());
        self.shards.par_iter_mut().zip(&mut states.0).with_min_len(64).for_each(|(shard, states)| {
            let shard = shard.get_mut().unwrap_or_else(PoisonError::into_inner);
            std::mem::swap(&mut shard.states, states);
            shard.states.clear();
            shard.positions.fill(VACANT);
        });
        self.insert(Partition::LOST);
        self.insert(Partition::WON);
    }
}
