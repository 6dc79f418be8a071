//! The language: syntax, then the core form, then evaluation.

pub(crate) mod answer;
mod convert;
mod core;
mod eval;
pub(crate) mod program;
pub(crate) mod session;
mod solve;
pub(crate) mod syntax;

pub(crate) use eval::Held;
