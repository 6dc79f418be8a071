//! Estimates with their 95% intervals. Only operations that IEEE 754 fixes are used, so every machine agrees.

use crate::exact::Fraction;

/// The normal quantile that leaves 2.5% above it.
const Z: f64 = 1.959_963_984_540_054;

/// An approximate value from random trials, with its 95% interval.
///
/// ```
/// use oddsmith::{Estimate, Fraction};
/// let heads = Estimate::of_chance(4_980, 10_000);
/// assert!(heads.low < heads.value && heads.value < heads.high);
/// assert!(heads.agrees_with(&Fraction::new(1, 2)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The estimate itself.
    pub value: f64,
    /// The lower end of the interval.
    pub low: f64,
    /// The upper end of the interval.
    pub high: f64,
    /// The number of trials that it rests on.
    pub trials: u64,
    pub(crate) error: Law,
}

/// What is known of the law of an estimate's error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Law {
    /// It is a share of the trials.
    Binomial,
    /// It is as skewed as a count of so many rare events.
    Skewed(f64),
}

impl Estimate {
    /// A chance seen `hits` times in `trials`, with Wilson's interval.
    pub fn of_chance(hits: u64, trials: u64) -> Estimate {
        if trials == 0 {
            return Estimate { value: f64::NAN, low: 0.0, high: 1.0, trials, error: Law::Binomial };
        }
        let n = trials as f64;
        let value = hits as f64 / n;
        let centre = (value + Z * Z / (2.0 * n)) / (1.0 + Z * Z / n);
        let reach = Z * (value * (1.0 - value) / n + Z * Z / (4.0 * n * n)).sqrt() / (1.0 + Z * Z / n);
        let low = if hits == 0 { 0.0 } else { centre - reach };
        let high = if hits == trials { 1.0 } else { centre + reach };
        Estimate { value, low, high, trials, error: Law::Binomial }
    }

    /// A value whose error is close to normal.
    pub(crate) fn normal(value: f64, standard_error: f64, trials: u64) -> Estimate {
        let reach = Z * standard_error;
        Estimate { value, low: value - reach, high: value + reach, trials, error: Law::Skewed(f64::INFINITY) }
    }

    /// How unlikely a miss as wide as this one is on its side if `exact` is right, as minus the logarithm of a bound
    /// on its chance. `variance` is that of one trial, if it is known.
    #[cfg(feature = "report")]
    pub(crate) fn surprise(&self, exact: f64, variance: Option<f64>) -> f64 {
        let trials = self.trials as f64;
        let events = match self.error {
            // Chernoff's bound, by the relative entropy.
            Law::Binomial => {
                let term = |seen: f64, expected: f64| if seen == 0.0 { 0.0 } else { seen * (seen / expected).ln() };
                let exact = exact.clamp(0.0, 1.0);
                return trials * (term(self.value, exact) + term(1.0 - self.value, 1.0 - exact));
            }
            Law::Skewed(events) => events.min(trials / 10.0),
        };
        let reach = if exact > self.value { self.high - self.value } else { self.value - self.low };
        let error = (reach / Z).max(variance.map_or(0.0, |variance| (variance / trials).sqrt()));
        if error == 0.0 {
            // Trials that all came out alike say nothing of how far off they may be, unless nothing can vary.
            return if variance.is_some() { f64::INFINITY } else { 0.0 };
        }
        // The same bound for a Poisson count. With many events it is the normal law's half of the square.
        let excess = (exact - self.value).abs() / error / events.sqrt();
        events * (excess - excess.ln_1p())
    }

    /// Whether the interval holds `exact`. A right answer fails this about one time in twenty.
    pub fn agrees_with(&self, exact: &Fraction) -> bool {
        (self.low..=self.high).contains(&exact.to_f64())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wilson_ends_solve_the_score_equation() {
        let estimate = Estimate::of_chance(81, 263);
        for end in [estimate.low, estimate.high] {
            let score = (estimate.value - end).abs() / (end * (1.0 - end) / 263.0).sqrt();
            assert!((score - Z).abs() < 1e-9);
        }
        assert!(Estimate::of_chance(0, 10).agrees_with(&Fraction::from(0)));
        assert!(!Estimate::of_chance(0, 100).agrees_with(&Fraction::new(1, 2)));
    }
}
