//! Sums of independent finite totals, kept as terms until it is known what is wanted of them. A remainder, one tail or
//! a mean then needs no table.

use std::cmp::Ordering;

use num_bigint::BigInt;

use super::Totals;
use super::tail::ways_at_least;
use crate::context::Context;
use crate::error::Result;
use crate::exact::{Map, Odds, Ratio, Weight};
use crate::stack::deep;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Terms {
    Table(Odds<Ratio>),
    /// So many independent copies.
    Copies(Odds<u64>, Box<Terms>),
    Sum(Vec<Terms>),
    Negated(Box<Terms>),
}

impl Terms {
    pub fn table(&self, totals: Totals) -> Result<Odds<Ratio>> {
        deep(|| match self {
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

    fn is_whole(&self) -> bool {
        deep(|| match self {
            Terms::Table(table) => table.outcomes().all(Ratio::is_whole),
            Terms::Negated(terms) | Terms::Copies(_, terms) => terms.is_whole(),
            Terms::Sum(terms) => terms.iter().all(Terms::is_whole),
        })
    }

    /// The mean and the variance.
    pub fn moments(&self) -> [Ratio; 2] {
        deep(|| match self {
            Terms::Table(table) => {
                let (values, bottom) = Ratio::share_bottom(table.outcomes());
                let (mut first, mut second) = (Weight::ZERO, Weight::ZERO);
                for (value, (_, weight)) in values.iter().zip(&table.rows) {
                    first.add_product(value, weight);
                    second.add_product(&(value * value), weight);
                }
                let mean = Ratio::new(&first, &(&table.total * &bottom));
                [mean.clone(), Ratio::new(&second, &(&table.total * &bottom * &bottom)) - mean.pow(2)]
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
                let ([count, spread], [mean, variance]) =
                    (Terms::Table(counts.clone().relabel(Ratio::from)).moments(), each.moments());
                [&count * &mean, count * variance + spread * mean.pow(2)]
            }
        })
    }

    /// Adds these terms, perhaps negated, to `dice`, if they are constants and fair dice of its kind.
    fn as_dice(&self, copies: u64, negated: bool, dice: &mut FairDice) -> Option<()> {
        deep(|| match self {
            Terms::Sum(terms) => terms.iter().try_for_each(|term| term.as_dice(copies, negated, dice)),
            Terms::Negated(terms) => terms.as_dice(copies, !negated, dice),
            Terms::Copies(count, each) => each.as_dice(copies.checked_mul(*count.only()?)?, negated, dice),
            Terms::Table(table) => {
                let (least, most, sides) = (table.outcomes().min()?, table.outcomes().max()?, table.rows.len() as u64);
                let is_fair = table.rows.iter().all(|row| row.1 == table.rows[0].1 && (&row.0 - least).is_whole());
                dice.offset = &dice.offset + Ratio::from(copies) * (if negated { -most } else { least.clone() });
                if sides > 1 {
                    dice.count = dice.count.checked_add(copies)?;
                    dice.offset = &dice.offset - Ratio::from(copies);
                }
                let fits = sides == 1 || *dice.sides.get_or_insert(sides) == sides;
                (fits && is_fair && most - least == Ratio::from(sides - 1)).then_some(())
            }
        })
    }
}

/// `count` dice numbered from 1, plus `offset`.
struct FairDice {
    count: u64,
    sides: Option<u64>,
    offset: Ratio,
}

/// How the first total lies to the second: -1, 0 or 1.
pub fn signs(a: Terms, b: Terms, context: &Context) -> Result<Odds<Ratio>> {
    let (b, mut dice) = (Terms::Negated(b.into()), FairDice { count: 0, sides: None, offset: Ratio::ZERO });
    let sign = |order: Ordering| Ratio::whole(order as i64);
    if a.as_dice(1, false, &mut dice).and(b.as_dice(1, false, &mut dice)).is_some()
        && let (Some(sides), Some(goal)) = (dice.sides, (-&dice.offset).as_fraction())
    {
        let floor: BigInt = num_integer::Integer::div_floor(goal.numerator(), goal.denominator());
        let ways = |total: BigInt| ways_at_least(dice.count, sides, &total, context).map(Weight::from);
        let above = ways(&floor + 1)?;
        let reaching = if goal.is_integer() { ways(floor)? } else { above.clone() };
        let below = Weight::from(sides).pow(dice.count) - &reaching;
        return Ok(Odds::distinct([-1, 0, 1].map(Ratio::whole).into_iter().zip([below, reaching - &above, above])));
    }
    // One walk along both tables in order.
    let [a, b] = [a, Terms::Negated(b.into())].map(|terms| terms.table(Totals::whole(context)).map(sorted));
    let (a, b, mut ways) = (a?, b?, [Weight::ZERO, Weight::ZERO]);
    let (mut below, mut rest) = (Weight::ZERO, b.rows.iter().peekable());
    for (total, weight) in &a.rows {
        while let Some(row) = rest.next_if(|row| row.0 < *total) {
            below += &row.1;
        }
        ways[0].add_product(weight, &below);
        rest.peek().filter(|row| row.0 == *total).inspect(|row| ways[1].add_product(weight, &row.1));
    }
    let less = a.total * b.total - &ways[0] - &ways[1];
    Ok(Odds::distinct(
        [Ordering::Greater, Ordering::Equal, Ordering::Less].map(sign).into_iter().zip(ways.into_iter().chain([less])),
    ))
}

fn sorted(mut table: Odds<Ratio>) -> Odds<Ratio> {
    table.rows.sort_by(|a, b| a.0.cmp(&b.0));
    table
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
