//! Pushes chance through states that are found as it reaches them, until next to none is left on the way. Every product
//! is rounded down, so what has arrived at an exit is no more than its true chance.

use std::hash::Hash;

use num_bigint::{BigInt, BigUint};

use super::components::Components;
use super::machine::{Next, Target};
use super::share::{DOUBLE_PLACES, Double, Share, WORD_PLACES};
use crate::exact::{Map, Odds, Ratio, Weight};
use crate::support::context::Context;
use crate::support::error::Error;

/// Finding a state counts as so many steps along an edge.
const WORK_A_STATE: u64 = 200;
/// Each time that the work has doubled, the chance on the way must have shrunk by this factor.
const PROGRESS: u64 = 4;
const BYTES_A_STATE: u64 = 200;
/// Shares are held to so many more bits than are wanted of the result.
const SPARE_BITS: u64 = 28;

#[derive(Clone, Copy)]
pub struct Precision {
    /// What is left on the way is under 2 to the minus this.
    pub bits: u64,
    /// So many steps are taken before any progress is expected.
    pub patience: u64,
}

/// The moves out of a state. Their chances add up to 1 or less.
pub type Onward<S, X> = Vec<(Next<S, X>, Ratio)>;

type MovesFrom<'m, S, X, E> = &'m mut dyn FnMut(&S) -> Result<Onward<S, X>, E>;

pub fn too_slow() -> Error {
    Error::not_exact("the bounds on this narrow too slowly")
}

/// The chance of each exit, and under `None` all that has not arrived.
pub fn spread<S: Clone + Hash + Eq, X: Hash + Eq, E: From<Error>>(
    start: S,
    precision: Precision,
    context: &Context,
    moves_from: MovesFrom<S, X, E>,
) -> Result<Odds<Option<X>>, E> {
    let (mut states, mut exits) = (Map::from_iter([(start, ())]), Map::default());
    let mut numbered = |state: usize| {
        let moves = moves_from(&states.get_index(state).expect("it has been found").0.clone())?;
        let number = |(next, chance)| match next {
            Next::State(state) => (Next::State(states.insert_full(state, ()).0), chance),
            Next::Exit(exit) => (Next::Exit(exits.insert_full(exit, ()).0), chance),
        };
        Ok(moves.into_iter().map(number).collect())
    };
    let ends = match precision.bits + SPARE_BITS {
        ..=WORD_PLACES => push(&mut in_shares::<u128, E>(&mut numbered, WORD_PLACES), WORD_PLACES, precision, context)?,
        places if places <= DOUBLE_PLACES => {
            push(&mut in_shares::<Double, E>(&mut numbered, DOUBLE_PLACES), DOUBLE_PLACES, precision, context)?
        }
        places => push(&mut in_shares::<BigUint, E>(&mut numbered, places), places, precision, context)?,
    };
    let mut exits = Vec::from_iter(exits.into_keys().map(Some));
    Ok(ends.relabel(|exit| exits[exit?].take()))
}

/// The same, where all the states are known and their chances have been rounded.
pub fn spread_rounded(
    mut states: Vec<Shares<u128>>,
    precision: Precision,
    context: &Context,
) -> Result<Odds<Option<usize>>, Error> {
    let components = Components::new(states.len(), |state| states[state].iter().filter_map(|step| step.0.state()));
    let leaves = |&state: &usize| {
        states[state].iter().any(|step| step.0.state().is_none_or(|to| components.of[to] != components.of[state]))
    };
    if !components.iter().all(|group| group.iter().any(leaves)) {
        return Err(too_slow());
    }
    // In this order chance goes only forwards, but for cycles.
    let order = Vec::from_iter(components.iter().flatten().copied());
    let mut order = Vec::from_iter(order.into_iter().rev().filter(|&state| state > 0));
    order.insert(0, 0);
    let mut places = vec![0; order.len()];
    for (place, &state) in order.iter().enumerate() {
        places[state] = place;
    }
    let mut moves_from = |place: usize| {
        let mut moves = std::mem::take(&mut states[order[place]]);
        moves.iter_mut().for_each(|step| step.0 = step.0.state().map_or(step.0, |to| Next::State(places[to])));
        Ok((moves, 0))
    };
    push(&mut moves_from, WORD_PLACES, precision, context)
}

/// The moves out of a state, with their chances rounded down.
type Shares<M> = Vec<(Target, M)>;

