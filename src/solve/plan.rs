//! The methods that may answer a query, in the order in which they are tried.

use super::problem::{Found, Problem};
use crate::support::context::Effort;
use crate::support::error::{Cause, Error, Result};

/// Most questions need less, and so never meet a formula.
const BRIEF: Effort = Effort { steps: 10_000, bytes: 1 << 22 };
/// Work that needs less is done in fractions, though its digits would suffice.
const BEFORE_DIGITS: Effort = Effort { steps: 50_000, bytes: 1 << 22 };
/// What a hopeless formula may cost.
const FOR_A_FORMULA: Effort = Effort { steps: 20_000, ..Effort::ANY };

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    /// Bounds in the place of fractions, for `--approx`.
    BoundsOutright,
    /// As `Fractions`, but it soon gives way.
    FractionsBriefly,
    /// A formula in the symbols that have whole values, taken at those.
    FormulaAtValues,
    /// A chance's first digits, where its fraction would take long and is not wanted unless it is short.
    Digits,
    Fractions,
    Formula,
    Guess,
    /// With recipes in the place of `until`s that have endlessly many states.
    BoundsOnRecipes,
    Bounds,
}

const PLAN: [Method; 9] = [
    Method::BoundsOutright,
    Method::FractionsBriefly,
    Method::FormulaAtValues,
    Method::Digits,
    Method::Fractions,
    Method::Formula,
    Method::Guess,
    Method::BoundsOnRecipes,
    Method::Bounds,
];

/// What the user has asked of the answer.
#[derive(Clone, Copy, Default)]
pub struct Wishes {
    /// Bounds are at most one unit of this decimal place apart.
    pub places: u32,
    pub approximate: bool,
    pub guesses: bool,
    /// Whether the answer is for a table, which leaves long fractions out.
    pub digits_suffice: bool,
    /// The one method to try, so that tests can hold each against the others.
    pub only: Option<Method>,
}

/// What a method comes to, unless the question itself is in error or the budget has run out.
#[expect(clippy::large_enum_variant, reason = "it is taken apart at once")]
enum Attempt {
    Answered(Found),
    Declined(Reason),
    /// It leaves the reason of the method before it to stand.
    Passed,
}

/// Each has what the user gets if no later method does better.
enum Reason {
    NoFraction(Error),
    NoFormula(Error),
    /// The formula holds a sum or a product.
    Explicit(Box<Found>),
}

impl Problem<'_> {
    pub fn solve(&self) -> Result<Found> {
        let mut reason = None;
        for method in PLAN {
            if !self.wishes.only.map_or_else(|| self.calls_for(method, reason.as_ref()), |only| only == method) {
                continue;
            }
            match self.attempt(method, reason.as_ref())? {
                Attempt::Answered(found) => return Ok(self.credited(method, found)),
                Attempt::Declined(why) => reason = Some(why),
                Attempt::Passed => {}
            }
        }
        match reason {
            Some(Reason::Explicit(found)) => Ok(self.credited(Method::Formula, *found)),
            Some(Reason::NoFraction(error) | Reason::NoFormula(error)) => Err(error),
            None => Err(Error::not_exact("the one method that was asked for does not reach this")),
        }
    }

    fn calls_for(&self, method: Method, reason: Option<&Reason>) -> bool {
        let has_letters = self.interpreter.symbols.letters > 0;
        match method {
            Method::BoundsOutright => self.wishes.approximate && !has_letters,
            Method::FractionsBriefly => !has_letters && self.may_gain_by_formula(),
            Method::FormulaAtValues => reason.is_none() && !has_letters && self.may_gain_by_formula(),
            Method::Digits => {
                reason.is_none() && !has_letters && self.wishes.digits_suffice && self.may_gain_by_rounding()
            }
            Method::Fractions => reason.is_none() && !has_letters,
            Method::Formula => has_letters,
            Method::Guess => self.wishes.guesses && matches!(reason, Some(Reason::NoFormula(_) | Reason::Explicit(_))),
            Method::BoundsOnRecipes => {
                !has_letters
                    && matches!(reason, Some(Reason::NoFraction(error)) if error.cause() == Some(Cause::Endless))
            }
            Method::Bounds => !has_letters && matches!(reason, Some(Reason::NoFraction(_))),
        }
    }

    fn attempt(&self, method: Method, reason: Option<&Reason>) -> Result<Attempt> {
        let or_pass = |found: Option<Found>| found.map_or(Attempt::Passed, Attempt::Answered);
        match method {
            Method::BoundsOutright => self.between_bounds(true).map(or_pass),
            Method::FractionsBriefly => BRIEF.attempt(|| self.exactly()).map_or(Ok(Attempt::Passed), judged),
            // Whatever is in the formula's way, the numbers themselves say what is wrong with them.
            Method::FormulaAtValues => Ok(or_pass(self.by_formula(FOR_A_FORMULA).unwrap_or(None))),
            Method::Digits => {
                BEFORE_DIGITS.attempt(|| self.exactly()).map_or_else(|| self.by_digits().map(or_pass), judged)
            }
            Method::Fractions => judged(self.exactly()),
            Method::Formula => match self.exactly() {
                Ok(found) if found.wants_guess => Ok(Attempt::Declined(Reason::Explicit(found.into()))),
                found => judged(found),
            },
            Method::Guess => match (self.guessed(), reason) {
                (Ok(guess), Some(Reason::Explicit(_))) if guess.wants_guess => Ok(Attempt::Passed),
                (Err(error), Some(Reason::Explicit(_))) if error.is_unanswerable() => Ok(Attempt::Passed),
                (guess, _) => guess.map(Attempt::Answered),
            },
            Method::BoundsOnRecipes => self.with_recipes().map(or_pass),
            Method::Bounds => self.between_bounds(false).map(or_pass),
        }
    }

    fn credited(&self, method: Method, found: Found) -> Found {
        self.interpreter.context.credit(match method {
            Method::BoundsOutright | Method::BoundsOnRecipes | Method::Bounds => "bounds",
            Method::Digits if found.solution.as_fraction().is_none() => "rounded arithmetic",
            Method::FractionsBriefly | Method::Digits | Method::Fractions => "fractions",
            Method::FormulaAtValues => "a formula at these values",
            Method::Formula => "a formula",
            Method::Guess => "a guess",
        });
        found
    }
}

/// Tells the evaluator's reasons for declining from the user's errors.
fn judged(found: Result<Found>) -> Result<Attempt> {
    match found {
        Ok(found) => Ok(Attempt::Answered(found)),
        Err(error) if error.wants_numbers() => Ok(Attempt::Declined(Reason::NoFormula(error))),
        Err(error) if error.is_beyond_exact() => Ok(Attempt::Declined(Reason::NoFraction(error))),
        Err(error) => Err(error),
    }
}
