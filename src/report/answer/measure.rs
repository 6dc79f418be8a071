//! What grids and networks share: values of p, long work, and proven digits.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::Job;
use crate::report::{Axis, Cell, Measure};
use crate::{Advice, Error, ErrorKind, Fraction, Remedy, Result};

const CURVE_STEPS: u32 = 100;
/// Seconds of one core. Longer work is announced, and beside a simulation it is left out unless the user will wait.
const LONG_WORK: f64 = 120.0;
/// A month of one core. Only a time limit to match starts longer work.
const ENDLESS_WORK: f64 = 30.0 * 86_400.0;
/// A forecast may be this many times too gloomy, so only one further past the time limit is refused at once.
const FORECAST_MARGIN: f64 = 3.0;

/// A lone p is no sweep, and scripts are not told it again.
pub fn p_axis(ps: &[Fraction]) -> Axis {
    if ps.len() == 1 { Axis::implied("p") } else { Axis::new("p") }
}

/// From the least p to the greatest, or around a lone one from 0 to 1.
pub fn curve_points(ps: &[Fraction]) -> Vec<Fraction> {
    let (from, to) = match (ps.iter().min(), ps.iter().max()) {
        (Some(least), Some(most)) if least < most => (least.clone(), most.clone()),
        _ => (0.into(), 1.into()),
    };
    (0..=CURVE_STEPS).map(|step| &from + (&to - &from) * Fraction::new(step, CURVE_STEPS)).collect()
}

pub fn check_trials(measure: &Measure, job: Job) -> Result<()> {
    let beyond_trials = match measure {
        Measure::Chances(_) | Measure::Importance(_) => None,
        Measure::Polynomial => Some("a polynomial"),
        Measure::Threshold => Some("a threshold"),
        Measure::Cuts(..) => Some("the cuts"),
        Measure::Counts => Some("counts"),
        Measure::Total => Some("a total"),
    };
    if let Some(what) = beyond_trials.filter(|_| job.wishes.trials.is_some()) {
        let error = Error::bad_input(format!("a simulation cannot estimate {what}"));
        return Err(error.with_help(Remedy::Simulate.advise("ask for a chance, or leave out {}")));
    }
    Ok(())
}

/// The cells, unless they are forecast to take longer than the wishes allow. `within` is given the seconds of work.
pub fn patiently(job: Job, quicker: Remedy, within: &dyn Fn(f64) -> Result<Vec<Cell>>) -> Result<Vec<Cell>> {
    let Job { wishes, draft, .. } = job;
    let by_limit = |limit: Duration| limit.as_secs_f64() * rayon::current_num_threads() as f64 * FORECAST_MARGIN;
    let allowed = wishes.time_limit.map_or(ENDLESS_WORK, by_limit);
    let will_wait = |work: Duration| work.as_secs_f64() <= allowed && (wishes.trials.is_none() || wishes.wait);
    match within(allowed.min(LONG_WORK)) {
        Err(long) if long.work().is_some_and(will_wait) => {
            let sentence = format!("{}; a chance is quickest with {{}} or {{}}", long.message());
            (draft.announce)(&Advice::naming(&sentence, &[quicker, Remedy::Simulate]));
            within(allowed)
        }
        cells => cells,
    }
}

/// Names the ways round a grid or a network that is too large.
pub fn explained(error: Error, kind: &str) -> Error {
    let help = format!(
        "{{}} estimates a chance on far larger {kind}, and {{}} is quicker than an exact answer; {{}} and {{}} set the limits"
    );
    let ways = [Remedy::Simulate, Remedy::Approximate, Remedy::MaxMemory, Remedy::TimeLimit];
    if error.kind() == ErrorKind::Limit { error.with_help(Advice::naming(&help, &ways)) } else { error }
}

/// The decimal that both bounds round to, with as many places as that allows, up to `digits`.
pub fn proven(bounds: &RangeInclusive<Fraction>, digits: Option<u32>) -> String {
    const FLOAT_DIGITS: u32 = 15;
    /// No float is smaller.
    const FLOAT_PLACES: u32 = 320;

    let least = bounds.start().decimal(FLOAT_PLACES);
    let zeros = least.bytes().filter(u8::is_ascii_digit).position(|digit| digit != b'0').unwrap_or(0).saturating_sub(1);
    let most = digits.unwrap_or(zeros as u32 + FLOAT_DIGITS).min(FLOAT_PLACES);
    agreed(bounds, 0..=most, Fraction::decimal).expect("bounds this close agree to no places or to one")
}

/// What both bounds are written as, with the most of these `digits` that they agree on.
pub fn agreed(
    bounds: &RangeInclusive<Fraction>,
    digits: RangeInclusive<u32>,
    write: fn(&Fraction, u32) -> String,
) -> Option<String> {
    let (least, most) = digits.into_inner();
    // Bounds on either side of a half agree on no rounding to that digit, but do on the next.
    for digits in [most, most + 1].into_iter().chain((least..most).rev()) {
        let low = write(bounds.start(), digits);
        if low == write(bounds.end(), digits) {
            return Some(low);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_proven_digits_are_printed() {
        let between = |low: &str, high: &str, digits| proven(&(low.parse().unwrap()..=high.parse().unwrap()), digits);
        assert_eq!(between("0.123441", "0.123459", None), "0.123");
        assert_eq!(between("0.499999", "0.500001", None), "0.50000");
        assert_eq!(between("0.499999", "0.500001", Some(2)), "0.50");
        assert_eq!(between("0.124999", "0.125001", Some(2)), "0.125");
        assert_eq!(between("0.000000000000000123441", "0.000000000000000123459", None), "0.000000000000000123");
    }
}
