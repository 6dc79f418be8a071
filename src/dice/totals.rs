//! Sums of independent finite totals. Those that lie densely on whole numbers go through `Series`; the rest, with
//! fractions, wide gaps or symbols, pair their outcomes one by one.

use num_bigint::BigUint;

use super::series::Series;
use super::sum::table_bytes;
use crate::exact::{Odds, Ratio, Weight};
use crate::support::context::Context;
use crate::support::error::Result;

/// With a modulus, every total is whole and only its remainder is kept.
#[derive(Clone, Copy)]
pub struct Totals<'a> {
    pub modulus: Option<u32>,
    pub context: &'a Context,
}

/// The lowest total, and the ways to it and to each next whole number.
type Dense = (Ratio, Vec<BigUint>);

impl<'a> Totals<'a> {
    pub fn whole(context: &'a Context) -> Totals<'a> {
        Totals { modulus: None, context }
    }

    pub fn add(&self, a: &Odds<Ratio>, b: &Odds<Ratio>) -> Result<Odds<Ratio>> {
        // Two long tables have so many pairs that wide gaps cost less.
        let dense = |totals| {
            self.dense_within(
                totals,
                self.room(totals).max(a.rows.len().saturating_mul(b.rows.len()).min(1 << 29) / 32),
            )
        };
        if a.rows.len().min(b.rows.len()) > 1
            && let (Some(a), Some(b)) = (dense(a), dense(b))
        {
            return Ok(self.sparse((a.0 + b.0, self.series().product(&a.1, &b.1)?)));
        }
        let (short, long) = if a.rows.len() < b.rows.len() { (a, b) } else { (b, a) };
        short.clone().then(self.context, &mut |shift| Ok(self.reduce(long.clone().relabel(|total| total + &shift))))
    }

    /// The sum of `count` independent copies.
    pub fn times(&self, each: &Odds<Ratio>, count: u64) -> Result<Odds<Ratio>> {
        if count == 1 {
            return Ok(self.reduce(each.clone()));
        }
        if let Some(only) = each.only() {
            return Ok(self.reduce(Odds::certain(only * Ratio::from(count))));
        }
        if let Some((lowest, ways)) = self.dense(each) {
            return Ok(self.sparse((lowest * Ratio::from(count), self.series().power(&ways, count)?)));
        }
        let bytes =
            each.rows.iter().map(|row| &row.1).chain([&each.total]).map(|weight| weight.bytes_of_power(count)).max();
        self.context
            .reserve(table_bytes(count.into(), bytes.unwrap_or(0).saturating_mul(8)), "the table of this total")?;
        (0..count).try_fold(Odds::certain(Ratio::ZERO), |sum, _| self.add(&sum, each))
    }

    /// The sum of so many independent copies of each.
    pub fn sum(&self, mut terms: Vec<(Odds<Ratio>, u64)>) -> Result<Odds<Ratio>> {
        let is_power = |(each, count): &(Odds<Ratio>, u64)| {
            self.modulus.is_none()
                && self.dense(each).is_some_and(|dense| (2..=*count).contains(&(dense.1.len() as u64)))
        };
        let mut tables = Vec::new();
        if terms.iter().filter(|term| is_power(term)).count() > 1 {
            let powers = terms
                .extract_if(.., |term| is_power(term))
                .filter_map(|(each, count)| Some((self.dense(&each)?, count)));
            let (lowest, powers): (Vec<_>, Vec<_>) =
                powers.map(|((lowest, ways), count)| (lowest * Ratio::from(count), (ways, count))).unzip();
            tables.push(self.sparse((lowest.into_iter().sum(), self.series().powers(&powers)?)));
        }
        for (each, count) in terms {
            tables.push(if count == 1 { each } else { self.times(&each, count)? });
        }
        // The shortest two first, so that long tables are handled least often.
        tables.sort_by_key(|table| std::cmp::Reverse(table.rows.len()));
        while let [.., a, b] = &tables[..] {
            let joined = self.add(a, b)?;
            tables.truncate(tables.len() - 2);
            tables.insert(tables.partition_point(|table| table.rows.len() > joined.rows.len()), joined);
        }
        Ok(tables.pop().unwrap_or(Odds::certain(Ratio::ZERO)))
    }

    /// The sum of a random number of independent copies.
    pub fn compound(&self, count: &Odds<u64>, each: &Odds<Ratio>) -> Result<Odds<Ratio>> {
        let counts = count.clone().relabel(Ratio::from);
        // Composing needs the lowest total as a power of z too.
        let padding =
            |lowest: Ratio| usize::try_from(self.remainder(lowest).as_i64()?).ok().filter(|&n| n <= self.room(each));
        if count.rows.len() > 2
            && let (Some((_, outer)), Some((lowest, ways))) = (self.dense(&counts), self.dense(each))
            && let Some(padding) = padding(lowest)
        {
            let (fewest, total) = (count.outcomes().min().copied().unwrap_or(0), ways.iter().sum());
            let inner = self.series().wrap([vec![BigUint::ZERO; padding], ways].concat());
            let extra = self.sparse((Ratio::ZERO, self.series().compose(&outer, &inner, &total)?));
            return self.add(&extra, &self.times(each, fewest)?);
        }
        count.clone().then(self.context, &mut |count| self.times(each, count))
    }

    pub fn reduce(&self, totals: Odds<Ratio>) -> Odds<Ratio> {
        if self.modulus.is_some() { totals.map(|total| self.remainder(total)) } else { totals }
    }

    fn remainder(&self, total: Ratio) -> Ratio {
        self.modulus.and_then(|modulus| total.modulo(&Ratio::whole(modulus.into()))).unwrap_or(total)
    }

    fn series(&self) -> Series<'a> {
        Series { period: self.modulus.map(|modulus| modulus as usize), context: self.context }
    }

