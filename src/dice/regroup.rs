//! Spares a fold through maps: faces that no observation tells apart become one, in the order that leaves the fewest dice
//! waiting. The suits of a deck are set aside, if the other observations then tell fewer cards apart.

use std::sync::Arc;

use super::mapped::{View, take_views};
use super::suits::Suits;
use super::{Face, Hand, Image, Mapping, Observation, Pool, Reading, count, gather};
use crate::exact::{Map, Odds, Ratio, Weight};

/// Pools whose faces are the numbers of groups, and what is observed of them.
pub struct Regrouped {
    pub pools: Vec<Pool>,
    /// Each with its place among all the observations.
    pub observations: Vec<(usize, Observation)>,
    pub suits: Option<Suits>,
}

/// Faces that look the same in all of some views.
type Groups<'a> = Vec<Vec<&'a Face>>;

/// `None` unless each pool is seen through maps and filters alone.
pub fn regrouped(pools: &[&Pool], all: &[Observation]) -> Option<Regrouped> {
    let all = all.iter().map(|observation| sharpened(observation, pools)).collect::<Option<Vec<_>>>()?;
    let (faces, mut seen) = (Pool::faces_of(pools), Vec::from_iter(all.iter().cloned().enumerate()));
    let views_of = |observations: &[(usize, Observation)]| {
        take_views(pools, &Vec::from_iter(observations.iter().map(|it| it.1.clone()))).1
    };
    let (mut groups, mut suits) = (alike(&faces, &views_of(&seen)), None);
    let parts = faces.iter().map(|face| if let Face::Tuple(parts) = face { parts.len() } else { 0 }).min().unwrap_or(0);
    for part in (0..parts).filter(|_| matches!(pools, [Pool { cards: true, .. }])) {
        let by_part = grouped(&faces, |face| part_of(face, part));
        let reads_part = |it: &(usize, Observation)| {
            let views = views_of(std::slice::from_ref(it));
            by_part.iter().all(|cards| alike(cards, &views).len() == 1)
        };
        let (of_suits, others): (Vec<_>, Vec<_>) = all.iter().cloned().enumerate().partition(reads_part);
        let ranks = in_best_order(alike(&faces, &views_of(&others)), &views_of(&others), parts);
        if (2..groups.len()).contains(&ranks.len())
            && let by_suit = alike(&faces, &views_of(&of_suits))
            && let Some(found) = Suits::new(pools[0], &ranks, &by_suit, renamed(of_suits, &by_suit))
        {
            (groups, seen, suits) = (ranks, others, Some(found));
        }
    }
    if suits.is_none() {
        groups = in_best_order(groups, &views_of(&seen), parts);
    }
    let merged = |pool: &&Pool| {
        let weight = |faces: &[&Face]| faces.iter().fold(Weight::ZERO, |sum, face| sum + pool.weight_of(face));
        let faces = Odds::distinct(numbered(&groups).map(|(number, faces)| (number, weight(faces))));
        Pool { faces, ..(*pool).clone() }
    };
    Some(Regrouped { pools: pools.iter().map(merged).collect(), observations: renamed(seen, &groups), suits })
}

pub fn numbered<'g, 'a>(groups: &'g [Vec<&'a Face>]) -> impl Iterator<Item = (Face, &'g [&'a Face])> {
    (0u64..).zip(groups).map(|(number, faces)| (Face::Number(number.into()), &faces[..]))
}

/// With maps from the numbers of the groups.
fn renamed(observations: Vec<(usize, Observation)>, groups: &Groups) -> Vec<(usize, Observation)> {
    let mut renamed = |hand: &Hand| {
        let Hand::Map(pool, mapping) = hand else { return None };
        let images = numbered(groups).filter_map(|(number, faces)| Some((number, mapping.image(faces[0])?.clone())));
        Some(Hand::Map(pool.clone(), Mapping::new(images.collect()).into()))
    };
    observations.into_iter().map(|(place, it)| (place, it.replaced(&mut renamed))).collect()
}

/// With a map around each pool, which tells no more faces apart than the observation does.
fn sharpened(observation: &Observation, pools: &[&Pool]) -> Option<Observation> {
    let mut is_plain = true;
    let mut sharp = observation.replaced(&mut |hand| {
        let view = as_view(hand, pools).map(|(pool, mapping)| Hand::Map(Hand::Hidden(pool).into(), mapping.into()));
        is_plain &= view.is_some() || !matches!(hand, Hand::Map(..));
        view
    });
    if let (Reading::Size, [Hand::Map(_, mapping)]) = (sharp.reading, &mut sharp.hands[..]) {
        *mapping = Arc::new(mapping.changed(|dice| Some(gather([(Face::Number(Ratio::ZERO), count(dice))])))?);
    }
    is_plain.then_some(sharp)
}

/// The pool and the map, if the hand is what some maps and filters make of one pool.
fn as_view(hand: &Hand, pools: &[&Pool]) -> Option<(usize, Mapping)> {
    match hand {
        Hand::Hidden(pool) => {
            Some((*pool, Mapping::of_faces(pools[*pool].faces.outcomes().map(|face| (face.clone(), face.clone())))))
        }
        Hand::Map(inner, mapping) => {
            let (pool, first) = as_view(inner, pools)?;
            Some((pool, first.then(mapping)?))
        }
        Hand::Filter(inner, test) => {
            let (pool, mapping) = as_view(inner, pools)?;
            Some((pool, mapping.changed(|dice| test.passing(dice).ok())?))
        }
        _ => None,
    }
}

fn part_of(face: &Face, part: usize) -> &Face {
    if let Face::Tuple(parts) = face { &parts[part] } else { face }
}

fn grouped<'a, K: std::hash::Hash + Eq>(faces: &[&'a Face], key: impl Fn(&'a Face) -> K) -> Groups<'a> {
    let mut groups: Map<K, Vec<&Face>> = Map::default();
    for face in faces {
        groups.entry(key(face)).or_default().push(face);
    }
    groups.into_values().collect()
}

fn alike<'a>(faces: &[&'a Face], views: &[View]) -> Groups<'a> {
    grouped(faces, |face| Vec::from_iter(views.iter().map(|view| view.1.image(face))))
}

/// As they come, or by one part of their tuples.
fn in_best_order<'a>(groups: Groups<'a>, views: &[View], parts: usize) -> Groups<'a> {
    let by_part = |part: usize| {
        let mut groups = groups.clone();
        groups.sort_by_key(|faces| part_of(faces[0], part));
        groups
    };
    let orders = [groups.clone()].into_iter().chain((1..parts).map(by_part));
    orders.min_by_key(|order| views.iter().map(|view| waiting(order, &view.1)).sum::<usize>()).unwrap_or_default()
}

/// For how many steps in all something of this map is undecided: each face that it makes, and its reading as a whole.
fn waiting(order: &Groups, mapping: &Mapping) -> usize {
    let mut spans: std::collections::BTreeMap<&Face, [usize; 2]> = Default::default();
    for (step, faces) in order.iter().enumerate() {
        for made in mapping.image(faces[0]).into_iter().flat_map(Image::faces) {
            spans.entry(made).or_insert([step; 2])[1] = step;
        }
    }
    let (mut steps, mut ready) = (0, 0);
    for &[first, last] in spans.values() {
        ready = ready.max(last);
        steps += ready - first;
    }
    steps + ready - spans.values().map(|span| span[0]).min().unwrap_or(0)
}
