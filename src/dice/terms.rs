//! Sums of independent finite totals, kept as terms until it is known what is wanted of them. A remainder, one tail or
//! a mean then needs no table.

use std::cmp::Ordering;

use num_bigint::BigInt;

use super::Totals;
use super::tail::ways_at_least;
use super::wide::WideSum;
use crate::exact::{Map, Odds, Ratio, Weight, fitting};
use crate::support::context::Context;
use crate::support::error::Result;
use crate::support::stack::deep;

/// The room that one face of a die takes, in all the forms that a table of it goes through.
pub const BYTES_A_FACE: u128 = 400;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Terms {
    /// A fair die with this many sides.
    Die(u64),
    Table(Odds<Ratio>),
    /// So many independent copies.
    Copies(Odds<u64>, Box<Terms>),
    Sum(Vec<Terms>),
    Negated(Box<Terms>),
}

impl Terms {
    pub fn table(&self, totals: Totals) -> Result<Odds<Ratio>> {
        deep(|| match self {
            &Terms::Die(sides) => {
                // The faces go round the remainders in laps.
                let lap = totals.modulus.map_or(sides, u64::from).min(sides);
                totals.context.reserve(BYTES_A_FACE * u128::from(lap), "this die")?;
                let faces = (1..=lap).map(|face| (Ratio::from(face), Weight::from((sides - face) / lap + 1)));
                Ok(totals.reduce(Odds::distinct(faces)))
            }
            Terms::Copies(count, each) if count.only() == Some(&1) => each.table(totals),
            Terms::Table(table) => Ok(totals.reduce(table.clone())),
            Terms::Negated(terms) => Ok(totals.reduce(terms.table(totals)?.relabel(|total| -&total))),
            Terms::Copies(counts, each) => {
                let table = totals
                    .context
                    .memo((self.clone(), totals.modulus), || totals.compound(counts, &each.table(totals)?))?;
                Ok((*table).clone())
            }
            Terms::Sum(terms) => {
                let mut alike: Map<&Terms, u64> = Map::default();
                for term in terms {
                    match term {
                        Terms::Copies(count, each) if let Some(count) = count.only() => {
                            *alike.entry(each).or_default() += count
                        }
                        _ => *alike.entry(term).or_default() += 1,
                    }
                }
                totals.sum(
                    alike.into_iter().map(|(term, copies)| Ok((term.table(totals)?, copies))).collect::<Result<_>>()?,
                )
            }
        })
    }

    pub fn remainders(&self, modulus: u32, context: &Context) -> Result<Odds<Ratio>> {
        self.table(Totals { modulus: self.is_whole().then_some(modulus), context })
    }

    /// About how many rows its table has.
    pub fn rows(&self) -> usize {
        deep(|| match self {
            Terms::Die(sides) => usize::try_from(*sides).unwrap_or(usize::MAX),
            Terms::Table(table) => table.rows.len(),
            Terms::Negated(terms) => terms.rows(),
            Terms::Sum(terms) => terms.iter().map(Terms::rows).fold(0, usize::saturating_add),
            Terms::Copies(counts, each) => each
                .rows()
                .saturating_mul(counts.outcomes().max().map_or(0, |&most| usize::try_from(most).unwrap_or(usize::MAX))),
        })
    }

    pub fn is_whole(&self) -> bool {
        deep(|| match self {
            Terms::Die(_) => true,
            Terms::Table(table) => table.outcomes().all(Ratio::is_whole),
            Terms::Negated(terms) | Terms::Copies(_, terms) => terms.is_whole(),
            Terms::Sum(terms) => terms.iter().all(Terms::is_whole),
        })
    }

    /// The sides of its fair dice and its coins together: no fewer than the totals that they can make.
    pub fn pips_of_dice(&self) -> u128 {
        let mut parts = Parts::default();
        self.take_apart(1, false, &mut parts);
        let coins = match &parts.others[..] {
            [coins @ Terms::Copies(_, each)] if parts.dice.is_empty() && two_faces(each).is_some() => coins.rows(),
            _ => 0,
        };
        parts.dice.iter().map(|(&sides, &count)| u128::from(sides) * u128::from(count)).sum::<u128>() + coins as u128
    }

