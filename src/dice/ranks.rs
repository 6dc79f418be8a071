//! One die of sorted pools, where something is known of the others by their places.

use super::ends::too_few;
use super::{Face, Pool};
use crate::exact::{Map, Odds, Weight};
use crate::support::context::Context;
use crate::support::error::Result;

/// The face of the die that has `above` dice above it, in the rolls where each die `fits` its face and its own number
/// of dice above. The walk goes down the faces, and drops a roll as soon as a die does not fit.
pub fn nth_where(
    pools: &[&Pool],
    above: u64,
    fits: &dyn Fn(&Face, u64) -> bool,
    context: &Context,
) -> Result<Odds<Face>> {
    let dice = Vec::from_iter(pools.iter().map(|pool| pool.count));
    let (all, lease) = (dice.iter().sum::<u64>(), context.lease());
    let mut states: Map<(Vec<u64>, Option<&Face>), Weight> = Map::from_iter([((dice, None), Weight::ONE)]);
    for face in Pool::faces_of(pools).into_iter().rev() {
        let weights = Vec::from_iter(pools.iter().map(|pool| pool.weight_of(face)));
        let (fitting, mut next) = (Vec::from_iter((0..all).map(|place| fits(face, place))), Map::default());
        for ((left, found), weight) in states {
            let placed = all - left.iter().sum::<u64>();
            let room = fitting[placed as usize..].iter().take_while(|&&fits| fits).count() as u64;
            for (still, ways) in too_few(&left, &weights, room + 1, context)? {
                let found = found.or((all - still.iter().sum::<u64>() > above).then_some(face));
                next.entry((still, found)).or_insert(Weight::ZERO).add_product(&weight, &ways);
            }
            lease.cover(2 * next.len(), &next.last())?;
        }
        states = next;
    }
    let finished = states.into_iter().filter(|((left, _), _)| left.iter().all(|&dice| dice == 0));
    Ok(Odds::distinct(finished.filter_map(|((_, found), weight)| Some((found?.clone(), weight)))))
}
