//! The total of a few highest or lowest dice of any pools. The walk starts from that end, and a roll leaves it as soon
//! as it has dice enough, so the states hold only the few that have been placed.

use super::{Face, Pool};
use crate::exact::{Map, Odds, Ratio, Weight};
use crate::support::context::Context;
use crate::support::error::Result;

/// The ways to each total of the dice that have been placed.
type Sums = Map<Ratio, Weight>;

/// The pools are of dice, and have `kept` or more together. `None` if the faces have no order.
pub fn keep_end(pools: &[&Pool], kept: u64, highest: bool, context: &Context) -> Result<Option<Odds<Ratio>>> {
    let faces = pools.iter().flat_map(|pool| pool.faces.outcomes()).map(|face| face.plain_number().ok());
    let Some(mut faces) = faces.collect::<Option<Vec<Ratio>>>() else { return Ok(None) };
    faces.sort_by(|a, b| if highest { b.cmp(a) } else { a.cmp(b) });
    faces.dedup();
    let bytes: u128 = pools.iter().map(|pool| pool.faces.total.bytes_of_power(pool.count)).sum();
    context.reserve(bytes.saturating_mul(u128::from(kept) * faces.len() as u128), "this keep")?;
    let start = (Vec::from_iter(pools.iter().map(|pool| pool.count)), Sums::from_iter([(Ratio::ZERO, Weight::ONE)]));
    let (mut states, mut finished) = (Map::from_iter([start]), Sums::default());
    let (mut open, lease) = (Vec::from_iter(pools.iter().map(|pool| pool.faces.total.clone())), context.lease());
    let dropped = pools.iter().map(|pool| pool.count).sum::<u64>() - kept;
    for face in faces {
        let weights = Vec::from_iter(pools.iter().map(|pool| pool.weight_of(&Face::Number(face.clone()))));
        let later = Vec::from_iter(open.iter().zip(&weights).map(|(open, weight)| open - weight));
        let (mut next, mut held) = (Map::<Vec<u64>, Sums>::default(), finished.len());
        for (left, sums) in &states {
            let wanted = left.iter().sum::<u64>() - dropped;
            let mut add = |target: &mut Sums, dice: u64, ways: &Weight| {
                let (gain, before) = (&face * Ratio::from(dice), target.len());
                for (sum, weight) in sums {
                    target.entry(sum + &gain).or_insert(Weight::ZERO).add_product(weight, ways);
                }
                held += target.len() - before;
                lease.cover(2 * held, &target.last())
            };
            // All the rolls of the dice that are left have enough of this face, but for those that go on.
            let mut enough = rolls(&open, left);
            for (still, ways) in too_few(left, &weights, wanted, context)? {
                let onward = rolls(&later, &still);
                if !onward.is_zero() {
                    enough = enough - &ways * onward;
                    let placed = left.iter().sum::<u64>() - still.iter().sum::<u64>();
                    add(next.entry(still).or_default(), placed, &ways)?;
                }
            }
            add(&mut finished, wanted, &enough)?;
        }
        (states, open) = (next, later);
    }
    Ok(Some(Odds::distinct(finished).simplified()))
}

/// Of so many dice of each pool, on faces of these weights.
fn rolls(weights: &[Weight], dice: &[u64]) -> Weight {
    weights.iter().zip(dice).fold(Weight::ONE, |rolls, (weight, &dice)| rolls * weight.pow(dice))
}

/// Each way for fewer than `wanted` of the dice that are `left` to show a face: the dice then left, and its weight.
pub fn too_few(left: &[u64], weights: &[Weight], wanted: u64, context: &Context) -> Result<Vec<(Vec<u64>, Weight)>> {
    let (mut choices, lease) = (vec![(left.to_vec(), Weight::ONE)], context.lease());
    let all: u64 = left.iter().sum();
    for (pool, weight) in weights.iter().enumerate().filter(|(_, weight)| !weight.is_zero()) {
        for (mut still, mut ways) in choices.clone() {
            while still[pool] > 0 && all - still.iter().sum::<u64>() + 1 < wanted {
                ways = ways * weight * Weight::from(still[pool]);
                still[pool] -= 1;
                ways = ways.over(&Weight::from(left[pool] - still[pool]));
                choices.push((still.clone(), ways.clone()));
                lease.cover(choices.len(), &choices.last())?;
            }
        }
    }
    Ok(choices)
}
