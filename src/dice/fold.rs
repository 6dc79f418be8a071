//! Joint readings of pools, by walking the faces upwards and choosing how many dice show each. A state holds only
//! the dice still to place and what the readings need (after Liu, "Icepool", AIIDE 2022).
//!
//! With F faces, n dice and S states of the readings, it takes about F n^2 S steps.

use smallvec::SmallVec;

use super::hand::{Hand, Look, Pool, Reading, Seen};
use super::plan::{Plan, State};
use super::shortcuts;
use crate::context::Context;
use crate::error::Result;
use crate::exact::{Map, Odds, Ratio, Weight};

/// The joint distribution of `looks`, whose hands number their pools as `pools` does.
pub fn fold(pools: &[&Pool], looks: &[Look], context: &Context) -> Result<Odds<Vec<Seen>>> {
    if let ([pool], [look]) = (pools, looks)
        && let Some(odds) = shortcuts::read(pool, look, context)?
    {
        return Ok(odds.relabel(|number| vec![Seen::Number(number)]));
    }
    let mut plan = Plan::new(pools, looks)?;
    if context.takes_shortcuts() {
        plan.merge_alike_faces();
    }
    let mut start: State = pools.iter().map(|pool| pool.count as i64).collect();
    start.resize(plan.width, 0);
    let mut states: Map<State, Weight> = Map::from_iter([(start, Weight::ONE)]);
    let mut later: Vec<Weight> = pools.iter().map(|pool| pool.faces.total.clone()).collect();
    for (index, column) in plan.columns.iter().enumerate() {
        later.iter_mut().zip(&column.weights).for_each(|(later, weight)| *later = &*later - weight);
        let is_last = |pool: usize| plan.columns[index + 1..].iter().all(|column| column.weights[pool].is_zero());
        let mut choices: Vec<Choices> = (0..pools.len())
            .map(|pool| Choices {
                pool: pools[pool],
                weight: &column.weights[pool],
                later: &later[pool],
                last: is_last(pool),
                rows: Map::default(),
            })
            .collect();
        let (mut next, mut counts) = (Map::<State, Weight>::default(), vec![0; plan.steps.len()]);
        for (done, (state, weight)) in states.into_iter().enumerate() {
            context.reserve(next.len() as u128 * 100, "reading this pool")?;
            if done % 1024 == 1023 {
                context.progress("reading a pool", index as u64, Some(plan.columns.len() as u64));
            }
            choices.iter_mut().zip(&state).try_for_each(|(choices, &left)| choices.prepare(left, context))?;
            let rows: SmallVec<[&[(i64, Weight)]; 2]> =
                choices.iter().zip(&state).map(|(c, left)| &c.rows[left][..]).collect();
            place(&rows, &mut State::new(), &weight, &Weight::ONE, context, &mut |placed, weight, ways| {
                let state = plan.step(index, placed, state.clone(), &mut counts)?;
                next.entry(state).or_insert(Weight::ZERO).add_product(weight, ways);
                Ok(())
            })?;
        }
        states = next;
    }
    let rows = states.into_iter().map(|(state, weight)| Ok((plan.finish(&state)?, weight)));
    Ok(Odds::merged(rows.collect::<Result<Vec<_>>>()?).simplified())
}

/// A look at hands that hold no pool.
pub fn read_known(look: &Look) -> Result<Seen> {
    match (look.reading, &look.hands[0]) {
        (Reading::Members, Hand::Known(members)) => Ok(Seen::Members(members.clone())),
        (Reading::Sum, Hand::Known(members)) => members
            .iter()
            .map(|(face, count)| Ok(face.number()? * Ratio::from(*count)))
            .sum::<Result<_>>()
            .map(Seen::Number),
        _ => Ok(fold(&[], std::slice::from_ref(look), &Context::new())?.rows.remove(0).0.remove(0)),
    }
}

/// Visits every combination of one choice for each pool, with its weight as two factors.
fn place(
    rows: &[&[(i64, Weight)]],
    placed: &mut State,
    weight: &Weight,
    ways: &Weight,
    context: &Context,
    visit: &mut impl FnMut(&[i64], &Weight, &Weight) -> Result<()>,
) -> Result<()> {
    let Some((row, rest)) = rows.split_first() else { return visit(placed, weight, ways) };
    let weight = weight * ways;
    context.check()?;
    for (count, ways) in *row {
        placed.push(*count);
        place(rest, placed, &weight, ways, context, visit)?;
        placed.pop();
    }
    Ok(())
}

/// For one pool and one face: how many of the dice left may show it, and in how many ways.
struct Choices<'a> {
    pool: &'a Pool,
    weight: &'a Weight,
    /// The weight of the higher faces.
    later: &'a Weight,
    last: bool,
    rows: Map<i64, Vec<(i64, Weight)>>,
}

impl Choices<'_> {
    fn prepare(&mut self, left: i64, context: &Context) -> Result<()> {
        if self.rows.contains_key(&left) {
            return Ok(());
        }
        let each = self.weight.bytes_of_power(left as u64) + left as u128 / 8 + 50;
        context.reserve(each.saturating_mul(left as u128), "reading this pool")?;
        let (mut row, mut ways) = (Vec::new(), Weight::ONE);
        for count in 0..=left {
            let fits = if self.pool.cards {
                !(self.later - Weight::Small(left - count)).is_negative()
            } else {
                !self.last || count == left
            };
            row.extend(fits.then(|| (count, ways.clone())));
            let more = if self.pool.cards {
                self.weight - Weight::Small(count)
            } else {
                self.weight * Weight::Small(left - count)
            };
            ways = (ways * more).over(&Weight::Small(count + 1));
            if ways.is_zero() {
                break;
            }
        }
        self.rows.insert(left, row);
        Ok(())
    }
}
