//! Sweeps numbers backwards through an automaton. Each state gathers from its two successors, so threads never collide.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::automaton::{Automaton, Layer};
use super::circuit::Weighing;
use super::lanes::{Lane, each, vectorised};
use super::table::TASK;
use crate::support::context::Context;
use crate::support::error::Result;

const CACHE_LINE: usize = 64;
/// The states between two progress reports.
const REPORT: u64 = 1 << 22;

/// A word in each of `N` lanes, for each state of a layer. No state straddles two cache lines.
pub(super) struct Values<W, const N: usize> {
    words: Vec<W>,
    skip: usize,
}

impl<W: Copy + Default, const N: usize> Values<W, N> {
    pub fn zeros(states: usize) -> Self {
        let slack = CACHE_LINE / size_of::<W>();
        let words = vec![W::default(); states * N + slack];
        Self { skip: words.as_ptr().align_offset(CACHE_LINE).min(slack), words }
    }

    pub fn get(&self) -> &[[W; N]] {
        self.words[self.skip..].as_chunks().0
    }

    pub fn get_mut(&mut self) -> &mut [[W; N]] {
        self.words[self.skip..].as_chunks_mut().0
    }
}

/// Counts the states that the passes of one job have visited, for its progress reports.
pub(super) struct Visits<'a> {
    context: &'a Context,
    done: AtomicU64,
    total: u64,
}

impl<'a> Visits<'a> {
    pub fn new(context: &'a Context, total: f64) -> Self {
        Self { context, done: AtomicU64::new(0), total: total as u64 }
    }

    pub fn add(&self, states: usize) -> Result<()> {
        let before = self.done.fetch_add(states as u64, Relaxed);
        if before / REPORT != (before + states as u64) / REPORT {
            self.context.progress("sweeping the states", before.min(self.total), Some(self.total));
        }
        self.context.check()
    }
}

/// Work that takes a fixed number of lanes through an automaton at a time.
pub(super) trait Pass<L: Lane>: Sync {
    /// What it finds for one lane.
    type Outcome: Send;

    /// The layers' worth of values that it holds at once.
    fn layers_held(&self) -> usize;
    /// How many times it goes through the automaton.
    fn sweeps(&self) -> usize;
    /// It has lanes for each kind of gate. With `shared`, all threads work on this one pass.
    fn run<const N: usize>(&self, lanes: &[[L; N]], shared: bool, visits: &Visits) -> Result<[Self::Outcome; N]>;
}

/// Runs `pass` for every lane, as many lanes and passes at a time as the memory allows. Each lane is given
/// once for each kind of gate.
pub(super) fn run_all<L: Lane, P: Pass<L>>(
    automaton: &Automaton,
    pass: &P,
    lanes: &[L],
    context: &Context,
) -> Result<Vec<P::Outcome>> {
    let lanes = Vec::from_iter(lanes.chunks(automaton.kinds));
    let lane_bytes = automaton.breadth * pass.layers_held() * size_of::<L::Word>();
    context.reserve(lane_bytes as u128, "sweeping these states")?;
    // A tenth is left for everything else.
    let room = (context.spare_memory() / 10 * 9 / lane_bytes as u64).clamp(1, 1 << 20) as usize;
    let width = [16, 8, 4, 1].into_iter().find(|&n| n <= room && n * size_of::<L::Word>() <= CACHE_LINE).unwrap_or(1);

    // Threads that take whole passes never wait for each other, but each needs its own memory, and enough passes.
    let (passes, threads) = (lanes.len().div_ceil(width), rayon::current_num_threads());
    let apart = threads.min(passes) * width <= room && (passes >= 4 * threads || automaton.breadth < 2 * TASK);
    let visits = Visits::new(context, automaton.size().visited * (passes * pass.sweeps()) as f64);
    let one = |lanes: &[&[L]]| match lanes.len() {
        1 => padded::<L, P, 1>(pass, lanes, !apart, &visits),
        2..=4 => padded::<L, P, 4>(pass, lanes, !apart, &visits),
        5..=8 => padded::<L, P, 8>(pass, lanes, !apart, &visits),
        _ => padded::<L, P, 16>(pass, lanes, !apart, &visits),
    };
    let outcomes: Result<Vec<_>> = if apart && passes > 1 {
        lanes.par_chunks(width).map(one).collect()
    } else {
        lanes.chunks(width).map(one).collect()
    };
    Ok(outcomes?.into_iter().flatten().collect())
}

