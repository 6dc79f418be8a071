//! Means of readings that are sums over the faces. Each term needs only how many dice show some set of faces, which is
//! binomial for dice and hypergeometric for cards.

use super::{Face, Hand, Observation, Observed, Pool, Reading, Test, read_known};
use crate::exact::counting::binomial;
use crate::exact::{Map, Odds, Ratio, Weight, fitting};
use crate::support::context::Context;
use crate::support::error::Result;
use crate::support::stack::deep;

/// The mean of a reading of `hand`, if it is such a sum. `pools` gives the pools that a hand is made of, provided that
/// they are independent and that nothing is known about them.
pub fn mean<'a>(
    reading: Reading,
    hand: &Hand,
    test: &Test,
    pools: &dyn Fn(&[usize]) -> Option<Vec<&'a Pool>>,
    context: &Context,
) -> Result<Option<Ratio>> {
    let adds_up = matches!(reading, Reading::Sum | Reading::Size);
    let pools_of = |hand: &Hand| hand.whole_pools().and_then(|whole| pools(&whole));
    // How much each face's term counts. A face that is in error may or may not come up, which is for the fold to say.
    let worth = |face: &Face| match test.passes(face).ok()? {
        true if reading == Reading::Sum => face.plain_number().ok(),
        passes => (!face.is_symbolic()).then(|| Ratio::whole(passes.into())),
    };
    let average = |terms: &[(Face, Weight)], ways: &Weight| {
        let worths = terms.iter().map(|term| worth(&term.0)).collect::<Option<Vec<Ratio>>>()?;
        let ((worths, denominator), mut sum) = (Ratio::share_denominator(worths.iter()), Weight::ZERO);
        for (worth, term) in worths.iter().zip(terms) {
            sum.add_product(worth, &term.1);
        }
        Some(Ratio::new(&sum, &(denominator * ways)))
    };
    Ok(match hand {
        Hand::Filter(hand, first) => deep(|| mean(reading, hand, &first.and(test), pools, context))?,
        Hand::Union(parts) if adds_up => {
            let parts = parts.iter().map(|part| deep(|| mean(reading, part, test, pools, context)));
            parts.collect::<Result<Option<Vec<Ratio>>>>()?.map(|means| means.into_iter().sum())
        }
        Hand::Known(_) => {
            let kept = Hand::Filter(hand.clone().into(), test.clone());
            let Ok(Observed::Number(number)) = read_known(&Observation::of(reading, vec![kept])) else {
                return Ok(None);
            };
            Some(number)
        }
        Hand::Hidden(_) if adds_up => pools_of(hand).and_then(|pools| {
            Some(average(&pools[0].faces.rows, &pools[0].faces.total)? * Ratio::from(pools[0].count))
        }),
        Hand::Slice(of, skip, take) if adds_up => match pools_of(of) {
            Some(pools) => {
                let places = places(&pools, *skip, *take, context)?;
                places.and_then(|places| average(&places.rows, &places.total.over(&Weight::from(*take))))
            }
            None => None,
        },
        _ if let (Reading::Distinct | Reading::Sets, Some(pools)) = (reading, pools_of(hand)) => {
            let (dice, least) = (Dice::new(&pools, context)?, if reading == Reading::Sets { 2 } else { 1 });
            let (mut alike, mut terms) = (Map::<Vec<Weight>, Weight>::default(), Vec::new());
            for (face, weights) in dice.faces() {
                if !alike.contains_key(&weights) {
                    alike.insert(weights.clone(), dice.capped(&weights, least)? - dice.capped(&weights, least - 1)?);
                }
                terms.push((face.clone(), alike[&weights].clone()));
            }
            average(&terms, &dice.ways)
        }
        _ => None,
    })
}

/// The face of a die that is picked from the `take` dice above the `skip` lowest of independent pools. `None` if the
/// faces have no order.
pub fn places(pools: &[&Pool], skip: u64, take: u64, context: &Context) -> Result<Option<Odds<Face>>> {
    if take == 0 || pools.iter().flat_map(|pool| pool.faces.outcomes()).any(|face| face.plain_number().is_err()) {
        return Ok(None);
    }
    let dice = Dice::new(pools, context)?;
    let mut so_far = vec![Weight::ZERO; pools.len()];
    let mut before = Weight::ZERO;
    let mut rows = Vec::new();
    let lease = context.lease();
    for (face, weights) in dice.faces() {
        for (so_far, weight) in so_far.iter_mut().zip(&weights) {
            *so_far += weight;
        }
        let taken = dice.capped(&so_far, skip + take)? - dice.capped(&so_far, skip)?;
        rows.push((face.clone(), &taken - before));
        lease.cover(rows.len(), &rows.last())?;
        before = taken;
    }
    Ok(Some(Odds::distinct(rows)))
}

