//! The core form of a program, and its exact evaluation.

pub mod compile;
pub mod core;
pub mod infer;
pub mod interpret;
pub mod model;
