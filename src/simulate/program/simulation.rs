//! A simulated query as users get it.

use rustc_hash::FxHashMap;

use super::Heading;
use super::tally::{Tally, chance};
use super::value::Face;

use crate::simulate::Estimate;
use crate::solve::solution::Outcome;

/// What random trials say about one query, at one point of its `for` sweep: the twin of an [`Answer`](crate::Answer).
///
/// ```
/// use oddsmith::{Context, Fraction, Outcome, Program, Trials};
/// let program = Program::parse(r#"(n)d6! as "aces" for n in {1}"#)?;
/// let aces = &program.simulate(Trials::new(10_000), &Context::new())?[0];
/// assert_eq!((aces.query(), aces.text(), aces.label(), aces.sweep().len()), (0, "(n)d6!", Some("aces"), 1));
/// assert_eq!(aces.outcomes()[0].to_string(), "1");
///
/// let exploded = aces.chance(aces.hits(&Outcome::AtLeast(Fraction::from(7))));
/// assert!((exploded.value - 1.0 / 6.0).abs() < 0.02);
/// assert!((aces.mean().unwrap().value - 4.2).abs() < 0.2);
/// assert!((aces.variance().unwrap().value - 10.64).abs() < 2.0);
/// assert!(aces.estimate().is_none() && aces.notes().is_empty());
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Simulation {
    heading: Heading,
    outcomes: Vec<Outcome>,
    /// By outcome, with yes and no as 1 and 0.
    hits: FxHashMap<Outcome, u64>,
    counted: u64,
    cut_off: u64,
    estimate: Option<Estimate>,
    moments: Option<[Estimate; 2]>,
    notes: Vec<String>,
}

impl Simulation {
    pub(super) fn new(
        heading: Heading,
        tally: &Tally<'_>,
        measured: Option<Estimate>,
        notes: Vec<String>,
    ) -> Simulation {
        let mut hits = FxHashMap::default();
        for (face, count) in &tally.outcomes {
            *hits.entry(face.outcome().plain()).or_default() += count;
        }
        let moments = tally.moments();
        let certain = moments.filter(|_| tally.outcomes.len() == 1).map(|[mean, _]| mean);
        Simulation {
            heading,
            outcomes: tally.outcomes.iter().map(|(face, _)| face).map(Face::outcome).collect(),
            hits,
            counted: tally.counted(),
            cut_off: tally.cut_off,
            estimate: measured.or_else(|| tally.chance_of_yes()).or(certain),
            moments,
            notes,
        }
    }

    /// Which of the program's queries this is, counted from 0.
    pub fn query(&self) -> usize {
        self.heading.query
    }

    /// The query as it was written, without its `as` and `for`.
    pub fn text(&self) -> &str {
        &self.heading.text
    }

    /// The label after `as`.
    pub fn label(&self) -> Option<&str> {
        self.heading.label.as_deref()
    }

    /// Each `for` variable with its value here.
    pub fn sweep(&self) -> &[(String, Outcome)] {
        &self.heading.sweep
    }

    /// The one number that the query asks for, if there is one: the chance of yes, a statistic or a calculation on
    /// statistics, or a number that came up in every trial.
    pub fn estimate(&self) -> Option<Estimate> {
        self.estimate
    }

    /// The outcomes that came up, numbers first and rising. A query for a statistic has none.
    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    /// How many trials fell in this row of a distribution, which may be a tail.
    pub fn hits(&self, row: &Outcome) -> u64 {
        let row = row.plain();
        if !matches!(row, Outcome::AtLeast(_) | Outcome::AtMost(_) | Outcome::Stretch(..)) {
            return self.hits.get(&row).copied().unwrap_or(0);
        }
        self.hits.iter().filter(|(outcome, _)| row.holds(outcome)).map(|(_, hits)| hits).sum()
    }

    /// The chance of rows that have this many [`hits`](Simulation::hits) together. Its value is NaN if no trial counted.
    pub fn chance(&self, hits: u64) -> Estimate {
        chance(hits.min(self.counted), self.counted, self.cut_off)
    }

    /// The mean of the outcomes, if they are numbers.
    pub fn mean(&self) -> Option<Estimate> {
        self.moments.map(|[mean, _]| mean)
    }

    /// The variance of the outcomes, if they are numbers.
    pub fn variance(&self) -> Option<Estimate> {
        self.moments.map(|[_, variance]| variance)
    }

    /// What to know before trusting the estimates, in sentences: trials that were cut off at the step limit or failed
    /// a condition, and statistics that were taken from the exact side.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}
