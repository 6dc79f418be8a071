//! Single readings that have a quicker way than the fold. Tests hold each against it.

use num_bigint::{BigInt, BigUint};
use num_traits::{One, Pow};

use super::ends::keep_end;
use super::sum::table_bytes;
use super::{Face, Hand, Observation, Pool, Rate, Reading, Test, Totals, places};
use crate::exact::counting::binomial;
use crate::exact::{Odds, Ratio, Weight};
use crate::support::context::Context;
use crate::support::error::Result;

pub fn read(
    pools: &[&Pool],
    deals: &[usize],
    observation: &Observation,
    context: &Context,
) -> Result<Option<Odds<Ratio>>> {
    if !context.takes_shortcuts() || observation.window.is_some() {
        return Ok(None);
    }
    let all: u64 = pools.iter().map(|pool| pool.count).sum();
    let kept = kept(observation, pools.len()).filter(|_| deals.iter().copied().eq(0..pools.len()));
    if let Some((skip, 1)) = kept
        && let Some(faces) = places(pools, skip, 1, context)?
    {
        return Ok(Some(faces.relabel(|face| face.number().expect("faces in order are numbers"))));
    }
    if pools.iter().any(|pool| pool.cards || pool.count == 0) {
        return Ok(None);
    }
    if let [pool] = pools
        && let Some(odds) = read_one(pool, observation, context)?
    {
        return Ok(Some(odds));
    }
    match kept {
        Some((skip, take @ 1..)) if 2 * take <= all && (skip == 0 || skip + take == all) => {
            keep_end(pools, take, skip > 0, context)
        }
        _ => Ok(None),
    }
}

/// How many dice it skips and how many it takes, if it is the total of a slice of all the pools.
fn kept(observation: &Observation, pools: usize) -> Option<(u64, u64)> {
    let (Reading::Sum, [Hand::Slice(of, skip, take)], []) =
        (observation.reading, &observation.hands[..], &observation.rates[..])
    else {
        return None;
    };
    let mut whole = of.whole_pools()?;
    whole.sort_unstable();
    whole.into_iter().eq(0..pools).then_some((*skip, *take))
}

fn read_one(pool: &Pool, observation: &Observation, context: &Context) -> Result<Option<Odds<Ratio>>> {
    if let Some(die) = one_die(pool, observation) {
        return Totals::whole(context).times(&die, pool.count).map(Some);
    }
    let (dice, sides) = (pool.count, pool.faces.rows.len() as u64);
    let fair = pool.faces.rows.iter().all(|row| row.1 == pool.faces.rows[0].1);
    // The lowest face, if the die is fair and its faces are consecutive whole numbers.
    let lowest = pool.faces.rows[0].0.number().ok().filter(|lowest| {
        fair && lowest.is_whole()
            && pool.faces.outcomes().zip(0..).all(|(face, i)| *face == Face::Number(lowest + Ratio::whole(i)))
    });
    let table = |ways: Vec<BigInt>, first: Ratio, step: i64| {
        Some(Odds::distinct(ways.into_iter().zip(0..).map(|(ways, i)| (&first + Ratio::whole(step * i), ways.into()))))
    };
    Ok(match (observation.reading, &observation.hands[0], lowest) {
        _ if !observation.rates.is_empty() => None,
        (Reading::Sum, Hand::Slice(of, skip, kept @ 1..), Some(lowest))
            if **of == Hand::Hidden(0) && (*skip == 0 || skip + kept == dice) =>
        {
            let (ways, kept) = (keep_highest(dice, sides, *kept, context)?, Ratio::from(*kept));
            // Keeping the lowest is keeping the highest of the dice turned over.
            if *skip > 0 {
                table(ways, lowest * kept, 1)
            } else {
                table(ways, (lowest + Ratio::from(sides - 1)) * kept, -1)
            }
        }
        (Reading::LongestStraight, Hand::Hidden(0), Some(_)) => {
            table(longest_straight(dice, sides, context)?, Ratio::ONE, 1)
        }
        _ => None,
    })
}