    /// The mean and the variance.
    pub fn moments(&self) -> [Ratio; 2] {
        deep(|| match self {
            &Terms::Die(sides) => {
                let sides = Ratio::from(sides);
                [(&sides + Ratio::ONE) / Ratio::whole(2), (sides.pow(2) - Ratio::ONE) / Ratio::whole(12)]
            }
            Terms::Table(table) => {
                let (values, denominator) = Ratio::share_denominator(table.outcomes());
                let (mut first, mut second) = (Weight::ZERO, Weight::ZERO);
                for (value, (_, weight)) in values.iter().zip(&table.rows) {
                    first.add_product(value, weight);
                    second.add_product(&(value * value), weight);
                }
                let mean = Ratio::new(&first, &(&table.total * &denominator));
                [mean.clone(), Ratio::new(&second, &(&table.total * &denominator * &denominator)) - mean.pow(2)]
            }
            Terms::Negated(terms) => {
                let [mean, variance] = terms.moments();
                [-&mean, variance]
            }
            Terms::Sum(terms) => terms
                .iter()
                .map(Terms::moments)
                .fold([Ratio::ZERO; 2], |[a, b], [mean, variance]| [a + mean, b + variance]),
            Terms::Copies(counts, each) => {
                // Wald's identities.
                let [count, spread] = Terms::Table(counts.clone().relabel(Ratio::from)).moments();
                let [mean, variance] = each.moments();
                [&count * &mean, count * variance + spread * mean.pow(2)]
            }
        })
    }

    /// Its least or greatest value, the ways to come to that, and the ways in all. `None` if a number of copies is rolled.
    fn end(&self, end: Ordering) -> Option<(Ratio, Weight, Weight)> {
        deep(|| match self {
            Terms::Die(sides) => Some(((if end.is_lt() { 1 } else { *sides }).into(), Weight::ONE, (*sides).into())),
            Terms::Table(table) => {
                let (value, ways) = table.rows.iter().reduce(|a, b| if b.0.cmp(&a.0) == end { b } else { a })?;
                Some((value.clone(), ways.clone(), table.total.clone()))
            }
            Terms::Negated(terms) => terms.end(end.reverse()).map(|(value, ways, all)| (-&value, ways, all)),
            Terms::Copies(copies, each) => {
                let ((value, ways, all), &copies) = (each.end(end)?, copies.only()?);
                fitting(all.bytes_of_power(copies).saturating_mul(8)).ok()?;
                Some((value * Ratio::from(copies), ways.pow(copies), all.pow(copies)))
            }
            Terms::Sum(terms) => terms.iter().try_fold((Ratio::ZERO, Weight::ONE, Weight::ONE), |sum, term| {
                term.end(end).map(|(value, ways, all)| (sum.0 + value, sum.1 * ways, sum.2 * all))
            }),
        })
    }

    /// Adds so many copies of these terms, perhaps negated, to `parts`.
    fn take_apart(&self, copies: u64, negated: bool, parts: &mut Parts) {
        let (least, sides) = match self {
            Terms::Sum(terms) => return terms.iter().for_each(|term| deep(|| term.take_apart(copies, negated, parts))),
            Terms::Negated(terms) => return deep(|| terms.take_apart(copies, !negated, parts)),
            Terms::Copies(count, each)
                if let Some(copies @ ..MOST_DICE) = count.only().and_then(|it| it.checked_mul(copies)) =>
            {
                return deep(|| each.take_apart(copies, negated, parts));
            }
            Terms::Die(sides) => (Ratio::ONE, *sides),
            Terms::Table(table) if let Some(least) = lowest_if_fair(table) => (least.clone(), table.rows.len() as u64),
            _ => {
                let terms = if negated { Terms::Negated(self.clone().into()) } else { self.clone() };
                return parts.others.push(Terms::Copies(Odds::certain(copies), terms.into()));
            }
        };
        let least = if negated { -&(least + Ratio::from(sides - 1)) } else { least };
        parts.least = &parts.least + least * Ratio::from(copies);
        if sides > 1 {
            *parts.dice.entry(sides).or_default() += copies;
        }
    }
}

