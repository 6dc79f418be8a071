//! How often each outcome came up, and the estimates that follow.

use super::number::Number;
use super::value::Face;
use crate::simulate::Estimate;
use crate::simulate::estimate::Law;
use crate::support::error::Result;

#[derive(Clone, Debug, Default)]
pub struct Tally<'a> {
    /// In rising order, so that sums of floats come out the same every time.
    pub outcomes: Vec<(Face<'a>, u64)>,
    pub cut_off: u64,
}

impl Tally<'_> {
    /// The trials that ended and met the condition.
    pub fn counted(&self) -> u64 {
        self.outcomes.iter().map(|(_, hits)| hits).sum()
    }

    /// The chance of yes, if every outcome is a yes or a no.
    pub fn chance_of_yes(&self) -> Option<Estimate> {
        let yes = |(face, hits): &(Face<'_>, u64)| {
            if let Face::Truth(yes) = face { Some(hits * u64::from(*yes)) } else { None }
        };
        let hits = self.outcomes.iter().map(yes).sum::<Option<u64>>()?;
        (!self.outcomes.is_empty()).then(|| chance(hits, self.counted(), self.cut_off))
    }

    /// The outcomes are numbers. The interval runs between the outcomes at the ends of the level's own.
    pub fn quantile(&self, level: &Number) -> Option<(Estimate, Number)> {
        let mut numbers =
            Vec::from_iter(self.outcomes.iter().filter_map(|(face, hits)| Some((face.number().ok()?, *hits))));
        numbers.sort_unstable();
        let at = |level: f64| {
            let mut left = level * self.counted() as f64;
            let reaches = |(_, hits): &&(Number, u64)| {
                left -= *hits as f64;
                left <= 0.0
            };
            numbers.iter().find(reaches).or(numbers.last()).map(|(number, _)| number.clone())
        };
        let (trials, level) = (self.counted(), level.to_f64());
        let levels = Estimate::normal(level, (level * (1.0 - level) / trials as f64).sqrt(), trials);
        let (value, low, high) = (at(level)?, at(levels.low)?.to_f64(), at(levels.high)?.to_f64());
        Some((Estimate { value: value.to_f64(), low, high, trials, error: Law::Skewed(1.0) }, value))
    }

    /// The mean and the variance, if the outcomes are numbers within the range of floats.
    pub fn moments(&self) -> Option<[Estimate; 2]> {
        let point = |(face, hits): &(Face<'_>, u64)| Some((face.number().ok()?.to_f64(), *hits as f64));
        let points = self.outcomes.iter().map(point).collect::<Option<Vec<_>>>()?;
        let (trials, origin) = (self.counted(), points.first()?.0);
        let n = trials as f64;
        let average = |term: &dyn Fn(f64) -> f64| points.iter().map(|&(x, hits)| term(x) * hits).sum::<f64>() / n;
        let mean = origin + average(&|x| x - origin);
        let square = |x: f64| (x - mean) * (x - mean);
        let (variance, fourth) = (average(&square) * n / (n - 1.0), average(&|x| square(x) * square(x)));
        let spread_of_variance = (fourth - average(&square) * average(&square) * (n - 3.0) / (n - 1.0)).max(0.0) / n;
        // A variance is more often underestimated than not, so its interval reaches a factor each way. That is close
        // to the exponential of its relative error, but comes out the same on every machine.
        let error = Estimate::normal(0.0, spread_of_variance.sqrt() / variance.max(f64::MIN_POSITIVE), trials).high;
        let factor = 1.0 + error + error * error / 2.0;
        // A count of k rare events has a skew of 1 over the root of k. The kurtosis stands in for its square here, as
        // it is never less, and sees rare events on both sides.
        let events = n * average(&square) * average(&square) / fourth;
        let of_mean = Estimate { error: Law::Skewed(events), ..Estimate::normal(mean, (variance / n).sqrt(), trials) };
        let events = n * fourth * fourth / average(&|x| (square(x) * square(x)) * (square(x) * square(x)));
        let (low, high) = (variance / factor, variance * factor);
        let of_variance = Estimate { value: variance, low, high, trials, error: Law::Skewed(events) };
        (variance.is_finite() && fourth.is_finite()).then_some([of_mean, of_variance])
    }
}

/// The interval allows for the trials that were cut off to have gone either way.
pub fn chance(hits: u64, counted: u64, cut_off: u64) -> Estimate {
    let low = Estimate::of_chance(hits, counted + cut_off);
    let high = Estimate::of_chance(hits + cut_off, counted + cut_off);
    let error = if cut_off == 0 { Law::Binomial } else { Law::Skewed(f64::INFINITY) };
    Estimate { low: low.low, high: high.high, error, ..Estimate::of_chance(hits, counted) }
}

pub fn level_of(level: &Face<'_>) -> Result<Number> {
    let is_level = |level: &Number| (Number::ZERO..=Number::ONE).contains(level);
    level.number().ok().filter(is_level).ok_or_else(|| level.is_not("the level of a quantile, which lies in 0..1"))
}