/// Gives each state's moves, and the work that they have taken.
fn in_shares<M: Share, E>(
    moves_from: &mut dyn FnMut(usize) -> Result<Onward<usize, usize>, E>,
    places: u64,
) -> impl FnMut(usize) -> Result<(Shares<M>, u64), E> {
    let mut shares = Map::default();
    move |state| {
        let moves = moves_from(state)?;
        // Long chances come of long numbers in the states.
        let work = WORK_A_STATE + moves.iter().map(|step| step.1.denominator().bits() / 8).sum::<u64>();
        let mut share = |chance| M::clone(shares.entry(chance).or_insert_with_key(|chance| M::near(chance, places)));
        Ok((moves.into_iter().map(|(to, chance)| (to, share(chance))).collect(), work))
    }
}

/// Makes shares of weights over one total, with no division for each.
pub struct Rounding {
    /// So many low bits of each weight are dropped.
    dropped: u64,
    scale: u128,
    bits: u64,
}

impl Rounding {
    pub fn reaches(precision: Precision) -> bool {
        precision.bits + SPARE_BITS <= WORD_PLACES
    }

    pub fn of(total: &Weight) -> Rounding {
        let dropped = total.bits().saturating_sub(WORD_PLACES);
        let total = (&*total.as_integer().expect("it is a number") >> dropped) + u8::from(dropped > 0);
        let bits = total.bits();
        Rounding { dropped, scale: u128::of(&((BigInt::from(1) << (WORD_PLACES + bits)) / total).into()), bits }
    }

    pub fn share(&self, weight: &Weight) -> u128 {
        let kept = match weight {
            Weight::Small(small) => (*small as u128).checked_shr(self.dropped as u32).unwrap_or(0),
            _ => u128::of(&(&*weight.as_integer().expect("it is a number") >> self.dropped).into()),
        };
        let (low, high) = kept.carrying_mul(self.scale, 0);
        high << (128 - self.bits) | low >> self.bits
    }
}

fn push<M: Share, E: From<Error>>(
    moves_from: &mut dyn FnMut(usize) -> Result<(Shares<M>, u64), E>,
    places: u64,
    Precision { bits, patience }: Precision,
    context: &Context,
) -> Result<Odds<Option<usize>>, E> {
    let share = |chance: &Ratio| M::near(chance, places);
    let mut held = vec![share(&Ratio::ONE)];
    let mut arrived = Vec::new();
    let mut edges = Vec::<Option<Shares<M>>>::new();
    let enough = share(&Ratio::power_of_two(bits).inverse());
    let lease = context.lease();
    let (mut work, mut next_look, mut expected) = (0, patience, held[0].over(PROGRESS));
    let on_the_way = |held: &[M]| {
        let mut sum = M::default();
        for share in held {
            sum.add(share);
        }
        sum
    };
    while let left = on_the_way(&held)
        && left > enough
    {
        // Most of the chance moves in each sweep, and states that hold a mere trace are not looked into.
        let (least, mut state) = (left.over(4 * held.len() as u64), 0);
        work += held.len() as u64 / 8;
        while let Some(found) = held[state..].iter().position(|share| *share > least) {
            state += found;
            edges.resize_with(held.len(), || None);
            if edges[state].is_none() {
                let (moves, finding) = moves_from(state)?;
                for (to, _) in &moves {
                    let (list, place) = match *to {
                        Next::State(state) => (&mut held, state),
                        Next::Exit(exit) => (&mut arrived, exit),
                    };
                    list.resize(list.len().max(place + 1), M::default());
                }
                work += finding;
                lease.add(BYTES_A_STATE + places / 4 * (1 + moves.len() as u64));
                edges[state] = Some(moves);
            }
            context.check()?;
            let mass = std::mem::take(&mut held[state]);
            for (to, chance) in edges[state].iter().flatten() {
                let sum = match *to {
                    Next::State(state) => &mut held[state],
                    Next::Exit(exit) => &mut arrived[exit],
                };
                sum.add(&mass.times(chance, places));
                work += 1;
            }
            if work >= next_look {
                let left = on_the_way(&held);
                if left > expected {
                    return Err(too_slow().into());
                }
                (next_look, expected) = (2 * work, left.over(PROGRESS));
            }
            state += 1;
        }
    }
    let arrived = Vec::from_iter(arrived.into_iter().map(M::weight));
    let rest = arrived.iter().fold(Weight::from(BigInt::from(1) << places), |rest, weight| rest - weight);
    Ok(Odds::distinct((0..).map(Some).zip(arrived).chain([(None, rest)])))
}
