//! What stands under the tables: what they leave out, and what is not exact.

use super::Options;
use super::layout::Panel;
use super::verdict::Verdict;
use crate::{Remedy, Trials};

/// All that bear on these panels. `is_cut` says whether a fraction has been left out.
pub fn hints(panels: &[Panel], trials: Option<Trials>, is_cut: bool, options: &Options) -> Vec<String> {
    let mut entries = panels.iter().flat_map(|panel| &panel.series).flat_map(|series| series.entries.iter().flatten());
    let trials = trials.filter(|_| entries.any(|entry| entry.estimate.is_some()));
    let hints = [
        trials.map(|trials| format!("Estimates are from {} random trials.", trials.count())),
        verdicts_hint(panels),
        bounds_hint(panels),
        rows_hint(panels, options),
        is_cut.then(|| fractions_hint(options)),
    ];
    hints.into_iter().flatten().collect()
}

pub fn rows_hint(panels: &[Panel], options: &Options) -> Option<String> {
    let is_grouped = panels.iter().any(|panel| panel.range_width.is_some());
    let what = match (is_grouped, panels.iter().any(|panel| panel.folded)) {
        (true, true) => "Outcomes are grouped into ranges, and thin tails are folded",
        (true, false) => "Outcomes are grouped into ranges",
        (false, true) => "Thin tails are folded",
        (false, false) => return None,
    };
    Some(left_out(what, &Remedy::AllRows, "every row", options))
}

pub fn bounds_hint(panels: &[Panel]) -> Option<String> {
    let mut entries = panels.iter().flat_map(|panel| &panel.series).flat_map(|series| series.entries.iter().flatten());
    let hint =
        "Figures without a fraction are approximate: they lie between proven bounds, and every digit shown is proven.";
    entries.any(|entry| entry.value.is_approximate()).then(|| hint.into())
}

pub fn fractions_hint(options: &Options) -> String {
    left_out("Long fractions are left out", &Remedy::AllFractions, "them", options)
}

fn left_out(statement: &str, remedy: &Remedy, shown: &str, options: &Options) -> String {
    match (options.control)(remedy) {
        control if control.is_empty() => format!("{statement}."),
        control => format!("{statement}: {control} shows {shown}."),
    }
}

fn verdicts_hint(panels: &[Panel]) -> Option<String> {
    let entries = || panels.iter().flat_map(|panel| &panel.series).flat_map(|series| series.entries.iter().flatten());
    let has = |verdict| entries().any(|entry| entry.verdict == Some(verdict));
    let hints = [
        (Verdict::Nearly, "\"nearly\" is a miss that chance explains, as one interval in twenty misses."),
        (Verdict::No, "\"no\" is a miss that chance explains in under one table in 1,000."),
    ];
    hints.into_iter().filter(|(verdict, _)| has(*verdict)).map(|(_, hint)| hint.to_string()).reduce(|a, b| a + " " + &b)
}