/// Counts up to this can be added without overflow, as many as a program can hold.
const MOST_DICE: u64 = 1 << 44;

/// If its faces are equally likely, and each is one more than the last.
fn lowest_if_fair(table: &Odds<Ratio>) -> Option<&Ratio> {
    let (least, most) = (table.outcomes().min()?, table.outcomes().max()?);
    let is_fair = table.rows.iter().all(|row| row.1 == table.rows[0].1 && (&row.0 - least).is_whole());
    (is_fair && most - least == Ratio::from(table.rows.len() as u64 - 1)).then_some(least)
}

/// A sum as `least`, plus fair dice that are numbered from 0, plus the other terms.
#[derive(Default)]
struct Parts {
    least: Ratio,
    /// How many have each number of sides.
    dice: Map<u64, u64>,
    others: Vec<Terms>,
}

/// With their weights, the lower first.
fn two_faces(terms: &Terms) -> Option<[(Ratio, Weight); 2]> {
    match terms {
        Terms::Table(table) => table.clone().sorted().rows.into_vec().try_into().ok(),
        Terms::Negated(terms) => two_faces(terms).map(|[low, high]| [(-&high.0, high.1), (-&low.0, low.1)]),
        _ => None,
    }
}

/// The weight of `most` hits or fewer in so many tries, from the nearer end of the binomial law.
fn ways_within(tries: u64, most: &Ratio, [miss, hit]: [&Weight; 2], all: &Weight, context: &Context) -> Result<Weight> {
    if most.is_negative() {
        return Ok(Weight::ZERO);
    } else if most * Ratio::whole(2) > tries.into() {
        return Ok(all - ways_within(tries, &(Ratio::from(tries) - most - Ratio::ONE), [hit, miss], all, context)?);
    }
    let most = most.as_i64().expect("it is fewer than the tries") as u64;
    let (mut sum, mut term) = (Weight::ZERO, Weight::ONE);
    for hits in 0..=most {
        context.check()?;
        sum = sum * miss + &term;
        term = (term * hit * Weight::from(tries - hits)).over(&(hits + 1).into());
    }
    Ok(sum * miss.pow(tries - most))
}

/// As [`signs`], where a sum is compared with the least or the most that it can be, as in `any` and `all`. It comes to that
/// only if each term does, so the chance is a product.
pub fn at_an_end(sum: &Terms, bound: &Terms) -> Option<Odds<Ratio>> {
    let (Terms::Sum(_), Terms::Table(bound)) = (sum, bound) else { return None };
    let bound = bound.only()?;
    [Ordering::Less, Ordering::Greater].into_iter().find_map(|end| {
        let (_, ways, all) = sum.end(end).filter(|found| found.0 == *bound)?;
        Some(Odds::distinct([(Ratio::ZERO, ways.clone()), (Ratio::whole(end.reverse() as i64), all - ways)]))
    })
}

