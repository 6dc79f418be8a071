//! Statistics of cases of which some are lost.

use super::Encloser;
use crate::chain::too_slow;
use crate::dice::Face;
use crate::eval::core::{Node, Want};
use crate::eval::infer::check_level;
use crate::eval::model::refusals::never_holds;
use crate::eval::model::{Case, Cases, Flow, Value, World};
use crate::exact::{Interval, Odds, Ratio};
use crate::solve::walk::{is_stand_in, out_of_reach};
use crate::syntax::tree::Statistic;

/// Statistics that lie so deep within each other are taken to depend on themselves.
const MOST_NESTING: u32 = 100;
/// A quantile of an endless walk is looked for below each of these in turn.
const CEILINGS: [i64; 4] = [16, 64, 256, 1024];

/// The cases that have been found and that `given` allows.
pub struct Found {
    pub cases: Cases,
    /// Their chance.
    pub mass: Ratio,
    pub lost: Ratio,
}

impl Found {
    pub fn of(cases: Cases) -> Flow<Found> {
        let lost = cases.chances().filter(|(case, _)| case.value == Value::Lost).map(|row| row.1).sum::<Ratio>();
        let (cases, mass) = cases.only_where(|case| !matches!(case.value, Value::Lost | Value::Rejected));
        if cases.rows.is_empty() && lost.is_zero() {
            return Err(never_holds().into());
        } else if !lost.is_number() || cases.rows.iter().any(|row| row.1.last_letter().is_some()) {
            return Err(out_of_reach());
        }
        Ok(Found { mass, cases, lost })
    }

    /// The share of the found cases among all that `given` may allow.
    pub fn share(&self) -> Ratio {
        &self.mass / (&self.mass + &self.lost)
    }

    pub fn chance_of_yes(&self) -> Flow<Interval> {
        let mut yes = Ratio::ZERO;
        for (case, chance) in self.cases.chances() {
            yes = if case.value.truth()? { yes + chance } else { yes };
        }
        let low = yes * self.share();
        Ok(Interval { high: &low + Ratio::ONE - self.share(), low })
    }
}

