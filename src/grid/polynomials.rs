//! Sweeps whole polynomials, one prime at a time: each state holds a row of counts, and an open gate shifts the row by one.
//!
//! That takes only additions, so the time goes into moving rows through memory. Three things move fewer: several gates are
//! passed at once, a row holds only the counts that can still end up among those wanted, and the states that the first
//! lines cannot reach are skipped.

use std::ops::Range;

use rayon::prelude::*;

use super::automaton::{Automaton, Layer};
use super::circuit::Weighing;
use super::lanes::{each, vectorised};
use super::numbering::{LOST, WON};
use super::rounds::{PRIME_BITS, Round, inverses};
use super::sweep::{Values, Visits};
use crate::support::context::Context;
use crate::support::error::Result;

/// The gates that are passed at once: as many as leave room in a word for the sum of `TERMS` residues.
const DEPTH: usize = 32 - PRIME_BITS;
const TERMS: usize = 1 << DEPTH;
/// The counts in a vector.
const LANES: usize = 16;
/// The vectors that one thread writes at a time, when threads share a layer.
const TASK: usize = 1 << 12;

/// The counts that each state of a layer holds. Zeros follow them, which a shifted row reads at either end.
#[derive(Clone)]
struct Window(Range<usize>);

impl Window {
    /// With `done` of the `gates` swept, the counts that can end up among the `wanted`.
    fn new(done: usize, gates: usize, wanted: &Range<usize>) -> Self {
        Self((wanted.start + done).saturating_sub(gates)..wanted.end.min(done + 1))
    }

    fn vectors(&self) -> usize {
        (self.0.len() + DEPTH).div_ceil(LANES)
    }
}

/// Up to `DEPTH` layers.
struct Stride<'a> {
    layers: &'a [Layer],
    /// How many gates left to chance lie in or after them.
    done: usize,
    /// Which of the states before them can occur, where that is worth knowing.
    reachable: Option<Vec<bool>>,
}

/// The residues of each round's open counts, or `None` if the rows do not fit in memory.
pub(super) fn sweep(
    automaton: &Automaton,
    gates: usize,
    rounds: &[Round],
    context: &Context,
) -> Result<Option<Vec<Vec<u32>>>> {
    let strides = strides(automaton, gates, context)?;
    let sizes = |round: &Round| {
        let vectors = |stride: &Stride| Window::new(stride.done, gates, &round.open).vectors();
        strides.iter().map(|stride| automaton.table(&stride.layers[0]).len() * vectors(stride)).collect::<Vec<_>>()
    };
    let idle = gates - automaton.layers.iter().filter(|layer| layer.weighing == Weighing::Chance).count();
    // A window may be read a little past either end of the rows.
    let capacity = sizes(&rounds[0]).into_iter().fold(2 * (idle + TERMS).div_ceil(LANES), usize::max) + 4;
    let bytes = 2 * capacity * size_of::<[u32; LANES]>();
    let Some(room) = std::num::NonZero::new((context.spare_memory() / 10 * 9) as usize / bytes) else {
        return Ok(None);
    };

    let visits = Visits::new(context, rounds.iter().flat_map(sizes).map(|vectors| vectors as f64).sum());
    // Small layers are not worth sharing out, so each thread takes whole rounds.
    let threads = rayon::current_num_threads();
    let teams = if capacity < 16 * TASK * threads { threads.min(room.get()).min(rounds.len()) } else { 1 };
    let new_sweep = |_| Sweep { automaton, gates, rows: [capacity; 2].map(Values::zeros), shared: teams == 1 };
    let mut sweeps: Vec<Sweep> = (0..teams).map(new_sweep).collect();
    let team = |(first, sweep): (usize, &mut Sweep)| -> Result<Vec<Vec<u32>>> {
        rounds.iter().skip(first).step_by(teams).map(|round| sweep.round(round, idle, &strides, &visits)).collect()
    };
    let mut swept: Vec<_> = sweeps.par_iter_mut().enumerate().map(team).collect::<Result<_>>()?;
    Ok(Some((0..rounds.len()).map(|index| std::mem::take(&mut swept[index % teams][index / teams])).collect()))
}

fn strides<'a>(automaton: &'a Automaton, gates: usize, context: &Context) -> Result<Vec<Stride<'a>>> {
    let mut strides = Vec::new();
    let (mut done, mut reached) = (gates, vec![false; automaton.initial + 2]);
    reached[automaton.initial] = true;
    for (index, layers) in automaton.layers.chunks(DEPTH).enumerate() {
        context.check()?;
        // By a third of the way down a square, nearly every state can occur.
        let is_early = index * DEPTH < (automaton.layers.len() / 3).min(200);
        strides.push(Stride { layers, done, reachable: is_early.then(|| reached.clone()) });
        for layer in layers {
            done -= usize::from(layer.weighing == Weighing::Chance);
            if is_early {
                let mut next = vec![false; automaton.breadth];
                let pairs = automaton.table(layer).iter().zip(reached).filter(|pair| pair.1);
                pairs.flat_map(|pair| pair.0).for_each(|&state| next[state as usize] = true);
                reached = next;
            }
        }
    }
    Ok(strides)
}

