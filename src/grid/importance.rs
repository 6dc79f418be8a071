//! How much each site matters: the chance with it open, less the chance with it shut.
//!
//! That is the sum, over the states before the site, of the chance of getting there (a forward sweep) times what opening
//! the site gains from there (a backward sweep). The backward values are kept at every `stride`-th layer only and worked
//! out again in between, so n layers need the memory of 2√n.

use super::automaton::{Automaton, Layer};
use super::circuit::Weighing;
use super::lanes::{Lane, Residue, each, vectorised};
use super::numbering::WON;
use super::sweep::{Pass, Values, Visits};
use crate::support::error::Result;

pub(super) struct Importance<'a>(pub &'a Automaton);

impl Importance<'_> {
    pub const SWEEPS: usize = 3;

    fn stride(layers: usize) -> usize {
        layers.isqrt().max(1)
    }

    pub fn layers_held(layers: usize) -> usize {
        2 * Self::stride(layers) + 5
    }

    /// The backward values after each of `layers`, given those after the last. `keep` picks from them by position.
    fn back_through<const N: usize>(
        &self,
        layers: &[Layer],
        last: Values<u32, N>,
        keep: impl Fn(usize) -> bool,
        (lanes, shared, visits): (&[[Residue; N]], bool, &Visits),
    ) -> Result<Vec<Values<u32, N>>> {
        let (mut kept, mut later) = (Vec::new(), last);
        for (position, layer) in layers.iter().enumerate().skip(1).rev() {
            let states = self.0.table(layer).len();
            let mut now = Values::zeros(states);
            self.0.step_back(layer, &lanes[layer.kind], later.get(), now.get_mut(), shared);
            visits.add(states)?;
            let after = std::mem::replace(&mut later, now);
            if keep(position) {
                kept.push(after);
            }
        }
        if keep(0) {
            kept.push(later);
        }
        kept.reverse();
        Ok(kept)
    }
}

impl Pass<Residue> for Importance<'_> {
    /// The importance of the gate in each layer that is left to chance.
    type Outcome = Vec<u32>;

    fn layers_held(&self) -> usize {
        Self::layers_held(self.0.layers.len())
    }

    fn sweeps(&self) -> usize {
        Self::SWEEPS
    }

    fn run<const N: usize>(&self, lanes: &[[Residue; N]], shared: bool, visits: &Visits) -> Result<[Vec<u32>; N]> {
        let layers = &self.0.layers;
        let stride = Self::stride(layers.len());
        let certain = |state: usize| {
            let mut values = Values::zeros(state + 2);
            values.get_mut()[state] = [1; N];
            values
        };
        let ends_stride = |position: usize| (position + 1).is_multiple_of(stride) || position + 1 == layers.len();
        let checkpoints = self.back_through(layers, certain(WON), ends_stride, (lanes, shared, visits))?;

        let mut outcomes = std::array::from_fn(|_| Vec::new());
        let mut reach = certain(self.0.initial);
        for (layers, checkpoint) in layers.chunks(stride).zip(checkpoints) {
            for (layer, later) in
                layers.iter().zip(self.back_through(layers, checkpoint, |_| true, (lanes, shared, visits))?)
            {
                let table = &self.0.table(layer)[..];
                let mut next = Values::zeros(later.get().len());
                let gains = vectorised(
                    #[inline(always)]
                    || scatter(layer.weighing, lanes[layer.kind], table, reach.get(), later.get(), next.get_mut()),
                );
                if layer.weighing == Weighing::Chance {
                    for (outcome, gain) in outcomes.iter_mut().zip(gains) {
                        outcome.push(gain);
                    }
                }
                visits.add(table.len())?;
                reach = next;
            }
        }
        Ok(outcomes)
    }
}

/// Takes the chances of reaching each state past one gate, and returns the gate's importance.
#[inline(always)]
fn scatter<const N: usize>(
    weighing: Weighing,
    lanes: [Residue; N],
    table: &[[u32; 2]],
    reach: &[[u32; N]],
    later: &[[u32; N]],
    next: &mut [[u32; N]],
) -> [u32; N] {
    // The two halves of the products are summed apart, so that neither sum can overflow.
    let (mut high, mut low) = ([0_u64; N], [0_u64; N]);
    for (&reach, pair) in reach.iter().zip(table) {
        let [shut, open] = pair.map(|state| state as usize);
        let (if_shut, if_open) = (later[shut], later[open]);
        let gain: [u64; N] = each(|i| u64::from(reach[i]) * u64::from(lanes[i].gap(if_open[i], if_shut[i])));
        high = each(|i| high[i].wrapping_add(gain[i] >> 32));
        low = each(|i| low[i].wrapping_add(gain[i] & 0xFFFF_FFFF));
        let (mut stays, mut goes) = (reach, reach);
        if weighing != Weighing::Draw {
            goes = each(|i| lanes[i].times_p(reach[i]));
            stays = each(|i| lanes[i].reduce(lanes[i].gap(reach[i], goes[i])));
        }
        for (state, share) in [(shut, stays), (open, goes)] {
            let held = next[state];
            next[state] = each(|i| lanes[i].add(held[i], share[i]));
        }
    }
    each(|i| (((u128::from(high[i]) << 32) + u128::from(low[i])) % u128::from(lanes[i].prime)) as u32)
}
