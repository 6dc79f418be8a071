//! Folds pools that are read through maps. The dice are placed face by face as ever, and each observation has a watcher.

use std::sync::Arc;

use smallvec::SmallVec;

use super::choices::{Choice, Choices};
use super::plan::{Counters, Plan};
use super::regroup::{Regrouped, regrouped};
use super::suits::{Move, Suits};
use super::watcher::Watcher;
use super::{Hand, Mapping, Observation, Observed, Pool, Reading, gather, read_known};
use crate::exact::{Map, Odds, Weight};
use crate::support::context::Context;
use crate::support::error::Result;

/// A hand without a map, and the map that it is seen through.
pub type View = (Hand, Arc<Mapping>);

type Ways = SmallVec<[Weight; 1]>;

#[derive(PartialEq, Eq, Hash)]
struct State {
    left: Counters,
    /// Of the hands under the maps.
    counters: Counters,
    /// The number of each watcher's notes.
    notes: Counters,
}

/// The observation of hands that hold no pool, with their maps applied.
pub fn known(observation: &Observation) -> Result<Observation> {
    let mut failure = None;
    let known = observation.replaced(&mut |hand| {
        let Hand::Map(inner, mapping) = hand else { return None };
        match read_known(&Observation::of(Reading::Members, vec![(**inner).clone()])) {
            Ok(Observed::Members(members)) => return Some(Hand::Known(mapping.applied(&members).into())),
            other => failure = other.err(),
        }
        None
    });
    failure.map_or(Ok(known), Err)
}

/// The observations with a number in place of each view, as if it were a pool; and the views.
pub fn take_views(pools: &[&Pool], all: &[Observation]) -> (Vec<Observation>, Vec<View>) {
    let mut views: Map<View, ()> = Map::default();
    let mut view_of = |hand: &Hand| {
        let view = match hand {
            Hand::Map(inner, mapping) => ((**inner).clone(), mapping.clone()),
            Hand::Hidden(pool) => {
                let same = pools[*pool].faces.outcomes().map(|face| (face.clone(), face.clone()));
                (hand.clone(), Mapping::of_faces(same).into())
            }
            _ => return None,
        };
        Some(Hand::Hidden(views.insert_full(view, ()).0))
    };
    (all.iter().map(|observation| observation.replaced(&mut view_of)).collect(), views.into_keys().collect())
}

pub fn fold(pools: &[&Pool], deals: &[usize], all: &[Observation], context: &Context) -> Result<Odds<Vec<Observed>>> {
    if context.takes_shortcuts()
        && let (observations, views) = take_views(pools, all)
        && let Some(images) = as_pools(pools, deals, &views)
    {
        return super::fold(&Vec::from_iter(&images), &Vec::from_iter(0..images.len()), &observations, context);
    }
    let Some(Regrouped { pools, observations, mut suits }) =
        context.takes_shortcuts().then(|| regrouped(pools, all)).flatten()
    else {
        let rows = walk(pools, deals, all, &mut None, context)?;
        return Ok(Odds::distinct(rows.into_iter().map(|(seen, mut ways)| (seen, ways.remove(0)))).simplified());
    };
    let (places, observations): (Vec<usize>, Vec<Observation>) = observations.into_iter().unzip();
    let rows = walk(&Vec::from_iter(&pools), deals, &observations, &mut suits, context)?;
    let readings = suits.as_ref().map_or(Ok(vec![Map::from_iter([(Vec::new(), 1)])]), Suits::readings)?;
    let mut joint: Map<Vec<Observed>, Weight> = Map::default();
    for (of_ranks, shapes) in rows {
        let mut of_suits: Map<&[Observed], Weight> = Map::default();
        for (ways, orders) in shapes.iter().zip(&readings).filter(|shape| !shape.0.is_zero()) {
            let each = ways.over(&orders.values().sum::<u64>().into());
            for (seen, &count) in orders {
                of_suits.entry(seen).or_insert(Weight::ZERO).add_product(&each, &count.into());
            }
        }
        for (seen, ways) in of_suits {
            context.check()?;
            let (mut of_ranks, mut of_suits) = (of_ranks.iter(), seen.iter());
            let mut next = |place| if places.contains(&place) { of_ranks.next() } else { of_suits.next() };
            joint.insert((0..all.len()).filter_map(|place| next(place).cloned()).collect(), ways);
        }
    }
    Ok(Odds::distinct(joint).simplified())
}

