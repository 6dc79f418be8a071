//! Refusals that several methods come to, which must word them alike.

use std::fmt::Display;

use crate::support::error::{Cause, Error};
use crate::support::hint::Remedy;

pub fn by_zero() -> Error {
    Error::bad_input("this can divide by zero")
}

pub fn no_weight() -> Error {
    Error::bad_input("the weights add up to 0, so nothing can come up")
}

pub fn never_holds() -> Error {
    Error::no_answer("the condition after `given` never holds")
}

pub fn never_stops_rolling() -> Error {
    Error::no_answer("every face matches, so this die never stops rolling").because(Cause::NeverStops)
}

pub fn broken_exponent(exponent: impl Display) -> Error {
    Error::bad_input(format!("an exponent must be a whole number, not {exponent}"))
}

pub fn needs_itself(subject: &str) -> Error {
    let help = "`stops(...)` around it gives the chance that it ever ends; its value may depend on itself only through \
                sums, multiples, means, `max` and `min`, and {} estimates any other";
    Error::not_exact(format!("{subject} needs its own result in a way that cannot be solved"))
        .with_help(Remedy::Simulate.advise(help))
        .because(Cause::Circular)
}

/// `subject` stops with a chance under 1, which is given unless it is 0.
pub fn may_never_stop(subject: &str, chance_to_go_on: Option<String>) -> Error {
    let message = match chance_to_go_on {
        Some(chance) => format!("{subject} may never stop: the chance of going on for ever is {chance}"),
        None => format!("{subject} would never stop"),
    };
    Error::no_answer(message).with_help("`stops(...)` around it asks whether it comes to an end")
}
