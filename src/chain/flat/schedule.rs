//! The order in which weight leaves the states, and what the short cycles make of it.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Flat, Step};
use crate::chain::Components;
use crate::exact::{Factors, Powers, Ratio, Scaled};

/// A longer cycle's inverse would hardly fit in small numbers.
const LONGEST_CYCLE: usize = 12;

/// A square matrix, row by row.
type Matrix = Vec<i64>;

#[derive(Debug)]
pub struct Schedule {
    pub factors: Factors,
    /// The states, group by group.
    order: Vec<u32>,
    /// Each comes after all that lead to it. They rise in their greatest distance from the start, so that a sum
    /// only ever meets longer denominators than its own.
    pub groups: Vec<Group>,
    /// Each state's group.
    pub group_of: Vec<u32>,
    inverses: Vec<Inverse>,
}

/// States that lead to each other.
#[derive(Debug)]
pub struct Group {
    states: Range<u32>,
    inverse: u32,
    pub depth: u32,
}

/// From what arrives at a group's states to their visits, each over its state's total.
#[derive(Debug)]
struct Inverse {
    numerators: Matrix,
    denominator: Powers,
}

impl Schedule {
    /// Only the steps that `bind` order their states. `None` if a cycle is long or cannot be left, or the numbers
    /// are unsuited.
    pub fn new(flat: &Flat, binds: impl Fn(&Step) -> bool + Copy) -> Option<Schedule> {
        let targets =
            |state| flat.steps_from(state).iter().filter(move |it| binds(it)).filter_map(|it| it.to().state());
        let (order, mut groups) =
            without_cycles(flat.states(), targets).or_else(|| with_cycles(flat.states(), targets))?;
        let mut factors = Factors::default();
        let mut inverses = Vec::new();
        let mut group_of = vec![0; flat.states()];
        let mut known: IndexSet<Matrix, FxBuildHasher> = IndexSet::default();
        let (mut matrix, mut inverse) = (Matrix::new(), 0);
        for (number, group) in groups.iter_mut().enumerate() {
            let states = &order[group.states.start as usize..group.states.end as usize];
            for &state in states {
                group_of[state as usize] = number as u32;
            }
            balance(flat, states, binds, &mut matrix)?;
            if !known.get_index(inverse).is_some_and(|latest| latest.iter().eq(&matrix)) {
                inverse = known.insert_full(matrix.clone()).0;
            }
            if inverse == inverses.len() {
                inverses.push(Inverse::of(&matrix, &mut factors)?);
            }
            group.inverse = inverse as u32;
        }
        Some(Schedule { factors, order, groups, group_of, inverses })
    }

    pub fn states(&self, group: &Group) -> &[u32] {
        &self.order[group.states.start as usize..group.states.end as usize]
    }

    /// Turns what arrives at each of the group's states into what leaves it for each unit of a step's weight.
    #[inline]
    pub fn circulate(&self, group: &Group, masses: &mut [Scaled]) {
        let Inverse { numerators, denominator } = &self.inverses[group.inverse as usize];
        if !matches!(numerators[..], [1]) {
            let arrivals = Vec::from_iter(masses.iter_mut().map(std::mem::take));
            for (mass, row) in masses.iter_mut().zip(numerators.chunks(arrivals.len())) {
                for (arrival, &times) in arrivals.iter().zip(row) {
                    self.factors.add(mass, arrival, times);
                }
            }
        }
        for mass in masses.iter_mut() {
            mass.shrink(denominator);
        }
    }
}

/// By Kahn's algorithm, where no state leads back to itself but in one step.
fn without_cycles<I: Iterator<Item = usize>>(
    count: usize,
    targets: impl Fn(usize) -> I,
) -> Option<(Vec<u32>, Vec<Group>)> {
    let mut waits = vec![0u32; count];
    for state in 0..count {
        for next in targets(state) {
            waits[next] += u32::from(next != state);
        }
    }
    let (mut order, mut groups) = (Vec::with_capacity(count), Vec::with_capacity(count));
    order.extend((0..count as u32).filter(|&state| waits[state as usize] == 0));
    let (mut depth, mut deeper) = (0, order.len());
    while let Some(&state) = order.get(groups.len()) {
        let place = groups.len();
        if place == deeper {
            (depth, deeper) = (depth + 1, order.len());
        }
        groups.push(Group { states: place as u32..place as u32 + 1, inverse: 0, depth });
        for next in targets(state as usize).filter(|&next| next != state as usize) {
            waits[next] -= 1;
            if waits[next] == 0 {
                order.push(next as u32);
            }
        }
    }
    (order.len() == count).then_some((order, groups))
}

/// `None` if a cycle is long.
fn with_cycles<I: Iterator<Item = usize>>(
    count: usize,
    targets: impl Fn(usize) -> I,
) -> Option<(Vec<u32>, Vec<Group>)> {
    let components = Components::new(count, &targets);
    let (mut order, mut groups, mut depths) = (Vec::new(), Vec::new(), vec![0; count]);
    for component in components.iter().rev() {
        let depth = component.iter().map(|&state| depths[state]).max().filter(|_| component.len() <= LONGEST_CYCLE)?;
        for next in component.iter().flat_map(|&state| targets(state)) {
            depths[next] = depths[next].max(depth + 1);
        }
        groups.push(Group { states: order.len() as u32..(order.len() + component.len()) as u32, inverse: 0, depth });
        order.extend(component.iter().map(|&state| state as u32));
    }
    groups.sort_by_key(|group| group.depth);
    Some((order, groups))
}

/// Row j says that all that leaves state j is what arrives there and what the other states send it.
fn balance(flat: &Flat, states: &[u32], binds: impl Fn(&Step) -> bool, matrix: &mut Matrix) -> Option<()> {
    matrix.clear();
    for _ in 0..states.len().pow(2) {
        matrix.push(0);
    }
    for (from, &state) in states.iter().enumerate() {
        matrix[from * states.len() + from] = flat.totals[state as usize];
        for step in flat.steps_from(state as usize) {
            if let Some(to) = states.iter().position(|&other| other == step.to).filter(|_| binds(step)) {
                let entry = &mut matrix[to * states.len() + from];
                *entry = entry.checked_sub(step.weight)?;
            }
        }
    }
    Some(())
}

impl Inverse {
    /// By Gauss and Jordan. A cycle that can be left needs no other pivots than its own.
    fn of(matrix: &[i64], factors: &mut Factors) -> Option<Inverse> {
        let size = matrix.len().isqrt();
        let mut rows: Vec<Vec<Ratio>> = Vec::new();
        for (place, row) in matrix.chunks(size).enumerate() {
            let identity = (0..size).map(|column| i64::from(column == place));
            rows.push(row.iter().copied().chain(identity).map(Ratio::whole).collect());
        }
        for place in 0..size {
            let scale = (!rows[place][place].is_zero()).then(|| rows[place][place].inverse())?;
            let pivot: Vec<Ratio> = rows[place].iter().map(|entry| entry * &scale).collect();
            for row in &mut rows {
                let times = row[place].clone();
                for (entry, pivot) in row.iter_mut().zip(&pivot) {
                    *entry = &*entry - &times * pivot;
                }
            }
            rows[place] = pivot;
        }
        let (numerators, denominator) = Ratio::share_denominator(rows.iter().flat_map(|row| &row[size..]));
        Some(Inverse {
            numerators: numerators.iter().map(|entry| entry.as_i64()).collect::<Option<_>>()?,
            denominator: factors.powers_of(denominator.as_i64()? as u64)?,
        })
    }
}