struct Sweep<'a> {
    automaton: &'a Automaton,
    gates: usize,
    /// Those of the layer just swept, and room for the next. Both begin with a vector of zeros.
    rows: [Values<u32, LANES>; 2],
    shared: bool,
}

impl Sweep<'_> {
    /// The `idle` gates are those that the automaton leaves out.
    fn round(&mut self, round: &Round, idle: usize, strides: &[Stride], visits: &Visits) -> Result<Vec<u32>> {
        let prime = round.prime as u32;
        let (inverses, mut binomials) = (inverses(idle, round.prime), vec![1; idle + 1]);
        for k in 1..=idle {
            let product = u64::from(binomials[k - 1]) * (idle + 1 - k) as u64 % round.prime;
            binomials[k] = (product * inverses[k] % round.prime) as u32;
        }
        let mut window = Window::new(idle, self.gates, &round.open);
        let last = &mut self.rows[0].get_mut()[1..][..2 * window.vectors()];
        last.fill([0; LANES]);
        last[WON * window.vectors()..].as_flattened_mut()[..window.0.len()]
            .copy_from_slice(&binomials[window.0.clone()]);

        for stride in strides.iter().rev() {
            let now = Window::new(stride.done, self.gates, &round.open);
            visits.add(self.stride(stride, prime, &window, &now))?;
            window = now;
            self.rows.swap(0, 1);
        }
        Ok(self.rows[0].get()[1 + self.automaton.initial * window.vectors()..].as_flattened()[..window.0.len()]
            .to_vec())
    }

    /// Fills the rows before a stride from those after it, and returns how many vectors that is.
    fn stride(&mut self, stride: &Stride, prime: u32, later: &Window, now: &Window) -> usize {
        let tables =
            Vec::from_iter(stride.layers.iter().map(|layer| (layer.weighing, &self.automaton.table(layer)[..])));
        let [from, to] = &mut self.rows;
        let (from, to) = (from.get().as_flattened(), &mut to.get_mut()[1..][..tables[0].1.len() * now.vectors()]);
        // Term t takes the open way through gate g if bit g of t is set.
        let shift =
            |term: usize| (0..tables.len()).filter(|&g| term >> g & 1 == 1 && tables[g].0 == Weighing::Chance).count();
        let offsets: [usize; TERMS] = each(|term| LANES + now.0.start - later.0.start - shift(term));
        let (per_row, per_later_row, filled) = (now.vectors(), later.vectors() * LANES, now.0.len());
        let rows_per_task = TASK.div_ceil(per_row);
        let task = |(task, rows): (usize, &mut [[u32; LANES]])| {
            vectorised(
                #[inline(always)]
                || {
                    // Looking up all the ways first lets the processor wait for many of them at once.
                    let states = task * rows_per_task..task * rows_per_task + rows.len() / per_row;
                    let can_occur = |state: usize| stride.reachable.as_ref().is_none_or(|reachable| reachable[state]);
                    let ends = Vec::from_iter(states.map(|state| can_occur(state).then(|| ends(state, &tables))));
                    for (place, row) in rows.chunks_exact_mut(per_row).enumerate() {
                        if let Some(ends) = ends[place] {
                            add_rows(row, from, each(|term| ends[term] * per_later_row + offsets[term]), prime);
                        } else if ends.get(place + 1).is_some_and(Option::is_none) {
                            // Neither this row nor the next is ever read.
                            continue;
                        }
                        row.as_flattened_mut()[filled..].fill(0);
                    }
                },
            );
        };
        if self.shared {
            to.par_chunks_mut(rows_per_task * per_row).enumerate().for_each(task)
        } else {
            to.chunks_mut(rows_per_task * per_row).enumerate().for_each(task)
        }
        to.len()
    }
}

/// The state in which each way through the gates ends. The last stride may be short, and its spare ways end in `LOST`.
#[inline(always)]
fn ends(state: usize, tables: &[(Weighing, &[[u32; 2]])]) -> [usize; TERMS] {
    let mut ends = [LOST; TERMS];
    ends[0] = state;
    for gate in 0..DEPTH {
        let Some(&(_, table)) = tables.get(gate) else { break };
        for term in 0..1 << gate {
            let [shut, open] = table[ends[term]];
            ends[term] = shut as usize;
            ends[term | 1 << gate] = open as usize;
        }
    }
    ends
}

/// Sets `row` to the sum of the stretches of `words` that begin at `starts`.
#[inline(always)]
fn add_rows(row: &mut [[u32; LANES]], words: &[u32], starts: [usize; TERMS], prime: u32) {
    let mut terms: [&[[u32; LANES]]; TERMS] = [&[]; TERMS];
    for (term, start) in terms.iter_mut().zip(starts) {
        *term = &words[start..start + row.len() * LANES].as_chunks().0[..row.len()];
    }
    for (index, vector) in row.iter_mut().enumerate() {
        let mut sum = [0_u32; LANES];
        for term in terms {
            sum = each(|i| sum[i].wrapping_add(term[index][i]));
        }
        for halving in (0..DEPTH).rev() {
            sum = each(|i| sum[i].min(sum[i].wrapping_sub(prime << halving)));
        }
        *vector = sum;
    }
}