    /// The widest span that still counts as dense.
    fn room(&self, totals: &Odds<Ratio>) -> usize {
        8 * totals.rows.len() + 64
    }

    fn dense(&self, totals: &Odds<Ratio>) -> Option<Dense> {
        self.dense_within(totals, self.room(totals))
    }

    fn dense_within(&self, totals: &Odds<Ratio>, room: usize) -> Option<Dense> {
        let lowest = totals.outcomes().min().filter(|_| self.context.takes_shortcuts())?;
        let mut ways = Vec::new();
        for (total, weight) in &totals.rows {
            let place = usize::try_from((total - lowest).as_i64()?).ok().filter(|&place| place < room)?;
            ways.resize(ways.len().max(place + 1), BigUint::ZERO);
            ways[place] = weight.as_integer()?.to_biguint()?;
        }
        Some((lowest.clone(), ways))
    }

    fn sparse(&self, (lowest, ways): Dense) -> Odds<Ratio> {
        Odds::distinct(
            ways.into_iter().zip(0..).map(|(ways, i)| (self.remainder(&lowest + Ratio::whole(i)), Weight::from(ways))),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::Map;

    fn chances(odds: Result<Odds<Ratio>>) -> Map<Ratio, Ratio> {
        odds.unwrap().chances().map(|(total, chance)| (total.clone(), chance)).collect()
    }

    #[test]
    fn series_agree_with_pairing_outcomes() {
        let (quick, plain) = (Context::new(), Context::new().without_shortcuts());
        let die = |faces: std::ops::Range<i64>, slope: i64| {
            Odds::distinct(faces.map(|f| (Ratio::whole(f), Weight::Small(1 + (f * slope).abs()))))
        };
        let count =
            Odds::distinct([(2u64, Weight::ONE), (3, Weight::Small(4)), (5, Weight::ONE), (8, Weight::Small(2))]);
        for modulus in [None, Some(1), Some(5), Some(23)] {
            let [quick, plain] = [&quick, &plain].map(|context| Totals { modulus, context });
            for each in [die(1..7, 0), die(-2..2, 3), die(0..15, 1 << 40), die(3..4, 1)] {
                assert_eq!(chances(quick.add(&each, &die(2..30, 1))), chances(plain.add(&each, &die(2..30, 1))));
                assert_eq!(chances(quick.compound(&count, &each)), chances(plain.compound(&count, &each)));
                for copies in [0, 1, 3, 17] {
                    let terms = || {
                        vec![
                            (quick.reduce(each.clone()), copies),
                            (quick.reduce(die(1..4, 2)), 5),
                            (quick.reduce(die(-3..-1, 0)), 4),
                        ]
                    };
                    assert_eq!(chances(quick.sum(terms())), chances(plain.sum(terms())));
                    assert_eq!(chances(quick.times(&each, copies)), chances(plain.times(&each, copies)));
                }
            }
        }
    }
}
