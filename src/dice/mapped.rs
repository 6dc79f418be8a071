//! Folds pools that are read through maps. The dice are placed face by face as ever, but their images come in no
//! order. So each observation keeps them waiting, and takes a face once no later die can add to it or to a lower one.

use std::sync::Arc;

use smallvec::SmallVec;

use super::choices::{Choice, Choices};
use super::plan::{Counters, Plan};
use super::reading::Cap;
use super::regroup::{Regrouped, regrouped};
use super::suits::{Move, Suits};
use super::{Face, Hand, Mapping, Observation, Observed, Pool, Reading, count, gather, read_known};
use crate::exact::{Map, Odds, Weight};
use crate::support::context::Context;
use crate::support::error::Result;

/// A hand without a map, and the map that it is seen through.
pub type View = (Hand, Arc<Mapping>);

type Ways = SmallVec<[Weight; 1]>;

/// One observation, of its views as if they were pools.
struct Watcher {
    plan: Plan,
    views: Vec<usize>,
    /// For each of the plan's faces, the last face of the pools that it or a lower one may come from.
    ready: Vec<usize>,
    /// Whether it only adds up, and so takes dice in any order.
    adds_up: bool,
    /// More dice of one face than this change nothing.
    cap: i64,
    /// Only so many of the lowest dice, and of the highest, are told apart.
    ends: [i64; 2],
}

