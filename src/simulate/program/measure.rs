//! Estimates a calculation on statistics.

use indexmap::IndexMap;

use super::number::Number;
use super::sampler::Sampler;
use super::table::{Known, MOST_STEPS, Play, Randomness, Table, TrialEnd};
use super::tally::level_of;
use super::value::Face;
use crate::simulate::estimate::Law;
use crate::simulate::{Estimate, Trials};
use crate::support::error::{Error, ErrorKind, Result};
use crate::syntax::tree::{Expr, ExprKind, Query, Statistic};

impl<'a> Sampler<'a, '_> {
    /// The value of a query that rolls nothing outside its statistics, with its estimate if it is a number.
    ///
    /// Each statistic has trials of its own. The interval comes from moving each in turn to the ends of its own
    /// interval, and adding the effects as independent errors add.
    pub fn measure(&mut self, query: &'a Query, known: &Known<'a>) -> Result<(Option<Face<'a>>, Option<Estimate>)> {
        let (program, context, trials) = (self.program, self.context, self.trials.count());
        let mut table = Table::new(
            program,
            context,
            known,
            Measured { sampler: self, found: IndexMap::new(), moved: None, failure: None },
        );
        let mut play = |moved| {
            table.randomness.moved = moved;
            let result = table.trial(&query.subject, query.given.as_ref());
            let statistics = Vec::from_iter(table.randomness.found.values().flatten().map(|found| found.0));
            table.randomness.failure.take().map_or(Ok((result, statistics)), Err)
        };
        let (outcome, statistics) = match play(None)? {
            (Ok(Some(outcome)), statistics) => (outcome, statistics),
            (Err(TrialEnd::Error(error)), statistics)
                if statistics.is_empty() || error.kind() != ErrorKind::BadInput =>
            {
                return Err(error);
            }
            (Ok(None), _) => return Ok(self.without_estimate("the condition does not hold")),
            (Err(TrialEnd::Error(error)), _) => {
                return Ok(self.without_estimate(&format!("with the estimates, {}", error.message())));
            }
            (Err(TrialEnd::CutOff), _) if !self.notes.is_empty() => return Ok((None, None)),
            (Err(TrialEnd::CutOff), _) => {
                return Ok(self.without_estimate(&format!("it takes over {MOST_STEPS} steps")));
            }
        };
        let Ok(value) = outcome.number().map(|number| number.to_f64()) else {
            return Ok(if statistics.is_empty() {
                (Some(outcome), None)
            } else {
                self.without_estimate("it is not one number")
            });
        };
        let (mut below, mut above) = (0.0, 0.0);
        for (place, statistic) in statistics.iter().enumerate() {
            let (mut down, mut up) = (0.0f64, 0.0f64);
            for end in [statistic.low, statistic.high].into_iter().filter(|&end| end != statistic.value) {
                match play(Some((place, end)))?.0.ok().flatten().and_then(|face| face.number().ok()) {
                    Some(moved) => (down, up) = (down.max(value - moved.to_f64()), up.max(moved.to_f64() - value)),
                    None => (down, up) = (f64::INFINITY, f64::INFINITY),
                }
            }
            (below, above) = (below + down * down, above + up * up);
        }
        let trials = statistics.iter().map(|statistic| statistic.trials).min().unwrap_or(trials);
        let events = |it: &Estimate| match it.error {
            Law::Binomial => (it.trials as f64 * it.value.min(1.0 - it.value)).max(1.0),
            Law::Skewed(events) => events,
        };
        let error = match statistics[..] {
            [only] if query.subject.is_statistic() => only.error,
            _ => Law::Skewed(statistics.iter().map(events).fold(f64::INFINITY, f64::min)),
        };
        let estimate = Estimate { value, low: value - below.sqrt(), high: value + above.sqrt(), trials, error };
        Ok((statistics.is_empty().then_some(outcome), Some(estimate)))
    }

    fn without_estimate(&mut self, reason: &str) -> (Option<Face<'a>>, Option<Estimate>) {
        self.notes.push(format!("there is no estimate: {reason}"));
        (None, None)
    }

    /// A statistic's estimate, also as a number to calculate with; or that of one part of a mean of tuples.
    /// The index sets its trials apart from the others'.
    fn estimate(
        &mut self,
        expr: &'a Expr,
        known: &Known<'a>,
        part: usize,
        index: usize,
    ) -> Result<Option<(Estimate, Number)>> {
        let ExprKind::Statistic { statistic, subject, given, level } = &expr.kind else {
            unreachable!("it is a statistic")
        };
        let mut tally = self.tally(subject, given.as_deref(), known, self.trials.stream(index as u64))?;
        let length = tally.outcomes.iter().find_map(|(face, _)| face.length());
        if let Some(length) = length.filter(|_| *statistic == Statistic::Mean) {
            self.lengths.insert(expr, length);
            for (face, _) in &mut tally.outcomes {
                *face = face.part(part, length)?;
            }
        }
        for (face, _) in &tally.outcomes {
            match (statistic, face) {
                (_, Face::Truth(_)) => {}
                (Statistic::Chance, _) => return Err(face.is_not("a yes or no").at(subject.span)),
                (_, Face::Number(_)) => {}
                _ => return Err(face.is_not("a number").at(subject.span)),
            }
        }
        if let Some(level) = level {
            let levels = self.tally(level, None, known, Trials::new(1))?.outcomes;
            return Ok(levels.first().map(|level| level_of(&level.0)).transpose()?.and_then(|it| tally.quantile(&it)));
        }
        let estimate = match statistic {
            Statistic::Variance => tally.moments().map(|[_, variance]| variance),
            _ => tally.chance_of_yes().or_else(|| tally.moments().map(|[mean, _]| mean)),
        };
        if estimate.is_none() && !tally.outcomes.is_empty() {
            self.without_estimate("the outcomes are too few or too large");
        }
        Ok(estimate.and_then(|estimate| match (statistic, &tally.outcomes[..]) {
            (Statistic::Mean, [(certain, _)]) => Some((estimate, certain.number().ok()?)),
            _ => Some((estimate, Number::from_f64(estimate.value)?)),
        }))
    }
}