/// The tests that make `hand` out of the whole pool, if that is all there is to it.
fn filters(mut hand: &Hand) -> Option<Vec<Test>> {
    let mut tests = Vec::new();
    while let Hand::Filter(inner, test) = hand {
        tests.insert(0, test.clone());
        hand = inner;
    }
    (*hand == Hand::Hidden(0)).then_some(tests)
}

/// What one die adds to a sum, a count or a score, if that does not depend on the others.
fn one_die(pool: &Pool, observation: &Observation) -> Option<Odds<Ratio>> {
    let rates = match observation.reading {
        Reading::Sum if !observation.rates.is_empty() => &observation.rates[..],
        Reading::Sum => &[Rate { die: 0, pip: 1 }],
        Reading::Size => &[Rate { die: 1, pip: 0 }],
        _ => return None,
    };
    let tests = observation.hands.iter().map(|hand| filters(hand).map(Test::all)).collect::<Option<Vec<Test>>>()?;
    let adds = |face: &Face| {
        let each = |(test, rate): (&Test, &Rate)| match test.passes(face).ok()? {
            true if rate.pip != 0 => Some(face.number().ok()? * Ratio::whole(rate.pip) + Ratio::whole(rate.die)),
            passes => Some(Ratio::whole(rate.die * i64::from(passes))),
        };
        tests.iter().zip(rates).map(each).sum::<Option<Ratio>>()
    };
    let rows = pool.faces.rows.iter().map(|(face, weight)| Some((adds(face)?, weight.clone())));
    Some(Odds::merged(rows.collect::<Option<Vec<(Ratio, Weight)>>>()?).simplified())
}

/// The ways to each total of the `kept` highest dice, with faces counted from 0.
///
/// Split on the face f of the lowest kept die and the number a of dice above it. Those have the polynomial
/// (z (1 - z^h) / (1 - z))^a, where h faces lie above f. The numerators are sparse, and one Horner's rule in
/// 1 / (1 - z), a running sum, serves all faces at once: about sides * kept^2 steps.
fn keep_highest(dice: u64, sides: u64, kept: u64, context: &Context) -> Result<Vec<BigInt>> {
    let bits = u128::from(dice) * u128::from(sides.ilog2() + 1);
    context.reserve(table_bytes(u128::from(kept) * u128::from(sides) + u128::from(dice - kept), bits), "this keep")?;
    let (dropped, kept, sides) = (dice - kept, kept as usize, sides as usize);
    // For each face f: the ways that the dice not above f all show f or less, with at most `dropped` below it.
    let mut level: Vec<BigInt> = vec![BigInt::ZERO; sides];
    let all_below: Vec<BigInt> = (0..=sides).map(|f| Pow::pow(BigInt::from(f), dropped + 1)).collect();
    for (f, level) in level.iter_mut().enumerate() {
        *level = &all_below[f + 1] - &all_below[f];
    }
    let mut overfull = BigInt::from(dropped + 1);
    let mut places = BigInt::from(binomial(dice.into(), kept as u128 - 1)?);
    let mut ways = vec![BigInt::ZERO; kept * (sides - 1) + 1];
    for above in (0..kept).rev() {
        context.progress("keeping dice", (kept - above) as u64, Some(kept as u64));
        let mut signed = vec![places.clone()];
        for j in 0..above {
            signed.push(-&signed[j] * (above - j) / (j + 1));
        }
        for (f, level) in level.iter_mut().enumerate() {
            context.check()?;
            if f + 1 < sides || above == 0 {
                let powers = ways.iter_mut().skip(f * kept + above).step_by((sides - 1 - f).max(1));
                for (ways, signed) in powers.zip(&signed) {
                    *ways += signed * &*level;
                }
            }
            // One more die is not above f: it shows f or less, unless that makes one too many below.
            *level = &*level * (f + 1) - &overfull * &all_below[f];
        }
        let rest = dice - above as u64;
        overfull = overfull * (rest + 1) / (rest + 1 - dropped);
        places = places * above / (rest + 1);
        for k in 1..if above > 0 { ways.len() } else { 0 } {
            let (before, here) = ways.split_at_mut(k);
            here[0] += &before[k - 1];
        }
    }
    Ok(ways)
}