/// The dice of independent pools.
struct Dice<'a> {
    pools: &'a [&'a Pool],
    count: u64,
    ways: Weight,
    context: &'a Context,
}

impl<'a> Dice<'a> {
    fn new(pools: &'a [&'a Pool], context: &'a Context) -> Result<Dice<'a>> {
        let bytes: u128 = pools.iter().map(|pool| pool.faces.total.bytes_of_power(pool.count)).sum();
        let count: u64 = pools.iter().map(|pool| pool.count).sum();
        context.reserve(bytes.saturating_mul(8), "reading this pool")?;
        let numbers = pools.iter().filter(|pool| pool.faces.total.last_letter().is_none());
        fitting(numbers.map(|pool| 8 * pool.faces.total.bytes_of_power(pool.count)).sum())?;
        let ways = Pool::ways_of(pools)?;
        Ok(Dice { pools, count, ways, context })
    }

    /// In rising order, with their weight in each pool.
    fn faces(&self) -> impl Iterator<Item = (&'a Face, Vec<Weight>)> {
        Pool::faces_of(self.pools)
            .into_iter()
            .map(|face| (face, self.pools.iter().map(|pool| pool.weight_of(face)).collect()))
    }

    /// Over all rolls: the dice that show a set of faces with these weights, but no more than `cap` in any roll.
    fn capped(&self, weights: &[Weight], cap: u64) -> Result<Weight> {
        if 2 * cap > self.count + 1 {
            // There are fewer rolls to correct for among those with more than `cap`, where few dice show other faces.
            let (mut others, mut all) = (Vec::new(), Weight::ZERO);
            for (pool, weight) in self.pools.iter().zip(weights) {
                others.push(&pool.faces.total - weight);
                all += &(&self.ways * Weight::from(pool.count) * weight).over(&pool.faces.total);
            }
            let spare = self.count.saturating_sub(cap);
            return Ok(all - &self.ways * Weight::from(spare) + self.capped(&others, spare)?);
        }
        // The rolls in which just 0, 1, ... dice show the set, short of `cap`.
        let (mut rolls, lease) = (vec![Weight::ONE], self.context.lease());
        self.context.reserve(u128::from(cap) * 2 * size_of::<Weight>() as u128, "this keep")?;
        lease.cover(2 * cap as usize, &self.ways)?;
        for (pool, weight) in self.pools.iter().zip(weights) {
            let mut joined = vec![Weight::ZERO; cap as usize];
            each_count(pool, weight, cap, &mut |count, ways| {
                for (sum, rolls) in joined[count as usize..].iter_mut().zip(&rolls) {
                    sum.add_product(rolls, ways);
                }
                self.context.check()
            })?;
            rolls = joined;
        }
        let mut short = Weight::ZERO;
        for (count, rolls) in (0..cap).zip(&rolls) {
            short.add_product(&Weight::from(cap - count), rolls);
        }
        Ok(&self.ways * Weight::from(cap) - short)
    }
}

/// Visits each number of dice under `limit` that can show a set of faces of this weight, with its ways.
fn each_count(
    pool: &Pool,
    weight: &Weight,
    limit: u64,
    visit: &mut dyn FnMut(u64, &Weight) -> Result<()>,
) -> Result<()> {
    let (dice, rest) = (pool.count, &pool.faces.total - weight);
    let (fewest, mut ways) = match (weight, &rest) {
        _ if limit == 0 => return Ok(()),
        (&Weight::Small(copies), &Weight::Small(others)) if pool.cards => {
            let fewest = dice.saturating_sub(others as u64);
            (
                fewest,
                (binomial(copies as u128, fewest.into())? * binomial(others as u128, (dice - fewest).into())?).into(),
            )
        }
        _ if rest.is_zero() => (dice, weight.pow(dice)),
        _ => (0, rest.pow(dice)),
    };
    for count in fewest..limit.min(dice + 1) {
        if count > fewest {
            // One die goes over from the other faces to these.
            let (gone, left) = (Weight::from(count - 1), Weight::from(dice - count));
            let (these, others) =
                if pool.cards { (weight - gone, &rest - left) } else { (weight.clone(), rest.clone()) };
            ways = (ways * (these * Weight::from(dice + 1 - count))).over(&(others * Weight::from(count)));
        }
        visit(count, &ways)?;
    }
    Ok(())
}
