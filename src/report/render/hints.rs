//! What stands under the tables: what they leave out, and what is not exact.

use super::Options;
use super::layout::Panel;
use super::verdict::Verdict;
use crate::{Remedy, Trials};

pub fn rows_hint(panels: &[Panel], options: &Options) -> Option<String> {
    let is_grouped = panels.iter().any(|panel| panel.range_width.is_some());
    let what = match (is_grouped, panels.iter().any(|panel| panel.folded)) {
        (true, true) => "Outcomes are grouped into ranges, and thin tails are folded",
        (true, false) => "Outcomes are grouped into ranges",
        (false, true) => "Thin tails are folded",
        (false, false) => return None,
    };
    Some(format!("{what}: {} shows every row.", (options.control)(&Remedy::AllRows)))
}

pub fn bounds_hint(panels: &[Panel]) -> Option<String> {
    let mut entries = panels.iter().flat_map(|panel| &panel.series).flat_map(|series| series.entries.iter().flatten());
    let hint =
        "Figures without a fraction are approximate: they lie between proven bounds, and every digit shown is proven.";
    entries.any(|entry| entry.value.enclosure().is_some()).then(|| hint.into())
}

pub fn fractions_hint(options: &Options) -> String {
    format!("Long fractions are left out: {} shows them.", (options.control)(&Remedy::AllFractions))
}

pub fn trials_hint(trials: Trials) -> String {
    format!("Estimates are from {} random trials.", trials.count())
}

pub fn verdicts_hint(panels: &[Panel]) -> Option<String> {
    let entries = || panels.iter().flat_map(|panel| &panel.series).flat_map(|series| series.entries.iter().flatten());
    let has = |verdict| entries().any(|entry| entry.verdict == Some(verdict));
    let hints = [
        (Verdict::Nearly, "\"nearly\" is a miss that chance explains, as one interval in twenty misses."),
        (Verdict::No, "\"no\" is a miss that chance explains in under one table in 1,000."),
    ];
    hints.into_iter().filter(|(verdict, _)| has(*verdict)).map(|(_, hint)| hint.to_string()).reduce(|a, b| a + " " + &b)
}
