//! Joint readings of pools, by walking the faces upwards and choosing how many dice show each. A state holds only
//! the dice still to place and what the readings need (after Liu, "Icepool", AIIDE 2022).
//!
//! With F faces, n dice and S states of the readings, it takes about F n^2 S steps. One reading that only adds up is
//! kept out of the states: each has a row of ways, one for each value of that reading.

use super::choices::{Choice, Choices};
use super::plan::{Counters, Plan};
use super::row::{Digit, Row};
use super::{Hand, Observation, Observed, Pool, Reading, count, mapped, shortcuts};
use crate::exact::{Map, Odds, Ratio, Weight};
use crate::support::context::Context;
use crate::support::error::Result;

/// By the dice that are left in each pool, and then by what the readings have noted.
type States<D> = Map<Counters, Map<Counters, Row<D>>>;

/// The joint distribution of `observations`, whose hands number their pools as `pools` does. Pools with the same
/// number in `deals` are hands from one deck.
pub fn fold(
    pools: &[&Pool],
    deals: &[usize],
    observations: &[Observation],
    context: &Context,
) -> Result<Odds<Vec<Observed>>> {
    if observations.iter().any(Observation::has_map) {
        return mapped::fold(pools, deals, observations, context);
    }
    // Each face of a lone die would be a state, and be carried past every other face.
    if let ([pool], [observation]) = (pools, observations)
        && (pool.count, observation.reading, &observation.hands[..]) == (1, Reading::Members, &[Hand::Hidden(0)])
        && context.takes_shortcuts()
    {
        let alone = |face| vec![Observed::Members(vec![(face, 1)].into())];
        return Ok(pool.faces.clone().relabel(alone).simplified());
    }
    if let [observation] = observations
        && let Some(odds) = shortcuts::read(pools, deals, observation, context)?
    {
        return Ok(odds.relabel(|number| vec![Observed::Number(number)]));
    }
    for pool in pools {
        let each = pool.faces.total.bytes_of_power(pool.count) + u128::from(pool.count) / 8 + 50;
        context.reserve(each.saturating_mul(pool.count.into()), "reading this pool")?;
    }
    let mut plan = Plan::new(pools, observations)?;
    if !context.takes_shortcuts() {
        return walk::<Weight>(&plan, Choices::new(pools, deals, &plan.columns, context), None, 1, context);
    }
    plan.merge_alike_faces(pools, deals);
    plan.group_alike_faces(pools);
    plan.close_windows();
    let choices = Choices::new(pools, deals, &plan.columns, context);
    let is_count = |weight: &Weight| weight.last_letter().is_none() && !weight.is_negative();
    if !pools.iter().flat_map(|pool| &pool.faces.rows).all(|row| is_count(&row.1)) {
        return walk::<Weight>(&plan, choices, plan.widest_total(), 1, context);
    }
    // No state has more ways than there are in all.
    let all = Pool::ways_of(pools)?;
    walk::<u64>(&plan, choices, plan.widest_total(), all.bits().div_ceil(64) as usize, context)
}

/// The counter in the slot `total` goes in the rows, where a number of ways takes so many `digits`.
fn walk<D: Digit>(
    plan: &Plan,
    mut choices: Choices,
    total: Option<usize>,
    digits: usize,
    context: &Context,
) -> Result<Odds<Vec<Observed>>> {
    let start = Map::from_iter([(Counters::from_elem(0, plan.width), Row::<D>::one(digits))]);
    let mut states: States<D> = Map::from_iter([(choices.all_dice(), start)]);
    let (mut counts, mut factor, mut after) = (vec![0; plan.steps.len()], Vec::new(), Counters::new());
    let (lease, mut steps) = (context.lease(), 0u64);
    for index in 0..plan.columns.len() {
        choices.turn_to(index)?;
        let (mut next, held, mut grown) = (States::<D>::default(), lease.bytes(), 0);
        for (left, alike) in states {
            choices.each(&left, &mut |Choice { placed, pattern, ways }| {
                D::spell(ways, &mut factor);
                let targets = next.entry(left.iter().zip(placed).map(|(left, placed)| left - placed).collect());
                let targets = targets.or_default();
                for (state, row) in &alike {
                    after.clear();
                    after.extend_from_slice(state);
                    plan.step(index, placed, pattern, &mut after, &mut counts)?;
                    let gain = total.map_or(0, |slot| std::mem::take(&mut after[slot]));
                    let place = targets.get_index_of(&after).unwrap_or_else(|| {
                        grown += 2 * size_of::<(Counters, Row<D>)>() + size_of_val(&after[..]);
                        targets.insert_full(after.clone(), Row::empty()).0
                    });
                    grown += targets[place].add(row, gain, &factor, digits);
                    steps += 1;
                    if steps % 64 == 0 {
                        lease.set(held + grown as u64);
                        context.check()?;
                    }
                    if steps % (1 << 16) == 0 {
                        context.progress("reading a pool", index as u64, Some(plan.columns.len() as u64));
                    }
                }
                Ok(())
            })?;
        }
        lease.set(grown as u64);
        states = next;
    }
    let (mut rows, lease) = (Vec::new(), context.lease());
    for (mut state, row) in states.into_values().flatten() {
        for (value, ways) in row.ways(digits) {
            if let Some(slot) = total {
                state[slot] = value;
            }
            rows.push((plan.finish(&state)?, ways));
            lease.cover(rows.len(), &rows.last())?;
        }
    }
    Ok(Odds::merged(rows).simplified())
}

/// A look at hands that hold no pool.
pub fn read_known(observation: &Observation) -> Result<Observed> {
    if observation.has_map() {
        return read_known(&mapped::known(observation)?);
    }
    match (observation.reading, &observation.hands[..]) {
        (Reading::Members, [Hand::Known(members)]) => Ok(Observed::Members(members.clone())),
        (Reading::Size, [Hand::Known(members)]) if observation.window.is_none() => {
            Ok(Observed::Number(count(members).into()))
        }
        (Reading::Sum, [Hand::Known(members)]) if observation.rates.is_empty() => members
            .iter()
            .map(|(face, count)| Ok(face.number()? * Ratio::from(*count)))
            .sum::<Result<_>>()
            .map(Observed::Number),
        _ => {
            let plan = Plan::new(&[], std::slice::from_ref(observation))?;
            let (mut state, mut counts) = (Counters::from_elem(0, plan.width), vec![0; plan.steps.len()]);
            for face in 0..plan.columns.len() {
                plan.step(face, &[], None, &mut state, &mut counts)?;
            }
            Ok(plan.finish(&state)?.remove(0))
        }
    }
}