/// What a watcher has noted, and how many dice wait at each face of each of its views.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Notes {
    counters: Counters,
    waiting: Counters,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    left: Counters,
    /// Of the hands under the maps.
    counters: Counters,
    notes: Vec<Notes>,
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
    let watchers = observations.iter().map(|it| Watcher::new(it, &views, pools, &plan)).collect::<Result<Vec<_>>>()?;

    let mut choices = Choices::new(pools, deals, &plan.columns, context);
    let notes = watchers.iter().map(Watcher::start).collect::<Result<_>>()?;
    let start = State { left: choices.all_dice(), counters: Counters::from_elem(0, plan.width), notes };
    let (mut states, lease) = (Map::from_iter([(start, Ways::from([Weight::ONE]))]), context.lease());
    let (mut counts, mut dice) = (vec![0; plan.steps.len()], vec![0; sizes.len()]);
    for (index, column) in plan.columns.iter().enumerate() {
        choices.turn_to(index)?;
        let mut next: Map<State, Ways> = Map::default();
        for (state, weight) in &states {
            choices.each(&state.left, &mut |Choice { placed, ways, .. }| {
                let mut after = state.clone();
                for (left, placed) in after.left.iter_mut().zip(placed) {
                    *left -= placed;
                }
                plan.step(index, placed, None, &mut after.counters, &mut counts)?;
                plan.take_values(&mut after.counters, &mut dice);
                for (watcher, notes) in watchers.iter().zip(&mut after.notes) {
                    for (own, &view) in watcher.views.iter().enumerate() {
                        let images = views[view].1.image(&column.face).into_iter();
                        for (face, count) in images.flat_map(|image| image.of(dice[view] as u64)) {
                            watcher.receive(notes, own, face, count as i64)?;
                        }
                    }
                    watcher.take_ready(notes, index)?;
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
            lease.cover(states.len() + next.len(), &(state, weight))?;
        }
        states = next;
    }
    let mut rows: Map<Vec<Observed>, Ways> = Map::default();
    for (state, ways) in states {
        let seen = watchers.iter().zip(&state.notes).map(|(it, notes)| Ok(it.plan.finish(&notes.counters)?.remove(0)));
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

impl Watcher {
    fn new(observation: &Observation, all: &[View], pools: &[&Pool], outer: &Plan) -> Result<Watcher> {
        let mut views = observation.pools();
        views.sort_unstable();
        views.dedup();
        let observation = observation.substitute(&|view| Hand::Hidden(views.partition_point(|&other| other < view)));
        // Only the faces matter, and that the count is no less than the true one.
        let dice = pools.iter().map(|pool| pool.count).sum::<u64>() + outer.columns.len() as u64;
        let image = |&view: &usize| {
            let (mapping, mut known) = (&all[view].1, 0u64);
            all[view].0.visit(&mut |hand| {
                known += if let Hand::Known(members) = hand { count(members) } else { 0 };
            });
            let lists = mapping.images().iter().flat_map(|(_, image)| image.lists());
            let most = lists.map(count).max().unwrap_or(0);
            let faces = Odds::distinct(mapping.faces().iter().map(|face| (face.clone(), Weight::ONE)));
            Pool { faces, count: (dice + known).saturating_mul(most), cards: false }
        };
        let images = Vec::from_iter(views.iter().map(image));
        let plan = Plan::new(&Vec::from_iter(&images), std::slice::from_ref(&observation))?;
        let mut ready = vec![0; plan.columns.len()];
        for (index, column) in outer.columns.iter().enumerate() {
            for face in views.iter().filter_map(|&view| all[view].1.image(&column.face)).flat_map(|it| it.faces()) {
                ready[plan.column_of(face)] = index;
            }
        }
        for face in 1..ready.len() {
            ready[face] = ready[face].max(ready[face - 1]);
        }
        let mut is_plain = true;
        for hand in &observation.hands {
            hand.visit(&mut |it| is_plain &= !matches!(it, Hand::Without(_) | Hand::Among(..) | Hand::Slice(..)));
        }
        let ends = match (&observation.hands[..], &views[..]) {
            ([Hand::Slice(of, skip, take)], &[view]) if **of == Hand::Hidden(0) => {
                let size = match &all[view] {
                    (Hand::Hidden(pool), mapping) if mapping.is_one_for_one() => Some(pools[*pool].count),
                    (_, mapping) => mapping.fixed_size(),
                };
                [(skip + take) as i64, size.map_or(i64::MAX, |size| (size - skip) as i64)]
            }
            _ => [i64::MAX; 2],
        };
        Ok(Watcher {
            adds_up: is_plain && matches!(observation.reading, Reading::Sum | Reading::Size) && !plan.lists(),
            cap: if let (Cap::At(cap), true) = (observation.reading.definition().cap, is_plain) {
                cap as i64
            } else {
                i64::MAX
            },
            plan,
            views,
            ready,
            ends,
        })
    }

    fn start(&self) -> Result<Notes> {
        let (mut counters, faces) = (Counters::from_elem(0, self.plan.width), self.plan.columns.len());
        for face in (0..faces).filter(|_| self.adds_up) {
            self.step(face, &Counters::from_elem(0, self.views.len()), &mut counters)?;
        }
        Ok(Notes { counters, waiting: Counters::from_elem(0, if self.adds_up { 0 } else { faces * self.views.len() }) })
    }

    fn step(&self, face: usize, placed: &[i64], counters: &mut Counters) -> Result<()> {
        self.plan.step(face, placed, None, counters, &mut Counters::from_elem(0, self.plan.steps.len()))
    }

    fn receive(&self, notes: &mut Notes, view: usize, face: &Face, dice: i64) -> Result<()> {
        let face = self.plan.column_of(face);
        if !self.adds_up {
            let waiting = &mut notes.waiting[face * self.views.len() + view];
            *waiting = self.cap.min(waiting.saturating_add(dice));
            return Ok(());
        }
        // The known dice of this face were counted at the start, so only the difference is added.
        let (mut placed, mut gains) = (Counters::from_elem(0, self.views.len()), [0; 2]);
        for gain in &mut gains {
            let mut counters = Counters::from_elem(0, self.plan.width);
            self.step(face, &placed, &mut counters)?;
            (*gain, placed[view]) = (counters[0], dice);
        }
        notes.counters[0] = self.plan.capped(notes.counters[0] + gains[1] - gains[0]);
        Ok(())
    }

    /// After the pools' face at this index.
    fn take_ready(&self, notes: &mut Notes, index: usize) -> Result<()> {
        if self.adds_up {
            return Ok(());
        }
        let [first, open] = [index, index + 1].map(|index| self.ready.partition_point(|&last| last < index));
        for face in first..open {
            let placed = &mut notes.waiting[face * self.views.len()..][..self.views.len()];
            self.step(face, placed, &mut notes.counters)?;
            placed.fill(0);
        }
        if self.ends != [i64::MAX; 2] {
            let waiting = &mut notes.waiting[open..];
            for end in self.ends {
                sweep_beyond(waiting, end);
                waiting.reverse();
            }
        }
        Ok(())
    }
}

/// Moves all dice but so many first ones to the last place.
fn sweep_beyond(dice: &mut [i64], mut kept: i64) {
    let Some((last, others)) = dice.split_last_mut() else { return };
    for count in others {
        let stays = kept.min(*count);
        (kept, *last, *count) = (kept - stays, *last + *count - stays, stays);
    }
}