impl Encloser<'_> {
    /// The subject's variables are known.
    pub fn statistic(&self, statistic: Statistic, subject: &Node, level: Option<&Ratio>) -> Flow<Value> {
        if self.nesting.get() == MOST_NESTING {
            return Err(out_of_reach());
        }
        self.nesting.update(|depth| depth + 1);
        let value = match (level, statistic) {
            (Some(level), _) => {
                check_level(level).and_then(|()| self.quantile(self.up_to_level(subject, level)?, level))
            }
            (_, Statistic::Chance) => self.found(subject).and_then(|it| Ok(self.intervals.value(it.chance_of_yes()?))),
            _ => self.mean_or_variance(statistic, subject),
        };
        self.nesting.update(|depth| depth - 1);
        value
    }

    fn found(&self, subject: &Node) -> Flow<Found> {
        Found::of(self.walk(Want::Total).eval(subject, &World::EMPTY)?)
    }

    /// A walk need be followed only until enough of it has ended, however long the rest takes.
    fn up_to_level(&self, subject: &Node, level: &Ratio) -> Flow<Found> {
        for ceiling in CEILINGS.map(Ratio::whole) {
            let Some(cases) = self.up_to(subject, vec![ceiling.clone()])? else { break };
            let is_within = |case: &Case| case.value.as_number().is_some_and(|result| *result <= ceiling);
            if cases.clone().only_where(is_within).1 >= *level {
                return Found::of(cases);
            }
        }
        self.found(subject)
    }

    fn mean_or_variance(&self, statistic: Statistic, subject: &Node) -> Flow<Value> {
        // Where nothing loops, a tail needs no bound; and where there is none, no work is wasted.
        let order = if statistic == Statistic::Variance { 2 } else { 1 };
        let norm = || self.norm(subject, 2 * order, &mut Vec::new());
        let known_norm = self.loops.holds(subject).then(norm).transpose()?;
        if order == 1
            && known_norm.is_some()
            && let Some(cases) = self.with_same_mean(subject)?
        {
            return Ok(self.intervals.value(self.moment(&Found::of(cases)?, 1, &Ratio::ZERO)?));
        }
        // Only the square root of what is lost bounds its effect, so the outermost statistic doubles the precision.
        let size = known_norm.as_ref().and_then(Ratio::floor).map_or(0, |norm| norm.numerator().bits());
        let finer = Encloser::new(self.caller, self.intervals, 2 * (self.bits + order as u64 * size) + 2, false);
        let finer = Encloser { nesting: 1.into(), averages: true, ..finer };
        let found = if self.nesting.get() == 1 { &finer } else { self }.found(subject)?;
        let norm = if found.lost.is_zero() { Ratio::ZERO } else { known_norm.map_or_else(norm, Ok)? };

        let of_part = |found: &Found| {
            let mean = self.moment(found, 1, &norm)?;
            Ok(self.intervals.value(if order == 1 { mean } else { self.moment(found, 2, &norm)? - mean.pow(2) }))
        };
        let Some(length) = found.cases.outcomes().find_map(|case| case.value.length()) else { return of_part(&found) };
        let part = |place: usize| {
            let part = &mut |tuple: Value, world: &World| Ok(tuple.part(place, length)?.certain(world));
            let cases = self.walk(Want::Total).then(found.cases.clone(), part)?;
            of_part(&Found { cases, mass: found.mass.clone(), lost: found.lost.clone() })
        };
        Ok(Value::Tuple((0..length).map(part).collect::<Flow<_>>()?))
    }

    /// By Cauchy and Schwarz, what is lost adds no more to the mean of a power than the root of its chance times the root
    /// of the mean of that power's square. `norm` to that power bounds the latter.
    fn moment(&self, found: &Found, power: usize, norm: &Ratio) -> Flow<Interval> {
        let (mut sum, mut exact) = (Interval::from(Ratio::ZERO), Vec::new());
        for row in &found.cases.rows {
            if !is_stand_in(&row.0.value) {
                exact.push(row.clone());
                continue;
            }
            let chance = Interval::from(Ratio::new(&row.1, &found.cases.total));
            sum = sum + self.intervals.of(&row.0.value, &row.0.world)?.pow(power as i64) * chance;
        }
        let exact = Odds::distinct(exact);
        if !exact.rows.is_empty() {
            let mean = self.caller.interpreter.infer().mean_power(&exact, power)?;
            sum =
                sum + Interval::from(Face::Number(mean).plain_number()? * Ratio::new(&exact.total, &found.cases.total));
        }
        let tail = norm.pow(power as i64) * Interval::from(found.lost.clone()).square_root(2 * self.bits).high;
        let allowed = Interval { low: found.mass.clone(), high: &found.mass + &found.lost };
        let all = sum * Interval::from(found.mass.clone()) + Interval { low: -&tail, high: tail };
        Ok(all * allowed.inverse().ok_or_else(too_slow)?)
    }

    /// It is one of the outcomes, if the same one reaches the level whether what is lost lies below it or above.
    fn quantile(&self, found: Found, level: &Ratio) -> Flow<Value> {
        let (share, cases) = (found.share(), self.walk(Want::Total).listed(found.cases)?);
        let mut rows = Vec::new();
        for (case, chance) in cases.chances() {
            rows.push((self.intervals.of(&case.value, &case.world)?, chance * &share));
        }
        let reaching = |end: fn(&Interval) -> &Ratio, mut so_far: Ratio| {
            let mut rows = Vec::from_iter(rows.iter().map(|(outcome, chance)| (end(outcome), chance)));
            rows.sort();
            if !so_far.is_zero() && so_far >= *level {
                return None;
            }
            for (outcome, chance) in rows {
                so_far += chance;
                if so_far >= *level {
                    return Some(outcome.clone());
                }
            }
            None
        };
        match (reaching(|it| &it.low, Ratio::ONE - share), reaching(|it| &it.high, Ratio::ZERO)) {
            (Some(low), Some(high)) => Ok(self.intervals.value(Interval { low, high })),
            _ => Err(too_slow().into()),
        }
    }
}