/// What is observed, with its ways for each shape of the suits. Without suits there is one shape.
fn walk(
    pools: &[&Pool],
    deals: &[usize],
    all: &[Observation],
    suits: &mut Option<Suits>,
    context: &Context,
) -> Result<Map<Vec<Observed>, Ways>> {
    let (observations, views) = take_views(pools, all);
    // A map may make dice for a face that no pool has, so its faces join the plan as a known hand.
    let mapped = gather(views.iter().flat_map(|(_, mapping)| mapping.images()).map(|(face, _)| (face.clone(), 1)));
    let hands = views.iter().map(|view| view.0.clone()).chain([Hand::Known(mapped.into())]);
    let sizes = Vec::from_iter(hands.map(|hand| Observation::of(Reading::Size, vec![hand])));
    let plan = Plan::new(pools, &sizes)?;
    let watchers = observations.iter().map(|it| Watcher::new(it, &views, pools, &plan));
    let (mut watchers, noted) = (watchers.collect::<Result<Vec<_>>>()?, context.lease());

    let mut choices = Choices::new(pools, deals, &plan.columns, context);
    let notes = Counters::from_elem(0, watchers.len());
    let start = State { left: choices.all_dice(), counters: Counters::from_elem(0, plan.width), notes };
    let (mut states, lease) = (Map::from_iter([(start, Ways::from([Weight::ONE]))]), context.lease());
    let (mut counts, mut dice) = (vec![0; plan.steps.len()], vec![0; sizes.len()]);
    for index in 0..plan.columns.len() {
        choices.turn_to(index)?;
        let mut next: Map<State, Ways> = Map::default();
        for (state, weight) in &states {
            choices.each(&state.left, &mut |Choice { placed, ways, .. }| {
                let [left, counters, notes] =
                    [&state.left, &state.counters, &state.notes].map(|it| Counters::from_slice(it));
                let mut after = State { left, counters, notes };
                for (left, placed) in after.left.iter_mut().zip(placed) {
                    *left -= placed;
                }
                plan.step(index, placed, None, &mut after.counters, &mut counts)?;
                plan.take_values(&mut after.counters, &mut dice);
                for (watcher, notes) in watchers.iter_mut().zip(&mut after.notes) {
                    *notes = watcher.after(*notes, &dice)?;
                }
                let sums = next.entry(after).or_default();
                let Some(suits) = suits else {
                    sums.resize(1, Weight::ZERO);
                    sums[0].add_product(&weight[0], ways);
                    return Ok(());
                };
                let (held, taken) = (pools[0].count as usize - state.left[0] as usize, placed[0] as usize);
                sums.resize(suits.count(held + taken), Weight::ZERO);
                for Move { from, to, ways } in suits.moves(index, held, taken)?.iter() {
                    sums[*to].add_product(&weight[*from], ways);
                }
                Ok(())
            })?;
            noted.set(watchers.iter().map(Watcher::bytes).sum());
            lease.cover(states.len() + next.len(), &(state, weight))?;
        }
        watchers.iter_mut().for_each(Watcher::next_face);
        states = next;
    }
    let (mut rows, seen) = (Map::<Vec<Observed>, Ways>::default(), Vec::from_iter(watchers.iter().map(Watcher::seen)));
    for (state, ways) in states {
        let seen = seen.iter().zip(state.notes).map(|(seen, notes)| seen[notes as usize].clone());
        let sums = rows.entry(seen.collect::<Result<_>>()?).or_default();
        sums.resize(ways.len(), Weight::ZERO);
        sums.iter_mut().zip(&ways).for_each(|(sum, more)| *sum += more);
    }
    Ok(rows)
}

/// Independent pools that are each seen in just one way, die for die, are pools of their images.
fn as_pools(pools: &[&Pool], deals: &[usize], views: &[View]) -> Option<Vec<Pool>> {
    let mut seen = vec![false; pools.len()];
    let image = |(hand, mapping): &View| {
        let &Hand::Hidden(number) = hand else { return None };
        let Pool { faces, count, cards } = pools[number];
        let rows = faces.rows.iter().map(|(face, weight)| Some((mapping.single(face)?.clone(), weight.clone())));
        let faces = Odds::merged(rows.collect::<Option<Vec<_>>>()?).sorted();
        let is_first = !std::mem::replace(&mut seen[deals[number]], true);
        (is_first && mapping.is_one_for_one()).then_some(Pool { faces, count: *count, cards: *cards })
    };
    views.iter().map(image).collect()
}
