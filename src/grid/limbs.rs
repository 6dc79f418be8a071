//! Sweeps whole numbers, where p has a small denominator: each state holds its ways to win, in limbs of one word each.
//!
//! The time goes into moving numbers through memory. Residues are as long at the first gate as at the last, but these
//! numbers grow as they go, and they pass two gates at once. That moves about a quarter as many bytes.

use num_bigint::BigUint;
use num_traits::ToPrimitive;
use rayon::prelude::*;

use super::automaton::{Automaton, Layer};
use super::circuit::Weighing;
use super::lanes::{each, vectorised};
use super::numbering::{FIRST, WON};
use super::sweep::{Values, Visits};
use super::table::Pair;
use crate::exact::Fraction;
use crate::exact::gcd::Denominator;
use crate::support::context::Context;
use crate::support::error::Result;

/// With shorter limbs, residues are quicker.
const LEAST_BITS: u32 = 18;
/// The limbs that a number may have, each with its own code: copies of a length that is not fixed take twice the time.
const WIDTHS: [(usize, Fill); 8] = [
    width::<4>(),
    width::<8>(),
    width::<12>(),
    width::<16>(),
    width::<20>(),
    width::<24>(),
    width::<32>(),
    width::<48>(),
];
/// The limbs that are gathered before they are weighed in one flat loop. Every width divides it.
const BLOCK: usize = 480;
/// Those that one thread takes at a time.
const TASK: usize = 128 * BLOCK;

type Fill = fn(&Stride, &[u32], &mut [u32]);

const fn width<const N: usize>() -> (usize, Fill) {
    (N, fill::<N>)
}

/// The arithmetic at one value of p.
#[derive(Clone, Copy)]
pub(super) struct Limbs {
    /// The ways to be shut, and to be open.
    ways: [u32; 2],
    /// Of a limb, though it may be greater by one carry. The rest of its word has room for the products of two gates.
    bits: u32,
}

/// Two gates, or a lone one.
#[derive(Clone, Copy)]
struct Stride<'a> {
    first: &'a [Pair],
    second: Option<&'a [Pair]>,
    /// Of each outcome of the first with each of the second.
    weights: [u32; 4],
    bits: u32,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Block([u32; BLOCK]);

impl Limbs {
    /// `None` if the denominator is too large.
    pub fn of(p: &Fraction) -> Option<Self> {
        let (open, whole) = (p.numerator().to_u8()?, p.denominator().to_u8()?);
        // A draw adds its two outcomes.
        let growth = u64::from(whole.max(2)).pow(2);
        let bits = (LEAST_BITS..32).rfind(|bits| ((1 << bits) + growth) * growth <= u32::MAX.into())?;
        Some(Self { ways: [whole - open, open].map(u32::from), bits })
    }

    fn ways(self, layer: &Layer) -> [u32; 2] {
        if layer.weighing == Weighing::Chance { self.ways } else { [1, 1] }
    }

    fn cases(self, layers: &[Layer]) -> BigUint {
        let gates = layers.iter().filter(|layer| layer.weighing == Weighing::Chance).count();
        BigUint::from(self.ways[0] + self.ways[1]).pow(gates as u32)
    }

    /// No state has more ways to win than there are cases.
    fn width(self, cases: &BigUint) -> Option<(usize, Fill)> {
        WIDTHS.into_iter().find(|&(limbs, _)| limbs as u64 * u64::from(self.bits) >= cases.bits())
    }

    /// The chance of winning. `None` if the numbers are too long, or do not fit in memory.
    pub fn chance(self, automaton: &Automaton, draws: usize, context: &Context) -> Result<Option<Fraction>> {
        let Some((widest, _)) = self.width(&(self.cases(&automaton.layers) * draws)) else { return Ok(None) };
        if (2 * automaton.breadth * widest * size_of::<u32>()) as u64 > context.spare_memory() / 10 * 9 {
            return Ok(None);
        }
        let visits = Visits::new(context, automaton.size().visited);
        let mut numbers = [automaton.breadth * widest; 2].map(Values::<u32, 1>::zeros);
        let [mut later, mut now] = numbers.each_mut().map(|values| values.get_mut().as_flattened_mut());
        let (mut cases, mut states, mut width) = (BigUint::from(draws), FIRST, 1);
        later[WON] = 1;
        for layers in automaton.layers.rchunks(2) {
            cases *= self.cases(layers);
            let (wider, fill) = self.width(&cases).expect("the widest will do");
            if wider > width {
                let numbers = now[..states * wider].par_chunks_mut(wider).zip(later.par_chunks(width));
                numbers.with_min_len(TASK / wider).for_each(|(long, short)| {
                    long[..width].copy_from_slice(short);
                    long[width..].fill(0);
                });
                (later, now, width) = (now, later, wider);
            }
            let tables = Vec::from_iter(layers.iter().map(|layer| automaton.table(layer)));
            let (first, second) = (self.ways(&layers[0]), layers.get(1).map_or([1, 0], |layer| self.ways(layer)));
            let stride = Stride {
                first: tables[0],
                second: tables.get(1).map(|table| &table[..]),
                weights: each(|term| first[term / 2] * second[term % 2]),
                bits: self.bits,
            };
            states = stride.first.len();
            fill(&stride, later, &mut now[..states * width]);
            visits.add(tables.iter().map(|table| table.len()).sum())?;
            (later, now) = (now, later);
        }
        let limbs = &later[automaton.initial * width..][..width];
        let won = limbs.iter().rfold(BigUint::ZERO, |won, &limb| (won << self.bits) + limb);
        Ok(Some(Fraction::over(&won.into(), &Denominator::new(cases))))
    }
}

/// Writes the numbers before a stride, of `N` limbs each, from those after it.
fn fill<const N: usize>(stride: &Stride, later: &[u32], now: &mut [u32]) {
    now.par_chunks_mut(TASK).zip(stride.first.par_chunks(TASK / N)).for_each(|(now, pairs)| {
        vectorised(
            #[inline(always)]
            || {
                let (stride, later) = (*stride, later.as_chunks::<N>().0);
                let onward = |state: u32| stride.second.map_or([state; 2], |second| second[state as usize]);
                let (mut ends, mut terms) = ([[[0; 2]; 2]; BLOCK / 4], [Block([0; BLOCK]); 4]);
                for (now, pairs) in now.chunks_mut(BLOCK).zip(pairs.chunks(BLOCK / N)) {
                    for (ends, &[shut, open]) in ends.iter_mut().zip(pairs) {
                        *ends = [onward(shut), onward(open)];
                    }
                    for (index, ends) in ends[..BLOCK / N].iter().enumerate() {
                        for term in 0..4 {
                            terms[term].0.as_chunks_mut().0[index] = later[ends[term / 2][term % 2] as usize];
                        }
                    }
                    stride.weigh(&terms, now);
                }
            },
        );
    });
}

impl Stride<'_> {
    /// Adds up the terms by their weights, and passes each carry on by one limb. The top limb of a number has no carry, so
    /// none passes from one state to the next.
    #[inline(always)]
    fn weigh(self, terms: &[Block; 4], now: &mut [u32]) {
        let product = |term: usize, limb: usize| terms[term].0[limb].wrapping_mul(self.weights[term]);
        let Block(sums) = &Block(each(|limb| (0..4).fold(0, |sum, term| product(term, limb).wrapping_add(sum))));
        let mask = (1 << self.bits) - 1;
        now[0] = sums[0] & mask;
        for ((limb, sum), lower) in now[1..].iter_mut().zip(&sums[1..]).zip(sums) {
            *limb = (sum & mask).wrapping_add(lower >> self.bits);
        }
    }
}
