//! Quantiles.

use super::Inference;
use crate::chain::Split;
use crate::dice::{Face, symbol_has_no_size};
use crate::eval::model::{Cases, Flow, Reply};
use crate::exact::{Ratio, Weight};
use crate::support::error::Error;

/// Refuses a level that no quantile has.
pub fn check_level(level: &Ratio) -> Flow<()> {
    let level = Face::Number(level.clone());
    if !(Ratio::ZERO..=Ratio::ONE).contains(&level.plain_number()?) {
        let error = Error::bad_input(format!("the level of a quantile lies in 0..1, but this is {level}"));
        return Err(error.with_help("for a percentile, divide by 100").into());
    }
    Ok(())
}

impl Inference<'_> {
    /// Of cases that stand on their own. A total without bound is looked at through a window, which is widened until
    /// the quantile shows in it.
    pub fn quantile(&self, cases: Cases, level: &Ratio) -> Flow<Ratio> {
        check_level(level)?;
        let cases = self.read(cases, &mut |value, world| Ok(world.linear(&value.amount()?)?.into()))?;
        let (mut bounds, mut tails) = (Vec::new(), [false; 2]);
        for case in cases.outcomes().filter(|case| !case.value.sources().is_empty()) {
            bounds.push(self.bounds(&case.value.amount()?, &case.world)?);
            tails = [0, 1].map(|end| tails[end] || bounds[bounds.len() - 1][end].is_none());
        }
        if let Some(end) = (0..2).find(|&end| tails[end] && *level == Ratio::whole(end as i64)) {
            return Err(Error::no_answer(format!("this has no {} outcome", ["lowest", "highest"][end])).into());
        }
        let middle = bounds.into_iter().flatten().flatten().next().unwrap_or(Ratio::ZERO);
        let mut reach = Ratio::whole(8);
        loop {
            let window = Split::Window([tails[0].then(|| &middle - &reach), tails[1].then(|| &middle + &reach)]);
            let mut odds = self.observe(cases.clone(), &mut |value, world| world.place(&value.amount()?, &window))?;
            if odds.rows.iter().any(|row| row.1.last_letter().is_some()) {
                return Err(symbol_has_no_size().into());
            }
            odds.rows.sort_by(|a, b| a.0.cmp(&b.0));
            let (needed, mut so_far) = (level.numerator() * &odds.total, Weight::ZERO);
            let reaches = |(_, weight): &&(Reply, Weight)| {
                so_far += weight;
                !(&so_far * level.denominator() - &needed).is_negative()
            };
            if let Some((Reply::Number(quantile), _)) = odds.rows.iter().find(reaches) {
                return Ok(quantile.clone());
            }
            reach = &reach + &reach;
        }
    }
}
