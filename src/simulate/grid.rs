//! Fills grids at random and floods them from their starts.
//!
//! Sixty-four trials run at once: each place holds a word, with one bit for each trial.

use num_bigint::BigUint;
use num_traits::ToPrimitive;
use rand_xoshiro::rand_core::RngCore;

use super::trials::{Rng, below};
use super::{Estimate, Trials};
use crate::exact::Fraction;
use crate::grid::{Layout, Site};
use crate::support::context::Context;
use crate::support::error::Result;

const ALL: u64 = u64::MAX;
/// About how many places one batch fills, over all its trials.
const BATCH_PLACES: u64 = 1 << 20;
/// The places that a flood visits between two looks at the budget.
const PATIENCE: u32 = 1 << 16;

/// Which of the sites or edges that are left to chance are open.
#[derive(Clone, Copy, Hash)]
pub(crate) enum Filling {
    /// Each is open with this chance, in 2^64ths.
    Independent(u128),
    /// Exactly so many are open, every such set alike.
    Exactly(usize),
}

impl Filling {
    pub fn independent(p: &Fraction) -> Self {
        let parts: BigUint = (p.numerator().magnitude() << 64) / p.denominator().magnitude();
        Self::Independent(parts.to_u128().expect("a chance is at most 1"))
    }

    pub fn fill(self, open: &mut [u64], rng: &mut Rng) {
        match self {
            Self::Independent(parts) => open.fill_with(|| coins(parts, rng)),
            Self::Exactly(count) => {
                // Floyd's sampling, of whichever kind is fewer.
                let fewer = count.min(open.len() - count);
                open.fill(0);
                for trial in (0..64).map(|bit| 1 << bit) {
                    for last in open.len() - fewer..open.len() {
                        let pick = below(rng, last as u64 + 1) as usize;
                        open[last] |= open[pick] & trial;
                        open[pick] |= trial;
                    }
                }
                if fewer < count {
                    for word in open.iter_mut() {
                        *word = !*word;
                    }
                }
            }
        }
    }
}

/// In each bit, whether a uniform number falls below `parts` in 2^64. Its digits are drawn only until that is clear.
fn coins(parts: u128, rng: &mut Rng) -> u64 {
    let Ok(mut digits) = u64::try_from(parts) else { return ALL };
    let (mut heads, mut tied) = (0, ALL);
    while tied != 0 && digits != 0 {
        let (drawn, digit) = (rng.next_u64(), 0_u64.wrapping_sub(digits >> 63));
        heads |= tied & digit & !drawn;
        tied &= !(digit ^ drawn);
        digits <<= 1;
    }
    heads
}

/// A layout, ready to be flooded.
pub(crate) struct Simulator<'a> {
    layout: &'a Layout,
    context: &'a Context,
    /// Where each place's ways begin in `ways`.
    first_way: Vec<u32>,
    ways: Vec<Way>,
    starts: Vec<usize>,
    /// For each place, the coin that opens it. Coins are numbered as the unknowns are, and one more is always open.
    coin_at: Vec<u32>,
    unknowns: usize,
}

/// A step to a neighbour, and the coin that must be open to take it.
#[derive(Clone, Copy, Default)]
struct Way {
    to: u32,
    coin: u32,
}

/// The memory that floods reuse.
struct Flood {
    open: Vec<u64>,
    /// For each start, the trials in which it was drawn.
    drawn: Vec<u64>,
    wet: Vec<u64>,
    /// A bit for each place that has water yet to pass on.
    pending: Vec<u64>,
}

impl<'a> Simulator<'a> {
    pub fn new(layout: &'a Layout, context: &'a Context) -> Result<Self> {
        let places = layout.places.len();
        let edges = layout.edges().count();
        let unknowns = layout.unknowns();
        let floods = rayon::current_num_threads() * (13 * places + 8 * unknowns);
        context.reserve((8 * places + 2 * edges * size_of::<Way>() + floods) as u128, "simulating this grid")?;
        let mut coin_at = vec![unknowns as u32; places];
        for (place, coin) in layout.chance_sites().zip(0..) {
            coin_at[place] = coin;
        }

        let mut first_way = vec![0; places + 1];
        for end in layout.edges().flat_map(<[usize; 2]>::from) {
            first_way[end] += 1;
        }
        for place in 0..places {
            first_way[place + 1] += first_way[place];
        }
        context.check()?;
        let mut ways = vec![Way::default(); 2 * edges];
        for ((a, b), edge) in layout.edges().zip(0..) {
            for (from, to) in [(a, b), (b, a)] {
                first_way[from] -= 1;
                ways[first_way[from] as usize] =
                    Way { to: to as u32, coin: if layout.bond { edge } else { coin_at[to] } };
            }
        }
        Ok(Self { layout, context, first_way, ways, starts: layout.starts().collect(), coin_at, unknowns })
    }

