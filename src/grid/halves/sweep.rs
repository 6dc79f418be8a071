//! Sweeps one array of values backwards, in place. A task reads the states of its own resting sides, and of some with fewer
//! ports, and writes only its own. So those with the most ports go first, and threads never collide.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::stage::Address;
use super::{Halves, Visit};
use crate::grid::lanes::{Lane, each, vectorised};
use crate::grid::numbering::{FIRST, LOST, WON};
use crate::grid::sweep::{Values, Visits, gather};
use crate::support::context::Context;
use crate::support::error::Result;

/// A task takes so many vectors of neighbouring resting sides.
const VECTORS: usize = 4;

/// A word of an array that threads share. Its loads and stores are plain ones.
pub trait Shared: Copy {
    type Cell: Default + Sync;

    fn load(cell: &Self::Cell) -> Self;
    fn store(self, cell: &Self::Cell);
}

impl Shared for f64 {
    type Cell = AtomicU64;

    #[inline(always)]
    fn load(cell: &AtomicU64) -> f64 {
        f64::from_bits(cell.load(Relaxed))
    }

    #[inline(always)]
    fn store(self, cell: &AtomicU64) {
        cell.store(self.to_bits(), Relaxed);
    }
}

impl Shared for u32 {
    type Cell = AtomicU32;

    #[inline(always)]
    fn load(cell: &AtomicU32) -> u32 {
        cell.load(Relaxed)
    }

    #[inline(always)]
    fn store(self, cell: &AtomicU32) {
        cell.store(self, Relaxed);
    }
}

impl Halves {
    /// The chance of winning in each lane, summed over the draws. `N` resting sides go through a stage at a time.
    pub(in crate::grid) fn won<L: Lane<Word: Shared>, const N: usize>(
        &self,
        lanes: &[L],
        context: &Context,
    ) -> Result<Vec<L::Word>> {
        let breadth =
            self.passes.iter().flatten().flat_map(|visit| visit.layers.iter().copied()).fold(FIRST, usize::max);
        let threads = rayon::current_num_threads();
        let words = self.states as u128 + (2 * threads * N) as u128 * breadth as u128;
        context.reserve(words * size_of::<L::Word>() as u128, "this grid")?;
        let cells = Vec::from_iter((0..self.states).map(|_| Default::default()));
        let mut rooms = Vec::from_iter((0..threads).map(|_| [breadth; 2].map(Values::<L::Word, N>::zeros)));
        let (progress, mut won) = (Visits::new(context, self.visited() * lanes.len() as f64), Vec::new());
        for &lane in lanes {
            for visits in self.passes.iter().rev() {
                let ports = |visit: &Visit| self.stages[visit.stage].ports;
                let mut tasks = Vec::from_iter(
                    visits.iter().flat_map(|it| (0..it.resting).step_by(VECTORS * N).map(move |first| (it, first))),
                );
                tasks.sort_by_key(|task| Reverse(ports(task.0)));
                for tasks in tasks.chunk_by(|a, b| ports(a.0) == ports(b.0)) {
                    let next = AtomicUsize::new(0);
                    rooms.par_iter_mut().try_for_each(|room| {
                        while let Some(&(visit, first)) = tasks.get(next.fetch_add(1, Relaxed)) {
                            let end = visit.resting.min(first + VECTORS * N);
                            for first in (first..end).step_by(N) {
                                vectorised(
                                    #[inline(always)]
                                    || self.step_back(visit, first, lane, &cells, room),
                                );
                            }
                            progress.add(visit.visited() / visit.resting * (end - first))?;
                        }
                        Result::<()>::Ok(())
                    })?;
                }
            }
            won.push(L::Word::load(&cells[0]));
        }
        Ok(won)
    }

    /// Takes `N` resting sides from the `first` on through a stage. Spare lanes repeat the last side.
    #[inline(always)]
    fn step_back<L: Lane<Word: Shared>, const N: usize>(
        &self,
        visit: &Visit,
        first: usize,
        lane: L,
        cells: &[<L::Word as Shared>::Cell],
        [later, now]: &mut [Values<L::Word, N>; 2],
    ) {
        let (stage, mut later, mut now) = (&self.stages[visit.stage], later.get_mut(), now.get_mut());
        let sides = |change: &Vec<u32>| each::<_, N>(|i| change[(first + i).min(visit.resting - 1)] as usize);
        let resting = Vec::from_iter(stage.changes.iter().map(sides));
        let places = |address: &Address| {
            let (block, side) = (&self.blocks[address.middle as usize], address.side as usize);
            let (own, stride) = if stage.acting == 0 { (side * block.columns, 1) } else { (side, block.columns) };
            each::<_, N>(|i| block.first + own + stride * resting[address.change as usize][i])
        };
        (later[LOST], later[WON]) = ([Default::default(); N], [L::ONE; N]);
        for (value, address) in later[FIRST..visit.layers[stage.layers.len()]].iter_mut().zip(&stage.exits) {
            let places = places(address);
            *value = each(|i| L::Word::load(&cells[places[i]]));
        }
        for (layer, &states) in stage.layers.iter().zip(&visit.layers).rev() {
            gather(layer.weighing, [lane; N], &layer.table[..states], later, now);
            std::mem::swap(&mut later, &mut now);
        }
        for (value, address) in later[FIRST..visit.layers[0]].iter().zip(&stage.entries) {
            value.iter().zip(places(address)).for_each(|(word, place)| word.store(&cells[place]));
        }
    }
}
