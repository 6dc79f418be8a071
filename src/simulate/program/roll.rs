//! Single rolls, with the dice as they fell.

use std::fmt;

use super::randomness::{ExactStatistics, Random};
use super::table::{MOST_STEPS, Table, TrialEnd};
use super::{Heading, Point};
use crate::program::Program;
use crate::simulate::Trials;
use crate::solve::solution::Outcome;
use crate::support::context::Context;
use crate::support::error::{Error, Result};

/// One roll of one query. It prints as its throws and its outcome.
///
/// ```
/// use oddsmith::{Context, Program, Trials};
/// let rolls = Program::parse("3d{5}kh2 + 1")?.roll(Trials::new(1), &Context::new())?;
/// assert_eq!(rolls[0].to_string(), "3d{5}kh2 [(5), 5, 5] = 11");
/// assert_eq!((rolls[0].query, rolls[0].text.as_str()), (0, "3d{5}kh2 + 1"));
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Roll {
    /// Which of the program's queries this is, counted from 0.
    pub query: usize,
    /// The query as it was written, without its `as` and `for`.
    pub text: String,
    /// The label after `as`.
    pub label: Option<String>,
    /// Each `for` variable with its value here.
    pub sweep: Vec<(String, Outcome)>,
    /// The dice and cards, in the order in which they were needed.
    pub throws: Vec<Throw>,
    /// What the query came to.
    pub outcome: Outcome,
}

/// Dice that were rolled together, or cards that were drawn together.
///
/// ```
/// use oddsmith::{Context, Program, Trials};
/// let rolls = Program::parse("2d6 + d4")?.roll(Trials::new(1), &Context::new())?;
/// let throw = &rolls[0].throws[0];
/// assert_eq!((throw.text.as_str(), throw.dice.len()), ("2d6", 2));
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Throw {
    /// The dice as they were written.
    pub text: String,
    /// Each die, followed by those that it brought in.
    pub dice: Vec<Thrown>,
}

/// One die or card. It prints with `!` if it exploded, and in brackets if it does not count: `(1)` was dropped,
/// and `(1r)` rerolled.
///
/// ```
/// use oddsmith::{Context, Program, Trials};
/// let rolls = Program::parse("d1ro1")?.roll(Trials::new(1), &Context::new())?;
/// let first = &rolls[0].throws[0].dice[0];
/// assert!(first.rerolled && !first.dropped && !first.exploded);
/// assert_eq!((first.face.to_string(), first.to_string()), ("1".into(), "(1r)".into()));
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Thrown {
    /// What it is worth, after compounding, penetrating and clamping.
    pub face: Outcome,
    /// A keep or a drop left it out.
    pub dropped: bool,
    /// The next die took its place.
    pub rerolled: bool,
    /// It brought in another roll.
    pub exploded: bool,
}

impl fmt::Display for Thrown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let die =
            format!("{}{}{}", self.face, if self.exploded { "!" } else { "" }, if self.rerolled { "r" } else { "" });
        if self.dropped || self.rerolled { write!(f, "({die})") } else { f.write_str(&die) }
    }
}

impl fmt::Display for Throw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} [{}]", self.text, self.dice.iter().map(Thrown::to_string).collect::<Vec<_>>().join(", "))
    }
}

impl fmt::Display for Roll {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for throw in &self.throws {
            write!(f, "{throw} ")?;
        }
        write!(f, "= {}", self.outcome)
    }
}

impl Program {
    /// Rolls every query, once for each trial: first all the queries of the first trial, and so on.
    ///
    /// The queries of one trial share their top-level `let`s, except that a query rolls afresh until its `given` holds.
    /// Statistics come from the exact side.
    ///
    /// ```
    /// use oddsmith::{Context, Program, Trials};
    /// let rolls = Program::parse("let x = d20; x; x + 0")?.roll(Trials::new(3).seed(7), &Context::new())?;
    /// assert_eq!(rolls.len(), 6);
    /// assert_eq!(rolls[0].outcome, rolls[1].outcome);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn roll(&self, trials: Trials, context: &Context) -> Result<Vec<Roll>> {
        let statistics = ExactStatistics::new(self, context);
        let points = self.points(&statistics, context)?;
        let (mut rng, mut rolls) = (trials.rng(), Vec::new());
        context.reserve(u128::from(trials.count()) * points.len() as u128 * 400, "a list of so many rolls")?;
        let mut table = Table::new(self, context, &Vec::new(), Random { rng: &mut rng, statistics: &statistics });
        for _ in 0..trials.count() {
            table.restart();
            for Point { query, known, heading } in &points {
                table.know(known);
                let outcome = loop {
                    table.throws = Some(Vec::new());
                    match table.attempt(&query.subject, query.given.as_ref()) {
                        Ok(Some(outcome)) => break outcome.outcome(),
                        Ok(None) => table.pick_up(),
                        Err(TrialEnd::Error(error)) => return Err(error),
                        Err(TrialEnd::CutOff) => {
                            let error = Error::limit(format!("this roll has not ended after {MOST_STEPS} steps"));
                            return Err(error
                                .with_help("it may never stop, or never meet its condition")
                                .at(query.span));
                        }
                    }
                };
                let Heading { query, text, label, sweep } = heading.clone();
                rolls.push(Roll {
                    query,
                    text,
                    label,
                    sweep,
                    throws: table.throws.take().unwrap_or_default(),
                    outcome,
                });
            }
        }
        Ok(rolls)
    }
}