/// The rolls that show each of j given faces, for j up to `most`. That is the j-th difference of x^dice at 0.
fn onto(dice: u64, most: u64, context: &Context) -> Result<Vec<BigInt>> {
    let power = |x| context.check().map(|()| Pow::pow(BigInt::from(x), dice));
    let mut ways = (0..=most).map(power).collect::<Result<Vec<BigInt>>>()?;
    for done in 1..ways.len() {
        context.check()?;
        for x in (done..ways.len()).rev() {
            let (lower, rest) = ways.split_at_mut(x);
            rest[0] -= &lower[x - 1];
        }
    }
    Ok(ways)
}

/// The rolls that show just j given faces, times the sets of j faces with no run longer than k. Those put j faces
/// into the sides - j + 1 gaps between the absent ones, at most k to a gap: inclusion and exclusion over the gaps.
fn longest_straight(dice: u64, sides: u64, context: &Context) -> Result<Vec<BigInt>> {
    let (most, bits) = (dice.min(sides) as usize, u128::from(dice) * u128::from(sides.ilog2() + 1));
    context.reserve(table_bytes(4 * most as u128, bits), "this pool's straights")?;
    let onto = onto(dice, most as u64, context)?;
    let mut at_most = vec![BigInt::ZERO; most];
    for (shown, onto) in onto.iter().enumerate().skip(1) {
        context.progress("counting straights", shown as u64, Some(most as u64));
        context.check()?;
        let gaps = sides - shown as u64 + 1;
        let (mut spread, mut overfull) = (vec![BigUint::one()], vec![BigInt::one()]);
        for i in 0..shown {
            spread.push(&spread[i] * (gaps + i as u64) / (i + 1));
            overfull.push(-&overfull[i] * gaps.saturating_sub(i as u64) / (i + 1));
        }
        for (longest, ways) in (1..).zip(&mut at_most) {
            let terms = spread.iter().rev().step_by(longest + 1).zip(&overfull);
            *ways += terms.map(|(spread, overfull)| BigInt::from(spread.clone()) * overfull).sum::<BigInt>() * onto;
        }
    }
    Ok((0..most).map(|k| if k == 0 { at_most[0].clone() } else { &at_most[k] - &at_most[k - 1] }).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dice::fold;

    #[test]
    fn every_shortcut_agrees_with_the_fold() {
        let (quick, plain) = (Context::new(), Context::new().without_shortcuts());
        for (dice, sides) in [(1, 1), (1, 5), (4, 1), (2, 2), (3, 7), (5, 4), (9, 3), (7, 8)] {
            let faces = Odds::distinct((-1..sides - 1).map(|face| (Face::Number(Ratio::whole(face)), Weight::ONE)));
            let pool = Pool { faces, count: dice, cards: false };
            let (all, odd) = (Hand::Hidden(0), Hand::Filter(Hand::Hidden(0).into(), Test::Parity(1)));
            let mut observations = vec![(Reading::Sum, odd.clone()), (Reading::Size, odd)];
            observations.extend([Reading::Sum, Reading::LongestStraight].map(|reading| (reading, all.clone())));
            for kept in 1..=dice {
                observations
                    .extend([0, dice - kept].map(|skip| (Reading::Sum, Hand::Slice(all.clone().into(), skip, kept))));
            }
            for (reading, hand) in observations {
                let observation = Observation::of(reading, vec![hand]);
                assert!(read(&[&pool], &[0], &observation, &quick).unwrap().is_some());
                let [quick, plain] = [&quick, &plain]
                    .map(|context| fold(&[&pool], &[0], std::slice::from_ref(&observation), context).unwrap());
                let (quick, plain): (crate::exact::Map<_, _>, crate::exact::Map<_, _>) =
                    (quick.chances().collect(), plain.chances().collect());
                assert_eq!(quick, plain, "{dice}d{sides} {observation:?}");
            }
        }
    }
}