fn padded<L: Lane, P: Pass<L>, const N: usize>(
    pass: &P,
    lanes: &[&[L]],
    shared: bool,
    visits: &Visits,
) -> Result<Vec<P::Outcome>> {
    let by_kind = (0..lanes[0].len()).map(|kind| std::array::from_fn(|lane| lanes[lane % lanes.len()][kind]));
    let outcomes = pass.run::<N>(&Vec::from_iter(by_kind), shared, visits)?;
    Ok(outcomes.into_iter().take(lanes.len()).collect())
}

/// The plain pass: the chance of ending in this decided state, summed over the draws.
pub(super) struct Ending<'a>(pub &'a Automaton, pub usize);

impl<L: Lane> Pass<L> for Ending<'_> {
    type Outcome = L::Word;

    fn layers_held(&self) -> usize {
        2
    }

    fn sweeps(&self) -> usize {
        1
    }

    fn run<const N: usize>(&self, lanes: &[[L; N]], shared: bool, visits: &Visits) -> Result<[L::Word; N]> {
        let Self(automaton, end) = *self;
        let (mut later, mut now) = (Values::zeros(automaton.breadth), Values::zeros(automaton.breadth));
        later.get_mut()[end] = [L::ONE; N];
        for layer in automaton.layers.iter().rev() {
            automaton.step_back(layer, &lanes[layer.kind], later.get(), now.get_mut(), shared);
            visits.add(automaton.table(layer).len())?;
            std::mem::swap(&mut later, &mut now);
        }
        Ok(later.get()[automaton.initial])
    }
}

impl Automaton {
    /// From the chance of winning in each state after `layer`, to the same before it.
    pub fn step_back<L: Lane, const N: usize>(
        &self,
        layer: &Layer,
        lanes: &[L; N],
        later: &[[L::Word; N]],
        now: &mut [[L::Word; N]],
        shared: bool,
    ) {
        let table = self.table(layer);
        let part = |(index, now): (usize, &mut [[L::Word; N]])| {
            let pairs = &table[index * TASK..][..now.len()];
            vectorised(
                #[inline(always)]
                || gather(layer.weighing, *lanes, pairs, later, now),
            );
        };
        if shared && table.len() > TASK {
            now[..table.len()].par_chunks_mut(TASK).enumerate().for_each(part);
        } else {
            now[..table.len()].chunks_mut(TASK).enumerate().for_each(part);
        }
    }
}

#[inline(always)]
pub(super) fn gather<L: Lane, const N: usize>(
    weighing: Weighing,
    lanes: [L; N],
    table: &[[u32; 2]],
    later: &[[L::Word; N]],
    now: &mut [[L::Word; N]],
) {
    if weighing == Weighing::Chance {
        return L::mix_all(lanes, table, later, now);
    }
    for (now, &[passed, drawn]) in now.iter_mut().zip(table) {
        *now = each(|i| lanes[i].add(later[passed as usize][i], later[drawn as usize][i]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::lanes::{Float, Residue};

    fn with_and_without_vectors<L: Lane<Word: PartialEq>, const N: usize>(lanes: [L; N], word: fn(u32) -> L::Word) {
        let scattered = |index: usize| (index as u32).wrapping_mul(0x9E37_79B9);
        let table: Vec<[u32; 2]> = (0..500).map(|state| each(|way| scattered(2 * state + way) % 500)).collect();
        let later: Vec<[L::Word; N]> = (0..500).map(|state| each(|lane| word(scattered(N * state + lane)))).collect();
        let mut now = later.clone();
        vectorised(
            #[inline(always)]
            || gather(Weighing::Chance, lanes, &table, &later, &mut now),
        );
        for (now, pair) in now.iter().zip(&table) {
            let [shut, open] = pair.map(|state| later[state as usize]);
            assert!((0..N).all(|i| now[i] == std::hint::black_box(lanes[i]).mix(shut[i], open[i])));
        }
    }

    #[test]
    fn vectors_give_the_same_bits_as_one_lane_at_a_time() {
        with_and_without_vectors([Float { shut: 0.4, open: 0.6 }; 8], |bits| f64::from(bits) / 7e9);
        let residues: [_; 16] = std::array::from_fn(|lane| Residue::new(1 << (2 * lane), 1_073_741_789));
        with_and_without_vectors(residues, |bits| bits >> 2);
    }
}
