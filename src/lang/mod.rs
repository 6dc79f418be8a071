//! The language: syntax, then the core form, then evaluation.

mod agenda;
pub(crate) mod answer;
mod calls;
mod compile;
mod convert;
mod core;
mod derive;
mod enclose;
mod equations;
mod formulas;
mod infer;
mod interpret;
mod model;
pub(crate) mod program;
pub(crate) mod script;
pub(crate) mod session;
mod solve;
pub(crate) mod syntax;
mod walk;

pub(crate) use interpret::Held;
