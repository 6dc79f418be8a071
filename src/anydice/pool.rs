//! Several like dice: their sum, some of them by position, and every way that they can fall.

use std::rc::Rc;

use super::die::Die;
use crate::dice::{self, Face, Hand, Observation, Observed, Rate, Reading, Totals};
use crate::exact::{Ratio, Weight};
use crate::support::context::Context;
use crate::support::error::{Error, Result};

/// Past this, a fold cannot weigh the faces of several slices in one machine word.
const LARGEST_WEIGHED: u64 = 1 << 31;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pool {
    pub count: u64,
    pub die: Rc<Die>,
}

/// Passes over so many of the lowest dice, and counts each of so many more `times`.
pub struct Slice {
    pub skip: u64,
    pub take: u64,
    pub times: i64,
}

impl Pool {
    pub fn sum(&self, context: &Context) -> Result<Rc<Die>> {
        Die::of_odds(Totals::whole(context).times(&self.die.odds(), self.count)?, &[(&self.die, self.count)])
    }

    /// Calls `take` with each roll, sorted, and its weight. They come in AnyDice's order, which a program can see.
    pub fn each_roll(&self, lowest_first: bool, take: &mut dyn FnMut(&[i64], &Weight) -> Result<()>) -> Result<()> {
        let count = self.count as usize;
        let mut faces = Vec::from_iter(&self.die.rows);
        if !lowest_first && count > 1 {
            faces.reverse();
        }
        // For each die: which face it shows, how many dice up to it show that, and the weight of the dice before it.
        let mut shown = vec![0; count];
        let mut alike = vec![0; count];
        let mut weights = vec![Weight::ONE; count + 1];
        let (mut roll, mut changed) = (vec![0; count], 0);
        loop {
            for die in changed..count {
                shown[die] = shown[changed];
                alike[die] = if die > 0 && shown[die - 1] == shown[die] { alike[die - 1] + 1 } else { 1 };
                let (face, weight) = faces[shown[die]];
                roll[die] = *face;
                weights[die + 1] =
                    (&weights[die] * weight * Weight::Small(die as i64 + 1)).over(&Weight::Small(alike[die]));
            }
            take(&roll, &weights[count])?;
            let Some(last) = shown.iter().rposition(|&face| face + 1 < faces.len()) else { return Ok(()) };
            shown[last] += 1;
            changed = last;
        }
    }
}

/// The sum of some slices of these pools, sorted together.
pub fn sliced(pools: &[&Pool], slices: &[Slice], context: &Context) -> Result<Rc<Die>> {
    let size = pools.iter().map(|pool| pool.count).sum();
    let all = (0..pools.len()).map(Hand::Hidden).reduce(Hand::joined).unwrap_or(Hand::Union(Vec::new()));
    let hands = slices.iter().map(|slice| all.clone().slice(size, slice.skip, slice.take));
    let mut observation = Observation::of(Reading::Sum, hands.collect::<Result<_>>()?);
    if !matches!(slices, [Slice { times: 1, .. }]) {
        if pools.iter().flat_map(|pool| &pool.die.rows).any(|row| row.0.unsigned_abs() > LARGEST_WEIGHED) {
            return Err(Error::limit("these faces are too large to add up by scattered positions"));
        }
        observation.rates = slices.iter().map(|slice| Rate { die: 0, pip: slice.times }).collect();
    }
    let folded =
        |pool: &&Pool| dice::Pool { faces: pool.die.odds().relabel(Face::Number), count: pool.count, cards: false };
    let folded = Vec::from_iter(pools.iter().map(folded));
    let odds = dice::fold(&Vec::from_iter(&folded), &Vec::from_iter(0..pools.len()), &[observation], context)?;
    let sums = odds.relabel(|observed| match &observed[..] {
        [Observed::Number(sum)] => sum.clone(),
        _ => Ratio::ZERO,
    });
    Die::of_odds(sums, &Vec::from_iter(pools.iter().map(|pool| (&*pool.die, pool.count))))
}
