//! An answer, with the query that it belongs to.

use std::ops::{ControlFlow, RangeInclusive};

use crate::solve::solution::{Outcome, Solution};
use crate::support::error::Result;
use crate::symbolic::{Bounds, Step};
use crate::syntax::Note;

/// Takes each answer in turn, with its query's number.
pub type Take<'a> = dyn FnMut(usize, Result<Answer>) -> ControlFlow<()> + 'a;

/// The answer to one query, at one point of its `for` sweep.
///
/// ```
/// use oddsmith::{Context, Program};
/// let answers = Program::parse(r#"d20 >= dc as "save" for dc in {10, 15}"#)?.answer(&Context::new())?;
/// let hard = &answers[1];
/// assert_eq!((hard.query(), hard.text(), hard.label()), (0, "d20 >= dc", Some("save")));
/// assert_eq!(hard.sweep()[0].1.to_string(), "15");
/// assert_eq!(hard.solution().as_fraction().unwrap().to_string(), "3/10");
/// assert!(hard.steps().is_empty());
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Answer {
    pub(crate) query: usize,
    pub(crate) text: String,
    pub(crate) label: Option<String>,
    pub(crate) sweep: Vec<(String, Outcome)>,
    pub(crate) solution: Solution,
    pub(crate) range: Vec<Bounds>,
    pub(crate) steps: Vec<Step>,
    pub(crate) guessed: Option<RangeInclusive<i64>>,
    pub(crate) notes: Vec<Note>,
    /// Whether it ends its query's sweep.
    #[cfg_attr(not(feature = "report"), expect(dead_code))]
    pub(crate) is_last: bool,
}

impl Answer {
    /// Which of the program's queries this answers, counted from 0.
    pub fn query(&self) -> usize {
        self.query
    }

    /// Remarks that came up on the way to it: a tie in a search, what AnyDice cut off, and where its faults changed the answer.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The query as it was written, without its `as` and `for`.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The label after `as`.
    pub fn label(&self) -> Option<&str> {
        self.label.as_deref()
    }

    /// Each `for` variable with its value here.
    pub fn sweep(&self) -> &[(String, Outcome)] {
        &self.sweep
    }

    /// The answer itself.
    pub fn solution(&self) -> &Solution {
        &self.solution
    }

    /// The values of the symbols for which it is claimed, as far as they have plain bounds.
    pub fn range(&self) -> &[Bounds] {
        &self.range
    }

    /// If it is a [guess](crate::Program::guess), and so not proved: the values of its symbol at which it is known to be right.
    pub fn guessed(&self) -> Option<RangeInclusive<i64>> {
        self.guessed.clone()
    }

    /// How it was found, if that took a chain or a recurrence.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }
}
