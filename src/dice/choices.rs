//! At one column of a fold: how many dice of each pool may show its face, and in how many ways.

use std::sync::Arc;

use super::Pool;
use super::patterns::{Pattern, Patterns, patterns};
use super::plan::{Column, Counters};
use crate::exact::Weight;
use crate::support::context::Context;
use crate::support::error::Result;

pub struct Choice<'a> {
    pub placed: &'a [i64],
    /// How the dice fall, where the column stands for a group of faces.
    pub pattern: Option<Pattern>,
    pub ways: &'a Weight,
}

type Visit<'a> = dyn FnMut(Choice) -> Result<()> + 'a;

pub struct Choices<'a> {
    pools: &'a [&'a Pool],
    deals: &'a [usize],
    columns: &'a [Column],
    /// The present column's place.
    index: usize,
    /// For each pool, the last column that it has a face in.
    last: Vec<usize>,
    /// For each deck, the cards of the columns after the present one.
    later: Vec<Weight>,
    patterns: Option<Arc<Patterns>>,
    context: &'a Context,
}

impl<'a> Choices<'a> {
    pub fn new(pools: &'a [&'a Pool], deals: &'a [usize], columns: &'a [Column], context: &'a Context) -> Choices<'a> {
        let last = |pool: usize| columns.iter().rposition(|column| !column.weights[pool].is_zero()).unwrap_or(0);
        let (last, later) = ((0..pools.len()).map(last).collect(), pools.iter().map(|pool| pool.faces.total.clone()));
        Choices { pools, deals, columns, index: 0, last, later: later.collect(), patterns: None, context }
    }

    pub fn all_dice(&self) -> Counters {
        self.pools.iter().map(|pool| pool.count as i64).collect()
    }

    /// The columns must be taken in order.
    pub fn turn_to(&mut self, index: usize) -> Result<()> {
        let column = &self.columns[index];
        self.index = index;
        for (later, weight) in self.later.iter_mut().zip(&column.weights) {
            *later = &*later - weight;
        }
        let patterns = column.group.map(|group| {
            // Pools of nearly the same size share one table.
            let dice = self.pools[0].count;
            let most = dice.next_multiple_of(dice.next_power_of_two().div_ceil(4));
            patterns(group, if self.columns.len() == 1 { dice..=dice } else { 0..=most }, self.context)
        });
        self.patterns = patterns.transpose()?;
        Ok(())
    }

    /// Visits every choice for so many dice that are `left`.
    pub fn each(&self, left: &[i64], visit: &mut Visit) -> Result<()> {
        self.place(left, &mut Counters::new(), &Weight::ONE, visit)
    }

    /// The first few pools have `placed` their dice, in so many ways.
    fn place(&self, left: &[i64], placed: &mut Counters, ways: &Weight, visit: &mut Visit) -> Result<()> {
        let pool = placed.len();
        if pool == self.pools.len() {
            return self.fall(placed, ways, visit);
        }
        let (weight, dice) = (&self.columns[self.index].weights[pool], left[pool]);
        // The earlier hands of its deal have taken some of these cards, and wait for some of the later ones.
        let earlier = || (0..pool).filter(|&other| self.deals[other] == self.deals[pool]);
        let taken: i64 = earlier().map(|other| placed[other]).sum();
        let fewest = match self.later[pool] {
            Weight::Small(later) if self.pools[pool].cards => {
                dice + earlier().map(|other| left[other]).sum::<i64>() - taken - later
            }
            _ => 0,
        };
        let mut go = |count: i64, ways: &Weight| {
            placed.push(count);
            self.place(left, placed, ways, visit)?;
            placed.pop();
            Ok(())
        };
        if !self.pools[pool].cards && self.index == self.last[pool] {
            return go(dice, &(ways * weight.pow(dice as u64)));
        }
        let (mut count, mut ways) = (0, ways.clone());
        while count <= dice && !ways.is_zero() {
            if count >= fewest {
                go(count, &ways)?;
            }
            let more = if self.pools[pool].cards {
                weight - Weight::Small(taken + count)
            } else {
                weight * Weight::Small(dice - count)
            };
            count += 1;
            ways = (ways * more).over(&Weight::Small(count));
        }
        Ok(())
    }

    fn fall(&self, placed: &[i64], ways: &Weight, visit: &mut Visit) -> Result<()> {
        let Some(patterns) = &self.patterns else { return visit(Choice { placed, pattern: None, ways }) };
        for (pattern, rolls) in patterns.of(placed[0] as u64) {
            let ways = if ways.is_one() { rolls } else { &(ways * rolls) };
            visit(Choice { placed, pattern: Some(*pattern), ways })?;
        }
        Ok(())
    }
}
