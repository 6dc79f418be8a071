//! Tells an estimate that misses by chance from one that shows a disagreement.
//!
//! One 95% interval in twenty misses, so a table of a dozen rows often has a miss. A miss is a disagreement only if
//! one as wide is unlikely anywhere in the whole report (Bonferroni's rule).

use super::layout::{Entry, Panel};
use crate::Estimate;

/// The chance of calling a right report wrong is at most this. It is half of what is promised, since the bounds for
/// numbers that are no chances are approximate.
const FALSE_ALARM: f64 = 0.0005;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// The interval holds the value.
    Yes,
    /// It misses by no more than chance explains.
    Nearly,
    No,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Verdict::Yes => "yes",
            Verdict::Nearly => "nearly",
            Verdict::No => "no",
        }
    }
}

pub fn judge(panels: &mut [Panel]) {
    let shown = panels.iter_mut().flat_map(|panel| &mut panel.series).filter(|series| !series.minor);
    let mut entries = Vec::from_iter(shown.flat_map(|series| series.entries.iter_mut().flatten()));
    entries.retain(|entry| entry.estimate.is_some());
    // Each may miss on either side.
    let limit = (2.0 * entries.len() as f64 / FALSE_ALARM).ln();
    for entry in entries {
        entry.verdict = verdict(entry, limit);
    }
}

fn verdict(entry: &Entry, limit: f64) -> Option<Verdict> {
    let estimate: Estimate = entry.estimate?;
    if entry.value.agrees_with(&estimate)? {
        return Some(Verdict::Yes);
    }
    let (low, high) = entry.value.reach()?;
    let surprise = estimate.surprise(estimate.value.clamp(low, high), entry.variance);
    Some(if surprise > limit { Verdict::No } else { Verdict::Nearly })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::render::layout::{Medium, panels};
    use crate::report::{Options, Report, Request, Subject};
    use crate::{Context, Program, Trials};

    fn simulated(source: &str, trials: Trials) -> Report {
        let mut request = Request::new(Subject::Program(Program::parse(source).unwrap()));
        request.wishes.trials = Some(trials);
        request.answer(&Context::new()).unwrap()
    }

    fn verdicts(report: &Report) -> Vec<Verdict> {
        let panels = panels(report, &Options::default(), Medium::Table);
        let series = panels.iter().flat_map(|panel| &panel.series);
        series.flat_map(|series| series.entries.iter().flatten()).filter_map(|entry| entry.verdict).collect()
    }

    #[test]
    fn right_tables_have_near_misses_but_are_not_called_wrong() {
        let lottery = "mean(d2 + 10^6 * chance(1/10^5))";
        for source in
            ["3d6", "d20 >= k for k in 1..20", "d6!", lottery, "mean(100 * chance(1/50))", "var(d6!); median(2d6)"]
        {
            let all =
                Vec::from_iter((0..40).flat_map(|seed| verdicts(&simulated(source, Trials::new(200).seed(seed)))));
            assert!(all.contains(&Verdict::Nearly) && !all.contains(&Verdict::No), "{source}");
        }
    }

    #[test]
    fn the_answer_to_a_question_next_door_is_called_wrong() {
        for (asked, rolled) in [
            ("d20 >= 11", "d20 >= 12"),
            ("mean(2d6)", "mean(d12)"),
            ("var(2d6)", "var(d12)"),
            ("P(d6 > 6)", "P(d1000 == 1)"),
        ] {
            let (mut report, other) = (simulated(asked, Trials::new(10_000)), simulated(rolled, Trials::new(10_000)));
            report.questions[0].cells[0].estimate = other.questions[0].cells[0].estimate;
            assert_eq!(verdicts(&report), [Verdict::No], "{asked}");
        }
    }

    #[test]
    fn a_chance_is_judged_by_a_true_bound() {
        for (trials, chance) in [(10, 0.5), (100, 0.001), (1000, 0.02), (1000, 0.999_f64)] {
            let (mut term, mut alarms) = (f64::from(trials) * (1.0 - chance).ln(), 0.0);
            for hits in 0..=trials {
                let estimate = Estimate::of_chance(hits.into(), trials.into());
                alarms += if estimate.surprise(chance, None) > (2.0 / FALSE_ALARM).ln() { term.exp() } else { 0.0 };
                term += (f64::from(trials - hits) / f64::from(hits + 1_u32) * chance / (1.0 - chance)).ln();
            }
            assert!(alarms > 0.0 || trials == 10, "{trials} trials at {chance}");
            assert!(alarms <= FALSE_ALARM, "{trials} trials at {chance}: {alarms}");
        }
    }
}