    /// The chance that a start is joined to an exit.
    pub fn chance(&self, filling: Filling, trials: Trials) -> Result<Estimate> {
        Ok(self.tally(filling, trials, 1, |flood, _, live| self.escapes(flood, live))?[0])
    }

    /// For each place, the chance that it alone decides.
    pub fn importance(&self, filling: Filling, trials: Trials) -> Result<Vec<Estimate>> {
        self.tally(filling, trials, self.layout.places.len(), |flood, place, live| {
            if self.layout.places[place].site != Site::Chance {
                return Ok(0);
            }
            let coin = self.coin_at[place] as usize;
            let as_filled = std::mem::replace(&mut flood.open[coin], ALL);
            let if_open = self.escapes(flood, live)?;
            flood.open[coin] = 0;
            let if_shut = self.escapes(flood, if_open)?;
            flood.open[coin] = as_filled;
            Ok(if_open & !if_shut)
        })
    }

    /// Fills grids, and counts for each of so many `events` the trials in which it `happens`.
    fn tally(
        &self,
        filling: Filling,
        trials: Trials,
        events: usize,
        happens: impl Fn(&mut Flood, usize, u64) -> Result<u64> + Sync,
    ) -> Result<Vec<Estimate>> {
        let places = self.layout.places.len();
        let run = |rng: &mut Rng, count: u64| {
            let mut flood = Flood {
                open: vec![ALL; self.unknowns + 1],
                drawn: vec![0; self.starts.len()],
                wet: vec![0; places],
                pending: vec![0; places.div_ceil(64)],
            };
            let mut hits = vec![0; events];
            for done in (0..count).step_by(64) {
                filling.fill(&mut flood.open[..self.unknowns], rng);
                if self.layout.drawn {
                    flood.drawn.fill(0);
                    for bit in 0..64 {
                        flood.drawn[below(rng, self.starts.len() as u64) as usize] |= 1 << bit;
                    }
                }
                let live = ALL >> 64_u64.saturating_sub(count - done);
                for (event, hits) in hits.iter_mut().enumerate() {
                    *hits += u64::from(happens(&mut flood, event, live)?.count_ones());
                }
            }
            Ok(hits)
        };
        let batch = (BATCH_PLACES / (places * events) as u64).max(1).next_multiple_of(64);
        trials.hits(self.context, (self.layout, filling), (batch, events), run)
    }

    /// Those of the `live` trials in which water from the starts reaches an exit.
    ///
    /// The earliest pending place goes first. That keeps the trials abreast, so that one visit serves many of them.
    fn escapes(&self, flood: &mut Flood, live: u64) -> Result<u64> {
        let Flood { open, drawn, wet, pending } = flood;
        wet.fill(0);
        for (&start, &drawn) in self.starts.iter().zip(&*drawn) {
            wet[start] = if self.layout.drawn { drawn } else { open[self.coin_at[start] as usize] };
            pending[start / 64] |= 1 << (start % 64);
        }
        let (mut searching, mut word, mut visits) = (live, 0, 0_u32);
        while let Some(&bits) = pending.get(word) {
            if bits == 0 {
                word += 1;
                continue;
            }
            let place = 64 * word + bits.trailing_zeros() as usize;
            pending[word] &= bits - 1;
            if self.layout.places[place].exit {
                searching &= !wet[place];
            }
            let water = wet[place] & searching;
            for way in &self.ways[self.first_way[place] as usize..self.first_way[place + 1] as usize] {
                let to = way.to as usize;
                let new = water & open[way.coin as usize] & !wet[to];
                wet[to] |= new;
                pending[to / 64] |= u64::from(new != 0) << (to % 64);
                word = word.min(if new != 0 { to / 64 } else { word });
            }
            visits = visits.wrapping_add(1);
            if visits % PATIENCE == 1 {
                self.context.check()?;
            }
        }
        Ok(live & !searching)
    }
}