/// A statistic, a place in its tuple, and the values of its names.
type Part<'a> = (*const Expr, usize, Known<'a>);

/// Puts estimates in the place of statistics.
struct Measured<'a, 's, 'm> {
    sampler: &'m mut Sampler<'a, 's>,
    found: IndexMap<Part<'a>, Option<(Estimate, Number)>>,
    /// One of the statistics, with another value to give it.
    moved: Option<(usize, f64)>,
    /// An error from the trials, which unlike one from the arithmetic around them is not an accident of the estimates.
    failure: Option<Error>,
}

impl<'a> Randomness<'a> for Measured<'a, '_, '_> {
    fn below(&mut self, _: u64) -> Play<u64> {
        unreachable!("a measured query rolls nothing")
    }

    fn pick(&mut self, _: &[Number]) -> Play<usize> {
        unreachable!("a measured query rolls nothing")
    }

    fn statistic(&mut self, statistic: &'a Expr, known: Known<'a>) -> Play<Face<'a>> {
        let first = Face::Number(self.part(statistic, 0, known.clone())?);
        let Some(&length) = self.sampler.lengths.get(&std::ptr::from_ref(statistic)) else { return Ok(first) };
        let parts = (0..length).map(|part| self.part(statistic, part, known.clone()).map(Face::Number));
        Ok(Face::Tuple(parts.collect::<Play<Vec<_>>>()?.into()))
    }
}

impl<'a> Measured<'a, '_, '_> {
    fn part(&mut self, statistic: &'a Expr, part: usize, known: Known<'a>) -> Play<Number> {
        let key = (std::ptr::from_ref(statistic), part, known);
        if !self.found.contains_key(&key) {
            let found = self.sampler.estimate(statistic, &key.2, part, self.found.len()).unwrap_or_else(|error| {
                self.failure = Some(error);
                None
            });
            self.found.insert(key.clone(), found);
        }
        let number = match (self.found.get_full(&key), self.moved) {
            (Some((place, ..)), Some((moved, value))) if place == moved => Number::from_f64(value),
            (found, _) => found.and_then(|(_, _, found)| Some(found.as_ref()?.1.clone())),
        };
        number.ok_or(TrialEnd::CutOff)
    }
}