/// How the first total lies to the second: -1, 0 or 1.
pub fn signs(a: Terms, b: Terms, context: &Context) -> Result<Odds<Ratio>> {
    let mut parts = Parts::default();
    a.take_apart(1, false, &mut parts);
    b.take_apart(1, true, &mut parts);
    let sign = |order: Ordering| Ratio::whole(order as i64);
    let of = |below: Weight, within: Weight, all: Weight| {
        Odds::distinct([-1, 0, 1].map(Ratio::whole).into_iter().zip([below.clone(), &within - below, all - within]))
    };
    if let (Some((&sides, &count)), 1, []) = (parts.dice.first(), parts.dice.len(), &parts.others[..])
        && let Some(goal) = (Ratio::from(count) - &parts.least).as_fraction()
    {
        let floor: BigInt = num_integer::Integer::div_floor(goal.numerator(), goal.denominator());
        let ways = |total: BigInt| ways_at_least(count, sides, &total, context).map(Weight::from);
        let above = ways(&floor + 1)?;
        let reaching = if goal.is_integer() { ways(floor)? } else { above.clone() };
        let all = Weight::from(sides).pow(count);
        return Ok(of(&all - reaching, &all - above, all));
    }
    if let ([Terms::Copies(count, each)], true) = (&parts.others[..], parts.dice.is_empty())
        && let (Some(&count), Some([miss, hit])) = (count.only(), two_faces(each))
    {
        let hits = -&((&parts.least + &miss.0 * Ratio::from(count)) / (hit.0 - &miss.0));
        let (most, all) = (hits.floor().expect("terms are numbers"), &miss.1 + &hit.1);
        fitting(all.bytes_of_power(count).saturating_mul(8))?;
        let (all, weights) = (all.pow(count), [&miss.1, &hit.1]);
        let within = ways_within(count, &most, weights, &all, context)?;
        let below = if hits.is_whole() {
            ways_within(count, &(most - Ratio::ONE), weights, &all, context)?
        } else {
            within.clone()
        };
        return Ok(of(below, within, all));
    }
    if let Some(wide) = WideSum::among(&mut parts.dice) {
        for (sides, count) in parts.dice {
            parts.least = parts.least - Ratio::from(count);
            parts.others.push(Terms::Copies(Odds::certain(count), Terms::Die(sides).into()));
        }
        let rest = Terms::Sum(parts.others).table(Totals::whole(context))?;
        let (mut below, mut within) = (Weight::ZERO, Weight::ZERO);
        for (total, weight) in &rest.rows {
            let room = -&(total + &parts.least);
            let floor = room.floor().expect("terms are numbers");
            let ways = wide.ways_within(floor.numerator(), context)?;
            within.add_product(weight, &ways);
            let short =
                if room.is_whole() { wide.ways_within(&(floor.numerator() - Weight::ONE), context)? } else { ways };
            below.add_product(weight, &short);
        }
        return Ok(of(below, within, wide.all() * rest.total));
    }
    // One walk along both tables in order.
    let [a, b] = [a, b].map(|terms| terms.table(Totals::whole(context)).map(Odds::sorted));
    let (a, b, mut ways) = (a?, b?, [Weight::ZERO, Weight::ZERO]);
    let (mut below, mut rest) = (Weight::ZERO, b.rows.iter().peekable());
    for (total, weight) in &a.rows {
        while let Some(row) = rest.next_if(|row| row.0 < *total) {
            below += &row.1;
        }
        ways[0].add_product(weight, &below);
        if let Some((_, tied)) = rest.peek().filter(|row| row.0 == *total) {
            ways[1].add_product(weight, tied);
        }
    }
    let less = a.total * b.total - &ways[0] - &ways[1];
    Ok(Odds::distinct(
        [Ordering::Greater, Ordering::Equal, Ordering::Less].map(sign).into_iter().zip(ways.into_iter().chain([less])),
    ))
}

/// The greater or the lesser of two totals. The ways for both to stay within a total are the product of the
/// ways for each.
pub fn extreme(end: Ordering, a: Odds<Ratio>, b: Odds<Ratio>) -> Odds<Ratio> {
    let mut rows: Vec<_> =
        a.rows.into_iter().map(|row| (row, 0)).chain(b.rows.into_iter().map(|row| (row, 1))).collect();
    rows.sort_by(|a, b| if end.is_gt() { a.0.0.cmp(&b.0.0) } else { b.0.0.cmp(&a.0.0) });
    let mut within = [Weight::ZERO, Weight::ZERO];
    Odds::merged(rows.into_iter().map(|((total, weight), side): (_, usize)| {
        within[side] += &weight;
        (total, weight * &within[1 - side])
    }))
}
