//! How dice fall on a group of faces that nothing tells apart, without a walk over those faces.

use std::ops::RangeInclusive;
use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::{One, Zero};

use super::sum::table_bytes;
use super::{Reading, Showing};
use crate::exact::{Map, Weight};
use crate::support::context::Context;
use crate::support::error::Result;

/// So many equally likely faces, and which parts of their pattern are read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Group {
    pub faces: u64,
    pub distinct: bool,
    pub sets: bool,
    /// The sizes of the largest set that are told apart, from the first to the second.
    pub largest: Option<[i64; 2]>,
}

/// A part that is not read is 0.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Pattern {
    distinct: u64,
    sets: u64,
    largest: u64,
}

impl Pattern {
    /// What has the same effect on this reading as `dice` that fall this way.
    pub fn showing(self, reading: Reading, dice: u64) -> Showing {
        match reading {
            Reading::Distinct => Showing::alike(1, self.distinct),
            Reading::Sets => Showing::alike(2, self.sets),
            Reading::LargestSet => Showing::alike(self.largest, 1),
            _ => Showing::alike(dice, 1),
        }
    }
}

/// For each number of dice from `fewest` on, the rolls that give each pattern.
#[derive(Hash)]
pub struct Patterns {
    fewest: u64,
    rolls: Vec<Vec<(Pattern, Weight)>>,
}

impl Patterns {
    pub fn of(&self, dice: u64) -> &[(Pattern, Weight)] {
        &self.rolls[(dice - self.fewest) as usize]
    }
}

pub fn patterns(group: Group, dice: RangeInclusive<u64>, context: &Context) -> Result<Arc<Patterns>> {
    context.memo((group, dice.clone()), || {
        let (fewest, most) = (*dice.start() as usize, *dice.end() as usize);
        let bits = most as u128 * u128::from(group.faces.ilog2() + 1);
        context.reserve(table_bytes(4 * most as u128, bits), "this pool's sets")?;
        let (mut rolls, lease) = (vec![Vec::new(); most + 1 - fewest], context.lease());
        let mut before = vec![Map::default(); rolls.len()];
        let [low, high] = group.largest.unwrap_or([0, 0]).map(|end| end.clamp(1, most as i64) as usize);
        for cap in (low..high).chain([most]) {
            context.progress("counting sets", cap as u64, Some(most as u64));
            let within = capped(group, cap, fewest..=most, context)?;
            for (((within, before), rolls), dice) in within.iter().zip(&before).zip(&mut rolls).zip(fewest..) {
                let largest = if group.largest.is_some() { cap.min(dice) as u64 } else { 0 };
                for (pattern, ways) in within {
                    let ways = before.get(pattern).map_or_else(|| ways.clone(), |fewer| ways - fewer);
                    if !ways.is_zero() {
                        lease.add(ways.bits() / 8 + 100);
                        rolls.push((Pattern { largest, ..*pattern }, ways.into()));
                    }
                }
            }
            before = within;
        }
        Ok(Patterns { fewest: fewest as u64, rolls })
    })
}

/// For each number of dice, the rolls that show no face more than `cap` times, by their distinct faces and sets.
fn capped(
    group: Group,
    cap: usize,
    dice: RangeInclusive<usize>,
    context: &Context,
) -> Result<Vec<Map<Pattern, BigInt>>> {
    let (faces, most) = (group.faces, *dice.end());
    let mut found = vec![Map::<Pattern, BigInt>::default(); dice.clone().count()];
    let (least, lease) = (if group.sets { 2 } else { usize::from(group.distinct) }, context.lease());
    let mut note = |count: usize, distinct: u64, sets: u64, ways: BigInt| {
        let pattern = Pattern { distinct: if group.distinct { distinct } else { 0 }, sets, largest: 0 };
        let bytes = ways.bits() / 8 + 100;
        *found[count - dice.start()].entry(pattern).or_insert_with(|| {
            lease.add(bytes);
            BigInt::ZERO
        }) += ways;
    };

    let mut rolls = Rolls::new(least, cap, most);
    if least == 0 {
        // Each face fewer is only ever asked about cap + 1 dice fewer.
        for fewer in (0..=faces.min((most / (cap + 1)) as u64)).rev() {
            context.check()?;
            rolls.step_to(faces - fewer, most - fewer as usize * (cap + 1));
        }
        for count in dice.clone() {
            note(count, 0, 0, std::mem::take(&mut rolls.ways[count]));
        }
        return Ok(found);
    }
    // The ways to pick the faces that come up `least` times or more.
    let mut picks = BigInt::one();
    for shown in 0..=faces.min((most / least) as u64) {
        rolls.step_to(shown, most);
        for count in dice.clone() {
            context.check()?;
            // Beside the sets, some dice each show a face of their own.
            let mut spread = picks.clone();
            for singles in 0..=if group.sets { (faces - shown).min(count as u64) } else { 0 } {
                let rest = count - singles as usize;
                if !rolls.ways[rest].is_zero() {
                    note(count, shown + singles, if group.sets { shown } else { 0 }, &spread * &rolls.ways[rest]);
                }
                spread = spread * (faces - shown - singles) * rest / (singles + 1);
            }
        }
        picks = picks * (faces - shown) / (shown + 1);
    }
    Ok(found)
}

/// W(s, n), the rolls of n dice that show each of s given faces from `least` to `cap` times, for one s at a time.
///
/// The last die shows one of the s faces. Without it the roll is such a roll too, unless that face was one short; and
/// not every such roll has room for it:
/// W(s, n + 1) = s (W(s, n) + C(n, least - 1) W(s - 1, n - least + 1) - C(n, cap) W(s - 1, n - cap)).
struct Rolls {
    least: usize,
    cap: usize,
    /// C(n, cap), from n = cap on.
    full: Vec<BigInt>,
    ways: Vec<BigInt>,
}

impl Rolls {
    /// `least` is at most 2.
    fn new(least: usize, cap: usize, most: usize) -> Rolls {
        let mut full = vec![BigInt::one()];
        for n in cap..most {
            full.push(&full[n - cap] * (n + 1) / (n + 1 - cap));
        }
        Rolls { least, cap, full, ways: Vec::new() }
    }

    /// From one face fewer to `faces`, for up to `most` dice.
    fn step_to(&mut self, faces: u64, most: usize) {
        let empty = BigInt::from(u8::from(self.least == 0 || faces == 0));
        let fewer = std::mem::replace(&mut self.ways, vec![empty]);
        for n in 0..most {
            let mut ways = self.ways[n].clone();
            match (self.least, (n + 1).checked_sub(self.least).and_then(|rest| fewer.get(rest))) {
                (1, Some(short)) => ways += short,
                (2, Some(short)) => ways += short * n,
                _ => {}
            }
            if let Some(rest) = n.checked_sub(self.cap).filter(|&rest| rest < fewer.len()) {
                ways -= &self.full[rest] * &fewer[rest];
            }
            self.ways.push(ways * faces);
        }
    }
}
