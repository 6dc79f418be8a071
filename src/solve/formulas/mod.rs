//! Formulas for questions in which a symbol is a size: the sides of a die, a number of dice, or a start or a wall of a loop.
//!
//! The question is evaluated path by path, with a letter for each such die, and the paths are summed over their letters. A
//! loop becomes a system of recurrences. That gives a value in each of a few regions of the symbols, and the numeric solver
//! checks each at its edges.

mod bonus;
mod check;
mod classes;
mod dice;
mod eval;
mod exceptions;
mod geometric;
mod guess;
mod law;
mod numbers;
mod path;
mod pieces;
mod pools;
mod query;
mod recipe;
mod solve;
mod sums;
mod system;
mod tracer;
mod trackers;
mod until;
mod walls;

use std::fmt;

pub use self::exceptions::Exceptions;
pub use self::guess::{Guess, guess};
pub use self::query::Query;

use self::law::Measure;
use crate::eval::model::Value;
use crate::support::error::{Cause, Error, ErrorKind, Span, no_formula};

type Traced<T> = Result<T, Break>;

/// Why a path does not come to its end.
enum Break {
    /// There is no value for the symbols in its region.
    Fail(Error),
    /// There are no such rolls.
    Impossible,
    /// The `until` in hand goes on.
    Onward,
    /// That `until` needs other trackers, and all its steps are to be traced again.
    Retrack,
    /// The query is to be traced again, by what has been learnt of it.
    Again,
    /// The method does not reach so far, but another may.
    Stuck(Error),
    /// Room or time has run out.
    Halt(Error),
}

fn stuck(reason: &str) -> Break {
    Break::Stuck(no_formula(reason))
}

/// Whether the question itself is at fault, and not the method or the budget.
fn has_no_answer(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::BadInput | ErrorKind::NoAnswer) && !error.wants_numbers()
}

impl From<Error> for Break {
    fn from(error: Error) -> Break {
        match error.kind() {
            _ if error.wants_numbers() || error.kind() == ErrorKind::NotExact => Break::Stuck(error),
            _ if error.cause() == Some(Cause::Endless) => Break::Fail(error),
            ErrorKind::Limit | ErrorKind::Cancelled => Break::Halt(error),
            _ => Break::Fail(error),
        }
    }
}

impl Break {
    fn at(self, span: Span) -> Break {
        match self {
            Break::Fail(error) => Break::Fail(error.at(span)),
            Break::Stuck(error) => Break::Stuck(error.at(span)),
            other => other,
        }
    }
}

impl Measure {
    fn of(&self, subject: &str) -> String {
        match self {
            Measure::Chance(Value::Rejected) => format!("the chance that `given` rules out {subject}"),
            Measure::Chance(value) => format!("the chance that {subject} is {value}"),
            Measure::Power(0) => format!("the chance that {subject} is a number"),
            Measure::Power(1) => format!("the mean of {subject}"),
            Measure::Power(power) => format!("the mean of the power {power} of {subject}"),
        }
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Measure::Chance(Value::Rejected) => f.write_str("the chance of what `given` rules out"),
            Measure::Chance(value) => write!(f, "the chance of {value}"),
            Measure::Power(1) => f.write_str("the mean"),
            Measure::Power(power) => write!(f, "the mean of the power {power}"),
        }
    }
}
