//! One tail of the total of a few dice with very many sides, which need not be alike.

use crate::exact::{Map, Weight};
use crate::support::context::Context;
use crate::support::error::Result;

/// A die with fewer sides than this is quickly put in a table.
const FEWEST_SIDES: u64 = 1000;
/// The work for each total grows with the number of dice, and with the ways to pick some of them.
const MOST_DICE: u64 = 30;
const MOST_PICKS: u64 = 500;

/// Fair dice that are numbered from 0. Their polynomial is the product of (1 - z^sides), over (1 - z)^count.
pub struct WideSum {
    /// The terms of that product: powers, and their coefficients.
    overflows: Map<u64, i64>,
    /// The sides of each die.
    dice: Vec<u64>,
}

impl WideSum {
    /// Takes the wide ones out of these numbers of dice, which go by their sides, if that is quicker than a table.
    pub fn among(dice: &mut Map<u64, u64>) -> Option<WideSum> {
        let wide = || dice.iter().filter(|(sides, _)| **sides >= FEWEST_SIDES);
        let picks = wide().fold(1u64, |picks, (_, count)| picks.saturating_mul(count + 1));
        if !(2..=MOST_PICKS).contains(&picks) || wide().map(|(_, count)| count).sum::<u64>() > MOST_DICE {
            return None;
        }
        let wide = Vec::from_iter(wide().flat_map(|(&sides, &count)| (0..count).map(move |_| sides)));
        dice.retain(|&sides, _| sides < FEWEST_SIDES);
        let mut overflows = Map::from_iter([(0, 1)]);
        for sides in &wide {
            for (power, coefficient) in overflows.clone() {
                *overflows.entry(power + sides).or_default() -= coefficient;
            }
        }
        Some(WideSum { overflows, dice: wide })
    }

    pub fn all(&self) -> Weight {
        self.dice.iter().fold(Weight::ONE, |all, &sides| all * Weight::from(sides))
    }

    /// The rolls that total `most` or less.
    pub fn ways_within(&self, most: &Weight, context: &Context) -> Result<Weight> {
        context.check()?;
        let mut ways = Weight::ZERO;
        for (&power, &coefficient) in &self.overflows {
            let spare = most - Weight::from(power);
            if !spare.is_negative() {
                // C(spare + count, count)
                let places = (1..=self.dice.len() as i64).map(Weight::Small);
                let spread = places.fold(Weight::ONE, |spread, place| (spread * (&spare + &place)).over(&place));
                ways.add_product(&spread, &Weight::Small(coefficient));
            }
        }
        Ok(ways)
    }
}
